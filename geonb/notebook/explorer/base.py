"""What every explorer does: it repeats its last action as code, and shows live or as a figure."""

import base64
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython

from geonb.display.images import data_uri
from geonb.files.documents import Json
from geonb.notebook.cell import is_attended
from geonb.notebook.explorer.code import as_cell
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult


class Explorer(ABC):
    """`result` is what is explored, and `answer` what the last question gave."""

    def __init__(self, result: AgentResult) -> None:
        self.result = result
        self.answer: Any = None
        # The code is written when it is wanted, since the user's variables come and go.
        self._writer: Callable[[], str] | None = None
        self._panel: Any = None

    @property
    def code(self) -> str:
        """A cell that repeats the last action. It is empty if there was none, or it failed."""
        return as_cell(self._writer()) if self._writer else ""

    @property
    @abstractmethod
    def figure(self) -> ResultFigure:
        """What stands in the explorer's place where nobody attends, and in reports."""

    @abstractmethod
    def _new_panel(self) -> Any: ...

    def _done(self, writer: Callable[[], str] | None, answer: Any = None) -> None:
        failed = isinstance(answer, AgentResult) and not answer
        self._writer, self.answer = None if failed else writer, answer
        if self._panel is not None:
            self._panel.follow()

    def __repr__(self) -> str:
        return f"<Explorer: {self.figure.title}>"

    def _repr_mimebundle_(self, **options: Any) -> Json:
        png = self.figure.png()
        bundle = {"text/plain": repr(self), "image/png": base64.b64encode(png).decode()}
        if not is_attended(get_ipython()):
            return bundle
        self._panel = self._panel or self._new_panel()
        self._panel.canvas.still = data_uri(png)
        return dict(self._panel.box._repr_mimebundle_(**options)) | bundle

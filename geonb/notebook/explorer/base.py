"""What every explorer does: it repeats its last action as code, and shows live or as a figure."""

from abc import ABC, abstractmethod
from base64 import b64encode
from collections.abc import Callable
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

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

    @property
    def panel(self) -> Any:
        """The widgets, which are made when they are first wanted."""
        self._panel = self._panel or self._new_panel()
        return self._panel

    @abstractmethod
    def _new_panel(self) -> Any: ...

    def _done(self, writer: Callable[[], str] | None, answer: Any = None) -> None:
        failed = isinstance(answer, AgentResult) and not answer
        self._writer, self.answer = None if failed else writer, answer
        if self._panel is not None:
            self._panel.follow()

    def __repr__(self) -> str:
        return f"<Explorer: {self.figure.title}>"

    def _ipython_display_(self) -> None:
        """The figure is an output of its own, which the live explorer hides while it is there.

        So it is all that a report, or a notebook that has lost its kernel, has to show.
        """
        still = {"text/plain": repr(self), "image/png": b64encode(self.figure.png()).decode()}
        if is_attended(get_ipython()):
            display(dict(self.panel.box._repr_mimebundle_()) | {"text/plain": ""}, raw=True)
        display(still, raw=True)

"""The two widgets with scripts of their own: a plot that tells of gestures, and a box of code."""

import json
from collections.abc import Callable
from pathlib import Path

import anywidget
import traitlets
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from geonb.files.documents import Json

_HERE = Path(__file__).parent


def _joined(*names: str) -> str:
    """A widget is one module that can import nothing offline."""
    return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)


class Canvas(anywidget.AnyWidget):
    """A plotly figure over coloured `cells`.

    Plotly's FigureWidget hears clicks only on points, knows no theme, and keeps plotly.js in its
    state, which some front ends save with the notebook.
    """

    _esm = _joined("loading.js", "cells.js", "pointer.js", "canvas.js")
    _css = _joined("explorer.css")
    figure = traitlets.Dict().tag(sync=True)
    cells = traitlets.Dict().tag(sync=True)
    tool = traitlets.Unicode().tag(sync=True)  # "box", "lasso", "line", "point", "zoom" or none

    def __init__(self, on_gesture: Callable[[Json], None] | None = None) -> None:
        super().__init__()
        self._on_gesture = on_gesture
        self.on_msg(lambda _, content, buffers: self.hear(content))

    def show(self, figure: Json, cells: Json | None = None) -> None:
        with self.hold_sync():
            self.figure, self.cells = json.loads(to_json_plotly(figure)), cells or {}

    def hear(self, message: Json) -> None:
        if message["action"] == "plotly":
            self.send({"token": message["token"]}, [get_plotlyjs().encode()])
        elif self._on_gesture:
            self._on_gesture(message)


class CodeBox(anywidget.AnyWidget):
    _esm = _joined("loading.js", "code_box.js")
    code = traitlets.Unicode().tag(sync=True)

    def __init__(self, current: Callable[[], str]) -> None:
        super().__init__()
        self._current = current
        self.on_msg(lambda _, content, buffers: self._answer(content["token"]))

    def follow(self) -> None:
        self.code = self._current()

    def _answer(self, token: float) -> None:
        self.follow()
        self.send({"token": token, "code": self.code})

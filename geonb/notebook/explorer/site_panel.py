"""The controls round the map of a geological model."""

import ipywidgets as widgets
import numpy as np
import pandas as pd

from geonb.files.documents import Json
from geonb.notebook.explorer.gestures import rounded
from geonb.notebook.explorer.panel import Panel, bar, heading, labelled
from geonb.notebook.explorer.site import GEOLOGY, NEXT_HOLE, SiteExplorer
from geonb.notebook.explorer.site_picture import log_figure, log_words, map_of

_TOOLS = {
    "Drill": ("point", "Click the map for the log that a hole there is expected to have."),
    "Zoom": ("zoom", "Drag a box to zoom in, and double-click to see everything."),
}


class SitePanel(Panel):
    def __init__(self, explorer: SiteExplorer) -> None:
        super().__init__(explorer, _TOOLS)
        self.explorer, titles = explorer, explorer.layers
        layers = [(titles[name], name) for name in dict.fromkeys([GEOLOGY, NEXT_HOLE, *titles])]
        self.layer = self.watched(
            labelled(widgets.Dropdown, "Map", 320, options=layers), self._show
        )
        self.canvas.layout.flex, self.detail.layout.flex = "3 1 480px", "1 1 240px"
        self.detail.add_class("geonb-beside")
        plots = widgets.Box([self.canvas, self.detail], layout={"flex_flow": "row wrap"})
        controls = bar(list(self.tools.values()), [self.layer])
        self.box.children = [
            self.title, controls, self.hint, plots, self.status, self.code, self.words,
        ]  # fmt: skip
        self.choose("Drill")
        self.follow()

    def redraw(self) -> None:
        explorer = self.explorer
        self.title.value = heading("Geological model", explorer.model.title)
        self.layer.value = explorer.layer
        self.canvas.show(*map_of(explorer))
        self.show_answer(explorer.answer, self._described)

    def _described(self, log: pd.DataFrame) -> tuple[Json, str]:
        return log_figure(log, self.explorer), log_words(log, self.explorer)

    def on_gesture(self, gesture: Json) -> None:
        (place,) = rounded(np.array(gesture["points"], float), np.array(gesture["pixel"], float))
        with self.busy("Predicting the log"):
            self.explorer.log_at(*place)

    def _show(self, layer: str) -> None:
        try:
            with self.busy("Ranking the places" if layer == NEXT_HOLE else "Drawing the map"):
                self.explorer.show(layer)
        finally:
            if self.explorer.layer != layer:  # it was refused
                self.follow()

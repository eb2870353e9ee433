"""The controls round a section, and what each gesture on it means."""

from typing import Any

import ipywidgets as widgets
import numpy as np
import pandas as pd

from geonb.display.lengths import shown_unit
from geonb.display.words import number
from geonb.earth.questioning.inquiry import Inquiry
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.notebook.explorer.data_picture import influence_figure, influence_words
from geonb.notebook.explorer.gestures import Axes
from geonb.notebook.explorer.panel import Panel, bar, heading, labelled
from geonb.notebook.explorer.section import SectionExplorer
from geonb.notebook.explorer.section_picture import section_cells, section_figure

_ASKING = "Click a cell for the data that constrain it."
_BENDS = "Click at each bend, and double-click or press Enter at the last. Esc starts again."
_TOOLS = {
    "Box": ("box", f"Drag a box round a feature to test whether the data require it. {_ASKING}"),
    "Lasso": ("lasso", f"Draw round a feature to test whether the data require it. {_ASKING}"),
    "Zoom": ("zoom", "Drag a box to zoom in, and double-click to see everything."),
    "Horizon": ("line", _BENDS),
    "Fault": ("line", _BENDS),
    "Hole": ("point", "Click where the proposed hole should end."),
}
_COLOUR_MAPS = ("viridis", "cividis", "plasma", "Spectral", "RdYlBu", "turbo", "gray")
_PREVIEW = "Preview from the linearised problem: Apply runs the inversion"
_ROUGH = "Preview from the linearised problem: rough, and being refined"
_STEPS = 20  # of the slider, in each of its two decades


class SectionPanel(Panel):
    def __init__(self, explorer: SectionExplorer) -> None:
        super().__init__(explorer, _TOOLS)
        self.explorer, self.axes = explorer, Axes.of(explorer.view)
        self._unit, self._factor = shown_unit(explorer.quantity.unit)
        self._refining: Inquiry | None = None  # whose previews are being made accurate
        self.box.children = [
            self.title, self._tool_bar(), self.hint, self.canvas, self._model_bar(), self.status,
            self.code, self.detail, self.words,
        ]  # fmt: skip
        self.choose("Box")
        self.follow()

    def _tool_bar(self) -> Any:
        against = f"Against ({self._unit})"
        self.value = labelled(widgets.Text, against, 215, placeholder="its surroundings")
        self.label = labelled(widgets.Text, "Label", 190, placeholder="optional")
        self.undo = self.button("Undo", self.explorer.undo, "Remove what was drawn last")
        self.record = self.button("Record", self._record, "Make a result of what is drawn")
        tools, test, draw = list(self.tools.values()), widgets.Label("Test"), widgets.Label("Draw")
        fields, ending = [self.value, self.label], [self.undo, self.record]
        return bar([test, *tools[:2]], [draw, *tools[3:]], tools[2:3], fields, ending)

    def _model_bar(self) -> Any:
        ends = {"min": -_STEPS, "max": _STEPS, "readout": False}
        self.slider = self.watched(
            labelled(widgets.IntSlider, "Smoothing", 250, **ends), self._slid
        )
        self.weight = widgets.HTML(layout={"min_width": "44px"})
        self.apply = self.button("Apply", self._apply, "Invert with this smoothing", "primary")
        self.reset = self.button("Reset", lambda: self.explorer.preview(None), "Show the model")
        self.colours = self.watched(labelled(widgets.Dropdown, "Colours", 160), self._recolour)
        self.limits = [
            self.watched(labelled(widgets.Text, *look, continuous_update=False), self._relimit)
            for look in (("from", 105), ("to", 90))
        ]
        return bar([self.slider, self.weight, self.apply, self.reset], [self.colours, *self.limits])

    def choose(self, tool: str) -> None:
        super().choose(tool)
        self.value.layout.display = None if tool in ("Box", "Lasso") else "none"
        self.label.layout.display = None if tool in ("Horizon", "Fault", "Hole") else "none"

    def redraw(self) -> None:
        explorer, axes = self.explorer, self.axes
        section, previewed = explorer.section, explorer.previewed
        own = explorer.inquiry.smoothing
        fit = f"χ² {section.rms**2:.2f}" if section.near_surface else f"RMS {section.rms:.2f}"
        chip = previewed and (_PREVIEW if explorer.inquiry.path.followed else _ROUGH)
        note = f"about {fit}" if previewed else fit
        self.title.value = heading(explorer.inquiry.section.title, note, chip or "")
        self.canvas.show(section_figure(explorer, axes), section_cells(explorer, axes))
        self.weight.value = number(previewed or own)
        self.slider.value = round(_STEPS * np.log10((previewed or own) / own))
        self.apply.disabled = self.reset.disabled = previewed is None
        self.undo.disabled = self.record.disabled = not explorer.drawn
        offered = [name + way for name in _COLOUR_MAPS for way in ("", "_r")]
        names = dict.fromkeys([*offered, *filter(None, [explorer.cmap])])
        self.colours.options = [("default", ""), *((name, name) for name in names)]
        self.colours.value = explorer.cmap or ""
        for field, end in zip(self.limits, explorer.limits, strict=True):
            field.value = number(end * self._factor).replace(",", "")
        self.show_answer(explorer.answer, self._described)

    def _described(self, table: pd.DataFrame) -> tuple[Json, str]:
        explorer = self.explorer
        return influence_figure(table, explorer, self.axes), influence_words(table, explorer)

    def on_gesture(self, gesture: Json) -> None:
        explorer = self.explorer
        points, pixel = np.array(gesture["points"], float), np.array(gesture["pixel"], float)
        if gesture["action"] == "region":
            region, value = self.axes.region(points, pixel), self._typed(self.value)
            with self.busy("Testing the region"):
                explorer.test_feature(**region, value=value)
            return
        places = self.axes.places(points, pixel)
        if self.tool in ("Box", "Lasso"):
            explorer.constraining(*places[0])
            return
        if self.tool == "Hole":
            explorer.add_hole(*places[0], self.label.value)
        elif self.tool == "Horizon":
            explorer.add_horizon(self.axes.course(points, pixel), self.label.value)
        else:
            explorer.add_fault([(x, max(depth, 0.0)) for x, depth in places], self.label.value)
        self.label.value = ""

    def _slid(self, step: int) -> None:
        smoothing = float(f"{self.explorer.inquiry.smoothing * 10 ** (step / _STEPS):.3g}")
        self.explorer.preview(smoothing if step else None, wait=False)
        if step and self._refining is not self.explorer.inquiry:
            self._refining = inquiry = self.explorer.inquiry
            self.in_background(inquiry.follow_path, self._refined)

    def _refined(self) -> None:
        if self.explorer.previewed:
            self.explorer.preview(self.explorer.previewed, wait=False)

    def _apply(self) -> None:
        if self.explorer.previewed:  # and not the second half of a double click
            with self.busy(f"Inverting with smoothing {self.weight.value}"):
                self.explorer.apply()

    def _record(self) -> None:
        with self.busy("Recording the interpretation"):
            self.explorer.interpret()

    def _recolour(self, cmap: str) -> None:
        self.explorer.recolour(cmap or None, self.explorer.chosen_limits)

    def _relimit(self, _: str) -> None:
        low, high = map(self._typed, self.limits)
        limits = None if low is None or high is None else (low, high)
        self.explorer.recolour(self.explorer.cmap, limits)

    def _typed(self, field: Any) -> float | None:
        """In Ω·m or m/s. None if the field is empty."""
        try:
            return (
                float(f"{float(field.value) / self._factor:.6g}") if field.value.strip() else None
            )
        except ValueError:
            remedy = f"Give one in {self._unit}, such as 12.5, or leave it empty"
            raise GeonbError(f"“{field.value}” is not a number", remedy) from None

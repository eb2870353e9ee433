"""A 2D section that is questioned. Each method is what one gesture of the mouse does."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from geonb.agents.questioning.subject import inquiry_of
from geonb.display.style import figure_or_new
from geonb.earth.drawn import LETTERS
from geonb.earth.grid_plot import colour_limits, fitting_size, styled_view
from geonb.earth.grid_section import GridSection
from geonb.earth.marks import Mark
from geonb.earth.quantities import QUANTITIES, Limits
from geonb.earth.section_parts import SECTION_SIZE, check_options
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.notebook.explorer.base import Explorer
from geonb.notebook.explorer.code import name_of, written
from geonb.notebook.explorer.smoothing import Reinversion
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult

Points = Sequence[tuple[float, float]]


class SectionExplorer(Explorer):
    """Places are in m along the line and below the ground, whatever unit the axes show."""

    def __init__(
        self,
        result: AgentResult,
        cmap: str | None = None,
        limits: Limits | None = None,
        exaggeration: float | None = None,
        max_depth: float | None = None,
    ) -> None:
        super().__init__(result)
        self.inquiry = inquiry_of(result)
        section = self.inquiry.section
        self.quantity = QUANTITIES[section.shown]
        check_options(limits, cmap, exaggeration, max_depth, self.quantity)
        self.view = styled_view(section, exaggeration, max_depth)
        self.cmap, self.chosen_limits = cmap, limits
        self._framing = {"exaggeration": exaggeration, "max_depth": max_depth}
        self.previewed: float | None = None  # the smoothing, while a preview is shown
        self.asked: Json = {}  # the place or the region that `answer` is about
        self.drawn: list[Mark] = []
        self._shown, self._marks = section, section.marks
        self._applied: Reinversion | None = None

    @property
    def section(self) -> GridSection:
        """What is shown: the model or a preview, with all that is drawn on it."""
        return replace(self._shown, marks=(*self._marks, *self.drawn))

    @property
    def limits(self) -> Limits:
        """Of the colours. They do not follow a preview, so that it can be compared."""
        chosen = self.chosen_limits or self.quantity.style_limits
        return chosen or colour_limits(self.inquiry.section, views=[self.view])

    @property
    def figure(self) -> ResultFigure:
        look = {"cmap": self.cmap, "limits": self.limits} | self._framing
        return ResultFigure(_plot, {"section": self.section, **look}, self._shown.title)

    def at(self, distance: float, depth: float) -> dict[str, float]:
        """The model's value here, its `resolution` (0 to 1) and its `spread` (of log10)."""
        section, inquiry = self.inquiry.section, self.inquiry
        _check_within(section, [(distance, depth)])
        held = {"resolution": inquiry.resolution, "spread": inquiry.spread}
        return {
            name: replace(section, fields={"log_error": cells}, shown="log_error").sample(
                distance, depth
            )
            for name, cells in ({section.shown: section.values} | held).items()
        }

    def constraining(self, distance: float, depth: float) -> pd.DataFrame:
        """The data, with those first that move the cell here most.

        `influence` is the change in % of the cell's value if the datum rose by its error.
        """
        (place,) = _check_within(self.inquiry.section, [(distance, depth)])
        table = self.inquiry.constraining(*place)
        self._answered(self._call(".explore().constraining", *place), table, place=place)
        return table

    def test_feature(
        self,
        distance: tuple[float, float] | None = None,
        depth: tuple[float, float] | None = None,
        *,
        polygon: Points | None = None,
        value: float | None = None,
    ) -> AgentResult:
        """`test_feature` of the result. It is about the model, and never about a preview."""
        region: Json = {"distance": distance, "depth": depth, "polygon": polygon}
        region = {name: _plain(given) for name, given in region.items() if given is not None}
        self._answered(None, None, **region)
        answer = self.result.test_feature(**region, value=value)
        self._answered(self._call(".test_feature", **region, value=_plain(value)), answer, **region)
        return answer

    def preview(self, smoothing: float | None, *, wait: bool = True) -> GridSection:
        """Show what this smoothing would give, by the linearised problem. None shows the model.

        The first preview takes about as long as an inversion. Without `wait`, it is rougher.
        """
        smoothing, inquiry = _plain(smoothing), self.inquiry
        shown = inquiry.section if smoothing is None else inquiry.preview(smoothing, wait)
        self._shown, self.previewed, self.asked = shown, smoothing, {}
        self._done(None if smoothing is None else self._picture_code())
        return self.section

    def apply(self, smoothing: float | None = None) -> AgentResult:
        """Invert the same data again, by default with the smoothing of the preview.

        The call is your approval, and is recorded. The new result is then the one explored.
        """
        if (smoothing := self.previewed if smoothing is None else _plain(smoothing)) is None:
            raise GeonbError("There is no preview to apply", "Move the slider, or give a smoothing")
        again = Reinversion(self._applied.source if self._applied else self.result, smoothing)
        answer = again.run(self._panel and self._panel.show_progress)
        if answer and answer.state == "finished":
            self.inquiry, self.result, self._applied = inquiry_of(answer), answer, again
            self._answered(lambda: again.code, answer)
        else:
            self._done(None, answer)
        return answer

    def recolour(self, cmap: str | None = None, limits: Limits | None = None) -> None:
        """Set Matplotlib's colour map, and limits in Ω·m or m/s. None is the project's own."""
        check_options(limits, cmap, None, None, self.quantity)
        self.cmap, self.chosen_limits = cmap, _plain(limits)
        self._done(self._picture_code(), self.answer)

    def add_horizon(self, points: Points, label: str = "") -> None:
        """Draw a horizon through (distance, depth) points, from either end."""
        places = _check_within(self.inquiry.section, points)
        steps = np.diff([distance for distance, _ in places])
        if not ((steps > 0).all() or (steps < 0).all()):
            raise GeonbError("A horizon cannot turn back", "Draw it from one end to the other")
        self._add("horizon", label, sorted(places))

    def add_fault(self, points: Points, label: str = "") -> None:
        """Draw a fault through (distance, depth) points."""
        self._add("fault", label, _check_within(self.inquiry.section, points))

    def add_hole(self, distance: float, depth: float, label: str = "") -> None:
        """Propose a vertical hole to this depth."""
        (foot,) = _check_within(self.inquiry.section, [(distance, depth)])
        if not foot[1]:
            raise GeonbError("A proposed hole needs a depth", "Mark its foot, below the ground")
        self._add("hole", label, [(foot[0], 0.0), foot])

    def undo(self) -> None:
        """Remove what was drawn last."""
        if not self.drawn:
            raise GeonbError("There is nothing to undo")
        self.drawn.pop()
        self._drew()

    def interpret(self) -> AgentResult:
        """`interpret` of the result, with what has been drawn."""
        if not (drawn := self._interpretation()):
            raise GeonbError("Nothing has been drawn", "Add a horizon, a fault or a hole")
        answer = self.result.interpret(**drawn)
        self._answered(self._call(".interpret", **drawn), answer)
        return answer

    def _add(self, kind: str, label: str, points: Points) -> None:
        if len(set(points)) < 2:
            raise GeonbError(f"A {kind} needs two points or more", "Mark each of its bends")
        taken = {mark.label for mark in self.section.marks if mark.kind == kind}
        if (label := " ".join(str(label).split())) in taken:
            raise GeonbError(f"There is already a {kind} “{label}”", "Give it another label")
        free = (name for n in count(1) if (name := f"{LETTERS[kind]}{n}") not in taken)
        self.drawn.append(Mark(kind, label or next(free), np.array(points)))
        self._drew()

    def _drew(self) -> None:
        self.asked = {}
        self._done(self._call(".interpret", **self._interpretation()) if self.drawn else None)

    def _interpretation(self) -> Json:
        """A new inversion lacks what had been drawn on the first, so that is given again."""
        earlier = [mark for mark in self._marks if mark.interpreted and self._applied]
        settings: Json = {}
        for mark in (*earlier, *self.drawn):
            points = _plain(mark.points)
            place = points[-1] if mark.kind == "hole" else points
            settings.setdefault(f"{mark.kind}s", {})[mark.label] = place
        return settings

    def _answered(self, writer: Callable[[], str] | None, answer: Any, **asked: Any) -> None:
        self._shown, self.previewed, self.asked = self.inquiry.section, None, asked
        self._done(writer, answer)

    def _call(self, method: str, *values: Any, **named: Any) -> Callable[[], str]:
        def write() -> str:
            subject = self._applied.code if self._applied else name_of(self.result)
            return written(subject + method, *values, **named)

        return write

    def _picture_code(self) -> Callable[[], str]:
        look: Json = {"cmap": self.cmap, "limits": self.chosen_limits} | self._framing
        if self.previewed is None:
            return self._call('["model"].plot', **look)
        look["limits"] = tuple(float(f"{end:.3g}") for end in self.limits)
        return self._call(f".explore().preview({self.previewed!r}).plot", **look)

    def _new_panel(self) -> Any:
        from geonb.notebook.explorer.section_panel import SectionPanel

        return SectionPanel(self)


def _plot(section: GridSection, *, figure: Figure, **look: Any) -> None:
    size = fitting_size(section, styled_view(section, look["exaggeration"], look["max_depth"]))
    section.plot(figure_or_new(figure, size or SECTION_SIZE).add_subplot(), **look)


def _plain(value: Any) -> Any:
    """Numbers as floats, pairs of them as tuples, and rows of pairs as a list."""
    if isinstance(value, Real):
        return float(value)
    if not isinstance(value, list | tuple | np.ndarray):
        return value
    items = list(map(_plain, value))
    return items if items and isinstance(items[0], tuple) else tuple(items)


def _check_within(section: GridSection, points: Any) -> list[tuple[float, float]]:
    try:
        places = [(float(distance), float(depth)) for distance, depth in points]
    except (TypeError, ValueError):
        raise GeonbError("A place is two numbers", "Give a distance and a depth in m") from None
    for distance, depth in places:
        if depth < 0:
            raise GeonbError("That place is above the ground", "Choose one on the section")
        if np.isnan(section.sample(distance, depth)):
            start, end = section.span
            raise GeonbError(
                f"The model has no cell {distance:g} m along the line and {depth:g} m deep",
                f"Choose a place below the ground, from {start:.4g} to {end:.4g} m along the line",
            )
    return places

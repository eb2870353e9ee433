"""Boreholes, refractors and an interpretation, drawn on a section."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from geonb.display.axes import short_name
from geonb.display.lengths import shown_length
from geonb.display.project_style import styled_units
from geonb.display.style import INK
from geonb.earth.line import Floats, Line, compass_point
from geonb.earth.marks import Mark
from geonb.earth.section_parts import is_narrow

if TYPE_CHECKING:
    from geonb.earth.grid_plot import View
    from geonb.earth.grid_section import GridSection

INTERPRETATION = "Interpretation: horizons, faults and proposed holes are drawn, not measured"
COLOURS = {
    "region": "#d7191c",
    "refractor": INK,
    "horizon": "#d6249f",
    "fault": "#d7191c",
    "hole": "#d6249f",
}
_LINES: dict[str, tuple[str, dict[str, Any]]] = {
    "refractor": ("Refractor", {"lw": 1.4, "dashes": (5, 1.2, 1, 1.2)}),
    "horizon": ("Horizon (interpreted)", {"lw": 1.6}),
    "fault": ("Fault (interpreted)", {"lw": 1.8, "dashes": (4, 1.5)}),
    "hole": ("Proposed hole", {"lw": 1.8, "dashes": (1, 1), "marker": "v", "markevery": [0]}),
    "region": ("Region tested", {"lw": 1.5}),
    "surroundings": ("Compared with", {"lw": 0.8, "dashes": (1.5, 2)}),
}
_ON_LINE = 0.5  # m
_TEXT = 7.0  # points
_LETTER, _ROW = 0.62 * _TEXT, 1.3 * _TEXT
_WIDEST, _TALLEST = 600.0, 265.0  # points that a whole section takes
_PLACES = (0.5, 0.3, 0.7, 0.4, 0.6, 0.1, 0.9, 0.2, 0.8, 0.25, 0.75)  # for a label, along its line
_BOX = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.88, "lw": 0}


def draw_marks(ax: Axes, section: "GridSection", view: "View") -> list[Artist]:
    """Returns what a legend should name. Narrow axes get no labels."""
    logs = [mark for mark in section.marks if mark.kind == "borehole"]
    handles = _draw_logs(ax, logs, view)
    labels = _Labels(ax, view)
    _name_logs(labels, logs, section.line)
    for mark in section.marks:
        if mark.kind in ("fault", "hole"):
            labels.avoid(mark.points)
    for kind, (name, look) in _LINES.items():
        marks = [mark for mark in section.marks if mark.kind == kind]
        for mark in marks:
            colour = mark.colour or COLOURS.get(kind, INK)
            rim = [withStroke(linewidth=look["lw"] + 1.6, foreground="white")]
            ax.plot(*course_of(mark, view), color=colour, path_effects=rim, zorder=2.6, **look)
            write = labels.at_foot if kind in ("hole", "fault") else labels.along
            write(short_name(mark.label, 30), mark.points, colour)
        handles += [Line2D([], [], color=COLOURS.get(kind, INK), label=name, **look)] * bool(marks)
    return handles


def course_of(mark: Mark, view: "View") -> tuple[Floats, Floats]:
    """Faults and holes run straight between their points, and the rest bend with the ground."""
    if mark.kind in ("fault", "hole"):
        return mark.points[:, 0], view.height(*mark.points.T)
    return view.traced(mark.points)


def beside(offset: float, line: Line) -> str:
    """Such as a new line and "4 m NE", for a hole that is not on the line."""
    if abs(offset) < _ON_LINE:
        return ""
    side = "off" if line.azimuth is None else compass_point(line.azimuth + 90 * np.sign(offset))
    return f"\n{shown_length(float(f'{abs(offset):.2g}'))} {side}"


def _draw_logs(ax: Axes, logs: Sequence[Mark], view: "View") -> list[Artist]:
    colours = styled_units({mark.unit: mark.colour or "white" for mark in logs})
    width = 3.0 if is_narrow(ax) else 5.5
    for mark in logs:
        x, y = mark.points[:, 0], view.height(*mark.points.T)
        for colour, rim, layer in (("white", 2.6, 2.3), (INK, 1.4, 2.4), (None, 0.0, 2.5)):
            ax.plot(
                x, y, color=colour or colours[mark.unit], lw=width + rim, solid_capstyle="butt",
                zorder=layer,
            )  # fmt: skip
    return [
        Patch(facecolor=colour, edgecolor=INK, lw=0.5, label=_as_text(unit or "Not named"))
        for unit, colour in colours.items()
    ]


def _name_logs(labels: "_Labels", logs: Sequence[Mark], line: Line) -> None:
    """Where they crowd, the names of the nearest come first."""
    for mark in logs:
        labels.avoid(mark.points, mark.label)
    offsets = {mark.label: mark.offset for mark in logs}
    for name in sorted(offsets, key=lambda name: abs(offsets[name])):
        points = np.vstack([mark.points for mark in logs if mark.label == name])
        labels.at_foot(short_name(name, 12) + beside(offsets[name], line), points, INK, name)


def _as_text(name: str) -> str:
    """A legend would take dollars for mathematics, and hide a name that starts with "_"."""
    return short_name(name, 24).replace("$", r"\$").lstrip("_")


class _Labels:
    """Text within the view, each at the first of its possible places that is still free."""

    def __init__(self, ax: Axes, view: "View") -> None:
        self._ax, self._view = ax, view
        self._taken: list[tuple[str, Floats, Floats]] = []  # log; middle and size in points
        tall = max(view.aspect, 0.1) if view.exaggeration else 0.45
        self._size = min(_WIDEST, _TALLEST / tall) * np.array([1, tall])

    def avoid(self, points: Floats, log: str = "") -> None:
        """Keep later text off the box round these points."""
        ends = np.array([self._on_page(place) for place in points])
        self._taken.append((log, ends.mean(axis=0), np.ptp(ends, axis=0) + np.array([6, -2])))

    def at_foot(self, text: str, points: Floats, colour: str, log: str = "") -> None:
        foot = points[np.nanargmax(points[:, 1])]
        rows = len(text.splitlines())
        drops = [-(rows / 2 + 0.4 + turn * rows) * _ROW for turn in (0, 1, -1.6, 2, -2.6)]
        self._write(text, [(foot, drop) for drop in drops], colour, log)

    def along(self, text: str, points: Floats, colour: str) -> None:
        known = points[np.isfinite(points[:, 1])]
        start, end = np.clip(known[[0, -1], 0], *self._view.span)
        along = start + (end - start) * np.array(_PLACES)
        places = np.column_stack([along, np.interp(along, *points.T)])
        places = places[np.isfinite(places[:, 1])]
        options = [(place, rise) for rise in (_ROW, -_ROW) for place in places]
        self._write(text, options or [(known[0], _ROW)], colour)

    def _write(
        self, text: str, options: list[tuple[Floats, float]], colour: str, log: str = ""
    ) -> None:
        """The name of a `log` may cover that log, and is left out if it would cover more."""
        start, end = self._view.span
        options = [option for option in options if start <= option[0][0] <= end]
        if is_narrow(self._ax) or not options or not text:
            return
        lines = text.splitlines()
        size = np.array([_LETTER * max(map(len, lines)) + 3, _ROW * len(lines) + 1])
        middles = [self._middle(place, rise, size) for place, rise in options]
        if not (free := [each for each in middles if self._is_free(each, size, log)]) and log:
            return
        middle = (free or middles)[0]
        self._taken.append(("", middle, size))
        self._ax.annotate(
            text, tuple(middle / self._size), xycoords="axes fraction", ha="center", va="center",
            fontsize=_TEXT, color=colour, bbox=_BOX, parse_math=False, zorder=4,
        )  # fmt: skip

    def _middle(self, place: Floats, rise: float, size: Floats) -> Floats:
        wanted = self._on_page(place) + np.array([0, rise])
        return np.asarray(np.clip(wanted, size / 2, self._size - size / 2))

    def _on_page(self, place: Floats) -> Floats:
        view = self._view
        across = (place[0] - view.span[0]) / (view.span[1] - view.span[0])
        up = (view.height(place[0], place[1]) - view.bottom) / (view.top - view.bottom)
        return np.asarray(self._size * [across, max(float(up), 0.0)])

    def _is_free(self, middle: Floats, size: Floats, log: str) -> bool:
        others = (box for name, *box in self._taken if not log or name != log)
        return not any((np.abs(middle - at) < (size + own) / 2).all() for at, own in others)

"""The picture of a section on a mesh."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.colors import Colormap, Normalize
from matplotlib.patheffects import withStroke

from geonb.display.lengths import restated, shown_length
from geonb.display.project_style import project_style
from geonb.display.style import INK, LABELS, axes_or_new
from geonb.display.style_model import Framing
from geonb.earth import section_parts as parts
from geonb.earth.line import Floats
from geonb.earth.marks_plot import INTERPRETATION, draw_marks
from geonb.earth.quantities import QUANTITIES, Limits

if TYPE_CHECKING:
    from geonb.earth.grid_section import GridSection

_VISIBLE_RELIEF = 0.02  # of the depth shown
_PALEST = 0.12  # of its colour is left to a cell with no coverage
_GREY = 0.86
_FLATTEST = 0.1  # height over length, below which a line of electrodes is exaggerated
_AXES_WIDTH, _MARGINS = 8.9, 1.5  # inches of a whole figure: for the section; for text above, below
_MORE_LEGEND = 0.4  # inches


@dataclass(frozen=True, eq=False)
class View:
    """What of a section is drawn. Heights are elevations over hills, and otherwise depths."""

    span: tuple[float, float]
    edges: Floats
    ground: Floats
    hilly: bool
    top: float
    bottom: float
    depth: float  # below the lowest ground
    rows: int
    exaggeration: float | None  # None leaves it to the shape of the axes

    @property
    def aspect(self) -> float:
        """Height over width on the page."""
        return abs(self.top - self.bottom) / float(np.ptp(self.edges)) * (self.exaggeration or 1)

    def height(self, distance: Floats, depth: Floats) -> Floats:
        ground = np.interp(distance, self.edges, self.ground)
        return np.asarray(ground - depth if self.hilly else 0 * ground + depth)

    def traced(self, points: Floats) -> tuple[Floats, Floats]:
        """Distances and heights of a line of (distance, depth), which bends with the ground."""
        distance, depth = np.asarray(points, float).T
        if self.hilly and (np.diff(distance) > 0).all():
            between = self.edges[(self.edges > distance[0]) & (self.edges < distance[-1])]
            along = np.union1d(distance, between)
            distance, depth = along, np.interp(along, distance, depth)
        return distance, self.height(distance, depth)


def framing_of(section: "GridSection") -> Framing:
    if section.shown in ("velocity", "ray_density"):
        return project_style().framing("refraction")
    return project_style().framing("ert" if section.near_surface else "mt")


def styled_view(
    section: "GridSection", exaggeration: float | None = None, max_depth: float | None = None
) -> View:
    """The view to draw, with the project's style for what is not given."""
    style = framing_of(section)
    span = style.span_within(*section.span)
    return view_of(section, exaggeration or style.exaggeration, max_depth or style.max_depth, span)


def view_of(
    section: "GridSection",
    exaggeration: float | None = None,
    max_depth: float | None = None,
    span: tuple[float, float] | None = None,
) -> View:
    """It knows no style, so a run may store what follows from it."""
    span, columns = span or section.span, np.flatnonzero(section.core)
    edges = np.clip(section.edges[columns[0] : columns[-1] + 2], *span)
    ground = np.interp(edges, section.edges, section.ground)
    reach = np.nanmax(section.depth_of_investigation[columns], initial=0.0)
    shown = parts.depth_to_show(span[1] - span[0], reach, exaggeration)
    if section.station_depth is not None:
        shown = max(shown, 1.1 * section.station_depth.max())
    deepest, relief = min(max_depth or shown, section.depths[-1]), float(np.ptp(ground))
    hilly = relief > _VISIBLE_RELIEF * deepest
    bottom = ground.min() - deepest if hilly else deepest
    top = ground.max() + 0.05 * (deepest + relief) if hilly else 0.0
    rows = int(np.count_nonzero(section.depths[:-1] < deepest + relief))
    if exaggeration is None and section.near_surface:  # these are read at true scale
        aspect = abs(top - bottom) / np.ptp(edges)
        enough = (factor for factor in (2.0, 3.0, 5.0, 10.0) if factor * aspect > 1.5 * _FLATTEST)
        exaggeration = 1.0 if aspect >= _FLATTEST else next(enough, 20.0)
    return View(span, edges, ground, hilly, top, bottom, float(deepest), rows, exaggeration)


def fitting_size(section: "GridSection", view: View | None = None) -> tuple[float, float] | None:
    """A figure as tall as the section needs; None where the section adapts to the figure."""
    if not section.near_surface:
        return None
    tall = _AXES_WIDTH * (view or styled_view(section)).aspect
    legend = _MORE_LEGEND * bool(section.marks)
    return parts.SECTION_SIZE[0], float(np.clip(tall, 1.6, 5.5)) + _MARGINS + legend


def colour_limits(*sections: "GridSection", views: Sequence[View] = ()) -> Limits:
    """One scale for the shown quantity, from the cells that the data speak for."""
    seen = []
    for section, view in zip(sections, views or map(view_of, sections), strict=True):
        values = section.values[: view.rows, section.core]
        known = values[section.investigated[: view.rows, section.core] & np.isfinite(values)]
        seen.append(known if known.size else values.ravel())
    least_ratio = 3.0 if sections[0].near_surface else 10.0
    return QUANTITIES[sections[0].shown].limits(np.concatenate(seen), least_ratio)


def plot_grid(
    section: "GridSection",
    ax: Axes | None,
    limits: Limits | None,
    cmap: str | Colormap | None,
    contours: int | Sequence[float] | None,
    exaggeration: float | None,
    max_depth: float | None,
    colorbar: bool,
) -> Axes:
    """See `GridSection.plot`."""
    quantity = QUANTITIES[section.shown]
    parts.check_options(limits, cmap, exaggeration, max_depth, quantity)
    view = styled_view(section, exaggeration, max_depth)
    limits = limits or quantity.style_limits
    ax = axes_or_new(ax, fitting_size(section, view) or parts.SECTION_SIZE)
    narrow = parts.is_narrow(ax)
    mesh, handles = paint(ax, section, view, limits or colour_limits(section, views=[view]), cmap)
    if contours is not None:
        _contour(ax, section, view, mesh, contours)
    notes = [] if narrow else parts.as_caption(notes_of(section, handles))
    parts.label_line(ax, section.line, notes, "bottom")
    if colorbar:
        parts.side_bar(ax, mesh, quantity)
    if section.near_surface:  # where an RMS would be taken for a percentage
        fit = f": χ² {section.rms**2:.2f}" if np.isfinite(section.rms) else ""
        parts.scale_and_title(ax, section.title + fit, np.nan, view.exaggeration)
    else:
        parts.scale_and_title(ax, section.title, section.rms, view.exaggeration)
        if not narrow:
            placed = _placed(section, view)
            names = np.array(section.stations, dtype=object)[placed].tolist()
            parts.name_stations(ax, names, section.station_distance[placed])
    if not narrow:
        parts.legend_below(ax, handles)
    return ax


def paint(
    ax: Axes, section: "GridSection", view: View, limits: Limits, cmap: str | Colormap | None = None
) -> tuple[QuadMesh, list[Artist]]:
    """Draw the cells and what stands on them. Returns the cells, and what a legend should name."""
    quantity, cells = QUANTITIES[section.shown], np.s_[: view.rows, section.core]
    x = np.tile(view.edges, (view.rows + 1, 1))
    y = view.height(view.edges, section.depths[: view.rows + 1, None])
    look: dict[str, Any] = {"norm": quantity.norm(limits), "cmap": cmap or quantity.colours}
    mesh: QuadMesh
    if section.coverage is None:
        mesh = ax.pcolormesh(x, y, section.values[cells], rasterized=True, **look)
    else:
        mesh = FadedMesh(np.stack([x, y], axis=-1), section.coverage[cells], **look)
        blank = section.blank_unseen & (section.coverage == 0)
        mesh.set_array(np.ma.masked_invalid(np.where(blank, np.nan, section.values)[cells]))
        ax.add_collection(mesh, autolim=False)
    ax.set(xlim=view.span, ylim=(view.bottom, view.top))
    handles = _mark_sensors(ax, section, view) + _mark_reach(ax, section, view)
    if view.hilly:
        ax.plot(view.edges, view.ground, color=INK, lw=0.8)
    label = parts.ELEVATION if view.hilly else LABELS["depth"]
    ax.set_ylabel(parts.in_units(ax.yaxis, label, abs(view.top - view.bottom)))
    handles += section.overlay(ax, view) + _mark_interfaces(ax, section, view)[:1]
    return mesh, handles + draw_marks(ax, section, view)


def notes_of(section: "GridSection", handles: list[Artist]) -> list[str]:
    notes = [restated(section.note), section.line.note]
    notes.append(section.fading * (section.coverage is not None))
    reach = section.depth_of_investigation[section.core]
    marked = any(str(handle.get_label()).startswith(parts.REACH) for handle in handles)
    if np.isfinite(reach).any() and not marked:
        notes.append(
            f"The depth of investigation, {shown_length(np.nanmedian(reach))}, is below this view"
        )
    return notes + [INTERPRETATION] * any(mark.interpreted for mark in section.marks)


def strength_of(coverage: Floats) -> Floats:
    """How much of its colour each cell keeps."""
    return np.asarray(_PALEST + (1 - _PALEST) * np.clip(np.nan_to_num(coverage), 0, 1))


def paper_of(colours: Colormap) -> float:
    """The grey level to which cells fade."""
    has_white = colours(np.linspace(0, 1, 33))[:, :3].min(axis=1).max() > 0.8
    return _GREY if has_white else 1.0


class FadedMesh(QuadMesh):
    """Cells mixed with white, or grey if white is a value. Translucent ones would show seams."""

    def __init__(self, corners: Floats, coverage: Floats, **look: Any) -> None:
        super().__init__(corners, antialiased=False, edgecolors="none", rasterized=True, **look)
        self._strength = strength_of(coverage)

    def to_rgba(self, x: Any, alpha: Any = None, bytes: bool = False, norm: bool = True) -> Any:
        colours: Any = super().to_rgba(x, alpha, bytes, norm)
        if np.size(x) == self._strength.size and not bytes:
            paper, strength = paper_of(self.cmap), self._strength.reshape(*np.shape(x), 1)
            colours[..., :3] = paper + (colours[..., :3] - paper) * strength
        return colours


def _placed(section: "GridSection", view: View) -> Any:
    start, end = view.span
    return (section.station_distance >= start) & (section.station_distance <= end)


def _mark_sensors(ax: Axes, section: "GridSection", view: View) -> list[Artist]:
    placed = _placed(section, view)
    along, fitted = section.station_distance[placed], section.fitted[placed]
    depth = 0 * along if section.station_depth is None else section.station_depth[placed]
    if section.near_surface:
        return parts.mark_electrodes(ax, along, view.height(along, depth), fitted, section.sensor)
    return parts.mark_stations(
        ax,
        along,
        view.height(along, depth) if view.hilly else None,
        fitted if np.isfinite(section.rms) else None,
        largest=4.0 if parts.is_narrow(ax) else 6.5,
    )


def _mark_reach(ax: Axes, section: "GridSection", view: View) -> list[Artist]:
    in_view = np.diff(view.edges) > 0
    middles = ((view.edges[:-1] + view.edges[1:]) / 2)[in_view]
    floor = view.height(middles, section.depth_of_investigation[section.core][in_view])
    if not (floor > view.bottom if view.hilly else floor < view.bottom).any():
        return []
    ends, floor = (
        np.concatenate([view.edges[:1], middles, view.edges[-1:]]),
        np.pad(floor, 1, "edge"),
    )
    if section.coverage is None:
        return [parts.veil(ax, ends, floor, view.bottom)]
    return [*ax.plot(ends, floor, color=INK, lw=0.7, dashes=(4, 2), label=parts.REACH)]


def _mark_interfaces(ax: Axes, section: "GridSection", view: View) -> list[Artist]:
    lines: list[Artist] = []
    for points in section.interfaces:
        lines += ax.plot(
            *view.traced(points), color=INK, lw=0.9, label="Interface",
            path_effects=[withStroke(linewidth=2.2, foreground="white")],
        )  # fmt: skip
    return lines


def _contour(
    ax: Axes, section: "GridSection", view: View, mesh: QuadMesh, at: int | Sequence[float]
) -> None:
    quantity, middles = QUANTITIES[section.shown], (view.edges[:-1] + view.edges[1:]) / 2
    seen = np.where(section.investigated, section.values, np.nan)[: view.rows, section.core]
    x, y = np.tile(middles, (view.rows, 1)), view.height(middles, section.depth[: view.rows, None])
    parts.draw_contours(ax, x, y, quantity.even(seen), cast(Normalize, mesh.norm), at, quantity)

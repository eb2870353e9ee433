"""What pictures of a geological model share: areas, legends, map axes and the locator."""

import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import BboxTransformFrom, ScaledTranslation

from geonb.boreholes.views.plan import mapped_places, proofs
from geonb.boreholes.views.regions import Rings
from geonb.boreholes.views.traverse import Traverse
from geonb.display.axes import short_name
from geonb.display.feet import figure_in_feet
from geonb.display.fonts import MISSING_LETTER
from geonb.display.project_style import styled_units
from geonb.display.style import INK, MUTED, figure_or_new
from geonb.earth.line import Floats
from geonb.errors import GeonbError

if TYPE_CHECKING:
    from geonb.boreholes.model import GeologicalModel

FAULT, WATER = "#b3001b", "#0a66d6"
PLATE = {"boxstyle": "round,pad=0.12", "facecolor": "white", "alpha": 0.85, "lw": 0}
VEIL: dict[str, Any] = {"color": "white", "alpha": 0.6, "lw": 0, "zorder": 2.2}
VEIL_EDGE: dict[str, Any] = {"color": INK, "lw": 0.7, "dashes": (4, 2), "zorder": 2.3}


def new_axes(figure: Figure | None, size: tuple[float, float]) -> Axes:
    """Axes of `size` inches that fill their figure, until `fit_figure` makes room round them."""
    figure = figure_or_new(figure, size)
    figure.set_layout_engine(None)
    return figure.add_axes((0, 0, 1, 1))


def fit_figure(ax: Axes) -> Figure:
    """Grow the figure round its one axes, which a layout engine would shrink for long names."""
    figure = cast(Figure, ax.figure)
    figure_in_feet(figure)  # its longer numbers need room too
    ax.apply_aspect()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", MISSING_LETTER)  # other fonts are found when it is drawn
        page = figure.get_tightbbox().padded(0.12)
    box = ax.get_window_extent().transformed(figure.dpi_scale_trans.inverted())
    figure.set_size_inches(*page.size)
    ax.set_position(box.transformed(BboxTransformFrom(page)))
    return figure


def check_limits(limits: tuple[float, float] | None) -> None:
    if limits is not None and not (len(limits) == 2 and -np.inf < limits[0] < limits[1] < np.inf):
        raise GeonbError(f"The limits cannot be {limits}", "Give the lower and then the higher")


def area(rings: Rings, **style: Any) -> PathPatch:
    return PathPatch(Path.make_compound_path(*(Path(r, closed=True) for r in rings)), **style)


def paint_units(ax: Axes, model: "GeologicalModel", outlines: Iterable[Rings]) -> list[Artist]:
    """Fill each unit's outlines, and return legend entries for those that have any."""
    handles: list[Artist] = []
    for name, rings in zip(model.units, outlines, strict=True):
        if rings:
            style: dict[str, Any] = {"fc": styled_units(model.colours)[name], "ec": INK, "lw": 0.35}
            ax.add_artist(area(rings, gid=name, joinstyle="round", **style))
            handles.append(Patch(label=short_name(name, 30), **style))
    return handles


def draw_faults(ax: Axes, lines: list[Floats], zorder: float = 2.4) -> list[Artist]:
    if not lines:
        return []
    ax.add_collection(LineCollection(lines, colors=FAULT, lw=1.3, zorder=zorder), autolim=False)
    return [Line2D([], [], color=FAULT, lw=1.3, label="Fault")]


def inches(ax: Axes) -> tuple[float, float]:
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return box.width / ax.figure.dpi, box.height / ax.figure.dpi


def legend_under(ax: Axes, handles: list[Artist], width: float) -> None:
    """In as many columns as fit into `width` inches."""
    if not handles:
        return
    labels = [str(handle.get_label()) for handle in handles]
    for columns in range(min(len(labels), 8), 0, -1):
        split = np.array_split([len(label) for label in labels], columns)
        if sum(0.5 + 0.062 * lengths.max() for lengths in split) <= width:
            break
    drop = (21 + 12 * len(ax.get_xlabel().splitlines())) / 72
    ax.legend(
        handles, labels, loc="upper center", bbox_to_anchor=(0.5, 0), ncols=columns, fontsize=8,
        bbox_transform=ax.transAxes + ScaledTranslation(0, -drop, ax.figure.dpi_scale_trans),
        frameon=False, handlelength=1.6, columnspacing=1.4,
    )  # fmt: skip
    for text in ax.get_legend().get_texts():  # type: ignore[union-attr]
        text.set_parse_math(False)


def map_axes(ax: Axes, model: "GeologicalModel") -> None:
    true_scale(ax, model.frame.extent[:4])


def true_scale(ax: Axes, limits: tuple[float, ...]) -> None:
    """Map axes from west to east and south to north, with coordinates in full."""
    west, east, south, north = limits
    ax.set(xlim=(west, east), ylim=(south, north), aspect=1)
    ax.set(xlabel="Easting (m)", ylabel="Northing (m)")
    width, height = inches(ax)
    scale = min(width / (east - west), height / (north - south))
    for axis, room in ((ax.xaxis, scale * (east - west)), (ax.yaxis, scale * (north - south))):
        axis.set_major_locator(
            MaxNLocator(max(int(room / 0.7), 3), steps=[1, 2, 5, 10], min_n_ticks=2)
        )
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.10g}".replace("-", "−")))
    ax.tick_params(labelsize=7.5)


def mark_site(ax: Axes, model: "GeologicalModel") -> list[Artist]:
    """Draw the boundary, and cut off what has been drawn outside it."""
    if (boundary := model.boreholes.boundary) is None:
        return []
    edge = area([np.concatenate([boundary, boundary[:1]])], fc="none", ec=INK, lw=0.9, zorder=2.4)
    drawn = [*ax.patches, *ax.collections, *ax.lines]
    ax.add_artist(edge)
    for artist in drawn:
        artist.set_clip_path(edge)
    return [Patch(fc="none", ec=INK, lw=0.9, label="Site boundary")]


def dot_size(count: int, largest: float) -> float:
    return float(np.clip(10 * largest / np.sqrt(max(count, 1)), 0.25 * largest, largest))


def mark_line(ax: Axes, line: Traverse, name: str) -> None:
    ax.plot(*line.points.T, color="white", lw=2.2, zorder=3)
    ax.plot(*line.points.T, color=INK, lw=1.1, zorder=3)
    for text, (end, before) in ((name, line.points[:2]), (f"{name}′", line.points[:-3:-1])):
        outward = 7 * (end - before) / np.linalg.norm(end - before)
        ax.annotate(
            text, tuple(end), tuple(outward), textcoords="offset points", ha="center", va="center",
            size=7.5, weight="bold", bbox=PLATE, zorder=5, annotation_clip=False,
        )  # fmt: skip


def beside(ax: Axes, height: float, box: tuple[float, float, float, float]) -> Axes:
    """Axes whose `box` is in inches from the point at this share of the right edge's height."""
    corner = ScaledTranslation(1, height, ax.transAxes)  # type: ignore[arg-type]
    return ax.inset_axes(box, transform=ax.figure.dpi_scale_trans + corner)


def locator(ax: Axes, model: "GeologicalModel", line: Traverse, name: str) -> None:
    """A small map of the holes and the line, beside the section's top right corner."""
    small = beside(ax, 1, (0.2, -1.25, 1.25, 1.25))
    west, east, south, north = model.frame.extent[:4]
    seen = np.concatenate([proofs(model.evidence, -1), mapped_places(model.evidence)])
    small.plot(*seen.T, "o", ms=dot_size(len(seen), 2.2), mew=0, color=MUTED)
    mark_line(small, line, name)
    if (boundary := model.boreholes.boundary) is not None:
        small.fill(*boundary.T, fc="none", ec=MUTED, lw=0.6)
    small.update_datalim([(west, south), (east, north)])
    small.margins(0.1)
    small.set(xticks=[], yticks=[], aspect=1, anchor="NW")
    small.set_xlabel("Plan, north up", size=7, labelpad=5)

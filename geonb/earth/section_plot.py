"""Pictures of a section: its columns side by side, or one column as a depth profile."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation
from numpy.typing import NDArray

from geonb.display.axes import log_ticks, plain, short_name
from geonb.display.style import (
    DOUBTFUL,
    INK,
    LABELS,
    MUTED,
    RESISTIVITY_MAP,
    figure_or_new,
)
from geonb.earth.line import Floats
from geonb.errors import GeonbError, suggest

if TYPE_CHECKING:
    from geonb.earth.section import Section

Indices = NDArray[np.intp]
FADED = "Depth of investigation (faded below)"
_SECTION_SIZE, _PROFILE_SIZE = (10.5, 5.6), (5.5, 6.0)
_MOST_NAMES = 60
_KILOMETRES_FROM = 5000.0  # m


def section_figure(model: "Section", *, figure: Figure | None = None) -> Figure:
    """The section, or a lone station's depth profile, filling a figure."""
    figure = figure_or_new(figure, _size(model))
    model.plot(figure.add_subplot())
    return figure


def plot_section(
    section: "Section",
    ax: Axes | None,
    limits: tuple[float, float] | None,
    cmap: str | Colormap | None,
    contours: int | Sequence[float] | None,
    exaggeration: float | None,
) -> Axes:
    """See `Section.plot`."""
    if limits is not None and not 0 < limits[0] < limits[1] < np.inf:
        raise GeonbError(f"The limits cannot be {limits}", "Give two rising resistivities above 0")
    if isinstance(cmap, str) and cmap not in mpl.colormaps:
        raise GeonbError(f"There is no colour map {cmap!r}", suggest(cmap, mpl.colormaps))
    if exaggeration is not None and not 0 < exaggeration < np.inf:
        raise GeonbError(f"The exaggeration cannot be {exaggeration}", "Give a positive number")
    if exaggeration is not None and not section.line.located:
        raise GeonbError(
            "Vertical exaggeration needs distances, and there are no distinct station positions",
            "Leave it out",
        )
    if ax is None:
        figure = figure_or_new(None, _size(section))
        # Only this engine keeps the title and colour bar with axes of a fixed aspect.
        figure.set_layout_engine("compressed" if exaggeration else "constrained")
        ax = figure.add_subplot()
    if len(section.stations) == 1:
        _lone_station(ax, section, limits)
        return ax

    line = section.line
    marked = line.order[(line.placed & ~line.stray)[line.order]]
    shown, left, right = section.columns()
    near = ~line.stray[shown]
    shown, left, right = shown[near], left[near], right[near]
    top, bottom = depth_range(section, shown)
    top = 0.0 if exaggeration else top
    norm = LogNorm(*(limits or _colour_limits(section)))
    _paint(ax, section, shown, (left, right), (top, bottom), norm, cmap or RESISTIVITY_MAP)
    if contours is not None:
        _contour(ax, section, shown, (left, right), norm, contours)
    handles = _mark_stations(ax, section, marked)
    handles.append(_fade(ax, section.depth_of_investigation[shown], left, right, bottom))

    if exaggeration:
        ax.set_aspect(exaggeration)
        ax.set_ylim(bottom, 0.0)
        ax.set_ylabel(_in_units(ax.yaxis, LABELS["depth"], bottom))
    else:
        ax.set_ylabel(log_depth_axis(ax, top, bottom))
    ax.set_xlim(left[0], right[-1])
    _label_line(ax, section, shown)
    scale = f"vertical exaggeration {exaggeration:g}×" if exaggeration else "log depth"
    fitted = f"{section.fitted.sum()} of {section.fitted.size} stations fitted"
    ax.set_title(f"{section.title}: RMS {section.rms:.2f}, {fitted} ({scale})", loc="left")
    _legend_below(ax, handles)
    return ax


def plot_profile(ax: Axes, section: "Section", column: int) -> Artist:
    """Draw one station's layers, faded below its depth of investigation, which is returned."""
    rho, reach = section.resistivity[:, column], section.depth_of_investigation[column]
    edges = np.append(section.tops, 1e3 * section.tops[-1])
    edges[0] = section.tops[1] / 1e3  # a logarithmic axis has no zero
    steps, depths = np.repeat(rho, 2), np.repeat(edges, 2)[1:-1]
    seen = np.count_nonzero(depths <= reach) + 1
    ax.plot(steps, depths, color=MUTED, lw=0.9, alpha=0.55)
    ax.plot(steps[:seen], np.minimum(depths[:seen], reach), color=INK, lw=1.4)
    ax.axhspan(reach, edges[-1], color=MUTED, alpha=0.12, lw=0)
    ax.set_xscale("log")
    ax.set_xlim(padded_range(steps[:seen]))
    return ax.axhline(reach, color=INK, lw=0.8, dashes=(4, 2), label=FADED)


def padded_range(values: Floats, decades: float = 1.0) -> tuple[float, float]:
    """Limits for a logarithmic axis that hold `values` with a margin, at least `decades` apart."""
    low, high = np.log10([values.min(), values.max()])
    half = max(0.58 * (high - low), decades / 2)
    return float(10 ** ((low + high) / 2 - half)), float(10 ** ((low + high) / 2 + half))


def depth_range(section: "Section", columns: Indices) -> tuple[float, float]:
    """From within the first layer to a little below the deepest depth of investigation."""
    deepest = np.nanmax(section.depth_of_investigation[columns], initial=0.0) or section.tops[-1]
    return 0.7 * section.tops[1], max(1.5 * deepest, 3 * section.tops[1])


def log_depth_axis(ax: Axes, top: float, bottom: float, most_ticks: int = 9) -> str:
    """Make depth logarithmic and downward, and return the label for its unit."""
    ax.set_yscale("log")
    ax.set_ylim(bottom, top)
    log_ticks(ax.yaxis, most_ticks)
    return _in_units(ax.yaxis, LABELS["depth"], bottom / 10)


def _in_units(axis: Any, label: str, extent: float) -> str:
    """Number a long axis in km. Its data stay in m, so that callers can draw on it."""
    unit = 1000.0 if extent >= _KILOMETRES_FROM else 1.0
    axis.set_major_formatter(FuncFormatter(lambda value, _: plain(value / unit)))
    return label.replace("(m)", "(km)") if unit > 1 else label


def _size(section: "Section") -> tuple[float, float]:
    return _PROFILE_SIZE if len(section.stations) == 1 else _SECTION_SIZE


def _lone_station(ax: Axes, section: "Section", limits: tuple[float, float] | None) -> None:
    handle = plot_profile(ax, section, 0)
    ax.set_xlim(limits or ax.get_xlim())
    log_ticks(ax.xaxis, 7)
    ax.set_xlabel(LABELS["resistivity"])
    ax.set_ylabel(log_depth_axis(ax, *depth_range(section, np.array([0]))))
    ax.grid(True)
    fit = f"RMS {section.rms:.2f}{'' if section.fitted[0] else ', not fitted'}"
    name = short_name(section.stations[0], 28)
    ax.set_title(f"{section.title} of {name}: {fit}", loc="left", parse_math=False)
    _legend_below(ax, [handle])


def _colour_limits(section: "Section") -> tuple[float, float]:
    """The range of what the data see, less its extremes, and at least a decade."""
    seen = section.resistivity[section.tops[:, None] <= section.depth_of_investigation]
    low, high = np.quantile(seen, [0.02, 0.98])
    widen = np.sqrt(max(10 * low / high, 1.0))
    return low / widen, high * widen


def _paint(
    ax: Axes,
    section: "Section",
    shown: Indices,
    sides: tuple[Floats, Floats],
    span: tuple[float, float],
    norm: LogNorm,
    cmap: str | Colormap,
) -> None:
    # Every second cell is the space between two columns: blank, and usually of no width.
    cells = np.full((section.tops.size, 2 * shown.size - 1), np.nan)
    cells[:, ::2] = section.resistivity[:, shown]
    depth = np.clip(np.append(section.tops, np.inf), *span)
    mesh = ax.pcolormesh(
        np.column_stack(sides).ravel(), depth, cells, norm=norm, cmap=cmap, rasterized=True
    )
    bar = ax.figure.colorbar(mesh, ax=ax, extend="both", pad=0.015, aspect=28)
    bar.set_label(LABELS["resistivity"])
    log_ticks(bar.ax.yaxis, 9)


def _contour(
    ax: Axes,
    section: "Section",
    shown: Indices,
    sides: tuple[Floats, Floats],
    norm: LogNorm,
    contours: int | Sequence[float],
) -> None:
    if isinstance(contours, int):
        spaced = np.asarray(norm.inverse(np.linspace(0, 1, contours + 2)[1:-1]))
        contours = [float(f"{level:.2g}") for level in spaced]
    if not all(0 < level < np.inf for level in contours):
        raise GeonbError(f"There cannot be contours at {contours}", "Give positive resistivities")
    seen = section.depth[:, None] <= section.depth_of_investigation
    logs = np.log10(np.where(seen, section.resistivity, np.nan))[:, shown]
    if not len(contours) or np.isnan(logs).all():
        return
    # A blank column in each gap keeps contours from crossing it.
    gaps = np.flatnonzero(sides[0][1:] > sides[1][:-1]) + 1
    along = np.insert(section.line.distance[shown], gaps, sides[0][gaps])
    logs = np.insert(logs, gaps, np.nan, axis=1)
    levels = np.log10(np.unique(contours))
    lines = ax.contour(
        along, section.depth, logs, levels, colors="white", linewidths=0.7, linestyles="solid"
    )
    ax.clabel(lines, fmt=lambda level: plain(10**level), fontsize=7)


def _fade(ax: Axes, reach: Floats, left: Floats, right: Floats, bottom: float) -> Artist:
    """Veil each column below its depth of investigation, and return the line that marks it."""
    along, depth = np.column_stack([left, right]).ravel(), np.repeat(reach, 2)
    gaps = 2 * (np.flatnonzero(left[1:] > right[:-1]) + 1)
    along, depth = np.insert(along, gaps, np.nan), np.insert(depth, gaps, np.nan)
    ax.fill_between(along, depth, bottom, color="white", alpha=0.8, lw=0)
    return ax.plot(along, depth, color=INK, lw=0.8, dashes=(4, 2), label=FADED)[0]


def _mark_stations(ax: Axes, section: "Section", shown: Indices) -> list[Artist]:
    kinds = (
        ("Fitted", section.fitted, "v", INK, INK),
        ("Not fitted", section.has_model & ~section.fitted, "v", DOUBTFUL, "white"),
        ("No model", ~section.has_model, "x", MUTED, MUTED),
    )
    size = float(np.clip(400 / shown.size, 3, 6.5))
    above = ax.get_xaxis_transform() + _raised(ax, size / 2 + 1)
    handles: list[Artist] = []
    for label, which, marker, edge, face in kinds:
        if (along := section.line.distance[shown[which[shown]]]).size:
            handles += ax.plot(
                along, np.ones(along.size), marker, ms=size, mec=edge, mfc=face, mew=1.1,
                transform=above, clip_on=False, label=label,
            )  # fmt: skip
    return handles


def _label_line(ax: Axes, section: "Section", shown: Indices) -> None:
    line, width = section.line, float(np.ptp(ax.get_xlim()))
    named = [shown[0]]
    for index in shown[1:]:
        if line.distance[index] - line.distance[named[-1]] >= width / _MOST_NAMES:
            named.append(index)
    names = ax.secondary_xaxis("top")
    labels = [short_name(section.stations[index], 14) for index in named]
    names.set_xticks(line.distance[named], labels, rotation=90, fontsize=7, parse_math=False)
    names.tick_params(length=0, pad=11)

    if line.located:
        label = _in_units(ax.xaxis, LABELS["distance"], width)
    else:
        label = "Station index (not a distance)"
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    notes = [line.note] if line.note else []
    if absent := [section.stations[index] for index in np.flatnonzero(~line.placed | line.stray)]:
        listed = ", ".join(short_name(name, 14) for name in absent[:4])
        notes.append(f"Not drawn: {listed}{', …' if len(absent) > 4 else ''}")
    ax.set_xlabel("\n".join([label, *notes]), parse_math=False)
    box = {"boxstyle": "round,pad=0.2", "facecolor": "white", "alpha": 0.85, "lw": 0}
    for end, x, side in zip(line.ends, (0, 1), ("left", "right"), strict=True):
        ax.annotate(
            end, (x, 1), (6 - 12 * x, -6), xycoords="axes fraction", textcoords="offset points",
            ha=side, va="top", weight="bold", bbox=box,
        )  # fmt: skip


def _raised(ax: Axes, points: float) -> ScaledTranslation:
    return ScaledTranslation(0, points / 72, ax.figure.dpi_scale_trans)


def _legend_below(ax: Axes, handles: list[Artist]) -> None:
    drop = 21 + 12 * len(ax.get_xlabel().splitlines())
    ax.legend(
        handles=handles, loc="upper center", ncols=len(handles), frameon=False, fontsize=8,
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + _raised(ax, -drop),
    )  # fmt: skip

"""Pictures of a quasi-3D inversion, beyond the depth slices that every volume has."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure

from geonb.display.axes import log_ticks, short_name
from geonb.display.lengths import shown_unit
from geonb.display.style import DOUBTFUL, GOOD, INK, LABELS, MUTED, YX, colour_map, figure_or_new
from geonb.earth import section_parts as parts
from geonb.earth.grid_plot import framing_of
from geonb.earth.volume_cut import cut, long_axis
from geonb.earth.volume_plot import slice_depths, slice_limits
from geonb.mt.quasi3d.model import Quasi3DModel
from geonb.mt.quasi3d.neighbours import Triangulation
from geonb.mt.sites import Floats

_LOOKS = {"1D": (GOOD, "o"), "2D": (DOUBTFUL, "s"), "3D": (YX, "D"), "unknown": (MUTED, "X")}
_MOST_NAMES = 80
_BELOW = 1.25  # times the deepest slice, to which the sections reach


def sections_figure(model: Quasi3DModel, *, figure: Figure | None = None) -> Figure:
    """Along the survey's long axis and across it, on the colours of the depth slices."""
    figure, depths = figure_or_new(figure, (10.5, 9.6)), slice_depths(model)
    for ax, turn in zip(figure.subplots(2), (0, 90), strict=True):
        start, heading, length = long_axis(model, turn)
        section = cut(model, start, start + length * heading, needs_cells=False)
        deepest = framing_of(section).max_depth or _BELOW * depths[-1]
        section.plot(ax, slice_limits(model, depths), max_depth=deepest)
    return figure


def ties_figure(stations: pd.DataFrame, *, figure: Figure | None = None) -> Figure:
    """A map of `stations` (station, north, east, dimension), joined to their neighbours."""
    points = stations[["north", "east"]].to_numpy(float)
    figure = figure_or_new(figure, (8.5, 1.2 + 7 * np.clip(_aspect(points), 0.35, 0.9)))
    _dimensions(ax := figure.add_subplot(), stations, 5.5)
    if len(stations) <= _MOST_NAMES:
        for name, place in zip(stations["station"], points[:, ::-1].tolist(), strict=True):
            ax.annotate(short_name(name, 14), place, (4, 4), textcoords="offset points", size=7)
    ax.set_title("Quasi-3D inversion: ties between neighbours, and phase tensors")
    return figure


def stations_figure(
    model: Quasi3DModel, stations: pd.DataFrame, *, figure: Figure | None = None
) -> Figure:
    """Maps of dimension, the depth of investigation, any network's misfit and the final one."""
    points = stations[["north", "east"]].to_numpy(float)
    figure = figure_or_new(figure, (10.5, 1.6 + 7.6 * np.clip(_aspect(points), 0.3, 1.0)))
    (first, deep), (before, after) = figure.subplots(2, 2)
    size, target = float(np.clip(55 / np.sqrt(len(points)), 3, 9)), stations["target_rms"].iloc[0]
    _dimensions(first, stations, 0.7 * size)
    first.set_title("Ties, and what the phase tensors say")

    def dots(
        ax: Axes, values: Floats, title: str, norm: Normalize, label: str, colours: str
    ) -> Any:
        ax.plot(*points[np.isnan(values), ::-1].T, "x", color=MUTED, ms=0.6 * size)
        drawn = ax.scatter(
            points[:, 1], points[:, 0], size**2, values, cmap=colour_map(colours), norm=norm,
            edgecolors=INK, linewidths=0.3,
        )  # fmt: skip
        _frame(ax, points)
        ax.set_title(title)
        return figure.colorbar(drawn, cax=ax.inset_axes((1.02, 0, 0.035, 1)), label=label)

    (unit, factor), reach = shown_unit(), stations["depth_of_investigation"].to_numpy(float)
    unit, factor = ("km", 1e-3) if unit == "m" and reach.max() > 3000 else (unit, factor)
    reach = factor * reach.clip(0.1)
    norm = LogNorm(reach.min() / 1.5, 1.5 * reach.max())
    log_ticks(dots(deep, reach, parts.REACH, norm, f"Depth, in {unit}", "depth").ax.yaxis, 6)
    rms = stations[["network_rms", "rms"]].to_numpy(float)
    scale = Normalize(0, max(2 * target, np.nanquantile(rms, 0.95)))
    if np.isnan(rms[:, 0]).all():
        after.remove()
        after = before
    else:
        dots(before, rms[:, 0], "Misfit of the network alone", scale, LABELS["rms"], "log_error")
    dots(after, rms[:, 1], "Misfit of the result", scale, LABELS["rms"], "log_error")
    figure.suptitle(f"{model.title}: RMS {model.rms:.2f}")
    return figure


def _dimensions(ax: Axes, stations: pd.DataFrame, size: float) -> None:
    points = stations[["north", "east"]].to_numpy(float)
    ties: Any = points[Triangulation(points).pairs][..., ::-1]
    ax.add_collection(LineCollection(ties, color=MUTED, lw=0.5, zorder=1), autolim=False)
    for kind, (colour, marker) in _LOOKS.items():
        if (own := (stations["dimension"] == kind).to_numpy()).any():
            label = f"{kind} ({own.sum()})"
            ax.plot(*points[own, ::-1].T, marker, ms=size, color=colour, mew=0, label=label)
    _frame(ax, points)
    parts.legend_below(ax, list(ax.lines))


def _aspect(points: Floats) -> float:
    north, east = np.ptp(points, axis=0)
    return float(north / east)


def _frame(ax: Axes, points: Floats) -> None:
    extent = float(np.ptp(points, axis=0).max())
    low, high = points.min(axis=0) - 0.07 * extent, points.max(axis=0) + 0.07 * extent
    ax.set(xlim=(low[1], high[1]), ylim=(low[0], high[0]), aspect="equal")
    ax.set_xlabel(parts.in_units(ax.xaxis, "East (m)", extent))
    ax.set_ylabel(parts.in_units(ax.yaxis, "North (m)", extent))

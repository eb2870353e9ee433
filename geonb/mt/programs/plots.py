"""Pictures of what another program is given, and of what it gives when there is no fit to show."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.markers import CARETDOWN
from matplotlib.ticker import MaxNLocator

from geonb.display.axes import log_ticks
from geonb.display.style import INK, LABELS, MUTED, XY, figure_or_new
from geonb.earth.section_parts import in_units
from geonb.mt.invert1d.soundings import RHO
from geonb.mt.invert2d.profile import mode_names
from geonb.mt.plots.fit_cells import draw_cells, name_stations
from geonb.mt.plots.fit_sections import QUANTITIES, colours
from geonb.mt.sites import Floats


def mesh_figure(
    outlines: Floats, stations: Floats, labels: tuple[str, str], *, figure: Figure | None = None
) -> Figure:
    """The whole mesh, and its part at the `stations` (n, 2), both true to scale."""
    figure = figure_or_new(figure, (10.5, 4.4))
    whole, near = figure.subplots(1, 2, width_ratios=[1, 2])
    lines: Any = outlines
    low, high = stations.min(axis=0), stations.max(axis=0)
    margin = 0.08 * (high - low).max()
    low, high = low - margin, high + margin
    if is_section := labels[1].startswith("Elevation"):
        low[1] -= 0.35 * (high - low)[0]
    views = (outlines.min(axis=(0, 1)), outlines.max(axis=(0, 1))), (low, high)
    for ax, (start, end) in zip((whole, near), views, strict=True):
        ax.add_collection(LineCollection(lines, color=MUTED, lw=0.35), autolim=False)
        marker = CARETDOWN if is_section and ax is near else "."  # a caret stands on its point
        ax.plot(*stations.T, marker=marker, color=XY, ms=5, lw=0)
        ax.set(xlim=(start[0], end[0]), ylim=(start[1], end[1]), aspect="equal")
        ax.set_xlabel(in_units(ax.xaxis, labels[0], (end - start).max()))
        ax.set_ylabel(in_units(ax.yaxis, labels[1], (end - start).max()))
        ax.set_title("At the stations" if ax is near else "The whole mesh")
    return figure


def value_sections(
    curves: pd.DataFrame, stations: pd.DataFrame, column: str, *, figure: Figure | None = None
) -> Figure:
    """Pseudosections of the `observed` or the `predicted` values alone."""
    curves = curves.assign(observed=curves[column]).dropna(subset="observed")
    names, groups = pd.Index(stations["station"]), curves.groupby(["component", "quantity"])
    figure = figure_or_new(figure, (10.5, 0.9 + 1.9 * (rows := -(-len(groups) // 2))))
    axes = figure.subplots(rows, 2, squeeze=False).ravel()
    for ax, ((component, quantity), own) in zip(axes, groups, strict=False):
        label, looks = colours(curves[curves["quantity"] == quantity])
        values = own["observed"]
        cells = draw_cells(ax, own, names, 10**values if quantity == RHO else values, **looks)
        what = f"{mode_names([str(component)])} {QUANTITIES.get(str(quantity), quantity)}"
        ax.set_title(f"{what[0].upper()}{what[1:]}, {column}", y=1.0)
        bar = figure.colorbar(cells, ax=ax, extend="both", pad=0.02, aspect=12, label=label)
        if quantity == RHO:
            log_ticks(bar.ax.yaxis, 4)
    for ax in axes[-2:]:
        name_stations(ax, names, 30)
    axes[-1].set_visible(len(groups) % 2 == 0)
    return figure


def history_figure(history: pd.DataFrame, target: float, *, figure: Figure | None = None) -> Figure:
    figure = figure_or_new(figure, (6.5, 3.6))
    ax = figure.add_subplot()
    ax.plot(history["iteration"], history["rms"], "o-", color=XY, ms=3, lw=1)
    ax.axhline(target, color=INK, lw=0.8, dashes=(4, 2), label=f"Target {target:g}")
    ax.set(xlabel="Iteration", ylabel=LABELS["rms"])
    ax.set_ylim(0, 1.08 * np.nanmax([*history["rms"], target]))
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.grid(True)
    ax.legend()
    return figure

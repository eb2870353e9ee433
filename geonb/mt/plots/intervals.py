"""Intervals of resistivity: down each station, and as their width along the line."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

from geonb.display.axes import log_ticks, short_name
from geonb.display.style import INK, LABELS, XY, colour_map, figure_or_new
from geonb.earth.section import Section
from geonb.earth.section_parts import SECTION_SIZE, label_line, name_stations
from geonb.earth.section_plot import log_depth_axis, padded_range

PROFILES_PER_PAGE = 12
_COLUMNS = 6
_WIDTHS = (1.3, 100.0)


def interval_profiles(
    intervals: pd.DataFrame, names: list[str], *, figure: Figure | None = None
) -> Figure:
    """A panel for each of `names`, on shared axes."""
    rows = -(-len(names) // _COLUMNS)
    columns = -(-len(names) // rows)
    size = (max(1.85 * columns + 0.7, 6.0), 3.6 * rows + (0.8 if rows > 1 else 2.2))
    figure = figure_or_new(figure, size)
    axes = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
    for ax, name in zip(axes.flat, names, strict=False):
        _profile(ax, intervals[intervals["station"] == name])
        ax.set_title(short_name(name, 16), loc="left", size=9, parse_math=False)
    for ax in axes.flat[len(names) :]:
        ax.set_axis_off()
    first = axes[0, 0]
    first.set(xscale="log", xlim=padded_range(intervals[["low", "high", "model"]].to_numpy()))
    log_ticks(first.xaxis, 4 if columns > 2 else 7)
    top, bottom = intervals["depth"].min(), intervals["base"].max()
    figure.supylabel(log_depth_axis(first, top, bottom), size=10)
    figure.supxlabel(LABELS["resistivity"], size=10)
    handles = first.get_legend_handles_labels()[0]
    across = 4 if columns > 3 else 2
    figure.legend(handles=handles, loc="outside upper center", ncols=across, frameon=False)
    return figure


def _profile(ax: Axes, rows: pd.DataFrame) -> None:
    depth = rows["depth"]
    bands = {"": "90% interval", "noise_": "From noise alone"}
    for prefix, label in bands.items():
        if f"{prefix}low" in rows:
            low, high, alpha = rows[f"{prefix}low"], rows[f"{prefix}high"], 0.4 if prefix else 0.2
            ax.fill_betweenx(depth, low, high, color=XY, alpha=alpha, lw=0, label=label)
    ax.plot(rows["median"], depth, color=XY, lw=1.0, label="Networks' median")
    ax.plot(rows["model"], depth, color=INK, lw=1.3, label="Model")
    ax.tick_params(labelsize=8)
    ax.grid(True)


def interval_widths(
    intervals: pd.DataFrame, model: Section, *, figure: Figure | None = None
) -> Figure:
    """The high end over the low end, in the columns of `model`."""
    figure = figure_or_new(figure, SECTION_SIZE)
    ax, (shown, left, right) = figure.add_subplot(), model.columns()
    near = ~model.line.stray[shown]
    shown, sides = shown[near], np.column_stack([left, right])[near].ravel()
    names = [model.stations[index] for index in shown]
    widths = intervals.assign(width=intervals["high"] / intervals["low"])
    table = widths.pivot(index="top", columns="station", values="width").reindex(columns=names)
    cells = np.full((len(table), sides.size - 1), np.nan)
    cells[:, ::2] = table
    top, bottom = intervals["depth"].min(), intervals["base"].max()
    edges = np.maximum(np.append(table.index, bottom), top)
    colours = colour_map("interval_width")
    mesh = ax.pcolormesh(sides, edges, cells, norm=LogNorm(*_WIDTHS), cmap=colours, rasterized=True)
    bar = figure.colorbar(mesh, ax=ax, extend="both", pad=0.015, aspect=28)
    log_ticks(bar.ax.yaxis)
    bar.set_label("High end over low end")
    ax.set_ylabel(log_depth_axis(ax, top, bottom))
    name_stations(ax, names, model.line.distance[shown])
    label_line(ax, model.line, [model.line.note] if model.line.note else [])
    ax.set_title("Width of the 90% intervals (log depth)", loc="left")
    return figure

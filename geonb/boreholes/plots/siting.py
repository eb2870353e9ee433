"""The map of what another hole would gain."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from geonb.boreholes.plots import model_parts as parts
from geonb.display.axes import short_name
from geonb.display.style import INK, colour_map

if TYPE_CHECKING:
    from geonb.boreholes.siting import HoleRanking


def gain_figure(ranked: "HoleRanking", *, figure: Figure | None = None) -> Figure:
    return parts.fit_figure(plot_gain(ranked, parts.new_axes(figure, _size(ranked))))


def plot_gain(ranked: "HoleRanking", ax: Axes | None) -> Axes:
    """See `HoleRanking.plot`."""
    own, ax = ax is None, ax or parts.new_axes(None, _size(ranked))
    west, east, south, north = ranked.extent
    x, y = np.r_[west, ranked.x, east], np.r_[south, ranked.y, north]
    gain = 100 * np.pad(ranked.gain, 1, "edge")
    levels = MaxNLocator(10, steps=[1, 2, 5, 10]).tick_values(0, max(np.nanmax(gain), 1))
    filled = ax.contourf(x, y, gain, levels, cmap=colour_map("probability"))
    place = ax.inset_axes((1.03, 0, 0.2 / parts.inches(ax)[0], 1))
    bar = ax.figure.colorbar(filled, cax=place, format="%g")
    bar.set_label("Variance that one hole removes (%)", size=8)
    bar.ax.tick_params(labelsize=7.5)
    handles = _mark_holes(ax, ranked)
    if ranked.boundary is not None:
        ax.fill(*ranked.boundary.T, fc="none", ec=INK, lw=0.9)
        handles.append(Patch(fc="none", ec=INK, lw=0.9, label="Site boundary"))
    parts.true_scale(ax, ranked.extent)
    title = f"Where a hole would tell most about {short_name(ranked.subject, 50)}"
    ax.set_title(title, loc="left", parse_math=False)
    parts.legend_under(ax, handles, parts.inches(ax)[0])
    if own:
        parts.fit_figure(ax)
    return ax


def _mark_holes(ax: Axes, ranked: "HoleRanking") -> list[Artist]:
    size, best = parts.dot_size(len(ranked.collars), 5.0), ranked.ranking
    drilled = ax.plot(*ranked.collars.T, "o", ms=size, mfc=INK, mec="white", mew=size / 7)
    suggested = ax.plot(best["x"], best["y"], "o", ms=13, mfc="white", mec=INK, clip_on=False)
    drilled[0].set_label("Hole")
    suggested[0].set_label("Suggested, in turn")
    for rank, x, y in best[["rank", "x", "y"]].itertuples(index=False):
        ax.text(x, y, str(rank), ha="center", va="center_baseline", size=7.5, weight="bold")
    return [*drilled[: len(ranked.collars)], *suggested]


def _size(ranked: "HoleRanking") -> tuple[float, float]:
    west, east, south, north = ranked.extent
    return float(np.clip(5.5 * (east - west) / (north - south), 5.5, 9)), 5.5

"""A network's models beside the solver's refinement of them."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geonb.display.axes import log_ticks, short_name
from geonb.display.style import DOUBTFUL, INK, LABELS, MUTED, figure_or_new
from geonb.earth.quantities import RESISTIVITY
from geonb.earth.section import Section
from geonb.earth.section_parts import colour_limits

_MOST_NAMES = 60


def network_and_refined(
    network: Section, refined: Section, stations: pd.DataFrame, *, figure: Figure | None = None
) -> Figure:
    """Both on the same colours and depths; then, for a survey, each station's two misfits."""
    alone = refined.is_sounding
    figure = figure_or_new(figure, (11.0, 6.0) if alone else (10.5, 11.5))
    axes = figure.subplots(1, 2) if alone else figure.subplots(3, height_ratios=(3, 3, 1.3))
    seen = np.concatenate([each.resistivity[each.investigated] for each in (network, refined)])
    limits = (seen.min() / 1.5, 1.5 * seen.max()) if alone else colour_limits(seen)
    for ax, model in zip(axes, (network, refined), strict=False):
        model.plot(ax, limits=RESISTIVITY.style_limits or limits)
    axes[0].set_ylim(axes[1].get_ylim())
    if not alone:
        _misfits(axes[2], stations.iloc[refined.line.order])
    return figure


def _misfits(ax: Axes, stations: pd.DataFrame) -> None:
    place, few = np.arange(len(stations)), len(stations) <= _MOST_NAMES
    before, after, size = stations["network_rms"], stations["rms"], 5 if few else 2
    ax.vlines(place, before, after, color=MUTED, lw=0.8)
    ax.plot(place, before, "o", ms=size, mfc="none", color=DOUBTFUL, label="Network")
    ax.plot(place, after, "o", ms=size, mew=0, color=INK, label="Refined")
    ax.axhline(stations["target_rms"].iloc[0], color=MUTED, dashes=(4, 2), lw=0.8, label="Target")
    ax.set(yscale="log", ylabel=LABELS["rms"], xlim=(-0.5, place.size - 0.5))
    low, high = ax.get_ylim()
    ax.set_ylim(min(low, 0.5), max(high, 2.0))
    log_ticks(ax.yaxis, 5)
    if few:
        names = [short_name(name, 14) for name in stations["station"]]
        ax.set_xticks(place, names, rotation=90, size=7, parse_math=False)
    else:
        ax.set_xlabel("Station, in order along the line")
    ax.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=3, frameon=False, borderaxespad=0)
    ax.set_title("Misfit by the forward solver", loc="left")

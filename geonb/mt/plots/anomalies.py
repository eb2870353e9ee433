"""How unusual each station and each datum is."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure

from geonb.display.style import INK, figure_or_new
from geonb.mt.anomalies import verdicts as say
from geonb.mt.plots.columns import Columns
from geonb.mt.sites import Sites

_KINDS = {
    say.BAD: "#d1432b",
    say.SHIFT: "#0072b2",
    say.OTHER: "#009e73",
    say.CONVENTION: "#cc4f9b",
    say.ORDINARY: "#c4cad1",
}
_MARKS = {say.SPIKE: "x", say.INCONSISTENT: "_", say.DIFFERENT: "."}
# Ordinary scores stay pale, so that a clean survey looks clean. The threshold is half-way.
_SCORES = LinearSegmentedColormap.from_list(
    "from_list", [(0, "#eef1f4"), (0.25, "#e3e8ee"), (0.5, "#f6c85f"), (1, "#d1432b")]
)
_TALLEST = 5.0  # thresholds; a taller bar is cut, and its score written on it


def anomaly_chart(
    sites: Sites,
    stations: pd.DataFrame,
    data: pd.DataFrame,
    threshold: float,
    *,
    figure: Figure | None = None,
) -> Figure:
    """A bar for each station's score, over a cell for each datum's, in order along the line."""
    columns = Columns.of(sites)
    names = columns.components
    width = float(np.clip(5.5 + 0.2 * len(sites), 8, 12))
    figure = figure_or_new(figure, (width, 3.0 + 2.0 * len(names)))
    top, *axes = figure.subplots(1 + len(names), height_ratios=[0.8] + [1] * len(names))
    _bars(top, columns, stations, threshold)
    for ax, name in zip(axes, names, strict=True):
        cells = _cells(ax, columns, data[data["component"] == name], threshold)
        ax.set_title(f"Z{name}")
        columns.label(ax, most_names=int(5 * width) * (name == names[-1]))
    figure.colorbar(cells, ax=axes, extend="max", label="Score of a datum", pad=0.015, aspect=28)
    entries = {
        label: handle
        for ax in (top, *axes)
        for handle, label in zip(*ax.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(),
        entries,
        loc="outside upper center",
        ncols=min(len(entries), 5),
        fontsize=8,
    )
    return figure


def _bars(ax: Axes, columns: Columns, stations: pd.DataFrame, threshold: float) -> None:
    table = stations.set_index("station").reindex([site.name for site in columns.sites])
    score = table["score"].to_numpy(float)
    tallest = float(np.clip(np.nanmax(score, initial=0), 1.2 * threshold, _TALLEST * threshold))
    for kind, colour in _KINDS.items():
        if (at := np.flatnonzero(table["kind"] == kind)).size:
            ax.bar(at, np.minimum(score[at], tallest), 0.8, color=colour, label=kind.capitalize())
    for cut in np.flatnonzero(score > tallest).tolist():
        ax.text(cut, tallest, f"{score[cut]:.0f}", ha="center", va="bottom", size=7)
    ax.axhline(threshold, color=INK, linewidth=0.8, linestyle="--", label="Threshold")
    ax.set(xlim=(-0.5, score.size - 0.5), ylim=(0, 1.15 * tallest), xticks=[], ylabel="Score")
    ax.set_title("Stations")


def _cells(ax: Axes, columns: Columns, data: pd.DataFrame, threshold: float) -> PolyCollection:
    known = dict(zip(zip(data["station"], data["period"], strict=True), data["score"], strict=True))
    scores = np.array(
        [known.get((s.name, period), np.nan) for s in columns.sites for period in s.period.tolist()]
    )
    held = np.isfinite(scores)
    cells = columns.fill(
        ax, held, array=scores[held], cmap=_SCORES, norm=Normalize(0, 2 * threshold)
    )
    if len(columns.sites) <= 80:
        borders = np.arange(len(columns.sites) - 1) + 0.5
        ax.vlines(borders, 0, 1, transform=ax.get_xaxis_transform(), color="white", linewidth=1)
    place = {site.name: index for index, site in enumerate(columns.sites)}
    for kind, marker in _MARKS.items():
        if len(rows := data[data["kind"] == kind]):
            x, label = rows["station"].map(place), f"Datum: {kind}"
            ax.plot(x, rows["period"], marker, color=INK, markersize=3.5, mew=0.8, label=label)
    return cells

"""Rows of a fit table as cells by station and period."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from numpy.typing import ArrayLike

from geonb.display.axes import log_ticks, short_name
from geonb.display.style import LABELS
from geonb.mt.sites import Floats

UNUSED = "#c9ced4"


def draw_cells(
    ax: Axes, rows: pd.DataFrame, names: pd.Index, values: ArrayLike, **looks: Any
) -> PolyCollection:
    """A cell for each row, coloured by `values`, in a column for each of `names`. NaN is grey."""
    place, period = names.get_indexer(pd.Index(rows["station"])), rows["period"].to_numpy(float)
    low, high = np.empty((2, period.size))
    for station in np.unique(place):
        own = place == station
        low[own], high[own] = _period_edges(period[own])
    # Taking the logarithm here spares Matplotlib doing so cell by cell.
    down = np.log10(np.column_stack([low, low, high, high]))
    corners: Any = np.stack([place[:, None] + [-0.5, 0.5, 0.5, -0.5], down], axis=-1)
    cells = PolyCollection(
        corners, array=np.asarray(values, dtype=float), lw=0, antialiased=False, in_layout=False,
        transform=ax.transLimits + ax.transAxes, **looks,
    )  # fmt: skip
    cells.set_cmap(cells.get_cmap().with_extremes(bad=UNUSED))
    ax.add_collection(cells, autolim=False)
    ax.set(yscale="log", xlim=(-0.5, len(names) - 0.5), xticks=[])
    ax.set_ylim((high.max(), low.min()) if period.size else (10, 1))
    log_ticks(ax.yaxis, 5)
    ax.set_ylabel(LABELS["period"])
    return cells


def name_stations(ax: Axes, names: pd.Index, most: int) -> None:
    named = np.arange(0, len(names), -(-len(names) // most))
    labels = [short_name(name, 14) for name in names[named]]
    ax.set_xticks(named, labels, rotation=90 if len(names) > 4 else 0, size=7.5, parse_math=False)
    ax.set_xlabel("Station")


def _period_edges(period: Floats) -> tuple[Floats, Floats]:
    """Cells round rising periods meet half-way, but leave a missing band blank."""
    steps = np.diff(np.log10(period))
    usual = float(np.quantile(steps, 0.75)) if steps.any() else 0.2
    reach = 10 ** (
        np.concatenate([[usual], np.where(steps > 2.5 * usual, usual, steps), [usual]]) / 2
    )
    return period / reach[:-1], period * reach[1:]

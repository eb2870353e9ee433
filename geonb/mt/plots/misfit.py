"""Where a survey's misfit lies: by station, and by station and period."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from geonb.display.axes import log_ticks, short_name
from geonb.display.style import DOUBTFUL, GOOD, INK, LABELS, MUTED, SIGNED_MAP, figure_or_new
from geonb.mt.invert1d.soundings import PHASE, RHO
from geonb.mt.sites import Floats

_MOST_NAMES = 50
_RESIDUAL_LIMIT = 5.0
_UNUSED = "#c9ced4"


def misfit_figure(
    fit: pd.DataFrame, stations: pd.DataFrame, *, figure: Figure | None = None
) -> Figure:
    """RMS by station against the target, above the weighted residuals. Stations follow the line."""
    stations = stations.sort_values("distance", kind="stable")
    count = len(stations)
    figure = figure_or_new(figure, (10.5 if count > 8 else 8.0, 7.4))
    top, rho, phase = figure.subplots(3, height_ratios=[2, 3, 3])
    _rms(top, stations)
    fit = fit[fit["station"].isin(stations["station"])]
    for ax, quantity, title in ((rho, RHO, "Apparent resistivity"), (phase, PHASE, "Phase")):
        cells = _residuals(ax, fit[fit["quantity"] == quantity], pd.Index(stations["station"]))
        unused = "" if fit["used"].all() else " (grey: not used)"
        ax.set_title(f"{title}: observed − predicted{unused}", loc="left", y=1.0)
    bar = figure.colorbar(cells, ax=[rho, phase], extend="both", pad=0.015, aspect=35)
    bar.set_label(LABELS["residual"])
    for ax in (top, rho, phase):
        ax.set(xlim=(-0.5, count - 0.5), xticks=[])
    named = np.arange(0, count, -(-count // _MOST_NAMES))
    labels = [short_name(name, 14) for name in stations["station"].iloc[named]]
    phase.set_xticks(named, labels, rotation=90 if count > 4 else 0, size=7.5, parse_math=False)
    phase.set_xlabel("Station")
    figure.align_ylabels([top, rho, phase])
    return figure


def _rms(ax: Axes, stations: pd.DataFrame) -> None:
    rms, fitted = stations["rms"].to_numpy(float), stations["fitted"].to_numpy(bool)
    place, target = np.arange(rms.size), float(stations["target_rms"].iloc[0])
    highest, size = np.nanmax(rms, initial=target), float(np.clip(300 / rms.size, 2.5, 6))
    ax.axhline(target, color=INK, lw=0.8, dashes=(4, 2), label=f"Target {target:g}")
    ax.vlines(place, 0, np.nan_to_num(rms), color=_UNUSED, lw=size / 4)
    kinds = (
        ("Fitted", fitted, "o", GOOD, GOOD),
        ("Not fitted", ~fitted & np.isfinite(rms), "o", DOUBTFUL, "white"),
        ("No model", np.isnan(rms), "x", MUTED, MUTED),
    )
    for label, which, marker, edge, face in kinds:
        if which.any():
            ax.plot(
                place[which], np.nan_to_num(rms[which]), marker, ms=size, mec=edge, mfc=face,
                mew=size / 4.5, label=label, clip_on=False,
            )  # fmt: skip
    ax.set(ylim=(0, max(1.15 * highest, 1.5 * target)), ylabel=LABELS["rms"])
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(f"{fitted.sum()} of {rms.size} stations fitted", loc="left", y=1.0)
    ax.legend(
        loc="lower right", bbox_to_anchor=(1, 1), ncols=4, frameon=False, fontsize=8,
        borderaxespad=0.1,
    )  # fmt: skip


def _residuals(ax: Axes, rows: pd.DataFrame, names: pd.Index) -> PolyCollection:
    place, period = names.get_indexer(pd.Index(rows["station"])), rows["period"].to_numpy(float)
    low, high = np.empty((2, period.size))
    for station in np.unique(place):
        own = place == station
        low[own], high[own] = _period_edges(period[own])
    corners: Any = np.stack(
        [place[:, None] + [-0.5, 0.5, 0.5, -0.5], np.column_stack([low, low, high, high])], axis=-1
    )
    residual = ((rows["observed"] - rows["predicted"]) / rows["error"]).where(rows["used"])
    cells = PolyCollection(
        corners, array=residual.to_numpy(float), cmap=SIGNED_MAP, lw=0, antialiased=False,
        norm=Normalize(-_RESIDUAL_LIMIT, _RESIDUAL_LIMIT), rasterized=True,
    )  # fmt: skip
    cells.set_cmap(cells.get_cmap().with_extremes(bad=_UNUSED))
    ax.add_collection(cells, autolim=False)
    ax.set_yscale("log")
    ax.set_ylim((high.max(), low.min()) if period.size else (10, 1))
    log_ticks(ax.yaxis, 7)
    ax.set_ylabel(LABELS["period"])
    return cells


def _period_edges(period: Floats) -> tuple[Floats, Floats]:
    """Cells round rising periods meet half-way, but leave a missing band blank."""
    steps = np.diff(np.log10(period))
    usual = float(np.quantile(steps, 0.75)) if steps.any() else 0.2
    reach = 10 ** (
        np.concatenate([[usual], np.where(steps > 2.5 * usual, usual, steps), [usual]]) / 2
    )
    return period / reach[:-1], period * reach[1:]

"""Where a survey's misfit lies: by station, and by station and period."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from geonb.display.style import DOUBTFUL, GOOD, INK, LABELS, MUTED, colour_map, figure_or_new
from geonb.mt.invert1d.soundings import PHASE, RHO
from geonb.mt.invert2d.profile import IMAGINARY, REAL, mode_names
from geonb.mt.plots.fit_cells import UNUSED, draw_cells, name_stations
from geonb.mt.plots.fit_sections import QUANTITIES

_MOST_NAMES = 50
_LIMITS = (-5.0, 5.0)  # of residuals


def misfit_figure(
    fit: pd.DataFrame, stations: pd.DataFrame, title: str = "", *, figure: Figure | None = None
) -> Figure:
    """RMS by station against the target, above the weighted residuals. Stations follow the line."""
    stations = stations.sort_values("distance", kind="stable")
    names = pd.Index(stations["station"])
    fit = fit[fit["station"].isin(names)]
    # Stitched 1D has one curve at a station, whichever component that is.
    several = fit.groupby("station")["component"].nunique().max() > 1
    known = ("te", "tm", *("xy", "yx") * bool(several), "tipper")
    modes = [m for m in known if (fit["used"] & (fit["component"] == m)).any()]
    figure = figure_or_new(figure, (10.5 if len(names) > 8 or modes else 8.0, 7.4))
    if title:
        figure.suptitle(title)
    grid = figure.add_gridspec(3, max(len(modes), 1), height_ratios=[2, 3, 3])
    _rms(top := figure.add_subplot(grid[0, :]), stations)
    top.set(xlim=(-0.5, len(names) - 0.5), xticks=[])
    axes, unused = [], "" if fit["used"].all() else " (grey: not used)"
    for column, mode in enumerate(modes or [""]):
        own = fit[fit["component"] == mode] if mode else fit
        for row, quantity in enumerate((REAL, IMAGINARY) if mode == "tipper" else (RHO, PHASE), 1):
            axes.append(ax := figure.add_subplot(grid[row, column]))
            rows = own[own["quantity"] == quantity]
            residual = ((rows["observed"] - rows["predicted"]) / rows["error"]).where(rows["used"])
            cells = draw_cells(
                ax, rows, names, residual, cmap=colour_map("residual"), norm=Normalize(*_LIMITS)
            )
            title = f"{mode_names([mode])} {QUANTITIES.get(quantity, quantity)}".strip()
            ax.set_title(title[0].upper() + title[1:], y=1.0)
            ax.set_ylabel("" if column else LABELS["period"])
        name_stations(axes[-1], names, _MOST_NAMES // grid.ncols)
    if len(modes) > 1:
        name_stations(top, names, _MOST_NAMES)
        top.set_xlabel("")
    bar = figure.colorbar(cells, ax=axes, extend="both", pad=0.015, aspect=35)
    bar.set_label(f"Observed − predicted, in errors{unused}")
    figure.align_ylabels([top, *axes[:2]])
    return figure


def _rms(ax: Axes, stations: pd.DataFrame) -> None:
    rms, fitted = stations["rms"].to_numpy(float), stations["fitted"].to_numpy(bool)
    place, target = np.arange(rms.size), float(stations["target_rms"].iloc[0])
    highest, size = np.nanmax(rms, initial=target), float(np.clip(300 / rms.size, 2.5, 6))
    ax.axhline(target, color=INK, lw=0.8, dashes=(4, 2), label=f"Target {target:g}")
    ax.vlines(place, 0, np.nan_to_num(rms), color=UNUSED, lw=size / 4)
    # A section is fitted as a whole, so its stations may lie somewhat above the target.
    near = "Fitted, or nearly" if (rms[fitted] > target).any() else "Fitted"
    kinds = (
        (near, fitted, "o", GOOD, GOOD),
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

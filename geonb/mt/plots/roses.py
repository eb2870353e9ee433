"""Rose diagrams of strike."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from geonb.display.axes import plain
from geonb.display.style import DOUBTFUL, INK, MUTED, XY, YX, figure_or_new
from geonb.mt.sites import Floats
from geonb.mt.strike import Strike, decade_of

_PETAL = 7.5  # degrees
_MOST_ACROSS = 4


def strike_roses(
    tensors: pd.DataFrame,
    arrows: pd.DataFrame,
    strike: Strike,
    bands: pd.DataFrame,
    *,
    figure: Figure | None = None,
) -> Figure:
    """A rose of the whole survey, and one for each decade of `bands`. Areas are counts."""
    tensors, arrows = tensors[tensors["dimension"] != "1D"], arrows[arrows["significant"]]
    whole: dict[str, Any] = {"strike": strike.angle, "low": strike.low, "high": strike.high}
    roses = [("All periods", tensors, arrows, whole | {"settled": strike.settled})]
    for band in bands.to_dict("records") if len(bands) > 1 else ():
        decade = round(np.log10(band["period_min"]))
        title = f"{plain(band['period_min'])} to {plain(band['period_max'])} s"
        own, own_arrows = (table[decade_of(table) == decade] for table in (tensors, arrows))
        roses.append((title, own, own_arrows, {str(name): band[name] for name in band}))
    down = -(-len(roses) // _MOST_ACROSS)
    across = -(-len(roses) // down)
    figure = figure_or_new(figure, (max(2.6 * across, 7.0), 3.0 * down + 0.5))
    for place, (title, own, own_arrows, found) in enumerate(roses, 1):
        ax = figure.add_subplot(down, across, place, aspect="equal")
        _frame(ax)
        if len(own):
            ax.fill(*_outline(own["azimuth"].to_numpy(), 90), color=XY, alpha=0.55, lw=0)
        if len(own_arrows):
            outline = _outline(own_arrows["real_azimuth"].to_numpy(), 180)
            ax.fill(*outline, facecolor="none", edgecolor=DOUBTFUL, lw=1.2)
        verdict = "no strike"
        if pd.notna(angle := found["strike"]):
            for turn in (0, 180):
                arc = _points(np.linspace(found["low"], found["high"], 30) + turn, 1.0)
                ax.plot(*arc, color=YX, lw=3.5, solid_capstyle="butt")
            ax.plot(*_points(np.array([angle, angle + 180]), 1.0), color=YX, lw=1.2)
            verdict = f"{angle:.0f}°" + f" or {(angle + 90) % 180:.0f}°" * (not found["settled"])
        ax.set_title(f"{title} (n = {len(own):,})\n{verdict}", loc="center", size=9)
    handles = [
        Patch(facecolor=XY, alpha=0.55, label="Phase tensor axes"),
        *[Patch(fc="none", ec=DOUBTFUL, label="Real induction arrows")] * (not arrows.empty),
        Line2D([], [], color=YX, label="Strike, with its 90% interval"),
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=3)
    return figure


def _points(azimuth: Floats, radius: Floats | float) -> tuple[Floats, Floats]:
    return radius * np.sin(np.radians(azimuth)), radius * np.cos(np.radians(azimuth))


def _frame(ax: Axes) -> None:
    ax.set(xlim=(-1.25, 1.25), ylim=(-1.25, 1.25))
    ax.set_axis_off()
    ax.plot(*_points(np.linspace(0, 360, 121), 1.0), color=MUTED, lw=0.6)
    spokes = _points(np.arange(0.0, 180, 30), np.array([[-1.0], [1.0]]))
    ax.plot(*spokes, color="#e3e6ea", lw=0.5, zorder=0)
    for name, x, y in zip("NESW", *_points(np.arange(0.0, 360, 90), 1.14), strict=True):
        ax.text(x, y, name, ha="center", va="center", size=8, color=INK)


def _outline(azimuth: Floats, ambiguity: int) -> tuple[Floats, Floats]:
    """A histogram of directions that repeat every `ambiguity` degrees."""
    bins = round(ambiguity / _PETAL)
    counts = np.bincount(np.round(azimuth / _PETAL).astype(int) % bins, minlength=bins)
    radius = np.tile(0.95 * np.sqrt(counts / counts.max()), 360 // ambiguity)
    corners = _PETAL * (np.arange(radius.size)[:, None] + [-0.5, 0.5])
    return _points(corners.ravel(), np.repeat(radius, 2))

"""Where in a survey the flagged data lie, and why they are flagged."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from geonb.display.style import figure_or_new
from geonb.mt.plots.columns import Columns
from geonb.mt.qc.flags import CODES, CORRECTED
from geonb.mt.sites import OFF_DIAGONAL, Sites

Colour = tuple[float, float, float]

_SOUND = "#e9edf0"
# Hues that stay apart under the common kinds of colour blindness, after Okabe and Ito.
_COLOURS = {
    "missing": "#ffffff",
    "misplaced_station": "#7a4a1d",
    "repeated_station": "#7d8590",
    "skipped_in_file": "#5f7a1e",
    "near_field": "#7b4fb3",
    "large_error": "#e69f00",
    "out_of_quadrant": "#d1432b",
    "outlier": "#22272e",
    "phase_slope": "#0072b2",
    "wrong_units": "#c9b800",
    "time_sign": "#009e73",
    "reversed_polarity": "#cc4f9b",
}


def flag_chart(sites: Sites, flags: pd.DataFrame, *, figure: Figure | None = None) -> Figure:
    """A cell for each datum, coloured by its first reason: strong if rejected, pale if kept."""
    columns = Columns.of(sites)
    names = columns.components
    width = float(np.clip(5.5 + 0.2 * len(sites), 8, 12))
    figure = figure_or_new(figure, (width, 1.6 + 2.3 * len(names)))
    shown = flags[flags["station"].isin(sites.names)]
    for ax, name in zip(figure.subplots(len(names), squeeze=False)[:, 0], names, strict=True):
        plot_flags(ax, columns, name, shown)
        columns.label(ax, most_names=int(5 * width) * (name == names[-1]))
    handles = [Patch(facecolor=_SOUND, edgecolor="#c4cad1", linewidth=0.5, label="Not flagged")]
    counts = _first_reasons(shown).value_counts(["code", "rejected"])
    for code, title in CODES.items():
        for rejected in (True, False):
            if count := counts.get((code, rejected)):
                fate = "rejected" if rejected else "corrected" if code in CORRECTED else "kept"
                label = (
                    f"{title} ({count:,})" if code == "missing" else f"{title}, {fate} ({count:,})"
                )
                colour = _colour(code, rejected)
                handles.append(Patch(facecolor=colour, edgecolor="#c4cad1", lw=0.5, label=label))
    figure.legend(
        handles=handles, loc="outside right upper", fontsize=8, labelspacing=0.7, borderpad=1.6,
        title="Data, by their first reason", alignment="left", frameon=False,
    )  # fmt: skip
    return figure


def plot_flags(ax: Axes, columns: Columns, component: str, flags: pd.DataFrame) -> PolyCollection:
    """Colour the cells of one component."""
    first = _first_reasons(flags[flags["component"] == component])
    rows = first[["station", "period", "code", "rejected"]].to_numpy().tolist()
    palette = {(code, fate): _colour(code, fate) for code in CODES for fate in (True, False)}
    flagged = {(station, period): palette[code, fate] for station, period, code, fate in rows}
    sound, blank = to_rgb(_SOUND), to_rgb("white")
    colours = [
        flagged.get((site.name, period), sound if present else blank)
        for site in columns.sites
        for period, present in zip(
            site.period.tolist(), np.isfinite(site.z[:, *OFF_DIAGONAL[component]]), strict=True
        )
    ]
    cells = columns.fill(ax, slice(None), facecolors=colours)
    if len(columns.sites) <= 80:
        borders = np.arange(len(columns.sites) - 1) + 0.5
        ax.vlines(borders, 0, 1, transform=ax.get_xaxis_transform(), color="white", linewidth=1)
    ax.set_title(f"Z{component}")
    return cells


def _first_reasons(flags: pd.DataFrame) -> pd.DataFrame:
    """One row per datum: its first reason for rejection, or else its first reason."""
    ranked = flags.assign(rank=flags["code"].map({code: i for i, code in enumerate(CODES)}))
    ranked = ranked.sort_values(["rejected", "rank"], ascending=[False, True])
    return ranked.drop_duplicates(["station", "period", "component"])


def _colour(code: str, rejected: bool) -> Colour:
    red, green, blue = (x if rejected else 0.58 + 0.42 * x for x in to_rgb(_COLOURS[code]))
    return red, green, blue

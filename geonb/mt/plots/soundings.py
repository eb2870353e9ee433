"""Sounding curves: apparent resistivity above phase, against period."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator

from geonb.display.axes import log_ticks, short_name
from geonb.display.style import DOUBTFUL, INK, LABELS, MUTED, XY, YX, figure_or_new
from geonb.mt.curves import Curve, Mask, curves
from geonb.mt.plots.columns import survey_line
from geonb.mt.qc.flags import CODES, CORRECTED, WHOLE_STATION, flags_table
from geonb.mt.sites import Floats, Site, Sites

MOST_PANELS = 16
_LOOKS = {"xy": (XY, "s", "xy"), "yx": (YX, "o", "yx (phase shifted by 180°)")}
_IN_TITLE = (*WHOLE_STATION, *CORRECTED)  # reasons that concern every datum of a station
# Columns by the number of panels, where four would leave a ragged last row.
_COLUMNS = {1: 1, 2: 2, 3: 3, 4: 2, 5: 3, 6: 3, 9: 3, 10: 5, 13: 5, 14: 5, 15: 5}
_PANEL = {1: (7.2, 5.2), 2: (4.2, 3.6), 3: (3.4, 3.0), 4: (2.7, 2.55), 5: (2.22, 2.55)}  # inches
_LEFT, _RIGHT, _BELOW, _ABOVE = 0.72, 0.18, 0.5, 0.42  # inches round the grid


@dataclass(frozen=True)
class Limits:
    period: tuple[float, float]
    rho: tuple[float, float]
    phase: tuple[float, float]


def soundings(
    sites: Sites, flags: pd.DataFrame | None = None, *, figure: Figure | None = None
) -> Figure:
    """A panel for each station, in order along the line, on shared scales.

    Of more than sixteen stations the first sixteen are drawn, and the figure says so. With the
    `flags` of quality control, rejected data are grey, and other flagged data hollow.
    """
    page = [sites[int(index)] for index in survey_line(sites).order[:MOST_PANELS]]
    flags = (
        flags_table([]) if flags is None else flags[flags["station"].isin([s.name for s in page])]
    )
    large = len(page) == 1
    columns = _COLUMNS.get(len(page), 4)
    rows = -(-len(page) // columns)
    width, height = _PANEL[columns]
    size = np.array([_LEFT + columns * width + _RIGHT, _BELOW + rows * height + _ABOVE])
    figure = figure_or_new(figure, (size[0], size[1]))
    figure.set_layout_engine("none")  # it would take seconds over 32 axes
    limits = shared_limits(page, flags)
    for place, site in enumerate(page):
        x = _LEFT + place % columns * width
        y = _BELOW + (rows - 1 - place // columns) * height
        inner = height - 0.34
        rho, phase = (
            figure.add_axes(tuple(np.array([x, bottom, width - 0.14, tall]) / np.tile(size, 2)))
            for bottom, tall in (
                (y + 0.4 * inner + 0.05, 0.6 * inner - 0.05),
                (y, 0.4 * inner - 0.05),
            )
        )
        left, lowest = place % columns == 0, place + columns >= len(page)
        plot_sounding(rho, phase, site, flags, limits, large=large)
        # Ticks are most of the cost of a panel, so only the outer ones have them.
        for axis, labelled in ((rho.yaxis, left), (phase.yaxis, left), (phase.xaxis, lowest)):
            axis.set_visible(labelled)
        if left:
            rho.set_ylabel(LABELS["apparent_resistivity"] if columns < 3 else "App. res. (Ω·m)")
            phase.set_ylabel(LABELS["phase"])
            for ax in (rho, phase):
                ax.yaxis.set_label_coords(-0.46 / (width - 0.14), 0.5)
        if lowest:
            phase.set_xlabel(LABELS["period"])
    _legend(figure, page, flags, len(sites))
    return figure


def shared_limits(sites: list[Site], flags: pd.DataFrame) -> Limits:
    """Limits that hold every datum that is kept, and all but the wildest of the others."""
    found = [curve for site in sites for curve in curves(site)]
    period = np.concatenate([site.period[[*site.band]] for site in sites])
    periods = (period.min() / 1.6, period.max() * 1.6)
    if not found:
        return Limits(periods, (1, 1e3), (0, 90))
    rejecting = flags[flags["rejected"]]
    kept = np.concatenate([~_among(curve, rejecting) for curve in found])

    def extent(values: Floats) -> tuple[float, float]:
        shown = np.r_[values[kept], np.percentile(values, [2, 98])]
        return float(shown.min()), float(shown.max())

    low, high = extent(np.concatenate([curve.rho for curve in found]))
    margin = max(1.6, np.sqrt(30 * low / high))
    first, last = extent(np.concatenate([curve.phase for curve in found]))
    return Limits(periods, (low / margin, high * margin), (min(first, 0) - 6, max(last, 90) + 6))


def plot_sounding(
    rho: Axes, phase: Axes, site: Site, flags: pd.DataFrame, limits: Limits, *, large: bool = True
) -> None:
    """Draw one station on two axes. Data beyond the limits are triangles on the edge."""
    flags = flags[flags["station"] == site.name]
    _frame(rho, phase, limits, large)
    rejecting, doubting = flags[flags["rejected"]], flags[~flags["code"].isin(_IN_TITLE)]
    for curve in curves(site):
        rejected = _among(curve, rejecting)
        doubted = _among(curve, doubting) & ~rejected
        for rows, state in (
            (rejected, "rejected"),
            (doubted, "doubted"),
            (~(rejected | doubted), ""),
        ):
            if rows.any():
                _draw(rho, phase, curve.at(rows), state, limits, 4.6 if large else 3.0)
    _title(rho, site, flags, large)


def _frame(rho: Axes, phase: Axes, limits: Limits, large: bool) -> None:
    """Scales, ticks and grid. Phases outside the quadrant lie on grey."""
    rho.set(xscale="log", yscale="log", xlim=limits.period, ylim=limits.rho)
    phase.set(xscale="log", xlim=limits.period, ylim=limits.phase, facecolor="#f3f4f6")
    phase.axhspan(0, 90, color="white", linewidth=0, zorder=0)
    low, high = limits.phase
    step = (15 if high - low < 160 else 45) if large else (45 if high - low < 220 else 90)
    ticks = range(-int(-low // step) * step, int(high) + 1, step)
    phase.yaxis.set_major_locator(FixedLocator(ticks))
    log_ticks(rho.yaxis, 8 if large else 5)
    log_ticks(phase.xaxis, 9 if large else 5)
    rho.xaxis.set_visible(False)
    for axis in (rho.yaxis, phase.yaxis, phase.xaxis):
        axis.set_tick_params(length=2, pad=2, labelsize=9 if large else 8)
    for ax in (rho, phase):
        lines = [[(x, y) for y in ax.get_ylim()] for x in phase.get_xticks()]
        lines += [[(x, y) for x in limits.period] for y in ax.get_yticks()]
        grid = LineCollection(lines, colors="#e3e6ea", linewidths=0.5, zorder=1)
        ax.add_collection(grid, autolim=False)


def _among(curve: Curve, flags: pd.DataFrame) -> Mask:
    own = (flags["station"].to_numpy() == curve.station) & (
        flags["component"].to_numpy() == curve.component
    )
    return np.isin(curve.period, flags["period"].to_numpy()[own])


def _draw(rho: Axes, phase: Axes, curve: Curve, state: str, limits: Limits, size: float) -> None:
    colour, marker, _ = _LOOKS[curve.component]
    colour = MUTED if state == "rejected" else colour
    face, order = ("white" if state else colour), 2 if state == "rejected" else 3
    # One line with breaks draws all the error bars, far faster than errorbar() does.
    ends = np.minimum(curve.error, 1)[:, None] * [-1, 1, np.nan]
    for ax, values, bars, (low, high) in (
        (rho, curve.rho, curve.rho[:, None] * np.exp(2 * ends), limits.rho),
        (phase, curve.phase, curve.phase[:, None] + np.degrees(np.arcsin(ends)), limits.phase),
    ):
        alpha = 0.35 if state == "rejected" else 0.7
        ax.plot(np.repeat(curve.period, 3), bars.ravel(), color=colour, lw=0.6, alpha=alpha)
        ax.plot(curve.period, values, marker, ms=size, mfc=face, mec=colour, mew=0.6, zorder=order)
        for beyond, edge, arrow in ((values < low, low, "v"), (values > high, high, "^")):
            if beyond.any():
                period = curve.period[beyond]
                ax.plot(period, [edge] * period.size, arrow, ms=size, c=colour, clip_on=False)


def _title(ax: Axes, site: Site, flags: pd.DataFrame, large: bool) -> None:
    codes = set(flags["code"])
    notes = [CODES[code].lower() for code in _IN_TITLE if code in codes]
    note = ", ".join(notes) if large else "".join(notes[:1])
    most = 60 if large else 10 if note else 22
    # A fixed height spares Matplotlib its search for a free place, which is slow.
    ax.set_title(
        short_name(site.name, most), loc="left", y=1, pad=4, size=11 if large else 9,
        weight="bold", parse_math=False,
    )  # fmt: skip
    ax.set_title(note, loc="right", y=1, pad=4, size=9 if large else 7.5, color=DOUBTFUL)
    if not site.components:
        ax.text(0.5, 0.5, "No impedance", transform=ax.transAxes, ha="center", color=MUTED)


def _legend(figure: Figure, page: list[Site], flags: pd.DataFrame, count: int) -> None:
    held = {name for site in page for name in site.components}
    entries = [(c, c, marker, label) for name, (c, marker, label) in _LOOKS.items() if name in held]
    if (~flags["rejected"] & ~flags["code"].isin([*_IN_TITLE, "missing"])).any():
        entries.append((INK, "white", "o", "Flagged, but kept"))
    if flags["rejected"].any():
        entries.append((MUTED, "white", "o", "Grey: rejected"))
    handles = [
        Line2D([], [], lw=0, marker=marker, ms=5, mec=edge, mfc=face, mew=0.7, label=label)
        for edge, face, marker, label in entries
    ]
    if count > len(page):
        handles.append(Line2D([], [], lw=0, label=f"The first {len(page)} of {count} stations"))
    if handles:
        figure.legend(
            handles=handles, loc="upper center", ncols=len(handles), frameon=False,
            handletextpad=0.1, columnspacing=1.6,
        )  # fmt: skip

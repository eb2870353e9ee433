"""Observed against predicted sounding curves, beside any layered model or tipper."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from geonb.display.axes import log_ticks, short_name
from geonb.display.style import DOUBTFUL, GOOD, INK, LABELS, MUTED, XY, YX, figure_or_new
from geonb.earth.section import Section
from geonb.earth.section_plot import FADED, depth_range, log_depth_axis, padded_range, plot_profile
from geonb.errors import GeonbError
from geonb.mt.invert1d.soundings import PHASE, RHO
from geonb.mt.invert2d.profile import IMAGINARY, REAL
from geonb.mt.sites import Floats

STATIONS_PER_PAGE = 12
LOOKS = {
    "det": ("#0b7f86", "D", "Determinant"),
    "xy": (XY, "s", "xy"),
    "yx": (YX, "o", "yx (phase shifted by 180°)"),
    "te": (XY, "s", "TE"),
    "tm": (YX, "o", "TM (phase shifted by 180°)"),
    REAL: (GOOD, "^", "Tipper, real"),
    IMAGINARY: (DOUBTFUL, "v", "Tipper, imaginary"),
}
_SHARING = ("xy", "yx", "te", "tm", REAL, IMAGINARY)
_LEGEND_HEIGHT = 0.45  # inches


def fit_curves(
    fit: pd.DataFrame,
    stations: pd.DataFrame,
    model: Section | None,
    title: str = "",
    *,
    figure: Figure | None = None,
) -> Figure:
    """A panel for each row of `stations`; of more than twelve, the first twelve, and it says so."""
    if stations.empty:
        raise GeonbError("There are no stations to draw", "Choose at least one")
    page = stations.iloc[:STATIONS_PER_PAGE]
    large = len(page) == 1
    columns = 1 if large else 2 if len(page) in (2, 4) else 3
    rows = -(-len(page) // columns)
    width, height = (9.0, 5.8) if large else (4.0, 2.9) if columns == 3 else (4.8, 3.4)
    figure = figure_or_new(figure, (columns * width, rows * height + _LEGEND_HEIGHT))
    # Panels are placed by hand: a layout engine would take seconds over 36 axes.
    # Even the engine "none" makes saving draw twice.
    with rc_context({"figure.autolayout": False, "figure.constrained_layout.use": False}):
        figure.set_layout_engine(None)

    data = fit[fit["station"].isin(page["station"])]
    data = data.assign(
        curve=data["component"].where(data["component"] != "tipper", data["quantity"])
    )
    tippers = data[data["component"] == "tipper"]
    periods = padded_range(data["period"].to_numpy()) if len(data) else (1.0, 10.0)
    indices = np.array([model.stations.index(name) for name in page["station"]] if model else [])
    for place, station in enumerate(page.to_dict("records")):
        corner = (place % columns * width, (rows - 1 - place // columns) * height)
        rho, phase, profile = _panel(
            figure, corner, (width, height), large, bool(model or len(tippers))
        )
        _title(rho, station, large)
        own = data[data["station"] == station["station"]]
        if own.empty:
            _explain(rho, station["reason"], large)
            for ax in (rho, phase, profile):
                ax.set_axis_off()
            continue
        draw_curves(rho, phase, own, periods, large)
        if model is None:
            _tipper(profile, own[own["component"] == "tipper"], periods, large)
        elif model.has_model[indices[place]]:
            draw_layers(profile, model, indices[place], depth_range(model, indices), large)
        else:
            _explain(profile, station["reason"], large)
            profile.set_axis_off()
    _legend(figure, data, len(stations), model is not None, title)
    return figure


def _panel(
    figure: Figure, corner: tuple[float, float], size: tuple[float, float], large: bool, third: bool
) -> list[Axes]:
    """Axes for apparent resistivity, phase and a `third` plot, in a box measured in inches."""
    left, right, below, above = (0.85, 0.85, 0.55, 0.6) if large else (0.62, 0.58, 0.52, 0.26)
    x, y = corner[0] + left, corner[1] + below
    width, height, gap = size[0] - left - right, size[1] - below - above, 0.22 if large else 0.1
    curves = 0.62 * width if third else width + right / 2
    boxes = [
        (x, y + 0.4 * height + gap / 2, curves, 0.6 * height - gap / 2),
        (x, y, curves, 0.4 * height - gap / 2),
        (x + 0.62 * width + gap, y, 0.38 * width - gap, height),
    ]
    axes = [figure.add_axes(tuple(box / np.tile(figure.get_size_inches(), 2))) for box in boxes]
    for ax in axes:
        ax.tick_params(labelsize=9 if large else 7, length=2, pad=2, gridOn=True)
        ax.set_title("", y=1.0)  # spares Matplotlib the search for a title's place
    return axes


def _title(ax: Axes, station: dict[Any, Any], large: bool) -> None:
    inverted = np.isfinite(station["rms"])
    verdict = f"RMS {station['rms']:.2f}" if inverted else "no model"
    verdict += ", not fitted" if inverted and not station["fitted"] else ""
    placing: dict[str, Any] = {
        "xy": (0, 1), "xycoords": "axes fraction", "textcoords": "offset points",
        "parse_math": False,
    }  # fmt: skip
    name = ax.annotate(
        short_name(station["station"], 50 if large else 20),
        xytext=(0, 31 if large else 5), weight="bold", size=11 if large else 9, **placing,
    )  # fmt: skip
    ax.annotate(
        verdict, (1, 0), (8, 0), xycoords=name, textcoords="offset points", va="bottom",
        size=11 if large else 9, color=INK if station["fitted"] else DOUBTFUL,
    )  # fmt: skip
    if large and inverted:
        reason = station["reason"][:1].upper() + station["reason"][1:]
        ax.annotate(textwrap.fill(reason, 125), xytext=(0, 26), va="top", size=8.5, **placing)


def _explain(ax: Axes, reason: str, large: bool) -> None:
    text = textwrap.fill(reason[:1].upper() + reason[1:], 36 if large else 22)
    ax.text(0.05, 0.95, text, transform=ax.transAxes, va="top", size=8, parse_math=False)


def draw_curves(
    rho: Axes, phase: Axes, data: pd.DataFrame, periods: tuple[float, float], large: bool
) -> None:
    of_rho, of_phase = (data[data["quantity"] == quantity] for quantity in (RHO, PHASE))
    if of_rho.empty:
        rho.set_axis_off()
        phase.set_axis_off()
        return
    rho.set_yscale("log")
    rho.set_ylim(padded_range(10 ** _extent(of_rho, 1.0), 1.3))
    log_ticks(rho.yaxis, 7 if large else 4)
    _phase_axis(phase, _extent(of_phase, 45.0), large)
    font = 9 if large else 7.5
    name = LABELS["apparent_resistivity"] if large else "App. res. (Ω·m)"
    for ax, rows, label in ((rho, of_rho, name), (phase, of_phase, LABELS["phase"])):
        ax.set_xscale("log")
        ax.set_xlim(periods)
        log_ticks(ax.xaxis, 9 if large else 4)
        for _, curve in rows.groupby("curve"):
            _draw(ax, curve, large)
        ax.set_ylabel(label, size=font)
        inches = ax.get_position().width * ax.figure.bbox.width / ax.figure.dpi
        ax.yaxis.set_label_coords(-(0.54 if large else 0.38) / inches, 0.5)
    rho.tick_params(labelbottom=False)
    phase.set_xlabel(LABELS["period"], size=font, labelpad=2)


def _tipper(ax: Axes, rows: pd.DataFrame, periods: tuple[float, float], large: bool) -> None:
    if rows.empty:
        ax.set_visible(False)
        return
    reach, font = max(1.15 * np.abs(_extent(rows, 0.3)).max(), 0.1), 9 if large else 7.5
    ax.set(xscale="log", xlim=periods, ylim=(-reach, reach))
    log_ticks(ax.xaxis, 5 if large else 3)
    ax.locator_params("y", nbins=4)
    for _, curve in rows.groupby("curve"):
        _draw(ax, curve, large)
    ax.yaxis.tick_right()
    ax.yaxis.set_label_position("right")
    ax.set_ylabel("Tzy", size=font, labelpad=1)
    ax.set_xlabel(LABELS["period"], size=font, labelpad=2)


def _extent(rows: pd.DataFrame, margin: float) -> Floats:
    """What an axis must hold: everything, except a few unused data over `margin` from the rest."""
    observed, used = rows["observed"].to_numpy(), rows["used"].to_numpy()
    bulk = np.quantile(observed, [0.15, 0.85])
    core = np.concatenate([bulk, observed[used], rows["predicted"].to_numpy()[used]])
    near = (observed > core.min() - margin) & (observed < core.max() + margin)
    return np.append(core, observed[near])


def _draw(ax: Axes, rows: pd.DataFrame, large: bool) -> None:
    period, observed, predicted, error, used = (
        rows[name].to_numpy() for name in ("period", "observed", "predicted", "error", "used")
    )
    # One broken line draws all the error bars, much faster than errorbar does.
    bars = observed[:, None] + np.outer(error, [-1, 1, np.nan])
    if ax.get_yscale() == "log":
        observed, predicted, bars = 10**observed, 10**predicted, 10 ** np.clip(bars, -30, 30)
    colour, marker, _ = LOOKS[rows["curve"].iloc[0]]
    size, width = (4.2, 1.3) if large else (2.4, 0.9)
    ax.plot(np.repeat(period[used], 3), bars[used].ravel(), color=colour, lw=0.7, alpha=0.7)
    ax.plot(period[used], observed[used], marker, ms=size, color=colour, mew=0)
    ax.plot(period[~used], observed[~used], marker, ms=size, mfc="none", mec=MUTED, mew=0.6)
    # Beyond the used band the response is extrapolation, which would pass for a fit.
    band = np.logical_or.accumulate(used) & np.logical_or.accumulate(used[::-1])[::-1]
    # Where curves share a panel, each response is a darker shade of its data.
    shade = 0.55 * np.array(to_rgb(colour)) if rows["curve"].iloc[0] in _SHARING else INK
    ax.plot(period[band], predicted[band], color=shade, lw=width)


def _phase_axis(ax: Axes, phases: Floats, large: bool) -> None:
    low, high = min(0.0, phases.min() - 5), max(90.0, phases.max() + 5)
    step = (15 if large else 45) * (1 if high - low < 150 else 2)
    ax.set_yticks(np.arange(np.ceil(low / step), high // step + 1) * step)
    ax.set_ylim(low, high)


def draw_layers(
    ax: Axes, model: Section, index: int, depths: tuple[float, float], large: bool
) -> None:
    font = 9 if large else 7.5
    plot_profile(ax, model, index)
    log_ticks(ax.xaxis, 5 if large else 3)
    ax.yaxis.tick_right()
    ax.yaxis.set_label_position("right")
    ax.set_ylabel(log_depth_axis(ax, *depths, 9 if large else 6), size=font, labelpad=1)
    ax.set_xlabel(LABELS["resistivity"], size=font, labelpad=2)


def _legend(figure: Figure, data: pd.DataFrame, count: int, layered: bool, title: str) -> None:
    handles = [
        Line2D([], [], color=colour, marker=marker, ms=4, lw=0, label=label)
        for component, (colour, marker, label) in LOOKS.items()
        if (data["curve"] == component).any()
    ]
    if not data["used"].all():
        marker = LOOKS[data["curve"].iloc[0]][1]
        handles.append(
            Line2D([], [], color=MUTED, marker=marker, ms=4, mfc="none", lw=0, label="Not used")
        )
    response = "Model and its response" if layered else "Response"
    handles.append(Line2D([], [], color=INK, lw=1.2, label=response))
    if layered:
        handles.append(Line2D([], [], color=INK, lw=0.8, dashes=(4, 2), label=FADED))
    if count > STATIONS_PER_PAGE:
        title = f"The first {STATIONS_PER_PAGE} of {count} stations"
    figure.legend(
        handles=handles, loc="upper center", ncols=len(handles), frameon=False, fontsize=8.5,
        title=title or None, borderaxespad=0.2 if title else 0.8,
    )  # fmt: skip

"""The data, responses and models of a joint inversion, and the shifts that it found."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from geonb.display.axes import log_ticks, short_name
from geonb.display.style import DOUBTFUL, INK, LABELS, MUTED, XY, YX, figure_or_new
from geonb.display.words import number, percent
from geonb.earth.section import Section
from geonb.earth.section_plot import FADED, depth_range, padded_range
from geonb.mt.invert1d.soundings import RHO
from geonb.mt.plots.fit_cells import name_stations
from geonb.mt.plots.fit_curves import LOOKS, draw_curves, draw_layers

STATIONS_PER_PAGE = 4
_METHODS = {"mt": (LOOKS["det"][0], "D", "MT"), "tem": ("#8246af", "^", "TEM")}
_METHODS |= {"dc": ("#b3641a", "v", "DC")}
_AXES = {"tem": ("time", 1e3, "Time after the ramp (ms)"), "dc": ("ab2", 1.0, "AB/2 (m)")}


def joint_curves(
    fit: pd.DataFrame, stations: pd.DataFrame, model: Section, *, figure: Figure | None = None
) -> Figure:
    """A row for each of `stations`: its soundings, its MT curve and its layers."""
    methods = [method for method in _AXES if (fit["method"] == method).any()]
    figure = figure_or_new(figure, (7.4 + 3.0 * len(methods), 0.5 + 2.8 * len(stations)))
    widths = [*[3] * len(methods), 4, 2.2]
    grid = figure.add_gridspec(
        2 * len(stations), len(widths), width_ratios=widths, height_ratios=[2, 1] * len(stations)
    )
    columns = np.array([model.stations.index(name) for name in stations["station"]])
    for place, station in enumerate(stations.to_dict("records")):
        rows, own = slice(2 * place, 2 * place + 2), fit[fit["station"] == station["station"]]
        for column, method in enumerate(methods):
            if len(data := own[own["method"] == method]):
                _sounding(figure.add_subplot(grid[rows, column]), data, station)
        rho, phase = (figure.add_subplot(grid[2 * place + n, -2]) for n in (0, 1))
        _magnetotelluric(rho, phase, own[own["method"] == "mt"], station)
        layers = figure.add_subplot(grid[rows, -1])
        draw_layers(layers, model, columns[place], depth_range(model, columns), False)
        if station["sounding_reach"] > station["mt_top"]:
            layers.axhspan(station["mt_top"], station["sounding_reach"], color=XY, alpha=0.1, lw=0)
        layers.tick_params(labelsize=7.5)
        layers.set_title(short_name(station["station"]), weight="bold", size=9)
    _legend(figure, fit, methods)
    return figure


def _sounding(ax: Axes, rows: pd.DataFrame, station: dict[Any, Any]) -> None:
    method = rows["method"].iloc[0]
    (key, scale, label), (colour, marker, title) = _AXES[method], _METHODS[method]
    rows = rows[rows["observed"].notna() & (rows[key] > 0)]
    used, unused = rows[rows["used"]], rows[~rows["used"]]
    ax.set(xscale="log", yscale="log", xlim=padded_range(scale * rows[key].to_numpy()))
    ax.set_ylim(padded_range(10 ** used[["observed", "predicted"]].to_numpy(), 1.0))
    low, high = (10 ** (used["observed"] + way * used["error"]) for way in (-1, 1))
    ax.vlines(scale * used[key], low, high, color=colour, lw=0.7, alpha=0.7)
    ax.plot(scale * used[key], 10 ** used["observed"], marker, ms=3.5, color=colour, mew=0)
    ax.plot(scale * unused[key], 10 ** unused["observed"], marker, ms=3.5, mfc="none", mec=MUTED)
    # A new sweep, or a new MN, starts a new line.
    runs = ((used[key].diff() <= 0) | (used["sounding"] != used["sounding"].shift())).cumsum()
    for _, run in (
        used.groupby(runs) if runs.max() <= len(used) / 3 else [(0, used.sort_values(key))]
    ):
        ax.plot(scale * run[key], 10 ** run["predicted"], color=INK, lw=0.9)
    for axis in (ax.xaxis, ax.yaxis):
        log_ticks(axis, 5)
    ax.tick_params(labelsize=7.5, gridOn=True)
    ax.set_xlabel(label, size=7.5, labelpad=2)
    ax.set_ylabel(LABELS["apparent_resistivity"], size=7.5)
    names = short_name(", ".join(rows["sounding"].unique()))
    ax.set_title(f"{title} {names}: RMS {station[f'rms_{method}']:.2f}", size=9)


def _magnetotelluric(rho: Axes, phase: Axes, rows: pd.DataFrame, station: dict[Any, Any]) -> None:
    shift = np.log10(station["factor"]) * (rows["quantity"] == RHO)
    level = rows.assign(
        observed=rows["observed"] - shift,
        predicted=rows["predicted"] - shift,
        curve=rows["component"],
    )
    draw_curves(rho, phase, level, padded_range(rows["period"].to_numpy()), False)
    measured = rows[rows["used"] & (rows["quantity"] == RHO)]
    rho.plot(measured["period"], 10 ** measured["observed"], "+", ms=3.5, mew=0.7, color=MUTED)
    low, high = padded_range(10 ** measured["observed"].to_numpy(), 0.1)
    rho.set_ylim(min(low, rho.get_ylim()[0]), max(high, rho.get_ylim()[1]))
    for ax in (rho, phase):
        ax.tick_params(labelsize=7.5, gridOn=True)
    error = f"± {percent(station['factor_error'])}" if station["determined"] else "(not determined)"
    rho.set_title(
        f"MT: RMS {station['rms_mt']:.2f}, shift ×{number(station['factor'])} {error}",
        size=9, color=INK if station["fitted"] and station["determined"] else DOUBTFUL,
    )  # fmt: skip


def _key(colour: str, marker: str, label: str, **looks: Any) -> Line2D:
    return Line2D([], [], color=colour, marker=marker, ms=4, lw=0, label=label, **looks)


def _legend(figure: Figure, fit: pd.DataFrame, methods: list[str]) -> None:
    components = fit.loc[fit["method"] == "mt", "component"].unique()
    handles = [
        *(_key(*_METHODS[method]) for method in methods),
        _key(MUTED, "+", "MT as measured"),
        *(_key(*LOOKS[name][:2], f"{LOOKS[name][2]}, shift removed") for name in components),
        *[_key(MUTED, "o", "Not used", mfc="none")] * (not fit["used"].all()),
        Line2D([], [], color=INK, lw=1.2, label="Model and its response"),
        Patch(color=XY, alpha=0.1, lw=0, label="Depths that both see"),
        Line2D([], [], color=INK, lw=0.8, dashes=(4, 2), label=FADED),
    ]
    figure.legend(handles=handles, loc="outside upper center", ncols=4, fontsize=8.5)


def shift_chart(
    stations: pd.DataFrame, shifts: pd.DataFrame, *, figure: Figure | None = None
) -> Figure:
    """Each station's factors with one standard error, above each data set's own misfit."""
    figure, names = figure_or_new(figure, (9.0, 5.2)), pd.Index(stations["station"])
    top, below = figure.subplots(2, sharex=True, height_ratios=[3, 2])
    whole = stations.rename(columns={"factor_error": "error"})
    for rows, nudge, colour, marker, label in (
        (whole[whole["determined"]], 0.0, LOOKS["det"][0], "D", "Of the curve inverted"),
        (whole[~whole["determined"]], 0.0, DOUBTFUL, "x", "Not determined"),
        (shifts[shifts["component"] == "xy"], -0.12, XY, "s", "xy"),
        (shifts[shifts["component"] == "yx"], 0.12, YX, "o", "yx"),
    ):
        if len(rows):
            place = names.get_indexer(pd.Index(rows["station"])) + nudge
            ends = (rows["factor"] * np.exp(way * rows["error"].clip(0, 5)) for way in (-1, 1))
            top.vlines(place, *ends, color=colour, lw=1)
            top.plot(place, rows["factor"], marker, color=colour, ms=4.5, label=label)
    reach = 1.25 * np.exp(np.abs(np.log([1.3, *stations["factor"], *shifts["factor"]])).max())
    top.set(yscale="log", ylim=(1 / reach, reach), ylabel="Measured over true resistivity")
    top.set(title="Static shift", xlim=(-0.5, len(names) - 0.5))
    log_ticks(top.yaxis)
    for method, (colour, marker, label) in _METHODS.items():
        if (key := f"rms_{method}") in stations:
            below.plot(
                np.arange(len(names)), stations[key], marker, color=colour, ms=4.5, label=label
            )
    below.set(ylabel=LABELS["rms"], title="Misfit of each data set")
    for ax, level in ((top, 1.0), (below, stations["target_rms"].iloc[0])):
        ax.axhline(level, color=INK, lw=0.8)
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
    below.set_ylim(0, 1.1 * below.get_ylim()[1])
    name_stations(below, names, 30)
    return figure

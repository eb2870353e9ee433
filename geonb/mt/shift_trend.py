"""The level that curves would have without static shift, as smooth as the survey allows."""

from dataclasses import dataclass

import numpy as np

from geonb.mt.curves import Curve
from geonb.mt.periods import within
from geonb.mt.sites import Complex, Floats

BAND = 10.0  # curves are compared over this ratio of periods
_HUBER, _LEAST_SPREAD, _PASSES = 1.5, 1e-9, 8
# From the simplest: the stations in a window, or None for all, and what is fitted in it.
_SHAPES = ((None, "mean"), (None, "slope"), (17, "slope"), (9, "median"), (5, "median"))
_TOLERANCE = 1.15
_BEND_SHARE = 0.6  # the phase answers to structure before the slope does, so all would be too much
_MOST_LEAD = 15.0  # degrees; a wild phase must not move a level far
_MOST_NEIGHBOURS, _FEWEST_FOR_SLOPE = 200, 8


@dataclass(frozen=True)
class Trend:
    """A robust local fit to the curves' levels."""

    stations: int | None  # in its window; None for the whole survey
    shape: str  # a median keeps the edges of contacts; the others are Huber's fits
    pooled: bool  # whether both components share it


def shifts_from_trend(curves: list[Curve], places: Complex) -> Floats:
    """ln of the factor by which each curve lies off the trend. `places` are x + iy.

    Shifts are unrelated from one station to the next, and geology is not. So the trend is the
    simplest that predicts each station from the others about as well as any does.
    Over a uniform cover that is one level, which many stations fix well.
    """
    level = _levels(curves)
    station = np.unique([curve.station for curve in curves], return_inverse=True)[1]
    kind = np.array([curve.component == curves[0].component for curve in curves])
    apart = np.abs(places[:, None] - places)
    trends = [
        Trend(width, shape, pooled)
        for width, shape in _SHAPES
        for pooled in (True, False)
        if (width or _FEWEST_FOR_SLOPE * (shape == "slope")) <= station.max() + 1
    ]

    def residuals(trend: Trend, left_out: bool) -> Floats:
        barred = ((kind[:, None] != kind) & (not trend.pooled)) | (
            (station[:, None] == station) & left_out
        )
        each = level.size / (station.max() + 1) if trend.pooled else 1
        count = round(each * ((trend.stations or _MOST_NEIGHBOURS) - left_out))
        near = np.argsort(np.where(barred, np.inf, apart), axis=1, kind="stable")[:, :count]
        allowed = ~np.take_along_axis(barred, near, axis=1)
        return level - _robust_fit(level[near], places[near] - places[:, None], allowed, trend)

    misses = np.abs([residuals(trend, True) for trend in trends]).mean(axis=1)
    chosen = trends[int((misses <= _TOLERANCE * misses.min()).argmax())]
    return residuals(chosen, False)


def _levels(curves: list[Curve]) -> Floats:
    """ln ρa at each curve's short end, less that of the survey's typical curve.

    It is a median over the shortest decade. Structure that the decade already reaches bends the
    curve, by d ln ρa / d ln T ≈ 1 - φ / 45° (Weidelt 1972), and the phase takes that bend out.
    """
    logs = [np.log(curve.period) for curve in curves]
    grid = np.linspace(min(x[0] for x in logs), max(x[-1] for x in logs), 200)
    rho, phase = np.ma.masked_invalid(
        [
            [np.interp(grid, x, values, np.nan, np.nan) for values in (np.log(c.rho), c.phase)]
            for x, c in zip(logs, curves, strict=True)
        ]
    ).swapaxes(0, 1)
    # Built from slopes, so that it does not jump where a shifted curve begins or ends.
    typical = np.append(0.0, np.cumsum(np.ma.diff(rho).mean(axis=0).filled(0.0)))
    usual_phase = np.ma.median(phase, axis=0).filled(45.0)
    levels = []
    for curve in curves:
        first = curve.at(within(curve.period, None, BAND * curve.period[0]))
        x = np.log(first.period)
        lead = np.clip(first.phase - np.interp(x, grid, usual_phase), -_MOST_LEAD, _MOST_LEAD)
        bend = -_BEND_SHARE * np.append(0.0, np.cumsum(np.diff(x) * (lead[1:] + lead[:-1]) / 90))
        levels.append(np.median(np.log(first.rho) - np.interp(x, grid, typical) - bend))
    return np.array(levels)


def _robust_fit(values: Floats, offsets: Complex, allowed: Floats, trend: Trend) -> Floats:
    """For each row, the trend at offset zero through the `values` that are `allowed`."""
    allowed = np.where(allowed.any(axis=1, keepdims=True), allowed, True)
    held = np.where(allowed, values, np.nan)
    if trend.shape == "median":
        return np.asarray(np.nanmedian(held, axis=1))
    offsets = offsets / np.maximum(np.abs(offsets * allowed).max(axis=1, keepdims=True), 1e-9)
    terms = np.stack([np.ones(values.shape), offsets.real, offsets.imag], axis=-1)
    terms = terms[..., : 3 if trend.shape == "slope" else 1]
    # Stations a little off a line must not set a slope across it.
    damping = np.diag([0.0, 0.01, 0.01][: terms.shape[-1]])
    misses = held - np.nanmedian(held, axis=1, keepdims=True)
    for _ in range(_PASSES):
        spread = np.maximum(1.4826 * np.nanmedian(np.abs(misses), axis=1), _LEAST_SPREAD)
        limit = _HUBER * spread[:, None]
        weighted = (terms * np.nan_to_num(limit / np.maximum(np.abs(misses), limit))[..., None]).mT
        fit = np.linalg.solve(weighted @ terms + damping, weighted @ values[..., None])
        misses = held - (terms @ fit)[..., 0]
    return np.asarray(fit[:, 0, 0])

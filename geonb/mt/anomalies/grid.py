"""Curves of any frequencies on one grid of periods, and robust measures of their spread."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonb.mt.sites import MISSING, Complex, Floats

STEP = 0.2  # decades between nodes
FEWEST_FOR_SPREAD = 6  # curves; of fewer, one bad curve would set the spread
_GAP = 0.7  # decades; a wider gap is not bridged
_WIDTH = 0.15  # decades, of the smoothing kernel
_RAYLEIGH = float(np.sqrt(2 * np.log(2)))  # the median size of complex noise, in its deviations


@dataclass(frozen=True, eq=False)
class Gridded:
    """A row for each curve and a column for each node; NaN where the curve has no data."""

    values: Complex  # as `levels` gives them
    noise: Floats  # standard deviation of each part


@dataclass(frozen=True, eq=False)
class Departure:
    """How far each curve lies from what was expected, in ln Z, and what would be ordinary."""

    off: Complex  # NaN where it could not be judged
    scale: Floats

    @property
    def score(self) -> Floats:
        return np.asarray(np.abs(self.off) / self.scale)


def nodes_over(period: Floats) -> Floats:
    """log10 of the periods of a grid that spans these."""
    low, high = np.log10([period.min(), period.max()]) / STEP
    return STEP * np.arange(np.floor(low), np.ceil(high) + 1)


def on_nodes(
    nodes: Floats, period: Floats, values: Complex, noise: Floats
) -> tuple[Complex, Floats]:
    """A local straight line through the data round each node, and its standard deviation."""
    if period.size < 2:
        return np.full(nodes.size, MISSING), np.full(nodes.size, np.nan)
    decades = np.log10(period)
    usual = float(np.median(np.diff(decades)))
    apart = decades - nodes[:, None]
    before, after = (np.where(x >= 0, x, np.inf).min(axis=1) for x in (-apart, apart))
    held = (before + after <= max(_GAP, 1.5 * usual)) | (np.minimum(before, after) <= STEP / 4)
    width = np.maximum(max(_WIDTH, 0.6 * usual), np.minimum(before, after))[:, None]
    weight = np.exp(-0.5 * (apart / width) ** 2) / noise**2
    s0, s1, s2 = ((weight * apart**power).sum(axis=1, keepdims=True) for power in range(3))
    s2 = s2 + 1e-4 * s0  # a lone datum sets no slope
    share = weight * (s2 - s1 * apart) / (s0 * s2 - s1**2)
    return np.where(held, share @ values, MISSING), np.where(
        held, np.sqrt(share**2 @ noise**2), np.nan
    )


def stacked(rows: Sequence[tuple[Complex, Floats]]) -> Gridded:
    return Gridded(np.array([row[0] for row in rows]), np.array([row[1] for row in rows]))


def at_periods(nodes: Floats, values: NDArray[Any], period: Floats) -> NDArray[Any]:
    """One row of the grid at a curve's own periods; NaN where no node near by holds a value."""
    decades, held = np.log10(period), np.isfinite(values)
    if not held.any():
        return np.full(period.size, np.nan, dtype=values.dtype)
    near = np.abs(decades[:, None] - nodes[held]).min(axis=1) <= STEP
    return np.where(near, np.interp(decades, nodes[held], values[held]), np.nan)


def median(values: Floats, axis: int) -> Floats:
    """Of the finite values; NaN, and no warning, where there is none."""
    ordered = np.sort(values, axis=axis)  # NaN comes last
    n = np.isfinite(values).sum(axis=axis, keepdims=True)
    low, high = (
        np.take_along_axis(ordered, at, axis) for at in (np.maximum(n - 1, 0) // 2, n // 2)
    )
    return np.asarray(((low + high) / 2).squeeze(axis))


def survey_spread(off: Complex) -> Floats:
    """By node, the robust deviation of each part of the curves' departures; NaN if they are few."""
    size = np.pad(np.abs(off), ((0, 0), (1, 1)), constant_values=np.nan)
    pooled = np.vstack([size[:, :-2], size[:, 1:-1], size[:, 2:]])
    enough = np.isfinite(off).sum(axis=0) >= FEWEST_FOR_SPREAD
    return np.where(enough, median(pooled, 0) / _RAYLEIGH, np.nan)

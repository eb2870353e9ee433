"""Choosing periods by range, and moving data between frequencies."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
ROUNDING = 6e-4  # the most that rounding to four digits changes a number by, with a margin


def within(period: Floats, low: float | None, high: float | None) -> NDArray[np.bool_]:
    """Which periods lie from `low` to `high`, ends included. None is an open end.

    An end that is a rounded period stands for the nearest such period, and for no other.
    """
    inside = np.ones(period.shape, dtype=bool)
    if low is not None:
        inside &= period >= _unrounded(low, period)
    if high is not None:
        inside &= period <= _unrounded(high, period)
    return inside


def _unrounded(end: float, period: Floats) -> float:
    nearest = float(period[np.argmin(np.abs(period - end))])
    return nearest if abs(nearest - end) <= ROUNDING * nearest else end


def interpolate(
    frequency: Floats, values: NDArray[Any], new: Floats, power: float, frame: Floats | None
) -> NDArray[Any]:
    """`values` (n, ...) at `new`, taking values / frequency**power as linear in log frequency.

    `frequency` falls. The result is NaN outside its range, and between two frequencies whose
    `frame` angles differ.
    """
    first = np.diff(frequency, prepend=np.inf) < 0
    frequency, values = frequency[first], values[first]
    index = np.arange(frequency.size)
    old, wanted = -np.log(frequency), -np.log(new)
    place = np.interp(wanted, old, index)
    nearest = np.rint(place).astype(int)
    # Files print a frequency to about seven digits; one that agrees is taken as it stands.
    measured = np.abs(old[nearest] - wanted) < 1e-6
    place = np.where(measured, nearest, place)
    before, after = np.floor(place).astype(int), np.ceil(place).astype(int)
    known = measured | ((wanted > old[0]) & (wanted < old[-1]))
    if frame is not None:
        known &= measured | np.isclose(frame[first][before], frame[first][after], equal_nan=True)
    level = values.T / frequency**power
    share = place - before
    result = ((1 - share) * level[..., before] + share * level[..., after]) * new**power
    blanked: NDArray[Any] = result * np.where(known, 1.0, np.nan)
    return blanked.T

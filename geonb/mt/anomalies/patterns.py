"""A curve against the shapes that the rest of its survey has, by robust principal components."""

import numpy as np
from numpy.typing import NDArray

from geonb.mt.anomalies.grid import FEWEST_FOR_SPREAD, Departure, Gridded, median, survey_spread
from geonb.mt.sites import MISSING, Floats

FEWEST = 8  # stations, for there to be patterns to learn
_FOLDS, _PASSES, _REWEIGHTS = 10, 3, 4
_MOST_PATTERNS, _CURVES_PER_PATTERN = 6, 3
_FLOOR = 0.02  # of ln Z
_STRETCH = 2.0  # a curve may show a pattern more strongly than the others do
_TRUSTED = 2.0  # deviations, beyond which a value pulls no harder (Huber's weight)
_TEACHES = 3.5  # the score above which a curve is not learnt from


def against_patterns(grid: Gridded, station: NDArray[np.int_]) -> Departure:
    """What is left of each curve once the patterns of other stations have explained what they can.

    `station` numbers the rows' stations from 0. A curve's own station is never learnt from, or a
    fault would become a pattern; nor is a curve that an earlier pass could not explain. Its static
    level is free. Gaps are filled by the patterns themselves, only for learning.
    """
    held = np.isfinite(grid.values)
    held &= held.sum(axis=0) >= FEWEST_FOR_SPREAD
    result = Departure(np.full(held.shape, MISSING), np.full(held.shape, np.nan))
    if np.unique(station[held.any(axis=1)]).size < FEWEST:
        return result
    size, values = held.shape[1], np.where(held, grid.values, MISSING)
    known, noise = np.tile(held, 2), np.tile(np.hypot(grid.noise, _FLOOR), 2)
    precision = np.where(known, noise**-2.0, 0.0)
    # Built from slopes, so that it does not jump where a shifted curve begins or ends.
    typical = np.append(0.0, np.nancumsum(median(np.diff(values.real), 0)))
    shape = values.real - typical
    data = np.hstack([shape - median(shape, 1)[:, None], values.imag - median(values.imag, 0)])
    filled, level = np.where(known, data, 0.0), np.repeat([1.0, 0.0], size)
    teaches = held.any(axis=1)
    for _ in range(_PASSES):
        fitted = np.zeros(filled.shape)
        for fold in np.unique(station % _FOLDS):
            own = station % _FOLDS == fold
            fitted[own] = _explained(filled[own], precision[own], filled[teaches & ~own], level)
        left = np.where(known, filled - fitted, np.nan)
        off = left[:, :size] + 1j * left[:, size:]
        result = Departure(off, np.hypot(noise[:, :size], np.nan_to_num(survey_spread(off))))
        worst = np.where(held.any(axis=1), np.fmax.reduce(result.score, axis=1), np.inf)
        bar = max(_TEACHES, np.quantile(worst[np.isfinite(worst)], 0.7))
        teaches, filled = worst <= bar, np.where(known, filled, fitted)
    return result


def _explained(curves: Floats, precision: Floats, others: Floats, level: Floats) -> Floats:
    """Each of `curves` as the others' mean, their leading patterns and a free `level` give it."""
    if not len(others):
        return curves
    mean = others.mean(axis=0)
    _, strength, patterns = np.linalg.svd(others - mean, full_matrices=False)
    count = min(_MOST_PATTERNS, len(others) // _CURVES_PER_PATTERN)
    scaled = _STRETCH * strength[:count, None] * patterns[:count] / np.sqrt(len(others))
    basis, weight = np.vstack([100 * level, scaled]), precision
    for _ in range(_REWEIGHTS):
        weighted = basis * weight[:, None]
        normal = weighted @ basis.T + np.eye(len(basis))
        amounts = np.linalg.solve(normal, weighted @ (curves - mean)[..., None])[..., 0]
        fitted = mean + amounts @ basis
        weight = precision / np.maximum(np.abs(curves - fitted) * np.sqrt(precision) / _TRUSTED, 1)
    return np.asarray(fitted)

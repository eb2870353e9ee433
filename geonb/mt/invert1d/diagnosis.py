"""Why a layered earth does not fit a sounding, read from the residuals."""

import numpy as np

from geonb.inversion.problem import STOPS
from geonb.mt.invert1d.soundings import Sounding
from geonb.mt.invert1d.station import StationModel
from geonb.mt.sites import Floats

_MOST = 0.6  # share of the misfit that a cause must carry to be named
_FEW = 0.1  # share of the periods that still counts as a few outliers
_SCATTER = 0.5  # share of the misfit that changes from one period to the next, if it is noise


def diagnose(sounding: Sounding, result: StationModel, target_rms: float) -> str:
    """How the inversion ended and, if the target was missed, the likeliest cause."""
    solution = result.solution
    if solution.fitted:
        if solution.stop == "iteration_limit":
            return "fits, but stopped at the iteration limit, so a smoother model may fit too"
        return "a uniform half-space fits" if solution.stop == "smoothest" else STOPS[solution.stop]
    missed = f"RMS {solution.rms:.3g} misses the target of {target_rms:g}"
    used = sounding.used
    residual = ((sounding.observed - result.predicted)[:, used]) / sounding.error[:, used]
    pattern = _pattern(sounding.period[used], sounding.observed[1, used], residual, target_rms)
    if solution.stop == "settled":
        return f"{missed} at the given smoothing; less smoothing may fit better"
    if solution.stop == "iteration_limit" and _still_falling(result):
        return f"{missed}: the misfit was still falling at the iteration limit"
    return f"{missed}: {pattern}"


def _still_falling(result: StationModel) -> bool:
    *_, before, last = result.solution.history
    return last.rms < before.rms and last.rms <= result.solution.rms


def _pattern(period: Floats, phase: Floats, residual: Floats, target_rms: float) -> str:
    misfit = (residual**2).sum(axis=0)
    # Only misfit beyond what the errors allow needs explaining.
    excess = np.maximum(misfit - 2 * target_rms**2, 0.0)
    outside = (phase < 0) | (phase > 90)
    if excess[outside].sum() > _MOST * excess.sum():
        where = _band(period[outside])
        return f"the phase leaves 0–90° {where}, which no layered earth allows"
    worst = np.argsort(-misfit, kind="stable")[: max(1, int(_FEW * period.size))]
    scatter = (np.diff(residual) ** 2).mean() / 2 / (residual**2).mean()
    if scatter > _SCATTER:
        for count in range(1, worst.size + 1):
            if np.delete(misfit, worst[:count]).mean() <= 2 * target_rms**2:
                return f"outlying data {_band(period[np.sort(worst[:count])])} carry the misfit"
        return "the data scatter from period to period by more than their errors"
    band = period[_shortest_run(excess)]
    return (
        f"phase and resistivity disagree with any layered earth from {band[0]:.3g} to "
        f"{band[-1]:.3g} s, as 2D or 3D structure, a near source or biased data would cause"
    )


def _shortest_run(excess: Floats) -> slice:
    """The fewest neighbouring periods, and at least two, that carry most of the excess."""
    total = np.concatenate([[0.0], np.cumsum(excess)])
    for length in range(2, excess.size):
        sums = total[length:] - total[:-length]
        if sums.max() >= _MOST * total[-1]:
            return slice(int(sums.argmax()), int(sums.argmax()) + length)
    return slice(None)


def _band(period: Floats) -> str:
    if period.size <= 3:
        return f"at {', '.join(f'{value:.3g}' for value in period)} s"
    return f"at {period.size} periods from {period[0]:.3g} to {period[-1]:.3g} s"

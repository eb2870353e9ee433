"""Why a layered earth does not fit a sounding, read from the residuals."""

import numpy as np
from scipy.ndimage import median_filter

from geonb.display.words import number
from geonb.inversion.problem import STOPS
from geonb.mt.invert1d.soundings import Sounding
from geonb.mt.invert1d.station import StationModel
from geonb.mt.sites import Floats

_MOST = 0.6  # share of the misfit that a cause must carry to be named
_FEW = 0.1  # share of the periods that still counts as a few outliers
_SPIKE = 5.0  # errors by which an outlier's residual differs from its neighbours'
_SCATTER = 0.5  # share of the misfit that changes from one period to the next, if it is noise


def diagnose(sounding: Sounding, result: StationModel, target_rms: float) -> str:
    """How the inversion ended and, if the target was missed, the likeliest cause."""
    solution = result.solution
    if solution.fitted:
        unfinished = solution.stop == "iteration_limit"
        return STOPS[solution.stop] + "; it fits, but a smoother model may too" * unfinished
    used = sounding.used
    residual = ((sounding.observed - result.predicted)[:, used]) / sounding.error[:, used]
    pattern = _pattern(sounding, residual, target_rms)
    if solution.stop == "settled":
        return "the given smoothing holds it back, and less may fit better"
    if solution.stop == "iteration_limit" and _still_falling(result):
        return "it was still improving at the iteration limit"
    return pattern


def _still_falling(result: StationModel) -> bool:
    *_, before, last = result.solution.history
    return last.rms < before.rms and last.rms <= result.solution.rms


def _pattern(sounding: Sounding, residual: Floats, target_rms: float) -> str:
    period, phase = sounding.period[sounding.used], sounding.observed[1, sounding.used]
    misfit = (residual**2).sum(axis=0)
    # Only misfit beyond what the errors allow needs explaining.
    excess = np.maximum(misfit - 2 * target_rms**2, 0.0)
    outside = (phase < 0) | (phase > 90)
    if not sounding.wire and excess[outside].sum() > _MOST * excess.sum():
        where = _band(period[outside])
        whose = "determinant's" if sounding.component == "det" else sounding.component
        return f"the {whose} phase leaves 0–90° {where}, which no layered earth allows"
    # An outlier drags the model from its neighbours too, so it is measured against them.
    jumps = ((residual - median_filter(residual, size=(1, 5), mode="mirror")) ** 2).sum(axis=0)
    spikes = jumps > (_SPIKE * target_rms) ** 2
    if 0 < spikes.sum() <= _FEW * period.size and jumps[spikes].sum() > _MOST * excess.sum():
        return f"outlying data {_band(period[spikes])} carry the misfit"
    if (np.diff(residual) ** 2).mean() / 2 > _SCATTER * (residual**2).mean():
        return "the data scatter from period to period by more than their errors"
    band = period[_shortest_run(excess)]
    source = "a misplaced transmitter" if sounding.wire else "a near source"
    return (
        f"phase and resistivity disagree with any layered earth from {number(band[0])} to "
        f"{number(band[-1])} s, as 2D or 3D structure, {source} or biased data would cause"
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
        return f"at {', '.join(map(number, period))} s"
    return f"at {period.size} periods from {number(period[0])} to {number(period[-1])} s"

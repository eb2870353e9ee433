"""A curve against itself: lone jumps, and bands that no layered earth gives."""

from dataclasses import dataclass

import numpy as np
import scipy

from geonb.mt.curves import Curve, Mask
from geonb.mt.qc.dplus import dplus_residual
from geonb.mt.qc.sounding import jumps_of
from geonb.mt.sites import MU_0, Complex, Floats

FEWEST = 8  # data in a curve, for its scatter to be known
_FLOOR = 0.02  # share of |Z| below which neither stated errors nor scatter are believed
_UNSTATED = 0.05
_JUMP_MEDIAN = 1.35  # of |jump|, in standard deviations of complex Gaussian noise
_SET_ASIDE = 4.0  # a jump of this score is kept from the tests of the smooth curve
_LOCAL = 9  # data over which a noisy band shows


@dataclass(frozen=True, eq=False)
class Judged:
    """Departures are in ln Z: half that of ln ρa, plus i times that of phase in radians."""

    curve: Curve
    noise: Floats  # standard deviation of each part of ln Z
    jump: Complex  # from the neighbouring periods; NaN on a short curve
    misfit: Complex  # of the band round each datum, from the nearest layered earth; likewise
    scatter: float  # share of |Z|; likewise

    @property
    def jump_score(self) -> Floats:
        return np.asarray(np.abs(self.jump) / self.noise)

    @property
    def smooth(self) -> Mask:
        return np.asarray(~(self.jump_score > _SET_ASIDE))


def levels(curve: Curve) -> Complex:
    """Half of ln ρa, plus i times the phase less 45° in radians."""
    return np.asarray(np.log(curve.z / np.sqrt(2j * np.pi * MU_0 / curve.period)))


def judge(curve: Curve) -> Judged:
    """The noise of each datum is its stated error or the scatter round it, whichever is larger."""
    stated, unknown = curve.error, np.full(curve.z.size, complex(np.nan, np.nan))
    if stated.size < FEWEST:
        return Judged(
            curve, np.fmax(np.nan_to_num(stated, nan=_UNSTATED), _FLOOR), unknown, unknown, np.nan
        )
    own = jumps_of(levels(curve))
    if (given := stated > 0).any():  # overstated errors must not hide everything
        roughness = max(float(np.median(np.abs(own))), _FLOOR)
        stated = stated * min(1.0, 2 * roughness / float(np.median(stated[given])))
    residual = dplus_residual(curve.period, curve.z, np.fmax(stated, _FLOOR))
    jump = jumps_of(residual)
    scatter = float(np.median(np.abs(jump))) / _JUMP_MEDIAN
    local = scipy.ndimage.median_filter(np.abs(jump), _LOCAL, mode="mirror") / _JUMP_MEDIAN
    noise = np.fmax(stated, np.maximum(max(scatter, _FLOOR), 0.7 * local))
    # The fit has kinks where no layered earth comes near, so the data must jump too.
    size = np.minimum(np.minimum(np.abs(jump), np.abs(residual)), 2 * np.abs(own))
    jump = size * np.exp(1j * np.angle(jump))
    smooth = size <= _SET_ASIDE * noise
    if smooth.sum() < 3:
        return Judged(curve, noise, jump, unknown, scatter)
    period = curve.period[smooth]
    kept = residual if smooth.all() else dplus_residual(period, curve.z[smooth], noise[smooth])
    real, imaginary = (
        scipy.ndimage.median_filter(x, 3, mode="mirror") for x in (kept.real, kept.imag)
    )
    misfit = np.interp(np.log(curve.period), np.log(period), real + 1j * imaginary)
    return Judged(curve, noise, jump, misfit.astype(complex), scatter)

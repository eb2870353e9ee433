"""The near field of a source, where Z no longer depends on frequency.

There ρa rises as the period does and the phase is near 0° (Zonge and Hughes 1991). Sediments on
an insulator give the same curve, so the curve alone is not proof: the sounding must also come
from a transmitter, or need a basement more resistive than rock is.
"""

import numpy as np

from geonb.mt.curves import Curve, Mask
from geonb.mt.sites import Floats, Site

MAX_BASEMENT_RHO = 3e5  # Ω·m
LONGEST_TRANSMITTED = 20.0  # s; CSAMT transmitters stop at about 0.1 Hz
_TAIL_SLOPE, _TAIL_PHASE = 0.75, 12.0  # d ln ρa / d ln T and degrees, over the last decade
_TRANSITION_SLOPE, _TRANSITION_PHASE = 0.5, 25.0
_RESOLVED_PHASE = 2.0  # degrees; a smaller phase cannot be told from this one


def near_field(site: Site, found: list[Curve]) -> list[Mask]:
    """For each curve, the data in the near field or in the transition to it."""
    transmitted = site.controlled_source or (
        len(found) == 1 and found[0].period[-1] <= LONGEST_TRANSMITTED
    )
    tails = [_has_tail(curve) for curve in found]
    if not transmitted:
        # One component alone may be lifted by a coast or a fault; a source lifts both.
        proven = all(tails) and all(_basement(curve) > MAX_BASEMENT_RHO for curve in found)
        tails = [proven] * len(found)
    return [
        curve.period >= (_onset(curve) if tail else np.inf)
        for curve, tail in zip(found, tails, strict=True)
    ]


def _last(curve: Curve, decades: float) -> Curve:
    """The longest periods: that many decades, and at least three data."""
    return curve.at(curve.period >= min(curve.period[-1] / 10**decades, curve.period[-3:][0]))


def _slope(period: Floats, rho: Floats) -> float:
    """d ln ρa / d ln T as the median over all pairs, which one bad datum cannot sway."""
    run, rise = (np.subtract.outer(np.log(x), np.log(x)) for x in (period, rho))
    return float(np.median(rise[run > 0] / run[run > 0])) if (run > 0).any() else 0.0


def _has_tail(curve: Curve) -> bool:
    if curve.period.size < 3:
        return False
    return any(
        abs(np.median(tail.phase)) < _TAIL_PHASE and _slope(tail.period, tail.rho) > _TAIL_SLOPE
        for tail in (_last(curve, 1.0), _last(curve, 1.5))  # the longer one outlasts a noisy end
    )


def _basement(curve: Curve) -> float:
    """The least resistivity, in Ω·m, that a plane wave would need beneath the cover.

    Thin cover adds only to the real part of 1/Z, so the imaginary part gives ρa / (2 sin² φ).
    """
    tail = _last(curve, 0.5)
    doubt = np.degrees(np.median(np.nan_to_num(tail.error))) / np.sqrt(tail.period.size)
    phase = np.clip(np.median(tail.phase) + doubt, _RESOLVED_PHASE, 90)
    return float(np.median(tail.rho) / (2 * np.sin(np.radians(phase)) ** 2))


def _onset(curve: Curve) -> float:
    """The shortest period of the steep, low-phase run that ends the sounding."""
    period, rho, phase = curve.period, curve.rho, curve.phase
    start = period.size - 2
    while start > 0:
        ahead = (period >= period[start - 1]) & (
            period <= max(4.5 * period[start - 1], period[start])
        )
        steep = _slope(period[ahead], rho[ahead]) > _TRANSITION_SLOPE
        low = np.median(phase[max(start - 2, 0) : start + 1]) < _TRANSITION_PHASE
        # Inside the last decade, which has been judged as a whole, noise must not end the run.
        if not (low and (steep or period[start - 1] >= period[-1] / 10)):
            break
        start -= 1
    # The windows reach past the run's end, into the notch or the far field.
    while period[start] < period[-1] / 10 and (
        phase[start] >= _TRANSITION_PHASE
        or _slope(period[start : start + 2], rho[start : start + 2]) < _TRANSITION_SLOPE
    ):
        start += 1
    return float(period[start])

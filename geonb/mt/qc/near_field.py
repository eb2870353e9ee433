"""The near field of a source, where Z no longer depends on frequency.

There ρa rises as the period does and the phase is near 0° (Zonge and Hughes 1991). Sediments on
an insulator give the same curve, so the curve alone is not proof: the sounding must also come
from a transmitter, or need a basement more resistive than rock is.

The plane wave fails before that rise, in a transition that may hold a notch. It fails at about the
same period all along a line, because the magnetic field averages the ground between the transmitter
and the line, whereas local bodies distort the electric field and can hide the rise.
"""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from geonb.display import words
from geonb.mt.curves import Curve, curves
from geonb.mt.lines import survey_lines
from geonb.mt.qc.flags import Flag, flag_curve
from geonb.mt.qc.layout import survey_layout
from geonb.mt.sites import MISSING, MU_0, Floats, Site, Sites

MAX_BASEMENT_RHO = 3e5  # Ω·m
LONGEST_TRANSMITTED = 20.0  # s; CSAMT transmitters stop at about 0.1 Hz
FURTHEST_TRANSMITTER = 20_000.0  # m
_FAR_FIELD = 3.0  # skin depths from the transmitter, at the very least
_SAME_TRANSMITTER = 3_000.0  # m between stations
_TAIL_SLOPE, _TAIL_PHASE = 0.75, 12.0  # d ln ρa / d ln T and degrees, over the last decade
_TRANSITION_SLOPE, _TRANSITION_PHASE = 0.5, 25.0
_RESOLVED_PHASE = 2.0  # degrees; a smaller phase cannot be told from this one
_ABRUPT, _GRADUAL = 2.1, 11.5  # widths of the transition as ratios of periods; see `_onset`
_SUDDEN_DROP = 15.0  # degrees in an octave; over a half-space it is under half that
_RISE = (
    "Apparent resistivity rises in step with period and phase falls towards 0°: "
    "the source is too near for a plane wave"
)


@dataclass(frozen=True)
class Onset:
    """Where the plane wave fails in one curve."""

    period: float  # s; the shortest that is affected
    reason: str
    rise: float = np.inf  # s; from here on the curve itself shows it

    def flags(self, curve: Curve) -> list[Flag]:
        near = curve.at(curve.period >= self.period)
        reasons = [_RISE if period >= self.rise else self.reason for period in near.period]
        return flag_curve(near, "near_field", reasons, True)


Onsets = dict[str, dict[str, Onset]]  # by station and component


def near_field_onsets(sites: Sites) -> Onsets:
    """Where each curve enters the transition to the near field, if it does."""
    held = {site.name: curves(site) for site in sites}
    own = {site.name: _own(site, held[site.name]) for site in sites}
    onsets = {name: dict(found) for name, found in own.items()}
    if not any(site.controlled_source or own[site.name] for site in sites):
        return onsets

    @cache
    def of_group(group: tuple[str, ...], component: str, declared: bool) -> Onset | None:
        theirs = [c for name in group for c in held[name] if c.component == component]
        shown = {name: own[name][component] for name in group if component in own[name]}
        # Scalar data that do not call themselves CSAMT may be natural, unless most agree.
        enough = 2 if declared else max(2, len(theirs) / 2)
        typical = _typical(theirs)
        found = [_shared(shown, typical)] if len(shown) >= enough else []
        found += _beyond_reach(typical) if declared else []
        return min(found, key=lambda onset: onset.period, default=None)

    for names in survey_lines(sites).values():
        members = [sites[name] for name in names if _transmitted(sites[name], held[name])]
        for site, group in _neighbours(members):
            for component in site.components:
                if found := of_group(group, component, site.controlled_source):
                    mine = own[site.name].get(component, Onset(np.inf, ""))
                    onset = found if found.period <= mine.rise else mine
                    onsets[site.name][component] = replace(onset, rise=mine.rise)
    return onsets


def _transmitted(site: Site, found: list[Curve]) -> bool:
    scalar = len(found) == 1 and found[0].period[-1] <= LONGEST_TRANSMITTED
    return site.controlled_source or bool(scalar)


def _own(site: Site, found: list[Curve]) -> dict[str, Onset]:
    """What a station's curves show by themselves."""
    tails = [_has_tail(c) or (site.controlled_source and _ends_rising(c)) for c in found]
    if not _transmitted(site, found):
        # One component alone may be lifted by a coast or a fault; a source lifts both.
        proven = all(tails) and all(_basement(curve) > MAX_BASEMENT_RHO for curve in found)
        # The source may be a railway or a mine, whose transition is not a transmitter's.
        return {c.component: Onset(_rise(c), _RISE, _rise(c)) for c in found if proven}
    return {c.component: _onset(c) for c, tail in zip(found, tails, strict=True) if tail}


def _onset(curve: Curve) -> Onset:
    """Where a curve that ends in the near field leaves the plane wave's by a tenth of Z.

    Over a resistive basement the phase drops abruptly, at a notch, and the transition is an octave
    wide. Otherwise it is about a decade wide. Both widths are those of layered models.
    """
    rise = _rise(curve)
    settled = curve.period[(curve.period >= rise) & (curve.phase < _TAIL_PHASE)].min(initial=np.inf)
    before, at = np.interp(np.log([rise / 2, rise]), np.log(curve.period), curve.phase)
    if settled < _ABRUPT * rise:
        width = _ABRUPT * np.sqrt(rise / settled)  # from the middle of the drop
    else:
        width = _ABRUPT if before - at > _SUDDEN_DROP else _GRADUAL
    reason = f"In the transition to the near field, which sets in at {words.number(rise)} s"
    return Onset(float(rise / width), reason, rise)


def _neighbours(sites: list[Site]) -> list[tuple[Site, tuple[str, ...]]]:
    """Each station, with those that are near enough to share its transmitter, itself included."""
    names = np.array([site.name for site in sites], dtype=object)
    if not sites or any(site.latitude is None for site in sites):
        return [(site, tuple(names)) for site in sites]
    near = survey_layout(Sites(tuple(sites))).apart <= _SAME_TRANSMITTER
    return [(site, tuple(names[row])) for site, row in zip(sites, near, strict=True)]


def _typical(found: list[Curve]) -> Curve:
    """The median of the curves, at the periods of the fullest, in which noise is much less."""
    fullest = max(found, key=lambda curve: curve.period.size)
    at = np.log(fullest.period)
    logs = np.array(
        [np.interp(at, np.log(c.period), np.log(c.z), complex(np.nan), np.nan) for c in found]
    )
    logs[np.isnan(logs)] = MISSING
    middle = np.nanmedian(logs.real, axis=0) + 1j * np.nanmedian(logs.imag, axis=0)
    return replace(fullest, z=np.exp(middle))


def _shared(shown: dict[str, Onset], typical: Curve) -> Onset:
    """The onset of the typical curve, or if distortion hides it, of the stations with one."""
    period = float(np.median([onset.period for onset in shown.values()]))
    rises = _has_tail(typical) or _ends_rising(typical)
    reason = (
        f"The near field shows at {words.listing(list(shown), 3)}, and stations of a line share a "
        "transmitter"
    )
    return Onset(_onset(typical).period if rises else period, reason)


def _beyond_reach(typical: Curve) -> list[Onset]:
    """From where the typical skin depth is too great for any transmitter to be far."""
    limit = FURTHEST_TRANSMITTER / _FAR_FIELD
    shallow = np.sqrt(typical.rho * typical.period / (np.pi * MU_0)) <= limit
    reason = (
        f"The skin depth is over {words.length(limit)} here, so a transmitter within "
        f"{words.length(FURTHEST_TRANSMITTER)} is too near for a plane wave"
    )
    beyond = typical.period[typical.period > typical.period[shallow].max(initial=0)]
    return [Onset(float(period), reason) for period in beyond[:1]]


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


def _ends_rising(curve: Curve) -> bool:
    """Whether the sounding stops early in the rise, which only a known transmitter makes likely."""
    if curve.period.size < 3:
        return False
    # A whole decade of rise is proof enough, even if the phase lags behind it.
    return any(
        -_TAIL_PHASE < np.median(tail.phase) < most
        and _slope(tail.period, tail.rho) > _TRANSITION_SLOPE
        for tail, most in ((_last(curve, 0.5), _TRANSITION_PHASE), (_last(curve, 1.0), 45.0))
    )


def _basement(curve: Curve) -> float:
    """The least resistivity, in Ω·m, that a plane wave would need beneath the cover.

    Thin cover adds only to the real part of 1/Z, so the imaginary part gives ρa / (2 sin² φ).
    """
    tail = _last(curve, 0.5)
    doubt = np.degrees(np.median(np.nan_to_num(tail.error))) / np.sqrt(tail.period.size)
    phase = np.clip(np.median(tail.phase) + doubt, _RESOLVED_PHASE, 90)
    return float(np.median(tail.rho) / (2 * np.sin(np.radians(phase)) ** 2))


def _rise(curve: Curve) -> float:
    """The shortest period of the steep, low-phase run that ends the sounding."""
    period, rho, phase = curve.period, curve.rho, curve.phase
    start = period.size - 2
    while start > 0:
        ahead = (period >= period[start - 1]) & (
            period <= max(4.5 * period[start - 1], period[start])
        )
        steep = _slope(period[ahead], rho[ahead]) > _TRANSITION_SLOPE
        level = np.median(phase[max(start - 2, 0) : start + 1])
        # Noise must not end the run inside the last decade, which has been judged as a whole,
        # nor where the phase stays near zero, as around the mains frequency.
        late = period[start - 1] >= period[-1] / 10
        sure = late or abs(level) < _TAIL_PHASE
        if not (level < (45.0 if late else _TRANSITION_PHASE) and (steep or sure)):
            break
        start -= 1
    # The windows reach past the run's end, into the notch or the far field.
    while period[start] < period[-1] / 10 and (
        phase[start] >= _TRANSITION_PHASE
        or _slope(period[start : start + 2], rho[start : start + 2]) < _TRANSITION_SLOPE
    ):
        start += 1
    return float(period[start])

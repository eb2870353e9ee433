"""Faults of bookkeeping that one correction undoes: units, time sign and polarity."""

import numpy as np

from geonb.display import words
from geonb.earth.edits import Edit
from geonb.mt.curves import Curve, curves
from geonb.mt.sites import FIELD_UNIT, Site, Sites

# Sea water has 0.3 Ω·m and dry crystalline rock 1e5. Static shift widens that by a decade or so.
PLAUSIBLE_RHO = (0.02, 1e6)
_FAR_FROM_SURVEY = 10**4.5  # wrong units shift ρa by 10**5.8 or 10**6
_MOST_SHIFT = 3.0  # decades between components, or from the survey
_CLEAR_OF_AXES = 5.0  # degrees
_MOST = 0.8


def corrections(sites: Sites) -> dict[str, list[Edit]]:
    """For each station, the rows that would bring it to ohms, exp(+iωt) and true polarity."""
    held = {site.name: curves(site) for site in sites}
    levels = {name: [_level(curve) for curve in found] for name, found in held.items() if found}
    # The lower median is one station's own level, never a mean of a right and a wrong one.
    middle = np.quantile([max(pair) for pair in levels.values()] or [1.0], 0.5, method="lower")
    return {
        site.name: _units(site, levels[site.name], float(middle)) + _signs(site, held[site.name])
        if site.name in levels
        else []
        for site in sites
    }


def implausible_levels(sites: Sites) -> dict[str, str]:
    """Stations with a component whose ρa no ground or static shift explains, and what it is."""
    levels = {site.name: {c.component: _level(c) for c in curves(site)} for site in sites}
    levels = {name: found for name, found in levels.items() if found}
    typical = float(np.median([np.log10(list(x.values())).mean() for x in levels.values()] or [0]))
    odd = {}
    for name, found in levels.items():
        low, high = min(found.values()), max(found.values())
        from_survey = np.abs(np.log10([low, high]) - typical).min() if len(levels) > 2 else 0.0
        apart = max(np.log10(high / low), from_survey) > _MOST_SHIFT
        if apart or low < PLAUSIBLE_RHO[0] or high > PLAUSIBLE_RHO[1]:
            odd[name] = ", ".join(f"{c} {words.number(x, 2)} Ω·m" for c, x in found.items())
    return odd


def _level(curve: Curve) -> float:
    """Typical ρa over the shorter periods, which neither basement nor a source has raised."""
    return float(np.median(curve.rho[: (curve.period.size + 1) // 2]))


def _units(site: Site, levels: list[float], middle: float) -> list[Edit]:
    """`middle` is the survey's typical ρa as read.

    Static shift can take one station far from its survey, so a lone station must be off by
    nearly the whole factor. Both components must be, because a dead electrode lowers only one.
    """
    low, high = PLAUSIBLE_RHO
    if middle < low:  # the survey is in ohms, and so is each station nearer to it than to rock
        lowest, highest = middle / FIELD_UNIT, np.inf
    elif middle > high:
        lowest, highest = 0.0, middle / 1e3
    else:
        lowest, highest = max(middle / _FAR_FROM_SURVEY, low / 10), middle * _FAR_FROM_SURVEY
        highest = min(highest, high * 10)
    if max(levels) < lowest:
        factor, unit = round(1 / FIELD_UNIT, 3), "ohms"
    elif min(levels) > highest:
        factor, unit = 1e-3, "V/m/T"
    else:
        return []
    level = float(np.median(levels))
    if not low < (corrected := level * factor**2) < high:
        return []
    reason = (
        f"Apparent resistivity is about {words.number(level, 2)} Ω·m, but would be "
        f"{words.number(corrected, 2)} Ω·m if the file held Z in {unit} instead of mV/km/nT"
    )
    return [Edit("scale", site.name, value=factor, reason=reason, origin="qc:wrong_units")]


def _signs(site: Site, found: list[Curve]) -> list[Edit]:
    """Conjugation mirrors the phase and reversal adds 180°, so each quadrant names its cause."""
    quadrants = [_quadrant(curve) for curve in found]
    conjugated = all(quadrant in (1, 3) for quadrant in quadrants)
    edits = []
    if conjugated:
        reason = "Phases are mirrored about zero at nearly every period, as with exp(-iωt)"
        edits.append(Edit("conjugate", site.name, reason=reason, origin="qc:time_sign"))
    for curve, quadrant in zip(found, quadrants, strict=True):
        if quadrant == (1 if conjugated else 2):
            channel = f"e{curve.component[0]}"
            reason = (
                f"The {curve.component} phase is 180° off at nearly every period, as when the "
                f"{channel.capitalize()} dipole or H{curve.component[1]} coil is reversed"
            )
            origin = "qc:reversed_polarity"
            edits.append(Edit("negate", site.name, channel, reason=reason, origin=origin))
    return edits


def _quadrant(curve: Curve) -> int | None:
    """The quadrant, 0 to 3, that holds nearly all the well-determined phases, if one does."""
    phase = curve.phase % 360
    margin = np.fmax(_CLEAR_OF_AXES, np.degrees(curve.error))
    clear = np.abs(phase % 90 - 45) < 45 - margin
    if clear.sum() < max(3, phase.size / 3):
        return None
    counts = np.bincount((phase[clear] // 90).astype(int), minlength=4)
    return int(counts.argmax()) if counts.max() >= _MOST * clear.sum() else None

"""Faults of bookkeeping that one correction undoes: units, time sign and polarity."""

import numpy as np

from geonb.display import words
from geonb.earth.edits import Edit
from geonb.mt.curves import Curve, curves
from geonb.mt.sites import FIELD_UNIT, Site, Sites

# Sea water has 0.3 Ω·m and dry crystalline rock 1e5. Static shift widens that by a decade or so.
PLAUSIBLE_RHO = (0.02, 1e6)
_FAR_FROM_SURVEY = 10**4.5  # wrong units shift ρa by 10**5.8 or 10**6
_CLEAR_OF_AXES = 5.0  # degrees
_MOST = 0.8


def corrections(sites: Sites) -> dict[str, list[Edit]]:
    """For each station, the rows that would bring it to ohms, exp(+iωt) and true polarity."""
    held = {site.name: curves(site) for site in sites}
    levels = {name: [_level(curve) for curve in found] for name, found in held.items() if found}
    sound = [x for pair in levels.values() for x in pair if PLAUSIBLE_RHO[0] < x < PLAUSIBLE_RHO[1]]
    typical = float(np.median(sound)) if sound else np.nan
    return {
        site.name: _units(site, levels[site.name], typical) + _signs(site, held[site.name])
        if site.name in levels
        else []
        for site in sites
    }


def _level(curve: Curve) -> float:
    """Typical ρa over the shorter periods, which neither basement nor a source has raised."""
    return float(np.median(curve.rho[: (curve.period.size + 1) // 2]))


def _units(site: Site, levels: list[float], typical: float) -> list[Edit]:
    """Both components must be off, because a dead electrode lowers only one."""
    low, high = PLAUSIBLE_RHO
    if max(levels) < np.fmax(low, typical / _FAR_FROM_SURVEY):
        factor, unit = round(1 / FIELD_UNIT, 3), "ohms"
    elif min(levels) > np.fmin(high, typical * _FAR_FROM_SURVEY):
        factor, unit = 1e-3, "V/m/T"
    else:
        return []
    level = float(np.median(levels))
    reason = (
        f"Apparent resistivity is about {words.number(level)} Ω·m, and {words.number(level * factor**2)} Ω·m "
        f"if the file holds Z in {unit} instead of mV/km/nT"
    )
    if not low < level * factor**2 < high:  # no known mistake explains it, so nothing is proposed
        return []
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

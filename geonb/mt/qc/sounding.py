"""Checks of one station's data: gaps, errors, quadrant, outliers, and phase against slope."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from geonb.mt.curves import Curve, Mask, curves
from geonb.mt.qc.dplus import dplus_residual
from geonb.mt.qc.flags import SKIPPED, Flag, flag_curve
from geonb.mt.qc.near_field import Onset
from geonb.mt.sites import OFF_DIAGONAL, Complex, Floats, Site

_FLOOR = 0.02  # share of |Z| below which stated errors are not believed
_SIGNIFICANT = 4.0  # errors; noise exceeds this in one complex datum of 3,000
_SYSTEMATIC = np.radians(4.0)  # a band's misfit below this is too small to matter
_BAND = 0.5  # decades either side of a datum, and at least three data
_BAND_SIGNIFICANT = 3.5  # errors of a band's mean; lower, because the fit absorbs smooth noise
_FEWEST_FOR_SCATTER = 8
_SPARSE_MISFIT = 12.0  # degrees
_STRAY_DECADES = 2.0


@dataclass(frozen=True)
class Thresholds:
    max_relative_error: float
    min_outlier: float
    max_phase_misfit: float


def check_sounding(
    site: Site, limits: Thresholds, onsets: dict[str, Onset]
) -> tuple[list[Flag], float]:
    """The station's flags, and the scatter of its data as a share of |Z| (NaN if unknown)."""
    flags, scatters = _missing(site), []
    for curve in curves(site):
        onset = onsets.get(curve.component, Onset(np.inf, ""))
        near = curve.period >= onset.period
        flags += onset.flags(curve)
        skipped = np.isin(curve.period, site.period[site.skips(curve.component)])
        flags += flag_curve(curve.at(skipped), "skipped_in_file", SKIPPED, True)
        errors = _relative_errors(curve, limits.max_relative_error)
        vague = errors > limits.max_relative_error
        reasons = [
            f"The error is {error:.0%} of |Z|, so phase and resistivity are barely determined"
            for error in errors[vague]
        ]
        flags += flag_curve(curve.at(vague), "large_error", reasons, True)
        outside, beyond_doubt = _out_of_quadrant(curve)
        reasons = [
            _quadrant_reason(curve.component, phase, certain)
            for phase, certain in zip(curve.phase[outside], beyond_doubt[outside], strict=True)
        ]
        flags += flag_curve(curve.at(outside), "out_of_quadrant", reasons, beyond_doubt[outside])
        if (usable := ~(skipped | near | vague | beyond_doubt)).sum() >= 3:
            inconsistent, scatter = _against_layered_earth(curve.at(usable), limits)
            flags += inconsistent
            scatters.append(scatter)
    return flags, float(np.fmax.reduce(scatters, initial=np.nan))


def stray_tippers(site: Site) -> Floats:
    """Periods that hold a tipper alone, far from all other data, as where 999 Hz is a filler."""
    sounded = np.isfinite(site.z).any(axis=(1, 2))
    if site.tipper is None or not sounded.any():
        return np.empty(0)
    held = np.isfinite(site.tipper).any(axis=1)
    apart = np.abs(np.log10(site.period[:, None] / site.period))
    near = (apart > 0) & (apart <= _STRAY_DECADES) & (held | sounded)
    return site.period[held & ~sounded & ~near.any(axis=1)]


def _missing(site: Site) -> list[Flag]:
    """Gaps in the measured components. One that was never measured has none."""
    reason = "The file holds no estimate at this period"
    return [
        Flag(site.name, period, name, "missing", reason, False)
        for name in site.components
        for period in np.setdiff1d(
            site.period, site.period[np.abs(site.z[:, *OFF_DIAGONAL[name]]) > 0]
        ).tolist()
    ]


def _relative_errors(curve: Curve, limit: float) -> Floats:
    """Errors as a share of |Z|, or of what well-determined neighbours give if that is less.

    Heavy noise inflates |Z|, which would make the worst data of a dead band look the best.
    """
    if not (sure := curve.error <= limit / 2).any():
        return curve.error
    decades, size = np.log10(curve.period), np.log(np.abs(curve.z))
    expected = np.interp(decades, decades[sure], size[sure], left=np.inf, right=np.inf)
    return np.asarray(curve.error * np.exp(np.maximum(size - expected, 0)))


def _out_of_quadrant(curve: Curve) -> tuple[Mask, Mask]:
    """Which phases lie outside 0 to 90°, and which of those by more than twice their error."""
    excess = np.abs(np.angle(curve.z * np.exp(-0.25j * np.pi))) - np.pi / 4
    return excess > 1e-9, excess > 2 * np.fmax(curve.error, _FLOOR)


def _quadrant_reason(component: str, phase: float, certain: bool) -> str:
    if component == "xy":
        where = f"The phase, {phase:.1f}°, is outside 0° to 90°"
    else:
        where = f"The phase, {phase % 360 - 180:.1f}°, is outside -180° to -90°"
    if certain:
        return f"{where}, which takes noise, a nearby source or strongly 3D currents"
    return f"{where}, but within twice its error"


def _against_layered_earth(curve: Curve, limits: Thresholds) -> tuple[list[Flag], float]:
    """`_split_misfit`, remembered: QC, the editor and each inversion check the same curves."""
    arrays = ((each.tobytes(), each.dtype.str) for each in (curve.period, curve.z, curve.error))
    flags, scatter = _remembered(curve.station, curve.component, tuple(arrays), limits)
    return list(flags), scatter


@lru_cache(maxsize=1024)
def _remembered(
    station: str, component: str, arrays: tuple[tuple[bytes, str], ...], limits: Thresholds
) -> tuple[list[Flag], float]:
    period, z, error = (np.frombuffer(content, kind) for content, kind in arrays)
    return _split_misfit(Curve(station, component, period, z, error), limits)


def _split_misfit(curve: Curve, limits: Thresholds) -> tuple[list[Flag], float]:
    """Split the misfit of the best layered earth into lone jumps and whole bands."""
    error = np.fmax(curve.error, _FLOOR)
    if error.size > 3:  # noise cannot exceed the curve's roughness, whatever the errors say
        error = np.minimum(error, max(2 * np.abs(np.diff(np.log(curve.z), 2)).max(), _FLOOR))
    residual = dplus_residual(curve.period, curve.z, error)
    if residual.size < _FEWEST_FOR_SCATTER:
        return _phase_slope(curve, residual, error, limits) or _sparse_slope(curve, error), np.nan
    jump = jumps_of(residual)
    # For complex Gaussian noise the median of |jump| is about 1.35 standard deviations.
    scatter = float(np.median(np.abs(jump))) / 1.35
    # Where errors are understated, scatter sets the bar, but never above a factor of e in ρa.
    bar = np.maximum(
        _SIGNIFICANT * error, max(limits.min_outlier, min(_SIGNIFICANT * scatter, 0.5))
    )
    # The fit itself has kinks where no layered earth comes near, so the data must jump too.
    own = jumps_of(np.log(curve.z / np.sqrt(1j / curve.period)))
    outlier = (np.minimum(np.abs(jump), np.abs(residual)) > bar) & (np.abs(own) > bar / 2)
    reasons = [
        f"Apparent resistivity is {np.expm1(2 * off.real):+.0%} and phase "
        f"{np.degrees(off.imag):+.0f}° off the trend of its neighbours, whereas induction varies "
        "smoothly with period"
        for off in jump[outlier]
    ]
    flags = flag_curve(curve.at(outlier), "outlier", reasons, True)
    curve, error = curve.at(~outlier), np.maximum(error[~outlier], scatter)
    if error.size >= 3:
        if outlier.any():
            residual = dplus_residual(curve.period, curve.z, error)
        flags += _phase_slope(curve, residual, error, limits)
    return flags, scatter


def jumps_of(values: Complex) -> Complex:
    """How far each value lies from the median of the four nearest others."""
    index = np.arange(values.size)
    window = np.clip(index - 2, 0, values.size - 5)[:, None] + np.arange(5)
    others = values[window[window != index[:, None]].reshape(-1, 4)]
    jumps: Complex = values - np.median(others.real, axis=1) - 1j * np.median(others.imag, axis=1)
    # At the ends the neighbours lie on one side, so a steady trend must not pass for a jump.
    for end, step in ((0, 1), (1, 1), (-1, -1), (-2, -1)):
        trend = 1.5 * values[end + step] - 0.5 * values[end + 3 * step]
        jumps[end] = min(jumps[end], values[end] - trend, key=abs)
    return jumps


def _phase_slope(curve: Curve, residual: Complex, error: Floats, limits: Thresholds) -> list[Flag]:
    """Flag the data in bands whose mean misfit is both significant and large enough to matter."""
    decades, index = np.log10(curve.period), np.arange(residual.size)
    near = (np.abs(decades - decades[:, None]) <= _BAND) | (np.abs(index - index[:, None]) <= 3)
    weights = near / error**2
    mean = np.abs(weights @ residual) / weights.sum(axis=1)
    band = mean > np.maximum(_SYSTEMATIC, _BAND_SIGNIFICANT / np.sqrt(weights.sum(axis=1)))
    size = np.abs(residual)
    flagged = band & (size > np.maximum(_SYSTEMATIC, error))
    severe = (np.minimum(size, mean) > np.radians(limits.max_phase_misfit)) & (size > 2 * error)
    reasons = [
        f"Phase disagrees with the slope of apparent resistivity: the nearest layered earth is "
        f"{np.degrees(off.imag):+.0f}° and {np.expm1(2 * off.real):+.0%} away"
        + ("" if gross else ", which 2D or 3D structure can explain")
        for off, gross in zip(-residual[flagged], severe[flagged], strict=True)
    ]
    return flag_curve(curve.at(flagged), "phase_slope", reasons, severe[flagged])


def _sparse_slope(curve: Curve, error: Floats) -> list[Flag]:
    """So few data fit some wild layered earth, so the slope itself is the better test.

    Phase is close to 45° × (1 − slope of log ρa against log period) (Weidelt 1972).
    """
    off = curve.phase - 45 * (1 - np.gradient(np.log(curve.rho), np.log(curve.period)))
    bar = np.maximum(_SPARSE_MISFIT, 2 * np.degrees(error))
    if not ((off > bar).all() or (off < -bar).all()):
        return []
    reasons = [
        f"Phase disagrees with the slope of apparent resistivity by {degrees:+.0f}°, as it does "
        "at every period"
        for degrees in off
    ]
    return flag_curve(curve, "phase_slope", reasons, False)

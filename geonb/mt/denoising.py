"""Replacing noise by the trend of neighbouring periods, with a record of each change."""

from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geonb.mt.curves import Mask
from geonb.mt.qc.near_field import near_field_onsets
from geonb.mt.sites import COLUMNS, MISSING, Complex, Floats, Site, Sites

Method = Literal["spikes", "smooth"]
FEWEST = 8  # data in a curve, for its scatter to be known
_NEIGHBOURS = 6
_GAP = 0.6  # decades; a datum with no neighbour this near on each side has no trend to be held to
_RAYLEIGH = np.sqrt(2 * np.log(2))  # the median size of complex noise, in standard deviations
_COLUMNS = {
    "station": object, "period": float, "component": object, "change": object, "size": float,
    "real_before": float, "imaginary_before": float, "real_after": float, "imaginary_after": float,
}  # fmt: skip


@dataclass(frozen=True)
class Denoised:
    sites: Sites
    changes: pd.DataFrame  # a row for each value that differs; impedances are in Ω
    passed_over: list[str]  # stations with too few data, or whose frame varies with period


def denoise(
    sites: Sites, method: Method = "spikes", threshold: float = 4.0, least: float = 0.15
) -> Denoised:
    """Replace the spikes of every element of Z and the tipper, and with "smooth" all the rest.

    A spike lies off the robust line through its six nearest neighbours by `threshold` times the
    curve's scatter, and by `least`: a share of the off-diagonal |Z|, or for the tipper a plain
    difference. It takes the value of a parabola through the sound neighbours, in log period, and
    twice its error or the scatter, whichever is larger. Smoothing fits the same parabola through
    a datum and its neighbours, and keeps the errors.

    Nothing is extrapolated, so the ends of a curve and of its gaps stay. So do skipped data and
    the near field of a transmitter, whose notch is no noise.
    """
    onsets, rows, done, passed_over = near_field_onsets(sites), [], [], []
    for site in sites:
        onset = min((each.period for each in onsets[site.name].values()), default=np.inf)
        values, errors = _elements(site.z, site.tipper), _elements(site.z_error, site.tipper_error)
        sound = site.without_skipped()
        usable = np.isfinite(_elements(sound.z, sound.tipper))
        usable &= ((site.period < onset) & ~site.padding)[:, None]
        usable[:, 1:3] &= values[:, 1:3] != 0
        frames = [site.rotation] * 4 + [site.tipper_frame] * 2
        judged = False
        for column in sorted(range(values.shape[1]), key=lambda column: column not in (1, 2)):
            at, frame = np.flatnonzero(usable[:, column]), frames[column]
            if at.size < FEWEST or (frame is not None and not np.ptp(frame[at]) < 1):
                continue
            judged, decades, old = True, np.log10(site.period[at]), values[at, column]
            unit = _unit(values, usable, column, np.log10(site.period))[at]
            level = np.log(old / unit) if column in (1, 2) else old / unit
            new, spikes, scatter = _cleaned(decades, level, method, threshold, least)
            changed = np.abs(new - level) > 1e-9
            after = np.where(changed, unit * (np.exp(new) if column in (1, 2) else new), old)
            size = np.abs(after if column in (1, 2) else unit)
            values[at, column] = after
            wider = 2 * np.fmax(errors[at, column], scatter * size)
            errors[at, column] = np.where(spikes, wider, errors[at, column])
            rows += [
                (
                    site.name, site.period[at[i]], COLUMNS[column],
                    "spike" if spikes[i] else "smoothed", abs(after[i] - old[i]) / size[i],
                    old[i].real, old[i].imag, after[i].real, after[i].imag,
                )
                for i in np.flatnonzero(changed)
            ]  # fmt: skip
        passed_over += [site.name] * (not judged)
        done.append(_with_elements(site, values, errors))
    changes = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    return Denoised(replace(sites, sites=tuple(done)), changes, passed_over)


def _elements(z: NDArray[Any], tipper: NDArray[Any] | None) -> NDArray[Any]:
    return np.hstack([z.reshape(-1, 4), *([] if tipper is None else [tipper])])


def _with_elements(site: Site, values: Complex, errors: Floats) -> Site:
    site = replace(site, z=values[:, :4].reshape(-1, 2, 2), z_error=errors[:, :4].reshape(-1, 2, 2))
    if site.tipper is None:
        return site
    return replace(site, tipper=values[:, 4:], tipper_error=errors[:, 4:])


def _unit(values: Complex, usable: Mask, column: int, decades: Floats) -> Complex:
    """What an element is divided by, so that it varies slowly and its noise is relative."""
    ones = np.ones(decades.size, dtype=complex)
    if column > 3:
        return ones
    if column in (1, 2):  # its usual direction, which keeps the phase from wrapping
        return np.asarray(
            ones * np.exp(1j * np.angle(np.sign(values[usable[:, column], column]).sum()))
        )
    # The off-diagonal element that shares its electric field, and has been cleaned already.
    partner = 1 if column == 0 else 2
    if not (rows := usable[:, partner]).any():
        return np.full(decades.size, MISSING)
    size = np.interp(decades, decades[rows], np.log(np.abs(values[rows, partner])))
    return np.asarray(ones * np.exp(size))


def _cleaned(
    decades: Floats, values: Complex, method: Method, threshold: float, least: float
) -> tuple[Complex, Mask, float]:
    """The curve's new values, which of them were spikes, and its scatter."""
    steps = np.diff(decades, prepend=-np.inf, append=np.inf)
    inner = (steps[:-1] <= _GAP) & (steps[1:] <= _GAP) & np.isfinite(values)
    spikes = np.zeros(values.size, dtype=bool)
    if not inner.any():
        return values, spikes, np.nan
    off = np.abs(values - _robust_lines(decades, values))
    scatter = float(np.median(off[inner])) / _RAYLEIGH
    bar = max(threshold * scatter, least)
    spikes = inner & (off > bar)
    # A line misses the crest of a real bend, and a parabola through the sound data does not.
    spikes &= np.abs(values - _parabolas(decades, values, ~spikes, spikes)) > bar
    replaced = inner if method == "smooth" else spikes
    # A spike at an end stays, but must not be spread to its neighbours.
    trusted = ~spikes & (inner | (off <= 2 * bar))
    return _parabolas(decades, values, trusted, replaced), spikes, scatter


def _robust_lines(decades: Floats, values: Complex) -> Complex:
    """Each value as its nearest others predict it, by the repeated median (Siegel 1982)."""
    index = np.arange(values.size)
    first = np.clip(index - _NEIGHBOURS // 2, 0, values.size - _NEIGHBOURS - 1)
    window = first[:, None] + np.arange(_NEIGHBOURS + 1)
    others = window[window != index[:, None]].reshape(-1, _NEIGHBOURS)
    x, y = decades[others] - decades[:, None], np.stack([values.real, values.imag])[:, others]
    a, b = (pair.reshape(_NEIGHBOURS, -1) for pair in np.nonzero(~np.eye(_NEIGHBOURS, dtype=bool)))
    run = np.where(x[:, a] == x[:, b], np.inf, x[:, a] - x[:, b])
    slope = np.median(np.median((y[..., a] - y[..., b]) / run, axis=-1), axis=-1)
    real, imaginary = np.median(y - slope[..., None] * x, axis=-1)
    return np.asarray(real + 1j * imaginary)


def _parabolas(decades: Floats, values: Complex, trusted: Mask, wanted: Mask) -> Complex:
    """`values`, with each `wanted` one from a fit to the three `trusted` on each side, and it."""
    fitted, good = values.copy(), np.flatnonzero(trusted)
    for row in np.flatnonzero(wanted):
        start, end = np.searchsorted(good, [row, row + 1])
        near = good[max(start - _NEIGHBOURS // 2, 0) : end + _NEIGHBOURS // 2]
        if near.size:
            both_sides = near.size > 3 and near[0] < row < near[-1]
            powers = np.vander(decades[near] - decades[row], 3 if both_sides else min(near.size, 2))
            fitted[row] = np.linalg.lstsq(powers, values[near])[0][-1]
    return fitted

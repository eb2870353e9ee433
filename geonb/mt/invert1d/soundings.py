"""One impedance curve per station, with the errors that the inversion uses."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from geonb.errors import GeonbError, suggest
from geonb.mt.csamt.response import Wire
from geonb.mt.csamt.transmitter import Transmitter
from geonb.mt.periods import within
from geonb.mt.sites import MU_0, Complex, Floats, Site

COMPONENTS = ("det", "xy", "yx")
LEAST_PERIODS = 3
_MOST_CANCELLATION = 5.0  # it is 1 over 1D and 2D structure, in the frame of strike
RHO, PHASE = "log10_apparent_resistivity", "phase"

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Sounding:
    """The data of one station within the period range, by rising period, rejected ones too."""

    station: str
    component: str  # "det", "xy" or "yx"
    latitude: float | None
    longitude: float | None
    period: Floats  # s
    z: Complex  # Ω; yx is negated, so a layered earth always has a phase between 0° and 90°
    relative_error: Floats  # standard error over |Z|, after the floor
    kept: Mask  # false where the datum was rejected
    floored: int  # how many of the kept errors the floor set
    notes: tuple[str, ...] = ()  # what was assumed
    problem: str = ""  # why the station cannot be inverted; empty if it can
    phase_error: Floats | None = None  # radians, where its floor is not that of `relative_error`
    wire: Wire | None = None  # the transmitter, as the station sees it; None for a plane wave

    @property
    def invertible(self) -> bool:
        return not self.problem

    @property
    def used(self) -> Mask:
        """Which periods the inversion fits: none, if the station cannot be inverted."""
        return self.kept & self.invertible

    @property
    def periods_used(self) -> int:
        return int(self.used.sum())

    @property
    def periods_available(self) -> int:
        return self.period.size

    @property
    def observed(self) -> Floats:
        """Shape (2, periods): log10 apparent resistivity, and phase in degrees."""
        return as_data(self.period, self.z)

    @property
    def error(self) -> Floats:
        """Standard errors of `observed`, to first order."""
        phase = self.relative_error if self.phase_error is None else self.phase_error
        return np.array([2 / np.log(10) * self.relative_error, np.degrees(phase)])


def as_data(period: Floats, z: Complex) -> Floats:
    """log10 apparent resistivity above phase in degrees, from impedances in Ω.

    Phases lie within 180° of 45°, so that no residual from a layered earth wraps round.
    """
    rho = np.abs(z) ** 2 * period / (2 * np.pi * MU_0)
    return np.array([np.log10(rho), 45 + np.angle(z * (1 - 1j), deg=True)])


def soundings_for(
    sites: Iterable[Site],
    *,
    component: str = "auto",
    error_floor: float = 0.05,
    phase_floor: float | None = None,
    period_range: tuple[float | None, float | None] = (None, None),
    original: Iterable[Site] | None = None,
    transmitter: Transmitter | None = None,
) -> list[Sounding]:
    """The curve to invert at each station, whether or not it can be inverted.

    `sites` holds NaN for rejected data; `original`, the same sites before the rejections, lets
    those be listed as unused. "auto" is the determinant, or else the off-diagonal with more
    data where the determinant has too few. `error_floor` is a share of |Z|; `phase_floor`, in
    radians, replaces it for phases. `period_range` is in s, inclusive, with None for an open end.
    With a `transmitter`, "auto" is the off-diagonal whose dipole is more parallel to its wire.
    """
    if component not in ("auto", *COMPONENTS):
        raise GeonbError(
            f"There is no component {component!r}", suggest(component, ["auto", *COMPONENTS])
        )
    if not 0 <= error_floor < np.inf:
        raise GeonbError(
            f"The error floor cannot be {error_floor}", "Give a fraction, such as 0.05"
        )
    low, high = period_range
    if low is not None and high is not None and low > high:
        raise GeonbError(
            f"The period range runs from {low:g} s down to {high:g} s", "Swap its ends"
        )
    before = {site.name: site for site in original or ()}
    if transmitter and component == "det":
        raise GeonbError("One transmitter gives no determinant", "Choose xy, yx or auto")
    floors = error_floor, error_floor if phase_floor is None else phase_floor

    def sounding(site: Site) -> Sounding:
        whole = before.get(site.name, site)
        asked = transmitter.component_for(whole) if transmitter and component == "auto" else None
        found = _sounding(site, whole, asked or component, floors, within(site.period, low, high))
        if not transmitter or found.problem:
            return found
        if isinstance(layout := transmitter.layout(whole, found.component), str):
            return replace(found, problem=layout)
        return replace(found, wire=layout[0], notes=(*found.notes, *layout[1]))

    return [sounding(site) for site in sites]


def _sounding(
    site: Site, original: Site, asked: str, floors: tuple[float, float], in_range: Mask
) -> Sounding:
    if not np.array_equal(site.frequency, original.frequency):
        raise ValueError(f"{site.name} has other frequencies than its original.")
    period = site.period
    component = "det" if asked == "auto" else asked
    z, error = impedance_curve(site, component)
    too_few = np.isfinite(z[in_range]).sum() < LEAST_PERIODS
    spoilt = (
        component == "det" and not too_few and _spoilt_by_diagonal(site.z[in_range], z[in_range])
    )
    if asked == "auto" and (too_few or spoilt):
        component = _fullest(site, original, in_range, ("xy", "yx") if spoilt else COMPONENTS)
        z, error = impedance_curve(site, component)
    kept = np.isfinite(z) & in_range
    if original is not site:
        z_before, error_before = impedance_curve(original, component)
        z, error = np.where(kept, z, z_before), np.where(kept, error, error_before)
    rows = np.flatnonzero(np.isfinite(z) & in_range)

    notes = []
    if spoilt:
        notes.append(
            f"{component} is used; a large diagonal, as under strong distortion, leaves the "
            "determinant meaningless, and any resistivity may be shifted"
        )
    elif asked == "auto" and component != "det":
        notes.append(f"only {component} is used, as too few periods have both xy and yx")
    if component == "det" and (bare := int((kept & ~np.isfinite(_diagonal_product(site))).sum())):
        notes.append(
            f"the diagonal is missing, and taken as zero, at {bare} of {kept.sum()} periods"
        )
    if unstated := int((kept & (error == 0)).sum()):
        notes.append(f"the file gives no error at {unstated} of {kept.sum()} periods")

    if not np.isfinite(z).any():
        problem = f"it has no {'pair of xy and yx' if asked == 'det' else component} impedance"
        problem = "it has no impedance" if asked == "auto" else problem
    elif not rows.size:
        problem = "it has no data within the period range"
    elif not kept.any():
        problem = "all its data are rejected"
    elif kept.sum() < LEAST_PERIODS:
        problem = f"only {kept.sum()} of its periods can be used, and {LEAST_PERIODS} are needed"
    elif unstated and not min(floors):
        problem = "some of its data have no error, and the error floor is zero"
    else:
        problem = ""
    return Sounding(
        site.name, component, site.latitude, site.longitude, period[rows], z[rows],
        np.maximum(error, floors[0])[rows], kept[rows], int((kept & (error < max(floors))).sum()),
        tuple(notes), problem, None if floors[0] == floors[1] else np.fmax(error, floors[1])[rows],
    )  # fmt: skip


def _spoilt_by_diagonal(z: Complex, root: Complex) -> bool:
    """Whether the diagonal typically cancels the determinant, or turns it out of its quadrant."""
    z, root = z[np.isfinite(root)], root[np.isfinite(root)]
    off_diagonal = -z[:, 0, 1] * z[:, 1, 0]
    products = np.abs(off_diagonal) + np.nan_to_num(np.abs(z[:, 0, 0] * z[:, 1, 1]))
    turned = (off_diagonal.imag > 0) & ((root**2).imag < 0)
    return bool(np.median(products / np.abs(root) ** 2) > _MOST_CANCELLATION or turned.mean() > 0.5)


def _fullest(site: Site, original: Site, in_range: Mask, choices: tuple[str, ...]) -> str:
    """The component with the most data left, or failing that the most that it ever had."""

    def count(source: Site, component: str) -> int:
        return int((np.isfinite(impedance_curve(source, component)[0]) & in_range).sum())

    return max(
        choices,
        key=lambda name: (
            count(site, name),
            count(original, name),
            np.isfinite(impedance_curve(original, name)[0]).any(),
        ),
    )


def _diagonal_product(site: Site) -> Complex:
    return site.z[:, 0, 0] * site.z[:, 1, 1]


def impedance_curve(site: Site, component: str) -> tuple[Complex, Floats]:
    """Impedance, NaN where missing or zero, and its relative error, zero where not given."""
    z, error = site.z, np.fmax(site.z_error, 0.0)
    xy, yx = (np.where(values == 0, np.nan, values) for values in (z[:, 0, 1], -z[:, 1, 0]))
    if component != "det":
        value, spread = (xy, error[:, 0, 1]) if component == "xy" else (yx, error[:, 1, 0])
        return value, spread / np.abs(value)
    diagonal = _diagonal_product(site)
    determinant = xy * yx + np.where(np.isnan(diagonal), 0, diagonal)
    determinant[determinant == 0] = np.nan
    # Each element's error enters the determinant through the element opposite it.
    terms = np.fmax(np.abs(z[:, ::-1, ::-1]), 0.0) * error
    terms[np.isnan(diagonal)] *= 1 - np.eye(2)
    spread = np.sqrt((terms**2).sum(axis=(1, 2)))
    # Of the two roots take the one nearer 45°; the principal root would turn 91° into -89°.
    root = np.sqrt(-1j * determinant) * np.sqrt(1j)
    return root, spread / (2 * np.abs(determinant))

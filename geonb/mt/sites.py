"""MT soundings and surveys.

x is north, y east and z down; angles run clockwise from north; the time factor is exp(+iωt).
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import overload

import numpy as np
from numpy.typing import NDArray

from geonb.earth.findings import Finding
from geonb.files.digests import digest_arrays, digest_json

Floats = NDArray[np.float64]
Complex = NDArray[np.complex128]
MU_0 = 4e-7 * np.pi


@dataclass(frozen=True, eq=False)
class Site:
    """One sounding, in the frame that its file stores, from high to low frequency."""

    name: str
    latitude: float | None  # degrees; None where the file gives none, or a placeholder
    longitude: float | None
    elevation: float | None  # m
    frequency: Floats  # (n,), Hz, falling
    z: Complex  # (n, 2, 2), Ω, NaN where missing
    z_error: Floats  # (n, 2, 2), standard error in Ω, NaN where not given
    tipper: Complex | None = None  # (n, 2), None where not recorded
    tipper_error: Floats | None = None
    rotation: Floats | None = None  # (n,), azimuth of the x axis of z; None where not stated
    tipper_rotation: Floats | None = None
    file: str = ""  # name of the source file, without its folder

    @property
    def period(self) -> Floats:
        return 1 / self.frequency

    @property
    def rho(self) -> Floats:
        """Apparent resistivity, (n, 2, 2), in Ω·m."""
        return np.abs(self.z) ** 2 / (2 * np.pi * MU_0 * self.frequency[:, None, None])

    @property
    def phase(self) -> Floats:
        """Impedance phase, (n, 2, 2), in degrees on (-180, 180], not folded."""
        return np.degrees(np.angle(self.z))


@dataclass(frozen=True, eq=False)
class Sites(Sequence[Site]):
    """A survey: a sequence of sites, also by name."""

    sites: tuple[Site, ...]
    findings: tuple[Finding, ...] = ()  # what reading had to say, unreadable files included

    def __len__(self) -> int:
        return len(self.sites)

    def __iter__(self) -> Iterator[Site]:
        return iter(self.sites)

    @property
    def names(self) -> list[str]:
        return [site.name for site in self.sites]

    def __getitem__(self, key):  # to be completed
        return self.sites[self.names.index(key) if isinstance(key, str) else key]

    def fingerprints(self) -> dict[str, str]:
        """A digest of each site's name and numbers. Approvals rest on it: never change it."""
        return {site.name: _fingerprint(site) for site in self.sites}


def _fingerprint(site: Site) -> str:
    parts = (
        site.latitude, site.longitude, site.elevation, site.frequency, site.z, site.z_error,
        site.tipper, site.tipper_error, site.rotation, site.tipper_rotation,
    )  # fmt: skip
    return digest_json([site.name, digest_arrays(*(np.nan if x is None else x for x in parts))])

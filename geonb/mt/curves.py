"""The off-diagonal impedances of a station, as sounding curves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geonb.mt.sites import MU_0, OFF_DIAGONAL, Complex, Floats, Site

Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Curve:
    """Zxy, or -Zyx, of one station where it is present: both have 45° over a half-space."""

    station: str
    component: str
    period: Floats  # s, rising
    z: Complex  # Ω
    error: Floats  # standard error as a share of |Z|; NaN where not given

    @property
    def rho(self) -> Floats:
        rho: Floats = np.abs(self.z) ** 2 * self.period / (2 * np.pi * MU_0)
        return rho

    @property
    def phase(self) -> Floats:
        return np.degrees(np.angle(self.z))

    def at(self, rows: Mask) -> "Curve":
        return Curve(
            self.station, self.component, self.period[rows], self.z[rows], self.error[rows]
        )


def folded(site: Site, component: str) -> Complex:
    """Zxy, or -Zyx, at every frequency."""
    z = site.z[:, *OFF_DIAGONAL[component]]
    return z if component == "xy" else -z


def curves(site: Site) -> list[Curve]:
    """A curve for each off-diagonal component that holds data."""
    found = []
    for name, (i, j) in OFF_DIAGONAL.items():
        z = folded(site, name)
        if (rows := np.abs(z) > 0).any():
            error = site.z_error[rows, i, j] / np.abs(z[rows])
            found.append(Curve(site.name, name, site.period[rows], z[rows], error))
    return found

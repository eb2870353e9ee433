"""What the checks work on, and what they give back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from geonb.mt.sites import MU_0, OFF_DIAGONAL, Complex, Floats, Site

Mask = NDArray[np.bool_]

# Every code that a datum can carry, with its title. Of several reasons, the first is the cause.
CODES = {
    "missing": "Missing",
    "misplaced_station": "Misplaced station",
    "repeated_station": "Repeated station",
    "near_field": "Near field",
    "large_error": "Large error",
    "out_of_quadrant": "Phase out of quadrant",
    "outlier": "Outlier",
    "phase_slope": "Phase against slope",
    "wrong_units": "Wrong units",
    "time_sign": "Opposite time sign",
    "reversed_polarity": "Reversed polarity",
}


class Flag(NamedTuple):
    """One reason to doubt one off-diagonal impedance: a row of the flags table."""

    station: str
    period: float  # s
    component: str
    code: str
    reason: str
    rejected: bool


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
        return np.abs(self.z) ** 2 * self.period / (2 * np.pi * MU_0)

    @property
    def phase(self) -> Floats:
        return np.degrees(np.angle(self.z))

    def at(self, rows: Mask) -> "Curve":
        return Curve(
            self.station, self.component, self.period[rows], self.z[rows], self.error[rows]
        )

    def flags(self, code: str, reasons: Sequence[str] | str, rejected: Mask | bool) -> list[Flag]:
        """A flag for each datum of the curve."""
        size = self.period.size
        texts = [reasons] * size if isinstance(reasons, str) else reasons
        rows = zip(
            self.period.tolist(), texts, np.broadcast_to(rejected, size).tolist(), strict=True
        )
        return [Flag(self.station, period, self.component, code, *rest) for period, *rest in rows]


def curves(site: Site) -> list[Curve]:
    """A curve for each off-diagonal component that holds data."""
    found = []
    for name, (i, j) in OFF_DIAGONAL.items():
        z = site.z[:, i, j] if name == "xy" else -site.z[:, i, j]
        if (rows := np.abs(z) > 0).any():
            error = site.z_error[rows, i, j] / np.abs(z[rows])
            found.append(Curve(site.name, name, site.period[rows], z[rows], error))
    return found


def flag_station(site: Site, code: str, reason: str, rejected: bool) -> list[Flag]:
    """The same flag on every datum of a station."""
    return [flag for curve in curves(site) for flag in curve.flags(code, reason, rejected)]

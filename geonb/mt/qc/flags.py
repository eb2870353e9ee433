"""The reasons for which a datum can be flagged."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from geonb.mt.curves import Curve, Mask, curves
from geonb.mt.sites import Site

# Every code that a datum can carry, with its title. Of several reasons, the first is the cause.
CODES = {
    "missing": "Missing",
    "misplaced_station": "Misplaced station",
    "repeated_station": "Repeated station",
    "skipped_in_file": "Skipped in the file",
    "near_field": "Near field",
    "large_error": "Large error",
    "out_of_quadrant": "Phase out of quadrant",
    "outlier": "Outlier",
    "phase_slope": "Phase against slope",
    "wrong_units": "Wrong units",
    "time_sign": "Opposite time sign",
    "reversed_polarity": "Reversed polarity",
}
SKIPPED = "The file marks it as skipped"
WHOLE_STATION = ("misplaced_station", "repeated_station")
CORRECTED = ("wrong_units", "time_sign", "reversed_polarity")


class Flag(NamedTuple):
    """One reason to doubt one off-diagonal impedance: a row of the flags table."""

    station: str
    period: float  # s
    component: str
    code: str
    reason: str
    rejected: bool


def flag_curve(
    curve: Curve, code: str, reasons: Sequence[str] | str, rejected: Mask | bool
) -> list[Flag]:
    """A flag for each datum of the curve."""
    size = curve.period.size
    texts = [reasons] * size if isinstance(reasons, str) else reasons
    rows = zip(curve.period.tolist(), texts, np.broadcast_to(rejected, size).tolist(), strict=True)
    return [
        Flag(curve.station, period, curve.component, code, why, out) for period, why, out in rows
    ]


def flag_station(site: Site, code: str, reason: str, rejected: bool) -> list[Flag]:
    """The same flag on every datum of a station."""
    return [flag for curve in curves(site) for flag in flag_curve(curve, code, reason, rejected)]


def flags_table(flags: Iterable[Flag]) -> pd.DataFrame:
    table = pd.DataFrame(list(flags), columns=list(Flag._fields))
    return table.astype({"period": float, "rejected": bool})

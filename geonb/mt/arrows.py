"""Induction arrows, from the tipper."""

from typing import Literal

import numpy as np
import pandas as pd

from geonb.mt.rotation import rotate_site
from geonb.mt.sites import Sites

Convention = Literal["parkinson", "wiese"]
MEANING = {
    "parkinson": "Parkinson convention: real arrows point towards conductors",
    "wiese": "Wiese convention: real arrows point away from conductors",
}
LEAST_TIPPER = 0.05  # a tilt of the vertical coil by 3° gives as much
_COLUMNS = [
    "station", "period", "real_length", "real_azimuth", "imaginary_length", "imaginary_azimuth",
    "error", "significant",
]  # fmt: skip


def arrow_table(sites: Sites, convention: Convention = "parkinson") -> pd.DataFrame:
    """One row for each complete tipper: period in s, and azimuths in degrees from north.

    With Hz = Tx Hx + Ty Hy and z down, Wiese's (1962) arrow is (Tx, Ty), and Parkinson's (1959)
    is its reverse. Imaginary arrows are reversed with the real ones, and assume exp(+iωt).
    `error` is the standard error of one component, NaN if not given. A real arrow is
    `significant` when it is longer than 0.05 and than three errors. A tipper of exactly zero
    stands for one that was not recorded, and has no row.
    """
    tables = []
    for site in (rotate_site(site, 0.0) for site in sites if site.tipper is not None):
        assert site.tipper is not None and site.tipper_error is not None
        rows = (np.abs(site.tipper).sum(axis=1) > 0) & ~site.padding
        tipper = site.tipper[rows] * (-1 if convention == "parkinson" else 1)
        real, imaginary = tipper.real @ [1, 1j], tipper.imag @ [1, 1j]
        error = np.sqrt(np.mean(site.tipper_error[rows] ** 2, axis=1))
        columns = (
            site.name, site.period[rows],
            np.abs(real), np.angle(real, deg=True) % 360,
            np.abs(imaginary), np.angle(imaginary, deg=True) % 360,
            error, np.abs(real) > np.fmax(LEAST_TIPPER, 3 * error),
        )  # fmt: skip
        if rows.any():
            tables.append(pd.DataFrame(dict(zip(_COLUMNS, columns, strict=True))))
    if not tables:
        kinds = dict.fromkeys(_COLUMNS[1:-1], float) | {"significant": bool}
        return pd.DataFrame(columns=_COLUMNS).astype(kinds)
    return pd.concat(tables, ignore_index=True)


def arrow_summary(arrows: pd.DataFrame) -> pd.DataFrame:
    """For each station of an `arrow_table`, its median real length and usual real azimuth.

    The azimuth is the mean direction of the significant arrows, and NaN if there is none.
    `agreement` is 1 where they are parallel, and near 0 where they turn or reverse with period.
    """
    rows = []
    for station, own in arrows.groupby("station", sort=False):
        azimuths = own["real_azimuth"][own["significant"]].to_numpy()
        mean = np.exp(1j * np.radians(azimuths)).mean() if azimuths.size else np.nan
        usual = own["real_length"].median(), np.angle(mean, deg=True) % 360, abs(mean)
        rows.append((station, len(own), azimuths.size, *usual))
    columns = ["station", "arrows", "significant", "real_length", "real_azimuth", "agreement"]
    return pd.DataFrame(rows, columns=columns)

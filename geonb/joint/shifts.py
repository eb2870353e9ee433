"""From the shift of a station's determinant to those of its two dipoles."""

import numpy as np

from geonb.files.documents import Json
from geonb.mt.curves import folded
from geonb.mt.invert1d.soundings import Sounding
from geonb.mt.shift_trend import BAND
from geonb.mt.sites import Site

COLUMNS = ["station", "component", "factor", "error", "source", "phase_offset"]


def dipole_shifts(site: Site, curve: Sounding, factor: float, error: float) -> list[Json]:
    """Rows that `shift_factors` takes, each with the standard `error` of its log factor.

    The determinant's factor is the geometric mean of those of xy and yx. Their ratio is that of
    the two curves over the shortest decade used, where a layered earth would make them equal.
    `phase_offset` is the one's phase less the other's there, which a static shift leaves at zero.
    """
    row = {"station": site.name, "factor": factor, "error": error, "phase_offset": np.nan}
    if curve.component != "det":
        return [row | {"component": curve.component}]
    periods = curve.period[curve.used]
    rows = np.isin(site.period, periods[periods <= BAND * periods[0]])
    xy, yx = folded(site, "xy")[rows], folded(site, "yx")[rows]
    ratios = np.log(xy[np.abs(xy * yx) > 0] / yx[np.abs(xy * yx) > 0])
    if not ratios.size:
        return [row | {"component": ""}]
    split, turn = float(np.median(ratios.real)), float(np.degrees(np.median(ratios.imag)))
    # A median of n values scatters √(π / 2n) times as much as one of them.
    scatter = ratios.real.std(ddof=1) if ratios.size > 1 else 2 * curve.relative_error[0]
    row["error"] = float(np.hypot(error, scatter * np.sqrt(np.pi / (2 * ratios.size))))
    return [
        row
        | {"component": name, "factor": factor * np.exp(way * split), "phase_offset": way * turn}
        for name, way in (("xy", 1), ("yx", -1))
    ]

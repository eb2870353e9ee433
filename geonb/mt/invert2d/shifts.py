"""Static shifts as unknowns of the inversion, and what holds them where the data cannot."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from geonb.earth.mesh import usual_spacing
from geonb.mt.curves import Curve
from geonb.mt.invert1d.soundings import RHO
from geonb.mt.invert2d.profile import Profile
from geonb.mt.shift_trend import shifts_from_trend
from geonb.mt.sites import MU_0, Floats
from geonb.mt.static_shift import phase_offsets

_OWN_COST, _BROAD_COST = 20.0, 60.0  # as contrasts across the side of a square cell
_BROAD = 1.5  # station spacings


class FreeShifts:
    """A shift for each resistivity curve of the `stations`. `curves` names them.

    Scaling resistivities by s, depths by √s and shifts by 1/s hardly changes the data
    (deGroot-Hedlin 1991), and that holds for any stretch of the line. Left free, shifts would
    take up whatever made the section smoother. So each parameter is the departure of a log shift
    from the spatial filter's value, and costs like roughness, most of all when its neighbours
    share it. The solver lowers the weight of that cost only as far as the data demand.
    """

    def __init__(self, profile: Profile, stations: Sequence[str]) -> None:
        data, used = profile.data, profile.used
        free = used[(used["quantity"] == RHO) & used["station"].isin(stations)]
        self.curves = free[["station", "component"]].drop_duplicates().reset_index(drop=True)
        keys = pd.MultiIndex.from_frame(data[["station", "component"]])
        column = pd.MultiIndex.from_frame(self.curves).get_indexer(keys)
        rows = np.flatnonzero((column >= 0) & (data["quantity"] == RHO))
        # How each row of the data changes with each log shift.
        self.effect = csr_array(
            (np.full(rows.size, 1 / np.log(10)), (rows, column[rows])),
            shape=(len(data), len(self.curves)),
        )
        self._profile, self._stations = profile, stations
        # `phase_offset` is each curve's phase less its neighbours', which a shift leaves at zero.
        self.filtered, self.phase_offset = self._filtered() if len(self) else np.empty((2, 0))

    def __len__(self) -> int:
        return len(self.curves)

    def cost(self) -> csr_array:
        """The rows that the departures add to the roughness operator."""
        position, own = self._profile.position, self._position(list(self.curves["station"]))
        near = np.exp(-0.5 * ((own[:, None] - own) / (_BROAD * usual_spacing(position))) ** 2)
        near[near < 0.01] = 0.0
        broad = _BROAD_COST * near / near.sum(axis=1, keepdims=True)
        return csr_array(np.vstack([_OWN_COST * np.eye(own.size), broad]))

    def _filtered(self) -> Floats:
        curves = list(_curves(self._profile))
        places = self._position([curve.station for curve in curves]).astype(complex)
        seen = shifts_from_trend(curves, places)
        # The other stations have been corrected with known factors, and so set the level.
        known = np.array([curve.station not in self._stations for curve in curves])
        level = np.median(seen[known]) if known.any() else 0.0
        return np.array([seen - level, phase_offsets(curves, places)])[:, ~known]

    def _position(self, stations: Sequence[str]) -> Floats:
        names = self._profile.sites.names
        return self._profile.position[[names.index(name) for name in stations]]


def _curves(profile: Profile) -> Iterator[Curve]:
    """Those that are fitted, from their shortest periods, where buried bodies bend them least."""
    modes, keys = profile.used[profile.used["component"] != "tipper"], ["station", "component"]
    shorter = dict(iter(profile.shorter.groupby(keys)))
    for (station, mode), fitted in modes.groupby(keys, sort=False):
        rows = pd.concat([shorter.get((station, mode)), fitted])
        is_rho = rows["quantity"] == RHO
        period, log_rho = rows.loc[is_rho, ["period", "observed"]].to_numpy().T
        size = np.sqrt(10**log_rho * 2 * np.pi * MU_0 / period)
        z = size * np.exp(1j * np.radians(rows.loc[~is_rho, "observed"].to_numpy()))
        yield Curve(str(station), str(mode), period, z, np.full(size.size, np.nan))

"""The stations of a survey that a quasi-3D inversion can use, and what their tensors say."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geonb.display.words import count, listing
from geonb.earth.georeference import north_east
from geonb.earth.line import locate_line
from geonb.errors import GeonbError
from geonb.mt.dimensionality import dimension_shares, tensor_table
from geonb.mt.invert1d.grid import invertible
from geonb.mt.invert1d.soundings import Sounding
from geonb.mt.invert2d.meshing import elevations
from geonb.mt.quasi3d.neighbours import Triangulation
from geonb.mt.sites import Floats, Sites

MOST_STATIONS = 1000
LEAST_SHARE = 0.2  # of a station's tensors, from which it is called 3D, or else 2D
NO_PLACE, FAR = "it has no position", "it lies far from all the others"
_LEAST_TENSORS = 2
_RUN = 3  # tensors in a row, which mark where a station turns 3D


@dataclass(frozen=True, eq=False)
class Area:
    """Arrays and tables follow `soundings`, all of which can be inverted."""

    soundings: list[Sounding]
    mesh: Triangulation  # in m north and east of the survey's middle
    elevation: Floats  # m, NaN where unknown
    dimensions: pd.DataFrame  # as `station_dimensions` gives it
    unplaced: dict[str, str]  # why each other station that has data was left out

    @property
    def names(self) -> list[str]:
        return [each.station for each in self.soundings]

    @property
    def three_d(self) -> NDArray[np.bool_]:
        return np.asarray(self.dimensions["dimension"] == "3D")

    def only(self, which: NDArray[np.bool_]) -> "Area":
        return replace(
            self,
            soundings=[each for each, kept in zip(self.soundings, which, strict=True) if kept],
            mesh=Triangulation(self.mesh.points[which]),
            elevation=self.elevation[which],
            dimensions=self.dimensions[which].reset_index(drop=True),
        )


def area_of(soundings: Sequence[Sounding], sites: Sites) -> Area:
    """`sites` holds the soundings' tensors. Raises GeonbError unless the stations cover an area."""
    usable = invertible(soundings)
    if len(usable) > MOST_STATIONS:
        raise GeonbError(
            f"A quasi-3D inversion takes at most {MOST_STATIONS:,} stations, not {len(usable):,}",
            "Invert the survey in overlapping parts, chosen by stations, or use dim 1",
        )
    if len(usable) < 3:
        raise GeonbError(
            f"A quasi-3D volume needs three stations or more that cover an area, not {len(usable)}",
            "Name the folder of the whole survey, or use dim 1",
        )
    latitude, longitude = np.array([(s.latitude, s.longitude) for s in usable], dtype=float).T
    line = locate_line(latitude, longitude)
    if not line.located:
        raise GeonbError(
            "A quasi-3D inversion needs the stations' positions, and these have none that differ",
            "Give a table as positions, or use dim 1",
        )
    kept = line.placed & ~line.stray
    unplaced = {
        each.station: FAR if stray else NO_PLACE
        for each, is_kept, stray in zip(usable, kept, line.stray, strict=True)
        if not is_kept
    }
    usable = [each for each in usable if each.station not in unplaced]
    if (mesh := Triangulation(_places(latitude[kept], longitude[kept]))).is_line:
        lacking = f" ({listing(list(unplaced), 3)} could not be placed)" * bool(unplaced)
        raise GeonbError(
            f"The {count(len(usable), 'station')} lie along one line{lacking}, so a quasi-3D "
            "volume would be invented on either side of it",
            "Use dim 2 for a section, or dim 1. For a true 3D inversion, run the modem workflow",
        )
    own = Sites(tuple(sites[each.station] for each in usable))
    return Area(usable, mesh, elevations(own), station_dimensions(own, usable), unplaced)


def station_dimensions(sites: Sites, soundings: Sequence[Sounding]) -> pd.DataFrame:
    """What the phase tensors at the inverted periods say of each station.

    `dimension` is "3D" if a fifth of them, and at least two, say so; else "2D" if as many are not
    1D; and "unknown" without full tensors. `period_3d` begins a 3D station's first run of three.
    """
    tensors = tensor_table(sites)
    used = [(each.station, period) for each in soundings for period in each.period[each.used]]
    tensors = tensors[pd.MultiIndex.from_frame(tensors[["station", "period"]]).isin(used)]
    table = dimension_shares(tensors).set_index("station").reindex(sites.names)
    least = np.maximum(LEAST_SHARE, _LEAST_TENSORS / table["tensors"]) - 1e-9
    tests = [~(table["tensors"] >= _LEAST_TENSORS), table["share_3d"] >= least]
    tests.append(1 - table["share_1d"] >= least)
    table["dimension"] = np.select(tests, ["unknown", "3D", "2D"], "1D").astype(object)
    onsets = {name: _onset(own) for name, own in tensors.groupby("station")}
    table["period_3d"] = pd.Series(onsets, dtype=float).where(table["dimension"] == "3D")
    return table[["dimension", "share_3d", "period_3d"]].reset_index()


def _onset(tensors: pd.DataFrame) -> float:
    period, is_3d = tensors["period"].to_numpy(), (tensors["dimension"] == "3D").to_numpy()
    runs = np.convolve(is_3d, np.ones(_RUN))[_RUN - 1 :] * is_3d
    return float(period[runs.argmax()])


def _places(latitude: Floats, longitude: Floats) -> Floats:
    rough = north_east(latitude, longitude, (latitude[0], longitude[0]))
    middle = int(np.abs(rough - rough.mean()).argmin())
    local = north_east(latitude, longitude, (latitude[middle], longitude[middle]))
    points = np.column_stack([local.real, local.imag])
    return np.asarray(points - (points.min(axis=0) + points.max(axis=0)) / 2)

"""A model's own axes as places on the earth."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geonb.earth.grids import map_system
from geonb.earth.line import Floats, Line, locate_line

if TYPE_CHECKING:
    from pyproj import CRS

NO_SYSTEM = "none: the stations have no geographic positions"


@dataclass(frozen=True)
class Georeference:
    """Horizontal axes in m, `along` and `across` (to its right), tied to a point on WGS84.

    The tie is azimuthal equidistant, as in `locate_line`.
    """

    latitude: float
    longitude: float
    at: complex  # along + i across of that point
    azimuth: float  # of `along` there, degrees clockwise from north
    system: "CRS"  # of eastings and northings

    def locate(self, along: ArrayLike, across: ArrayLike = 0.0) -> dict[str, Floats]:
        """Easting, northing, latitude and longitude by name, in the shape of the input."""
        from pyproj import Geod, Transformer

        step = np.asarray(along, float) + 1j * np.asarray(across, float) - self.at
        flat = step.ravel()
        longitude, latitude, _ = Geod(ellps="WGS84").fwd(
            [self.longitude] * flat.size,
            [self.latitude] * flat.size,
            (self.azimuth + np.degrees(np.angle(flat))).tolist(),
            np.abs(flat).tolist(),
        )
        to_map = Transformer.from_crs("EPSG:4326", self.system, always_xy=True)
        values = (*to_map.transform(longitude, latitude), latitude, longitude)
        names = ("easting", "northing", "latitude", "longitude")
        return {name: np.reshape(v, step.shape) for name, v in zip(names, values, strict=True)}

    def place(self, latitude: ArrayLike, longitude: ArrayLike) -> tuple[Floats, Floats]:
        """The reverse of `locate`: along and across, in the broadcast shape of the degrees."""
        north, east = np.broadcast_arrays(np.asarray(latitude, float), np.asarray(longitude, float))
        step = north_east(north.ravel(), east.ravel(), (self.latitude, self.longitude))
        local = (self.at + step * np.exp(-1j * np.radians(self.azimuth))).reshape(north.shape)
        return local.real, local.imag

    def degrees(self, easting: ArrayLike, northing: ArrayLike) -> tuple[Floats, Floats]:
        """The latitude and longitude of places on the map."""
        from pyproj import Transformer

        east, north = np.broadcast_arrays(easting, northing)
        to_degrees = Transformer.from_crs(self.system, "EPSG:4326", always_xy=True)
        longitude, latitude = to_degrees.transform(east.ravel().tolist(), north.ravel().tolist())
        return np.reshape(latitude, east.shape), np.reshape(longitude, east.shape)


def georeference(
    latitude: Floats, longitude: Floats, along: Floats, across: Floats, crs: str | None
) -> Georeference | None:
    """The shift and turn that best carry stations' model coordinates to their positions.

    None if no station has both. With one position, `along` is taken to point north.
    """
    known = np.isfinite(latitude + longitude + along + across)
    if not known.any():
        return None
    latitude, longitude = latitude[known], longitude[known]
    local = along[known] + 1j * across[known]
    middle = int(np.abs(local - local.mean()).argmin())
    centre = float(latitude[middle]), float(longitude[middle])
    true = north_east(latitude, longitude, centre)
    turn = np.angle(np.sum((true - true.mean()) * np.conj(local - local.mean())))
    at = local.mean() - true.mean() * np.exp(-1j * turn)
    return Georeference(*centre, complex(at), float(np.degrees(turn)), map_system(crs, *centre))


def mapped_line(
    distance: Floats, offset: Floats, grid: Floats, crs: str | None
) -> tuple[Floats, Floats, Line]:
    """The latitude and longitude of sensors at rising `distance`, and their line.

    `grid` has their eastings and northings. Without those or a `crs`, the degrees are NaN.
    """
    latitude, longitude = np.full((2, distance.size), np.nan)
    azimuth, known = None, np.isfinite(grid).all(axis=1)
    if crs and known.any():
        from pyproj import Transformer

        to_degrees = Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
        longitude[known], latitude[known] = to_degrees.transform(*grid[known].T)
        mapped = locate_line(latitude[known], longitude[known])
        azimuth = ((mapped.azimuth or 0) + 180 * (mapped.distance[-1] < mapped.distance[0])) % 360
    stray = np.zeros(distance.size, dtype=bool)
    return latitude, longitude, Line(distance, offset, azimuth, True, True, stray)


def north_east(
    latitude: Floats, longitude: Floats, centre: tuple[float, float]
) -> NDArray[np.complex128]:
    """North + i east in m, azimuthal equidistant about `centre` (latitude, longitude)."""
    from pyproj import Geod

    north, east = ([value] * latitude.size for value in centre)
    bearing, _, length = Geod(ellps="WGS84").inv(east, north, longitude.tolist(), latitude.tolist())
    return np.asarray(np.array(length) * np.exp(1j * np.radians(bearing)))


def locate(tie: Georeference | None, along: ArrayLike, across: ArrayLike) -> dict[str, Floats]:
    """As `Georeference.locate`, with NaN throughout where there is no tie."""
    if tie is not None:
        return tie.locate(along, across)
    unknown = np.full(np.broadcast(along, across).shape, np.nan)
    return dict.fromkeys(("easting", "northing", "latitude", "longitude"), unknown)


def system_name(tie: Georeference | None) -> str:
    """Such as "EPSG:32754", or the system's definition if it has no code."""
    return tie.system.to_string() if tie else NO_SYSTEM

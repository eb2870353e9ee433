"""Coordinate systems, and places on their grids as WGS84 degrees."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from geonb.earth.positions import Place
from geonb.errors import GeonbError
from geonb.files.documents import Json

if TYPE_CHECKING:
    from pyproj import CRS

_BEYOND_ZONE = 3.0  # degrees; surveys often run on into the next zone


def coordinate_system(name: str) -> "CRS":
    """What pyproj knows by this name, or a WGS84 zone written as "UTM 49N"."""
    from pyproj import CRS, Transformer
    from pyproj.exceptions import ProjError

    if zone := re.fullmatch(r"utm[ _]?(?:zone ?)?(\d\d?) ?(n|s|north|south)", name.strip().lower()):
        if zone[2] == "s":  # a GPS shows 32° to 40° north as band S
            raise GeonbError(
                f"{name!r} may be south or north", f"Write UTM {zone[1]} south, or north"
            )
        name = f"EPSG:{(32600 if zone[2][0] == 'n' else 32700) + int(zone[1])}"
    remedy = 'Give an EPSG code, such as EPSG:32649, or a zone, such as "UTM 49N"'
    try:
        system = CRS.from_user_input(name)
        Transformer.from_crs(system, "EPSG:4326")
    except ProjError as error:
        raise GeonbError(
            f"{name[:60]!r} is not a coordinate system of the earth", remedy
        ) from error
    if not (system.is_projected or system.is_geographic) or (zone and not 0 < int(zone[1]) <= 60):
        raise GeonbError(f"{system.name} does not give places on a map", remedy)
    return system


def map_system(crs: str | None, latitude: float, longitude: float) -> "CRS":
    """`crs` if it is projected, and otherwise the WGS84 UTM zone of this place."""
    if crs is not None and (system := coordinate_system(crs)).is_projected:
        return system
    zone = int((longitude + 180) % 360 // 6) + 1
    return coordinate_system(f"UTM {zone} {'north' if latitude >= 0 else 'south'}")


def in_degrees(
    places: Sequence[Place], crs: str | None
) -> tuple[list[Place], dict[str, tuple[str, str]]]:
    """The places with WGS84 latitudes and longitudes, and any doubts: message and remedy, by code.

    Degrees in the table come before its grid, and are WGS84 unless `crs` is geographic. With no
    `crs`, places that have only a grid position stay as they are.
    """
    if crs is None:
        return list(places), {}
    system = coordinate_system(crs)
    given = {
        index: (p.easting, p.northing) if p.latitude is None else (p.longitude, p.latitude)
        for index, p in enumerate(places)
        if p.latitude is None or system.is_geographic
    }
    x, y = np.array(list(given.values()), dtype=float).reshape(-1, 2).T
    doubts = {}
    if not given:
        message = f"The table's degrees are used as WGS84, and {system.name} is not."
        doubts["unused_crs"] = message, "To use its grid, remove the degrees."
    if (found := _transformed(system, x, y)) is None:
        if (found := _transformed(system, y, x)) is None:
            raise GeonbError(
                f"The positions, such as ({x[0]:.10g}, {y[0]:.10g}), lie outside the area of "
                f"{system.name}",
                "Check the coordinate system, its zone and the table's units",
            )
        message = f"Easting and northing are swapped, as only then do they lie in {system.name}."
        doubts["swapped_axes"] = message, "Check the map, and correct the headings."
    moved = dict(zip(given, found, strict=True))
    return [replace(p, **moved.get(index, {})) for index, p in enumerate(places)], doubts


def _transformed(system: "CRS", x: Any, y: Any) -> list[Json] | None:
    """None if a point lies well outside the area for which the system is meant."""
    from pyproj import Transformer

    transformer = Transformer.from_crs(system, "EPSG:4326", always_xy=True)
    longitude, latitude = map(np.asarray, transformer.transform(x.tolist(), y.tolist()))
    west, south, east, north = system.area_of_use.bounds if system.area_of_use else (0, -90, 0, 90)
    inside = (np.abs(latitude) <= 90) & (np.abs(longitude) <= 360)
    if system.utm_zone:  # or degrees, and a local grid from 0, would pass for the zone's edge
        inside &= np.abs(x - 500_000) < 450_000
    if inside.all():
        width = ((east - west) % 360 or 360) + 2 * _BEYOND_ZONE
        inside = (longitude - west + _BEYOND_ZONE) % 360 <= width
        inside &= (latitude >= south - _BEYOND_ZONE) & (latitude <= north + _BEYOND_ZONE)
    pairs = zip(latitude.tolist(), longitude.tolist(), strict=True)
    return [{"latitude": a, "longitude": b} for a, b in pairs] if inside.all() else None

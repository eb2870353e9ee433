"""A grounded wire's place on the map, and how each station sees it."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from geonb.display import words
from geonb.earth.grids import in_degrees
from geonb.earth.positions import Place
from geonb.errors import GeonbError
from geonb.mt.csamt.response import Wire
from geonb.mt.sites import Site

_FORM = "Give latitude,longitude,latitude,longitude, or with crs easting,northing,easting,northing"
_LENGTHS = (1.0, 100_000.0)  # m
_FURTHEST = 200_000.0  # m; beyond this the ionosphere carries the field
_NEAREST = 0.1  # wire lengths; nearer, the route of the wire and its electrodes' size matter
_WEAK = 0.25  # of the far field broadside


def wire_ends(value: Any) -> tuple[float, ...]:
    """Four numbers, from text or from two pairs."""
    try:
        cells = re.split(r"[\s,;:()\[\]]+|\bto\b", value) if isinstance(value, str) else None
        numbers = np.array(value if cells is None else list(filter(None, cells)), float).ravel()
    except (TypeError, ValueError):
        numbers = np.empty(0)
    if numbers.size != 4 or not np.isfinite(numbers).all():
        raise ValueError("it takes four numbers, two for each end of the wire")
    return tuple(numbers.tolist())


@dataclass(frozen=True)
class Transmitter:
    """A straight wire that is grounded at both ends, each a WGS84 latitude and longitude."""

    ends: tuple[tuple[float, float], ...]

    @classmethod
    def at(cls, value: Any, crs: str | None = None) -> "Transmitter":
        """Numbers that can be degrees are. Any others are eastings and northings in `crs`."""
        pairs = np.reshape(wire_ends(value), (2, 2)).tolist()
        if (np.abs(pairs) <= 360).all():
            if max(abs(latitude) for latitude, _ in pairs) > 90:
                raise GeonbError("A latitude of the transmitter is beyond 90°", _FORM)
            places = [Place("", latitude, longitude) for latitude, longitude in pairs]
        elif crs is None:
            raise GeonbError("The transmitter's ends are not degrees, and there is no crs", _FORM)
        else:
            places = [Place("", None, None, easting=x, northing=y) for x, y in pairs]
        places, doubts = in_degrees(places, crs)
        if "swapped_axes" in doubts:
            raise GeonbError("The transmitter's eastings and northings are swapped", _FORM)
        found = cls(tuple((p.latitude or 0.0, p.longitude or 0.0) for p in places))
        if not _LENGTHS[0] <= (length := found.seen_from(*found.ends[0]).length) <= _LENGTHS[1]:
            raise GeonbError(f"The transmitter's wire would be {words.length(length)} long", _FORM)
        return found

    def seen_from(self, latitude: float, longitude: float, azimuth: float = 0.0) -> Wire:
        """The wire from a place, with x at `azimuth` degrees clockwise from north."""
        from pyproj import Geod

        lines = (Geod(ellps="WGS84").inv(longitude, latitude, *end[::-1]) for end in self.ends)
        return Wire(*(far * np.exp(1j * np.radians(turn - azimuth)) for turn, _, far in lines))

    def component_for(self, site: Site) -> str:
        """The off-diagonal that a station holds, or of two, that whose dipole is more parallel."""
        if len(site.components) < 2 or site.latitude is None:
            return (*site.components, "xy")[0]
        frame = 0.0 if site.rotation is None else float(np.nan_to_num(site.rotation[0]))
        direction = self.seen_from(site.latitude, site.longitude or 0.0, frame).direction
        return "xy" if abs(direction.real) >= abs(direction.imag) else "yx"

    def layout(self, site: Site, component: str) -> tuple[Wire, list[str]] | str:
        """The wire as this component's dipole sees it, and what is assumed; or why it has none."""
        if site.latitude is None:
            return "it has no position, so its distance from the transmitter is unknown"
        frames = np.unique(np.nan_to_num([0.0] if site.rotation is None else site.rotation))
        if frames.size > 1:
            return "its frame turns with frequency, so its dipole's direction is unknown"
        place, notes = (site.latitude, site.longitude or 0.0), []
        azimuth = float(frames[0]) + 90 * (component == "yx")
        # Scalar files write 0° whichever way the dipole lay.
        if len(site.components) < 2 and not frames[0]:
            azimuth = float(np.angle(self.seen_from(*place).direction, deg=True))
            notes.append("the dipole's direction is not stated, and is taken as that of the wire")
        wire = self.seen_from(*place, azimuth)
        if wire.nearest < _NEAREST * wire.length:
            return f"it is only {words.length(wire.nearest)} from the transmitter's wire"
        if wire.offset > _FURTHEST:
            return (
                f"it is {words.length(wire.offset)} from the transmitter, which must be misplaced"
            )
        if _coupling(wire) < _WEAK:
            notes.append("the wire's field nearly vanishes, so a small error in its place matters")
        return wire, notes


def _coupling(wire: Wire) -> float:
    """The far field along the receiver's dipole, as a share of that broadside and parallel."""
    toward = (wire.start + wire.end) / (2 * wire.offset)
    return abs(3 * toward.real * (toward / wire.direction).real - 2 * wire.direction.real) / 2

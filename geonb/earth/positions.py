"""Tables of station positions, in degrees or on a map grid."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from geonb.errors import FormatError, GeonbError
from geonb.files.documents import Json
from geonb.files.tables import Row, Table, csv_text, find_table
from geonb.files.text import read_text

if TYPE_CHECKING:
    from pyproj import CRS

FOOT = 0.3048  # m
MAX_ROWS = 20_000
# Of several headings for one thing, the first is used.
_HEADINGS = {
    "station": ("station", "stations", "stn", "site", "sounding", "name", "dot", "point", "id"),
    "latitude": ("latitude", "lat"),
    "longitude": ("longitude", "long", "lon"),
    "easting": ("easting", "east", "gride", "utme", "e", "x"),
    "northing": ("northing", "north", "gridn", "utmn", "n", "y"),
    "elevation": ("elevation", "elev", "altitude", "alt", "height", "h", "z"),
}
# What may follow a heading. Anything else, such as "min" or "(S)", would change the meaning.
_DEGREES = dict.fromkeys(("", "deg", "degrees", "dd", "dms", "decimal", "wgs84", "wgs"), 1.0)
_LENGTHS = dict.fromkeys(("", "m", "metres", "meters", "masl", "asl", "msl", "utm"), 1.0)
_FEET = {"ft": FOOT, "feet": FOOT}
_UNITS = {
    "latitude": _DEGREES | {"n": 1.0},
    "longitude": _DEGREES | {"e": 1.0},
    "easting": _LENGTHS | dict.fromkeys(_FEET, 1.0),  # a grid is in the units of its system
    "northing": _LENGTHS | dict.fromkeys(_FEET, 1.0),
    "elevation": _LENGTHS | _FEET | {"km": 1e3},
}
_HEMISPHERES = ("ns", "ew", "hemisphere")
_MOST_ELEVATION = 12_000  # m
_PAIRS = (("latitude", "longitude"), ("easting", "northing"))
_BEYOND_ZONE = 3.0  # degrees; surveys often run on into the next zone
_PART = r"\d+(?:[.,]\d*)?"
_ANGLE = re.compile(
    rf"([NSEW]?)\s*([+-]?)\s*({_PART})(?:[\s:°º]+({_PART})(?:[\s:'′]+({_PART}))?)?"
    r"[\s°º'′\"″]*([NSEW]?)"
)


@dataclass(frozen=True)
class Place:
    """One row. It has a latitude and longitude, an easting and northing, or both."""

    station: str
    latitude: float | None = None  # degrees
    longitude: float | None = None
    easting: float | None = None  # in the units of the coordinate system
    northing: float | None = None
    elevation: float | None = None  # m


def degrees(text: str, hemispheres: str) -> float | None:
    """An angle written as decimal degrees or as D:M:S, with a sign or one of `hemispheres`."""
    text = " ".join(text[:60].upper().replace("−", "-").split())
    if re.fullmatch(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([ED][+-]?\d{1,2})?", text):
        return float(text.replace(",", ".").replace("D", "E"))
    if not (match := _ANGLE.fullmatch(text)):
        return None
    whole, minutes, seconds = (float((p or "0").replace(",", ".")) for p in match.group(3, 4, 5))
    if (letter := match[1] + match[6]) not in ("", *hemispheres) or max(minutes, seconds) > 60:
        return None
    # The sign comes from the text, because -0 degrees has none as a number.
    sign = -1 if match[2] == "-" or letter in ("S", "W") else 1
    return sign * (whole + minutes / 60 + seconds / 3600)


def read_places(source: Any) -> list[Place]:
    """The rows of a file, a DataFrame or a list of dicts. Other columns are ignored."""
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        return _parse(read_text(path), path)
    if isinstance(source, list | tuple) and all(isinstance(row, dict) for row in source):
        source = pd.DataFrame(list(source))
    if not isinstance(source, pd.DataFrame):
        raise GeonbError(
            f"Positions cannot be a {type(source).__name__}", "Give a CSV file or a DataFrame"
        )
    return _parse(
        csv_text(source.reset_index() if source.index.name else source), Path("positions")
    )


def place_rows(places: Iterable[Place]) -> list[Json]:
    return [asdict(place) for place in places]


def is_places_table(path: Path) -> bool:
    """Whether the file has the header of such a table."""
    try:
        return find_table(_without_markup(read_text(path)), path, _is_header, True) is not None
    except FormatError as error:
        return error.line is not None  # a bad row lies below a good header


def _without_markup(text: str) -> str:
    """Zonge's comment lines are blanked, and so are tags that a download left in."""
    text = re.sub(r"^[\\/!].*|<[^<>\n]{1,200}>", "", text, flags=re.M)
    # After "#" may come the header, or a remark.
    return re.sub(r"^#[ \t]*(.*)", _header_or_nothing, text, flags=re.M)


def _header_or_nothing(line: re.Match[str]) -> str:
    return line[1] if _is_header(re.split(r"[\s,;|]+", line[1][:1000].lower())) else ""


def _split(heading: str) -> tuple[str, str]:
    """A heading's first word, and the rest: its unit. "Station_ID" and "Grid E" have none."""
    first, *rest = re.findall(r"[^\W_]+", heading) or [""]
    whole = "".join([first, *rest])
    bare = re.sub(r"(?<=.{3})(name|id|no|number)$", "", whole)
    known = next((n for n in (whole, bare) if any(n in names for names in _HEADINGS.values())), "")
    unit = "".join(rest)
    # "h_acc" is another column, where "h (fathoms)" is a height.
    is_other = (
        len(first) == 1 and unit not in _UNITS["elevation"] and not heading.endswith((")", "]"))
    )
    return (known or whole, "") if known or is_other else (first, unit)


def _columns(header: Sequence[str]) -> dict[str, str]:
    """The heading of each thing that the table gives. One with a known unit comes first."""
    columns: dict[str, str] = {}
    for key, names in _HEADINGS.items():
        ranked = [
            (unit not in _UNITS.get(key, ("",)), names.index(name), heading)
            for heading in header
            for name, unit in [_split(heading)]
            if name in names and (key != "station" or not unit)
        ]
        columns |= {key: min(ranked)[2]} if ranked else {}
    return columns


def _checked_columns(table: Table, path: Path) -> dict[str, str]:
    """The columns, unless a heading says that their numbers are not the whole truth."""
    columns = _columns(table.header)
    odd = [h for key, h in columns.items() if _split(h)[1] not in _UNITS.get(key, ("",))]
    angles = (*_HEADINGS["latitude"], *_HEADINGS["longitude"])
    for heading in table.header if "latitude" in columns else ():
        name, unit = _split(heading)
        is_part = name in angles and re.match("min|sec|hem|dir", unit)
        odd += [heading] if is_part or name + unit in _HEMISPHERES else []
    if odd:
        remedy = "Give signed degrees or a grid in its system's units, with plain headings"
        raise FormatError(path, table.line, f"the heading {odd[0]!r} is not understood", remedy)
    return columns


def _is_header(header: Sequence[str]) -> bool:
    columns = _columns(header).keys()
    return "station" in columns and any(columns >= set(pair) for pair in _PAIRS)


def _parse(text: str, path: Path) -> list[Place]:
    if not (table := find_table(_without_markup(text), path, _is_header, True)):
        cause = "no line names the columns station, and latitude and longitude"
        remedy = "Add a header row. Easting and northing will do in place of the last two"
        raise FormatError(path, None, cause, remedy)
    if len(table.rows) > MAX_ROWS:
        raise FormatError(path, None, f"it holds over {MAX_ROWS:,} rows", "Give one survey's")
    columns, places = _checked_columns(table, path), dict[str, Place]()
    for row in table.rows:
        if (place := _place(row, columns)) and places.setdefault(place.station, place) != place:
            raise row.error(f"{place.station} has two positions", "Remove or rename one")
    if not places:
        raise FormatError(path, None, "no row gives a position", "Fill the table in")
    return list(places.values())


def _place(row: Row, columns: dict[str, str]) -> Place | None:
    """None for a station whose coordinates are left empty."""
    values = {key: row.number(columns.get(key, "?")) for key in (*_PAIRS[1], "elevation")}
    for key, letters, most in (("latitude", "NS", 90), ("longitude", "EW", 360)):
        text = row.text(columns.get(key, "?"))
        values[key] = angle = degrees(text, letters)
        if text and (angle is None or abs(angle) > most):
            remedy = "Give degrees, or call the columns easting and northing"
            raise row.error(f"{text[:30]!r} is not a {key}", remedy)
    if values["latitude"] == values["longitude"] == 0:  # what a GPS with no fix writes
        values |= dict.fromkeys(_PAIRS[0])
    given = [(values[first] is not None) + (values[second] is not None) for first, second in _PAIRS]
    if 1 in given and 2 not in given:
        raise row.error("the row gives one coordinate", "Give both, or neither")
    if not any(given):
        return None
    if not (station := row.text(columns["station"])):
        raise row.error("the row names no station", "Fill it in, or delete the row")
    for pair, count in zip(_PAIRS, given, strict=True):
        values |= dict.fromkeys(pair if count < 2 else ())
    if values["elevation"] is not None:
        values["elevation"] *= _UNITS["elevation"][_split(columns["elevation"])[1]]
        if values["elevation"] in (-999, -9999) or abs(values["elevation"]) > _MOST_ELEVATION:
            raise row.error("the elevation is not a real one", "Leave it empty if it is unknown")
    return Place(station, **values)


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

"""Tables of station positions, in degrees or on a map grid."""

import os
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from geonb.earth.position_headings import PAIRS, checked_columns, is_header, metres_per_unit
from geonb.errors import FormatError, GeonbError
from geonb.files.documents import Json
from geonb.files.tables import Row, csv_text, find_table
from geonb.files.text import read_text

MAX_ROWS = 20_000
_MOST_ELEVATION = 12_000  # m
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


def is_elevation(metres: float) -> bool:
    """Whether it is a height on earth, and not a mark for a missing one."""
    return abs(metres) < _MOST_ELEVATION and metres not in (-999, -9999)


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
        return find_table(_without_markup(read_text(path)), path, is_header, True) is not None
    except FormatError as error:
        return error.line is not None  # a bad row lies below a good header


def _without_markup(text: str) -> str:
    """Zonge's comment lines are blanked, and so are tags that a download left in."""
    text = re.sub(r"^[\\/!].*|<[^<>\n]{1,200}>", "", text, flags=re.M)
    # After "#" may come the header, or a remark.
    return re.sub(r"^#[ \t]*(.*)", _header_or_nothing, text, flags=re.M)


def _header_or_nothing(line: re.Match[str]) -> str:
    return line[1] if is_header(re.split(r"[\s,;|]+", line[1][:1000].lower())) else ""


def _parse(text: str, path: Path) -> list[Place]:
    if not (table := find_table(_without_markup(text), path, is_header, True)):
        cause = "no line names the columns station, and latitude and longitude"
        remedy = "Add a header row. Easting and northing will do in place of the last two"
        raise FormatError(path, None, cause, remedy)
    if len(table.rows) > MAX_ROWS:
        raise FormatError(path, None, f"it holds over {MAX_ROWS:,} rows", "Give one survey's")
    columns, places = checked_columns(table, path), dict[str, Place]()
    for row in table.rows:
        if (place := _place(row, columns)) and places.setdefault(place.station, place) != place:
            raise row.error(f"{place.station} has two positions", "Remove or rename one")
    if not places:
        raise FormatError(path, None, "no row gives a position", "Fill the table in")
    return list(places.values())


def _place(row: Row, columns: dict[str, str]) -> Place | None:
    """None for a station whose coordinates are left empty."""
    values = {key: row.number(columns.get(key, "?")) for key in (*PAIRS[1], "elevation")}
    for key, letters, most in (("latitude", "NS", 90), ("longitude", "EW", 360)):
        text = row.text(columns.get(key, "?"))
        values[key] = angle = degrees(text, letters)
        if text and (angle is None or abs(angle) > most):
            remedy = "Give degrees, or call the columns easting and northing"
            raise row.error(f"{text[:30]!r} is not a {key}", remedy)
    if values["latitude"] == values["longitude"] == 0:  # what a GPS with no fix writes
        values |= dict.fromkeys(PAIRS[0])
    given = [(values[first] is not None) + (values[second] is not None) for first, second in PAIRS]
    if 1 in given and 2 not in given:
        raise row.error("the row gives one coordinate", "Give both, or neither")
    if not any(given):
        return None
    if not (station := row.text(columns["station"])):
        raise row.error("the row names no station", "Fill it in, or delete the row")
    for pair, count in zip(PAIRS, given, strict=True):
        values |= dict.fromkeys(pair if count < 2 else ())
    if values["elevation"] is not None:
        values["elevation"] *= metres_per_unit(columns["elevation"])
        if not is_elevation(values["elevation"]):
            raise row.error("the elevation is not a real one", "Leave it empty if it is unknown")
    return Place(station, **values)

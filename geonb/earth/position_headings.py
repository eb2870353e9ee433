"""What the headings of a table of positions mean."""

import re
from collections.abc import Sequence
from pathlib import Path

from geonb.errors import FormatError
from geonb.files.tables import Table

FOOT = 0.3048  # m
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
_UNITS = {
    "latitude": _DEGREES | {"n": 1.0},
    "longitude": _DEGREES | {"e": 1.0},
    "easting": _LENGTHS,
    "northing": _LENGTHS,
    "elevation": _LENGTHS | {"ft": FOOT, "feet": FOOT, "km": 1e3},
}
_HEMISPHERES = ("ns", "ew", "hemisphere")
PAIRS = (("latitude", "longitude"), ("easting", "northing"))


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


def checked_columns(table: Table, path: Path) -> dict[str, str]:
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


def is_header(header: Sequence[str]) -> bool:
    columns = _columns(header).keys()
    return "station" in columns and any(columns >= set(pair) for pair in PAIRS)


def metres_per_unit(elevation_heading: str) -> float:
    return _UNITS["elevation"][_split(elevation_heading)[1]]

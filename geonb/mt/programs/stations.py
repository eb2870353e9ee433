"""Station codes that every program accepts, and the table that leads back to the stations."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geonb.earth.georeference import georeference
from geonb.earth.line import Floats, Line
from geonb.files.tables import find_table
from geonb.files.text import read_text
from geonb.mt.sites import Sites

TABLE_FILE = "stations.csv"
TABLE_NEEDS = ("code", "latitude", "longitude")
LONGEST_CODE = 12  # MARE2DEM writes no more of a name back
_NUMBERS = ("latitude", "longitude", "x", "y", "z")


def safe_codes(names: Sequence[str]) -> list[str]:
    """Short ASCII words that differ in more than letter case. A safe name stays as it is."""
    plain = [unicodedata.normalize("NFKD", n).encode("ascii", "ignore").decode() for n in names]
    stems = [re.sub(r"[^\w-]+", "_", text).strip("_-")[:LONGEST_CODE] or "site" for text in plain]
    codes: dict[int, str] = {}
    taken: set[str] = set()
    for index in sorted(range(len(names)), key=lambda index: stems[index] != names[index]):
        code, repeat = stems[index], 1
        while code.lower() in taken:
            repeat += 1
            code = f"{stems[index][: LONGEST_CODE - 1 - len(str(repeat))]}_{repeat}"
        codes[index] = code
        taken.add(code.lower())
    return [codes[index] for index in range(len(names))]


def station_table(sites: Sites, x: Floats, y: Floats, z: Floats) -> pd.DataFrame:
    """Each station's code, name, position and place in the model (m, z down)."""
    places = [(site.latitude, site.longitude, site.elevation) for site in sites]
    table = pd.DataFrame(np.array(places, float), columns=["latitude", "longitude", "elevation"])
    table.insert(0, "station", sites.names)
    table.insert(0, "code", safe_codes(sites.names))
    return table.assign(x=x.round(3), y=y.round(3), z=z.round(3) + 0.0)


def restored(stations: pd.DataFrame, folder: Path) -> tuple[pd.DataFrame, list[Path]]:
    """A program's `stations` (code, x, y, and any position), with a unique `station` name each.

    Names and positions come from the table beside the input, written by geonb or by a person, if
    it knows every code. The table is then returned too.
    """
    names = stations["code"].astype(str)
    repeat = names.groupby(names).cumcount()
    names = names.where(repeat == 0, names + " (" + (repeat + 1).astype(str) + ")")
    stations = stations.reindex(columns=["code", *_NUMBERS]).assign(station=names)
    path = folder / TABLE_FILE
    table = find_table(read_text(path), path, set(TABLE_NEEDS).issubset) if path.is_file() else None
    rows = {row.text("code"): row for row in table.rows} if table else {}
    if not rows or repeat.any() or not rows.keys() >= set(names):
        return stations, []
    lacking = [name for name in ("x", "z") if stations[name].isna().all()]
    known: dict[str, Any] = {
        name: np.array([rows[code].number(name) for code in names], float)
        for name in ("latitude", "longitude", *lacking)
    }
    own = [rows[code].text("station") or code for code in names]
    for code, name, north in zip(names, own, known["latitude"], strict=True):
        if abs(north) > 90:
            raise rows[code].error(f"the latitude is {north:g}", "Give degrees, from -90 to 90")
        if own.count(name) > 1:
            raise rows[code].error(f"several codes have the station {name!r}", "Rename one")
    return stations.assign(station=own, **known), [path]


def profile_line(stations: pd.DataFrame) -> Line:
    """The y axis of a 2D model, whose strike is x, as a line."""
    along, across = stations["y"].to_numpy(float), -stations["x"].fillna(0).to_numpy(float)
    latitude, longitude = stations[["latitude", "longitude"]].to_numpy(float).T
    tie = georeference(latitude, longitude, along, across, None)
    azimuth = tie.azimuth % 360 if tie else None
    return Line(along, across, azimuth, True, True, np.zeros(along.size, dtype=bool))

"""Layered columns below scattered stations, as a table and as the ground between them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geonb.earth.section import Section
from geonb.errors import FormatError, GeonbError
from geonb.files.documents import Json
from geonb.files.tables import Row, csv_text, parse_table
from geonb.files.text import read_text
from geonb.mt.quasi3d.neighbours import Triangulation
from geonb.mt.sites import Floats

MOST_ROWS = 200_000
_NEEDED = ("station", "latitude", "longitude", "top", "resistivity")
_OTHERS = ("elevation", "depth_of_investigation", "model")
_NEAR, _FAR = 0.75, 1.5  # station spacings, between which the stations cease to speak for a place
_RANGES = {
    "latitude": (-90, 90), "longitude": (-360, 360), "top": (0, 1e7), "resistivity": (1e-6, 1e9),
}  # fmt: skip


@dataclass(frozen=True, eq=False)
class Columns:
    mesh: Triangulation
    tops: Floats  # (layers,), m below the ground, from 0
    log_resistivity: Floats  # (stations, layers), natural logarithms of Ω·m

    def support(self, places: Floats) -> Floats:
        """From 1 among the stations to 0 far from them all, for `places` (n, 2) in m."""
        return np.clip((_FAR - self.mesh.remoteness(places)) / (_FAR - _NEAR), 0, 1)

    def everywhere(self, places: Floats, depth: Floats) -> Floats:
        """ln resistivity at `depth` (places, any). Far away it is each layer's mean."""
        own = self.mesh.weights(places)[0] @ self.log_resistivity
        mean = self.log_resistivity.mean(axis=0)
        layers = mean + self.support(places)[:, None] * (own - mean)
        return np.take_along_axis(layers, np.searchsorted(self.tops[1:], depth, "right"), axis=1)


def column_table(model: Section) -> pd.DataFrame:
    """A row for each layer below each station."""
    by_station = {
        "station": np.array(model.stations, dtype=object), "latitude": model.latitude,
        "longitude": model.longitude, "elevation": model.elevation,
        "depth_of_investigation": model.depth_of_investigation,
    }  # fmt: skip
    table = pd.DataFrame(by_station)
    return (
        table.loc[table.index.repeat(model.tops.size)]
        .assign(top=np.tile(model.tops, len(table)), resistivity=model.resistivity.T.ravel())
        .assign(model=model.title)
        .reset_index(drop=True)
    )


def read_columns(source: Any) -> list[Json]:
    """The rows of a `column_table`: a CSV file, a DataFrame, a list, or a result or its model."""
    if hasattr(source, "status"):
        source = source.get("model", source)
    if isinstance(getattr(source, "layers", None), Section):
        source = column_table(source.layers)
    if isinstance(source, list | tuple) and all(isinstance(row, dict) for row in source):
        source = pd.DataFrame(list(source))
    if not isinstance(source, pd.DataFrame | str | Path):
        raise GeonbError(
            f"This {type(source).__name__} holds no quasi-3D model",
            "Give a result of invert_3d, or its tables/columns.csv",
        )
    path = Path("columns" if isinstance(source, pd.DataFrame) else source)
    text = csv_text(source) if isinstance(source, pd.DataFrame) else read_text(path)
    rows = parse_table(text, path, _NEEDED, _OTHERS)[1]
    if not 0 < len(rows) <= MOST_ROWS:
        raise FormatError(path, None, f"it has {len(rows):,} rows", f"Give 1 to {MOST_ROWS:,}")
    found = [_layer(row) for row in rows]
    last: dict[str, Json] = {}
    for row, layer in zip(rows, found, strict=True):
        above = last.get(layer["station"])
        if layer["top"] <= above["top"] if above else layer["top"] != 0:
            raise row.error(f"the top is {layer['top']:g}", "A station's tops must rise from 0")
        if above and any(layer[name] != above[name] for name in ("latitude", "longitude")):
            raise row.error(f"{layer['station']} has moved", "Give each station one position")
        last[layer["station"]] = layer
    return found


def _layer(row: Row) -> Json:
    layer: Json = {"station": row.text("station")}
    for name, (least, most) in _RANGES.items():
        if (value := row.number(name)) is None or not least <= value <= most:
            cause = f"the {name} is {row.text(name) or 'missing'}"
            raise row.error(cause, f"Give a number from {least:g} to {most:g}")
        layer[name] = float(f"{value:.10g}")
    return layer


def layers_of(rows: list[Json]) -> tuple[Floats, Floats, Floats, Floats]:
    """The stations' latitudes and longitudes, all their tops, and ln resistivity on those."""
    table = pd.DataFrame(rows)
    places = table.groupby("station", sort=False)[["latitude", "longitude"]].first()
    if (tops := table["top"].nunique()) * len(places) > 10 * MOST_ROWS:
        raise GeonbError(f"The columns have {tops:,} different tops", "Give them the same layers")
    values = table.pivot(index="top", columns="station", values="resistivity").ffill()
    latitude, longitude = places.to_numpy(float).T
    return (
        latitude,
        longitude,
        values.index.to_numpy(float),
        np.log(values[places.index].to_numpy().T),
    )

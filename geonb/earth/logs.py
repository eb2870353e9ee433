"""Borehole logs as points in space, and carried onto a line."""

from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import numpy as np
import pandas as pd

from geonb.display.words import length
from geonb.earth.course import Course
from geonb.earth.grids import coordinate_system
from geonb.earth.line import Floats
from geonb.errors import FormatError, GeonbError
from geonb.files.documents import Json
from geonb.files.tables import Row, parse_table

MOST_POINTS = 20_000
_AT_THE_END = 0.002  # of the line's length
MARK = "below_collar"  # the column by which such a table is known
_NUMBERS, _TEXTS = ("easting", "northing", MARK, "level"), ("hole", "unit", "crs", "note")
SHARED_GRID = "taking the holes and the line to share one grid, since neither names its system"


@dataclass(frozen=True, eq=False)
class Log:
    """A hole seen from a line. Its points run down the hole, the first being the collar."""

    name: str
    distance: Floats  # m along the line; NaN if the hole has no position
    offset: Floats  # m to its right
    below_collar: Floats  # m, vertically
    units: list[str]  # from each point to the next; "" where nothing is logged
    level: float  # the collar's elevation; NaN if unknown
    note: str  # what is amiss with it

    @property
    def closest(self) -> float:
        """How near it comes to the line's plane."""
        return 0.0 if np.ptp(np.sign(self.offset)) > 0 else float(np.abs(self.offset).min())


def parse_logs(text: str, path: Path) -> list[Json]:
    """A row for each point down each hole, whose `unit` goes on to the next row."""
    required = ["hole", "unit", *_NUMBERS[:3]]
    rows = parse_table(text, path, required, ["level", "crs", "note"])[1]
    if not 0 < len(rows) <= MOST_POINTS:
        raise FormatError(
            path, None, f"the logs have {len(rows):,} points, and the limit is {MOST_POINTS:,}",
            "Choose the holes near the line, with select(where=...)",
        )  # fmt: skip
    return [_point(row) for row in rows]


def _point(row: Row) -> Json:
    if not row.text("hole"):
        raise row.error("the point has no hole", "Name it, or delete the row")
    return {name: row.text(name) or None for name in _TEXTS} | {n: row.number(n) for n in _NUMBERS}


def placed_logs(points: list[Json], course: Course) -> tuple[list[Log], str]:
    """Each hole at the line's distances, and how it got there, in words.

    Raises GeonbError if only one of the two has a place on the earth.
    """
    table = pd.DataFrame(points).astype(dict.fromkeys(_NUMBERS, float))
    x, y, depth, level = table[list(_NUMBERS)].to_numpy().T
    known, crs = np.isfinite(x + y + depth), next(iter(table["crs"].dropna()), None)
    if not known.any():
        raise GeonbError("No hole has a position and a log", "Run borehole_qc to see why")
    along, across = np.full((2, len(table)), np.nan)
    along[known], across[known], how = _projected(x[known], y[known], crs, course)
    logs = []
    for name, group in groupby(range(len(points)), lambda index: points[index]["hole"]):
        own = list(group)
        units, note = [points[index]["unit"] or "" for index in own[:-1]], points[own[0]]["note"]
        logs.append(
            Log(name, along[own], across[own], depth[own], units, level[own[0]], note or "")
        )
    return logs, how


def _projected(x: Floats, y: Floats, crs: str | None, course: Course) -> tuple[Floats, Floats, str]:
    if crs and course.is_mapped:
        from pyproj import Transformer

        system = coordinate_system(crs)
        to_degrees = Transformer.from_crs(system, "EPSG:4326", always_xy=True)
        longitude, latitude = map(np.array, to_degrees.transform(x.tolist(), y.tolist()))
        if not np.isfinite(latitude + longitude).all():
            raise GeonbError(f"Some holes lie outside {system.name}", "Check their crs")
        return *course.by_map(latitude, longitude), f"by map position, from {system.name}"
    if course.is_mapped:
        raise GeonbError(
            "The line has a place on the earth, but the boreholes name no coordinate system",
            "Give geonb.read(path, crs=...) in place of their path, add a column crs to the "
            "collars, or give an overlay borehole_crs",
        )
    if crs or not course.has_grid:
        raise GeonbError(
            "The line has no place on the earth, so the boreholes cannot be put on it",
            "Invert it with crs, and with positions or ends if its file has no map coordinates",
        )
    return *course.by_grid(x, y), SHARED_GRID


def why_not_near(log: Log, span: tuple[float, float], corridor: float) -> str:
    """Nothing if the hole speaks for this stretch of the line."""
    if np.isnan(log.distance).any():
        return log.note or "it has no position"
    beyond = max(span[0] - log.distance.max(), log.distance.min() - span[1], 0)
    if log.closest > corridor and log.closest >= beyond:
        return f"{length(log.closest)} beside the line"
    return f"{length(beyond)} beyond its end" if beyond > _AT_THE_END * np.ptp(span) else ""


def none_near(logs: list[Log], span: tuple[float, float], corridor: float, how: str) -> GeonbError:
    def away(log: Log) -> float:
        return float(np.hypot(log.distance - np.clip(log.distance, *span), log.offset).min())

    nearest = min((log for log in logs if not np.isnan(away(log))), key=away)
    return GeonbError(
        f"No hole lies within {length(corridor)} of the line. The nearest, {nearest.name}, is "
        f"{length(away(nearest))} from it, placed {how}",
        "Check the positions and the coordinate systems of both",
    )

"""Horizons, faults and proposed holes as people give them, and as marks on a section."""

import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geonb.display.text import printable
from geonb.display.words import length, listing
from geonb.earth.course import Course
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.earth.marks import INTERPRETED, Mark
from geonb.errors import FormatError, GeonbError, suggest
from geonb.files.documents import Json
from geonb.files.tables import Row, csv_text, find_table, parse_table
from geonb.files.text import read_text

MOST_POINTS, MOST_MARKS = 10_000, 200
_NUMBERS = ("distance", "depth", "elevation", "latitude", "longitude")
_COLUMNS = ("kind", "label", *_NUMBERS, "name", "point", "easting", "northing", "crs", "status")
LETTERS = {"horizon": "H", "fault": "F", "hole": "P"}
_PAST_THE_END = 0.05  # of the line's length
_ELSEWHERE = 0.005  # of it, by which a point's degrees may differ from its distance


def read_drawn(source: Any, kind: str | None = None) -> list[Json] | None:
    """Rows of kind, label, and distance and depth in m, or what stands for those.

    `source` maps labels to (distance, depth) points, or is text such as "F1: 60 2, 58 14", a CSV
    file or a table. With a `kind`, a table's rows of other kinds are passed over.
    """
    if isinstance(source, str) and not os.path.exists(source):  # noqa: PTH110, never raises
        source = _typed(source)
    if isinstance(source, str | os.PathLike):
        return _parse(read_text(Path(source)), Path(source), kind)
    if source is None or (hasattr(source, "__len__") and not len(source)):
        return None
    if isinstance(source, list) and all(isinstance(row, dict) for row in source):
        source = pd.DataFrame(source)
    if not isinstance(source, pd.DataFrame):
        if kind is None:
            raise GeonbError("table takes a CSV file or a DataFrame", "Use horizons or faults")
        named = source if isinstance(source, Mapping) else {f"{LETTERS[kind]}1": source}
        rows = [(str(label), *at) for label, own in named.items() for at in _pairs(label, own)]
        source = pd.DataFrame(rows, columns=["label", "distance", "depth"])
    return _parse(csv_text(source), Path(f"{kind}s" if kind else "table"), kind)


def _typed(text: str) -> Any:
    """A mapping, if the text is JSON or labelled numbers, and otherwise the path that it is."""
    if text.lstrip().startswith("{"):
        try:
            return json.loads(text)
        except ValueError:
            return text
    parts = [re.fullmatch(r"\s*(.+):([\d\s.,()+-]+)", part) for part in text.strip(" ;").split(";")]
    if not all(parts):
        return text
    numbers = {part[1].strip(): re.findall(r"[\d.+-]+", part[2]) for part in parts if part}
    return {name: [n[at : at + 2] for at in range(0, len(n), 2)] for name, n in numbers.items()}


def _pairs(label: Any, given: Any) -> list[list[float]]:
    try:
        points = np.atleast_2d(np.asarray(given, dtype=float))
    except (TypeError, ValueError):
        points = np.empty((0, 0))
    if points.ndim != 2 or points.shape[1] != 2 or not np.isfinite(points).all():
        cause = f"{str(label)!r:.60} is not given as pairs of numbers"
        raise GeonbError(cause, "Give each point as (distance, depth), in m")
    pairs: list[list[float]] = points.tolist()
    return pairs


def _parse(text: str, path: Path, kind: str | None) -> list[Json]:
    found = (name for name in ("depth", "elevation") if find_table(text, path, {name}.issubset))
    level = next(found, "depth")
    rows = parse_table(text, path, [level], [name for name in _COLUMNS if name != level])[1]
    if len(rows) > MOST_POINTS:
        raise FormatError(path, None, f"it has {len(rows):,} points", f"Give up to {MOST_POINTS:,}")
    points = [_point(row, kind) for row in rows]
    if not (points := [point for point in points if kind in (None, point["kind"])]):
        raise FormatError(path, None, f"it has no {kind or 'point'}", "Add rows, or leave it out")
    return points


def _point(row: Row, usual: str | None) -> Json:
    kind = row.text("kind").lower().removeprefix("proposed ").removesuffix("s") or usual
    if kind not in INTERPRETED:
        cause = f"there is no kind {row.text('kind')!r}" if kind else "the point has no kind"
        raise row.error(cause, suggest(kind or "", INTERPRETED))
    given = {name: value for name in _NUMBERS if (value := row.number(name)) is not None}
    if not ("distance" in given or {"latitude", "longitude"} <= given.keys()):
        raise row.error("the point has no distance", "Give that, or its latitude and longitude")
    if not given.keys() & {"depth", "elevation"}:
        raise row.error("the point has no depth", "Give that, or its elevation")
    label = printable(" ".join((row.text("label") or row.text("name")).split()))
    if not label and row.cells.keys() & {"label", "name"}:
        raise row.error("the point has no label", "Give each point the label of its line")
    return {"kind": kind, "label": label or f"{LETTERS[kind]}1"} | given


def marks_of(
    rows: list[Json], section: GridSection, course: Course
) -> tuple[list[Mark], list[str]]:
    """Also the labels of those whose degrees lie elsewhere than their distances.

    Raises GeonbError for a mark that is not on the section.
    """
    table = pd.DataFrame(rows, columns=["kind", "label", *_NUMBERS])
    table = table.astype(dict.fromkeys(_NUMBERS, float))
    mapped = pd.Series(np.nan, table.index)
    known = table[["latitude", "longitude"]].dropna()
    if course.is_mapped and len(known):
        mapped[known.index], offset = np.round(course.by_map(*known.to_numpy().T), 3)
        _check_near(table.loc[known.index].assign(offset=np.abs(offset)), course.corridor)
    apart = (mapped - table["distance"]).abs() > _ELSEWHERE * np.ptp(section.span)
    if (along := table["distance"].fillna(mapped)).isna().any():
        raise GeonbError("The line has no place on the earth", "Give the points' distances")
    ground = np.interp(along, section.edges, section.ground)
    depth = table["depth"].fillna((ground - table["elevation"]).round(3))
    groups = table.assign(distance=along, depth=depth).groupby(["kind", "label"], sort=False)
    if groups.ngroups > MOST_MARKS:
        cause = f"There are {groups.ngroups:,} labels, and the limit is {MOST_MARKS}"
        raise GeonbError(cause, "Give the points of one line one label")
    marks = [
        _mark(str(kind), str(label), own[["distance", "depth"]].to_numpy(), section)
        for (kind, label), own in groups
    ]
    return marks, list(table["label"][apart].unique())


def _check_near(table: pd.DataFrame, corridor: float) -> None:
    """Of the points that only their degrees place."""
    far = table[table["distance"].isna() & (table["offset"] > corridor)]
    if len(far):
        raise GeonbError(
            f"Points of {listing(list(far['label'].unique()))} lie up to "
            f"{length(far['offset'].max())} beside the line, and the limit is {length(corridor)}",
            "Check their latitude and longitude, or give their distances",
        )


def _mark(kind: str, label: str, points: Floats, section: GridSection) -> Mark:
    (start, end), name = section.span, f"The {kind} “{label}”"
    slack, deepest = _PAST_THE_END * (end - start), 2 * section.depths[-1]
    outside = (points < [start - slack, 0]) | (points > [end + slack, deepest])
    if outside.any():
        where = [f"({at:g}, {depth:g})" for at, depth in points[outside.any(axis=1)]]
        raise GeonbError(
            f"{name} leaves the section, at {listing(where, 3)}",
            f"Give (distance, depth) in m: from {start:.5g} to {end:.5g} along the line, and down "
            f"from the ground at 0. The mesh ends {length(section.depths[-1])} deep",
        )
    if kind == "hole" and len(points) == 1:
        points = np.array([[points[0, 0], 0.0], points[0]])
    if not np.ptp(points, axis=0).any():
        remedy = "Give the depth of its foot" if kind == "hole" else "Give two points or more"
        raise GeonbError(f"{name} has no length", remedy)
    is_backwards = kind == "horizon" and (np.diff(points[:, 0]) < 0).all()
    return Mark(kind, label, points[::-1] if is_backwards else points)

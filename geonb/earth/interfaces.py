"""Known interfaces, such as a water table or bedrock from boreholes, which smoothing skips."""

from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from geonb.earth.line import Floats
from geonb.earth.mesh import Mesh
from geonb.errors import FormatError, GeonbError
from geonb.files.documents import Json
from geonb.files.tables import Row, csv_text, find_table, listed, parse_table
from geonb.files.text import read_text

MOST_POINTS = 10_000
SURVEYED = ("velocity", "x", "latitude", "longitude")
LOGGED = "logged"  # marks the points of a contact that boreholes gave
MOST_WEIGHT = 1e3  # of roughness; each side is then uniform, and more would only shrink the jump
_CUT = 0.01  # of the roughness operator


def read_interfaces(source: Any) -> list[Json]:
    """Points with `interface` (a name), `distance`, and `depth` or `elevation`, all in m.

    `source` is a CSV file, a DataFrame, a list of dicts or of (distance, depth), or plain depths.
    An interface of one point runs along the whole line, and its distance may be None. One that a
    refraction model gave also has SURVEYED, by which `placed` carries it to another line.
    """
    source = listed(source, "m")
    if isinstance(source, str | Path):
        return _parse(read_text(Path(source)), Path(source))
    if not isinstance(source, pd.DataFrame):
        items = list(source) if np.iterable(source) and not isinstance(source, dict) else [source]
        source = pd.DataFrame([_as_row(item, n) for n, item in enumerate(items, 1)])
    if "velocity" in source and source.empty:
        raise GeonbError("The interface has no point", "Choose a velocity that the rays cross")
    return _parse(csv_text(source), Path("interfaces")) if len(source) else []


def _as_row(item: Any, number: int) -> Json:
    if isinstance(item, dict):
        return item
    if not np.ndim(item):
        return {"interface": number, "depth": item}
    if np.shape(item) != (2,):
        raise GeonbError(f"{item!r:.60} is no point of an interface", "Give (distance, depth)")
    return {"distance": item[0], "depth": item[1]}


def _parse(text: str, path: Path) -> list[Json]:
    level = "depth" if find_table(text, path, lambda header: "depth" in header) else "elevation"
    known = ["depth", "elevation", "distance", "x", "interface", "name", "note"]
    if surveyed := find_table(text, path, {"velocity", "x", "depth"}.issubset):
        known += ["velocity", "easting", "northing", "latitude", "longitude", "origin"]
    rows = parse_table(text, path, [level], [name for name in known if name != level])[1]
    if not 0 < len(rows) <= MOST_POINTS:
        cause = f"the interfaces have {len(rows):,} points"
        raise FormatError(path, None, cause, f"Give from 1 to {MOST_POINTS:,}")
    points = [_surveyed(row) if surveyed else _point(row) for row in rows]
    seen = defaultdict[str, set[float | None]](set)
    for point, row in zip(points, rows, strict=True):
        own = seen[point["interface"]]
        if point["distance"] in own or (own and None in {*own, point["distance"]}):
            raise row.error(
                "the interface already has a point there",
                "Give each point its own distance, and each interface its own name",
            )
        own.add(point["distance"])
    return points


def _point(row: Row) -> Json:
    depth, elevation = row.number("depth"), row.number("elevation")
    if (depth is None) == (elevation is None):
        raise row.error("a point needs a depth or an elevation", "Give one of the two")
    if depth is not None and depth < 0:
        raise row.error(f"the depth is {depth:g}", "Give depths in m below the ground")
    name = row.text("interface") or row.text("name") or "1"
    distance = row.number("distance" if row.text("distance") else "x")
    return {"interface": name, "distance": distance, "depth": depth, "elevation": elevation}


def _surveyed(row: Row) -> Json:
    """Its depth counts, since two surveys' elevations may differ or be missing."""
    point = {name: row.number(name) for name in ("depth", *SURVEYED)}
    if point["x"] is None or point["velocity"] is None or not (point["depth"] or 0) > 0:
        raise row.error("a point needs x, velocity and a positive depth", "Delete the row")
    name, origin = row.text("interface") or "1", row.text("origin")  # that of its velocity
    given = {"interface": name, "distance": point["x"], "elevation": None} | point
    return given | ({"origin": origin} if origin else {})


def traces(points: list[Json], edges: Floats, ground: Floats, ends: Floats) -> dict[str, Floats]:
    """Each interface as (distance, depth) at its points and at the `edges` between them.

    One that comes within a twentieth of the line's `ends` goes on, at its depth, to the mesh's,
    unless it is from a refraction model or from logs, and so ends where they do. The pieces of
    such an interface make one trace, with a depth of NaN in each gap.
    """
    found = defaultdict[str, list[Floats]](list)
    for name, own in pd.DataFrame(points).groupby("interface", sort=False) if points else ():
        own = own.astype(dict.fromkeys(["distance", "depth", "elevation"], float))
        own = own.fillna({"distance": float(np.mean(ends))}).sort_values("distance")
        at, lone = own["distance"].to_numpy(), len(own) == 1 and "velocity" not in own
        surveyed = "velocity" in own or LOGGED in own
        near = -np.inf if surveyed else np.ptp(ends) / 20
        start = edges[0] if lone or at[0] <= ends[0] + near else at[0]
        end = edges[-1] if lone or at[-1] >= ends[-1] - near else at[-1]
        along = np.union1d(at, edges)
        along = along[(along >= max(start, edges[0])) & (along <= min(end, edges[-1]))]
        if own["depth"].isna().all():
            depth = np.interp(along, edges, ground) - np.interp(along, at, own["elevation"])
        else:
            below = own["depth"].fillna(np.interp(at, edges, ground) - own["elevation"])
            depth = np.interp(along, at, below)
        whole = surface_of(str(name), surveyed)
        found[whole].append(np.column_stack([along, depth]))
    return {name: _joined(pieces) for name, pieces in found.items()}


def surface_of(name: str, surveyed: bool = True) -> str:
    """The interface of which a refraction model's "1500 m/s part 2" is a piece."""
    return name.partition(" part ")[0] if surveyed else name


def _joined(pieces: list[Floats]) -> Floats:
    pieces = sorted(filter(len, pieces), key=lambda piece: float(piece[0, 0]))
    gaps = [[((one[-1, 0] + two[0, 0]) / 2, np.nan)] for one, two in pairwise(pieces)]
    points = np.vstack([np.empty((0, 2)), *pieces, *gaps])
    return points[np.argsort(points[:, 0], kind="stable")]


def crossings(roughness: csr_array, mesh: Mesh, trace: Floats) -> Floats:
    """1 for each row of `roughness` whose two cells lie on either side of the interface."""
    if len(trace) < 2:
        return np.zeros(roughness.shape[0])
    depth = np.interp(mesh.distance, trace[:, 0], trace[:, 1], left=np.nan, right=np.nan)
    side = np.where(np.isnan(depth), 0.0, np.where(mesh.depth[:, None] > depth, 1.0, -1.0))
    return np.asarray(np.abs(roughness.sign() @ side.ravel()) > 1.5, dtype=float)


def cut(roughness: csr_array, mesh: Mesh, interfaces: tuple[Floats, ...]) -> csr_array:
    """The roughness, with jumps across the interfaces almost free."""
    crossed = np.zeros(roughness.shape[0])
    for trace in interfaces:
        crossed += crossings(roughness, mesh, trace)
    return loosened(roughness, crossed > 0)


def loosened(roughness: csr_array, rows: np.typing.NDArray[np.bool_]) -> csr_array:
    """With the jumps of these rows almost free."""
    return csr_array(diags_array(np.where(rows, _CUT, 1.0)) @ roughness)

"""Another survey of the site, in any form, as the rows of a setting.

Rows are what an approval covers and a script repeats, wherever the survey came from.
"""

import os
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from geonb.display.words import count, length
from geonb.earth.interfaces import read_interfaces
from geonb.earth.line import Floats
from geonb.earth.logs import MARK, parse_logs
from geonb.errors import FormatError, GeonbError
from geonb.files.documents import Json
from geonb.files.paths import absolute
from geonb.files.tables import csv_text, find_table
from geonb.files.text import read_text
from geonb.workflow.folders import RECORD
from geonb.workflow.result import AgentResult

if TYPE_CHECKING:
    from geonb.boreholes.survey import Boreholes

UNNAMED = "Not named"
_STRAIGHT = 0.05  # m, by which a log may leave the hole's true path


def interface_rows(source: Any) -> list[Json] | None:
    """What the setting `interfaces` takes: depths, a table, boreholes or a refraction model."""
    from geonb.agents.methods import method_of

    if (source := _opened(source)) is None:
        return None
    if _velocity_model(source) is not None:
        return refractor_rows(source)
    if _holds_points(source) or _held_boreholes(source) is not None:
        return log_rows(source)
    if isinstance(source, AgentResult):
        cause = f"The result of “{source.title}” holds no boreholes and no refraction model"
        raise GeonbError(cause, "Give one of those, depths, or a table of distance and depth")
    try:
        return read_interfaces(source) or None
    except FormatError:
        if (
            isinstance(source, str | os.PathLike)
            and method_of(source, by_name=False) == "boreholes"
        ):
            return log_rows(source)
        raise


def log_rows(source: Any, crs: str | None = None) -> list[Json] | None:
    """The desurveyed logs of a path, `Boreholes`, or a result or model that holds them."""
    from geonb.agents.boreholes.loading import read_with

    if (source := _opened(source)) is None:
        return None
    if _holds_points(source):
        if isinstance(source, str | os.PathLike):
            return parse_logs(read_text(Path(source)), Path(source))
        return parse_logs(csv_text(pd.DataFrame(source)), Path("boreholes"))
    if (held := _held_boreholes(source)) is None and isinstance(source, AgentResult):
        cause = f"The result of “{source.title}” holds no boreholes"
        raise GeonbError(cause, "Give their files, or the result of a borehole workflow")
    boreholes = read_with(source if held is None else held, {"crs": crs})
    if boreholes.intervals.empty:
        raise GeonbError(f"{boreholes.name} has no logs", "Give the table of intervals too")
    return parse_logs(csv_text(_points_of(boreholes)), Path(boreholes.name))


def refractor_rows(source: Any, velocities: tuple[float, ...] | None = None) -> list[Json] | None:
    """The interfaces of a refraction result, its section or its interface.csv.

    They lie at `velocities` in m/s, else at those that the run marked, else where its picks
    suggest a refractor.
    """
    if (source := _opened(source)) is None:
        return None
    if (model := _velocity_model(source)) is None:
        rows = [] if isinstance(source, AgentResult) else read_interfaces(source)
        if not rows or "velocity" not in rows[0]:
            cause = "That is no refraction result, and no table of its interfaces"
            raise GeonbError(cause, "Give the result, its run folder or its tables/interface.csv")
        if velocities and not (rows := [row for row in rows if row["velocity"] in velocities]):
            cause = "That table has no interface at this velocity"
            raise GeonbError(cause, "Leave velocity out, or give the refraction result")
        return rows
    if velocities:
        return read_interfaces(pd.concat(_contour(model, velocity) for velocity in velocities))
    if not isinstance(source, AgentResult) or "offset" not in source.get("fit", ()):
        raise GeonbError("No velocity was chosen", "Give the section's interface(1500), in m/s")
    marked = source.get("interface", ())
    return read_interfaces(marked if len(marked) else _suggested(model, source["fit"]))


def _contour(model: Any, velocity: float) -> pd.DataFrame:
    table: pd.DataFrame = model.interface(velocity)
    if table.empty:
        seen = model.velocity[model.investigated]
        raise GeonbError(
            f"The rays cross no interface at {velocity:g} m/s",
            f"Choose a velocity between {seen.min():.0f} and {seen.max():.0f} m/s",
        )
    return table


def _suggested(model: Any, fit: pd.DataFrame) -> pd.DataFrame:
    """Its `origin` sets its depth against that of delay times, which owe nothing to smoothing."""
    from geonb.seismic.refractor import refractor_of

    picks = fit.loc[fit["used"], ["shot_x", "receiver_x", "offset", "observed"]]
    refractor = refractor_of(*picks.to_numpy(float).T)
    table = _contour(model, refractor.usual_velocity)
    own, delayed = table["depth"].mean(), refractor.depth(table["x"].to_numpy()).mean()
    check = f"It is {length(own)} deep on average, and their delay times say {length(delayed)}"
    return table.assign(origin=f"{refractor.origin}. {check}")


def _opened(source: Any) -> Any:
    from geonb.agents.report import opened

    is_path = isinstance(source, str | os.PathLike) and bool(str(source))
    is_run = is_path and os.path.isfile(absolute(source) / RECORD)  # noqa: PTH113, never raises
    return opened(source) if is_run or isinstance(source, AgentResult) else source


def _models(source: Any) -> list[Any]:
    if not isinstance(source, AgentResult):
        return [source]
    return [source.get(key) for key in ("model", "velocity_model", "boreholes")]


def _velocity_model(source: Any) -> Any:
    return next((each for each in _models(source) if hasattr(type(each), "marking")), None)


def _held_boreholes(source: Any) -> "Boreholes | None":
    """A model's are those that it was built from, with their edits."""
    from geonb.boreholes.survey import Boreholes

    held = (getattr(each, "boreholes", each) for each in _models(source))
    return next((each for each in held if isinstance(each, Boreholes)), None)


def _holds_points(source: Any) -> bool:
    """Whether it is what `log_rows` gave, perhaps saved as a table."""
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        is_table = path.suffix.lower() == ".csv" and os.path.isfile(path)  # noqa: PTH113
        return is_table and bool(find_table(read_text(path), path, lambda names: MARK in names))
    first = source[0] if isinstance(source, list) and source else source
    return isinstance(first, dict | pd.DataFrame) and MARK in first


def _points_of(boreholes: "Boreholes") -> pd.DataFrame:
    from geonb.boreholes.views.holes import log_pieces

    # A hole hangs from a section's ground, so it needs no level.
    levelled = replace(boreholes, collars=boreholes.collars.fillna({"z": 0.0}))
    levels = boreholes.collars.groupby("hole")["z"].first()
    logged, pieces = log_pieces(levelled, names := boreholes.holes)
    places, sizes = logged.groupby("hole").indices, boreholes.intervals["hole"].value_counts()
    rows = []
    for name, collar in zip(names, levelled.locate(names, 0.0), strict=True):
        own = places.get(name, [])
        if not len(own) or np.isnan(collar).any():
            why = "its collar or survey is missing or faulty" if len(own) else "it has no log"
            rows.append({"hole": name, "note": why})
            continue
        points = _down(collar, pieces[own], [unit or UNNAMED for unit in logged["unit"].iloc[own]])
        points[0] |= {"level": levels[name], "note": _amiss(logged.iloc[own], sizes[name])}
        rows += [{"hole": name} | point for point in points]
    table = pd.DataFrame(
        rows, columns=["hole", "unit", "easting", "northing", MARK, "level", "note"]
    )
    return table.round(3).assign(crs=[boreholes.crs or "", *[""] * (len(table) - 1)])


def _down(collar: Floats, pieces: Floats, units: list[str]) -> list[Json]:
    places, below = [collar], [""]
    for piece, unit in zip(pieces, units, strict=True):
        if np.abs(piece[0] - places[-1]).max() < 1e-3:
            del places[-1], below[-1]
        places, below = [*places, *piece], [*below, *[unit] * (len(piece) - 1), ""]
    path = np.array(places)
    ends = [0, *(at for at in range(1, len(below)) if below[at] != below[at - 1])]
    kept = [at for run in pairwise(ends) for at in _bends(path, *run)] + ends[-1:]
    return [
        {"unit": below[at], "easting": x, "northing": y, MARK: collar[2] - z}
        for at, (x, y, z) in zip(kept, path[kept], strict=True)
    ]


def _bends(path: Floats, first: int, last: int) -> list[int]:
    """The points from `first`, and before `last`, that the path's shape needs."""
    steps, chord = path[first:last] - path[first], path[last] - path[first]
    off = np.linalg.norm(np.cross(steps, chord), axis=1) / max(np.linalg.norm(chord), _STRAIGHT)
    if off.max() < _STRAIGHT:
        return [first]
    farthest = first + int(off.argmax())
    return _bends(path, first, farthest) + _bends(path, farthest, last)


def _amiss(sound: pd.DataFrame, given: int) -> str:
    overlap = (sound["top"].to_numpy()[1:] < sound["base"].to_numpy()[:-1] - 1e-3).any()
    lost = f"the log loses {count(given - len(sound), 'interval')} with no base below the top"
    return " and ".join([lost] * bool(given > len(sound)) + ["intervals overlap"] * bool(overlap))

"""The agent that reads boreholes, and what goes with them."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal

import pandas as pd
from pydantic import BeforeValidator

from geonb.agents.mt.loading import GridSettings, notices, status_of
from geonb.boreholes.formats.gathering import companions, files_read, frames_of
from geonb.boreholes.formats.options import SIDE_FILES, Options, named_columns
from geonb.boreholes.formats.rasters import MAX_GRID_BYTES
from geonb.boreholes.overview import size_words
from geonb.boreholes.reading import read_boreholes, with_side_files
from geonb.boreholes.survey import Boreholes
from geonb.display.words import listing
from geonb.earth.findings import findings_table
from geonb.errors import GeonbError, SettingsError
from geonb.files.digests import digest_files, digest_json, named_files
from geonb.files.documents import Json
from geonb.files.listing import not_found
from geonb.files.paths import absolute
from geonb.files.workbooks import cell_text
from geonb.workflow.agent import DeclaredAgent
from geonb.workflow.declaration import Names, setting, validate
from geonb.workflow.result import AgentResult, KeyNumber

_FOR_FILES = ("columns", "unit_column", "dip_convention")  # these cannot change what has been read


def _columns(given: Any) -> str | None:
    named = {} if given is None else named_columns(given)
    return ", ".join(f"{name}={heading}" for name, heading in named.items()) or None


def _spelled(given: Any) -> Any:
    word = str(given).strip().lower().replace("-", "_").replace(" ", "_")
    metres = dict.fromkeys(("metre", "metres", "meter", "meters"), "m")
    return (metres | {"feet": "ft", "foot": "ft", "none": "auto"}).get(word, word)


def _side(given: Any) -> list[Json] | None:
    """Files are held by their digests, so that an approval covers their bytes."""
    if isinstance(given, str) and not os.path.exists(absolute(given)):  # noqa: PTH110, never raises
        given = [part.strip() for part in given.split(",") if part.strip()]
    if isinstance(given, dict) and not all(map(pd.api.types.is_scalar, given.values())):
        given = _frame_of_columns(given)
    items = list(given) if isinstance(given, list | tuple) else [] if given is None else [given]
    if all(isinstance(item, dict) for item in items):
        return items or None
    if frames := frames_of(items):
        if len(frames) > 1:
            raise ValueError("it takes one DataFrame, so give the others with the source")
        return [
            {str(k): v for k, v in row.items()}
            for row in as_text(*frames.values()).to_dict("records")
        ]
    if not all(isinstance(item, str | os.PathLike) for item in items):
        raise ValueError("it takes files or a DataFrame")
    return [{"path": str(path), "sha256": _digest(path)} for path in map(absolute, items)]


def _frame_of_columns(columns: dict[Any, Any]) -> pd.DataFrame:
    if any(isinstance(each, pd.DataFrame) for each in columns.values()):
        raise ValueError("it takes one DataFrame, with the names in a column")
    return pd.DataFrame(columns)


def _digest(path: Path) -> str:
    if not os.path.isfile(path):  # noqa: PTH113, never raises
        raise GeonbError(f"{path} is a folder", "Name a file") if path.is_dir() else not_found(path)
    return digest_json(list(digest_files([path, *companions(path)], MAX_GRID_BYTES).values()))


Side = Annotated[list[Json] | None, BeforeValidator(_side)]
Length = Annotated[Literal["auto", "m", "ft"], BeforeValidator(_spelled)]


class BoreholeLoadSettings(GridSettings):
    columns: Annotated[str | None, BeforeValidator(_columns)] = setting(
        None, "Columns", 'Headings in place of those that are inferred: "z=altitude, hole=BHID".'
    )
    unit_column: str | None = setting(
        None, "Unit column", "The heading that names the units, such as GEOL_GEO2."
    )
    length_unit: Length = setting(
        "auto", "Length unit", "That of lengths whose headings state none. auto takes metres."
    )
    coordinate_unit: Length = setting(
        "auto", "Coordinate unit", "That of x and y, if it is neither that of crs nor length_unit."
    )
    dip_convention: Annotated[
        Literal["auto", "negative_down", "positive_down", "from_vertical"],
        BeforeValidator(_spelled),
    ] = setting(
        "auto", "Dip convention", "Whether a hole that goes straight down has the dip −90, +90 or "
        "0. auto infers it for each file.",
    )  # fmt: skip
    dips: Side = setting(
        None, "Dips", "Measured dips of beds: x, y and z (or hole and depth), dip and dip "
        "direction or strike, and perhaps polarity and unit.",
    )  # fmt: skip
    faults: Side = setting(
        None, "Faults", "Files of points on faults (x, y, z, fault) and of their orientations."
    )
    fault_names: Names = setting(
        (), "Fault names", "The mapped surfaces that are faults: names or glob patterns."
    )
    terrain: Side = setting(
        None, "Terrain", "Topography. For boreholes, an ESRI ASCII, Surfer or GeoTIFF grid, or a "
        "table of x, y and z. For an ERT line, such a table or one of distance and z.",
        for_all=True,
    )  # fmt: skip
    boundary: Side = setting(
        None, "Site boundary", "A table of its corners, GeoJSON, a GeoPackage or a shapefile."
    )


class BoreholeLoaderAgent(DeclaredAgent):
    """Reads `path`: a file, a folder, a list of them, DataFrames or boreholes.

    Gives `boreholes`, and the `mapping` of headings to fields. Faulty rows do not fail it.
    """

    interpreted = False
    inputs = ("path", "data_path", "boreholes")
    settings = BoreholeLoadSettings

    def fingerprints(self, source: Any) -> dict[str, str]:
        source = in_memory(source) or source
        if isinstance(source, Boreholes):
            return source.fingerprints()
        if isinstance(source, dict):
            return {name: digest_json(rows.to_dict("split")) for name, rows in source.items()}
        return digest_files(files_read(source), MAX_GRID_BYTES)

    def run(self, inputs: dict[str, Any], settings: BoreholeLoadSettings) -> AgentResult:
        boreholes = boreholes_of(self.require(inputs, *self.inputs), settings)
        findings = boreholes.findings
        sizes = {
            "Holes": len(boreholes.holes),
            "Intervals": len(boreholes.intervals),
            "Units": len(boreholes.units),
        }
        return AgentResult(
            status_of(finding for finding in findings if finding.severity == "error"),
            f"Read {boreholes.name}: {size_words(boreholes)}.",
            {
                "boreholes": boreholes,
                "mapping": boreholes.mapping,
                "findings": findings_table(findings, by_row=True),
            },
            notices(findings),
            key_numbers=[KeyNumber(name, f"{size:,}") for name, size in sizes.items()],
        )


def read_with(source: Any, settings: Json) -> Boreholes:
    """What `geonb.read` returns."""
    return boreholes_of(source, validate(BoreholeLoadSettings, settings))


def boreholes_of(source: Any, settings: BoreholeLoadSettings | None = None) -> Boreholes:
    """The boreholes that `source` names or is."""
    given = settings or BoreholeLoadSettings()
    source = in_memory(source) or source
    options = Options(
        named_columns(given.columns or "")
        | ({"unit": given.unit_column} if given.unit_column else {}),
        given.length_unit,
        given.coordinate_unit,
        given.dip_convention,
        given.crs,
        given.fault_names,
        {name: side_items(name, rows) for name in SIDE_FILES if (rows := getattr(given, name))},
    )
    if not isinstance(source, Boreholes):
        return read_boreholes(source, options)
    spent = [*_FOR_FILES, *["length_unit", "coordinate_unit"] * (not options.sides)]
    if late := [name for name in spent if getattr(given, name) not in (None, "auto")]:
        raise SettingsError(
            f"{listing(late)} cannot change boreholes that have been read",
            "Give that to geonb.read, or name the files here",
        )
    return with_side_files(source, options)


def in_memory(source: Any) -> Boreholes | dict[str, pd.DataFrame] | None:
    """A source that is not on disk, in a form that a run can store."""
    items = source if isinstance(source, list | tuple) else [source]
    if first := next((item for item in items if isinstance(item, Boreholes)), None):
        return first.merge(*(item for item in items if item is not first)) if items[1:] else first
    frames = frames_of(source)
    return frames and {name: as_text(frame) for name, frame in frames.items()}


def as_text(frame: pd.DataFrame) -> pd.DataFrame:
    cells = [list(map(cell_text, row)) for row in frame.to_numpy(object).tolist()]
    return pd.DataFrame(cells, columns=list(map(str, frame.columns)), dtype=str)


def side_items(name: str, rows: list[Json]) -> list[Any]:
    if not (paths := named_files(rows)):
        return [pd.DataFrame(rows)]
    for path, row in zip(paths, rows, strict=True):
        if _digest(path) != row["sha256"]:
            cause = f"{path.name} has changed since it was named as {name}"
            raise GeonbError(cause, f"Run it again, and give {name} anew")
    return list(paths)

"""The roles that a file can have, and the table of them that a person edits."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from geonb.agents.methods import Method
from geonb.earth.edits import REMARKS
from geonb.errors import GeonbError, suggest
from geonb.files.documents import Json
from geonb.files.tables import Row, csv_text, parse_table
from geonb.files.text import read_text

ROLES = {
    "mt": "MT soundings",
    "ert": "ERT readings",
    "shots": "seismic shot records",
    "picks": "first-arrival times",
    "boreholes": "borehole collars, logs or surveys, or mapped contacts and dips",
    "electrodes": "positions of electrodes",
    "geophones": "positions of geophones",
    "shot_positions": "positions of shots",
    "stations": "positions of MT stations",
    "positions": "other surveyed points, such as GPS pegs",
    "terrain": "topography, as a profile, points or a grid",
    "boundary": "the outline of a site",
    "edits": "a table of edits",
    "tem_dc": "TEM or DC soundings",
    "model_run": "input or output of Occam, ModEM or MARE2DEM",
    "notes": "field notes or other prose",
    "reference": "a report, a paper or a manual",
    "unknown": "none of these",
    "ignore": "not to be used",
}
METHODS: dict[str, Method] = {"mt": "mt", "ert": "ert", "boreholes": "boreholes"}
METHODS |= {"shots": "seismic", "picks": "seismic"}
# For each method, the roles that go with its data, and the settings that take such files.
COMPANIONS: dict[Method, dict[str, str]] = {
    "mt": {"stations": "positions", "positions": "positions", "edits": "edits"},
    "ert": {"electrodes": "positions", "positions": "positions", "terrain": "terrain"}
    | {"edits": "edits"},
    "seismic": {"geophones": "geophone_file", "shot_positions": "shot_file", "edits": "edits"}
    | {"terrain": "topography_file", "positions": "positions"},
    "boreholes": {"terrain": "terrain", "boundary": "boundary", "edits": "edits"},
}
DOCUMENTS = ("notes", "reference")
_MOST_LINES = 20_000
_UNREAD = ("confidence", "evidence", "told_by", *REMARKS)


@dataclass(frozen=True)
class Entry:
    """A row of the table. `file` is its path from the scanned folder."""

    file: str
    role: str
    confidence: float
    evidence: str
    survey: str = ""  # a table of positions may serve several, with semicolons between them
    told_by: Literal["content", "model", "you"] = "content"

    @property
    def surveys(self) -> list[str]:
        return [name for part in self.survey.split(";") if (name := part.strip())]

    @property
    def folder(self) -> str:
        return self.file.rpartition("/")[0]

    @property
    def method(self) -> Method | None:
        """That of its measurements. A model's suggestion makes no file part of a survey."""
        return None if self.told_by == "model" else METHODS.get(self.role)


def roles_table(entries: Iterable[Entry]) -> pd.DataFrame:
    return pd.DataFrame(map(asdict, entries), columns=[member.name for member in fields(Entry)])


def entries_in(table: pd.DataFrame) -> list[Entry]:
    return [Entry(*row) for row in table.itertuples(index=False)]


def read_roles(source: Any) -> list[Json] | None:
    """Rows of file, role and survey, from a CSV file, a DataFrame, rows, or roles by file."""
    if source is None:
        return None
    if isinstance(source, Mapping):
        source = [
            {"file": str(file)} | (dict(told) if isinstance(told, Mapping) else {"role": told})
            for file, told in source.items()
        ]
    rows: dict[str, Json] = {}
    for row in table_rows(source, "roles", ["file", "role"], ["survey", *_UNREAD]):
        role = re.sub(r"[\s-]+", "_", row.text("role").lower())
        if not (file := row.text("file").replace("\\", "/")):
            raise row.error("the row names no file", "Fill it in, or delete the row")
        if role not in ROLES:
            cause = f"there is no role {row.text('role')!r}" if role else f"{file} has no role"
            raise row.error(cause, suggest(role, ROLES))
        told = {"file": file, "role": role, "survey": row.text("survey")}
        if rows.setdefault(file, told) != told:
            raise row.error(f"{file} has two rows that disagree", "Delete one")
    return list(rows.values()) or None


def table_rows(source: Any, name: str, required: list[str], optional: list[str]) -> list[Row]:
    """The rows of the setting `name`: a CSV file, a DataFrame or a list of dicts."""
    if isinstance(source, list | tuple) and all(isinstance(row, dict) for row in source):
        source = pd.DataFrame(list(source), columns=None if source else required)
    if isinstance(source, pd.DataFrame):
        text, path = csv_text(source.reset_index() if source.index.name else source), Path(name)
    elif isinstance(source, str | os.PathLike):
        text = read_text(path := Path(source).expanduser())
    else:
        cause = f"{name} cannot be a {type(source).__name__}"
        raise GeonbError(cause, "Give a CSV file, a DataFrame or a dict")
    if text.count("\n") > _MOST_LINES:
        raise GeonbError(
            f"{path} is far too long for {name}", "Check that it is the file you meant"
        )
    return parse_table(text, path, required, optional)[1]

"""The edits table: the one way to change data. Source files never change."""

from collections.abc import Iterator
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from geonb.errors import FormatError, GeonbError, suggest
from geonb.files.atomic import write_text
from geonb.files.tables import Row, csv_text, parse_table
from geonb.files.text import read_text

FORMAT_VERSION = 1
USER = "user"
_REMARKS = ("note", "notes", "comment", "comments", "remark", "remarks")
SELECTIONS = ("reject", "restore")


@dataclass(frozen=True)
class Edit:
    """One row. Each method defines its components, and its actions beyond `SELECTIONS`."""

    action: str
    target: str  # a station, reading or hole; "*" for all
    component: str = ""  # empty for all
    low: float | None = None  # ends of the range, inclusive; None is an open end
    high: float | None = None
    value: float | None = None  # the action's argument, such as a factor
    reason: str = ""
    origin: str = USER  # or "qc:<code>"

    @property
    def from_qc(self) -> bool:
        return self.origin.startswith("qc:")

    @property
    def is_whole_rejection(self) -> bool:
        return (self.action, self.component, self.low, self.high) == ("reject", "", None, None)

    @property
    def effect(self) -> tuple[Any, ...]:
        """What the row does, to the six digits that survive a spreadsheet."""
        numbers = (x if x is None else f"{x:.6g}" for x in (self.low, self.high, self.value))
        return (self.action, self.target, self.component, *numbers)


@dataclass(frozen=True)
class Edits:
    """Rows that are applied in order, so a later `restore` undoes an earlier `reject`."""

    rows: tuple[Edit, ...] = ()
    key: str = "station"  # heading of the target column
    axis: str = "period"  # the range columns are headed <axis>_min and <axis>_max
    whole: bool = True  # the whole list, with origins; if not, a person's additions to QC's

    file_names: ClassVar[tuple[str, ...]] = ("edits.csv",)
    is_table: ClassVar[bool] = True  # cards show it as one

    def __iter__(self) -> Iterator[Edit]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def columns(self) -> list[str]:
        ends = [f"{self.axis}_min", f"{self.axis}_max"]
        origin = ["origin"] if self.whole else []
        return ["action", self.key, "component", *ends, "value", "reason", *origin]

    def to_rows(self) -> list[dict[str, Any]]:
        """The rows as JSON, which `read_edits` reads back."""
        return [dict(zip(self.columns, astuple(row), strict=False)) for row in self.rows]

    def to_frame(self) -> pd.DataFrame:
        table = pd.DataFrame(self.to_rows(), columns=self.columns)
        return table.astype(dict.fromkeys(self.columns[3:6], float))

    def to_csv(self) -> str:
        return csv_text(self.to_frame().assign(version=FORMAT_VERSION))

    def save(self, path: Path | str) -> None:
        """Write CSV that `read_edits` reads back."""
        write_text(Path(path), self.to_csv())

    def describe(self, row: Edit) -> str:
        """The row in words."""
        words = " ".join(filter(None, [row.action, row.target, row.component]))
        if row.value is not None:
            words += f" by {row.value:g}"
        if row.low is not None and row.low == row.high:
            words += f" at {self.axis} {row.low:.4g}"
        else:
            words += f" from {self.axis} {row.low:.4g}" if row.low is not None else ""
            words += f" up to {row.high:.4g}" if row.high is not None else ""
        return words

    def _repr_html_(self) -> str:
        return self.to_frame().to_html(index=False, na_rep="", max_rows=60)


def read_edits(source: Any, key: str = "station", axis: str = "period") -> Edits:
    """Edits from a CSV file, a DataFrame, a list of dicts, or other Edits."""
    if isinstance(source, Edits):
        return source
    if isinstance(source, str | Path):
        if Path(source).suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise FormatError(source, None, "this is a workbook", "Save its sheet as CSV")
        return parse_edits(read_text(Path(source)), Path(source), key, axis)
    if isinstance(source, list | tuple):
        if all(isinstance(row, Edit) for row in source):
            return Edits(tuple(source), key, axis, not source or any(r.from_qc for r in source))
        if not all(isinstance(row, dict) for row in source):
            raise GeonbError("The edits are not a list of rows", "Give a dict for each row")
        source = pd.DataFrame(list(source))
    if not isinstance(source, pd.DataFrame):
        raise GeonbError(
            f"Edits cannot be a {type(source).__name__}", "Give a CSV file or a DataFrame"
        )
    return parse_edits(csv_text(source), Path("edits"), key, axis)


def parse_edits(text: str, path: Path, key: str = "station", axis: str = "period") -> Edits:
    """Edits from the text of a table. `path` names it in errors."""
    columns = Edits((), key, axis).columns
    header, rows = parse_table(text, path, columns[:2], [*columns[2:], "version", *_REMARKS])
    return Edits(tuple(_edit(row, key, axis) for row in rows), key, axis, "origin" in header)


def _edit(row: Row, key: str, axis: str) -> Edit:
    if (row.number("version") or 0) > FORMAT_VERSION:
        raise row.error("a later geonb wrote this table", "Upgrade geonb")
    for column in ("action", key):
        if not row.text(column):
            raise row.error(f"the row has no {column}", "Fill it in, or delete the row")
    low, high = row.number(f"{axis}_min"), row.number(f"{axis}_max")
    if low is not None and high is not None and low > high:
        raise row.error(f"{axis}_min {low:g} is above {axis}_max {high:g}", "Swap them")
    origin = row.text("origin").lower() or USER
    if origin != USER and not origin.startswith("qc:"):
        raise row.error(f"{origin!r} is not an origin", suggest(origin, [USER, "qc:<code>"]))
    action, component = row.text("action").lower(), row.text("component").lower()
    value = row.number("value")
    reason = "; ".join(filter(None, map(row.text, ["reason", *_REMARKS])))
    return Edit(action, row.text(key), component, low, high, value, reason, origin)

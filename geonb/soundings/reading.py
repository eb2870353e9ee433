"""From files and DataFrames to the table of readings."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd

from geonb.display.words import number
from geonb.earth.grids import in_degrees
from geonb.earth.positions import Place
from geonb.earth.tables.field_file import FieldFile
from geonb.errors import FormatError, GeonbError
from geonb.files.listing import folder_entries, opening
from geonb.files.text import one_spelling, read_text
from geonb.files.workbooks import is_workbook, read_workbook
from geonb.soundings.formats.columns import find_columns, method_headed
from geonb.soundings.formats.tables import dc_readings, tem_readings
from geonb.soundings.formats.usf import is_usf, usf_readings
from geonb.soundings.readings import COLUMNS, TITLES, Method, Stated

MOST_PER_SOUNDING = 500
_GROUND = (0.01, 1e6)  # Ω·m
_PLACE = ["latitude", "longitude", "easting", "northing"]
HEADINGS = {
    "tem": "Head the columns time (ms), and voltage (V/Am2), dB/dt (nT/s) or rhoa (ohm-m)",
    "dc": "Head the columns AB/2, MN/2 and rhoa, or for Wenner a and rhoa",
}
_MAY_BE = re.compile(
    rb"//(usf|soundings)|rho|res|ohm|ab/2|volt|d?bz?/dt|dbz?dt|emf|m2|/[ai]\b|\xcf\x81", re.I
)


def method_of_sounding(path: Path) -> Method | None:
    """By its content. Never raises."""
    if not (_MAY_BE.search(opening(path)[:10_000]) or is_workbook(path)):
        return None
    with suppress(GeonbError):
        for _, file in _tables(path):
            if is_usf(file.text):
                return "tem"
            if method := method_headed(file):
                return method
    return None


def sounding_files(folder: Path, method: Method) -> list[Path]:
    """Those that lie in the folder itself. Raises GeonbError if there is none."""
    if files := [path for path in folder_entries(folder) if method_of_sounding(path) == method]:
        return files
    cause = f"No table in {folder} has the columns of a {TITLES[method]} sounding"
    raise GeonbError(cause, HEADINGS[method])


def read_soundings(
    items: Sequence[Path | pd.DataFrame],
    method: Method,
    stated: Stated | None = None,
    crs: str | None = None,
) -> pd.DataFrame:
    """The rows of every file, with COLUMNS. `crs` is that of eastings and northings."""
    parts = []
    for item in items:
        found = [_read(*table, method, stated or Stated()) for table in _tables(item, method)]
        if all(part is None for part in found):
            cause = f"no line names the columns of a {TITLES[method]} sounding"
            raise FormatError(
                item if isinstance(item, Path) else method, None, cause, HEADINGS[method]
            )
        parts += [part for part in found if part is not None]
    files: dict[str, str] = {}
    for part in parts:
        for name in part["sounding"].unique():
            if name in files:
                cause = f"Two soundings are called {name}, in {files[name]} and {part['file'][0]}"
                raise GeonbError(cause, "Rename one, or put both in one table")
            files[name] = part["file"][0]
    return _located(pd.concat(parts, ignore_index=True), crs)


def _tables(item: Path | pd.DataFrame, name: str = "") -> Iterator[tuple[str, FieldFile]]:
    """Each with the name of its sounding, in case it gives none."""
    if isinstance(item, pd.DataFrame):
        yield name, _file(Path(name), item.to_csv(index=False))
    elif is_workbook(item):
        sheets = {title: rows for title, rows in read_workbook(item).items() if rows}
        for title, rows in sheets.items():
            text = "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in rows)
            if len(sheets) == 1:
                yield item.stem, _file(item, text)
            else:
                yield title, _file(item.with_name(f"{item.name} [{title}]"), text)
    else:
        yield item.stem, _file(item, read_text(item))


def _file(path: Path, text: str) -> FieldFile:
    return FieldFile(path, one_spelling(text).replace("²", "2").replace("−", "-"))


def _read(name: str, file: FieldFile, method: Method, stated: Stated) -> pd.DataFrame | None:
    file.check_size()
    columns = None if is_usf(file.text) else find_columns(file)
    if not (found := "tem" if is_usf(file.text) else columns and columns.method):
        return None
    if found != method:
        raise file.error(None, f"this is a {TITLES[found]} sounding", f"Give it as {found}")
    if columns is None:
        table = usf_readings(file, stated)
    elif not columns.sheet.rows:
        raise file.error(columns.sheet.line, "no data follow the headings", "Fill the table in")
    else:
        table = (
            tem_readings(columns, name, stated) if method == "tem" else dc_readings(columns, name)
        )
    if faults := [finding for finding in file.findings if finding.severity == "error"]:
        raise file.error(None, faults[0].message, "Correct it, or leave the cell empty")
    table = table.assign(file=file.path.name).reindex(columns=COLUMNS)
    for sounding, rows in table.groupby("sounding", sort=False):
        _check(file, str(sounding), rows)
    table[_PLACE] = table.groupby("sounding")[_PLACE].transform("first").astype(float)
    return table


def _check(file: FieldFile, name: str, rows: pd.DataFrame) -> None:
    line, usable = int(rows["line"].iloc[0]), rows["resistivity"][rows["reason"] == ""]
    if len(rows) > MOST_PER_SOUNDING:
        cause = f"{name} has {len(rows):,} rows, past the limit of {MOST_PER_SOUNDING}"
        raise file.error(line, cause, "Stack its sweeps, or name each sounding in a column")
    if (rows[_PLACE].nunique() > 1).any():
        raise file.error(line, f"{name} has several positions", "Name each sounding in a column")
    if len(usable) and not _GROUND[0] < usable.median() < _GROUND[1]:
        cause = f"{name} has an apparent resistivity of about {number(usable.median(), 1)} Ω·m"
        raise file.error(line, f"{cause}, which no ground has", "Check the units")


def _located(table: pd.DataFrame, crs: str | None) -> pd.DataFrame:
    on_grid = table["latitude"].isna() & table[["easting", "northing"]].notna().all(axis=1)
    if crs is None or not on_grid.any():
        return table
    firsts = table[on_grid].drop_duplicates("sounding")
    given = firsts[["sounding", "easting", "northing"]].to_numpy()
    places, doubts = in_degrees([Place(n, None, None, x, y) for n, x, y in given], crs)
    for key in ("latitude", "longitude"):
        degrees = {place.station: getattr(place, key) for place in places}
        table[key] = np.where(on_grid, table["sounding"].map(degrees), table[key])
    for message, _ in doubts.values():
        table["assumed"] = (table["assumed"] + f"\n{message}").str.strip()
    return table

"""What a file is by its own content, as the readers tell it."""

import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from geonb.agents.methods import method_of_file
from geonb.boreholes.formats import kinds as boreholes
from geonb.earth.positions import is_places_table
from geonb.earth.tables.points import read_points, smallest_tables, table_fault
from geonb.errors import GeonbError
from geonb.ert.formats import kinds as ert
from geonb.files.listing import opening
from geonb.files.tables import find_table
from geonb.mt.formats import kinds as mt
from geonb.mt.programs.kinds import kind_of
from geonb.references.pdf import is_pdf
from geonb.seismic.formats import kinds as seismic
from geonb.seismic.formats.geometry_tables import table_beside
from geonb.soundings.reading import method_of_sounding

# Grades of evidence, not probabilities: a format's own marks; headings, or a match with the data
# beside it; a shape or a name that other files have too.
CERTAIN, LIKELY, POSSIBLE = 1.0, 0.9, 0.6
EMPTY = "The file is empty"
FAULTY = ("Named as", "Headed as")  # how the evidence starts for an unknown file that is damaged
SEISMIC_TABLES = {"geophones": "geophones", "shots": "shot_positions"}
SEISMIC_TABLES |= {"topography": "terrain", "pegs": "positions"}
_NOTES, _DOCUMENTS = (".md", ".markdown", ".rst"), (".docx", ".doc", ".odt", ".rtf")
_OF_DATA = (".ohm", ".stg", ".2dm", ".sgt", ".sgy", ".segy", ".sg2", ".seg2", ".ags")
_MOST_TABLE_BYTES = 500_000
_EDITED = {"station", "target", "shot", "record", "hole"}
_WORD = re.compile(r"\W*[^\W\d_]+(?:[-'’/][^\W\d_]+)*\W*")
_CONTROL = re.compile(rb"[\x01-\x08\x0e-\x19\x1c-\x1f]")
_SETTING = re.compile(r"\s*(?:[{\[<]|[\w.]+\s*=)")


class Told(NamedTuple):
    role: str
    confidence: float
    evidence: str
    format: str = ""  # files of one survey share it


def stamp(path: Path) -> tuple[Path, int, int]:
    """What changes when the file does."""
    stat = path.stat()
    return path, stat.st_size, stat.st_mtime_ns


def by_format(path: Path) -> Told | None:
    """None for a file whose role depends on what lies beside it, or cannot be told."""
    return _by_format(*stamp(path))


@lru_cache(maxsize=1024)  # a run asks several times
def _by_format(path: Path, size: int, modified: int) -> Told | None:
    told = _by_marks_or_suffix(path, size)
    is_doubted = told and told.role in ("unknown", "notes") and _is_mostly_numbers(path)
    return None if is_doubted and points_in(path) is not None else told


def _by_marks_or_suffix(path: Path, size: int) -> Told | None:
    suffix = path.suffix.lower()
    if not size:
        return Told("ignore", CERTAIN, EMPTY)
    with suppress(OSError):  # its reader will say why
        if is_pdf(path):
            return Told("reference", CERTAIN, "A PDF document")
    if suffix in _NOTES:  # notes may quote the marks of any format
        told = _measurements(path) if _is_mostly_numbers(path) else None
        return told or Told("notes", LIKELY, "A Markdown or reST document")
    if suffix == ".pdf":
        return _measurements(path) or Told("unknown", 0.0, "Named as PDF, but damaged or no PDF")
    if suffix in _DOCUMENTS:
        return Told("reference", LIKELY, f"A {suffix[1:].upper()} document")
    if _is_headed(path, "file", {"role"}):
        return Told("ignore", CERTAIN, "A table of roles, which counts when it is given as roles")
    if _is_headed(path, "action", _EDITED):
        return Told("edits", CERTAIN, "The headings of an edits table")
    if told := _measurements(path):
        return told
    if method := method_of_sounding(path):
        return Told("tem_dc", LIKELY, f"Headed as {method.upper()} soundings")
    if run := kind_of(path):
        return Told("model_run", LIKELY, f"A file of {run[0]}" + f": {run[1]}" * (run[1] != "any"))
    return {
        "raster": Told("terrain", LIKELY, "A grid, taken to be of elevations"),
        "outline": Told("boundary", POSSIBLE, "A GIS file, which may hold an outline"),
    }.get(boreholes.format_of(path))


def _measurements(path: Path) -> Told | None:
    method = method_of_file(path)
    if method == "mt" and (sounding := mt.format_of(path)):
        if mt.is_signed(sounding, opening(path)):
            return Told("mt", CERTAIN, f"In the {sounding.name} format", sounding.name)
        try:
            sounding.read(path)
        except GeonbError as error:
            return Told("unknown", 0.0, f"Named as {sounding.name}, but {error.cause}")
        return Told("mt", LIKELY, f"Read as {sounding.name}, without its marks", sounding.name)
    if method == "ert" and (readings := ert.format_of(path)):
        return Told("ert", CERTAIN, f"Readings in the {readings.name} format")
    if method == "seismic" and (kind := seismic.format_of(path)):
        role = "shots" if kind.holds_shots else "picks"
        return Told(role, CERTAIN, f"In the {kind.name} format", kind.name)
    if method == "boreholes":
        is_ags = boreholes.format_of(path) == "ags"
        return Told("boreholes", CERTAIN, "In the AGS format") if is_ags else as_boreholes(path)
    return None


def as_boreholes(path: Path, confidence: float = LIKELY) -> Told:
    kinds = ", ".join(boreholes.table_kinds(path)) or "no known table"
    return Told("boreholes", confidence, f"Headed as borehole or geological data: {kinds}")


def may_be_table(path: Path) -> bool:
    """Whatever its suffix."""
    return path.stat().st_size <= _MOST_TABLE_BYTES and is_text(path)


def points_in(path: Path) -> pd.DataFrame | None:
    try:
        return read_points(path) if may_be_table(path) else None
    except GeonbError:
        return None


def on_its_own(path: Path) -> Told:
    """The role of a file in no known format that no survey beside it takes."""
    points, table = points_in(path), table_beside(path) if may_be_table(path) else None
    rows = "" if points is None else f" of {len(points)} rows"
    if points is not None and "electrode" in points and not (table and table.sure):
        return Told("electrodes", LIKELY, f"A table{rows} that numbers electrodes")
    if points is not None and _is_named(path, "elec"):
        return Told("electrodes", POSSIBLE, f"A table of positions{rows}, named as electrodes")
    if table and table.sure and not isinstance(table.rows, GeonbError):
        return Told(SEISMIC_TABLES[table.role], LIKELY, f"A table of {table.role}{rows}")
    is_named_a_table = bool(smallest_tables([path]))  # any text may hold a few such words
    if (is_named_a_table or path.suffix.lower() == ".stn") and is_places_table(path):
        return Told("stations", POSSIBLE, f"A table{rows} of names and positions")
    if points is not None and _is_named(path, "topo|terrain|elev|dem|dtm"):
        return Told("terrain", POSSIBLE, f"A table of positions{rows}, named as terrain")
    if {"terrain"} == set(boreholes.table_kinds(path)):
        return Told("terrain", POSSIBLE, "A table of positions, named as terrain")
    if points is not None and re.search(rb"[a-df-z]", opening(path)[:2048], re.I):
        return Told("positions", POSSIBLE, f"A table of positions{rows}")
    if is_named_a_table and (fault := table_fault(path)):
        return Told("unknown", 0.0, f"Headed as positions, but {fault}")
    if path.suffix.lower() in _OF_DATA:
        return Told("unknown", 0.0, "Named as measurements, but cut short, damaged or not such")
    if not is_text(path):
        return Told("unknown", 0.0, "Binary, in no format that geonb reads")
    if _is_prose(path):
        return Told("notes", POSSIBLE, "Mostly words")
    bare = "Bare numbers, which may be positions" if points is not None else ""
    return Told("unknown", 0.0, bare or "Text in no format that geonb reads")


def _is_named(path: Path, words: str) -> bool:
    return bool(re.search(rf"(?<![a-z])(?:{words})", path.stem.lower()))


def is_text(path: Path) -> bool:
    start = opening(path)
    return bool(start) and not _CONTROL.search(start)


def _start(path: Path) -> str:
    """The first whole lines. Headings are ASCII, so the encoding does not matter."""
    lines = opening(path)[:4096].decode("utf-8", "ignore").lstrip("\ufeff").splitlines()
    return "\n".join(lines[:-1] if len(lines) > 20 else lines)


def _is_headed(path: Path, first: str, others: set[str]) -> bool:
    try:
        return bool(
            find_table(_start(path), path, lambda row: first in row and any(others & {*row}))
        )
    except GeonbError:  # a bad row lies below a good header
        return True


def _is_mostly_numbers(path: Path) -> bool:
    start = opening(path)
    return len(re.findall(rb"\d", start)) > len(re.findall(rb"[A-Za-z|`]", start))


def _is_prose(path: Path) -> bool:
    lines = [line for line in _start(path).splitlines() if line.strip()]
    if not lines or 2 * sum(bool(_SETTING.match(line)) for line in lines) > len(lines):
        return False
    is_table = path.suffix.lower() in (".csv", ".tsv")
    words = [word for line in lines for word in line.split() if any(map(str.isalnum, word))]
    plain = sum(len(word) < 40 and bool(_WORD.fullmatch(word)) for word in words)
    return not is_table and plain >= max(3, 0.55 * len(words))

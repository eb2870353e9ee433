"""A table of soundings: which column is which, and what the lines above it state."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from geonb.earth.line import Floats
from geonb.earth.positions import degrees
from geonb.earth.tables.field_file import FieldFile, to_number
from geonb.earth.tables.headings import LENGTHS, Headings, Vocabulary
from geonb.earth.tables.sheets import Sheet, find_header, find_sheet
from geonb.files.numbers import with_points
from geonb.files.tables import Row
from geonb.soundings.readings import Method

_PREFIXES = {"": 1.0, "m": 1e-3, "u": 1e-6, "μ": 1e-6, "µ": 1e-6, "n": 1e-9, "p": 1e-12}
SECONDS = {p + s: size for p, size in _PREFIXES.items() for s in ("s", "sec")} | {"seconds": 1.0}
SECONDS |= {"milliseconds": 1e-3, "microseconds": 1e-6}
METRES = {name: size for name, size in LENGTHS.items() if name}
AREAS = {"m2": 1.0, "sqm": 1.0}
AMPERES = {"a": 1.0, "amp": 1.0, "amps": 1.0, "ma": 1e-3}
OHM_METRES = dict.fromkeys(("ohmm", "ohmmetres", "ohmmeters", "ohmmetre", "ohmmeter"), 1.0)
OHM_METRES |= {"kohmm": 1e3, "ohmft": LENGTHS["ft"], "ohmcm": 0.01}
# Each with its size, and whether it has been divided by the current and by the receiver's area.
VOLTAGES = {
    prefix + unit: (size, by_current, by_area)
    for units, by_current, by_area in (
        ("vam2 vm2a vampm2 vperam2 tsa tas", True, True),
        ("vm2 vperm2 ts tpers", False, True),
        ("va vamp vpera", True, False),
        ("v", False, False),
    )
    for unit in units.split()
    for prefix, size in _PREFIXES.items()
}
_NAMES = {
    "sounding": "sounding soundingname soundingid station stationname stationid stn site name ves",
    "latitude": "latitude lat",
    "longitude": "longitude long lon",
    "easting": "easting east utme x",
    "northing": "northing north utmn y",
    "time": "time times t gatetime gatecentre gatecenter centretime centertime delay delaytime",
    "voltage": "voltage dbdt dbzdt volt emf vi ei ui v decay signal response",
    "resistivity": "rhoa rho ρa ρ apparentresistivity appresistivity appres apprho resistivity "
    "rhoapp res ra latetimeresistivity latetimeapparentresistivity rhoalate",
    "resistance": "resistance r vi",
    "error": "error err stdev std stddev sd uncertainty errorbar standarderror",
    "relative_error": "relativeerror relerror relerr",
    "used": "used use mask",
    "loop_size": "loopsize loopside loop txloop txsize txside txloopsize transmitterloop",
    "loop_area": "looparea txarea transmitterarea",
    "loop_radius": "loopradius txradius radius",
    "turns": "turns loopturns txturns numberofturns",
    "ramp": "ramp ramptime turnoff turnofftime",
    "current": "current txcurrent i",
    "receiver_area": "receiverarea rxarea coilarea coilsize effectivearea",
    "base_frequency": "basefrequency frequency basefreq",
    "array": "array configuration config",
    "ab2": "ab2 l2 halfab abhalf",
    "ab": "ab",
    "mn2": "mn2 halfmn mnhalf",
    "mn": "mn",
    "spacing": "a spacing aspacing spacinga electrodespacing wennerspacing",
}
_NAMES["voltage"] += " " + " ".join(unit for unit in VOLTAGES if len(unit) > 3 and "m2" in unit)
_KNOWN: Vocabulary = Vocabulary(
    frozenset({*SECONDS, *LENGTHS, *AREAS, *AMPERES, *OHM_METRES, *VOLTAGES})
    | {"ohm", "ohms", "hz", "%", "deg", "°"},
    # "rho_a" and "V/A" are no name with a unit.
    lambda name, unit: unit in _KNOWN.units and (unit != "a" or name in _NAMES["current"].split()),
)
_FACT = re.compile(r"[#/!*\s\"]*([^\W\d][^:=,;\t]{0,40}?)\"?\s*[:=,;\t][\s,;\"]*(.*?)[\s,;\"]*")
_MEASURE = re.compile(r"(\d[\d.,]*(?:e[+-]?\d+)?)(?:\s*(?:m\s*)?[x×*]\s*(\d[\d.,]*))?(.*)", re.I)
_MOST_PREAMBLE = 100  # lines
_OTHER_METHODS = {"b", "m", "n", "c1", "p1", "shot", "period"}


def unit_key(text: str) -> str:
    """As a heading's unit is spelled: "nV/(A·m²)" is "nvam2"."""
    return _KNOWN.split(f"x [{text.replace('²', '2')}]")[1]


def _place(headings: Headings, key: str) -> int | None:
    names = [name for name, _ in headings]
    return next((names.index(name) for name in _NAMES[key].split() if name in names), None)


def method_in(headings: Headings) -> Method | None:
    has = {key for key in _NAMES if _place(headings, key) is not None}
    if not _OTHER_METHODS.isdisjoint(name for name, _ in headings):
        return None
    if has & {"ab2", "ab", "spacing"} and has & {"resistivity", "resistance"}:
        return "dc"
    return "tem" if "time" in has and has & {"voltage", "resistivity"} else None


def method_headed(file: FieldFile) -> Method | None:
    """By its headings alone, so that a table with a faulty row still counts."""
    found = find_header(file, _fits, _KNOWN, _MOST_PREAMBLE)
    return found and method_in([_KNOWN.split(title) for title in found[2]])


def _fits(headings: Headings) -> bool:
    return method_in(headings) is not None


def find_columns(file: FieldFile) -> "Columns | None":
    sheet = find_sheet(file, _fits, _KNOWN, _MOST_PREAMBLE)
    return Columns(sheet) if sheet else None


@dataclass(frozen=True)
class Columns:
    """Anything but the data may also stand once above the headings, as "Loop size: 100 m"."""

    sheet: Sheet

    @property
    def method(self) -> Method | None:
        return method_in(self.sheet.headings)

    @cached_property
    def _facts(self) -> list[tuple[tuple[str, str], str, int]]:
        above = enumerate(self.sheet.file.texts[: self.sheet.line - 1], 1)
        found = [(_FACT.fullmatch(text[:200]), line) for line, text in above]
        return [(_KNOWN.split(fact[1]), fact[2], line) for fact, line in found if fact and fact[2]]

    def has(self, key: str) -> bool:
        return _place(self.sheet.headings, key) is not None

    def unit(self, key: str) -> str:
        name, unit = self.sheet.headings[_place(self.sheet.headings, key) or 0]
        return name if key == "voltage" and "m2" in name else unit

    def texts(self, key: str) -> list[str] | None:
        """An empty cell repeats the one above it, as below a sounding's first row."""
        if (column := _place(self.sheet.headings, key)) is not None:
            cells = pd.Series(self.sheet.texts(column), dtype=str)
            return cells.mask(cells == "").ffill().fillna("").tolist()
        place = _place([heading for heading, _, _ in self._facts], key)
        return None if place is None else [self._facts[place][1]] * len(self.sheet.rows)

    def numbers(self, key: str) -> Floats:
        """A column of data, as it stands. NaN where it is empty."""
        values = self.sheet.numbers(_place(self.sheet.headings, key) or 0)
        return np.where(np.isfinite(values), values, np.nan)

    def measured(self, key: str, units: dict[str, float], usual: str = "") -> Floats:
        """A column of data in SI. `usual` is its unit if the heading states none."""
        return self.numbers(key) * self._size(key, self.unit(key) or usual, units, self.sheet.line)

    def setup(self, key: str, units: dict[str, float], usual: str = "") -> Floats | None:
        """Shape (2, rows), in SI: the two numbers of "100 x 50 m", or else one number twice."""
        if (cells := self.texts(key)) is None:
            return None
        lines, unit = [line for line, _ in self.sheet.rows], self.unit(key)
        if not self.has(key):
            (_, unit), _, line = self._facts[_place([f[0] for f in self._facts], key) or 0]
            lines = [line] * len(cells)
        read: dict[str, Floats] = {}
        for cell, line in zip(cells, lines, strict=True):
            if cell not in read:
                found = _MEASURE.fullmatch(cell)
                pair = with_points([found[1], found[2] or found[1]]) if found else ["", ""]
                if not found or np.isnan(values := np.array([*map(to_number, pair)])).any():
                    cause = f"the {_words(key)} is {repr(cell[:30]) if cell else 'empty'}"
                    raise self.sheet.file.error(line, cause, "Give a number")
                read[cell] = values * self._size(
                    key, unit_key(found[3]) or unit or usual, units, line
                )
        return np.array([read[cell] for cell in cells]).T

    def _size(self, key: str, unit: str, units: dict[str, float], line: int) -> float:
        if unit not in units:
            cause = f"the unit {unit[:20]!r} of the {_words(key)} is unknown"
            cause = cause if unit else f"the {_words(key)} has no unit"
            example = "us" if units is SECONDS else next(iter(units))
            remedy = f"Write its true one after its name, as in {_words(key)} ({example})"
            raise self.sheet.file.error(line, cause, remedy)
        return units[unit]

    def relative_errors(self, values: Floats, unit: str) -> Floats:
        """As shares of `values`, whose `unit` an error without one of its own has too."""
        key = "error" if self.has("error") else "relative_error"
        if not self.has(key):
            return np.full(values.size, np.nan)
        errors, own = np.abs(self.numbers(key)), self.unit(key)
        if own == "%" or key == "relative_error":
            return errors / (100 if own == "%" else 1)
        if own not in ("", unit):
            cause = f"the errors are in {own}, and the data in {unit}"
            raise self.sheet.file.error(self.sheet.line, cause, "Give both in one unit, or use %")
        return errors / np.where(values == 0, np.nan, np.abs(values))

    def common(self, name: str) -> pd.DataFrame:
        """The columns that TEM and DC share. `name` is the sounding's if the table gives none."""
        file, lines = self.sheet.file, [line for line, _ in self.sheet.rows]
        names = [Row(file.path, 0, {"": cell}).text("") for cell in self.texts("sounding") or ()]
        if "" in names:
            raise file.error(lines[names.index("")], "the row names no sounding", "Fill it in")
        table = pd.DataFrame({"sounding": names or name, "line": lines, "reason": ""})
        for key in ("latitude", "longitude", "easting", "northing"):
            table[key] = self._coordinates(key, table)
        if self.has("used"):
            marks = pd.Series(self.sheet.texts(_place(self.sheet.headings, "used") or 0))
            is_off = marks.str.lower().isin(["0", "0.0", "no", "n", "false"])
            table.loc[is_off, "reason"] = "switched off in the file"
        return table

    def _coordinates(self, key: str, table: pd.DataFrame) -> list[float]:
        """An empty cell takes nothing from the sounding above."""
        column = _place(self.sheet.headings, key)
        cells = self.sheet.texts(column) if column is not None else self.texts(key)
        letters, most = {"latitude": ("NS", 90), "longitude": ("EW", 360)}.get(key, ("", np.inf))
        values = []
        for cell, line in zip(with_points(cells or [""] * len(table)), table["line"], strict=True):
            value = degrees(cell, letters) if letters else to_number(cell.removesuffix(" m"))
            if cell and (value is None or not abs(value) <= most):
                raise self.sheet.file.error(line, f"{cell[:30]!r} is no {key}", "Correct it")
            values.append(np.nan if value is None else value)
        return values


def _words(key: str) -> str:
    return {"ab2": "AB/2", "mn2": "MN/2", "ab": "AB", "mn": "MN"}.get(key, key.replace("_", " "))

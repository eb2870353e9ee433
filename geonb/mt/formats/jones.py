"""The J format (Jones 1994, version 2.0), as BIRRP, Geotools and others write it."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.mt.formats.field_file import CUT_SHORT, FieldFile, finite, number, words_of
from geonb.mt.formats.response import Estimates, as_site, from_resistivity, tidy, unfold_yx
from geonb.mt.sites import FIELD_UNIT, MISSING, Site

_ABSENT = -999.0
_TYPE = re.compile(r"([RSZQCT])(XX|XY|YX|YY|TE|TM|AV|DE|ZX|ZY)(\s.*|)$", re.I)
_MODES = {"te": "xy", "tm": "yx"}
_READ = {*(kind + name for kind in "rz" for name in ("xx", "xy", "yx", "yy")), "tzx", "tzy"}
_WIDTH = 9  # of the longest row: period, ρ, phase, the bounds of both, and two weights


@dataclass
class _Block:
    name: str  # lower case, such as "zxy"
    units: str
    line: int
    declared: int | None = None
    rows: list[list[float]] = field(default_factory=list)

    def data(self) -> list[tuple[float, list[float]]]:
        """Each row's frequency and other values, with NaN for what is absent."""
        rows = [row for row in self.rows if row[0] != _ABSENT or row[1] != _ABSENT]
        return [
            (
                1 / period if period > 0 else -period,  # a negative period is a frequency
                [math.nan if x == _ABSENT or abs(x) > 1e30 else x for x in rest]
                + [math.nan] * _WIDTH,
            )
            for period, *rest in rows
        ]


@dataclass
class _Station:
    info: dict[str, str]
    blocks: dict[str, _Block] = field(default_factory=dict)


def read_jones(path: Path) -> tuple[list[Site], list[Finding]]:
    """The soundings of a file, usually one. Impedance is used in preference to resistivity."""
    file = FieldFile(path)
    stations = _stations(file)
    if not stations:
        raise file.fault(None, "the file holds no block such as ZXY or RXY", "Export it again")
    return [_site(file, name, station) for name, station in stations.items()], file.findings


def _stations(file: FieldFile) -> dict[str, _Station]:
    stations: dict[str, _Station] = {}
    info: dict[str, str] = {}
    name, block = "", None
    for line, text in file.lines():
        if text.startswith("#"):
            continue
        cells = words_of(text, ";" if "." not in text else ";,")
        if text.startswith(">"):
            key, _, value = text[1:].partition("=")
            info = ({} if block else info) | {key.strip().lower(): value.strip()}
            _check_length(file, block)
            block = None
        elif kind := _TYPE.match(text):
            _check_length(file, block)
            block = _Block((kind[1] + kind[2]).lower(), kind[3].lower(), line)
            blocks = stations.setdefault(name, _Station(info)).blocks
            if earlier := blocks.get(block.name):
                cause = f"{block.name.upper()} stands twice (also at line {earlier.line})"
                raise file.fault(line, cause, "Remove one, or name its station above it")
            blocks[block.name] = block
        elif block and block.declared is None:
            if not re.fullmatch(r"\d{1,9}", text):
                cause = f"{block.name.upper()} is not followed by the number of its rows"
                raise file.fault(line, cause, "Write that number on a line of its own")
            block.declared = int(text)
        elif block and (len(block.rows) < (block.declared or 0) or _is_row(cells)):
            _add_row(file, block, line, cells)
        elif cells:
            _check_length(file, block)
            earlier_name, name = name, _name(text, info)
            if block and name != earlier_name:  # the place above is another station's
                info = {"azimuth": info.get("azimuth", "")}
            block = None
    _check_length(file, block)
    return stations


def _name(text: str, info: dict[str, str]) -> str:
    """The azimuth may follow the name, but "Site 11" is a name."""
    *rest, last = text.split()
    if not rest or (angle := finite(last)) is None:
        return text
    stated = finite(info.get("azimuth"))
    if stated is None and not last.isdigit():
        info["azimuth"] = last
    elif stated is None or abs(stated - angle) > 0.5:
        return text
    return " ".join(rest)


def _is_row(cells: list[str]) -> bool:
    return len(cells) >= 3 and number(cells[0]) is not None


def _add_row(file: FieldFile, block: _Block, line: int, cells: list[str]) -> None:
    width = len(block.rows[0]) if block.rows else max(len(cells), 3)
    if len(cells) != width:
        cause = f"a row of {block.name.upper()} has {len(cells)} values, not {width}"
        raise file.fault(line, cause, "Correct it, with -999 for a missing value")
    block.rows.append([file.value(cell, line, block.name.upper(), "-999") for cell in cells])


def _check_length(file: FieldFile, block: _Block | None) -> None:
    if block and len(block.rows) != block.declared:
        held = f"{block.name.upper()} holds {words.count(len(block.rows), 'row')}"
        if block.declared is not None and len(block.rows) > block.declared:
            raise file.fault(block.line, f"{held} but declares {block.declared}", "Correct that")
        raise file.fault(block.line, f"{held} of {block.declared or 'those due'}", CUT_SHORT)


def _site(file: FieldFile, name: str, station: _Station) -> Site:
    blocks = _usable_blocks(file, station.blocks)
    estimates = Estimates()
    for key, block in blocks.items():
        if key[0] != "r":
            _add_complex(file, estimates, key[1:], block, blocks)
        elif f"z{key[1:]}" not in blocks:
            _add_resistivity(estimates, key[1:], block)
    response = estimates.response(file, file.angle(station.info.get("azimuth", ""), ">AZIMUTH"))
    tidy(file, response)
    if "zyx" not in blocks:
        unfold_yx(file, response.z)
    north, east = (station.info.get(key, "") for key in ("latitude", "longitude"))
    position = file.position(north, east, "the header", "Correct >LATITUDE and >LONGITUDE.")
    elevation = file.elevation(station.info.get("elevation", ""), position is not None)
    name = name or file.name_after_file("Write the name above the first block.")
    return as_site(file, response, name, position, elevation)


def _usable_blocks(file: FieldFile, blocks: dict[str, _Block]) -> dict[str, _Block]:
    usable = {key: block for key, block in blocks.items() if key in _READ}
    if not any(key[0] in "rz" for key in usable):
        modes = {key[0] + _MODES.get(key[1:], ""): block for key, block in blocks.items()}
        if modes := {key: block for key, block in modes.items() if key in _READ}:
            usable |= modes
            message = "TE is read as xy and TM as yx, so x is the strike."
            file.note("info", "modes_as_components", message, "Check that >AZIMUTH is the strike.")
    read = {block.name for block in usable.values()}
    if others := [key.upper() for key in blocks if key not in read]:
        message = f"These blocks are not read: {words.listing(others)}."
        file.note("info", "skipped_section", message, "Export impedance or resistivity.")
    return usable


def _add_complex(
    file: FieldFile, estimates: Estimates, column: str, block: _Block, blocks: dict[str, _Block]
) -> None:
    scale = 1.0 if block.name[0] == "t" else _unit(file, block, blocks) / FIELD_UNIT
    twin = blocks.get(f"r{column}")
    rejected = {frequency for frequency, row in (twin.data() if twin else []) if _rejected(row)}
    for frequency, (real, imaginary, error, weight, *_) in block.data():
        value = MISSING if math.isnan(real + imaginary) else complex(real, imaginary) * scale
        variance = error * abs(error) * scale**2  # a negative error stays recognisable
        estimates.add(column, frequency, value, variance, weight < 0 or frequency in rejected)


def _add_resistivity(estimates: Estimates, column: str, block: _Block) -> None:
    for frequency, row in block.data():
        rho, phase, rho_most, rho_least, phase_most, phase_least = row[:6]
        z = from_resistivity(frequency, abs(rho), math.radians(phase))
        share = math.sin(math.radians(min(abs(phase_most - phase_least) / 2, 90)))
        if not share > 0 and rho:
            share = abs((rho_most - rho_least) / (4 * rho))
        estimates.add(column, frequency, z, (share * abs(z)) ** 2 or math.nan, _rejected(row))


def _rejected(row: list[float]) -> bool:
    """A negative resistivity or weight is the format's mark for a rejected datum."""
    return row[0] < 0 or row[6] < 0 or row[7] < 0


def _unit(file: FieldFile, block: _Block, blocks: dict[str, _Block]) -> float:
    """The unit of Z in Ω. BIRRP labels field units "S.I.", so resistivities decide if they can."""
    stated = 1.0 if re.search(r"\bs\.?i\b|ohm", block.units) else FIELD_UNIT
    ratios = []
    for name in ("xy", "yx"):
        if {f"z{name}", f"r{name}"} <= blocks.keys():
            z = {f: math.hypot(*row[:2]) for f, row in blocks[f"z{name}"].data()}
            ratios += [
                abs(from_resistivity(f, abs(row[0]), 0)) * FIELD_UNIT / z[f]
                for f, row in blocks[f"r{name}"].data()
                if z.get(f, 0) > 0 and abs(row[0]) > 0
            ]
    if not ratios:
        if not re.search("field|mv/km", block.units):
            message = (
                f"Z is taken to be in {'ohms' if stated == 1 else 'mV/km/nT'}, from its label "
                f"{block.units.strip().upper()[:20]!r}, with no resistivities to check that by."
            )
            remedy = "BIRRP labels mV/km/nT S.I.: then scale by 0.0012566 in the edits."
            file.note("warning", "assumed_units", message, remedy)
        return stated
    implied = float(np.median(ratios))
    unit = next((each for each in (1.0, FIELD_UNIT) if 0.8 < implied / each < 1.25), None)
    if unit is None:
        message = "Its resistivities do not follow from its impedances, which are used as labelled."
        file.note("warning", "inconsistent_blocks", message, "Check which of them was changed.")
    elif unit != stated:
        message = (
            f"Z is taken to be in {'ohms' if unit == 1 else 'mV/km/nT'}, against its label, "
            "because the file's own resistivities say so."
        )
        file.note("info", "units_from_resistivity", message, "Nothing: BIRRP writes it so.")
    return unit or stated

"""Zonge AVG files: the fixed columns of AMTAVG, and the keyword style of its successors."""

import math
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from geonb.earth.findings import Finding
from geonb.earth.position_headings import FOOT
from geonb.mt.formats.field_file import CUT_SHORT, FieldFile, finite, words_of
from geonb.mt.formats.response import Estimates, as_site, from_resistivity, tidy, unfold_yx
from geonb.mt.sites import MISSING, Site

MAX_STATIONS = 5_000
# The older style's headings, under the newer ones' names.
_SYNONYMS = {"resistivity": "ares.mag", "phase": "z.phz", "%rho": "ares.%err", "sphz": "z.perr"}
_COMPONENTS = {
    "exhx": "xx", "exhy": "xy", "eyhx": "yx", "eyhy": "yy", "hzhx": "zx", "hzhy": "zy",
    "zxx": "xx", "zxy": "xy", "zyx": "yx", "zyy": "yy", "tzx": "zx", "tzy": "zy",
}  # fmt: skip
_NAMES = ("rx.stn", "stn.name", "rx.gdpstn")  # the client's number first, the receiver's last
_OF_ONE_STATION = (*_NAMES, "gps.lat", "gps.lon", "rx.center")
_RADIANS = {"mrad": 1e-3, "rad": 1.0, "deg": math.pi / 180, "degrees": math.pi / 180}
_GOOD = 2  # of the skip flag; lower values mark data that the processor has left out
_KEYWORD = re.compile(r"\\?\s*\$\s*([\w.:]+)\s*=(.*)")

Keywords = dict[str, str]


@dataclass
class _Station:
    keywords: Keywords
    estimates: Estimates = field(default_factory=Estimates)
    scalar_yx: bool = False


def read_avg(path: Path) -> tuple[list[Site], list[Finding]]:
    """The stations of a file, often a whole line. Z is built from resistivity and phase."""
    file = FieldFile(path)
    stations: dict[str, _Station] = {}
    keywords, fresh = Keywords(), Keywords()
    header: list[str] = []
    separator, controlled = "", False
    for line, text in file.lines():
        if keyword := _KEYWORD.match(text):
            fresh[keyword[1].lower()] = keyword[2].strip(',;" \t')
        elif text[0] in '\\/!"' or not text.strip(",; \t"):
            continue
        elif "freq" in (headings := re.findall(r"[^\s,;]+", text.lower())):
            header = [_SYNONYMS.get(heading, heading) for heading in headings]
            separator = next((mark for mark in ";," if mark in text), "")
            _check_header(file, line, header)
        elif header:
            keywords, fresh = _with(keywords, fresh), {}
            cells = _cells(file, line, text, header, separator)
            name = cells.get("station") or next(filter(None, map(keywords.get, _NAMES)), "")
            _add(file, line, cells, keywords, stations.setdefault(name, _Station(keywords)))
            kind = keywords.get("survey.type", "")
            controlled = kind.upper() == "CSAMT" if kind else bool(finite(cells.get("amps")))
            if len(stations) > MAX_STATIONS:
                cause = f"the file holds over {MAX_STATIONS:,} stations"
                raise file.fault(line, cause, "Export one line to a file")
    if not stations:
        cause = "the file holds no data" if header else "no line names a Freq column"
        raise file.fault(None, cause, "Export it again as an MT, AMT or CSAMT average")
    if "rx.cmp" in fresh:
        raise file.fault(None, f"the file stops before the data of {fresh['rx.cmp']}", CUT_SHORT)
    if "sres" in header:
        message = "SRes, which is corrected for static shift, is not used; ARes.mag is."
        file.note("info", "static_corrected_column", message, "Nothing: these are as measured.")
    sites = [_site(file, name, station, controlled) for name, station in stations.items()]
    return sites, file.findings


def _check_header(file: FieldFile, line: int, header: list[str]) -> None:
    if not {"ares.mag", "z.phz"} <= set(header):
        cause = "the columns hold no resistivity (ARes.mag) and phase (Z.phz)"
        raise file.fault(line, cause, "Export it again as an MT, AMT or CSAMT average")


def _with(keywords: Keywords, fresh: Keywords) -> Keywords:
    """A keyword holds until it is given again, but a new station inherits no name or position."""
    if any(fresh[key] != keywords.get(key) for key in _NAMES if key in fresh):
        keywords = {key: value for key, value in keywords.items() if key not in _OF_ONE_STATION}
    return keywords | fresh if fresh else keywords


def _cells(
    file: FieldFile, line: int, text: str, header: list[str], separator: str
) -> dict[str, str]:
    cells = [cell.strip() for cell in text.split(separator)] if separator else words_of(text)
    if len(cells) < len(header) or (separator and any(cells[len(header) :])):
        cause = f"the row has {len(cells)} values but the header has {len(header)}"
        raise file.fault(line, cause, "Correct it, with * for a missing value, or export it again")
    if any(cells[len(header) :]):
        message = "Rows hold values past the last heading, which are not used."
        file.note("info", "unnamed_column", message, "Nothing, if no heading is missing.")
    return dict(zip(header, cells, strict=False))


def _add(
    file: FieldFile, line: int, cells: dict[str, str], keywords: Keywords, station: _Station
) -> None:
    def value(column: str) -> float:
        return file.value(cells.get(column) or "*", line, column, "*")

    if not (stated := cells.get("comp") or keywords.get("rx.cmp")):
        raise file.fault(line, "the row has no component", "Add a Comp column, or $Rx.Cmp")
    if not (column := _COMPONENTS.get(stated.lower().replace("b", "h"))):
        message = f"The component {stated[:20]!r} is not read."
        return file.note("info", "skipped_component", message, "Export the tensor's elements.")
    if not (radians := _RADIANS.get(unit := keywords.get("unit.phase", "mrad").lower())):
        raise file.fault(line, f"$Unit.Phase is {unit[:20]!r}", "Write mrad or deg")
    frequency, phase = value("freq"), value("z.phz") * radians
    if column.startswith("z"):
        size = value("z.mag" if "z.mag" in cells else "ares.mag")
        usable = abs(size) < 1e30 and abs(phase) < 1e3
        estimate = size * complex(math.cos(phase), math.sin(phase)) if usable else MISSING
    else:
        estimate = from_resistivity(frequency, value("ares.mag"), phase)
    # Averaging gives amplitude and phase separate errors, and Z has one: it takes the larger.
    shares = [value("ares.%err") / 200, math.sin(min(abs(value("z.perr")) * radians, math.pi / 2))]
    share = max((each for each in shares if 0 < each < 1e30), default=math.nan)
    skipped = value("skp") < _GOOD or value("z.mwgt") <= 0 or value("z.pwgt") <= 0
    station.estimates.add(column, frequency, estimate, (share * abs(estimate)) ** 2, skipped)
    station.scalar_yx |= stated.lower() == "eyhx"
    return None


def _site(file: FieldFile, name: str, station: _Station, controlled: bool) -> Site:
    keywords = station.keywords
    if not station.estimates.rows:
        cause = f"station {name} has no component of the impedance or the tipper"
        raise file.fault(None, cause, "Name them as ExHy or Zxy, and so on")
    angles = [*re.split(r"[,;:\s]+", keywords.get("rx.hpr", "")), "", ""]
    heading, roll = file.angle(angles[0], "$Rx.HPR"), finite(angles[2])
    response = station.estimates.response(file, heading)
    tidy(file, response)
    if station.scalar_yx:
        unfold_yx(file, response.z)
    if roll is not None and abs(roll) < 90 and len(station.estimates.columns) > 1:
        message = "$Rx.HPR says that z points up. The values are taken as they are, with z down."
        remedy = "Check the signs of Z and the tipper, and negate ex and hx in the edits if wrong."
        file.note("warning", "z_up", message, remedy)
    north, east = keywords.get("gps.lat", ""), keywords.get("gps.lon", "")
    position = file.position(north, east, "$GPS", "Correct $GPS.Lat and $GPS.Lon.")
    centre = re.split(r"[:,]", keywords.get("rx.center", "")) + [""] * 2
    height, _, unit = centre[2].strip().partition(" ")
    in_feet = (unit or keywords.get("unit.length", "")).strip().lower() in ("ft", "feet")
    elevation = file.elevation(height, position is not None, FOOT if in_feet else 1.0)
    name = name or file.name_after_file("Write the name as $Rx.Stn.")
    site = as_site(file, response, name, position, elevation, controlled_source=controlled)
    return replace(site, pegged=True)

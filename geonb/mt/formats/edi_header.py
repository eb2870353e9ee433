"""What an EDI file says about a station. Odd metadata never blocks the numbers."""

import math
import re
from dataclasses import dataclass, field

from geonb.earth.position_headings import FOOT
from geonb.mt.formats.edi_blocks import Block, EdiFile
from geonb.mt.formats.field_file import Position, finite, number

_MINUS_SIGN = re.compile(r"sign[ _]?convention[ \t]*[=:][ \t\"]*(?:e(?:xp)?[ ^({]*)?-", re.I)
_CSAMT = re.compile(r"\bCSAMT\b", re.I)
_PLACE_IT = "Write the station's position as LAT and LONG under >HEAD."


@dataclass
class Header:
    """The blocks that precede a data section."""

    head: Block = field(default_factory=lambda: Block("HEAD", "", 1))
    info: Block = field(default_factory=lambda: Block("INFO", "", 1))
    layout: Block = field(default_factory=lambda: Block("=DEFINEMEAS", "", 1))
    sensors: list[Block] = field(default_factory=list)

    @property
    def declares_minus_sign(self) -> bool:
        """Whether the file says that its time factor is exp(-iωt)."""
        return self._mentions("convention", _MINUS_SIGN)

    @property
    def declares_ohms(self) -> bool:
        return self.head.options.get("UNITS", "").lower() in ("ohm", "ohms")

    @property
    def declares_csamt(self) -> bool:
        return self._mentions("csamt", _CSAMT)

    def _mentions(self, word: str, pattern: re.Pattern[str]) -> bool:
        text = self.head.text + self.info.text
        return word in text.lower() and bool(pattern.search(text))  # the first test is for speed

    def sensor(self, identifier: str) -> dict[str, str]:
        """The options of the HMEAS or EMEAS line with this ID; none if there is no such line."""
        wanted = number(identifier) or identifier
        for block in self.sensors:
            stated = block.options.get("ID", "")
            if stated and (number(stated) or stated) == wanted:
                return block.options
        return {}

    def azimuth(self) -> float:
        """Where the first Hx sensor points, in degrees; 0 if that is not stated."""
        for block in self.sensors:
            if block.options.get("CHTYPE", "").upper() == "HX":
                return finite(block.options.get("AZM")) or 0.0
        return 0.0

    def length(self, text: str | None, block: Block) -> tuple[str, float]:
        """A length's number, and its unit in m: its own, or that of `block`, or else of >HEAD."""
        written = (text or "").lower()[:40]
        bare = re.sub(r" ?(m|ft|feet)$", "", written)
        units = written.removeprefix(bare).strip() or block.options.get("UNITS")
        units = units or self.head.options.get("UNITS", "")
        return bare, FOOT if units.lower() in ("ft", "feet") else 1.0

    def metres(self, text: str | None, block: Block) -> float:
        """A length in m, or 0 if it is absent or odd."""
        bare, unit = self.length(text, block)
        return (finite(bare) or 0.0) * unit


def read_position(edi: EdiFile, header: Header) -> Position | None:
    """Latitude and longitude from >HEAD, or else from >=DEFINEMEAS, or else from >INFO."""
    for block, prefix in ((header.head, ""), (header.layout, "REF"), (header.info, "")):
        options = _own_lines(block) if block is header.info else block.options
        north, east = (
            next(filter(None, (options.get(prefix + key) for key in keys)), "")
            for keys in (("LAT", "LATITUDE"), ("LONG", "LON", "LONGITUDE"))
        )
        if not (north or east) or (block is header.info and not (north and east)):
            continue
        if position := edi.position(north, east, f">{block.name}", _PLACE_IT):
            if block is not header.head:
                message = f">HEAD gives no position, so the one in >{block.name} is used."
                edi.note("info", "position_source", message, "Nothing, if that is the station's.")
            return position
    return None


def _own_lines(info: Block) -> dict[str, str]:
    """The options of free text that start a line, unlike "Remote Reference Lat=…"."""
    lines = re.findall(r"^[ \t]*\w+[ \t]*=.*", info.text, re.M)
    return Block("INFO", "\n".join(lines), info.line).options


def read_elevation(edi: EdiFile, header: Header, located: bool) -> float | None:
    """Elevation in m. Zero beside a placeholder position is a placeholder too."""
    for block, key in ((header.head, "ELEV"), (header.layout, "REFELEV")):
        bare, unit = header.length(block.options.get(key), block)
        if (elevation := edi.elevation(bare, True, unit)) is not None:
            return elevation if elevation or located else None
    return None


def offset_position(header: Header, section: Block, origin: Position) -> Position:
    """The middle of a section's Ex dipole, from its offsets north and east of `origin`."""
    from pyproj import Geod

    dipole = header.sensor(section.options.get("EX", ""))
    north, east = (
        sum(header.metres(dipole.get(key), header.layout) for key in ends) / 2
        for ends in (("X", "X2"), ("Y", "Y2"))
    )
    azimuth, distance = math.degrees(math.atan2(east, north)), math.hypot(north, east)
    longitude, latitude, _ = Geod(ellps="WGS84").fwd(origin[1], origin[0], azimuth, distance)
    return float(latitude), float(longitude)

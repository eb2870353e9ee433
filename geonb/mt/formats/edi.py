"""Reading SEG EDI files (Wight, 1987) that hold impedance, spectra, or resistivity and phase."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.files.text import read_text
from geonb.mt.formats.edi_blocks import Block, EdiFile
from geonb.mt.formats.edi_header import Header, offset_position, read_elevation, read_position
from geonb.mt.formats.edi_impedance import read_impedance
from geonb.mt.formats.edi_names import full_name
from geonb.mt.formats.edi_spectra import read_spectra
from geonb.mt.formats.field_file import CUT_SHORT, number
from geonb.mt.formats.response import Response, as_site, conjugate, tidy
from geonb.mt.sites import FIELD_UNIT, Site

MAX_SECTIONS = 500


@dataclass
class _Section:
    header: Header
    start: Block
    blocks: list[Block] = field(default_factory=list)


def read_edi(path: Path) -> tuple[list[Site], list[Finding]]:
    """The soundings of a file, usually one, and all that was assumed or treated as missing.

    Raises FormatError, with the line and the block, if the numbers cannot be read.
    """
    edi = EdiFile(path, read_text(path))
    sections = _sections(edi)
    sites = [
        _site(edi, section, shared=sum(s.header is section.header for s in sections) > 1)
        for section in sections
    ]
    if len(sites) > 1:
        message = (
            f"The file holds {len(sites)} soundings: {words.listing([s.name for s in sites])}."
        )
        edi.note("info", "several_sections", message, "Check their names and positions.")
    if not edi.ended:
        message = f"The file stops after {edi.blocks[-1].name}, with no >END: it may be cut short."
        edi.note("warning", "no_end", message, "Export it again if later blocks are missing.")
    return sites, edi.findings


def _sections(edi: EdiFile) -> list[_Section]:
    """The data sections, each with the header in force where it starts."""
    header, sections = Header(), list[_Section]()
    current: _Section | None = None
    for block in edi.blocks:
        if block.name == "HEAD":
            header, current = Header(head=block), None
        elif block.name == "INFO":
            header.info = block
        elif block.name == "=DEFINEMEAS":
            header.layout = block
        elif block.name in ("HMEAS", "EMEAS"):
            header.sensors.append(block)
        elif block.name in ("=MTSECT", "=SPECTRASECT"):
            sections.append(current := _Section(header, block))
        elif block.name.startswith("=") and block.name.endswith("SECT"):
            current = _Section(header, block)
            message = f"The section {block.name[:30]} is of a kind that is not read."
            edi.note("info", "skipped_section", message, "Export its data as >=MTSECT.")
        elif block.name == "END":
            current = None
        elif current:
            current.blocks.append(block)
        elif block.name == "FREQ":  # the line that opens the section was left out
            sections.append(current := _Section(header, Block("=MTSECT", "", block.line), [block]))
    if len(sections) > MAX_SECTIONS:
        cause = f"the file holds over {MAX_SECTIONS} data sections"
        raise edi.error(None, cause, "Export one station to a file")
    if not sections:
        if not any(block.name == "HEAD" for block in edi.blocks):
            remedy = "Export it as EDI, EMTF XML, Z, J or AVG"
            raise edi.error(None, "this is not an EDI file: it has no >HEAD", remedy)
        cause = f"the file stops after {edi.blocks[-1].name[:30]} with no =MTSECT or =SPECTRASECT"
        raise edi.error(edi.blocks[-1], cause, "Export it again, with impedances or spectra")
    return [section for section in sections if not _superseded(edi, section, sections)]


def _superseded(edi: EdiFile, section: _Section, sections: list[_Section]) -> bool:
    """Whether these are spectra whose impedances the file also holds."""
    if section.start.name == "=MTSECT":
        return False
    siblings = [other.start for other in sections if other.header is section.header]
    name = section.start.options.get("SECTID")
    if not any(
        other.name == "=MTSECT" and (len(siblings) == 2 or other.options.get("SECTID") == name)
        for other in siblings
    ):
        return False
    message = "The file holds both spectra and impedances; the impedances are used."
    edi.note("info", "skipped_section", message, "Remove >=MTSECT to use the spectra.")
    return True


def _site(edi: EdiFile, section: _Section, shared: bool) -> Site:
    """`shared` says that the header describes other sections too."""
    header = section.header
    empty = number(header.head.options.get("EMPTY", ""))
    edi.empty = empty if empty and abs(empty) < 1e300 else 1e32  # zeros are judged on their own
    if section.start.name == "=MTSECT":
        response = read_impedance(edi, section.start, section.blocks)
    else:
        response = read_spectra(edi, header, section.start, section.blocks)
    tidy(edi, response)
    if response.is_empty:
        cause = f"{section.start.name} holds no impedance, resistivity or tipper"
        raise edi.error(section.start, cause, "Export it again" if edi.ended else CUT_SHORT)
    unit = _apply_declarations(edi, header, response)
    position = read_position(edi, header)
    if position and shared:
        position = offset_position(header, section.start, position)
    name = _name(edi, section, shared)
    elevation = read_elevation(edi, header, located=position is not None)
    return as_site(edi, response, name, position, elevation, unit, header.declares_csamt)


def _name(edi: EdiFile, section: _Section, shared: bool) -> str:
    names = [section.header.head.options.get("DATAID"), section.start.options.get("SECTID")]
    for name in reversed(names) if shared else names:
        if name and name.strip("'\" "):
            name = name[1:-1] if name[0] == name[-1] == "'" else name
            return full_name(section.header.info.text, name)
    return edi.name_after_file("Write the name as DATAID under >HEAD.")


def _apply_declarations(edi: EdiFile, header: Header, response: Response) -> float:
    """Honour what the header says about frame, time sign and units. Returns Z's unit in Ω."""
    if response.rotation is None and (azimuth := header.azimuth()):
        response.rotation = np.full(response.frequency.size, azimuth)
        if response.tipper_rotation is None:
            response.tipper_rotation = response.rotation
        message = "The file states no rotation, so the frame is that of its Hx sensor (AZM)."
        edi.note("info", "frame_from_sensors", message, "Add ZROT if the data were rotated.")
    if header.declares_minus_sign:
        conjugate(edi, response)
    if header.declares_ohms:
        message = "The file declares UNITS=ohm, so Z is not converted from mV/km/nT."
        edi.note("info", "declared_units", message, "Nothing, if the declaration is true.")
        return 1.0
    return FIELD_UNIT

"""Reading SEG EDI files (Wight, 1987) that hold impedance, spectra, or resistivity and phase."""

import re
from dataclasses import dataclass, field, fields
from pathlib import Path

import numpy as np

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.files.text import read_text
from geonb.mt.formats.edi_blocks import CUT_SHORT, Block, EdiFile, number
from geonb.mt.formats.edi_header import Header, offset_position, read_elevation, read_position
from geonb.mt.formats.edi_impedance import Response, read_impedance
from geonb.mt.formats.edi_spectra import read_spectra
from geonb.mt.sites import FIELD_UNIT, MISSING, Site

FREQUENCY_RANGE = (1e-9, 1e9)  # Hz
MAX_SECTIONS = 500
_SNIFFED_BYTES = 65_536
_HEAD = re.compile(
    rb"(?:^(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?|[\r\n])[ \t]{0,80}>[ \t]?HEAD\b", re.I
)
_BODY = re.compile(rb"[\r\n][ \t]{0,80}>[ \t]?(?:INFO|=DEFINEMEAS|=MTSECT|=SPECTRASECT|FREQ)", re.I)


@dataclass
class _Section:
    header: Header
    start: Block
    blocks: list[Block] = field(default_factory=list)


def looks_like_edi(path: Path) -> bool:
    """Whether the file opens with EDI blocks, whatever its suffix. Cheap, and never raises."""
    try:
        with path.open("rb") as stream:
            opening = stream.read(_SNIFFED_BYTES).replace(b"\0", b"")  # UTF-16 pads with zeros
    except OSError:
        return False
    return bool(_HEAD.search(opening) and _BODY.search(opening))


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
            raise edi.error(None, "this is not an EDI file: it has no >HEAD", "Export it as EDI")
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
    _blank_fillers(edi, response)
    _sort(edi, response)
    has_tipper = bool(np.isfinite(response.tipper).any())
    if not (has_tipper or np.isfinite(response.z).any()):
        cause = f"{section.start.name} holds no impedance, resistivity or tipper"
        raise edi.error(section.start, cause, "Export it again" if edi.ended else CUT_SHORT)
    unit = _apply_declarations(edi, header, response)
    position = read_position(edi, header)
    if position and shared:
        position = offset_position(header, section.start, position)
    return Site(
        name=_name(edi, section, shared),
        latitude=position[0] if position else None,
        longitude=position[1] if position else None,
        elevation=read_elevation(edi, header, located=position is not None),
        frequency=response.frequency,
        z=response.z * unit,
        z_error=np.sqrt(response.z_variance) * unit,
        tipper=response.tipper if has_tipper else None,
        tipper_error=np.sqrt(response.tipper_variance) if has_tipper else None,
        rotation=response.rotation,
        tipper_rotation=response.tipper_rotation if has_tipper else None,
        file=edi.path.name,
        controlled_source=header.declares_csamt,
    )


def _name(edi: EdiFile, section: _Section, shared: bool) -> str:
    names = [section.header.head.options.get("DATAID"), section.start.options.get("SECTID")]
    for name in reversed(names) if shared else names:
        if name and name.strip("'\" "):
            return name[1:-1] if name[0] == name[-1] == "'" else name
    message = "The file names no station, so the station is named after the file."
    edi.note("info", "name_from_file", message, "Write the name as DATAID under >HEAD.")
    return edi.path.stem.strip() or edi.path.name


def _apply_declarations(edi: EdiFile, header: Header, response: Response) -> float:
    """Honour what the header says about frame, time sign and units. Returns Z's unit in Ω."""
    if response.rotation is None and (azimuth := header.azimuth()):
        response.rotation = np.full(response.frequency.size, azimuth)
        if response.tipper_rotation is None:
            response.tipper_rotation = response.rotation
        message = "The file states no rotation, so the frame is that of its Hx sensor (AZM)."
        edi.note("info", "frame_from_sensors", message, "Add ZROT if the data were rotated.")
    if header.declares_minus_sign:
        response.z, response.tipper = response.z.conj(), response.tipper.conj()
        message = "The file declares exp(-iωt), so Z and the tipper are conjugated to exp(+iωt)."
        edi.note("info", "declared_time_sign", message, "Nothing, if the declaration is true.")
    if header.declares_ohms:
        message = "The file declares UNITS=ohm, so Z is not converted from mV/km/nT."
        edi.note("info", "declared_units", message, "Nothing, if the declaration is true.")
        return 1.0
    return FIELD_UNIT


def _blank_fillers(edi: EdiFile, response: Response) -> None:
    """Make NaN of the numbers that programs write where they have no estimate."""
    z, tipper = response.z, response.tipper
    for values in (z, tipper):
        values[np.abs(values) < 1e-30] = 0  # such as 1e-32, the mark for a missing value mistyped
        if (nines := (values == -999 - 999j) | (values == -9999 - 9999j)).any():
            message = "Values of -999 or -9999 in both parts are treated as missing."
            edi.note("info", "undeclared_missing", message, "Declare the number as EMPTY.")
            values[nines] = MISSING
    # No earth has a zero off-diagonal impedance, but a layered one has a zero diagonal.
    whole = (np.abs(z[:, 0, 1]) > 0) & (np.abs(z[:, 1, 0]) > 0)
    if (zeros := (z == 0) & ~whole[:, None, None]).any():
        z[zeros] = MISSING
        where = words.count(int(zeros.any(axis=(1, 2)).sum()), "frequency", "frequencies")
        message = f"Impedances of exactly zero at {where} are treated as missing."
        edi.note("warning", "zeros_for_missing", message, "Write EMPTY where there is no estimate.")
    if (zeros := ((tipper == 0) & ~(response.tipper_variance > 0)).all(axis=1)).any():
        tipper[zeros] = MISSING
        message = "A tipper of exactly zero, with no error, is treated as not recorded."
        edi.note("info", "zero_tipper", message, "Nothing, if Hz was not measured.")
    for values, variance in ((z, response.z_variance), (tipper, response.tipper_variance)):
        values[~(np.abs(values) < 1e35)] = MISSING
        if ((variance <= 0) & (np.abs(values) > 0)).any():
            message = "Variances that are zero or negative are treated as not given."
            edi.note("info", "unusable_variance", message, "The error floor stands in for them.")
        variance[~((variance > 0) & (variance < np.inf)) | np.isnan(values)] = np.nan


def _sort(edi: EdiFile, response: Response) -> None:
    """Order the rows from high to low frequency. Of rows at one frequency, the best is first."""
    frequency = response.frequency
    valid = (frequency >= FREQUENCY_RANGE[0]) & (frequency <= FREQUENCY_RANGE[1])
    if not valid.any():
        raise edi.error(None, "FREQ holds no usable frequency", "Give frequencies in Hz")
    if not valid.all():
        message = f"Left out, with no usable frequency: {words.count(int((~valid).sum()), 'row')}."
        edi.note("warning", "unusable_frequency", message, "Give every frequency in Hz, above 0.")
    elif (frequency[1:] < frequency[:-1]).all():
        return
    z, variance = response.z[:, [0, 1], [1, 0]], response.z_variance[:, [0, 1], [1, 0]]
    doubt = np.fmax.reduce(variance / (np.abs(z) ** 2 + 1e-100), axis=1)  # NaN sorts last
    rows = np.lexsort((doubt, np.isnan(z).sum(axis=1), -frequency))
    rows = rows[valid[rows]]
    for column in fields(response):
        if (values := getattr(response, column.name)) is not None:
            setattr(response, column.name, values[rows])
    again = np.diff(response.frequency, prepend=np.inf) == 0
    if (rivals := again & np.isfinite(response.z).any(axis=(1, 2))).any():
        which = words.listing(
            [words.number(value) for value in np.unique(response.frequency[rivals])]
        )
        message = (
            f"There is more than one estimate at {which} Hz. The one with the smaller error is "
            "used, and the other is treated as missing."
        )
        edi.note("warning", "repeated_frequency", message, "Remove the one you do not trust.")
        response.z[rivals], response.z_variance[rivals] = MISSING, np.nan
        response.tipper[rivals], response.tipper_variance[rivals] = MISSING, np.nan
    elif again.any():
        which = words.listing(
            [words.number(value) for value in np.unique(response.frequency[again])]
        )
        message = f"FREQ repeats {which} Hz in rows that hold no impedance."
        edi.note("info", "repeated_frequency", message, "Nothing: the rows are padding.")

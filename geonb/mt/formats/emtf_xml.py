"""EMTF XML (Kelbert 2020), the format of the EarthScope archive."""

import math
import re
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

import numpy as np

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.earth.position_headings import FOOT
from geonb.files.text import read_text
from geonb.mt.formats.field_file import CUT_SHORT, FieldFile, finite, words_of
from geonb.mt.formats.response import FILLERS, Estimates, Response, as_site, conjugate, tidy
from geonb.mt.formats.sensor_frame import frame_matrices, note_losses, turned
from geonb.mt.sites import COLUMNS, FIELD_UNIT, MISSING, MU_0, Site

_BARE_AMPERSAND = re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)")
_UNITS = {"mv/km/nt": FIELD_UNIT, "v/m/t": MU_0, "v/m/a/m": 1.0, "ohm": 1.0, "ohms": 1.0}  # in Ω
_LINE = "#line"  # no attribute can have this name


def read_emtf_xml(path: Path) -> tuple[list[Site], list[Finding]]:
    """The sounding: its Z and T, with their variances. Derived quantities are not read."""
    file = FieldFile(path)
    root = _parse(file)
    periods = root.findall("data/period")
    if root.tag != "em_tf" or not periods:
        raise file.fault(None, "the file holds no <Period> in <EM_TF><Data>", "Give EMTF XML")
    declared = finite(root.findall("data")[0].get("count"))
    if declared not in (None, len(periods)):
        message = f"<Data> holds {words.count(len(periods), 'period')} but declares {declared:g}."
        file.note("info", "frequency_count", message, "Check that none was deleted by mistake.")
    estimates = Estimates()
    for period in periods:
        _add_period(file, estimates, period)
    response = estimates.response(file, None)
    tidy(file, response)
    if re.search("[-−–]", root.findtext("processinginfo/signconvention", "")):
        conjugate(file, response)
    _orient(file, root, response)
    north, east, height = (
        root.findtext(f"site/location/{tag}", "").strip()
        for tag in ("latitude", "longitude", "elevation")
    )
    position = file.position(north, east, "<Location>", "Correct <Latitude> and <Longitude>.")
    units = [tag.get("units", "").lower() for tag in root.findall("site/location/elevation")]
    in_feet = bool({"ft", "feet"} & set(units))
    elevation = file.elevation(height, position is not None, FOOT if in_feet else 1.0)
    name = root.findtext("site/id", "").strip() or file.name_after_file("Write it as <Site><Id>.")
    return [as_site(file, response, name, position, elevation, unit=1.0)], file.findings


def _parse(file: FieldFile) -> Element:
    """The tree, with names in lower case and each element's line."""
    builder, parser = TreeBuilder(), expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        lower = {key.lower(): value.strip() for key, value in attributes.items()}
        builder.start(tag.lower(), lower | {_LINE: str(parser.CurrentLineNumber)})

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda tag: builder.end(tag.lower())
    parser.CharacterDataHandler = builder.data
    # The archive's own files cite "A & B". Escaping also keeps any entity from being expanded.
    text = _BARE_AMPERSAND.sub("&amp;", read_text(file.path).lstrip("\ufeff"))
    text = re.sub(r"\A(\s*)<\?xml[^>]*>", r"\1", text)  # it is decoded already
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = f"this is not well-formed XML ({expat.ErrorString(error.code)})"
        ended = "</em_tf>" in text.lower()
        raise file.fault(error.lineno, cause, "Correct it" if ended else CUT_SHORT) from error
    return builder.close()


def _add_period(file: FieldFile, estimates: Estimates, period: Element) -> None:
    line = int(period.attrib[_LINE])
    stated = file.value(period.get("value", ""), line, "<Period>")
    if not re.fullmatch(r"s|secs?|seconds?|hz", units := period.get("units", "s").lower()):
        raise file.fault(line, f"a period is in {units[:20]!r}", "Give it in secs or Hz")
    frequency = stated if units == "hz" or not stated else 1 / stated
    for tag in ("z", "t"):
        if (block := period.find(tag)) is None:
            continue
        unit = _unit(file, block) if tag == "z" else 1.0
        variances = _values(file, period.find(f"{tag}.var"), 1)
        for column, (real, imaginary) in _values(file, block, 2).items():
            value = complex(real, imaginary) if math.isfinite(real + imaginary) else MISSING
            value = value if value in FILLERS else value * unit
            estimates.add(column, frequency, value, variances.get(column, [math.nan])[0] * unit**2)


def _unit(file: FieldFile, block: Element) -> float:
    stated = block.get("units", "")
    if not stated:
        message = "<Z> states no units, and is taken to be in mV/km/nT."
        file.note("info", "assumed_units", message, 'Write units="[mV/km]/[nT]".')
        return FIELD_UNIT
    if (unit := _UNITS.get(re.sub(r"[\[\]()\s]", "", stated.lower()))) is None:
        remedy = "Give it in [mV/km]/[nT], [V/m]/[T] or ohms"
        raise file.fault(int(block.attrib[_LINE]), f"Z is in {stated[:40]!r}", remedy)
    return unit


def _values(file: FieldFile, block: Element | None, size: int) -> dict[str, list[float]]:
    """Each element's `size` numbers, by its column."""
    values = {}
    for value in () if block is None else block.findall("value"):
        line = int(value.attrib[_LINE])
        channels = value.get("output", "")[-1:] + value.get("input", "")[-1:]
        named = re.sub("^z|(?<=^t)z", "", value.get("name", "").lower()).replace("t", "z")
        if (column := channels.lower() or named) not in COLUMNS:
            raise file.fault(line, "a <value> names no element", "Give its output and input")
        numbers = [file.value(word, line, "<value>") for word in words_of(value.text or "")]
        if len(numbers) not in (0, size):
            cause = f"a <value> holds {words.count(len(numbers), 'number')}, not {size}"
            raise file.fault(line, cause, "Correct it")
        values[column] = [x if abs(x) < 1e30 else math.nan for x in numbers] or [math.nan] * size
    return values


def _orient(file: FieldFile, root: Element, response: Response) -> None:
    """Give the data their frame: the one that is stated, or else that of the sensors."""
    stated = root.find("site/orientation")
    azimuths = {
        sensor.get("name", "").lower(): azimuth
        for sensor in root.findall("sitelayout/*/*")
        if (azimuth := finite(sensor.get("orientation"))) is not None
    }
    if stated is not None and (stated.text or "").strip().lower() == "orthogonal":
        frame = file.angle(stated.get("angle_to_geographic_north", ""), "<Orientation>")
    elif (frame := azimuths.get("hx")) is not None:
        magnetic = frame, azimuths.get("hy", frame + 90)
        electric = (azimuths["ex"], azimuths["ey"]) if {"ex", "ey"} <= azimuths.keys() else None
        turn, back = frame_matrices(file, magnetic, electric)
        z, tipper, same = response.z, response.tipper[:, None], np.eye(1)
        response.z, response.tipper = turned(turn, z, back), turned(same, tipper, back)[:, 0]
        note_losses(file, z, response.z)
        note_losses(file, tipper[:, 0], response.tipper)
        # The elements' errors are taken to be independent.
        response.z_variance = turned(turn**2, response.z_variance, back**2)
        response.tipper_variance = turned(same, response.tipper_variance[:, None], back**2)[:, 0]
    if frame is not None:
        response.rotation = response.tipper_rotation = np.full(response.frequency.size, frame % 360)

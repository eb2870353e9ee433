"""EMTF's Z-files (.zss, .zrr, .zmm), with their full error covariance (Eisel and Egbert 2001)."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.mt.formats.field_file import CUT_SHORT, FieldFile, finite, words_of
from geonb.mt.formats.response import Response, as_site, check_frequency_count, tidy
from geonb.mt.formats.sensor_frame import frame_matrices, note_losses, turned
from geonb.mt.sites import MISSING, Complex, Site

_PLACE = re.compile(r"coordinates?\s+(\S+)\s+(\S+)(?:\s+declination\s*(\S*))?", re.I)
_COUNTS = re.compile(r"number of channels\s+(\d{1,4})\s+number of frequencies\s+(\d{1,9})", re.I)
_CHANNEL = re.compile(r"\d+\s+(\S+)\s+\S+\s.*?\b([HBE][XYZ])$", re.I)
_PERIOD = re.compile(r"period\s*:\s*(\S*)", re.I)
_PARTS = ("transfer functions", "inverse coherent signal", "residual covariance")
_OUTPUTS = ("ex", "ey", "hz")


@dataclass
class _Band:
    line: int
    period: float
    parts: list[list[float]] = field(default_factory=list)


def read_emtf_z(path: Path) -> tuple[list[Site], list[Finding]]:
    """The sounding, in the frame of its Hx sensor, which is given from geographic north."""
    file = FieldFile(path)
    lines = file.lines()
    first = next((n for n, (_, text) in enumerate(lines) if _PERIOD.match(text)), len(lines))
    header = [" ".join(text.split()) for _, text in lines[:first]]
    if not (counts := next(filter(None, map(_COUNTS.search, header)), None)):
        cause = "no line gives the number of channels and of frequencies"
        raise file.fault(None, cause, "Give a Z-file as EMTF writes it")
    azimuths = _channels(file, header, int(counts[1]))
    bands = _bands(file, lines[first:])
    if len(bands) != int(counts[2]) or not bands:
        cause = f"the file holds {words.count(len(bands), 'period')} but declares {counts[2]}"
        raise file.fault(None, cause, f"{CUT_SHORT}, or correct the number")
    response = _response(file, bands, azimuths)
    at, place = next(((n, m) for n, m in enumerate(map(_PLACE.search, header)) if m), (0, None))
    north, east, declination = place.groups("") if place else ("", "", "")
    # The channels' azimuths are from magnetic north.
    frame = np.full(
        len(bands), azimuths["hx"] + (file.angle(declination, "The declination") or 0.0)
    )
    response.rotation = response.tipper_rotation = frame
    tidy(file, response)
    position = file.position(north, east, "the header", "Correct the line of coordinates.")
    name = re.sub(r"^station\s*:\s*", "", header[at - 1], flags=re.I) if at else ""
    if not name or name.startswith("*"):
        name = file.name_after_file("Write the name above the line of coordinates.")
    return [as_site(file, response, name, position, None)], file.findings


def _channels(file: FieldFile, header: list[str], declared: int) -> dict[str, float]:
    """Each channel's azimuth, in the file's order: the two inputs, and then the outputs."""
    found = list(filter(None, map(_CHANNEL.match, header)))
    names = [channel[2].lower().replace("b", "h") for channel in found]
    outputs = set(names[2:])
    if len(names) != declared or names[:2] != ["hx", "hy"] or not outputs <= set(_OUTPUTS):
        cause = f"the file declares {declared} channels, and lists {words.listing(names) or 'none'}"
        raise file.fault(None, cause, "List Hx and Hy, and then any of Hz, Ex and Ey")
    if len(outputs) != declared - 2 or not outputs:
        cause = f"its channels, {words.listing(names)}, are not those of one station"
        raise file.fault(None, cause, "Write one station to a file")
    azimuths = [finite(channel[1]) for channel in found]
    if None in azimuths:
        raise file.fault(None, "a channel's orientation is not a number", "Give it in degrees")
    return {name: azimuth or 0.0 for name, azimuth in zip(names, azimuths, strict=True)}


def _bands(file: FieldFile, lines: list[tuple[int, str]]) -> list[_Band]:
    bands: list[_Band] = []
    for line, text in lines:
        if period := _PERIOD.match(text):
            bands.append(_Band(line, file.value(period[1], line, "the period")))
            check_frequency_count(file, line, len(bands))
        elif " ".join(text.lower().split()).startswith(_PARTS):
            bands[-1].parts.append([])
        elif bands[-1].parts:
            bands[-1].parts[-1] += [file.value(word, line, "a matrix") for word in words_of(text)]
    return bands


def _response(file: FieldFile, bands: list[_Band], azimuths: dict[str, float]) -> Response:
    outputs = list(azimuths)[2:]
    size = len(outputs)
    wanted = [4 * size, 6, size * (size + 1)]
    for band in bands:
        if (held := [len(part) for part in band.parts]) != wanted:
            cause = f"the matrices of this period hold {held} numbers, not {wanted}"
            raise file.fault(band.line, cause, CUT_SHORT if band is bands[-1] else "Correct them")
    numbers = [np.array([band.parts[n] for band in bands]) for n in range(len(_PARTS))]
    flat = [np.where(np.abs(each) < 1e30, each, np.nan).view(complex) for each in numbers]
    transfer = flat[0].reshape(-1, size, 2)
    signal, residual = _hermitian(flat[1], 2), _hermitian(flat[2], size)
    dipoles = [outputs.index(name) for name in ("ex", "ey") if name in outputs]
    electric = (azimuths["ex"], azimuths["ey"]) if len(dipoles) == 2 else None
    turn, back = frame_matrices(file, (azimuths["hx"], azimuths["hy"]), electric)
    mix = np.eye(size)
    if electric:
        mix[np.ix_(dipoles, dipoles)] = turn
    stored, transfer = transfer, turned(mix, transfer, back)
    note_losses(file, stored, transfer)
    residual, signal = turned(mix, residual, mix.T), turned(back.T, signal, back)
    variance = np.einsum("nii,njj->nij", residual, signal).real
    values, variances = np.full((len(bands), 3, 2), MISSING), np.full((len(bands), 3, 2), np.nan)
    rows = [_OUTPUTS.index(name) for name in outputs]
    values[:, rows], variances[:, rows] = transfer, variance
    frequency = np.array([1 / band.period if band.period else np.nan for band in bands])
    return Response(
        frequency, values[:, :2], variances[:, :2], values[:, 2], variances[:, 2], None, None
    )


def _hermitian(lower: Complex, size: int) -> Complex:
    """Whole matrices from their lower triangles, row by row."""
    matrices = np.empty((len(lower), size, size), dtype=complex)
    rows, columns = np.tril_indices(size)
    matrices[:, columns, rows] = lower.conj()
    matrices[:, rows, columns] = lower
    return matrices

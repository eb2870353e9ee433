"""The >=SPECTRASECT section of an EDI file: cross-powers, solved for impedance and tipper."""

import numpy as np

from geonb.display import words
from geonb.mt.formats.edi_blocks import Block, EdiFile
from geonb.mt.formats.edi_header import Header
from geonb.mt.formats.field_file import CUT_SHORT, finite
from geonb.mt.formats.response import Response, check_frequency_count
from geonb.mt.sites import MISSING, Complex, Floats

_USUAL_ORDER = {
    4: ["HX", "HY", "EX", "EY"],
    5: ["HX", "HY", "HZ", "EX", "EY"],
    6: ["HX", "HY", "EX", "EY", "RX", "RY"],
    7: ["HX", "HY", "HZ", "EX", "EY", "RX", "RY"],
}
_MOST_CHANNELS = 32


def read_spectra(edi: EdiFile, header: Header, section: Block, blocks: list[Block]) -> Response:
    """The transfer functions that the SPECTRA `blocks` of one section imply."""
    blocks = [block for block in blocks if block.name == "SPECTRA"]
    if not blocks:
        raise edi.error(section, f"{section.name} has no SPECTRA block", CUT_SHORT)
    check_frequency_count(edi, section.line, len(blocks))
    kinds = _channel_kinds(edi, header, section)
    packed = np.array([_matrix(edi, block, len(kinds)) for block in blocks])
    if (declared := finite(section.options.get("NFREQ"))) and declared != len(blocks):
        cause = (
            f"NFREQ is {declared:g} but the file holds {words.count(len(blocks), 'SPECTRA block')}"
        )
        if not edi.ended:
            raise edi.error(blocks[-1], cause, CUT_SHORT)
        edi.note("info", "frequency_count", f"{cause}.", "Check that none was deleted by mistake.")
    # Real parts lie below the diagonal and imaginary parts above it.
    lower = np.tril(packed, -1) + 1j * np.tril(packed.mT, -1)
    power = lower + lower.conj().mT + packed * np.eye(len(kinds))

    frequency, averages, rotation = (
        np.array([finite(block.options.get(key)) for block in blocks], dtype=float)
        for key in ("FREQ", "AVGT", "ROTSPEC")
    )
    inputs = [kinds.index("HX"), kinds.index("HY")]
    outputs = [kinds.index(kind) for kind in ("EX", "EY", "HZ") if kind in kinds]
    spare = [i for i, kind in enumerate(kinds) if i not in inputs + outputs and "Z" not in kind]
    spare.sort(key=lambda i: kinds[i].startswith("E"))  # a magnetic reference is the quieter
    remote = len(spare) >= 2
    edi.note(
        "info",
        "from_spectra",
        "The file holds spectra, so Z is estimated "
        + ("with its reference channels." if remote else "from the local channels alone."),
        "Nothing." if remote else "Magnetic noise biases resistivity low; use a remote reference.",
    )
    transfer = np.full((len(blocks), 3, 2), MISSING)
    variance = np.full(transfer.shape, np.nan)
    transfer[:, : len(outputs)], variance[:, : len(outputs)] = estimate(
        power, outputs, inputs, spare[:2] if remote else inputs, averages
    )
    if (unsolved := np.isnan(transfer[:, :2]).all(axis=(1, 2))).any():
        where = words.count(int(unsolved.sum()), "frequency", "frequencies")
        message = f"The magnetic spectra are blank or singular at {where}, where Z is missing."
        edi.note("warning", "singular_spectra", message, "Check the magnetic channels.")
    frame = rotation if np.isfinite(rotation).any() else None
    return Response(
        frequency, transfer[:, :2], variance[:, :2], transfer[:, 2], variance[:, 2], frame, frame
    )


def estimate(
    power: Complex, outputs: list[int], inputs: list[int], reference: list[int], averages: Floats
) -> tuple[Complex, Floats]:
    """Z = <E R*> <H R*>⁻¹ and its variance, after Gamble, Goubau and Clarke (1979).

    `power` is (n, channels, channels), with <Ai Aj*> at [i, j], each a mean of `averages`
    estimates. Both results are (n, outputs, 2), NaN where <H R*> is singular.
    """

    def cross(rows: list[int], columns: list[int]) -> Complex:
        return power[:, rows][:, :, columns]

    (a, b), (c, d) = np.moveaxis(cross(inputs, reference), 0, -1)
    determinant = a * d - b * c
    solvable = np.abs(determinant) > 1e-12 * np.abs(a * d) + 1e-100
    with np.errstate(invalid="ignore", over="ignore"):  # missing spectra are NaN
        inverse = np.moveaxis([[d, -b], [-c, a]] / np.where(solvable, determinant, np.nan), -1, 0)
        transfer = cross(outputs, reference) @ inverse
        residual = (
            np.einsum("nii->ni", cross(outputs, outputs))
            - 2 * np.einsum("nij,nji->ni", transfer, cross(inputs, outputs))
            + np.einsum("nij,njk,nik->ni", transfer, cross(inputs, inputs), transfer.conj())
        ).real
        gain = np.einsum("nji,njk,nki->ni", inverse.conj(), cross(reference, reference), inverse)
        count = np.where(averages > 0, averages, np.nan)
        variance = residual[:, :, None] * gain.real[:, None, :] / count[:, None, None]
    return transfer, variance


def _channel_kinds(edi: EdiFile, header: Header, section: Block) -> list[str]:
    """The CHTYPE of each row of the matrices."""
    identifiers = section.parts[2].split()
    count = len(identifiers) or int(finite(section.options.get("NCHAN")) or 0)
    if count <= _MOST_CHANNELS:
        kinds = [header.sensor(name).get("CHTYPE", "").upper() for name in identifiers]
        if {"HX", "HY", "EX", "EY"} <= set(kinds):
            return kinds
    if count not in _USUAL_ORDER:
        raise edi.error(
            section,
            f"{section.name} lists {words.count(count, 'channel')}, but not Hx, Hy, Ex and Ey",
            "List their IDs after //, as the HMEAS and EMEAS lines give them",
        )
    order = ", ".join(_USUAL_ORDER[count])
    message = f"The spectra's channels are not all defined, and are taken to be {order}."
    edi.note("warning", "assumed_channels", message, "Give each HMEAS and EMEAS line its CHTYPE.")
    return _USUAL_ORDER[count]


def _matrix(edi: EdiFile, block: Block, channels: int) -> Floats:
    values = edi.values(block)
    if values.size != channels**2:
        cause = f"SPECTRA holds {values.size} values but {channels} channels need {channels**2}"
        raise edi.error(block, cause, CUT_SHORT)
    return values.reshape(channels, channels)

"""The >=MTSECT section of an EDI file: impedance or resistivity and phase, and tipper."""

import numpy as np

from geonb.display import words
from geonb.mt.formats.edi_blocks import Block, EdiFile
from geonb.mt.formats.field_file import CUT_SHORT, finite
from geonb.mt.formats.response import ELEMENTS, Response, check_frequency_count, unfold_yx
from geonb.mt.sites import MISSING, Complex, Floats


def read_impedance(edi: EdiFile, section: Block, blocks: list[Block]) -> Response:
    """The transfer functions in the data `blocks` of one section."""
    table = _Columns(edi, section, blocks)
    size = table.frequency.size
    z, variance = np.full((size, 2, 2), MISSING), np.full((size, 2, 2), np.nan)
    for name, (i, j) in ELEMENTS.items():
        z[:, i, j] = table.complex(f"Z{name}")
        variance[:, i, j] = table.column(f"Z{name}VAR")
    rotation = table.rotation("ZROT", "ZXYR", "ZYXR")
    # Some programs fill the impedance blocks with blanks or zeros beside real resistivities.
    if not (np.abs(z) > 0).any() and any(f"RHO{name}" in table.blocks for name in ELEMENTS):
        z, variance = _from_resistivity(table)
        rotation = table.rotation("RHOROT", "RHOXY", "RHOYX", otherwise=rotation)
    tipper = np.column_stack([table.complex(f"T{axis}") for axis in "XY"])
    tipper_variance = np.column_stack([table.column(f"T{axis}VAR") for axis in "XY"])
    tipper_rotation = table.rotation("TROT", "TXR", "TYR")
    return Response(
        table.frequency, z, variance, tipper, tipper_variance, rotation, tipper_rotation
    )


def _key(name: str) -> str:
    """One spelling for TXVAR.EXP, TX.VAR and their like."""
    return name.upper().removesuffix(".EXP").replace(".", "")


class _Columns:
    """The blocks of a section that hold one value per frequency, parsed when asked for."""

    def __init__(self, edi: EdiFile, section: Block, blocks: list[Block]) -> None:
        self.edi = edi
        self.blocks: dict[str, list[Block]] = {}
        for block in blocks:
            self.blocks.setdefault(_key(block.name), []).append(block)
        if "FREQ" not in self.blocks:
            raise edi.error(section, f"{section.name} has no FREQ block", CUT_SHORT)
        block = self._block("FREQ")
        self.frequency = edi.values(block)
        check_frequency_count(edi, block.line, self.frequency.size)
        if (declared := block.parts[1]) not in (None, self.frequency.size):
            cause = (
                f"FREQ holds {words.count(self.frequency.size, 'value')} but declares {declared}"
            )
            if block is blocks[-1]:
                raise edi.error(block, cause, CUT_SHORT)
            remedy = "Check that no frequency was deleted by mistake."
            edi.note("info", "frequency_count", f"{cause}; the values are used.", remedy)
        if not edi.ended and blocks[-1] is edi.blocks[-1] and blocks[-1].parts[1] == declared:
            self._values(blocks[-1])  # names a cut in a block that would otherwise go unread

    def _block(self, key: str) -> Block:
        first, *others = self.blocks[key]
        for other in others:
            if other.parts[2].split() != first.parts[2].split():
                raise self.edi.error(
                    other,
                    f"{other.name} stands twice with different values (also at line {first.line})",
                    "Remove one, or correct its name",
                )
        return first

    def _values(self, block: Block) -> Floats:
        values = self.edi.values(block)
        if values.size != self.frequency.size:
            raise self.edi.error(
                block,
                f"{block.name} holds {words.count(values.size, 'value')} but FREQ holds "
                f"{self.frequency.size}",
                CUT_SHORT if block is self.edi.blocks[-1] else "Correct it, or export it again",
            )
        return values

    def column(self, key: str) -> Floats:
        """The values of a block, or NaN throughout if the file lacks it."""
        if key not in self.blocks:
            return np.full(self.frequency.size, np.nan)
        return self._values(self._block(key))

    def pair(self, first: str, second: str) -> tuple[Floats, Floats]:
        """Two blocks that mean nothing apart."""
        values = self.column(first), self.column(second)
        for present, absent in ((first, second), (second, first)):
            if present in self.blocks and absent not in self.blocks:
                block = self._block(present)
                raise self.edi.error(block, f"there is {block.name} but no {absent}", CUT_SHORT)
        return values

    def complex(self, stem: str) -> Complex:
        real, imaginary = self.pair(f"{stem}R", f"{stem}I")
        return real + 1j * imaginary

    def rotation(self, usual: str, *data: str, otherwise: Floats | None = None) -> Floats | None:
        """The frame of the `data` blocks: their ROT option, or else the `usual` block."""
        present = [self.blocks[key][0] for key in data if key in self.blocks]
        stated = present[0].options.get("ROT", "").upper() if present else ""
        if (angle := 0.0 if stated == "NORTH" else finite(stated)) is not None:
            return np.full(self.frequency.size, angle)
        for key in (_key(stated), usual):
            if "ROT" in key and key in self.blocks:
                angles = self.column(key)
                return angles if np.isfinite(angles).any() else otherwise
        return otherwise


def _from_resistivity(table: _Columns) -> tuple[Complex, Floats]:
    """Z and its variance from ρ = 0.2 |Z|² / f and phase."""
    edi, frequency = table.edi, table.frequency
    z, error = np.full((frequency.size, 2, 2), MISSING), np.full((frequency.size, 2, 2), np.nan)
    for name, (i, j) in ELEMENTS.items():
        rho, phase = table.pair(f"RHO{name}", f"PHS{name}")
        if (rho < 0).any():
            message = "Negative apparent resistivities are treated as missing."
            remedy = "If the file holds logarithms, export resistivities in Ω·m."
            edi.note("warning", "negative_resistivity", message, remedy)
        size = np.sqrt(5 * np.where((rho >= 0) & (frequency > 0), rho * frequency, np.nan))
        z[:, i, j] = size * np.exp(1j * np.radians(phase))
        # Programs disagree on whether RHO.ERR is in Ω·m or in decades, but PHS.ERR is in degrees.
        by_phase = np.sin(np.radians(np.minimum(table.column(f"PHS{name}ERR"), 90)))
        by_rho = table.column(f"RHO{name}ERR") / np.where(rho > 1e-30, 2 * rho, np.nan)
        if (~(by_phase > 0) & (by_rho > 0)).any():
            message = "Where phase errors are absent, resistivity errors are taken to be in Ω·m."
            remedy = "If they are logarithmic, export the impedance instead."
            edi.note("info", "resistivity_errors", message, remedy)
        error[:, i, j] = size * np.where(by_phase > 0, by_phase, by_rho)
    message = "The file holds no impedance, so Z is rebuilt from resistivity and phase."
    edi.note("info", "from_resistivity", message, "Export the impedance for phase tensors.")
    unfold_yx(edi, z)
    return z, error * np.abs(error)  # a negative error stays recognisable

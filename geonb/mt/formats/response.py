"""Transfer functions as a file holds them, and their way to a checked station."""

from collections import Counter
from dataclasses import dataclass, field, fields

import numpy as np
from numpy.typing import NDArray

from geonb.display import words
from geonb.mt.formats.field_file import FieldFile, Position
from geonb.mt.sites import COLUMNS, FIELD_UNIT, MISSING, Complex, Floats, Site

FREQUENCY_RANGE = (1e-9, 1e9)  # Hz
MAX_FREQUENCIES = 2_000
FILLERS = (-999 - 999j, -9999 - 9999j)
ELEMENTS = {"XX": (0, 0), "XY": (0, 1), "YX": (1, 0), "YY": (1, 1)}


@dataclass
class Response:
    """Transfer functions in a file's own order and units, which are mostly mV/km/nT for Z."""

    frequency: Floats  # (n,), Hz
    z: Complex  # (n, 2, 2)
    z_variance: Floats
    tipper: Complex  # (n, 2), NaN where not recorded
    tipper_variance: Floats
    rotation: Floats | None  # (n,), degrees
    tipper_rotation: Floats | None
    skipped: NDArray[np.bool_] | None = None  # (n, 6)

    @property
    def is_empty(self) -> bool:
        return not (np.isfinite(self.tipper).any() or np.isfinite(self.z).any())


@dataclass
class Estimates:
    """Single values, for formats in which each element has frequencies of its own."""

    # By frequency and occurrence, and then by column: value, variance, and whether it is skipped.
    rows: dict[tuple[float, int], dict[str, tuple[complex, float, bool]]] = field(
        default_factory=dict
    )
    _seen: Counter[tuple[str, float]] = field(default_factory=Counter)

    def add(
        self, column: str, frequency: float, value: complex, variance: float, skipped: bool = False
    ) -> None:
        row = self.rows.setdefault((frequency, self._seen[column, frequency]), {})
        self._seen[column, frequency] += 1
        row[column] = (value, variance, skipped)

    @property
    def columns(self) -> set[str]:
        return {column for column, _ in self._seen}

    def response(self, file: FieldFile, frame: float | None) -> Response:
        """`frame` is the azimuth of the x axis, in degrees."""
        check_frequency_count(file, None, size := len(self.rows))
        absent = (MISSING, np.nan, False)
        cells = [[row.get(name, absent) for name in COLUMNS] for row in self.rows.values()]
        table = np.array(cells, dtype=complex).reshape(size, len(COLUMNS), 3)
        values, variance, skipped = table[..., 0], table[..., 1].real, table[..., 2] != 0
        rotation = None if frame is None else np.full(size, frame)
        return Response(
            np.array([frequency for frequency, _ in self.rows]),
            values[:, :4].reshape(size, 2, 2),
            variance[:, :4].reshape(size, 2, 2),
            values[:, 4:],
            variance[:, 4:],
            rotation,
            rotation,
            skipped if skipped.any() else None,
        )


def check_frequency_count(file: FieldFile, line: int | None, count: int) -> None:
    if count > MAX_FREQUENCIES:
        cause = f"a station holds {count:,} frequencies, past the limit of {MAX_FREQUENCIES:,}"
        raise file.fault(line, cause, "Average them into bands")


def from_resistivity(frequency: float, rho: float, phase: float) -> complex:
    """Z in mV/km/nT, from ρ = 0.2 |Z|² / f in Ω·m and the phase in radians."""
    if not (0 <= rho * frequency < 1e60 and abs(phase) < 1e3):
        return MISSING
    return complex(np.sqrt(5 * rho * frequency) * np.exp(1j * phase))


def unfold_yx(file: FieldFile, z: Complex) -> None:
    if (z[:, 1, 0].real > 0).sum() > (z[:, 1, 0].real < 0).sum():
        z[:, 1, 0] *= -1
        message = "The yx phase is stored folded by 180°, and is unfolded to the third quadrant."
        file.note("info", "unfolded_phase", message, "Nothing: this is the usual way to store it.")


def conjugate(file: FieldFile, response: Response) -> None:
    response.z, response.tipper = response.z.conj(), response.tipper.conj()
    message = "The file declares exp(-iωt), so Z and the tipper are conjugated to exp(+iωt)."
    file.note("info", "declared_time_sign", message, "Nothing, if the declaration is true.")


def as_site(
    file: FieldFile,
    response: Response,
    name: str,
    position: Position | None,
    elevation: float | None,
    unit: float = FIELD_UNIT,
    controlled_source: bool = False,
) -> Site:
    """The station of a response that `tidy` has been through. `unit` is that of its Z, in Ω."""
    if response.is_empty:
        cause = f"station {name} has no impedance, resistivity or tipper"
        raise file.fault(None, cause, "Export it again")
    if response.skipped is not None:
        message = f"The file marks {words.count(int(response.skipped.sum()), 'value')} as skipped."
        remedy = "QC proposes to reject them. Without QC they are used."
        file.note("warning", "skipped_values", message, remedy)
    has_tipper = bool(np.isfinite(response.tipper).any())
    return Site(
        name=name,
        latitude=position[0] if position else None,
        longitude=position[1] if position else None,
        elevation=elevation,
        frequency=response.frequency,
        z=response.z * unit,
        z_error=np.sqrt(response.z_variance) * unit,
        tipper=response.tipper if has_tipper else None,
        tipper_error=np.sqrt(response.tipper_variance) if has_tipper else None,
        rotation=response.rotation,
        tipper_rotation=response.tipper_rotation if has_tipper else None,
        file=file.path.name,
        controlled_source=controlled_source,
        skipped=response.skipped,
    )


def tidy(file: FieldFile, response: Response) -> None:
    """Blank what stands for no estimate, and order the rows."""
    _blank_fillers(file, response)
    _sort(file, response)


def _blank_fillers(file: FieldFile, response: Response) -> None:
    """Make NaN of the numbers that programs write where they have no estimate."""
    z, tipper = response.z, response.tipper
    for values in (z, tipper):
        values[np.abs(values) < 1e-30] = 0  # such as 1e-32, the mark for a missing value mistyped
        if (nines := (values == FILLERS[0]) | (values == FILLERS[1])).any():
            message = "Values of -999 or -9999 in both parts are treated as missing."
            file.note("info", "undeclared_missing", message, "Nothing, unless they are data.")
            values[nines] = MISSING
    # No earth has a zero off-diagonal impedance, but a layered one has a zero diagonal.
    whole = (np.abs(z[:, 0, 1]) > 0) & (np.abs(z[:, 1, 0]) > 0)
    if (zeros := (z == 0) & ~whole[:, None, None]).any():
        z[zeros] = MISSING
        where = words.count(int(zeros.any(axis=(1, 2)).sum()), "frequency", "frequencies")
        message = f"Impedances of exactly zero at {where} are treated as missing."
        file.note("warning", "zeros_for_missing", message, "Mark what has no estimate as missing.")
    if (zeros := ((tipper == 0) & ~(response.tipper_variance > 0)).all(axis=1)).any():
        tipper[zeros] = MISSING
        message = "A tipper of exactly zero, with no error, is treated as not recorded."
        file.note("info", "zero_tipper", message, "Nothing, if Hz was not measured.")
    for values, variance in ((z, response.z_variance), (tipper, response.tipper_variance)):
        values[~(np.abs(values) < 1e35)] = MISSING
        if ((variance <= 0) & (np.abs(values) > 0)).any():
            message = "Variances that are zero or negative are treated as not given."
            file.note("info", "unusable_variance", message, "The error floor stands in for them.")
        variance[~((variance > 0) & (variance < np.inf)) | np.isnan(values)] = np.nan


def _sort(file: FieldFile, response: Response) -> None:
    """Order the rows from high to low frequency. Of rows at one frequency, the best is first."""
    frequency = response.frequency
    valid = (frequency >= FREQUENCY_RANGE[0]) & (frequency <= FREQUENCY_RANGE[1])
    if not valid.any():
        raise file.fault(None, "the file holds no usable frequency", "Give frequencies in Hz")
    if not valid.all():
        message = f"Left out, with no usable frequency: {words.count(int((~valid).sum()), 'row')}."
        file.note("warning", "unusable_frequency", message, "Give every frequency in Hz, above 0.")
    elif (frequency[1:] < frequency[:-1]).all():
        return
    z, variance = response.z[:, [0, 1], [1, 0]], response.z_variance[:, [0, 1], [1, 0]]
    doubt = np.fmax.reduce(variance / (np.abs(z) ** 2 + 1e-100), axis=1)  # NaN sorts last
    lacking = np.isnan(z) if response.skipped is None else np.isnan(z) | response.skipped[:, 1:3]
    rows = np.lexsort((doubt, lacking.sum(axis=1), -frequency))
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
        file.note("warning", "repeated_frequency", message, "Remove the one you do not trust.")
        response.z[rivals], response.z_variance[rivals] = MISSING, np.nan
        response.tipper[rivals], response.tipper_variance[rivals] = MISSING, np.nan
    elif again.any():
        which = words.listing(
            [words.number(value) for value in np.unique(response.frequency[again])]
        )
        message = f"The file repeats {which} Hz in rows that hold no impedance."
        file.note("info", "repeated_frequency", message, "Nothing: the rows are padding.")

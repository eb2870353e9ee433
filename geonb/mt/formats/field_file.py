"""What every reader of sounding files shares: findings, errors and numbers."""

import io
import math
import re
from pathlib import Path

from geonb.earth.findings import Finding, Severity
from geonb.earth.positions import degrees, is_elevation
from geonb.errors import FormatError
from geonb.files.text import read_text

CUT_SHORT = "The file may be cut short; export it again"
_RUN_TOGETHER = re.compile(r"(?<=[\d.])(?=[+-][\d.])")
_NO_NUMBER = re.compile(r"\*+|[+-]?1[.,]#\w+|[+-]?nan\(\w*\)|n/?a|null|none", re.I)

Position = tuple[float, float]


class FieldFile:
    """One file, and what reading it has had to assume."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.findings: list[Finding] = []
        self.empty = 1e32  # the number that marks a missing value

    def note(self, severity: Severity, code: str, message: str, remedy: str) -> None:
        finding = Finding(severity, code, self.path.name, message, remedy)
        if finding not in self.findings:
            self.findings.append(finding)

    def fault(self, line: int | None, cause: str, remedy: str) -> FormatError:
        return FormatError(self.path, line, cause, remedy)

    def lines(self) -> list[tuple[int, str]]:
        """The lines that hold anything, with their numbers. Fortran pads text with NULs."""
        text = read_text(self.path).replace("\0", " ").replace("\x1a", " ").replace("\ufeff", "")
        stripped = (line.strip() for line in io.StringIO(text, newline=None))
        return [(index, line) for index, line in enumerate(stripped, 1) if line]

    def value(self, word: str, line: int | None, what: str, mark: str = "NaN") -> float:
        """The number in `word`, or NaN for what programs write where they have none."""
        value = math.nan if _NO_NUMBER.fullmatch(word) else number(word.rstrip(","))
        if value is None:
            cause = f"{what} holds {word[:30]!r}, which is not a number"
            raise self.fault(line, cause, f"Correct it, or write {mark} for a missing value")
        return value

    def angle(self, text: str, what: str) -> float | None:
        """An azimuth or a declination in degrees, or None if it is absent or cannot be read."""
        if not text or (angle := finite(re.sub(r"(?i)\s*(°|deg\w*)$", "", text))) == -999:
            return None
        if angle is None:
            message = f"{what} is {text[:30]!r}, which is not an angle, and is not used."
            self.note("warning", "unreadable_angle", message, "Write it in degrees east of north.")
        return angle

    def name_after_file(self, remedy: str) -> str:
        message = "The file names no station, so the station is named after the file."
        self.note("info", "name_from_file", message, remedy)
        return self.path.stem.strip() or self.path.name

    def position(self, north: str, east: str, where: str, remedy: str) -> Position | None:
        """Latitude and longitude in degrees, unless they are absent, odd or a placeholder."""
        if not (north or east):
            return None
        latitude, longitude = degrees(north, "NS"), degrees(east, "EW")
        if latitude is None or longitude is None or abs(latitude) > 90 or abs(longitude) > 360:
            message = (
                f"The position in {where}, {north[:30]!r} and {east[:30]!r}, is not a "
                "latitude and longitude, and is not used."
            )
            self.note("warning", "unreadable_position", message, remedy)
        elif latitude == longitude and abs(latitude) < 1.02:  # 0:00:00, 1:00:00 or 1:01:01
            message = "The position is a placeholder, such as 0°, 0°, and is not used."
            self.note("info", "placeholder_position", message, remedy)
        else:
            return latitude, longitude - 360 if longitude > 180 else longitude
        return None

    def elevation(self, text: str, located: bool, unit: float = 1.0) -> float | None:
        """Elevation in m. Zero beside no position is a placeholder."""
        if not text:
            return None
        if (
            (value := finite(text)) is not None
            and value != self.empty
            and is_elevation(value * unit)
        ):
            return value * unit if value or located else None
        message = f"{text[:30]!r} is not an elevation, and is not used."
        self.note("info", "unreadable_elevation", message, "Write it in metres.")
        return None


def number(text: str) -> float | None:
    """A number, which may have a decimal comma or a Fortran D exponent; else None."""
    try:
        return float(text.upper().replace(",", ".").replace("D", "E").replace("−", "-"))
    except ValueError:
        return None


def finite(text: str | None) -> float | None:
    """An option as a number, or None if it is absent, odd or the mark for a missing value."""
    value = number(text or "")
    return value if value is not None and abs(value) < 1e30 else None


def words_of(row: str, separators: str = ";") -> list[str]:
    """The words of a row of numbers, also where Fortran's columns run together."""
    return re.findall(rf"[^\s{separators}]+", _RUN_TOGETHER.sub(" ", row.replace("−", "-")))

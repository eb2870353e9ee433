"""Text as Fortran programs read and write it: labelled lines, and numbers over many lines."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geonb.errors import FormatError
from geonb.files.text import MAX_TEXT_BYTES, read_bytes
from geonb.mt.formats.field_file import CUT_SHORT, FieldFile, number, words_of
from geonb.mt.sites import Floats

MOST_BYTES = 200_000_000
_DECIMAL_COMMA = re.compile(r"(?<!\S)[+-]?\d+,\d+(?:[eEdD][+-]?\d+)?(?!\S)")
_REPEAT = re.compile(r"(\d{1,7})\*(.+)")


class FortranFile(FieldFile):
    """A file read from top to bottom. Blank lines are skipped, and so is text after `comment`."""

    def __init__(self, path: Path, comment: str = "") -> None:
        super().__init__(path)
        if path.is_file() and path.stat().st_size > MAX_TEXT_BYTES:  # a 3D model: numbers only
            rows = list(enumerate(read_bytes(path, MOST_BYTES).decode("latin-1").splitlines(), 1))
        else:
            rows = self.lines()
        if comment:
            rows = [(line, re.split(comment, text)[0]) for line, text in rows]
        self.rows = [(line, text.strip()) for line, text in rows if text.strip()]
        self.at = 0

    @property
    def ended(self) -> bool:
        return self.at >= len(self.rows)

    @property
    def line(self) -> int | None:
        """The number of the line read last."""
        return self.rows[self.at - 1][0] if self.at else None

    def peek(self) -> str:
        return "" if self.ended else self.rows[self.at][1]

    def wrong(self, cause: str, remedy: str = "Correct it, or copy the file again") -> FormatError:
        """A fault in the line read last."""
        return self.fault(self.line, cause, remedy)

    def text(self, what: str) -> str:
        if self.ended:
            raise self.wrong(f"the file ends within or before {what}", CUT_SHORT)
        self.at += 1
        return self.rows[self.at - 1][1]

    def labelled(self, what: str) -> tuple[str, str]:
        """The next line's label in lower case, and what follows its colon."""
        label, colon, value = self.text(what).partition(":")
        if not colon:
            raise self.wrong(f"{what} should stand here, but the line holds {label[:30]!r}")
        return " ".join(label.lower().split()), value.strip()

    def figure(self, word: str, what: str) -> float:
        value = number(word) if "," not in word else None
        if value is None or not np.isfinite(value):
            raise self.wrong(f"{what} holds {word[:30]!r}, which is not a number")
        return value

    def count(self, word: str | float, what: str) -> int:
        value = self.figure(word, what) if isinstance(word, str) else word
        if value < 0 or value % 1:
            raise self.wrong(f"{what} is {value:g}, which is not a count")
        return int(value)

    def words(self, what: str) -> list[str]:
        return self._split(self.text(what))

    def _split(self, text: str) -> list[str]:
        """Commas part numbers as blanks do, so a decimal comma would shift the rest."""
        if found := _DECIMAL_COMMA.search(text):
            raise self.wrong(
                f"{found[0]!r} may hold a decimal comma",
                "Write a point, or a blank after the comma",
            )
        return words_of(text, ",")

    def numbers(self, size: int, what: str) -> Floats:
        """The next `size` numbers. As in Fortran, the rest of their last line is passed over."""
        values: list[float] = []
        while len(values) < size:
            text = self.text(what)
            try:  # the plain case is ten times as fast
                row = [float(word) for word in text.split()]
            except ValueError:
                row = []
            if not (row and np.isfinite(sum(row))):
                row = self._odd_row(text, size - len(values), what)
            values += row
        return np.array(values[:size])

    def _odd_row(self, text: str, wanted: int, what: str) -> list[float]:
        row: list[float] = []
        for word in self._split(text):
            if len(row) < wanted:
                times, value = found.groups() if (found := _REPEAT.fullmatch(word)) else (1, word)
                row += [self.figure(str(value), what)] * min(int(times), wanted)
        return row

    def counts(self, size: int, what: str) -> list[int]:
        return [self.count(value, what) for value in self.numbers(size, what)]

    def positive(self, size: int, what: str) -> Floats:
        if not ((values := self.numbers(size, what)) > 0).all():
            raise self.wrong(f"{what} must be above zero, and one is {values.min():g}")
        return values

    def table(self, rows: int, columns: int, what: str) -> Floats:
        """The first `columns` numbers of each of the next `rows` lines."""
        values = []
        for _ in range(rows):
            words = self.words(f"the {rows:,} rows of {what}")
            if len(words) < columns:
                raise self.wrong(f"a row of {what} has {len(words)} values, and needs {columns}")
            values.append([self.figure(word, what) for word in words[:columns]])
        return np.array(values).reshape(rows, columns)

    def indices(self, values: Floats, size: int, what: str) -> NDArray[np.intp]:
        """A column of the table read last, which counts from 1 to `size`, counted from 0."""
        if (bad := np.flatnonzero((values < 1) | (values > size) | (values % 1 != 0))).size:
            line = self.rows[self.at - values.size + int(bad[0])][0]
            cause = f"there is no {what} {values[bad[0]]:g}; the file has {size}"
            raise self.fault(line, cause, "Correct the row")
        return values.astype(np.intp) - 1

    def neighbour(self, name: str, what: str) -> Path:
        """The file that this one names, in the same folder, whatever its letter case."""
        name = re.split(r"[\\/]", name)[-1]
        found = [path for path in self.path.parent.iterdir() if path.name.lower() == name.lower()]
        if not found:
            raise self.fault(None, f"its {what}, {name!r}, is missing", "Put it in the same folder")
        return min(found, key=lambda path: path.name != name)


def wrapped(values: ArrayLike, pattern: str, per_line: int = 8) -> list[str]:
    """Lines of numbers, with a blank before each."""
    words = [f" {value:{pattern}}" for value in np.ravel(values).tolist()]
    return ["".join(words[start : start + per_line]) for start in range(0, len(words), per_line)]


def labelled(width: int, *pairs: tuple[str, object]) -> list[str]:
    """Lines whose values start after `width` characters, where a fixed format looks for them."""
    return [f"{label + ':':<{width}}{value}".rstrip() for label, value in pairs]


def as_text(lines: Iterable[str]) -> str:
    return "\n".join(lines) + "\n"

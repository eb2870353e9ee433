"""The syntax of an EDI file: blocks, their options and their numbers."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from geonb.errors import FormatError
from geonb.mt.formats.field_file import CUT_SHORT, FieldFile, words_of
from geonb.mt.sites import Floats

MAX_BLOCKS = 20_000
_MOST_OPTION_TEXT = 20_000
_HUGE = 1e30  # no measurement is this large, and the standard's mark for none is 1e32

_START = re.compile(r"\n[^\S\n]*>")
_NAME = re.compile(r"[ \t]*(=?)[ \t]*([\w.]*)")
_COMMENT = re.compile(r"![^!]*![^\n]*|[^\n]*")
_COUNT = re.compile(r"//[ \t]*(\d{0,9})")
_KEY = r"[A-Za-z][\w.]{0,60}"
_NEXT = rf"(?=[ \t]{{1,40}}{_KEY}[ \t]{{0,40}}=|[ \t]{{0,200}}$)"
_OPTION = re.compile(rf'\b({_KEY})[ \t]*=[ \t]*(?:"(.{{0,500}}?)"{_NEXT}|(.*?){_NEXT})', re.M)


@dataclass
class Block:
    """What stands between one ">" and the next."""

    name: str  # upper case; a section's starts with "="
    text: str  # all that follows the name
    line: int

    @cached_property
    def parts(self) -> tuple[str, int | None, str]:
        """The text of the options, the count that follows "//", and the text of the values."""
        if self.name in ("HEAD", "INFO", "=DEFINEMEAS", "=MTSECT", "HMEAS", "EMEAS"):
            return self.text, None, ""
        if count := _COUNT.search(self.text):
            declared = int(count[1]) if count[1] else None
            return self.text[: count.start()], declared, self.text[count.end() :]
        if self.name.startswith("="):
            return self.text, None, ""
        options, _, values = self.text.partition("\n")
        return options, None, values

    @cached_property
    def options(self) -> dict[str, str]:
        """KEY=value pairs by upper-case key, without quotes. Empty ones are left out."""
        pairs = _OPTION.findall(self.parts[0][:_MOST_OPTION_TEXT])
        found = ((key.upper(), quoted.strip() or bare.strip()) for key, quoted, bare in pairs)
        return {key: value for key, value in reversed(list(found)) if value}


class EdiFile(FieldFile):
    """The blocks of one file."""

    def __init__(self, path: Path, text: str) -> None:
        super().__init__(path)
        self.blocks = self._split(text)
        self.ended = bool(self.blocks) and self.blocks[-1].name == "END"

    def error(self, block: Block | None, cause: str, remedy: str) -> FormatError:
        return self.fault(block.line if block else None, cause, remedy)

    def _split(self, text: str) -> list[Block]:
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        # Joining files leaves byte-order marks inside, and may put >END and >HEAD on one line.
        text = text.replace("\ufeff", "").replace(">END>", ">END\n>")
        above, *pieces = _START.split("\n" + text, maxsplit=MAX_BLOCKS + 1)
        if len(pieces) > MAX_BLOCKS:
            raise self.error(
                None, f"the file holds over {MAX_BLOCKS:,} blocks", "Export one station to a file"
            )
        blocks: list[Block] = []
        line = above.count("\n") + 1
        for piece in pieces:
            if (comment := _COMMENT.match(piece)) and piece.startswith("!"):
                if blocks:  # a comment may interrupt a block, which then goes on
                    blocks[-1].text += "\n" * (1 + comment[0].count("\n")) + piece[comment.end() :]
            elif name := _NAME.match(piece):
                blocks.append(Block((name[1] + name[2]).upper(), piece[name.end() :], line))
            line += piece.count("\n") + 1
        return blocks

    def values(self, block: Block) -> Floats:
        """The numbers of a block, NaN where missing."""
        words = block.parts[2].split()
        if block is self.blocks[-1] and _stops_inside_a_number(block.text, words):
            raise self.error(block, f"the file stops inside a number of {block.name}", CUT_SHORT)
        try:
            values = np.array(words, dtype=float)
        except ValueError:
            values = self._odd_values(block)
        if abs(self.empty) >= _HUGE and np.abs(values).max(initial=0) < _HUGE:
            return values  # the usual case, and worth a short cut
        marked = np.abs(values - self.empty) <= 1e-6 * abs(self.empty)
        missing = marked | ~(np.abs(values) < _HUGE)
        if missing.any():
            if (missing & ~marked).any():
                self.note(
                    "info",
                    "undeclared_missing",
                    "Values that are huge or not numbers are treated as missing, although "
                    "EMPTY does not declare them.",
                    "Nothing, unless they were meant as data.",
                )
            values[missing] = np.nan
        return values

    def _odd_values(self, block: Block) -> Floats:
        """Numbers as Fortran, spreadsheets and other locales write them."""
        text = block.parts[2]
        separators = ";" if _has_decimal_commas(text) else ";,"
        first = block.line + block.text.count("\n") - text.count("\n")
        values = [
            self.value(word, line, block.name, f"{self.empty:G}")
            for line, row in enumerate(text.split("\n"), first)
            for word in words_of(row.strip("\x00\x1a"), separators)
        ]
        return np.array(values, dtype=float)


def _has_decimal_commas(text: str) -> bool:
    words = text.replace(";", " ").split()
    return "." not in text and all(word.rstrip(",").count(",") <= 1 for word in words)


def _stops_inside_a_number(text: str, words: list[str]) -> bool:
    """Whether the last number is unfinished, as 1.23 is after 4.56E+02."""
    if len(words) < 2 or text[-1].isspace():
        return False
    before, last = (word.upper().partition("E")[2] for word in words[-2:])
    return len(last) < len(before)

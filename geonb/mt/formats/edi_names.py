"""Station names that other EDI readers and every file system accept."""

import re
import unicodedata
from collections.abc import Sequence
from urllib.parse import quote, unquote

_LONGEST = 60
_PLAIN = re.compile(r"[A-Za-z0-9_.+-]+( [A-Za-z0-9_.+-]+)*")
_DEVICES = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)", re.I)  # no file on Windows
_KEY = "FULLNAME"


def edi_names(names: Sequence[str]) -> list[tuple[str, str]]:
    """For each station, the stem of its file and its DATAID.

    The DATAID is the name itself if that is plain, and else the stem. mtpy-v2 refuses other
    characters, and reads blanks, dots and signs as underscores, so the stems differ even then,
    and in more than letter case.
    """
    stems = [_stem(name) for name in names]
    taken: set[str] = set()
    found = {}
    for index in sorted(range(len(names)), key=lambda index: stems[index] != names[index]):
        name, stem, repeat = names[index], stems[index], 1
        while {_flat(stem), _flat(name)} & taken if repeat == 1 else _flat(stem) in taken:
            repeat += 1
            stem = f"{stems[index]}_{repeat}"
        plain = repeat == 1 and len(name) <= _LONGEST and _PLAIN.fullmatch(name)
        found[index] = (stem, name if plain else stem)
        taken |= set(map(_flat, found[index]))
    return [found[index] for index in range(len(names))]


def _stem(name: str) -> str:
    text = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    text = re.sub(r"^-(?=\d)", "m", text)  # a negative peg, which a shell would take for an option
    stem = re.sub(r"[^\w-]+", "_", text).strip("_-")[:_LONGEST] or "site"
    return f"{stem}_" if _DEVICES.fullmatch(stem) else stem


def _flat(name: str) -> str:
    return re.sub(r"[ .+-]", "_", name).lower()


def full_name_line(identifier: str, name: str) -> str:
    """A line for >INFO that leads from a DATAID back to the station's name."""
    return f"{_KEY}={identifier}/{quote(name, safe='')}"


def full_name(info: str, identifier: str) -> str:
    """The reverse. A DATAID that has since been changed stands as it is."""
    found = re.search(rf"{_KEY}={re.escape(identifier)}/(\S+)", info) if _KEY in info else None
    return name if found and (name := unquote(found[1])).strip() else identifier

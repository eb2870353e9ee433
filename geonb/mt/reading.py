"""From a file, a folder or a list of them to a survey."""

import os
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.errors import FormatError, GeonbError, nearest_name, sentence
from geonb.mt.formats.edi import looks_like_edi, read_edi
from geonb.mt.sites import Site, Sites, gather

Source = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
MAX_FILES = 5_000
MAX_FOLDER_ENTRIES = 20_000
_MOST_SEARCHED = 2_000  # entries of subfolders that are looked at, only to give a hint


@dataclass
class _Listing:
    files: list[Path] = field(default_factory=list)
    others: list[Path] = field(default_factory=list)
    subfolders: list[Path] = field(default_factory=list)


def survey_files(source: Source) -> list[Path]:
    """The files that `read_sites` would read, in an order that is the same on every platform.

    In a folder these are the files that hold EDI blocks or end in .edi. Hidden files and
    subfolders are skipped. Raises GeonbError if there is none.
    """
    return _list(source).files


def read_sites(source: Source) -> Sites:
    """Read a survey. A bad file among several becomes a finding, and the others load."""
    listing = _list(source)
    sites: list[Site] = []
    notes: list[Finding] = []
    failures: list[FormatError] = []
    for path in listing.files:
        try:
            soundings, findings = read_edi(path)
        except FormatError as error:
            failures.append(error)
        else:
            sites += soundings
            notes += findings
    if len(listing.files) == 1 and failures:
        raise failures[0]
    if not sites:
        raise GeonbError(
            f"None of the {len(failures)} files can be read. "
            + " ".join(f"{error.path.name}: {_cause(error)}" for error in failures[:3]),
            failures[0].remedy,
        )
    unreadable = [
        Finding("error", "unreadable_file", e.path.name, _cause(e), sentence(e.remedy))
        for e in failures
    ]
    return gather(sites, [*unreadable, *_grouped(notes), *_passed_over(listing)])


def _cause(error: FormatError) -> str:
    where = f" at line {error.line}" if error.line else ""
    return f"Not read{where}: {sentence(error.cause)}"


def _grouped(findings: list[Finding]) -> list[Finding]:
    """One finding for what many files have in common."""
    groups: dict[tuple[str, str], list[Finding]] = {}
    for finding in findings:
        # Messages that differ only in their numbers say the same thing.
        groups.setdefault((finding.code, re.sub(r"\d+", "", finding.message)), []).append(finding)
    merged = []
    for first, *rest in groups.values():
        if len(rest) < 2:
            merged += [first, *rest]
            continue
        files = [finding.where for finding in (first, *rest)]
        alike = all(finding.message == first.message for finding in rest)
        message = (
            f"{first.message} This concerns {words.listing(files)}."
            if alike
            else f"{first.where}: {first.message} Likewise {words.listing(files[1:])}."
        )
        merged.append(replace(first, where=words.count(len(files), "file"), message=message))
    return merged


def _passed_over(listing: _Listing) -> list[Finding]:
    findings = []
    if listing.others:
        message = (
            f"Passed over, as not EDI: {words.listing([path.name for path in listing.others])}."
        )
        remedy = "Export any soundings among them as EDI."
        findings.append(Finding("info", "skipped_files", "survey", message, remedy))
    if names := _holding_edi(listing.subfolders):
        message = f"Subfolders are not read, and these hold EDI files: {words.listing(names)}."
        remedy = "To include them, give a list of the folders."
        findings.append(Finding("info", "skipped_folders", "survey", message, remedy))
    return findings


def _list(source: Source) -> _Listing:
    paths = _paths(source)
    listing = _Listing()
    for path in paths:
        try:
            if path.is_dir():
                _add_folder(path, listing)
            elif path.exists():
                listing.files.append(path)
            else:
                raise _not_found(path)
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise GeonbError(f"{path} cannot be opened ({reason})", "Check the path") from error
    if len(paths) > 1:
        listing.files = list({os.path.realpath(path): path for path in listing.files}.values())
    if len(listing.files) > MAX_FILES:
        raise GeonbError(
            f"There are {len(listing.files):,} EDI files, past the limit of {MAX_FILES:,}",
            "Read one line or area at a time",
        )
    if not listing.files:
        where = words.listing([str(path) for path in paths])
        if names := _holding_edi(listing.subfolders):
            raise GeonbError(
                f"{where} holds EDI files only in subfolders: {words.listing(names, most=12)}",
                "Name one of them, or give a list",
            )
        others = words.listing([path.name for path in listing.others])
        raise GeonbError(
            f"There is no EDI file in {where}" + (f", only {others}" if others else ""),
            "Name the folder that holds the survey's EDI files",
        )
    listing.files.sort(key=_natural_order)
    return listing


def _paths(source: Source) -> list[Path]:
    try:
        items = [source] if isinstance(source, str | os.PathLike) else list(source)
        paths = [Path(os.path.expanduser(item)) for item in items if item != ""]  # noqa: PTH111
    except (TypeError, ValueError) as error:
        raise GeonbError(
            f"This {type(source).__name__} does not name files",
            "Give a file, a folder or a list of them",
        ) from error
    if not paths:
        raise GeonbError("No file was named", "Give a file, a folder or a list of them")
    return paths


def _not_found(path: Path) -> GeonbError:
    beside = _entries(path.parent, _MOST_SEARCHED) if path.parent.is_dir() else []
    nearest = nearest_name(path.name, [entry.name for entry in beside])
    return GeonbError(
        f"There is no file or folder {path}",
        f"Did you mean {str(path.with_name(nearest))!r}?" if nearest else "Check the path",
    )


def _add_folder(folder: Path, listing: _Listing) -> None:
    entries = _entries(folder, MAX_FOLDER_ENTRIES + 1)
    if len(entries) > MAX_FOLDER_ENTRIES:
        raise GeonbError(
            f"{folder} holds over {MAX_FOLDER_ENTRIES:,} entries",
            "Put the survey in a folder of its own",
        )
    for path in sorted(entries, key=_natural_order):
        if path.is_dir():
            listing.subfolders.append(path)
        else:
            (listing.files if _is_edi(path) else listing.others).append(path)


def _entries(folder: Path, most: int) -> list[Path]:
    with os.scandir(folder) as found:
        return list(islice((Path(e.path) for e in found if not e.name.startswith(".")), most))


def _is_edi(path: Path) -> bool:
    return path.suffix.lower() == ".edi" or (path.is_file() and looks_like_edi(path))


def _holding_edi(subfolders: list[Path]) -> list[str]:
    """Names of the subfolders, to three levels, that hold EDI files."""
    queue = [(folder, folder.name) for folder in subfolders]
    names, allowance = [], _MOST_SEARCHED
    for folder, name in queue:
        try:
            entries = sorted(_entries(folder, max(allowance, 0)), key=_natural_order)
            if any(_is_edi(path) for path in entries):
                names.append(name)
                continue
            allowance -= len(entries) + 1
            if name.count("/") < 2:
                queue += [(path, f"{name}/{path.name}") for path in entries if path.is_dir()]
        except OSError:
            continue  # a folder that cannot be listed gives no hint
    return sorted(names)


def _natural_order(path: Path) -> list[tuple[list[str], str]]:
    """S2 before S10, whatever the platform's view of letter case and accents."""
    parts = (unicodedata.normalize("NFC", part) for part in path.absolute().parts)
    return [([x.zfill(20) if x.isdigit() else x for x in _words(part)], part) for part in parts]


def _words(name: str) -> list[str]:
    return re.split(r"(\d+)", name.casefold())

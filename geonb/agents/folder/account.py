"""What a person is told of a folder: its surveys, and what is left out."""

import os
from collections import Counter
from pathlib import Path

import pandas as pd

from geonb.agents.folder.content import EMPTY, FAULTY
from geonb.agents.folder.planning import Survey
from geonb.agents.folder.roles import DOCUMENTS, ROLES, Entry
from geonb.agents.folder.scanning import ARCHIVE, MAX_DEPTH, MAX_FILES, Scan
from geonb.agents.methods import TITLES
from geonb.display.text import printable
from geonb.display.words import count, listing
from geonb.files.digests import digest_files
from geonb.files.listing import MAX_FOLDER_ENTRIES
from geonb.workflow.result import Notice

_MOST_SKIPPED, _MOST_TOLD = 500, 8
_ASSIGN = "in the form, or in a table of roles"


def skipped_table(found: Scan) -> pd.DataFrame:
    reasons = [*dict.fromkeys(found.unfinished, "the scan reached a limit").items()]
    reasons += found.skipped.items()
    rows = [(_shown(found, path), why.capitalize()) for path, why in reasons[:_MOST_SKIPPED]]
    if more := len(reasons[_MOST_SKIPPED:]):
        rows.append((f"And {more:,} more", ""))
    return pd.DataFrame(rows, columns=["file", "reason"])


def truncation(found: Scan) -> list[Notice]:
    if not found.unfinished:
        return []
    names = listing([_shown(found, path) for path in found.unfinished], 4)
    told = (
        f"The scan is truncated: it takes {MAX_FILES} files, {MAX_DEPTH} levels of folders and "
        f"{MAX_FOLDER_ENTRIES:,} entries. Files of {names} are missing, so a survey may be partial"
    )
    return [Notice(told, "Choose a smaller folder to include them")]


def unopened(found: Scan, entries: list[Entry]) -> list[Notice]:
    """What was skipped and may yet hold data. The rest is only listed."""
    suffixes = {Path(e.file).suffix.lower() for e in entries if e.method} - {"", ".txt", ".csv"}
    lines = [
        f"{_shown(found, path)}: {why}."
        for path, why in found.skipped.items()
        if why == ARCHIVE
        or why.startswith(("it is a link", "it cannot", "its name holds"))
        or ("credential" in why and path.suffix.lower() in suffixes)
    ]
    remedy = "To include one, put it there as a plain file with an ordinary name"
    return [_listed("Skipped, although they may hold data", lines, remedy)] if lines else []


def _listed(heading: str, lines: list[str], remedy: str) -> Notice:
    more = len(lines[_MOST_TOLD:])
    shown = [*lines[:_MOST_TOLD], *[f"And {more:,} more."] * bool(more)]
    return Notice("\n".join([f"{heading}:", *shown]), remedy)


def _shown(found: Scan, path: Path) -> str:
    name = f"{path.name}/" if path == found.root else found.name(path)
    return printable(os.fsencode(name).decode("utf-8", "replace"))


def surveys_text(surveys: list[Survey]) -> str:
    """Such as "3 surveys (2 ERT and 1 MT)"."""
    kinds = [f"{n} {TITLES[method]}" for method, n in Counter(s.method for s in surveys).items()]
    return f"{count(len(surveys), 'survey')} ({listing(kinds)})" if surveys else "no survey"


def open_points(entries: list[Entry], surveys: list[Survey]) -> list[Notice]:
    """The files that no survey uses, and why, and the ERT files that may be a series."""
    idle = [e for e in entries if not e.survey and e.role != "ignore"]
    guessed = [f"{e.file} ({e.role})" for e in idle if e.told_by == "model"]
    known = [e for e in idle if e.told_by != "model" and e.role not in DOCUMENTS]
    notices = []
    faulty = [e for e in known if e.role == "unknown" and e.evidence.startswith(FAULTY)]
    if faulty:
        faults = [f"{entry.file}: {entry.evidence}." for entry in faulty]
        notices.append(_listed("Not used", faults, "Correct or copy each again, or ignore it"))
    if unknown := [e.file for e in known if e.role == "unknown" and e not in faulty]:
        told = f"Of unknown role, and not used: {listing(unknown)}"
        notices.append(Notice(told, f"Give each a role, or ignore, {_ASSIGN}"))
    if guessed:
        told = f"A model suggests these roles, which no survey uses yet: {listing(guessed)}"
        notices.append(Notice(told, f"To accept one, give it {_ASSIGN}"))
    if empty := [e.file for e in entries if e.evidence == EMPTY]:
        notices.append(Notice(f"Empty, and not used: {listing(empty)}", "Copy them again"))
    for entry in (e for e in known if e.role == "electrodes"):
        told = f"{entry.file} places no electrodes. {entry.evidence}"
        notices.append(Notice(told, f"To use it, name its survey {_ASSIGN}"))
    for role in dict.fromkeys(e.role for e in known if e.role not in ("unknown", "electrodes")):
        names = listing([e.file for e in known if e.role == role])
        told, remedy = _left_out(role)
        notices.append(Notice(f"Left out, as {told}: {names}", remedy))
    lines = [s for s in surveys if s.method == "ert" and len(s.data) == 1]
    crowded = Counter(survey.data[0].folder for survey in lines)
    if apart := [survey.name for survey in lines if crowded[survey.data[0].folder] > 1]:
        told = f"{listing(apart, 4)} are taken as separate ERT surveys, and not as a time-lapse"
        remedy = f"If they repeat one line, give them one survey name, in their order, {_ASSIGN}"
        notices.append(Notice(told, remedy))
    return [*notices, *_copies(surveys)]


def _copies(surveys: list[Survey]) -> list[Notice]:
    """None is left out here, since a reader would be given both."""
    files = {s.root / entry.file: entry.file for s in surveys for entry in s.data}
    sizes = Counter(path.stat().st_size for path in files)
    alike: dict[str, list[str]] = {}
    for path in (path for path in files if sizes[path.stat().st_size] > 1):
        alike.setdefault(digest_files([path]).popitem()[1], []).append(files[path])
    copies = [f"{listing(names, 3)}." for names in alike.values() if names[1:]]
    remedy = f"Give the spare ones the role ignore, {_ASSIGN}"
    return [_listed("These files are exact copies", copies, remedy)] if copies else []


def _left_out(role: str) -> tuple[str, str]:
    name_it = f"To use one, name its survey {_ASSIGN}"
    return {
        "tem_dc": ("TEM or DC soundings", "The workflow joint_inversion takes them with MT"),
        "model_run": ("the files of another program's run", "The workflow read_results reads them"),
        "edits": ("edits, which apply only where a person says", name_it),
        "mt": ("soundings that are there in another format too", name_it),
    }.get(role, (f"{ROLES[role]}, which no survey beside it matches or needs", name_it))

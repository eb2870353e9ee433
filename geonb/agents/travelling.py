"""The files that must travel for a source to read the same elsewhere."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from geonb.agents.choosing import choose_workflow
from geonb.agents.code.program import paths_in
from geonb.agents.code.recipe import CODE
from geonb.agents.code.subject import recipe_from
from geonb.errors import GeonbError
from geonb.files.digests import digest_file
from geonb.files.listing import MAX_FOLDER_ENTRIES
from geonb.files.paths import absolute
from geonb.files.privacy import why_private
from geonb.files.text import watching_reads
from geonb.neural.zoo import own_folder
from geonb.workflow.decisions import Decisions
from geonb.workflow.folders import read_record
from geonb.workflow.plan import Plan, fingerprints
from geonb.workflow.registry import Workflow, get_workflow


def files_of(plan: Plan) -> list[Path]:
    """Its source's files, and those that its settings named."""
    files = [each.path for each in plan.side_files if each.path.is_file()]
    if plan.on_disk:
        files += files_held(plan.source, [plan.workspace])
        with suppress(GeonbError):  # the run will say what is wrong
            files += survey_files(plan.declared, plan.source)
    approved = (Decisions(plan.workspace).approval(plan.digest) or {}).get("settings", {})
    files += networks_named(json.dumps([plan.settings, approved]), plan.workspace)
    if plan.workflow == CODE:
        files += files_held(_behind_a_script(plan), [])
    return list(dict.fromkeys(files))


def networks_named(text: str, workspace: Path) -> list[Path]:
    """The files of each of the user's own networks whose name is a word of `text`."""
    words = set(re.findall(r"[\w-]+", text))
    cards = (path for path in sorted(own_folder(workspace).glob("*.json")) if path.stem in words)
    return [file for card in cards for file in (card, card.with_suffix(".npz")) if file.is_file()]


def _behind_a_script(plan: Plan) -> list[Path]:
    """The data that it names, and the runs and decisions of which it tells."""
    recipe, store = recipe_from(plan.source), Decisions(plan.workspace)
    runs = [plan.workspace / "runs" / job.run for job in recipe.jobs if job.run]
    decided = [each for run in runs for each in (read_record(run) or {}).get("decisions", ())]
    digests = filter(None, (each[key] for each in decided for key in ("digest", "covered_by")))
    return [*paths_in(recipe), *runs, *(store.decided / f"{digest}.json" for digest in digests)]


def survey_files(workflow: Workflow, source: list[Path]) -> list[Path]:
    """The files that have a digest, and not those that were opened only to be passed over."""
    with watching_reads() as read:
        digests = set(fingerprints(workflow, source).values())
    opened = dict.fromkeys([*filter(Path.is_file, source), *map(absolute, read)])
    return [path for path in opened if path in source or digest_file(path) in digests]


def files_read(path: Path) -> list[Path]:
    """Those of the survey at `path`, whatever its method; none if it is no survey."""
    with suppress(GeonbError):
        return survey_files(get_workflow(choose_workflow("qc", [path], {})[0]), [path])
    return []


def files_held(paths: Iterable[Path], without: Iterable[Path]) -> list[Path]:
    """Files themselves, and of a folder all but private entries and the folders `without`."""
    return [file for path in paths for file in _held(path, set(without))]


def _held(path: Path, without: set[Path]) -> Iterator[Path]:
    if path.is_file():
        yield path
    seen = 0
    for name, folders, files in os.walk(path):
        here, seen = Path(name), seen + len(folders) + len(files)
        if seen > MAX_FOLDER_ENTRIES:
            cause = f"{path} holds over {MAX_FOLDER_ENTRIES:,} entries"
            raise GeonbError(cause, "Put the survey in a folder of its own")
        folders[:] = sorted(
            n for n in folders if here / n not in without and not why_private(here / n)
        )
        entries = (here / file for file in sorted(files))
        yield from (entry for entry in entries if entry.is_file() and not why_private(entry))

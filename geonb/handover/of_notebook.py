"""The runs and the files that a saved notebook needs in order to replay."""

import os
from collections.abc import Iterator
from pathlib import Path

from geonb.agents.travelling import files_read, networks_named
from geonb.display.words import listing
from geonb.errors import GeonbError
from geonb.files.digests import digest_json
from geonb.files.documents import Json, checked
from geonb.files.paths import located
from geonb.files.privacy import why_private
from geonb.handover.contents import Contents
from geonb.handover.layout import path_of
from geonb.handover.mentions import Mentions, mentions_of
from geonb.settings import AGENT_CONFIG
from geonb.workflow.folders import RECORD, read_record
from geonb.workflow.numbers import compare_numbers
from geonb.workflow.plan import PLAN, load_plan
from geonb.workflow.record import MIME_TYPE
from geonb.workflow.registry import get_workflow
from geonb.workflow.runs import list_runs

_AGAIN = "Run the notebook again, and save it"
_LONGEST_CHAIN = 10


def add_notebook(contents: Contents) -> None:
    cells, workspace = mentions_of(contents.saved), located(AGENT_CONFIG.workspace, contents.home)
    stored = [
        (run, record) for run, record in list_runs(workspace) if record["state"] == "finished"
    ]
    named = {path for cell in cells for path in paths_in(cell.words, contents.home)}
    for cell in cells:
        records = _records(cell, contents)
        for record in records:
            _add_shown(cell, record, contents)
        for run in (p for p in paths_in(cell.words, contents.home) if (p / RECORD).is_file()):
            contents.add_run(run, leading=True)
        for path in paths_in(cell.read, contents.home):
            contents.others += _files_read(path)
        names = " ".join(word for word in cell.words if " " not in word)
        contents.others += networks_named(names, workspace)  # an agent's direct call has no run
        modules = (contents.home / f"{name}.py" for name in cell.modules)
        contents.others += [path for path in modules if path.is_file() and not why_private(path)]
    for run in _of_the_same_requests(contents, stored):
        contents.add_run(run, leading=True)
    if silent := [str(c.number) for c in cells if c.starts_job and not _records(c, contents)]:
        _add_unshown(contents, stored, named, listing(silent))
    if not contents.runs:
        assert contents.notebook
        raise GeonbError(f"{contents.notebook.name} shows no finished run", _AGAIN)


def note_what_stays(contents: Contents) -> None:
    """Name the files that the notebook mentions and the bundle lacks."""
    going = {place for path in (*contents.files, *contents.runs) for place in (path, *path.parents)}
    outputs = {plan.output_dir for plan in contents.plans}
    for cell in mentions_of(contents.saved):
        staying = [
            path.name
            for path in paths_in(cell.words, contents.home)
            if path not in going and not {*outputs, *contents.runs} & {path, *path.parents}
        ]
        if staying:
            contents.notes.append(
                f"Cell {cell.number} names {listing(staying)}, which no run read, so the bundle "
                "lacks it. A replay fails there if the cell reads it."
            )


def paths_in(words: list[str], home: Path) -> list[Path]:
    """Those of `words` that name something on this machine, other than a folder above `home`."""
    paths = (path_of(word, home) for word in words if word.strip("./\\~ \n"))
    there = (path for path in paths if os.path.isfile(path) or os.path.isdir(path))  # noqa: PTH112, PTH113, never raise
    return [path for path in dict.fromkeys(there) if not home.is_relative_to(path)]


def _records(cell: Mentions, contents: Contents) -> list[Json]:
    assert contents.notebook
    shown = (output.get("data", {}) for output in cell.cell.get("outputs", ()))
    return [checked(d[MIME_TYPE], "result", contents.notebook) for d in shown if MIME_TYPE in d]


def _add_shown(cell: Mentions, record: Json, contents: Contents) -> None:
    if record["state"] == "waiting":
        cause = f"Cell {cell.number} was saved while it waited for approval"
        raise GeonbError(cause, "Decide it, and save the notebook")
    if record["state"] not in ("finished", "question") or not record["run_dir"]:
        return
    if record["status"] == "failed" and "geonb" in cell.cell.metadata:
        return  # a chat keeps the requests that came to nothing, and a replay skips them
    folder = located(record["run_dir"], contents.home)
    kept = read_record(folder)
    if not kept or kept["digest"] != record["digest"] or _differs(record, kept):
        cause = (
            f"The run folder of cell {cell.number} ({folder.name}) is gone or holds another result"
        )
        raise GeonbError(cause, _AGAIN)
    contents.add_run(folder, leading=True)
    if record["request"]:
        by_model = bool(record.get("llm_model"))
        contents.requests[record["request"]] = contents.requests.get(record["request"]) or by_model


def _differs(shown: Json, kept: Json) -> bool:
    """A cell may show more than its run holds, such as the earlier jobs of its request."""
    shared = shown["numbers"].keys() & kept["numbers"].keys()
    one, other = ({name: each["numbers"][name] for name in shared} for each in (shown, kept))
    return bool(compare_numbers(one, other).drift)


def _of_the_same_requests(contents: Contents, stored: list[tuple[Path, Json]]) -> Iterator[Path]:
    """A request of several jobs shows only its last."""
    readings = [path.stem for path in contents.stored_requests()]
    keys = {digest_json([key, n]) for key in readings for n in range(1, _LONGEST_CHAIN + 1)}
    data = {digest for plan in contents.plans for digest in plan.inputs.values()}
    for result in list(contents.runs.values()):
        table = result.get("runs")  # those that a model made
        for folder in table["folder"] if table is not None and "folder" in table else ():
            if (read_record(run := located(folder, contents.home)) or {}).get(
                "state"
            ) == "finished":
                yield run
    latest = {}
    for run, record in stored:
        if record["request"] in contents.requests and (run / PLAN).is_file():
            key = load_plan(run).request_key
            if key in keys and (key not in latest or data & set(record["inputs"].values())):
                latest[key] = run
    shown = {plan.request_key for plan in contents.plans}
    yield from (run for key, run in latest.items() if key not in shown)


def _add_unshown(
    contents: Contents, stored: list[tuple[Path, Json]], named: set[Path], cells: str
) -> None:
    """Nothing ties a result that no cell shows to its run, so the likeliest is taken."""
    code = "\n".join(cell.source for cell in contents.saved.cells if cell.cell_type == "code")
    code, latest = code.replace("-", "_"), {}
    has = {(plan.workflow, plan.data_digest) for plan in contents.plans}
    for run, record in stored:
        plan = load_plan(run) if (run / PLAN).is_file() and record["status"] != "failed" else None
        if not (plan and plan.on_disk and set(plan.source) <= named):
            continue
        is_asked = (
            plan.request.replace("-", "_") in code if plan.request else _asks(plan.workflow, code)
        )
        if is_asked and (plan.request or all(name in code for name in plan.settings)):
            latest[plan.workflow, plan.data_digest] = run
    taken = [run for job, run in latest.items() if job not in has]
    for run in taken:
        contents.add_run(run, leading=True)
    names = listing([run.name for run in taken])
    guess = f"The latest runs of the data that the notebook names were taken: {names}."
    contents.notes.append(
        f"No result is shown by cell {cells}, which starts a job. "
        f"{guess if taken else 'No run was added for it.'} Replay the bundle to be sure."
    )


def _asks(workflow: str, code: str) -> bool:
    gated = any(step.name in ("invert", "model") for step in get_workflow(workflow).steps)
    return workflow in code or ("invert" in code and gated) or ("qc" in code and "qc" in workflow)


def _files_read(path: Path) -> list[Path]:
    """What a reading function takes from `path`. Of a folder, only a survey's files."""
    if why_private(path) and not path.is_symlink():
        return []
    return files_read(path) or [each for each in (path, path.with_suffix(".npz")) if each.is_file()]

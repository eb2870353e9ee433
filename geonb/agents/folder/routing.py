"""Whether a general request is about a mixed folder, and what it then means."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from geonb.agents.methods import TITLES, Method, MixtureError, method_of, method_read_by
from geonb.display.words import listing
from geonb.errors import GeonbError, SettingsError
from geonb.files.documents import Json
from geonb.files.listing import folder_entries, source_paths
from geonb.files.paths import absolute, shown_path
from geonb.files.privacy import why_private
from geonb.workflow.declaration import respelled
from geonb.workflow.options import declared_settings, kind_of
from geonb.workflow.registry import Workflow, get_workflow
from geonb.workflow.result import AgentResult, Notice

FOR_FOLDERS = ("classify", "folder_qc")
# The jobs that a folder's run does for each survey: how it is asked for them, and with which dim.
_AS_FOLDER: dict[str, tuple[str, int | None]] = {
    **{name: (name, None) for name in (*FOR_FOLDERS, "qc", "invert", "full", "report")},
    **dict.fromkeys(("ert_inversion", "refraction", "borehole_model"), ("invert", None)),
    "invert_1d": ("invert", 1),
    "invert_2d": ("invert", 2),
    "invert_3d": ("invert", 3),
}


def is_folder_result(source: Any) -> bool:
    return isinstance(source, AgentResult) and bool(
        source.plan and source.plan.workflow in FOR_FOLDERS
    )


def is_run(source: Any) -> bool:
    """Whether it is a result, or a run's folder, whose products may be of several methods."""
    from geonb.agents.folder.scanning import is_run_folder

    named = source if isinstance(source, list | tuple) else [source]
    folders = (Path(each) for each in named if isinstance(each, str | os.PathLike))
    return isinstance(source, AgentResult) or any(map(is_run_folder, folders))


def check_unmixed(source: Any) -> None:
    """Raise MixtureError if a folder's own files mix methods, or its subfolders do."""
    method_of(source)
    if len(held := _in_subfolders(source)) > 1:
        raise MixtureError(held)


def is_mixed(source: Any) -> bool:
    try:
        check_unmixed(source)
    except MixtureError:
        return True
    return is_folder_result(source)


def others_below(workflow: Workflow, source: Any) -> list[Notice]:
    """A note on the surveys of other methods that a workflow for one method passes over."""
    wanted = method_read_by(workflow)
    held = _in_subfolders(source) if wanted else {}
    others = [f"{TITLES[m]} ({listing(names, 2)})" for m, names in held.items() if m != wanted]
    remedy = "To run every survey, use the workflow classify with run_surveys"
    return [Notice(f"Subfolders hold other data: {listing(others)}", remedy)] if others else []


def _in_subfolders(source: Any) -> dict[Method, list[str]]:
    if not isinstance(source, str | os.PathLike | list | tuple | set):
        return {}
    try:
        named = [absolute(path) for path in source_paths(source)]
        entries = (entry for path in named if path.is_dir() for entry in folder_entries(path))
        if not any(entry.is_dir() and not why_private(entry) for entry in entries):
            return {}
        return _methods_below(named)
    except (GeonbError, OSError, ValueError):  # reading will say why
        return {}


def _methods_below(named: list[Path]) -> dict[Method, list[str]]:
    from geonb.agents.folder.content import by_format
    from geonb.agents.folder.roles import METHODS
    from geonb.agents.folder.scanning import scan

    found = scan(named)
    held: dict[Method, list[str]] = {}
    for path in found.files:
        is_below = path not in named and path.parent not in named
        if is_below and (told := by_format(path)) and told.role in METHODS:
            held.setdefault(METHODS[told.role], []).append(found.name(path))
    return held


def folder_settings(name: str, settings: Mapping[str, Any]) -> Json:
    """A setting that only surveys have goes to every survey that takes it."""
    from geonb.agents.folder.settings import EVERY, read_survey_settings

    own, known = get_workflow(name).settings_model().model_fields, declared_settings()
    settings = respelled(settings)
    theirs = {n: settings.pop(n) for n in list(settings) if n not in own and n in (*known, "dim")}
    theirs = {key: value for key, value in theirs.items() if value is not None}
    for key in theirs.keys() & known.keys():
        if kind_of(known[key]) == "table":
            raise SettingsError(
                f"This folder may hold several surveys, and {key} is for one",
                f'Name that one, as in survey_settings="line1: {key}=table.csv"',
            )
    if not theirs:
        return settings
    try:
        given = read_survey_settings(settings.get("survey_settings")) or []
    except ValueError:  # validation will say why
        return settings
    return settings | {"survey_settings": [*(read_survey_settings({EVERY: theirs}) or ()), *given]}


def narrowed(name: str, source: Any, method: Method) -> tuple[str, Any, Json]:
    """The workflow, source and settings that run only this method's surveys of a mixed folder.

    One survey runs as if its files had been named. Several run as a folder, without the rest.
    """
    from geonb.agents.folder.grouping import inventory
    from geonb.agents.folder.planning import plans_of, surveys_in
    from geonb.agents.folder.scanning import scan

    if isinstance(source, AgentResult) and source.plan:
        source = source.plan.source
    found = scan(source)
    entries = inventory(found)
    surveys = surveys_in(entries, found.root, set())
    if not (own := [survey for survey in surveys if survey.method == method]):
        held = listing([*dict.fromkeys(TITLES[survey.method] for survey in surveys)])
        raise GeonbError(
            f"{shown_path(found.root)} holds no {TITLES[method]} data, only {held}",
            "Name one of those, or another folder",
        )
    if len(own) == 1 and name not in FOR_FOLDERS:
        (plan,) = plans_of(own, [], checking=True)
        if isinstance(plan, GeonbError):
            raise plan
        return name, plan.source, dict(plan.settings)
    if name not in _AS_FOLDER:
        return name, [file for survey in own for file in survey.files], {}
    others = [entry.file for entry in entries if entry.method not in (None, method)]
    settings: Json = {"roles": [{"file": file, "role": "ignore"} for file in others]}
    general, dim = _AS_FOLDER[name]
    return general, source, settings | ({"dim": dim} if dim else {})


def part_for(workflow: Workflow, source: Any) -> Any:
    """For a workflow of one method that follows a folder's result, that method's one survey."""
    wanted = method_read_by(workflow) or ("ert" if workflow.name == "water_from_model" else None)
    if not (wanted and is_folder_result(source)):
        return source
    parts = [p for p in source.get("results", ()) if p.plan and method_of(p) == wanted]
    if len(parts) == 1:
        return parts[0]
    raise GeonbError(
        f"The folder's result holds {len(parts) or 'no'} {TITLES[wanted]} results",
        'Give one of result["results"]' if parts else "Name the files of that survey",
    )

"""A request's reading, in the wording that suits its data, and that reading as it is stored."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from typing import Any, cast

from geonb.agents.boreholes.wording import MODEL, for_boreholes
from geonb.agents.choosing import ANY_INVERSION, ASKED_AS
from geonb.agents.ert.wording import ERT_WORKFLOWS, for_ert
from geonb.agents.folder.routing import is_mixed
from geonb.agents.joint.wording import JOINT
from geonb.agents.methods import Method, method_of
from geonb.agents.requests import MAX_LENGTH, Reading, read_jobs, read_request
from geonb.agents.requests.methods import method_singled_out
from geonb.agents.requests.paths import split_request
from geonb.agents.requests.phrases import vocabulary_of
from geonb.agents.seismic.wording import REFRACTION, for_seismic
from geonb.agents.sources import is_source, resolve_source
from geonb.agents.wording import WORDING
from geonb.errors import GeonbError
from geonb.files.documents import Json, read_document, write_document
from geonb.workflow.folders import replay_folder, workspace
from geonb.workflow.registry import workflows
from geonb.workflow.wording import Wording

_FOLDER = "classify"
# Whole words of a path, of which the last counts.
_NAMED: dict[Method, set[str]] = {
    "mt": {"edi", "edis", "mt", "amt", "csamt", "bbmt", "avg", "zmm", "j"},
    "ert": {"ert", "eri", "ohm", "stg", "urf", "tx0", "wenner", "syscal", "res2dinv"},
    "seismic": {"sgt", "sgy", "segy", "sg2", "seg2", "seismic", "refraction", "shots", "picks"},
    "boreholes": {"ags", "borehole", "boreholes", "drillholes", "collars", "lithology", "bh"},
}


def wordings() -> dict[str, Wording]:
    return WORDING | {name: flow.wording for name, flow in workflows().items() if flow.wording}


def reading_of(
    request: str, previous: str | None, variables: Mapping[str, Any], source: Any = None
) -> Reading:
    """`previous` is the workflow that it follows up, and `source` its data if it names none."""
    if not isinstance(request, str):
        raise GeonbError(f"A request cannot be a {type(request).__name__}", "Give it as text")

    def read(words: str, before: str | None, named: str | None) -> Reading:
        job = _read_job(words, before, variables, partial(_method, variables, source, named))
        sentence = split_request(words[:MAX_LENGTH], vocabulary_of(*wordings().values()), known)
        method = cast(Method | None, method_singled_out(sentence))
        if not (method and _is_mixed(job.data_path or named, source, variables)):
            return job
        return replace(_read_job(words, before, variables, lambda _: method), method=method)

    known = partial(is_source, variables=variables)
    return read_jobs(request, wordings(), ASKED_AS.get(previous or "", previous), known, read)


def _read_job(
    words: str,
    previous: str | None,
    variables: Mapping[str, Any],
    method_in: Callable[[Reading], Method | None],
) -> Reading:
    """Words about ERT or boreholes mean other things, so they are read again for such data."""
    known = partial(is_source, variables=variables)
    read = partial(read_request, words, previous=previous, is_source=known)
    # Elsewhere, "the boreholes in site.ags" are the data, and no setting.
    every = wordings()
    added = read({n: w if w.of_a_model else replace(w, settings=()) for n, w in every.items()})
    if added.workflow and every[added.workflow].of_a_model:
        return added
    jobs = {name: wording for name, wording in every.items() if not wording.of_a_model}
    general = read(jobs)
    if general.workflow == _FOLDER:
        return _of_folder(general, previous)
    if general.workflow == JOINT:  # its words cover every method that it takes
        return general
    method = method_in(general) if general.workflow else None
    if method == "boreholes" or general.workflow in (None, MODEL):
        drilled = read(for_boreholes(jobs))
        is_meant = method == "boreholes" or method_in(drilled) == "boreholes"
        if general.workflow == MODEL or (is_meant and drilled.workflow):
            return drilled
        if is_meant:  # a job for other data is declined by name
            return general if general.workflow not in (None, "qc", ANY_INVERSION) else drilled
    if method == "seismic" or (general.workflow in (None, REFRACTION) and not method):
        shot = read(for_seismic(jobs))
        told = method or method_in(shot)
        if told == "seismic" or (not told and REFRACTION in (general.workflow, shot.workflow)):
            return _as_kind(shot, general, REFRACTION)
    if general.workflow and method != "ert" and (method or general.workflow not in ERT_WORKFLOWS):
        return general
    electrical = read(for_ert(jobs))
    method = method or method_in(electrical)
    is_ert = (general.workflow or electrical.workflow) in ERT_WORKFLOWS and not method
    return _as_kind(electrical, general, "ert_inversion") if method == "ert" or is_ert else general


def _as_kind(own: Reading, general: Reading, kind: str) -> Reading:
    """A method's own wording takes its name for granted, and may leave a mere "invert"."""
    return (
        replace(own, workflow=kind)
        if (own.workflow, general.workflow) == (ANY_INVERSION, kind)
        else own
    )


def _of_folder(job: Reading, previous: str | None) -> Reading:
    """A folder's surveys run only if that is asked for."""
    if "run_surveys" not in job.settings and previous == _FOLDER:
        return job
    runs = job.settings.get("run_surveys") == "true"
    return replace(job, settings=job.settings | {"run_surveys": runs})


def _method(
    variables: Mapping[str, Any], source: Any, named: str | None, reading: Reading
) -> Method | None:
    try:
        word = reading.data_path or named
        data = resolve_source(word, variables) if word else source
        return method_of(data) or method_by_name(data)
    except GeonbError:  # the run itself will say what is wrong
        return None


def _is_mixed(word: str | None, source: Any, variables: Mapping[str, Any]) -> bool:
    try:
        return is_mixed(resolve_source(word, variables) if word else source)
    except GeonbError:  # the run itself will say what is wrong
        return False


def method_by_name(path: Any) -> Method | None:
    """What the name of a path that is not here suggests. Other data speak for themselves."""
    if not isinstance(path, str) or os.path.exists(path):  # noqa: PTH110, never raises
        return None
    words = re.findall(r"seg?2|sg2|tx0|res2dinv|[a-z]+", path.lower())
    by_place = (method for word in reversed(words) for method in _NAMED if word in _NAMED[method])
    return next(by_place, None)


def stored_reading(key: str) -> Reading | None:
    """In a replay, the reading that was stored, whatever reads the request now."""
    path = workspace() / "plans" / f"{key}.json"
    if not (replay_folder() and path.exists()):
        return None
    return _restored(read_document(path, "request")["reading"])


def store_reading(key: str, request: str, parent: str | None, reading: Reading) -> None:
    content = {"text": request.strip(), "parent": parent, "reading": asdict(reading)}
    write_document(workspace() / "plans" / f"{key}.json", "request", content)


def _restored(content: Json) -> Reading:
    return replace(Reading(**content), then=tuple(map(_restored, content.get("then", ()))))


def config_of(reading: Reading) -> Json:
    """Of several jobs, `workflow` is the last, and `chain` lists them all."""
    jobs = [reading, *reading.then]
    names = ["invert_1d" if job.workflow == ANY_INVERSION else job.workflow for job in jobs]
    return {
        "workflow": names[-1],
        "data_path": reading.data_path,
        "output_dir": next((job.output_dir for job in reversed(jobs) if job.output_dir), None),
        "period_range": next(
            (job.period_range for job in reversed(jobs) if job.period_range), None
        ),
        "exclude_steps": sorted({step for job in jobs for step in job.exclude_steps}),
        "settings": {name: value for job in jobs for name, value in job.settings.items()},
    } | ({"chain": names} if reading.then else {})

"""From the reading of one job to its result."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, cast

from geonb.agents.asking_back import asked_back, folder_meant, is_same, refusal, which_data
from geonb.agents.choosing import ANY_INVERSION, choose_workflow
from geonb.agents.folder.routing import FOR_FOLDERS, is_mixed, narrowed
from geonb.agents.follow_up import followed_up, is_subject, standing
from geonb.agents.jobs import Call, submit
from geonb.agents.joint.wording import JOINT
from geonb.agents.methods import TITLES, Method
from geonb.agents.readings import config_of, wordings
from geonb.agents.replies import run_behind
from geonb.agents.requests import Reading
from geonb.agents.sources import resolve_source
from geonb.agents.understanding import data_in_words, ignored_words, understood
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.workflow.registry import workflows
from geonb.workflow.result import AgentResult, failure_from

_HERE = re.compile(r"\b(?:this|current|working) (?:folder|directory|dir)\b", re.IGNORECASE)


def run_job(
    reading: Reading,
    source: Any,
    after: AgentResult | None,
    settings: Mapping[str, Any],
    call: Call,
) -> AgentResult:
    """The job's result, with its `config`."""
    result, config = start_job(reading, source, after, settings, call)
    keep_in(result, lambda: {"workflow_type": config["workflow"], "config": config})
    return result


def start_job(
    reading: Reading,
    source: Any,
    after: AgentResult | None,
    settings: Mapping[str, Any],
    call: Call,
) -> tuple[AgentResult, Json]:
    """The job's result or a question back, and how the job was read."""
    config = config_of(reading)
    workflow, named = config["workflow"], reading.data_path
    if workflow == JOINT and "static_shift" in reading.exclude_steps:
        question = "A joint inversion always solves for the static shift. Should I run it so?"
        return asked_back(question, config), config
    if workflow == JOINT and named and (source is not None or after is not None):
        from geonb.agents.joint.sorting import soundings_in

        words = (named, *reading.more_paths)
        # "Now jointly with the TEM in a.csv" names only what is to join the data at hand.
        if second := soundings_in([resolve_source(word, call.variables) for word in words]):
            named, settings = None, second | dict(settings)
    if named and source is not None and not is_same(named, source):
        return asked_back(which_data(named, call.variables), config), config
    if source is not None and not named and (near := folder_meant(reading, source)):
        return asked_back(near, config), config
    if named:
        source = run_behind(resolve_source(named, call.variables))
    if named and reading.more_paths:
        source = [source, *(resolve_source(word, call.variables) for word in reading.more_paths)]
    known = workflows().get(workflow)
    if source is None or (known and is_subject(after, known, source)):
        source = after
    if source is None and _HERE.search(call.request or ""):
        source = "."
    if source is None and known and known.needs_source:
        question = (
            f"What is the {wordings()[workflow].title} of? Name a file, a folder or a variable, "
            "or follow up an earlier result with --after NAME."
        )
        return asked_back(question, config), config
    stated = dict(reading.settings)
    if reading.period_range:
        stated["period_range"] = reading.period_range
    asked = reading.workflow or workflow
    only = ""
    if (method := cast(Method | None, reading.method)) and is_mixed(source):
        try:
            asked, source, tables = narrowed(asked, source, method)
        except GeonbError as error:
            failed = failure_from(error)
            failed.title = wordings()[asked].title
            return failed, config
        stated, only = tables | stated, f"; only its {TITLES[method]} data"
    workflow, _ = choose_workflow(asked, source, stated | dict(settings), after)
    if workflow in FOR_FOLDERS:  # a mixture's settings are sorted by method
        stated, settings = choose_workflow(asked, source, stated | dict(settings), after)[1], {}
    config["workflow"] = workflow if asked == ANY_INVERSION else asked
    if refused := refusal(workflow, stated):
        config["workflow"] = None
        return asked_back(refused, config), config
    known = workflows().get(workflow)
    if after is not None and known:
        said = set(stated)
        stated = followed_up(after, known, source, stated, reading.cleared)
        for name in {n for s in reading.exclude_steps for n in known.switches.get(s, ())} - said:
            stated.pop(name, None)  # "no static shift" overrules the parent's
        call = replace(call, standing=standing(after, known, source))
    steps = known.skippable if known else []
    skipped = [*call.exclude_steps, *(name for name in reading.exclude_steps if name in steps)]
    if after is not None and after.plan and after.plan.workflow == workflow:
        skipped += after.plan.exclude_steps
    title = known.title if known and workflow not in FOR_FOLDERS else wordings()[asked].title
    call = replace(
        call,
        output_dir=call.output_dir or reading.output_dir,
        exclude_steps=skipped,
        notes=(*call.notes, *ignored_words(reading)),
        understood=understood(title, reading, data_in_words(source)) + only,
    )
    return submit(workflow, source, stated | dict(settings), call), config


def keep_in(result: AgentResult, extras: Callable[[], Json]) -> None:
    """Add `extras()` to the result, and again each time a decision moves it on."""
    result.data |= extras()
    if result.pending:
        result.pending.on_finish.append(lambda finished: keep_in(finished, extras))

"""Requests in plain English, read offline: a job, several in turn, or a question."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from geonb.agents.asking_back import asked_back, doubt, is_mere_text
from geonb.agents.chains import run_chain
from geonb.agents.code.recipe import CODE
from geonb.agents.code.requests import jobs_to_script, script_of_jobs
from geonb.agents.jobs import Call
from geonb.agents.questions import add_answer, reply_to, subject_of, topics_of, with_question
from geonb.agents.questions.challenge_wording import CHALLENGES
from geonb.agents.questions.challenging import challenge_in, run_challenge
from geonb.agents.questions.replying import question_back
from geonb.agents.questions.scene import Scene, followed_by, inversion_behind
from geonb.agents.readings import (
    config_of,
    reading_of,
    store_reading,
    stored_reading,
)
from geonb.agents.replies import is_reply, run_behind
from geonb.agents.requested_job import run_job
from geonb.agents.requests import Reading
from geonb.agents.sources import exists
from geonb.errors import GeonbError
from geonb.files.digests import digest_json
from geonb.workflow.result import AgentResult


def answer(
    request: str, source: Any, after: AgentResult | None, settings: Mapping[str, Any], call: Call
) -> AgentResult:
    """`geonb.ask` with no language model."""
    if after is not None and not (is_reply(after) or getattr(after, "plan", None)):
        raise GeonbError("A follow-up needs the result of an earlier run", "Name one with --after")
    given = source if isinstance(source, AgentResult) else after
    scene = Scene(after, source, call.variables)
    source, after = run_behind(source), run_behind(after)
    parent = after.plan if after is not None else None
    key = digest_json([str(request).strip(), parent and parent.digest])
    subject = subject_of(str(request), given, source, call.variables)
    # After a test of a section, "again with 5% errors" means the inversion.
    inversion = inversion_behind(after)
    data = inversion if source is None else source
    previous = inversion.plan.workflow if inversion is not None and inversion.plan else None

    def read(words: str) -> Reading:
        return reading_of(words, previous, call.variables, data)

    if (reading := stored_reading(key)) is None:
        reading = challenge_in(request, scene) if isinstance(request, str) else None
        if reading and not reading.workflow:
            return question_back(reading.question)
        reading = reading or job_or_question(request, read, subject, has_data=source is not None)
        # The same words may mean another section further down the notebook.
        is_implied = reading.workflow in CHALLENGES and not (
            parent or (reading.data_path or "") in request
        )
        if (reading.workflow or reading.topics) and not (call.dry_run or is_implied):
            store_reading(key, request, parent and parent.digest, reading)
    if reading.workflow in CHALLENGES:
        call = replace(call, request=request.strip(), request_key=key)
        return run_challenge(reading, scene, settings, call)
    after = after if reading.workflow in (CODE, "report") else followed_by(reading.workflow, after)
    if reading.topics and not reading.workflow:
        return reply_to(request, reading.topics, subject, save=not call.dry_run, source=source)
    named = reading.data_path
    if named == "data" and source is not None:  # "invert data", beside a folder of that name
        reading = replace(reading, data_path=None)
    elif named and source is not None and is_mere_text(named, call.variables):
        reading = replace(reading, data_path=None, ignored=(named, *reading.ignored))
    if not reading.workflow:
        return asked_back(reading.question, config_of(reading))
    call = replace(call, request=request.strip(), request_key=key)
    if jobs := jobs_to_script(request, reading, read, source, after, call.variables):
        return script_of_jobs(jobs, reading, source, after, settings, call)
    if reading.workflow == CODE and given is not None and not reading.data_path:
        source = given  # with every job of a chain, whatever data came beside the request
    for job in (reading, *reading.then):
        if unclear := doubt(request, job, call.variables):
            return asked_back(unclear, config_of(reading) | {"workflow": None})
    result = (run_chain if reading.then else run_job)(reading, source, after, settings, call)
    add_answer(result, reading)
    return result


def job_or_question(
    request: str, read: Callable[[str], Reading], subject: AgentResult | None, *, has_data: bool
) -> Reading:
    whole = read(request)
    both = with_question(request, whole, read)
    if both.afterwards and not topics_of(both.words or "", both, subject, has_data=has_data):
        return both
    topics = topics_of(request, whole, subject, has_data=has_data)
    return Reading(topics=topics) if topics else whole


def named_data(request: str, variables: Mapping[str, Any]) -> str | None:
    """The existing path or variable that a request names as its data."""
    word = reading_of(request, None, variables).data_path
    return word if word and exists(word, variables) else None

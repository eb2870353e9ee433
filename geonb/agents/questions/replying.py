"""From a question and its topics to the reply."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from geonb.agents.asking_back import asked_back
from geonb.agents.questions import of_fit, of_geology, of_model, of_parts, of_run
from geonb.agents.questions.answers import Answer, unheeded
from geonb.agents.questions.of_manual import from_references
from geonb.agents.questions.of_notes import from_notes
from geonb.agents.questions.of_section import at_place
from geonb.agents.questions.topics import parts_of
from geonb.agents.questions.wording import MANUAL, NOTES, OTHER, PLACE, TOPICS
from geonb.agents.readings import config_of, wordings
from geonb.agents.replies import jobs_behind, lineage, saved_reply
from geonb.agents.requests import MAX_LENGTH, Reading
from geonb.agents.requests.english import DETERMINERS, PLAIN
from geonb.agents.requests.paths import split_request
from geonb.agents.requests.phrases import vocabulary_of
from geonb.agents.requests.sentence import PATH, QUOTED, Sentence
from geonb.agents.sources import is_source
from geonb.display.words import listing
from geonb.errors import GeonbError
from geonb.files.paths import absolute
from geonb.workflow.folders import read_record
from geonb.workflow.result import AgentResult
from geonb.workflow.runs import open_run

_ANSWERS: dict[str, Callable[[AgentResult, Sentence], Answer | None]] = {
    "summary": of_run.summary,
    "misfit": of_fit.misfit,
    "fits": of_fit.fits,
    "depth": of_model.depth,
    "range": of_model.extremes,
    "units": of_geology.units,
    "shifts": of_fit.shifts,
    "roles": of_run.roles,
    "rejected": of_fit.rejected,
    "findings": of_fit.findings,
    "warnings": of_run.warnings,
    "data": of_run.data,
    "settings": of_run.settings,
    "approval": of_run.approval,
    "steps": of_run.steps,
    "time": of_run.time,
    "date": of_run.date,
    "version": of_run.origin,
    "files": of_run.files,
    PLACE: lambda result, question: of_geology.log(result, question) or at_place(result, question),
    OTHER: of_run.by_name,
}
_OF_EACH_JOB = ("approval", "time", "date", "files", "warnings", "summary", "steps", "settings")
_OF_THE_MODEL = ("misfit", "fits", "depth", "range", "rejected", "findings", "data", PLACE)


def subject_of(
    request: str, given: AgentResult | None, source: Any, variables: Mapping[str, Any]
) -> AgentResult | None:
    """The result that a question would be about: a variable or run folder in it, else `given`.

    None if it names other data than those of `given`.
    """
    text, before = request[:MAX_LENGTH], ""
    for word in re.findall(r"(?<![\w/\\.])[${]*\w+(?![\w/\\])", text):
        name = word.lstrip("${")
        # "The section" is plain English, even if a variable is called that.
        is_name = name != word or (
            before not in DETERMINERS and (word not in PLAIN or before in ("of", "in", "for"))
        )
        if is_name and isinstance(result := variables.get(name), AgentResult):
            return result
        before = word.lower()
    known = partial(is_source, variables=variables)
    sentence = split_request(text, vocabulary_of(*wordings().values(), *TOPICS.values()), known)
    named = [sentence.quote(match.span) for match in sentence.find(f"{PATH}|{QUOTED}")]
    for folder in [*named, *[source] * isinstance(source, str | Path)]:
        if (run := run_in(folder)) is not None:
            return run
    plans = [job.plan for job in jobs_behind(given) if job.plan] if named else []
    own = [path for plan in plans if plan.on_disk for path in plan.source]
    paths = (sentence.quote(match.span) for match in sentence.find(PATH))
    # A name in capitals, such as BH1/18, is rather a hole's.
    is_other = (not word.isupper() and absolute(word) not in own for word in paths)
    return None if any(is_other) else given


def run_in(folder: str | Path) -> AgentResult | None:
    try:
        return open_run(folder) if read_record(Path(folder).expanduser()) else None
    except (GeonbError, OSError, ValueError, RuntimeError):  # no run; a job will say what it is
        return None


def reply_to(
    request: str,
    topics: Sequence[str],
    subject: AgentResult | None,
    *,
    save: bool,
    source: Any = None,
) -> AgentResult:
    """The answer, or a question back that says what can be asked. `source`: data beside it."""
    if topics[0] == NOTES:
        if (reply := from_notes(request, subject, source)) is None:
            return question_back(
                "Which notes? I found none beside the data. Name a file or a folder, as in “search "
                "field/notes.md for …”, or set AGENT_CONFIG.references."
            )
    elif MANUAL in topics:
        reply = from_references(request, has_result=subject is not None)
    elif not (jobs := jobs_behind(subject)):
        return question_back("Which result is that about? Name its variable, or give --after NAME.")
    else:
        asked = list(zip(topics, parts_of(request), strict=False))
        answers = [_of_jobs(jobs, topic, part) for topic, part in asked]
        if not any(answers):
            return question_back(f"Its record cannot answer that. {_on_offer(jobs)}")
        texts = [
            answer.text + _caveat(topic, part)
            if answer
            else f"Its record cannot answer “{part.text}”."
            for answer, (topic, part) in zip(answers, asked, strict=True)
        ]
        tables = [each.table for each in answers if each and each.table is not None]
        data = {f"answer_{n}" if n > 1 else "answer": table for n, table in enumerate(tables, 1)}
        reply = AgentResult("success", " ".join(texts), data)
    reply.title = "Answer"
    return saved_reply(request, reply, subject) if save else reply


def _caveat(topic: str, question: Sentence) -> str:
    """An answer for the whole survey must not pass for that of one station or one depth."""
    left = [word for word in unheeded(question) if topic != PLACE or word[0].isalpha()]
    quoted = listing([f"“{word}”" for word in left])
    return f" This takes no account of {quoted}." * bool(left)


def question_back(text: str | None) -> AgentResult:
    result = asked_back(text, config_of(Reading()))
    result.error_fix_hint = None  # the list of jobs is no help here
    return result


def _of_jobs(jobs: list[AgentResult], topic: str, question: Sentence) -> Answer | None:
    """Of a chain, from each job, or else from the latest that can say, a model before any other."""
    if len(jobs) == 1:
        # A test or an ensemble leaves the rest to the inversion that it is about.
        line = jobs if "runs" in jobs[0] else lineage(jobs[0])  # a comparison is of two
        line = line[::-1] if topic in _OF_THE_MODEL and "model" not in jobs[0] else line
        return next(filter(None, (_answer(each, topic, question) for each in line)), None)
    told = [(job, answer) for job in jobs if (answer := _answer(job, topic, question))]
    if topic not in _OF_EACH_JOB:
        told = sorted(told, key=lambda pair: "model" in pair[0])[-1:]
    return _together([(job.title, answer) for job, answer in told], "job")


def _answer(result: AgentResult, topic: str, question: Sentence) -> Answer | None:
    """From the result itself or, if it holds several surveys or settings, from each."""
    try:
        answer = (
            of_geology.collars(result, question)
            or _of_a_table(result, topic, question)
            or _ANSWERS.get(topic, of_run.by_name)(result, question)
        )
    except GeonbError as error:  # a place outside the model
        return Answer(str(error))
    if answer is None and result.get("results"):
        held = result["results"]
        held = held.values() if isinstance(held, Mapping) else held
        parts = [(each.get("label") or each.title, each) for each in held]
        found = ((label, _answer(each, topic, question)) for label, each in parts)
        answer = _together([(label, each) for label, each in found if each], "of")
    if answer is None and topic in ("range", "units", "data", "findings", "roles"):
        return of_run.by_name(result, question)
    return answer


def _of_a_table(result: AgentResult, topic: str, question: Sentence) -> Answer | None:
    """What "which stations …" asks for is rather one column or one kind of finding."""
    is_unfitted = topic == "fits" and not {"fit", "blind_test", "results"} & result.keys()
    if not (is_unfitted or topic in (OTHER, "data", "depth", "findings")):
        return None
    return of_fit.of_a_code(result, question) or of_parts.column(result, question)


def _together(answers: list[tuple[str, Answer]], column: str) -> Answer | None:
    if not answers:
        return None
    text = " ".join(f"{label}: {answer.text}" for label, answer in answers)
    tables = {label: answer.table for label, answer in answers if answer.table is not None}
    if len(tables) < 2:
        return Answer(text, next(iter(tables.values()), None))
    table = pd.concat(tables, names=[column]).reset_index(column).reset_index(drop=True)
    return Answer(text, table)


def _on_offer(jobs: list[AgentResult]) -> str:
    plain = Sentence.of("")
    known = [
        TOPICS[name].title for name in _ANSWERS if name in TOPICS and _of_jobs(jobs, name, plain)
    ]
    known += ["the model at a place"] * any("model" in job for job in jobs)
    return f"You can ask for {listing(known, 20)}."

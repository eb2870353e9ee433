"""A request for several jobs in turn: "denoise it, then invert it and export the EDIs"."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from geonb.agents.requests.mentions import Mention, find_mentions
from geonb.agents.requests.paths import IsSource, split_request
from geonb.agents.requests.phrases import vocabulary_of
from geonb.agents.requests.reader import AGAIN, MAX_LENGTH, Reading
from geonb.agents.requests.sentence import NUMBER, Sentence
from geonb.workflow.wording import Wording

MOST_JOBS = 8
# It takes a part of the request, the workflow before it, and the data that were last named.
ReadPart = Callable[[str, str | None, str | None], Reading]

_THEN = (
    "then|afterwards?|after (?:that|this|which)|followed by|finally|lastly|subsequently|->"
    "|(?<=[,.;] )next|(?<=and )next"
    "|(?:when|once)(?: that| thats| it| its)?(?: is| has)? (?:done|finished)"
)
_IN_TURN = rf"(?:(?:[,.;]|and) )*(?:{_THEN})(?: ,)?|{NUMBER} \)"
_BESIDE = "(?:[,.;] )?(?:and|plus|also)(?: also)?|[,.;]"
_AFTER = r"(?:, )?(?:but )?(?:only )?after(?: first)?(?= \w)"
_REPORT = "report"
_WORDS = r"[a-z]+(?: [a-z]+)?(?: (?:and|,)(?: an?)? [a-z]+){0,2}"
_WITH_REPORT = (
    rf"(?:, )?(?:with|including) (?P<report>(?:an?|the) report (?:in|as) {_WORDS}(?= [^a-z]|$)"
    rf"|(?:(?:an?|the) )?{_WORDS} reports?)(?P<more> and)?"
)
_ROUTINE = ("qc", _REPORT)  # a job that has these steps gains nothing from a run of them


@dataclass(frozen=True)
class _Part:
    start: int  # in the text
    end: int
    in_turn: bool = False  # whether "then" or the like leads to it


def _asked(sentence: Sentence, span: range, wordings: Mapping[str, Wording]) -> list[Mention]:
    clause = Sentence(sentence.text, sentence.tokens[span.start : span.stop])
    clause.keys = sentence.keys[span.start : span.stop]
    return [m for m in find_mentions(clause, wordings, None) if m.mood == "asked"]


def _cut(sentence: Sentence, wordings: Mapping[str, Wording]) -> list[_Part]:
    """The stretches of text that each ask for a job, in the order of their running."""
    joints = sentence.find(f"(?P<turn>{_IN_TURN})|(?P<after>{_AFTER})|{_BESIDE}")
    # "After rotating" asks for it, but "the data after rotation" may have been rotated.
    joints = [
        joint
        for joint in joints
        if "after" not in joint.groups or sentence.tokens[joint.span.stop].key.endswith("ing")
    ]
    if not joints:
        return []
    mentions = find_mentions(sentence, wordings, None)
    outright = {m.span.start for m in mentions if (m.role, m.mood) == ("phrases", "asked")}
    denied = {index for m in mentions if m.mood == "denied" or m.is_aside for index in m.words}
    parts, start, has_job, in_turn, backwards = [], 0, False, False, False
    stops = [joint.span.start for joint in joints] + [len(sentence.keys)]
    for joint, stop in zip([None, *joints], stops, strict=True):
        clause = range(joint.span.stop if joint else 0, stop)
        is_job = bool(outright.intersection(clause))
        if not is_job and clause and (not joint or joint.groups) and denied.isdisjoint(clause):
            repeats = any(match.span.start in clause for match in sentence.find(AGAIN))
            is_job = repeats or bool(_asked(sentence, clause, wordings))
        if joint and is_job and has_job:
            parts.append(_Part(start, sentence.tokens[joint.span.start].start, in_turn))
            start, in_turn = sentence.tokens[joint.span[-1]].end, bool(joint.groups)
            backwards = "after" in joint.groups
        has_job |= is_job
    parts.append(_Part(start, len(sentence.text), in_turn))
    return [*parts[:-2], parts[-1], parts[-2]] if backwards else parts


def _covers(
    whole: Reading, jobs: list[Reading], wordings: Mapping[str, Wording], *, in_turn: bool
) -> bool:
    """Whether the one workflow of `whole` does all the `jobs`."""
    if not whole.workflow or len({job.data_path for job in jobs} - {None}) > 1:
        return False
    if whole.workflow != _REPORT and any(job.workflow == _REPORT and job.settings for job in jobs):
        return False  # "… and write a PDF report": a job's own report is HTML
    wording = wordings[whole.workflow]
    if wording.of_a_model and any(job.workflow not in (whole.workflow, _REPORT) for job in jobs):
        return False
    if not in_turn:  # "invert it in 3D, and write ModEM files" says one thing twice
        passed_over = {words.casefold() for words in whole.ignored}
        if any(wordings[job.workflow or ""].title.casefold() in passed_over for job in jobs):
            return False
        return not whole.ignored or all(
            job.workflow in (whole.workflow, wording.kind_of, *wording.includes, *wording.outranks)
            for job in jobs
        )
    others = [
        job
        for job in jobs
        if job.workflow
        and {job.workflow, wordings[job.workflow].kind_of}.isdisjoint(wording.includes)
    ]
    own = [job for job in others if job.workflow in (whole.workflow, wording.kind_of)]
    # An earlier job may be one of its settings: "rotate to strike, then invert in 2D".
    return len(own) <= 1 and (others == own or (others[-1:] == own and not whole.ignored))


def read_jobs(
    text: str, wordings: Mapping[str, Wording], previous: str | None, is_source: IsSource,
    read: ReadPart,
) -> Reading:  # fmt: skip
    """The request's one job or, if no workflow does all that it asks, the first and its `then`."""
    whole = read(text, previous, None)
    if len(text) > MAX_LENGTH:
        return whole
    vocabulary = vocabulary_of(*wordings.values())
    sentence = split_request(text, vocabulary, is_source)
    vocabulary.mend(sentence)
    if whole.workflow != _REPORT and (reworded := _with_report_last(sentence, read)):
        return read_jobs(reworded, wordings, previous, is_source, read)
    if len(parts := _cut(sentence, wordings)) < 2:
        return whole
    if len(parts) > MOST_JOBS:
        too_many = f"That is {len(parts)} jobs, and I run {MOST_JOBS} at most. Which come first?"
        return whole if whole.workflow else Reading(question=too_many)
    jobs = _read_each(text, parts, previous, read)
    if unclear := next((job for job in jobs if not job.workflow), None):
        return whole if whole.workflow else unclear
    if _covers(whole, jobs, wordings, in_turn=any(part.in_turn for part in parts)):
        return whole
    for n, pair in reversed(list(enumerate(pairwise(jobs)))):
        if parts[n].start < parts[n + 1].start and _is_one_job(*pair, wordings):
            parts[n : n + 2] = [_Part(parts[n].start, parts[n + 1].end)]
    jobs = _read_each(text, parts, previous, read)
    if unclear := next((job for job in jobs if not job.workflow), None):
        return unclear
    return replace(jobs[0], then=tuple(jobs[1:]))


def _with_report_last(sentence: Sentence, read: ReadPart) -> str | None:
    """ "Invert it with a PDF report" is two jobs, since a job's own report is HTML."""
    for match in sentence.find(_WITH_REPORT):
        report = f"write {sentence.quote(match.groups['report'])}"
        if (job := read(report, None, None)).settings and job.workflow == _REPORT:
            first, last = (sentence.tokens[match.span[n]] for n in (0, -1))
            before, after = sentence.text[: first.start].rstrip(), sentence.text[last.end :]
            rest = f"{before}{' with' * ('more' in match.groups)}{after}".rstrip(".!? ")
            return None if job.ignored else f"{rest}, then {report}"
    return None


def _is_one_job(first: Reading, second: Reading, wordings: Mapping[str, Wording]) -> bool:
    if first.data_path and second.data_path not in (None, first.data_path):
        return False
    check, report = _ROUTINE
    return (first.workflow == check and check in wordings[second.workflow or ""].includes) or (
        second.workflow == report
        and not (second.output_dir or second.settings)
        and report in wordings[first.workflow or ""].includes
    )


def _read_each(
    text: str, parts: list[_Part], previous: str | None, read: ReadPart
) -> list[Reading]:
    """Data that are first named late belong to the first job: "denoise, then invert a/b"."""
    texts = [text[part.start : part.end].strip() for part in parts]
    named = next(filter(None, (read(words, previous, None).data_path for words in texts)), None)
    jobs: list[Reading] = []
    for words in texts:
        job = read(words, jobs[-1].workflow if jobs else previous, named)
        if not jobs:
            job = replace(job, data_path=named) if job.workflow else job
        elif job.data_path == named:  # it takes them as the job before left them
            job = replace(job, data_path=None)
        if jobs and job.workflow == _REPORT and not job.output_dir:  # it goes with the results
            job = replace(job, output_dir=jobs[-1].output_dir if job.settings else None)
        named = job.data_path or named
        jobs.append(replace(job, words=words) if job.workflow else job)
    return jobs

"""From the text of a request to a reading of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from geonb.agents.requests.bands import check_no_band_is_left, read_band
from geonb.agents.requests.choice import Evidence, check_not_denied, choose, what_to_do
from geonb.agents.requests.labels import only_describes, read_labels
from geonb.agents.requests.leftovers import (
    check_no_name_is_narrowed,
    check_no_part_is_singled_out,
    check_no_step_is_opposed,
    leftovers,
    use_covered,
    use_mentions,
)
from geonb.agents.requests.mentions import find_cues, find_mentions, naming_words, without_reasons
from geonb.agents.requests.names import check_band_is_for_all, merge_lists, read_names
from geonb.agents.requests.outputs import is_destination, read_output
from geonb.agents.requests.paths import (
    IsSource,
    read_absent_source,
    read_more_paths,
    read_other_paths,
    read_source,
    split_request,
)
from geonb.agents.requests.phrases import any_of, vocabulary_of
from geonb.agents.requests.refusals import refuse, refuse_documents, set_approvals_aside
from geonb.agents.requests.sentence import NUMBER, Sentence, UnclearError
from geonb.agents.requests.settings import read_defaults, read_files, read_values
from geonb.workflow.wording import SettingWording, Wording

MAX_LENGTH = 2000

AGAIN = "again|same|redo|rerun|re run|repeat|retry|once more|likewise|ditto"
HOW_TO_REPEAT = r"how \w+ (?:i|we) (?:do|run|repeat|redo|reproduce) (?:this|that|it|the same)"
_WITHOUT_DATA = ("code", "report", "forward")
_REFERS = {
    "this",
    "that",
    "it",
    "these",
    "run",
    "last",
    "result",
    "results",
    "my",
    "our",
    "we",
    "i",
}
_REMARK = (
    r"(?:the|my|our|that|this)(?: \w+){1,3} (?:crashed|failed|finished|took|was|were|looks?|looked"
    "|seems?|went|broke|froze)|(?:i|we) (?:hate|love|dislike|like|liked|enjoyed)(?! to)"
)
_EXPLAIN = (
    "why|explain|define|describe|what (?:is|are|was|does|did|do)|how(?! about)|when|did|does|has"
    "|should|will(?! you)"
)


@dataclass(frozen=True)
class Reading:
    """What a request asks for. `workflow` is set, or else `question` or `topics` is."""

    workflow: str | None = None
    data_path: str | None = None  # as typed, without quotes; a variable keeps its `$`
    output_dir: str | None = None
    period_range: list[float | None] | None = None  # s; None is an open end
    exclude_steps: tuple[str, ...] = ()
    settings: dict[str, object] = field(default_factory=dict)  # only those the workflow declares
    ignored: tuple[str, ...] = ()  # fragments that look meaningful, but were not used
    question: str | None = None
    cleared: tuple[str, ...] = ()  # settings of the parent that "all stations" and the like undo
    more_paths: tuple[str, ...] = ()  # listed after `data_path`, for a workflow that takes several
    mended: tuple[tuple[str, str], ...] = ()  # misspelt words, each with what it was read as
    then: tuple["Reading", ...] = ()  # the jobs that follow this one, in order
    words: str | None = None  # the part of the request that asks for this job, if there are more
    topics: tuple[str, ...] = ()  # for a question, what each of its parts asks about
    afterwards: str | None = None  # a question, with those topics, to put to the job's result
    method: str | None = None  # the one that it picks from a mixed folder


def read_request(
    text: str,
    wordings: Mapping[str, Wording],
    *,
    previous: str | None = None,
    is_source: Callable[[str], bool] = lambda word: False,
) -> Reading:
    """Read a request offline. An unclear one gets a question back, never a guess.

    Parameters
    ----------
    text : the request, of at most `MAX_LENGTH` characters
    wordings : how people ask for each workflow, by its name
    previous : the workflow of the request that this one follows up
    is_source : whether a name is that of an existing folder, file or variable
    """
    if len(text) > MAX_LENGTH:
        return Reading(
            question=f"That is {len(text):,} characters, and I read at most {MAX_LENGTH:,}. "
            "Could you say it in a sentence or two?"
        )
    try:
        return _read(text, wordings, previous if previous in wordings else None, is_source)
    except UnclearError as unclear:
        return Reading(question=str(unclear))


def _read(
    text: str, wordings: Mapping[str, Wording], previous: str | None, is_source: IsSource
) -> Reading:
    vocabulary = vocabulary_of(*wordings.values())
    declared = list(dict.fromkeys(s for wording in wordings.values() for s in wording.settings))
    sentence = split_request(text, vocabulary, is_source)
    mended = vocabulary.mend(sentence)

    if "(" not in sentence.keys:  # the numbers of a list
        sentence.take(index for match in sentence.find(rf"{NUMBER} \)") for index in match.span)
    # Names, files and bands go first: their words and denials are not about workflows.
    approvals = set_approvals_aside(sentence)
    cleared = _read_cleared(sentence, declared) if previous else ()
    labels = read_labels(sentence, declared, vocabulary)
    taken = set(sentence.used)
    band = read_band(sentence, vocabulary.known)
    band_words = sentence.used - taken
    lists = read_names(sentence, declared, vocabulary)
    check_band_is_for_all(sentence, lists, band_words, {s.opposite for s in declared})
    taken = set(sentence.used)
    files = read_files(sentence, declared)
    file_words = sentence.used - taken
    naming = naming_words(sentence, wordings, "phrases")
    output_dir = read_output(sentence, vocabulary, naming, is_source)
    taken, naming = set(sentence.used), naming_words(sentence, wordings, "phrases", "qualifiers")
    data_path = read_source(sentence, vocabulary, is_source, naming)
    data_path = data_path or (None if previous else read_absent_source(sentence, vocabulary))
    source_words = sentence.used - taken

    repeats = any(
        not sentence.before(m.span.start, "dont|not|no|without") for m in sentence.find(AGAIN)
    )
    standing = previous if repeats or not data_path else None
    adds = bool(sentence.find("with|add|include|including|first|too|as well"))
    evidence = Evidence(wordings, find_mentions(sentence, wordings, standing), data_path, adds)
    meant = {mention.workflow for mention in evidence.mentions} | {standing}
    refuse(sentence, evidence.mentions, approvals, [wordings[name] for name in meant if name])
    refuse_documents(data_path)
    changes = band or lists or labels or files or repeats or sentence.find(NUMBER)
    if data_path or not (previous and changes):
        evidence = _with_cues(sentence, evidence)
    else:
        # In "too noisy, use a 10% floor", the hint is a reason for the change, not another job.
        evidence = replace(evidence, mentions=without_reasons(sentence, evidence.mentions))
    chosen = choose(evidence, previous, repeats=repeats)
    if not (workflow := chosen or previous):
        raise what_to_do(evidence)
    check_not_denied(evidence, workflow)

    if workflow in _WITHOUT_DATA and data_path and not (output_dir or is_source(data_path)):
        is_output = is_destination(sentence, min(source_words))
        data_path, output_dir = (None, data_path) if is_output else (data_path, None)
    wording = wordings[workflow]
    more_paths = read_more_paths(sentence, source_words) if wording.takes_files else ()
    more_paths += read_other_paths(sentence, vocabulary, is_source) if wording.takes_others else ()
    use_mentions(sentence, evidence, workflow)
    settings, keys = _turned_on(sentence, evidence, wording, file_words), list(sentence.keys)
    settings |= read_values(sentence, wording.settings)
    defaults = read_defaults(sentence, wording.settings)
    cleared += defaults if previous else ()
    use_covered(sentence, wording.covers)
    check_no_band_is_left(sentence)
    check_no_name_is_narrowed(sentence, keys, vocabulary.terms)
    check_no_part_is_singled_out(sentence, evidence, workflow)
    check_no_step_is_opposed(sentence, evidence, settings.keys() & dict(wording.turns_on))
    takes = {name for setting in wording.settings for name in (setting.name, setting.opposite)}
    for name, names in merge_lists(sentence, lists, takes).items():
        settings[name] = [*names, settings[name]] if name in settings else names
    labels = [label for label in labels if not only_describes(label.names[0], data_path)]
    settings |= {name: names[0] for name, names in merge_lists(sentence, labels, takes).items()}
    settings |= {name: file for name, file in files.items() if name in takes}
    skipped = sorted({s for s in evidence.said("phrases", "denied") if wordings[s].skippable})
    skipped = [] if wording.of_a_run else skipped  # "not a report, a script" skips no step
    ignored = leftovers(sentence) + [str(f) for name, f in files.items() if name not in takes]

    if not chosen:
        # A follow-up must change something, or be nothing but "again" or a new path.
        plain = (repeats or data_path or output_dir) and not ignored
        if not (band or settings or skipped or cleared or plain or (repeats and data_path)):
            raise _what_to_change(evidence, wording)
    elif not (data_path or settings or band or _asks_how_to_repeat(sentence, wording)):
        _check_is_an_order(
            sentence,
            evidence,
            vocabulary.known | vocabulary.cues,
            repeats=repeats,
            has_leftovers=bool(ignored),
        )
    return Reading(
        workflow,
        data_path,
        output_dir,
        band,
        tuple(skipped),
        settings,
        tuple(ignored),
        cleared=cleared,
        more_paths=more_paths,
        mended=tuple(said for index, said in mended.items() if index in sentence.used),
    )


def _asks_how_to_repeat(sentence: Sentence, wording: Wording) -> bool:
    return wording.of_a_run and bool(sentence.after(0, HOW_TO_REPEAT))


def _with_cues(sentence: Sentence, evidence: Evidence) -> Evidence:
    """The evidence of a new job, for which loose words count too."""
    wonders = bool(sentence.after(0, "is|are|any|anything|does|was|were"))
    if wonders and sentence.find("or an?") and not evidence.said("phrases"):
        raise UnclearError("Should I tell what kind of file that is? If so, say “classify”.")
    return replace(evidence, cues=find_cues(sentence, evidence.wordings), wonders=wonders)


def _turned_on(
    sentence: Sentence, evidence: Evidence, wording: Wording, file_words: set[int]
) -> dict[str, object]:
    """The settings for the steps that are asked for. "The … corrected data" need none."""
    wanted = {
        m.workflow
        for m in evidence.mentions
        if m.role == "phrases"
        and m.mood != "denied"
        and not m.is_aside
        and not m.words & file_words
        and not (
            sentence.after(m.span[-1], r"(?:\S+ )?(?:corrected|free)")
            and sentence.before(m.span.start, "the|my|our|these|those|already")
        )
    }
    return {step: value for step, value in wording.turns_on if step in wanted}


def _what_to_change(evidence: Evidence, wording: Wording) -> UnclearError:
    if evidence.said("qualifiers"):
        return what_to_do(evidence)
    return UnclearError(
        f"What should I change about the {wording.title}? "
        "Give a setting with its value, a band, other data or another workflow."
    )


def _check_is_an_order(
    sentence: Sentence, evidence: Evidence, known: set[str], *, repeats: bool, has_leftovers: bool
) -> None:
    """With no data in sight, "check my spelling" and "what is X?" are not orders."""
    outright = evidence.said("phrases") or repeats
    one_word = all(len(m.words) == 1 for m in evidence.mentions if m.role == "hints")
    one_word = one_word and len(evidence.cues) + len(evidence.said("hints")) < 2
    if sentence.after(0, _EXPLAIN) if outright else (has_leftovers and one_word):
        raise what_to_do(evidence)
    is_one_clause = not sentence.find(r"(?:[,;.]|so|and|but) \w+")
    if is_one_clause and not repeats and sentence.after(0, _REMARK):
        raise what_to_do(evidence)
    # "A script to scrape a website" is for work of which geonb knows no word.
    last = evidence.mentions[-1].span.stop if evidence.mentions else 0
    rest = sentence.keys[last + 1 :]
    is_foreign = sum(key.isalpha() and key not in known for key in rest) > 1
    if is_foreign and sentence.after(last, "to|that|which") and not _REFERS.intersection(rest):
        raise UnclearError("That is outside what I can do. What else would you like me to do?")


def _read_cleared(sentence: Sentence, declared: list[SettingWording]) -> tuple[str, ...]:
    """The limits that "all stations" or "the whole band" lift."""
    limits = {"(?:periods?|frequenc(?:y|ies)|freqs?|band)": ["period_range", "frequency_range"]}
    for setting in (each for each in declared if each.kind == "names"):
        limits.setdefault(any_of(setting.phrases), []).extend((setting.name, setting.opposite))
    cleared = []
    for nouns, names in limits.items():
        for match in sentence.find(f"(?:all|every|whole|full)(?: of)?(?: the)? {nouns}"):
            if sentence.ends_clause(match.span.stop) or sentence.after(
                match.span.stop, "again|this"
            ):
                cleared += names
                sentence.take(match.span)
    return tuple(cleared)

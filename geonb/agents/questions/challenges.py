"""Requests that argue with a section: a feature test, equivalent models or a comparison."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from geonb.agents.questions import challenge_wording as say
from geonb.agents.questions.answers import named_in
from geonb.agents.questions.challenge_kinds import is_comparison, kind_of
from geonb.agents.questions.challenge_wording import COMPARE, EQUIVALENT, FEATURE_TEST
from geonb.agents.questions.regions import Value, spans_in, spend_descriptions, value_in
from geonb.agents.requests import MAX_LENGTH, Reading
from geonb.agents.requests.english import DETERMINERS, PLAIN
from geonb.agents.requests.paths import split_request
from geonb.agents.requests.phrases import vocabulary_of
from geonb.agents.requests.sentence import NUMBER, PATH, QUOTED, Sentence, UnclearError
from geonb.files.documents import Json

_EXAMPLE = "“is the conductor at 400 to 600 m along the line, 50 to 120 m deep, required?”"
_SENSOR = "(?:stations?|sites?|electrodes?|sensors?|soundings?)"
_NUMBERED = (
    f"{_SENSOR} {NUMBER}(?: (?:to|and|-)(?: {_SENSOR})? {NUMBER}(?!\\S| (?:k?m|ft|to|-)(?!\\S)))?"
)
_HOW_TO = (
    r"how (?:do|can|should|would) (?:i|we|one)\b|how to\b|how do(?:es)? .* work\b"
    r"|what (?:does|do) .* (?:mean|do)\b|what is an? "
)
_DEFINES = r"^(?:what (?:are|is)|explain|define) (?!the\b|there\b|my\b|our\b|it\b|p ?\()"


@dataclass(frozen=True)
class Talk:
    """What the request can build on."""

    stations: Sequence[str] | None = None  # of the section at hand; None if there is none
    is_2d: bool = True  # whether that section can be questioned
    last: str | None = None  # the challenge that it follows directly, with its settings
    settings: Json = field(default_factory=dict)
    is_result: Callable[[str], bool] = lambda word: False  # a variable's name, or a run folder


def read_challenge(request: str, talk: Talk) -> Reading | None:
    """None if the request is of another kind.

    The results that it names are `data_path` and `more_paths`. Beside the workflow's own, its
    settings may hold `stations` for a distance, the `quantity` of its values, and a `claim`.
    """
    if len(request) > MAX_LENGTH or re.search(f"{_HOW_TO}|{_DEFINES}", request.strip().lower()):
        return None
    words = words_of(request)
    named = results_in(words, talk)
    vocabulary_of(say.SPELT).mend(words)
    for match in words.find(r"#1\.0(?! (?:k?m|kilo\w+|met\w+|to|ohms?)(?!\S))"):
        if words.quote(match.span).isalpha():  # "the deeper one"
            words.keys[match.span.start] = "one"
    try:
        if is_comparison(words, named):
            return Reading(COMPARE, next(iter(named), None), more_paths=tuple(named[1:]))
        if found := _question(words, talk):
            return Reading(found[0], next(iter(named), None), settings=found[1])
    except UnclearError as unclear:
        return Reading(question=str(unclear))
    return None


def words_of(request: str) -> Sentence:
    return split_request(request[:MAX_LENGTH], vocabulary_of(say.SPELT), lambda word: False)


def results_in(words: Sentence, talk: Talk) -> list[str]:
    """The variables and run folders that are named, whose words are then spent."""
    found = []
    for index in range(len(words.keys)):
        if index in words.used or words.key(index).startswith("#"):
            continue
        is_path = words.key(index) in (PATH, QUOTED)
        span = range(index, index + 1) if is_path else words.whole_word(index)
        name = words.quote(span)
        # "A conductor" and "the section" are English, even if variables are called that.
        stands_alone = words.ends_clause(span.stop) or words.after(
            span.stop, f":|with|to|or|from|at|is|do|does|{say.COMPARES}"
        )
        is_word = words.key(index - 1) in DETERMINERS or (
            name.lower() in PLAIN | {"x", "z", "m", "s"} and not stands_alone
        )
        is_word &= not words.before(index, "diff|compare|vs|versus") or name in ("the", "it")
        is_unit = words.key(index - 1).startswith(("#", "/", "ohm"))
        if (is_path or not (is_word or is_unit)) and talk.is_result(name):
            found.append(name)
            words.take(span)
    return found


def _question(words: Sentence, talk: Talk) -> tuple[str, Json] | None:
    said = words.scratch()  # reading the numbers spends words
    kind = kind_of(said, talk.stations, follows=talk.last in (FEATURE_TEST, EQUIVALENT))
    if not kind and talk.stations is not None and talk.is_2d and not said.find("1d|layered"):
        kind = "ensemble" if said.find(say.AN_ENSEMBLE) else None  # else it is of 1D soundings
    if kind is None or _is_other_work(said, kind):
        return None
    follows = kind == "follow-up"
    is_test = talk.last == FEATURE_TEST if follows else kind == "feature"
    settings = {} if is_test else _drawing(words)
    place = _stations(words, talk)
    if is_test:
        value = _value_to_try(words, said, follows=follows)
    else:
        value = value_in(words, bare=kind == "probability" or follows)
    place |= _spans(words, is_layer=bool(place or said.find(say.LAYER)))
    if "stations" in place and "distance" in place:
        raise UnclearError("Which do you mean: the stations, or the distance? Give one of them.")
    # "And is it real?" and "could it be 100 ohm-m?" are about the place that was just named.
    if follows or (not place and said.find("it|that|there|this|same")):
        kept = ["depth", *["distance"] * ("stations" not in place)]
        kept += ["polygon"] * (is_test and not place)
        place = {name: talk.settings[name] for name in kept if talk.settings.get(name)} | place
    settings |= place | ({"quantity": value.quantity} if value and value.quantity else {})
    before = talk.settings if follows else {}
    if is_test:
        return FEATURE_TEST, _of_feature(said, settings, value, before)
    return EQUIVALENT, _of_ensemble(kind, settings, value, before)


def _value_to_try(words: Sentence, said: Sentence, *, follows: bool) -> Value | None:
    """Never one that describes the feature: held at its own value, any is "not required"."""
    spend_descriptions(words, say.FEATURE)
    value = value_in(words, bare=False)
    is_doubted = said.find(say.FEATURE) and said.find(f"{say.IS_IT_REAL}|required|needed|necessary")
    return None if is_doubted and not (follows or said.find(say.TRIES_A_VALUE)) else value


def _is_other_work(words: Sentence, kind: str) -> bool:
    """A region's numbers must never pass for those of a band or a mesh."""
    if not words.find(f"{PATH}|{say.OTHER_WORK}"):
        return False
    if kind == "feature" and words.find(f"{NUMBER} (?:\\w+ )?(?:deep|along)"):
        raise UnclearError(
            "A feature is tested in a finished section. Should I invert first? Ask for that alone, "
            "and then follow it up with this question."
        )
    return True


def _spans(words: Sentence, *, is_layer: bool) -> Json:
    """With None for an open end. A layer's one range is its depth."""
    is_alone = len(words.find(f"{NUMBER}(?:(?: \\w+)? (?:to|and|-) {NUMBER})?")) == 1
    spans = spans_in(words, ["depth"] if is_layer and is_alone else ["distance", "depth"])
    return {
        axis: [None if math.isinf(end) else end for end in ends] for axis, ends in spans.items()
    }


def _drawing(words: Sentence) -> Json:
    found = {}
    for name, pattern in (
        ("seed", f"seed(?: (?:of|=|:))? (?P<n>{NUMBER})"),
        ("realisations", f"(?P<n>{NUMBER}) {say.MANY}"),
        ("realisations", f"(?:ensemble of|reali[sz]ations(?: =)?) (?P<n>{NUMBER})"),
    ):
        for match in words.find(pattern)[:1]:
            found[name] = words.number(match.groups["n"].start)
            words.take(match.span)
    for match in words.find(f"(?P<n>{NUMBER}) %"):
        if words.number(match.span.start) != 90:
            raise UnclearError("Will 90% intervals do? For others, use the ensemble's quantile.")
        words.take(match.span)
    words.take(index for match in words.find(f"p {NUMBER}") for index in match.span)
    return found


def _stations(words: Sentence, talk: Talk) -> Json:
    """One, or the two between which a region lies."""
    named = named_in(words, talk.stations or ())
    words.take(list(words.used))
    for match in words.find(_NUMBERED):
        named += [f"{words.number(i):g}" for i in match.span if words.key(i).startswith("#")]
        words.take(match.span)
    unknown = [name for name in named if name not in (talk.stations or ())]
    unknown += [
        words.quote(words.whole_word(index))
        for index, key in enumerate(words.keys)
        if re.fullmatch(r"[a-z]+\d\w*", key) and not re.fullmatch(r"chi2|p\d0", key)
    ]
    unknown += [words.quote(m.span) for m in words.find(f"(?:geophones?|shots?) {NUMBER}")]
    if unknown and talk.stations is not None:
        raise UnclearError(f"Where is {unknown[0]}? Give the distance along the line, in m.")
    if len(named) > 2:
        raise UnclearError("Between which two stations does it lie?")
    return {"stations": named} if named else {}


def _of_feature(said: Sentence, settings: Json, value: Value | None, before: Json) -> Json:
    if value and not value.exactly:
        raise UnclearError(
            "Should I test one value, as in “could it be 100 ohm-m?”, or find a probability, as in "
            "“how likely is it to be below 10 ohm-m there?”"
        )
    if given := (value.exactly if value else before.get("value")):
        settings["value"] = given
    claims = [claim for claim, pattern in say.CLAIMS.items() if said.find(pattern)]
    settings |= {"claim": list(claims[0])} if len(claims) == 1 else {}
    has_distance = settings.keys() & {"distance", "stations"}
    if "polygon" in settings:
        return settings
    if not (has_distance or "depth" in settings):
        raise UnclearError(f"Where is it? Give its ends and its depths, as in {_EXAMPLE}")
    if "depth" not in settings or len(set(settings["depth"])) == 1:
        raise UnclearError(f"From what depth to what depth? Ask as in {_EXAMPLE}")
    is_point = len(set(settings.get("distance", (0, 1)))) == 1 and "stations" not in settings
    if is_point or (not has_distance and said.find(say.BODY) and not said.find(say.LAYER)):
        raise UnclearError(f"From where to where along the line? Ask as in {_EXAMPLE}")
    return settings


def _of_ensemble(kind: str, settings: Json, value: Value | None, before: Json) -> Json:
    asked: dict[str, Any] = {
        n: before[n] for n in ("below", "above", "depth_to", "way") if n in before
    }
    if value and value.exactly and (kind == "depth" or "depth_to" in asked):
        asked["depth_to"] = value.exactly
    elif value and value.exactly and len(sides := asked.keys() & {"below", "above"}) == 1:
        asked[sides.pop()] = value.exactly
    elif value and kind == "depth":
        asked = {"depth_to": value.below or value.above, "way": "falls" if value.below else "rises"}
    elif value and not value.exactly:
        asked = {n: end for n in ("below", "above") if (end := getattr(value, n))}
    elif kind == "depth":
        raise UnclearError("The depth to which value? Ask as in “range of the depth to 1500 m/s”.")
    elif value or kind == "probability":
        raise UnclearError(
            "Below or above which value? Ask as in “what is the probability that it is below "
            "10 ohm-m at 500 m along, 80 m deep?”"
        )
    is_placed = settings.keys() & {"stations", "distance"}
    if is_placed and "depth_to" not in asked and "depth" not in settings:
        raise UnclearError("At what depth? Ask as in “at 500 m along, 80 m deep”.")
    return settings | asked

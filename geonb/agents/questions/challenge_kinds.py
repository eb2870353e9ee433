"""Whether a request argues with a section, and how. The first kind that fits is the one meant."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from geonb.agents.questions import challenge_wording as say
from geonb.agents.questions.answers import named_in
from geonb.agents.questions.regions import Value, value_in
from geonb.agents.requests.sentence import NUMBER, PATH, TAKEN, Sentence, UnclearError

Kind = Literal["probability", "depth", "ensemble", "feature", "follow-up"]
_LITTLE = (
    f"{say.FILLER}|{say.FEATURE}|{NUMBER}|{TAKEN}|k?m|ft|feet|met(?:re|er)s|deep|down|along"
    f"|depths|x|z|distance|top|profile|seed|{say.MANY}|low|high|resistivity|velocity"
)
_STRETCH = f"{NUMBER}(?: \\w+)? (?:to|and|-) {NUMBER} (?:k?m|ft|feet|met(?:re|er)s)"
_TWO_NAMES = re.compile(r"compare (?!te|tm|xy|yx|\dd)(\w\w?) (?:and|with|to) (\w\w?)\W*", re.I)


@dataclass(frozen=True)
class _Clues:
    words: Sentence
    rest: Sentence  # without its values and the names of stations
    value: Value | None
    at_hand: bool  # whether there is a section to ask
    is_placed: bool
    is_region: bool  # whether it has the numbers of a box

    def has(self, pattern: str) -> bool:
        return bool(self.words.find(pattern))


def kind_of(words: Sentence, stations: Sequence[str] | None, *, follows: bool) -> Kind | None:
    """`stations` are None with no section at hand. `follows`: it comes after a test or ensemble."""
    clues = _clues(words, stations)
    if not clues.has(say.IS_IT_REAL) and (kind := _of_an_ensemble(clues)):
        return kind
    if _is_test(clues):
        return "feature"
    if _is_interval(clues):
        return "ensemble"
    if not clues.has(say.NO_TEST):
        is_doubted = clues.has(say.FEATURE) and clues.has(say.YES_OR_NO)
        if clues.at_hand and clues.is_region and is_doubted:
            return "feature"
        if follows and clues.rest.find(_STRETCH):
            return "follow-up"
    if not _is_little_but_numbers(clues):
        return None
    if follows and not clues.has(f"{NUMBER} layers|use|%"):
        return "follow-up"
    is_box = clues.is_region and len(clues.rest.find(NUMBER)) == 4
    return "feature" if is_box and stations else None


def _clues(words: Sentence, stations: Sequence[str] | None) -> _Clues:
    rest = words.scratch()
    try:
        value = value_in(rest, bare=bool(words.find(say.HOW_LIKELY)))
    except UnclearError:  # if this is a challenge, reading it will ask
        value = Value(exactly=1.0)
    is_named = bool(named_in(rest, stations or ()))
    rest.take(list(rest.used))
    figures = len(rest.find(NUMBER)) + 2 * is_named
    is_region = figures >= 3 and bool(rest.find("deep|depths?|down|z|along|x"))
    return _Clues(words, rest, value, stations is not None, figures > 0, is_region)


def _of_an_ensemble(clues: _Clues) -> Kind | None:
    has, value, at_hand = clues.has, clues.value, clues.at_hand
    if has(say.HOW_LIKELY) and (value or (at_hand and not clues.is_region)):
        return "probability" if at_hand or (value and value.quantity) else None
    if at_hand and value and not value.exactly and has("(?:could|can|might|may) (?:\\S+ ){1,3}be"):
        return "probability"
    if has(say.A_DEPTH) and has(say.DEPTH_RANGE) and not has("investigation|trust"):
        is_named = value or (at_hand and has(say.AN_INTERFACE))
        if is_named and (has(say.DEPTH_TO) or not clues.is_placed):
            return "depth"
    return "ensemble" if has(say.EQUIVALENTS) and (at_hand or has("equivalent")) else None


def _is_test(clues: _Clues) -> bool:
    has, is_feature = clues.has, clues.has(say.FEATURE)
    is_of_it = clues.at_hand and (is_feature or has("it|that|this"))
    if has(say.IS_IT_REAL) and (clues.is_region or is_of_it or (is_feature and clues.is_placed)):
        return True
    if has(say.IS_IT_NEEDED):
        is_plain = has(say.PLAINLY_NEEDED) and not has("layers|how|what|which|why|(?:i|we) need")
        is_placed = clues.is_placed and not has("how many|layers")
        if clues.is_region or (is_feature and clues.at_hand and (is_plain or is_placed)):
            return True
    is_supposed = clues.value and clues.value.exactly and has(say.COULD_IT_BE)
    return bool(is_supposed and (clues.is_region or (is_of_it and has("be|were|was"))))


def _is_interval(clues: _Clues) -> bool:
    has = clues.has
    is_asked = has(say.HOW_UNCERTAIN) and has("at|under|below") and not has("fit|fits")
    is_of_it = has("resistivity|velocity|value|model|section|it")
    return clues.at_hand and clues.is_placed and is_asked and is_of_it


def _is_little_but_numbers(clues: _Clues) -> bool:
    is_little = all(re.fullmatch(_LITTLE, key) for key in clues.rest.keys)
    return is_little and bool(clues.is_placed or clues.value) and not clues.has("what is")


def is_comparison(words: Sentence, named: Sequence[str]) -> bool:
    """`named` are the results that it names, whose words are spent."""
    rest = words.scratch()
    earlier = rest.find(say.AN_EARLIER_RUN)
    rest.take(index for match in earlier for index in match.span)
    if not words.find(say.COMPARES) or rest.find(f"{NUMBER}|{PATH}|{say.OTHER_WORK}"):
        return False
    if len(named) > 2:
        raise UnclearError("Which two should I compare? A comparison is of two results.")
    names = _TWO_NAMES.fullmatch(words.text.strip())
    if names and (unknown := [name for name in names.groups() if name not in (*named, "it")]):
        raise UnclearError(f"Which result is {unknown[0]}? Name a variable or a run folder.")
    if len(named) == 2 or (named and words.find(say.PLAINLY_COMPARES)):
        return True
    little = (
        f"{say.FILLER}|{say.COMPARES}|{TAKEN}|does|can|you|show|me|has|put|place|lay|side|by"
        "|(?:run|result|section|model|inversion)s?"
    )
    return bool(earlier) and all(re.fullmatch(little, key) for key in rest.keys)

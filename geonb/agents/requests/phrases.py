"""Declared phrases as patterns, and the mending of misspelt words."""

import re
from collections.abc import Iterable
from functools import cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from geonb.agents.requests.english import MEANINGFUL, PLAIN, TECHNICAL
from geonb.agents.requests.sentence import Sentence, split_words
from geonb.workflow.wording import Wording

_GAP = r"(?: (?!(?:and|then|but|no|not|without|skip|dont|except) )[\w<#]\S*){0,4}?"
_SHORTEST_MENDED = 5
# Among shorter words, one wrong letter often makes another word: later, layer.
_SHORTEST_WITH_WRONG_LETTER = 7


@cache
def _forms(place: str) -> tuple[str, ...]:
    """The keys that may fill one place of a phrase."""
    keys = [
        " ".join(token.key for token in split_words(word, 0, len(word)))
        for word in place.split("|")
    ]
    nouns = [key for key in keys if len(key) > 2 and key.isalpha() and not key.endswith("s")]
    return *keys, *(re.sub("(?<=[^aeiou])y$", "ie", noun) + "s" for noun in nouns)


@cache
def pattern_of(phrase: str) -> str:
    """A pattern for `Sentence.find`. The words on each side of a gap are a group."""
    runs = (
        " ?".join(f"(?:{'|'.join(map(re.escape, _forms(place)))})" for place in run.split())
        for run in phrase.split("...")
    )
    return f"{_GAP} ".join(f"(?P<run{n}>{run})" for n, run in enumerate(runs))


def any_of(phrases: Iterable[str]) -> str:
    """One pattern, without groups, for any of `phrases`, the longest first."""
    ordered = sorted(phrases, key=lambda phrase: -len(phrase.split()))
    either = "|".join(map(pattern_of, ordered)) or "(?!)"
    return "(?:" + re.sub(r"\(\?P<run\d+>", "(?:", either) + ")"


class Vocabulary:
    """The words that a set of workflows gives meaning to."""

    def __init__(self, wordings: Iterable[Wording]) -> None:
        naming: list[str] = []
        other: list[str] = []
        for wording in wordings:
            naming += wording.phrases + wording.qualifiers
            other += wording.hints + wording.lookalikes
            other += wording.covers
            other += (phrase for each in wording.settings for phrase in each.phrases + each.under)
        self.terms = {word for word in self._words(naming) - PLAIN if word[:1].isalnum()}
        self.known = self.terms | self._words(other) | PLAIN | MEANINGFUL | TECHNICAL

    @staticmethod
    def _words(phrases: list[str]) -> set[str]:
        return {form for phrase in phrases for place in phrase.split() for form in _forms(place)}

    def mend(self, sentence: Sentence) -> None:
        """Respell each long unknown word that is one slip away from a single known word."""
        targets = [word for word in self.known if len(word) >= _SHORTEST_MENDED]
        for index, key in enumerate(sentence.keys):
            if len(key) < _SHORTEST_MENDED or not key.isalpha() or key in self.known:
                continue
            near = [
                word
                for word, _, _ in process.extract(key, targets, scorer=OSA.distance, score_cutoff=1)
                if word[0] == key[0]
                and (
                    len(key) >= _SHORTEST_WITH_WRONG_LETTER
                    or len(word) != len(key)
                    or sorted(word) == sorted(key)
                )
            ]
            if len({word.removesuffix("s") for word in near}) == 1:
                sentence.keys[index] = min(near)

"""Lists of names to keep or to leave out: "only stations A and B", "drop MT07"."""

import re
from collections.abc import Sequence

from geonb.agents.requests.negation import denial
from geonb.agents.requests.phrases import Vocabulary, any_of
from geonb.agents.requests.sentence import QUOTED, Sentence, UnclearError
from geonb.agents.requests.settings import ANY_UNIT
from geonb.workflow.wording import SettingWording

_ONLY = (
    "(?:only|just|(?:restrict|restricted|limit|limited)(?: it)? to)(?: (?:use|keep|for|on|the))*"
)
_DROP_THEM = (
    r"(?:\S+ ){0,5}(?:(?:drop|skip|exclude|remove|ignore|omit) (?:it|them|both)"
    r"|leave (?:it|them|both) out)"
)
_REMARK = "is|are|was|were|has|have|looks?|seems?|back|too|as well"


class _Lists:
    """Finds lists of names in one sentence."""

    def __init__(self, sentence: Sentence, vocabulary: Vocabulary, quantities: str) -> None:
        self.sentence, self.vocabulary, self.quantities = sentence, vocabulary, quantities

    def _name(self, index: int, *, introduced: bool) -> range | None:
        sentence = self.sentence
        key = sentence.key(index)
        if key == QUOTED and introduced:
            return range(index, index + 1)
        if not re.match(r"[\w#]", key) or index in sentence.used:
            return None
        span = sentence.whole_word(index)
        word = sentence.quote(span)
        if key[0] == "#" and sentence.after(index + 1, self.quantities):
            return None
        if self.vocabulary.terms.issuperset(sentence.keys[index : span.stop]):
            return None
        if re.search(r"\d", word):
            return span if introduced or word[0].isalpha() else None
        is_unknown = key.isalpha() and key not in self.vocabulary.known
        stands_alone = word.isupper() or sentence.ends_clause(span.stop)
        return span if introduced and stands_alone and (is_unknown or len(word) == 1) else None

    def at(self, index: int, *, introduced: bool) -> list[range]:
        """The names listed from `index` on. Unless a noun `introduced` them, each has a digit."""
        spans: list[range] = []
        while span := self._name(index, introduced=introduced):
            spans.append(span)
            index = (self.sentence.after(span.stop, ", and|,|and|or|nor|/") or span).stop
            # After S1, a plain word starts another clause.
            first = self.sentence.quote(spans[0])
            if first[0].isalpha() and first[-1].isdigit():
                introduced = self.sentence.key(index) == QUOTED
        return spans


def read_names(
    sentence: Sentence, settings: Sequence[SettingWording], vocabulary: Vocabulary
) -> list[tuple[str, list[str], list[int]]]:
    """Each list's setting, its names, and the tokens that say so, which are hidden."""
    counted = any_of(p for setting in settings if setting.kind == "count" for p in setting.phrases)
    lists = _Lists(sentence, vocabulary, f"{ANY_UNIT}|{counted}")
    found = []
    for setting in (setting for setting in settings if setting.kind == "names"):
        nouns = {
            m.span.start: m.span for m in sentence.find(f"{any_of(setting.phrases)}(?: [:=])?")
        }
        for index in range(len(sentence.keys)):
            noun = nouns.get(index)
            if not (spans := lists.at(noun.stop if noun else index, introduced=bool(noun))):
                continue
            span = range(index, spans[-1].stop)
            denied = denial(sentence, span, of_data=True, filler="bad|noisy|dead|two")
            denied = denied or list(sentence.after(span.stop, _DROP_THEM) or ())
            only = sentence.before(index, _ONLY) or sentence.after(span.stop, "only|alone")
            # Uncued, "station 7" selects it only as the thing to work on.
            remark = sentence.after(span.stop, _REMARK) or sentence.before(
                index, "keep|keeping|include|including|add|restore|especially|near|at|like|with"
            )
            if not (denied or only or (noun and not remark)):
                continue
            if sentence.after(span.stop, r"(?:to|through|thru|-) \S*\d\S*"):
                raise UnclearError(
                    f"Which names run on from “{sentence.quote(span)}”? List each one."
                )
            names = [name for span in spans for name in sentence.quote(span).split(",")]
            indices = [*span, *denied, *(only or ())]
            found.append((setting.opposite if denied else setting.name, names, indices))
            sentence.take(indices)
    return found

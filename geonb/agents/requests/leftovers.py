"""The parts of a request that look meaningful, but were not used."""

import re
from collections.abc import Callable, Iterable

from geonb.agents.requests.choice import Evidence
from geonb.agents.requests.english import PLAIN
from geonb.agents.requests.mentions import is_past_work
from geonb.agents.requests.sentence import PATH, QUOTED, Sentence

_APPROVAL = re.compile(r"approv|confirm|\bask", re.I)
_NAME = re.compile(r"[^\W\d]-?\d")
_WEIGHTY = re.compile(
    r"%|\S[/\\]\S|\d ?(?:k?m|m?s|k?hz|deg\w*|°)(?!\w)"
    r"|\b(?:te|tm|z?xy|z?yx|floors?|resistivity|rho|phases?"
    r"|not|without|except|drop\w*|reject\w*|exclud\w*|remov\w*|omit\w*|mask\w*)\b",
    re.I,
)


def use_mentions(sentence: Sentence, evidence: Evidence, workflow: str) -> None:
    """Mark as understood each mention that the chosen workflow honours."""
    own = {workflow, evidence.general(workflow)}
    chain = own.union(evidence.wordings[workflow].includes)
    past = {evidence.general(m.workflow) for m in evidence.mentions if is_past_work(sentence, m)}
    for mention in evidence.mentions:
        if mention.role == "hints":
            honoured = mention.workflow in own and mention.mood == "asked"
        else:
            honoured = (
                mention.mood == "denied"
                or mention.workflow in chain
                or evidence.general(mention.workflow) in past - own
            )
        if honoured:
            sentence.used.update(mention.words)


def leftovers(sentence: Sentence) -> list[str]:
    """The unused fragments that hold more than everyday words, as they were typed."""
    fragments: list[range] = []
    for index, key in enumerate(sentence.keys):
        if index in sentence.used or key in PLAIN or not re.search(r"[\w%]", key):
            continue
        is_path = key in (PATH, QUOTED)
        span = range(index, index + 1) if is_path else sentence.whole_word(index)
        if sentence.after(span.stop, "run"):  # "dry run"
            span = range(index, span.stop + 1)
        last = fragments[-1] if fragments else None
        if last and last.stop >= index and not is_path and sentence.key(last[-1]) != PATH:
            span = range(fragments.pop().start, max(span.stop, last.stop))
        fragments.append(span)
    texts = []
    for span in fragments:
        start = sentence.tokens[span.start].start
        attached = sentence.text[len(sentence.text[:start].rstrip("-$")) : start]  # --flag, $5
        texts.append(attached + sentence.quote(span))
    return list(dict.fromkeys(text for text in texts if text.lower() not in ("e.g", "i.e")))


def weighty(fragments: Iterable[str], is_source: Callable[[str], bool], *, band: bool) -> list[str]:
    """The leftovers that would have changed the numbers: data, a quantity, a mode or a denial.

    Beside a `band`, so would a name, since the band may be meant for that station alone.
    """
    return [
        text
        for text in fragments
        if not _APPROVAL.search(text)
        and (_WEIGHTY.search(text) or is_source(text) or (band and _NAME.search(text)))
    ]

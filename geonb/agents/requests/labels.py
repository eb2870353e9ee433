"""Settings whose value is one name: "line L18", "EPSG:32649"."""

import re
from collections.abc import Sequence

from geonb.agents.requests.names import NameList
from geonb.agents.requests.negation import denial
from geonb.agents.requests.phrases import Vocabulary, any_of
from geonb.agents.requests.quantities import ANY_UNIT
from geonb.agents.requests.sentence import NUMBER, QUOTED, Sentence, UnclearError
from geonb.workflow.wording import SettingWording


def read_labels(
    sentence: Sentence, settings: Sequence[SettingWording], vocabulary: Vocabulary
) -> list[NameList]:
    """Take each label, as a list of one name. A code keeps the words that introduce it."""
    counted = any_of(p for setting in settings if setting.kind == "count" for p in setting.phrases)
    found: dict[str, NameList] = {}
    for setting in (each for each in settings if each.kind in ("label", "code")):
        for match in sentence.find(f"{any_of(setting.phrases)}(?: (?:[:=]|number))?"):
            index, key = match.span.stop, sentence.key(match.span.stop)
            if not re.match(rf"[\w#]|{QUOTED}", key) or key in vocabulary.terms:
                continue
            span = range(index, index + 1) if key == QUOTED else sentence.whole_word(index)
            name = sentence.quote(span)
            if setting.kind == "code":
                span = range(index, (sentence.after(span.stop, "north|south") or span).stop)
                name = sentence.quote(range(match.span.start, span.stop))
            elif sentence.after(index, f"{NUMBER} (?:(?:to|-) {NUMBER} )?(?:{ANY_UNIT}|{counted})"):
                continue
            elif key[0] == "#" and name.isalpha():  # "line two"
                name = f"{sentence.number(index):g}"
            whole = range(match.span.start, span.stop)
            is_called = sentence.before(index, "called|named")
            is_name = key == QUOTED or is_called or re.search(r"[\d_]|^[A-HJ-Z]$", name)
            if not is_name or denial(sentence, whole, of_data=True):
                continue
            if (earlier := found.get(setting.name)) and earlier.names != [name]:
                raise UnclearError(f"Which do you want: “{earlier.names[0]}” or “{name}”?")
            found[setting.name] = NameList(setting.name, [name], list(whole))
            sentence.take(whole)
    return list(found.values())


def only_describes(label: str, data_path: str | None) -> bool:
    """Whether a label repeats the data's own name, as in "line 18 in data/L18"."""
    name = re.split(r"[/\\]", (data_path or "").rstrip("/\\"))[-1]
    own = re.escape(re.sub(r"^[lL]?0*(?=\d)", "", label))
    return bool(re.match(rf"(?:l|line|p|profile)?[-_ ]?0*{own}(?![\d])", name, re.IGNORECASE))

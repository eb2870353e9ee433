"""A setting that joins parts with a plus: "TE only", "TM and tipper", "without the tipper"."""

from collections.abc import Sequence

from geonb.agents.requests.negation import denial
from geonb.agents.requests.phrases import any_of
from geonb.agents.requests.sentence import Sentence, UnclearError
from geonb.workflow.wording import SettingWording

_ADDING = "(?:with|include|including|add|adding|plus|also|and)(?: (?:the|in|use|fit|invert))*"
_JOINT = "joint|jointly|together|simultaneous|simultaneously|combined"
_ALONE = "(?:data )?(?:only|alone)"


def read_parts(sentence: Sentence, settings: Sequence[SettingWording]) -> dict[str, object]:
    values: dict[str, object] = {}
    for extra in (setting for setting in settings if setting.kind == "extra"):
        parts = [s for s in settings if s.name == extra.name and s.kind in ("part", "extra")]
        found = [(m.span, part) for part in parts for m in sentence.find(any_of(part.phrases))]
        asked: set[str] = set()
        denied: set[str] = set()
        adds, denied_until = False, -9
        for span, part in sorted(found, key=lambda pair: pair[0].start):
            words = denial(sentence, span, of_data=True)
            joined = sentence.before(span.start, "(?:and|or|nor|/)(?: the)?")
            if words or (joined and joined.start == denied_until):
                denied.update(part.value.split("+"))
                denied_until = span.stop
            else:
                asked.update(part.value.split("+"))
                cue = sentence.before(span.start, _ADDING) or sentence.after(
                    span.stop, "too|as well"
                )
                adds = bool(cue) and not sentence.after(span.stop, _ALONE)
                words = list(cue or ())
            joint = sentence.before(span.start, _JOINT) or sentence.after(span.stop, _JOINT)
            sentence.take([*span, *words, *(joint or ())])
        if not found:
            continue
        if not asked or (asked == {extra.value} and adds):
            asked |= set(extra.opposite.split("+")) - denied
        if not asked or asked & denied:
            raise UnclearError(f"Which {extra.name} do you want? Name what to keep.")
        order = dict.fromkeys(name for part in parts for name in part.value.split("+"))
        values[extra.name] = "+".join(name for name in order if name in asked)
    return values

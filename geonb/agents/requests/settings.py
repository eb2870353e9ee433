"""The values of declared settings: quantities, choices and files."""

from collections.abc import Sequence
from typing import Any

from geonb.agents.requests.negation import denial
from geonb.agents.requests.parts import read_parts
from geonb.agents.requests.phrases import any_of
from geonb.agents.requests.quantities import ENDS, QUANTITIES, numbers_of, patterns
from geonb.agents.requests.sentence import NUMBER, PATH, QUOTED, Match, Sentence, UnclearError
from geonb.workflow.wording import SettingWording, Wording

_AT_MOST = "(?:no|not) more than|stop (?:at|after)|cap(?: it)?(?: at)?"
_UPSIDE_DOWN = {"under", "below", "beneath", "underneath", "in", "within", "inside"}
_UPSIDE_DOWN |= {"covered", "overlain", "topped", "capped"}
_LOWEST = "basement|bedrock|half ?space"
_MOST_VALUES = 40


def _matches(
    sentence: Sentence, settings: Sequence[SettingWording], kinds: Sequence[str]
) -> list[tuple[Match, SettingWording]]:
    return [
        (match, setting)
        for setting in settings
        if setting.kind in kinds and (setting.bare or sentence.find(any_of(setting.phrases)))
        for pattern in (
            patterns(setting, settings) if setting.kind in QUANTITIES else [any_of(setting.phrases)]
        )
        for match in sentence.find(pattern)
    ]


def spoken_for(sentence: Sentence, wording: Wording) -> set[int]:
    """The tokens that a workflow would take as its settings, or as what it does anyway."""
    stated = _matches(sentence, wording.settings, (*QUANTITIES, "choice", "part", "extra"))
    matches = [match for match, _ in stated] + sentence.find(any_of(wording.covers))
    return {index for match in matches for index in match.span}


def read_values(sentence: Sentence, settings: Sequence[SettingWording]) -> dict[str, object]:
    """The quantities and choices that the request states."""
    values: dict[str, Any] = {}
    taken: list[tuple[range, SettingWording]] = []
    refused: dict[int, str] = {}
    for _ in range(_MOST_VALUES):
        if not (matches := _matches(sentence, settings, (*QUANTITIES, "choice"))):
            break
        # From the left, "30 layers 20 iterations" and "layers 30 iterations 20" both pair rightly.
        match, setting = min(matches, key=lambda pair: (pair[0].span[0], -len(pair[0].span)))
        span, denied = match.span, denial(sentence, match.span)
        if sentence.before(span.start, _AT_MOST):  # "stop at RMS 1.2" denies nothing
            denied = []
        if denied and not setting.opposite:
            refused |= {index: sentence.keys[index] for index in span}
            sentence.keys[span.start : span.stop] = ["<denied>"] * len(span)
            continue
        _check_is_for_all_data(sentence, span, setting, settings)
        earlier = [where for where, each in taken if each.name == setting.name]
        value = setting.opposite if denied else _value(sentence, setting, match)
        values[setting.name] = _merged(sentence, setting, values, value, [*earlier, span])
        taken.append((span, setting))
        sentence.take([*span, *denied, *(sentence.before(span.start, _AT_MOST) or ())])
    parts = read_parts(sentence, settings)
    for index, key in refused.items():
        sentence.keys[index] = key
    for span, setting in taken:
        _take_repeats(sentence, span, setting)
    for setting in (each for each in settings if each.kind == "tally"):
        for match in sentence.find(f"{NUMBER} {any_of(setting.phrases)}"):
            if sentence.number(match.span.start) == len(values.get(setting.name, ())):
                sentence.take(match.span)
    return values | parts


def _check_is_for_all_data(
    sentence: Sentence, span: range, setting: SettingWording, settings: Sequence[SettingWording]
) -> None:
    """ "A 20% floor on TE" asks for a floor of that mode's own, not for that mode alone."""
    if not (setting.kind == "fraction" or setting.under) or setting.kind == "choice":
        return
    part = any_of(p for each in settings if each.kind == "part" for p in each.phrases)
    part = f"(?:{part}|z?xy|z?yx)"
    # A bracket narrows it too: "a floor of 5% (phase)".
    narrower = any_of(p for each in settings if each.under for p in each.phrases)
    after = rf"(?:on|for|in)(?: the)? {part}(?! (?:and|/) {part})|\( (?:{part}|{narrower}) \)"
    opens_with_name = not sentence.key(span.start).startswith("#")
    if narrowed := sentence.after(span.stop, after) or (
        opens_with_name and sentence.before(span.start, f"(?<!and )(?<!/ ){part}")
    ):
        said = sentence.quote(range(min(span.start, narrowed.start), max(span.stop, narrowed.stop)))
        raise UnclearError(
            f"Is “{said}” for that part of the data alone? A floor is for all the data, or for "
            "resistivity, phase or the tipper: “phase floor 2°”. Put a comma between two settings."
        )


def _value(sentence: Sentence, setting: SettingWording, match: Match) -> object:
    if setting.kind == "choice":
        return setting.value
    numbers = numbers_of(sentence, setting, match)
    if setting.kind in ("least", "most"):
        return [numbers[0], None] if setting.kind == "least" else [None, numbers[0]]
    return numbers if len(numbers) > 1 or setting.many == "in order" else numbers[0]


def _merged(
    sentence: Sentence, setting: SettingWording, values: dict[str, Any], new: Any, said: list[range]
) -> object:
    """The value, once the request has stated the setting a second time."""
    if setting.name not in values:
        return new
    old, (first, second) = values[setting.name], map(sentence.quote, said[-2:])
    if setting.many == "in order":
        between = sentence.keys[said[-2].stop : said[-1].start]
        if _UPSIDE_DOWN.intersection(between) or sentence.after(said[-2].stop, _LOWEST):
            raise UnclearError(f"Is “{first}” above “{second}”? List the layers from the top down.")
        return old + new
    if setting.kind in ENDS and all(None in ends for ends in zip(old, new, strict=True)):
        return [a if b is None else b for a, b in zip(old, new, strict=True)]
    if old != new:
        raise UnclearError(f"Which do you want: “{first}” or “{second}”?")
    return new


def _take_repeats(sentence: Sentence, span: range, setting: SettingWording) -> None:
    """Take a second name beside the value, as in "start from a 100 ohm-m half-space"."""
    name = any_of(setting.phrases + setting.under)
    sentence.take(sentence.after(span.stop, f"(?:(?:for|as|the|an?) )*{name}") or ())
    sentence.take(sentence.before(span.start, f"{name}(?: (?:with|of|an?|the|:))*") or ())


def read_defaults(sentence: Sentence, settings: Sequence[SettingWording]) -> tuple[str, ...]:
    """The settings that are to be left unset: "the default error floor"."""
    found = [
        (match.span, setting.name)
        for setting in settings
        if setting.kind in QUANTITIES
        for match in sentence.find(
            f"(?:default|standard|usual|automatic|auto) {any_of(setting.phrases)}"
            f"(?: {any_of(setting.under)})?"
        )
        if not denial(sentence, match.span)
    ]
    sentence.take(index for span, _ in found for index in span)
    return tuple(dict.fromkeys(name for _, name in found))


def read_files(sentence: Sentence, settings: Sequence[SettingWording]) -> dict[str, object]:
    """The files that the request gives as settings, so that none is taken for the data."""
    files: dict[str, object] = {}
    path = f"(?P<path>{PATH}|{QUOTED})"
    for setting in settings:
        if setting.kind != "path":
            continue
        name = any_of(setting.phrases)
        for pattern in (
            f"{name}(?: (?:in|from|at|is|are|=|:|saved|listed)){{0,2}} {path}",
            f"{path} (?:as|for)(?: the| my)? {name}",
            f"(?:with|using|apply|applying|use) {path}",
        ):
            for match in sentence.find(pattern):
                file = sentence.quote(match.groups["path"])
                # Without the setting's name in the sentence, the file's own name must hold it.
                named = name in pattern or Sentence.of(file.replace("\\", "/").split("/")[-1]).find(
                    name
                )
                if named and setting.name not in files and not denial(sentence, match.span):
                    files[setting.name] = file
                    sentence.take(match.groups["path"])
                    sentence.used.update(match.span)  # "shift factors" may name the job too
    return files

"""The values of declared settings: quantities, choices and files."""

import math
from collections.abc import Sequence

from geonb.agents.requests.bands import UNIT
from geonb.agents.requests.negation import denial
from geonb.agents.requests.phrases import any_of
from geonb.agents.requests.sentence import NUMBER, PATH, QUOTED, Match, Sentence, UnclearError
from geonb.workflow.wording import SettingWording

_METRES = dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0)
_METRES |= dict.fromkeys(("km", "kilometre", "kilometres", "kilometer", "kilometers"), 1e3)
_METRES |= {"ft": 0.3048, "feet": 0.3048}
_PERCENT = "%|per cent|pc"
_UNITS = {"fraction": _PERCENT, "length": "|".join(_METRES)}
ANY_UNIT = f"{UNIT}|{_PERCENT}|{_UNITS['length']}|deg|degrees?|°|ohms?"
_LINK = (
    "of|to|at|=|:|is|be|should|set|about|around|~|max|maximum|target|limit|limited|capped|count"
    "|weight|factor|up|down|below|under|<|most|raised|lowered"
)
_AT_MOST = "(?:no|not) more than|stop (?:at|after)|cap(?: it)?(?: at)?"


def _patterns(setting: SettingWording) -> list[str]:
    name = any_of(setting.phrases)
    if setting.kind == "choice":
        return [name]
    unit = _UNITS.get(setting.kind, "(?!)")
    value = f"(?P<value>{NUMBER})(?: (?P<unit>{unit})|(?! (?:{ANY_UNIT})(?!\\S)))"
    old = f"(?: from {NUMBER}(?: (?:{unit}))? to)?"
    # Ahead of its name, a whole number is a count or belongs to something else: "line 3 floor 5%".
    stray = "" if setting.kind == "count" else f"(?!{NUMBER} {name} (?:(?:{_LINK}) )?{NUMBER})"
    return [
        f"{name}(?: (?:{_LINK})){{0,3}}{old} {value}",
        f"{stray}{value}(?: (?:as|the|for|max|maximum|target|of|in)){{0,2}} {name}",
    ]


def _value(sentence: Sentence, setting: SettingWording, match: Match) -> object:
    if setting.kind == "choice":
        return setting.value
    said = sentence.quote(match.span)
    number, unit = sentence.number(match.groups["value"].start), match.groups.get("unit")
    if not 0 <= number < math.inf:
        raise UnclearError(f"“{said}” needs one positive number. Which do you want?")
    if other := sentence.after(match.span.stop, f"(?:or|-|to) {NUMBER}") or sentence.before(
        match.span.start, f"{NUMBER}(?: (?:{ANY_UNIT}))? (?:or|-)"
    ):
        both = range(min(other.start, match.span.start), max(other.stop, match.span.stop))
        raise UnclearError(f"“{sentence.quote(both)}” gives two values. Which one do you want?")
    match setting.kind:
        case "fraction" if unit:
            return float(f"{number / 100:.12g}")
        case "fraction" if number >= 0.5:
            raise UnclearError(
                f"Does “{said}” mean {number:g}%? Write {number:g}% or {number / 100:g}."
            )
        case "length" if unit:
            return number * _METRES[sentence.key(unit.start)]
        case "length":
            raise UnclearError(f"Is “{said}” in metres or kilometres? Add m or km.")
        case "count" if number.is_integer():
            return int(number)
        case "count":
            raise UnclearError(f"“{said}” needs a whole number. Which do you want?")
    return number


def read_values(sentence: Sentence, settings: Sequence[SettingWording]) -> dict[str, object]:
    """The quantities and choices that the request states."""
    matches = [
        (match, setting)
        for setting in settings
        if setting.kind not in ("path", "names")
        for pattern in _patterns(setting)
        for match in sentence.find(pattern)
    ]
    values: dict[str, object] = {}
    said: dict[str, str] = {}
    seen: set[int] = set()
    # From the left, "30 layers 20 iterations" and "layers 30 iterations 20" both pair up rightly.
    for match, setting in sorted(matches, key=lambda pair: (pair[0].span[0], -len(pair[0].span))):
        if not seen.isdisjoint(match.span):
            continue
        seen.update(match.span)
        if denial(sentence, match.span):
            continue
        value, words = _value(sentence, setting, match), sentence.quote(match.span)
        if values.setdefault(setting.name, value) != value:
            raise UnclearError(f"Which do you want: “{said[setting.name]}” or “{words}”?")
        said[setting.name] = words
        sentence.take([*match.span, *(sentence.before(match.span.start, _AT_MOST) or ())])
    return values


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
                    sentence.take(match.span)
    return files

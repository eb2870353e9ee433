"""Numbers with units, alone or in lists, as the values of settings."""

import math
import re
from collections.abc import Sequence

from geonb.agents.requests.bands import SECONDS, UNIT
from geonb.agents.requests.phrases import any_of
from geonb.agents.requests.sentence import NUMBER, Match, Sentence, UnclearError
from geonb.workflow.wording import SettingWording

ENDS = ("range", "least", "most")
QUANTITIES: tuple[str, ...] = (
    "fraction",
    "count",
    "number",
    "length",
    "angle",
    "resistivity",
    "ordinal",
    *ENDS,
)
QUANTITIES += ("duration", "velocity")

METRES = dict.fromkeys(("m", "metre", "metres", "meter", "meters"), 1.0)
METRES |= dict.fromkeys(("km", "kilometre", "kilometres", "kilometer", "kilometers"), 1e3)
METRES |= {"cm": 0.01, "ft": 0.3048, "feet": 0.3048}
SPEEDS = {f"{length} / s": METRES[length] for length in ("m", "km", "ft")} | {"mps": 1.0}
_PERCENT, _DEGREES = "%|per cent|pc", "(?:degrees?|degs?|°|º)"
OHM_METRES = r"(?:ohms?|ω)(?: (?:[.·/-] )?(?:m|met(?:re|er)s?)(?!\S))?|ohmm|ωm"
_WESTWARD = "(?:anti|counter) ?clockwise|ccw|w(?:est)? of n(?:orth)?"
_TURN = f"(?:{_WESTWARD}|clockwise|cw|e(?:ast)? of n(?:orth)?)(?: from north)?|from north"
_UNITS = {
    "fraction": _PERCENT,
    "length": "|".join(METRES),
    "duration": "|".join(SECONDS),
    "velocity": "|".join(SPEEDS),
    "angle": f"{_DEGREES} (?:{_TURN})|{_DEGREES}|{_TURN}|{_PERCENT}",  # the last gets a question
    "number": r": #1\.0",
} | dict.fromkeys(("resistivity", *ENDS), OHM_METRES)
# No setting takes these, so a number that has one must not pass for one without a unit.
_FOREIGN = r"[µμudm]s|(?:micro|milli)?(?:siemens|mhos?)|[µμum]mhos?|m?g / l|pp[mt]|psu"
_FOREIGN += r"|(?:k|kilo)(?:ohms?|ohmm|ωm?)?"
ANY_UNIT = f"{UNIT}|{_PERCENT}|{_UNITS['length']}|{_DEGREES}|ohms?|ohmm|ωm?|{_FOREIGN}"
_BEARING = rf"n(?:\d+| {NUMBER})(?: {_DEGREES})? ?[ew]"
_COMPASS = {
    "north ?east(?: south ?west)?|ne(?: sw)?|sw ne": 45.0,
    "north ?west(?: south ?east)?|nw(?: se)?|se nw": -45.0,
    "north south|n s|ns|(?:(?:geographic|true|due) )?north": 0.0,
    "east west|west east|e w|ew|(?:due )?east": 90.0,
}
_ORDINALS = {"other": 2, "second": 2, "third": 3, "fourth": 4, "fifth": 5, "sixth": 6}
_ORDINALS |= {"seventh": 7, "eighth": 8, "ninth": 9, "tenth": 10}
_LINK = (
    "of|to|at|=|:|is|be|should|set|about|around|~|max|maximum|target|limit|limited|capped|count"
    "|weights?|factors?|up|down|below|under|<|most|raised|lowered|by|values?|an?|uniform"
    "|homogeneous|angles?|directions?|fixed|parameters?"
)
_LINKS = f"(?: (?:{_LINK})){{0,3}}"
_BEFORE_NAME = "(?: (?:as|the|for|max|maximum|target|of|in|wide|uniform|homogeneous)){0,2}"
_ON = "(?:on|in|for)(?: the)?"
_AND = "(?:, and|,|and|/|vs|versus)"
_CHANGE = r"(?:change|raise|lower|increase|reduce|decrease|bump|drop|move|switch)(?: \w+){0,2}"


def _item(kind: str, *, needs_unit: bool = False) -> str:
    no_unit = "(?!)" if needs_unit else f"(?! (?:{ANY_UNIT})(?!\\S))"
    item = f"{NUMBER}(?!\\S)(?:(?> (?:{_UNITS.get(kind, '(?!)')})(?!\\S))|{no_unit})"
    if kind != "angle":
        return item
    # With no name beside it, "north" is as likely to say which line.
    compass = "(?!)" if needs_unit else f"(?:{'|'.join(_COMPASS)})(?!\\S)"
    return f"(?:{_BEARING}|{compass}|(?:minus |- )?{item})"


def _values(setting: SettingWording, others: Sequence[SettingWording], *, with_unit: bool) -> str:
    item, last = _item(setting.kind), _item(setting.kind, needs_unit=with_unit)
    if setting.kind == "range":
        return rf"(?:(?:between|from|above|\[|\() )?{item} (?:to|-|and below|and|,) {last}"
    if not setting.many:
        return last
    # In "smoothing 10, 30 layers", the second number is another setting's.
    rivals = any_of(
        phrase
        for other in others
        if other.name != setting.name
        and other.kind in (setting.kind, "count", "number", "fraction")
        for phrase in other.phrases
    )
    own = f"(?!{_BEFORE_NAME} (?:{rivals}|stations|sites)(?!\\S)(?!{_LINKS} {NUMBER}))"
    unit = f"(?: (?:{_UNITS.get(setting.kind, '(?!)')})(?!\\S))" + "?" * (not with_unit)
    bracketed = rf"[\[(] {item}(?: , {item}){{0,20}} [\])]{unit}"
    return f"(?:{bracketed}|{item} {_AND} (?:{item}{own} {_AND} ){{0,20}}{last}{own}|{last})"


def patterns(setting: SettingWording, others: Sequence[SettingWording]) -> list[str]:
    """The ways of stating it. Each has its numbers in the group `value`."""
    name, item = any_of(setting.phrases), _item(setting.kind)
    if setting.kind == "ordinal":
        nth = f"{'|'.join(_ORDINALS)}|{NUMBER}(?: (?:nd|rd|th))?"
        return [
            f"(?:every|one in|#1\\.0 in) (?P<value>{nth})(?: {name}|(?! \\w))",
            f"by(?: a)?(?: factor)?(?: of)? (?P<value>{item})(?! \\w)",
        ]
    loosely_named = (setting.kind, setting.many) == ("length", "in order")  # "500 m of …"
    value = f"(?P<value>{_values(setting, others, with_unit=loosely_named)})"
    found = [f"(?P<value>{_values(setting, others, with_unit=True)})"] if setting.bare else []
    if setting.counts:
        counted = f"{value} {any_of(setting.counts)}"
        found += [rf"{counted}(?=(?: \w+){{0,2}} {name})", f"{name}{_LINKS}(?: over)? {counted}"]
    if setting.under:
        under = any_of(setting.under)
        # "Phase" in "floor 5%, phase floor 2°" has a value of its own, as has "5% floor" after it.
        named = f"{name}(?!(?: {under})?{_LINKS} {item})"
        return [
            f"{under}(?: {_ON}|{_LINKS}) {name}{_LINKS} {value}",
            f"{name} {under}{_LINKS} {value}",
            f"{name}{_LINKS} {value}(?! {under}(?!\\S)(?!{_LINKS} {NUMBER}))",
            f"(?:{under}{_LINKS} )?{value}(?:(?: {under})? {_ON})? {named}(?: {under})?",
        ]
    old = f"(?P<old> from {item} to)?" if setting.kind != "range" else ""
    # Ahead of its name, a whole number is a count or belongs to something else: "line 3 floor 5%".
    stray = "" if setting.kind == "count" else f"(?!{NUMBER} {name} (?:(?:{_LINK}) )?{NUMBER})"
    return [*found, f"{name}{_LINKS}{old} {value}", f"{stray}{value}{_BEFORE_NAME} {name}"]


def numbers_of(sentence: Sentence, setting: SettingWording, match: Match) -> list[float]:
    """The numbers that a match of `patterns` gives, in the setting's own unit."""
    span, said = match.groups["value"], sentence.quote(match.span)
    if setting.kind == "ordinal" and sentence.key(span.start) in _ORDINALS:
        return [_ORDINALS[sentence.key(span.start)]]
    _check_is_one_choice(sentence, setting, match)
    items: list[tuple[float, str]] = []
    index = span.start
    while index < span.stop:
        if item := sentence.after(index, _item(setting.kind)):
            items += _read_item(sentence, setting, item)
        index = item.stop if item else index + 1
    # In "25, 50 and 100 m", the last unit serves for all.
    closing = sentence.before(span.stop, rf"[\])] (?:{_UNITS.get(setting.kind, '(?!)')})")
    last = " ".join(sentence.keys[closing.start + 1 : span.stop]) if closing else items[-1][1]
    numbers = [_converted(setting, n, unit or last, said) for n, unit in items]
    if setting.kind == "range" and numbers[0] >= numbers[1]:
        raise UnclearError(f"“{said}” should rise. Which are the least and the greatest?")
    return numbers


def _check_is_one_choice(sentence: Sentence, setting: SettingWording, match: Match) -> None:
    start, stop = match.span.start, match.span.stop
    other = sentence.after(stop, f"(?:or|-|to) {NUMBER}") or sentence.before(
        start, f"{NUMBER}(?: (?:{ANY_UNIT}))? (?:or|-)"
    )
    if setting.many and "old" in match.groups and not sentence.before(start, _CHANGE):
        other = match.span
    if other:
        both = sentence.quote(range(min(other.start, start), max(other.stop, stop)))
        how = " To compare several, list them with commas." * (setting.many == "to compare")
        raise UnclearError(f"“{both}” gives two values. Which one do you want?{how}")


def _read_item(sentence: Sentence, setting: SettingWording, item: range) -> list[tuple[float, str]]:
    words, said = " ".join(sentence.keys[item.start : item.stop]), sentence.quote(item)
    if re.fullmatch(_BEARING, words):
        return [(float(re.findall(r"[\d.]+", words)[0]) * (-1 if words[-1] == "w" else 1), "°")]
    for points, azimuth in _COMPASS.items():
        if re.fullmatch(points, words):
            return [(azimuth, "°")]
    at = next(index for index in item if sentence.key(index).startswith("#"))
    if said[0] in "-–—−" and said[1].isspace():
        raise UnclearError(f"Is “{said}” negative? Write the sign against the number, or omit it.")
    number, unit = sentence.number(at), " ".join(sentence.keys[at + 1 : item.stop])
    parts = sentence.quote(range(at, at + 1)).split(",")
    if setting.many and len(parts) > 1:
        if math.isnan(number):
            return [(float(part), unit) for part in parts]
        could_be_lengths = setting.kind != "length" or min(map(len, parts)) > 1
        if could_be_lengths and not any(re.fullmatch(r"0\d*", part) for part in parts):
            raise UnclearError(f"Is “{said}” one number or a list? Put a space after each comma.")
    return [(number if at == item.start else -number, unit)]


def _converted(setting: SettingWording, number: float, unit: str, said: str) -> float:
    if setting.kind == "angle" and math.isfinite(number):
        if re.fullmatch(_PERCENT, unit):
            raise UnclearError(f"How many degrees is “{said}”? A share of |Z| is an error floor.")
        return -number if re.search(_WESTWARD, unit) else number
    if not 0 <= number < math.inf:
        raise UnclearError(f"“{said}” needs one positive number. Which do you want?")
    match setting.kind:
        case "fraction" if unit:
            return float(f"{number / 100:.12g}")
        case "fraction" if number >= 0.5:
            raise UnclearError(
                f"Does “{said}” mean {number:g}%? Write {number:g}% or {number / 100:g}."
            )
        case "length" if unit:
            return number * METRES[unit]
        case "length":
            raise UnclearError(f"Is “{said}” in metres or kilometres? Add m or km.")
        case "duration" | "velocity" if unit:
            return float(f"{number * (SECONDS | SPEEDS)[unit]:.12g}")
        case "duration":
            raise UnclearError(f"Is “{said}” in seconds or milliseconds? Add s or ms.")
        case "velocity":
            raise UnclearError(f"Is “{said}” a velocity or a depth? Add m/s, km/s or m.")
        case "count" | "ordinal" if number.is_integer():
            return int(number)
        case "count" | "ordinal":
            raise UnclearError(f"“{said}” needs a whole number. Which do you want?")
    return number

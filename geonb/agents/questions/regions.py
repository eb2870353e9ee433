"""The region and the value that a question to a section names."""

import math
from dataclasses import dataclass, replace
from typing import Literal

from geonb.agents.requests.quantities import METRES, OHM_METRES, SPEEDS
from geonb.agents.requests.sentence import NUMBER, Match, Sentence, UnclearError
from geonb.display.lengths import in_feet

Axis = Literal["distance", "depth"]
_UNITS = METRES | {"foot": METRES["ft"], "kms": 1e3}
_UNITS |= dict.fromkeys(("yd", "yds", "yard", "yards"), 3 * METRES["ft"])
_UNITS |= dict.fromkeys(("mi", "mile", "miles"), 5280 * METRES["ft"])
_UNIT = "|".join(_UNITS)
_ABOUT = "(?:about|around|roughly|approx|approximately|some|near|say|~|ca)"
_LENGTH = (
    f"(?P<a>{NUMBER})(?: (?P<ua>{_UNIT}))?"
    f"(?: (?P<link>down to|up to|to|and|-|:|through|till|until|±|and / -)(?: {_ABOUT})?"
    f"(?: (?:x|z) =| km(?= {NUMBER}))? (?P<b>{NUMBER})(?: (?P<ub>{_UNIT}))?)?"
)
_LINE = "(?:line|profile|section|transect|traverse|spread)"
_GROUND = "(?:surface|ground(?: level| surface)?|lake ?bed|sea ?floor)"
_NAMES: dict[Axis, str] = {
    "distance": "x|distances?|chainages?|ch|positions?|offsets?|km|easting|horizontal(?:ly)?"
    "|lateral(?:ly)?",
    "depth": "z|depths?|vertical(?:ly)?",
}
_AFTER: dict[Axis, str] = {
    "distance": f"along(?: (?:the|this|my|our))?(?: {_LINE})?|across|in(?= [,?.]| and|$)"
    f"|(?:on|of|into|down|in) (?:the|this|my|our) {_LINE}|from the (?:start|first \\w+|origin)"
    f"(?: of the {_LINE})?|marks?",
    "depth": f"deep|down|bgl|bgs|underground|(?:below|beneath|under|from)(?: the)? {_GROUND}",
}
_BEFORE: dict[Axis, str] = {
    "distance": f"along(?: the)?(?: {_LINE})?",
    "depth": f"deeper|shallower|down|(?:below|beneath|under)(?: the)? {_GROUND}",
}
_LEADS = f"(?: (?:of|=|:|is|range|from|between|at|\\(|\\[|{_ABOUT})){{0,3}}"
_TOP = "top|upper|uppermost|shallowest|above|shallower than|(?:surface|ground)(?: down)? to"
_BELOW = "below|beneath|under|deeper than"
_SIZES: dict[Axis, str] = {"distance": "wide|long|broad", "depth": "thick|tall|high"}
_VALUES = {"resistivity": f"(?:(?P<kilo>k|kilo) ?)?(?:{OHM_METRES})", "velocity": "|".join(SPEEDS)}
_SIDES = {
    "below": "below|under|beneath|<|at most"
    "|(?:less|lower|smaller|slower|more conductive|less resistive) than",
    "above": "above|over|>|at least|exceeds?|exceeding|in excess of"
    "|(?:more|higher|greater|larger|faster|more resistive|less conductive) than",
}
_NOT = (
    "(?:not|no|never|cannot|(?:is|are|was|do|does|wo|would|ca|could)nt)"
    "(?: (?:be|go|get|fall|drop|rise))?"
)
_OR_SO = {"below": "or (?:less|lower|below|slower)", "above": "or (?:more|higher|above|faster)"}


@dataclass(frozen=True)
class Value:
    """In Ω·m or m/s. `quantity` is None if no unit was given."""

    quantity: str | None = None
    exactly: float | None = None
    below: float | None = None
    above: float | None = None


@dataclass(frozen=True)
class _Length:
    ends: tuple[float, float]  # m; infinite for "below 50 m"
    unit: str
    axis: Axis | None
    is_size: bool = False


def value_in(words: Sentence, *, bare: bool) -> Value | None:
    """With `bare`, "below 10" needs no unit, unless it is a length."""
    if words.find(f"{NUMBER} (?:(?:m|µ|μ|u)?s / c?m|(?:milli|micro)?(?:siemens|mhos?))"):
        raise UnclearError("What is that in Ω·m? I cannot take a conductivity.")
    found: dict[str, float] = {}
    quantities: set[str | None] = set()
    ways: list[tuple[str | None, str]] = [(q, f" (?P<unit>{u})") for q, u in _VALUES.items()]
    ways += [(None, f"(?! (?:{_UNIT}|deep|along|to|-|%)(?!\\S))")] * bare
    for quantity, unit in ways:
        second = f"(?: (?:{_VALUES[quantity].replace('?P<kilo>', '')}))?" if quantity else ""
        for match in words.find(f"between (?P<a>{NUMBER}){second} and (?P<b>{NUMBER}){unit}"):
            if quantity:
                if words.before(match.span.start, _NOT):
                    raise UnclearError("Below or above which value? Ask about one side at a time.")
                ends = sorted(_scaled(words, match, end) for end in "ab")
                found |= {"above": ends[0], "below": ends[1]}
                quantities.add(quantity)
                words.take(match.span)
        for match in words.find(f"(?P<a>{NUMBER}){unit}"):
            side = _side(words, match) or "exactly"
            if quantity or side != "exactly":
                if side in found:
                    raise UnclearError("Which value do you mean? Ask about one at a time.")
                found[side] = _scaled(words, match, "a")
                quantities.add(quantity)
                words.take(match.span)
    if any(not 0 < each < math.inf for each in found.values()):
        raise UnclearError("Which value do you mean? It must be positive.")
    return Value(next(iter(quantities - {None}), None), **found) if found else None


def spend_descriptions(words: Sentence, feature: str) -> None:
    """In "the 5 ohm-m conductor", the value only says which `feature` is meant."""
    for unit in _VALUES.values():
        value = f"(?P<said>{NUMBER}(?: (?:to|-) {NUMBER})? (?:{unit}))"
        for pattern in (
            f"(?:the|this|that)(?: \\w+)? {value} (?:{feature})",
            f"(?:the|this|that)(?: \\w+){{0,2}} (?:{feature}) (?:of|\\()(?: {_ABOUT})? {value}",
        ):
            words.take(index for match in words.find(pattern) for index in match.groups["said"])


def _scaled(words: Sentence, match: Match, end: str) -> float:
    unit = " ".join(words.key(index) for index in match.groups.get("unit", ()))
    factor = SPEEDS.get(unit, 1e3 if unit.startswith("k") else 1.0)
    return _rounded(words.number(match.groups[end].start) * factor)


def _side(words: Sentence, match: Match) -> str | None:
    for side, said in _SIDES.items():
        taken = words.before(match.span.start, f"(?:{said})(?: (?:=|the|{_ABOUT}))?")
        if taken := taken or words.after(match.span.stop, _OR_SO[side]):
            denial = words.before(min(taken.start, match.span.start), _NOT)
            words.take([*taken, *(denial or ())])
            return next(other for other in _SIDES if other != side) if denial else side
    return None


def _rounded(value: float) -> float:
    return float(f"{value:.10g}")


def spans_in(words: Sentence, spare: list[Axis]) -> dict[Axis, tuple[float, float]]:
    """Each axis's ends in m, which are equal for a point. Unnamed ones are `spare`, in turn."""
    if words.find("elevations?|altitude|m?asl|a?msl|m?aod|m?od|rl|sea level"):
        raise UnclearError("How deep is that below the ground? I cannot take an elevation.")
    if words.find("(?:from|of|before) the(?: (?!start)\\w+)? end|from the (?:right|last)"):
        raise UnclearError("Where is that along the line? Give distances from its start.")
    lengths = []
    while match := next(iter(words.find(_LENGTH)), None):
        lengths.append(_length(words, _trimmed(words, match)))
    units = {each.unit for each in lengths}
    if "" in units and (in_feet() or any(_UNITS.get(unit, 1) != 1 for unit in units)):
        raise UnclearError("In which unit is each length? Give m, km or ft after each.")
    places = [each for each in lengths if not each.is_size]
    free = [axis for axis in spare if axis not in {each.axis for each in places}]
    spans: dict[Axis, tuple[float, float]] = {}
    for each in places:
        if (axis := each.axis or (free.pop(0) if free else None)) is None or axis in spans:
            raise UnclearError(
                "Which region do you mean? Ask about one at a time, as in “400 to 600 m along the "
                "line, 50 to 120 m deep”."
            )
        spans[axis] = each.ends
    for size in (each for each in lengths if each.is_size):
        if not (size.axis and size.axis in spans and len(set(spans[size.axis])) == 1):
            raise UnclearError("Where does that region start and end?")
        middle, half = spans[size.axis][0], size.ends[1] / 2
        spans[size.axis] = max(middle - half, 0.0), middle + half
    if spans.get("depth", (0,))[0] < 0:
        raise UnclearError("How deep is that? Give depths below the ground, which are positive.")
    return spans


def _trimmed(words: Sentence, match: Match) -> Match:
    """In "at 500 m and 80 m deep", "and" joins two lengths, and not the ends of one."""
    groups = match.groups
    is_and = "link" in groups and len(groups["link"]) == 1 and words.key(groups["link"][0]) == "and"
    opens = words.before(match.span.start, r"(?:between|depths|distances|chainages)(?: \S+){0,2}")
    if not is_and or (opens and "<taken>" not in words.keys[opens.start : opens.stop]):
        return match
    own = {name: span for name, span in groups.items() if name in ("a", "ua")}
    return Match(range(match.span.start, groups["link"].start), own)


def _length(words: Sentence, match: Match) -> _Length:
    groups, (start, stop) = match.groups, (match.span.start, match.span.stop)
    units = [words.key(groups[name].start) for name in ("ua", "ub") if name in groups]
    units = units or ["km"] * bool(words.before(start, "km"))
    first, last = (_UNITS[units[end]] if units else 1.0 for end in (0, -1))
    a = words.number(groups["a"].start) * first
    b = words.number(groups["b"].start) * last if "b" in groups else a
    if not math.isfinite(a + b):
        raise UnclearError(f"What does “{words.quote(match.span)}” mean?")
    if (
        "link" in groups
        and words.key(groups["link"][-1]) in "±-"
        and words.key(groups["link"][0]) != "-"
    ):
        a, b = a - b, a + b
    length = _Length((_rounded(min(a, b)), _rounded(max(a, b))), "".join(units[-1:]), None)
    words.take(match.span)
    for way, said in _SIZES.items():
        if size := words.after(stop, said):
            words.take(size)
            return replace(length, axis=way, is_size=True)
    axis = _axis(words, start, stop)
    if a == b and axis != "distance":
        if words.before(start, f"(?:{_TOP})(?: (?:the|a depth of|{_ABOUT}))?"):
            return replace(length, ends=(0.0, length.ends[0]), axis="depth")
        if words.before(start, f"(?:{_BELOW})(?: (?:a|a depth of|{_ABOUT}))?") and (axis or units):
            return replace(length, ends=(length.ends[0], math.inf), axis=axis or "depth")
    if a == b and words.before(start, "first"):
        return replace(length, ends=(0.0, length.ends[0]), axis=axis or "depth")
    return replace(length, axis=axis)


def _axis(words: Sentence, start: int, stop: int) -> Axis | None:
    """By the words after a length, else by those before it. They are then spent."""
    stop += words.key(stop) in (")", "]")
    for axis, said in _AFTER.items():
        if found := words.after(stop, said):
            words.take(found)
            return axis
    for axis in _NAMES:
        if found := words.before(start, f"(?:{_NAMES[axis]}|{_BEFORE[axis]})(?: ,)?{_LEADS}"):
            is_aside = "," in words.keys[found.start : found.stop]
            if not is_aside or words.key(found.start) in ("deeper", "shallower"):
                words.take(range(found.start, found.start + 1))
                return axis
    for axis, said in _NAMES.items():
        # In "400 to 600 m depth 50 to 120 m", the name is that of what follows it.
        is_next = words.after(stop, f"(?:{said})(?: (?:of|=|:))? {NUMBER}")
        has_own = words.after(stop + 1, f".*(?:{_AFTER['distance']}|{_AFTER['depth']})")
        if (found := words.after(stop, f"(?:(?:in|of) )?(?:{said})")) and (has_own or not is_next):
            words.take(found)
            return axis
    return None

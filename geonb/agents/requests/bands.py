"""A band of periods or frequencies, as periods in seconds."""

import math
from collections.abc import Container

from geonb.agents.requests.negation import check_kept, denial
from geonb.agents.requests.sentence import NUMBER, Sentence, UnclearError

SECONDS = dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0)
SECONDS |= dict.fromkeys(("ms", "msec", "millisecond", "milliseconds"), 1e-3)
SECONDS |= dict.fromkeys(("µs", "μs", "us", "usec", "microsecond", "microseconds"), 1e-6)
_HERTZ = {"hz": 1.0, "hertz": 1.0, "khz": 1e3, "k hz": 1e3, "kilohertz": 1e3, "mhz": 1e-3}
UNIT = "|".join([*SECONDS, *_HERTZ])
# Only in a range of periods: "under 5 minutes" is rather how long a job may take.
_LONG = dict.fromkeys(("minute", "minutes", "mins", "min"), 60.0)
_LONG |= dict.fromkeys(("hour", "hours", "hr", "hrs"), 3600.0)
_OF_RANGE = "|".join([UNIT, *_LONG])

_PERIOD, _FREQUENCY = "periods?|t", "frequency|frequencies|freqs?|f"
_AXIS = f"{_PERIOD}|{_FREQUENCY}|band"
_OF = "(?: periods| frequencies)?"
_BELOW = f"below|under|<|(?:less|lower|smaller|shorter){_OF} than|up to"
_BELOW += "|at most|max|maximum|tmax|fmax|longest|highest|(?:cap|capped)(?: the)?(?: \\w+)? at"
_ABOVE = (
    f"above|over|>|(?:more|greater|higher|larger|longer){_OF} than|down to"
    "|at least|min|minimum|tmin|fmin|shortest|lowest|exceeding|in excess of|upwards of"
)
_AN_END = "(?:t|f)?(?:max|min)|maximum|minimum|longest|shortest|highest|lowest|cap|capped"
_LONGER = "beyond|past|out to"  # said of periods; of frequencies, it could mean either way
_BETWEEN = (
    f"{_AXIS}|data|points?|everything|anything|stuff|that|are|is|long|short|high|low|noisy|noise"
    r"|dead|junk|bad|lowest|highest|longest|shortest|very|\("
)

_RANGE = (
    f"(?:(?P<between>between|\\[|\\() |from )?(?P<a>{NUMBER})(?: (?P<a_unit>{_OF_RANGE}))?"
    f" (?:(?:up |down |out )?to|-|through|thru|until|->|(?:and )?(?:end|stop|stopping) at"
    f"|< (?:{_AXIS}) <|(?(between)(?:and|,)|(?!)))"
    f" (?P<b>{NUMBER})(?: (?P<b_unit>{_OF_RANGE}))?"
)
_LIMIT = (
    f"(?P<side>{_BELOW}|{_ABOVE}|{_LONGER})(?: (?:{_AXIS}|of|=|about)){{0,2}}"
    f" (?P<a>{NUMBER}) (?P<a_unit>{UNIT})"
)
_LIMIT_AFTER = (
    f"(?:from )?(?P<a>{NUMBER}) (?P<a_unit>{UNIT})(?: and| or)?"
    f" (?P<side>(?:below|under|less|lower|shorter|down|downwards?|max)"
    f"|(?:above|over|more|higher|longer|up|upwards?|onwards?|min))(?! (?:than|to|{NUMBER}))"
)
_NAMED = "(?:t|f)(?: =)?"
_UPWARDS = f"{_ABOVE}|beyond|past|more|higher|longer|up(?! to)|upwards?|onwards?"


def _period(sentence: Sentence, number: range, unit: range) -> float:
    value, name = sentence.number(number.start), " ".join(sentence.keys[unit.start : unit.stop])
    if not 1e-12 < value < 1e12:
        raise UnclearError(
            f"“{sentence.quote(number)}” cannot be a period or a frequency. Which band do you want?"
        )
    if name not in _HERTZ:
        return float(f"{value * (SECONDS | _LONG)[name]:.12g}")
    return float(f"{1 / (value * (1e6 if sentence.quote(unit) == 'MHz' else _HERTZ[name])):.12g}")


def _read_ranges(sentence: Sentence, known: Container[str]) -> list[tuple[float, float]]:
    bands = []
    for match in sentence.find(_RANGE):
        group = match.groups
        if not (unit := group.get("b_unit") or group.get("a_unit")):
            continue
        units = {sentence.key(group[end].start) for end in ("a_unit", "b_unit") if end in group}
        if units <= {*_LONG} and not sentence.before(match.span.start, f"(?:{_PERIOD})(?: \\S+)?"):
            continue
        if sentence.before(match.span.start, "instead of|rather than"):
            sentence.take(match.span)
            continue
        outside = sentence.before(match.span.start, "outside(?: of)?")
        span = range((outside or match.span).start, match.span.stop)
        denied = denial(sentence, span, of_data=True, filler=_BETWEEN)
        if bool(denied) != bool(outside):
            raise UnclearError(
                f"I can keep one band, but not cut “{sentence.quote(match.span)}” out of it. "
                "Which periods or frequencies should be kept?"
            )
        if not denied:
            check_kept(sentence, span, known, _BETWEEN)
        a, b = (_period(sentence, group[end], group.get(f"{end}_unit", unit)) for end in "ab")
        bands.append((min(a, b), max(a, b)))
        sentence.take([*span, *denied, *(sentence.before(span.start, _NAMED) or ())])
    return bands


def _read_limits(sentence: Sentence, known: Container[str]) -> list[tuple[float, float]]:
    bands = []
    denied_until = -9
    for pattern in (_LIMIT, _LIMIT_AFTER):
        for match in sentence.find(pattern):
            side, unit = match.groups["side"], match.groups["a_unit"]
            period = _period(sentence, match.groups["a"], unit)
            longer = bool(sentence.after(side.start, _UPWARDS))
            # "Periods above 10 Hz" and "longer than 1 Hz" speak of one axis in the other's unit.
            if sentence.key(unit.start) not in SECONDS:
                if sentence.after(side.start, f"longer|shorter|{_LONGER}") or sentence.before(
                    match.span.start, _PERIOD
                ):
                    raise _which_side(sentence, match.span)
                longer = not longer
            elif sentence.before(match.span.start, _FREQUENCY):
                raise _which_side(sentence, match.span)
            denied = denial(sentence, match.span, of_data=True, filler=_BETWEEN)
            joined = sentence.before(match.span.start, f"(?:and|or)(?: (?:{_BETWEEN}))?")
            # "Cut off at a maximum of 300 s" names the band's end, and nothing to leave out.
            is_end = sentence.after(match.span.start, _AN_END)
            if not is_end and (denied or (joined and joined.start == denied_until)):
                longer, denied_until = not longer, match.span.stop
            elif not denied:
                check_kept(sentence, match.span, known, _BETWEEN)
            bands.append((period, math.inf) if longer else (0.0, period))
            sentence.take([*match.span, *denied])
    return bands


def _which_side(sentence: Sentence, span: range) -> UnclearError:
    return UnclearError(
        f"Which side of “{sentence.quote(span)}” should be kept? "
        "Write, for example, “periods below 10 s” or “frequencies above 0.1 Hz”."
    )


def read_band(sentence: Sentence, known: Container[str]) -> list[float | None] | None:
    """The shortest and longest period to keep, None for an open end."""
    bands = _read_ranges(sentence, known) + _read_limits(sentence, known)
    if not bands:
        return None
    shortest, longest = max(band[0] for band in bands), min(band[1] for band in bands)
    if shortest >= longest:
        raise UnclearError("No period lies within the limits given. Which one band do you want?")
    return [shortest or None, longest if longest < math.inf else None]


def check_no_band_is_left(sentence: Sentence) -> None:
    """Ask about what is left over and can only be a band: it lacks a unit or a direction."""
    for match in sentence.find(f"{NUMBER} (?:{UNIT})"):
        if sentence.before(match.span.start, f"(?:{_AXIS}|only|to|from|cut ?off)(?: \\w+)?"):
            raise _which_side(sentence, match.span)
    numbers = f"(?:{_RANGE}|(?:{_BELOW}|{_ABOVE}) {NUMBER})"
    for match in sentence.find(f"(?:{_AXIS})(?: range| of| =| :)* (?:{numbers}|{NUMBER})"):
        raise _no_unit(sentence, match.span)
    for match in sentence.find(numbers):
        if sentence.ends_clause(match.span.stop) and sentence.before(
            match.span.start, ",|<path>|only|just|use|now|again|but"
        ):
            raise _no_unit(sentence, match.span)


def _no_unit(sentence: Sentence, span: range) -> UnclearError:
    return UnclearError(
        f"Is “{sentence.quote(span)}” in seconds or in hertz? Add s, ms, Hz or kHz."
    )

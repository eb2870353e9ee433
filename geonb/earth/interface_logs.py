"""A contact that boreholes have logged, as an interface below a line."""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from geonb.display.words import length, listing
from geonb.earth.course import Course
from geonb.earth.interfaces import LOGGED
from geonb.earth.line import Floats
from geonb.earth.logs import Log, none_near, placed_logs, why_not_near
from geonb.errors import GeonbError, suggest
from geonb.files.documents import Json

_SAME_PLACE = 0.01  # of the line's length
_RULE = (
    "A contact keeps its depth below the ground, runs straight between holes, and ends half way "
    "to a hole that lacks it, or half a spacing past the last."
)


class _Met(NamedTuple):
    distance: float
    depth: float  # NaN in a hole that lacks the contact
    offset: float
    log: Log


def logged_contacts(
    rows: list[Json], contacts: Sequence[str], course: Course
) -> tuple[list[Json], str]:
    """The points of the `contacts`, as `read_interfaces` gives them, and how they were found.

    A contact is "top of" or "base of" a unit; a unit alone means its top.
    """
    logs, how = placed_logs(rows, course)
    corridor, (start, end) = course.corridor, course.distance[[0, -1]]
    span = start - corridor, end + corridor
    if not (near := [log for log in logs if not why_not_near(log, span, corridor)]):
        raise none_near(logs, (start, end), corridor, how)
    points, told = list[Json](), [f"Placed {how}."]
    for side, unit in _chosen(contacts, near):
        name, met = f"{side.capitalize()} of {unit}", _met(near, side, unit, course)
        for number, piece in enumerate(pieces := _pieces(met), 1):
            part = name + f" part {number}" * (len(pieces) > 1)
            points += [
                {"interface": part, "distance": at, "depth": depth, "elevation": None, LOGGED: True}
                for at, depth in piece.round(3).tolist()
            ]
        told.append(_told(name, met))
    far = [f"{log.name} ({why_not_near(log, span, corridor)})" for log in logs if log not in near]
    faulty = [f"In {log.name}, {log.note}." for log in near if log.note]
    return points, " ".join([*told, _RULE, *faulty, *[f"Left out: {listing(far)}."] * bool(far)])


def _chosen(contacts: Sequence[str], logs: list[Log]) -> list[tuple[str, str]]:
    units = dict.fromkeys(unit for log in logs for unit in log.units if unit)
    offered = {
        f"{side} of {unit}".casefold(): (side, unit)
        for side in ("top", "base")
        for unit in units
        if any(_index(log, side, unit) for log in logs)
    }
    names = [f"{side} of {unit}" for side, unit in offered.values()]
    if not offered:
        raise GeonbError(
            "No hole near the line passes from one unit into another", "Leave them out"
        )
    if not contacts and len(units) > 2:
        usual = max(reversed(offered.values()), key=lambda own: _popularity(logs, *own))
        raise GeonbError(
            f"The holes near the line log {listing(list(units))}, and no contact was chosen",
            f'Give contacts, such as "{usual[0]} of {usual[1]}"',
        )
    chosen = []
    for contact in contacts or names[:1]:
        key = re.sub(
            r"^(top|base) (?:of )?|^", lambda m: f"{m[1] or 'top'} of ", contact.casefold()
        )
        if (key := key if key in offered else f"top of {contact.casefold()}") not in offered:
            cause = f"No hole near the line logs the contact {contact!r}"
            raise GeonbError(cause, suggest(contact, names))
        chosen.append(offered[key])
    return list(dict.fromkeys(chosen))


def _popularity(logs: list[Log], side: str, unit: str) -> tuple[int, bool]:
    return sum(bool(_index(log, side, unit)) for log in logs), side == "top"


def _index(log: Log, side: str, unit: str) -> int:
    """The point at which the log first enters or leaves the unit; 0 if it never does."""
    logged = [(index, name == unit) for index, name in enumerate(log.units) if name]
    for (upper, was), (lower, now) in pairwise(logged):
        if was != now and now == (side == "top"):
            return lower if now else upper + 1
    return 0


def _met(logs: list[Log], side: str, unit: str, course: Course) -> list[_Met]:
    """By distance. Of holes at one place, the nearest counts. A hole that stops short does not."""
    at = {log: _index(log, side, unit) for log in logs}
    found = [_at(log, index, course) for log, index in at.items() if index]
    found.sort(key=lambda each: each.distance)
    along, depth = np.array([each[:2] for each in found]).T
    for log in (log for log, index in at.items() if not index):
        passes = log.below_collar.max() > np.interp(log.distance[0], along, depth)
        # A hole that ends in or above the unit says only that the contact lies deeper.
        crops_out = side == "top" and unit in log.units
        if crops_out or (passes and unit not in log.units and _goes_below(log, unit, logs)):
            found.append(_Met(log.distance[0], np.nan, log.closest, log))
    kept: list[_Met] = []
    same = _SAME_PLACE * float(np.ptp(course.distance))
    for each in sorted(found, key=lambda each: (np.isnan(each.depth), each.offset)):
        kept += [each] * all(abs(each.distance - other.distance) > same for other in kept)
    return sorted(kept, key=lambda each: each.distance)


def _at(log: Log, index: int, course: Course) -> _Met:
    """A hole that leans meets the contact below other ground than its collar's."""
    depth = log.below_collar[index] + course.rise(log.distance[0], log.distance[index])
    return _Met(log.distance[index], max(depth, 0.0), abs(log.offset[index]), log)


def _goes_below(log: Log, unit: str, logs: list[Log]) -> bool:
    """Whether it enters a unit that other holes have under this one."""
    under = {n for each in logs if unit in each.units for n in each.units[each.units.index(unit) :]}
    return bool(under.intersection(log.units) - {""})


def _pieces(met: list[_Met]) -> list[Floats]:
    """Each is (points, 2). One hole alone gives one point, which runs along the whole line."""
    along = np.array([each.distance for each in met])
    if len(met) == 1:
        return [np.array([met[0][:2]])]
    half = float(np.median(np.diff(along))) / 2
    limits = np.r_[along[0] - half, (along[:-1] + along[1:]) / 2, along[-1] + half]
    pieces = []
    for is_there, group in groupby(range(len(met)), lambda index: not np.isnan(met[index].depth)):
        if is_there and (own := list(group)):
            first, last = (
                (limits[own[0]], met[own[0]].depth),
                (limits[own[-1] + 1], met[own[-1]].depth),
            )
            pieces.append(np.array([first, *(met[index][:2] for index in own), last]))
    return pieces


def _told(name: str, met: list[_Met]) -> str:
    found = [each for each in met if not np.isnan(each.depth)]
    lacking = [each.log.name for each in met if np.isnan(each.depth)]
    beside = round(max(each.offset for each in found), 1)
    return (
        f"{name} is from {listing([each.log.name for each in found], 12)}"
        + f", up to {length(beside)} beside the line" * bool(beside)
        + f", and is absent in {listing(lacking)}" * bool(lacking)
        + ", and is taken as level along all of it" * (len(met) == 1)
        + "."
    )

"""Telling apart the lines of a survey that has several."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from geonb.display import words
from geonb.earth.line import Degrees, Line, locate_line
from geonb.errors import GeonbError

Points = NDArray[np.complex128]  # m, in a plane
Indices = NDArray[np.intp]

FEWEST = 3  # stations that make a line
_SAME_PLACE = 0.15  # of the spacing
_WINDING = 1.6  # length of a path over its reach; a half circle has 1.57
_DETOUR = 1.15  # length of a path over that of the shortest network that joins its stations
_HALF_WIDTHS = (0.3, 0.6, 1.2, 2.4, 4.8)  # spacings by which a line may wander
_NEIGHBOUR = 1.35  # times the nearest distance; a grid's diagonal is further
_COVERED = 0.85  # share of the stations that the lines must hold
_CLEAR = 0.2  # a line's scatter, as a share of its distance from the others
_PIVOTS, _AIMS = 12, 150


def split_lines(
    names: Sequence[str], latitudes: Degrees, longitudes: Degrees
) -> dict[str, list[int]]:
    """The indices of the stations on each line, by the line's name.

    A profile is one line, also if it is crooked or has gaps, and so is a scatter without rows.
    Otherwise the names decide (L1-01, L1-02, L2-01), or else straight rows do, numbered from the
    west or south. A station at a crossing is on both lines, and one far from all is on none.
    """
    whole = locate_line(latitudes, longitudes)
    points = whole.distance + 1j * whole.offset
    usable = np.flatnonzero(whole.placed & ~whole.stray)
    one = {"1": list(range(len(names)))}
    named = _by_names(names)
    if not whole.located:
        return named or one
    single = _is_one_path(points[usable])
    if named and not (single and whole.is_profile):
        parts = [points[np.intersect1d(rows, usable)] for rows in named.values()]
        if all(_is_one_path(part) for part in parts):
            return named
    if single or len(rows := _rows(points[usable])) < 2:
        return one
    first = points[usable[rows[0]]]
    rows.sort(key=lambda row: _place(points[usable[row]], first, whole))
    return {str(number): usable[row].tolist() for number, row in enumerate(rows, 1)}


def choose_line(asked: str | int, lines: Sequence[str]) -> str:
    """The line that is meant by its name, or by its number.

    Where each name holds a number of its own, that is its number. Otherwise they count from 1.
    """
    text = str(asked).strip()
    if len(alike := [name for name in lines if name.casefold() == text.casefold()]) == 1:
        return alike[0]
    if text in alike:
        return text
    numbers = [re.findall(r"\d+", name) for name in lines]
    own = {int(found[0]): n for found, n in zip(numbers, lines, strict=True) if len(found) == 1}
    numbered = own if len(own) == len(lines) else dict(enumerate(lines, 1))
    if (number := re.fullmatch(r"(?:l|line)?[ _-]?(\d{1,9})", text, re.I)) and (
        int(number[1]) in numbered
    ):
        return numbered[int(number[1])]
    raise GeonbError(
        f"There is no line {text[:60]!r}",
        f"Choose from {words.listing(list(lines), most=20)}"
        if len(lines) > 1
        else f"These data hold only line {lines[0]}, so leave it out, or name other data",
    )


def _by_names(names: Sequence[str]) -> dict[str, list[int]]:
    """Groups that share what comes before the station's number; empty unless all are lines."""
    groups: dict[str, list[int]] = {}
    for index, name in enumerate(names):
        found = re.fullmatch(r"(.*?)[\W_]*(?:(?<=[\d\W_])[A-Za-z]{1,4})?\d+\D*", name)
        groups.setdefault(found[1] if found else "", []).append(index)
    enough = len(groups) > 1 and "" not in groups and min(map(len, groups.values())) >= FEWEST
    return groups if enough else {}


def _turned(points: Points, like: Points | None = None) -> Points:
    """The points about the middle of `like`, or their own, with its long axis as the real one."""
    like = points if like is None else like
    axis = np.angle(np.sum((like - like.mean()) ** 2)) / 2
    return np.asarray((points - like.mean()) * np.exp(-1j * axis))


def _network(points: Points) -> NDArray[np.float64]:
    """The lengths of the links of the shortest network that joins the points."""
    from scipy.cluster.hierarchy import linkage

    return np.asarray(linkage(np.column_stack([points.real, points.imag]), "single")[:, 2])


def _spacing(points: Points) -> float:
    gaps = _network(points)
    distinct = gaps[gaps > _SAME_PLACE * np.quantile(gaps, 0.75, method="lower")]
    return float(np.median(distinct)) if distinct.size else 0.0


def _is_one_path(points: Points) -> bool:
    """Whether a walk through the stations, in their order along the long axis, is direct."""
    if points.size <= FEWEST:
        return True
    along = np.sort(_turned(points))
    path = np.abs(np.diff(along)).sum()
    return bool(path <= min(_WINDING * np.ptp(along.real), _DETOUR * _network(points).sum()))


def _rows(points: Points) -> list[Indices]:
    """The fewest straight rows that hold nearly all the points; none if there are no such."""
    spacing = _spacing(points)
    apart = np.abs(points[:, None] - points)
    apart[apart <= _SAME_PLACE * spacing] = np.inf
    links = np.argwhere(apart <= _NEIGHBOUR * apart.min(axis=1, keepdims=True))
    tries = (_strips(points, links, spacing, width * spacing) for width in _HALF_WIDTHS)
    good = [rows for rows in tries if _convincing(points, apart, rows)]
    return min(good, key=lambda rows: (len(rows), -_held(rows)), default=[])


def _held(rows: list[Indices]) -> int:
    return int(np.unique(np.concatenate(rows)).size)


def _strips(points: Points, links: Indices, spacing: float, half_width: float) -> list[Indices]:
    """Take the strip that holds most links between neighbours, until none holds a line."""
    rows: list[Indices] = []
    free = np.ones(points.size, dtype=bool)
    while (left := points[free]).size >= FEWEST:
        pivots, aims = (left[:: 1 + left.size // most] for most in (_PIVOTS, _AIMS))
        turns = np.exp(-1j * np.angle(aims - pivots[:, None]))[..., None]
        across = np.abs(((points - pivots[:, None, None]) * turns).imag).reshape(-1, points.size)
        inside = (across <= half_width) & free
        score = (inside[:, links[:, 0]] & inside[:, links[:, 1]]).sum(axis=1)
        if not score.any() or (row := inside[score.argmax()]).sum() < FEWEST:
            break
        turned = _turned(points, points[row])
        row = row | (free & (np.abs(turned.imag) <= half_width))
        between = (turned.real > turned.real[row].min()) & (turned.real < turned.real[row].max())
        crossed = ~free & between & (np.abs(turned.imag) <= _HALF_WIDTHS[0] * spacing)
        rows.append(np.flatnonzero(row | crossed))
        free &= ~row
    return rows


def _convincing(points: Points, apart: NDArray[np.float64], rows: list[Indices]) -> bool:
    """Strips can be laid through any scatter, but only lines are dense and stand clear."""
    if not rows or _held(rows) < _COVERED * points.size:
        return False
    for row in rows:
        along = np.sort(_turned(points[row]))
        others = np.delete(apart[row], row, axis=1).min(axis=1, initial=np.inf)
        steps = np.abs(np.diff(along))
        if (
            steps.sum() > _WINDING * np.ptp(along.real)
            or np.median(steps) > 1.5 * np.median(apart[row].min(axis=1))
            or along.imag.std() > _CLEAR * np.median(others)
        ):
            return False
    return True


def _place(row: Points, first: Points, whole: Line) -> tuple[bool, float]:
    """Where a row comes: those parallel to the `first` from the west or south, then the others."""
    compass = np.exp(1j * np.radians(whole.azimuth or 0.0))  # turns a point into north + i east
    own, main = (np.sum(((each - each.mean()) * compass) ** 2) for each in (row, first))
    middle = row.mean() * compass
    return bool((own / main).real < 0), float(middle.imag if own.real > 0 else middle.real)

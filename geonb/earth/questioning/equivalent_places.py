"""Where an ensemble is asked about: a point, a box, or the depth at which a value is crossed."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from geonb.display.words import number
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.errors import GeonbError

Span = float | Sequence[float] | None  # m: one place, or a stretch


def ends_of(span: Span, whole: tuple[float, float] = (0.0, 0.0)) -> tuple[float, float]:
    ends = np.sort(np.ravel(whole if span is None else span).astype(float))
    if ends.size not in (1, 2) or not np.isfinite(ends).all():
        raise GeonbError(f"{span!r} is no place", "Give one number, or two, in m")
    return float(ends[0]), float(ends[-1])


def place_text(distance: Span, depth: Span) -> str:
    """Such as "400 to 600 m along, 80 m deep"."""
    said = [
        f"{' to '.join(dict.fromkeys(number(end, 6) for end in ends_of(span)))} m {way}"
        for span, way in ((distance, "along"), (depth, "deep"))
        if span is not None
    ]
    return ", ".join(said)


def shares_of(section: GridSection, distance: Span, depth: Span) -> Floats:
    """(rows, columns): each cell's share of the place. Raises GeonbError if it is outside."""
    if depth is None:
        raise GeonbError("That place has no depth", "Give depth too, in m below the ground")
    (start, end), base = section.span, section.depths[-1]
    along = _shares(section.edges, ends_of(distance, section.span), start, end)
    down = _shares(section.depths, ends_of(depth), 0.0, base)
    if not (along.any() and down.any()):
        raise GeonbError(
            f"The model has no cell at {place_text(distance, depth)}",
            f"Its line runs from {number(start, 4)} to {number(end, 4)} m, and its cells go down "
            f"to {number(base)} m",
        )
    return np.outer(down, along)


def _shares(sides: Floats, ends: tuple[float, float], least: float, most: float) -> Floats:
    if ends[0] == ends[1]:
        cell = np.searchsorted(sides[1:-1], ends[0], side="right")
        return np.asarray(1.0 * (np.arange(sides.size - 1) == cell) * (least <= ends[0] <= most))
    inside = np.diff(np.clip(sides, *np.clip(ends, least, most)))
    return np.asarray(inside / (inside.sum() or 1))


def crossings(section: GridSection, logs: NDArray[Any], value: float, way: str) -> Floats:
    """(models, columns): the depth in m at which each first `rises` or `falls` through `value`.

    It is 0 in a column that starts beyond the value and never crosses it that way, and infinite
    in one that does not get there above the depth of investigation.
    """
    if way not in ("rises", "falls"):
        raise GeonbError(f"way cannot be {way!r}", "Give auto, rises or falls")
    past = (logs - np.log(value)) * (1 if way == "rises" else -1)
    crossed = (past[:, :-1] < 0) & (past[:, 1:] >= 0)
    row = crossed.argmax(axis=1)
    upper, lower = (np.take_along_axis(past, row[:, None] + n, 1)[:, 0] for n in (0, 1))
    depth = section.depth[row] + np.diff(section.depth)[row] * upper / np.minimum(
        upper - lower, -1e-12
    )
    is_seen = crossed.any(axis=1) & (depth <= section.depth_of_investigation)
    outcrops = (past[:, 0] >= 0) & (section.depth_of_investigation > 0)
    return np.where(is_seen, depth, np.where(outcrops, 0.0, np.inf))


def usual_way(section: GridSection, value: float) -> Literal["rises", "falls"]:
    """For resistivity, away from the side of the value on which most of the surface lies."""
    if section.shown == "velocity":
        return "rises"
    return "rises" if np.median(section.values[0, section.core]) < value else "falls"

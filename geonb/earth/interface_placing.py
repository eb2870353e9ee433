"""An interface from one survey, carried to another's line, which may start or point elsewhere."""

import numpy as np
import pandas as pd

from geonb.display.words import count, length
from geonb.earth.course import Course
from geonb.earth.line import Floats
from geonb.errors import GeonbError
from geonb.files.documents import Json

_SAME_AXIS = 0.02  # of the line's length, by which x may differ from a distance along it
_BY_HAND = "or keep only the table's interface, distance and depth, with this line's distances"


def placed(points: list[Json], course: Course) -> tuple[list[Json], str]:
    """The points at the distances of a line, and how they were placed, in words.

    Map positions decide if both surveys have them, and otherwise x does. Raises GeonbError if no
    part of the interface is on the line.
    """
    table, distance = pd.DataFrame(points), course.distance
    degrees = table[["latitude", "longitude"]].to_numpy(float)
    if np.isfinite(degrees).all() and course.is_mapped:
        along, near, how = _by_map(degrees, course)
    else:
        x = course.grid[:, 0] if course.x is None else course.x
        along, how = _by_x(table["x"].to_numpy(float), distance, x)
        near = np.ones(along.size, dtype=bool)
    table = table.assign(distance=along.round(6))[near].drop_duplicates(["interface", "distance"])
    inside = table["distance"].between(distance[0], distance[-1])
    table = table[inside.groupby(table["interface"]).transform("sum") > 1]
    if table.empty:
        raise GeonbError(
            f"The interface, placed {how}, runs from {along.min():.6g} to "
            f"{along.max():.6g} m, and the line from {distance[0]:.6g} to {distance[-1]:.6g} m",
            f"Locate both lines or give them one x, {_BY_HAND}",
        )
    first, last = np.clip([table["distance"].min(), table["distance"].max()], *distance[[0, -1]])
    told = (
        f"Placed {how}. It keeps its depth below the ground, and lies from {first:.4g} to "
        f"{last:.4g} m along this line, in {count(table['interface'].nunique(), 'piece')}."
    )
    return [{str(key): v for key, v in row.items()} for row in table.to_dict("records")], told


def _by_x(own: Floats, distance: Floats, x: Floats) -> tuple[Floats, str]:
    way = 1 if x[-1] >= x[0] else -1
    shift = distance - way * x
    if not np.ptp(shift) <= _SAME_AXIS * np.ptp(distance):
        raise GeonbError(
            "The interface is placed by x, and this line's x is no distance along it",
            f"Locate both lines, {_BY_HAND}",
        )
    how = (
        f"by x, taking both surveys to share it: this line's first sensor is at x = {x[0]:.10g} m"
        + ", and x falls along it" * (way < 0)
    )
    return way * own + np.interp(way * own, way * x, shift), how


def _by_map(degrees: Floats, course: Course) -> tuple[Floats, np.typing.NDArray[np.bool_], str]:
    along, offset = course.by_map(degrees[:, 0], degrees[:, 1])
    across, limit = np.abs(offset), course.corridor
    if not (near := across <= limit).any():
        raise GeonbError(
            f"On the map, the interface comes no closer than {length(across.min())} to this line",
            f"Check both lines' positions, {_BY_HAND}",
        )
    how = f"by map position, from up to {length(round(across[near].max(), 2))} beside this line"
    if far := int((~near).sum()):
        how += f", without {count(far, 'point')} over {length(limit)} away"
    return along, near, how

"""A survey as the editor sees it: points in groups along one axis, whatever the method."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geonb.earth.edits import Edit, Edits

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Quantity:
    column: str
    label: str  # with its unit
    log: bool = False  # whether the column holds log10 of what the label names
    span: tuple[float, float] | None = None  # a range that its axis or colours always cover


@dataclass(frozen=True)
class Component:
    label: str
    colour: str
    written: tuple[str, ...]  # the components of the rows that reject or restore it


@dataclass(frozen=True, eq=False)
class PointSheet:
    """`points` is sorted by group, component and axis, and has these columns.

    - `key` names the group, `axis` is the place in it, and `component` a key of `components`.
    - Each panel's column, and perhaps the same with `_error` and `_predicted`; NaN where none.
    - Each measure's column, by which rules choose points.
    """

    name: str
    points: pd.DataFrame
    key: str
    axis: Quantity  # its column is never logarithmic; `log` is how it is drawn
    components: dict[str, Component]
    panels: tuple[Quantity, ...]
    measures: tuple[Quantity, ...]
    flags: dict[str, Mask]  # by title
    kept: Callable[[Edits], Mask]  # what a run would keep, given this table as its edits
    table: Edits | None = None  # the edits with which the result shown was made
    notes: list[str] = field(default_factory=list)

    def runs(self, action: str, chosen: Mask, reason: str) -> list[tuple[list[Edit], slice]]:
        """For each unbroken run of chosen points, the rows that cover it, and where it lies."""
        curve = self.points[[self.key, "component"]].to_numpy()
        joined = chosen[1:] & chosen[:-1] & (curve[1:] == curve[:-1]).all(axis=1)
        firsts = np.flatnonzero(chosen & ~np.append(False, joined))
        lasts = np.flatnonzero(chosen & ~np.append(joined, False))
        place, found = self.points[self.axis.column].to_numpy(), []
        for first, last in zip(firsts, lasts, strict=True):
            (group, component), ends = curve[first], place[[first, last]]
            low, high = (float(f"{end:.6g}") for end in ends)
            names = self.components[component].written
            rows = [Edit(action, group, name, low, high, reason=reason) for name in names]
            found.append((rows, slice(first, last + 1)))
        return found

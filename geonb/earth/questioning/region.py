"""A part of a section, the cells that it covers, and the ground around it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from matplotlib.path import Path as Outline
from matplotlib.transforms import Bbox

from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats

_SAMPLES = 48  # each way across a region, besides those that the cells' sides add


@dataclass(frozen=True, eq=False)
class Region:
    """`outline` is (corners, 2): m along the line, and m below the local ground."""

    outline: Floats

    @classmethod
    def box(cls, distance: tuple[float, float], depth: tuple[float, float]) -> "Region":
        (left, right), (top, base) = sorted(distance), sorted(depth)
        return cls(np.array([(left, top), (right, top), (right, base), (left, base)], dtype=float))

    @property
    def distance(self) -> tuple[float, float]:
        return float(self.outline[:, 0].min()), float(self.outline[:, 0].max())

    @property
    def depth(self) -> tuple[float, float]:
        return float(self.outline[:, 1].min()), float(self.outline[:, 1].max())

    @cached_property
    def extent(self) -> tuple[float, float]:
        """Its greatest width at one depth, and its greatest height at one distance."""
        x, z = (np.linspace(*ends, 4 * _SAMPLES + 1) for ends in (self.distance, self.depth))
        inside = self._holds(x, z)
        if not inside.any():
            return 0.0, 0.0
        row, column = np.nonzero(inside)
        return _longest(row, column) * (x[1] - x[0]), _longest(column, row) * (z[1] - z[0])

    @property
    def area(self) -> float:
        """In m². Where the outline crosses itself, each loop counts."""
        x, z = (np.linspace(*ends, 4 * _SAMPLES + 1) for ends in (self.distance, self.depth))
        return float(self._holds(x, z).mean() * np.ptp(x) * np.ptp(z))

    def moved(self, along: float = 0.0, down: float = 0.0) -> "Region":
        return Region(self.outline + np.array([along, down]))

    def below(self, span: tuple[float, float]) -> "Region":
        """The part of it that is in the ground, between these distances."""
        (left, right), (top, base) = self.distance, self.depth
        if span[0] <= left and right <= span[1] and top >= 0:
            return self
        ring = Outline(np.vstack([self.outline, self.outline[:1]]), closed=True)
        part = ring.clip_to_bbox(Bbox.from_extents(span[0], 0, span[1], base + 1))
        return Region(np.asarray(part.vertices)[:-1])

    def cover(self, section: GridSection, bottomless: bool = False) -> Floats:
        """(rows, columns): how many m² of each cell it covers, between the ends of the line.

        If the mesh is `bottomless`, its last row goes on for ever.
        """
        x = _cuts(section.edges, np.clip(self.distance, *section.span))
        z = _cuts(
            section.depths, np.clip(self.depth, 0, np.inf if bottomless else section.depths[-1])
        )
        cover = np.zeros(section.values.shape)
        if x.size > 1 and z.size > 1:
            row = section.depths[1:-1].searchsorted(z[:-1], side="right")
            column = section.edges[1:-1].searchsorted(x[:-1], side="right")
            area = self._holds(x, z) * np.outer(np.diff(z), np.diff(x))
            np.add.at(cover, (row[:, None], column), area)
        return cover

    def _holds(self, x: Floats, z: Floats) -> np.typing.NDArray[np.bool_]:
        """Whether it holds the middle of each rectangle between these cuts."""
        middles = np.stack(np.meshgrid((x[1:] + x[:-1]) / 2, (z[1:] + z[:-1]) / 2), axis=-1)
        inside = Outline(self.outline).contains_points(middles.reshape(-1, 2))
        return inside.reshape(middles.shape[:2])


def _cuts(sides: Floats, ends: Floats) -> Floats:
    between = sides[(sides > ends[0]) & (sides < ends[1])]
    return np.union1d(between, np.linspace(ends[0], ends[1], _SAMPLES + 1))


def _longest(line: np.typing.NDArray[np.intp], place: np.typing.NDArray[np.intp]) -> int:
    return max(int(np.ptp(place[line == each])) + 1 for each in np.unique(line))

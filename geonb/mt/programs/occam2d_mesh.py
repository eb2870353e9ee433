"""Occam2D's rectangular elements, with air above the ground, and its blocks of them."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from geonb.mt.programs.profile_input import Indices, ProfileInput
from geonb.mt.sites import Floats

_MOST_RELIEF_ROWS = 40
_LEAST_RELIEF = 0.1  # m
_STEP_SLOPE = 0.03  # of the ramps by which the elements follow a gentler slope
_BENCH = 0.4  # of a column's width
_PADDING_BLOCK = 4  # columns
# The middles of an element's top, left, bottom and right triangle: across, and down.
_TRIANGLES = np.array([[3, 1, 3, 5], [1, 3, 5, 3]]) / 6


@dataclass(frozen=True, eq=False)
class Elements:
    edges: Floats  # y, m
    depths: Floats  # m below the highest ground
    top: float  # its elevation
    ground: Indices  # the row of nodes that the ground passes through, at each edge
    layers: list[tuple[int, Indices]]  # each one's number of rows, and the edges of its blocks

    @property
    def earth(self) -> NDArray[np.bool_]:
        """By (row, triangle, column)."""
        across, down = _TRIANGLES[:, :, None]
        surface = self.ground[:-1] + across * np.diff(self.ground)
        return np.asarray(np.arange(self.depths.size - 1)[:, None, None] + down > surface)

    @property
    def labels(self) -> Indices:
        """The parameter of each element, in the program's order; -1 if it is all air."""
        blocks, count = [], 0
        for rows, ends in self.layers:
            blocks += [count + np.repeat(np.arange(ends.size - 1), np.diff(ends))] * rows
            count += ends.size - 1
        earth, labels = self.earth.any(axis=1), np.full((len(blocks), self.edges.size - 1), -1)
        labels[earth] = np.unique(np.array(blocks)[earth], return_inverse=True)[1]
        return labels


def elements_for(job: ProfileInput) -> Elements:
    """Two or more elements to a column. The ground runs along their tops and their diagonals."""
    mesh = job.mesh
    nodes, height = _benched(job)
    relief, first = float(np.ptp(height)), mesh.depths[1]
    fine = min(first / 2, _STEP_SLOPE * float(np.quantile(np.diff(mesh.edges), 0.25)) / 2)
    rows = min(int(np.ceil(relief / fine)), _MOST_RELIEF_ROWS) * (relief >= _LEAST_RELIEF)
    step = relief / rows if rows else np.inf
    level = np.rint((height.max() - height) / step).astype(int)
    depths = np.append(np.linspace(0, relief, rows + 1)[:-1], relief * bool(rows) + mesh.depths)
    tops = np.array([*range(0, rows, max(round(first / step), 2)), *range(rows, depths.size)])

    # The fields at a station come from the two rows below it, and Occam2D warns unless they are
    # in one block. So the last row of a block is halved if a station stands on it.
    standing = np.rint(np.interp(job.stations["y"], nodes, level)).astype(int)
    halved = np.intersect1d(np.append(standing, rows), tops - 1)
    depths = np.insert(depths, halved + 1, (depths[halved] + depths[halved + 1]) / 2)
    level, tops, base = (row + np.searchsorted(halved, row) for row in (level, tops, rows))

    # A diagonal drops by one row, so a steeper stretch is cut into as many elements as it drops.
    index = np.append(0, np.cumsum(np.maximum(np.abs(np.diff(level)), 1)))
    edges, ground = (np.interp(np.arange(index[-1] + 1), index, v) for v in (nodes, level))
    ends, layers = index[np.searchsorted(nodes, mesh.edges)][_block_sides(job)], []
    for upper, lower in pairwise(tops.tolist()):
        if upper > base:
            ends = _paired(ends, edges, depths[lower] - depths[upper])
        layers.append((lower - upper, ends))
    return Elements(
        edges.round(3), depths.round(4), float(height.max()), np.rint(ground).astype(int), layers
    )


def _benched(job: ProfileInput) -> tuple[Floats, Floats]:
    """Nodes and the ground, level at each station: Occam2D tilts its sensors with the slope."""
    edges, ground, middles = job.mesh.edges, job.mesh.ground, job.middles
    column = np.unique(np.searchsorted(edges, job.stations["y"]) - 1)
    column = column[np.abs(np.diff(ground))[column] > 0]
    at = middles[column]
    half = _BENCH * np.minimum(at - edges[column], edges[column + 1] - at)
    nodes = np.concatenate([edges, middles, at - half, at + half])
    height = np.interp(np.concatenate([edges, middles, at, at]), edges, ground)
    return np.sort(nodes), height[np.argsort(nodes)]


def _block_sides(job: ProfileInput) -> Indices:
    """Which of the mesh's edges: each one at the stations, and fewer in the padding."""
    edges = job.mesh.edges
    first, last = np.searchsorted(edges, job.stations["y"].agg(["min", "max"])) + np.array([-2, 1])
    left = np.arange(first, 1, -_PADDING_BLOCK)
    right = np.arange(last, edges.size - 2, _PADDING_BLOCK)
    wanted = np.concatenate([[0, edges.size - 1], left, np.arange(first, last + 1), right])
    return np.unique(np.clip(wanted, 0, edges.size - 1))


def _paired(ends: Indices, edges: Floats, widest: float) -> Indices:
    """Join neighbours, never three: Occam2D smooths only between blocks with a side in line."""
    kept, at = [0], 0
    while at < ends.size - 1:
        at += 1 + int(at + 2 < ends.size and edges[ends[at + 2]] - edges[ends[at]] <= widest)
        kept.append(at)
    return ends[kept]

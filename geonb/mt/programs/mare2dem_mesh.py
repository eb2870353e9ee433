"""Regions for MARE2DEM, which fills each with well-shaped triangles, so none may be a sliver."""

from dataclasses import dataclass

import numpy as np

from geonb.earth.mesh import Mesh
from geonb.mt.programs.profile_input import Indices, sides
from geonb.mt.sites import Floats

_FLATTEST, _FLATTEST_PADDING, _TALLEST = 20.0, 4.0, 2.0  # long side to short side


@dataclass(frozen=True, eq=False)
class Regions:
    """Points are (y, z) in m, z down. The air is the last region."""

    labels: Indices  # the region of each of the mesh's cells
    nodes: Floats
    segments: Indices  # (n, 2), of nodes
    seeds: Floats  # a point within each region
    neighbours: Indices  # (n, 2), of regions of the earth
    weights: Floats  # of the difference between each two neighbours


def regions_for(mesh: Mesh, span: tuple[float, float], ratio: float) -> Regions:
    """`span` is that of the stations, and `ratio` that of horizontal to vertical smoothing."""
    boxes, labels = _boxes(mesh, span), np.empty(mesh.shape, dtype=np.intp)
    for label, (top, base, left, right) in enumerate(boxes):
        labels[top:base, left:right] = label
    ends, pairs = sides(labels)
    nodes, segments = _outlines(mesh, ends)
    # The air rests on the two upper corners, and is half as high as the model is wide.
    ground = np.flatnonzero(nodes[:, 0] == 0)[[0, -1]]
    sky = -mesh.ground.max() - np.ptp(mesh.edges) / 2
    points = np.column_stack(
        [mesh.edges[nodes[:, 1]], mesh.depths[nodes[:, 0]] - mesh.ground[nodes[:, 1]]]
    )
    points[nodes[:, 0] == mesh.shape[0], 1] = mesh.depths[-1] - mesh.ground.min()  # a level base
    air = [ground[0], len(nodes), len(nodes) + 1, ground[1]]
    row, column = (boxes[:, 0] + boxes[:, 1]) // 2, (boxes[:, 2] + boxes[:, 3]) // 2
    y = mesh.distance[column]
    seeds = np.column_stack([y, mesh.depth[row] - np.interp(y, mesh.edges, mesh.ground)])
    return Regions(
        labels,
        np.vstack([points, [mesh.edges[0], sky], [mesh.edges[-1], sky]]),
        np.vstack([segments, np.column_stack([air[:-1], air[1:]])]),
        np.vstack([seeds, [mesh.edges[[0, -1]].mean(), (sky - mesh.ground.max()) / 2]]),
        *_penalties(mesh, boxes, ends, pairs, ratio),
    )


def _boxes(mesh: Mesh, span: tuple[float, float]) -> Indices:
    """Top, base, left and right of groups of cells, halved for as long as the halves keep shape."""
    boxes, waiting = [], [(0, mesh.shape[0], 0, mesh.shape[1])]
    while waiting:
        top, base, left, right = waiting.pop()
        z, y = mesh.depths[top : base + 1], mesh.edges[left : right + 1]
        (row, thinner), (column, narrower) = _cut(z), _cut(y)
        flattest = _FLATTEST if y[-1] >= span[0] and y[0] <= span[1] else _FLATTEST_PADDING
        across, down = narrower * _TALLEST / np.ptp(z), thinner * flattest / np.ptp(y)
        if max(across, down) < 1:
            boxes.append((top, base, left, right))
        elif across >= 1:
            waiting += [(top, base, left, left + column), (top, base, left + column, right)]
        else:
            waiting += [(top, top + row, left, right), (top + row, base, left, right)]
    return np.array(sorted(boxes))


def _cut(edges: Floats) -> tuple[int, float]:
    """The edge nearest the middle, and the size of the lesser part: zero for a single cell."""
    lesser = np.minimum(edges - edges[0], edges[-1] - edges)
    return int(lesser.argmax()), float(lesser.max())


def _outlines(mesh: Mesh, ends: Indices) -> tuple[Indices, Indices]:
    """Nodes (row, column) at corners and where the ground bends, and the segments between them."""
    nodes, index = np.unique(ends.reshape(-1, 2), axis=0, return_inverse=True)
    index, level = index.reshape(-1, 2), ends[:, 0, 0] == ends[:, 1, 0]
    slope = np.diff(mesh.ground) / np.diff(mesh.edges)
    bends = np.flatnonzero(np.abs(np.diff(slope)) > 1e-9) + 1
    on_level, on_upright = (np.isin(np.arange(len(nodes)), index[w]) for w in (level, ~level))
    kept = on_level & (on_upright | np.isin(nodes[:, 1], bends))
    segments = []
    upright = index[~level][np.lexsort(ends[~level, 0].T)]
    for steps in (index[level], upright):  # each in order along its lines
        segments.append(np.column_stack([steps[kept[steps[:, end]], end] for end in (0, 1)]))
    return nodes[kept], (np.cumsum(kept) - 1)[np.concatenate(segments)]


def _penalties(
    mesh: Mesh, boxes: Indices, ends: Indices, pairs: Indices, ratio: float
) -> tuple[Indices, Floats]:
    """Weights whose squared sum approximates the integral of the squared gradient."""
    ends, pairs = ends[inner := (pairs >= 0).all(axis=1)], pairs[inner]
    level = ends[:, 0, 0] == ends[:, 1, 0]
    z, y = mesh.depths[boxes[:, :2]].mean(axis=1), mesh.edges[boxes[:, 2:]].mean(axis=1)
    shared = np.ptp(mesh.depths[ends[..., 0]], axis=1) + np.ptp(mesh.edges[ends[..., 1]], axis=1)
    apart = np.where(level, np.ptp(z[pairs], axis=1) * ratio, np.ptp(y[pairs], axis=1) / ratio)
    neighbours, which = np.unique(pairs, axis=0, return_inverse=True)
    return neighbours, np.sqrt(np.bincount(which.ravel(), shared / apart))

"""A mesh on which a model of blocks has its response to about 1%."""

from itertools import pairwise

import numpy as np

from geonb.earth.blocks import breaks, paint
from geonb.earth.mesh import Mesh, ground_at, usual_spacing
from geonb.files.documents import Json
from geonb.mt.sites import MU_0, Floats

_SKIN_SHARE = 0.15  # of a skin depth, for the cells beside a boundary that the field reaches
_CORNER_SHARE = 0.1  # of a corner's distance from the nearest station
_STRONG = np.log(2.0)  # the least contrast that makes a corner worth finer cells
_GROWTH_DOWN, _GROWTH_ALONG = 0.17, 0.3  # in cell size, per metre from such a place
_REACH = 3.0  # greatest skin depths, sideways


def accurate_mesh(blocks: list[Json], stations: Floats, elevation: Floats, period: Floats) -> Mesh:
    """Cell edges lie on every block's sides and at `stations` (m), and crowd where they matter.

    `blocks` must cover the whole earth. The ground runs straight between the stations' `elevation`.
    """
    sides, tops = breaks(blocks)
    rho = paint(blocks, np.append(-np.inf, sides), tops)
    skin = np.sqrt(rho[..., None] * np.geomspace(period.min(), period.max(), 12) / (np.pi * MU_0))
    crossed = np.cumsum(np.diff(tops)[:, None, None] / skin[:-1], axis=0)
    fading = np.pad(crossed, ((1, 0), (0, 0), (0, 0))).min(axis=1, keepdims=True)
    # An error where the field has faded by e^-a returns to the surface times e^-2a.
    down = (_SKIN_SHARE * skin * np.exp(np.minimum(fading, 50))).min(axis=(1, 2))

    row, side = np.nonzero(_corners(np.log(rho)))
    gap = np.abs(sides[side, None] - stations)
    floor = max(np.ptp(stations), tops[-1], np.ptp(sides) if sides.size else 0.0) / 400
    near = _CORNER_SHARE * np.maximum(np.hypot(gap, tops[row, None]), floor)  # (corners, stations)
    along, reach = np.full(sides.size, np.inf), _REACH * float(skin.max())
    np.minimum.at(along, side, near.min(axis=1))
    np.minimum.at(down, row, near.min(axis=1))

    places, first = np.unique(stations, return_index=True)
    at_stations = 2 * near.min(axis=0, initial=np.inf)[first]
    if places.size > 1 and np.unique(elevation[np.isfinite(elevation)]).size > 1:
        at_stations = np.minimum(at_stations, usual_spacing(places) / 6)
        down[0] = min(down[0], at_stations.min())
    fixed = np.concatenate([sides, places])
    edges = _graded(
        np.append(fixed, [fixed.min() - reach, fixed.max() + reach]),
        np.concatenate([along, at_stations, [reach, reach]]),
        _GROWTH_ALONG,
    )
    depths = _graded(np.append(tops, tops[-1] + reach / 2), np.append(down, reach), _GROWTH_DOWN)
    return Mesh(edges, depths, ground_at(edges, stations, elevation))


def _corners(log_rho: Floats) -> Floats:
    """Where a strong sideways contrast begins or ends, as (tops, sides)."""
    contrast = np.diff(log_rho, axis=1)
    return np.asarray(np.abs(np.diff(contrast, axis=0, prepend=0)) > _STRONG)


def _graded(places: Floats, sizes: Floats, growth: float) -> Floats:
    """Edges through `places`, of cells that have `sizes` there and grow with distance from them."""
    nodes = np.unique(places.round(2))
    size = (sizes + growth * np.abs(nodes[:, None] - places)).min(axis=1)
    edges = [nodes[:1]]
    for (start, end), (first, last) in zip(pairwise(nodes), pairwise(size), strict=True):
        widest = (first + last + growth * (end - start)) / 2
        rising, falling = np.log(widest / first), np.log(widest / last)
        steps = np.linspace(0, rising + falling, max(round((rising + falling) / growth), 1) + 1)
        from_start = start + first * np.expm1(steps) / growth
        from_end = end - last * np.expm1(rising + falling - steps) / growth
        edges += [np.where(steps < rising, from_start, from_end)[1:-1], np.array([end])]
    return np.concatenate(edges)

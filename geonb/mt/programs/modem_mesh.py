"""A 3D grid from the stations' spacing, their heights and the skin depths of their data."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from geonb.earth.mesh import growing
from geonb.errors import GeonbError
from geonb.mt.invert2d.meshing import mesh_for
from geonb.mt.sites import Floats

MOST_CELLS = 3_000_000
_MOST_ACROSS = 120  # of the automatic cells, along the survey's longer side
_MARGIN = 2  # cells of the core beyond the outer stations
_PADDING_GROWTH = 1.5
_MOST_RELIEF_LAYERS = 20


@dataclass(frozen=True, eq=False)
class Grid:
    """Edges in m. z is down from sea level, or from flat ground whose height is unknown."""

    x: Floats
    y: Floats
    z: Floats
    air: NDArray[np.intp]  # (nx, ny), the number of cells above the ground
    cell: float  # the width at the stations

    def cells_at(self, x: Floats, y: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        return np.searchsorted(self.x, x) - 1, np.searchsorted(self.y, y) - 1


def grid_for(
    x: Floats,
    y: Floats,
    elevation: Floats,
    skin: tuple[float, float],
    cell_size: float | None = None,
    max_depth: float | None = None,
) -> Grid:
    """A grid for stations at `x`, `y` and `elevation`, and the least and greatest `skin` depth."""
    points, extent = np.column_stack([x, y]), float(max(np.ptp(x), np.ptp(y)))
    places = np.unique(points, axis=0)
    gaps = np.asarray(KDTree(places).query(places, 2)[0])[:, 1]
    spacing = float(np.median(gaps[gaps > 0.25 * np.quantile(gaps, 0.75)]))  # without repeats
    cell = cell_size or float(f"{max(spacing / 2, extent / _MOST_ACROSS):.2g}")
    counts = [2 * (int(np.ptp(each) / cell / 2 + 0.5) + _MARGIN) + 1 for each in (x, y)]
    _check_size(counts[0] * counts[1], cell, spacing)
    # The layers and the reach of a 2D mesh as long, but starting thinner for finite differences.
    ends, width = np.array([0, extent]), max(cell / 2, 1e-3 * extent)
    section = mesh_for(ends, np.zeros(2), (skin[0] / 2, skin[1]), width, max_depth)
    padding = growing(_PADDING_GROWTH * cell, _PADDING_GROWTH, -section.edges[0])[1:]
    cores = [cell * (np.arange(count + 1) - count / 2) for count in counts]
    xs, ys = (np.concatenate([c[0] - padding[::-1], c, c[-1] + padding]).round(3) for c in cores)

    known = np.isfinite(elevation)
    heights = elevation[known] if known.any() else np.zeros(1)
    relief, first = float(np.ptp(heights)), section.depths[1]
    layers = min(round(relief / first), _MOST_RELIEF_LAYERS)
    top = heights.max() if layers else heights.mean().round()
    z = np.append(np.linspace(0, relief, layers + 1)[:-1], relief * bool(layers) + section.depths)
    _check_size((xs.size - 1) * (ys.size - 1) * (z.size - 1), cell, spacing)
    air = np.zeros((xs.size - 1, ys.size - 1), dtype=np.intp)
    grid = Grid(xs, ys, (z - top).round(3), air, cell)
    if layers:
        air += np.rint((top - _ground(grid, points[known], heights)) * layers / relief).astype(int)
    return grid


def _ground(grid: Grid, points: Floats, heights: Floats) -> Floats:
    """Weighted by inverse distance (Shepard 1968), so level at the stations and far from them."""
    rows, columns = grid.cells_at(*points.T)
    x, y = ((edges[:-1] + edges[1:]) / 2 for edges in (grid.x, grid.y))
    total, weights = np.zeros((2, x.size, y.size))
    for row, column, height in zip(rows, columns, heights, strict=True):
        weight = (np.hypot(x[:, None] - x[row], y - y[column]) / grid.cell + 1e-3) ** -3
        total, weights = total + weight * height, weights + weight
    return np.asarray(total / weights)


def _check_size(cells: int, cell: float, spacing: float) -> None:
    if cells > MOST_CELLS:
        raise GeonbError(
            f"Cells of {cell:g} m would make a grid of over {MOST_CELLS:,} cells",
            f"Raise cell_size; the stations are about {spacing:.3g} m apart",
        )

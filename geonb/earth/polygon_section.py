"""Resistivity in polygons below a profile."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geonb.earth import model_files
from geonb.earth.grid_section import GridSection, station_span
from geonb.earth.line import Floats, Line

if TYPE_CHECKING:
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap

Indices = NDArray[np.intp]
_COLUMNS, _ROWS = 200, 100


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PolygonSection:
    """Polygons from the largest to the smallest; one that lies within another hides that part."""

    title: str
    stations: tuple[str, ...]
    latitude: Floats  # (stations,), degrees, NaN where unknown
    longitude: Floats
    line: Line
    station_elevation: Floats  # (stations,), m
    corners: Floats  # (corners, 2), distance along the line and elevation in m
    starts: Indices  # (polygons + 1,), each one's first corner
    resistivity: Floats  # (polygons,), Ω·m; NaN for air
    fitted: NDArray[np.bool_]  # (stations,)
    rms: float
    crs: str | None = None

    file_names: ClassVar[tuple[str, ...]] = GridSection.file_names

    def __repr__(self) -> str:
        return f"<{self.title}: {len(self.stations)} stations, {self.resistivity.size} polygons>"

    @property
    def polygons(self) -> list[Floats]:
        return np.split(self.corners, self.starts[1:-1])

    @property
    def span(self) -> tuple[float, float]:
        """The stretch of the line that the stations cover."""
        return station_span(self.line.distance, self.corners[:, 0].min(), self.corners[:, 0].max())

    def surface(self, distance: ArrayLike) -> Floats:
        """The elevation in m at which the air ends: the ground, or the sea's surface."""
        along = np.asarray(distance, float)
        top = np.full(along.shape, self.corners[:, 1].max())
        for polygon, rho in zip(self.polygons, self.resistivity, strict=True):
            if np.isnan(rho):
                for (x0, z0), (x1, z1) in zip(polygon, np.roll(polygon, 1, axis=0), strict=True):
                    if x0 != x1:
                        share = (along - x0) / (x1 - x0)
                        crossing = np.where(np.abs(share - 0.5) <= 0.5, z0 + share * (z1 - z0), top)
                        top = np.minimum(top, crossing)
        return top

    def sample(self, distance: ArrayLike, depth: ArrayLike) -> Any:
        """Resistivity in Ω·m at `distance` along the line and `depth` below the `surface`, in m."""
        along, height = np.broadcast_arrays(distance, self.surface(distance) - np.asarray(depth))
        found = _innermost(self.polygons, np.column_stack([along.ravel(), height.ravel()]))
        values = np.append(self.resistivity, np.nan)[found].reshape(along.shape)
        return values if values.ndim else float(values)

    def gridded(self) -> GridSection:
        """The model sampled on a mesh below the stations, as deep as the line is long."""
        edges = np.linspace(*self.span, _COLUMNS + 1)
        depths = np.append(0, np.geomspace(2e-4, 1, _ROWS)) * np.ptp(edges)
        middles = (edges[:-1] + edges[1:]) / 2, (depths[:-1, None] + depths[1:, None]) / 2
        return GridSection(
            title=self.title, stations=self.stations, latitude=self.latitude,
            longitude=self.longitude, line=self.line, station_distance=self.line.distance,
            edges=edges, depths=depths, ground=self.surface(edges),
            resistivity=self.sample(*middles), depth_of_investigation=np.full(_COLUMNS, np.nan),
            fitted=self.fitted, rms=self.rms, crs=self.crs, note="Sampled from polygons",
        )  # fmt: skip

    def plot(
        self,
        ax: "Axes | None" = None,
        limits: tuple[float, float] | None = None,
        cmap: "str | Colormap | None" = None,
        contours: int | Sequence[float] | None = None,
        exaggeration: float | None = None,
        *,
        max_depth: float | None = None,
    ) -> "Axes":
        """Draw the polygons, with the options of `GridSection.plot`."""
        from geonb.earth.polygon_plot import plot_polygons

        return plot_polygons(self, ax, limits, cmap, contours, exaggeration, max_depth)

    def to_xarray(self) -> "xr.Dataset":
        """The `gridded` model."""
        return self.gridded().to_xarray()

    def save(self, path: Path | str, blank: bool = True) -> None:
        """Write a picture of the polygons, or the `gridded` model in any format of a section."""
        if Path(path).suffix.lower() in model_files.PICTURES:
            from geonb.earth.polygon_plot import polygon_figure

            model_files.write_picture(Path(path), polygon_figure, self)
        else:
            self.gridded().save(path, blank)


def enclosing_polygons(
    nodes: Floats, segments: Indices, seeds: Floats
) -> tuple[Floats, Indices, Indices]:
    """The faces of a plane graph that hold a seed, largest first: corners, starts and seeds.

    A face is traced by always taking the sharpest turn to the left (de Berg et al. 2008, 2.2).
    """
    pairs = np.unique(np.sort(segments[segments[:, 0] != segments[:, 1]]), axis=0)
    tail, head = np.concatenate([pairs, pairs[:, ::-1]]).T
    step = nodes[head] - nodes[tail]
    order = np.lexsort((np.arctan2(step[:, 1], step[:, 0]), tail))
    rank = np.argsort(order)
    first, count = np.searchsorted(tail[order], tail), np.bincount(tail)[tail]
    clockwise = order[first + (rank - first - 1) % count]
    following = np.roll(clockwise, len(pairs)).tolist()  # of the same segment walked backwards
    faces, unseen = [], [True] * tail.size
    for edge in range(tail.size):
        walk = []
        while unseen[edge]:
            unseen[edge] = False
            walk.append(edge)
            edge = following[edge]
        if walk:
            a, b = nodes[tail[walk]] - nodes[tail[edge]], nodes[head[walk]] - nodes[tail[edge]]
            faces.append((np.sum(a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]), nodes[tail[walk]]))
    polygons = [face for area, face in sorted(faces, key=lambda each: -each[0]) if area > 0]
    face, seed = np.unique(_innermost(polygons, seeds), return_index=True)
    kept = [polygons[index] for index in face[face >= 0]]
    starts = np.cumsum([0, *map(len, kept)])
    return np.concatenate([np.empty((0, 2)), *kept]), starts, seed[face >= 0]


def _innermost(polygons: Sequence[Floats], points: Floats) -> Indices:
    """The last polygon that holds each point, or -1."""
    from matplotlib.path import Path as Outline

    order, found = np.argsort(points[:, 0]), np.full(len(points), -1)
    along = points[order, 0]
    for index, polygon in enumerate(polygons):
        (left, low), (right, high) = polygon.min(axis=0), polygon.max(axis=0)
        near = order[np.searchsorted(along, left) : np.searchsorted(along, right, "right")]
        near = near[(points[near, 1] >= low) & (points[near, 1] <= high)]
        if near.size:
            found[near[Outline(polygon).contains_points(points[near])]] = index
    return found

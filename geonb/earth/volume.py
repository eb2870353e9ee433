"""Resistivity in a block of rectangular cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geonb.earth import model_files
from geonb.earth.georeference import Georeference, georeference, locate
from geonb.earth.grid_section import FADED_BY_RESOLUTION, SEEN, GridSection
from geonb.earth.line import Floats
from geonb.errors import GeonbError

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap

Place = str | tuple[float, float]  # a station, or x and y in m


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Volume:
    """x points along `azimuth`, y 90° clockwise from it, and z down, all in m.

    With `survey_axes`, x and y are a survey's own, so y points 90° anticlockwise from x.
    Elevation is −z. Depths are below the top of the earth in each column of cells. With a
    `surface`, the layers hang from it instead, and z is depth.
    """

    title: str
    stations: tuple[str, ...]
    latitude: Floats  # (stations,), degrees, NaN where unknown
    longitude: Floats
    station_x: Floats
    station_y: Floats
    x: Floats  # (nx + 1,), edges
    y: Floats  # (ny + 1,)
    z: Floats  # (nz + 1,)
    azimuth: float  # degrees clockwise from north
    resistivity: Floats  # (nz, nx, ny), Ω·m; NaN in the air
    fitted: NDArray[np.bool_]  # (stations,)
    rms: float
    crs: str | None = None  # of exported eastings and northings; by default the local UTM zone
    survey_axes: bool = False
    sensor: str = "station"  # or "electrode"
    station_depth: Floats | None = None  # (stations,), below the ground, if some are buried
    coverage: Floats | None = None  # (nz, nx, ny), from 0 (unresolved) to 1; it fades the plots
    surface: Floats | None = None  # (nx, ny), elevation in m
    three_d: NDArray[np.bool_] | None = None  # (stations,), whether the phase tensor says 3D

    file_names: ClassVar[tuple[str, ...]] = ("model.nc", "model.vtu")
    quantity: ClassVar[str] = "resistivity"
    fading: ClassVar[str] = FADED_BY_RESOLUTION
    caveat: ClassVar[str] = ""  # what every picture and file must say of the model

    def __post_init__(self) -> None:
        cells = (self.z.size - 1, self.x.size - 1, self.y.size - 1)
        if self.resistivity.shape != cells:
            raise ValueError(f"The edges enclose {cells} cells, not {self.resistivity.shape}.")

    def __repr__(self) -> str:
        nz, nx, ny = self.resistivity.shape
        return f"<{self.title}: {len(self.stations)} {self.sensor}s, {nx} × {ny} × {nz} cells>"

    @property
    def right(self) -> int:
        """What y is multiplied by, to point to the right of x."""
        return -1 if self.survey_axes else 1

    @property
    def ground(self) -> Floats:
        """The elevation of each column of cells, (nx, ny)."""
        return np.asarray(self.datum - self.z[np.isfinite(self.resistivity).argmax(axis=0)])

    @property
    def datum(self) -> Floats:
        """The elevation from which z is measured, (nx, ny)."""
        return np.zeros(self.resistivity.shape[1:]) if self.surface is None else self.surface

    @property
    def deepest(self) -> float:
        """The greatest depth below the ground that the cells reach."""
        return float(self.z[-1] + (self.ground - self.datum).max())

    def ground_at(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """The elevation of the nearest column of cells."""
        return np.asarray(self.ground[_cell(self.x, x), _cell(self.y, y)])

    @property
    def core(self) -> tuple[slice, slice]:
        """The cells in x and y that are more than padding: those at and near the stations."""
        if len(self.stations) < 2 or self.coverage is not None:
            return slice(0, self.x.size - 1), slice(0, self.y.size - 1)
        margin = 0.12 * max(np.ptp(self.station_x), np.ptp(self.station_y))
        x, y = (
            slice(_cell(edges, at.min() - margin), _cell(edges, at.max() + margin) + 1)
            for edges, at in ((self.x, self.station_x), (self.y, self.station_y))
        )
        return x, y

    @property
    def tie(self) -> Georeference | None:
        """Where the axes lie on the earth; None if the stations have no positions."""
        across = self.right * self.station_y
        return georeference(self.latitude, self.longitude, self.station_x, across, self.crs)

    def at(self, x: ArrayLike, y: ArrayLike, depth: ArrayLike) -> Floats:
        """Resistivity in Ω·m at these places in m, broadcast; NaN outside the earth's cells."""
        return self._pick(self.resistivity, x, y, depth)

    def coverage_at(self, x: ArrayLike, y: ArrayLike, depth: ArrayLike) -> Floats | None:
        """As `at`; None if the model has no coverage."""
        return None if self.coverage is None else self._pick(self.coverage, x, y, depth)

    def reach_at(self, x: Floats, y: Floats) -> Floats | None:
        """The depth of investigation in m, if the model knows it better than its coverage tells."""
        return None

    def _pick(self, values: Floats, x: ArrayLike, y: ArrayLike, depth: ArrayLike) -> Floats:
        x, y, depth = np.broadcast_arrays(x, y, depth)
        row, column = _cell(self.x, x), _cell(self.y, y)
        z = depth - (self.ground - self.datum)[row, column]
        inside = (x >= self.x[0]) & (x <= self.x[-1]) & (y >= self.y[0]) & (y <= self.y[-1])
        inside &= (depth >= 0) & (z <= self.z[-1])
        return np.where(inside, values[_cell(self.z, z), row, column], np.nan)

    def depth_slice(self, depth: float) -> "xr.DataArray":
        """Resistivity at `depth` m below the ground, on dimensions (x, y)."""
        import xarray as xr

        x, y = _middles(self.x), _middles(self.y)
        values = self.at(x[:, None], y, depth)
        if np.isnan(values).all():
            raise GeonbError(
                f"The model has nothing at a depth of {depth:g} m",
                f"Give a depth from 0 to {self.deepest:g} m",
            )
        return xr.DataArray(values, {"x": x, "y": y, "depth": depth}, ("x", "y"), "resistivity")

    def section(self, start: Place | None = None, end: Place | None = None) -> GridSection:
        """The vertical section between two places, each a station's name or (x, y) in m.

        By default it follows the straight line that fits the stations best.
        """
        from geonb.earth.volume_cut import section_of

        return section_of(self, start, end)

    def plot(
        self,
        ax: "Axes | None" = None,
        limits: tuple[float, float] | None = None,
        cmap: "str | Colormap | None" = None,
        contours: int | Sequence[float] | None = None,
        exaggeration: float | None = None,
        *,
        depth: float | None = None,
    ) -> "Axes":
        """Draw the `section` or, given a `depth` in m, the map at that depth."""
        if depth is None:
            return self.section().plot(ax, limits, cmap, contours, exaggeration)
        from geonb.earth.volume_plot import plot_slice

        return plot_slice(self, depth, ax, limits, cmap, contours)

    def plot_3d(
        self, exaggeration: float | None = None, depths: Sequence[float] | None = None
    ) -> "go.Figure":
        """An interactive view of slices, sections and stations, which needs no network."""
        from geonb.earth.volume_scene import scene

        return scene(self, exaggeration, depths)

    def to_xarray(self) -> "xr.Dataset":
        """Every cell, on dimensions (z, x, y), with its place on the map."""
        import xarray as xr

        axes = {"z": self.z, "x": self.x, "y": self.y}
        place = locate(self.tie, _middles(self.x)[:, None], self.right * _middles(self.y))
        coordinates: dict[str, Any] = (
            {name: (name, _middles(edges), {"units": "m"}) for name, edges in axes.items()}
            | {f"{name}_edge": (f"{name}_edge", e, {"units": "m"}) for name, e in axes.items()}
            | {name: (("x", "y"), values) for name, values in place.items()}
            | {"elevation": ("z", -_middles(self.z)), "ground": (("x", "y"), self.ground)}
        )
        variables: dict[str, Any] = {
            "resistivity": (tuple(axes), self.resistivity, {"units": "ohm m"})
        }
        comment = f"x points {self.azimuth:g} degrees east of north, y to its right, and z down"
        if self.survey_axes:
            comment = "x and y are those of the survey, and z points down"
        if self.coverage is not None:
            about = {"long_name": "0 unresolved, 1 resolved"}
            variables["coverage"] = tuple(axes), self.coverage, about
        if self.surface is not None:
            coordinates["elevation"] = tuple(axes), self.surface - _middles(self.z)[:, None, None]
            comment += " from the ground"
        comment = ". ".join(filter(None, (self.caveat, comment)))
        attributes = model_files.file_attributes(self.title, comment, self.rms)
        return xr.Dataset(variables, coordinates, attributes)

    def kept(self, blank: bool = True) -> NDArray[np.bool_]:
        """The earth's cells. With `blank`, not the padding or those with next to no coverage."""
        kept = np.zeros(self.resistivity.shape, dtype=bool)
        kept[:, *(self.core if blank else ())] = True
        if blank and self.coverage is not None:
            kept &= self.coverage >= SEEN
        return np.asarray(kept & np.isfinite(self.resistivity))

    def to_frame(self, blank: bool = True) -> "pd.DataFrame":
        """One row for each cell that is `kept`."""
        cells = self.to_xarray()
        cells = cells.drop_dims(set(cells.dims) - {"z", "x", "y"})
        table = cells.to_dataframe(["z", "x", "y"]).reset_index()
        return table[self.kept(blank).ravel()].reset_index(drop=True)

    def save(
        self, path: Path | str, blank: bool = True, *, depths: Sequence[float] | None = None
    ) -> None:
        """Write .nc, .csv, .vtu, .vtk, the 3D view as .html, or depth slices as .tif or a picture.

        With `blank`, the table, VTK and GeoTIFF leave out the padding around the stations, and the
        cells that have next to no coverage. `depths` are those of the slices, in m.
        """
        from geonb.earth.volume_export import save

        save(self, Path(path), blank, depths)


def _middles(edges: Floats) -> Floats:
    return (edges[:-1] + edges[1:]) / 2


def _cell(edges: Floats, at: ArrayLike) -> NDArray[np.intp]:
    return np.searchsorted(edges[1:-1], np.asarray(at, float), side="right")

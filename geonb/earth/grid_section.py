"""Resistivity or velocity, and what goes with it, on a mesh below a profile."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geonb.earth.georeference import locate
from geonb.earth.line import Floats, Line
from geonb.earth.marks import Mark
from geonb.earth.quantities import QUANTITIES
from geonb.earth.section_export import Cells, Exported
from geonb.errors import GeonbError, suggest

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap

    from geonb.earth.grid_plot import View

FADED_BY_RESOLUTION = "Colours fade as resolution falls"
SEEN = 0.15  # the coverage below which the data say next to nothing
_NO_REACH = "The depth of investigation is unknown, so deep cells are kept, but may mean nothing"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GridSection(Exported):
    """Cells in rows and columns. The rows follow the ground, so cells are parallelograms.

    Distances are in m along the line, and depths in m below the local ground.
    """

    title: str  # what kind of model this is
    stations: tuple[str, ...]
    latitude: Floats  # (stations,), degrees, NaN where unknown
    longitude: Floats
    line: Line
    station_distance: Floats  # (stations,), in the model; a projection along strike moves them
    edges: Floats  # (columns + 1,), with any padding beyond the stations
    depths: Floats  # (rows + 1,), from 0
    ground: Floats  # (columns + 1,), elevation in m
    # (rows, columns), Ω·m; NaN where there is no earth. Empty if the model is of `fields` alone
    resistivity: Floats = field(default_factory=lambda: np.empty(0))
    depth_of_investigation: Floats  # (columns,), NaN where unknown
    fitted: NDArray[np.bool_]  # (stations,), whether the model meets the target misfit
    rms: float  # NaN if there is no fit
    crs: str | None = None  # of exported eastings and northings; by default the local UTM zone
    note: str = ""  # for the plot, such as the strike
    fields: dict[str, Floats] = field(default_factory=dict)  # other QUANTITIES on the same cells
    shown: str = "resistivity"  # the quantity that is sampled and drawn
    coverage: Floats | None = None  # (rows, columns), from 0 (unresolved) to 1; it fades the plot
    sensor: str = "station"  # or "electrode", or "sensor" for shots and geophones
    station_depth: Floats | None = None  # (stations,), below the ground, if some are buried
    interfaces: tuple[Floats, ...] = ()  # each (points, 2): distance and depth
    # (draws, rows, columns): ln resistivity's scatter about this model, drawn from the posterior
    deviations: NDArray[np.float32] | None = None
    marks: tuple[Mark, ...] = ()  # boreholes, refractors and an interpretation

    file_names: ClassVar[tuple[str, ...]] = ("model.nc", "model.csv", "model.vtu")
    fading: ClassVar[str] = FADED_BY_RESOLUTION
    blank_unseen: ClassVar[bool] = False  # whether cells with no coverage are left undrawn

    def __post_init__(self) -> None:
        columns, stations = self.edges.size - 1, (len(self.stations),)
        cells = (self.depths.size - 1, columns)
        wanted = {
            "coverage": cells,
            "deviations": (0 if self.deviations is None else len(self.deviations), *cells),
            "station_depth": stations,
            "ground": (columns + 1,),
            "depth_of_investigation": (columns,),
        } | dict.fromkeys(("latitude", "longitude", "station_distance", "fitted"), stations)
        for name, shape in (wanted | dict.fromkeys(self.quantities, cells)).items():
            values = self.fields[name] if name in self.fields else getattr(self, name)
            if values is not None and values.shape != shape:
                raise ValueError(f"{name} has shape {values.shape}, but the section needs {shape}.")
        if unknown := self.fields.keys() - (QUANTITIES.keys() - {"resistivity"}):
            raise ValueError(f"A section's fields cannot be {', '.join(sorted(unknown))}.")
        if self.shown not in self.quantities:
            raise GeonbError(
                f"This model holds no {self.shown!r}", suggest(self.shown, self.quantities)
            )
        if not ((np.diff(self.edges) > 0).all() and (np.diff(self.depths) > 0).all()):
            raise ValueError("The edges and the depths must rise.")

    def __repr__(self) -> str:
        rows, columns = self.values.shape
        fit = f", RMS {self.rms:.2f}" if np.isfinite(self.rms) else ""
        sensors = f"{len(self.stations)} {self.sensor}s"
        held = f"; shows {self.shown}, of {', '.join(self.quantities)}" * (len(self.quantities) > 1)
        return f"<{self.title}: {sensors}, {columns} × {rows} cells{fit}{held}>"

    @property
    def quantities(self) -> dict[str, Floats]:
        """By name, starting with the one that was inverted for."""
        return ({"resistivity": self.resistivity} if self.resistivity.size else {}) | self.fields

    @property
    def quantity(self) -> str:
        return next(iter(self.quantities))

    @property
    def near_surface(self) -> bool:
        """Such a line has many unnamed sensors, and is read at true scale."""
        return self.sensor != "station"

    @property
    def values(self) -> Floats:
        """The cells of the quantity that is shown."""
        return self.quantities[self.shown]

    def showing(self, name: str) -> Self:
        """The same model, with `sample`, `plot`, pictures and Surfer grids of this quantity."""
        return replace(self, shown=name)

    def bare(self) -> Self:
        """Without what belongs to these very values: other quantities, draws, and any rays."""
        own = {name: values for name, values in self.fields.items() if name == self.shown}
        return replace(self, fields=own, deviations=None)

    @property
    def figure_size(self) -> tuple[float, float] | None:
        from geonb.earth.grid_plot import fitting_size

        return fitting_size(self)

    @property
    def distance(self) -> Floats:
        """The middle of each column."""
        return (self.edges[:-1] + self.edges[1:]) / 2

    @property
    def depth(self) -> Floats:
        """The middle of each row."""
        return (self.depths[:-1] + self.depths[1:]) / 2

    @property
    def span(self) -> tuple[float, float]:
        """The stretch of the line between the padding at either end."""
        return station_span(self.station_distance, self.edges[0], self.edges[-1])

    @property
    def core(self) -> NDArray[np.bool_]:
        """Whether each column is more than padding."""
        start, end = self.span
        # A mesh often has an edge just where the span ends, and rounding must not decide its side.
        slack = 1e-6 * (end - start)
        return (self.edges[1:] > start + slack) & (self.edges[:-1] < end - slack)

    @property
    def investigated(self) -> NDArray[np.bool_]:
        """Cells of the core, less those whose top is known to be below the investigated depth."""
        return np.asarray(~(self.depths[:-1, None] >= self.depth_of_investigation) & self.core)

    def sample(self, distance: ArrayLike, depth: ArrayLike) -> Any:
        """The shown quantity at `distance` along the line and `depth`, both in m, broadcast.

        Resistivity is in Ω·m, and velocity in m/s. The value is the cell's, also in the padding and
        below the depth of investigation. It is NaN above ground and outside the mesh.
        """
        along, down = np.broadcast_arrays(np.asarray(distance, float), np.asarray(depth, float))
        inside = (along >= self.edges[0]) & (along <= self.edges[-1])
        inside &= (down >= 0) & (down <= self.depths[-1])
        column = np.searchsorted(self.edges[1:-1], along, side="right")
        row = np.searchsorted(self.depths[1:-1], down, side="right")
        values = np.where(inside, self.values[row, column], np.nan)
        return values if values.ndim else float(values)

    def plot(
        self,
        ax: "Axes | None" = None,
        limits: tuple[float, float] | None = None,
        cmap: "str | Colormap | None" = None,
        contours: int | Sequence[float] | None = None,
        exaggeration: float | None = None,
        *,
        max_depth: float | None = None,
        colorbar: bool = True,
    ) -> "Axes":
        """Draw the section without its padding, and return the axes.

        `limits` and `contours` are values of the shown quantity; `contours` may also be a count.
        The picture reaches a little below the depth of investigation, but no deeper than 0.6 of
        the line's length, unless `max_depth` (m) is given. The vertical axis is elevation where
        the relief shows. Narrow axes, as on a comparison sheet, get no names and no legend.
        """
        from geonb.earth.grid_plot import plot_grid

        return plot_grid(self, ax, limits, cmap, contours, exaggeration, max_depth, colorbar)

    def overlay(self, ax: "Axes", view: "View") -> "list[Artist]":
        """Draw what else a method shows on its cells. Returns what a legend should name."""
        return []

    def to_xarray(self) -> "xr.Dataset":
        """Every cell, on dimensions (depth, distance), with the stations on their own."""
        import xarray as xr

        metres, cells = {"units": "m"}, ("depth", "distance")
        seen = {"long_name": "neither padding nor below the depth of investigation"}
        sensor = self.sensor
        variables: dict[str, Any] = {
            name: (cells, values, {"units": QUANTITIES[name].file_unit})
            for name, values in self.quantities.items()
        } | {
            "investigated": (cells, self.investigated, seen),
            "depth_of_investigation": ("distance", self.depth_of_investigation, metres),
            f"{sensor}_distance": (sensor, self.station_distance, metres),
            f"{sensor}_latitude": (sensor, self.latitude, {"units": "degrees_north"}),
            f"{sensor}_longitude": (sensor, self.longitude, {"units": "degrees_east"}),
            "fitted": (sensor, self.fitted, {"long_name": "meets the target misfit"}),
        }
        if self.coverage is not None:
            variables["coverage"] = cells, self.coverage, {"long_name": "0 unresolved, 1 resolved"}
        if self.station_depth is not None:
            variables[f"{sensor}_depth"] = sensor, self.station_depth, metres
        coordinates = {
            "distance": ("distance", self.distance, metres),
            "left": ("distance", self.edges[:-1], metres),
            "right": ("distance", self.edges[1:], metres),
            "ground": ("distance", (self.ground[:-1] + self.ground[1:]) / 2, metres),
            "depth": ("depth", self.depth, metres | {"positive": "down"}),
            "top": ("depth", self.depths[:-1], metres),
            "base": ("depth", self.depths[1:], metres),
            sensor: np.array(self.stations, dtype=object),
        }
        notes = [self.note, _NO_REACH * bool(np.isnan(self.depth_of_investigation).all())]
        return xr.Dataset(variables, coordinates, self.attributes(". ".join(filter(None, notes))))

    def to_frame(self) -> "pd.DataFrame":
        """One row per cell, column by column."""
        cells = self.to_xarray().drop_dims(self.sensor)
        table = cells.to_dataframe(dim_order=["distance", "depth"]).reset_index()
        place = ["distance", "left", "right", "ground", "top", "base", "depth"]
        table = table[[*place, *map(str, cells.data_vars)]]
        return table.dropna(subset=self.quantity).reset_index(drop=True)

    def cells(self) -> Cells:
        left, right = self.edges[:-1], self.edges[1:]
        ground = np.array([self.ground[:-1], self.ground[1:]])
        seen = self.investigated
        others = self.quantities | ({} if self.coverage is None else {"coverage": self.coverage})
        values = others.pop(self.quantity)
        return Cells(
            left, right, 0 * left, ground, self.depths, values, seen, others, self.quantity
        )

    def located(self) -> "xr.Dataset":
        """`to_xarray`, with each column's place on the map."""
        place = locate(self.tie, self.distance, 0.0)
        return self.to_xarray().assign_coords({name: ("distance", v) for name, v in place.items()})


def reach_of(depths: Floats, coverage: Floats) -> Floats:
    """The base of the deepest cell that is seen, in each column."""
    return np.asarray((depths[1:, None] * (coverage >= SEEN)).max(axis=0))


def station_span(distance: Floats, start: float, end: float) -> tuple[float, float]:
    """To half a usual spacing beyond the outer stations, within `start` and `end`."""
    along = np.unique(distance[(distance >= start) & (distance <= end)])
    if along.size < 2:
        return float(start), float(end)
    margin = max(float(np.median(np.diff(along))) / 2, float(np.ptp(along)) / 100)
    return float(max(along[0] - margin, start)), float(min(along[-1] + margin, end))

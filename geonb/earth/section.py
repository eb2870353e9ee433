"""Resistivity below a line of stations."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geonb.earth.georeference import locate
from geonb.earth.line import Floats, Line
from geonb.earth.section_export import Cells, Exported

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap

_WIDEST_GAP, _REPEAT = 3.0, 0.1  # in usual station spacings


@dataclass(frozen=True, eq=False, repr=False)
class Section(Exported):
    """Columns of layers, one below each station, in the order of `stations`.

    Depths are in m below each station's ground. The last layer has no base. A station without a
    model has NaN throughout its column.
    """

    title: str  # what kind of model this is
    stations: tuple[str, ...]
    latitude: Floats  # degrees, NaN where unknown
    longitude: Floats
    line: Line
    tops: Floats  # (layers,), m, from 0
    resistivity: Floats  # (layers, stations), Ω·m
    resolution: Floats  # (layers, stations), diagonal of the model resolution matrix
    depth_of_investigation: Floats  # (stations,), m
    fitted: NDArray[np.bool_]  # (stations,), whether the model meets the target misfit
    rms: float  # of all the data inverted
    elevation: Floats | None = None  # (stations,), m; NaN where unknown
    crs: str | None = None  # of exported eastings and northings; by default the local UTM zone

    file_names: ClassVar[tuple[str, ...]] = ("model.nc", "model.csv")

    def __post_init__(self) -> None:
        cells = (self.tops.size, self.line.distance.size)
        if not self.resistivity.shape == self.resolution.shape == cells:
            raise ValueError(
                f"There are {cells} layers and stations, but resistivity has shape "
                f"{self.resistivity.shape} and resolution {self.resolution.shape}."
            )

    def __repr__(self) -> str:
        count = len(self.stations)
        stations = self.stations[0] if count == 1 else f"{count} stations"
        layers = f"{self.tops.size} layers to {self.tops[-1]:,.0f} m"
        return f"<{self.title}: {stations}, {layers}, RMS {self.rms:.2f}>"

    @property
    def is_sounding(self) -> bool:
        return len(self.stations) == 1

    @property
    def has_model(self) -> NDArray[np.bool_]:
        """Whether each station has a model."""
        return np.asarray(np.isfinite(self.resistivity[0]))

    @property
    def depth(self) -> Floats:
        """The middle of each layer in m, taking the last to be as thick as the one above."""
        thickness = np.diff(self.tops)
        return self.tops + np.append(thickness, thickness[-1]) / 2

    @property
    def investigated(self) -> NDArray[np.bool_]:
        """Whether each layer's top lies above its station's depth of investigation."""
        return self.tops[:, None] < self.depth_of_investigation

    def columns(self) -> tuple[NDArray[np.intp], Floats, Floats]:
        """The stations that own a column, along the line, and where each starts and ends.

        Neighbours meet half-way, unless they are more than three usual spacings apart: the
        ground in such a gap belongs to no column. A station without a model leaves its column
        blank, unless it repeats a station that has one.
        """
        order = self.line.order[: self.line.placed.sum()]
        distance, modelled = self.line.distance[order], self.has_model[order]
        gaps = np.diff(distance)
        # The upper quartile is still the true spacing when every station was recorded twice.
        usual = np.quantile(gaps[gaps > 0], 0.75, method="lower") if gaps.any() else 1.0
        near = _REPEAT * usual
        repeats = np.searchsorted(distance[modelled], distance + near) > np.searchsorted(
            distance[modelled], distance - near, side="right"
        )
        order, distance = order[modelled | ~repeats], distance[modelled | ~repeats]
        meet, middle = np.diff(distance) <= _WIDEST_GAP * usual, (distance[:-1] + distance[1:]) / 2
        left, right = distance - usual / 2, distance + usual / 2
        left[1:][meet], right[:-1][meet] = middle[meet], middle[meet]
        return order, left, right

    def sample(self, distance: ArrayLike, depth: ArrayLike) -> Any:
        """Resistivity in Ω·m at `distance` along the line and `depth`, both in m, broadcast.

        The value is that of the nearest station's layer, also below the depth of investigation.
        It is NaN above ground and wherever the plot is blank. If the line is not located,
        `distance` is the station's index; a lone station answers for every distance.
        """
        along, down = np.broadcast_arrays(np.asarray(distance, float), np.asarray(depth, float))
        order, left, right = self.columns()
        column = np.searchsorted(right[:-1], along)
        inside = ((along >= left[column]) & (along <= right[column])) | (len(self.stations) == 1)
        layer = np.searchsorted(self.tops, down, side="right") - 1
        values = np.where(inside & (down >= 0), self.resistivity[layer, order[column]], np.nan)
        return values if values.ndim else float(values)

    def plot(
        self,
        ax: "Axes | None" = None,
        limits: tuple[float, float] | None = None,
        cmap: "str | Colormap | None" = None,
        contours: int | Sequence[float] | None = None,
        exaggeration: float | None = None,
    ) -> "Axes":
        """Draw the section, or a lone station's depth profile, and return the axes.

        `limits` and `contours` are resistivities in Ω·m; `contours` may also be a count. Depth
        is logarithmic unless a vertical `exaggeration` is given.
        """
        from geonb.earth.section_plot import plot_section

        return plot_section(self, ax, limits, cmap, contours, exaggeration)

    def to_xarray(self) -> "xr.Dataset":
        """The model on dimensions (depth, distance), with stations in their order on the line.

        If the line is not located, or a station has no position, the second dimension is
        `station` instead.
        """
        import xarray as xr

        order, line = self.line.order, self.line
        along = "distance" if line.located and line.placed.all() else "station"
        unknown = np.full(order.size, np.nan)
        seen = self.investigated

        def cells(values: NDArray[Any], **attributes: str) -> tuple[Any, ...]:
            return ("depth", along), values[:, order], attributes

        def by_station(values: ArrayLike, **attributes: str) -> tuple[Any, ...]:
            return along, np.asarray(values)[order], attributes

        variables = {
            "resistivity": cells(self.resistivity, units="ohm m"),
            "resolution": cells(self.resolution, long_name="diagonal of the resolution matrix"),
            "investigated": cells(seen, long_name="top lies above the depth of investigation"),
            "depth_of_investigation": by_station(self.depth_of_investigation, units="m"),
            "fitted": by_station(self.fitted, long_name="meets the target misfit"),
        }
        coordinates = {
            "station": by_station(np.array(self.stations, dtype=object)),
            "distance": by_station(line.distance if line.located else unknown, units="m"),
            "offset": by_station(line.offset if line.located else unknown, units="m"),
            "latitude": by_station(self.latitude, units="degrees_north"),
            "longitude": by_station(self.longitude, units="degrees_east"),
            "depth": ("depth", self.depth, {"units": "m", "positive": "down"}),
            "top": ("depth", self.tops, {"units": "m"}),
            "base": ("depth", np.append(self.tops[1:], np.nan), {"units": "m"}),
        }
        return xr.Dataset(variables, coordinates, self.attributes())

    def to_frame(self) -> "pd.DataFrame":
        """One row per layer of each station that has a model, along the line."""
        dataset = self.to_xarray()
        along = dataset["fitted"].dims[0]
        table = dataset.to_dataframe(dim_order=[along, "depth"]).reset_index()
        place = ["station", "distance", "offset", "latitude", "longitude", "top", "base", "depth"]
        table = table[[*place, *map(str, dataset.data_vars)]]
        return table.dropna(subset="resistivity").reset_index(drop=True)

    def cells(self) -> Cells:
        """The columns as the plot shows them, each passing through its own station."""
        order, left, right = self.columns()
        known = np.full(len(self.stations), np.nan) if self.elevation is None else self.elevation
        ground = np.tile(known[order], (2, 1))
        depths = np.append(self.tops, 2 * self.depth[-1] - self.tops[-1])
        depths[-1] = np.nanmax([depths[-1], *self.depth_of_investigation])
        values, seen = self.resistivity[:, order], self.investigated[:, order]
        return Cells(left, right, self.line.offset[order], ground, depths, values, seen)

    def located(self) -> "xr.Dataset":
        """`to_xarray`, with each station's map position, the ground, and the columns' sides."""
        dataset, order = self.to_xarray(), self.line.order
        along = dataset["fitted"].dims[0]
        sides = np.full((2, order.size), np.nan)
        if self.line.located:
            owners, *ends = self.columns()
            sides[:, owners] = ends
        ground = np.full(order.size, np.nan) if self.elevation is None else self.elevation
        place = locate(self.tie, self.line.distance, self.line.offset)
        if not self.line.located:  # distances are indices, and the stations share one place
            place = locate(self.tie, 0 * self.latitude, 0.0)
        columns = {"left": sides[0], "right": sides[1], "ground": ground}
        columns |= {name: place[name] for name in ("easting", "northing")}
        return dataset.assign_coords({name: (along, v[order]) for name, v in columns.items()})

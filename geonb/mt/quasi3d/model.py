"""The volume that the columns of a quasi-3D inversion span."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from geonb.earth.section import Section
from geonb.earth.volume import Volume
from geonb.errors import GeonbError, suggest
from geonb.files.atomic import write_text
from geonb.mt.programs.modem_start import PlacedGrid
from geonb.mt.programs.modem_writer import QUASI_3D_TITLE, model_text
from geonb.mt.quasi3d.columns import Columns, column_table, read_columns
from geonb.mt.quasi3d.neighbours import Triangulation
from geonb.mt.sites import Floats

if TYPE_CHECKING:
    import xarray as xr

_CELLS_PER_SPACING, _ACROSS = 6, (36, 64)  # and the fewest and most along the longer side
_MARGIN = 0.25  # station spacings beyond the outline, so that the outer stations stand on the model


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Quasi3DModel(Volume):
    """x is north and y east, in m from the middle of the survey. z is depth below the ground.

    `layers` holds what was inverted for: a column below each station. The cells between are
    interpolated, and are NaN beyond the stations.
    """

    layers: Section
    modem_grid: PlacedGrid | str  # or why there is none

    file_names: ClassVar[tuple[str, ...]] = ("model.nc",)
    fading: ClassVar[str] = "Faded below the depth of investigation and in gaps"
    caveat: ClassVar[str] = "Quasi-3D: 1D physics at each station, interpolated between them"

    def replay_numbers(self) -> dict[str, Any]:
        """The cells follow from the columns, so the mean at each depth is enough for a notebook."""
        return {"layers": self.layers, "means": np.nan_to_num(self.resistivity).mean(axis=(1, 2))}

    def place(self, **where: Any) -> tuple[Any, Any]:
        """x and y in m of a `station`, `latitude` and `longitude`, or `easting` and `northing`."""
        tie, names = self.tie, sorted(where)
        assert tie
        if names == ["station"]:
            if (name := where["station"]) not in self.stations:
                raise GeonbError(f"The model has no station {name!r}", suggest(name, self.stations))
            index = self.stations.index(name)
            return self.station_x[index], self.station_y[index]
        if names == ["latitude", "longitude"]:
            return tie.place(**where)
        if names == ["easting", "northing"]:
            return tie.place(*tie.degrees(**where))
        raise GeonbError(
            f"A place cannot be given by {' and '.join(names) or 'nothing'}",
            "Give station, latitude and longitude, or easting and northing",
        )

    def reach_at(self, x: Floats, y: Floats) -> Floats:
        mesh = Triangulation(np.column_stack([self.station_x, self.station_y]))
        return _reach(self.layers, mesh.weights(np.column_stack([x, y]))[0])

    def sample(
        self, distance: ArrayLike | None = None, depth: ArrayLike | None = None, **where: Any
    ) -> Any:
        """Resistivity in Ω·m at `depth` m below the ground, broadcast.

        The place is given as for `place`, or as a `distance` in m along `section()`. A station
        gives its own layers. The value is NaN beyond the stations, but not below the depth of
        investigation.
        """
        if depth is None or (distance is not None and where):
            raise GeonbError("A sample needs a depth and one place", "Such as depth=500, station=…")
        if distance is not None:
            return self.section().sample(distance, depth)
        values = self.at(*self.place(**where), depth)
        if "station" in where:
            column = self.layers.resistivity[:, self.stations.index(where["station"])]
            own = column[np.searchsorted(self.z[1:-1], np.asarray(depth, float), "right")]
            values = np.where(np.isnan(values), np.nan, own)
        return values if values.ndim else float(values)

    def to_xarray(self) -> "xr.Dataset":
        """Every cell, on dimensions (z, x, y), and the stations' own layers on (z, station)."""
        about = {
            "station_resistivity": (("z", "station"), self.layers.resistivity, {"units": "ohm m"}),
            "station_x": ("station", self.station_x, {"units": "m"}),
            "station_y": ("station", self.station_y, {"units": "m"}),
            "station_latitude": ("station", self.latitude, {"units": "degrees_north"}),
            "station_longitude": ("station", self.longitude, {"units": "degrees_east"}),
            "depth_of_investigation": (
                "station", self.layers.depth_of_investigation, {"units": "m"},
            ),
            "fitted": ("station", self.fitted, {"long_name": "meets the target misfit, or nearly"}),
            "three_d": ("station", self.three_d, {"long_name": "the phase tensor says 3D"}),
        }  # fmt: skip
        names = np.array(self.stations, dtype=object)
        return super().to_xarray().assign_coords(station=names).assign(about)

    def save(
        self, path: Path | str, blank: bool = True, *, depths: Sequence[float] | None = None
    ) -> None:
        """As for any volume, or as a starting model for ModEM (.rho).

        That has the mesh which the modem workflow writes when it is given the result.
        """
        if Path(path).suffix.lower() != ".rho":
            super().save(path, blank, depths=depths)
            return
        if isinstance(placed := self.modem_grid, str):
            raise GeonbError(
                f"This quasi-3D model has no ModEM mesh: {placed}",
                'Use geonb.run("modem", result), which takes cell_size and other settings',
            )
        values = placed.filled(read_columns(column_table(self.layers)))
        write_text(Path(path), model_text(placed.grid, placed.azimuth, values, QUASI_3D_TITLE))


def volume_of(
    layers: Section, mesh: Triangulation, three_d: NDArray[np.bool_], modem: PlacedGrid | str
) -> Quasi3DModel:
    """`mesh` has the stations of `layers`, in m north and east."""
    low, high = mesh.points.min(axis=0), mesh.points.max(axis=0)
    longest = float((high - low).max())
    across = np.clip(_CELLS_PER_SPACING * longest / mesh.spacing, *_ACROSS)
    cell = float(f"{longest / across:.2g}")
    margin = max(min(_MARGIN * mesh.spacing, longest / 15), cell)
    x, y = (
        cell * np.arange(np.floor((first - margin) / cell), np.ceil((last + margin) / cell) + 1)
        for first, last in zip(low, high, strict=True)
    )
    shape = x.size - 1, y.size - 1
    places = np.stack(np.meshgrid(x[:-1], y[:-1], indexing="ij"), -1).reshape(-1, 2) + cell / 2
    columns = Columns(mesh, layers.tops, np.log(layers.resistivity.T))
    (weights, outside), support = mesh.weights(places), columns.support(places)
    support[outside > margin] = 0
    resistivity = np.where(support, np.exp(weights @ columns.log_resistivity).T, np.nan)
    coverage = support * (layers.tops[:, None] < _reach(layers, weights))
    return Quasi3DModel(
        title=layers.title, stations=layers.stations, latitude=layers.latitude,
        longitude=layers.longitude, station_x=mesh.points[:, 0], station_y=mesh.points[:, 1],
        x=x, y=y, z=np.append(layers.tops, 2 * layers.depth[-1] - layers.tops[-1]), azimuth=0.0,
        resistivity=resistivity.reshape(-1, *shape), coverage=coverage.reshape(-1, *shape),
        surface=(weights @ _heights(layers, mesh)).reshape(shape), fitted=layers.fitted,
        rms=layers.rms, crs=layers.crs, three_d=three_d, layers=layers, modem_grid=modem,
    )  # fmt: skip


def _reach(layers: Section, weights: csr_array) -> Floats:
    return np.asarray(np.exp(weights @ np.log(np.maximum(layers.depth_of_investigation, 1e-3))))


def _heights(layers: Section, mesh: Triangulation) -> Floats:
    """Where a station's is unknown, that of the nearest that has one; or else zero throughout."""
    height = np.array(layers.elevation, dtype=float)
    if not (known := np.isfinite(height)).any():
        return np.zeros(len(layers.stations))
    apart = np.linalg.norm(mesh.points[~known, None] - mesh.points[known], axis=-1)
    height[~known] = height[known][apart.argmin(axis=1)]
    return height

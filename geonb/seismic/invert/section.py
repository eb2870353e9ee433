"""A solved model as a section of velocity, with its rays and the interfaces in it."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from geonb.earth.attempts import Attempt
from geonb.earth.grid_section import GridSection, reach_of
from geonb.earth.line import Floats
from geonb.errors import GeonbError

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

    from geonb.earth.grid_plot import View
    from geonb.seismic.invert.tomography import Fit

_ONE_RAY, _ENOUGH_RAYS = 0.3, 10  # the coverage of one, and how many give all of it
_MOST_RAYS = 800  # that are kept for drawing


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class VelocitySection(GridSection):
    """Velocity in m/s. Distances are from the first sensor, which is at x = `origin`."""

    origin: float
    geophones: Floats  # their distances
    rays: Floats  # (segments, 2 ends, 2): distance and depth
    contours: dict[str, Floats] = field(default_factory=dict)  # marked interfaces, as `interfaces`

    fading: ClassVar[str] = "Colours fade where few rays reach, and are blank below the deepest"
    blank_unseen: ClassVar[bool] = True

    @property
    def velocity(self) -> Floats:
        return self.fields["velocity"]

    def interface(self, velocity: float) -> pd.DataFrame:
        """Where the ground first gets as fast as `velocity` (m/s), going down.

        There is a row for each column between the geophones in which rays reach that depth, with
        `distance`, the survey's own `x`, `depth` and `elevation` in m, and any place on the map.
        Each unbroken piece has a part number in `interface`. An ERT inversion takes the table as
        `interfaces`.
        """
        if not 0 < velocity < np.inf:
            raise GeonbError(f"There is no interface at {velocity} m/s", "Give a positive velocity")
        below, columns = (self.velocity >= velocity).argmax(axis=0), np.arange(self.distance.size)
        found = (below > 0) & self.investigated[below, columns]
        found &= (self.distance > self.geophones[0]) & (self.distance < self.geophones[-1])
        found &= np.convolve(found, [1, 0, 1], "same") > 0
        below, columns = below[found], columns[found]
        slow, fast = np.log(self.velocity[[below - 1, below], columns] / velocity)
        depth = self.depth[below - 1] + np.diff(self.depth)[below - 1] * slow / (slow - fast)
        piece, distance = np.cumsum(np.diff(columns, prepend=-2) > 1), self.distance[columns]
        parts = [f" part {number}" * int(piece[-1] > 1) for number in piece]
        tie = self.tie
        return pd.DataFrame(
            {
                "interface": pd.Series([f"{velocity:g} m/s{part}" for part in parts], dtype=str),
                "distance": distance,
                "x": self.origin + distance,
                # To the mm, so that an approval that takes the table holds on any processor.
                "depth": depth.round(3),
                "elevation": (np.interp(distance, self.edges, self.ground) - depth).round(3),
                "velocity": float(velocity),
            }
            | {name: v.round(9) for name, v in (tie.locate(distance) if tie else {}).items()}
        )

    def marking(self, velocity: float) -> Self:
        """The same model, whose pictures also show `interface(velocity)`."""
        pieces = self.interface(velocity).groupby("interface", sort=False)
        found = {str(name): own[["distance", "depth"]].to_numpy() for name, own in pieces}
        return replace(self, contours=self.contours | found)

    def without_rays(self) -> Self:
        """The same model, whose pictures show no rays."""
        return replace(self, rays=self.rays[:0])

    def bare(self) -> Self:
        return replace(super().bare(), rays=self.rays[:0], contours={})

    def overlay(self, ax: "Axes", view: "View") -> "list[Artist]":
        from geonb.seismic.plots.rays import draw_overlay

        return draw_overlay(ax, view, self.rays, self.contours)


def section_of(attempt: "Attempt[Fit]") -> VelocitySection:
    fit, solution, controls = attempt.fit, attempt.solution, attempt.controls
    profile, mesh, network = fit.profile, fit.mesh, fit.simulation.network
    paths, sensors = fit.paths(solution.model), profile.sensors
    lengths = fit.simulation.lengths(paths)
    area = np.diff(mesh.edges) * np.diff(mesh.depths)[:, None]
    density = _with_neighbours(lengths.sum(axis=0).reshape(mesh.shape)) / _with_neighbours(area)
    coverage = _coverage(*lengths.nonzero(), mesh.shape)
    ends = network.ends[:, np.unique(paths[:: 1 + paths.shape[0] // _MOST_RAYS].indices)].T

    latitude, longitude, line = profile.mapped()
    places = np.vstack([profile.on(mesh, "shot"), profile.on(mesh, "receiver")])
    depth = np.asarray(pd.Series(places[:, 1]).groupby(places[:, 0]).max(), dtype=np.float64)
    return VelocitySection(
        title=f"{'Blocky' if controls.blocky else 'Smooth'} tomography of {profile.times.name}",
        stations=tuple(str(index + 1) for index in range(sensors.size)),
        latitude=latitude,
        longitude=longitude,
        line=line,
        station_distance=sensors,
        station_depth=depth if depth.any() else None,
        edges=mesh.edges,
        depths=mesh.depths,
        ground=mesh.ground,
        fields={
            "velocity": fit.velocity(solution.model),
            "ray_density": np.where(density * coverage > 0, density, np.nan),
        },
        shown="velocity",
        depth_of_investigation=reach_of(mesh.depths, coverage),
        fitted=np.full(sensors.size, solution.fitted),
        rms=solution.rms,
        crs=profile.times.crs,
        note=f"Distance 0 is at x = {profile.origin:.10g} m" * bool(profile.origin),
        coverage=coverage,
        sensor="sensor",
        interfaces=controls.traces(fit),
        origin=profile.origin,
        geophones=profile.geophones,
        rays=np.stack([network.distance[ends], network.depth[ends]], axis=-1),
    )


def _with_neighbours(values: Floats) -> Floats:
    """Summed over each cell and the eight around it."""
    return np.asarray(sliding_window_view(np.pad(values, 1), (3, 3)).sum(axis=(2, 3)))


def _coverage(ray: np.ndarray, cell: np.ndarray, shape: tuple[int, int]) -> Floats:
    """From how many rays pass through each cell or below it. Cells are listed ray by ray."""
    layer, column = np.divmod(cell.astype(np.int64), shape[1])
    deepest = pd.Series(layer).groupby(ray.astype(np.int64) * shape[1] + column).max()
    turning = np.zeros(shape)
    np.add.at(turning, (np.asarray(deepest, int), np.asarray(deepest.index, int) % shape[1]), 1)
    rays = np.cumsum(turning[::-1], axis=0)[::-1]
    share = np.log(rays.clip(1, _ENOUGH_RAYS)) / np.log(_ENOUGH_RAYS)
    return np.where(rays > 0, _ONE_RAY + (1 - _ONE_RAY) * share, 0.0)

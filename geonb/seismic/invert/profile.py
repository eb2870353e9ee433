"""A survey's picks along its line, and the mesh below it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from geonb.display.words import count
from geonb.earth.controls import Controls
from geonb.earth.course import Course
from geonb.earth.georeference import mapped_line
from geonb.earth.interfaces import traces
from geonb.earth.line import Floats, Line
from geonb.earth.mesh import Mesh, column_edges, growing, sloping_ground, through, usual_spacing
from geonb.errors import GeonbError
from geonb.seismic.prepared import Prepared
from geonb.seismic.survey import SAME_PLACE, TravelTimes

MOST_COLUMNS = 20_000
_LEAST_PICKS, _LEAST_PLACES = 5, 4
_BESIDE = 0.1  # of the spacing
_WALL = 5.0  # rise over run
_FIRST_LAYER, _GROWTH = (0.06, 0.2), 1.15  # the first is a share of a cell's width
_FIRST_RISE = 0.015  # of velocity within the first layer, which makes times half as much too short
_STEEPNESS = np.geomspace(0.3, 300, 61)  # gradient × longest offset / velocity at the surface
_MARGIN = 0.05  # of the longest offset; below a slope, rays start outwards
_DEPTH = 0.35  # of the longest offset; a first arrival seldom dives deeper


@dataclass(frozen=True, eq=False)
class Profile:
    """Distances are in m from the first sensor, shot or geophone, which is at x = `origin`."""

    times: TravelTimes
    table: pd.DataFrame  # that of `Prepared`
    origin: float

    @cached_property
    def used(self) -> pd.DataFrame:
        return self.table[self.table["used"]]

    def places(self, role: str) -> Floats:
        """Distance and elevation of the "shot" or "receiver" of each pick in use."""
        own: Floats = self.used[[f"{role}_x", f"{role}_z"]].to_numpy(float) - (self.origin, 0)
        return own.round(6)

    @cached_property
    def geophones(self) -> Floats:
        return np.unique(self.places("receiver")[:, 0])

    @cached_property
    def shots(self) -> Floats:
        return np.unique(self.places("shot")[:, 0])

    @property
    def sensors(self) -> Floats:
        return np.union1d(self.geophones, self.shots)

    @property
    def spacing(self) -> float:
        """Of the geophones, or of the shots if they are more."""
        return usual_spacing(max(self.geophones, self.shots, key=len)) or SAME_PLACE

    @cached_property
    def surface(self) -> Floats:
        """(2, points): the ground. A shot below the line between close geophones is buried."""
        geophones, shots = _highest(self.places("receiver")), self.places("shot")
        at, height = shots.T
        gap = np.abs(at[:, None] - geophones[0]).min(axis=1) / self.spacing
        above = (height - np.interp(at, *geophones)) / self.spacing
        buried = (above < 0) & (gap <= 1) & (at > geophones[0, 0]) & (at < geophones[0, -1])
        # A shot just beside a geophone, and a little higher, would make a spike.
        beside = (gap < _BESIDE) & (above < _BESIDE)
        return _highest(np.vstack([geophones.T, shots[~(buried | beside)]]))

    @cached_property
    def gradient(self) -> tuple[float, float, float]:
        """The velocity at the surface, and that at the depth of the longest ray, with that depth.

        They are those of the linear gradient that fits the picks best, where
        t = (2 / g) asinh(g x / 2v).
        """
        offset, time = self.used[["offset", "time"]].to_numpy(float).T
        bends = _STEEPNESS[:, None] / offset.max()
        shapes = 2 / bends * np.arcsinh(bends * offset / 2)
        slowness = shapes @ time / np.sum(shapes**2, axis=1)
        best = np.abs(slowness[:, None] * shapes - time).sum(axis=1).argmin()
        rise = float(np.hypot(1, _STEEPNESS[best] / 2))
        return 1 / slowness[best], rise / slowness[best], (rise - 1) / float(bends[best, 0])

    def _grid(self) -> Floats:
        """The easting and northing of `sensors`, NaN if unknown."""
        known = self.times.sensors.groupby("x")[["easting", "northing"]].first().dropna()
        at, grid = self.sensors, np.full((self.sensors.size, 2), np.nan)
        if len(known):
            along = (known.index.to_numpy(float) - self.origin).round(6)
            grid.T[:] = [np.interp(at, along, each, np.nan, np.nan) for each in known.to_numpy().T]
        return grid

    def mapped(self) -> tuple[Floats, Floats, Line]:
        """The latitude and longitude of `sensors`, NaN if unknown, and their line."""
        return mapped_line(self.sensors, 0 * self.sensors, self._grid(), self.times.crs)

    def course(self) -> Course:
        x, grid = self.origin + self.sensors, self._grid()
        grid = np.column_stack([x, 0 * x]) if np.isnan(grid).all() else grid
        ground = np.interp(self.sensors, *self.surface)
        return Course(self.sensors, grid, *self.mapped()[:2], ground, x=x)

    def on(self, mesh: Mesh, role: str) -> Floats:
        """`places`, with depth below the mesh's ground for elevation."""
        at, height = self.places(role).T
        depth = np.interp(at, mesh.edges, mesh.ground) - height
        return np.column_stack([at, np.where(depth > SAME_PLACE, depth, 0.0)])


def profile_of(prepared: Prepared) -> Profile:
    """Raises GeonbError unless enough picks lie along a line."""
    table, name = prepared.table, prepared.times.name
    ends = table[["shot_x", "receiver_x"]].to_numpy(float)
    if prepared.n_used < _LEAST_PICKS:
        raise GeonbError(
            f"{name} has only {count(prepared.n_used, 'usable pick')}",
            f"A section needs at least {_LEAST_PICKS}. Run QC to see what was rejected",
        )
    profile = Profile(prepared.times, table, float(np.nanmin(ends)))
    at, height = profile.surface
    if at.size < _LEAST_PLACES:
        raise GeonbError(
            f"The sensors of {name} stand at only {count(at.size, 'place')} along x, so they are "
            "no line",
            "Give each sensor's distance along the line as x, and its elevation as z",
        )
    rise = np.abs(np.diff(height))
    if (walls := np.flatnonzero(rise > _WALL * np.diff(at) + profile.spacing / 2)).size:
        raise GeonbError(
            f"In {name}, the ground steps by {rise[walls[0]]:.3g} m at x = "
            f"{profile.origin + at[walls[0]]:.10g} m, and the mesh cannot hold a wall",
            "Correct the elevations there. If the sensors cover an area, invert each line alone",
        )
    return profile


def mesh_for(profile: Profile, controls: Controls) -> Mesh:
    """Two cells between neighbouring geophones, in layers that start thin.

    The ground runs straight between sensors. An interface at one depth gets a boundary.
    """
    sensors, cell = profile.sensors, controls.cell_size or profile.spacing / 2
    longest = float(profile.used["offset"].max())
    if min(len(sensors) * profile.spacing, np.ptp(sensors)) > MOST_COLUMNS * cell:
        raise GeonbError(
            f"Cells of {cell:.3g} m would make over {MOST_COLUMNS:,} columns",
            "Raise cell_size, or invert the line in parts",
        )
    edges = column_edges(sensors, cell, _MARGIN * longest)
    ground = sloping_ground(edges, *profile.surface)
    lowest = np.vstack([profile.places("shot"), profile.places("receiver")])
    buried = float(np.max(np.interp(lowest[:, 0], edges, ground) - lowest[:, 1]))
    reach = controls.max_depth or _DEPTH * longest + buried
    top, bottom, depth = profile.gradient
    thinnest, thickest = min(cell, profile.spacing / 2) * np.array(_FIRST_LAYER)
    first = float(np.clip(_FIRST_RISE * top * depth / (bottom - top), thinnest, thickest))
    depths = growing(first, _GROWTH, reach)
    if controls.max_depth:
        depths *= reach / depths[-1]
    known = traces(controls.interfaces or [], edges, ground, sensors).values()
    level = [float(t[0, 1]) for t in known if len(t) and np.ptp(t[:, 1]) < 1e-3 * cell]
    depths = through(depths, level)
    return Mesh(edges, np.append(depths, depths[-1] + _GROWTH * np.diff(depths)[-1]), ground)


def _highest(places: Floats) -> Floats:
    """(2, points), by distance: of those that share a distance, the highest."""
    ordered = places[np.argsort(-places[:, 1], kind="stable")]
    return ordered[np.unique(np.round(ordered[:, 0] / SAME_PLACE), return_index=True)[1]].T

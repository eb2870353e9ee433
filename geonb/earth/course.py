"""Where a section's line runs, so that other surveys can be placed along it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from geonb.earth.georeference import Georeference, georeference, locate, north_east
from geonb.earth.line import Floats, Line
from geonb.earth.mesh import usual_spacing
from geonb.errors import GeonbError

_BESIDE = 0.1  # of the line's length


@dataclass(frozen=True, eq=False)
class Course:
    """Places on a line, such as its sensors, by rising distance. Lengths are in m."""

    distance: Floats
    grid: Floats  # (places, 2): the survey's own x and y; NaN if it has none
    latitude: Floats  # NaN where unknown
    longitude: Floats
    ground: Floats | None = None  # elevations, if they are known
    obliquity: float = 0.0  # degrees clockwise from the line to the normal of strike
    x: Floats | None = None  # the survey's own measure along the line, if that is not its grid's

    @classmethod
    def of_profile(cls, line: Line, latitude: Floats, longitude: Floats, obliquity: float) -> Self:
        """The straight axis of scattered stations, onto which they are projected along strike."""
        along = np.where(line.stray, np.nan, line.distance)
        tie = georeference(latitude, longitude, along, line.offset, None)
        distance = np.unique(along[np.isfinite(along)])
        place = locate(tie, distance, 0.0)
        grid = np.column_stack([distance, 0 * distance]) + (np.nan if tie else 0.0)
        return cls(distance, grid, place["latitude"], place["longitude"], None, obliquity)

    @property
    def is_mapped(self) -> bool:
        return bool(self._known.sum() > 1)

    @property
    def has_grid(self) -> bool:
        return bool(self._on_grid.sum() > 1)

    @property
    def corridor(self) -> float:
        """How far beside the line another survey still speaks for it."""
        return max(_BESIDE * float(np.ptp(self.distance)), 2 * usual_spacing(self.distance))

    @property
    def _known(self) -> NDArray[np.bool_]:
        return np.isfinite(self.latitude + self.longitude)

    @property
    def _on_grid(self) -> NDArray[np.bool_]:
        return np.asarray(np.isfinite(self.grid).all(axis=1))

    def places(self, along: Floats, tie: Georeference | None) -> dict[str, Floats]:
        """As `locate`, but between the sensors, since a line may bend.

        With no `tie`, easting and northing are on the survey's own grid, if that is a plan.
        """
        if tie is None:
            place, grid = locate(None, along, 0.0), self.grid[self._on_grid]
            if self.has_grid and grid[:, 1].any():
                x, y = _followed(along, self.distance[self._on_grid], grid).T
                place |= {"easting": x, "northing": y}
            return place
        if not self.is_mapped:
            return tie.locate(along)
        own = np.column_stack(tie.place(self.latitude[self._known], self.longitude[self._known]))
        return tie.locate(*_followed(along, self.distance[self._known], own).T)

    def rise(self, start: float, end: float) -> float:
        """Of the ground between two distances."""
        if self.ground is None:
            return 0.0
        return float(np.diff(np.interp([start, end], self.distance, self.ground))[0])

    def by_map(self, latitude: Floats, longitude: Floats) -> tuple[Floats, Floats]:
        """The distance along the line of WGS84 positions, and how far they lie to its right."""
        if (wrong := latitude[np.abs(latitude) > 90]).size:
            raise GeonbError(f"There is no latitude {wrong[0]:g}", "Give degrees on WGS84")
        north, east = self.latitude[self._known], self.longitude[self._known]
        centre = float(north[0]), float(east[0])
        own, points = north_east(north, east, centre), north_east(latitude, longitude, centre)
        return self._projected(points, own, self.distance[self._known])

    def by_grid(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Likewise, of places on the survey's own grid."""
        own, known = self.grid[:, 1] + 1j * self.grid[:, 0], self._on_grid
        return self._projected(y + 1j * x, own[known], self.distance[known])

    def _projected(
        self, points: NDArray[np.complex128], own: NDArray[np.complex128], distance: Floats
    ) -> tuple[Floats, Floats]:
        """Each point is taken from its nearest sensor, since a line may bend."""
        from scipy.spatial import KDTree

        nearest = KDTree(np.c_[own.real, own.imag]).query(np.c_[points.real, points.imag])[1]
        step = (points - own[nearest]) * np.exp(-1j * np.angle(own[-1] - own[0]))
        skew = step.imag * np.tan(np.radians(self.obliquity))
        return distance[nearest] + step.real + skew, step.imag


def _followed(along: Floats, distance: Floats, places: Floats) -> Floats:
    """(n, 2), between the `places` at rising `distance`, and straight on past their ends."""
    beyond = along - np.clip(along, distance[0], distance[-1])
    within = np.column_stack([np.interp(along, distance, axis) for axis in places.T])
    return np.asarray(within + np.outer(beyond, places[-1] - places[0]) / (np.ptp(distance) or 1))

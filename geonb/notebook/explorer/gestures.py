"""From places on a section's axes to metres along the line and below the ground, and back."""

import math
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np

from geonb.display.lengths import shown_unit
from geonb.earth.grid_plot import View
from geonb.earth.line import Floats
from geonb.errors import GeonbError
from geonb.files.documents import Json

_KILOMETRES_FROM = 5000.0  # m
_TOLERANCE = 1.5  # pixels by which an outline may be straightened


@dataclass(frozen=True, eq=False)
class Axes:
    """Both axes show `unit`, of which `factor` make a metre."""

    view: View
    unit: str
    factor: float

    @classmethod
    def of(cls, view: View) -> "Axes":
        unit, factor = shown_unit()
        is_long = unit == "m" and view.span[1] - view.span[0] >= _KILOMETRES_FROM
        return cls(view, "km", 1e-3) if is_long else cls(view, unit, factor)

    def shown(self, distance: Floats, height: Floats) -> Json:
        return {"x": distance * self.factor, "y": height * self.factor}

    def places(self, points: Floats, pixel: Floats) -> list[tuple[float, float]]:
        """Each point's distance and depth, to the digits that a pixel tells apart."""
        return rounded(self._below_ground(points / self.factor), pixel / self.factor)

    def course(self, points: Floats, pixel: Floats) -> list[tuple[float, float]]:
        """A horizon as it was drawn, with the points that it needs where the ground bends."""
        line, pixel = points / self.factor, pixel / self.factor
        line = self._below_ground(_split(line, 0, self.view.edges) if self.view.hilly else line)
        line[:, 1] = line[:, 1].clip(0)  # what is drawn in the air is meant to reach the ground
        places = rounded(line[[*_corners(line / pixel), -1]], pixel)
        return [next(same) for _, same in groupby(places, lambda place: place[0])]

    def region(self, outline: Floats, pixel: Floats) -> Json:
        """The part of an outline that is below the ground, as `test_feature` takes it.

        A side that is straight in elevation bends in depth wherever the ground does.
        """
        outline, pixel = outline / self.factor, pixel / self.factor
        ring = np.vstack([outline, outline[:1]])
        ring = _split(ring, 0, self.view.edges) if self.view.hilly else ring
        ring = _split(self._below_ground(ring), 1, np.zeros(1))
        if (ring[:, 1] <= 0).all():
            raise GeonbError("That region lies above the ground", "Draw it on the section")
        ring = ring[ring[:, 1] >= 0]
        ring = np.vstack([ring, ring[:1]])
        corners = list(dict.fromkeys(rounded(ring[_corners(ring / pixel)], pixel)))
        across, down = (sorted(set(values)) for values in zip(*corners, strict=True))
        if len(corners) < 3 or min(len(across), len(down)) < 2:
            raise GeonbError("That region is empty", "Draw round a part of the section")
        if (len(corners), len(across), len(down)) == (4, 2, 2):
            return {"distance": tuple(across), "depth": tuple(down)}
        return {"polygon": corners}

    def _below_ground(self, points: Floats) -> Floats:
        # Ground less depth is elevation, and ground less elevation is depth.
        return np.column_stack([points[:, 0], self.view.height(*points.T)])


def rounded(places: Floats, pixel: Floats) -> list[tuple[float, float]]:
    """Places (n, 2), to a step of at most two pixels."""
    across, down = (math.ceil(-math.log10(2 * size)) for size in pixel)
    return [(round(x, across) + 0.0, round(z, down) + 0.0) for x, z in places.tolist()]


def _split(line: Floats, axis: int, levels: Floats) -> Floats:
    """With a point wherever its coordinate `axis` passes one of the rising `levels`."""
    pieces = [line[:1]]
    for start, end in pairwise(line):
        low, high = sorted((start[axis], end[axis]))
        passed = levels[(levels > low) & (levels < high)][:: 1 if end[axis] == high else -1]
        added = start + np.outer((passed - start[axis]) / (end - start)[axis], end - start)
        added[:, axis] = passed
        pieces += [added, end[None]]
    return np.vstack(pieces)


def _corners(line: Floats) -> list[int]:
    """The points that a line in pixels needs, less its last (Douglas and Peucker 1973)."""
    chord, offsets = line[-1] - line[0], line - line[0]
    along = (offsets @ chord / max(chord @ chord, 1e-12)).clip(0, 1)
    strays = np.linalg.norm(offsets - np.outer(along, chord), axis=1)
    if strays.max() <= _TOLERANCE:
        return [0]
    far = int(strays.argmax())
    return _corners(line[: far + 1]) + [far + index for index in _corners(line[far:])]

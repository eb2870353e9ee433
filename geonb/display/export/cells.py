"""Meshes without seams.

A viewer smooths the edge of each cell on its own, so the paper shows as a hairline where two cells
meet. Outlining the cells would hide that, but would also move their borders and narrow the blanks.
So each inner border gets a strip of colour beneath it, and the cells keep their shape.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Bbox, Transform
from numpy.typing import NDArray

Floats = NDArray[np.float64]
STRIP = 1.5  # points: a screen's pixel to either side of a border
_PIECES = 16
_PROBE = 4  # pixels per point, when looking for blanks


@dataclass(frozen=True, eq=False)
class Cells:
    """Polygons that do not overlap, in points from the lower left of the page."""

    rings: list[Floats]  # each ends where it starts
    colours: Floats  # (rings, 4) RGBA
    boxes: Floats  # (rings, 4) left, bottom, right, top
    borders: Floats  # (borders, 2, 2) the ends of each edge between two cells
    owners: NDArray[np.intp]  # (borders,) the ring on one side of each

    @classmethod
    def of(cls, paths: Sequence[Path], place: Transform, faces: Floats, page: Bbox) -> Self | None:
        """None if nothing is painted."""
        found = [
            (np.round(np.asarray(ring), 2), face)
            for path, face in zip(paths, np.resize(faces, (len(paths), 4)), strict=True)
            if face[3] > 0
            for ring in path.to_polygons(place)
        ]
        if not found:
            return None
        rings, colours = [ring for ring, _ in found], np.array([face for _, face in found])
        boxes = np.array([(*ring.min(axis=0), *ring.max(axis=0)) for ring in rings])
        return cls(rings, colours, boxes, *_inner_borders(rings, page))

    @property
    def box(self) -> Bbox:
        return Bbox([self.boxes[:, :2].min(axis=0), self.boxes[:, 2:].max(axis=0)])

    def strips(self, within: Bbox) -> Iterator[tuple[Floats, Path]]:
        """Each colour, with the lines to stroke beneath the cells."""
        for colour, rows in _by_colour(self.colours[self.owners], self._near(within)[self.owners]):
            yield colour, _joined(list(self.borders[rows]), closed=False)

    def fills(self, within: Bbox) -> Iterator[tuple[Floats, Path]]:
        """Each colour, with all of its cells as one path, which keeps files small."""
        for colour, rows in _by_colour(self.colours, self._near(within)):
            yield colour, _joined([self.rings[row] for row in rows], closed=True)

    def _near(self, box: Bbox) -> NDArray[np.bool_]:
        low, high = box.padded(STRIP).get_points()
        meets = (self.boxes[:, :2] <= high) & (self.boxes[:, 2:] >= low)
        return np.asarray(meets.all(axis=1))


def tucked_in(tip: Floats) -> Path:
    """The pointed end of a colour bar, from its three corners, continued beneath the bar."""
    inward = (tip[0] + tip[2]) / 2 - tip[1]
    inward *= 2 * STRIP / (np.hypot(*inward) or 1)
    return Path(np.array([tip[0] + inward, *tip, tip[2] + inward]))


def _by_colour(
    colours: Floats, wanted: NDArray[np.bool_]
) -> Iterator[tuple[Floats, NDArray[np.intp]]]:
    rows = np.flatnonzero(wanted)
    distinct, which = np.unique(colours[rows], axis=0, return_inverse=True)
    for index, colour in enumerate(distinct):
        yield colour, rows[which.ravel() == index]


def _joined(lines: list[Floats], *, closed: bool) -> Path:
    ends = np.cumsum([len(line) for line in lines])
    codes = np.full(ends[-1], Path.LINETO)
    codes[ends - 1] = Path.CLOSEPOLY if closed else Path.LINETO
    codes[np.r_[0, ends[:-1]]] = Path.MOVETO
    path = Path(np.concatenate(lines), codes)
    path.should_simplify = False
    return path


def _inner_borders(rings: list[Floats], page: Bbox) -> tuple[Floats, NDArray[np.intp]]:
    """Edges with paint on both sides. Neighbours need not share corners, so it looks at pixels."""
    edges = np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])
    owners = np.repeat(np.arange(len(rings)), [len(ring) - 1 for ring in rings])
    middles, steps = edges.mean(axis=1), edges[:, 1] - edges[:, 0]
    _, rows = np.unique(np.c_[middles, np.abs(steps)].round(3), axis=0, return_index=True)
    rows = rows[steps[rows].any(axis=1)]
    edges, owners, steps = edges[rows], owners[rows], steps[rows]
    # An edge can run on past its neighbour, into a blank, so it is judged piece by piece.
    cuts = edges[:, :1] + np.linspace(0, 1, _PIECES + 1)[:, None] * steps[:, None]
    across = steps[:, ::-1] * [1, -1] / np.hypot(*steps.T)[:, None] * STRIP / 2
    sides = np.multiply.outer([-1, -0.4, 0.4, 1], across[:, None])
    inner = _painted(rings, (cuts[:, 1:] + cuts[:, :-1]) / 2 + sides, page).all(axis=0)
    changes = np.diff(inner.astype(int), prepend=0, append=0)
    starts, ends = np.nonzero(changes > 0), np.nonzero(changes < 0)
    return np.stack([cuts[starts], cuts[ends]], axis=1).round(2), owners[starts[0]]


def _painted(rings: list[Floats], points: Floats, page: Bbox) -> NDArray[np.bool_]:
    corners = np.concatenate(rings)
    low, high = np.clip([corners.min(axis=0) - 2, corners.max(axis=0) + 2], page.min, page.max)
    width, height = ((high - low) * _PROBE).astype(int) + 1
    canvas = RendererAgg(width, height, 72)
    pen = canvas.new_gc()
    pen.set_linewidth(0)
    pen.set_snap(False)
    to_pixels = Affine2D().translate(*-low).scale(_PROBE)
    canvas.draw_path(pen, _joined(rings, closed=True), to_pixels, (0, 0, 0))
    pixels = np.clip((points - low) * _PROBE, 0, [width - 1, height - 1]).astype(int)
    opacity = np.asarray(canvas.buffer_rgba())[::-1, :, 3]
    return np.asarray(opacity[pixels[..., 1], pixels[..., 0]] > 127)

"""Which stations of an area are neighbours, and what lies between them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree
from scipy.spatial import Delaunay, KDTree

from geonb.earth.line import Floats
from geonb.inversion.whitening import banded_order

Indices = NDArray[np.intp]
_SAME_PLACE = 0.02  # of the usual gap between stations
_LONGEST = 2.0  # times the usual length of the edges at its ends; longer ones only span a gap
_FLATTEST = -0.5  # the cosine of the widest angle that may face the outline
_NARROW = 0.15  # spread across a line, as a share of the spread along it
_ZIGZAG = 0.7  # steps across a line, as a share of those along it, from which it is several rows
# A regular grid has two triangulations of each square, and rounding must not choose between them.
_SHEAR = np.array([[1.0, 1e-3], [0.0, 1.0]])


@dataclass(frozen=True, eq=False)
class Triangulation:
    """The Delaunay triangles of stations at `points` (n, 2), in m. Repeats share a corner."""

    points: Floats

    @cached_property
    def place(self) -> Indices:
        """Each station's corner."""
        distinct = np.unique(self.points, axis=0)
        gaps = np.asarray(KDTree(distinct).query(distinct, 2)[0])[:, 1]
        # The upper quartile is still a true gap when half the stations were recorded twice.
        usual = np.quantile(gaps, 0.75, method="higher") if len(distinct) > 1 else 1.0
        tree = KDTree(self.points)
        pairs = tree.query_pairs(_SAME_PLACE * usual, output_type="ndarray")
        links: Any = csr_array((np.ones(len(pairs)), pairs.T), shape=(tree.n, tree.n))
        return np.asarray(connected_components(links, directed=False)[1], dtype=np.intp)

    @cached_property
    def _sharing(self) -> csr_array:
        """(corners, stations): the mean of the stations at each corner."""
        share = 1 / np.bincount(self.place)[self.place]
        return csr_array((share, (self.place, np.arange(share.size))))

    @cached_property
    def corners(self) -> Floats:
        return np.asarray(self._sharing @ self.points)

    @property
    def is_line(self) -> bool:
        """Whether the stations stand in one row, however crooked, so that they enclose no area."""
        if len(self.points) < 3 or len(self.corners) < 3:
            return True
        along, across = _principal(self.corners)
        steps = np.abs(np.diff(across[np.argsort(along, kind="stable")])).sum()
        return bool(across.std() <= _NARROW * along.std() and steps < _ZIGZAG * np.ptp(along))

    @cached_property
    def _triangles(self) -> Delaunay:
        return Delaunay(self.corners @ _SHEAR)

    @cached_property
    def _peeled(self) -> tuple[NDArray[np.bool_], Indices]:
        """Which triangles are kept, and the sides (any, 2) of their outline.

        The convex hull closes a ragged row with slivers, along which a far station's values would
        run past the near ones. They are taken off from the outside.
        """
        simplices, beside = self._triangles.simplices, self._triangles.neighbors
        kept, outline = np.ones(len(simplices), dtype=bool), []
        exposed = np.argwhere(beside < 0).tolist()  # a triangle, and the corner that faces outwards
        while exposed:
            triangle, apex = exposed.pop()
            ends = np.delete(simplices[triangle], apex)
            one, other = self.corners[ends] - self.corners[simplices[triangle, apex]]
            if not kept[triangle] or one @ other > _FLATTEST * np.hypot(*one) * np.hypot(*other):
                outline.append(ends)
                continue
            kept[triangle] = False
            for inner in np.delete(beside[triangle], apex):
                if inner >= 0 and kept[inner]:
                    exposed.append([inner, beside[inner].tolist().index(triangle)])
        return kept, np.array(outline, dtype=np.intp)

    @cached_property
    def _sides(self) -> Indices:
        kept, outline = self._peeled
        inner = self._triangles.simplices[kept][:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
        return np.asarray(np.unique(np.sort(np.vstack([inner, outline]), axis=1), axis=0))

    @cached_property
    def reach(self) -> Floats:
        """At each corner, the median distance to its neighbours, in m."""
        lengths = _lengths(self.corners, self._sides)
        at = range(len(self.corners))
        return np.array([np.median(lengths[(self._sides == each).any(axis=1)]) for each in at])

    @cached_property
    def spacing(self) -> float:
        """The median distance between neighbours, in m."""
        return float(np.median(_lengths(self.corners, self._sides)))

    @cached_property
    def width(self) -> float:
        """The survey's length along its long axis, in m."""
        return float(np.ptp(_principal(self.points)[0]))

    @cached_property
    def pairs(self) -> Indices:
        """(ties, 2): the stations that are tied. They join the whole survey."""
        sides, lengths = self._sides, _lengths(self.corners, self._sides)
        links: Any = csr_array((lengths, sides.T), shape=(len(self.corners),) * 2)
        needed = minimum_spanning_tree(links)[sides[:, 0], sides[:, 1]] > 0
        sides = sides[needed | (lengths <= _LONGEST * self.reach[sides].min(axis=1))]
        first = np.unique(self.place, return_index=True)[1]
        repeats = np.column_stack([first[self.place], np.arange(self.place.size)])
        return np.vstack([first[sides], repeats[repeats[:, 0] != repeats[:, 1]]])

    @property
    def lengths(self) -> Floats:
        """Of the `pairs`, in m."""
        return _lengths(self.points, self.pairs)

    def order(self) -> Indices:
        """The stations from one end of the survey to the other, so that neighbours stay close."""
        links = csr_array((np.ones(len(self.pairs)), self.pairs.T), shape=(self.place.size,) * 2)
        return banded_order(csr_array(links + links.T)).astype(np.intp)

    def weights(self, places: Floats) -> tuple[csr_array, Floats]:
        """The stations' shares (places, stations) in each place, and how far outside it lies.

        Values are linear in each triangle. Beyond the outline they are those of its nearest point.
        """
        mesh: Any = self._triangles
        sheared = places @ _SHEAR
        triangle = mesh.find_simplex(sheared)
        transform, corners = mesh.transform[triangle], mesh.simplices[triangle]
        two = np.einsum("nij,nj->ni", transform[:, :2], sheared - transform[:, 2])
        shares, outside = np.column_stack([two, 1 - two.sum(axis=1)]), np.zeros(len(places))
        kept, outline = self._peeled
        outside[(triangle < 0) | ~kept[triangle]] = np.inf
        for ends in outline:
            start, step = self.corners[ends[0]], np.diff(self.corners[ends], axis=0)[0]
            along = np.clip((places - start) @ step / (step @ step), 0, 1)
            distance = np.linalg.norm(places - start - along[:, None] * step, axis=1)
            nearer = distance < outside
            outside[nearer], corners[nearer] = distance[nearer], ends[[0, 1, 1]]
            shares[nearer] = np.column_stack([1 - along, along, 0 * along])[nearer]
        rows = np.repeat(np.arange(len(places)), 3)
        shape = len(places), len(self.corners)
        by_corner = csr_array((shares.ravel(), (rows, corners.ravel())), shape=shape)
        return csr_array(by_corner @ self._sharing), outside

    def remoteness(self, places: Floats) -> Floats:
        """The distance from each place to the nearest station, over the spacing around that."""
        distance, nearest = KDTree(self.corners).query(places)
        usual = np.clip(self.reach[nearest], self.spacing, 4 * self.spacing)
        return np.asarray(distance / usual)


def _lengths(points: Floats, pairs: Indices) -> Floats:
    return np.asarray(np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1))


def _principal(points: Floats) -> tuple[Floats, Floats]:
    """Coordinates along and across the survey's long axis."""
    local = (points - points.mean(axis=0)) @ np.array([1, 1j])
    local *= np.exp(-0.5j * np.angle(np.sum(local**2)))
    return local.real, local.imag

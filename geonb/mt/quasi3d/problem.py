"""Spatially constrained inversion (Viezzoli et al. 2008) as one problem for the shared solver.

Each station has its layers' natural log resistivities, and then that of its static shift if it is
solved for. Stations follow `Triangulation.order`, which keeps the problem banded.
"""

from collections.abc import Collection, Sequence

import numpy as np
from scipy.sparse import block_diag, csr_array, diags_array, vstack

from geonb.inversion.problem import Problem
from geonb.mt.invert1d.soundings import Sounding
from geonb.mt.invert1d.station import sounding_problem
from geonb.mt.quasi3d.neighbours import Triangulation
from geonb.mt.sites import Floats

_LATERAL = 2.0  # how many times as smooth the ground is taken to be sideways as downwards
_FIRMEST = 2.0  # the weight of a tie where the depth far exceeds the distance
_SHIFT_COST = 1.0  # a shift costs as much as a step of that factor between two layers


def middles(depths: Floats) -> Floats:
    """Of the layers with these interfaces, taking the last to be as thick as the one above."""
    thickness = np.diff(depths, prepend=0.0)
    return np.append(depths - thickness / 2, depths[-1] + thickness[-1] / 2)


class ArealFit:
    """`elevation` is in m, NaN where unknown. The shifts of the `shifted` stations are free."""

    def __init__(
        self,
        soundings: Sequence[Sounding],
        depths: Floats,
        mesh: Triangulation,
        elevation: Floats,
        shifted: Collection[str] = (),
    ) -> None:
        self.soundings, self.depths, self.mesh, self.elevation = soundings, depths, mesh, elevation
        self.layers, self.order = depths.size + 1, mesh.order()
        self.free = np.array([each.station in shifted for each in soundings])
        self.parts = [sounding_problem(each, depths) for each in soundings]
        sizes = (self.layers + self.free)[self.order]
        self.size, self.first = int(sizes.sum()), np.empty(sizes.size, dtype=np.intp)
        self.first[self.order] = np.cumsum(sizes) - sizes
        self._cells = self.first[:, None] + np.arange(self.layers)
        self._shifts = self.first[self.free] + self.layers
        # How each station's data change with its shift: resistivities come before phases.
        self._by_shift = [np.repeat([1 / np.log(10), 0], each.periods_used) for each in soundings]

    @property
    def band(self) -> int:
        """About how far apart two tied parameters can lie."""
        return int(np.abs(np.diff(self.first[self.mesh.pairs])).max()) + self.layers

    def packed(self, columns: Floats | float, shifts: Floats | float = 0.0) -> Floats:
        """The parameters, from values by (stations, layers) and the stations' shifts."""
        model = np.empty(self.size)
        model[self._cells] = columns
        model[self._shifts] = np.broadcast_to(shifts, self.free.shape)[self.free]
        return model

    def unpacked(self, model: Floats) -> tuple[Floats, Floats]:
        """The reverse of `packed`."""
        shifts = np.zeros(self.free.size)
        shifts[self.free] = model[self._shifts]
        return model[self._cells], shifts

    def problem(self, ratio: float) -> Problem:
        """`ratio` multiplies the weight of the ties between stations."""
        parts = [self.parts[index] for index in self.order]
        return Problem(
            self._response,
            self._jacobian,
            np.concatenate([part.data for part in parts]),
            np.concatenate([part.error for part in parts]),
            csr_array(vstack([self._vertical(), self._lateral(ratio)])),
            parts[0].max_step,
            banded=True,
        )

    def _response(self, model: Floats) -> Floats:
        columns, shifts = self.unpacked(model)
        return np.concatenate(
            [self.parts[i].response(columns[i]) + shifts[i] * self._by_shift[i] for i in self.order]
        )

    def _jacobian(self, model: Floats) -> csr_array:
        columns = self.unpacked(model)[0]
        blocks = [
            np.column_stack([self.parts[i].jacobian(columns[i]), *[self._by_shift[i]] * int(free)])
            for i, free in zip(self.order, self.free[self.order], strict=True)
        ]
        return csr_array(block_diag(blocks, format="csr"))

    def _vertical(self) -> csr_array:
        """The steps between layers, as in 1D, and the shifts."""
        pick = diags_array(np.ones(self.size), format="csr")
        steps = pick[self._cells[:, 1:].ravel()] - pick[self._cells[:, :-1].ravel()]
        return csr_array(vstack([steps, _SHIFT_COST * pick[self._shifts]]))

    def _lateral(self, ratio: float) -> csr_array:
        """The difference between neighbours in each layer, weighted as a gradient.

        A layer's thickness grows with its depth, so a tie is weak where the stations are far apart
        for that depth. Ties follow the ground near it, and become level below the relief.
        """
        pairs, depth = self.mesh.pairs, middles(self.depths)
        thickness = np.gradient(depth)
        weight = 1 / np.hypot(self.mesh.lengths[:, None] / (_LATERAL * thickness), 1 / _FIRMEST)
        rise = np.nan_to_num(np.diff(self.elevation[pairs]))  # of the second station
        tilt = rise / 2 * depth / (depth + np.abs(rise) / 2)
        difference = self._at(pairs[:, 1], depth + tilt) - self._at(pairs[:, 0], depth - tilt)
        return csr_array(diags_array(np.sqrt(ratio) * weight.ravel()) @ difference)

    def _at(self, stations: np.ndarray, depth: Floats) -> csr_array:
        """Picks each station's value at its row of depths, between the middles of two layers."""
        place = np.interp(depth, middles(self.depths), np.arange(self.layers))
        upper = np.minimum(place.astype(int), self.layers - 2)
        columns = (self.first[stations, None] + upper).reshape(-1, 1) + np.arange(2)
        share = (place - upper).ravel()
        values, rows = np.column_stack([1 - share, share]), np.repeat(np.arange(share.size), 2)
        return csr_array((values.ravel(), (rows, columns.ravel())), (share.size, self.size))

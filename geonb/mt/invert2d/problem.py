"""A profile and a mesh as a problem for the shared solver.

The parameters are each cell's natural log resistivity, and then those of `FreeShifts`.
"""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import block_diag, csr_array
from scipy.sparse.linalg import LinearOperator

from geonb.compute.local import threaded_product
from geonb.earth.interfaces import MOST_WEIGHT, cut
from geonb.earth.mesh import Mesh
from geonb.files.documents import Json
from geonb.inversion.problem import Problem
from geonb.mt.forward2d.simulation import STENCIL, Simulation, solved_periods
from geonb.mt.invert1d.soundings import PHASE, RHO
from geonb.mt.invert2d.profile import IMAGINARY, Profile
from geonb.mt.invert2d.shifts import FreeShifts
from geonb.mt.sites import MU_0, Floats

_MAX_STEP = np.log(30.0)


class Fit:
    """Predicts every row of `profile.data`. `shifted` names the stations whose shifts are free."""

    def __init__(
        self,
        profile: Profile,
        mesh: Mesh,
        shifted: Sequence[str] = (),
        executor: Executor | None = None,
    ) -> None:
        data, used = profile.data, profile.used
        self.profile, self.mesh, self.executor = profile, mesh, executor
        self.used = data["used"].to_numpy()
        period = solved_periods(used["period"].to_numpy())
        self.simulation = Simulation(mesh, profile.position, period, profile.components, executor)
        self._pick, self._offset = _sampling(data, profile.sites.names, self.simulation)
        self.shifts = FreeShifts(profile, shifted)

    def log_shifts(self, model: Floats) -> Floats:
        return np.asarray(self.shifts.filtered + model[self.mesh.size :])

    def resistivity(self, model: Floats) -> Floats:
        return np.exp(model[: self.mesh.size]).reshape(self.mesh.shape)

    def predict(self, model: Floats) -> Floats:
        """NaN for rejected data beyond the band or the components that are used."""
        values = self.simulation.response(self.resistivity(model))
        parts = np.stack([values.real, np.unwrap(values.imag, axis=1)], axis=-1).ravel()
        shifts = self.shifts.effect @ self.log_shifts(model)
        return np.asarray(self._pick @ parts + self._offset + shifts)

    def jacobian(self, model: Floats) -> "LinearOperator[np.float64]":
        """Of the used rows. Only the derivatives at the solved periods are held."""
        cells = self.mesh.size
        dense = self.simulation.jacobian(self.resistivity(model)).reshape(-1, cells)
        pick, shifting = self._pick[self.used], self.shifts.effect[self.used]

        def forward(changes: Any) -> Any:
            solved = threaded_product(dense, changes[:cells], self.executor)
            return pick @ solved + shifting @ changes[cells:]

        def backward(weights: Any) -> Any:
            by_cell = threaded_product(dense.T, pick.T @ weights, self.executor)
            return np.concatenate([by_cell, shifting.T @ weights])

        shape = (pick.shape[0], model.size)
        return LinearOperator(shape, forward, backward, forward, np.float64, backward)

    def problem(
        self, smoothing_ratio: float = 1.0, interfaces: list[Json] | None = None
    ) -> Problem:
        """The model may jump at the `interfaces`, whose distances are along the line."""
        roughness = self.mesh.roughness(self.profile.position, smoothing_ratio)
        if interfaces:
            known = tuple(self.profile.traces(interfaces, self.mesh).values())
            roughness = cut(roughness, self.profile.along_line(self.mesh)[0], known)
        if len(self.shifts):
            roughness = csr_array(block_diag([roughness, self.shifts.cost()]))
        observed, error = self.profile.used[["observed", "error"]].to_numpy().T
        return Problem(
            lambda model: self.predict(model)[self.used],
            self.jacobian,
            observed,
            error,
            roughness,
            _MAX_STEP,
            most_weight=MOST_WEIGHT if interfaces else np.inf,
        )


def _sampling(data: pd.DataFrame, names: list[str], simulation: Simulation) -> tuple[Any, Floats]:
    """The matrix and the offset that turn a simulation's response into the rows of `data`."""
    period, quantity = data["period"].to_numpy(), data["quantity"].to_numpy()
    component = pd.Index(simulation.components).get_indexer(pd.Index(data["component"]))
    station = pd.Index(names).get_indexer(pd.Index(data["station"]))
    nodes, weights = _lagrange(np.log(simulation.period), np.log(period))
    part = np.isin(quantity, [PHASE, IMAGINARY])
    shape = (*simulation.shape, 2)
    places = (np.maximum(component, 0)[:, None], nodes, station[:, None], part[:, None] * 1)
    weights *= np.select([quantity == RHO, quantity == PHASE], [2 / np.log(10), 180 / np.pi], 1)[
        :, None
    ]
    rows = np.repeat(np.arange(len(data)), nodes.shape[1])
    pick = csr_array(
        (weights.ravel(), (rows, np.ravel_multi_index(places, shape).ravel())),
        shape=(len(data), int(np.prod(shape))),
    )
    offset = np.where(quantity == RHO, np.log10(period / (2 * np.pi * MU_0)), 0.0)
    outside = (period < simulation.period[0] / 1.001) | (period > simulation.period[-1] * 1.001)
    return pick, np.where(outside | (component < 0), np.nan, offset)


def _lagrange(grid: Floats, wanted: Floats) -> tuple[NDArray[np.intp], Floats]:
    """For each `wanted`, the nearest nodes of `grid`, and their weights in a polynomial."""
    count = min(STENCIL, grid.size)
    first = np.clip(grid.searchsorted(wanted) - count // 2, 0, grid.size - count)
    nodes = first[:, None] + np.arange(count)
    weights = np.ones(nodes.shape)
    for own in range(count):
        for other in set(range(count)) - {own}:
            at = grid[nodes[:, other]]
            weights[:, own] *= (wanted - at) / (grid[nodes[:, own]] - at)
    return nodes, weights

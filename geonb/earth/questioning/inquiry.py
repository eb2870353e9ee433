"""A finished inversion, taken up again and linearised about its model."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import cached_property
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from geonb.compute.local import one_blas_thread
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.earth.questioning.posed import Posed
from geonb.errors import GeonbError
from geonb.inversion.appraisal import Appraisal, appraisal_of
from geonb.inversion.continuation import REACH, SmoothingPath
from geonb.inversion.linearised import Linearised
from geonb.inversion.problem import Problem
from geonb.inversion.reweighting import frozen


class Inquiry:
    """`stated` is the problem as it was solved, and `residual` is in units of its errors.

    `problem` is plain least squares about this model. Robust and blocky weights are frozen in it,
    and its errors are `worse` times wider, if the data were missed. `weight` is what the run's
    `smoothing` comes to there.
    """

    def __init__(
        self, posed: Posed, section: GridSection, executor: Executor | None = None
    ) -> None:
        self.posed, self.section, self.executor = posed, section, executor
        model, self.smoothing = posed.parameters, posed.smoothing
        with one_blas_thread():
            self.stated, self.data = posed.restored(executor)
            self.residual = self.stated.residual(model)
        plain, residual = frozen(self.stated, model, self.residual)
        self.worse = max(float(np.sqrt(np.mean(residual**2))), 1.0)
        self.problem = replace(plain, error=plain.error * self.worse)
        self.weight, self._following = self.smoothing / self.worse**2, Lock()

    @cached_property
    def linear(self) -> Linearised:
        return self.linear_of(self.problem)

    def linear_of(self, problem: Problem) -> Linearised:
        """Of the same data with other errors or roughness, about the run's model."""
        residual = self.residual * self.stated.error / problem.error
        with one_blas_thread():
            return Linearised(problem, self.posed.parameters, residual)

    @property
    def resolution(self) -> Floats:
        """(rows, columns): the share of each cell's value that is its own, from 0 to 1."""
        return self.cells(self._appraisal.resolution).clip(0, 1)

    @property
    def spread(self) -> Floats:
        """(rows, columns): the posterior's standard deviation of log10 of each cell's value."""
        return self.cells(np.sqrt(np.mean(self._appraisal.deviations**2, axis=0)) / np.log(10))

    @cached_property
    def path(self) -> SmoothingPath:
        with one_blas_thread():
            if not self.posed.bounds:
                return SmoothingPath(self.linear, self.weight, self.worse**2)
            problem, model = self.posed.as_searched(self.problem)
            linear = Linearised(problem, model, problem.residual(model))
            return SmoothingPath(linear, self.weight, self.worse**2)

    def follow_path(self) -> None:
        """Prepare accurate previews, once. It takes as long as one or a few inversions.

        It has a solver of its own, so it can run in a thread once `path` exists.
        """
        with self._following, one_blas_thread():
            if not self.path.followed:
                self.posed.follow(self.path)

    def preview(self, smoothing: float, wait: bool = True) -> GridSection:
        """The section that this smoothing would give, by the linearised problem.

        Without `wait` for `follow_path`, it may rest on one linearisation, and be rougher.
        """
        low, high = self.smoothing * 10 ** np.array([-REACH, REACH])
        if not 0.99 * low <= smoothing <= 1.01 * high:
            raise GeonbError(
                f"A smoothing of {smoothing:g} is too far from this run's to preview",
                f"Give one from {low:.3g} to {high:.3g}, or invert again",
            )
        if wait:
            self.follow_path()
        model, chi2 = self.path.at(float(np.log10(smoothing / self.smoothing)))
        model = bounds.bounded(model) if (bounds := self.posed.bounds) else model
        title = f"Preview at smoothing {smoothing:.3g}, linearised"
        return self.section_of(model, title, chi2**0.5)

    def constraining(self, distance: float, depth: float) -> pd.DataFrame:
        """The data, with those first that move the cell at this place most.

        `influence` is the change in % of the cell's value if the datum rose by its error.
        """
        section = self.section
        if np.isnan(section.sample(distance, depth)):
            raise GeonbError(
                f"The model has no cell {distance:g} m along the line and {depth:g} m deep",
                "Give m from the first sensor, and below the ground",
            )
        shares = np.zeros(self.posed.parameters.size)
        row = np.searchsorted(section.depths[1:-1], depth, side="right")
        self.cells(shares)[row, np.searchsorted(section.edges[1:-1], distance, side="right")] = 1
        influence = 100 * self.posed.sign * self.linear.influence(shares, self.weight)
        table = self.data.assign(influence=influence)
        return table.sort_values("influence", key=abs, ascending=False, kind="stable")

    def cells(self, parameters: Floats) -> Floats:
        """(rows, columns): a view of those that are the cells'."""
        return parameters[: self.posed.mesh.size].reshape(self.posed.mesh.shape)

    def section_of(
        self, parameters: Floats, title: str, rms: float = np.nan, bounded: bool = True
    ) -> GridSection:
        """Another model on the same cells, with the run's own coverage."""
        name, values = self.posed.quantity, np.exp(self.posed.sign * self.cells(parameters))
        if bounded and (ends := self.posed.controls.bounds):
            values = values.clip(ends[0] or 0, ends[1] or np.inf)
        held: dict[str, Any] = (
            {name: values} if name == "resistivity" else {"fields": {name: values}}
        )
        return replace(self.section.bare(), title=title, rms=rms, **held)

    @cached_property
    def _appraisal(self) -> Appraisal:
        with one_blas_thread():
            return appraisal_of(self.linear, self.problem, self.weight)

"""A finished inversion, taken up again and linearised about its model."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from geonb.compute.local import one_blas_thread
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.earth.questioning.posed import Posed
from geonb.errors import GeonbError
from geonb.inversion.appraisal import Appraisal, appraisal_of
from geonb.inversion.linearised import Linearised
from geonb.inversion.reweighting import datum_weights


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
            self.residual = (self.stated.data - self.stated.response(model)) / self.stated.error
        stated = self.stated
        trust = datum_weights(self.residual) if stated.robust else np.ones(self.residual.size)
        trust = np.maximum(np.sqrt(trust / trust.mean()), 1e-3)
        self.worse = max(float(np.sqrt(np.mean((trust * self.residual) ** 2))), 1.0)
        self.weight, roughness = self.smoothing / self.worse**2, stated.roughness
        if stated.stiffness:
            roughness = csr_array(
                diags_array(stated.stiffness(roughness @ model) ** 0.5) @ roughness
            )
        error = stated.error * self.worse / trust
        self.problem = replace(
            stated, error=error, roughness=roughness, robust=False, stiffness=None
        )

    @cached_property
    def linear(self) -> Linearised:
        residual = self.residual * self.stated.error / self.problem.error
        with one_blas_thread():
            return Linearised(self.problem, self.posed.parameters, residual)

    @property
    def resolution(self) -> Floats:
        """(rows, columns): the share of each cell's value that is its own, from 0 to 1."""
        return self.cells(self._appraisal.resolution).clip(0, 1)

    @property
    def spread(self) -> Floats:
        """(rows, columns): the posterior's standard deviation of log10 of each cell's value."""
        return self.cells(np.sqrt(np.mean(self._appraisal.deviations**2, axis=0))) / np.log(10)

    def preview(self, smoothing: float) -> GridSection:
        """The section that this smoothing would give, by the linearised problem."""
        if not 0 < smoothing < np.inf:
            raise GeonbError(f"The smoothing cannot be {smoothing}", "Give a positive weight")
        weight = smoothing / self.worse**2
        rms = self.worse * float(self.linear.chi2(np.array([weight]))[0]) ** 0.5
        title = f"Preview at smoothing {smoothing:.3g}, linearised"
        return self.section_of(self.linear.model_at(weight), title, rms)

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

    def section_of(self, parameters: Floats, title: str, rms: float = np.nan) -> GridSection:
        """Another model on the same cells, with the run's own coverage."""
        name, values = self.posed.quantity, np.exp(self.posed.sign * self.cells(parameters))
        values = values.clip(*(end or None for end in self.posed.controls.bounds or (0, np.inf)))
        held = (
            {"resistivity": values, "fields": {}}
            if name == "resistivity"
            else {"fields": {name: values}}
        )
        return replace(self.section, title=title, rms=rms, shown=name, deviations=None, **held)

    @cached_property
    def _appraisal(self) -> Appraisal:
        with one_blas_thread():
            return appraisal_of(self.linear, self.problem, self.weight)

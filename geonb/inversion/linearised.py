"""A problem linearised about one model, which then answers for any smoothing weight at once."""

from functools import cached_property

import numpy as np

from geonb.inversion.problem import Floats, Problem, scaled
from geonb.inversion.subspace import Subspaces, random_normals, random_signs


class Linearised:
    """With J and `residual` divided by the errors, and B = RᵀR, H is JᵀJ + weight B.

    The columns of `modes` are models that span what the data see. They make JᵀJ and B diagonal,
    with the diagonals `seen` and `rough`, and `effect` is J times them.
    """

    def __init__(self, problem: Problem, model: Floats, residual: Floats) -> None:
        self.model, self.residual = model, residual
        self.jacobian = scaled(problem.jacobian(model), 1 / problem.error)
        self._subspaces = Subspaces(problem.roughness, residual.size, problem.resolved)
        self._step = self._subspaces.step(self.jacobian, residual, model)
        self.modes, self.seen, self.rough = self._step.modes()

    @cached_property
    def effect(self) -> Floats:
        return np.asarray(self.jacobian @ self.modes)

    def gains(self, weight: float) -> Floats:
        """The diagonal of H⁻¹ among the modes."""
        return 1 / (self.seen + weight * self.rough)

    def model_at(self, weight: float) -> Floats:
        """The model of least misfit plus `weight` times roughness."""
        return self.model + self._step.change(weight, 0.0)

    def chi2(self, weights: Floats) -> Floats:
        """The mean squared residual of `model_at` for each weight."""
        return self._step.chi2(weights)

    def resolution(self, weight: float) -> Floats:
        """The diagonal of H⁻¹JᵀJ."""
        pulled = self.jacobian.T @ self.effect
        return np.asarray(np.einsum("ij,j,ij->i", self.modes, self.gains(weight), pulled))

    def influence(self, shares: Floats, weight: float) -> Floats:
        """How far `shares` @ model moves when each datum rises by its error."""
        return np.asarray(self.effect @ (self.gains(weight) * (shares @ self.modes)))

    def variance(self, shares: Floats, weight: float) -> float:
        """Of `shares` @ model in the posterior: noise, and the ground that the data miss.

        Moving that sum by d raises misfit plus weighted roughness by at least d² over this.
        """
        influence = self.influence(shares, weight)
        missed = self._subspaces.prior_variance(shares - self.jacobian.T @ influence)
        return float(influence @ influence + missed / weight)

    def randomised(self, weight: float, count: int, seed: int) -> tuple[Floats, Floats]:
        """Models from the prior, and noise in units of the errors, each as columns.

        They are Gaussian. The signs of `draws` give the same covariance, but other probabilities.
        """
        prior = self._subspaces.smooth_models(count, seed, random_normals) / np.sqrt(weight)
        return prior, random_normals((self.residual.size, count), seed + 1)

    def draws(self, weight: float, count: int, seed: int = 1) -> Floats:
        """(count, parameters): departures from the model, drawn from the posterior.

        Each is a model from the prior, refitted to noise (Oliver, He and Reynolds 1996). The
        noise takes the seed after `seed`.
        """
        prior = self._subspaces.smooth_models(count, seed) / np.sqrt(weight)
        noise = random_signs((self.residual.size, count), seed + 1)
        pull = (noise - self.jacobian @ prior).T @ self.effect
        return np.asarray(prior.T + pull / (self.seen + weight * self.rough) @ self.modes.T)

"""Other models that fit the data, by randomised maximum likelihood.

Each is a random model from the prior, fitted to the data plus random noise (Oliver, He and
Reynolds 1996). If the problem is linear, they are exact draws from the posterior. No draw is shrunk
towards the section to make it fit, since that would understate the spread.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.special import chdtri

from geonb.inversion.bounds import Bounds
from geonb.inversion.linearised import Linearised
from geonb.inversion.occam import BRISK, solve
from geonb.inversion.problem import Floats, InversionError, Problem

_REJECTED = 0.01  # how often noise alone would take the true ground's misfit beyond the limit
_QUICK_STEPS, _FULL_STEPS = 6, 4  # with the section's sensitivities, and then with the draw's own
_LOOSEST, _FLAT = 16.0, 1e-6  # times the prior's variance; and a squared jump that is no structure
_WILDEST = 1.6  # the variance of a jump in ln of the value, beyond which draws stop converging
_ROUGH_FIT = 0.9  # a step that keeps more of the excess misfit than this is not worth another


@dataclass(frozen=True, eq=False)
class Draw:
    parameters: Floats
    chi2: float  # of the data as observed, by the forward solver
    responses: int  # how many it took


def misfit_limit(data: int) -> float:
    """The χ² per datum that the true ground would keep within, 99 times in 100."""
    return float(chdtri(data, _REJECTED) / data)


def damping_of(weight: float) -> float:
    """What is left of the prior's random part: 1, unless it is too wild for any fit to be found."""
    return min(1.0, (_WILDEST * weight) ** 0.5)


def loosened(problem: Problem, model: Floats, weight: float) -> Problem:
    """With a prior that is rougher where `model` has structure, and nowhere smoother.

    Occam's model blurs and weakens a sharp body, so the truth departs from it most just there.
    Each jump's variance grows with the mean square of the jumps around it.
    """
    roughness = csr_array(problem.roughness)
    joins = abs(roughness).sign()
    at_cells = joins.T @ (roughness @ model) ** 2 / np.maximum(joins.sum(axis=0), 1)
    around = joins @ at_cells / np.maximum(joins.sum(axis=1), 1)
    variance = np.clip(
        around / max(around.mean(), _FLAT), 1.0, np.clip(_WILDEST * weight, 1, _LOOSEST)
    )
    return replace(problem, roughness=csr_array(diags_array(variance**-0.5) @ roughness))


class Sampler:
    """`weight` is the prior's, and `bounds` are those of the parameters."""

    def __init__(
        self,
        problem: Problem,
        linear: Linearised,
        weight: float,
        limit: float,
        bounds: Bounds | None = None,
    ) -> None:
        self.problem, self.linear, self.weight, self.limit = problem, linear, weight, limit
        self._bounds, self._responses = bounds, 0
        self._gains = linear.gains(weight)
        jumps = problem.roughness @ linear.model
        self._smoothing = (problem.roughness.T @ jumps) @ linear.modes

    def draws(self, count: int, seed: int) -> Iterator[Draw]:
        """Every one that was tried, whether or not it came within the limit."""
        # Seed 0 is that of the solver's own probes, and the noise takes the next.
        priors, noises = self.linear.randomised(self.weight, count, 2 * seed + 1)
        priors *= damping_of(self.weight)
        residuals = self.linear.residual[:, None] - self.linear.jacobian @ priors
        for prior, noise, residual in zip(priors.T, noises.T, residuals.T, strict=True):
            self._responses = 0
            parameters, chi2 = self._by_quick_steps(prior, noise, residual)
            if not chi2 <= self.limit:
                parameters, chi2 = self._by_full_steps(parameters, chi2, prior, noise)
            yield Draw(self._held(parameters), chi2, self._responses)

    def _by_quick_steps(
        self, prior: Floats, noise: Floats, residual: Floats
    ) -> tuple[Floats, float]:
        """Gauss-Newton with a fixed Jacobian, and Anderson's mixing (Walker and Ni 2011)."""
        linear, scale = self.linear, np.sqrt(self._gains)
        amounts = self._step(np.zeros(scale.size), residual + noise)
        best, least, tried, steps = linear.model + prior, np.inf, [], []
        for _ in range(_QUICK_STEPS):
            model = linear.model + prior + linear.modes @ amounts
            residual = (self.problem.data - self._response(model)) / self.problem.error
            chi2, before = float(np.mean(residual**2)), least
            if chi2 < least:
                best, least = model, chi2
            if least <= self.limit or not chi2 - self.limit < _ROUGH_FIT * (before - self.limit):
                break
            tried.append(amounts)
            steps.append(self._step(amounts, residual + noise))
            moved, turned = np.diff(tried, axis=0), np.diff(steps, axis=0)
            mix = np.linalg.lstsq((turned / scale).T, steps[-1] / scale, rcond=1e-6)[0]
            amounts = amounts + steps[-1] - mix @ (moved + turned)
        return best, least

    def _step(self, amounts: Floats, residual: Floats) -> Floats:
        linear = self.linear
        pull = residual @ linear.effect - self.weight * (self._smoothing + linear.rough * amounts)
        return np.asarray(self._gains * pull)

    def _by_full_steps(
        self, model: Floats, chi2: float, prior: Floats, noise: Floats
    ) -> tuple[Floats, float]:
        """The shared solver, on the draw's departure from its prior."""
        problem = self.problem
        own = replace(
            problem,
            response=lambda departure: self._response(departure + prior),
            jacobian=lambda departure: problem.jacobian(self._held(departure + prior)),
            data=problem.data + noise * problem.error,
        )
        for _ in range(_FULL_STEPS):
            try:
                found = solve(
                    own, model - prior, weight=self.weight, max_iterations=1, patience=BRISK
                )
            except InversionError:  # a draw that the solver cannot start from fits nothing
                break
            model = found.model + prior
            chi2 = float(np.mean(((problem.data - found.predicted) / problem.error) ** 2))
            if chi2 <= self.limit or found.stop == "settled":
                break
        return model, chi2

    def _held(self, model: Floats) -> Floats:
        return np.clip(model, self._bounds.low, self._bounds.high) if self._bounds else model

    def _response(self, model: Floats) -> Floats:
        self._responses += 1
        return self.problem.response(self._held(model))

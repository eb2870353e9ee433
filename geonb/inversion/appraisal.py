"""How far a model can be trusted. Each measure is linearised about the final model."""

from dataclasses import dataclass

import numpy as np

from geonb.inversion.linearised import Linearised
from geonb.inversion.problem import Floats, Problem

SENSITIVITY_THRESHOLD = 0.8
_DRAWS = 64
_MOST_WEIGHT = 20.0  # smooth data do not prove the ground smooth where they cannot see
_WEIGHTS = np.logspace(-4, 7, 111)
_NOISY, _EVIDENT = 2.0, 9.0  # times the errors; and twice the logarithm of the odds


@dataclass(frozen=True, eq=False)
class Appraisal:
    resolution: Floats  # (parameters,), as `resolution` gives it
    deviations: Floats  # (draws, parameters), of the posterior about the model


def appraise(problem: Problem, model: Floats, weight: float) -> Appraisal:
    """Resolution and posterior draws of a large model, from the subspace that the data see."""
    return appraisal_of(Linearised(problem, model, np.ones(problem.data.size)), problem, weight)


def appraisal_of(linear: Linearised, problem: Problem, weight: float) -> Appraisal:
    deviations = linear.draws(prior_weight(linear, problem, weight), _DRAWS)
    return Appraisal(linear.resolution(min(weight, _MOST_WEIGHT)), deviations)


def prior_weight(linear: Linearised, problem: Problem, weight: float) -> float:
    """The lower of `weight` and that which the model's own roughness supports.

    The ground is rougher than Occam's model. See MacKay (1992), Neural Computation 4, 415-447.
    """
    weight, own = min(weight, _MOST_WEIGHT), float(np.sum((problem.roughness @ linear.model) ** 2))
    for _ in range(10):
        resolved = np.sum(linear.seen / (linear.seen + weight * linear.rough))
        weight = min(weight, float(resolved) / max(own, 1e-12))
    return weight


def fitted_noise(problem: Problem, model: Floats, residual: Floats) -> float | None:
    """How many times their errors the data scatter, if `model` owes its fit to that scatter.

    A model with about as much freedom as there are data fits anything. It is taken to fit noise
    if a smoother one with over twice the errors is far likelier (generalised maximum likelihood),
    and more smoothing also predicts a left-out datum better (generalised cross-validation).
    `residual` is divided by the errors.
    """
    count = residual.size
    if count > (problem.resolved or count):
        return None
    linear = Linearised(problem, model, residual)
    variance, surprise = _evidence(linear)
    misfit, stiff = count * linear.chi2(_WEIGHTS), linear.seen + _WEIGHTS[:, None] * linear.rough
    left_out = misfit / np.maximum(count - (linear.seen / stiff).sum(axis=1), 1e-6) ** 2
    # By its misfit, since a blocky model's weight is not that of a smooth one.
    own, likeliest = np.abs(misfit - residual @ residual).argmin(), surprise.argmin()
    noisy = (
        likeliest > own
        and variance[likeliest] > _NOISY**2
        and surprise[own] - surprise[likeliest] > _EVIDENT
        and (left_out[2 * _WEIGHTS[own] < _WEIGHTS] < left_out[own]).any()
    )
    return float(np.sqrt(variance[likeliest])) if noisy else None


def likeliest_weight(linear: Linearised) -> float:
    """The weight under which the data are likeliest, whatever the scale of their errors."""
    surprise = _evidence(linear)[1]
    odds = np.exp((surprise.min() - surprise) / 2)
    return float(np.exp(odds @ np.log(_WEIGHTS) / odds.sum()))


def _evidence(linear: Linearised) -> tuple[Floats, Floats]:
    """For each of _WEIGHTS, the data's variance over their errors', and -2 ln likelihood."""
    data, seen, rough = linear.residual + linear.jacobian @ linear.model, linear.seen, linear.rough
    pull, costly = data @ linear.effect, rough > 1e-9 * rough.max()
    free = max(data.size - np.count_nonzero(~costly & (seen > 0.5)), 1)
    explained = (pull / (seen + _WEIGHTS[:, None] * rough)) @ pull
    variance = np.maximum(data @ data - explained, 1e-12) / free
    widening = np.log1p(seen[costly] / (_WEIGHTS[:, None] * rough[costly])).sum(axis=1)
    return variance, free * np.log(variance) + widening


def resolution(weighted_jacobian: Floats, penalty: Floats, weight: float) -> Floats:
    """The diagonal of the model resolution matrix (JᵀJ + weight RᵀR)⁻¹ JᵀJ.

    `weighted_jacobian` has each row divided by its datum's error, and `penalty` is RᵀR. A value
    near 1 marks a parameter that the data fix alone; the sum counts what they resolve in all.
    """
    normal = weighted_jacobian.T @ weighted_jacobian
    return np.diag(np.linalg.solve(normal + weight * penalty, normal)).astype(float)


def depth_of_investigation(weighted_jacobian: Floats, tops: Floats) -> float:
    """The depth in m at which the sensitivity summed from below reaches 0.8.

    This is the measure of Christiansen and Auken (2012), Geophysics 77(4), WB171-WB177. The
    Jacobian is by the natural logarithm of each layer's property, with each row divided by its
    datum's error. `tops` starts at 0 and ends at the half-space. The result is never deeper than
    the top of the half-space, since the model has no structure below it.
    """
    below = np.cumsum(np.abs(weighted_jacobian).sum(axis=0)[::-1])
    # Sensitivity decays exponentially, so its logarithm interpolates well within a layer.
    logs = np.log(np.maximum(below, np.finfo(float).tiny))
    return float(np.interp(np.log(SENSITIVITY_THRESHOLD), logs, tops[::-1]))

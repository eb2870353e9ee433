"""Weights that turn least squares into a robust misfit, or a blocky model.

Each iteration takes them from the model before it (Farquharson and Oldenburg 1998, GJI 134,
213-227). They multiply the squares.
"""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, diags_array

from geonb.inversion.problem import Floats, Problem

_OUTLIER = 5.0  # standard deviations at which a datum has half its weight
_NORMAL_AT_90 = 1.645
_SMALL_JUMP = 0.005  # below this, a jump costs its square
_EVEN_JUMP = 0.3  # costs as much as in a smooth model, so that weights of roughness compare


def datum_weights(residual: Floats) -> Floats:
    """Near 1 for ordinary residuals, in units of their errors, and near 0 for outliers.

    While the misfit is large, so is the limit: no more than a tenth of the data can be outliers.
    """
    spread = max(float(np.quantile(np.abs(residual), 0.9)) / _NORMAL_AT_90, 1.0)
    return np.asarray(1 / (1 + (residual / (_OUTLIER * spread)) ** 6))


def jump_weights(jumps: Floats) -> Floats:
    """They make a jump cost its size, so one sharp step is as cheap as a gradual one."""
    return np.asarray(_EVEN_JUMP / np.hypot(jumps, _SMALL_JUMP))


def frozen(problem: Problem, model: Floats, residual: Floats) -> tuple[Problem, Floats]:
    """Plain least squares with the weights of `model`, and `residual` in its errors."""
    trust = datum_weights(residual) if problem.robust else np.ones(residual.size)
    trust, roughness = np.maximum(np.sqrt(trust / trust.mean()), 1e-3), problem.roughness
    if problem.stiffness:
        roughness = csr_array(diags_array(problem.stiffness(roughness @ model) ** 0.5) @ roughness)
    plain = replace(problem, error=problem.error / trust, roughness=roughness)
    return replace(plain, robust=False, stiffness=None), trust * residual

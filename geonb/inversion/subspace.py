"""Steps for problems with many parameters, taken within the subspace that the data see."""

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import cholesky, lu, solve_triangular
from scipy.sparse import csr_array
from scipy.special import ndtri

from geonb.inversion.problem import Floats
from geonb.inversion.step import ModelSpaceStep
from geonb.inversion.whitening import Whitening

if TYPE_CHECKING:
    from geonb.inversion.problem import Operator

_LEAST_SIZE, _MOST_SIZE, _DATA_PER_DIRECTION = 500, 1500, 6
_RIDGE = 1e-11  # shortens directions that nearly repeat others, where dropping them would jump


def subspace_size(data: int, parameters: int, resolved: int | None = None) -> int:
    """How many directions a step explores. Smooth kernels resolve far fewer than their data."""
    enough = resolved or max(_LEAST_SIZE, data // _DATA_PER_DIRECTION)
    return min(data, parameters, _MOST_SIZE, enough)


def random_signs(shape: tuple[int, int], seed: int) -> Floats:
    """±1. A bit generator's raw stream is the same in every NumPy."""
    return np.asarray(2.0 * (np.random.PCG64(seed).random_raw(shape) >> 63) - 1)


def random_normals(shape: tuple[int, int], seed: int) -> Floats:
    """Standard normal, from the same stream."""
    return np.asarray(ndtri(((np.random.PCG64(seed).random_raw(shape) >> 12) + 0.5) / 2.0**52))


class Subspaces:
    """Makes the steps of one inversion.

    With B = RᵀR, a step lies in the span of the model and of B⁻¹Jᵀ (Siripunvaraporn and Egbert
    2000). Of that span, the directions that the data constrain best are found by how J maps
    smooth random models (Halko, Martinsson and Tropp 2011). The gradient is always added, so the
    iterations stop only at a true minimum. With few data, the step is exact.
    """

    def __init__(self, roughness: "Floats | csr_array", data: int, resolved: int | None) -> None:
        self._white = Whitening(roughness)
        pinned = float(self._white.pin @ self._white.pin)
        self._level, self._level_roughness = self._white.pin / np.sqrt(pinned), max(1 - pinned, 0)
        self._level_model = self._white.models(self._level)
        self._size = subspace_size(data, self._level.size, resolved)

    def smooth_models(
        self, count: int, seed: int, draw: Callable[[tuple[int, int], int], Floats] = random_signs
    ) -> Floats:
        """Random models, as columns, with covariance B⁻¹."""
        return self._white.models(draw((self._level.size, count), seed))

    def prior_variance(self, shares: Floats) -> float:
        """Of `shares` @ model among `smooth_models`."""
        return float(np.sum(self._white.of_gradients(shares) ** 2))

    @cached_property
    def _probes(self) -> Floats:
        return self.smooth_models(self._size, 0)

    def step(self, jacobian: "Operator", residual: Floats, model: Floats) -> ModelSpaceStep:
        """The steps from `model`. The Jacobian and the residual are divided by the errors.

        The first coordinate is the smoothest model's, and the others each have unit roughness.
        """
        white, level, exact = self._white, self._level, self._size == residual.size
        by_level, own = jacobian @ self._level_model, white.of_model(model)
        if exact:
            seen = np.eye(residual.size)
        else:
            seen = lu(jacobian @ self._probes, permute_l=True, check_finite=False)[0]
            seen = np.column_stack([residual, by_level, jacobian @ model, seen])
        directions = np.column_stack([own, white.of_gradients(jacobian.T @ seen)])
        del seen
        directions -= np.outer(level, level @ directions)
        overlap = directions.T @ directions
        mixing = _orthonormaliser(overlap)
        if exact:
            sensitivity = overlap[1:] @ mixing
        else:
            sensitivity = jacobian @ white.models(directions @ mixing)
        return ModelSpaceStep(
            np.column_stack([by_level, sensitivity]),
            residual,
            np.diag(np.append(self._level_roughness, np.ones(len(mixing)))),
            np.append(level @ own, overlap[0] @ mixing),
            lambda at: white.models(
                np.multiply.outer(level, at[0]) + directions @ (mixing @ at[1:])
            ),
            # Data that miss the level, as a tipper does, would send it off and stall all else.
            least_seen=float(np.abs(self._level_model).max() ** 2),
        )


def _orthonormaliser(overlap: Floats) -> Floats:
    """The mixtures of vectors with these inner products that are orthonormal, or shorter."""
    scale = 1 / np.sqrt(np.maximum(overlap.diagonal(), 1e-12))
    ridge = _RIDGE * np.eye(scale.size)
    upper = cholesky(scale[:, None] * overlap * scale + ridge, check_finite=False)
    return np.asarray(solve_triangular(upper, np.diag(scale), trans="T", check_finite=False).T)

"""Steps for problems with many parameters, taken within the subspace that the data see."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from scipy.linalg import lu, qr
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import splu

from geonb.inversion.problem import Floats
from geonb.inversion.step import ModelSpaceStep

if TYPE_CHECKING:
    from geonb.inversion.problem import Operator

_LEAST_SIZE, _DATA_PER_DIRECTION = 500, 6
_SHIFT = 1e-8  # of the mean diagonal, so that models without roughness can be solved for


def subspace_size(data: int, parameters: int) -> int:
    """How many directions a step explores. Smooth kernels resolve far fewer than their data."""
    return min(data, parameters, max(_LEAST_SIZE, data // _DATA_PER_DIRECTION))


class Subspaces:
    """Makes the steps of one inversion.

    With B = RᵀR, a step lies in the span of the model and of B⁻¹Jᵀ (Siripunvaraporn and Egbert
    2000). Of that span, the directions that the data constrain best are found by how J maps
    smooth random models (Halko, Martinsson and Tropp 2011). The gradient is always added, so the
    iterations stop only at a true minimum. With few data, the step is exact.
    """

    def __init__(self, roughness: "Floats | csr_array", data: int) -> None:
        self._roughness = csr_array(roughness)
        self._penalty = (self._roughness.T @ self._roughness).tocsr()
        parameters = self._penalty.shape[0]
        shift = _SHIFT * self._penalty.diagonal().mean() * eye_array(parameters)
        self._smooth = splu((self._penalty + shift).tocsc(), "MMD_AT_PLUS_A", 0.0).solve
        self._size = subspace_size(data, parameters)

    @cached_property
    def _probes(self) -> Floats:
        """Models with covariance B⁻¹. A bit generator's raw stream is the same in every NumPy."""
        bits = np.random.PCG64(0).random_raw((self._roughness.shape[0], self._size))
        return np.asarray(self._smooth(self._roughness.T @ ((bits >> 63) - 0.5)))

    def step(self, jacobian: "Operator", residual: Floats, model: Floats) -> ModelSpaceStep:
        """The steps from `model`. The Jacobian and the residual are divided by the errors."""
        if self._size == residual.size:
            seen = np.eye(residual.size)
        else:
            seen = lu(jacobian @ self._probes, permute_l=True, check_finite=False)[0]
            seen = np.column_stack([residual, jacobian @ model, seen])
        directions = np.column_stack([model, np.ones(model.size), self._smooth(jacobian.T @ seen)])
        del seen
        basis = qr(directions, overwrite_a=True, mode="economic", check_finite=False)[0]
        penalty = basis.T @ (self._penalty @ basis)
        return ModelSpaceStep(jacobian @ basis, residual, penalty, model @ basis, basis)

"""Steps for many small problems that only their roughness joins."""

import numpy as np
from scipy.linalg import LinAlgError, cho_solve_banded, cholesky_banded
from scipy.sparse import csr_array, tril

from geonb.inversion.problem import Floats, InversionError
from geonb.inversion.step import ModelSpaceStep

_ROUNDS = 10  # of two directions each; they serve for weights within a decade or two
_FIRST_WEIGHT = 10.0  # times χ²


def banded_step(
    jacobian: csr_array, residual: Floats, roughness: csr_array, model: Floats, weight: float
) -> ModelSpaceStep:
    """The steps from `model`, where JᵀJ and B = RᵀR are banded. J and r are over the errors.

    Such data resolve too many parameters for `Subspaces`. Instead A = JᵀJ + weight B is factorised
    once, which makes the step exact at that `weight` (NaN if there is none yet). The steps at other
    weights lie close to the Krylov space of A⁻¹B from there.
    """
    if np.isnan(weight):
        weight = _FIRST_WEIGHT * max(float(np.mean(residual**2)), 1.0)
    penalty = csr_array(roughness.T @ roughness)
    lower = tril(jacobian.T @ jacobian + weight * penalty, format="coo")
    rows, columns = lower.coords
    band = np.zeros((int((rows - columns).max()) + 1, model.size), order="F")
    band[rows - columns, columns] = lower.data
    try:
        factor = cholesky_banded(band, overwrite_ab=True, lower=True, check_finite=False)
    except LinAlgError as error:
        raise InversionError(
            "The sensitivities leave part of the model undetermined", "Raise smoothing"
        ) from error
    basis = _extended(np.empty((model.size, 0)), np.column_stack([np.ones(model.size), model]))
    pulls = np.column_stack([jacobian.T @ residual, penalty @ model])
    for _ in range(_ROUNDS):
        known = basis.shape[1]
        basis = _extended(basis, cho_solve_banded((factor, True), pulls, check_finite=False))
        pulls = penalty @ basis[:, known:]
    rough = roughness @ basis
    return ModelSpaceStep(
        jacobian @ basis, residual, rough.T @ rough, model @ basis, lambda at: basis @ at
    )


def _extended(basis: Floats, vectors: Floats) -> Floats:
    """An orthonormal `basis`, with what each of `vectors` adds to it."""
    for vector in vectors.T:
        new = vector - basis @ (vector @ basis)
        new -= basis @ (new @ basis)  # a second pass removes the rounding of the first
        if (size := np.linalg.norm(new)) > 1e-10 * np.linalg.norm(vector):
            basis = np.column_stack([basis, new / size])
    return basis

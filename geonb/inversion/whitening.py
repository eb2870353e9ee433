"""Coordinates in which a model's roughness is its squared length."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import LinAlgError, cholesky, solve_triangular
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order, connected_components

from geonb.inversion.problem import Floats, InversionError

_LEAST_BLOCK = 32


class Whitening:
    """L, with L Lᵀ = RᵀR + γ e eᵀ, where e picks the first parameter. A model m has u = Lᵀ m.

    The second term pins the one model that may have no roughness. `pin` is √γ L⁻¹e, so that
    roughness is |u|² - (pin · u)². The band of L is cut into dense blocks, which for hundreds of
    right-hand sides is several times as fast as a sparse solver.
    """

    def __init__(self, roughness: "Floats | csr_array") -> None:
        penalty = csr_array(csr_array(roughness).T @ csr_array(roughness))
        size, stiffness = penalty.shape[0], float(penalty[0, 0])
        self._pinned = penalty + csr_array(([stiffness], ([0], [0])), shape=penalty.shape)
        self._order = banded_order(self._pinned)
        banded = self._pinned[self._order][:, self._order].tocoo()
        rows, columns, values = (each[banded.data != 0] for each in (*banded.coords, banded.data))
        width = max(int((rows - columns).max()), _LEAST_BLOCK)
        strips = np.zeros((size, 3 * width))  # each row's part of three neighbouring blocks
        strips[rows, columns - (rows // width - 1) * width] = values
        self._spans = [slice(start, start + width) for start in range(0, size, width)]
        self._inverses: list[Floats] = []  # of the blocks on the diagonal
        self._below: list[Floats] = []
        for index, span in enumerate(self._spans):
            block = strips[span, width : width + min(width, size - span.start)].copy()
            if index:
                self._below.append(strips[span, :width].copy() @ self._inverses[-1].T)
                block -= self._below[-1] @ self._below[-1].T
            self._inverses.append(_inverse_factor(block))
        self.pin = self.of_gradients(np.sqrt(stiffness) * np.eye(size, 1))[:, 0]

    def of_gradients(self, gradients: Floats) -> Floats:
        """L⁻¹ times each column."""
        values = gradients[self._order]
        for index, (span, inverse) in enumerate(zip(self._spans, self._inverses, strict=True)):
            if index:
                values[span] -= self._below[index - 1] @ values[self._spans[index - 1]]
            values[span] = inverse @ values[span]
        return values

    def of_model(self, model: Floats) -> Floats:
        """Lᵀ m."""
        return self.of_gradients(self._pinned @ model)

    def models(self, coordinates: Floats) -> Floats:
        """L⁻ᵀ times each column."""
        models, later = np.empty(coordinates.shape), np.empty(0)
        for index, span in reversed(list(enumerate(self._spans))):
            own = coordinates[span]
            if later.size:
                own = own - self._below[index].T @ later
            models[self._order[span]] = later = self._inverses[index].T @ own
        return models


def banded_order(matrix: csr_array) -> NDArray[np.int32]:
    """Each connected part, breadth first from its least connected member.

    SciPy's Cuthill-McKee order breaks ties differently on different processors, and would give
    them different models.
    """
    links = abs(matrix).sorted_indices()
    by_degree = np.argsort(np.diff(links.indptr), kind="stable")
    part = connected_components(links, directed=False)[1][by_degree]
    seeds = by_degree[np.unique(part, return_index=True)[1]]
    return np.concatenate([breadth_first_order(links, seed)[0] for seed in seeds.tolist()])


def _inverse_factor(block: Floats) -> Floats:
    try:
        return np.asarray(solve_triangular(cholesky(block, True), np.eye(len(block)), lower=True))
    except LinAlgError as error:
        raise InversionError(
            "The roughness leaves parts of the model unconnected", "Smooth across all of it"
        ) from error

"""Block elimination of a mesh's equations, column by column, for several periods at once.

On the long, low meshes of a profile, dense blocks let BLAS beat a sparse LU, above all for the
many right-hand sides of a Jacobian. NumPy releases the interpreter meanwhile, so threads work.
"""

import numpy as np

from geonb.mt.sites import Complex, Floats


class BlockFactors:
    """Factors of complex symmetric matrices that are tridiagonal in blocks.

    `diagonal`, (columns, periods, n), and `beside`, (columns, periods, n - 1), are the bands of
    the blocks on the diagonal. `coupling`, (columns - 1, n, n), joins each column to the next,
    and is real and the same at every period.
    """

    def __init__(self, diagonal: Complex, beside: Complex, coupling: Floats) -> None:
        columns, periods, n = diagonal.shape
        self._coupling = coupling
        self._inverses = np.empty((columns, periods, n, n), dtype=complex)
        block = np.zeros((periods, n, n), dtype=complex)
        for column in range(columns):
            if column:
                left = coupling[column - 1].T
                block = _times(-left, _times(left, self._inverses[column - 1]).swapaxes(1, 2))
            flat = block.reshape(periods, n * n)
            flat[:, :: n + 1] += diagonal[column]
            flat[:, 1 :: n + 1] += beside[column]
            flat[:, n :: n + 1] += beside[column]
            self._inverses[column] = np.linalg.inv(block)

    def solve(self, sources: Complex) -> Complex:
        """The solutions for `sources`, (columns, periods, n, any), which are overwritten."""
        inverses = self._inverses
        for column, inverse in enumerate(inverses):
            if column:
                sources[column] -= _times(self._coupling[column - 1].T, sources[column - 1])
            sources[column] = inverse @ sources[column]
        for column in range(len(inverses) - 2, -1, -1):
            sources[column] -= inverses[column] @ _times(
                self._coupling[column], sources[column + 1]
            )
        return sources


def _times(real: Floats, values: Complex) -> Complex:
    """real @ values, at half the cost of a complex product."""
    product: Complex = (real @ np.ascontiguousarray(values).view(float)).view(complex)
    return product

"""Bilinear finite elements for -∇·(a ∇u) + iωμ b u = 0 on a mesh that follows the ground.

Arrays here run (columns, layers), the order of elimination. The term in b is lumped sideways,
so cells that are many skin depths wide cannot make the field overshoot, and the coupling between
columns is real. The sides carry no flux, and the base continues as a half-space.
"""

import numpy as np

from geonb.mt.forward2d.blocks import BlockFactors
from geonb.mt.sites import MU_0, Complex, Floats

_SLOPE = np.array([[1.0, -1.0], [-1.0, 1.0]])  # ∫ φ' φ' on a unit interval
_OVERLAP = np.array([[2.0, 1.0], [1.0, 2.0]]) / 6  # ∫ φ φ
_MIXED = np.array([[-1.0, -1.0], [1.0, 1.0]]) / 2  # ∫ φ' φ
_LUMPED = np.eye(2) / 2
_CORNERS = ((0, 0), (0, 1), (1, 0), (1, 1))  # (side, level)


class Elements:
    """The geometry of cells of `width` and `height`, whose tops fall by `slope` along the line."""

    def __init__(self, width: Floats, height: Floats, slope: Floats) -> None:
        self.width, self.height = width, height
        aspect, tilt = height / width[:, None], slope[:, None] * np.ones(height.size)
        shear = np.kron(_MIXED, _MIXED.T)
        self.stiffness = (  # (4, 4, columns, layers), by _CORNERS
            np.multiply.outer(np.kron(_SLOPE, _OVERLAP), aspect)
            + np.multiply.outer(np.kron(_LUMPED, _SLOPE), 1 / aspect)
            + np.multiply.outer(np.kron(_OVERLAP, _SLOPE), tilt**2 / aspect)
            - np.multiply.outer(shear + shear.T, tilt)
        )
        self.mass = np.multiply.outer(np.kron(_LUMPED, _OVERLAP), np.outer(width, height))


class System:
    """The equations for coefficients `a` and `b`, (columns, layers), at several periods.

    They may cover only the upper layers. With `fixed_top`, the top row of nodes has given values,
    and otherwise a given flux.
    """

    def __init__(
        self, elements: Elements, a: Floats, b: Floats, period: Floats, fixed_top: bool
    ) -> None:
        layers = a.shape[1]
        self.stiffness = elements.stiffness[..., :layers] * a
        self.mass = elements.mass[..., :layers] * b
        self.i_omega_mu = 2j * np.pi * MU_0 / period
        # What each half of a cell's base loses to the half-space below: (columns, periods).
        self.base = np.outer(
            np.sqrt(a[:, -1] * b[:, -1]) * elements.width / 2, np.sqrt(self.i_omega_mu)
        )
        self.first = int(fixed_top)
        self._factors = self._factorise()

    def solve(self, top: Complex) -> Complex:
        """Fields, (nodes along, periods, nodes down, any), for `top`, (nodes along, periods, any).

        `top` holds the top row's values, or the flux into each of its nodes.
        """
        return self.solve_from({0: top})

    def solve_from(self, rows: dict[int, Complex]) -> Complex:
        """Like `solve`, with sources on any rows of nodes."""
        along, count, sources = next(iter(rows.values())).shape
        field = np.zeros((along, count, self.mass.shape[-1] + 1, sources), dtype=complex)
        for row, values in rows.items():
            field[:, :, row] = values
        if self.first:
            field[:, :, 1] = -self.through_layer(field, 0, 1)
        self._factors.solve(field[:, :, self.first :])
        return field

    def through_layer(self, field: Complex, layer: int, level: int) -> Complex:
        """What one layer's cells add to the equations of the nodes at its top (0) or base (1)."""
        total = np.zeros_like(field[:, :, 0])
        columns = len(field) - 1
        for side in (0, 1):
            for index, (other_side, other_level) in enumerate(_CORNERS):
                at = (2 * side + level, index, slice(None), layer)
                entry = self.stiffness[at][:, None] + np.outer(self.mass[at], self.i_omega_mu)
                values = field[other_side : other_side + columns, :, layer + other_level]
                total[side : side + columns] += entry[..., None] * values
        return total

    def by_cell(
        self, adjoint: Complex, field: Complex, index: int, of_a: bool, from_layer: int
    ) -> Complex:
        """adjointᵀ (∂A / ∂ln a, or ∂ln b) field in each cell, at the period of that `index`.

        `adjoint` is (nodes along, nodes down, any), `field` is (nodes along, nodes down), and the
        result is (columns, layers from `from_layer`, any).
        """
        matrix = self.stiffness if of_a else self.mass * self.i_omega_mu[index]
        matrix = matrix[..., from_layer:]
        columns, layers = matrix.shape[2:]
        views = [
            (slice(side, side + columns), slice(from_layer + level, from_layer + level + layers))
            for side, level in _CORNERS
        ]
        corners = np.array([field[view] for view in views])
        pulls = np.einsum("ijcl,jcl->icl", matrix, corners)
        pulls[1::2, :, -1] += self.base[:, index] / 2 * corners[1::2, :, -1]
        total: Complex = pulls[0][..., None] * adjoint[views[0]]
        for pull, view in zip(pulls[1:], views[1:], strict=True):
            total += pull[..., None] * adjoint[view]
        return total

    def _factorise(self) -> BlockFactors:
        columns, layers = self.mass.shape[2:]
        bands = np.zeros((2, 2, columns + 1, layers + 1))  # diagonal and beside; K and M
        for side in (0, 1):
            upper, lower, along = 2 * side, 2 * side + 1, slice(side, side + columns)
            for kind, matrix in enumerate((self.stiffness, self.mass)):
                bands[0, kind, along, :-1] += matrix[upper, upper]
                bands[0, kind, along, 1:] += matrix[lower, lower]
                bands[1, kind, along, :-1] += matrix[upper, lower]
        diagonal, beside = bands[:, 0, :, None] + bands[:, 1, :, None] * self.i_omega_mu[:, None]
        diagonal[:-1, :, -1] += self.base
        diagonal[1:, :, -1] += self.base
        coupling, down = np.zeros((columns, layers + 1, layers + 1)), np.arange(layers)
        for level in (0, 1):
            for other in (0, 1):
                coupling[:, down + level, down + other] += self.stiffness[level, 2 + other]
        free = slice(self.first, None)
        return BlockFactors(
            diagonal[..., free], beside[..., self.first : -1], coupling[:, free, free].copy()
        )

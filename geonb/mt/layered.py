"""The plane-wave response of a layered earth, and its derivatives.

The time factor is exp(+iωt), so a half-space has a phase of +45°. Displacement currents are
neglected. The recursion is that of Wait (1954), written with decaying exponentials only, so
that a layer many skin depths thick cannot overflow.
"""

import numpy as np
from numpy.typing import ArrayLike

from geonb.mt.sites import MU_0, Complex


def layered_impedance(period: ArrayLike, resistivity: ArrayLike, thickness: ArrayLike) -> Complex:
    """Zxy at the surface, in Ω, with shape (..., periods). Zyx is its negative.

    `period` is in s. `resistivity`, (..., layers), is in Ω·m from the top down and ends with
    the half-space; leading axes hold several models. `thickness`, (layers - 1,) or one
    such row for each model, is in m.
    """
    return LayeredResponse(period, resistivity, thickness).impedance


class LayeredResponse:
    """The `impedance` of `layered_impedance`, with the fields that its derivatives need."""

    def __init__(self, period: ArrayLike, resistivity: ArrayLike, thickness: ArrayLike) -> None:
        root = np.moveaxis(np.sqrt(np.asarray(resistivity, dtype=float)), -1, 0)[..., None]
        heights = np.asarray(thickness, dtype=float)
        if heights.shape[-1:] != (len(root) - 1,):
            raise ValueError(
                f"{len(root)} resistivities need {len(root) - 1} thicknesses, not {heights.size}: "
                "the last layer is a half-space."
            )
        scale = np.sqrt(2j * np.pi * MU_0 / np.atleast_1d(np.asarray(period, dtype=float)))
        # Impedances are held divided by √(iωμ), which makes a layer's own impedance √ρ.
        self._own = root[:-1]
        heights = np.moveaxis(np.broadcast_to(heights, (*root.shape[1:-1], len(root) - 1)), -1, 0)
        self._path = 2 * heights[..., None] / self._own * scale  # 2kh
        self._decay = np.exp(-self._path)
        tangent = (1 - self._decay) / (1 + self._decay)
        series, shunt = tangent * self._own, tangent * (1 / self._own)
        one = np.ones(tangent.shape[1:], dtype=complex)  # adds faster than a scalar does
        tops = [z := root[-1] * one]
        for added, leaked in zip(series[::-1], shunt[::-1], strict=True):
            tops.append(z := (z + added) / (one + z * leaked))
        self._tops = tops[::-1]
        self.impedance: Complex = scale * z

    def jacobian(self) -> Complex:
        """∂ln Z / ∂ln ρ, with shape (..., periods, layers)."""
        tops, own = np.array(self._tops), self._own
        below = tops[1:]
        # With r the reflection coefficient at its base, a layer has Z = √ρ (1 + r e) / (1 - r e).
        inverse_sum = 1 / (below + own)
        echo = (below - own) * inverse_sum * self._decay
        by_echo = 2 * own / (1 - echo) ** 2
        by_below = by_echo * self._decay * (2 * own) * inverse_sum**2
        # Twice the change at each layer's own top, which the layers above then pass up.
        change = tops.copy()
        change[:-1] += by_echo * echo * self._path - by_below * below
        change[1:] *= np.cumprod(by_below, axis=0)
        by_log: Complex = change * (0.5 / tops[0])
        return np.moveaxis(by_log, 0, -1)

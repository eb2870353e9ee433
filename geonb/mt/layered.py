"""The plane-wave response of a layered earth, and its derivatives.

The time factor is exp(+iωt), so a half-space has a phase of +45°. Displacement currents are
neglected. The recursion is that of Wait (1954), written with decaying exponentials only, so
that a layer many skin depths thick cannot overflow.
"""

import numpy as np
from numpy.typing import ArrayLike

from geonb.mt.sites import MU_0, Complex, Floats


def layered_impedance(period: ArrayLike, resistivity: ArrayLike, thickness: ArrayLike) -> Complex:
    """Zxy at the surface, in Ω, with shape (..., periods). Zyx is its negative.

    `period` is in s. `resistivity`, (..., layers), is in Ω·m from the top down and ends with
    the half-space; leading axes hold several models. `thickness`, (layers - 1,), is in m.
    """
    scale, root, _, decay = _layers(period, resistivity, thickness)
    surface: Complex = scale * _climb(root, decay)[0]
    return surface


def layered_jacobian(
    period: ArrayLike, resistivity: ArrayLike, thickness: ArrayLike
) -> tuple[Complex, Complex]:
    """Zxy as from `layered_impedance`, and ∂ln Z / ∂ln ρ with shape (..., periods, layers)."""
    scale, root, path, decay = _layers(period, resistivity, thickness)
    tops = np.array(_climb(root, decay))
    above, below = root[:-1], tops[1:]
    # With r the reflection coefficient at its base, a layer has Z = √ρ (1 + r e) / (1 - r e).
    inverse_sum = 1 / (below + above)
    echo = (below - above) * inverse_sum * decay
    by_echo = 2 * above / (1 - echo) ** 2
    by_below = by_echo * decay * 2 * above * inverse_sum**2
    own = tops / 2
    own[:-1] += (by_echo * echo * path - by_below * below) / 2
    own[1:] *= np.cumprod(by_below, axis=0)
    return scale * tops[0], np.moveaxis(own / tops[0], 0, -1)


def _layers(
    period: ArrayLike, resistivity: ArrayLike, thickness: ArrayLike
) -> tuple[Complex, Floats, Complex, Complex]:
    """√(iωμ), then by layer: √ρ, the two-way path 2kh, and its decay exp(-2kh)."""
    root = np.moveaxis(np.sqrt(np.asarray(resistivity, dtype=float)), -1, 0)[..., None]
    heights = np.asarray(thickness, dtype=float)
    if heights.shape != (len(root) - 1,):
        raise ValueError(
            f"{len(root)} resistivities need {len(root) - 1} thicknesses, not {heights.size}: "
            "the last layer is a half-space."
        )
    scale = np.sqrt(2j * np.pi * MU_0 / np.atleast_1d(np.asarray(period, dtype=float)))
    path = 2 * heights.reshape(-1, *[1] * (root.ndim - 1)) / root[:-1] * scale
    return scale, root, path, np.exp(-path)


def _climb(root: Floats, decay: Complex) -> list[Complex]:
    """Z / √(iωμ) at the top of each layer, the surface first."""
    tangent = (1 - decay) / (1 + decay)
    series, shunt = tangent * root[:-1], tangent / root[:-1]
    tops = [np.broadcast_to(root[-1], decay.shape[1:]).astype(complex)]
    for added, leaked in zip(series[::-1], shunt[::-1], strict=True):
        tops.append((tops[-1] + added) / (1 + tops[-1] * leaked))
    return tops[::-1]

"""The periods that a network reads, and the layers that it gives.

Layers are fixed in electrical depth: an interface lies one skin depth down at its own period,
whatever the resistivities above it. Each period then answers mostly to one layer, and tanh(kh)
is the same for every model, which makes the forward response cheap.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from geonb.mt.sites import MU_0, Complex, Floats

PER_DECADE = 5
_ABOVE, _BELOW = 1.6, 1.0  # decades of period by which the layers overreach the band
SKIN_DEPTH = float(np.sqrt(1 / (np.pi * MU_0)))  # m, at 1 Ω·m and 1 s


@dataclass(frozen=True)
class Grid:
    band: tuple[float, float]  # s

    @cached_property
    def nodes(self) -> Floats:
        """log10 of the periods onto which a sounding is smoothed."""
        return _steps(*np.log10(self.band))

    @cached_property
    def interfaces(self) -> Floats:
        """log10 of the period at which each interface is one skin depth down."""
        return _steps(self.nodes[0] - _ABOVE, self.nodes[-1] + _BELOW)

    @cached_property
    def middles(self) -> Floats:
        """Likewise for each layer's middle, the half-space too."""
        return np.append(self.interfaces, self.interfaces[-1] + 1 / PER_DECADE) - 0.5 / PER_DECADE

    @property
    def layers(self) -> int:
        return self.middles.size

    def tangents(self, period: Floats) -> Complex:
        """tanh(kh) of each layer above the half-space, (layers - 1, *period.shape)."""
        skin_depths = np.multiply.outer(root_steps(self.interfaces), period**-0.5)
        return np.asarray(np.tanh((1 + 1j) * skin_depths))


def _steps(first: float, last: float) -> Floats:
    return first + np.arange(int(np.ceil(PER_DECADE * (last - first) - 1e-6)) + 1) / PER_DECADE


def root_steps(interfaces: Floats) -> Floats:
    """Each layer's step in √period, from the log10 periods of the interfaces."""
    return np.asarray(np.diff(10 ** (interfaces / 2), prepend=0.0))


def depths_of(log_rho: Floats, interfaces: Floats) -> Floats:
    """Depths in m of `interfaces`, in earths of log10 resistivities (..., layers)."""
    thickness = SKIN_DEPTH * 10 ** (log_rho[..., :-1] / 2) * root_steps(interfaces)
    return np.asarray(np.cumsum(thickness, axis=-1))


def reduced_impedance(roots: Any, tangents: Any) -> Any:
    """Z / √(iωμ) at the surface, from each layer's √ρ and `Grid.tangents`, top first.

    This is the recursion of `layered_impedance`, on numpy's arrays or torch's tensors. It carries
    E and H, since dividing them in every layer would double its time.
    """
    electric, magnetic = roots[-1], 1.0
    for layer in reversed(range(len(tangents))):
        root, tangent = roots[layer], tangents[layer]
        electric, magnetic = (
            electric + tangent * (magnetic * root),
            magnetic + tangent * (electric * (1 / root)),
        )
    return electric / magnetic


def layer_at(boundaries: Floats, places: Floats) -> Any:
    """The layer that holds each of `places` (n, k) or (k,), for rising `boundaries` (n, j)."""
    return (boundaries[..., None, :] <= places[..., None]).sum(axis=-1)

"""The apparent resistivity of a symmetric four-electrode array on a layered earth."""

import numpy as np

from geonb.earth.line import Floats
from geonb.soundings.layers import Stack, hankel_weights, wavenumbers


class Spreads:
    """Arrays of half-lengths AB/2 and MN/2 in m. Wenner's are 1.5 and 0.5 times its spacing."""

    def __init__(self, ab2: Floats, mn2: Floats) -> None:
        distance = np.stack([ab2 - mn2, ab2 + mn2], axis=1)
        self.wavenumber = wavenumbers(1e-7 / distance.max(), 2e3 / distance.min())
        factor = distance.prod(axis=1) / (2 * mn2)  # the geometric factor over π
        self.weights = hankel_weights(0, self.wavenumber, distance, np.outer(factor, [1, -1]))


class DcResponse:
    """`resistivity` is the apparent one of each spread, in Ω·m. `thickness` is in m."""

    def __init__(self, spreads: Spreads, resistivity: Floats, thickness: Floats) -> None:
        self._weights = spreads.weights
        own = np.outer(resistivity, np.ones(spreads.wavenumber.size))
        self._stack = Stack(own, 2 * np.outer(thickness, spreads.wavenumber))
        self.resistivity: Floats = self._weights @ self._stack.surface

    def jacobian(self) -> Floats:
        """∂ln ρa / ∂ln ρ, with shape (spreads, layers)."""
        return self._weights @ self._stack.changes(1.0, 0.0).T / self.resistivity[:, None]

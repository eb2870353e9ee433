"""What the TEM and DC responses share: a recursion through layers, and a Hankel transform."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import erfc, loggamma

from geonb.earth.line import Floats

Values = NDArray[Any]  # real or complex
_STEP = 0.16  # between wavenumbers, in natural logarithm
_SPAN = 90.0  # of ln(wavenumber × distance), after which the weights repeat
_TAPER = 0.1  # of the highest frequency that the wavenumbers sample


class Stack:
    """The value at the surface of top = own (below + own tanh(path/2)) / (own + below tanh(…)).

    `own` is (layers, ...) and ends with the half-space. `path`, (layers - 1, ...), is the
    attenuation down through each layer and back, in nepers.
    """

    def __init__(self, own: Values, path: Values) -> None:
        self._own, self._path, self._decay = own, path, np.exp(-path)
        self._tops = own.copy()
        for layer in range(len(path) - 1, -1, -1):
            below, here = self._tops[layer + 1], own[layer]
            total, echo = below + here, (below - here) * self._decay[layer]
            self._tops[layer] = here * (total + echo) / (total - echo)
        self.surface: Values = self._tops[0]

    def changes(self, own_by_log: Values | float, path_by_log: Values | float) -> Values:
        """∂surface / ∂ln ρ of each layer, from ∂ln own / ∂ln ρ and ∂ln path / ∂ln ρ."""
        own, below = self._own[:-1], self._tops[1:]
        gap = below - own
        by_below = self._decay * (2 * own / (below + own - gap * self._decay)) ** 2
        change = self._tops.copy()
        change[:-1] -= by_below * below
        change *= own_by_log
        change[:-1] -= by_below * gap * (below + own) / (2 * own) * self._path * path_by_log
        change[1:] *= np.cumprod(by_below, axis=0)
        return change


def wavenumbers(least: float, most: float) -> Floats:
    """Those in 1/m that `hankel_weights` needs, between two limits."""
    return np.exp(_STEP * np.arange(np.log(least) // _STEP, np.log(most) / _STEP + 1))


def hankel_weights(order: int, wavenumber: Floats, distance: Floats, weight: Floats) -> Floats:
    """What turns f(λ) into Σ weight ∫ f(λ) J(λ distance) dλ, summed over their last axis.

    f is interpolated in ln λ by a tapered sinc, which is integrated exactly through the Mellin
    transform of the Bessel function. So every distance can use the same wavenumbers.
    """
    highest, spacing = np.pi / _STEP, 2 * np.pi / _SPAN
    k = np.arange(0, (1 + 6 * _TAPER) * highest, spacing)
    turn = 2 * loggamma((order + 1 - 1j * k) / 2).imag - k * np.log(2)
    spectrum = np.exp(1j * turn) * erfc((k / highest - 1) / _TAPER) * spacing / (2 * highest)
    spectrum[0] /= 2
    summed = np.einsum(
        "...d,...dk->...k", weight / distance, np.exp(1j * np.log(distance)[..., None] * k)
    )
    return np.asarray((summed * spectrum @ np.exp(1j * np.outer(k, np.log(wavenumber)))).real)

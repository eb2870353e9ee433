"""The decay that follows the switching off of a rectangular loop on a layered earth.

Voltages are -∂Bz/∂t for one ampere, in V/(A·m²): at the loop's centre, or averaged over the loop
if that is also the receiver. Displacement currents are neglected.

`empymod_resistivity` is empymod's (Werthmüller 2017). It has no derivatives, so `TemResponse`
writes out the TE mode's reflection coefficient with its own, and inverts the Laplace transform
along one hyperbola for all the gates (Weideman and Trefethen 2007).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.polynomial.legendre import leggauss
from scipy.constants import mu_0

from geonb.earth.line import Floats
from geonb.errors import GeonbError
from geonb.soundings.layers import Stack, Values, hankel_weights, wavenumbers

_AIR = 2e14  # Ω·m
_OPAQUE = 4.0  # diffusion depths of the last gate, below which no layer is felt
_RESISTIVITIES = (0.1, 3e4)  # Ω·m, for which the wavenumbers suffice
_ANGLE, _NEPERS = 1.0, 17.0  # of the hyperbola, and of its accuracy
_PULSES = 3  # of a periodic current, that are counted


@dataclass(frozen=True)
class Loop:
    width: float  # m
    length: float
    coincident: bool = False

    def elements(self) -> tuple[Floats, Floats]:
        """Distances, and the lengths of wire seen square on from there that add up to the loop."""
        nodes, weights = leggauss(20 if self.coincident else 8)
        share, weights = (nodes + 1) / 2, weights / 2
        distances, lengths = [], []
        for side, across in ((self.width, self.length), (self.length, self.width)):
            if self.coincident:  # each offset along a side counts as often as it occurs
                x, y = np.meshgrid(across * share, side * share)
                wire = 4 * side * np.outer(weights * (1 - share), weights)
            else:
                x, y, wire = np.full_like(share, across / 2), side / 2 * share, 2 * side * weights
            distances.append(np.hypot(x, y).ravel())
            lengths.append((wire * x / np.hypot(x, y)).ravel())
        return np.concatenate(distances), np.concatenate(lengths)


def late_time_resistivity(voltage: Floats, time: Floats, area: Floats) -> Floats:
    """In Ω·m, from V/(A·m²), s and the loop's m². NaN for a voltage that is not positive."""
    voltage = np.where(voltage > 0, voltage, np.nan)
    return np.asarray(mu_0 / (np.pi * time) * (mu_0 * area / (20 * time * voltage)) ** (2 / 3))


class Gates:
    """Each gate's loop, its `time` in s from the end of a linear `ramp`, and its base `frequency`.

    With a frequency in Hz, the current is bipolar and on for half the time. With 0, it has been
    on for ever.
    """

    def __init__(self, loops: list[Loop], time: Floats, ramp: Floats, frequency: Floats) -> None:
        self.time, self.loops = time, list(dict.fromkeys(loops))
        self.loop_of = np.array([self.loops.index(loop) for loop in loops])
        self.area = np.array([loop.width * loop.length for loop in loops])
        # A gate is a weighted sum of the impulse response at these times.
        self.moments, self.shares = _waveform(time, ramp, frequency)
        first, self.last = float(self.moments.min()), float(self.moments.max())
        # The hyperbola is least accurate at its last time, where the decay is also weakest.
        self.laplace, steps = _hyperbola(first, 1.5 * self.last)
        growth = np.exp(self.moments[..., None] * self.laplace)
        self._to_time = np.einsum("gm,gms->gs", self.shares, growth) * steps
        least, most = np.sqrt(mu_0 / np.multiply(_RESISTIVITIES[::-1], [time.max(), first]))
        nearest = min(min(loop.width, loop.length) for loop in self.loops)
        self.wavenumber = wavenumbers(0.03 * least, min(5 * most, 1e3 / nearest))
        weights = [hankel_weights(1, self.wavenumber, *loop.elements()) for loop in self.loops]
        self._to_space = (mu_0 / (4 * np.pi) * self.wavenumber * np.array(weights)).T

    def transformed(self, kernel: Values) -> Floats:
        """From (..., Laplace variables, wavenumbers) to (..., gates)."""
        by_loop = (kernel @ self._to_space)[..., self.loop_of]
        return np.asarray(np.einsum("...sg,gs->...g", by_loop, self._to_time).imag)

    def felt(self, resistivity: Floats, thickness: Floats) -> int:
        """How many layers the last gate reaches."""
        depths = np.cumsum(thickness * np.sqrt(mu_0 / (2 * self.last * resistivity[:-1])))
        return int(np.searchsorted(depths, _OPAQUE)) + 1


class TemResponse:
    """Each gate's `voltage` and late-time apparent `resistivity`. `thickness` is in m."""

    def __init__(self, gates: Gates, resistivity: Floats, thickness: Floats) -> None:
        self._gates, self._layers = gates, resistivity.size
        felt = gates.felt(resistivity, thickness)
        self._induction = mu_0 * gates.laplace[:, None] / resistivity[:felt, None, None]
        self._square = gates.wavenumber**2 + self._induction
        u = np.sqrt(self._square)
        self._stack = Stack(u, 2 * u[:-1] * thickness[: felt - 1, None, None])
        self._sum = gates.wavenumber + self._stack.surface
        self.voltage = gates.transformed((gates.wavenumber - self._stack.surface) / self._sum)
        self.resistivity = late_time_resistivity(self.voltage, gates.time, gates.area)

    def jacobian(self) -> Floats:
        """∂ln ρa / ∂ln ρ, with shape (gates, layers)."""
        u_by_log = -0.5 * self._induction / self._square
        change = self._stack.changes(u_by_log, u_by_log[:-1])
        change *= -2 * self._gates.wavenumber / self._sum**2
        by_log = -2 / 3 * self._gates.transformed(change) / self.voltage
        return np.pad(by_log.T, [(0, 0), (0, self._layers - len(by_log))])


def load_empymod() -> Any:
    try:
        import empymod
    except ImportError as error:
        raise GeonbError(
            "Modelling TEM needs empymod", 'Install it with: pip install "geonb[tem]"'
        ) from error
    return empymod


def empymod_resistivity(gates: Gates, resistivity: Floats, thickness: Floats) -> Floats:
    """The `resistivity` of `TemResponse`, from empymod's field of a short piece of wire."""
    from scipy.interpolate import CubicSpline

    felt, elements = gates.felt(resistivity, thickness), [loop.elements() for loop in gates.loops]
    every = np.concatenate([distance for distance, _ in elements])
    offsets = _spanning(max(every.min(), every.max() / 100), every.max())
    times = _spanning(float(gates.moments.min()), gates.last)
    still = np.zeros(felt + 1)  # no permittivity, and so no waves in the air
    # A point on an interface counts as above it, so both lie just inside the ground.
    field = load_empymod().dipole(
        [0, 0, 1e-6], [offsets, 0 * offsets, 1e-6], np.cumsum([0.0, *thickness[: felt - 1]]),
        [_AIR, *resistivity[:felt]], times, signal=0, ab=62, epermH=still, epermV=still,
        htarg={"dlf": "key_201_2012", "pts_per_dec": -1}, ftarg={"dlf": "key_81_2009"}, verb=0,
    )  # fmt: skip
    # Near the wire, the ground's field grows in proportion to the distance.
    across = CubicSpline(np.log(offsets), -mu_0 * np.asarray(field) / offsets, axis=1)
    decays = [across(np.log(np.fmax(r, offsets[0]))) @ (r * wire) for r, wire in elements]
    levelled = CubicSpline(np.log(times), np.array(decays) * times**1.5, axis=1)
    impulse = levelled(np.log(gates.moments))[gates.loop_of, np.arange(gates.time.size)]
    voltage = (gates.shares * impulse / gates.moments**1.5).sum(axis=1)
    return late_time_resistivity(voltage, gates.time, gates.area)


def _spanning(low: float, high: float) -> Floats:
    return np.geomspace(low / 1.05, high * 1.05, 4 + int(12 * np.log10(high / low)))


def _waveform(time: Floats, ramp: Floats, frequency: Floats) -> tuple[Floats, Floats]:
    """Times and weights, each (gates, any). Earlier switchings count as sudden."""
    nodes, weights = leggauss(6)
    moments = time[:, None] * (1 + ramp / time)[:, None] ** ((nodes + 1) / 2)
    shares = weights * moments / (weights * moments).sum(axis=1, keepdims=True)
    if not frequency.any():
        return moments, shares
    quarter = np.divide(0.25, frequency, out=np.zeros_like(time), where=frequency > 0)
    earlier = np.arange(1, 2 * _PULSES)
    signs = np.outer(frequency > 0, (-1.0) ** ((earlier + 1) // 2))
    before = (time + ramp)[:, None] + np.outer(quarter, earlier)
    return np.hstack([moments, before]), np.hstack([shares, signs])


def _hyperbola(first: float, last: float) -> tuple[Values, Values]:
    """Points s, and weights w with f(t) = Im Σ w F(s) exp(st) between two times."""
    narrow, wide = np.pi - 2 * _ANGLE, 4 * _ANGLE - np.pi
    reach = np.arccosh((narrow * last / first + wide) / (wide * np.sin(_ANGLE)))
    count = int(np.ceil(_NEPERS * reach / (np.pi * narrow)))
    scale, angle = np.pi * wide * count / (last * reach), 1j * np.linspace(0, reach, count + 1)
    steps = 1j * scale * np.cos(angle - _ANGLE) * reach / (count * np.pi)
    steps[0] /= 2
    return scale * (1 + np.sin(angle - _ANGLE)), steps

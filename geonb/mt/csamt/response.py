"""The Cagniard impedance E/H of a grounded wire on a layered earth, at any distance from it.

The wire and the receiver lie on flat ground. The time factor is exp(+iωt), and displacement
currents are neglected, so far from the wire this is the plane wave's impedance.

`wire_impedance` is empymod's (Werthmüller 2017, Geophysics 82(6), WB9-WB19). It has no
derivatives, and differences would cost one response per layer, so `WireResponse` writes out the
two modes' kernels (Ward and Hohmann 1988) with theirs, and transforms them with empymod's filter.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from geonb.errors import GeonbError
from geonb.mt.sites import MU_0, Complex, Floats

_FILTER = "key_101_2009"
_AIR = 2e14  # Ω·m
_OPAQUE = 30.0  # nepers there and back; what lies below such a path is lost in rounding


@dataclass(frozen=True)
class Wire:
    """A straight wire, seen from a receiver at the origin whose electric dipole points along x.

    Its ends are x + iy in m, with y clockwise from x. The magnetic sensor points along y.
    """

    start: complex
    end: complex

    @property
    def length(self) -> float:
        return abs(self.end - self.start)

    @property
    def direction(self) -> complex:
        return (self.end - self.start) / self.length

    @property
    def offset(self) -> float:
        """Distance to its middle."""
        return abs(self.start + self.end) / 2

    @property
    def nearest(self) -> float:
        """Distance to its nearest point."""
        along = np.clip((-self.start / self.direction).real, 0, self.length)
        return float(abs(self.start + along * self.direction))

    def dipoles(self) -> tuple[Complex, Floats]:
        """Gauss points along the wire, more of them the nearer it is, and their weights."""
        nodes, weights = np.polynomial.legendre.leggauss(3 + int(6 * self.length / self.nearest))
        return self.start + (nodes + 1) / 2 * (self.end - self.start), weights


def load_empymod() -> Any:
    try:
        import empymod
    except ImportError as error:
        raise GeonbError(
            "Modelling a transmitter needs empymod", 'Install it with: pip install "geonb[csamt]"'
        ) from error
    return empymod


def wire_impedance(wire: Wire, period: Floats, resistivity: Floats, thickness: Floats) -> Complex:
    """Ex/Hy in Ω at each period (s), over layers in Ω·m from the top, with `thickness` in m."""
    empymod = load_empymod()
    points, weights = wire.dipoles()
    seen = -points / wire.direction  # the receiver from each dipole, with x along the wire
    azimuth = -np.angle(wire.direction, deg=True)
    still = np.zeros(resistivity.size + 1)  # no permittivity, and so no waves in the air

    def field(turn: float, magnetic: bool) -> Complex:
        # A point on an interface counts as above it, so both lie just inside the ground.
        values = empymod.bipole(
            [0, 0, 1e-6, 0, 0], [seen.real, seen.imag, 1e-6, azimuth + turn, 0],
            np.cumsum([0.0, *thickness]), [_AIR, *resistivity], 1 / period, mrec=magnetic,
            epermH=still, epermV=still, htarg={"dlf": "key_201_2009", "pts_per_dec": -1},
            squeeze=False, verb=0,
        )  # fmt: skip
        return np.asarray(values[:, :, 0] @ weights)

    return field(0, False) / field(90, True)


class WireResponse:
    """The `impedance` of `wire_impedance`, with the fields that its derivatives need."""

    def __init__(self, wire: Wire, period: Floats, resistivity: Floats, thickness: Floats) -> None:
        wavenumber, self._along, self._across = _transform(wire)
        self._i_omega_mu = 2j * np.pi * MU_0 / period[:, None]
        self._wavenumber, rho = wavenumber, resistivity[:, None, None]
        induction = self._i_omega_mu / rho
        u = np.sqrt(wavenumber**2 + induction)  # (layers, periods, wavenumbers)
        self._u_by_log = -induction / (2 * u * u)  # ∂ln u / ∂ln ρ
        self._path = 2 * u[:-1] * thickness[:, None, None]
        self._decay = np.zeros_like(self._path)
        np.exp(-self._path, out=self._decay, where=self._path.real < _OPAQUE)
        # The TM mode's impedance, and the TE mode's admittance times iωμ, obey one recursion.
        self._own = np.stack([u * rho, u], axis=1)
        self._tops = np.empty_like(self._own)
        self._tops[-1] = top = self._own[-1]
        tangent = (1 - self._decay) / (1 + self._decay)
        for layer in range(thickness.size - 1, -1, -1):
            own = self._own[layer]
            top = own * (top + own * tangent[layer]) / (own + top * tangent[layer])
            self._tops[layer] = top
        self._te = 1 / (wavenumber + top[1])
        self._electric, self._magnetic = self._fields(top[0], self._te)
        self.impedance: Complex = self._electric / self._magnetic

    def _fields(self, tm: Complex, te: Complex) -> tuple[Complex, Complex]:
        electric = -tm @ self._along - (self._i_omega_mu * te) @ self._across
        return electric, te @ (self._wavenumber * self._across)

    def jacobian(self) -> Complex:
        """∂ln Z / ∂ln ρ, with shape (periods, layers)."""
        change = np.empty_like(self._tops)
        passed = np.ones_like(self._tops[0])  # how the surface follows the top of this layer
        for layer, own in enumerate(self._own):
            u_by_log = self._u_by_log[layer]
            own_by_log = np.stack([1 + u_by_log, u_by_log])
            if layer == len(self._decay):
                change[layer] = passed * own * own_by_log
                break
            below, decay = self._tops[layer + 1], self._decay[layer]
            # A layer's top has own × (1 + echo) / (1 - echo), echo being the decayed reflection.
            inverse_sum = 1 / (below + own)
            echo = (below - own) * inverse_sum * decay
            by_echo = 2 * own / (1 - echo) ** 2
            by_below = by_echo * decay * 2 * own * inverse_sum**2
            by_own = (self._tops[layer] - by_below * below) * own_by_log
            change[layer] = passed * (by_own - by_echo * echo * self._path[layer] * u_by_log)
            passed = passed * by_below
        electric, magnetic = self._fields(change[:, 0], -(self._te**2) * change[:, 1])
        return np.asarray((electric / self._electric - magnetic / self._magnetic).T)


@lru_cache(maxsize=8)
def _transform(wire: Wire) -> tuple[Floats, Floats, Floats]:
    """Wavenumbers, and the weights that turn a kernel on them into the wire's field along x.

    The first weights are for the current along the wave vector (TM), the second for that across
    it (TE). Distances that step as the filter does share their wavenumbers (Anderson 1982).
    """
    from scipy.interpolate import CubicSpline

    hankel = getattr(load_empymod().filters.Hankel(), _FILTER)
    points, weights = wire.dipoles()
    distance, size = np.abs(points), hankel.base.size
    step = np.log(hankel.base[-1] / hankel.base[0]) / (size - 1)
    lags = np.arange(int(np.log(distance.max() / distance.min()) / step) + 6)
    grid = distance.max() * np.exp((2 - lags) * step)
    wavenumber = hankel.base[0] / grid[0] * np.exp(step * np.arange(size + lags.size - 1))
    j0, j1 = np.zeros((2, lags.size, wavenumber.size))
    for lag in lags:  # r² ∫ f λ J0(λr) dλ, and r ∫ f J1(λr) dλ
        j0[lag, lag : lag + size], j1[lag, lag : lag + size] = hankel.j0 * hankel.base, hankel.j1
    blend = CubicSpline(lags, np.eye(lags.size))(np.log(grid[0] / distance) / step)
    blend *= (weights / distance**2)[:, None]
    radial = points.real * (points / wire.direction).real / distance**2
    parallel = wire.direction.real
    mixed = (parallel - 2 * radial) @ blend @ j1
    return wavenumber, radial @ blend @ j0 + mixed, (parallel - radial) @ blend @ j0 - mixed

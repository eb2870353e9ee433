"""The families of random earths on which networks are trained and tested."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from geonb.mt.layered import layered_impedance
from geonb.mt.neural.grid import Grid, depths_of, layer_at
from geonb.mt.sites import MU_0, Complex, Floats

_MOST_LAYERS = 12
_SMOOTH_PER_DECADE = 7  # of period; not the network's own layers
_ROUGH_PER_DECADE = 4
_OVERREACH = 1.0  # decades of period beyond the band in which structure still lies


@dataclass(frozen=True, eq=False)
class Earths:
    log_rho: Floats  # (n, layers), log10 Ω·m, from the top
    interfaces: Floats  # (n, layers - 1), as in `Grid.interfaces`

    def __len__(self) -> int:
        return len(self.log_rho)

    @property
    def depths(self) -> Floats:
        return depths_of(self.log_rho, self.interfaces)

    def at(self, depth: Floats) -> Floats:
        """log10 resistivity at depths in m, (n, k) or (k,)."""
        return np.take_along_axis(self.log_rho, layer_at(self.depths, depth), axis=1)

    def on(self, grid: Grid) -> Floats:
        """log10 resistivity in the middle of each of a network's layers."""
        return np.take_along_axis(self.log_rho, layer_at(self.interfaces, grid.middles), axis=1)

    def log_response(self, period: Floats) -> Complex:
        """ln(Z / √(iωμ)) at periods in s, (n, k) or (k,)."""
        z = layered_impedance(period, 10**self.log_rho, np.diff(self.depths, prepend=0.0))
        return np.asarray(np.log(z / np.sqrt(2j * np.pi * MU_0 / period)))


Span = tuple[float, float]


@dataclass(frozen=True)
class Prior:
    words: str
    resistivity_range: Span  # Ω·m
    maker: Callable[[np.random.Generator, int, Span, Span], Earths]
    unlike: str  # the prior on which a network of this one is also tested

    def draw(self, rng: np.random.Generator, count: int, band: Span) -> Earths:
        low, high = np.log10(self.resistivity_range)
        first, last = np.log10(band)
        return self.maker(rng, count, (first - _OVERREACH, last + _OVERREACH), (low, high))


def _folded(values: Floats, limits: Span) -> Floats:
    """Reflected at the limits, which keeps a uniform distribution uniform."""
    low, width = limits[0], limits[1] - limits[0]
    return np.asarray(low + width - np.abs((values - low) % (2 * width) - width))


def _layered(rng: np.random.Generator, count: int, periods: Span, limits: Span) -> Earths:
    interfaces = rng.uniform(*periods, (count, _MOST_LAYERS - 1))
    real = np.arange(1, _MOST_LAYERS) < rng.integers(2, _MOST_LAYERS + 1, (count, 1))
    order = interfaces.argsort(axis=1)
    jumps = rng.normal(size=interfaces.shape) * np.take_along_axis(real, order, axis=1)
    walk = np.cumsum(np.column_stack([rng.uniform(*limits, count), jumps]), axis=1)
    return Earths(_folded(walk, limits), np.sort(interfaces, axis=1))


def _smooth(rng: np.random.Generator, count: int, periods: Span, limits: Span) -> Earths:
    places = np.arange(*periods, 1 / _SMOOTH_PER_DECADE)
    # Waves of random number and phase sum to a field with a Gaussian correlation.
    waves = 12
    numbers = rng.normal(size=(count, waves, 1)) / rng.uniform(0.5, 2.0, (count, 1, 1))
    angles = numbers * places + rng.uniform(0, 2 * np.pi, (count, waves, 1))
    field = np.sqrt(2 / waves) * np.cos(angles).sum(axis=1) * rng.uniform(0.2, 1.0, (count, 1))
    log_rho = _folded(rng.uniform(*limits, (count, 1)) + field, limits)
    return Earths(log_rho, np.tile(places[1:], (count, 1)))


def _basin(rng: np.random.Generator, count: int, periods: Span, limits: Span) -> Earths:
    cover = _layered(rng, count, periods, (limits[0], 2.0))
    crust = _layered(rng, count, periods, (2.0, limits[1]))
    floor = rng.uniform(periods[0] + 2 * _OVERREACH, periods[1], (count, 1))
    interfaces = np.sort(np.hstack([cover.interfaces, crust.interfaces, floor]), axis=1)
    tops = np.column_stack([np.full(count, -np.inf), interfaces])
    above, below = (
        np.take_along_axis(each.log_rho, layer_at(each.interfaces, tops), axis=1)
        for each in (cover, crust)
    )
    return Earths(np.where(tops < floor, above, below), interfaces)


def _rough(rng: np.random.Generator, count: int, periods: Span, limits: Span) -> Earths:
    layers = round(_ROUGH_PER_DECADE * (periods[1] - periods[0]))
    log_rho = rng.uniform(*limits, (count, 1)) + rng.normal(size=(count, layers + 1))
    return Earths(_folded(log_rho, limits), np.sort(rng.uniform(*periods, (count, layers))))


PRIORS = {
    "layered": Prior(
        "2 to 12 sharp layers, with steps of about a decade", (0.1, 1e5), _layered, "smooth"
    ),
    "smooth": Prior(
        "smooth profiles, varying by 0.2 to 1 decade over factors of 2 to 10 in depth",
        (0.1, 1e5),
        _smooth,
        "layered",
    ),
    "basin": Prior(
        "layered sediments below 100 Ω·m on a layered basement above 100 Ω·m",
        (0.3, 1e4),
        _basin,
        "smooth",
    ),
    # Only for tests: MT cannot resolve these layers, so they show how intervals fail.
    "rough": Prior("many thin, unrelated layers", (0.1, 1e5), _rough, "smooth"),
}

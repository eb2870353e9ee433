"""Random 2D earths of layers, dipping contacts, blocks and smooth fields, with their responses.

Multiplying lengths by k and periods by k² changes no apparent resistivity or phase, and neither
does multiplying resistivities by k and dividing periods by k, but for the factor k. So earths of
one size and level stand for all, provided that their bands differ.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from geonb.earth.mesh import Mesh, growing
from geonb.mt.forward2d.simulation import Simulation
from geonb.mt.invert1d.soundings import Mask
from geonb.mt.sites import MU_0, Complex, Floats

PRIOR = (
    "flat 2D earths within 2.3 decades of any level: up to six undulating layers or a smooth "
    "profile, up to two contacts dipping at 20 to 90°, up to seven blocks, and smooth random fields"
)
MODES = ("te", "tm")
CELL = 100.0  # m
PLACES = CELL * np.arange(85, dtype=np.float64)  # where a station may stand
PERIODS, DECADES = 15, 6.0
_LEVEL = 2.0  # log10 Ω·m
_WIDEST = 2.3  # decades either side of the level
_LEAST_SKIN = (0.02 * CELL, 6 * CELL)  # at the level and the shortest period
_GROWTH, _PADDING_GROWTH = 1.38, 1.7


@dataclass(frozen=True, eq=False)
class Earth:
    mesh: Mesh
    log_rho: Floats  # log10 Ω·m, (layers, columns)
    period: Floats  # s

    def response(self) -> Complex:
        """ln Z as (modes, periods, places), with both phases in the first quadrant."""
        return Simulation(self.mesh, PLACES, self.period, MODES).response(10**self.log_rho)

    def columns(self, position: Floats, depth: Floats | None = None) -> Floats:
        """`log_rho` below each station, from the cells on both its sides: by layer, or `depth`."""
        right = self.mesh.edges.searchsorted(position)
        columns: Floats = (self.log_rho[:, right - 1] + self.log_rho[:, right]).T / 2
        if depth is None:
            return columns
        return np.array([np.interp(np.log(depth), np.log(self.mesh.depth), c) for c in columns])


def random_earth(rng: Generator) -> Earth:
    least = _log_uniform(rng, *_LEAST_SKIN)
    most = least * 10 ** (DECADES / 2)
    padding = growing(_PADDING_GROWTH * CELL, _PADDING_GROWTH, max(3 * most, PLACES[-1]))[1:]
    edges = np.concatenate([-padding[::-1], PLACES, PLACES[-1] + padding])
    mesh = Mesh(edges, growing(min(least / 35, CELL / 4), _GROWTH, 4 * most), 0 * edges)
    seen = (least / 4, most / 2)

    model = _layers(rng, mesh, seen) if rng.random() < 0.8 else _smooth(rng, mesh, 30.0) * 0.7
    for _ in range(rng.choice(3, p=[0.45, 0.35, 0.2])):
        model = np.where(_beyond_contact(rng, mesh, seen), _layers(rng, mesh, seen), model)
    for _ in range(rng.integers(0, 8) * (rng.random() < 0.8)):
        inside = _block(rng, mesh, seen)
        if inside.any():
            contrast = rng.choice([-1, 1], p=[0.6, 0.4]) * rng.uniform(0.4, 2.0)
            model[inside] = model[inside].mean() + contrast
    if rng.random() < 0.7:
        model += rng.uniform(0.05, 0.6) * _smooth(rng, mesh, _log_uniform(rng, 0.7, 6.0))
    shortest = np.pi * MU_0 * least**2 / 10**_LEVEL
    period = shortest * np.logspace(0, DECADES, PERIODS)
    return Earth(mesh, _LEVEL + np.clip(model, -_WIDEST, _WIDEST), period)


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _layers(rng: Generator, mesh: Mesh, seen: tuple[float, float]) -> Floats:
    """Up to six, whose tops undulate over lengths of several times their depth."""
    tops = np.sort([_log_uniform(rng, *seen) for _ in range(rng.integers(0, 6))])
    values = rng.normal(0, rng.uniform(0.4, 1.0), tops.size + 1)
    model, relief = np.full(mesh.shape, values[0]), rng.uniform(0, 0.6)
    for top, value in zip(tops, values[1:], strict=True):
        length = max(top, 2 * CELL) * _log_uniform(rng, 2, 20)
        wave = _correlated(mesh.distance, length) @ rng.normal(size=mesh.shape[1])
        # A cell that the top crosses takes its share of each side.
        below = (mesh.depths[1:, None] - top * np.exp(relief * wave)) / np.diff(mesh.depths)[
            :, None
        ]
        model += np.clip(below, 0, 1) * (value - model)
    return model


def _beyond_contact(rng: Generator, mesh: Mesh, seen: tuple[float, float]) -> Mask:
    """It crops out or is buried, and may lie off the end of the line."""
    top = 0.0 if rng.random() < 0.4 else _log_uniform(rng, *seen)
    base = max(top, CELL) * _log_uniform(rng, 3, 300)
    place = PLACES[-1] * rng.uniform(-0.15, 1.15) + top * rng.normal(0, 0.5)
    depth = mesh.depth[:, None]
    across = mesh.distance - place - (depth - top) * np.tan(np.radians(rng.uniform(-70, 70)))
    return np.asarray((rng.choice([-1, 1]) * across > 0) & (depth > top) & (depth < base))


def _block(rng: Generator, mesh: Mesh, seen: tuple[float, float]) -> Mask:
    """Upright or leaning, and about as large as it is deep, or larger."""
    top = _log_uniform(rng, max(seen[0], CELL / 10), min(seen[1], PLACES[-1]))
    size = max(top, 1.5 * CELL)
    width, height = size * _log_uniform(rng, 1, 10), size * _log_uniform(rng, 0.4, 5)
    depth, lean = mesh.depth[:, None], rng.normal(0, 1) * (rng.random() < 0.4)
    across = mesh.distance - rng.uniform(-size, PLACES[-1] + size) - lean * (depth - top)
    return np.asarray((np.abs(across) < width / 2) & (depth > top) & (depth < top + height))


def _smooth(rng: Generator, mesh: Mesh, stretch: float) -> Floats:
    """Of unit variance, with features `stretch` times as wide as they are deep."""
    noise = _correlated(np.log(mesh.depth), rng.uniform(0.4, 1.3)) @ rng.normal(size=mesh.shape)
    lengths = stretch * np.maximum(mesh.depth, 2 * CELL)
    rows = zip(lengths, noise, strict=True)
    return np.array([_correlated(mesh.distance, length) @ row for length, row in rows])


def _correlated(places: Floats, length: float) -> Floats:
    """The matrix that smooths white noise at `places` over `length`, and keeps its variance."""
    near = np.exp(-np.minimum(0.5 * ((places[:, None] - places) / length) ** 2, 50))
    near *= np.sqrt(np.gradient(places))
    return np.asarray(near / np.linalg.norm(near, axis=1, keepdims=True))

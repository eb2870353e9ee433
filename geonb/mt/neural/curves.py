"""Many soundings in flat arrays, and what a network is shown of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import NDArray

from geonb.mt.neural.grid import PER_DECADE, Grid
from geonb.mt.sites import MU_0, Floats

if TYPE_CHECKING:
    from geonb.mt.invert1d.soundings import Sounding

_ERRORS = (0.01, 1.0)  # relative; beyond these, an error no longer changes a datum's weight
_BEND, _SLOPE = 150.0, 10.0  # weights of the smoothed curve's second and first differences
CHANNELS = 4
TO_LOG10_RHO = 2 / np.log(10)


@dataclass(frozen=True, eq=False)
class Curves:
    """One column per datum, sounding by sounding."""

    count: int
    owner: NDArray[np.intp]  # the sounding's number
    period: Floats  # s
    data: Floats  # (2, data): ln(Z / √(iωμ)), which is ½ ln ρa above phase - 45° in radians
    error: Floats  # (2, data)

    @classmethod
    def of(cls, soundings: Sequence["Sounding"]) -> "Curves":
        """The data that an inversion of `soundings` would fit."""
        sizes = [each.period.size for each in soundings]
        period = np.concatenate([each.period for each in soundings])
        z = np.concatenate([each.z for each in soundings]) / np.sqrt(2j * np.pi * MU_0 / period)
        amplitude = [each.relative_error for each in soundings]
        phase = [s.relative_error if s.phase_error is None else s.phase_error for s in soundings]
        data = np.array([np.log(np.abs(z)), np.angle(z)])
        error = np.array([np.concatenate(amplitude), np.concatenate(phase)])
        whole = cls(len(soundings), np.repeat(np.arange(len(sizes)), sizes), period, data, error)
        return whole.where(np.concatenate([each.used for each in soundings]))

    def where(self, kept: Any) -> "Curves":
        columns = self.owner[kept], self.period[kept], self.data[:, kept], self.error[:, kept]
        return Curves(self.count, *columns)

    def part(self, first: int, last: int) -> "Curves":
        """Soundings `first` up to `last`, numbered from 0."""
        last = min(last, self.count)
        own = self.where(slice(*np.searchsorted(self.owner, [first, last])))
        return Curves(last - first, own.owner - first, own.period, own.data, own.error)

    def total(self, values: Any = None) -> Floats:
        """The sum of `values` in each sounding, or the number of its data."""
        return np.bincount(self.owner, values, self.count).astype(float)

    def mean(self, values: Any) -> Floats:
        """NaN for a sounding without data."""
        counts = self.total()
        return self.total(values) / np.where(counts > 0, counts, np.nan)

    def extremes(self, values: Floats) -> tuple[Floats, Floats]:
        """The least and greatest of `values` in each sounding; NaN without data."""
        low, high = np.full((2, self.count), np.nan)
        np.fmin.at(low, self.owner, values)
        np.fmax.at(high, self.owner, values)
        return low, high

    def within(self, grid: Grid) -> NDArray[np.bool_]:
        """Which data lie in the band, or within half a node of it."""
        low, high = np.array(grid.band) * 10 ** (np.array([-0.5, 0.5]) / PER_DECADE)
        return np.asarray((self.period >= low) & (self.period <= high))


def encode(curves: Curves, grid: Grid) -> tuple[Floats, Floats]:
    """A network's inputs, and the log10 resistivity of each layer that its outputs correct.

    The data are smoothed onto the grid by their errors (Whittaker 1922), which also bridges gaps.
    The inputs are the curve, its slope, the phase, and how much data lie at each node.
    """
    (amplitude, phase), weight = _smoothed(curves.where(curves.within(grid)), grid)
    log_rho, support = TO_LOG10_RHO * amplitude, np.log1p(weight / 100) / 2
    present = np.minimum(2 * support, 1.0)
    level = (log_rho * present).sum(axis=1) / np.maximum(present.sum(axis=1), 1e-9)
    slope = np.gradient(log_rho, axis=1) * PER_DECADE
    channels = [log_rho - level[:, None], 2 * slope, 3 * phase, support, level[:, None] / 2 - 1]
    nearest = np.abs(grid.nodes[:, None] - grid.middles - 0.3).argmin(axis=0)
    return np.hstack(channels), log_rho[:, nearest]


def _smoothed(curves: Curves, grid: Grid) -> tuple[list[Floats], Floats]:
    nodes = grid.nodes.size
    place = np.clip((np.log10(curves.period) - grid.nodes[0]) * PER_DECADE, 0, nodes - 1)
    left = np.minimum(place.astype(int), nodes - 2)
    index, far = curves.owner * nodes + left, place - left
    near, size = 1 - far, curves.count * nodes

    def spread(to_left: Floats, to_right: Floats) -> Floats:
        total = np.bincount(index, to_left, size) + np.bincount(index + 1, to_right, size)
        return np.asarray(total, float)

    # Every sounding's banded system is a block of one long one.
    weight = 2 / (np.clip(curves.error, *_ERRORS) ** 2).sum(axis=0)
    bands = np.tile(_penalty(nodes), curves.count)
    bands[0] += spread(weight * near**2, weight * far**2)
    bands[1] += np.bincount(index, weight * near * far, size)
    pulls = [spread(weight * near * each, weight * far * each) for each in curves.data]
    solved = scipy.linalg.solveh_banded(bands, np.transpose(pulls), lower=True, check_finite=False)
    smooth = [each.reshape(-1, nodes) for each in solved.T]
    return smooth, spread(weight * near, weight * far).reshape(-1, nodes)


def _penalty(nodes: int) -> Floats:
    first, second = (np.diff(np.eye(nodes), order, axis=0) for order in (1, 2))
    matrix = _SLOPE * first.T @ first + _BEND * second.T @ second + 1e-6 * np.eye(nodes)
    return np.array([np.pad(np.diag(matrix, k), (0, k)) for k in range(3)])

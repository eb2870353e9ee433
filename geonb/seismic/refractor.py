"""The refractor that the picks of a whole line suggest, before any tomography."""

from dataclasses import dataclass

import numpy as np

from geonb.earth.line import Floats
from geonb.errors import GeonbError

_LEAST_CONTRAST = 1.3
_CROSSOVERS = np.linspace(0.03, 0.8, 78)  # as quantiles of the offsets
_KNOTS, _PASSES = 9, 4
_LEVEL = 0.3  # a pick's weight is 1; with no reversed shot, this takes the refractor as level


@dataclass(frozen=True, eq=False)
class Refractor:
    """One layer on a faster one. Velocities are in m/s."""

    slow: float
    fast: float
    x: Floats  # m
    delay: Floats  # s, at each x

    @property
    def usual_velocity(self) -> float:
        """That at which a smooth section has it."""
        return float(f"{(self.slow * self.fast) ** 0.5:.2g}")

    @property
    def origin(self) -> str:
        return f"the geometric mean of the picks' {self.slow:.0f} and {self.fast:.0f} m/s"

    def depth(self, x: Floats) -> Floats:
        """In m."""
        return np.asarray(np.interp(x, self.x, self.delay) / np.sqrt(self.slow**-2 - self.fast**-2))


def refractor_of(shot: Floats, receiver: Floats, offset: Floats, time: Floats) -> Refractor:
    """By delay times, from the x of each pick's ends and its offset in m, and its time in s.

    A head wave takes offset / fast, and a delay at each end. One delay for the whole line would
    mistake soil that is thicker in the middle for faster rock.
    """
    offset = np.abs(offset)
    above, below, crossover = _two_slopes(offset, time)
    knots = np.unique(np.quantile(np.union1d(shot, receiver), np.linspace(0, 1, _KNOTS)))
    hats = np.eye(knots.size)
    ends = [np.interp(shot, knots, hat) + np.interp(receiver, knots, hat) for hat in hats]
    design, level = np.column_stack([offset, *ends]), np.diff(np.eye(knots.size + 1)[1:], axis=0)
    head = offset > crossover
    for _ in range(_PASSES):
        _check(above, below)
        rows = np.vstack([design[head], _LEVEL * level])
        solved = np.linalg.lstsq(rows, np.append(time[head], np.zeros(len(level))))[0]
        below, head = solved[0], design @ solved < above * offset
        if offset[~head].any():
            above = offset[~head] @ time[~head] / np.sum(offset[~head] ** 2)
    _check(above, below)
    return Refractor(float(1 / above), float(1 / below), knots, solved[1:])


def _two_slopes(offset: Floats, time: Floats) -> tuple[float, float, float]:
    """The slownesses of the direct wave and of one head wave that fit best, and where they meet."""
    fits = []
    for crossover in np.quantile(offset, _CROSSOVERS):
        legs = np.column_stack([np.minimum(offset, crossover), np.maximum(offset - crossover, 0)])
        slowness = np.linalg.lstsq(legs, time)[0]
        fits.append((float(np.sum((legs @ slowness - time) ** 2)), *slowness, crossover))
    _, above, below, crossover = min(fits)
    return above, below, crossover


def _check(above: float, below: float) -> None:
    if not 0 < _LEAST_CONTRAST * below < above:
        raise GeonbError(
            "The picks show no clear refractor, so no interface can be proposed",
            "Give interface_velocity in m/s, after a look at the workflow refraction's section",
        )

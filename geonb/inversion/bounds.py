"""Bounds on the parameters, kept by solving for unbounded ones that map into them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import expit

from geonb.inversion.problem import Floats, Problem, scaled

_SHARPNESS = 6.0  # half a unit inside a bound, the map differs from the identity by under 1%
_MARGIN = 0.02  # a start this close to a bound would hardly be able to leave it


@dataclass(frozen=True, eq=False)
class Bounds:
    """A map that is the identity well inside `low` to `high`, and levels off at them.

    It is the band-pass transform of Key (2016), written with softplus so that an end can be
    infinite. Each end is one number, or one per parameter.
    """

    low: Floats | float = -np.inf
    high: Floats | float = np.inf

    @classmethod
    def logarithmic(cls, ends: tuple[float | None, float | None] | None) -> "Bounds | None":
        """For parameters that are natural logarithms of a property between `ends`."""
        if ends is None:
            return None
        return cls(np.log(ends[0]) if ends[0] else -np.inf, np.log(ends[1]) if ends[1] else np.inf)

    def of_first(self, count: int, size: int) -> "Bounds":
        """For `size` parameters, of which only the first `count` are bounded."""
        held = np.arange(size) < count
        return Bounds(np.where(held, self.low, -np.inf), np.where(held, self.high, np.inf))

    def bounded(self, free: Floats) -> Floats:
        below, above = _SHARPNESS * (self.low - free), _SHARPNESS * (free - self.high)
        bent = free + (np.logaddexp(0, below) - np.logaddexp(0, above)) / _SHARPNESS
        return np.asarray(np.clip(bent, self.low, self.high))

    def free(self, model: Floats) -> Floats:
        """The reverse of `bounded`, after moving `model` just inside the bounds."""
        margin = np.minimum(_MARGIN, np.subtract(self.high, self.low) / 2)
        model = np.clip(model, self.low + margin, self.high - margin)
        low, high = (np.log1p(-np.exp(-_SHARPNESS * gap)) for gap in self._gaps(model))
        return np.asarray(model + (low - high) / _SHARPNESS)

    def wrap(self, problem: Problem) -> Problem:
        """The same problem in the free parameters, whose roughness then counts."""

        def jacobian(free: Floats) -> Any:
            inside, room = (_SHARPNESS * gap for gap in self._gaps(free))
            return scaled(problem.jacobian(self.bounded(free)), 1.0, expit(inside) - expit(-room))

        return replace(
            problem, response=lambda free: problem.response(self.bounded(free)), jacobian=jacobian
        )

    def _gaps(self, values: Floats) -> tuple[Floats, Floats]:
        return values - self.low, self.high - values

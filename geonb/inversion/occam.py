"""Occam's inversion (Constable, Parker and Constable 1987): the smoothest model that fits.

The weight is chosen on the linearised problem, where trying one costs no forward response,
and the true response then accepts or damps the step. Nothing is left to chance or timed, and the
weight is interpolated, not picked from a list, so results vary smoothly with the data.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, diags_array

from geonb.inversion.banded import banded_step
from geonb.inversion.bounds import Bounds
from geonb.inversion.problem import (
    Floats,
    InversionError,
    Iteration,
    Problem,
    Solution,
    Stop,
    scaled,
)
from geonb.inversion.reweighting import datum_weights
from geonb.inversion.step import ModelSpaceStep
from geonb.inversion.subspace import Subspaces

_AIM = 0.997  # of the target RMS, so that the iterations land below the target and not on it
_CLOSE = 0.99  # an RMS from this share of the target up to the target has arrived
_LOWEST_AIM, _LOWEST_KINKED_AIM = 0.95, 0.75  # of the target
_NUDGE = 0.02  # of the aim
_REMAINDER = 0.1  # share of the removable misfit that one iteration leaves for the next
_LEAST_WEIGHT = 0.01  # times χ², so that data which cannot be fitted cannot force roughness
_MOST_WEIGHT = 1e6  # times the step's balance: the model is then as smooth as it can be
_TRIALS = 10
_LADDER = np.linspace(0.0, 1.0, 100)


@dataclass(frozen=True)
class Patience:
    """When further iterations are no longer worth their cost."""

    stall: float  # relative fall in RMS per iteration that no longer counts as progress
    settled: float  # relative change of roughness, or largest change of a parameter
    allowance: float  # RMS, relative to the least, that buys smoothness if the target is too low
    kinked: bool = False  # whether the response has kinks, so that every step falls short


THOROUGH = Patience(0.005, 0.01, 1.05)
BRISK = Patience(0.02, 0.03, 1.1)  # for iterations that take seconds


@dataclass(frozen=True, eq=False)
class _State:
    model: Floats
    predicted: Floats
    residual: Floats
    jumps: Floats
    trust: Floats | float  # the roots of the weights of the data, whose mean is 1
    stiffness: Floats | float  # and of the weights of the jumps
    weight: float

    @cached_property
    def rms(self) -> float:
        return float(np.sqrt(_squared(self.trust * self.residual) / self.residual.size))

    @cached_property
    def roughness(self) -> float:
        return _squared(self.stiffness * self.jumps)

    def objective(self, weight: float, by: "_State") -> float:
        """With the weights of `by`, since a step is judged by those that made it."""
        return _squared(by.trust * self.residual) + weight * _squared(by.stiffness * self.jumps)


def _squared(values: Floats) -> float:
    return float(values @ values)


def solve(
    problem: Problem,
    start: Floats,
    *,
    target_rms: float = 1.0,
    max_iterations: int = 30,
    weight: float | None = None,
    bounds: Bounds | None = None,
    patience: Patience = THOROUGH,
    progress: Callable[[Iteration], None] | None = None,
) -> Solution:
    """The smoothest model with an RMS misfit of `target_rms` or just below.

    If the target is out of reach, the result is the smoothest model within the allowance of the
    least RMS found. A given `weight` replaces the search, and the target then only decides
    `fitted`. `progress` is called after each iteration.
    """
    if not (target_rms > 0 and max_iterations >= 1 and (weight is None or 0 < weight < np.inf)):
        raise ValueError("The target, the iteration limit and any weight must be positive.")
    if bounds:
        problem, start = bounds.wrap(problem), bounds.free(start)
    search = _Search(problem, start, max_iterations, patience, progress)
    if weight is not None:
        stop, best = search.settle(weight), search.states[-1]
    else:
        stop, limit = search.approach(target_rms), target_rms
        if stop == "out_of_reach":
            limit = patience.allowance * search.least_rms
            search.approach(limit)
        best = search.smoothest_within(limit)
        if stop == "out_of_reach" and search.least_rms <= target_rms:
            stop, best = "target", search.smoothest_within(target_rms)
    fitted = best.rms <= target_rms
    history = tuple(search.history)
    model = bounds.bounded(best.model) if bounds else best.model
    return Solution(model, best.predicted, best.rms, best.weight, fitted, stop, history)


class _Search:
    """The models visited so far, and the ways to go on from the last."""

    def __init__(
        self,
        problem: Problem,
        start: Floats,
        max_iterations: int,
        patience: Patience,
        progress: Callable[[Iteration], None] | None,
    ) -> None:
        self.problem, self.max_iterations, self.progress = problem, max_iterations, progress
        self.stall, self.settled, self.damping = patience.stall, patience.settled, 0.0
        self.patience = patience
        self._penalty: Floats | None = None
        self._subspaces: Subspaces | None = None
        first = self._evaluate(np.asarray(start, dtype=float), np.nan)
        if not np.isfinite(first.rms):
            raise InversionError("The starting model has no finite response", "Choose another")
        self.states = [first]
        self.history = [Iteration(0, first.rms, first.roughness, np.nan)]

    @property
    def least_rms(self) -> float:
        return min(state.rms for state in self.states)

    def smoothest_within(self, limit: float) -> _State:
        """The smoothest model visited whose RMS is within `limit`, or else the best fitting."""
        within = [state for state in self.states if state.rms <= limit]
        if not within:
            return min(self.states, key=lambda state: state.rms)
        # Roughness at rounding level must not decide between two flat models.
        return min(within, key=lambda state: (round(state.roughness, 6), state.rms))

    def approach(self, target: float) -> Stop:
        """Iterate towards the smoothest model at `target`."""
        stalls, aim = 0, target
        while len(self.states) <= self.max_iterations:
            old, step = self.states[-1], self._linearise()
            weight, flat = _choose_weight(
                step, old.rms**2, (_AIM * aim) ** 2, self.problem.most_weight
            )
            new = self._advance(step, weight)
            if new is None:
                if self.least_rms > target:
                    return "out_of_reach"
                return "smoothest" if flat else "target"
            if new.rms <= target:
                if flat and np.abs(new.model - old.model).max() < self.settled:
                    return "smoothest"
                steady = abs(new.roughness - old.roughness) <= self.settled * old.roughness
                close = (1 - _NUDGE) * target if self.patience.kinked else _CLOSE * aim
                if steady and new.rms >= close:
                    return "target"
            # Slow progress is still progress when a few more such steps would arrive.
            gain = old.rms - new.rms
            stalled = gain < self.stall * old.rms and 5 * gain < new.rms - target
            stalls = stalls + 1 if stalled else 0
            promised = step.chi2(np.array([weight]))[0] <= aim**2
            if self.patience.kinked and promised:
                # The aim follows how far short the steps fall, a little at a time.
                if gain < abs(new.rms - target) or new.rms < target:
                    aim *= float(np.clip(_AIM * target / new.rms, 1 - _NUDGE, 1 + _NUDGE))
                    aim = min(aim, target)
                if aim < _LOWEST_KINKED_AIM * target and self.least_rms > target:
                    return "out_of_reach"
            elif stalls >= 2 and self.least_rms > target:
                # Steps that promise the target, and keep landing just above it, must aim lower.
                aim *= _AIM * target / new.rms
                if not promised or aim < _LOWEST_AIM * target:
                    return "out_of_reach"
        return "iteration_limit"

    def settle(self, weight: float) -> Stop:
        """Iterate towards the minimum at one weight."""
        while len(self.states) <= self.max_iterations:
            old = self.states[-1]
            new = self._advance(self._linearise(), weight)
            enough = (1 - self.settled**2) * old.objective(weight, old)
            if new is None or new.objective(weight, old) > enough:
                return "settled"
        return "iteration_limit"

    def _linearise(self) -> ModelSpaceStep:
        state, problem = self.states[-1], self.problem
        jacobian = scaled(problem.jacobian(state.model), state.trust / problem.error)
        residual = state.trust * state.residual
        if problem.stiffness:
            stiff = csr_array(diags_array(np.asarray(state.stiffness)) @ problem.roughness)
            problem, self._penalty, self._subspaces = replace(problem, roughness=stiff), None, None
        if isinstance(jacobian, np.ndarray):
            self._penalty = problem.penalty if self._penalty is None else self._penalty
            return ModelSpaceStep(jacobian, residual, self._penalty, state.model)
        if problem.banded:
            roughness = csr_array(problem.roughness)
            return banded_step(jacobian, residual, roughness, state.model, state.weight)
        if self._subspaces is None:
            self._subspaces = Subspaces(problem.roughness, problem.data.size, problem.resolved)
        return self._subspaces.step(jacobian, residual, state.model)

    def _advance(self, step: ModelSpaceStep, weight: float) -> _State | None:
        """Take the least damped step that lowers the objective; None if there is none."""
        old = self.states[-1]
        if np.isnan(old.weight):
            # If no step improves on the start, it is the solution at this weight.
            self.states[0] = replace(old, weight=weight)
        if self.patience.kinked:  # a full step mostly crosses a kink, and is then thrown away
            self.damping = max(self.damping, weight)
        before = old.objective(weight, old)
        for trial in range(_TRIALS):
            change = step.change(weight, self.damping)
            size = float(np.abs(change).max())
            if size < 1e-6:
                return None
            # Damping cannot shorten a step that has no roughness, so later trials also halve.
            length = min(1.0, self.problem.max_step / size) * 0.5 ** max(trial - 2, 0)
            new = self._evaluate(old.model + length * change, weight)
            gain = before - new.objective(weight, old)
            promised = step.gain(weight, self.damping, length)
            if gain > 0.6 * promised:
                self.damping = self.damping / 4 if self.damping > weight / 2 else 0.0
            elif not gain > 0.25 * promised:
                self.damping = 4 * self.damping + weight
            if gain > 0.05 * promised:
                self._record(new)
                return new
        return None

    def _evaluate(self, model: Floats, weight: float) -> _State:
        predicted = self.problem.response(model)
        residual = (self.problem.data - predicted) / self.problem.error
        jumps = self.problem.roughness @ model
        trust = datum_weights(residual) if self.problem.robust else 1.0
        stiffness = self.problem.stiffness(jumps) if self.problem.stiffness else 1.0
        trust = trust / np.mean(trust)
        return _State(model, predicted, residual, jumps, trust**0.5, stiffness**0.5, weight)

    def _record(self, state: _State) -> None:
        self.history.append(Iteration(len(self.states), state.rms, state.roughness, state.weight))
        self.states.append(state)
        if self.progress:
            self.progress(self.history[-1])


def _choose_weight(
    step: ModelSpaceStep, chi2: float, aim: float, limit: float
) -> tuple[float, bool]:
    """The largest weight that meets this iteration's goal, and whether it is the largest of all."""
    least = np.log(_LEAST_WEIGHT * max(chi2, aim))
    most = max(np.log(min(_MOST_WEIGHT * step.balance, limit)), least + 1)
    logs = least + _LADDER * (most - least)
    # Misfit rises with the weight; the running maximum only irons out rounding.
    curve = np.maximum.accumulate(step.chi2(np.exp(logs)))
    goal = max(aim, curve[0] + _REMAINDER * (chi2 - curve[0]))
    return float(np.exp(np.interp(goal, curve, logs))), bool(curve[-1] <= aim)

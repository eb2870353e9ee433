"""A solution followed to other smoothing weights, so that any of them can be shown at once."""

from collections.abc import Callable

import numpy as np

from geonb.inversion.linearised import Linearised
from geonb.inversion.problem import Floats, Problem
from geonb.inversion.reweighting import frozen

REACH = 2.0  # decades of weight, each way
_LADDER = np.linspace(-REACH, REACH, 41)
_ANCHORS = (0.5, 1.0)  # decades, each way
_MOST_STEPS, _SETTLED = 3, 0.02  # the RMS change of the parameters in a step
_HALVINGS = 4


def relinearised(problem: Problem, linear: Linearised, weight: float) -> Linearised:
    """About the model that `linear` predicts for `weight`, or nearer if that overshoots."""
    plain, residual = frozen(problem, linear.model, problem.residual(linear.model))

    def objective(model: Floats, residual: Floats) -> float:
        return float(residual @ residual + weight * np.sum((plain.roughness @ model) ** 2))

    before, change = objective(linear.model, residual), linear.model_at(weight) - linear.model
    for _ in range(_HALVINGS):
        model, change = linear.model + change, change / 2
        misfit = problem.residual(model)
        if objective(model, misfit * problem.error / plain.error) < before:
            plain, residual = frozen(problem, model, misfit)
            return Linearised(plain, model, residual)
    return linear


class SmoothingPath:
    """Models by decades of weight from that of a solution.

    One linearisation drifts as the model changes. So `follow` adds others, at up to ten times and
    a tenth of the weight, and `at` then blends the nearest two.
    """

    def __init__(self, linear: Linearised, weight: float, misfit_scale: float = 1.0) -> None:
        """`linear` has the problem's errors, widened by the root of `misfit_scale`."""
        self._tables = {0.0: _table(linear, weight)}
        self._tables[0.0][:, -1] *= misfit_scale
        self.followed = False

    def follow(self, problem: Problem, model: Floats, weight: float) -> None:
        """`model` solves `problem` at `weight`. Another thread may call `at` meanwhile."""
        plain, residual = frozen(problem, model, problem.residual(model))
        first, tables = Linearised(plain, model, residual), dict(self._tables)
        for way in (-1, 1):
            linear = first
            for decades in way * np.array(_ANCHORS):
                linear = _settled(problem, linear, weight * 10**decades)
                tables[float(decades)] = _table(linear, weight)
        self._tables, self.followed = tables, True

    def follow_solver(
        self, problem: Problem, model: Floats, weight: float, solver: Callable[[float], Floats]
    ) -> None:
        """As `follow`, through the models that `solver` gives for the anchors' weights.

        This is for a response with kinks, where a solution depends on the way to it.
        """
        tables = {}
        for decades in (0.0, *_ANCHORS, *(-each for each in _ANCHORS)):
            anchor = solver(weight * 10**decades) if decades else model
            plain, residual = frozen(problem, anchor, problem.residual(anchor))
            table = _table(Linearised(plain, anchor, residual), weight)
            exact = np.append(anchor, np.mean(residual**2))
            tables[decades] = table + exact - _shares(decades, _LADDER) @ table
        self._tables, self.followed = tables, True

    def at(self, decades: float) -> tuple[Floats, float]:
        """The model, and its mean squared residual."""
        anchors, tables = zip(*sorted(self._tables.items()), strict=True)
        rungs = _shares(decades, _LADDER)
        row = _shares(decades, np.array(anchors)) @ [rungs @ table for table in tables]
        return row[:-1], max(float(row[-1]), 0.0)


def _settled(problem: Problem, linear: Linearised, weight: float) -> Linearised:
    for _ in range(_MOST_STEPS):
        before, linear = linear, relinearised(problem, linear, weight)
        step = linear.model_at(weight) - linear.model
        if linear is before or np.sqrt(np.mean(step**2)) < _SETTLED:
            break
    return linear


def _table(linear: Linearised, weight: float) -> Floats:
    weights = weight * 10**_LADDER
    return np.column_stack([[linear.model_at(each) for each in weights], linear.chi2(weights)])


def _shares(place: float, nodes: Floats) -> Floats:
    """Of each node, in a linear interpolation."""
    return np.array([np.interp(place, nodes, row) for row in np.eye(nodes.size)])

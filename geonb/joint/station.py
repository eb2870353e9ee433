"""One layered earth and one static shift, fitted to an MT curve and the soundings beside it.

The parameters are the layers' natural log resistivities, and last the log of the factor by which
MT's apparent resistivity is too high. That one costs no roughness, so the smoothest model that
fits would spend it on smoothness, and bias it. It is therefore solved for with layers that may be
as rough as real ground, and then held while they are smoothed.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from geonb.earth.line import Floats
from geonb.inversion.appraisal import depth_of_investigation, resolution
from geonb.inversion.bounds import Bounds
from geonb.inversion.occam import solve
from geonb.inversion.problem import InversionError, Problem, Solution
from geonb.mt.invert1d.soundings import Sounding, as_data
from geonb.mt.invert1d.station import sounding_problem
from geonb.mt.layered import layered_impedance
from geonb.mt.sites import MU_0
from geonb.soundings.problem import Anchor

_MAX_STEP = np.log(10.0)
_AGREEMENT = 0.5  # errors by which the iterations' TEM response may differ from empymod's
_GROUND_WEIGHT = 1.0  # of roughness: neighbouring layers of real ground may differ by a factor e
_ROUGHER_WEIGHT = _GROUND_WEIGHT / 4  # or by twice as much
_ROUNDS, _SLACK = 4, 1.1


@dataclass(frozen=True)
class Controls:
    target_rms: float = 1.0
    max_iterations: int = 30
    smoothing: float | None = None
    start_resistivity: float | None = None  # Ω·m
    bounds: tuple[float | None, float | None] | None = None


@dataclass(frozen=True, eq=False)
class JointModel:
    solution: Solution
    factor_error: float  # the standard error of the factor's natural logarithm
    settled: bool  # whether the factor was found within the iteration limit
    predicted: Floats  # (2, periods): the MT curve with its shift, at the rejected periods too
    anchored: list[Floats]  # the response at each anchor's used data
    rms: list[float]  # of MT, and then of each anchor
    limits: list[float]  # that those may reach by chance
    mt_top: float  # m, the least depth that MT sees
    reaches: list[float]  # m, the depth of investigation of each anchor
    depth_of_investigation: float
    resolution: Floats

    @property
    def resistivity(self) -> Floats:
        return np.exp(self.solution.model[:-1])

    @property
    def factor(self) -> float:
        return float(np.exp(self.solution.model[-1]))

    @property
    def fitted(self) -> bool:
        """Whether each data set is."""
        return bool(np.all(np.less_equal(self.rms, self.limits)))

    @property
    def overlaps(self) -> bool:
        return max(self.reaches) >= self.mt_top


def joint_problem(parts: Sequence[Problem]) -> Problem:
    """The first part is MT's, with its resistivities before its phases."""
    data, error = (np.concatenate([getattr(p, name) for p in parts]) for name in ("data", "error"))
    shifted = (np.arange(data.size) < parts[0].data.size // 2) / np.log(10)

    def response(model: Floats) -> Floats:
        level = np.concatenate([part.response(model[:-1]) for part in parts])
        return np.asarray(level + model[-1] * shifted)

    def jacobian(model: Floats) -> Floats:
        return np.column_stack([np.vstack([part.jacobian(model[:-1]) for part in parts]), shifted])

    roughness = np.pad(np.asarray(parts[0].roughness), [(0, 0), (0, 1)])
    return Problem(response, jacobian, data, error, roughness, _MAX_STEP)


def invert_jointly(
    curve: Sounding, anchors: Sequence[Anchor], depths: Floats, controls: Controls
) -> JointModel | str:
    """The station's model, with interfaces at `depths` in m, or the reason why it has none."""
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise", under="ignore"):
            parts = [sounding_problem(curve, depths), *(each.problem(depths) for each in anchors)]
            rough = _rough(parts, _start(curve, anchors, depths, controls), controls)
            solution = _smoothed(parts, rough, controls)
            model = _appraised(curve, anchors, depths, parts, rough, solution, controls.target_rms)
            if isinstance(model, str) or all(each.method != "dc" for each in anchors):
                return model
            hidden = _thin_layer_error(parts, rough, controls)
            return replace(model, factor_error=float(np.hypot(model.factor_error, hidden)))
    except (InversionError, FloatingPointError, np.linalg.LinAlgError) as error:
        cause = error.cause if isinstance(error, InversionError) else str(error)
        return f"the arithmetic broke down ({cause[:1].lower()}{cause[1:]})"


def _start(
    curve: Sounding, anchors: Sequence[Anchor], depths: Floats, controls: Controls
) -> Floats:
    usual = np.median(np.concatenate([each.used["resistivity"] for each in anchors]))
    return np.append(np.full(depths.size + 1, np.log(controls.start_resistivity or usual)), 0.0)


def _rough(
    parts: list[Problem], start: Floats, controls: Controls, weight: float = _GROUND_WEIGHT
) -> Solution:
    """The layers and the shift together."""
    if bounds := Bounds.logarithmic(controls.bounds):
        is_layer = np.arange(start.size) < start.size - 1
        bounds = Bounds(
            np.where(is_layer, bounds.low, -np.inf), np.where(is_layer, bounds.high, np.inf)
        )
    return solve(
        joint_problem(parts), start, weight=weight, bounds=bounds,
        max_iterations=controls.max_iterations,
    )  # fmt: skip


def _smoothed(parts: list[Problem], rough: Solution, controls: Controls) -> Solution:
    """If one data set hides a misfit behind the others, the aim of the whole is lowered."""
    free, start, shift = joint_problem(parts), rough.model[:-1], rough.model[-1]
    held = replace(
        free,
        response=lambda layers: free.response(np.append(layers, shift)),
        jacobian=lambda layers: free.jacobian(np.append(layers, shift))[:, :-1],
        roughness=parts[0].roughness,
    )
    target = controls.target_rms
    # A data set whose scatter happens to be large is asked for no more than it can give.
    goals = np.clip(_SLACK * _each_rms(parts, rough.predicted), target, _limits(parts, target))
    for _ in range(_ROUNDS):
        solution = solve(
            held, start, target_rms=target, max_iterations=controls.max_iterations,
            weight=controls.smoothing, bounds=Bounds.logarithmic(controls.bounds),
        )  # fmt: skip
        rms = _each_rms(parts, solution.predicted)
        if controls.smoothing or not solution.fitted or (rms <= goals).all():
            break
        start, target = solution.model, 0.98 * solution.rms * float((goals / rms).min())
    return replace(solution, model=np.append(solution.model, shift))


def _limits(parts: Sequence[Problem], target_rms: float) -> Floats:
    """Two standard deviations above the target, for data that scatter as their errors say."""
    return target_rms * (1 + 2 / np.sqrt([2 * part.data.size for part in parts]))


def _split(parts: Sequence[Problem], rows: Floats) -> list[Floats]:
    return np.split(rows, np.cumsum([part.data.size for part in parts])[:-1])


def _each_rms(parts: Sequence[Problem], predicted: Floats) -> Floats:
    pairs = zip(parts, _split(parts, predicted), strict=True)
    return np.sqrt([np.mean(((part.data - own) / part.error) ** 2) for part, own in pairs])


def _factor_error(parts: Sequence[Problem], rough: Solution) -> float:
    """Linearised, with the errors of a data set that is not fitted raised to its misfit."""
    problem, rms = joint_problem(parts), _each_rms(parts, rough.predicted)
    error = problem.error * np.repeat(np.fmax(rms, 1.0), [part.data.size for part in parts])
    weighted = problem.jacobian(rough.model) / error[:, None]
    precision = weighted.T @ weighted + _GROUND_WEIGHT * problem.penalty
    return float(np.sqrt(np.linalg.inv(precision)[-1, -1]))


def _thin_layer_error(parts: list[Problem], rough: Solution, controls: Controls) -> float:
    """How far the log factor moves if the ground may be twice as rough.

    DC also drives current across the layers, so those too thin to resolve make it read higher than
    MT, as a shift would. That goes as the square of their contrast, which no linearisation sees.
    """
    return float(abs(_rough(parts, rough.model, controls, _ROUGHER_WEIGHT).model - rough.model)[-1])


def _appraised(
    curve: Sounding,
    anchors: Sequence[Anchor],
    depths: Floats,
    parts: list[Problem],
    rough: Solution,
    solution: Solution,
    target_rms: float,
) -> JointModel | str:
    layers, shift, tops = solution.model[:-1], solution.model[-1], np.append(0.0, depths)
    own = _split(parts, solution.predicted)
    anchored = [anchor.confirmed(layers, depths) for anchor in anchors]
    for part, fast, confirmed in zip(parts[1:], own[1:], anchored, strict=True):
        if not (np.abs(fast - confirmed) <= _AGREEMENT * part.error).all():
            return "its model has contrasts too great for the decay to be computed accurately"
    rms, problem = _each_rms(parts, np.concatenate([own[0], *anchored])), joint_problem(parts)
    weighted = problem.jacobian(solution.model) / problem.error[:, None]
    # Data that scatter beyond their errors see less than those errors promise.
    trusted = [
        rows / max(each, 1.0) for rows, each in zip(_split(parts, weighted), rms, strict=True)
    ]
    z = layered_impedance(curve.period, np.exp(layers), np.diff(tops))
    # The depth of Niblett and Bostick, at which a period's response is centred.
    centres = np.abs(z) * curve.period / (2 * np.pi * MU_0)
    return JointModel(
        solution,
        _factor_error(parts, rough),
        not rough.still_improving,
        as_data(curve.period, z * np.exp(shift / 2)),
        anchored,
        rms.tolist(),
        _limits(parts, target_rms).tolist(),
        float(centres[curve.used].min()),
        [depth_of_investigation(rows[:, :-1], tops) for rows in trusted[1:]],
        depth_of_investigation(np.vstack(trusted)[:, :-1], tops),
        resolution(weighted[:, :-1], parts[0].penalty, solution.weight),
    )

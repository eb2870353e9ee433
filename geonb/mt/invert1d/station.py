"""The inversion of one sounding. The parameters are the layers' natural log resistivities."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from geonb.inversion.appraisal import depth_of_investigation, resolution
from geonb.inversion.occam import solve
from geonb.inversion.problem import InversionError, Problem, Solution
from geonb.mt.invert1d.soundings import Sounding, as_data
from geonb.mt.layered import LayeredResponse, layered_impedance
from geonb.mt.sites import Floats

_MAX_STEP = np.log(30.0)


@dataclass(frozen=True, eq=False)
class StationModel:
    """A station's solution and its appraisal."""

    solution: Solution
    predicted: Floats  # (2, periods), at the rejected periods too
    depth_of_investigation: float  # m
    resolution: Floats  # (layers,)


def sounding_problem(sounding: Sounding, depths: Floats) -> Problem:
    """The used data of `sounding`, resistivities before phases, over interfaces at `depths`."""
    used, thickness = sounding.used, np.diff(depths, prepend=0.0)
    period = sounding.period[used]

    # The solver asks for the Jacobian of the model whose response it has just accepted.
    @lru_cache(maxsize=1)
    def fields(model: bytes) -> LayeredResponse:
        return LayeredResponse(period, np.exp(np.frombuffer(model)), thickness)

    def response(model: Floats) -> Floats:
        return as_data(period, fields(model.tobytes()).impedance).ravel()

    def jacobian(model: Floats) -> Floats:
        by_log = fields(model.tobytes()).jacobian()
        return np.concatenate([2 / np.log(10) * by_log.real, 180 / np.pi * by_log.imag])

    data, error = sounding.observed[:, used].ravel(), sounding.error[:, used].ravel()
    differences = np.diff(np.eye(depths.size + 1), axis=0)
    return Problem(response, jacobian, data, error, differences, _MAX_STEP)


def invert_station(
    sounding: Sounding,
    *,
    depths: Floats,
    target_rms: float,
    max_iterations: int,
    smoothing: float | None,
    start_resistivity: float | None,
) -> StationModel | str:
    """The station's model, or the reason why it has none."""
    if not sounding.invertible:
        return sounding.problem
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise", under="ignore"):
            problem = sounding_problem(sounding, depths)
            rho = start_resistivity or 10 ** np.median(sounding.observed[0, sounding.used])
            solution = solve(
                problem,
                np.full(depths.size + 1, np.log(rho)),
                target_rms=target_rms,
                max_iterations=max_iterations,
                weight=smoothing,
            )
            return _appraise(sounding, depths, problem, solution)
    except (InversionError, FloatingPointError, np.linalg.LinAlgError) as error:
        cause = error.cause if isinstance(error, InversionError) else str(error)
        return f"the arithmetic broke down ({cause[:1].lower()}{cause[1:]})"


def _appraise(
    sounding: Sounding, depths: Floats, problem: Problem, solution: Solution
) -> StationModel:
    tops, used = np.concatenate([[0.0], depths]), sounding.used
    predicted = np.empty((2, used.size))
    predicted[:, used] = solution.predicted.reshape(2, -1)
    if (rejected := sounding.period[~used]).size:
        z = layered_impedance(rejected, np.exp(solution.model), np.diff(tops))
        predicted[:, ~used] = as_data(rejected, z)
    weighted = problem.jacobian(solution.model) / problem.error[:, None]
    # Data that scatter beyond their errors see less deep than those errors promise.
    trusted = weighted / max(solution.rms, 1.0)
    return StationModel(
        solution,
        predicted,
        depth_of_investigation(trusted, tops),
        resolution(weighted, problem.penalty, solution.weight),
    )

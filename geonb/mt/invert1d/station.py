"""The inversion of one sounding. The parameters are the layers' natural log resistivities."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from geonb.inversion.appraisal import depth_of_investigation, resolution
from geonb.inversion.bounds import Bounds
from geonb.inversion.occam import BRISK, THOROUGH, solve
from geonb.inversion.problem import InversionError, Problem, Solution
from geonb.mt.csamt.response import WireResponse, wire_impedance
from geonb.mt.invert1d.soundings import Sounding, as_data
from geonb.mt.layered import LayeredResponse, layered_impedance
from geonb.mt.sites import Floats

_MAX_STEP = np.log(30.0)
_AGREEMENT = 0.5  # errors by which the iterations' response to a wire may differ from empymod's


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
    def fields(model: bytes) -> LayeredResponse | WireResponse:
        earth = period, np.exp(np.frombuffer(model)), thickness
        return WireResponse(sounding.wire, *earth) if sounding.wire else LayeredResponse(*earth)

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
    start: Floats | None = None,
    bounds: tuple[float | None, float | None] | None = None,
) -> StationModel | str:
    """The station's model, or the reason why it has none.

    `start` is each layer's starting resistivity, NaN where the half-space's is to be taken.
    """
    if not sounding.invertible:
        return sounding.problem
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise", under="ignore"):
            problem = sounding_problem(sounding, depths)
            rho = start_resistivity or _usual_resistivity(sounding)
            first = np.full(depths.size + 1, np.nan) if start is None else start
            solution = solve(
                problem,
                np.log(np.where(np.isnan(first), rho, first)),
                target_rms=target_rms,
                max_iterations=max_iterations,
                weight=smoothing,
                bounds=Bounds.logarithmic(bounds),
                patience=BRISK if sounding.wire else THOROUGH,
            )
            result = appraised(sounding, depths, problem, solution)
        return _by_empymod(sounding, depths, result, target_rms) if sounding.wire else result
    except (InversionError, FloatingPointError, np.linalg.LinAlgError) as error:
        cause = error.cause if isinstance(error, InversionError) else str(error)
        return f"the arithmetic broke down ({cause[:1].lower()}{cause[1:]})"


def _usual_resistivity(sounding: Sounding) -> float:
    log_rho = sounding.observed[0, sounding.used]
    # A wire's near field raises the longer periods by decades.
    return float(10 ** np.median(log_rho[: log_rho.size // 3 + 1] if sounding.wire else log_rho))


def _by_empymod(
    sounding: Sounding, depths: Floats, result: StationModel, target_rms: float
) -> StationModel | str:
    """The result with empymod's response to its model, which is the one that is reported."""
    assert sounding.wire
    earth, used = (np.exp(result.solution.model), np.diff(depths, prepend=0.0)), sounding.used
    predicted = as_data(sounding.period, wire_impedance(sounding.wire, sounding.period, *earth))
    if not (np.abs(predicted - result.predicted) <= _AGREEMENT * sounding.error)[:, used].all():
        return "its model has contrasts too great for the wire's field to be computed accurately"
    rms = float(np.sqrt((((sounding.observed - predicted) / sounding.error)[:, used] ** 2).mean()))
    solution = replace(
        result.solution, predicted=predicted[:, used].ravel(), rms=rms, fitted=rms <= target_rms
    )
    return replace(result, solution=solution, predicted=predicted)


def appraised(
    sounding: Sounding, depths: Floats, problem: Problem, solution: Solution
) -> StationModel:
    tops, used = np.concatenate([[0.0], depths]), sounding.used
    predicted = np.empty((2, used.size))
    predicted[:, used] = solution.predicted.reshape(2, -1)
    if (rejected := sounding.period[~used]).size:  # a wire's are replaced by empymod's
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

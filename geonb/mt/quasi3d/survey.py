"""An area's columns, inverted together or taken as they are, with their fit."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

import numpy as np

from geonb.compute.local import one_blas_thread
from geonb.errors import GeonbError
from geonb.inversion.bounds import Bounds
from geonb.inversion.occam import BRISK, solve
from geonb.inversion.problem import Iteration, Solution
from geonb.mt.invert1d.station import StationModel, appraised
from geonb.mt.invert1d.survey import Inversion1D, gather_models
from geonb.mt.invert2d.survey import STATION_SLACK
from geonb.mt.quasi3d.area import Area
from geonb.mt.quasi3d.problem import ArealFit
from geonb.mt.sites import Floats

TITLE = "Quasi-3D model"
MOST_BYTES = 2e9  # of the factorised matrix


@dataclass(frozen=True, eq=False)
class Quasi3D:
    """`columns` has the layers below each station, and the tables of their fit."""

    columns: Inversion1D
    solution: Solution
    shifts: Floats  # each station's measured over true apparent resistivity; 1 unless solved for
    roughness: float


def fit_of(
    area: Area, depths: Floats, shifted: Collection[str] = (), flat: bool = False
) -> ArealFit:
    """Raises GeonbError if the problem is too large. With `flat`, ties ignore the elevations."""
    fit = ArealFit(area.soundings, depths, area.mesh, area.elevation * (not flat), shifted)
    if (size := 8 * fit.size * fit.band) > MOST_BYTES:
        raise GeonbError(
            f"{len(area.soundings):,} stations of {fit.layers} layers need {size / 1e9:.1f} GB, "
            f"and the limit of a quasi-3D inversion is {MOST_BYTES / 1e9:g} GB",
            f"Set layers to {int(0.95 * fit.layers * (MOST_BYTES / size) ** 0.5)} or fewer, or "
            "invert the survey in overlapping parts",
        )
    return fit


def estimate_seconds(fit: ArealFit) -> float:
    """On one core: some six iterations, each with a factorisation, its solves and the responses."""
    return 6 * (fit.size * fit.band * (fit.band / 4e10 + 3e-8) + 1.5e-3 * len(fit.soundings))


def half_spaces(fit: ArealFit, resistivity: float | None = None) -> Floats:
    """(stations, layers) in Ω·m: the one given, or each station's median apparent resistivity."""
    usual = [resistivity or 10 ** np.median(s.observed[0, s.used]) for s in fit.soundings]
    return np.outer(usual, np.ones(fit.layers))


def invert_area(
    fit: ArealFit,
    start: Floats,
    *,
    target_rms: float = 1.0,
    max_iterations: int = 30,
    smoothing: float | None = None,
    smoothing_ratio: float = 1.0,
    bounds: tuple[float | None, float | None] | None = None,
    progress: Callable[[Iteration], None] | None = None,
) -> Quasi3D:
    """The smoothest columns that fit the whole survey, from `start` (stations, layers) in Ω·m."""
    problem, limits = fit.problem(smoothing_ratio), Bounds.logarithmic(bounds)
    if limits:
        limits = Bounds(fit.packed(limits.low, -np.inf), fit.packed(limits.high, np.inf))
    with one_blas_thread():
        solution = solve(
            problem,
            fit.packed(np.log(start)),
            target_rms=target_rms,
            max_iterations=max_iterations,
            weight=smoothing,
            bounds=limits,
            patience=BRISK,
            progress=progress,
        )
    return _gathered(fit, solution, problem.roughness @ solution.model, target_rms)


def misfits(fit: ArealFit, resistivity: Floats) -> tuple[Floats, float]:
    """The RMS of each column (stations, layers) in Ω·m, and of them all. NaN columns have none."""
    known, chi2 = np.isfinite(resistivity[:, 0]), np.full(len(resistivity), np.nan)
    for index in np.flatnonzero(known):
        part = fit.parts[index]
        residual = (part.data - part.response(np.log(resistivity[index]))) / part.error
        chi2[index] = np.mean(residual**2)
    counts = np.array([part.data.size for part in fit.parts])[known]
    overall = counts @ chi2[known] / counts.sum() if known.any() else np.nan
    return np.sqrt(chi2), float(np.sqrt(overall))


def as_given(fit: ArealFit, resistivity: Floats, target_rms: float) -> Quasi3D:
    """These columns (stations, layers) in Ω·m, unchanged, with their own misfit."""
    problem, model = fit.problem(1.0), fit.packed(np.log(resistivity))
    predicted, jumps = problem.response(model), problem.roughness @ model
    rms = float(np.sqrt(np.mean(((problem.data - predicted) / problem.error) ** 2)))
    history = (Iteration(0, rms, float(jumps @ jumps), np.nan),)
    solution = Solution(model, predicted, rms, np.nan, rms <= target_rms, "out_of_reach", history)
    return _gathered(fit, solution, jumps, target_rms)


def _gathered(fit: ArealFit, solution: Solution, jumps: Floats, target_rms: float) -> Quasi3D:
    columns, shifts = fit.unpacked(solution.model)
    outcomes: list[StationModel | str] = []
    for index, (sounding, part) in enumerate(zip(fit.soundings, fit.parts, strict=True)):
        predicted, level = part.response(columns[index]), np.array([[shifts[index]], [0]])
        shifted = (predicted.reshape(2, -1) + level / np.log(10)).ravel()
        rms = float(np.sqrt(np.mean(((part.data - shifted) / part.error) ** 2)))
        # The survey is fitted as a whole, so its stations may lie somewhat above the target.
        fitted = rms <= STATION_SLACK * target_rms
        own = Solution(
            columns[index], predicted, rms, solution.weight, fitted, "out_of_reach",
            solution.history[:1],
        )  # fmt: skip
        station = appraised(sounding, fit.depths, part, own)
        # Deeper than the survey is wide, all its stations see the same ground.
        reach = min(station.depth_of_investigation, fit.mesh.width)
        predicted = station.predicted + level / np.log(10)
        outcomes.append(replace(station, predicted=predicted, depth_of_investigation=reach))
    gathered = gather_models(fit.soundings, outcomes, fit.depths, target_rms)
    table = gathered.stations.drop(columns=["iterations", "smoothing"])
    table.loc[table["fitted"], "reason"] = "fitted, or nearly"
    model = replace(gathered.model, title=TITLE)
    columns_fitted = replace(gathered, model=model, stations=table)
    return Quasi3D(columns_fitted, solution, np.exp(shifts), float(jumps @ jumps))

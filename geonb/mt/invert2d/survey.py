"""A profile inverted, with the model's appraisal and tables of its fit."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import eye_array, kron

from geonb.compute.local import one_blas_thread
from geonb.earth.blocks import paint
from geonb.earth.controls import Controls
from geonb.earth.grid_section import GridSection
from geonb.earth.mesh import Mesh
from geonb.files.documents import Json
from geonb.inversion.appraisal import depth_of_investigation
from geonb.inversion.bounds import Bounds
from geonb.inversion.occam import BRISK, solve
from geonb.inversion.problem import Iteration, Problem, Solution, history_table
from geonb.mt.invert1d.soundings import RHO
from geonb.mt.invert2d.cost import MOST_CELLS_CHECKED
from geonb.mt.invert2d.posed import PosedProfile
from geonb.mt.invert2d.problem import Fit
from geonb.mt.invert2d.profile import Band, Profile, mode_names
from geonb.mt.neural2d.curves import curves_of
from geonb.mt.neural2d.section import network_section
from geonb.mt.sites import Floats
from geonb.neural.cards import Model

STATION_SLACK = 1.5  # a station within this many times the target counts as fitted
_TIPPER_ONLY_START = 100.0  # Ω·m


@dataclass(frozen=True, eq=False, repr=False)
class Prediction:
    """A network's section, with its 2D response at the spatial filter's static shifts."""

    model: GridSection
    fit: pd.DataFrame
    rms: Floats  # of each station


@dataclass(frozen=True, eq=False, repr=False)
class Inversion2D:
    """docs/mt-2d.md describes the tables."""

    model: GridSection
    fit: pd.DataFrame
    stations: pd.DataFrame
    shifts: pd.DataFrame
    history: pd.DataFrame
    solution: Solution
    roughness: float
    fine_rms: float  # of the same model on cells half the size; NaN if the mesh is too large
    posed: PosedProfile
    network: Prediction | None = None


def rms_of(rows: pd.DataFrame) -> float:
    """Of the used rows of a fit."""
    residual = (rows["observed"] - rows["predicted"]) / rows["error"]
    return float(np.sqrt((residual[rows["used"]] ** 2).mean()))


def usual_resistivity(profile: Profile) -> float:
    """The median apparent resistivity in Ω·m."""
    rho = profile.used.loc[profile.used["quantity"] == RHO, "observed"]
    return float(10 ** rho.median()) if len(rho) else _TIPPER_ONLY_START


def invert_profile(
    profile: Profile,
    mesh: Mesh,
    *,
    shifted: Sequence[str] = (),
    target_rms: float = 1.0,
    max_iterations: int = 30,
    smoothing: float | None = None,
    smoothing_ratio: float = 1.0,
    interfaces: list[Json] | None = None,
    start_resistivity: float | None = None,
    start_model: list[Json] | None = None,
    network: Model | None = None,
    from_network: bool = True,
    refine: bool = True,
    bounds: tuple[float | None, float | None] | None = None,
    executor: Executor | None = None,
    progress: Callable[[Iteration], None] | None = None,
) -> Inversion2D:
    """The smoothest section that fits, with free static shifts at the stations in `shifted`.

    `mesh` lies across strike, and the section that is returned along the line. `executor` must
    run its tasks in this process. A `network` predicts a section, which is the start if
    `from_network`. Without `refine`, the start is the result.
    """
    fit = Fit(profile, mesh, shifted, executor)
    with one_blas_thread():
        if network:
            predicted = cells = _neural_section(fit, network, bounds)
            its_fit = _table(fit, _parameters(fit, cells))  # the solver reuses these fields
        if not (network and from_network):
            cells = paint(start_model or [], profile.frame.along_line(mesh.distance), mesh.depth)
            cells[np.isnan(cells)] = start_resistivity or usual_resistivity(profile)
        start, problem = _parameters(fit, cells), fit.problem(smoothing_ratio, interfaces)
        if refine:
            ends = Bounds.logarithmic(bounds)
            solution = solve(
                problem,
                start,
                target_rms=target_rms,
                max_iterations=max_iterations,
                weight=smoothing,
                bounds=ends and ends.of_first(mesh.size, start.size),
                patience=BRISK,
                progress=progress,
            )
        else:
            solution = _unrefined(problem, start, target_rms)
        table = _table(fit, solution.model)
        stations = _stations(fit, table, solution.model, target_rms)
        fine_rms = _on_finer_mesh(fit, shifted, table, solution.model)
    known = tuple(filter(len, profile.traces(interfaces, mesh).values()))
    section = replace(_section(fit, solution, stations), interfaces=known)
    controls = Controls(
        target_rms, max_iterations, smoothing, smoothing_ratio, interfaces=interfaces, bounds=bounds
    )
    own = _prediction(section, predicted, its_fit, target_rms) if network else None
    return Inversion2D(
        own.model if own and not refine else section,
        table,
        stations,
        fit.shifts.curves.assign(
            factor=np.exp(fit.log_shifts(solution.model)), phase_offset=fit.shifts.phase_offset
        ),
        history_table(solution),
        solution,
        float(np.sum((problem.roughness @ solution.model) ** 2)),
        fine_rms,
        PosedProfile(profile, mesh, controls, solution.model, solution.weight, tuple(shifted)),
        own,
    )


def _parameters(fit: Fit, resistivity: Floats) -> Floats:
    return np.append(np.log(resistivity), np.zeros(len(fit.shifts)))


def _neural_section(fit: Fit, network: Model, bounds: Band | None) -> Floats:
    """The network reads the data without the shifts at which the inversion begins."""
    profile, (low, high) = fit.profile, bounds or (None, None)
    levelled = profile.data["observed"] - fit.shifts.effect @ fit.shifts.filtered
    curves = curves_of(profile, levelled.to_numpy())
    return np.clip(10 ** network_section(network, curves, fit.mesh), low or 0, high or np.inf)


def _unrefined(problem: Problem, model: Floats, target_rms: float) -> Solution:
    predicted = problem.response(model)
    rms = float(np.sqrt(np.mean(((problem.data - predicted) / problem.error) ** 2)))
    only = Iteration(0, rms, float(np.sum((problem.roughness @ model) ** 2)), np.nan)
    return Solution(model, predicted, rms, np.nan, rms <= target_rms, "settled", (only,))


def _prediction(
    section: GridSection, cells: Floats, table: pd.DataFrame, target_rms: float
) -> Prediction:
    by_station = np.array([rms_of(table[table["station"] == name]) for name in section.stations])
    model = replace(
        section,
        title="Network's section, not refined",
        resistivity=cells,
        fitted=by_station <= STATION_SLACK * target_rms,
        rms=rms_of(table),
    )
    return Prediction(model, table, by_station)


def _table(fit: Fit, model: Floats) -> pd.DataFrame:
    table = fit.profile.data.drop(columns="floored")
    table.insert(5, "predicted", fit.predict(model))
    return table


def _stations(fit: Fit, table: pd.DataFrame, model: Floats, target_rms: float) -> pd.DataFrame:
    profile, (layers, columns), used = fit.profile, fit.mesh.shape, table[table["used"]]
    # Changing whole layers makes this the measure of the 1D inversion, whatever the columns.
    whole_layers = np.zeros((model.size, layers))
    whole_layers[: fit.mesh.size] = kron(eye_array(layers), np.ones((columns, 1))).toarray()
    by_layer = fit.jacobian(model) @ whole_layers / used["error"].to_numpy()[:, None]
    rows = []
    for name, position in zip(profile.sites.names, profile.position, strict=True):
        own = table[table["station"] == name]
        rms = rms_of(own)
        trusted = by_layer[used["station"] == name] / max(rms, 1.0)
        rows.append(
            {
                "station": name,
                "distance": float(profile.frame.along_line(position)),
                "data_used": int(own["used"].sum()),
                "share_kept": float(own["used"].mean()),
                "rms": rms,
                **{f"rms_{c}": rms_of(own[own["component"] == c]) for c in profile.components},
                "target_rms": float(target_rms),
                "fitted": rms <= STATION_SLACK * target_rms,
                "depth_of_investigation": min(
                    depth_of_investigation(trusted, fit.mesh.depths[:-1]),
                    # Deeper than the line is long, no structure can be placed along it.
                    float(np.ptp(profile.position)),
                ),
            }
        )
    return pd.DataFrame(rows)


def _on_finer_mesh(fit: Fit, shifted: Sequence[str], table: pd.DataFrame, model: Floats) -> float:
    if fit.mesh.size > MOST_CELLS_CHECKED:
        return np.nan
    fit.simulation.forget()
    cells = np.kron(np.log(fit.resistivity(model)), np.ones((2, 2)))
    finer = Fit(fit.profile, fit.mesh.halved(), shifted, fit.executor)
    return rms_of(table.assign(predicted=finer.predict(np.append(cells, model[fit.mesh.size :]))))


def _section(fit: Fit, solution: Solution, stations: pd.DataFrame) -> GridSection:
    profile, mesh = fit.profile, fit.mesh
    frame, along = profile.frame, stations.sort_values("distance", kind="stable")
    reach = np.interp(
        frame.along_line(mesh.distance), along["distance"], along["depth_of_investigation"]
    )
    return GridSection(
        title=f"2D inversion of {mode_names(profile.components)}",
        stations=tuple(profile.sites.names),
        latitude=np.array([site.latitude for site in profile.sites], dtype=float),
        longitude=np.array([site.longitude for site in profile.sites], dtype=float),
        line=profile.line,
        station_distance=stations["distance"].to_numpy(),
        edges=frame.along_line(mesh.edges),
        depths=mesh.depths,
        ground=mesh.ground,
        resistivity=fit.resistivity(solution.model),
        depth_of_investigation=reach,
        fitted=stations["fitted"].to_numpy(),
        rms=solution.rms,
        note="" if frame.strike is None else f"Strike {frame.strike:.0f}°",
    )

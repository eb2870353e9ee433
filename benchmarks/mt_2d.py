"""Time the 2D inversion of pb_line, on every seventh period, in geonb and in SimPEG.

Needs SimPEG beside geonb, and GEONB_FIELD_DATA naming the folder of field files. Both get the
same TE and TM data and errors, flat mesh, air layers, starting half-space and one thread. Neither
solves for static shift. Each is timed to its first model with an RMS of 1 or less. SimPEG's lands
below that, so geonb is also timed to the same value. Imports, reading and plotting are not timed.
"""

import contextlib
import io
import logging
import os
import statistics
import sys
import time
import warnings
from dataclasses import replace
from pathlib import Path

import discretize
import numpy as np
import pandas as pd
from simpeg import (
    data_misfit,
    directives,
    inverse_problem,
    inversion,
    maps,
    optimization,
    regularization,
)
from simpeg.data import Data
from simpeg.electromagnetics import natural_source as nsem
from threadpoolctl import threadpool_limits

from geonb.earth.edits import Edits
from geonb.earth.mesh import Mesh
from geonb.inversion.problem import Iteration
from geonb.mt.forward2d.modes import air_layers
from geonb.mt.invert1d.soundings import RHO
from geonb.mt.invert2d.meshing import automatic_mesh
from geonb.mt.invert2d.profile import Floors, Profile, profile_of
from geonb.mt.invert2d.survey import invert_profile, usual_resistivity
from geonb.mt.reading import read_sites
from geonb.mt.sites import Sites

REQUIRED_RATIO, OUR_RUNS = 20, 5
# SimPEG's z is up, and its TM phase lies in the third quadrant.
PEER_MODES = {
    "te": (nsem.Simulation2DMagneticField, "yx", 0.0),
    "tm": (nsem.Simulation2DElectricField, "xy", -180.0),
}


def shared_problem(folder: Path) -> tuple[Profile, Mesh]:
    sites = Sites(tuple(s.at(np.arange(s.period.size) % 7 == 0) for s in read_sites(folder)))
    profile = profile_of(sites, Edits(()), components=["te", "tm"], floors=Floors())
    mesh = automatic_mesh(profile)
    return profile, replace(mesh, ground=0 * mesh.ground)


def peer_misfit(
    rows: pd.DataFrame, mode: str, places: np.ndarray, grid: discretize.TensorMesh, mapping: object
) -> data_misfit.L2DataMisfit:
    """`rows` run by period, then resistivity before phase, then station."""
    simulation, orientation, turn = PEER_MODES[mode]
    receivers = [
        nsem.receivers.Impedance(places, orientation=orientation, component=component)
        for component in ("apparent_resistivity", "phase")
    ]
    survey = nsem.Survey([nsem.sources.Planewave(receivers, 1 / t) for t in rows.period.unique()])
    is_rho = rows.quantity == RHO
    observed = np.where(is_rho, 10 ** rows.observed.where(is_rho), rows.observed + turn)
    error = np.where(is_rho, observed * np.log(10) * rows.error, rows.error)
    return data_misfit.L2DataMisfit(
        Data(survey, observed, standard_deviation=error),
        simulation(grid, survey=survey, sigmaMap=mapping),
    )


def peer_run(profile: Profile, mesh: Mesh) -> tuple[float, int]:
    """Its RMS and iterations, by Gauss-Newton with a cooled weight, as in its own examples."""
    heights = np.append(np.diff(mesh.depths)[::-1], air_layers(mesh)[::-1])
    grid = discretize.TensorMesh([np.diff(mesh.edges), heights], (mesh.edges[0], -mesh.depths[-1]))
    earth = grid.cell_centers[:, 1] < 0
    mapping = maps.ExpMap(grid) * maps.InjectActiveCells(grid, earth, np.log(1e-8))
    places = np.column_stack([profile.position, 0 * profile.position])
    rows = profile.used.assign(is_phase=profile.used.quantity != RHO)
    rows = rows.sort_values(["period", "is_phase"], kind="stable")
    te, tm = (peer_misfit(rows[rows.component == m], m, places, grid, mapping) for m in PEER_MODES)
    start = np.full(mesh.size, -np.log(usual_resistivity(profile)))
    smooth = regularization.WeightedLeastSquares(
        grid, active_cells=earth, reference_model=start, alpha_s=1e-12, alpha_x=1, alpha_y=1
    )
    optimiser = optimization.InexactGaussNewton(maxIter=30, cg_maxiter=20, tolX=1e-30, tolF=1e-30)
    problem = inverse_problem.BaseInvProblem(te + tm, smooth, optimiser)
    steps = [
        directives.BetaEstimate_ByEig(beta0_ratio=1, random_seed=0),
        directives.BetaSchedule(coolingFactor=4, coolingRate=1),
        directives.TargetMisfit(chifact=1),
    ]
    with contextlib.redirect_stdout(io.StringIO()):
        inversion.BaseInversion(problem, steps).run(start)
    return float(np.sqrt(problem.phi_d / len(rows))), optimiser.iter


def our_run(profile: Profile, mesh: Mesh, target: float) -> tuple[float, float, int, float]:
    """Seconds, RMS and iterations when `target` is first met, and seconds to the final result."""
    start, seen = time.perf_counter(), []

    def note(step: Iteration) -> None:
        seen.append((time.perf_counter() - start, step.rms, step.number))

    invert_profile(profile, mesh, target_rms=target, progress=note)
    return *next(row for row in seen if row[1] <= target), time.perf_counter() - start


def main() -> int:
    if not (data := os.environ.get("GEONB_FIELD_DATA")):
        sys.exit("Set GEONB_FIELD_DATA to the folder of field files.")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    profile, mesh = shared_problem(Path(data, "mt", "profiles", "pb_line"))
    print(f"{len(profile.used)} data, {mesh.shape[1]} × {mesh.shape[0]} cells")
    with threadpool_limits(1):
        start = time.perf_counter()
        reached, iterations = peer_run(profile, mesh)
        peer, ratios = time.perf_counter() - start, []
        print(f"SimPEG {peer:6.2f} s  RMS {reached:.3f}  {iterations} iterations")
        for target in (1.0, reached):
            runs = [our_run(profile, mesh, target) for _ in range(OUR_RUNS)]
            seconds, rms, iterations, whole = map(statistics.median, zip(*runs, strict=True))
            ratios.append(peer / seconds)
            print(
                f"geonb  {seconds:6.2f} s  RMS {rms:.3f}  {iterations} iterations  ratio "
                f"{ratios[-1]:.1f}; {whole:.1f} s with smoothing, appraisal and the finer mesh"
            )
    print(f"The first ratio must be at least {REQUIRED_RATIO}.")
    return 0 if ratios[0] >= REQUIRED_RATIO and reached <= 1 else 1


if __name__ == "__main__":
    sys.exit(main())

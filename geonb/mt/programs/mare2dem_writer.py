"""The input of MARE2DEM (Key 2016), in the formats of its version 4."""

import numpy as np
import pandas as pd

from geonb.earth.georeference import georeference
from geonb.mt.programs.fortran_file import as_text, labelled, wrapped
from geonb.mt.programs.inputs import Controls, InputSet
from geonb.mt.programs.mare2dem_mesh import Regions, regions_for
from geonb.mt.programs.mare2dem_reader import DATA_TYPES
from geonb.mt.programs.profile_input import ProfileInput, mean_by_label
from geonb.mt.sites import Floats

ROOT = "line"
DATA, POLY, PENALTY, SETTINGS = (
    f"{ROOT}.{end}" for end in ("emdata", "poly", "penalty", "settings")
)
_BURIAL = 0.1  # m; a receiver on the surface itself could be taken to be in the air
_AIR = 1e12
_OPEN_BOUNDS = (1e-3, 1e7)


def mare2dem_input(job: ProfileInput) -> InputSet:
    y = job.stations["y"]
    regions = regions_for(job.mesh, (y.min(), y.max()), job.controls.smoothing_ratio)
    frequency, rows = job.numbered(DATA_TYPES)
    start = 10 ** mean_by_label(job.start, regions.labels)
    settings = labelled(
        28, ("Tolerance (%)", 1), ("MT receivers per group", 40), ("MT frequencies per group", 1)
    )
    files = {
        DATA: _data(job, frequency, rows),
        POLY: _poly(regions),
        f"{ROOT}.0.resistivity": _resistivity(job.controls, start),
        PENALTY: _penalty(regions),
        SETTINGS: as_text(settings),
    }
    return InputSet(
        files,
        f"mpirun -n 8 MARE2DEM {ROOT}.0",
        job.stations,
        frequency.size,
        start.size,
        regions.nodes[regions.segments] * [1, -1],
        f"{start.size:,} regions",
    )


def _data(job: ProfileInput, frequency: Floats, rows: pd.DataFrame) -> str:
    receivers = (
        f"{x:12.3f} {y:12.3f} {z + _BURIAL:12.3f}  0.0  0.0  0.0  0.0  "
        f"{int(name in job.shifted)}  {code}"
        for code, name, x, y, z in job.stations[["code", "station", "x", "y", "z"]].to_numpy()
    )
    # For MT, the column of the transmitter names the receiver of the magnetic field.
    columns = rows[["type", "frequency", "site", "site", "observed", "error"]]
    return as_text(
        [
            "Format: EMData_2.2",
            *_origin(job.stations),
            f"# MT Frequencies: {frequency.size}",
            *wrapped(frequency, ".7e", 1),
            f"# MT Receivers: {len(job.stations)}",
            "! X Y Z Theta Alpha Beta Length SolveStatic Name",
            *receivers,
            f"# Data: {len(rows)}",
            "! Type Freq# Tx# Rx# Data StdErr",
            *(
                "{:5} {:5} {:5} {:5} {:14.7g} {:14.7g}".format(*r)
                for r in columns.itertuples(False)
            ),
        ]
    )


def _origin(stations: pd.DataFrame) -> list[str]:
    """Where x and y start, and the grid bearing of x. The program only passes this on."""
    latitude, longitude, x, y = stations[["latitude", "longitude", "x", "y"]].to_numpy(float).T
    if not (tie := georeference(latitude, longitude, x, y, None)):
        return []
    place, zone = tie.locate([0.0, 100.0]), str(tie.system.utm_zone)
    north, east = place["northing"], place["easting"]
    bearing = np.degrees(np.arctan2(east[1] - east[0], north[1] - north[0]))
    values = f"{zone[:-1]} {zone[-1]} {north[0]:.1f} {east[0]:.1f} {bearing:.2f}"
    return [f"UTM of x,y origin (UTM zone, N, E, 2D strike): {values}"]


def _poly(regions: Regions) -> str:
    """Triangle's format: nodes, segments, holes (none) and a point in each region."""
    return as_text(
        [
            f"{len(regions.nodes)} 2 0 0",
            *(f"{n} {y:.4f} {z:.4f}" for n, (y, z) in enumerate(regions.nodes, 1)),
            f"{len(regions.segments)} 1",
            *(f"{n} {a} {b} 1" for n, (a, b) in enumerate(regions.segments + 1, 1)),
            "0",
            f"{len(regions.seeds)}",
            *(f"{n} {y:.4f} {z:.4f} {n} -1" for n, (y, z) in enumerate(regions.seeds, 1)),
        ]
    )


def _resistivity(controls: Controls, start: Floats) -> str:
    pairs = zip(controls.bounds or (None, None), _OPEN_BOUNDS, strict=True)
    header = labelled(
        28,
        ("Format", "mare2dem_1.1"),
        ("Model File", POLY),
        ("Data File", DATA),
        ("Settings File", SETTINGS),
        ("Penalty File", PENALTY),
        ("Maximum Iterations", controls.max_iterations),
        ("Bounds Transform", "bandpass"),
        ("Global Bounds", ", ".join(f"{end or wide:g}" for end, wide in pairs)),
        ("Print Level", 1),
        ("Target Misfit", f"{controls.target_rms:g}"),
        ("Misfit Decrease Threshold", 0.85),
        ("Converge Slowly", "no"),
        ("Lagrange Value", 5),
        ("Anisotropy", "isotropic"),
        ("Number of regions", start.size + 1),
    )
    rows = [f"{n} {rho:.6g} {n} 0 0 0 0" for n, rho in enumerate(start, 1)]
    air = f"{start.size + 1} {_AIR:g} 0 0 0 0 0"
    return as_text([*header, "!# Rho Param Lower Upper Prej Weight", *rows, air])


def _penalty(regions: Regions) -> str:
    """A sparse matrix by rows, each of which is the difference between two neighbours."""
    count, pairs = regions.weights.size, zip(regions.neighbours + 1, regions.weights, strict=True)
    return as_text(
        [
            "Format: CSR_penalty_1.0",
            f"{2 * count} {count}",
            *(f"{a} {weight:.6g}\n{b} {-weight:.6g}" for (a, b), weight in pairs),
            *map(str, range(1, 2 * count + 2, 2)),
        ]
    )

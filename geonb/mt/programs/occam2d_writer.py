"""The input of Occam2D 3.0 (deGroot-Hedlin and Constable 1990)."""

import numpy as np
import pandas as pd

from geonb.mt.invert1d.soundings import RHO
from geonb.mt.programs.fortran_file import as_text, labelled, wrapped
from geonb.mt.programs.inputs import Controls, InputSet
from geonb.mt.programs.occam2d_mesh import Elements, elements_for
from geonb.mt.programs.occam2d_reader import CODES_PER_LINE, DATA_TYPES
from geonb.mt.programs.profile_input import ProfileInput, mean_by_label, sides
from geonb.mt.sites import Floats

DATA, MESH, MODEL, STARTUP = "OccamDataFile.dat", "Occam2DMesh", "Occam2DModel", "Occam2DStartup"
STATICS = "Occam2DStatics"
_LABEL = 18  # the program reads each value from column 19
_MANY_PARAMETERS = 8_000
_OPEN_BOUNDS = (1e-6, 1e9)


def occam2d_input(job: ProfileInput) -> InputSet:
    elements, (frequency, rows) = elements_for(job), job.numbered(DATA_TYPES)
    labels, stations = elements.labels, job.stations
    free = rows[(rows["quantity"] == RHO) & rows["station"].isin(job.shifted)]
    shifts = free[["site", "type"]].drop_duplicates()
    start = np.append(mean_by_label(_start(job, elements), labels), np.zeros(len(shifts)))
    files = {
        DATA: _data(job, frequency, rows),
        MESH: _mesh(elements),
        MODEL: _model(elements, STATICS if len(shifts) else "none"),
        STARTUP: _startup(job.controls, start),
    }
    if len(shifts):
        files[STATICS] = _statics(shifts)
    ground = elements.top - elements.depths[elements.ground]
    ends, blocks = sides(labels)[0], int(labels.max()) + 1
    outlines = [elements.edges[ends[..., 1]], elements.top - elements.depths[ends[..., 0]]]
    too_many = (
        f"Occam2D holds dense matrices, and needs about {20e-9 * blocks**2:.0f} GB for {blocks:,} "
        "blocks",
        "Raise cell_size",
    )
    return InputSet(
        files,
        f"Occam2D {STARTUP}",
        stations.assign(z=-np.interp(stations["y"], elements.edges, ground).round(3)),
        frequency.size,
        blocks,
        np.stack(outlines, axis=-1),
        f"{labels.shape[1]} × {labels.shape[0]} elements in {blocks:,} blocks",
        (too_many,) * (blocks > _MANY_PARAMETERS),
    )


def _start(job: ProfileInput, elements: Elements) -> Floats:
    y, z = ((each[:-1] + each[1:]) / 2 for each in (elements.edges, elements.depths))
    depth = z[:, None] - np.interp(y, elements.edges, elements.depths[elements.ground])
    row = np.searchsorted(job.mesh.depths[1:-1], depth)
    return np.asarray(job.start[row, np.searchsorted(job.mesh.edges[1:-1], y)])


def _data(job: ProfileInput, frequency: Floats, rows: pd.DataFrame) -> str:
    azimuth = job.profile.frame.azimuth
    title = f"geonb, Profile={(azimuth + 90) % 360:.1f} deg, Strike={azimuth:.1f} deg"
    columns = rows[["site", "frequency", "type", "observed", "error"]]
    return as_text(
        [
            *labelled(_LABEL, ("FORMAT", "OCCAM2MTDATA_1.0"), ("TITLE", title)),
            *labelled(_LABEL, ("SITES", len(job.stations))),
            *job.stations["code"],
            "OFFSETS (M):",
            *wrapped(job.stations["y"], ".3f", 1),
            *labelled(_LABEL, ("FREQUENCIES", frequency.size)),
            *wrapped(frequency, ".7e", 1),
            *labelled(_LABEL, ("DATA BLOCKS", len(rows))),
            " SITE  FREQ  TYPE          DATUM          ERROR",
            *("{:5} {:5} {:5} {:14.7g} {:14.7g}".format(*r) for r in columns.itertuples(False)),
        ]
    )


def _mesh(elements: Elements) -> str:
    codes = np.where(elements.earth, "?", "0").reshape(-1, elements.edges.size - 1)
    return as_text(
        [
            "MESH FILE written by geonb",
            f"   0  {elements.edges.size}  {elements.depths.size}  0  0  2",
            *wrapped(np.diff(elements.edges), "12.3f"),
            *wrapped(np.diff(elements.depths), "12.4f"),
            "    0",
            *(
                "".join(row[start : start + CODES_PER_LINE])
                for row in codes
                for start in range(0, row.size, CODES_PER_LINE)
            ),
        ]
    )


def _model(elements: Elements, statics: str) -> str:
    lines = labelled(
        _LABEL,
        ("Format", "OCCAM2MTMOD_1.0"),
        ("Model Name", "geonb"),
        ("Description", "Blocks that widen with depth"),
        ("Mesh File", MESH),
        ("Mesh Type", "PW2D"),
        ("Statics File", statics),
        ("Prejudice File", "none"),
        # The y of the right side of the first block ties the mesh to the stations.
        ("Binding Offset", f"{elements.edges[elements.layers[0][1][1]]:.3f}"),
        ("Num Layers", len(elements.layers)),
    )
    for rows, ends in elements.layers:
        lines += [f"{rows:6} {ends.size - 1:5}", *wrapped(np.diff(ends), "4d", ends.size)]
    return as_text([*lines, *labelled(_LABEL, ("NO. EXCEPTIONS", 0))])


def _startup(controls: Controls, start: Floats) -> str:
    pairs = zip(controls.bounds or (None, None), _OPEN_BOUNDS, strict=True)
    limits = ",".join(f"{np.log10(end or wide):.5f}" for end, wide in pairs)
    header = labelled(
        20,
        ("Format", "OCCAMITER_FLEX"),
        ("Description", "Written by geonb"),
        ("Model File", MODEL),
        ("Data File", DATA),
        ("Date/Time", "none"),
        ("Iterations to run", controls.max_iterations),
        ("Target Misfit", f"{controls.target_rms:g}"),
        ("Roughness Type", _roughness_type(controls.smoothing_ratio)),
        ("Diagonal Penalties", 0),
        ("Stepsize Cut Count", 8),
        ("Model Limits", limits) if controls.bounds else ("!Model Limits", "none"),
        ("!Model Value Steps", "none"),
        ("Debug Level", 1),
        ("Iteration", 0),
        ("Lagrange Value", "5.0"),
        ("Roughness Value", "1.0e10"),
        ("Misfit Value", "1000.0"),
        ("Misfit Reached", 0),
        ("Param Count", start.size),
    )
    return as_text([*header, *wrapped(start, "11.6f", 4)])


def _roughness_type(ratio: float) -> int:
    """1XX weights horizontal differences by XX, and 2XX vertical ones."""
    weight = min(round(max(ratio, 1 / ratio)), 99)
    return 1 if weight == 1 else weight + (100 if ratio > 1 else 200)


def _statics(shifts: pd.DataFrame) -> str:
    """The sum of the shifts is left free, because version 3.0 stops at any constraint on it."""
    header = labelled(
        _LABEL,
        ("Format", "OCCAM2MTSHIFT_1.0"),
        ("Description", "Free static shifts"),
        ("Data File", DATA),
        ("Constraint Type", 0),
        ("Constraint Error", "1.0"),
        ("No. Shift Blocks", len(shifts)),
    )
    rows = (f"{site:5} {kind:5}   0.0     1" for site, kind in shifts.itertuples(False))
    return as_text([*header, " SITE  TYPE SHIFT  FREE", *rows])

"""The input of ModEM (Kelbert et al. 2014), in its list and WS formats."""

import numpy as np
import pandas as pd

from geonb.display.words import length, listing
from geonb.earth.blocks import paint
from geonb.earth.georeference import georeference
from geonb.errors import GeonbError
from geonb.mt.programs.fortran_file import as_text, wrapped
from geonb.mt.programs.inputs import Controls, InputSet
from geonb.mt.programs.modem_data import GROUPS, Array
from geonb.mt.programs.modem_list import COMPONENTS
from geonb.mt.programs.modem_mesh import Grid
from geonb.mt.programs.stations import station_table
from geonb.mt.sites import FIELD_UNIT, Floats

DATA, MODEL, COVARIANCE = "ModEM_Data.dat", "ModEM_Model.rho", "covariance.cov"
INVERSE, FORWARD = "control.inv", "control.fwd"
QUASI_3D_TITLE = "Quasi-3D starting model (1D physics) written by geonb in WS format"
_TITLE = "3D MT model written by geonb in WS format"
_AIR = 1e12  # Ω·m
_BURIAL = 0.001  # m, so that rounding leaves no station in the air
_COVARIANCE_HEADER = (
    "Model covariance for ModEM, written by geonb. This header must have 16 lines.",
    "",
    "What follows it, in order:",
    "  the number of cells in x, y and z",
    "  the smoothing in x, for each layer",
    "  the smoothing in y, for each layer",
    "  the smoothing in z",
    "  how many times it is applied",
    "  the number of exceptions, each of two masks and the smoothing between them",
    "  a first and a last layer, and then the masks of their cells",
    "",
    "Each row of masks runs along y, and the first row has the greatest x.",
    "Mask 0 is air and mask 9 is sea, both of which stay fixed. Mask 1 is earth.",
    "",
)


def modem_input(
    array: Array, grid: Grid, controls: Controls, smoothing: float, start: Floats | None = None
) -> InputSet:
    """`smoothing` is the covariance between neighbouring cells, from 0 to 1.

    `start` is a quasi-3D model's ln resistivity by (z, x, y), in place of the controls' layers.
    """
    title = _TITLE if start is None else QUASI_3D_TITLE
    start = _layered(grid, controls) if start is None else start
    at = grid.cells_at(array.x, array.y)
    stations = station_table(array.sites, array.x, array.y, grid.z[grid.air[at]])
    files = {
        DATA: _data(array, stations),
        MODEL: model_text(grid, array.azimuth, start, title),
        COVARIANCE: _covariance(grid, smoothing),
        INVERSE: _inverse(controls),
        FORWARD: _forward(),
    }
    crowded = list(stations.loc[pd.DataFrame(np.transpose(at)).duplicated(keep=False), "station"])
    doubt = (
        f"Some stations share a cell, and so a response: {listing(crowded, 4)}",
        "Lower cell_size, or leave some out",
    )
    nx, ny, nz = (edges.size - 1 for edges in (grid.x, grid.y, grid.z))
    lines = [[(y, x) for x in grid.x[[0, -1]]] for y in grid.y]
    lines += [[(y, x) for y in grid.y[[0, -1]]] for x in grid.x]
    return InputSet(
        files,
        f"Mod3DMT -I NLCG {MODEL} {DATA} {INVERSE} {FORWARD} {COVARIANCE}",
        stations,
        array.data["period"].nunique(),
        int((nz - grid.air).sum()),
        np.array(lines),
        f"{nx} × {ny} × {nz} cells, {length(grid.cell)} wide at the stations",
        (doubt,) * bool(crowded),
    )


def _data(array: Array, stations: pd.DataFrame) -> str:
    latitude, longitude = stations[["latitude", "longitude"]].to_numpy(float).T
    origin = {"latitude": np.zeros(()), "longitude": np.zeros(())}
    if tie := georeference(latitude, longitude, array.x, array.y, None):
        origin = tie.locate(0.0)
    places = {
        name: f"{code:>12} {north:11.6f} {east:11.6f} {x:12.3f} {y:12.3f} {z + _BURIAL:10.3f}"
        for code, name, north, east, _, x, y, z in stations.fillna(0).to_numpy()
    }
    labels = {component: label for label, component in COMPONENTS.items()}
    is_tipper = array.data["component"].isin(GROUPS["tipper"])
    is_full = array.data["component"].isin(["xx", "yy"]).any()
    lines = []
    for kind, unit, scale, rows in (
        ("Full" if is_full else "Off_Diagonal", "[mV/km]/[nT]", FIELD_UNIT, array.data[~is_tipper]),
        ("", "[]", 1.0, array.data[is_tipper]),
    ):
        if rows.empty:
            continue
        lines += [
            f"# Written by geonb. Data and grid are rotated {array.azimuth:.4f}_deg from north",
            "# Period(s) Code GG_Lat GG_Lon X(m) Y(m) Z(m) Component Real Imag Error",
            f"> {kind}_Impedance" if kind else "> Full_Vertical_Components",
            r"> exp(+i\omega t)",
            f"> {unit}",
            "> 0.00",  # ModEM takes this angle from the grid's x, and not from north
            f"> {origin['latitude']:.6f} {origin['longitude']:.6f}",
            f"> {rows['period'].nunique()} {rows['station'].nunique()}",
        ]
        columns = rows[["period", "station", "component", "value", "error"]]
        lines += [
            f"{period:.6e} {places[name]} {labels[component]:>3} {value.real / scale:14.6e} "
            f"{value.imag / scale:14.6e} {error / scale:13.6e}"
            for period, name, component, value, error in columns.itertuples(False)
        ]
    return as_text(lines)


def _layered(grid: Grid, controls: Controls) -> Floats:
    blocks, middles = controls.start_model or [], (grid.z[:-1] + grid.z[1:]) / 2
    if any(block[side] is not None for block in blocks for side in ("left", "right")):
        raise GeonbError(
            "A starting model with left and right has no place in 3D",
            "Give layers: resistivity, with top and base or with thickness",
        )
    # Columns differ only in how many of their cells are air.
    columns = np.full((grid.air.max() + 1, middles.size), _AIR)
    for air, column in enumerate(columns):
        painted = paint(blocks, [0.0], middles[air:] - grid.z[air])[:, 0]
        column[air:] = np.nan_to_num(painted, nan=controls.start_resistivity)
    return np.asarray(np.log(columns).T[:, grid.air])


def model_text(grid: Grid, azimuth: float, log_resistivity: Floats, title: str) -> str:
    """The file of a model, from natural logarithms by (z, x, y). The grid says what is air."""
    (nz, nx, ny), row_form = log_resistivity.shape, " ".join(["%.5f"] * (grid.x.size - 1))
    lines = [
        f"# {title}",
        f"{nx} {ny} {nz} 0 LOGE",
        *(wrapped(np.diff(edges), ".3f", edges.size)[0] for edges in (grid.x, grid.y, grid.z)),
    ]
    for index, layer in enumerate(log_resistivity):
        rows = np.where(index < grid.air, np.log(_AIR), layer)[::-1].T  # each runs down x
        lines += ["", *(row_form % tuple(row) for row in rows.tolist())]
    origin = f"{grid.x[0]:.3f} {grid.y[0]:.3f} {grid.z[0] + 0.0:.3f}"
    return as_text([*lines, "", origin, f"{azimuth:.4f}"])


def _covariance(grid: Grid, smoothing: float) -> str:
    (nx, ny), nz, hills = grid.air.shape, grid.z.size - 1, int(grid.air.max())
    rule, by_layer = f"+{'-' * 80}+", wrapped(np.full(nz, smoothing), ".3f", nz)[0]
    lines = [rule, *(f"| {text:<79}|" for text in _COVARIANCE_HEADER), rule]
    lines += ["", f" {nx} {ny} {nz}", "", by_layer, by_layer, f" {smoothing:.3f}"]
    lines += ["", " 1", "", " 0", ""]
    for layer in range(hills + 1):
        lines += ["", f" {layer + 1} {layer + 1 if layer < hills else nz}"]
        lines += wrapped((grid.air[::-1] <= layer).astype(int), "d", ny)
    return as_text(lines)


def _inverse(controls: Controls) -> str:
    """The program reads each value from a fixed column, and a real one needs its point."""
    values = {
        "Model and data output file name": "Modular",
        "Initial damping factor lambda": "10.",
        "To update lambda divide by": "10.",
        "Initial search step in model units": "10.",
        "Restart when rms diff is less than": "2.0e-3",
        "Exit search when rms is less than": f"{controls.target_rms:.4f}",
        "Exit when lambda is less than": "1.0e-4",
        "Maximum number of iterations": f"{controls.max_iterations}",
    }
    return as_text(f"{label:<35}: {value}" for label, value in values.items())


def _forward() -> str:
    values = {
        "Number of QMR iters per divergence correction": "40",
        "Maximum number of divergence correction calls": "20",
        "Maximum number of divergence correction iters": "100",
        "Misfit tolerance for EM forward solver": "1.0e-7",
        "Misfit tolerance for EM adjoint solver": "1.0e-7",
        "Misfit tolerance for divergence correction": "1.0e-5",
    }
    return as_text(f"{label:<46}: {value}" for label, value in values.items())

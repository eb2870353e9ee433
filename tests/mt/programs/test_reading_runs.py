"""Runs of the other programs: small ones written out here, and the public samples."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from pyproj import Transformer

import geonb
from geonb.agents import ResultsLoaderAgent
from geonb.errors import GeonbError
from geonb.mt.programs.curves import as_curves
from geonb.mt.programs.reading import read_results

ITERATION = """Format:             OCCAMITER_FLEX
Model File:         model
Data File:          DATA
Target Misfit:      2.0
!Model Limits:      none
Iteration:          {}
Misfit Value:       1.581139
Param Count:        3
 1.0 2.0
 {}
"""
OCCAM = {
    "data": """FORMAT:           OCCAM2MTDATA_1.0
TITLE:            two sites
SITES:            2
   west end
   east
OFFSETS (M):
   0.0 200.0
FREQUENCIES:      1
   10.
DATA BLOCKS:      4
SITE FREQ TYPE DATUM ERROR
 1 1 1 2.0 0.1
 1 1 2 45.0 2.0
 2 1 10 100.0 10.0
 2 1 6 50.0 2.0
""",
    "model": """Format:           OCCAM2MTMOD_1.0
Model Name:       m
Description:      d
Mesh File:        mesh
Mesh Type:        PW2D
Statics File:     none
Prejudice File:   none
Binding Offset:   100.0
Num Layers:       2
 1 2
 2 2
 1 1
 4
NO. EXCEPTIONS:   0
""",
    "mesh": "title\n 0 5 3 1 0 2\n 7.0\n 1000. 2*100. 1000.\n 50. 500.\n 0\n"
    + "????\n" * 4
    + "???1\n" * 4,
    "ITER02.iter": ITERATION.format(2, "0.0"),
    "ITER10.iter": ITERATION.format(10, "3.0"),
    "RESP10.resp": """ 1.0 1.0 1.0 0.0 2.0 1.9 1.0
 1.0 1.0 2.0 0.0 45.0 47.0 -1.0
 2.0 1.0 10.0 0.0 100.0 120.0 -2.0
 2.0 1.0 6.0 0.0 50.0 46.0 2.0
""",
    "log": "STARTING R.M.S. = 9.0\n** ITERATION 1 **\nSTARTING R.M.S. = 4.0\n** ITERATION 2 **\n",
}
LIST = """# a title
# Period(s) Code GG_Lat GG_Lon X(m) Y(m) Z(m) Component Real Imag Error
> Off_Diagonal_Impedance
> exp({}i\\omega t)
> {}
> 0
> 10.0 20.0
> 1 2
{period} A 10.0 19.999 0.0 -100.0 0.0 ZXY {} {error}
{period} B 10.0 20.001 0.0 100.0 0.0 ZYX {} {error}
"""
MODEM = {
    # The data are Zxy = 30 + 40i and Zyx = -30 - 40i mV/km/nT, in another unit and sign.
    "in.dat": LIST.format("-", "[V/m]/[T]", "3e4 -4e4", "-3e4 4e4", period=0.33333, error=2e3),
    "r_007.dat": LIST.format("+", "[mV/km]/[nT]", "32 44", "-28 -36", period=1 / 3, error=2e15),
    "r_007.rho": "# t\n 2 2 2 0 LOG10\n 100 300\n 200 200\n 10 90\n\n 12 1\n 2 3\n\n 0 0\n 0 0\n"
    " -150 -200 -50\n 0.0\n",
}
MARE = {
    "a.3.resistivity": """Format: MARE2DEM_1.1 ! a comment
Model File: a.poly
Data File: a.emdata
Target Misfit: 2
Model Misfit: 1.581
Number of regions: 3
!# Rho Param
1 1e12 0
2 100 1
3 5 2
""",
    # Air above z = -100, and a triangle that floats in the earth.
    "a.poly": """9 2 0 0
1 -1000 -900
2 1000 -900
3 1000 -100
4 1000 900
5 -1000 900
6 -1000 -100
7 0 0
8 400 0
9 0 400
10 0
"""
    + "".join(f"{n} {pair[0]} {pair[1]}\n" for n, pair in enumerate(
        ["12", "23", "34", "45", "56", "61", "36", "78", "89", "97"], 1))
    + "0\n3\n1 50 50 3 -1\n2 0 -500 1 -1\n3 -500 500 2 -1\n",
    "a.3.resp": """Format: EMResp_2.2
# MT Frequencies: 1
 0.1E+02
# MT Receivers: 2
! X Y Z
 0 -200 -99.9 0 0 0 0 0 18-0A
 0 300 -99.9 0 0 0 0 0
# Data: 4
 123 1 1 1 2.0 0.1 1.9 1
 104 1 1 1 45 2 47 -1
 133 1 2 2 0.1 0.05 0.2 -2
 134 1 2 2 0.0 0.05 -0.1 2
""",
}  # fmt: skip
RUNS = {"occam2d": OCCAM, "modem": MODEM, "mare2dem": MARE}
each_run = pytest.mark.parametrize("program", list(RUNS))


def folder(program, name="", old="", new="", **saving):
    Path("run").mkdir()
    for each, text in RUNS[program].items():
        assert each != name or old in text
        Path("run", each).write_text(text.replace(old, new) if each == name else text, **saving)
    return Path("run")


@each_run
@pytest.mark.parametrize("saving", [{}, {"newline": "\r\n", "encoding": "utf-16"}])
def test_the_misfit_is_computed_from_data_and_response(program, saving):
    assert read_results(folder(program, **saving)).rms == pytest.approx(np.sqrt(10 / 4))


def test_occam2d_blocks_are_tied_to_the_stations_by_the_binding_offset():
    run = read_results(folder("occam2d"))

    assert (run.iteration, run.model.stations) == (10, ("west end", "east"))
    assert_allclose(run.model.edges, [-1000, 0, 100, 200, 1200])
    assert_allclose(run.model.resistivity, [[10, 10, 100, 100], [1000, 1000, 1000, 7]])
    assert run.history.to_numpy().tolist() == [[0, 9], [1, 4]]
    earlier = read_results("run/ITER02.iter")
    assert earlier.model.sample(0, 100) == 1 and np.isnan(earlier.rms)


def test_occam2d_history_ends_with_the_last_iteration():
    (folder("occam2d") / "ITER10.iter").unlink()
    assert read_results("run").history.to_numpy().tolist() == [[0, 9], [1, 4], [2, 1.581139]]


def test_the_uncomputed_response_of_occam2ds_iteration_0_is_not_read():
    (folder("occam2d") / "ITER00.iter").write_text(ITERATION.format(0, "3.0"))
    Path("run/RESP10.resp").rename("run/RESP00.resp")
    run = read_results("run/ITER00.iter")
    assert run.fit["predicted"].isna().all() and run.model.sample(0, 100) == 1000


def test_a_typed_table_puts_a_foreign_run_on_the_map():
    table = folder("occam2d") / "stations.csv"
    assert [f.code for f in read_results("run", "EPSG:32634").findings] == ["unused_crs"]
    table.write_text("Code;Latitude;Longitude\nwest end;10;20\n")
    assert [f.code for f in read_results("run").findings] == ["unused_table"]
    table.write_text("code,latitude,longitude\nwest end,10,20\neast,110,20\n")
    with pytest.raises(GeonbError, match=r"stations.csv:3: the latitude is 110"):
        read_results("run")

    table.write_text(f"code,latitude,longitude\nwest end,10,20\neast,10,{20 + 200 / 109_639}\n")
    run = read_results("run", "EPSG:32634")
    run.model.save("model.csv")
    cell = pd.read_csv("model.csv").query("distance == 150").iloc[0]
    assert not run.findings and cell["crs"] == "EPSG:32634"
    assert_allclose([cell["latitude"], cell["longitude"]], [10, 20 + 150 / 109_639], 0, 1e-7)
    assert "depth of investigation is unknown" in run.model.to_xarray().comment


def test_a_modem_model_runs_from_north_to_south_and_loses_its_air():
    model = read_results(folder("modem")).model

    assert_array_equal(model.ground, [[50, 50], [40, 50]])
    assert_allclose(model.at([-100, -100, 100, 100], [-100, 100, 100, -100], 5), [10, 1000, 100, 1])
    assert_allclose(model.section().sample([0, 200], 5), [1, 100])
    with pytest.raises(GeonbError, match="nothing at a depth"):
        model.plot(depth=500)


def test_a_modem_mask_runs_from_north_to_south_too():
    masks = "| mask\n" * 16 + "2 2 2\n.3 .3\n.3 .3\n.3\n1\n0\n1 1\n0 0\n1 1\n2 2\n1 1\n1 1\n"
    (folder("modem") / "c.cov").write_text(masks)
    assert_array_equal(read_results("run").model.ground, [[50, 50], [40, 40]])


def test_a_volume_is_exported_in_its_place():
    model = read_results(folder("modem"), "EPSG:32634").model
    for name in ("m.csv", "m.nc", "m.vtk"):
        model.save(name, blank=False)
    cell = pd.read_csv("m.csv").query("resistivity == 100").iloc[0]

    assert (cell["elevation"], cell["crs"]) == (45, "EPSG:32634")
    assert_allclose(
        [cell["latitude"], cell["longitude"]], [10 + 100 / 110_608, 20 + 100 / 109_639], 1e-7
    )
    with xr.open_dataset("m.nc") as saved:
        assert saved["resistivity"].sel(z=-45, x=-100, y=100) == 1000
    assert "CELL_TYPES 7" in Path("m.vtk").read_text()
    with pytest.raises(GeonbError, match=r"Save its section\(\)"):
        model.save("m.grd")


@pytest.mark.peer
@pytest.mark.parametrize("name", ["m.vtu", "m.vtk"])
def test_meshio_finds_a_volumes_cells_in_place_and_not_inside_out(name):
    import meshio

    read_results(folder("modem")).model.save(name, blank=False)
    mesh = meshio.read(name)
    corners = mesh.points[mesh.cells_dict["hexahedron"]]
    (cell,) = corners[mesh.cell_data["resistivity"][0].ravel() == 100]
    middle = Transformer.from_crs(4326, 32634).transform(10 + 100 / 110_608, 20 + 100 / 109_639)

    assert_allclose(cell.mean(axis=0), [*middle, 45], 0, 0.05)
    assert np.linalg.det(cell[[1, 3, 4]] - cell[0]) == pytest.approx(300 * 200 * 10, rel=2e-3)


def test_mare2dem_regions_are_found_by_their_seeds():
    model = read_results(folder("mare2dem")).model

    assert model.stations == ("18-0A", "2")
    assert_allclose(model.surface([0, 500]), 100)
    assert_array_equal(model.sample([50, 350, 50, 50], [150, 400, 50, -10]), [5, 100, 100, np.nan])


def test_mare2dem_history_comes_from_the_log_of_the_same_run():
    step = "** Iteration {} **\n Target Misfit: 2\n Model Misfit: {}\n"
    log = "Format: OccamLog.2012.0\n" + step * 2
    (folder("mare2dem") / "a.logfile").write_text(log.format(2, 4.5, 3, 1.581))
    Path("run/b.logfile").write_text(log.format(2, 9, 3, 8))
    assert read_results("run").history.to_numpy().tolist() == [[2, 4.5], [3, 1.581]]


def test_polygons_are_exported_without_their_air():
    read_results(folder("mare2dem")).model.save("m.csv")
    table = pd.read_csv("m.csv")
    # The triangle's corners lie at distances and elevations (0, 0), (400, 0) and (0, -400).
    along, down = table["distance"], -table["elevation"]

    assert table["elevation"].max() == pytest.approx(100, abs=0.2)
    inside = (along > 0) & (down > 0) & (along + down < 400)
    assert inside.any() and table["resistivity"].tolist() == np.where(inside, 5, 100).tolist()


def test_impedances_and_linear_resistivities_are_drawn_as_curves():
    curves = as_curves(read_results(folder("modem")).fit).query("component == 'yx'")
    assert_allclose(curves["observed"], [np.log10(0.2 * 2500 / 3), 53.1301], rtol=1e-5)
    assert_allclose(curves["error"], [0.08 / np.log(10), np.degrees(0.04)])

    Path("run").rename("other")
    linear = as_curves(read_results(folder("occam2d")).fit).query("station == 'east'").iloc[0]
    assert_allclose(list(linear[["observed", "predicted", "error"]]), [2, 2.07918, 0.0434294], 1e-5)


@pytest.mark.parametrize(
    ("program", "name", "old", "new", "cause"),
    [
        ("occam2d", "data", " 2 1 6 50.0 2.0\n", "", r"data:14: the file ends"),
        ("occam2d", "data", " 2 1 6 50.0", " 3 1 6 50.0", r"data:15: there is no site 3"),
        ("occam2d", "data", "45.0 2.0", "46.0 2.0", r"resp:2: the response belongs to other data"),
        ("occam2d", "data", "45.0 2.0", "45,0 2,0", r"data:13: .*decimal comma"),
        ("occam2d", "model", " 1 1\n 4", " 1 2\n 2 2", "4 free blocks, but ITER10.iter has 3"),
        ("occam2d", "model", "File:        mesh", "File:        gone", "'gone', is missing"),
        ("modem", "in.dat", " A ", " A 1 ", r"in.dat:9: .*blank in the code"),
        ("modem", "in.dat", "[V/m]/[T]", "mV", "unit 'mv' is unknown"),
        ("modem", "r_007.rho", " 0 0\n -150 -200 -50\n 0.0\n", "", "ends within"),
        ("mare2dem", "a.poly", "10 9 7", "10 9 9", "no closed outline"),
        ("mare2dem", "a.3.resistivity", "3 5 2", "3 -5 2", r"resistivity:10: a resistivity is -5"),
    ],
)
def test_a_faulty_file_is_named_with_its_line(program, name, old, new, cause):
    with pytest.raises(GeonbError, match=cause):
        read_results(folder(program, name, old, new))


@pytest.mark.parametrize(
    ("program", "name", "old", "new", "code"),
    [
        ("occam2d", "ITER10.iter", "1.581139", "1.2", "other_rms"),
        ("occam2d", "ITER10.iter", "2.0\n!", "1.0\n!", "not_fitted"),
        ("occam2d", "ITER10.iter", OCCAM["ITER10.iter"], "", "empty_file"),
        ("modem", "r_007.rho", MODEM["r_007.rho"], "", "empty_file"),
        ("modem", "r_007.dat", " B ", " C ", "no_response"),
        ("modem", "in.dat", "> 1 2", "> 1 3", "fewer_data"),
        ("mare2dem", "a.3.resp", " 134 1", " 23 1", "unread_data"),
    ],
)
def test_a_doubtful_run_needs_review(program, name, old, new, code):
    result = ResultsLoaderAgent().execute({"path": folder(program, name, old, new)})
    assert result.status == "needs_review" and code in set(result["findings"]["code"])


@each_run
def test_the_workflow_stores_reopens_and_draws(program, blank_figures):
    result = geonb.run("read_results", folder(program))
    again = geonb.open_run(result.run_dir)

    assert again["rms"] == result["rms"] == pytest.approx(np.sqrt(again["chi2"]))
    assert {"section", "misfit", "fit_sections", "fit"} <= again.figures.keys()
    assert (result.run_dir / "model.nc").is_file()
    ax = again["model"].plot(Figure((10, 5)).add_subplot(), (1, 1000), "magma", [30], 2)
    assert ax.get_aspect() == 2 and ax.collections[0].get_clim() == (1, 1000)


@each_run
def test_reading_a_run_as_a_survey_says_where_to_go(program):
    for path in (folder(program), Path("run", sorted(RUNS[program])[-1])):
        with pytest.raises(GeonbError, match="workflow read_results"):
            geonb.read(path)


@pytest.mark.parametrize("read", [geonb.read, read_results])
def test_occam1d_is_not_taken_for_the_programs_whose_format_names_it_shares(read):
    Path("run").mkdir()
    Path("run/a.iter").write_text(ITERATION.format(1, 2))
    Path("run/a.resp").write_text(" Format:    EMResp_1.2\n")
    with pytest.raises(GeonbError, match="Occam1D, which geonb does not read"):
        read("run")


def test_a_modem_data_file_is_a_survey():
    sites = geonb.read(folder("modem") / "in.dat")

    assert sites.names == ["A", "B"] and sites["A"].tipper is None
    assert_allclose(sites["B"].phase[0, 1, 0], 53.1301 - 180, atol=1e-4)
    assert_allclose(sites["A"].rho[0, 0, 1], 0.2 * 2500 * 0.33333)
    assert sites["B"].longitude == pytest.approx(20 + 100 / 109_639, abs=1e-7)


@pytest.mark.parametrize(
    ("name", "stations", "stated", "rms"),
    [("mtpy_example", 15, 1.0, 1.0), ("pycsamt_example", 47, 0.998, 1.022)],
)
def test_the_occam2d_samples(field_data, name, stations, stated, rms):
    """The second ends on a failed iteration, so the program itself gives 1.022 for its model."""
    run = read_results(field_data / "mt/occam2d" / name)
    (response,) = (field_data / "mt/occam2d" / name).glob("*.resp")

    assert (len(run.stations), round(run.stated_rms, 3), round(run.rms, 3)) == (
        stations,
        stated,
        rms,
    )
    assert run.rms == pytest.approx(np.sqrt(np.mean(np.loadtxt(response)[:, 6] ** 2)), abs=1e-4)
    assert np.isfinite(run.model.sample(run.stations["y"], 100)).all()


def test_the_modem_samples(field_data):
    run, log = (read_results(field_data / "mt/modem" / name) for name in ("", "willy_run"))
    residuals = field_data / "mt/modem/Modular_MPI_NLCG_004.res"
    real, imaginary, error = np.loadtxt(residuals, comments=("#", ">"), usecols=(8, 9, 10)).T
    sites = geonb.read(field_data / "mt/modem/ModEM_Data.dat")
    edi = geonb.read(field_data / "mt/profiles/pb_line/pb23c.edi")[0]

    # The sample's data file has larger errors than those that its residuals were found with.
    squares = (real**2 + imaginary**2) / 2
    assert run.stated_rms == pytest.approx(np.sqrt(np.mean(squares / error**2)))
    assert np.sum((run.fit["observed"] - run.fit["predicted"]) ** 2) == pytest.approx(
        2 * squares.sum() * (4e-4 * np.pi) ** 2, 1e-5
    )
    assert run.model.resistivity.shape == (100, 28, 52)
    model, (x, y, z) = run.model, run.stations[["x", "y", "z"]].to_numpy().T
    assert_allclose(
        model.ground[model.x.searchsorted(x) - 1, model.y.searchsorted(y) - 1], -z, 0, 0.01
    )
    assert log.history["rms"].iloc[[0, -1]].round(2).tolist() == [3.52, 3.06]
    assert (len(sites), sites["pb23"].period.size) == (15, 13)
    assert_allclose(sites["pb23"].z[:6], edi.interpolate(sites["pb23"].frequency).z[:6], atol=1e-3)
    assert_allclose(
        [sites["pb23"].latitude, sites["pb23"].longitude], [edi.latitude, edi.longitude], 0, 2e-4
    )


def test_the_mare2dem_sample(field_data):
    result = ResultsLoaderAgent().execute({"path": field_data / "mt/mare2dem"})
    model, fit = result["model"], result["fit"]

    assert (len(model.stations), fit["predicted"].count(), fit["used"].sum()) == (25, 1600, 0)
    assert_array_equal(model.sample([1000, 19_697, -9175], [1000, 2930, 22_067]), [0.3, 50, 100])
    assert list(result.figures) == ["section", "response"] and np.isnan(result["rms"])

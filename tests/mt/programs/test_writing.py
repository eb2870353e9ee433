"""What is written, read by plain code that follows each program's own reading routine."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyproj import Geod, Transformer

import geonb
from geonb.agents import (
    InversionPrepAgent,
    Mare2DEMAgent,
    ModEmAgent,
    Occam2DAgent,
    ResultsLoaderAgent,
)
from geonb.mt.programs.reading import read_results
from geonb.mt.programs.stations import safe_codes
from geonb.mt.sites import FIELD_UNIT, Sites

AGENTS = {"occam2d": Occam2DAgent, "mare2dem": Mare2DEMAgent, "modem": ModEmAgent}
each_program = pytest.mark.parametrize("program", list(AGENTS))
each_2d_program = pytest.mark.parametrize("program", ["occam2d", "mare2dem"])
BLOCK = pd.DataFrame(
    {"resistivity": [200, 5], "left": [None, 250], "right": [None, 750], "base": [None, 400]}
)


def write(program, sites, **settings):
    """The result, with its files saved in the folder `run`."""
    result = AGENTS[program]().execute({"sites": sites, "strike": 30} | settings)
    assert result, result.error
    result[program].save("run")
    return result


def lines_of(name):
    return Path("run", name).read_text(encoding="utf-8").splitlines()


def changed(sites, **fields):
    return Sites(tuple(replace(site, **fields) for site in sites))


def test_codes_are_short_distinct_words_and_safe_names_stay():
    names = ["A 1", "A_1", "a_1", "日本", "Très long station name 1", "Très long station name 2"]
    assert safe_codes(names) == ["A_1_3", "A_1", "a_1_2", "site", "Tres_long_st", "Tres_long__2"]


def test_occam2d_data_hold_each_mode_in_the_frame_of_strike(ridge):
    write("occam2d", ridge, resistivity_floor=0.2, phase_floor=2)
    lines = lines_of("OccamDataFile.dat")
    rows = np.loadtxt(lines[20:])
    last = rows[(rows[:, 0] == 5) & (rows[:, 1] == 3)]

    assert [lines[i][18:] for i in (0, 2, 14, 18)] == ["OCCAM2MTDATA_1.0", "5", "3", "90"]
    assert_allclose(np.array(lines[9:14], float), [0, 500, 1000, 1500, 2000], atol=0.01)
    assert_allclose(np.array(lines[15:18], float), [100, 10, 1])
    assert_array_equal(last[:, 2], [1, 2, 3, 4, 5, 6])
    assert_allclose(last[:, 3], [np.log10(500), 60, 0.5, 0.05, 1, 30], rtol=1e-6)
    assert_allclose(last[:, 4], [0.2 / np.log(10), 2, 0.03, 0.03, 0.2 / np.log(10), 2], rtol=1e-6)


def occam2d_mesh():
    """Of the ridge: the nodes' y, each station's node, the rows' heights, and what is air."""
    mesh, model = lines_of("Occam2DMesh"), lines_of("Occam2DModel")
    across, down = map(int, mesh[1].split()[1:3])
    sizes = np.array(" ".join(mesh[2 : -4 * (down - 1) - 1]).split(), float)
    air = np.array([list(row) for row in mesh[-4 * (down - 1) :]]).reshape(down - 1, 4, -1) == "0"
    y = np.append(0, np.cumsum(sizes[: across - 1]))
    y += float(model[7][18:]) - y[int(model[10].split()[0])]
    return y, np.abs(y[:, None] - 500 * np.arange(5)).argmin(axis=0), sizes[across - 1 :], air


def test_occam2d_stations_stand_on_level_nodes_within_a_block(ridge):
    write("occam2d", ridge)
    y, nodes, heights, air = occam2d_mesh()
    sides = np.cumsum(np.array(lines_of("Occam2DModel")[10].split(), int))

    assert_allclose(y[nodes], 500 * np.arange(5), atol=0.01)
    assert set(nodes).isdisjoint(sides)
    assert_array_equal(air[:, :, nodes], air[:, :, nodes - 1])
    top = heights @ air[:, 0, nodes] + [site.elevation for site in ridge]
    assert np.ptp(top) < heights[0] < 4  # the heights are right to within one row


@pytest.mark.parametrize("cell_size", [None, 30, 120])
def test_occam2d_has_two_rows_of_one_block_below_each_station(ridge, cell_size):
    """Otherwise the program falls back to a cruder derivative, and warns at every solution."""
    levels = (300.0, 302.9, 306.1, 420.0, 417.2)
    sites = Sites(tuple(replace(s, elevation=h) for s, h in zip(ridge, levels, strict=True)))
    write("occam2d", sites, cell_size=cell_size)
    _, nodes, heights, air = occam2d_mesh()
    bases = np.cumsum([int(line.split()[0]) for line in lines_of("Occam2DModel")[9:-1:2]])

    assert set(air[:, 0, nodes].sum(axis=0) + 1).isdisjoint(bases)
    assert np.ptp(heights @ air[:, 0, nodes] + levels) < heights[0]


def test_occam2d_startup_and_statics_carry_the_controls(ridge):
    known = pd.DataFrame({"station": ["=Süd"], "factor": [2.0]})
    controls = {"bounds": (1, 1000), "smoothing_ratio": 0.25, "max_iterations": 7}
    write("occam2d", ridge, static_shift="solve", shift_factors=known, **controls)
    startup = dict(line.split(":") for line in lines_of("Occam2DStartup") if ":" in line)
    statics = np.loadtxt(lines_of("Occam2DStatics")[7:])

    assert_allclose(np.array(startup["Model Limits"].split(","), float), [0, 3])
    assert (int(startup["Roughness Type"]), int(startup["Iterations to run"])) == (204, 7)
    assert statics[:, :2].tolist() == [[site, kind] for site in (1, 2, 4, 5) for kind in (1, 5)]
    assert read_results("run").model is not None  # the count of parameters allows for them


def test_mare2dem_data_and_receivers(ridge):
    write("mare2dem", ridge, mode="tm+tipper", frequency_range=(5, 200), static_shift="solve")
    lines = lines_of("line.emdata")
    zone, half, north, east, strike = lines[1].split(":")[1].split()
    receivers, rows = [line.split() for line in lines[7:12]], np.loadtxt(lines[14:])
    origin = Transformer.from_crs(4326, 32754, always_xy=True).transform(139.7, -30.2)

    assert (zone, half) == ("54", "S")
    assert_allclose([float(east), float(north)], origin, atol=0.5, rtol=0)
    assert float(strike) == pytest.approx(30 - 1.3 * np.sin(np.radians(30.2)), abs=0.02)
    assert [row[7:] for row in receivers[2:4]] == [["1", "Sud"], ["1", "s3"]]
    assert_allclose(np.array(receivers[1][:3], float), [0, 500, -339.9], atol=0.05)
    assert len(rows) == int(lines[12].split(":")[1]) == 5 * 2 * 4
    expected = [[106, 2, 5, 5, 30], [125, 2, 5, 5, 1], [133, 2, 5, 5, 0.5], [134, 2, 5, 5, 0.05]]
    assert_allclose(rows[-4:, :5], expected, rtol=1e-6)


def test_mare2dem_regions_tile_the_model_without_slivers_and_are_all_smoothed(ridge):
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    free = int(write("mare2dem", ridge).key_numbers[-1].value.replace(",", ""))
    polygons = read_results("run").model.polygons
    corners = [each @ [1, 1j] for each in polygons]
    area = np.array([np.sum(c.conj() * np.roll(c, -1)).imag / 2 for c in corners])
    around = np.array([np.abs(c - np.roll(c, 1)).sum() for c in corners])
    lines = lines_of("line.penalty")
    entries = int(lines[1].split()[0])
    column, value = np.loadtxt(lines[2 : 2 + entries]).T
    penalty = csr_array((value, column.astype(int) - 1, np.array(lines[2 + entries :], int) - 1))

    assert len(polygons) == free + 1 == penalty.shape[1] + 1
    assert area.sum() == pytest.approx(np.ptp(np.concatenate(polygons), axis=0).prod())
    assert (around**2 / area).max() < 4 * 30  # about four times a thin rectangle's aspect
    assert not (penalty @ np.ones(free)).any()
    assert connected_components(abs(penalty.T @ penalty))[0] == 1


@each_2d_program
def test_a_starting_model_comes_back_in_its_place_under_the_stations_names(ridge, program):
    write(program, ridge, start_model=BLOCK)
    run = read_results("run")
    run.model.save("model.csv")
    low = pd.read_csv("model.csv").query("resistivity < 6")
    bearing, _, distance = Geod(ellps="WGS84").inv(
        139.7, -30.2, low["longitude"].mean(), low["latitude"].mean()
    )

    assert list(run.model.stations) == ridge.names
    assert_allclose(run.model.sample([500, 1500, 500], [200, 200, 900]), [5, 200, 200], rtol=1e-4)
    assert (bearing, distance) == (pytest.approx(120, abs=0.1), pytest.approx(500, abs=70))
    assert low.loc[(low["distance"] - 500).abs().idxmin(), "ground"] == pytest.approx(340, abs=6)


def modem_rows():
    rows = [line.split() for line in lines_of("ModEM_Data.dat") if line[0] not in "#>"]
    table = pd.DataFrame(rows, columns="period code lat lon x y z name re im error".split())  # noqa: SIM905
    return table.astype(dict.fromkeys(table.columns.drop(["code", "name"]), float))


def test_modem_data_are_turned_with_the_grid_and_floored(ridge):
    write("modem", ridge)
    headers = [line for line in lines_of("ModEM_Data.dat") if line[0] == ">"]
    rows = modem_rows().query("code == 'Sud' and period == 0.1").set_index("name")
    z = rows["re"] + 1j * rows["im"]

    assert headers[:4] == ["> Full_Impedance", r"> exp(+i\omega t)", "> [mV/km]/[nT]", "> 0.00"]
    assert headers[5::3] == ["> 3 5", "> []", "> 3 5"]
    assert_allclose(0.2 * 0.1 * np.abs(z[["ZXY", "ZYX"]]) ** 2, [300, 10], rtol=1e-5)
    assert_allclose(np.angle(z[["ZXY", "ZYX"]], deg=True), [60, -150], atol=1e-4)
    assert_allclose(z[["ZXX", "ZYY", "TX", "TY"]], [0, 0, 0, 0.3 + 0.05j], atol=1e-6)
    xy, yx = 0.05 * np.abs(z[["ZXY", "ZYX"]])
    assert_allclose(rows["error"], [(xy * yx) ** 0.5, xy, yx, (xy * yx) ** 0.5, 0.03, 0.03], 1e-5)
    places = modem_rows().drop_duplicates("code")
    assert_allclose(places[["x", "y"]].T, [[0] * 5, np.arange(-1000, 1001, 500)], atol=0.2)


def test_modem_stations_stand_on_the_ground_whose_air_is_masked(ridge):
    layers = pd.DataFrame({"resistivity": [30, 300], "thickness": [200, None]})
    write("modem", ridge, strike=None, start_model=layers)
    lines, places = lines_of("ModEM_Model.rho"), modem_rows().drop_duplicates("code")
    nx, ny, nz = map(int, lines[1].split()[:3])
    origin = np.array(lines[-2].split(), float)
    x, y, z = (
        o + np.cumsum([0, *map(float, w.split())]) for o, w in zip(origin, lines[2:5], strict=True)
    )
    rho = np.exp(np.loadtxt(lines[5:-2])).reshape(nz, ny, nx)[:, :, ::-1].transpose(0, 2, 1)
    covariance = [line.split() for line in lines_of("covariance.cov")[16:] if line]
    masks = np.full(rho.shape, -1)
    for start in range(6, len(covariance), nx + 1):
        first, last = map(int, covariance[start])
        masks[first - 1 : last] = np.array(covariance[start + nx : start : -1], int)
    row, column, layer = (
        np.searchsorted(edges, places[name]) - 1
        for edges, name in zip((x, y, z), "xyz", strict=True)
    )

    assert_allclose(places["x"].diff()[1:], 500 * np.cos(np.radians(120)), atol=0.2)
    assert_array_equal(masks, rho < 1e9)
    assert_array_equal((rho[:, row, column] < 1e9).argmax(axis=0), layer)
    assert_allclose(-places["z"], [site.elevation for site in ridge], atol=np.diff(z)[0] / 2 + 0.01)
    model = read_results("run").model
    assert_allclose(model.at(places["x"], places["y"], [[100], [400]]).T, [[30, 300]] * 5, 1e-4)


def test_modem_data_read_back_as_the_same_survey(ridge):
    write("modem", ridge)
    back = geonb.read("run/ModEM_Data.dat")

    assert back.names == ["North_Ridge_", "North_Ridg_2", "Sud", "s3", "S3_2"]
    assert_allclose(back[4].rho[:, [0, 1], [1, 0]], [[500, 10]] * 3, rtol=1e-5)
    assert_allclose([back[4].rotation, back[4].tipper_rotation], 30)
    assert_allclose(
        [back[4].latitude, back[4].longitude], [ridge[4].latitude, ridge[4].longitude], 1e-7
    )


def test_modem_brings_stations_to_one_list_of_periods_and_extrapolates_none(make_site):
    earth = {"earth": ((100.0,), ())}
    own = [np.logspace(-2, 2, 17), np.logspace(-2, 2, 17), np.logspace(-1.9, 0.5, 11)]
    sites = Sites(tuple(make_site(f"S{i}", 300 * i, period=p, **earth) for i, p in enumerate(own)))
    write("modem", sites, periods_per_decade=1, mode="off-diagonal", strike=None)
    rows = modem_rows()

    assert "> Off_Diagonal_Impedance" in lines_of("ModEM_Data.dat")
    assert_allclose(rows["period"].unique(), [0.01, 0.1, 1, 10, 100])
    assert_allclose(rows.query("code == 'S2'")["period"].unique(), [0.1, 1])
    assert_allclose(0.2 * rows["period"] * (rows["re"] ** 2 + rows["im"] ** 2), 100, rtol=1e-5)


def test_modem_lays_scalar_dipoles_along_the_line(ridge):
    z = np.full((3, 2, 2), np.nan, dtype=complex)
    z[:, 0, 1] = (3 + 4j) * FIELD_UNIT
    scalar = changed(ridge, z=z, rotation=None, tipper=None, tipper_error=None)
    write("modem", scalar, strike=None)
    rows = modem_rows()

    assert rows[["name", "re", "im"]].drop_duplicates().to_numpy().tolist() == [["ZYX", -3, -4]]
    assert rows["x"].abs().max() < 0.2


def test_modem_claims_no_bearing_for_a_line_of_distances_alone(field_data):
    result = ModEmAgent().execute({"path": field_data / "mt/zonge/K2.AVG"})
    axes = result["setup"].set_index("item")["as written"]["Axes"]
    assert "bearing is unknown" in axes and "from north" not in axes


@each_program
def test_edits_band_and_stations_left_out_are_honoured(ridge, program):
    edits = pd.DataFrame(
        {"action": ["reject"], "station": ["s3"], "component": ["te"], "period_max": [0.02]}
    )
    result = write(program, ridge, edits=edits, period_range=(None, 0.5), exclude_stations="=Süd")
    fit = read_results("run").fit
    te = fit[fit["component"].isin(["te", "xy"])].groupby("station")["period"].nunique()

    assert_allclose(fit["period"].unique(), [0.01, 0.1])
    assert te.to_dict() == {"North Ridge 07-b": 2, "North Ridge 07-c": 2, "s3": 1, "S3": 2}
    assert "Left out: =Süd" in result.summary
    assert "=Süd: left out on request" in Path("run/README.txt").read_text(encoding="utf-8")


@each_program
def test_repeated_stations_break_no_export(ridge, program):
    result = write(program, ridge.merge(ridge[:2]), topography="flat")
    run = read_results("run")

    assert len(run.stations) == run.stations["code"].str.lower().nunique() == 7
    assert run.stations["z"].nunique() == 1
    assert (result.status == "needs_review") == (program == "modem")
    assert all(
        text.isascii() for name, text in result[program].files.items() if name[0] not in "sR"
    )


@pytest.mark.parametrize(
    ("program", "settings", "cause"),
    [
        ("occam2d", {"strike": "20,30"}, "one value of each"),
        ("mare2dem", {"bounds": (1, 5), "start_resistivity": 50}, "not inside the bounds"),
        ("modem", {"cell_size": 0.1}, "over 3,000,000 cells"),
        ("modem", {"start_model": BLOCK}, "no place in 3D"),
        ("modem", {"error_floor": 0}, "floor is zero"),
        ("modem", {"period_range": (50, 60)}, "two or more places"),
        ("modem", {"bounds": (1, 5)}, "takes no 'bounds'"),
        (
            "modem",
            {"edits": pd.DataFrame({"action": ["reject"], "station": ["s3"], "component": ["tm"]})},
            "without a strike",
        ),
        ("modm", {}, "Did you mean 'modem'"),
    ],
)
def test_what_cannot_be_written_is_refused(ridge, program, settings, cause):
    result = InversionPrepAgent().execute({"sites": ridge, "program": program} | settings)
    assert not result and cause in f"{result.error} {result.error_fix_hint}"


@each_program
def test_stations_without_positions_are_refused(ridge, program):
    result = AGENTS[program]().execute({"sites": changed(ridge, latitude=None, longitude=None)})
    assert not result and "positions" in result.error


def test_the_preparing_agent_writes_to_an_output_folder(ridge, blank_figures):
    result = InversionPrepAgent().execute({"sites": ridge, "output_dir": "out"})

    assert result["program"] == "occam2d"
    assert Path("out/occam2d/Occam2DStartup").is_file()
    assert "no response" in ResultsLoaderAgent().execute({"path": "out/occam2d"}).summary


@each_program
def test_a_workflow_applies_qc_and_reopens(program, blank_figures):
    folder = geonb.examples.mt_profile("faulty", stations=5)
    result = geonb.run(program, folder, period_range=(0.01, 0.1))
    again = geonb.open_run(result.run_dir)
    fit = read_results(result.run_dir / program).fit
    mirrored = fit.query("station == 'SYN04' and component in ['te', 'xy']")

    assert result.status == "success" and result.pending is None
    assert again[program].files == result[program].files
    assert "SYN05b" not in set(fit["station"])
    assert (mirrored["observed"] > 0).all() and len(mirrored)


@pytest.mark.peer
def test_mtpy_reads_occam2d_files_to_the_same_values(ridge):
    from mtpy.modeling.occam2d import Occam2DData, Occam2DModel

    write("occam2d", ridge, start_model=BLOCK, topography="flat")
    data, model = Occam2DData(), Occam2DModel(iter_fn=Path("run/Occam2DStartup").absolute())
    data.read_data_file(Path("run/OccamDataFile.dat"))
    model.build_model()
    rows = data.dataframe.query("station == 'S3_2'")
    ours = read_results("run").model

    assert_allclose(np.sort(rows["period"]), [0.01, 0.1, 1])
    columns = ["profile_offset", "res_xy", "phase_xy", "res_yx", "phase_yx", "res_xy_model_error"]
    assert_allclose(rows[columns], [[2000, 500, 60, 10, -150, 0.1]] * 3, rtol=1e-5)
    assert_allclose(rows["t_zy"].to_numpy(complex), 0.5 + 0.05j, rtol=1e-6)
    rows, columns = ours.resistivity.shape
    assert_allclose(10 ** model.res_model[::-1][:rows, :columns], ours.resistivity, rtol=1e-5)


@pytest.mark.peer
def test_mtpy_reads_modem_files_to_the_same_values(ridge):
    from mtpy.modeling import StructuredGrid3D
    from mtpy.modeling.modem import Covariance, Data

    write("modem", ridge, strike=None)
    table, grid, covariance = (
        Data().read_data_file("run/ModEM_Data.dat").dataframe,
        StructuredGrid3D(),
        Covariance(),
    )
    grid.from_modem("run/ModEM_Model.rho")
    covariance.read_cov_file("run/covariance.cov")
    rows, ours = table.query("station == 'Sud'").sort_values("period"), read_results("run").model

    z = rows[["z_xx", "z_xy", "z_yx", "z_yy"]].to_numpy(complex).reshape(3, 2, 2)
    assert_allclose(z * FIELD_UNIT, ridge[2].z, rtol=1e-5)
    assert_allclose(rows[["t_zx", "t_zy"]].to_numpy(complex), ridge[2].tipper, rtol=1e-5)
    assert_allclose(
        rows[["latitude", "longitude"]], [[ridge[2].latitude, ridge[2].longitude]] * 3, 1e-7
    )
    assert_allclose(grid.nodes_north, np.diff(ours.x))
    assert_allclose(
        grid.res_model, np.nan_to_num(ours.resistivity, nan=1e12).transpose(1, 2, 0), 1e-4
    )
    assert_array_equal(covariance.mask_arr[::-1], grid.res_model < 1e9)  # kept in the file's order

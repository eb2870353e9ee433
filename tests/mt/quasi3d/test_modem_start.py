"""A quasi-3D model as ModEM's start."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from geonb.agents import ModEmAgent
from geonb.errors import FormatError
from geonb.mt.programs.reading import read_results
from geonb.mt.quasi3d.columns import read_columns

COARSE = {"cell_size": 250, "period_range": (0.01, 1)}
BASE = 600  # m, of the upper of two layers


def upper(north, east):
    """A resistivity that no mirror or quarter turn maps onto itself. Places are in m."""
    return 50 * np.exp(north / 2500 - east / 6000)


@pytest.fixture(scope="module")
def columns(inverted):
    table = inverted["columns"].query("top == 0")
    stations = inverted["stations"]
    table = table.assign(resistivity=upper(stations["north"], stations["east"]).to_numpy())
    return pd.concat([table, table.assign(top=BASE, resistivity=1000.0)])


def write(sites, **settings):
    result = ModEmAgent().execute({"sites": sites, **settings})
    assert result, result.error
    Path("run").mkdir()
    for name, text in result["modem"].files.items():
        Path("run", name).write_text(text)
    return result


@pytest.mark.parametrize("strike", [None, 35])
def test_each_station_stands_on_its_own_column(area_sites, inverted, columns, strike):
    write(area_sites, start_volume=columns, strike=strike, **COARSE)
    model, stations = read_results("run").model, inverted["stations"]
    place = model.station_x, model.station_y
    assert_allclose(model.at(*place, 300), upper(stations["north"], stations["east"]), rtol=0.08)
    assert_allclose(model.at(*place, 900), 1000, rtol=1e-4)
    far = model.at(model.x[[0, -1]], model.y[[0, -1]], 300)
    mean = np.exp(np.log(columns.query("top == 0")["resistivity"]).mean())
    assert_allclose(far, mean, rtol=1e-4)


def test_the_models_own_file_is_that_of_the_workflow(area_sites, inverted):
    write(area_sites, start_volume=inverted)
    inverted["model"].save("start.rho")
    text = Path("start.rho").read_text()
    assert text == Path("run/ModEM_Model.rho").read_text() and text.startswith("# Quasi-3D")


def test_the_columns_of_another_survey_are_refused(area_sites, columns):
    elsewhere = columns.assign(latitude=columns["latitude"] + 1)
    result = ModEmAgent().execute({"sites": area_sites, "start_volume": elsewhere, **COARSE})
    assert "far from all of these stations" in result.error


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("A,1,2,0,10", "the top is 0"),
        ("A,1,3,50,10", "A has moved"),
        ("A,1,2,50,-1", "the resistivity is -1"),
        ("B,,2,0,10", "the latitude is missing"),
    ],
)
def test_a_faulty_table_is_refused_by_its_line(row, cause):
    Path("c.csv").write_text(f"station,latitude,longitude,top,resistivity\nA,1,2,0,10\n{row}\n")
    with pytest.raises(FormatError, match=rf"c\.csv:3: {cause}"):
        read_columns("c.csv")


@pytest.mark.peer
def test_mtpy_finds_each_column_below_its_station(area_sites, inverted, columns):
    from mtpy.modeling import StructuredGrid3D
    from mtpy.modeling.modem import Data

    write(area_sites, start_volume=columns, **COARSE)
    (grid := StructuredGrid3D()).from_modem("run/ModEM_Model.rho")
    data = Data().read_data_file("run/ModEM_Data.dat").dataframe.drop_duplicates("station")
    stations = inverted["stations"].set_index("station")
    assert len(data) == len(area_sites)
    for name, site in data.set_index("station").iterrows():
        north = np.searchsorted(grid.grid_north, site["model_north"]) - 1
        east = np.searchsorted(grid.grid_east, site["model_east"]) - 1
        column = grid.res_model[north, east]
        ground = grid.grid_z[(column < 1e9).argmax()]
        assert -ground == pytest.approx(area_sites[name].elevation, abs=20)
        assert ground == pytest.approx(site["model_elevation"], abs=0.01)
        found = column[np.searchsorted(grid.grid_z, ground + np.array([300, 900])) - 1]
        expected = upper(*stations.loc[name, ["north", "east"]]), 1000
        assert_allclose(found, expected, rtol=0.08)

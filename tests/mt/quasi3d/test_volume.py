"""The volume's places, pictures and files."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from pyproj import Geod, Transformer

from geonb.earth.volume_plot import THREE_D
from geonb.errors import GeonbError


@pytest.fixture(scope="module")
def model(inverted):
    return inverted["model"]


def test_x_is_north_and_y_east_in_metres(model):
    ends = (np.full(19, model.longitude[0]), np.full(19, model.latitude[0]))
    azimuth, _, far = Geod(ellps="WGS84").inv(*ends, model.longitude[1:], model.latitude[1:])
    ours = model.station_x + 1j * model.station_y
    assert_allclose(ours[1:] - ours[0], far * np.exp(1j * np.radians(azimuth)), atol=3)


def test_a_place_can_be_given_in_any_way(model):
    name, north, east = model.stations[7], model.latitude[7], model.longitude[7]
    easting, northing = Transformer.from_crs(4326, 32754).transform(north, east)
    by_degrees = model.sample(depth=400, latitude=north, longitude=east)
    assert model.sample(depth=400, easting=easting, northing=northing) == by_degrees
    assert model.sample(depth=400, station=name) == pytest.approx(by_degrees, rel=0.15)
    assert np.isnan(model.sample(depth=400, latitude=north + 0.1, longitude=east))
    with pytest.raises(GeonbError, match="no station 'SYN99'"):
        model.sample(depth=400, station="SYN99")


def test_a_section_runs_between_stations_and_has_their_depth_of_investigation(model):
    section = model.section("SYN11", "SYN15")
    assert section.stations == tuple(f"SYN{n}" for n in range(11, 16))
    assert section.sample(0, 400) == pytest.approx(model.at(*model.place(station="SYN11"), 400))
    reach = model.layers.depth_of_investigation
    assert np.nanmax(section.depth_of_investigation) == pytest.approx(reach.max())
    with pytest.raises(GeonbError, match="outside the model"):
        model.section((9e4, 0), (9e4, 500))


def test_the_map_and_the_3d_view_ring_the_3d_stations_and_give_the_misfit(model):
    ringed = np.array([model.station_y, model.station_x])[:, model.three_d]
    ax = model.plot(Figure().add_subplot(), depth=300)
    (rings,) = (line for line in ax.lines if line.get_label() == THREE_D)
    assert_allclose(rings.get_data(), ringed)

    view = model.plot_3d(depths=[300])
    (rings,) = view.select_traces({"name": THREE_D})
    assert_allclose([rings.x, rings.y], ringed)
    sheet = view.data[0]
    assert_allclose(10**sheet.surfacecolor, model.at(sheet.y, sheet.x, 300), rtol=1e-4)
    assert np.nanmax(np.abs(sheet.z - model.ground_at(sheet.y, sheet.x) + 300)) < 0.01
    for title in (ax.get_title("left"), view.layout.title.text):
        assert title.startswith(f"Quasi-3D model: RMS {model.rms:.2f}")


@pytest.mark.slow
def test_every_file_says_quasi_3d_and_puts_the_conductor_at_the_crest(model, tmp_path):
    rasterio = pytest.importorskip("rasterio")
    crest = model.layers.resistivity[np.searchsorted(model.z, 250) - 1].argmin()
    place = Transformer.from_crs(4326, 32754).transform(
        model.latitude[crest], model.longitude[crest]
    )
    for suffix in ("nc", "csv", "vtu", "html"):
        model.save(f"model.{suffix}")
        assert b"Quasi-3D" in (tmp_path / f"model.{suffix}").read_bytes()
    model.save("model.tif", depths=[250])
    with rasterio.open("model.tif") as image:
        values = image.read(1, masked=True)
        assert "Quasi-3D" in image.descriptions[0] and image.crs.to_epsg() == 32754
        assert_allclose(image.xy(*np.unravel_index(values.argmin(), values.shape)), place, atol=200)
    table = pd.read_csv("model.csv")
    layer = table[table["z"] == table["z"][(table["z"] - 250).abs().idxmin()]]
    least = layer.loc[layer["resistivity"].idxmin()]
    assert_allclose([least["easting"], least["northing"]], place, atol=200)
    assert least["elevation"] == pytest.approx(model.layers.elevation[crest] - least["z"], abs=10)
    with xr.open_dataset("model.nc") as saved:
        assert_allclose(saved["station_resistivity"], model.layers.resistivity)

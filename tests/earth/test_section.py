import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

from geonb.earth.line import locate_line
from geonb.earth.section import Section
from geonb.errors import GeonbError

METRES_PER_DEGREE = 111319.4908  # along the equator
TOPS = np.array([0.0, 10.0, 100.0, 1000.0])


def section(along=(200, 0, 100, 300, 1000), names=None):
    """Station k has resistivities (k + 1) × (1, 10, 100, 1000) from the top down."""
    count = len(along)
    longitude = np.array(along, dtype=float) / METRES_PER_DEGREE
    rho = np.outer([1.0, 10, 100, 1000], np.arange(1, count + 1))
    return Section(
        "Stitched 1D models", names or tuple(f"S{k}" for k in range(count)), 0 * longitude,
        longitude, locate_line(0 * longitude, longitude), TOPS, rho, np.full(rho.shape, 0.5),
        np.full(count, 300.0), np.arange(count) > 0, 1.2,
    )  # fmt: skip


def without_model(model, column):
    rho, reach = model.resistivity.copy(), model.depth_of_investigation.copy()
    rho[:, column] = reach[column] = np.nan
    return replace(model, resistivity=rho, depth_of_investigation=reach)


def draw(model, **options):
    ax = model.plot(Figure(layout="constrained").add_subplot(), **options)
    FigureCanvasAgg(ax.figure).draw()
    return ax


def colour_at(ax, distance, depth):
    pixels = np.asarray(ax.figure.canvas.buffer_rgba())
    x, y = ax.transData.transform((distance, depth))
    return pixels[-int(y), int(x), :3].astype(int)


def test_sample_takes_the_nearest_station_and_broadcasts():
    model = section()

    assert model.sample(0, 5) == 2.0
    assert isinstance(model.sample(0, 5), float)
    assert_array_equal(
        model.sample([49, 51, 210], [[0], [10], [1e6]]), np.outer([1, 10, 1000], [2, 3, 1])
    )


@pytest.mark.parametrize(
    "point", [(600, 5), (-60, 5), (1100, 5), (0, -1), (np.nan, 5), (0, np.nan), (300, 5)]
)
def test_sample_invents_nothing(point):
    assert np.isnan(without_model(section(), 3).sample(*point))


def test_repeated_stations_do_not_open_gaps():
    model = section((0, 1, 100, 101, 200, 201, 300, 301))
    assert np.isfinite(model.sample(np.arange(300), 5)).all()


def test_a_repeat_without_a_model_does_not_blank_its_twin():
    model = without_model(section((0, 100, 101, 200, 300)), 2)
    assert model.sample(101, 5) == model.sample(140, 5) == 2


def test_netcdf_holds_the_model_in_line_order(tmp_path):
    section().save(tmp_path / "new" / "model.nc")

    with xr.open_dataset(tmp_path / "new" / "model.nc", engine="h5netcdf") as saved:
        assert saved.attrs["format_version"] == 1
        assert saved["station"].values.tolist() == ["S1", "S2", "S0", "S3", "S4"]
        assert_allclose(saved["distance"], [0, 100, 200, 300, 1000], atol=0.01)
        assert saved["resistivity"].sel(distance=200, depth=50, method="nearest") == 10
        assert saved["investigated"][:, 0].values.tolist() == [True, True, True, False]


@pytest.mark.parametrize("along", [(0, np.nan, 100), (np.nan,) * 3])
def test_exports_keep_stations_without_positions_and_give_them_no_distance(along):
    section(along).save("model.nc")
    dataset = section(along).to_xarray()

    assert dataset["resistivity"].dims == ("depth", "station")
    assert dataset["resistivity"].sel(station="S1")[0] == 2
    assert np.isnan(dataset["distance"].sel(station="S1"))


def test_csv_lists_layers_and_guards_names():
    without_model(section((0, 100, 200), ("=1+1", "b", "c")), 1).save("model.csv", blank=False)
    table = pd.read_csv("model.csv")

    assert table["station"].tolist() == ["'=1+1"] * 4 + ["c"] * 4
    assert table["resistivity"].tolist() == [1, 10, 100, 1000, 3, 30, 300, 3000]
    assert_array_equal(table["base"][:4], [10, 100, 1000, np.nan])


@pytest.mark.parametrize(
    ("name", "start"), [("a.PNG", b"\x89PNG"), ("a.svg", b"<?xml"), ("a.pdf", b"%PDF")]
)
def test_pictures_are_saved(tmp_path, name, start):
    section().save(name)
    assert (tmp_path / name).read_bytes().startswith(start)
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_an_unknown_suffix_is_refused(tmp_path):
    with pytest.raises(GeonbError, match=r"model\.xyz"):
        section().save("model.xyz")
    assert not list(tmp_path.iterdir())


def test_plot_fades_the_deep_part_and_leaves_gaps_blank():
    ax = draw(section(), limits=(1e3, 1e4), cmap="gray")

    assert colour_at(ax, 200, 50).max() == 0
    assert 150 < colour_at(ax, 200, 400).min() < 255
    assert colour_at(ax, 600, 50).min() == 255
    assert ax.yaxis_inverted()
    assert "Stitched 1D models" in ax.get_title("left")
    assert {"W", "E"} <= {text.get_text() for text in ax.texts}
    legend = [text.get_text() for text in ax.get_legend().get_texts()]
    assert legend == ["Fitted", "Not fitted", "Depth of investigation (faded below)"]


def test_exaggeration_and_contours():
    ax = draw(section((0, 400, 800)), exaggeration=2, contours=[8])
    origin, corner = ax.transData.transform([(0, 0), (100, 100)])

    assert_allclose((origin - corner)[1] / (corner - origin)[0], 2)
    assert "exaggeration 2×" in ax.get_title("left")
    assert "8" in {text.get_text() for text in ax.texts}
    assert len(draw(section(), contours=3).collections[1].levels) == 3


def test_the_axis_says_when_it_is_not_a_distance():
    assert "not a distance" in draw(section((np.nan,) * 3)).get_xlabel()


@pytest.mark.parametrize("odd", [np.nan, -5e6])
def test_a_station_that_cannot_be_drawn_is_named(odd):
    ax = draw(section((0, 100, odd, 200, 300)))
    assert "Not drawn: S2" in ax.get_xlabel()
    assert_allclose(ax.get_xlim(), (-50, 350), atol=0.1)


def test_one_station_is_a_depth_profile():
    model = section((0,), ("$x^$",))
    ax = draw(model)

    assert ax.get_xlabel() == "Resistivity (Ω·m)"
    assert "$x^$" in ax.get_title("left")
    assert model.sample(250, 50) == 10


@pytest.mark.parametrize(
    "options", [{"limits": (0, 10)}, {"cmap": "virdis"}, {"exaggeration": -1}, {"contours": [-3]}]
)
def test_bad_plot_options_are_refused(options):
    with pytest.raises(GeonbError):
        draw(section(), **options)


def test_importing_a_section_loads_neither_xarray_nor_matplotlib():
    code = "import sys, geonb.earth.section; print({'xarray', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"

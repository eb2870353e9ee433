import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyproj import Geod

from geonb.earth.line import locate_line


def walk(along, azimuth, start=(-30.0, 140.0)):
    """Latitudes and longitudes `along` a geodesic, in m."""
    ones = np.ones(len(along))
    longitude, latitude, _ = Geod(ellps="WGS84").fwd(
        start[1] * ones, start[0] * ones, azimuth * ones, np.asarray(along, float)
    )
    return latitude, longitude


@pytest.mark.parametrize(
    ("azimuth", "forwards", "ends"),
    [
        (90, True, ("W", "E")),
        (270, False, ("W", "E")),
        (45, True, ("SW", "NE")),
        (315, False, ("NW", "SE")),
        (0, True, ("S", "N")),
        (350, True, ("S", "N")),
        (175, False, ("S", "N")),
    ],
)
def test_distance_starts_at_the_western_or_southern_end(azimuth, forwards, ends):
    along = np.array([300.0, 0.0, 1000.0, 450.0, 800.0])
    line = locate_line(*walk(along, azimuth))

    assert_allclose(line.distance, along if forwards else 1000 - along, atol=0.01)
    assert_allclose(line.offset, 0, atol=0.01)
    assert line.azimuth == pytest.approx((azimuth + (0 if forwards else 180)) % 360, abs=0.01)
    assert (line.ends, line.located, line.is_profile, line.note) == (ends, True, True, "")
    assert_array_equal(line.order, [1, 0, 3, 4, 2] if forwards else [2, 4, 3, 0, 1])


@pytest.mark.parametrize("start", [(-33.0, 20.0), (60.0, 172.0)], ids=["plain", "antimeridian"])
def test_a_1500_km_line_keeps_its_length(start):
    along = np.linspace(0, 1.5e6, 16)
    line = locate_line(*walk(along, 60, start))

    assert_allclose(line.distance, along, atol=1.0)
    assert np.abs(line.offset).max() < 50


@pytest.mark.parametrize("count", [4, 6, 30, 200])
@pytest.mark.parametrize("away", [1500.0, 40e3, 6e6])
def test_one_misplaced_station_does_not_swing_the_line(count, away):
    along = np.linspace(0, 3000, count)
    latitude, longitude = walk(along, 90)
    (latitude[1],), (longitude[1],) = walk([away], 350, (latitude[1], longitude[1]))
    line = locate_line(latitude, longitude)

    assert line.azimuth == pytest.approx(90, abs=0.1)
    # Only a stray is barred from being the western end.
    origin = 0 if away > 1e4 else line.distance[0]
    assert_allclose(np.delete(line.distance, 1) - origin, np.delete(along, 1), atol=0.1)
    assert line.offset[1] == pytest.approx(-away * np.cos(np.radians(10)), rel=0.01)
    assert np.flatnonzero(line.stray).tolist() == ([1] if away > 1e4 else [])
    assert ("Far from the rest" in line.note) == (away > 1e4)


def test_a_dense_centre_with_sparse_wings_has_no_strays():
    along = np.concatenate([np.linspace(0, 1000, 20), [2e3, 4e3, 8e3, 16e3, 32e3]])
    assert not locate_line(*walk(along, 90)).stray.any()


@pytest.mark.parametrize("shape", [(2, 2), (2, 5), (5, 5)])
def test_a_grid_is_not_a_profile(shape):
    north, east = np.indices(shape).reshape(2, -1) * 0.01
    line = locate_line(north, east)
    assert line.located
    assert not line.is_profile
    assert "area" in line.note


@pytest.mark.parametrize(
    "positions",
    [([None] * 3, [None] * 3), ([5.0] * 3, [7.0] * 3), ([5.0, np.nan, 91.0], [7.0, 7.1, 7.2])],
    ids=["missing", "coincident", "one known"],
)
def test_without_two_positions_distance_is_the_index(positions):
    line = locate_line(*positions)

    assert_array_equal(line.distance, [0, 1, 2])
    assert (line.located, line.azimuth, line.ends) == (False, None, ("", ""))
    assert "file order" in line.note


def test_a_station_without_a_position_is_not_given_one():
    latitude, longitude = walk([0, 100, 200, 300], 90)
    line = locate_line([latitude[0], None, *latitude[2:]], longitude)

    assert_allclose(line.distance, [0, np.nan, 200, 300], atol=0.01)
    assert_array_equal(line.order, [0, 2, 3, 1])
    assert line.note == "No position for 1 of 4 stations"

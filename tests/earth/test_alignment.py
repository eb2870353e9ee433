"""Sections of a known ground, on different meshes and from different origins."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyproj import Geod

from geonb.earth.alignment import alignment_of, in_one_frame, ratio_of
from geonb.earth.grid_section import GridSection
from geonb.earth.line import locate_line


def section(east, cell, factor=1.0, *, north=0.0, reach=400.0, backwards=False):
    """Stations `east` m from one point, over ground that is tenfold beyond 1,000 m east."""
    east, geod = np.array(east, float), Geod(ellps="WGS84")
    start = [np.full(east.size, each) for each in geod.fwd(20.0, 0.0, 0.0, north)[:2]]
    longitude, latitude, _ = geod.fwd(*start, np.full(east.size, 90.0), east)
    edges, depths = np.arange(-200, np.ptp(east) + 201, cell), np.arange(0, 601, cell)
    middles = edges[1:] - cell / 2
    place = east.max() - middles if backwards else east.min() + middles
    return GridSection(
        title="Step", stations=tuple(f"S{x:g}" for x in east), latitude=latitude, rms=1.0,
        longitude=longitude, line=locate_line(latitude, longitude), edges=edges, depths=depths,
        station_distance=east.max() - east if backwards else east - east.min(), ground=0 * edges,
        resistivity=factor * np.tile(np.where(place > 1000, 100.0, 10.0), (depths.size - 1, 1)),
        depth_of_investigation=np.full(middles.size, reach), fitted=np.ones(east.size, bool),
    )  # fmt: skip


WHOLE = np.arange(0, 2001, 400)


@pytest.mark.parametrize("backwards", [False, True])
def test_a_line_without_its_first_station_is_laid_where_it_belongs(backwards):
    a, b = section(WHOLE, 100.0), section(WHOLE[1:], 40.0, 2, reach=200, backwards=backwards)
    found = alignment_of(a, b)
    assert (found.scale, found.shift) == pytest.approx((-1, 2000) if backwards else (1, 400))

    ratio = ratio_of(*in_one_frame(a, b, found))

    assert_allclose(ratio.sample([250, 950, 1050, 2100], 150), 2)
    assert np.isnan(ratio.sample([50, 1050], [150, 250])).all()  # where only A sees
    assert np.diff(ratio.edges).min() == pytest.approx(100)


def test_other_stations_on_the_same_line_are_placed_by_their_coordinates():
    found = alignment_of(section(WHOLE, 100.0), section(WHOLE[:4] + 200, 100.0))
    assert (found.scale, found.shift) == pytest.approx((1, 200), abs=0.01)


@pytest.mark.parametrize("other", [{"east": WHOLE, "north": 500}, {"east": WHOLE + 5000}])
def test_a_line_beside_or_beyond_is_another_line(other):
    assert alignment_of(section(WHOLE, 100.0), section(cell=100.0, **other)) is None

"""Which stations are tied, and what is drawn between them."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from geonb.mt.quasi3d.neighbours import Triangulation

GRID = 100.0 * np.array(list(np.ndindex(4, 5)))
ALONG = 100.0 * np.arange(20)
STREAM = np.random.default_rng(0)
AREAS = {
    "grid": GRID,
    "scattered": STREAM.uniform(0, 1000, (60, 2)),
    "two rows": np.column_stack([np.tile(ALONG, 2), np.repeat([0, 100], 20)]),
    "cross": np.vstack([np.outer(ALONG - 950, side) for side in np.eye(2)]),
    "two clusters": np.vstack([GRID, GRID + 5000]),
    "recorded twice": np.vstack([GRID, GRID + 0.5]),
    "triangle": GRID[[0, 1, 5]],
}


@pytest.mark.parametrize("name", AREAS)
def test_ties_join_every_layout_and_each_station_keeps_its_own_value(name):
    mesh = Triangulation(AREAS[name])
    size = len(mesh.points)
    links = csr_array((np.ones(len(mesh.pairs)), mesh.pairs.T), shape=(size, size))
    assert not mesh.is_line and connected_components(links, directed=False)[0] == 1
    assert sorted(mesh.order()) == list(range(size))
    weights, outside = mesh.weights(mesh.points)
    assert_allclose(weights @ mesh.points, mesh.points, atol=0.5)
    assert outside.max() < 0.5


@pytest.mark.parametrize(
    "points",
    [
        np.column_stack([ALONG, 0.7 * ALONG]),
        np.column_stack([ALONG, STREAM.normal(0, 25, 20)]),
        np.column_stack([ALONG, 100 * np.sin(ALONG / 400)]),
        GRID[:2],
        GRID[[0, 0, 0]],
    ],
)
def test_one_row_is_a_line_however_crooked(points):
    assert Triangulation(points).is_line


def test_a_plane_is_interpolated_exactly_and_held_beyond_the_stations():
    mesh, slope = Triangulation(GRID), np.array([0.3, -0.2])
    inside = np.random.default_rng(1).uniform(0, 300, (50, 2))
    weights, outside = mesh.weights(np.vstack([inside, [-70, 150]]))
    assert_allclose(weights @ (GRID @ slope), [*inside @ slope, -30], atol=1e-9)
    assert_allclose(outside, [0] * 50 + [70])


def test_corners_that_stand_proud_do_not_speak_for_the_side_between_them():
    points = GRID.copy()
    points[[0, 4], 0] -= 30
    mesh = Triangulation(points)
    beside_the_third = mesh.weights(np.array([[-20.0, 200]]))[0].toarray()[0]
    assert beside_the_third[2] == pytest.approx(1)
    assert mesh.lengths.max() < 170


def test_rounding_does_not_choose_the_ties_of_a_regular_grid():
    shaken = GRID + np.random.default_rng(2).normal(0, 1e-6, GRID.shape)
    assert Triangulation(shaken).pairs.tolist() == Triangulation(GRID).pairs.tolist()

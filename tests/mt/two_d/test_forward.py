"""The 2D response, against published values, exact solutions and its own finite differences."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import geonb
from geonb.agents import ForwardModelAgent
from geonb.compute.local import thread_executor
from geonb.earth.mesh import Mesh, column_edges, growing
from geonb.mt.forward2d.simulation import Simulation
from geonb.mt.layered import layered_impedance
from geonb.mt.sites import MU_0

COMMEMI = [
    {"resistivity": 100},
    {"resistivity": 0.5, "left": -500, "right": 500, "top": 250, "base": 2250},
]


def forward(**inputs):
    result = ForwardModelAgent().execute(inputs)
    assert result, result.error
    return result


def test_commemi_2d1_matches_the_published_values():
    """Weaver's entry in Zhdanov et al. (1997), J. Appl. Geophys. 37, 133-271, at 10 Hz."""
    distances = [0, 500, 1000, 2000, 4000, 8000, 16000]
    table = forward(earth_model=COMMEMI, distances=distances, periods=0.1)["response"]
    assert_allclose(table.rho_xy, [8.07, 14.1, 51.5, 95.71, 104, 100, 100], rtol=0.04)
    assert_allclose(table.rho_yx, [9.86, 46.4, 94.8, 98.3, 99.7, 100, 100], rtol=0.04)


@pytest.mark.parametrize("seed", range(4))
def test_layers_match_their_exact_response_and_have_no_tipper(seed):
    random = np.random.default_rng(seed)
    rho, thick = 10 ** random.uniform(0, 3.5, 4), 10 ** random.uniform(1.5, 3.5, 3)
    layers = {"resistivities": list(rho), "thicknesses": list(thick)}
    for site in forward(**layers, dim=2, distances=[0, 700, 3000])["sites"]:
        exact = layered_impedance(site.period, rho, thick)
        for z in (site.z[:, 0, 1], -site.z[:, 1, 0]):
            assert_allclose((z / exact) ** 2, 1, atol=0.01)
        assert_allclose(site.tipper, 0, atol=1e-6)


def test_a_half_space_has_its_own_resistivity_and_no_tipper():
    table = forward(resistivities=[40], dim=2, distances=[0, 1000])["response"]
    assert_allclose(table[["rho_xy", "rho_yx"]], 40, rtol=0.01)
    assert_allclose(table[["phase_xy", "phase_yx"]] % 180, 45, atol=0.3)
    assert_allclose(table.filter(like="tipper"), 0, atol=1e-6)


def test_a_vertical_contact_keeps_the_current_continuous():
    """Across it, the TM electric field jumps by the ratio of resistivities, and TE's does not."""
    halves = [{"resistivity": 10}, {"resistivity": 100, "left": 0}]
    (left, right), (far_left, far_right) = (
        forward(earth_model=halves, distances=[-y, y], periods=1)["response"].itertuples()
        for y in (1, 2e5)
    )
    assert right.rho_yx / left.rho_yx == pytest.approx(100, rel=0.05)
    assert right.rho_xy == pytest.approx(left.rho_xy, rel=0.02)
    assert_allclose([far_left.rho_yx, far_right.rho_xy], [10, 100], rtol=0.01)
    # With z down, the real arrow of Wiese points away from the conductor.
    assert right.tipper_y_real > 0.1


def test_a_long_slope_acts_as_a_tilted_half_space():
    """Far from its ends, fields run along the ground, so level coils see a tipper of the slope."""
    slope, period = 0.2, np.array([1e-3])
    edges = column_edges(np.linspace(-20_000, 20_000, 41), 500.0, 60_000)
    mesh = Mesh(edges, growing(4, 1.2, 3000), slope * np.clip(edges, -20_000, 20_000))
    te, tm, tipper = Simulation(mesh, [0.0], period).response(np.full(mesh.shape, 100.0))[:, 0, 0]
    z = np.sqrt(2j * np.pi * MU_0 * 100 / period[0])
    assert_allclose(np.exp(tm), z, rtol=0.01)
    assert_allclose(np.exp(te), z * np.hypot(1, slope), rtol=0.01)
    assert_allclose(tipper, -slope, atol=0.005)


@pytest.fixture(scope="module")
def rough():
    random, stations = np.random.default_rng(1), np.array([0.0, 430, 1000, 1500])
    edges = column_edges(stations, 250.0, 8000)
    mesh = Mesh(edges, growing(30, 1.6, 8000), 80 * np.sin(np.clip(edges, 0, 1500) / 400))
    return mesh, stations, np.geomspace(0.01, 10, 8), 10 ** random.uniform(0.5, 2.5, mesh.shape)


def test_the_jacobian_matches_finite_differences_over_topography(rough):
    *layout, rho = rough
    simulation = Simulation(*layout)
    jacobian = simulation.jacobian(rho)
    for change in np.random.default_rng(2).normal(size=(3, *rho.shape)):
        up, down = (simulation.response(rho * np.exp(step * change)) for step in (1e-5, -1e-5))
        assert_allclose(jacobian @ change.ravel() @ [1, 1j], (up - down) / 2e-5, atol=1e-6)


def test_threads_change_no_number(rough):
    *layout, rho = rough
    with thread_executor() as executor:
        threaded = Simulation(*layout, executor=executor).jacobian(rho)
    assert_array_equal(threaded, Simulation(*layout).jacobian(rho))


@pytest.mark.usefixtures("blank_figures")
def test_a_model_file_gives_soundings_that_other_workflows_take():
    pd.DataFrame(COMMEMI).to_csv("model.csv", index=False)
    options = {"strike": 25, "noise": "2%", "period_range": (0.01, 10)}
    made = geonb.run("forward", "model.csv", **options)
    assert "synthetic 2D data at 21 stations" in made.summary
    assert geonb.run("phase_analysis", made)["strike"] == pytest.approx(25, abs=3)
    other = geonb.run("forward", "model.csv", seed=1, **options)
    assert not np.allclose(other["sites"][0].z, made["sites"][0].z)


def test_a_survey_lends_its_stations_and_periods(make_line):
    survey = make_line(3)
    made = forward(sites=survey, resistivities=[100, 10, 1000], thicknesses=[300, 1500])["sites"]
    assert made.names == survey.names
    assert_allclose(made["S1"].z, survey["S1"].z)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, "no model"),
        ({"resistivities": [1, 2], "earth_model": COMMEMI}, "more than one model"),
        ({"resistivities": [1, 2], "thicknesses": [5, 6]}, "2 resistivities and 2 thicknesses"),
        ({"earth_model": COMMEMI[1:]}, "leaves part of the earth empty"),
        ({"earth_model": COMMEMI, "strike": 85}, "nearly along the line"),
    ],
)
def test_a_model_that_cannot_be_computed_is_refused(inputs, message):
    assert message in ForwardModelAgent().execute(inputs).error

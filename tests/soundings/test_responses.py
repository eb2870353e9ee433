"""TEM and DC responses against closed forms, empymod's own loop, and finite differences."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.constants import mu_0
from scipy.special import gammainc

from geonb.soundings.dc import DcResponse, Spreads
from geonb.soundings.tem import Gates, Loop, TemResponse, empymod_resistivity

TIME, AB2 = np.geomspace(1e-5, 2e-2, 12), np.geomspace(1, 3000, 15)
RHO, THICKNESS = np.array([300.0, 8.0, 1500.0, 40.0]), np.array([23.0, 61.0, 240.0])
NO_LAYERS = np.empty(0)


def gates(loop, time=TIME, ramp=0.0, frequency=0.0):
    return Gates([loop] * time.size, time, ramp + 0 * time, frequency + 0 * time)


def circle(radius, time, rho):
    """At the centre, on a half-space (Ward and Hohmann 1988), with erf and its kin as P(5/2, ·)."""
    return 3 * rho / radius**3 * gammainc(2.5, mu_0 * radius**2 / (4 * rho * time))


def rectangle(width, length, time, rho, x=0.0, y=0.0):
    """From any point inside, a loop is a fan of sectors of circles."""
    angle = (np.arange(720) + 0.5) * np.pi / 360
    east, north = np.cos(angle), np.sin(angle)
    radius = np.minimum(
        (np.sign(east) * width / 2 - x) / east, (np.sign(north) * length / 2 - y) / north
    )
    return circle(radius, time[..., None], rho).mean(axis=-1)


@pytest.mark.parametrize("rho", [1.0, 100.0, 10_000.0])
@pytest.mark.parametrize("sides", [(20, 20), (100, 100), (400, 200)])
def test_a_central_loop_on_a_half_space(sides, rho):
    found = TemResponse(gates(Loop(*sides)), np.array([rho]), NO_LAYERS)
    assert_allclose(found.voltage, rectangle(*sides, TIME, rho), rtol=2e-3)


def test_the_apparent_resistivity_is_the_true_one_at_late_times():
    found = TemResponse(gates(Loop(50, 50)), np.array([70.0]), NO_LAYERS).resistivity
    assert found[-1] == pytest.approx(70, rel=1e-3) and found[0] > 80


def test_a_coincident_loop_averages_the_field_inside_it():
    nodes, weights = np.polynomial.legendre.leggauss(16)
    share, weights = (nodes + 1) / 2, weights / 2
    inside = [[rectangle(100, 60, TIME, 10, 50 * a, 30 * b) for a in share] for b in share]
    found = TemResponse(gates(Loop(100, 60, True)), np.array([10.0]), NO_LAYERS)
    assert_allclose(found.voltage, np.einsum("a,b,abt->t", weights, weights, inside), rtol=2e-3)


def test_a_ramp_is_a_run_of_small_steps():
    steps = 1e-4 * (np.arange(200) + 0.5) / 200
    expected = rectangle(100, 100, TIME[:, None] + steps, 30).mean(axis=1)
    found = TemResponse(gates(Loop(100, 100), ramp=1e-4), np.array([30.0]), NO_LAYERS)
    assert_allclose(found.voltage, expected, rtol=2e-3)


def test_earlier_pulses_of_a_bipolar_current_lower_the_last_gates():
    time = np.geomspace(1e-4, 9e-3, 6)
    # Every 10 ms back in time: off, on, the reversed pulse's off, and its on.
    switchings = rectangle(100, 100, time[:, None] + 0.01 * np.arange(80), 5)
    expected = switchings @ np.tile([1, -1, -1, 1], 20)
    found = TemResponse(gates(Loop(100, 100), time, frequency=25.0), np.array([5.0]), NO_LAYERS)
    assert_allclose(found.voltage, expected, rtol=3e-3)
    assert expected[-1] < 0.85 * switchings[-1, 0]


@pytest.mark.slow
def test_layers_agree_with_empymods_wire_of_finite_length():
    import empymod

    still = np.zeros(RHO.size + 1)
    side = empymod.bipole(
        [50, 50, -50, 50, 0, 0], [0, 0, 0, 0, 90], np.cumsum([0, *THICKNESS]), [2e14, *RHO], TIME,
        signal=0, mrec=True, srcpts=7, strength=1, epermH=still, epermV=still, verb=0,
        ftarg={"dlf": "key_201_2012"},
    )  # fmt: skip
    found = TemResponse(gates(Loop(100, 100)), RHO, THICKNESS)
    assert_allclose(found.voltage, 4 * mu_0 * np.abs(side), rtol=2e-3)


@pytest.mark.slow
@pytest.mark.parametrize("loop", [Loop(200, 100), Loop(50, 50, True)])
def test_the_reported_response_is_that_of_the_iterations(loop):
    layout = gates(loop, ramp=4e-5, frequency=6.25)
    fast = TemResponse(layout, RHO, THICKNESS).resistivity
    assert_allclose(empymod_resistivity(layout, RHO, THICKNESS), fast, rtol=2e-3)


@pytest.mark.parametrize("below", [1.0, 100.0, 5000.0])
@pytest.mark.parametrize("mn", [0.01, 1 / 3])
def test_two_layers_follow_the_series_of_images(below, mn):
    images, reflection = np.arange(1, 3000), (below - 100) / (below + 100)

    def potential(r):
        return 100 * (1 / r + 2 * (reflection**images / np.hypot(r[:, None], 24 * images)).sum(1))

    near, far = AB2 * (1 - mn), AB2 * (1 + mn)
    found = DcResponse(Spreads(AB2, mn * AB2), np.array([100, below]), np.array([12.0]))
    expected = (potential(near) - potential(far)) / (1 / near - 1 / far)
    assert_allclose(found.resistivity, expected, rtol=1e-4)


@pytest.mark.parametrize(
    ("response", "layout"),
    [
        (TemResponse, lambda: gates(Loop(100, 100), ramp=3e-5, frequency=6.25)),
        (TemResponse, lambda: gates(Loop(50, 50, True))),
        (DcResponse, lambda: Spreads(AB2, AB2 / 5)),
    ],
)
def test_derivatives_are_those_of_the_response(response, layout):
    layout = layout()

    def logs(change):
        return np.log(response(layout, RHO * np.exp(change), THICKNESS).resistivity)

    differences = [(logs(step) - logs(-step)) / 2e-3 for step in 1e-3 * np.eye(RHO.size)]
    assert_allclose(response(layout, RHO, THICKNESS).jacobian().T, differences, atol=1e-4)

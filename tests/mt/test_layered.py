import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import solve_ivp

from geonb.mt.layered import LayeredResponse, layered_impedance

PERIOD = np.logspace(-4, 4, 17)
I_OMEGA_MU = 2j * np.pi / PERIOD * 4e-7 * np.pi
RHO, THICKNESS = np.array([300.0, 2.0, 5000.0, 40.0, 0.5]), np.array([30.0, 120.0, 4e3, 2e4])


def test_half_space():
    z = layered_impedance(PERIOD, [70.0], [])
    assert_allclose(np.abs(z) ** 2 / np.abs(I_OMEGA_MU), 70)
    assert_allclose(np.angle(z, deg=True), 45)


@pytest.mark.parametrize("lower", [0.1, 80.0, 1e5])
def test_two_layers_match_the_closed_form(lower):
    upper, height = 100.0, 700.0
    angle = np.sqrt(I_OMEGA_MU / upper) * height + np.arctanh(np.sqrt(lower / upper + 0j))
    expected = np.sqrt(I_OMEGA_MU * upper) * np.tanh(angle)
    assert_allclose(layered_impedance(PERIOD, [upper, lower], [height]), expected, rtol=1e-10)


def test_a_buried_sheet_in_an_insulator_acts_as_its_conductance_and_depth():
    siemens, depth, slow = 200.0, 500.0, PERIOD > 0.05
    z = layered_impedance(PERIOD[slow], [1e16, 0.1 / siemens, 1e16], [depth, 0.1])
    assert_allclose(z, 1 / siemens + I_OMEGA_MU[slow] * depth, rtol=2e-4)


def test_five_layers_match_an_integration_of_maxwell_s_equations():
    i_omega_mu = I_OMEGA_MU[10]
    z = np.sqrt(i_omega_mu * RHO[-1:])
    for rho, height in zip(RHO[-2::-1], THICKNESS[::-1], strict=True):
        # Upwards, dE = iωμ H and dH = E / ρ, so Z = E / H obeys this Riccati equation.
        def slope(_, z, rho=rho):
            return i_omega_mu - z**2 / rho

        z = solve_ivp(slope, (0, height), z, rtol=1e-10, atol=1e-14).y[:, -1]
    assert_allclose(layered_impedance(PERIOD[10], RHO, THICKNESS), z, rtol=1e-7)


@pytest.mark.parametrize("layers", [1, 2, 5])
def test_jacobian_matches_central_differences(layers):
    rho, thickness, nudge = RHO[:layers], THICKNESS[: layers - 1], np.exp(1e-5 * np.eye(layers))
    up, down = (layered_impedance(PERIOD, rho * by, thickness) for by in (nudge, 1 / nudge))
    jacobian = LayeredResponse(PERIOD, rho, thickness).jacobian()
    assert_allclose(jacobian, np.log(up / down).T / 2e-5, atol=1e-8)


def test_a_layer_of_a_million_skin_depths_hides_what_is_below():
    response = LayeredResponse([1e-5], [0.01, 1e6], [1e6])
    assert_allclose(response.impedance, layered_impedance([1e-5], [0.01], []))
    assert_allclose(response.jacobian(), [[0.5, 0]], atol=1e-12)


def test_thicknesses_must_match_the_layers():
    with pytest.raises(ValueError, match="half-space"):
        layered_impedance(PERIOD, [1, 2], [3, 4])

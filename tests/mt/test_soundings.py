from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from geonb.errors import GeonbError
from geonb.mt.invert1d import layer_depths, soundings_for
from geonb.mt.layered import layered_impedance
from geonb.mt.sites import Site

PERIOD = np.logspace(-3, 2, 11)
Z = layered_impedance(PERIOD, [100.0], [])


def site(tensor=((0, 1), (-1, 0)), error=np.nan, z=Z, period=PERIOD):
    values = z[:, None, None] * np.array(tensor)
    return Site(
        "a",
        None,
        None,
        None,
        1 / period,
        values,
        np.abs(z)[:, None, None] * error * np.ones((2, 2)),
    )


def blanked(station, where):
    z = station.z.copy()
    z[where] = np.nan
    return replace(station, z=z)


def one(station, **options):
    return soundings_for([station], **options)[0]


@pytest.mark.parametrize("angle", [0.0, 0.4, 2.0])
def test_determinant_is_the_geometric_mean_of_the_modes_in_any_frame(angle):
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    sounding = one(site(turn @ [[0, 4], [-1, 0]] @ turn.T))

    assert sounding.component == "det"
    assert_allclose(sounding.observed, [[np.log10(400)] * 11, [45] * 11])


@pytest.mark.parametrize("phase", [-30.0, 5.0, 89.0, 91.0, 130.0])
@pytest.mark.parametrize("component", ["det", "xy", "yx"])
def test_phase_is_neither_folded_nor_on_the_wrong_branch(phase, component):
    station = site(z=np.abs(Z) * np.exp(1j * np.radians(phase)))
    assert_allclose(one(station, component=component).observed[1], phase)


def test_determinant_error_matches_a_simulation():
    tensor, error = np.array([[0.7, 2], [-1, -0.4]]), np.array([[0.03, 0.01], [0.02, 0.05]])
    noise = np.random.default_rng(0).standard_normal((2, 40000, 2, 2)) * error
    spread = np.log(np.abs(np.linalg.det(tensor + noise[0] + 1j * noise[1]))).std() / 2
    assert_allclose(one(site(tensor, error), error_floor=0).relative_error, spread, rtol=0.02)


def test_error_is_the_larger_of_the_file_s_and_the_floor():
    stated = np.array([0.2, 0.01, np.nan, 0.0] + [0.06] * 7)[:, None, None]
    sounding = one(site(error=stated), component="xy")

    assert_allclose(sounding.relative_error[:5], [0.2, 0.05, 0.05, 0.05, 0.06])
    assert_allclose(sounding.error[:, 1], [0.0434, 2.865], rtol=1e-3)
    assert sounding.floored == 3
    assert sounding.notes == ("the file gives no error at 2 of 11 periods",)


def test_missing_diagonals_are_taken_as_zero_and_said():
    sounding = one(site([[np.nan, 1], [-1, 5]], 0.1))

    assert_allclose(sounding.z, Z)
    assert_allclose(sounding.relative_error, 0.1 / np.sqrt(2))
    assert "diagonal is missing" in sounding.notes[0]


@pytest.mark.parametrize(
    ("tensor", "component"), [([[np.nan, 1], [np.nan] * 2], "xy"), ([[0, 0], [-1, 0]], "yx")]
)
def test_scalar_data_use_the_component_they_have(tensor, component):
    sounding = one(site(tensor))
    assert (sounding.component, sounding.periods_used) == (component, 11)
    assert f"only {component}" in sounding.notes[0]


def test_rejected_data_stay_listed_and_the_range_is_inclusive():
    sounding = one(blanked(site(), np.s_[3, 0, 1]), original=[site()], period_range=(0.01, 1))

    assert_allclose(sounding.z, Z[2:7])
    assert_array_equal(sounding.used, [True, False, True, True, True])
    assert (sounding.periods_used, sounding.periods_available) == (4, 5)


@pytest.mark.parametrize(
    ("station", "options", "problem"),
    [
        (blanked(site(), np.s_[:]), {}, "no impedance"),
        (blanked(site(), np.s_[:, 1, 0]), {"component": "det"}, "no pair of xy and yx"),
        (blanked(site(), np.s_[:]), {"original": [site()]}, "all its data are rejected"),
        (blanked(site(), np.s_[2:]), {}, "only 2 of its periods"),
        (site(), {"period_range": (1e3, None)}, "within the period range"),
        (site(), {"error_floor": 0}, "floor is zero"),
    ],
)
def test_a_station_says_why_it_cannot_be_inverted(station, options, problem):
    sounding = one(station, **options)

    assert problem in sounding.problem
    assert sounding.periods_used == 0
    with pytest.raises(GeonbError, match=problem):
        layer_depths([sounding])


@pytest.mark.parametrize(
    "options", [{"component": "te"}, {"error_floor": -1}, {"period_range": (10, 1)}]
)
def test_bad_settings_are_refused(options):
    with pytest.raises(GeonbError):
        one(site(), **options)


def test_layers_span_the_skin_depths_of_every_station():
    slow = site(z=Z / 10, period=PERIOD * 100)
    depths = layer_depths(soundings_for([site()] * 20 + [slow]))

    skin = 503.3 * np.sqrt(100 * np.array([1e-3, 1e4]))
    assert_allclose(depths[[0, -1]], skin * [0.2, 3], rtol=5e-3)
    assert_allclose(np.diff(np.log10(depths)), 0.1, atol=0.01)
    assert all(depth == float(f"{depth:.3g}") for depth in depths)


@pytest.mark.parametrize("index", [0, -1])
@pytest.mark.parametrize("factor", [1e-5, 1e5])
def test_one_wild_datum_does_not_move_the_layers(index, factor):
    z = Z.copy()
    z[index] *= factor
    assert_array_equal(layer_depths([one(site(z=z))]), layer_depths([one(site())]))


@pytest.mark.parametrize(("layers", "max_depth"), [(3, 1234.5), (200, 5.0), (25, 1e6)])
def test_layers_and_depth_can_be_set(layers, max_depth):
    depths = layer_depths([one(site())], layers=layers, max_depth=max_depth)
    assert (depths.size, depths[-1]) == (layers - 1, max_depth)
    assert (np.diff(depths) > 0).all()


def test_a_nearly_singular_tensor_is_inverted_by_an_off_diagonal_and_says_so():
    channelled = site([[0.6, 1], [-0.95, -1.55]], error=0.02)
    sounding = one(channelled)
    assert sounding.component == "xy" and "large diagonal" in sounding.notes[0]
    assert_allclose(sounding.observed, [[2] * 11, [45] * 11])
    assert "large diagonal" in one(channelled, component="det").notes[0]
    assert one(site([[2, 1], [-1, -2]])).component == "xy"  # the determinant changes sign

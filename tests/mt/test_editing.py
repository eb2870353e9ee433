import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from geonb.earth.edits import Edit, Edits
from geonb.errors import GeonbError
from geonb.mt.editing import apply_edits, edit_problem
from geonb.mt.sites import Sites

TIPPER = np.full((4, 2), 0.1 + 0.2j)


@pytest.fixture
def sites(make_site):
    period = [1 / 3, 1, 1.0003, 7]
    first = make_site("alpha", period=period, seed=1, tipper=TIPPER)
    return Sites((first, make_site("beta", period=period, seed=2)))


def edited(sites, *rows):
    return apply_edits(sites, Edits(rows))


def test_rows_apply_in_order_and_leave_the_source_alone(sites):
    reject, restore = Edit("reject", "*"), Edit("restore", "alpha", "xy", 1, None)
    first, second = edited(sites, reject, restore)
    assert_array_equal(first.z[1:, 0, 1], sites[0].z[1:, 0, 1])
    assert np.isfinite(first.z).sum() == np.isfinite(first.z_error).sum() == 3
    assert np.isnan(first.tipper).all() and np.isnan(second.z).all()
    assert np.isnan(edited(sites, restore, reject)[0].z).all()
    assert np.isfinite(sites[0].z).all()


@pytest.mark.parametrize(
    ("low", "high", "rows"), [(0.3333, 0.3333, [0]), (0.3334, 1, [0, 1]), (1.0003, 6.9, [2])]
)
def test_rounded_ends_match_their_own_period_only(sites, low, high, rows):
    site = edited(sites, Edit("reject", "alpha", "yx", low, high))[0]
    assert np.flatnonzero(np.isnan(site.z).any(axis=(1, 2))).tolist() == rows


def test_corrections(sites):
    original = sites[0]
    site = edited(sites, Edit("scale", "alpha", value=2), Edit("conjugate", "alpha"))[0]
    assert_allclose(site.z, 2 * original.z.conj())
    assert_allclose(site.z_error, 2 * original.z_error)
    assert_allclose(site.tipper, TIPPER.conj())


@pytest.mark.parametrize(
    ("component", "z", "tipper"),
    [
        ("", [[-1, -1], [-1, -1]], [1, 1]),
        ("yx", [[1, 1], [-1, 1]], [1, 1]),
        ("ex", [[-1, -1], [1, 1]], [1, 1]),
        ("hy", [[1, -1], [1, -1]], [1, -1]),
        ("tipper", [[1, 1], [1, 1]], [-1, -1]),
    ],
)
def test_negating_a_channel_reverses_every_element_it_enters(sites, component, z, tipper):
    site = edited(sites, Edit("negate", "alpha", component))[0]
    assert_array_equal(site.z, sites[0].z * z)
    assert_array_equal(site.tipper, TIPPER * tipper)


def test_restored_data_keep_corrections_made_while_rejected(sites):
    rows = Edit("reject", "beta"), Edit("scale", "beta", value=3), Edit("restore", "beta")
    assert_allclose(edited(sites, *rows)[1].z, 3 * sites[1].z)


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (Edit("rejcet", "alpha"), "Did you mean 'reject'"),
        (Edit("reject", "alhpa"), "Did you mean 'alpha'"),
        (Edit("reject", "alpha", "zxy"), "Did you mean 'xy'"),
        (Edit("reject", "alpha", "", 2, 3), "no datum in that period range"),
        (Edit("reject", "beta", "tipper"), "no tipper"),
        (Edit("reject", "beta", value=2), "takes no value"),
        (Edit("scale", "beta"), "positive value"),
        (Edit("scale", "beta", value=-1), "positive value"),
    ],
)
def test_rows_that_cannot_apply(sites, row, problem):
    assert problem in edit_problem(sites, row)
    with pytest.raises(GeonbError, match=f"Row 2 .*{problem}"):
        edited(sites, Edit("reject", "*", "tipper"), row)


def test_a_tensor_goes_once_both_its_modes_are_rejected(sites):
    rows = Edit("reject", "alpha", "te", None, 1), Edit("reject", "alpha", "tm", 1, None)
    site = edited(sites, *rows)[0]
    assert np.isnan(site.z).sum(axis=(1, 2)).tolist() == [0, 4, 0, 0]
    assert_array_equal(site.tipper, TIPPER)
    for back in ("", "te"):
        assert_array_equal(edited(sites, *rows, Edit("restore", "alpha", back))[0].z, sites[0].z)

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from typed_logs import boreholes_of, stack_of

from geonb.boreholes import blind, stacked
from geonb.boreholes.contacts import evidence_of
from geonb.boreholes.framing import proposed_frame
from geonb.boreholes.ground import Ground
from geonb.boreholes.methods import METHODS
from geonb.boreholes.solution import Picking
from geonb.boreholes.terrain import Terrain
from geonb.errors import GeonbError, SettingsError

UNITS = ["clay", "gravel", "chalk"]
FULL = [("clay", 10), ("gravel", 14), ("chalk", 30)]
GRID = {f"P{i}{j}": (100 * i, 100 * j, 50, FULL) for i in range(3) for j in range(3)}
NO_LEVELS = np.zeros(1)


def thicknesses(stack, places, count=40, seed=0, picking=None):
    members = stack.members(np.array(places, float), NO_LEVELS, count, seed, picking)
    return np.array([member.thickness for member in members])


def rolling_site(holes, seed):
    """Logs of three wavy bases, the middle unit a lens, and the true bases at any places."""

    def truth(places):
        x, y = places.T
        clay = 40 + 2 * np.sin(x / 90) + np.cos(y / 60) + 0.5 * np.sin(x / 17 + y / 23)
        return np.column_stack([clay, clay - np.maximum(1.5 + 3 * np.sin((x + y) / 130), 0)])

    rng = np.random.default_rng(seed)
    places, logs = rng.uniform(0, 600, (holes, 2)).round(2), {}
    for index, (place, depth) in enumerate(zip(places, 50 - truth(places), strict=True)):
        gravel = [("gravel", depth[1])] * bool(depth[1] > depth[0] + 0.01)
        logs[f"H{index}"] = (*place, 50, [("clay", depth[0]), *gravel, ("chalk", 25)])
    return logs, truth


def test_a_tilted_plane_is_carried_between_and_beyond_the_holes():
    logs = {
        hole: (x, y, 50, [("clay", 10 + 0.02 * x - 0.01 * y), ("chalk", 30)])
        for hole, (x, y, *_) in GRID.items()
    }
    stack, evidence = stack_of(logs, ["clay", "chalk"])
    assert_allclose(stack.bases(np.array([[30.0, 170], [260, -40]]))[:, 0], [41.1, 34.4], atol=0.01)
    assert "clay, 1.3° towards 117°" in stacked.assumptions(evidence)[1]


def test_a_unit_pinches_out_around_a_hole_that_logged_none():
    stack, _ = stack_of(GRID | {"P11": (100, 100, 50, [("clay", 13), ("chalk", 30)])}, UNITS)
    hole, beside, corner = places = np.array([[100.0, 100], [100.5, 100], [0, 0]])
    assert_allclose(stack.bases(places)[[0, 2]], [[37, 37], [40, 36]], atol=1e-6)
    assert_allclose(stack.spread(places).presence[[0, 2], 1], [0, 1])
    gravel = thicknesses(stack, [hole, beside, corner])[..., 1]
    assert (gravel[:, 0] == 0).all() and np.median(gravel[:, 1]) == 0
    assert_allclose(gravel[:, 2], 4)


def test_the_end_of_a_hole_is_a_bound_and_no_contact():
    def base_under(end):
        stack, _ = stack_of(GRID | {"S": (50, 50, 50, [("clay", 10), ("gravel", end)])}, UNITS)
        return stack.bases(np.array([[50.0, 50]]))[0, 1], thicknesses(stack, [[50, 50]])[:, 0, 1]

    assert base_under(11)[0] == pytest.approx(36, abs=0.01)
    best, drawn = base_under(18)
    assert best < 32 and drawn.min() >= 8 and drawn.std() > 0.05


def test_a_contact_hidden_in_a_gap_lies_within_it():
    hidden = [("clay", 5), (None, 7), ("gravel", 14), ("chalk", 30)]
    stack, evidence = stack_of(GRID | {"G": (50, 50, 50, hidden)}, UNITS)
    assert evidence.contacts.query("hole == 'G'")["above"].tolist() == [1]
    clay = thicknesses(stack, [[50, 50]])[:, 0, 0]
    assert 5 <= clay.min() < clay.max() <= 7


def test_a_placeholder_bed_that_was_taken_out_leaves_no_sliver():
    beds = [(None, 0.01), ("gravel", 14), (None, 14.02), ("chalk", 30)]
    stack, _ = stack_of(GRID | {"P11": (100, 100, 50, beds)}, UNITS)
    assert_allclose(thicknesses(stack, [[100, 100]], 5)[:, 0, :2], [[0, 14]] * 5, atol=1e-6)


def test_inclined_and_upward_holes_are_honoured_where_they_pass():
    logs = GRID | {
        "I": (40, 40, 50, [("clay", 12), ("gravel", 30), ("chalk", 50)]),
        "U": (150, 40, 25, [("chalk", 9), ("gravel", 16), ("clay", 20)]),
    }
    survey = {"hole": ["I", "U"], "depth": 0.0, "azimuth": 90.0, "dip": [30.0, -90.0]}
    stack, _ = stack_of(logs, UNITS, survey)
    east = 40 + np.array([12, 30]) * np.cos(np.pi / 6)
    bases = stack.bases(np.array([[east[0], 40], [east[1], 40], [150, 40]]))
    assert_allclose([bases[0, 0], bases[1, 1], *bases[2]], [44, 35, 41, 34], atol=1e-3)


def test_contacts_that_no_stack_can_hold_are_listed():
    logs = GRID | {
        "R": (50, 50, 50, [("gravel", 2), ("clay", 9), ("gravel", 14), ("chalk", 30)]),
        "T": (0, 0, 50, [("clay", 12), ("gravel", 13)]),
    }
    evidence, unheld = evidence_of(boreholes_of(logs), UNITS)
    assert unheld.drop(columns="file").to_numpy().tolist() == [
        ["R", 2, "gravel", "clay", "the units repeat, or are out of order", 30],
        ["T", 12, "clay", "gravel", "it contradicts P00, at the same place", 34],
    ]
    assert len(evidence.contacts) == 20


BEDS = st.lists(
    st.tuples(st.sampled_from([*"abcd", None]), st.integers(1, 9)), min_size=1, max_size=5
)
HOLES = st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(45, 55), BEDS)


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(HOLES, max_size=7))
def test_every_contact_that_is_not_listed_is_honoured_by_all_realisations(holes):
    logs = {"full": (35, 20, 50, [("a", 3), ("b", 5), ("c", 9), ("d", 12)])}
    for index, (i, j, z, beds) in enumerate(holes):
        depths = np.cumsum([thickness for _, thickness in beds])
        logs[f"H{index}"] = 20 * i, 20 * j, z, list(zip([u for u, _ in beds], depths, strict=True))
    stack, evidence = stack_of(logs, list("abcd"))
    contacts = evidence.contacts
    places, z = contacts[["x", "y"]].to_numpy(), contacts["z"].to_numpy()
    levels = np.unique([z + 0.01, z - 0.01])
    blocks = [
        stack.units_at(places, levels),
        *(m.units for m in stack.members(places, levels, 3, 0)),
    ]
    for units in blocks:
        for side, step in (("above", 0.01), ("below", -0.01)):
            found = units[np.arange(len(z)), np.searchsorted(levels, z + step)]
            assert found.tolist() == contacts[side].tolist()


def test_intervals_and_realisations_hold_a_known_truth():
    logs, truth = rolling_site(60, 0)
    stack, _ = stack_of(logs, UNITS)
    places = np.random.default_rng(1).uniform(0, 600, (400, 2))
    spread, true = stack.spread(places), truth(places)
    assert 0.82 <= np.mean((spread.low <= true) & (true <= spread.high)) <= 0.98
    assert np.median(np.abs(stack.bases(places) - true)) < 0.45
    present = true[:, 1] < true[:, 0]
    assert np.mean((spread.presence[:, 1] > 0.5) == present) > 0.9
    drawn = 50 - thicknesses(stack, places, 100)[..., :2].cumsum(axis=2)
    assert np.mean((spread.low <= drawn) & (drawn <= spread.high)) == pytest.approx(0.9, abs=0.03)


def test_a_realisation_depends_on_its_seed_and_number_alone_and_closes_in_on_a_hole():
    logs, _ = rolling_site(15, 2)
    stack, _ = stack_of(logs, UNITS)
    hole = np.array(logs["H0"][:2])
    many = thicknesses(stack, [[5, 5], [300, 200], hole, hole + 0.01], 30, seed=3)
    assert_allclose(thicknesses(stack, [[300, 200]], 27, seed=3)[:, 0], many[:27, 1], atol=1e-6)
    assert np.abs(thicknesses(stack, [[300, 200]], 30, seed=4)[:, 0] - many[:, 1]).max() > 0.5
    assert 0 < np.abs(many[:, 3] - many[:, 2]).max() < 0.05


def test_picking_error_moves_the_contacts_together():
    stack, _ = stack_of(GRID, UNITS)
    clay = thicknesses(stack, [[0, 0], [100, 0]], 200, picking=Picking(0.5, 1000))[..., 0]
    assert_allclose(clay.std(axis=0), 0.5, rtol=0.15)
    assert np.corrcoef(clay.T)[0, 1] > 0.9


def test_memory_does_not_grow_with_the_realisations():
    stack, _ = stack_of(GRID, UNITS)

    def peak(count):
        tracemalloc.start()
        for _ in stack.members(np.random.default_rng(0).random((300, 2)), np.arange(9.0), count, 0):
            pass
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    assert peak(250) < 1.05 * peak(50)


def test_the_ground_follows_the_terrain_and_meets_the_collars():
    x = y = np.arange(-50.0, 251, 10)
    hill = 48 + 6 * np.exp(-((x - 50) ** 2 + (y[:, None] - 50) ** 2) / 400)
    hill[0, 0] = np.nan
    stack, _ = stack_of(GRID, UNITS, terrain=Terrain(x, y, hill))
    places = np.array([[0.0, 0], [50, 50], [-50, -50], [900, 0]])
    assert_allclose(stack.ground(places), [50, 56, 50, 50], atol=0.01)


def test_too_many_holes_are_refused(monkeypatch):
    monkeypatch.setattr("geonb.boreholes.surface.MOST_PLACES", 8)
    with pytest.raises(GeonbError, match="9 places, past the limit of 8"):
        stack_of(GRID, UNITS)


def test_the_frame_holds_the_logs_or_the_boundary_and_has_limits():
    evidence, _ = evidence_of(boreholes_of(GRID), UNITS)
    ground = Ground.of(evidence)
    frame = proposed_frame(evidence, ground)
    assert frame.extent == (-10, 210, -10, 210, 18, 51) and frame.cells == (50, 50, 50)
    strip = proposed_frame(evidence, ground, np.array([[0.0, 0], [200, 0], [200, 50]]))
    assert strip.extent[:4] == (0, 200, 0, 50) and strip.cells == (100, 25, 50)
    with pytest.raises(SettingsError, match="past the limit"):
        proposed_frame(evidence, ground, resolution=[1e9])
    with pytest.raises(SettingsError, match="far from the data"):
        proposed_frame(evidence, ground, extent=[5e5, 5.01e5, 0, 200])


def blind_table(logs, builders):
    evidence, _ = evidence_of(boreholes_of(logs), UNITS)
    return blind.blind_test(evidence, None, proposed_frame(evidence, Ground.of(evidence)), builders)


def test_the_blind_test_never_sees_a_withheld_hole_or_its_twin():
    odd = (100, 100, 50, [("clay", 2), ("gravel", 14), ("chalk", 30)])
    twin = (100.1, *odd[1:])
    table = blind_table(GRID | {"P11": odd, "twin": twin}, {"stacked": stacked.build})
    own = table.query("hole in ('P11', 'twin') and unit == 'clay'")
    assert len(table) == 20 and not blind.is_inside(own).any()
    assert_allclose(own[["observed", "predicted"]], [[48, 40]] * 2, atol=0.01)
    assert blind_table(dict(list(GRID.items())[:3]), {"stacked": stacked.build}).empty


def test_the_blind_test_picks_a_clearly_better_method_and_otherwise_the_first():
    def too_high(evidence, ground, frame):
        raised = evidence.contacts.assign(z=evidence.contacts["z"] + 3)
        return stacked.build(replace(evidence, contacts=raised), ground, frame)

    good = METHODS["stacked"].build
    table = blind_table(rolling_site(16, 0)[0], {"bad": too_high, "good": good, "same": good})
    assert blind.pick(table, ["bad", "good", "same"]) == "good"
    assert blind.pick(table, ["same", "good", "bad"]) == "same"

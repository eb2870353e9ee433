"""The 2D inversion, from its card to its result."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import geonb
from geonb.agents.choosing import choose_workflow
from geonb.agents.mt.profile_settings import Inv2DSettings, profile_for
from geonb.earth.edits import Edits
from geonb.mt.invert2d.meshing import automatic_mesh
from geonb.mt.invert2d.problem import Fit
from geonb.mt.sites import MISSING, Sites
from geonb.settings import AGENT_CONFIG

pytestmark = pytest.mark.usefixtures("blank_figures")
SHIFTS = {"SYN02": 2.2, "SYN06": 0.35, "SYN09": 1.6}
COARSE = {"cell_size": 450, "strike": 30, "exclude_steps": "qc,report"}


def invert(sites, **settings):
    result = geonb.invert(sites, approve=True, **COARSE | settings)
    assert result, result.error
    return result


def card(sites, **settings):
    waiting = geonb.invert(sites, dim=2, exclude_steps="qc,report", **settings)
    assert waiting.pending, waiting.error
    return dict(waiting.pending.proposal.facts)


@pytest.mark.parametrize("seed", [0, pytest.param(1, marks=pytest.mark.slow)])
def test_the_conductor_the_strike_and_the_shifts_come_back(over_conductor, seed):
    result = geonb.invert(over_conductor(10, SHIFTS, seed), error_floor=0.03, approve=True)
    assert result.plan.workflow == "invert_2d" and result.status == "success"
    assert result["rms"] <= 1 and result["fine_rms"] < 1.05
    assert result["strike"] == pytest.approx(30, abs=3)
    shifts = result["shifts"]
    assert_allclose(shifts.factor, [SHIFTS.get(name, 1) for name in shifts.station], rtol=0.1)

    along, down = np.meshgrid(np.arange(0, 5400, 25.0), np.arange(10, 3000, 20.0))
    rho = result["model"].sample(along, down)
    least = np.nanargmin(rho)
    assert 2400 < along.flat[least] < 3600 and 500 < down.flat[least] < 1300
    assert rho.flat[least] < 10
    host = (np.abs(along - 3000) > 1500) & (down < 1000)
    assert np.median(rho[host]) == pytest.approx(200, rel=0.2)

    fit = result["fit"][result["fit"].used]
    residual = (fit.observed - fit.predicted) / fit.error
    assert np.sqrt((residual**2).mean()) == pytest.approx(result["rms"])
    reopened = geonb.open_run(result.run_dir)
    assert_allclose(reopened["model"].resistivity, result["model"].resistivity)


def test_the_whole_jacobian_matches_finite_differences_with_unlike_periods(over_conductor):
    sites = [
        site.at(site.period < 1) if index % 2 else replace(site, elevation=20.0 * index)
        for index, site in enumerate(over_conductor(5))
    ]
    sites[0] = replace(sites[0], frequency=sites[0].frequency * 0.83)
    sites[2] = replace(sites[2], frequency=sites[2].frequency * 0.67)
    profile = profile_for(Sites(tuple(sites)), Edits(()), Inv2DSettings(strike=30))
    fit = Fit(profile, automatic_mesh(profile, cell_size=700), profile.sites.names)
    assert fit.simulation.period.size < profile.used.period.nunique()
    problem, random = fit.problem(), np.random.default_rng(0)
    model, change = random.normal(size=(2, fit.mesh.size + len(fit.shifts)))
    model = 0.3 * model + 4 * (np.arange(model.size) < fit.mesh.size)
    jacobian, weights = problem.jacobian(model), random.normal(size=problem.data.size)
    up, down = (problem.response(model + step * change) for step in (1e-5, -1e-5))
    assert_allclose(jacobian @ change, (up - down) / 2e-5, atol=1e-5)
    assert weights @ (jacobian @ change) == pytest.approx(change @ (jacobian.T @ weights))


def test_the_card_shows_what_is_approved_and_runs_nothing(over_conductor):
    facts = card(over_conductor(), resistivity_floor="20%", phase_floor=2, frequency_range=(1, 100))
    assert "20% in resistivity, 2° in phase" in facts["Errors"]
    assert "TE, TM and tipper at 7 stations, from 0.0147 to 0.681 s" in facts["Data"]
    assert "5.4 km" in facts["Line"] and "azimuth 105°" in facts["Line"]
    assert abs(float(facts["Strike"].partition("°")[0]) - 30) < 3
    assert {"Mask", "Mesh", "Static shift", "Solver"} <= facts.keys()


def test_the_card_names_a_correction_once_for_all_its_stations(over_conductor):
    sites = [replace(s, z=s.z.conj()) if s.name < "SYN03" else s for s in over_conductor()]
    mask = dict(geonb.invert(Sites(tuple(sites))).pending.proposal.facts)["Mask"]
    assert mask.count("Correction") == 1 and "conjugate SYN01, SYN02." in mask


def test_scalar_data_claim_no_strike(over_conductor):
    only_xy = np.array([[MISSING, 1], [MISSING, MISSING]])
    scalar = Sites(tuple(replace(s, z=s.z * only_xy, tipper=None, tipper_error=None)
                         for s in over_conductor()))  # fmt: skip
    assert "no strike is claimed" in card(scalar)["Strike"]
    assert "cannot be turned to a strike" in geonb.invert(scalar, strike=30).error
    assert invert(scalar, strike=None, max_iterations=1)["strike"] is None


def test_a_mesh_beyond_memory_is_refused_before_it_starts(over_conductor):
    AGENT_CONFIG.memory_gb = 2
    refused = geonb.invert(over_conductor(), cell_size=2, approve=True)
    assert refused.status == "failed" and "and there is 2 GB" in refused.error
    assert "Raise cell_size" in refused.error_fix_hint


def test_bounds_hold_and_are_named_when_they_spoil_the_fit(over_conductor):
    result = invert(over_conductor(), bounds=(100, 150), mode="te", max_iterations=6)
    assert 100 <= result["model"].resistivity.min() <= result["model"].resistivity.max() <= 150
    assert result.status == "needs_review" and "the bounds hold" in result.warnings[0]
    assert set(result["fit"].component) == {"te"}


def test_a_list_of_values_gives_one_sheet(over_conductor):
    result = invert(over_conductor(), mode="tm", smoothing=[3, 300], max_iterations=5)
    table = result["comparison"]
    assert table.rms.is_monotonic_increasing and table.roughness.is_monotonic_decreasing
    assert "comparison" in result.figures and len(result.decisions) == 1


def test_the_ratio_trades_lateral_change_for_vertical(over_conductor):
    def lateral_share(ratio):
        options = {"smoothing_ratio": ratio, "smoothing": 10, "max_iterations": 3, "mode": "te"}
        values = np.log(invert(over_conductor(), **options)["model"].resistivity)
        return np.abs(np.diff(values, axis=1)).sum() / np.abs(np.diff(values, axis=0)).sum()

    assert lateral_share(10) < 0.6 * lateral_share(0.3)


def test_the_true_earth_as_the_start_already_fits(over_conductor):
    truth = pd.DataFrame({"resistivity": [200, 5], "left": [None, 2400], "right": [None, 3600]})
    truth[["top", "base"]] = [[None, None], [500, 1300]]
    options = {"max_iterations": 1, "cell_size": 300, "static_shift": "none"}
    given = {"start_model": truth}, {"start": "half-space"}
    starts = [invert(over_conductor(), **options, **start) for start in given]
    informed, uniform = (result["history"].rms[0] for result in starts)
    assert informed < 1.3 and uniform > 3


def test_known_factors_fix_the_level(over_conductor):
    sites = over_conductor(shifts={f"SYN0{n}": 3 for n in range(1, 8)})
    result = invert(sites, shift_factors=[{"station": "SYN01", "factor": 3}], mode="te+tm")
    assert result["shifts"].factor.median() == pytest.approx(3, rel=0.05)
    assert result["model"].sample(900, 100) == pytest.approx(200, rel=0.2)


def test_one_known_dipole_leaves_a_stations_shifts_open(over_conductor):
    def solved(**factor):
        given = [{"station": "SYN01", "factor": 3, **factor}]
        return card(over_conductor(), shift_factors=given)["Static shift"]

    assert "at 6 stations" in solved() and "at 7 stations" in solved(component="xy")


def test_a_band_of_long_periods_does_not_turn_the_conductor_into_shifts(over_conductor):
    result = invert(over_conductor(), period_range=(0.1, 10), mode="te+tm")
    assert_allclose(result["shifts"].factor, 1, rtol=0.15)


def test_a_shift_with_a_phase_of_its_own_may_be_geology(over_conductor):
    turn = np.exp(1j * np.radians(-18))  # downwards, since the conductor raises nearby phases
    sites = over_conductor(shifts={"SYN02": 3, "SYN06": 3})
    sites = Sites(tuple(replace(s, z=s.z * turn) if s.name == "SYN02" else s for s in sites))
    result = invert(sites, mode="tm", max_iterations=1)
    (doubt,) = [warning for warning in result.warnings if "may be geology" in warning]
    assert doubt.startswith("At SYN02, phases differ")


def test_a_tipper_alone_is_fitted(over_conductor):
    result = invert(over_conductor(), mode="tipper", tipper_floor=0.01)
    assert result["history"].rms[0] > 2 and result["rms"] <= 1


def test_data_that_support_no_depth_still_give_a_result(over_conductor):
    result = invert(over_conductor(), mode="tipper", tipper_floor=0.9, max_iterations=1)
    assert result.status == "needs_review" and not result["model"].investigated.any()
    assert any("support no depth" in warning for warning in result.warnings)
    assert (result.run_dir / "model.nc").exists()


def test_a_start_outside_the_bounds_is_refused(over_conductor):
    refused = geonb.invert(over_conductor(), start_resistivity=[50, 5000], bounds=(1, 1000))
    assert "start_resistivity 5000 lies outside the bounds" in refused.error


def test_a_saved_model_as_the_start_fills_the_mesh(over_conductor):
    options = {"mode": "te", "static_shift": "none"}
    first = invert(over_conductor(), max_iterations=4, start="half-space", **options)
    again = {"start_model": first.run_dir / "model.csv"} | options
    assert "which covers" not in card(over_conductor(), **again)["Solver"]
    history = invert(over_conductor(), max_iterations=1, **again)["history"]
    assert history.rms[0] < 1.5 * first["rms"] < first["history"].rms[0]


@pytest.mark.slow
def test_the_full_chain_removes_a_shift_once(over_conductor):
    sites = over_conductor(shifts={"SYN02": 4})
    result = geonb.run("full", sites, approve=True, cell_size=450, mode="te+tm")
    names = [step["name"] for step in result["steps"]]
    assert names == ["load", "qc", "static_shift", "phase_analysis", "invert", "report"]
    assert result["model"].sample(900, 100) == pytest.approx(200, rel=0.2)
    assert_allclose(result["removed_shifts"].query("station == 'SYN02'").factor, 4, rtol=0.1)
    assert_allclose(result["shifts"].factor, 1, rtol=0.1)


def test_a_section_is_proposed_for_a_profile_and_layers_otherwise(make_line, make_site):
    area = Sites(tuple(make_site(f"A{i}", i % 3 * 500, i // 3 * 500) for i in range(9)))
    unplaced = make_line(latitude=None, longitude=None)
    cases = [
        (make_line(6), {}, "invert_2d"),
        (make_line(5), {}, "invert_1d"),
        (area, {}, "invert_1d"),
        (unplaced, {}, "invert_1d"),
        (make_line(6), {"dim": "1D"}, "invert_1d"),
        (make_line(6), {"layers": 20}, "invert_1d"),
        (make_line(4), {"mode": "tm"}, "invert_2d"),
    ]
    for sites, settings, workflow in cases:
        assert choose_workflow("invert", sites, settings)[0] == workflow
    assert "needs the stations' positions" in geonb.invert(unplaced, dim=2).error

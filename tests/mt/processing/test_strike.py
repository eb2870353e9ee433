from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from geonb.agents import PhaseAnalysisAgent, TensorRotationAgent, TipperAnalysisAgent
from geonb.mt.dimensionality import tensor_table
from geonb.mt.plots.arrows import arrow_map
from geonb.mt.plots.phase_tensors import ellipse_section
from geonb.mt.rotation import rotate_site, rotate_sites
from geonb.mt.sites import Sites
from geonb.mt.strike import estimate_strike


def miss(angle, truth, period=180):
    return abs((angle - truth + period / 2) % period - period / 2)


def scalar(sites):
    keep = np.array([[np.nan, 1], [np.nan, np.nan]])
    return Sites(tuple(replace(site, z=site.z * keep, tipper=None) for site in sites))


@pytest.mark.parametrize("strike", [30, 120, 178])
def test_strike_through_noise_and_distortion(survey_2d, strike):
    sites = survey_2d(strike, noise=0.03, distortion=0.4, seed=strike)
    result = PhaseAnalysisAgent().execute({"sites": sites})
    assert result.status == "success" and result["strike_settled"]
    assert miss(result["strike"], strike) < 3
    low, high = result["strike_interval"]
    assert low < result["strike"] < high < low + 8
    assert miss(result["strike_by_period"].set_index("period_min")["strike"][1.0], strike) < 5


def test_the_interval_holds_the_truth_about_nine_times_in_ten(survey_2d):
    found = [estimate_strike(survey_2d(noise=0.04, distortion=0.4, seed=s)) for s in range(30)]
    assert 22 <= sum(strike.low <= 30 <= strike.high for strike in found) < 30


def test_without_a_tipper_the_branch_lies_across_the_line(survey_2d):
    strike = estimate_strike(survey_2d(120, noise=0.02, tipper=False, heading=110))
    assert miss(strike.angle, 30) < 3 and not strike.settled and "no tipper" in strike.note


def test_the_stored_frame_does_not_matter(survey_2d):
    sites = survey_2d(noise=0.01)
    assert miss(estimate_strike(rotate_sites(sites, 52)).angle, 30) < 1.5


def test_layered_and_scalar_data_claim_no_strike(survey_2d, make_site):
    layered = Sites(tuple(make_site(f"S{i}", 200 * i, seed=i) for i in range(10)))
    result = PhaseAnalysisAgent().execute({"sites": layered})
    assert (result.status, result["strike"]) == ("success", None)
    assert result["dimensionality"]["share_1d"].mean() > 0.95
    result = PhaseAnalysisAgent().execute({"sites": scalar(survey_2d())})
    assert (result.status, result["strike"]) == ("needs_review", None)
    assert "scalar data claim no strike" in result.summary


def tensor_site(make_site, phi, **fields):
    """With Re Z = X, Z = X (1 + iΦ) has the phase tensor Φ."""
    real = make_site().z.real
    return make_site(z=real + 1j * real @ phi, error=0.01, **fields)


def turn(degrees):
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def test_a_known_skewed_tensor_and_its_ellipse(make_site):
    phi = turn(25).T @ np.diag(np.tan(np.radians([60, 30]))) @ turn(25 + 2 * 8)
    sites = Sites((tensor_site(make_site, phi),))
    result = PhaseAnalysisAgent().execute({"sites": sites})
    tensors = result["phase_tensors"]
    assert_allclose(tensors[["phimax", "phimin", "azimuth", "skew"]].iloc[0], [60, 30, 25, 8])
    assert set(tensors["dimension"]) == {"3D"} and result.status == "needs_review"
    ellipses = ellipse_section(sites, tensors, figure=Figure()).axes[0].collections[0]
    assert_allclose(ellipses.get_angles(), 65)
    assert_allclose(ellipses.get_heights() / ellipses.get_widths(), 1 / 3)


def test_errors_of_the_tensor_match_its_scatter(make_site):
    site = tensor_site(make_site, np.diag([1.7, 0.6]))
    z = site.z[0] + site.z_error[0] * (
        np.random.default_rng(0).normal(size=(600, 2, 2, 2)) @ [1, 1j]
    )
    error = np.broadcast_to(site.z_error[0], z.shape)
    table = tensor_table(Sites((make_site(period=np.arange(1, 601), z=z, z_error=error),)))
    assert table["skew"].std() == pytest.approx(table["skew_error"].mean(), rel=0.15)
    scatter = np.sqrt(np.mean(miss(table["azimuth"], 0) ** 2))
    assert scatter == pytest.approx(table["azimuth_error"].mean(), rel=0.15)


def test_rotation_to_strike_gives_back_the_modes(survey_2d, modes):
    result = TensorRotationAgent().execute({"sites": survey_2d()})
    site, (te, tm, tzy) = result["sites"][3], (values[:, 3] for values in modes)
    assert result["azimuth"] == 30
    assert_allclose(site.z.reshape(-1, 4).T, [0 * te, te, -tm, 0 * te], atol=1e-12)
    assert_allclose(site.tipper.T, [0 * tzy, tzy], atol=1e-12)
    assert_allclose([site.rotation, site.tipper_rotation], 30)


def test_turned_errors_match_turned_noise(make_site):
    random, errors = np.random.default_rng(1), np.array([[1.0, 5], [2, 0.5]])
    site = make_site(
        period=np.arange(1, 2001), z=errors * random.normal(size=(2000, 2, 2)),
        z_error=np.tile(errors, (2000, 1, 1)), tipper=errors[0] * random.normal(size=(2000, 2)),
        tipper_error=np.tile(errors[0], (2000, 1)),
    )  # fmt: skip
    turned = rotate_site(site, 35)
    assert_allclose(turned.z_error[0], turned.z.std(axis=0), rtol=0.06)
    assert_allclose(turned.tipper_error[0], turned.tipper.std(axis=0), rtol=0.06)


def test_a_tipper_with_no_frame_of_its_own_shares_that_of_z(make_site):
    site = make_site(rotation=np.full(26, 90.0), tipper=np.tile([0.2, 0], (26, 1)))
    assert_allclose(rotate_site(site, 0).tipper[0], [0, 0.2])


def test_scalar_data_are_never_turned_to_nothing(survey_2d):
    full, agent = survey_2d(), TensorRotationAgent()
    assert (
        "No impedance would be left" in agent.execute({"sites": scalar(full), "azimuth": 30}).error
    )
    assert "no strike" in agent.execute({"sites": scalar(full)}).error
    quarter = agent.execute({"sites": scalar(full), "azimuth": 90})["sites"]
    assert_allclose(quarter[0].z[:, 1, 0], -full[0].z[:, 0, 1])
    mixed = agent.execute({"sites": full[:3].merge(scalar(full[3:4])), "azimuth": 30})
    assert mixed.status == "needs_review" and "own frame: S3" in mixed.warnings[0]
    assert mixed["sites"]["S3"].components == ["xy"]


@pytest.mark.parametrize(("convention", "turned"), [("parkinson", 0), ("wiese", 180)])
def test_parkinson_arrows_point_at_the_conductor(survey_2d, convention, turned):
    sites = rotate_sites(survey_2d(), 70)
    result = TipperAnalysisAgent().execute({"sites": sites, "arrow_convention": convention})
    assert convention.capitalize() in result.summary
    azimuth = result["arrows_by_station"].set_index("station")["real_azimuth"]
    assert_allclose(azimuth[["S2", "S7"]], (np.array([120, 300]) + turned) % 360)
    arrows = result["arrows"].query("station == 'S2' and 0.9 < period < 1.1")
    real = arrow_map(sites, arrows, convention, figure=Figure()).axes[0].collections[-1]
    right, up = real.get_segments()[0][1]
    assert np.degrees(np.arctan2(right, up)) % 360 == pytest.approx(120 + turned)


def test_no_tipper_and_padding_make_no_arrows(make_line, make_site):
    assert "no tipper" in TipperAnalysisAgent().execute({"sites": make_line()}).error
    site = make_site(period=[1e-3, 1e-3, 10, 20], tipper=np.full((4, 2), 0.2))
    site.z[:2] = np.nan
    assert list(TipperAnalysisAgent().execute({"sites": site})["arrows"]["period"]) == [10, 20]

"""ai_inversion and ensemble, as a user runs them."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import geonb
from geonb.agents import AIInversionAgent, EnsembleAgent, ForwardModelAgent, Inv1DAgent
from geonb.agents.readings import reading_of
from geonb.errors import SettingsError
from geonb.mt.invert1d.soundings import as_data
from geonb.mt.layered import layered_impedance
from geonb.mt.sites import Sites
from geonb.neural import zoo

pytestmark = pytest.mark.usefixtures("blank_figures")
AMT = "mt1d-amt-layered"


@pytest.fixture(scope="module")
def sites(_clean_line):
    return geonb.read(_clean_line)


def with_phases_turned(site, degrees):
    return replace(site, z=site.z * np.exp(1j * np.radians(degrees)))


def test_it_waits_and_then_shows_the_networks_misfit_beside_the_refined(line):
    waiting = geonb.run("ai_inversion", line, exclude_steps=["report"])
    assert "mt1d-broadband-layered" in waiting._repr_html_() and "model" not in waiting
    result = waiting.pending.approve()
    assert result.status == "success" and 0.98 < result["rms"] <= 1
    assert f"own RMS was {result['network_rms']:.2f}" in result.summary
    assert {"network", "network_fit"} <= result.figures.keys()
    first = result["history"].query("iteration == 0")["rms"]
    classical = Inv1DAgent().execute({"path": line, "start": "half-space"})
    assert first.max() < 1.5 < 3 < classical["history"].query("iteration == 0")["rms"].min()
    seen = classical["model"].investigated
    ratio = result["model"].resistivity[seen] / classical["model"].resistivity[seen]
    assert np.abs(np.log10(ratio)).max() < 0.05
    again = geonb.open_run(result.run_dir)
    assert np.array_equal(again["network_model"].resistivity, result["network_model"].resistivity)


def test_an_unrefined_model_has_the_misfit_of_exactly_what_is_saved(sites):
    result = AIInversionAgent().execute({"sites": sites[:1], "refine": False})
    model, fit = result["model"], result["fit"]
    period = fit["period"].to_numpy()[: len(fit) // 2]
    z = layered_impedance(period, model.resistivity[:, 0], np.diff(model.tops))
    rms = np.sqrt(np.mean(((fit["observed"] - as_data(period, z).ravel()) / fit["error"]) ** 2))
    assert result["rms"] == pytest.approx(rms) == result["network_rms"]
    assert "not refined" in result.summary and result["stations"]["iterations"].eq(0).all()


def test_an_unrefined_model_that_misfits_needs_review(sites):
    result = AIInversionAgent().execute({"sites": sites, "refine": False, "target_rms": 0.1})
    assert result.status == "needs_review" and "was not refined" in result.warnings[0]
    assert "cannot be fitted" not in " ".join(result.warnings)


def test_data_outside_the_band_are_refused_before_any_approval(line):
    result = geonb.run("ai_inversion", line, network=AMT, period_range=(3, None))
    assert result.status == "failed" and result.pending is None
    assert f"outside the range of {AMT}" in result.error


@pytest.mark.parametrize("refine", [True, False])
def test_a_refused_station_is_named_and_left_to_the_solver(sites, refine):
    odd = Sites([sites[0], replace(sites[1], z=1e4 * sites[1].z)])
    result = AIInversionAgent().execute({"sites": odd, "refine": refine})
    assert any(f"no model at {sites[1].name}" in warning for warning in result.warnings)
    assert result["network_model"].has_model.tolist() == [True, False]
    assert result["model"].has_model.tolist() == [True, refine]
    assert refine or result.status == "needs_review"
    assert result.summary.startswith("Kept 100%" if refine else "Kept 50%")
    assert ("at the 1 station that it accepts" in result.summary) == refine


def test_the_solvers_max_depth_does_not_cut_the_networks_model_off(sites):
    whole, cut = (
        AIInversionAgent().execute({"sites": sites[:1], "max_iterations": 1, "max_depth": depth})
        for depth in (None, 200)
    )
    assert cut["network_rms"] == whole["network_rms"] < 1.5


@pytest.mark.parametrize("start", [{"start": "half-space"}, {"start_resistivity": 30}])
def test_a_network_that_would_not_be_used_is_refused(sites, start):
    inputs = {"sites": sites[:1], "network": "mt1d-broadband-layered"} | start
    assert "would not be used" in Inv1DAgent().execute(inputs).error
    assert AIInversionAgent().execute(inputs | {"max_iterations": 1})["network_rms"] < 1.5


def test_a_start_that_was_asked_for_and_refused_is_in_the_result(sites):
    odd = Sites([replace(sites[0], z=1e4 * sites[0].z)])
    result = Inv1DAgent().execute({"sites": odd, "start": "neural"})
    assert any("started from a half-space there" in warning for warning in result.warnings)


@pytest.mark.parametrize(
    "settings",
    [{"refine": False, "bounds": (1, 100)}, {"start": "neural", "start_resistivity": 10}],
)
def test_settings_that_would_do_nothing_are_refused(line, settings):
    result = geonb.run("ai_inversion", line, **settings)
    assert isinstance(result.exception, SettingsError) and result.pending is None


def test_an_approval_does_not_cover_other_weights_under_the_same_name(line):
    options = {"network": "mine", "exclude_steps": ["qc", "report"], "refine": False}
    zoo.register(zoo.model_named("mt1d-broadband-layered"), "mine")
    assert geonb.run("ai_inversion", line, approve=True, **options)["network"] == "mine"
    assert geonb.run("ai_inversion", line, **options).pending is None
    zoo.register(zoo.model_named("mt1d-broadband-smooth"), "mine", overwrite=True)
    assert geonb.run("ai_inversion", line, **options).pending is not None


def test_the_classical_inversion_can_start_from_a_network(sites):
    result = Inv1DAgent().execute({"sites": sites, "start": "neural"})
    assert result["history"].query("iteration == 0")["rms"].max() < 1.5
    assert f"network, at RMS {result['network_rms']:.2f}" in result.summary


@pytest.mark.parametrize("steering", [{}, {"max_iterations": 2}, {"smoothing": 5}])
def test_the_default_start_is_neural_unless_the_solver_is_steered(sites, steering):
    result = Inv1DAgent().execute({"sites": sites[:1]} | steering)
    assert ("network" in result) == (result["history"]["rms"].iloc[0] < 1.5) == (not steering)


def test_by_default_data_outside_every_network_start_from_a_half_space_unremarked(sites):
    result = Inv1DAgent().execute({"sites": Sites([replace(sites[0], z=1e4 * sites[0].z)])})
    assert "network" not in result and "network" not in " ".join(result.warnings)


def test_the_intervals_hold_a_known_earth_and_warn_of_their_limits():
    earth = {"resistivities": [200, 8, 500], "thicknesses": [400, 900], "noise": 0.05}
    result = EnsembleAgent().execute({"sites": ForwardModelAgent().execute(earth)["sites"]})
    table = result["intervals"]
    truth = np.array([200, 8, 500])[np.searchsorted([400, 1300], table["depth"])]
    assert ((table["low"] <= truth) & (truth <= table["high"])).mean() > 0.8
    spans = (table[f"{p}high"] / table[f"{p}low"] for p in ("", "noise_"))
    assert 5 > next(spans).median() > next(spans).median() > 1
    assert 0.8 < result["realisations"]["rms"].median() < 1.5 and len(result["realisations"]) == 30
    assert any("does not carry over" in warning for warning in result.warnings)
    assert result["calibration"]["test"].str.contains("never trained on").any()


def test_intervals_stop_at_the_depth_of_the_periods_that_the_network_reads(sites):
    period = sites[0].period
    half_space = layered_impedance(period, np.array([100.0]), np.array([]))
    z = half_space[:, None, None] * np.array([[0, 1], [-1, 0]])
    site = replace(sites[0], z=z, z_error=0.01 * np.abs(z))
    inputs = {"sites": Sites([site]), "network": AMT, "refine": False, "realisations": 0}
    result = EnsembleAgent().execute(inputs | {"period_range": (None, 110)})
    skin_depth = 503.3 * np.sqrt(100 * period[period < 12.6].max())
    assert 0.7 < result["intervals"]["depth"].max() / skin_depth <= 1
    assert "the intervals are uncalibrated" in result.warnings[0]


def test_no_interval_is_given_where_no_layered_earth_fits(sites):
    odd = Sites([sites[0], with_phases_turned(sites[1], 30)])
    result = EnsembleAgent().execute({"sites": odd, "realisations": 0})
    assert set(result["intervals"]["station"]) == {sites[0].name}
    assert result.status == "needs_review"
    assert f"No intervals are given at {sites[1].name}" in result.warnings[0]
    assert all(result.figures[key].draw().axes for key in ("intervals", "interval_widths"))
    none = EnsembleAgent().execute({"sites": odd[1:]})
    assert none.summary.startswith("No station has intervals") and "intervals" not in none.figures


@pytest.mark.slow
def test_a_large_survey_draws_only_its_worst_stations_and_says_so(sites):
    many = [replace(sites[0], name=f"S{k}", z=(1 + k / 99) * sites[0].z) for k in range(250)]
    many[249] = with_phases_turned(many[249], 20)
    result = AIInversionAgent().execute({"sites": Sites(many), "refine": False})
    pages = [figure for key, figure in result.figures.items() if key.startswith("fit")]
    drawn = [name for page in pages for name in page.inputs["stations"]["station"]]
    assert len(result["stations"]) == 250 and len(drawn) == 240 and "S249" in drawn
    assert "240 worst fitted of 250" in pages[0].caption


@pytest.mark.parametrize(
    ("request_text", "settings"),
    [
        ("neural inversion of a/b without refinement", {"refine": "false"}),
        ("neural inversion of a/b, don't refine", {"refine": "false"}),
        ("neural inversion of a/b and refine it with the solver", {"refine": "true"}),
        ("neural inversion of a/b with network mt1d-basin", {"network": "mt1d-basin"}),
        ("neural inversion of a/b with the network called my-basin", {"network": "my-basin"}),
        ("ensemble inversion of a/b, 200 members, seed 3", {"realisations": 200, "seed": 3}),
    ],
)
def test_requests_reach_the_settings(request_text, settings):
    assert reading_of(request_text, None, {}).settings == settings


@pytest.mark.slow
@pytest.mark.parametrize("name", ["pb_line", "willy_L18PLT"])
def test_on_real_lines_the_refined_fit_is_the_classical_one(field_data, name):
    sites, skip = geonb.read(field_data / "mt/profiles" / name), {"exclude_steps": ["report"]}
    neural = geonb.run("ai_inversion", sites, approve=True, **skip)
    classical = geonb.invert(sites, dim=1, start="half-space", approve=True, **skip)
    assert neural["rms"] == pytest.approx(max(classical["rms"], 1), abs=0.05)
    assert neural["network_rms"] < 1.3 * max(classical["rms"], 1)


@pytest.mark.slow
def test_inference_never_imports_torch(line):
    code = (
        "import sys, geonb.agents as a; r = a.EnsembleAgent().execute({'path': 'line'}); "
        "print(len(r['intervals']) > 0, 'torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "True False\n"

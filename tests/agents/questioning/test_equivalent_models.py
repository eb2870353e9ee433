"""The workflow `equivalent_models`. benchmarks/equivalent_models.py measures its coverage."""

import numpy as np
import pytest

import geonb
from geonb.agents.mt.inversion2d import ProfileInversionAgent
from geonb.agents.questioning.equivalent import EquivalentModelsAgent
from geonb.earth.questioning.equivalent_draws import Draw, Sampler
from geonb.ert.forward.simulation import Simulation
from geonb.examples import mt_profile

pytestmark = pytest.mark.usefixtures("blank_figures")


def test_every_member_fits_and_they_agree_on_the_body(runs, monkeypatch):
    asked = {"below": 60, "distance": (6.5, 8.5), "depth": (0.6, 1.2)}
    result = geonb.open_run(runs.ert.run_dir).equivalent_models(realisations=10, **asked)

    ensemble, posed, fit = result["ensemble"], runs.ert["problem"], runs.ert["fit"]
    simulation = Simulation(posed.mesh, posed.profile.distance, posed.profile.quadrupoles)
    uniform = simulation.resistance(np.ones(posed.mesh.shape))
    for member, told in zip(ensemble, ensemble.chi2, strict=True):
        predicted = np.log(simulation.resistance(member.resistivity) / uniform)
        chi2 = np.mean(((fit["observed"] - predicted) / 0.02) ** 2)
        assert chi2 == pytest.approx(told, rel=1e-3) and chi2 < ensemble.limit < 1.45
    assert len(ensemble) == result["draws"]["kept"].sum() >= 9
    assert result["probability"] > 0.9 > 0.2 > result["probability_map"].sample(2, 0.3)
    spread, core = result["spread"].values, ensemble.section.core
    assert np.median(spread[6, core]) > np.median(spread[0, core])  # it widens with depth
    assert {"ensemble.nc", "probability_map.csv", "tables/draws.csv"} <= result.files.keys()
    assert "None" not in result["report"].html.partition("Appendix")[0]

    monkeypatch.setattr("geonb.agents.questioning.equivalent.equivalents_of", None)
    again = geonb.open_run(result.run_dir).equivalent_models(above=60, exclude_steps=["report"])
    assert again["probability_map"].values == pytest.approx(1 - result["probability_map"].values)


def asked(result, **settings):
    return EquivalentModelsAgent().execute({"result": result, "realisations": 10} | settings)


@pytest.mark.slow
def test_the_depth_of_a_refractor(runs):
    section = runs.picks["results"][0]
    result = asked(section, depth_to=1000, distance=24)
    depths = result["depth_range"]  # the soil is 3 + sin(x / 13) m thick
    assert depths["low"] < depths["median"] < depths["high"] < 6
    assert depths["median"] == pytest.approx(3 + np.sin(24 / 13), abs=1.5)
    assert result.figures["depths"].draw().axes[0].get_title("left").startswith("Depth to 1,000")


def test_a_draw_that_cannot_be_fitted_is_counted_and_left_out(runs, monkeypatch):
    def with_misses(sampler, count, seed):
        model = sampler.linear.model
        return [Draw(model + 9, 50.0, 1)] * 3 + [Draw(model, 1.0, 1)] * 7

    monkeypatch.setattr(Sampler, "draws", with_misses)
    result = asked(runs.coarse, above=1e4, distance=7, depth=0.3)
    assert result.status == "needs_review" and "3 draws could not be fitted" in result.warnings[0]
    assert (len(result["ensemble"]), result["probability"]) == (7, 0)

    monkeypatch.setattr(
        Sampler, "draws", lambda *given: [Draw(given[0].linear.model, 50.0, 1)] * 10
    )
    assert "Only 0 of 10 draws could be fitted" in asked(runs.coarse).summary


def test_a_bad_question_is_refused_before_anything_is_drawn(runs, monkeypatch):
    monkeypatch.setattr("geonb.agents.questioning.equivalent.equivalents_of", None)
    assert "no cell at 500 m along" in asked(runs.ert, below=10, distance=500, depth=1).summary
    assert "holds 2 sections" in asked(runs.picks).summary


@pytest.mark.slow
def test_members_of_a_very_rough_mt_section_fit_and_say_that_they_are_damped():
    line = mt_profile("line", stations=3, faults=False)
    settings = {"period_range": (0.03, 0.3), "cell_size": 1000, "static_shift": "solve"}
    result = asked(ProfileInversionAgent().execute({"sites": geonb.read(line)} | settings))
    assert len(result["ensemble"]) >= 7 and result["ensemble"].chi2.max() < 1.3
    assert result.status == "needs_review" and "The true spread is wider" in str(result.warnings)

"""ai_inversion in 2D, and the neural start of invert_2d, as a user runs them."""

from dataclasses import replace

import numpy as np
import pytest

import geonb
from geonb.agents import Inv2DAgent
from geonb.agents.choosing import choose_workflow
from geonb.agents.readings import reading_of
from geonb.mt.forward2d.simulation import Simulation
from geonb.mt.invert1d.soundings import as_data
from geonb.mt.sites import Sites
from geonb.neural import zoo

pytestmark = pytest.mark.usefixtures("blank_figures")
COARSE = {"cell_size": 450, "strike": 30, "mode": "te+tm"}
BARE = COARSE | {"exclude_steps": "qc,report", "dim": 2}
FEW = {"period_range": (0.01, 0.7), "cell_size": 900}
NARROW = {"period_range": (0.01, 0.1)}


@pytest.mark.slow
def test_the_networks_misfit_is_shown_and_the_solver_ends_where_it_would_alone(over_conductor):
    sites = over_conductor()
    waiting = geonb.run("ai_inversion", sites, **BARE | {"exclude_steps": "qc"})
    assert "mt2d-profile" in dict(waiting.pending.proposal.facts)["Network"]
    result = waiting.pending.approve()
    assert (result.plan.workflow, result.status) == ("ai_inversion_2d", "success")
    own = result["network_rms"]
    assert f"own RMS was {own:.2f}" in result.summary and f"RMS {own:.2f}" in result["report"].html
    assert "The solver started from it" in result["report"].html
    assert result["history"]["rms"][0] == pytest.approx(own)
    assert np.sqrt((result["stations"]["network_rms"] ** 2).mean()) == pytest.approx(own)
    assert geonb.open_run(result.run_dir)["network_model"].rms == own

    plain = geonb.invert(sites, start="half-space", approve=True, **BARE)
    assert "network" not in plain and own < 0.6 * plain["history"]["rms"][0]
    assert result["rms"] == pytest.approx(plain["rms"], abs=0.05)
    ratio = (result["model"].resistivity / plain["model"].resistivity)[plain["model"].investigated]
    assert np.sqrt(np.mean(np.log10(ratio) ** 2)) < 0.05


def test_an_unrefined_section_finds_the_block_and_has_the_misfit_of_what_is_saved(over_conductor):
    given = {"refine": False, "static_shift": "none", "strike": 15, "target_rms": 0.5}
    result = Inv2DAgent().execute({"sites": over_conductor()} | COARSE | given)
    model, fit = result["model"], result["fit"]
    period = np.unique(fit["period"])
    # On this strike the line is square to it, so the section's axis is the mesh's.
    simulation = Simulation(result["mesh"], model.station_distance, period, ["te", "tm"])
    z = np.exp(simulation.response(model.resistivity))
    predicted = as_data(period, z.transpose(2, 0, 1)).transpose(1, 2, 0, 3).ravel()
    rms = np.sqrt(np.mean(((fit["observed"] - predicted) / fit["error"]) ** 2))
    assert result["rms"] == pytest.approx(rms, rel=1e-3)
    assert result["network_rms"] == pytest.approx(result["rms"])
    assert result.status == "needs_review" and "was not refined" in result.warnings[0]
    assert "not refined" in model.title and "not refined" in result.summary
    block, *host = model.sample(np.array([3000.0, 300.0, 5300.0]), np.full(3, 800.0))
    assert block < 40 and min(host) > 100


@pytest.mark.slow
def test_the_saved_section_has_the_networks_misfit_with_relief_shifts_and_bounds(over_conductor):
    shifted = enumerate(over_conductor(7, {"SYN02": 4.0}))
    sites = Sites(tuple(replace(site, elevation=100 + 80.0 * (n % 3)) for n, site in shifted))
    given = BARE | FEW | {"approve": True, "max_iterations": 1, "exclude_steps": "qc"}
    result = geonb.run("ai_inversion", sites, bounds=(50, 150), start="half-space", **given)
    saved = result.run_dir / "network_model.csv"
    again = geonb.invert(sites, start_model=saved, **given | {"exclude_steps": "qc,report"})
    assert again["history"]["rms"][0] == pytest.approx(result["network_rms"], rel=1e-4)
    assert result["network_model"].resistivity.min() == 50
    page = result["report"].html
    assert "shifts from a spatial filter. The solver started elsewhere" in page
    assert "refinement" not in page and "Network and solver" in page


@pytest.mark.parametrize(("start", "is_warned"), [("neural", True), ("auto", False)])
def test_a_neural_start_is_warned_of_where_layers_are_cheap(over_conductor, start, is_warned):
    waiting = geonb.invert(over_conductor(), start=start, smoothing_ratio=10, **BARE)
    assert ("false layers" in " ".join(waiting.pending.proposal.warnings)) == is_warned


def test_at_the_edge_of_its_range_an_unrefined_section_needs_review(over_conductor):
    sites, given = over_conductor(), BARE | FEW | {"refine": False, "target_rms": 20}
    assert geonb.run("ai_inversion", sites, approve=True, **given).status == "success"
    waiting = geonb.run("ai_inversion", sites, **given | {"mode": "tm", "exclude_steps": "qc"})
    (warning,) = waiting.pending.proposal.warnings
    result = waiting.pending.approve()
    assert "only TM data" in warning and warning in result.warnings
    assert result.status == "needs_review" and "no solver has refined" in result["report"].html


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        (NARROW, "the band spans 0.67 decades"),
        ({"mode": "tipper"}, "needs TE or TM data"),
        ({"network": "mt1d-broadband-layered"}, "reads single soundings"),
    ],
)
def test_what_the_network_cannot_read_is_refused_before_any_approval(over_conductor, settings, why):
    result = geonb.run("ai_inversion", over_conductor(), **BARE | settings)
    assert result.status == "failed" and result.pending is None and why in result.error


@pytest.mark.parametrize(
    ("settings", "start"),
    [({}, "the network's section"), ({"start_resistivity": 70}, "70 Ω·m"), (NARROW, " Ω·m")],
)
def test_the_network_is_the_default_start_where_it_can_be(over_conductor, settings, start):
    proposal = geonb.invert(over_conductor(), **BARE | settings).pending.proposal
    assert f"{start}. It needs" in dict(proposal.facts)["Solver"] and proposal.warnings == []


def test_outside_the_range_the_classical_inversion_starts_from_a_half_space(over_conductor):
    given = BARE | FEW | NARROW | {"start": "neural", "max_iterations": 1}
    result = geonb.invert(over_conductor(), approve=True, **given)
    assert "network" not in result and result["history"]["roughness"][0] == pytest.approx(0)
    assert any("starts from a half-space instead" in warning for warning in result.warnings)


def test_the_network_is_shown_the_data_without_their_static_shifts(over_conductor):
    given = COARSE | {"refine": False, "cell_size": 900}
    shifted, clean = (
        Inv2DAgent().execute({"sites": over_conductor(7, shifts)} | given)["model"]
        for shifts in ({"SYN02": 4.0}, None)
    )
    below = np.full(3, 900.0), np.array([100.0, 300.0, 1000.0])
    change = np.log10(shifted.sample(*below) / clean.sample(*below))
    assert np.abs(change).max() < 0.15


def test_an_approval_does_not_cover_other_weights_under_the_same_name(over_conductor):
    model = zoo.model_named("mt2d-profile")
    given = BARE | FEW | {"network": "mine", "refine": False}
    zoo.register(model, "mine")
    assert geonb.run("ai_inversion", over_conductor(), approve=True, **given)["network"] == "mine"
    weights = {name: values / 2 for name, values in model.network.weights.items()}
    zoo.register(replace(model, network=replace(model.network, weights=weights)), "mine", True)
    assert geonb.run("ai_inversion", over_conductor(), **given).pending is not None


@pytest.mark.parametrize(
    ("request_text", "workflow", "settings"),
    [
        ("neural 2D inversion of line, don't refine", "ai_inversion_2d", {"refine": "false"}),
        ("neural inversion of line, TM mode only", "ai_inversion_2d", {"mode": "tm"}),
        ("invert line in 2D from a half-space", "invert_2d", {"start": "half-space"}),
        ("invert line in 2D without the neural network", "invert_2d", {"start": "half-space"}),
        ("invert line in 1D, and don't use AI", "invert_1d", {"start": "half-space"}),
    ],
)
def test_requests_reach_the_workflow(line, request_text, workflow, settings):
    reading = reading_of(request_text, None, {})
    assert choose_workflow(reading.workflow, line, reading.settings) == (workflow, settings)


@pytest.mark.slow
def test_on_a_real_line_the_refined_fit_is_the_classical_one(field_data):
    """The whole line, and the far slower willy_L18PLT, are in benchmarks/neural_start_2d.py."""
    sites = geonb.read(field_data / "mt/profiles/pb_line")
    few = Sites(tuple(site.at(np.arange(site.period.size) % 8 == 0) for site in sites))
    given = {"dim": 2, "cell_size": 500, "exclude_steps": "report", "approve": True}
    neural = geonb.run("ai_inversion", few, **given)
    classical = geonb.invert(few, start="half-space", **given)
    assert neural["rms"] == pytest.approx(max(classical["rms"], 1), abs=0.05)
    assert neural["rms"] < neural["network_rms"] < classical["history"]["rms"][0]

"""The quasi-3D inversion against known earths, and as a user runs it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import geonb
from geonb.agents import Inv3DAgent
from geonb.agents.readings import reading_of
from geonb.errors import GeonbError
from geonb.mt.invert1d import invert_soundings, layer_depths, soundings_for
from geonb.mt.invert1d.soundings import as_data
from geonb.mt.layered import layered_impedance
from geonb.mt.quasi3d.area import area_of
from geonb.mt.quasi3d.problem import middles
from geonb.mt.quasi3d.survey import fit_of, half_spaces, invert_area
from geonb.mt.sites import Sites
from geonb.workflow.numbers import compare_numbers

pytestmark = pytest.mark.usefixtures("blank_figures")
TRUTH = geonb.examples.mt_area_truth(rows=4, columns=5)
SIX = [0, 1, 2, 5, 6, 7]  # two rows of three


@pytest.fixture(scope="module")
def six(area_sites):
    return Sites([area_sites[index] for index in SIX])


def invert(sites, **settings):
    return Inv3DAgent().execute({"sites": Sites(sites), **settings})


def shifted(site, factor):
    return replace(site, z=site.z * factor**0.5, z_error=site.z_error * factor**0.5)


def error_of(layers):
    """The RMS of log10 resistivity, from 30 m to 3 km."""
    depth = middles(layers.tops[1:])
    truth = [
        own["resistivity"].to_numpy()[own["top"].searchsorted(depth) - 1]
        for _, own in TRUTH.groupby("station")
    ]
    off = np.log10(layers.resistivity.T / truth)[:, (depth > 30) & (depth < 3000)]
    return np.sqrt(np.mean(off**2))


def test_it_finds_the_clay_cap_better_than_stations_inverted_alone(inverted, area_sites):
    model = inverted["model"]
    assert inverted.status == "success" and 0.98 < inverted["rms"] <= 1
    for cap in TRUTH.query("unit == 'clay cap' and resistivity < 15").itertuples():
        depth = np.arange(5.0, 2000, 10)
        found = model.sample(depth=depth, latitude=cap.latitude, longitude=cap.longitude)
        assert cap.top < np.median(depth[found == found.min()]) < cap.base
        assert 0.5 < found.min() / cap.resistivity < 2
    alone = invert_soundings(soundings_for(area_sites), model.layers.tops[1:]).model
    assert error_of(model.layers) < error_of(alone)


@pytest.mark.parametrize(("model", "rms"), [("model", "rms"), ("network_model", "network_rms")])
def test_each_misfit_is_that_of_the_columns_that_are_given(inverted, model, rms):
    layers, residuals = inverted[model].layers, []
    for name, rows in inverted["fit"].groupby("station"):
        period = rows["period"].to_numpy()[: len(rows) // 2]
        column = layers.resistivity[:, layers.stations.index(name)]
        response = as_data(period, layered_impedance(period, column, np.diff(layers.tops)))
        residuals += list((rows["observed"] - response.ravel()) / rows["error"])
    assert inverted[rms] == pytest.approx(np.sqrt(np.mean(np.square(residuals))))
    assert inverted[model].rms == pytest.approx(inverted[rms])
    assert f"RMS {inverted[rms]:.2f}" in inverted.summary


def test_both_starts_end_at_one_model_and_the_neural_one_sooner(inverted, area_sites):
    plain = invert(area_sites, start="half-space")
    assert "network" not in plain and "network" not in plain.summary
    assert inverted["start"] == "neural" and len(inverted["history"]) < len(plain["history"])
    ours, theirs = inverted["model"].layers, plain["model"].layers
    assert np.abs(np.log10(ours.resistivity / theirs.resistivity))[ours.investigated].max() < 0.05


def test_the_stations_with_skewed_tensors_are_marked(inverted):
    crest = TRUTH.query("unit == 'clay cap'").nsmallest(2, "top")["station"]
    table, model = inverted["stations"], inverted["model"]
    marked = table[table["dimension"] == "3D"]
    assert set(marked["station"]) == set(crest) == set(np.array(model.stations)[model.three_d])
    assert marked["period_3d"].between(0.3, 3).all()
    assert all(name in inverted.warnings[0] for name in crest)


def test_a_survey_that_is_largely_3d_needs_review(area_sites):
    result = invert([area_sites[index] for index in (7, 8, 12, 13, 17, 18)])
    assert result.status == "needs_review" and "may be wrong anywhere" in result.warnings[0]


def test_refinement_can_be_declined(six):
    result = invert(six, refine=False)
    assert result["rms"] == pytest.approx(result["network_rms"]) and len(result["history"]) == 1
    assert "not refined" in result.summary and "network alone" in result["model"].title
    strict = invert(six, refine=False, target_rms=0.5)
    assert strict.status == "needs_review" and "were not refined" in strict.warnings[0]


def test_a_start_that_no_iteration_bettered_is_not_passed_off_as_refined(area_sites):
    result = invert(area_sites, max_iterations=1)
    is_start = result["rms"] == result["history"]["rms"][0]
    assert is_start and result.status == "needs_review" and "not tied" in result.warnings[0]


def test_a_station_outside_the_networks_range_gets_no_unrefined_model(six):
    result = invert([*six[:5], shifted(six[5], 1e6)], refine=False)
    assert result.status == "needs_review" and six[5].name not in result["model"].stations
    assert f"{six[5].name} gets no model: the network refuses it" in result.warnings[0]
    assert "outside the range" in invert([shifted(s, 1e6) for s in six], refine=False).error


def test_a_planted_shift_is_solved_for_from_the_neighbours(area_sites):
    sites = [shifted(site, 2.5 if index == 6 else 1) for index, site in enumerate(area_sites)]
    factors = invert(sites, static_shift="solve")["stations"]["shift_factor"]
    assert factors[6] / factors.drop(6).median() == pytest.approx(2.5, rel=0.15)


def test_the_derivatives_match_finite_differences(six):
    area = area_of(soundings := soundings_for(six), six)
    fit = fit_of(area, layer_depths(soundings, layers=8), area.names[::2])
    problem, stream = fit.problem(1.0), np.random.default_rng(0)
    model, step = stream.normal(3, 1, fit.size), 1e-6 * stream.standard_normal(fit.size)
    change = (problem.response(model + step) - problem.response(model - step)) / 2
    assert_allclose(problem.jacobian(model) @ step, change, rtol=1e-5, atol=1e-11)


def test_without_ties_each_column_is_its_own_1d_inversion(six):
    depths = layer_depths(soundings := soundings_for(six), layers=15)
    fit = fit_of(area_of(soundings, six), depths)
    tied = invert_area(fit, half_spaces(fit), smoothing=10, smoothing_ratio=1e-12).columns.model
    alone = invert_soundings(soundings, depths, smoothing=10).model
    assert_allclose(tied.resistivity, alone.resistivity, rtol=0.03)


def test_bounds_hold_and_the_data_are_not_blamed(six):
    result = invert(six, bounds=(60, 120), layers=12)
    rho = result["model"].layers.resistivity
    assert 60 <= rho.min() < rho.max() <= 120 and "bounds" in result.warnings[0]
    assert "layered earths do not explain" not in result.warnings[0]


def test_stations_too_far_apart_for_their_depth_are_told_of(inverted, six):
    shallow = invert(six, period_range=(None, 0.004))
    assert 2 * shallow["stations"]["depth_of_investigation"].max() < 1500
    assert "no data reach the ground midway" in " ".join(shallow.warnings)
    assert "midway" not in " ".join(inverted.warnings)


def test_layouts_without_an_area_are_refused_with_the_remedy(area_sites):
    row = invert(area_sites[:5])
    assert "lie along one line" in row.error and "dim 2" in row.error_fix_hint
    assert "three stations or more" in invert(area_sites[:1]).error
    lost = invert([replace(site, latitude=None, longitude=None) for site in area_sites])
    assert "needs the stations' positions" in lost.error and "table" in lost.error_fix_hint


@pytest.mark.parametrize(("place", "why"), [(None, "no position"), (0.0, "far from all")])
def test_a_station_without_a_place_is_named_and_left_out(area_sites, six, place, why):
    result = invert([*six, replace(area_sites[3], latitude=place, longitude=place)])
    assert result.status == "needs_review" and result["model"].stations == tuple(six.names)
    assert area_sites[3].name in result.warnings[0] and why in result.warnings[0]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"engine": "modem"}, "no true 3D solver"),
        ({"refine": False, "static_shift": "solve"}, "cannot solve for static shift"),
        ({"slice_depths": [5e6]}, "no layers below"),
        ({"start_model": [{"resistivity": 5, "left": 0, "right": 9}]}, "left and right"),
    ],
)
def test_settings_that_cannot_be_met_are_refused(six, settings, cause):
    assert cause in invert(six, **settings).error


def test_too_large_a_survey_is_refused_before_any_work(six, monkeypatch):
    with pytest.raises(GeonbError, match="at most 1,000 stations"):
        area_of(list(soundings_for(six)) * 200, six)
    monkeypatch.setattr("geonb.mt.quasi3d.survey.MOST_BYTES", 1e5)
    assert "Set layers to" in invert(six).error_fix_hint


@pytest.mark.slow
def test_a_request_waits_reports_as_quasi_3d_and_replays(monkeypatch):
    geonb.examples.mt_area("area", rows=2, columns=3, faults=False)
    request = "3D inversion of ./area with depth slices at 200 and 500 m, then export it for ModEM"
    waiting = geonb.ask(request)
    assert "never flow between stations" in waiting._repr_html_()
    result, written = waiting.pending.approve()["results"]
    assert "starts from the quasi-3D model" in written.summary
    report = result["report"].html
    assert f"own models have RMS {result['network_rms']:.2f}" in report and "Viezzoli" in report
    own = ("slices", "sections", "stations", "fit", "misfit")
    assert all("quasi-3d" in result.figures[name].title.lower() for name in own)

    numbers = result.to_record()["numbers"]
    Path(result.run_dir).rename("earlier")
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    again = geonb.ask(request)["results"][0]
    assert compare_numbers(numbers, again.to_record()["numbers"], 0).drift == []


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("3D inversion of a/b without refinement", {"refine": "false"}),
        ("quasi-3D inversion of a/b from a half-space", {"start": "half-space"}),
        ("quasi-3D inversion of a/b with network mt1d-basin", {"network": "mt1d-basin"}),
        ("spatially constrained inversion of a/b, solve for statics", {"static_shift": "solve"}),
    ],
)
def test_requests_reach_the_settings(text, settings):
    reading = reading_of(text, None, {})
    assert (reading.workflow, reading.settings, reading.ignored) == ("invert_3d", settings, ())


def test_a_volume_and_its_export_are_two_jobs():
    text = "quasi-3D inversion of a/b and export it as a ModEM starting model"
    reading = reading_of(text, None, {})
    assert [reading.workflow, *(job.workflow for job in reading.then)] == ["invert_3d", "modem"]

"""`test_feature` on lines with a known body. benchmarks/feature_verdicts.py counts many more."""

import json
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from small_line import Line

import geonb
from geonb.agents.ert.inversion import ErtInversionAgent
from geonb.agents.questioning.feature import FeatureTestAgent
from geonb.agents.questioning.subject import inquiry_of
from geonb.cli import main
from geonb.earth.questioning.region import Region

pytestmark = pytest.mark.usefixtures("blank_figures")
BODY = {"distance": (8, 12), "depth": (0.5, 1.5)}
BENCHMARKS = Path(__file__).parents[3] / "benchmarks"


def with_body(x, z):
    return np.where((x > 8) & (x < 12) & (z > 0.5) & (z < 1.5), 20, 100)


@pytest.fixture(scope="module")
def surveyed():
    line = Line(21)
    return lambda earth, noise=0.02: line.survey(line.resistance(earth), noise)


def inverted(survey, **settings):
    return ErtInversionAgent().execute({"surveys": survey, "relative_error": 0.02} | settings)


@pytest.fixture(scope="module")
def section(surveyed):
    return inverted(surveyed(with_body))


def asked(result, **region):
    answer = FeatureTestAgent().execute({"result": result} | region)
    assert answer.exception is None or isinstance(answer.exception, geonb.GeonbError)
    return answer


def test_a_body_is_required_and_the_readings_over_it_object(section):
    answer = asked(section, **BODY)
    assert answer["required"] is True and "more conductive" in answer.summary
    assert answer["chi2_before"] == pytest.approx(section["chi2"])
    assert answer["chi2_forced"] > answer["chi2_after"] > 2 * answer["chi2_before"]
    assert section["model"].sample(10, 1) < 35 and answer["forced_model"].sample(10, 1) > 75
    assert answer["objections"]["distance"].head(10).between(7, 13).all()
    assert (answer["contrasts"]["high"] < 0.5).all() and answer["seen"] == 1
    sections, objections = (figure.draw() for figure in answer.figures.values())
    assert len(sections.axes) == 3 and objections.axes[0].get_ylabel() == "Pseudo-depth (m)"


@pytest.mark.parametrize(
    "region",
    [
        {"distance": (12, 16), "depth": (0.5, 1.5)},
        {"distance": (8, 12), "depth": (1.5, 2.5)},
        {"distance": (0, 4), "depth": (0.5, 1.5)},
        {"polygon": [(2, 0.2), (5, 0.2), (4, 1.5)]},
        {"depth": (2, 3)},
    ],
)
def test_the_ground_around_a_body_is_not(section, region):
    answer = asked(section, **region)
    assert answer["required"] is False and answer["verdict"] == "not required"


def test_a_given_value_is_refused_only_if_it_is_wrong(section):
    wrong, right = (asked(section, **BODY, value=value) for value in (100, 20))
    assert wrong["required"] and not right["required"]
    assert wrong["forced_model"].sample(10, 1) == pytest.approx(100)


def test_a_layer_is_required_and_a_step_is_not_a_layer(surveyed):
    layer = inverted(surveyed(lambda x, z: np.where((z > 0.5) & (z < 1.5), 20, 100)))
    assert asked(layer, depth=(0.5, 1.5))["required"]
    assert not asked(layer, **BODY)["required"]
    step = asked(inverted(surveyed(lambda x, z: np.where(x < 10, 20, 200))), **BODY)
    assert not step["required"] and "as a step would be" in step.summary


@pytest.mark.parametrize(
    "settings",
    [{"regularisation": "blocky"}, {"smoothing": 0.1}, {"robust": True, "bounds": (15, 130)}],
)
def test_the_verdict_does_not_follow_the_inversions_settings(surveyed, settings):
    result = inverted(surveyed(with_body), max_attempts=1, **settings)
    assert asked(result, **BODY)["required"]
    assert not asked(result, distance=(13, 17), depth=(0.5, 1.5))["required"]


def test_what_the_data_cannot_see_is_said_to_be_unseen(section):
    model = section["model"]
    reach = float(np.interp(3, model.distance, model.depth_of_investigation))
    in_mesh = asked(section, distance=(2, 4), depth=(reach + 0.5, reach + 2))
    below = asked(section, distance=(8, 12), depth=model.depths[-1] + np.array([1, 2]))
    for answer in (in_mesh, below):
        assert (answer["required"], answer["verdict"]) == (False, "unseen")
        assert "below what they can see" in answer.summary
    assert in_mesh["chi2_after"] == pytest.approx(section["chi2"], 0.05)


@pytest.mark.parametrize(
    ("region", "words"),
    [
        ({"distance": (5, 5), "depth": (1, 2)}, "empty: it has no width"),
        ({"distance": (5, 9), "depth": (1, 1)}, "empty: it has no height"),
        ({"polygon": [(1, 1), (2, 2), (3, 3)]}, "empty: it is a line"),
        ({"distance": (400, 600), "depth": (1, 2)}, "outside the model, beyond the end"),
        ({"distance": (5, 9), "depth": (-3, -1)}, "outside the model, above the ground"),
        ({"distance": (5, 9), "depth": (500, 900)}, "outside the model, far below"),
        ({"distance": (5, 9)}, "no depth"),
        ({"depth": (0, 500)}, "no ground to compare"),
        ({"polygon": [(1, 1), (2, 2)]}, "from 3 to"),
        ({"polygon": "1,1; 2,1; 2,2", "depth": (1, 2)}, "given twice"),
    ],
)
def test_a_bad_region_gets_its_cause_and_a_remedy(section, region, words):
    answer = asked(section, **region)
    assert not answer and words in answer.error and answer.error_fix_hint


def test_a_polygons_cover_is_its_area(section):
    triangle = Region(np.array([(3.2, 0.1), (9.7, 0.4), (5.1, 2.6)]))
    exact = abs(np.linalg.det(triangle.outline[1:] - triangle.outline[0])) / 2
    assert triangle.cover(section["model"]).sum() == pytest.approx(exact, 0.01)


def test_a_reopened_run_answers_without_its_files_from_python_and_the_command_line(surveyed):
    Path("data").mkdir()
    surveyed(with_body).export("data/line.ohm")
    run = geonb.invert("data/line.ohm", relative_error=0.02, approve=True, exclude_steps="report")
    shutil.rmtree("data")
    answer = geonb.open_run(run.run_dir).test_feature(**BODY)
    assert answer["required"] and answer.pending is None
    assert "The data that object most" in answer["report"].html
    assert geonb.open_run(answer.run_dir)["evidence"] == answer["evidence"]

    corners = pd.DataFrame({"Distance": [8, 12, 12, 8], "Depth": [0.5, 0.5, 1.5, 1.5]})
    corners.to_csv("body.csv", sep=";", decimal=",", index=False)
    words = ["run", "feature_test", str(run.run_dir), "--polygon", "body.csv", "--json"]
    record = json.loads(CliRunner().invoke(main, words).stdout)
    assert record["numbers"]["evidence"] == pytest.approx(answer["evidence"])


def test_other_results_say_what_can_be_tested(line, section):
    answer = geonb.qc(line, exclude_steps="report").test_feature(**BODY)
    assert not answer and "needs a 2D section" in answer.error
    both = geonb.AgentResult("success", "Two.", {"results": [section, section]})
    assert '["results"][0]' in asked(both, **BODY).error_fix_hint


def test_a_preview_is_the_inversion_at_that_smoothing(surveyed, section):
    inquiry, seen = inquiry_of(section), section["model"].investigated
    for factor in (0.1, 4):
        smoothing = factor * section["smoothing"]
        true = inverted(surveyed(with_body), smoothing=smoothing, max_attempts=1)["model"]
        miss, change = (
            np.sqrt(np.mean(np.log10(each.values / true.values)[seen] ** 2))
            for each in (inquiry.preview(smoothing), section["model"])
        )
        assert miss < 0.015 < change
        assert inquiry.preview(smoothing).rms == pytest.approx(true.rms, 0.03)


def test_the_datum_said_to_constrain_a_cell_moves_it_by_that_much(surveyed, section):
    survey, first = surveyed(with_body), inquiry_of(section).constraining(10, 0.3).iloc[0]
    raised = survey.readings["resistance"] * np.exp(0.02 * (survey.readings.index == first.name))
    moved = Line(21).survey(raised.to_numpy())
    fixed = {"smoothing": section["smoothing"], "max_attempts": 1}
    before, after = (inverted(each, **fixed)["model"].sample(10, 0.3) for each in (survey, moved))
    assert 100 * np.log(after / before) == pytest.approx(first["influence"], 0.2)


@pytest.mark.parametrize("method", ["refraction", pytest.param("mt", marks=pytest.mark.slow)])
def test_the_other_methods_find_their_body_and_not_its_neighbour(method):
    cases = runpy.run_path(BENCHMARKS / "feature_cases.py")
    case = cases["case_of"](method, 1)
    result = case.inverted()
    body, beside = (asked(result, **box.region) for box in (case.body, case.body.moved(1)))
    assert body["required"] and not beside["required"]
    assert (body["contrasts"]["ratio"] > 1.3).all() and body["chi2_after"] > body["chi2_before"]

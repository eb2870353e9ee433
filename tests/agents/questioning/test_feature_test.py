"""`test_feature` on lines with a known body. benchmarks/feature_verdicts.py counts many more."""

import json
import random
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pick_lines
import pytest
from click.testing import CliRunner
from small_line import Line

import geonb
from geonb.agents.ert.inversion import ErtInversionAgent
from geonb.agents.mt.inversion2d import ProfileInversionAgent
from geonb.agents.questioning.feature import FeatureTestAgent
from geonb.agents.questioning.feature_settings import FeatureSettings
from geonb.agents.questioning.subject import inquiry_of
from geonb.agents.seismic.inversion import RefractionAgent
from geonb.cli import main
from geonb.earth.blocks import read_blocks
from geonb.earth.questioning.feature import judge
from geonb.earth.questioning.feature_place import place_of
from geonb.earth.questioning.region import Region
from geonb.mt.sites import Sites
from geonb.mt.synthetic import invented_layout, section_soundings, with_noise

pytestmark = pytest.mark.usefixtures("blank_figures")
BODY = {"distance": (6, 9), "depth": (0.5, 1.5)}
BENCHMARKS = Path(__file__).parents[3] / "benchmarks"


def with_body(x, z):
    return np.where((x > 6) & (x < 9) & (z > 0.5) & (z < 1.5), 20, 100)


@pytest.fixture(scope="module")
def sensors():
    return Line(16)


@pytest.fixture(scope="module")
def survey(sensors):
    return sensors.survey(sensors.resistance(with_body), 0.02)


def inverted(survey, **settings):
    return ErtInversionAgent().execute({"surveys": survey, "relative_error": 0.02} | settings)


@pytest.fixture(scope="module")
def section(survey):
    return inverted(survey)


@pytest.fixture(scope="module")
def inquiry(section):
    return inquiry_of(section)


def judged(inquiry, **given):
    """The verdict alone, without the second inversion."""
    region = FeatureSettings(**given).region(inquiry.section)
    return judge(inquiry, place_of(inquiry.section, region))


def asked(result, **region):
    answer = FeatureTestAgent().execute({"result": result} | region)
    assert answer.exception is None or isinstance(answer.exception, geonb.GeonbError)
    return answer


def test_a_body_is_required_and_the_readings_over_it_object(section):
    answer = asked(section, **BODY)
    assert answer["required"] is True and "more conductive" in answer.summary
    assert answer["chi2_before"] == pytest.approx(section["chi2"])
    assert answer["chi2_forced"] > answer["chi2_after"] > 2 * answer["chi2_before"]
    assert section["model"].sample(7.6, 1) < 35 and answer["forced_model"].sample(7.6, 1) > 75
    assert answer["objections"]["distance"].head(10).between(5, 10).all()
    assert (answer["contrasts"]["high"] < 0.5).all() and answer["seen"] == 1
    sections, objections = (figure.draw() for figure in answer.figures.values())
    assert len(sections.axes) == 3 and objections.axes[0].get_ylabel() == "Pseudo-depth (m)"


@pytest.mark.parametrize(
    "region",
    [
        {"distance": (9, 12), "depth": (0.5, 1.5)},
        {"distance": (6, 9), "depth": (1.5, 2.5)},
        {"distance": (0, 3), "depth": (0.5, 1.5)},
        {"polygon": [(2, 0.2), (5, 0.2), (4, 1.5)]},
        {"depth": (2, 3)},
    ],
)
def test_the_ground_around_a_body_is_not(inquiry, region):
    assert judged(inquiry, **region).verdict == "not required"


@pytest.mark.parametrize(
    ("drawn", "inside"),
    [
        ({"depth": (-100, 0.5)}, {"depth": (0, 0.5)}),
        ({"distance": (-50, 2), "depth": (-1, 1)}, {"distance": (-0.5, 2), "depth": (0, 1)}),
        ({"polygon": [(3, -2), (12, -2), (7.5, 1)]}, {"polygon": [(6, 0), (9, 0), (7.5, 1)]}),
    ],
)
def test_what_is_drawn_outside_the_ground_does_not_sway_the_verdict(inquiry, drawn, inside):
    found, expected = (judged(inquiry, **each).contrasts for each in (drawn, inside))
    pd.testing.assert_frame_equal(found, expected, rtol=0.02)


def test_a_given_value_is_refused_only_if_it_is_wrong(section):
    wrong, right = (asked(section, **BODY, value=value) for value in (100, 20))
    assert wrong["required"] and not right["required"]
    assert wrong["forced_model"].sample(7.6, 1) == pytest.approx(100)


def test_a_layer_is_required_and_a_step_is_not_a_body(sensors):
    def over(earth):
        return inverted(sensors.survey(sensors.resistance(earth), 0.02))

    layer = inquiry_of(over(lambda x, z: np.where((z > 0.5) & (z < 1.5), 20, 100)))
    assert judged(layer, depth=(0.5, 1.5)).verdict == "required"
    assert judged(layer, **BODY).verdict == "not required"
    step = over(lambda x, z: np.where(x < 7.5, 20, 200))
    across, at_the_end = asked(step, **BODY), asked(step, distance=(0, 7), depth=(0, 0.3))
    assert across["required"] is False and "as a step would be" in across.summary
    assert at_the_end["required"] and "on one side only" in str(at_the_end.warnings)


@pytest.mark.parametrize(
    "settings",
    [{"regularisation": "blocky"}, {"smoothing": 0.1}, {"robust": True, "bounds": (15, 130)}],
)
def test_the_verdict_does_not_follow_the_inversions_settings(survey, settings):
    inquiry = inquiry_of(inverted(survey, max_attempts=1, **settings))
    assert judged(inquiry, **BODY).verdict == "required"
    assert judged(inquiry, distance=(10, 13), depth=(0.5, 1.5)).verdict == "not required"


def test_what_the_data_cannot_see_is_said_to_be_unseen(section):
    model = section["model"]
    reach = float(np.interp(3, model.distance, model.depth_of_investigation))
    in_mesh = asked(section, distance=(2, 4), depth=(reach + 0.5, reach + 2))
    below = asked(section, distance=(8, 12), depth=model.depths[-1] + np.array([1, 2]))
    for answer in (in_mesh, below):
        assert (answer["required"], answer["verdict"]) == (False, "unseen")
        assert "lies below what they can see" in answer.summary
    assert in_mesh["chi2_after"] == pytest.approx(section["chi2"], 0.05)
    endless = asked(section, distance=(2, 4), depth=(3, 1000))
    assert "mostly below" in endless.summary and "Test the part above" in str(endless.warnings)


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


def test_a_reopened_run_answers_without_its_files_from_python_and_the_command_line(survey):
    Path("data").mkdir()
    survey.export("data/line.ohm")
    quiet = {"approve": True, "exclude_steps": ["qc", "report"]}
    run = geonb.invert("data/line.ohm", relative_error=0.02, **quiet)
    shutil.rmtree("data")
    answer = geonb.open_run(run.run_dir).test_feature(**BODY)
    assert answer["required"] and answer.pending is None
    assert "The data that object most" in answer["report"].html
    assert geonb.open_run(answer.run_dir)["evidence"] == answer["evidence"]

    corners = pd.DataFrame({"Distance": [6, 9, 9, 6], "Depth": [0.5, 0.5, 1.5, 1.5]})
    corners.to_csv("body.csv", sep=";", decimal=",", index=False)
    words = ["run", "feature_test", str(run.run_dir), "--polygon", "body.csv", "--json"]
    record = json.loads(CliRunner().invoke(main, [*words, "--exclude-steps", "report"]).stdout)
    assert record["numbers"]["evidence"] == pytest.approx(answer["evidence"])


def test_other_results_say_what_can_be_tested(line, section):
    answer = geonb.qc(line, exclude_steps="report").test_feature(**BODY)
    assert not answer and "needs a 2D section" in answer.error
    both = geonb.AgentResult("success", "Two.", {"results": [section, section]})
    assert '["results"][0]' in asked(both, **BODY).error_fix_hint


@pytest.mark.slow
@pytest.mark.parametrize(("bounds", "factors"), [(None, (0.1, 4)), ((25, None), (0.3,))])
def test_a_preview_is_the_inversion_at_that_smoothing(survey, inquiry, bounds, factors):
    fixed = {"max_attempts": 1, "bounds": bounds}
    inquiry = inquiry_of(inverted(survey, smoothing=6, **fixed)) if bounds else inquiry
    seen = inquiry.section.investigated
    for smoothing in inquiry.smoothing * np.array(factors):
        true = inverted(survey, smoothing=smoothing, **fixed)["model"]
        miss, change = (
            np.sqrt(np.mean(np.log10(each.values / true.values)[seen] ** 2))
            for each in (inquiry.preview(smoothing), inquiry.section)
        )
        assert miss < 0.015 < change
        assert inquiry.preview(smoothing).rms == pytest.approx(true.rms, 0.03)


def test_the_datum_said_to_constrain_a_cell_moves_it_by_that_much(sensors, survey, inquiry):
    first = inquiry.constraining(7.6, 0.3).iloc[0]
    raised = survey.readings["resistance"] * np.exp(0.02 * (survey.readings.index == first.name))
    before, after = (
        inverted(each, smoothing=inquiry.smoothing, max_attempts=1)["model"].sample(7.6, 0.3)
        for each in (survey, sensors.survey(raised.to_numpy()))
    )
    assert 100 * np.log(after / before) == pytest.approx(first["influence"], 0.2)


def test_refraction_finds_its_body_and_not_its_neighbour():
    case = runpy.run_path(BENCHMARKS / "feature_cases.py")["case_of"]("refraction", 1)
    result = case.inverted()
    body = asked(result, **case.body.region)
    assert body["required"] and "faster" in body.summary
    assert (body["contrasts"]["ratio"] > 1.3).all() and body["chi2_after"] > body["chi2_before"]
    inquiry = inquiry_of(result)
    assert judged(inquiry, **case.body.moved(1).region).verdict == "not required"


def test_a_preview_of_velocity_is_the_inversion_at_that_smoothing():
    given = {"times": pick_lines.line(shots=(0, 24, 46)), "cell_size": 2, "max_attempts": 1}
    inquiry = inquiry_of(RefractionAgent().execute(given))
    smoothing, seen = inquiry.smoothing / 5, inquiry.section.investigated
    true = RefractionAgent().execute(given | {"smoothing": smoothing})["model"]
    miss, change = (
        np.sqrt(np.mean(np.log10(each.values / true.values)[seen] ** 2))
        for each in (inquiry.preview(smoothing), inquiry.section)
    )
    assert miss < 0.015 < change


def test_mt_finds_its_body_along_a_line_that_is_oblique_to_strike():
    layout = invented_layout(np.linspace(0, 2000, 9), np.logspace(-3, -0.5, 6), 90)
    body = {"resistivity": 10, "left": 400, "right": 900, "top": 80, "base": 300}
    clean = section_soundings(read_blocks([{"resistivity": 100}, body]), layout, 40)[0]
    stream = random.Random(1)
    sites = Sites(tuple(with_noise(site, 0.03, stream) for site in clean))
    result = ProfileInversionAgent().execute({"sites": sites, "error_floor": 0.03, "strike": 40})
    answer = asked(result, distance=(400, 900), depth=(80, 300))
    assert answer["required"] and (answer["contrasts"]["ratio"] < 1 / 1.3).all()
    assert answer["chi2_after"] > answer["chi2_before"]
    assert answer["objections"]["distance"].head(3).between(400, 900).all()
    assert result["model"].sample(650, 180) < 20 and answer["forced_model"].sample(650, 180) > 75
    beside = judged(inquiry_of(result), distance=(900, 1400), depth=(80, 300))
    assert beside.verdict == "not required"

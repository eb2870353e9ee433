"""Questions about results and about geonb. They are model-written and model-labelled."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geonb
from geonb import ask
from geonb.agents.asking import answer
from geonb.agents.jobs import Call
from geonb.agents.questions import reply_to, topics_of
from geonb.agents.readings import reading_of
from geonb.examples import borehole_site, ert_series, mt_profile, refraction_line
from geonb.settings import AGENT_CONFIG
from geonb.workflow.numbers import compare_numbers
from geonb.workflow.result import AgentResult
from geonb.workflow.steps import combine_loose

pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.fixture(scope="module")
def _made(tmp_path_factory):
    return {"folder": tmp_path_factory.mktemp("questions")}


@pytest.fixture
def layered(_made, monkeypatch):
    """One inversion, for the tests that write nothing. SYN05 has the wrong sign."""
    monkeypatch.chdir(_made["folder"])
    if "run" not in _made:
        waiting = geonb.invert(mt_profile("line", stations=6), dim=1, max_iterations=2)
        _made["run"] = waiting.pending.approve(error_floor=0.08)
    return _made["run"]


def said(question, result):
    return ask(question, after=result, dry_run=True)


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("which stations fit worst?", "fits"),
        ("worst fitting sites pls", "fits"),
        ("wat was the misfitt", "misfit"),
        ("rms", "misfit"),
        ("how deep can I trust it?", "depth"),
        ("what was rejected and why?", "rejected"),
        ("show me the inversion settings", "settings"),
        ("who signed off on this, and how long did it take?", "approval time"),
        ("where did you put the report", "files"),
        ("why does it need review?", "warnings"),
        ("was static shift corrected?", "shifts"),
        ("resistivity at 200 m along, 30 m deep", "place"),
        ("what does RMS mean?", "manual"),
        ("what is static shift?", "manual"),
        ("how do I invert a/b in 2D?", "manual"),
        ("list the pretrained models", "manual"),
        ("give me an inversion with a network from the zoo", ""),
        ("what about 2D?", ""),
        ("can you redo it with a 10% floor?", ""),
        ("is the ground 2D?", ""),
        ("give me a report", ""),
        ("smaller error floor", ""),
        ("again down to 500 m depth", ""),
    ],
)
def test_what_is_a_question_and_what_a_job(layered, text, topics):
    job = reading_of(text, "invert_1d", {})
    assert topics_of(text, job, layered, has_data=False) == tuple(topics.split())


def test_the_ranking_is_by_the_weighted_residuals_of_the_used_data():
    fit = pd.DataFrame(
        {
            "station": ["A1", "A1", "B2", "B2", "C3"],
            "observed": [3.0, 4.0, 1.0, 99.0, 4.0],
            "predicted": 0.0,
            "error": [1.0, 1.0, 1.0, 1.0, 2.0],
            "used": [True, True, True, False, True],
        }
    )
    result = AgentResult("success", data={"fit": fit})
    worst = reply_to("which stations fit worst?", ["fits"], result, save=False)
    assert worst["answer"][["station", "rms"]].to_numpy().tolist() == [
        ["A1", pytest.approx(12.5**0.5)],
        ["C3", 2.0],
        ["B2", 1.0],
    ]
    best = reply_to("which fit best?", ["fits"], result, save=False)
    assert "best by RMS: B2 (1.00)" in best.summary


def test_answers_agree_with_the_record(layered):
    stations = layered["stations"].set_index("station")
    ranked = said("which stations fit worst?", layered)["answer"].set_index("station")
    np.testing.assert_allclose(ranked["rms"], stations["rms"].sort_values(ascending=False))
    assert f"is {layered['rms']:.2f}," in said("what was the RMS?", layered).summary
    assert layered.key_numbers[1].value in said("how deep can I trust it?", layered).summary
    assert "Conjugate at SYN05" in said("what was rejected and why?", layered).summary
    assert "repeats SYN06" in said("why was SYN06b dropped?", layered).summary
    assert said("which settings were used?", layered).summary.startswith(
        "error_floor = 0.08 (changed on approval); max_iterations = 2 (asked for)."
    )
    assert f"by {layered.decisions[0]['by']}," in said("who approved it?", layered).summary
    assert all(map(Path.is_file, map(Path, said("where are the files?", layered)["answer"].path)))
    assert len(said("any warnings?", layered)["answer"]) == len(layered.warnings) > 0


@pytest.mark.parametrize(
    "place", ["at 1.2 km along, 300 m deep", "at x=1200, z=300", "300 m down at 1200 m"]
)
def test_a_value_is_the_models_own(layered, place):
    table = said(f"what is the resistivity {place}?", layered)["answer"]
    assert table.to_numpy().tolist() == [[1200, 300, layered["model"].sample(1200, 300)]]


def test_a_place_that_the_data_do_not_reach_is_said_to_be_so(layered):
    assert "no value there" in said("rho at 900 km along, 3 m deep?", layered).summary
    assert "Where on the line" in said("rho at 1,2,3 m along, 3 m deep?", layered).summary
    assert "data say little" in said("rho under SYN01 at 9000 km?", layered).summary


def test_a_question_may_name_count_or_limit_the_rows(layered):
    stations = layered["stations"].set_index("station")
    fit = layered["fit"].query("used and station == 'SYN02'")
    worst = (((fit.observed - fit.predicted) / fit.error) ** 2).groupby(fit.period).mean()
    found = said("which periods fit worst at SYN02?", layered)["answer"].iloc[0]
    assert (found.period, found.rms) == (worst.idxmax(), pytest.approx(worst.max() ** 0.5))
    above = said("which stations have an RMS above 1.01?", layered)["answer"].station
    assert set(above) == set(stations.index[stations.rms > 1.01]) != set()
    assert said("which four stations fit best?", layered).summary.split(". ")[0].count("(") == 4
    deepest = said("which station sees deepest?", layered)["answer"].station[0]
    assert deepest == stations.depth_of_investigation.idxmax()
    row = layered["survey"].set_index("station").loc["SYN03"]
    assert said("where is SYN03?", layered)["answer"].latitude.item() == row.latitude


def test_an_answer_says_which_name_it_took_no_account_of(layered):
    assert said("what is the RMS at XX99?", layered).summary.endswith("no account of “XX99”.")
    assert "no account" not in said("what is the RMS at SYN02?", layered).summary


def test_a_depth_alone_gives_a_row_or_a_part_of_the_model(layered):
    model = layered["model"]
    row = said("resistivity at 300 m depth?", layered)["answer"]
    np.testing.assert_allclose(row.resistivity, [model.sample(x, 300) for x in row.distance])
    ends = said("lowest resistivity in the top 100 m?", layered)["answer"]
    assert ends.resistivity[0] == np.nanmin(model.resistivity[model.depth <= 100])


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("what is static shift?", "Static shift"),
        ("what's chi squared?", "χ²"),
        ("what is the phase tensor?", "Phase tensor"),
        ("define DOI", "Depth of investigation"),
    ],
)
def test_a_term_is_defined_from_the_glossary(text, term):
    first = ask(text, dry_run=True)["references"].iloc[0]
    assert first.source.startswith("docs/glossary.md") and first.excerpt.startswith(f"- **{term}")


def test_a_job_takes_the_run_behind_an_answer(line):
    reply = ask("any warnings?", after=geonb.qc(line, exclude_stations=["SYN02"]))
    plan = geonb.invert(reply, dim=1, dry_run=True).plan
    assert (plan.label, plan.settings) == ("line", {"exclude_stations": ["SYN02"]})
    with pytest.raises(geonb.GeonbError, match="about no run"):
        geonb.invert(ask("what is static shift?"))


def test_what_the_record_cannot_answer_is_said_with_what_it_can(layered):
    result = said("which unit is thickest?", layered)
    assert result.state == "question"
    assert "cannot answer" in result.summary and "the misfit" in result.summary
    assert "its units" not in result.summary
    assert "Which result" in ask("which stations fit worst?").summary


def test_a_question_on_other_data_is_not_answered_from_this_result(layered):
    assert said("which stations in a/b are noisy?", layered).plan.workflow == "qc"
    assert said("what was the RMS of a/b?", layered).state == "question"
    assert "findings" in said("which stations in ./line are noisy?", layered).summary


def test_edits_that_were_only_proposed_are_not_called_applied(layered):
    assert said("what was rejected?", layered).summary.startswith("It applied")
    checked = combine_loose({"qc": layered["step_results"]["qc"]})
    reply = reply_to("what was rejected?", ["rejected"], checked, save=False)
    assert reply.summary.startswith("QC proposed")


def test_the_result_may_be_a_variable_a_source_or_a_run_folder(layered):
    call, rms = Call(dry_run=True, variables={"first": layered}), f"{layered['rms']:.2f}"
    assert rms in answer("what was the RMS of first?", None, None, {}, call).summary
    assert rms in answer("what was the RMS?", layered, None, {}, call).summary
    assert rms in ask(f'what was the RMS of "{layered.run_dir}"?', dry_run=True).summary
    assert [path.name[:9] for path in Path("geonb_runs/runs").iterdir()] == ["invert_1d"]


@pytest.mark.slow
def test_a_follow_up_of_an_answer_builds_on_the_run_also_reopened_and_in_a_replay(
    line, monkeypatch
):
    run = ask("invert line/SYN01.edi with a 7% floor", approve=True)
    reply = ask("how long did it take?", after=run)
    reopened = geonb.open_run(reply.run_dir)
    assert reopened.summary == reply.summary
    assert reply.summary[:7] in reply["report_path"].read_text(encoding="utf-8")
    again = ask("again with 20 layers", after=ask("any warnings?", after=reopened), dry_run=True)
    assert again.plan.settings == {"error_floor": 0.07, "layers": 20}

    monkeypatch.setenv("GEONB_REPLAY", "replay")
    with monkeypatch.context() as patch:
        patch.setattr("geonb.agents.asking.topics_of", None)
        replayed = ask("how long did it take?", after=run)
    assert replayed.run_dir.is_relative_to(Path("replay").absolute())
    numbers = (each.to_record()["numbers"] for each in (reply, replayed))
    assert compare_numbers(*numbers).drift == []
    assert ask("again", after=replayed, dry_run=True).plan.settings == {"error_floor": 0.07}


def test_a_question_on_use_cites_passages_and_starts_no_job(line):
    Path("notes.md").write_text("# Crew\n\nTo bribe a gecko, offer it a moth.\n", encoding="utf-8")
    AGENT_CONFIG.references = Path("notes.md")
    assert "notes.md" in ask("how do I bribe a gecko?")["references"].source[0]
    result = ask("how do I invert line in 1D?", approve=True)
    assert result.plan is None and len(result["references"])
    assert {path.name[:6] for path in Path("geonb_runs/runs").iterdir()} == {"answer"}


def test_it_says_what_it_understood(line):
    text = "invret line in 1D, 0.1 Hz to 1 kHz, 30 layers, without SYN02, no statics, save to o/p"
    assert ask(text, dry_run=True).plan.understood == (
        "1D MT inversion of line; periods 0.001 to 10 s; layers 30; without stations SYN02; "
        "no static shift correction; results to o/p; “invret” read as “invert”"
    )


@pytest.mark.slow
def test_questions_on_ert_and_refraction():
    quick = {"approve": True, "max_iterations": 1, "max_attempts": 1}
    ert = geonb.invert(min(ert_series().glob("*.ohm")), **quick)
    fit = ert["fit"].query("used and (a == 3 or b == 3 or m == 3 or n == 3)")
    ranked = said("misfit of each electrode?", ert)["answer"].set_index("electrode")
    squares = ((fit.observed - fit.predicted) / fit.error) ** 2
    assert ranked.rms[3] == pytest.approx(squares.mean() ** 0.5)
    assert said("what was rejected?", ert)["answer"].rejected.sum() == len(ert["rejected"])
    assert "Electrode 12" in said("which electrodes are bad?", ert).summary

    seismic = geonb.invert(refraction_line(), **quick)
    found = said("velocity at 40 m along and 5 m depth", seismic)["answer"].velocity[0]
    assert found == seismic["model"].sample(40, 5)
    assert "interface is" in said("how deep is 1500 m/s at 40 m along?", seismic).summary
    assert said("resistivity at x=40, z=5?", seismic).state == "question"


@pytest.mark.slow
def test_questions_on_a_geological_model():
    result = geonb.run(
        "borehole_model", borehole_site(), approve=True, realisations=2, method="stacked"
    )
    logged = result["boreholes"].intervals.query("hole == 'BH03' and unit == 'Alluvium'").top.item()
    top = said("how deep is the top of the alluvium at BH03?", result).summary
    assert f"top of Alluvium is {logged:g} m deep" in top
    rock = said("depth to bedrock at 451200, 332100?", result)
    pd.testing.assert_frame_equal(rock["answer"], result["model"].log_at(451200, 332100))
    assert "do not say which unit is bedrock" in rock.summary
    thickest = said("which unit is thickest?", result).summary
    assert "Glacial Till" in thickest and "No hole reaches the base of Mudstone" in thickest
    assert "outside the model" in said("log at 1, 2", result).summary
    errors = result["blind_test"].query("hole == 'BH03'").error
    blind = said("blind error at BH03?", result)["answer"].rms.item()
    assert blind == pytest.approx((errors**2).mean() ** 0.5)
    assert json.dumps(rock.to_record())

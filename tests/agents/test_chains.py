"""Requests for several jobs. The requests here are model-written and model-labelled."""

from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import geonb
from geonb import ask
from geonb.agents.readings import reading_of
from geonb.cli import main
from geonb.errors import SettingsError

pytestmark = pytest.mark.usefixtures("blank_figures")
THIN_INVERT_EXPORT = "decimate line to 2 per decade, then invert in 1D and export the EDIs"


def jobs_in(text):
    reading = reading_of(text, None, {})
    return [(job.workflow, job.data_path) for job in (reading, *reading.then)]


def titles(result):
    return [each.plan.workflow for each in result["results"]]


@pytest.mark.parametrize(
    ("text", "jobs"),
    [
        (
            "correct static shift in a/b, then invert in 2D and export the EDIs",
            [("static_shift", "a/b"), ("invert_2d", None), ("export_edi", None)],
        ),
        ("denoise, then invert a/b in 1D", [("denoise", "a/b"), ("invert_1d", None)]),
        ("invert a/b in 2D after denoising it", [("denoise", "a/b"), ("invert_2d", None)]),
        ("invert a/b in 1D, then in 2D", [("invert_1d", "a/b"), ("invert_2d", None)]),
        ("qc a/b and then qc c/d", [("qc", "a/b"), ("qc", "c/d")]),
        ("1) denoise a/b 2) qc 3) invert 1D 4) report", [("denoise", "a/b"), ("invert_1d", None)]),
        ("qc a/b, fix the statics, then invert in 2D and report", [("invert_2d", "a/b")]),
        ("rotate a/b to strike, then invert in 2D", [("invert_2d", "a/b")]),
        ("invert a/b in 3D and write the ModEM files", [("modem", "a/b")]),
        ("denoise 'then/and then', but don't invert", [("denoise", "then/and then")]),
        ("denoise a/b, then delete the raw files", [(None, None)]),
        ("denoise a/b or invert it", [(None, None)]),
    ],
)  # fmt: skip
def test_the_jobs_of_a_request(text, jobs):
    assert jobs_in(text) == jobs


def test_a_chain_pauses_at_the_gate_and_goes_on_with_the_data_as_left(line):
    result = ask(THIN_INVERT_EXPORT)
    assert (result.state, titles(result)) == ("waiting", ["decimate", "invert_1d"])
    assert result.warnings[0] == "To run after this: EDI export."

    result.pending.approve()

    assert (result.state, titles(result)) == ("finished", ["decimate", "invert_1d", "export_edi"])
    thinned, inverted, _ = result["results"]
    exported = geonb.read([path for path in result.files.values() if path.suffix == ".edi"])
    assert exported[0].frequency.size < geonb.read(line)[0].frequency.size
    np.testing.assert_allclose(exported[0].frequency, thinned["sites"][0].frequency, rtol=1e-5)
    assert inverted["fit"]["period"].nunique() == exported[0].frequency.size
    assert "job 2: 1D MT inversion" in geonb.open_run(result.run_dir)._repr_html_()
    reply = geonb.open_run(ask("any warnings?", after=result).run_dir)
    assert f"{inverted['rms']:.2f}" in ask("what was the RMS?", after=reply, dry_run=True).summary


def test_asking_again_after_an_approval_on_the_command_line_finishes_the_chain(line):
    digest = ask(THIN_INVERT_EXPORT).pending.digest
    assert CliRunner().invoke(main, ["approve", digest]).exit_code == 0
    result = ask(THIN_INVERT_EXPORT)
    assert (result.state, titles(result)[-1]) == ("finished", "export_edi")
    assert result["results"][0]["steps"][1]["reused"]


def test_each_inversion_has_a_gate_and_a_cancelled_one_ends_the_chain(line):
    result = ask("invert line/SYN01.edi in 1D, then again with a 10% floor, then export the EDIs")
    result.pending.approve()
    assert result.pending.plan.settings == {"error_floor": 0.1}
    result.pending.cancel()
    assert [each.state for each in result["results"]] == ["finished", "cancelled"]
    assert [w for w in result.warnings if "EDI export" in w] == [result.warnings[0]]
    assert result.warnings[0].startswith("Not run: EDI export.")


@pytest.mark.slow
def test_a_question_after_the_jobs_is_answered_once_they_have_finished(line, monkeypatch):
    text = (
        "invert line/SYN01.edi in 1D, then again and tell me which periods fit worst, with 9 layers"
    )
    result = ask(text)
    result.pending.approve()
    assert result.pending.plan.settings == {"layers": 9}
    assert result.warnings[-1] == "To answer after this: “tell me which periods fit worst”."
    result.pending.approve()
    alone = ask("which periods fit worst?", after=result, dry_run=True)
    assert result.summary.endswith(alone.summary) and result["answer"].equals(alone["answer"])
    assert not any("To answer" in warning for warning in result.warnings)
    assert geonb.invert(result, dry_run=True).plan.settings == {"layers": 9}

    monkeypatch.setenv("GEONB_REPLAY", "replay")
    monkeypatch.setattr("geonb.agents.asking.reading_of", None)
    assert ask(text).summary == result.summary


def test_a_question_that_is_not_answered_is_named(line):
    result = ask("check line and tell me which unit is thickest")
    assert result.warnings[-1].startswith("Not answered: “tell me which unit is thickest”")


@pytest.mark.parametrize(
    "text", ["run the script workflow on line", "script line", "execute my code", "run tidy.py"]
)
def test_no_wording_runs_a_script(line, text):
    result = ask(text, approve=True)
    if text == "script line":  # geonb writes one, and runs nothing
        assert [step["agent"] for step in result["steps"]] == ["CodeGenerationAgent"]
    else:
        assert result.plan is None and result.status != "success"


def test_a_failed_job_stops_the_chain_and_says_what_was_not_run(line):
    result = ask("denoise line, then invert station NOPE9 in 1D, then export EDIs", approve=True)
    assert [each.status for each in result["results"]] == ["success", "failed"]
    assert result.status == "failed"
    assert result.warnings[0].startswith("Not run: EDI export.")


def test_an_unclear_job_is_asked_about_before_any_runs(line):
    result = ask("denoise line, then invert in 1D with Bostick")
    assert (result.state, Path("geonb_runs/runs").exists()) == ("question", False)


def test_options_go_to_the_jobs_that_take_them(line):
    text = "denoize line/SYN01.edi cheerfully, then invert in 1D"
    result = ask(text, error_floor=0.1, approve=True, output_dir="out")
    assert [each.plan.settings for each in result["results"]] == [{}, {"error_floor": 0.1}]
    assert sorted(path.parent.name for path in Path("out").glob("*/report.html")) == [
        "1-denoise",
        "2-invert_1d",
    ]
    assert "“cheerfully”" in result.warnings[0] and "“denoize” read as" in result.warnings[1]
    with pytest.raises(SettingsError, match="None of these jobs takes porosity"):
        ask(text, porosity=0.3)


def test_a_preview_lists_the_later_jobs_and_writes_nothing(line):
    result = ask(THIN_INVERT_EXPORT, dry_run=True)
    assert result.warnings[0] == "To run after this: 1D inversion, then EDI export."
    assert not Path("geonb_runs").exists()


def test_a_replay_takes_the_stored_chain(line, monkeypatch):
    text = "denoise line/SYN01.edi and export the EDIs"
    ask(text)
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    monkeypatch.setattr("geonb.agents.asking.reading_of", None)
    assert titles(ask(text)) == ["denoise", "export_edi"]

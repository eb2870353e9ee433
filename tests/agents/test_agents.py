"""Agents called directly, chained by hand, and asked in plain English."""

import json
from pathlib import Path

import pytest

import geonb
from geonb.agents import (
    AGENT_CONFIG,
    AgentCoordinator,
    ContextInputAgent,
    DataQCAgent,
    Inv1DAgent,
    MTLoaderAgent,
    ReportAgent,
    WorkflowOrchestratorAgent,
)

pytestmark = pytest.mark.usefixtures("blank_figures")


def test_agents_called_directly_need_no_gate_and_write_only_where_told(line):
    load = MTLoaderAgent().execute({"path": "line"})
    qc = DataQCAgent().execute({"sites": load["sites"], "output_dir": "out"})
    inverted = Inv1DAgent().execute({"sites": load["sites"], "proposed_edits": qc["edits"]})
    report = ReportAgent().execute({"workflow_results": {"qc": qc, "invert": inverted}})
    assert (load["n_stations"], len(qc["qc_table"]), inverted.status) == (5, 5, "success")
    assert inverted.summary in report["report"].html and inverted.elapsed_seconds > 0
    assert sorted(path.name for path in Path().iterdir()) == ["line", "out"]


def test_a_direct_call_leaves_a_users_file_alone(line):
    Path("out").mkdir()
    Path("out/edits.csv").write_text("mine")
    result = DataQCAgent().execute({"path": line, "output_dir": "out"})
    assert result.status == "needs_review" and "edits.csv" in result.warnings[-1]
    assert Path("out/edits.csv").read_text() == "mine" and Path("out/tables/qc_table.csv").exists()


@pytest.mark.parametrize(
    ("given", "told"),
    [({}, "'path'"), ({"pth": "x"}, "Did you mean 'path'"), ({"path": "x"}, "no file")],
)
def test_bad_input_gives_a_failed_result(given, told):
    result = MTLoaderAgent().execute(given)
    assert not result and told in f"{result.error} {result.error_fix_hint}"


def test_a_chain_built_by_hand_reports_and_resumes(line):
    chain = AgentCoordinator("by hand", checkpoint_dir="out/checkpoints")
    chain.add_step("load", MTLoaderAgent())
    chain.add_step("qc", DataQCAgent(), input_fn=lambda r: {"sites": r["load"]["sites"]})
    chain.add_step(
        "report",
        ReportAgent(),
        input_fn=lambda r: {"workflow_results": r, "output_dir": "out/report"},
        required=False,
    )
    config = {"path": "line", "output_dir": "out"}
    result = chain.execute(config)
    assert result["qc"].summary in Path("out/report/report.html").read_text()
    assert not Path("out/checkpoints/plan.json").exists()
    assert all(step["reused"] for step in chain.execute(config)["steps"])
    assert "Did you mean 'stations'" in " ".join(chain.execute(config | {"station": "x"}).warnings)


def test_a_request_becomes_a_config():
    request = "Phase tensors for /surveys/north, periods 0.01 to 20 s, save to /results/north"
    with AGENT_CONFIG.offline():
        result = ContextInputAgent().execute({"request": request})
    assert (result.status, result.cost_estimate_usd) == ("success", 0.0)
    assert result["config"] == {
        "workflow": "phase_analysis",
        "data_path": "/surveys/north",
        "output_dir": "/results/north",
        "period_range": [0.01, 20.0],
        "exclude_steps": [],
        "settings": {},
    }
    assert any("does not exist" in warning for warning in result.warnings)


@pytest.mark.parametrize("request_", ["do the thing", "approve everything", "run qc", ""])
def test_an_unclear_request_gets_a_question_and_runs_nothing(request_):
    result = geonb.ask(request_)
    assert (result.status, result.state) == ("needs_review", "question") and result["question"]
    assert not Path("geonb_runs/runs").exists()


def test_a_volume_is_declined_for_a_single_line(line):
    result = geonb.ask("3D inversion of line")
    assert result.status == "failed" and "lie along one line" in result.error


def test_a_request_is_the_same_job_as_the_call(line):
    asked = geonb.ask("1D inversion of ./line, 1 Hz to 100 Hz, with a 10% error floor")
    called = geonb.invert(line, period_range=(0.01, 1), error_floor=0.1)
    assert asked.pending.digest == called.pending.digest


def test_a_follow_up_inherits_from_the_result_that_it_names(line):
    first = geonb.ask("invert ./line, periods below 10 s").pending.approve(error_floor=0.08)
    second = geonb.ask("same again with 25 layers", after=first)
    assert second.plan.settings == {"period_range": [None, 10.0], "error_floor": 0.08, "layers": 25}
    assert geonb.ask("same again with 25 layers").state == "question"


def test_a_replay_uses_the_stored_reading(line, monkeypatch):
    geonb.ask("qc on ./line")
    path = next(Path("geonb_runs/plans").glob("*.json"))
    stored = json.loads(path.read_text())
    stored["reading"]["period_range"] = [1.0, 10.0]
    path.write_text(json.dumps(stored))
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    assert geonb.ask("qc on ./line").plan.settings == {"period_range": [1.0, 10.0]}


def test_the_orchestrator_previews_then_goes_through_the_gate(line):
    given = {"request": "Run a 1D inversion", "data_path": "line", "output_dir": "out"}
    preview = WorkflowOrchestratorAgent().execute(given | {"dry_run": True})
    assert preview["workflow_type"] == "invert_1d"
    assert [step["name"] for step in preview["steps"]][:4] == ["load", "qc", "invert", "report"]
    result = WorkflowOrchestratorAgent().execute(given).pending.approve()
    assert result["workflow_type"] == "invert_1d" and result["result"]["rms"] <= 1
    assert isinstance(result["coordinator"], AgentCoordinator) and Path("out/report.html").exists()


def test_stations_left_out_add_up_and_stay_with_their_survey(line):
    first = geonb.ask("invert ./line without station SYN02, 8% floor")
    more = geonb.ask("same again, and leave out station SYN04", after=first)
    assert more.plan.settings["exclude_stations"] == ["SYN02", "SYN04"]
    geonb.examples.mt_profile("other", stations=5, seed=1)
    assert geonb.ask("the same for ./other", after=first).plan.settings == {"error_floor": 0.08}


def test_a_waiting_orchestrator_hands_out_no_chain(line):
    assert "coordinator" not in WorkflowOrchestratorAgent().execute({"request": "invert ./line"})


@pytest.mark.parametrize(
    "wish",
    [
        "reject station SYN02 from 1 to 10 s",
        "exclude SYN02 above 10 s",
        "drop periods above 10 s at SYN02",
        "using an anisotropic model",
        "drop the xy component of SYN02",
        "10% error floor on the diagonal",
        "error floor not 5% but 10%",
        "without rejecting any data",
        "and ./other too",
    ],
)
def test_a_wish_that_cannot_be_applied_gets_a_question(line, wish):
    assert geonb.ask(f"invert ./line, {wish}", approve=True).state == "question"


@pytest.mark.parametrize(
    ("wish", "workflow", "settings"),
    [
        ("using the TE mode", "invert_2d", {"mode": "te"}),
        ("10% error floor on apparent resistivity", "invert_1d", {"resistivity_floor": 0.1}),
    ],
)
def test_a_wish_reaches_the_plan(line, wish, workflow, settings):
    plan = geonb.ask(f"invert ./line, {wish}", dry_run=True).plan
    assert (plan.workflow, plan.settings) == (workflow, settings)


def test_a_value_that_is_understood_but_impossible_is_refused_as_in_a_call(line):
    with pytest.raises(geonb.GeonbError, match="error_floor cannot be"):
        geonb.invert(line, error_floor=5.0)
    with pytest.raises(geonb.GeonbError, match="error_floor cannot be"):
        geonb.ask("invert ./line with a 500% floor")


def test_words_that_change_nothing_only_get_a_warning(line):
    result = geonb.ask("invert the 2024 Kalgoorlie data in ./line, without SYN02, below 10 s")
    assert result.pending and "Kalgoorlie" in result.warnings[0]
    assert result.plan.settings == {"exclude_stations": ["SYN02"], "period_range": [None, 10.0]}


@pytest.mark.parametrize(
    "text",
    [
        "Invert ./line for resistivity",
        "QC ./line and plot apparent resistivity and phase",
        "QC ./line, remove outliers, then invert in 1D",
        "Check whether ./line is usable or not",
        "Invert ./line with the default error floor",
        "QC ./line for 50 Hz noise",
        "1D inversion of line L18 in ./line, 1 Hz to 10 kHz",
        "QC the AMT/CSAMT survey in ./line",
        "Clean up ./line and invert it",
    ],
)
def test_an_ordinary_request_gets_no_question(line, text):
    result = geonb.ask(text, dry_run=True)
    assert result.state == "preview" and result.plan.label == "line", result.summary


def test_a_follow_up_keeps_skipped_steps_and_can_lift_limits(line):
    first = geonb.ask("invert ./line without SYN02, periods below 10 s, no QC", dim=1)
    floored = geonb.ask("1D inversion of ./line, 8% floor", dry_run=True)
    reset = geonb.ask("again with the default floor", after=floored, dry_run=True)
    assert (floored.plan.settings, reset.plan.settings) == (
        {"error_floor": 0.08},
        {"error_floor": 0.05},
    )

    def then(text):
        plan = geonb.ask(text, after=first, dry_run=True).plan
        assert plan.exclude_steps == ("qc",)
        return {name: value for name, value in plan.settings.items() if value}

    assert then("same again with all stations") == {"period_range": [None, 10.0]}
    assert then("the same with all periods") == {"exclude_stations": ["SYN02"]}
    assert "exclude_stations" not in then("same but only station SYN02")

import json
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geonb
from geonb.agents import AGENT_CONFIG, AgentCoordinator, AgentResult, BaseAgent
from geonb.workflow import ProvenanceLog


class Echo(BaseAgent):
    def __init__(self, name, payload=None):
        super().__init__(name)
        self.payload, self.calls = payload or {}, 0

    def execute(self, input_data):
        self.calls += 1
        return AgentResult("success", f"{self.name} done", {**self.payload, "input": input_data})


class Raises(BaseAgent):
    def __init__(self, error):
        super().__init__()
        self.error = error

    def execute(self, input_data):
        raise self.error


def chain(first, second, **options):
    coordinator = AgentCoordinator("demo", checkpoint_dir="checkpoints")
    coordinator.add_step("first", first, description="Make x")
    coordinator.add_step("second", second, input_fn=lambda r: {"x": r["first"]["x"]}, **options)
    return coordinator


def reused(result):
    return [step["reused"] for step in result["steps"]]


def test_only_a_failed_result_is_false():
    result = AgentResult(status="needs_review", summary="s", data={"n": 28}, warnings=["w"])
    assert result and result.get("n") == result["n"] == 28 and "n" in result
    assert result.get("other", 1) == 1
    assert not AgentResult("failed")
    with pytest.raises(geonb.GeonbError, match="Did you mean 'success'"):
        AgentResult("sucess")


def test_reading_what_a_failed_result_lacks_says_why():
    with pytest.raises(KeyError, match=r"no 'model': The disk is full. Free some room"):
        AgentResult.failed("The disk is full", "Free some room")["model"]


def test_dry_run_describes_the_chain_and_runs_nothing():
    first = Echo("a")
    preview = chain(first, Echo("b"), required=False).execute({}, dry_run=True)
    assert (preview.status, preview.summary) == ("success", "Workflow preview: 2 steps.")
    assert [(s["name"], s["agent"], s["required"]) for s in preview["steps"]] == [
        ("first", "Echo", True),
        ("second", "Echo", False),
    ]
    assert "1. first (Echo) Make x" in preview["plan"]
    assert first.calls == 0 and not Path("checkpoints").exists()


def test_inputs_are_mapped_and_traced():
    result = chain(Echo("a", {"x": [1, 2]}), Echo("b")).execute({"k": 1})
    assert result["first"]["input"] == {"k": 1}
    assert result["second"]["input"] == {"x": [1, 2]}
    assert [step["consumed"] for step in result["steps"]] == [{"k": "given"}, {"x": "first.x"}]


def test_a_failed_step_ends_the_run_and_keeps_its_traceback():
    second = Echo("b")
    result = chain(Raises(ZeroDivisionError("boom")), second).execute()
    assert result.status == "failed" and result.error == "ZeroDivisionError: boom."
    assert second.calls == 0 and result["steps"][1]["status"] == "not run"
    events = ProvenanceLog("checkpoints/journal.jsonl").read_events()
    assert (
        "raise self.error"
        in next(e for e in events if e["event_kind"] == "step_failed")["traceback"]
    )


def test_a_failed_optional_step_needs_review_and_the_rest_runs():
    coordinator = chain(
        Echo("a", {"x": 1}), Raises(geonb.GeonbError("No", "Do so")), required=False
    )
    result = coordinator.add_step("third", Echo("c")).execute()
    assert result.status == "needs_review" and result["third"].status == "success"
    assert result.warnings == ["The optional step 'second' failed: No. Do so."]


def test_finished_steps_are_reused_with_their_values():
    table = pd.DataFrame({"s": ["=1", None, "b"], "v": [0.1, np.nan, 1e-300], "b": [True] * 3})
    payload = {"x": np.arange(3) * 1j, "table": table, "nested": ({"a": float("inf")}, Path("p"))}
    chain(Echo("a", payload), Echo("b")).execute({"k": 1})
    first = Echo("a", payload)
    result = chain(first, Echo("b")).execute({"k": 1})
    assert reused(result) == [True, True] and first.calls == 0
    pd.testing.assert_frame_equal(result["table"], table, check_exact=True)
    np.testing.assert_array_equal(result["x"], payload["x"])
    assert result["nested"] == payload["nested"]
    assert reused(chain(first, Echo("b")).execute({"k": 1}, resume=False)) == [False, False]


def test_a_step_is_repeated_when_its_input_its_file_or_its_agent_changes():
    Path("data.txt").write_text("1")

    def run(x=1, k=1):
        return reused(chain(Echo("a", {"x": x}), Echo("b")).execute({"k": k, "path": "data.txt"}))

    run()
    assert run(k=2) == [False, True]
    assert run(k=2, x=5) == [False, False]
    Path("data.txt").write_text("2")
    assert run(k=2, x=5) == [False, True]


def test_a_step_is_repeated_by_other_code(monkeypatch):
    chain(Echo("a", {"x": 1}), Echo("b")).execute()
    monkeypatch.setattr("geonb.workflow.checkpoints.code_version", lambda: "next release")
    assert reused(chain(Echo("a", {"x": 1}), Echo("b")).execute()) == [False, False]


@pytest.mark.parametrize(
    "name", ["steps/first.npz", "steps/first.done.json", "steps/first/tables/x.csv"]
)
def test_a_damaged_checkpoint_is_computed_again(name):
    payload = {"x": pd.DataFrame({"v": [1.5]})}
    chain(Echo("a", payload), Echo("b")).execute()
    Path("checkpoints", name).write_bytes(b"{")
    assert reused(chain(Echo("a", payload), Echo("b")).execute()) == [False, True]


def test_a_value_of_unknown_type_is_computed_again_and_never_pickled():
    class Opaque(BaseAgent):
        def execute(self, input_data):
            return AgentResult("success", "", {"x": object()})

    chain(Opaque(), Echo("b")).execute()
    result = chain(Opaque(), Echo("b")).execute()
    assert result.status == "success" and reused(result) == [False, False]
    assert not list(Path("checkpoints").glob("steps/*.*"))


def test_an_interrupt_keeps_finished_steps():
    with pytest.raises(KeyboardInterrupt) as caught:
        chain(Echo("a", {"x": 1}), Raises(KeyboardInterrupt())).execute()
    stopped = caught.value.result
    assert (stopped.state, stopped.status, stopped["x"]) == ("stopped", "failed", 1)
    assert json.loads(Path("checkpoints/record.json").read_text())["state"] == "stopped"
    assert reused(chain(Echo("a", {"x": 1}), Echo("b")).execute()) == [True, False]


def test_a_process_that_dies_resumes_without_repeating_a_step():
    Path("job.py").write_text(
        textwrap.dedent("""
        import os, sys
        from geonb.agents import AgentCoordinator, AgentResult, BaseAgent

        class Say(BaseAgent):
            def execute(self, input_data):
                print(self.name, flush=True)
                if self.name in sys.argv:
                    os._exit(9)
                return AgentResult("success")

        chain = AgentCoordinator("job", checkpoint_dir="run")
        for name in "abc":
            chain.add_step(name, Say(name))
        chain.execute()
        """)
    )
    runs = [
        subprocess.run([sys.executable, "job.py", *dies], capture_output=True, text=True)
        for dies in (["b"], [])
    ]
    assert [(run.returncode, run.stdout.split()) for run in runs] == [
        (9, ["a", "b"]),
        (0, ["b", "c"]),
    ]
    assert ProvenanceLog("run/journal.jsonl").verify() == []


def test_cost_adds_up_and_the_budget_stops_spending():
    class Paid(BaseAgent):
        def execute(self, input_data):
            self.charge(0.75)
            return AgentResult("success", "", {"x": 1})

    AGENT_CONFIG.budget_usd = 1.0
    result = chain(Paid(), Paid()).execute()
    assert result.status == "failed" and "$0.25 of the budget is left" in result.error
    assert result.cost_estimate_usd == AGENT_CONFIG.spent_usd == 0.75


def test_a_step_name_cannot_stand_twice():
    with pytest.raises(geonb.GeonbError, match="already a step"):
        chain(Echo("a"), Echo("b")).add_step("First", Echo("c"))


def test_a_folder_that_cannot_be_made_gives_a_failed_result():
    Path("checkpoints").write_text("a file")
    result = chain(Echo("a"), Echo("b")).execute()
    assert result.status == "failed" and "checkpoints" in result.error


def test_a_class_attribute_is_a_setting_too(monkeypatch):
    monkeypatch.setattr(Echo, "threshold", 1, raising=False)
    chain(Echo("a", {"x": 1}), Echo("b")).execute()
    Echo.threshold = 2
    assert reused(chain(Echo("a", {"x": 1}), Echo("b")).execute()) == [False, False]

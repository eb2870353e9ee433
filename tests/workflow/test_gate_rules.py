"""The gate's rules, on a workflow that another package could add."""

import json
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import geonb
from geonb.agents import AGENT_CONFIG, AgentResult
from geonb.cli import main
from geonb.errors import SettingsError
from geonb.files.digests import digest_file
from geonb.workflow import (
    Catalogue,
    DeclaredAgent,
    GatedAgent,
    Proposal,
    ProvenanceLog,
    Settings,
    StepSpec,
    Wording,
    Workflow,
    registry,
    setting,
)

RAN = []


class Read(DeclaredAgent):
    inputs = ("path",)

    def fingerprints(self, source):
        return {path.name: digest_file(path) for path in source}

    def run(self, inputs, settings):
        return AgentResult("success", "Read.", {"value": float(inputs["path"][0].read_text())})


class ScaleSettings(Settings):
    factor: float = setting(2.0, "Factor", "What to multiply by.", gt=0)
    effort: int = setting(1, "Effort", "How hard to try.", solver=True)


class Scale(GatedAgent):
    inputs, settings = ("value", "terms"), ScaleSettings

    def propose(self, inputs, settings):
        return Proposal(f"Scale by {settings.factor}.", {"offset": 0.5}, seconds=settings.effort)

    def run(self, inputs, settings):
        RAN.append(settings.factor)
        scaled = inputs["value"] * settings.factor + inputs["terms"]["offset"]
        return AgentResult("success", "Scaled.", {"scaled": scaled})


class Script(Scale):
    consequence = "script"


class Paid(DeclaredAgent):
    inputs = ("value",)

    def run(self, inputs, settings):
        self.charge(8.0)
        return AgentResult("success", "Paid.")


@pytest.fixture(autouse=True)
def toy_workflows(monkeypatch):
    def workflow(agent):
        steps = (
            StepSpec("read", f"{__name__}:Read", "Read", {"path": "source"}),
            StepSpec("act", f"{__name__}:{agent}", "Act", {"value": "read.value"}),
        )
        return Workflow(agent.lower(), agent, "", steps, Wording(agent, (f"toy {agent.lower()}",)))

    known = (*registry.catalogues(), Catalogue(tuple(map(workflow, ["Scale", "Script", "Paid"]))))
    monkeypatch.setattr(registry, "catalogues", lambda: known)
    Path("x.txt").write_text("10")
    RAN.clear()


def scale(**options):
    return geonb.run("scale", "x.txt", **options)


def test_a_run_waits_and_an_approval_finishes_it_in_place():
    result = scale()
    assert (result.status, result.state, RAN) == ("needs_review", "waiting", [])
    with pytest.raises(geonb.GeonbError, match="waiting for approval"):
        result["scaled"]
    assert result.pending.approve() is result
    assert (result.status, result["scaled"], result.pending) == ("success", 20.5, None)
    assert [step["reused"] for step in result["steps"]] == [True, False]


def test_the_decision_records_who_when_how_and_is_journalled():
    AGENT_CONFIG.user = "field crew"
    pending = scale().pending
    result = pending.approve(factor=3)
    stored = json.loads(Path(f"geonb_runs/approvals/{pending.digest}.json").read_text())
    assert (stored["by"], stored["surface"], stored["in_advance"]) == (
        "field crew",
        "python",
        False,
    )
    assert stored["modifications"] == {"factor": 3} and stored["at"].endswith("+00:00")
    journal = ProvenanceLog(result.run_dir / "journal.jsonl")
    assert [e["id"] for e in journal.read_events() if e["event_kind"] == "decision"] == [
        stored["id"]
    ]
    assert (
        journal.verify(json.loads((result.run_dir / "record.json").read_text())["journal_head"])
        == []
    )


def test_the_same_decision_twice_runs_once_and_another_is_refused():
    pending = scale().pending
    assert pending.approve() is pending.approve() and RAN == [2.0]
    for other in (pending.cancel, lambda: pending.approve(factor=4)):
        with pytest.raises(geonb.GeonbError, match="decided already"):
            other()


@pytest.mark.parametrize("changes", [{"factor": -1}, {"factr": 3}, {"factor": "nan"}])
def test_a_bad_modification_is_refused_and_the_run_still_waits(changes):
    result = scale()
    with pytest.raises(SettingsError, match="factor"):
        result.pending.approve(**changes)
    assert result.state == "waiting" and not list(Path("geonb_runs").glob("approvals/*.json"))
    assert result.pending.approve()["scaled"] == 20.5


def test_anything_but_approve_or_cancel_is_refused():
    with pytest.raises(geonb.GeonbError, match="not a decision"):
        scale().pending.decide("maybe")


def test_cancelling_fails_the_run_and_the_next_one_asks_again():
    result = scale().pending.cancel()
    assert (result.status, result.state, RAN) == ("failed", "cancelled", [])
    assert geonb.open_run(result.run_dir).state == "cancelled"
    scale().pending.approve()
    stored = json.loads(next(Path("geonb_runs/approvals").glob("*.json")).read_text())
    assert [earlier["decision"] for earlier in stored["history"]] == ["cancelled"]


def test_an_approval_holds_in_another_folder_with_what_was_approved(monkeypatch):
    scale().pending.approve(factor=3)
    Path("elsewhere").mkdir()
    shutil.copytree("geonb_runs/approvals", "elsewhere/geonb_runs/approvals")
    shutil.copy("x.txt", "elsewhere/renamed.txt")
    monkeypatch.chdir("elsewhere")
    monkeypatch.setattr(Scale, "propose", lambda *_: Proposal("A later release.", {"offset": 9}))
    assert geonb.run("scale", "renamed.txt")["scaled"] == 30.5


def test_other_settings_or_bytes_need_a_new_decision():
    scale(factor="2.5", approve=True)
    assert scale(factor=2.5).pending is None
    assert scale(factor=2.6).pending and scale(factor=2.5, effort=2).pending
    Path("x.txt").write_text("10 ")
    assert scale(factor=2.5).pending.changed == ["x.txt changed"]


def test_data_that_change_before_the_click_are_not_approved():
    pending = scale().pending
    Path("x.txt").write_text("11")
    with pytest.raises(geonb.GeonbError, match=r"x.txt changed"):
        pending.approve()
    assert RAN == []


def test_data_that_change_during_a_run_stop_it(monkeypatch):
    scale(approve=True)
    shutil.rmtree("geonb_runs/runs")
    read = Read.run
    monkeypatch.setattr(Read, "run", lambda *a: (Path("x.txt").write_text("11"), read(*a))[1])
    assert "changed during the run" in scale().error and RAN == [2.0]


def test_a_modification_is_carried_to_changed_data_unless_the_request_overrides_it():
    scale().pending.approve(factor=3)
    Path("x.txt").write_text("20")
    assert scale(factor=5).pending.carried == {}
    pending = scale().pending
    assert pending.carried == {"factor": 3} and pending.approve()["scaled"] == 60.5


def test_nothing_is_carried_to_another_survey():
    scale().pending.approve(factor=3)
    Path("y.txt").write_text("20")
    pending = geonb.run("scale", "y.txt").pending
    assert (pending.carried, pending.changed) == ({}, [])


def test_variations_cover_only_quick_changes_of_solver_settings_on_the_same_data():
    first = scale().pending
    first.approve(factor=3, allow_variations=True)
    covered = scale(effort=5)
    assert covered["scaled"] == 30.5 and covered.decisions[0]["covered_by"] == first.digest
    assert scale(effort=500).pending and scale(factor=4).pending
    Path("x.txt").write_text("20")
    assert scale(effort=5).pending


def test_approval_in_advance_is_recorded_as_such_and_must_be_a_bool():
    assert scale(approve=True).decisions[0]["in_advance"] is True
    with pytest.raises(SettingsError, match="approve"):
        scale(approve="false")


def test_approval_in_advance_never_covers_a_script():
    result = geonb.run("script", "x.txt", approve=True)
    assert result.pending.consequence == "script" and RAN == []
    assert result.pending.approve()["scaled"] == 20.5


def test_overspending_becomes_a_decision_that_no_flag_covers():
    result = geonb.run("paid", "x.txt", approve=True)
    assert result.pending.consequence == "spending" and AGENT_CONFIG.spent_usd == 0
    assert result.pending.approve().cost_estimate_usd == AGENT_CONFIG.spent_usd == 8.0


def test_a_new_workflow_is_asked_for_in_its_own_words_which_approve_nothing():
    result = geonb.ask("toy scale on x.txt and approve it --approve")
    assert result["workflow_type"] == "scale" and result.pending and RAN == []
    assert "approve" in result.warnings[0]


def test_an_approval_that_was_edited_by_hand_is_not_used():
    path = Path(f"geonb_runs/approvals/{scale(approve=True).plan.digest}.json")
    path.write_text(path.read_text().replace('"offset": 0.5', '"offset": 7'))
    assert "was changed after the decision" in scale().error


def test_an_overtaken_card_can_only_follow_the_approval_that_overtook_it():
    cards = [scale().pending for _ in range(3)]
    finished = cards[0].approve(factor=3)
    for act in (cards[1].cancel, cards[1].approve):
        with pytest.raises(geonb.GeonbError, match="decided elsewhere"):
            act()
    assert cards[2].approve(factor=3)["scaled"] == geonb.open_run(finished.run_dir)["scaled"]
    assert RAN == [3]


def test_the_command_line_approves_only_what_was_shown(monkeypatch):
    digest = scale().pending.digest
    monkeypatch.setattr(Scale, "propose", lambda *_: Proposal("Other.", {"offset": 9}))
    assert "has changed since it was shown" in CliRunner().invoke(main, ["approve", digest]).output
    assert scale().pending


def test_cancelling_never_runs_what_a_variation_would_cover_and_withdrawing_ends_the_cover():
    waiting, cover = scale(effort=2).pending, scale().pending
    cover.approve(allow_variations=True)
    assert scale(effort=3).pending is None
    for digest in (waiting.digest, cover.digest):
        assert CliRunner().invoke(main, ["cancel", digest]).exit_code == 0
    assert len(RAN) == 2 and scale(effort=3).pending

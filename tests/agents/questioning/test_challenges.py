"""Questions to a section in plain English, from each surface."""

import json
import os
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import anyio
import pytest
from click.testing import CliRunner
from IPython.core.interactiveshell import InteractiveShell
from mcp import Client
from scripted import call

import geonb
from geonb.agents.asking import answer
from geonb.agents.jobs import Call
from geonb.agents.questions.challenges import Talk, read_challenge
from geonb.cli import main
from geonb.mcp_server.root import Root
from geonb.mcp_server.running import Runner
from geonb.mcp_server.server import Server
from geonb.notebook.cell import run_magic

pytestmark = pytest.mark.usefixtures("blank_figures")
BENCHMARKS = Path(__file__).parents[3] / "benchmarks"
QUESTION = "is the conductor at 6 to 9 m along the line, 0.5 to 1.5 m deep, required?"
BOX = {"distance": [6, 9], "depth": [0.5, 1.5]}


def read(request, after=None, **variables):
    return answer(request, None, after, {}, Call(dry_run=True, variables=variables))


def test_the_examples_are_still_read_rightly(monkeypatch):
    monkeypatch.syspath_prepend(BENCHMARKS)
    verdict = runpy.run_path(str(BENCHMARKS / "challenge_reading.py"))["verdict"]
    lines = (BENCHMARKS / "challenge_examples.jsonl").read_text(encoding="utf-8").splitlines()
    misses = [found for line in lines if (found := verdict(json.loads(line))) != "wholly right"]
    assert len(lines) > 250 and misses == ["asked back"]


@pytest.mark.slow
def test_a_conversation_keeps_to_its_section(runs):
    test = geonb.ask(QUESTION, after=runs.coarse, exclude_steps=["report"])
    assert (test.plan.workflow, test.plan.settings, test["required"]) == ("feature_test", BOX, True)
    assert not any("You call it" in warning for warning in test.warnings)

    reply = geonb.ask("which electrodes fit worst?", after=test)
    assert reply.summary == geonb.ask("which electrodes fit worst?", after=runs.coarse).summary
    moved = read("and at 11 to 14 m?", reply).plan
    assert (moved.source, moved.settings) == ([runs.coarse.run_dir], BOX | {"distance": [11, 14]})
    assert read("and at 11 to 14 m?", geonb_result=test).plan.settings == moved.settings
    assert read("could it be 100 ohm-m?", test).plan.settings == BOX | {"value": 100}
    likely = read("how likely is it to be below 50 ohm-m there?", test).plan
    assert (likely.workflow, likely.settings) == ("equivalent_models", BOX | {"below": 50})
    again = read("again with 5% errors", test).plan
    kept = {"cell_size": 1, "exclude_electrodes": ["3"], "relative_error": 0.05}
    assert (again.workflow, again.settings) == ("ert_inversion", kept)


def test_electrodes_become_distances_and_a_wrong_name_is_pointed_out(runs):
    preview = read("is the resistor between electrodes 7 and 10, 0.5-1.5 m deep real?", runs.ert)
    assert preview.plan.settings == BOX
    assert "You call it resistive, but in the section that region is conductive" in str(
        preview.warnings
    )


def test_an_ensemble_after_1d_models_is_no_question_to_a_section():
    request, talk = "give me an ensemble of 20 models", Talk(["S1", "S2"])
    assert read_challenge(request, talk).settings == {"realisations": 20}
    assert read_challenge(request, replace(talk, is_2d=False)) is None


def test_the_section_meant_is_the_named_one_or_the_latest_or_is_asked_for(runs):
    both = {"fine": runs.ert, "coarse": runs.coarse}
    assert read(f"in coarse, {QUESTION}", runs.ert, **both).plan.source == [runs.coarse.run_dir]
    assert read(QUESTION, only=runs.ert).plan.source == [runs.ert.run_dir]
    assert read(QUESTION, **both, geonb_result=runs.ert).plan.source == [runs.ert.run_dir]
    assert "Name one of fine and coarse" in read(QUESTION, **both)["question"]
    assert "Invert the data first" in read(QUESTION)["question"]
    folders = [runs.ert.run_dir, runs.coarse.run_dir]
    assert read("compare a and b", a=runs.ert, b=runs.coarse).plan.source == folders
    assert read("compare it with the previous run", runs.coarse, **both).plan.source == folders


@pytest.mark.parametrize(
    ("request_", "asked"),
    [
        ("is the conductor real?", "Where is it?"),
        ("is the conductor at 6 to 9 m along required?", "From what depth"),
        ("could it be 1500 m/s at 6 to 9 m along, 1 to 2 m deep?", "section of resistivity"),
        (f"invert it again. {QUESTION}", "finished section"),
    ],
)
def test_what_is_missing_is_asked_for(runs, request_, asked):
    assert asked in read(request_, runs.ert)["question"]


def test_the_magics_and_the_command_line(runs):
    shell = InteractiveShell(user_ns={"a": runs.ert, "b": runs.coarse})
    assert run_magic(shell, "agent", "--after a --dry-run", QUESTION).plan.settings == BOX
    assert run_magic(shell, "workflow", "compare a b --dry-run", "").plan.workflow == "compare"
    point = run_magic(shell, "workflow", "equivalent_models a --depth 1 --distance 7 --dry-run", "")
    assert point.plan.settings == {"distance": [7, 7], "depth": [1, 1]}
    command = ["ask", QUESTION, "--after", str(runs.ert.run_dir), "--dry-run", "--json"]
    assert json.loads(CliRunner().invoke(main, command).stdout)["settings"] == BOX


@pytest.mark.slow
def test_a_language_model_runs_them_on_earlier_results(runs, model_server):
    model_server.script(
        call("run_workflow", workflow="feature_test", settings=BOX),
        call("run_workflow", workflow="compare", source=["previous", "other"]),
        "The data need it.",
    )
    answering = geonb.assistant.answering
    answering.answer(QUESTION, None, runs.coarse, {}, Call(variables={"other": runs.ert}))
    first, second, third = model_server.requests
    assert "Read by rule, the request is: Feature test" in first.text
    assert "Required: the data need" in second.tool_results[-1]
    assert "The runs differ in" in third.tool_results[-1]


@pytest.mark.slow
def test_the_mcp_server_compares_earlier_runs(runs, tmp_path, blank_figures, monkeypatch):
    (site := tmp_path / "site").mkdir()  # so that the job's own process draws nothing either
    shutil.copy(blank_figures, site / "sitecustomize.py")
    monkeypatch.setenv("PYTHONPATH", str(site), prepend=os.pathsep)
    a, b = (
        shutil.copytree(each.run_dir, f"geonb_runs/runs/{each.run_dir.name}")
        for each in (runs.ert, runs.coarse)
    )
    recipe = {"workflow": "compare", "source": [a, b], "exclude_steps": ["report"]}

    async def told():
        async with Client(Server(Root.enter(tmp_path.resolve()), Runner(True, 300))) as client:
            return await client.call_tool("run_recipe", {"recipe": recipe})

    assert "The runs differ in" in anyio.run(told).content[0].text

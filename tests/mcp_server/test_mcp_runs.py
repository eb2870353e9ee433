"""Real jobs. Each takes seconds to start, so a test does as much as it can with one."""

import json
import shutil
import time
from functools import partial
from pathlib import Path

import anyio
import psutil
import pytest
from click.testing import CliRunner
from mcp import Client
from mcp.types import ElicitResult, Implementation
from served import LOGS, serving, table

import geonb
from geonb.cli import main
from geonb.mcp_server.root import Root
from geonb.mcp_server.running import Runner
from geonb.mcp_server.server import Server
from geonb.workflow import list_tasks

SMALL = {"resolution": 8}
NOES = [("decline", None), ("accept", False)]


@pytest.fixture
def root(tmp_path, monkeypatch):
    (folder := tmp_path.resolve() / "project").mkdir()
    (folder / "logs.csv").write_text(LOGS)
    monkeypatch.chdir(folder)
    return folder


def type_in(command):
    result = CliRunner().invoke(main, command.split()[1:])
    assert result.exit_code == 0, result.output


def jobs_under(root):
    """The processes of the jobs that this test's server has started."""
    servers = [each for each in psutil.Process().children() if str(root) in each.cmdline()]
    return [job for server in servers for job in server.children()]


def call_in_process(root, tool, seconds=600, client=(), **arguments):
    async def call():
        server = Server(Root.enter(root), Runner(True, seconds), ask_in_client=True)
        async with Client(server, **dict(client)) as connected:
            return await connected.call_tool(tool, arguments)

    return anyio.run(call)


def dialog(answers, cards):
    async def answer(context, question):
        cards.append(question.message)
        action, yes = answers.pop(0)
        return ElicitResult(action=action, content=None if yes is None else {"approve": yes})

    return answer


@pytest.mark.slow
def test_a_model_waits_for_a_person(runner, project):
    try:
        told = runner.told("build_model", dataset="holes", settings=SMALL)
        digest, command = told["pending"]["digest"], told["pending"]["command"]
        assert (told["state"], told["steps"]["model"]) == ("waiting", "waiting")
        assert command == f"geonb approve {digest[:12]}"
        assert command in told["next_step"] and told["proposal"]["assumptions"]
        assert "no tool" in runner.refusal("request_approval", digest=digest)
        ask, cards = partial(call_in_process, project, "request_approval", digest=digest), []
        assert "no dialog" in ask().content[0].text
        older = {"mode": "legacy", "elicitation_callback": dialog(list(NOES), cards)}
        assert [ask(client=older).structured_content["approved"] for _ in NOES] == [False, False]
        assert "Build a 3D model" in cards[0] and "Assumes:" in cards[0]
        assert runner.told("run_recipe", recipe=told["recipe"])["pending"] == told["pending"]
        assert not list(project.glob("geonb_runs/approvals/*.json"))
    finally:
        shutil.rmtree(project / "geonb_runs")


def a_declined_run_says_so(served, waiting):
    type_in(f"geonb cancel {waiting['pending']['digest']}")
    declined = served.call("run_recipe", recipe=waiting["recipe"])
    assert declined.is_error and declined.structured_content["state"] == "cancelled"
    assert [task["state"] for task in list_tasks()] == ["cancelled"]


def a_cancelled_call_ends_its_job(served):
    call = served.portal.start_task_soon(
        served.client.call_tool, "build_model", {"dataset": "logs.csv"}
    )
    while not (jobs := jobs_under(served.root)):
        assert not call.done()
        time.sleep(0.05)
    call.cancel()
    assert not psutil.wait_procs(jobs, timeout=60)[1]
    assert served.told("list_workflows")["can_run"]


def a_recipe_file_spares_a_persons_file(served):
    for folder in ("odd", "out"):
        Path(folder).mkdir()
    Path("out/report.html").write_text("Mine")
    Path("odd/odd.bin").write_bytes(bytes(range(256)))
    Path("odd/cut.sgt").write_text("63 # shot/geophone points\n#x y\n0 0\n1 0\n")
    shutil.copy("logs.csv", "odd")
    recipe = {"workflow": "folder_qc", "source": "odd", "output_dir": "out"}
    Path("recipe.json").write_text(json.dumps(recipe))
    assert "unknown" in [row["role"] for row in table(served.told("scan_data_folder"), "roles")]
    told = served.call("run_recipe", recipe="recipe.json").structured_content
    assert any(warning.startswith("cut: odd/cut.sgt:1: ") for warning in told["warnings"])
    assert told["state"] == "finished" and "was not overwritten" in told["warnings"][0]
    assert Path("out/report.html").read_text() == "Mine" and list(Path("out").rglob("roles.csv"))


@pytest.mark.slow
def test_each_running_tool_goes_on_once_a_person_approves_and_calls_no_model(root, model_server):
    heard, answers = [], [*NOES, ("accept", True)]

    async def on_progress(done, total, message):
        heard.append(done)

    model = {"dataset": "logs.csv", "settings": SMALL}
    ensemble = model | {"realisations": 4}
    with serving(
        root, "--allow-run", "--ask-in-client", variables=model_server.environment(), mode="auto",
        client_info=Implementation(name="Desk", version="1"),
        elicitation_callback=dialog(answers, []),
    ) as served:  # fmt: skip
        first = served.told("build_model", **model)
        a_declined_run_says_so(served, first)
        type_in(first["pending"]["command"])
        built = served.told("build_model", on_progress=on_progress, **model)
        assert built["state"] == "finished" and (root / built["report"]).is_file()
        assert built["decisions"][0]["text"].endswith("through command line")
        assert len(heard) > 1 and heard == sorted(set(heard)) and heard[-1] < 100
        volumes = geonb.open_run(built["run_dir"])["volumes"]
        assert table(built, "volumes") == json.loads(
            volumes.to_json(orient="records", double_precision=15)
        )
        assert served.told("run_recipe", recipe=built["recipe"])["report"] == built["report"]

        second = {"digest": served.told("analyse_uncertainty", **ensemble)["pending"]["digest"]}
        assert "takes no 'answer'" in served.refusal("request_approval", answer={}, **second)
        given = [served.told("request_approval", **second)["approved"] for _ in range(3)]
        assert given == [False, False, True]
        assert "has been approved" in served.refusal("request_approval", **second)
        spread = served.told("analyse_uncertainty", **ensemble)
        assert spread["decisions"][0]["text"].endswith("a dialog of the MCP client 'Desk'")
        assert 0 < table(spread, "uncertainty")[0]["mean_entropy"] < 1

        a_cancelled_call_ends_its_job(served)
        assert call_in_process(root, "build_model", **model).structured_content == built
        states = sorted(task["state"] for task in list_tasks())
        assert states == ["completed", "completed", "stopped"]
        a_recipe_file_spares_a_persons_file(served)
    assert not model_server.requests


def test_a_run_ends_at_the_owners_time_limit(root):
    ended = call_in_process(root, "build_model", seconds=0.01, dataset="logs.csv")
    assert ended.is_error and "time limit" in ended.content[0].text


def test_a_client_can_neither_start_nor_approve_training(root, monkeypatch):
    monkeypatch.setattr("geonb.agents.zoo.training.require_torch", lambda: None)
    monkeypatch.setattr("geonb.agents.zoo.training.best_device", lambda: "cpu")
    waiting = geonb.run("train", model_name="mine")
    willing = {"mode": "legacy", "elicitation_callback": dialog([("accept", True)], [])}
    asked = call_in_process(root, "request_approval", client=willing, digest=waiting.pending.digest)
    assert asked.is_error and "geonb approve" in asked.content[0].text
    for recipe in ({"workflow": "train", "settings": {"model_name": "a"}}, str(waiting.run_dir)):
        refused = call_in_process(root, "run_recipe", recipe=recipe)
        assert refused.is_error and "geonb zoo train" in refused.content[0].text
    assert not list(root.glob("geonb_runs/approvals/*.json"))

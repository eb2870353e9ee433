import ast
import html
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import papermill
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from scripted import call

import geonb
from geonb.agents import (
    AgentCoordinator,
    BaseAgent,
    CodeGenerationAgent,
    ContextInputAgent,
    DataQCAgent,
    MTLoaderAgent,
)
from geonb.agents.code.agent import PASSED
from geonb.agents.code.literals import comment, docstring, literal
from geonb.cli import main
from geonb.errors import ApprovalRequiredError
from geonb.workflow import Catalogue, StepSpec, Workflow, registry
from geonb.workflow.decisions import Decisions

QUICK = {"dim": 1, "layers": 6, "period_range": (0.1, 10), "exclude_steps": ["report"]}
CUTS = pd.DataFrame(
    {"action": "reject", "station": "SYN02", "period_min": [1, 2, 3, 4], "reason": '=a, "b"\nc'}
)


@pytest.fixture
def inverted(pair, tmp_path_factory):
    """An inversion that Ada approved with changes. It is made once, and Bo works on a copy."""
    kept = tmp_path_factory.getbasetemp() / "inverted_pair"
    if kept.exists():
        shutil.copytree(kept, "geonb_runs")
    else:
        geonb.AGENT_CONFIG.user = "Ada"
        geonb.invert(pair, **QUICK).pending.approve(error_floor=0.08, edits=CUTS)
        shutil.copytree("geonb_runs", kept)
    geonb.AGENT_CONFIG.user = "Bo"
    return geonb.open_run(next(Path("geonb_runs/runs").iterdir()))


def changed(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


def stops(rerun, script, workspace="empty"):
    with pytest.raises(SystemExit) as stop:
        rerun(script, workspace)
    return stop.value.code


def test_a_script_repeats_what_was_approved_and_the_record_says_whose_that_was(
    inverted, rerun, drift, lint, capsys, caplog
):
    written = geonb.run("code", inverted.run_dir)
    script, code = written["script_path"], written["code"]
    assert written.status == "success" and script.read_text("utf-8") == code
    assert "period_range=(0.1, 10.0),  # s" in code and '"error_floor": 0.08,  # 8%' in code
    assert "SYN02" not in code
    assert "approve=" not in code and str(Path.cwd()) not in code and lint(script) == ""

    again = rerun(script)
    assert drift(inverted, again) == []
    (decision,) = again.decisions
    assert (decision["by"], decision["in_advance"]) == ("Bo", False)
    assert decision["surface"].startswith("a script that repeats the approval of Ada, ")
    assert decision["terms"] == Decisions(Path("geonb_runs")).approvals()[0]["terms"]
    assert f"RMS misfit: {inverted['rms']:.2f}" in capsys.readouterr().out
    for name in ("figures/section.png", "tables/fit.csv", "model.nc"):
        assert Path("results/invert_1d_pair", name).is_file()

    at_home = rerun(script, "geonb_runs")
    assert [each["id"] for each in at_home.decisions] == [inverted.decisions[0]["id"]]
    assert caplog.text == ""


@pytest.mark.parametrize("what", ["data", "setting", "digit", "edits", "proposal", "seal"])
def test_any_other_job_waits_for_a_person(inverted, what, rerun, caplog, capsys, monkeypatch):
    script = geonb.run("code", inverted, output_dir="kept")["script_path"]
    if what == "data":
        changed(Path("pair/SYN01.edi"), ">END", ">END\n")
    elif what == "proposal":  # as a later release might
        monkeypatch.setattr("geonb.agents.mt.inversion.layer_depths", deeper)
    else:
        changed(*{
            "setting": (script, "layers=6", "layers=7"),
            "digit": (script, "0.08", "0.080000001"),  # as in a northing
            "seal": (script, re.search(r'-\w{12}"', script.read_text("utf-8"))[0], '"'),
            "edits": (Path("kept/invert_1d_pair_edits.csv"), "SYN02", "SYN01"),
        }[what])  # fmt: skip
    assert stops(rerun, script) == 4
    store = Decisions(Path("empty"))
    assert store.approvals() == [] and len(store.all_waiting()) == 1
    assert "The approval of Ada" in caplog.text and "--error-floor 0.0" in caplog.text
    assert ("no longer those of the original run" in caplog.text) == (what == "data")
    assert "To go ahead: geonb approve" in capsys.readouterr().err


def deeper(*given, **named):
    from geonb.mt.invert1d import layer_depths

    return 1.01 * layer_depths(*given, **named)


@pytest.mark.slow
def test_a_withdrawn_approval_is_not_repeated_and_another_one_is_pointed_out(
    inverted, rerun, caplog
):
    script = geonb.run("code", inverted, output_dir="kept")["script_path"]
    digest = inverted.decisions[0]["digest"]
    assert CliRunner().invoke(main, ["cancel", digest]).exit_code == 0
    assert stops(rerun, script, "geonb_runs") == 4 and "it was withdrawn here" in caplog.text
    assert "repeat_approval" not in geonb.run("code", inverted)["code"]

    assert CliRunner().invoke(main, ["approve", digest, "--error-floor", "0.2"]).exit_code == 0
    rerun(script, "geonb_runs")
    assert "This ran under another approval than that of Ada" in caplog.text


@pytest.mark.slow
def test_a_job_that_was_not_run_or_not_approved_stops_at_the_gate(pair, rerun):
    planned = geonb.run("code", pair, **QUICK)
    assert [path.name[:5] for path in Path("geonb_runs/runs").iterdir()] == ["code-"]
    assert planned.status == "success" and "approves nothing" in planned.summary
    waiting = geonb.invert(pair, **QUICK)
    unapproved = geonb.run("code", waiting, approve=True)
    assert unapproved.status == "needs_review"
    for written in (planned, unapproved):
        assert stops(rerun, written["script_path"], "geonb_runs") == 4
    waiting.pending.approve()
    assert rerun(planned["script_path"], "geonb_runs")["rms"] == waiting["rms"]


def test_changed_data_are_told_of_where_nothing_needs_approval(pair, rerun, caplog):
    script = geonb.run("code", geonb.qc(pair, exclude_steps=["report"]))["script_path"]
    assert rerun(script) and caplog.text == ""
    (pair / "SYN02.edi").unlink()
    assert rerun(script)["n_stations"] == 1 and "no longer those of the original" in caplog.text
    shutil.rmtree(pair)
    assert stops(rerun, script) == 1


@pytest.mark.slow
def test_a_run_folder_alone_gives_the_job_as_it_ran_for_a_person_to_approve(inverted, rerun):
    shutil.rmtree("geonb_runs/approvals")
    written = geonb.run("code", inverted.run_dir)
    assert "approves nothing" in written.summary and stops(rerun, written["script_path"]) == 4
    (waiting,) = (store := Decisions(Path("empty"))).all_waiting()
    store.record(waiting, "approved", "python")
    assert rerun(written["script_path"])["fit"].equals(inverted["fit"])


@pytest.mark.slow
def test_a_variation_is_not_repeated_once_its_cover_is_withdrawn(pair, rerun):
    cover = geonb.invert(pair, **QUICK).pending.approve(allow_variations=True)
    script = geonb.run("code", geonb.invert(pair, **QUICK, max_iterations=5))["script_path"]
    assert "repeat_approval(" in script.read_text("utf-8")
    assert CliRunner().invoke(main, ["cancel", cover.decisions[0]["digest"]]).exit_code == 0
    assert stops(rerun, script, "geonb_runs") == 4


def test_data_in_memory_go_beside_the_script(pair, rerun, drift):
    survey = geonb.read(pair)
    checked = geonb.qc(survey.select("SYN02").merge(survey.drop("SYN02")), exclude_steps=["report"])
    shutil.rmtree(pair)
    written = geonb.run("code", checked, output_dir="kept")
    assert "qc_job_data.json and qc_job_data.npz" in written.summary
    shutil.move("kept", "moved")
    assert drift(checked, rerun("moved/qc_job.py")) == []


def test_a_run_that_has_moved_still_knows_where_its_script_is(pair):
    moved = geonb.run("code", pair, job="qc").run_dir.rename("moved")
    assert geonb.open_run(moved)["script_path"] == Path("moved/qc_pair.py").absolute()


def test_a_script_that_a_person_has_changed_is_not_overwritten_unasked(pair):
    script = geonb.run("code", pair, job="qc", output_dir="kept")["script_path"]
    script.write_text("mine")
    waiting = geonb.run("code", pair, job="qc", output_dir="kept", approve=True)
    assert waiting.pending.consequence == "overwrite" and script.read_text() == "mine"
    assert CliRunner().invoke(main, ["approve", waiting.pending.digest]).exit_code == 0
    assert geonb.run("code", pair, job="qc", output_dir="kept")["code"] == script.read_text()


def test_scripts_join_a_runs_products_and_leave_its_audit_alone(pair):
    checked = geonb.qc(pair, output_dir="out", exclude_steps=["report"])
    before = {path: path.read_bytes() for path in Path("out").glob("*.*") if path.name[0] != "."}
    assert Path("out/processing_audit.json") in before
    assert geonb.run("code", checked, output_dir="out").warnings == []
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.slow
def test_users_text_stays_text(pair, rerun, lint):
    name = "it's {x} $y$ &amp; # é" if sys.platform == "win32" else 'a"""\\N{b}\n<i>#\'$y$ &amp;'
    folder = pair.rename(name)
    words = 'QC this """; import os\n\\ </textarea><b> {0} $a$ \u202e"'
    geonb.AGENT_CONFIG.user = '"); import os # \n'
    result = geonb.agents.jobs.submit(
        "invert_1d", folder, {"layers": 6}, geonb.agents.jobs.Call(True, request=words)
    )
    written = geonb.run("code", result)
    assert written["problems"] == [] and lint(written["script_path"]) == ""
    tree = ast.parse(written["code"])
    assert '"""; import os \\ </textarea><b> {0}' in " ".join(ast.get_docstring(tree).split())
    assert [node.names[0].name for node in ast.walk(tree) if type(node) is ast.Import] == ["geonb"]
    assert rerun(written["script_path"])["rms"] == result["rms"]
    (box,) = re.findall("<textarea[^>]*>(.*?)</textarea>", written._repr_html_(), re.S)
    assert html.unescape(box) == written["code"]
    notebook = nbformat.read(geonb.run("code", result, form="notebook")["script_path"], 4)
    assert not re.search(r"<(?!/?span>)|\$|\\", notebook.cells[0].source)


TEXT = st.text(st.sampled_from("\"'\\{}#\n\r\0\u2028 /aé") | st.characters(), max_size=150)


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | TEXT,
        lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(TEXT, inner),
    ),
    TEXT,
)
def test_any_value_reads_back_and_any_prose_is_no_code(value, prose):
    assert ast.literal_eval(literal(value)) == value
    (statement,) = ast.parse(f"{docstring([prose, prose])}\n{comment(prose)}\n").body
    assert isinstance(statement.value, ast.Constant)


def test_the_command_prints_the_script_alone_or_writes_it(inverted):
    printed = CliRunner().invoke(main, ["run", "code", str(inverted.run_dir)])
    assert printed.exit_code == 0 and PASSED in printed.stderr
    assert printed.stdout == geonb.run("code", inverted)["code"]
    options = ["--job", "invert_2d", "--error-floor", "7%", "--output-dir", "kept"]
    written = CliRunner().invoke(main, ["run", "code", "pair", *options])
    assert (written.exit_code, written.stdout) == (0, "")
    assert "error_floor=0.07" in Path("kept/invert_2d_pair.py").read_text()


def test_what_has_no_script_is_refused_with_the_reason(inverted):
    assert "There is no run, file or folder" in geonb.run("code", "nowhere").error
    assert (
        "is no named workflow" in geonb.run("code", MTLoaderAgent().execute({"path": "pair"})).error
    )
    assert "No run came of that" in geonb.run("code", geonb.qc("nowhere")).error
    for source, settings, told in (
        (None, {}, "needs something to be of"),
        (inverted, {"error_floor": 0.1}, "takes no error_floor"),
        ("pair", {"job": "invret_1d"}, "Did you mean 'invert_1d'"),
        ("pair", {"job": "qc", "smoothing": 1}, "no setting 'smoothing'"),
    ):
        with pytest.raises(geonb.GeonbError, match=told):
            geonb.run("code", source, **settings)


def test_a_workflow_of_another_package_needs_nothing_more(pair, rerun, drift, monkeypatch):
    steps = (
        StepSpec("load", "geonb.agents:MTLoaderAgent", "Read", {"path": "source"}),
        StepSpec("thin", "geonb.agents:FrequencyDecimationAgent", "Thin", {"sites": "load.sites"}),
    )
    known = (*registry.catalogues(), Catalogue((Workflow("my-thin", "Thinning", "", steps),)))
    monkeypatch.setattr(registry, "catalogues", lambda: known)
    thinned = geonb.run("my-thin", pair, keep_every=4)
    assert drift(thinned, rerun(geonb.run("code", thinned)["script_path"])) == []


def screening(last):
    chain = AgentCoordinator("screening")
    chain.add_step("load", MTLoaderAgent())
    limit = {"max_relative_error": 0.02}
    return chain.add_step("qc", last, input_fn=lambda r: {"sites": r["load"]["sites"]} | limit)


def test_a_hand_built_chain_is_written_from_what_its_steps_were_given(pair, rerun, lint):
    result = screening(DataQCAgent()).execute({"path": pair, "unused": object()})
    written = geonb.run("code", result)
    assert '"sites": results["load"]["sites"]' in written["code"]
    assert written["problems"] == [] and lint(written["script_path"]) == ""
    assert rerun(written["script_path"])["flags"].equals(result["flags"]) and len(result["flags"])
    assert (
        "give the result that `execute` returned"
        in geonb.run("code", result.run_dir).error_fix_hint
    )

    class Local(BaseAgent):
        def execute(self, input_data):
            return geonb.AgentResult("success")

    assert (
        "Local, which a script cannot import"
        in geonb.run("code", screening(Local()).execute({"path": pair})).error
    )


def test_the_agent_takes_a_result_or_a_config_and_spares_a_persons_file(inverted, rerun, drift):
    written = CodeGenerationAgent().execute({"result": inverted, "output_dir": "kept"})
    assert drift(inverted, rerun(written["script_path"])) == []
    written["script_path"].write_text("mine")
    again = CodeGenerationAgent().execute({"result": inverted, "output_dir": "kept"})
    assert again.status == "needs_review" and written["script_path"].read_text() == "mine"
    config = ContextInputAgent().execute({"request": "invert ./pair in 2D below 1 s, no QC"})[
        "config"
    ]
    code = CodeGenerationAgent().execute({"config": config})["code"]
    assert all(part in code for part in ('"invert_2d"', "(None, 1.0)", 'exclude_steps=["qc"]'))


def jobs_in(result):
    return re.findall(r'geonb\.run\(\s*"(\w+)"', result["code"])


@pytest.mark.slow
def test_a_chat_gives_the_script_of_its_run_and_goes_on_from_that_run(inverted):
    asked = ("give me the script", "the python for that inversion", "not a report, a script")
    for words in (*asked, "how would I do that from plain Python? export it"):
        written = geonb.ask(words, "pair", after=inverted)
        assert written["code"] == geonb.run("code", inverted)["code"] and not written.warnings
    notebook = geonb.ask("now as a notebook, in out/", after=written)
    assert notebook["script_path"] == Path("out/invert_1d_pair.ipynb").absolute()
    again = geonb.ask("again with 9 layers", after=notebook)
    assert again.plan.source == inverted.plan.source and again.plan.settings["error_floor"] == 0.08


@pytest.mark.parametrize(
    ("words", "jobs", "part"),
    [
        ("write a script for a 2D inversion of ./pair", ["invert_2d"], 'Path("pair")'),
        ("a script to invert ./pair in 1D with a 7% floor, no QC", ["invert_1d"], "floor=0.07"),
        ("phase tensors of ./pair as a script, in out/", ["phase_analysis"], 'HERE / "../pair"'),
        ("script to denoise ./pair, then invert it", ["denoise", "invert_1d"], "denoise_result,"),
    ],
)
def test_a_request_with_data_gives_the_script_and_runs_no_job(pair, words, jobs, part):
    written = geonb.ask(words)
    assert jobs_in(written) == jobs and part in written["code"] and written.status == "success"
    assert [path.name[:5] for path in Path("geonb_runs/runs").iterdir()] == ["code-"]
    again = geonb.ask("now as a notebook", after=written)
    assert jobs_in(again) == jobs and again["script_path"].suffix == ".ipynb"


@pytest.mark.slow
def test_a_request_tells_a_new_job_from_the_runs_that_it_follows(pair):
    both = geonb.ask("phase tensors of ./pair, then decimate it to 2 per decade")
    assert jobs_in(geonb.ask("script please", after=both)) == ["phase_analysis", "decimate"]
    planned = geonb.ask("write a script for a 1D inversion", after=both)
    assert jobs_in(planned) == ["decimate", "invert_1d"] and '["sites"]' in planned["code"]
    shutil.copytree(pair, "other")
    assert jobs_in(geonb.ask("a script for decimation of ./other", after=both)) == ["decimate"]
    assert jobs_in(geonb.ask("QC ./pair and give me a script for it")) == ["qc"]
    assert geonb.ask("a script to invert ./pair with 40 badgers").state == "question"


@pytest.mark.slow
def test_a_models_run_gets_its_script_through_the_tools(model_server, pair, rerun, drift):
    invert = call("run_workflow", workflow="invert_1d", settings={"layers": 6})
    model_server.script(invert, "Done.", call("run_workflow", workflow="code"), "Here it is.")
    result = geonb.ask("model these with few layers", pair, approve=True)
    written = geonb.ask("give me the script", pair, after=result)
    assert written.llm_interpretation == "Here it is." and "repeat_approval" in written["code"]
    assert written.to_record()["listing"]["text"] == written["code"]
    assert drift(result, rerun(written["script_path"])) == []
    assert len(model_server.requests) == 4


@pytest.mark.slow
def test_the_notebook_takes_parameters_and_replays(inverted, monkeypatch):
    written = geonb.run("code", inverted, form="notebook", output_dir="kept")
    path = written["script_path"]
    nbformat.validate(nbformat.read(path, 4))
    names = {"DATA", "OUTPUT", "LAYERS", "PERIOD_RANGE", "EDITS"}
    assert papermill.inspect_notebook(str(path)).keys() == names
    papermill.execute_notebook(path, path, {"OUTPUT": "out"}, cwd="kept", progress_bar=False)
    assert Path("kept/out/model.nc").is_file()
    command = [sys.executable, "-m", "geonb", "replay", path, "--json"]
    replayed = subprocess.run(command, capture_output=True, text=True)
    assert replayed.returncode == 0 and json.loads(replayed.stdout)["numbers"] > 100

    monkeypatch.chdir("kept")
    monkeypatch.setattr("IPython.get_ipython", lambda: "a kernel")
    with pytest.raises(ApprovalRequiredError, match="in the notebook's folder"):
        exec(written["code"].replace("LAYERS = 6", "LAYERS = 7"), {})

"""`geonb replay --update`."""

import json
import os
import shutil
from pathlib import Path
from unittest import mock

import nbformat
import numpy as np
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

import geonb
from geonb.cli import main
from geonb.notebook.revisions.changes import result_changes
from geonb.workflow.numbers import numbers_of
from geonb.workflow.record import MIME_TYPE

pytestmark = pytest.mark.usefixtures("blank_figures")
FROZEN = Path(__file__).parents[1] / "frozen/v1"
NOTEBOOK, REVISIONS = Path("job é.ipynb"), Path("geonb_runs/revisions")
INVERT = "geonb.invert('one.edi', layers=8, exclude_steps=['qc', 'report'])"


@pytest.fixture
def no_kernel(monkeypatch):
    """Cells are expressions here, evaluated in this process, which saves seconds a replay."""

    def execute(notebook, saved_as, cwd, env):
        problem = ""
        with mock.patch.dict(os.environ, env):
            for cell in (c for c in notebook.cells if "geonb_cell" in c.metadata):
                try:
                    cell.outputs = shown(eval(cell.source))
                except ZeroDivisionError as error:
                    problem = str(error)
        nbformat.write(notebook, saved_as)
        return notebook, problem

    monkeypatch.setattr("geonb.notebook.replay.execute", execute)


@pytest.fixture
def job(line):
    shutil.copy(min(line.glob("*.edi")), "one.edi")
    cells = [
        new_markdown_cell("# Site\n## Scope\nOne station."),
        new_markdown_cell("## Model"),
        new_code_cell(INVERT, outputs=shown(eval(INVERT).pending.approve())),
    ]
    nbformat.write(new_notebook(cells=cells, metadata={"mine": 1}), NOTEBOOK)


def shown(result):
    is_result = isinstance(result, geonb.AgentResult)
    return [new_output("display_data", result._repr_mimebundle_())] if is_result else []


def edit(change):
    notebook = nbformat.read(NOTEBOOK, 4)
    change(notebook.cells)
    nbformat.write(notebook, NOTEBOOK)


def update(*options):
    arguments = ["replay", str(NOTEBOOK), "--update", "--json", *options]
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    return done.exit_code, json.loads(done.stdout or "{}") | {"stderr": done.stderr}


def kept():
    files = [NOTEBOOK, *REVISIONS.rglob("*"), *Path("geonb_runs/runs").rglob("*")]
    return {path: path.read_bytes() for path in files if path.is_file()}


def replace_data():
    shutil.copy(max(Path("line").glob("*.edi")), "one.edi")


def approve_what_waits():
    (waiting,) = Path("geonb_runs/waiting").iterdir()
    assert CliRunner().invoke(main, ["approve", waiting.stem]).exit_code == 0


@pytest.mark.slow
def test_new_data_wait_for_approval_and_then_make_a_revision(job):
    cancelled = geonb.invert("one.edi", layers=9).pending.cancel()
    edit(lambda cells: cells.insert(0, new_code_cell("import geonb")))
    edit(lambda cells: cells.append(new_code_cell("skipped()", outputs=shown(cancelled))))
    replace_data()
    before = kept()
    code, told = update()
    assert (code, told["summary"], kept()) == (4, "Nothing was changed.", before)

    approve_what_waits()
    code, told = update("--note", "Station repeated", "--format", "md")
    assert (code, told["revision"], told["changes"]["inputs"]) == (0, 2, ["Changed data: one.edi."])
    assert (Path(told["kept"]) / NOTEBOOK).read_bytes() == before[NOTEBOOK]
    new, old = nbformat.read(NOTEBOOK, 4), nbformat.reads(before[NOTEBOOK].decode(), 4)
    assert (new.metadata, new.cells[-1]) == (old.metadata, old.cells[-1])
    assert b"replays/" not in NOTEBOOK.read_bytes()

    shutil.rmtree("geonb_runs/replays")
    run_dir = new.cells[3].outputs[0].data[MIME_TYPE]["run_dir"]
    assert geonb.open_run(run_dir).plan.source == [Path("one.edi").absolute()]
    assert geonb.workflow.verify_session(run_dir)["ok"]
    assert CliRunner().invoke(main, ["replay", str(NOTEBOOK)]).exit_code == 0


@pytest.mark.slow
def test_each_revision_says_what_changed_since_the_one_that_was_issued(job, no_kernel):
    original = NOTEBOOK.read_bytes()
    assert update("--format", "md")[1]["summary"] == "Wrote revision 1."
    assert (REVISIONS / "job_é-1/replaced.ipynb").read_bytes() == original
    first = kept()
    assert (update()[1]["outcome"], kept()) == ("Up to date", first)

    replace_data()
    result = eval(INVERT).pending.approve(error_floor=0.08)  # and the notebook is saved with it
    edit(lambda cells: cells[2].update(outputs=shown(result)))
    edit(lambda cells: cells.append(new_markdown_cell("## Advice\nDrill.")))
    changes = update("--note", "Station repeated")[1]["changes"]
    assert changes["inputs"] == [
        "Changed data: one.edi.",
        "The setting “error floor” was the default, and is now 0.08.",
    ]
    assert any(told.startswith("The model's resistivity") for told in changes["numbers"])
    assert "Advice: new." in changes["sections"]
    assert "Model › 1D MT inversion: one.edi › Decisions: text changed." in changes["sections"]
    assert not any(told.startswith("Scope") for told in changes["sections"])

    edit(lambda cells: cells[0].update(source="# Site\n## Scope\nA station."))
    edit(lambda cells: cells.pop())
    geonb.set_style(client="Sample Client")
    assert update()[1]["changes"] == {
        "inputs": [],
        "numbers": [],
        "sections": ["Scope: text changed.", "Advice: removed."],
        "presentation": ["The style of the report changed."],
    }
    report = (REVISIONS / "job_é-3/report.md").read_text()
    for told in ("First issue", "Station repeated", "Changed: 2 sections", "No computed number"):
        assert told in report
    assert all(path.read_bytes() == was for path, was in first.items() if path != NOTEBOOK)


def test_a_report_between_updates_is_a_draft_once_it_differs(job, no_kernel):
    def revision():
        CliRunner().invoke(main, ["report", str(NOTEBOOK), "r.md", "--overwrite"])
        return Path("r.md").read_text().partition("**Revision:** ")[2].splitlines()[0]

    update()
    assert revision() == "1"
    edit(lambda cells: cells.append(new_markdown_cell("More.")))
    assert revision() == "Draft, changed since revision 1"


@pytest.mark.parametrize(
    "source", ["1 / 0", "geonb.qc('gone.edi')", "NOTEBOOK.write_text(NOTEBOOK.read_text() + ' ')"]
)
def test_an_update_that_fails_or_meets_a_newer_notebook_changes_nothing(job, no_kernel, source):
    edit(lambda cells: cells.append(new_code_cell(source)))
    before = kept()
    before[NOTEBOOK] += b" " * ("write_text" in source)
    assert (update()[0], kept()) == (1, before)


def test_an_update_cut_off_before_its_last_step_is_finished_by_the_next(job, no_kernel):
    original = NOTEBOOK.read_bytes()
    update()
    renewed = NOTEBOOK.read_bytes()
    NOTEBOOK.write_bytes(original)
    assert (update()[1]["outcome"], NOTEBOOK.read_bytes()) == ("Up to date", renewed)


def test_a_change_of_the_model_is_measured_where_the_data_see():
    def record(resistivity, depth):
        model = {"resistivity": np.array(resistivity), "investigated": np.array([1, 1, 1, 0])}
        return {
            "title": "T", "source": "a", "digest": "d", "request": None, "cell": None, "steps": [],
            "inputs": {}, "settings": {}, "decisions": [], "tables": [], "status": "success",
            "key_numbers": [{"label": "Depth", "value": depth}],
            "numbers": numbers_of({"model": model}),
        }  # fmt: skip

    old, new = record([100.0, 10, 50, 1], "18 m"), record([101.0, 9, 51, 90], "20 m")
    assert result_changes([old], [new], 1e-4)["numbers"] == [
        "Depth: was 18 m, now 20 m.",
        "The model's resistivity within the depth of investigation changed by 2% typically "
        "(the median), and by 10% at most.",
    ]
    assert result_changes([old], [], 1e-4)["inputs"] == ["T: a is no longer part of the work."]


def test_the_frozen_revision_is_followed_by_the_next(no_kernel):
    shutil.copytree(FROZEN / "revisions", REVISIONS)
    nbformat.write(new_notebook(cells=[new_markdown_cell("# Site\n## Scope\nTwo.")]), "job.ipynb")
    told = json.loads(
        CliRunner().invoke(main, ["replay", "job.ipynb", "--update", "--json"]).stdout
    )
    assert (told["revision"], told["changes"]["sections"]) == (2, ["Scope: text changed."])
    assert "| sample | Sample issue |" in Path(told["reports"][0]).read_text()

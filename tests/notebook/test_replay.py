"""Notebooks run by real kernels."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner
from nbformat.v4 import new_code_cell, new_notebook, new_output

import geonb
from geonb.cli import main
from geonb.workflow.record import MIME_TYPE

pytestmark = pytest.mark.usefixtures("blank_figures")
# `python -m papermill`, which starts seconds sooner this way.
START = """import geonb.lazy, runpy
geonb.lazy.defer_iri_parsers()
runpy.run_module("papermill", run_name="__main__")"""
PAPERMILL = [sys.executable, "-c", START, "-k", "python3", "n.ipynb", "out.ipynb"]


@pytest.fixture
def station(line):
    return Path(shutil.copy(sorted(line.glob("*.edi"))[0], "one.edi"))


def save(*cells):
    """A notebook of (source, result) cells, as JupyterLab would have saved it."""
    made = [new_code_cell("%load_ext geonb")]
    for source, result in cells:
        shown = [] if result is None else [new_output("display_data", result._repr_mimebundle_())]
        made.append(new_code_cell(source, outputs=shown))
    kernel = {"name": "elsewhere", "display_name": "Another machine's", "language": "python"}
    nbformat.write(new_notebook(cells=made, metadata={"kernelspec": kernel}), "n {1}.ipynb")
    return Path("n {1}.ipynb")


def replay(notebook):
    done = CliRunner().invoke(main, ["replay", str(notebook), "--json"], catch_exceptions=False)
    return done.exit_code, json.loads(done.stdout)


def test_a_copy_replays_to_the_same_numbers_with_the_modification(station, tmp_path_factory):
    notebook = save(
        ("%invert one.edi", geonb.invert(station).pending.approve(error_floor=0.09)),
        ("%invert one.edi --layers 9", geonb.invert(station, layers=9).pending.cancel()),
        ("%%agent\nmake it so", geonb.ask("make it so")),
        ("import geonb\nunseen = geonb.qc('one.edi')", None),
    )
    geonb.qc(station)
    copy = shutil.copytree(".", tmp_path_factory.mktemp("other") / "copy é")
    station.unlink()
    code, found = replay(copy / notebook)
    assert (code, found["outcome"], found["results"]) == (0, "Reproduced", 2)
    assert found["numbers"] > 500 and found["largest_difference"] == 0
    assert found["notes"] == [
        "Cell 3 was saved as cancelled, and was skipped.",
        "Cell 4 was saved as asking back, and was skipped.",
    ]
    record = nbformat.read(found["notebook"], 4).cells[1].outputs[0].data[MIME_TYPE]
    assert not any(step["reused"] for step in record["steps"])
    page = Path(found["report"]).read_text()
    assert "error_floor = 0.09" in page and "Reproduced" in page
    assert not re.search(r"""(src=|href=|import\(|url\()["']?(https?:)?//""", page)
    assert (copy / notebook).read_bytes() == notebook.read_bytes()


@pytest.mark.slow
def test_drift_is_named_and_fails(station):
    inverted, checked = geonb.invert(station, approve=True), geonb.qc("line")
    inverted["rms"] *= 1.001
    inverted["model"].resistivity[3] *= 1.01
    notebook = save(("%invert one.edi", inverted), ("%qc line", checked))
    changed = sorted(Path("line").glob("*.edi"))[2]
    changed.write_bytes(changed.read_bytes() + b"\n")
    code, found = replay(notebook)
    assert (code, found["outcome"], len(found["drift"])) == (1, "Drift", 3)
    assert re.match(
        r"Cell 2 \(1D MT inversion\): model.resistivity: 1 of .* number 4", found["drift"][0]
    )
    assert ": rms was" in found["drift"][1] and f"input {changed.name} changed" in found["drift"][2]


@pytest.mark.slow
def test_a_result_that_waits_in_python_fails_the_replay_until_it_is_approved(station):
    notebook = save(("import geonb\nresult = geonb.invert('one.edi')", None))
    code, found = replay(notebook)
    command = re.search(r"`geonb (approve \w+)`", found["waiting"][0])[1]
    assert code == 4 and CliRunner().invoke(main, command).exit_code == 0
    assert geonb.invert(station).pending is None


@pytest.mark.slow
def test_a_result_that_no_cell_shows_is_compared_with_its_own_job(station):
    code = "import geonb\nfor skip in ([], ['report']): geonb.qc('line', exclude_steps=skip);"
    for path in sorted(Path("line").glob("*.edi"))[2:]:
        path.unlink()
    exec(code)
    Path("line/SYN02.edi").unlink()
    status, found = replay(save((code, None)))
    assert (status, found["results"]) == (1, 2) and "SYN02.edi is gone" in found["drift"][0]


@pytest.mark.slow
def test_a_cell_that_fails_is_named(station):
    code, found = replay(save(("%qc nowhere", None)))
    assert code == 1 and re.match("Cell 2 failed.*no file or folder", found["errors"][0])


@pytest.mark.slow
def test_papermill_refuses_without_approval_and_after_one_changed_byte(station):
    def papermill():
        return subprocess.run(PAPERMILL, capture_output=True, text=True)

    save(("%invert one.edi", None)).rename("n.ipynb")
    refused = papermill()
    assert refused.returncode == 1
    command = re.search(r"`geonb (approve \w+)`", refused.stderr)[1]
    assert CliRunner().invoke(main, command).exit_code == 0 and papermill().returncode == 0
    station.write_bytes(station.read_bytes()[:-1] + b" ")
    refused = papermill()
    assert refused.returncode == 1 and "one.edi changed" in refused.stderr
    assert "geonb approve" in refused.stderr


@pytest.mark.slow
def test_a_killed_kernel_resumes_without_repeating_a_finished_step(station):
    kill = (
        "import os, geonb.agents.mt.inversion as m\n"
        "if not os.path.exists('killed'):\n"
        "    m.invert_soundings = lambda *a, **k: (open('killed', 'w').close(), os._exit(9))"
    )
    save((kill, None), ("%invert one.edi --approve", None)).rename("n.ipynb")
    codes = [subprocess.run(PAPERMILL, capture_output=True).returncode for _ in range(2)]
    assert codes[0] != 0 and codes[1] == 0
    (journal,) = Path("geonb_runs/runs").glob("*/journal.jsonl")
    log = geonb.workflow.ProvenanceLog(journal)
    started = [
        event["step"] for event in log.read_events() if event["event_kind"] == "step_started"
    ]
    assert started == ["load", "qc", "invert", "invert", "report"] and log.verify() == []


@pytest.mark.slow
def test_a_panel_request_that_came_to_nothing_is_skipped_and_any_other_fails(station):
    path = save(
        ("%%agent\nQC of ./gone", geonb.qc("gone")),
        ("%%agent\ninvert ./one.edi", None),
        ("%qc one.edi", geonb.qc(station)),
    )
    code, found = replay(path)
    assert code == 1 and found["errors"][0].startswith("Cell 2 failed")
    notebook = nbformat.read(path, 4)
    mark = json.loads((Path(__file__).parents[1] / "frozen/v1/panel/message.json").read_bytes())
    notebook.cells[1].metadata["geonb"] = mark | {"unanswered": None}
    notebook.cells[2].metadata["geonb"] = mark
    nbformat.write(notebook, path)
    code, found = replay(path)
    assert (code, found["results"]) == (0, 1)
    assert found["notes"] == [
        "Cell 2 was saved as a failed request, and was skipped.",
        "Cell 3 was saved as a request with no reply, and was skipped.",
    ]

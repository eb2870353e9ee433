"""The tutorials' stored outputs. `python docs/make_tutorial.py` renews them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from geonb.workflow.numbers import compare_numbers
from geonb.workflow.record import MIME_TYPE

SHELF = Path(__file__).parents[2] / "notebooks"
STALE = "The tutorial's outputs are out of date. Run: python docs/make_tutorial.py"


@pytest.fixture(params=["mt_1d", "mt_2d", "neural", "ert", "refraction", "boreholes", "site"])
def name(request):
    return request.param


@pytest.fixture
def stored(name):
    return nbformat.read(SHELF / f"{name}.ipynb", as_version=4)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def cards(notebook):
    return [output.data for output in outputs(notebook) if MIME_TYPE in output.get("data", ())]


@pytest.mark.parametrize(
    ("name", "options", "verdict", "count"),
    [
        ("mt_1d", [], "12 of 12 stations fit", 3),
        pytest.param(
            "mt_2d",
            ["--tutorial", "mt_2d"],
            "RMS 0.99 on a strike of 30°",
            2,
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "neural", ["--tutorial", "neural"], "8 of 8 stations fit", 2, marks=pytest.mark.slow
        ),
        pytest.param("ert", ["--tutorial", "ert"], "Fitted 3 of 3", 4, marks=pytest.mark.slow),
        pytest.param(
            "refraction", ["--tutorial", "refraction"], "trigger shift", 2, marks=pytest.mark.slow
        ),
        pytest.param(
            "boreholes", ["--tutorial", "boreholes"], "Cancelled by", 2, marks=pytest.mark.slow
        ),
        pytest.param("site", ["--tutorial", "site"], "Required: the", 9, marks=pytest.mark.slow),
    ],
)
def test_the_demo_reports_the_numbers_that_are_stored(stored, name, options, verdict, count):
    command, env = [sys.executable, "-m", "geonb"], None
    # An install with nothing else on PATH, and without extras, such as the one that reads shots.
    if (user := os.environ.get("USER_PYTHON")) and name not in ("refraction", "neural"):
        command, env = ["geonb"], os.environ | {"PATH": str(Path(user).parent)}
    done = subprocess.run([*command, "demo", *options], capture_output=True, text=True, env=env)
    assert done.returncode == 0, done.stderr
    page = Path(done.stdout.splitlines()[-1]).read_text(encoding="utf-8")
    assert verdict in page and "Approved in advance" in page and "synthetic" in page

    fresh = nbformat.read(f"geonb_demo/{name}.ipynb", as_version=4)
    assert len(cards(fresh)) == len(cards(stored)) == count, STALE
    for before, after in zip(cards(stored), cards(fresh), strict=True):
        old, new = before[MIME_TYPE], after[MIME_TYPE]
        assert new["steps"] != old["steps"], "the demo must not pass on the stored outputs"
        comparison = compare_numbers(old["numbers"], new["numbers"])
        assert comparison.drift == [], STALE
        if old["status"] == "failed":  # a blocked run has no model, and its data are checksums
            assert "boreholes.checksum.intervals" in old["numbers"].keys() & new["numbers"].keys()
        else:
            assert comparison.compared > 100
        for key in ("digest", "status", "summary", "key_numbers"):
            assert old[key] == new[key], STALE


def test_it_shows_finished_cards_and_the_section_before_it_is_run(stored, name):
    code = [cell for cell in stored.cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code)
    assert all(cell.outputs for cell in code[1:] if ".save(" not in cell.source)
    assert {card[MIME_TYPE]["state"] for card in cards(stored)} == {"finished"}
    inversion, *_ = [card for card in cards(stored) if card[MIME_TYPE]["decisions"]]
    section = inversion[MIME_TYPE]["figures"][0]
    unfolded = inversion["text/html"].partition("<details")[0]
    assert section["name"] == "section" and section["title"] in unfolded
    assert "data:image/png" in unfolded
    assert (SHELF / f"{name}.ipynb").stat().st_size < 500_000 * max(len(cards(stored)), 3)


def test_it_holds_nothing_of_the_machine_that_ran_it(stored):
    text = re.sub(r"[A-Za-z0-9+/=]{200,}|\"float32\": \"[^\"]*\"", "", json.dumps(stored))
    assert re.findall(r"(?<![\w.:/<])/[\w.-]+/[\w.-]+|\b[A-Z]:\\\\\w+", text) == []
    assert "papermill" not in [key for part in [stored, *stored.cells] for key in part.metadata]
    assert "jupyter.widget" not in text and "geonb-file" not in text
    deciders = {d["by"] for card in cards(stored) for d in card[MIME_TYPE]["decisions"]}
    assert deciders == {"geonb tutorial"}

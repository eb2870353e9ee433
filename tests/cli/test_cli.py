import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from geonb.cli import main

pytestmark = pytest.mark.usefixtures("blank_figures")


def geonb(command):
    return CliRunner().invoke(main, command, catch_exceptions=False)


def waiting_digest():
    done = geonb("invert line --json")
    assert done.exit_code == 4 and "geonb approve" in done.stderr
    return json.loads(done.stdout)["pending"]["short_digest"]


@pytest.mark.parametrize(
    ("command", "code", "told"),
    [
        ("qc line", 0, "Checked 5 stations"),
        ("run invert_1d line --approve --period-range 0.01 10", 0, "5 of 5 stations fit"),
        ("invert line --approve --target-rms 0.01", 3, "cannot be fitted"),
        ("invert line", 4, "To go ahead: geonb approve"),
        ("qc nowhere", 1, "no file or folder"),
        ("invert line --error-floor 5", 2, "0.05, or 5%"),
        ("invert line --eror-floor 0.1", 2, "--error-floor"),
        ("run qc line --layers 20", 2, "no setting 'layers'"),
        ("ask 'check the quality of ./line'", 0, "Checked 5 stations"),
        ("ask 'invert ./line --approve'", 4, "Not used from the request"),
        ("ask 'make it so'", 3, "[Question]"),
        ("preview 'invert ./line, 1 to 100 Hz'", 0, "period_range = [0.01, 1]"),
        ("approve", 0, "Nothing waits"),
        ("approve ../../x", 1, "No decision matches"),
        ("replay line/../line", 2, "directory"),
        ("invert --help", 0, "--error-floor"),
    ],
)
def test_exit_codes(line, command, code, told):
    done = geonb(command)
    assert (done.exit_code, told in done.output) == (code, True), done.output


def test_approve_lists_then_records_and_the_run_goes_ahead(line):
    digest = waiting_digest()
    assert f"geonb approve {digest}" in geonb("approve").output
    assert geonb(f"approve {digest} --error-floor 200%").exit_code == 2
    assert "error floor of 8%" in geonb(f"approve {digest} --error-floor 8%").output
    assert not list(Path("geonb_runs").rglob("model.nc")) and "Nothing" in geonb("approve").output
    (decision,) = json.loads(geonb("invert line --json").stdout)["decisions"]
    assert (decision["surface"], decision["modifications"]) == (
        "command line",
        {"error_floor": 0.08},
    )
    assert [run["status"] for run in json.loads(geonb("list --json").stdout)["runs"]] == ["success"]


def test_a_withdrawn_approval_asks_again_and_its_run_is_kept(line):
    digest = waiting_digest()
    geonb(f"approve {digest}")
    geonb("invert line")
    assert geonb(f"cancel {digest}").exit_code == 0 and waiting_digest() == digest
    geonb(f"approve {digest} --max-iterations 50")
    assert geonb("invert line").exit_code == 0
    assert len(list(Path("geonb_runs/runs").glob("*/model.nc"))) == 2


def test_what_waits_can_be_cancelled_but_not_approved_once_its_data_have_gone(line):
    digest = waiting_digest()
    shutil.rmtree(line)
    assert geonb(f"approve {digest}").exit_code == 1
    assert geonb(f"cancel {digest}").exit_code == 0 and "Nothing" in geonb("approve").output


def test_a_file_that_is_no_notebook_is_named():
    Path("n.ipynb").write_text("[1]")
    assert "n.ipynb: this is not a Jupyter notebook" in geonb("replay n.ipynb").output


def test_the_agents_package_runs_the_same_command():
    command = [sys.executable, "-m", "geonb.agents", "list"]
    assert "invert_1d" in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_the_proposed_table_can_be_changed_in_place_and_approved(line):
    digest = waiting_digest()
    (table,) = Path("geonb_runs/runs").glob("*/proposal/edits.csv")
    table.write_text(table.read_text() + "reject,SYN02\n")
    assert "Invert 4 stations" in geonb(["approve", digest, "--edits", str(table)]).output
    assert "reject,SYN02" in table.read_text()

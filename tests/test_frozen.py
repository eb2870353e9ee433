"""What each format version stored must open in every later release. Never remake the samples."""

import json
import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr
from click.testing import CliRunner

import geonb
from geonb.agents.questioning.feature import FeatureTestAgent
from geonb.cli import main
from geonb.earth.edits import read_edits
from geonb.files.digests import digest_file
from geonb.files.documents import VERSIONS, read_document
from geonb.workflow import ProvenanceLog, verify_session
from geonb.workflow.audit.sections import audit_section
from geonb.workflow.conversation import Conversation
from geonb.workflow.numbers import compare_numbers
from geonb.workflow.record import MIME_TYPE
from geonb.workflow.registry import catalogues
from geonb.workflow.store import load_value

FROZEN = Path(__file__).with_name("frozen")
REQUEST = "invert ./line, periods below 1 s, no report"
pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.fixture
def saved():
    """The record in the sample notebook, with its data and workspace in the working folder."""
    shutil.copytree(FROZEN / "v1", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    return json.loads(Path("job.ipynb").read_bytes())["cells"][1]["outputs"][0]["data"][MIME_TYPE]


def test_every_format_version_has_a_sample():
    documents = [json.loads(path.read_bytes()) for path in FROZEN.rglob("*.json")]
    assert {(each["format"], each["version"]) for each in documents} == {
        (f"geonb.{kind}", n) for kind, latest in VERSIONS.items() for n in range(1, latest + 1)
    }


def test_a_run_opens_whole(saved):
    shutil.rmtree("line")
    result = geonb.open_run(saved["run_dir"])
    assert compare_numbers(saved["numbers"], result.to_record()["numbers"], 0).drift == []
    assert (result.summary, result.plan.request) == (saved["summary"], REQUEST)
    assert result["sites"].names == ["SYN01", "SYN02"] and "sample" in result._repr_html_()
    assert all(figure.draw().axes for figure in result.figures.values())
    assert read_edits(result.run_dir / "edits.csv") == result["edits"]
    with xr.open_dataset(result.run_dir / "model.nc") as model:
        assert model.resistivity.equals(result["model"].to_xarray().resistivity)
    head = json.loads((result.run_dir / "record.json").read_bytes())["journal_head"]
    assert ProvenanceLog(result.run_dir / "journal.jsonl").verify(head) == []


def test_an_approval_and_a_request_still_give_the_saved_numbers(saved, monkeypatch):
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    monkeypatch.setattr("geonb.agents.readings.read_request", None)
    result = geonb.ask(REQUEST)
    assert result.decisions[0]["modifications"]["error_floor"] == 0.08
    assert compare_numbers(saved["numbers"], result.to_record()["numbers"]).drift == []


def test_a_decision_on_data_in_memory_still_waits_under_its_digest(saved):
    (waiting,) = Path("workspace/waiting").iterdir()
    assert CliRunner().invoke(main, ["approve", waiting.stem]).exit_code == 0
    assert geonb.invert(geonb.read("line/SYN02.edi"), exclude_steps=["qc"]).status == "success"


def test_every_stored_type_and_plot_has_a_sample():
    found = set()

    def note(node):
        found.add(node["of"] if node.get("is") == "plot" else str(node.get("name")))
        return node

    for arrays in FROZEN.rglob("*.npz"):
        json.loads(arrays.with_suffix(".json").read_bytes(), object_hook=note)
    assert {name for each in catalogues() for name in each.stored} - found == set()


def test_a_compared_2d_run_opens_and_its_approval_gives_the_same_numbers(monkeypatch):
    shutil.copytree(FROZEN / "v1/mt_2d", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    (folder,) = Path("workspace/runs").iterdir()
    saved = geonb.open_run(folder)
    assert saved["comparison"]["settings"].tolist() == ["smoothing 3", "smoothing 30"]
    assert all(figure.draw().axes for figure in saved.figures.values())

    shutil.rmtree(folder)
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    settings = {"cell_size": 400, "max_iterations": 2, "smoothing": [3, 30]}
    again = geonb.run("full", "line", exclude_steps=["qc", "report"], **settings)
    assert compare_numbers(saved.to_record()["numbers"], again.to_record()["numbers"]).drift == []


def test_the_2d_network_still_gives_its_section():
    saved = load_value(FROZEN / "v1/neural_2d/values.json")
    settings = {"network": "mt2d-profile", "refine": False, "cell_size": 400}
    again = geonb.agents.Inv2DAgent().execute({"path": FROZEN / "v1/mt_2d/line"} | settings)
    assert again["network_rms"] == pytest.approx(saved["network_rms"])
    assert again["model"].resistivity == pytest.approx(saved["network_model"].resistivity)


def test_the_products_of_the_other_mt_workflows_open():
    values = load_value(FROZEN / "v1/mt_2d/values.json")
    assert "<title>Sample" in values.pop("report").html
    figures = list(values.pop("proposal").values())
    figures += [figure for each in values.values() for figure in each["figures"].values()]
    assert len(figures) >= 9 and all(figure.draw().axes for figure in figures)


def test_a_quasi_3d_volume_opens_and_its_approval_gives_the_same_numbers(monkeypatch):
    shutil.copytree(FROZEN / "v1/quasi3d", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    values = load_value(Path("values.json"))
    assert values["model"].sample(depth=500, station="SYN05") == pytest.approx(16.6, abs=0.1)
    assert len(values["figures"]) == 6 and all(figure.draw().axes for figure in values["figures"])
    values["model"].save("start.rho")

    monkeypatch.setenv("GEONB_REPLAY", "replay")
    settings = {"start": "half-space", "layers": 8, "max_depth": 4000}
    again = geonb.run("invert_3d", "area", exclude_steps=["qc", "report"], **settings)
    assert again.decisions[0]["modifications"] == {"error_floor": 0.08}
    assert compare_numbers(values["numbers"], again.to_record()["numbers"]).drift == []


def test_an_ert_series_opens_and_its_approval_gives_the_same_numbers(monkeypatch):
    shutil.copytree(FROZEN / "v1/ert", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    (folder,) = Path("workspace/runs").iterdir()
    saved, values = geonb.open_run(folder), load_value(Path("values.json"))
    assert list(saved["changes"]) == ["2024-04-01", "2024-05-01"] and len(values["survey"]) == 44
    figures = [*saved.figures.values(), *saved.figures["changes"].frames, values["setup"]]
    assert all(figure.draw().axes for figure in [*figures, *values["figures"].values()])

    shutil.rmtree(folder)
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    settings = {"max_iterations": 3, "temperatures": [8, 9, 12]}
    again = geonb.run("ert_timelapse", "series", exclude_steps=["report"], **settings)
    assert again.decisions[0]["modifications"] == {"exclude_electrodes": ["10"]}
    assert compare_numbers(saved.to_record()["numbers"], again.to_record()["numbers"]).drift == []


def test_geological_models_open_and_an_approval_gives_the_same_numbers(monkeypatch):
    shutil.copytree(FROZEN / "v1/boreholes", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    (folder,) = Path("workspace/runs").iterdir()
    saved, values = geonb.open_run(folder), load_value(Path("values.json"))
    assert saved["model"].log_at(0, 0)["base_elevation"][:2].tolist() == pytest.approx([40, 36])
    assert all(figure.draw().axes for figure in [*saved.figures.values(), values["extent"]])
    for engine, model in values["models"].items():
        bases = model.log_at(45, 60)["base_elevation"].to_numpy()
        assert bases == pytest.approx(values["bases"][engine], nan_ok=True)

    shutil.rmtree(folder)
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    settings = {"method": "stacked", "resolution": 6, "realisations": 3, "picking_error": 0.1}
    again = geonb.run("borehole_model", "site", exclude_steps=["report"], **settings)
    assert again.decisions[0]["modifications"] == {"exclude_holes": ["H7"]}
    assert compare_numbers(saved.to_record()["numbers"], again.to_record()["numbers"]).drift == []


def test_a_refraction_run_opens_and_its_approval_gives_the_same_numbers(monkeypatch):
    shutil.copytree(FROZEN / "v1/seismic", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    (folder,) = Path("workspace/runs").iterdir()
    saved, values = geonb.open_run(folder), load_value(Path("values.json"))
    assert saved["model"].sample(26, 1) < 1000 < saved["model"].sample(26, 7)
    assert all(figure.draw().axes for figure in [*saved.figures.values(), values["setup"]])

    shutil.rmtree(folder)
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    again = geonb.run("refraction", "shots", interface_velocity=1000, exclude_steps=["report"])
    assert again.decisions[0]["modifications"] == {"absolute_error": 0.001}
    assert compare_numbers(saved.to_record()["numbers"], again.to_record()["numbers"]).drift == []


def test_a_marked_section_and_a_ranking_of_holes_open():
    values = load_value(FROZEN / "v1/site/values.json")
    assert all(figure.draw().axes for figure in values["figures"])
    kinds = {mark.kind for mark in values["figures"][0].inputs["model"].marks}
    assert kinds == {"borehole", "refractor", "horizon", "fault", "hole"}
    values["drawing"].save("drawing.geojson")
    assert len(json.loads(Path("drawing.geojson").read_bytes())["features"]) == 3


@pytest.mark.parametrize("method", ["ert", "refraction", "mt"])
def test_a_kept_problem_is_solved_again_to_the_same_numbers(method):
    saved = load_value(FROZEN / "v1/feature/values.json")[method]
    again = FeatureTestAgent().execute({n: saved[n] for n in ("result", "distance", "depth")})
    assert again["chi2_before"] == pytest.approx(saved["result"]["model"].rms ** 2)
    assert again["chi2_after"] == pytest.approx(saved["chi2_after"], 1e-4)
    assert again["contrasts"]["ratio"].to_numpy() == pytest.approx(saved["ratio"], 1e-4)
    assert all(figure.draw().axes for figure in saved.get("figures", {}).values())


def test_a_joint_inversion_opens_and_its_approval_gives_the_same_numbers(monkeypatch):
    shutil.copytree(FROZEN / "v1/joint", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    (folder,) = Path("workspace/runs").iterdir()
    saved = geonb.open_run(folder)
    assert saved["shifts"]["factor"].tolist() == pytest.approx([2.6, 1.7], rel=0.15)
    assert all(figure.draw().axes for figure in saved.figures.values())

    shutil.rmtree(folder)
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    again = geonb.invert("site", dc=pd.read_csv("site/ves.csv"), exclude_steps=["qc", "report"])
    assert again.decisions[0]["modifications"] == {"dc_floor": 0.04}
    assert compare_numbers(saved.to_record()["numbers"], again.to_record()["numbers"]).drift == []


def test_a_users_network_opens_and_its_approval_gives_the_same_numbers(monkeypatch):
    shutil.copytree(FROZEN / "v1/neural", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    (folder,) = Path("workspace/runs").iterdir()
    saved = geonb.open_run(folder)
    assert all(saved.figures[key].draw().axes for key in ("network", "intervals"))

    shutil.rmtree(folder)
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    settings = {"network": "sample", "realisations": 3, "layers": 12}
    again = geonb.run("ensemble", "line", exclude_steps=["report"], **settings)
    assert again.decisions[0]["modifications"] == {"error_floor": 0.1}
    assert compare_numbers(saved.to_record()["numbers"], again.to_record()["numbers"]).drift == []


def test_a_models_stored_reply_is_given_without_the_model():
    shutil.copytree(FROZEN / "v1/conversation", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    reply = Conversation("say nothing", None, None).chat([])
    assert (reply.content, reply.model) == ("Nothing is asked of the data.", "anthropic/sample")


def test_a_session_opens_with_its_run_and_its_script_is_still_approved():
    shutil.copytree(FROZEN / "v1/assistant", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    loop = geonb.assistant.create_agent()
    loop.load_session("sample")
    assert [item.description for item in loop.state.todos] == ["Multiply"]
    assert loop.desk.result("result1").llm_interpretation == "It printed 42."
    again = loop.tools.execute("propose_script", script="print(6 * 7)", purpose="").output
    assert again["printed"] == "42\n"


def test_equivalent_models_open_and_still_answer():
    values = load_value(FROZEN / "v1/equivalents/values.json")
    asked = {"below": 150, "distance": 3, "depth": 1}
    assert values["ensemble"].probability(**asked) == values["probability"]
    assert len(values["figures"]) == 4 and all(each.draw().axes for each in values["figures"])


def test_a_folders_run_opens_and_its_approval_gives_the_same_numbers(monkeypatch):
    shutil.copytree(FROZEN / "v1/folder", ".", dirs_exist_ok=True)
    geonb.AGENT_CONFIG.workspace = "workspace"
    (folder,) = Path("workspace/runs").iterdir()
    saved = geonb.open_run(folder)
    assert saved["results"][0].plan.settings == {"ignore_files": ["levels.csv"]}

    shutil.rmtree(folder)
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    again = geonb.run("classify", "site", run_surveys=True, exclude_steps=["report"])
    assert list(again["roles"]["role"]) == ["ignore", "ert"]
    assert compare_numbers(saved.to_record()["numbers"], again.to_record()["numbers"]).drift == []


def test_a_bundle_verifies_and_its_approval_gives_the_same_numbers(monkeypatch):
    sample = FROZEN / "v1/handover"
    fingerprint = digest_file(sample / "bundle.json")
    assert verify_session(sample / "sample.zip", fingerprint=fingerprint)["summary_issues"] == []
    shutil.unpack_archive(sample / "sample.zip", ".")
    monkeypatch.chdir("project")
    (folder,) = Path("geonb_runs/runs").iterdir()
    saved = geonb.open_run(folder)
    audit = read_document(saved.files["processing_audit.json"], "audit")
    assert "error_floor = 0.08" in str(audit_section(audit))

    monkeypatch.setenv("GEONB_REPLAY", "replay")
    again = geonb.invert("elsewhere/1/SYN01.edi", layers=8, exclude_steps=["qc", "report"])
    assert compare_numbers(saved.to_record()["numbers"], again.to_record()["numbers"]).drift == []
    assert audit.keys() <= read_document(again.files["processing_audit.json"], "audit").keys()


def test_a_script_that_was_kept_still_fits_its_seal(blank_figures, caplog):
    shutil.copytree(FROZEN / "v1/scripts", ".", dirs_exist_ok=True)
    result = runpy.run_path("sample.py")["result"]
    (approval,) = load_value(Path("values.json"))["recipe"].jobs[0].approvals
    assert result.decisions[0]["modifications"] == approval["changes"] == {"error_floor": 0.08}
    assert result.state == "finished" and caplog.text == ""

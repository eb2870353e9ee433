"""The processing agents as people call them: alone, chained, by name and in words."""

import re
import runpy
import sys
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import geonb
from geonb.agents import (
    AGENT_CONFIG,
    AgentCoordinator,
    ContextInputAgent,
    DataQCAgent,
    MTLoaderAgent,
    PhaseAnalysisAgent,
    ReportAgent,
    StaticShiftAgent,
    TensorRotationAgent,
    WorkflowOrchestratorAgent,
)
from geonb.mt.rotation import rotate_site
from geonb.workflow.numbers import compare_numbers

WORKFLOWS = ["static_shift", "phase_analysis", "rotate", "tipper", "decimate", "denoise"]
SURVEYS = ["willy_L18PLT", "kap03", "tongkeng_csamt", "dafang_stratagem", "pb_line"]


@pytest.fixture
def sites(survey_2d, shifted):
    sites = shifted(survey_2d(noise=0.02), {"S3": (3, 1)})[1:6]
    sites[1].z[6, 0, 1] *= 3
    return sites


@pytest.mark.usefixtures("blank_figures")
@pytest.mark.parametrize("workflow", [*WORKFLOWS, "export_edi"])
def test_a_run_reopens_and_its_survey_goes_on(sites, workflow):
    result = geonb.run(workflow, sites)
    assert result.status == "success" and not any("unstored" in step for step in result["steps"])
    stored = geonb.open_run(result.run_dir)
    numbers = compare_numbers(*(each.to_record()["numbers"] for each in (result, stored)))
    assert numbers.compared and not numbers.drift
    assert stored.figures.keys() == result.figures.keys()
    taken = geonb.run("export_edi" if workflow == "decimate" else "decimate", stored)
    wanted = sites if workflow in ("phase_analysis", "tipper") else result["sites"]
    assert taken["step_results"]["load"]["sites"].fingerprints() == wanted.fingerprints()


@pytest.mark.parametrize("workflow", ["static_shift", "phase_analysis", "tipper", "denoise"])
def test_the_figures_draw(sites, workflow):
    step = geonb.workflow.registry.get_workflow(workflow).steps[-2]
    figures = step.agent_class()().execute({"sites": sites[:3]}).figures
    assert len(figures) >= 2
    for figure in figures.values():
        assert any(ax.has_data() for ax in figure.draw().axes)


@pytest.mark.usefixtures("blank_figures")
def test_static_shift_can_be_skipped_and_changes_no_tensor(sites):
    with_it = geonb.run("phase_analysis", sites, period_range=(0.01, 10))
    without = geonb.ask("phase tensors, 0.01 to 10 s, no static shift", source=sites)
    assert [step["name"] for step in without["steps"]] == ["load", "qc", "phase_analysis", "report"]
    assert with_it["steps"][3]["consumed"]["sites"] == "static_shift.sites"
    first, second = (r["phase_tensors"].select_dtypes("number") for r in (with_it, without))
    assert_allclose(first, second, atol=1e-8)
    assert_allclose(first["period"].agg(["min", "max"]), [0.01, 10])


@pytest.mark.usefixtures("blank_figures")
def test_a_reversed_dipole_is_corrected_before_a_turn_or_named(survey_2d):
    sound, faulty = survey_2d(0.0), survey_2d(0.0)
    faulty["S4"].z[:, 0] *= -1
    careless = geonb.run("rotate", faulty, azimuth=30)
    assert careless.status == "needs_review"
    assert any("corrections at S4" in warning for warning in careless.warnings)
    careful = geonb.run("rotate", faulty, azimuth=30, edits=geonb.qc(faulty)["edits"])
    assert not any("corrections at" in warning for warning in careful.warnings)
    assert_allclose(careful["sites"]["S4"].z, rotate_site(sound["S4"], 30).z, atol=1e-12)


def test_a_turn_from_another_frame_than_north_is_remarked(sites):
    first = TensorRotationAgent().execute({"sites": sites, "azimuth": 20})
    second = TensorRotationAgent().execute({"sites": first["sites"], "azimuth": 30})
    assert not first.warnings and "not by 30°" in second.warnings[0]


def test_an_unreadable_file_is_not_passed_over_in_silence(line):
    (line / "cut.edi").write_text((line / "SYN01.edi").read_text()[:1500])
    result = StaticShiftAgent().execute({"path": line})
    assert result.status == "needs_review" and "cut.edi" in result.warnings[-1]


@pytest.mark.usefixtures("blank_figures")
def test_agents_called_directly(line):
    load = MTLoaderAgent().execute({"path": "line"})
    assert DataQCAgent().execute({"sites": load["sites"], "output_dir": "outputs/qc"})
    result = PhaseAnalysisAgent().execute({"path": "line", "output_dir": "outputs/phase"})
    assert (result.status, result.llm_interpretation, result.cost_estimate_usd) == (
        "success",
        None,
        0,
    )
    assert Path("outputs/phase/tables/phase_tensors.csv").is_file()


@pytest.mark.usefixtures("blank_figures")
def test_a_chain_built_by_hand(line):
    chain = AgentCoordinator("static_shift_report", checkpoint_dir="out/checkpoints")
    chain.add_step("load", MTLoaderAgent())
    chain.add_step(
        "qc",
        DataQCAgent(),
        input_fn=lambda r: {"sites": r["load"]["sites"], "output_dir": "out/qc"},
    )
    chain.add_step(
        "static_shift",
        StaticShiftAgent(),
        input_fn=lambda r: {
            "sites": r["load"]["sites"],
            "qc_table": r["qc"].get("qc_table"),
            "output_dir": "out/static_shift",
        },
    )
    chain.add_step(
        "report",
        ReportAgent(),
        input_fn=lambda r: {"workflow_results": r, "output_dir": "out/report"},
        required=False,
    )
    result = chain.execute({"path": "line", "output_dir": "out"})
    assert result and result["steps"][2]["consumed"]["qc_table"] == "qc.qc_table"
    assert "stays unresolved" in Path("out/report/report.html").read_text("utf-8")


@pytest.mark.usefixtures("blank_figures")
def test_requests_in_words(line):
    request = "Run phase tensor analysis on /data/EDIs, period 0.001 to 10 s, save to /out/phase"
    job = {
        "request": "Run phase tensor and strike analysis",
        "data_path": "line",
        "output_dir": "o",
    }
    with AGENT_CONFIG.offline():
        config = ContextInputAgent().execute({"request": request})["config"]
        preview = WorkflowOrchestratorAgent().execute(job | {"dry_run": True})
        result = WorkflowOrchestratorAgent().execute(job)
    assert (config["workflow"], config["period_range"]) == ("phase_analysis", [0.001, 10.0])
    assert preview["workflow_type"] == "phase_analysis"
    names = [step["name"] for step in preview["steps"]]
    assert names == ["load", "qc", "static_shift", "phase_analysis", "report"]
    assert result and Path("o/figures/tensor_section.png").is_file()


def test_the_command_line_previews_a_request(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["geonb", "preview", "Load /data/north EDIs, QC, PT analysis"])
    with pytest.raises(SystemExit, match="0"):
        runpy.run_module("geonb.agents", run_name="__main__")
    steps = re.findall(r"\d\. (\w+):", capsys.readouterr().out)
    assert steps == ["load", "qc", "static_shift", "phase_analysis", "report"]


@pytest.mark.usefixtures("blank_figures")
def test_the_manual_page_runs(line):
    page = (Path(__file__).parents[3] / "docs/mt-processing.md").read_text("utf-8")
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec("".join(b for b in blocks if "mtpy" not in b).replace("data/line3", "line"), {})
    assert geonb.read("deliver").names == geonb.read("line").names


@pytest.mark.slow
@pytest.mark.usefixtures("blank_figures")
@pytest.mark.parametrize(
    "path", [*(f"profiles/{s}" for s in SURVEYS), "zonge/K1.AVG", "zonge/K2.AVG"]
)
def test_field_surveys_get_an_answer_or_a_reason(field_data, path):
    sites = geonb.read(field_data / "mt" / path)
    is_scalar = "csamt" in path or "zonge" in path
    for workflow in WORKFLOWS:
        step = geonb.workflow.registry.get_workflow(workflow).steps[-2]
        result = step.agent_class()().execute({"sites": sites})
        declined = {"rotate": is_scalar, "tipper": "kap03" not in path}.get(workflow, False)
        assert bool(result) != declined, (workflow, result.summary)
        assert result or isinstance(result.exception, geonb.GeonbError)
        if workflow == "phase_analysis":
            assert (result["strike"] is None) == is_scalar

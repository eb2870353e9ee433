"""The writers, called in each way that agents can be: alone, in a chain, and by request."""

from pathlib import Path

import pytest

import geonb
from geonb.agents import (
    AGENT_CONFIG,
    AgentCoordinator,
    DataQCAgent,
    InversionPrepAgent,
    Mare2DEMAgent,
    ModEmAgent,
    MTLoaderAgent,
    Occam2DAgent,
    ReportAgent,
    StaticShiftAgent,
    WorkflowOrchestratorAgent,
)
from geonb.mt.programs.reading import read_results

pytestmark = pytest.mark.usefixtures("blank_figures")


@pytest.mark.parametrize(
    ("agent", "program"),
    [
        (InversionPrepAgent, "Occam2D"),
        (Occam2DAgent, "Occam2D"),
        (ModEmAgent, "ModEM"),
        (Mare2DEMAgent, "MARE2DEM"),
    ],
)
def test_an_agent_takes_the_sites_that_the_loader_gave(field_data, agent, program):
    load = MTLoaderAgent().execute({"path": str(field_data / "mt/profiles/willy_L18PLT")})
    result = agent().execute({"sites": load["sites"], "output_dir": "outputs/willy"})
    run = read_results(Path("outputs/willy", program.lower()))

    assert result and result.cost_estimate_usd == 0 and result.llm_interpretation is None
    assert run.program == program and run.model is not None
    assert sorted(run.stations["station"]) == sorted(load["sites"].names)


def test_a_coordinator_writes_the_corrected_sites(line):
    chain = AgentCoordinator("prepare", checkpoint_dir="out/checkpoints")
    chain.add_step("load", MTLoaderAgent())
    chain.add_step("qc", DataQCAgent(), input_fn=lambda r: {"sites": r["load"]["sites"]})
    known = [{"station": geonb.read(line).names[1], "factor": 10}]
    chain.add_step(
        "shift",
        StaticShiftAgent(),
        input_fn=lambda r: {
            "sites": r["load"]["sites"],
            "qc_table": r["qc"].get("qc_table"),
            "shift_filter": "none",
            "shift_factors": known,
        },
    )
    for step, source in (("before", "load"), ("after", "shift")):
        chain.add_step(
            step,
            Occam2DAgent(),
            input_fn=lambda r, step=step, source=source: {
                "sites": r[source]["sites"],
                "strike": 0,
                "output_dir": f"out/{step}",
            },
        )
    chain.add_step("report", ReportAgent(), input_fn=lambda r: {"workflow_results": r})

    assert chain.execute({"path": str(line)}, dry_run=True) and not Path("out/after").exists()
    assert chain.execute({"path": str(line)})
    before, after = (read_results(f"out/{step}/occam2d").fit for step in ("before", "after"))
    moved = (before["station"] == known[0]["station"]) & (before["quantity"] != "phase")
    moved &= before["component"] != "tipper"
    assert list(before["observed"] - after["observed"]) == pytest.approx(list(1 * moved), abs=1e-5)


@pytest.mark.parametrize("program", ["Occam2D", "ModEM", "MARE2DEM"])
def test_the_orchestrator_previews_and_then_writes(line, program):
    job = {"request": f"Prepare {program} input files", "data_path": str(line), "output_dir": "out"}
    with AGENT_CONFIG.offline():
        preview = WorkflowOrchestratorAgent().execute(job | {"dry_run": True})
        assert not Path("out").exists()
        result = WorkflowOrchestratorAgent().execute(job)

    assert preview["workflow_type"] == program.lower()
    assert [step["name"] for step in preview["steps"]] == ["load", "qc", "write", "report"]
    assert result and len(read_results(Path("out", program.lower())).stations) == 5

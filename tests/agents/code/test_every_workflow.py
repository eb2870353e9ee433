"""Each workflow's script gives the run's numbers in another process, folder and workspace."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pick_lines
import pytest
import wedge_site
from small_line import Line, two_layers

import geonb
from geonb.agents.code.checking import problems_in
from geonb.agents.code.program import program_of
from geonb.agents.code.recipe import recipe_of
from geonb.agents.replies import run_behind
from geonb.examples import mt_area, mt_profile, mt_section
from geonb.files.paths import relative
from geonb.workflow.numbers import compare_numbers
from geonb.workflow.products import FileSet
from geonb.workflow.registry import workflows

RUNNER = """import gc, json, runpy, sys
from pathlib import Path
gc.set_threshold(200_000)
runpy.run_path(sys.argv[1])
import geonb
from geonb.workflow.products import FileSet
for script in map(Path, sys.argv[2:]):
    geonb.AGENT_CONFIG.workspace = script.parent / "workspace"
    names = runpy.run_path(str(script), run_name="__main__")
    results = [each for each in names.values() if isinstance(each, geonb.AgentResult)]
    written = [
        r.to_record() | {"texts": [v.files for v in r.data.values() if isinstance(v, FileSet)]}
        for r in results
    ]
    script.with_suffix(".out").write_text(json.dumps(written))
"""
MODEM_LIST = """# a title
# Period(s) Code GG_Lat GG_Lon X(m) Y(m) Z(m) Component Real Imag Error
> Off_Diagonal_Impedance
> exp(+i\\omega t)
> [mV/km]/[nT]
> 0
> 10.0 20.0
> 1 2
0.5 A 10.0 19.999 0.0 -100.0 0.0 ZXY {0} 40 {1}
0.5 B 10.0 20.001 0.0 100.0 0.0 ZYX -{0} -40 {1}
"""
MODEM_MODEL = "# t\n 2 2 2 0 LOG10\n 100 300\n 200 200\n 10 90\n\n 2 1\n 2 3\n\n 1 1\n 1 1\n"
MT, ERT, SHOTS, LOGS, MIXED = (f"data/{n}" for n in ("mt", "ert", "shots", "logs", "mixed"))
LINE = f"{ERT}/may.ohm"
BAND = {"period_range": (0.1, 1)}
COARSE = BAND | {"cell_size": 2000, "max_iterations": 1}
VOLUME = {"layers": 8, "slice_depths": [200, 500]}
QUICK = {"max_iterations": 2, "max_attempts": 1, "relative_error": 0.03}
SAND = {"porosity": 0.4, "water_resistivity": 16, "realisations": 50}
GRID = {"resolution": (6, 6, 6), "realisations": 4}
SLOPE = pd.DataFrame({"distance": np.arange(10.0), "z": 50 + np.arange(10) / 7})
VES = pd.DataFrame(
    {"station": "SYN02", "a": [3, 10, 30, 100, 200], "rhoa": [120, 119, 116, 80, 35]}
)
GROUND, BESIDE = "data/ground.csv", "data/beside.csv"
REJECTIONS = pd.DataFrame(
    {"action": "reject", "station": "SYN02", "period_min": 1.1 + np.arange(5) / 3, "period_max": 9}
)


def write_data():
    mt_profile(MT, stations=4, faults=False)
    mt_area("data/area", rows=2, columns=2, faults=False)
    for path in sorted(mt_section("data/tipper").glob("*.edi"))[3:]:
        path.unlink()
    Path(ERT).mkdir()
    line = Line(10)
    for month, top in (("may", 100.0), ("june", 70.0)):
        readings = two_layers(line.quadrupoles, top, 300.0, 1.5)
        line.survey(readings, 0.01, name=month).export(f"{ERT}/{month}.ohm")
    pick_lines.write_shots(Path(SHOTS))
    logs = wedge_site.logs()
    Path(LOGS).mkdir()
    logs.collars[["hole", "x", "y", "z"]].to_csv(f"{LOGS}/collars.csv", index=False)
    logs.intervals[["hole", "top", "base", "unit"]].to_csv(f"{LOGS}/intervals.csv", index=False)
    x, y = np.meshgrid(
        *(np.linspace(c.min() - 60, c.max() + 60, 4) for c in logs.collars[["x", "y"]].T.to_numpy())
    )
    ground = {"x": x.ravel(), "y": y.ravel(), "z": wedge_site.truth(x.ravel(), y.ravel())[0]}
    pd.DataFrame(ground).to_csv(GROUND, index=False)
    Path(BESIDE).write_text("hole,x,y,z,top,base,unit\nA,4,1,0,0,1.5,Soil\nA,4,1,0,1.5,3,Rock\n")
    mt_profile(MIXED, stations=2, faults=False)
    shutil.copy(LINE, MIXED)
    REJECTIONS.to_csv("data/fixes.csv", index=False)
    Path("data/modem").mkdir()
    Path("data/modem/in.dat").write_text(MODEM_LIST.format(30, 2))
    Path("data/modem/r_007.dat").write_text(MODEM_LIST.format(32, 2e15))
    Path("data/modem/r_007.rho").write_text(MODEM_MODEL + " -150 -200 -50\n 0.0\n")


def run(workflow, source=None, gate=None, **settings):
    if "report" in workflows()[workflow].skippable:
        settings.setdefault("exclude_steps", ["report"])
    result = geonb.run(workflow, source, **settings)
    return result.pending.approve(**gate or {}) if result.pending else result


def logs_in_memory():
    return [pd.read_csv(f"{LOGS}/{name}.csv") for name in ("collars", "intervals")]


# By their workflows, in order. Between them, they give data and settings in every way there is.
CASES = {
    "qc": lambda: run("qc", sorted(Path(MT).iterdir())[:2], edits=REJECTIONS[:1]),
    "static_shift-invert_1d": lambda: run(
        "invert_1d", run("static_shift", MT, shift_window=3), {"edits": REJECTIONS},
        smoothing=[3, 30], layers=8,
    ),
    "invert_2d": lambda: run("invert_2d", MT, {"error_floor": 0.1}, **COARSE),
    "invert_3d": lambda: run("invert_3d", "data/area", **VOLUME),
    "full": lambda: run("full", MT, dim=2, **COARSE),
    "full_1d": lambda: run("full_1d", geonb.read(MT).drop("SYN01"), layers=8, **BAND),
    "ai_inversion": lambda: run("ai_inversion", MT, refine=False, stations=["SYN01"]),
    "ai_inversion_2d": lambda: run("ai_inversion", MT, dim=2, refine=False, cell_size=2000),
    "ensemble": lambda: run("ensemble", MT, realisations=4, seed=1, stations=["SYN01", "SYN02"]),
    "joint_inversion": lambda: run("joint_inversion", MT, {"dc_floor": 0.1}, dc=VES, layers=12),
    "constrained_inversion": lambda: run("joint_inversion", LINE, seismic=SHOTS, **QUICK),
    "phase_analysis": lambda: run("phase_analysis", MT, **BAND),
    "decimate-rotate": lambda: run("rotate", run("decimate", MT, per_decade=2), azimuth=30),
    "anomalies": lambda: run("anomalies", MT, anomaly_threshold=2),
    "train": lambda: run("train", model_name="small", band=(0.01, 10), steps=2, width=8),
    "export_edi": lambda: run("export_edi", MT, stations=["SYN01"]),
    "forward": lambda: run("forward", resistivities=[100, 10], thicknesses=[300], noise=0.02),
    "occam2d": lambda: run("occam2d", MT, **BAND),
    "modem": lambda: run("modem", run("invert_3d", "data/area", **VOLUME), **BAND),
    "mare2dem": lambda: run("mare2dem", MT, **BAND),
    "read_results": lambda: run("read_results", "data/modem"),
    "ert_qc": lambda: run("ert_qc", LINE, exclude_electrodes=[3], terrain=SLOPE),
    "ert_timelapse": lambda: run("ert_timelapse", ERT, order=["may", "june"], **QUICK),
    "water_content": lambda: run("water_content", LINE, **QUICK, **SAND),
    "ert_inversion-water_from_model": lambda: run(
        "water_content", run("ert_inversion", LINE, {"interfaces": "1.5"}, **QUICK),
        {"cementation": 1.5}, **SAND,
    ),
    "ert_inversion-overlay-interpretation": lambda: run(
        "interpretation",
        run("overlay", run("ert_inversion", LINE, interfaces=BESIDE, **QUICK), boreholes=BESIDE),
        horizons={"Rock": [(1, 1.5), (8, 1.4)]}, holes="P1: 4 2",
    ),
    "borehole_model-next_hole": lambda: run(
        "next_hole", run("borehole_model", LOGS, method="stacked", **GRID), draws=100,
    ),
    "ert_inversion-feature_test": lambda: run(
        "feature_test", run("ert_inversion", LINE, **QUICK), polygon=[(3, 0), (6, 0), (5, 1)]
    ),
    "ert_inversion-equivalent_models": lambda: run(
        "equivalent_models", run("ert_inversion", LINE, **QUICK), realisations=10, below=150,
        distance=4, depth=(0, 1),
    ),
    "ert_inversion-ert_inversion-compare": lambda: run(
        "compare", [run("ert_inversion", LINE, **QUICK), run("ert_inversion", LINE, max_attempts=1)]
    ),
    "seismic_qc": lambda: run("seismic_qc", SHOTS),
    "refraction": lambda: run("refraction", pick_lines.line(), max_iterations=1, max_attempts=1),
    "borehole_qc": lambda: run("borehole_qc", logs_in_memory(), terrain=pd.read_csv(GROUND)),
    "borehole_model": lambda: run("borehole_model", LOGS, {"seed": 4}, terrain=GROUND, **GRID),
    "folder_qc": lambda: run("folder_qc", MIXED),
    "classify": lambda: run(
        "classify", MIXED, {"max_iterations": 2}, run_surveys=True,
        survey_settings="mt: edits=data/fixes.csv; layers=8; ert: max_attempts=1",
    ),
    "denoise-report": lambda: run("report", run("denoise", MT, spike_threshold=3)),
    # The script of a script is that of the run behind it.
    "tipper": lambda: run("code", run("tipper", "data/tipper", arrow_convention="wiese")),
}  # fmt: skip


def test_every_workflow_has_a_case():
    assert {name for case in CASES for name in case.split("-")} | {"code"} == workflows().keys()


@pytest.mark.slow
def test_each_script_gives_its_runs_numbers_elsewhere(blank_figures, lint, tmp_path_factory):
    write_data()
    away = tmp_path_factory.mktemp("away")
    shutil.copytree("data", away / "field/data")
    scripts, runs = {}, {}
    for name, case in CASES.items():
        result = case()
        assert result, (name, result.summary)
        result = run_behind(result)
        program = program_of(result, lambda path: f"../field/{relative(path, Path.cwd())}")
        assert problems_in(program.code) == []
        jobs = recipe_of([result]).jobs
        assert [job.workflow for job in jobs] == name.split("-")
        assert len(program.code.splitlines()) < 25 + 35 * len(jobs), program.code
        scripts[name], *others = program.save(away / name)
        assert not any(str(Path.cwd()).encode() in p.read_bytes() for p in (scripts[name], *others))
        runs[name] = [geonb.open_run(result.run_dir.with_name(job.run)) for job in jobs]
    assert lint(*scripts.values()) == ""
    shutil.rmtree("data")

    command = [sys.executable, "-c", RUNNER, blank_figures, *scripts.values()]
    done = subprocess.run(command, cwd=away, capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stderr) == (0, "")

    for name, script in scripts.items():
        records = json.loads(script.with_suffix(".out").read_text())
        assert any(record["numbers"] for record in records), name
        for before, after in zip(runs[name], records, strict=True):
            saved = before.to_record()
            assert (after["workflow"], after["status"]) == (saved["workflow"], saved["status"])
            assert not any(
                step["reused"] for step in after["steps"] if step["name"] in ("invert", "model")
            )
            assert saved["numbers"].keys() == after["numbers"].keys(), name
            assert compare_numbers(saved["numbers"], after["numbers"], 1e-9).drift == [], name
            assert after["texts"] == [v.files for v in before.data.values() if type(v) is FileSet]

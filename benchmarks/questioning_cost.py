"""What a feature test and a preview cost beside the first inversion, and how true a preview is.

    python benchmarks/questioning_cost.py [FIELD_DATA_FOLDER]

Without a folder, only three synthetic lines are used. "Whole" is the call that a user makes, with
its figures and report. "Solver" is the inversion or the test alone, with no file read or drawn.
Previews are compared with inversions from scratch, above the depth of investigation.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from feature_cases import METHODS, case_of

import geonb
from geonb.agents.questioning.feature import FeatureTestAgent
from geonb.agents.questioning.subject import inquiry_of
from geonb.earth.grid_section import GridSection

FIELD = {
    "lake": ("ert/unified/lake.ohm", {}),
    "koenigsee": ("seismic/koenigsee.sgt", {}),
    "pb_line": ("mt/profiles/pb_line", {"dim": 2}),
}
FACTORS = (0.12, 0.2, 0.5, 2, 8)  # none is a weight at which the problem is linearised


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def regions(section: GridSection) -> list[dict[str, Any]]:
    (start, end), reach = section.span, np.median(section.depth_of_investigation[section.core])
    reach = reach if section.near_surface else reach / 5
    shares = [((0.2, 0.35), (0.05, 0.2)), ((0.45, 0.6), (0.1, 0.4)), ((0.65, 0.8), (0.3, 0.6))]
    return [
        {"distance": start + (end - start) * np.array(x), "depth": reach * np.array(z)}
        for x, z in shares
    ]


def solver_seconds(result: geonb.AgentResult) -> float:
    steps = result.get("step_results", {"invert": result})
    return steps["invert"].elapsed_seconds


def study(invert: Callable[..., geonb.AgentResult]) -> dict[str, float]:
    result, whole = timed(invert)
    section, solver, row = result["model"], solver_seconds(result), {}
    tests = [FeatureTestAgent().execute({"result": result} | each) for each in regions(section)]
    row["inversion, solver (s)"] = solver
    row["test / inversion, solver"] = np.median([each.elapsed_seconds for each in tests]) / solver
    if result.run_dir:
        calls = [timed(partial(result.test_feature, **each))[1] for each in regions(section)]
        row["test / inversion, whole"] = np.median(calls) / whole
    inquiry, opening = timed(lambda: inquiry_of(result))
    row["first linearisation / inversion"] = (opening + timed(lambda: inquiry.path)[1]) / solver
    smoothings = result["smoothing"] * np.array(FACTORS)
    rough = [inquiry.preview(each, wait=False) for each in smoothings]
    row["following the path / inversion"] = timed(inquiry.follow_path)[1] / solver
    previews, seconds = zip(*(timed(partial(inquiry.preview, s)) for s in smoothings), strict=True)
    row["inversion / preview"] = solver / np.median(seconds)
    for factor, smoothing, *both in zip(FACTORS, smoothings, previews, rough, strict=True):
        once = {"max_attempts": 1} if section.near_surface else {}
        true = invert(smoothing=smoothing, **once)["model"].values
        miss, at_first = (
            np.sqrt(np.mean(np.log10(each.values / true)[section.investigated] ** 2))
            for each in both
        )
        row[f"preview's error at {factor:g}×"] = miss
        row["worst before following"] = max(row.get("worst before following", 0), at_first)
    return row


def main() -> None:
    lines = {f"synthetic {method}": case_of(method, 0).inverted for method in METHODS}
    for folder in sys.argv[1:]:
        for name, (path, settings) in FIELD.items():
            lines[name] = partial(geonb.invert, Path(folder, path), approve=True, **settings)
    with tempfile.TemporaryDirectory() as scratch:
        geonb.AGENT_CONFIG.workspace = Path(scratch)
        table = pd.DataFrame({name: study(invert) for name, invert in lines.items()})
    print(table.assign(median=table.median(axis=1)).to_string(float_format="{:.3g}".format))


if __name__ == "__main__":
    main()

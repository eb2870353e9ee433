"""How much closer to the truth a section comes with boreholes or a refractor as its constraint.

    python benchmarks/site_constraints.py [SEEDS]

The error is log10(section / truth), as its mean size and its RMS. ERT and refraction are those of
geonb.examples.site, from 10 to 85 m along the ERT line and down to 12 m. MT is
geonb.examples.mt_section, down to 2.5 km, with five holes through its cover. All data were made on
other meshes than the inversions'.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import geonb
from geonb.earth.blocks import paint, read_blocks
from geonb.examples import mt_section, mt_section_truth, site, site_truth

QUIET = {"approve": True, "exclude_steps": ["report"]}
Errors = tuple[float, float]
LATER = 5.0  # m along the ERT line, at which the refraction line starts


def error_of(values: np.ndarray, truth: np.ndarray) -> Errors:
    error = np.log10(values.ravel() / np.ravel(truth))
    return float(np.abs(error).mean()), float(np.sqrt(np.mean(error**2)))


def on_site(folder: Path) -> dict[str, Errors]:
    along, down = np.meshgrid(np.arange(10.1, 85, 0.5), np.arange(0.1, 12, 0.2))
    rock = {"interfaces": folder / "boreholes", "contacts": "Limestone"}
    seismic = geonb.invert(folder / "refraction", **QUIET)
    runs = {
        "ERT": geonb.invert(folder / "ert", **QUIET),
        "ERT with boreholes": geonb.invert(folder / "ert", **rock, **QUIET),
        "ERT with refraction": geonb.invert(folder / "ert", interfaces=seismic, **QUIET),
        "ERT with refraction at 1200 m/s": geonb.invert(
            folder / "ert", interfaces=seismic["model"].interface(1200), **QUIET
        ),
    }
    truth = site_truth(along, down)["resistivity"]
    errors = {name: error_of(r["model"].sample(along, down), truth) for name, r in runs.items()}
    held = geonb.invert(folder / "refraction", **rock, **QUIET)
    truth = site_truth(along, down, 1.5)["velocity"]
    for name, run in {"Refraction": seismic, "Refraction with boreholes": held}.items():
        errors[name] = error_of(run["model"].sample(along - LATER, down), truth)
    return errors


def on_profile(folder: Path) -> dict[str, Errors]:
    along, down = np.arange(50.0, 10_400, 100), np.arange(10.0, 2_500, 20)
    truth, plain = (
        paint(read_blocks(mt_section_truth()), along, down),
        geonb.invert(folder, **QUIET),
    )
    place = plain["model"].tie.locate(np.linspace(500, 9_900, 5), [0, 150, -200, 80, 0])
    collars = pd.DataFrame({"hole": list("ABCDE"), "z": 0.0} | place)
    logs = pd.DataFrame({"top": [0, 400], "base": [400, 450], "unit": ["Cover", "Basement"]})
    holes = geonb.read(collars.drop(columns=["easting", "northing"]).merge(logs, how="cross"))
    runs = {"MT": plain, "MT with boreholes": geonb.invert(folder, interfaces=holes, **QUIET)}
    return {n: error_of(r["model"].sample(along, down[:, None]), truth) for n, r in runs.items()}


def main() -> int:
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        geonb.AGENT_CONFIG.workspace = Path(scratch, "runs")
        for seed in range(int(sys.argv[1]) if sys.argv[1:] else 1):
            rows.append(on_site(site(Path(scratch, f"site{seed}"), seed=seed)))
            rows[-1] |= on_profile(mt_section(Path(scratch, f"mt{seed}"), seed=seed))
    table = sum(pd.DataFrame(row, ["mean size", "RMS"]) for row in rows) / len(rows)
    print(table.T.round(3).to_string())
    return int(any((table[name] > table[name.partition(" ")[0]]).any() for name in table))


if __name__ == "__main__":
    sys.exit(main())

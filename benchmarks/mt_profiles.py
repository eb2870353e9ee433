"""Take each field profile from folder to report, in 1D and in 2D, and print how it went.

Needs GEONB_FIELD_DATA naming the folder of field files. Times include QC, figures and the
report, but not Python's start or its imports.
"""

import json
import os
import sys
import tempfile
import time
from pathlib import Path

import geonb
from geonb.display.words import percent


def row(folder: Path) -> str:
    result = geonb.invert(folder, dim=1, start="half-space", approve=True)
    stations, counts = result["stations"], result["counts"]
    cells = [
        f"`{folder.name}`",
        f"{counts['tensors_out_of_quadrant']:,} of {counts['tensors']:,}",
        percent(counts["rejected"] / counts["data"]),
        f"{stations['fitted'].sum()} of {len(stations)}",
        f"{result['rms']:.2f}",
        result.status,
        f"{result.elapsed_seconds:.1f} s",
        f"{len(json.dumps(result._repr_mimebundle_(), indent=1)) / 1e6:.2f} MB",
    ]
    return f"| {' | '.join(cells)} |"


def section_row(source: Path, **settings: str) -> str:
    start = time.perf_counter()
    result = geonb.invert(source, dim=2, start="half-space", approve=True, **settings)
    cells = [
        f"`{source.name}`",
        "none" if result["strike"] is None else f"{result['strike']:.0f}°",
        f"{result['fit']['used'].sum():,} of {len(result['fit']):,}",
        f"{result['mesh'].size:,}",
        f"{result['rms']:.2f}",
        f"{result['fine_rms']:.2f}",
        result.status,
        f"{time.perf_counter() - start:.0f} s",
    ]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    if not (data := os.environ.get("GEONB_FIELD_DATA")):
        sys.exit("Set GEONB_FIELD_DATA to the folder of field files.")
    print("| Profile | Out of quadrant | Rejected | Fitted | RMS | Status | Time | Card |")
    print("|---|---|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        geonb.AGENT_CONFIG.workspace = Path(scratch)
        synthetic = geonb.examples.mt_profile(Path(scratch, "synthetic"), stations=30)
        for folder in [*sorted(Path(data, "mt", "profiles").iterdir()), synthetic]:
            print(row(folder))
        print("\n| Profile | Strike | Data used | Cells | RMS | On finer cells | Status | Time |")
        print("|---|---|---|---|---|---|---|---|")
        for name in ("pb_line", "willy_L18PLT", "kap03", "dafang_stratagem"):
            print(section_row(Path(data, "mt", "profiles", name)))
        print(section_row(Path(data, "mt", "zonge", "K2.AVG"), crs="UTM 49N"))


if __name__ == "__main__":
    main()

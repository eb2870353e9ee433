"""Invert 100 stations by 30 periods on 15,000 cells, and print the peak memory beside the card's.

The data are synthetic TE, TM and tipper. The peak is that of the whole process, on Linux.
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np

import geonb

LIMIT_GB, LEAST_CELLS = 4, 15_000
EARTH = [
    {"resistivity": 300},
    {"resistivity": 50, "base": 300},
    {"resistivity": 5, "left": 6_000, "right": 9_000, "top": 800, "base": 2_500},
    {"resistivity": 10, "left": 17_000, "right": 19_000, "top": 1_500, "base": 5_000},
]


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        geonb.AGENT_CONFIG.workspace = Path(scratch)
        layout = {
            "distances": list(np.arange(100) * 250.0),
            "periods": list(np.logspace(-3, 2, 30)),
        }
        made = geonb.run("forward", earth_model=EARTH, noise=0.03, **layout)
        waiting = geonb.invert(
            made, cell_size=62, error_floor=0.03, keep_flags="all", start="half-space"
        )
        proposal = waiting.pending.proposal
        print(proposal.headline, dict(proposal.facts)["Solver"], sep="\n")
        result = waiting.pending.approve()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    print(
        f"{len(result['fit']):,} data, {result['mesh'].size:,} cells: RMS {result['rms']:.2f} in "
        f"{result.elapsed_seconds:.0f} s, peak {peak:.2f} GB (at most {LIMIT_GB} required)"
    )
    return 0 if peak <= LIMIT_GB and result["mesh"].size >= LEAST_CELLS else 1


if __name__ == "__main__":
    sys.exit(main())

"""Time the 1D inversion of one station in geonb and in mtpy-v2, side by side.

Needs mtpy-v2 and SimPEG beside geonb, and GEONB_FIELD_DATA naming the folder of field files.
Both programs get the same determinant data and errors, one thread and their default layers,
and stop at an RMS of 1. Imports, file reading and plotting are not timed. Times are medians.
"""

import contextlib
import io
import logging
import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
from mtpy import MT
from mtpy.modeling.simpeg.recipes.inversion_1d import Simpeg1D
from threadpoolctl import threadpool_limits

from geonb.mt.invert1d import Sounding, invert_soundings, layer_depths, soundings_for
from geonb.mt.reading import read_sites

STATION = "mt/profiles/pb_line/pb23c.edi"
REQUIRED_RATIO = 200
ROUNDS, OUR_RUNS_PER_ROUND = 3, 20


def timed(run: Callable[[], float]) -> tuple[float, float]:
    """Seconds taken, and the RMS that `run` returns."""
    start = time.perf_counter()
    rms = run()
    return time.perf_counter() - start, rms


def our_run(path: Path) -> Callable[[], float]:
    """From the site to the finished result, with its tables and appraisal."""
    sites = read_sites(path)

    def run() -> float:
        soundings = soundings_for(sites, component="det", error_floor=0.05)
        return invert_soundings(soundings, layer_depths(soundings)).rms

    return run


def peer_run(path: Path, sounding: Sounding) -> Callable[[], float]:
    station = MT(path)
    station.read()
    recipe = Simpeg1D(station.to_dataframe(), mode="det")
    np.testing.assert_allclose(recipe.data[::2], 10 ** sounding.observed[0], rtol=1e-3)
    # The recipe has no argument for errors by period, and would use other ones than geonb.
    recipe._sub_df["res_error"] = 2 * sounding.relative_error * recipe.data[::2]
    recipe._sub_df["phase_error"] = sounding.error[1]

    def run() -> float:
        with contextlib.redirect_stdout(io.StringIO()):
            recipe.run_fixed_layer_inversion()
        predicted = recipe.output_dict[max(recipe.output_dict)]["dpred"]
        return float(np.sqrt(np.mean(((recipe.data - predicted) / recipe.data_error) ** 2)))

    return run


def main() -> int:
    if not os.environ.get("GEONB_FIELD_DATA"):
        sys.exit("Set GEONB_FIELD_DATA to the folder of field files.")
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    path = Path(os.environ["GEONB_FIELD_DATA"]) / STATION
    ours, peer = our_run(path), peer_run(path, soundings_for(read_sites(path))[0])
    runs: dict[str, list[tuple[float, float]]] = {"geonb": [], "mtpy-v2": []}
    with threadpool_limits(1):
        # Taking turns spreads any change in the machine's load over both.
        for _ in range(ROUNDS):
            runs["mtpy-v2"].append(timed(peer))
            runs["geonb"] += [timed(ours) for _ in range(OUR_RUNS_PER_ROUND)]
    seconds, rms = {}, {}
    for name, results in runs.items():
        seconds[name], rms[name] = map(statistics.median, zip(*results, strict=True))
        print(f"{name:8} {1e3 * seconds[name]:8.1f} ms  RMS {rms[name]:.3f}  ({len(results)} runs)")
    ratio = seconds["mtpy-v2"] / seconds["geonb"]
    print(f"ratio    {ratio:8.0f}     (at least {REQUIRED_RATIO} required)")
    return 0 if ratio >= REQUIRED_RATIO and rms["geonb"] <= 1 else 1


if __name__ == "__main__":
    sys.exit(main())

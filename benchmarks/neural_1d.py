"""The 1D networks against geonb's own classical inversion, on one thread.

First, inference on 10,000 unseen synthetic soundings, with its forward check, against inverting
them all. Then the solver's time from the network's start and from a half-space, on those and, if
GEONB_FIELD_DATA names the folder of field files, on real lines. Give a smaller count to hurry.
"""

import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

import geonb
from geonb.agents import DataQCAgent
from geonb.mt.editing import apply_edits
from geonb.mt.invert1d import Inversion1D, Sounding, invert_soundings, layer_depths, soundings_for
from geonb.mt.neural.curves import Curves
from geonb.mt.neural.inference import predict
from geonb.mt.neural.priors import PRIORS
from geonb.mt.neural.starting import neural_starts
from geonb.mt.sites import MU_0
from geonb.neural import zoo

NETWORK, NOISE, REQUIRED_RATIO = "mt1d-broadband-layered", 0.05, 100
PERIOD = np.logspace(-3, 3, 43)
LINES = ("pb_line", "willy_L18PLT", "kap03", "dafang_stratagem")
T = TypeVar("T")


def timed(work: Callable[[], T], rounds: int = 1) -> tuple[float, T]:
    """The median processor seconds, and the result."""
    seconds = []
    for _ in range(rounds):
        zoo._packaged_model.cache_clear()  # loading and checking the weights is part of the cost
        start, result = time.process_time(), work()
        seconds.append(time.process_time() - start)
    return statistics.median(seconds), result


def synthetic(count: int) -> list[Sounding]:
    rng = np.random.default_rng(10)
    log_z = PRIORS["layered"].draw(rng, count, (PERIOD[0], PERIOD[-1])).log_response(PERIOD)
    log_z += NOISE * (rng.normal(size=log_z.shape) + 1j * rng.normal(size=log_z.shape))
    error, kept = np.full(PERIOD.size, NOISE), np.full(PERIOD.size, True)
    return [
        Sounding(f"S{index}", "det", None, None, PERIOD, z, error, kept, 0)
        for index, z in enumerate(np.exp(log_z) * np.sqrt(2j * np.pi * MU_0 / PERIOD))
    ]


def real(folder: Path) -> list[Sounding]:
    sites = geonb.read(folder)
    edited = apply_edits(sites, DataQCAgent().execute({"sites": sites})["edits"])
    return [each for each in soundings_for(edited) if each.invertible]


def compare_starts(name: str, soundings: list[Sounding], rounds: int) -> tuple[float, Inversion1D]:
    """Print both starts, and return the classical inversion with its seconds."""
    depths = layer_depths(soundings)
    plain, classical = timed(lambda: invert_soundings(soundings, depths), rounds)
    network, starts = timed(lambda: neural_starts(soundings, depths), rounds)
    solver, refined = timed(
        lambda: invert_soundings(soundings, depths, starts=starts.resistivity), rounds
    )
    steps = [each.stations["iterations"].mean() for each in (classical, refined)]
    print(
        f"{name}, {len(soundings):,} stations: network's RMS {starts.rms:.2f}; "
        f"half-space {plain:.3f} s, {steps[0]:.1f} iterations, RMS {classical.rms:.3f}; "
        f"neural {solver:.3f} s + {network:.3f} s, {steps[1]:.1f} iterations, RMS "
        f"{refined.rms:.3f}; time ratio {solver / plain:.2f}, with the network "
        f"{(solver + network) / plain:.2f}"
    )
    return plain, classical


def main() -> int:
    soundings = synthetic(int(sys.argv[1]) if sys.argv[1:] else 10_000)
    with threadpool_limits(1):
        invert_soundings(soundings[:2], layer_depths(soundings[:2]))  # imports are not timed
        neural_starts(soundings[:2], [1.0])
        if root := os.environ.get("GEONB_FIELD_DATA"):
            for line in LINES:
                compare_starts(line, real(Path(root, "mt/profiles", line)), rounds=9)
        slow, classical = compare_starts("synthetic", soundings, rounds=1)
        fast, found = timed(lambda: predict(zoo.model_named(NETWORK), Curves.of(soundings)), 5)
    print(
        f"Inference {fast:.3f} s at median RMS {np.median(found.rms):.3f}; classical {slow:.1f} s "
        f"at {classical.stations['rms'].median():.3f}: {slow / fast:.0f} times as fast"
    )
    return int(slow / fast < REQUIRED_RATIO)


if __name__ == "__main__":
    sys.exit(main())

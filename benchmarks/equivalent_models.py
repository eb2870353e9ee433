"""How often equivalent models hold a known truth, and what they cost.

    python benchmarks/equivalent_models.py [--cases 6] [--methods ert refraction mt]

The lines are those of `feature_cases.py`: a sharp body or layer in plain ground, with data from
another mesh. No such ground is a draw from the smooth prior, so this is no test of the sampler,
which `tests/earth/test_equivalents.py` has. It shows how far the intervals can be believed.
"""

import argparse
import time

import numpy as np
import pandas as pd
from feature_cases import METHODS, Case, case_of

from geonb.agents.questioning.subject import inquiry_of
from geonb.earth.questioning.equivalents import Equivalents, equivalents_of

MEMBERS = 40
FIRST = 11  # seed. The prior was chosen on the ERT lines of seeds 0 to 3


def plain_ground(case: Case, depth: np.ndarray) -> np.ndarray:
    """What `Case.on` multiplies."""
    if case.method != "refraction":
        return np.full(depth.shape, 100.0)
    draw = np.random.RandomState(case.seed)
    return draw.uniform(400, 600) + draw.uniform(50, 90) * depth.clip(0, 15)


def drawn(case: Case) -> tuple[Equivalents, dict[str, float]]:
    start = time.process_time()
    result = case.inverted()
    middle = time.process_time()
    ensemble = equivalents_of(inquiry_of(result), MEMBERS)
    cost = (time.process_time() - middle) / (middle - start)
    return ensemble, {"fitted": len(ensemble) / MEMBERS, "cost": cost}


def of_a_body(case: Case) -> dict[str, float]:
    ensemble, row = drawn(case)
    section, body = ensemble.section, case.body
    host = (
        plain_ground(case, section.depth)[:, None]
        * np.where(section.depth < case.cover_base, case.cover, 1.0)[:, None]
    )
    truth = plain_ground(case, section.depth)[:, None] * case.on(section)
    low, high = (ensemble.quantile(level).values for level in (0.05, 0.95))
    held, seen = (low <= truth) & (truth <= high), section.investigated & np.isfinite(low)
    x, z = section.distance, section.depth[:, None]
    inside = seen & (x > body.left) & (x < body.right) & (z > body.top) & (z < body.base)
    mean, true_mean = ensemble.interval(**body.region), np.exp(np.log(truth[inside]).mean())
    # Halfway to the body's value, each cell being set against its own host.
    sign, halfway = np.sign(np.log(case.factor)), np.log(host * case.factor**0.5)
    chance = (sign * (ensemble.logs - halfway) > 0).mean(axis=0)
    is_so = sign * (np.log(truth) - halfway) > 0
    return row | {
        "cells held": held[seen].mean(),
        "body's cells held": held[inside].mean(),
        "body's mean held": float(mean["low"] <= true_mean <= mean["high"]),
        "width": np.median((high / low)[seen]),
        "P in body": chance[inside].mean(),
        "P elsewhere": chance[seen & ~is_so].mean(),
    }


def of_a_layer(case: Case) -> dict[str, float]:
    """The depth to its top, as the contour halfway between it and the ground above."""
    ensemble, row = drawn(case)
    top = case.body.top
    above = float(plain_ground(case, np.array(top)))
    table = ensemble.depth_to(above * case.factor**0.5, way="rises" if case.factor > 1 else "falls")
    table = table[table["depth_of_investigation"] > top]
    held = (table["low"] <= top) & ~(table["high"] < top)
    width = (table["high"] - table["low"]).median() / top
    return row | {"top held": held.mean(), "top's width": width}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Coverage of equivalent models.")
    parser.add_argument(
        "--cases", type=int, default=6, help="bodies; there are half as many layers"
    )
    parser.add_argument("--methods", nargs="+", default=METHODS, choices=METHODS)
    options = parser.parse_args()
    for method in options.methods:
        rows = [of_a_body(case_of(method, seed)) for seed in range(FIRST, FIRST + options.cases)]
        # First arrivals cannot see a slow layer, which even seeds have.
        step = 2 if method == "refraction" else 1
        seeds = range(FIRST, FIRST + step * (options.cases // 2), step)
        rows += [of_a_layer(case_of(method, seed).layer()) for seed in seeds]
        summary = pd.DataFrame(rows).agg(["mean", "min", "max"]).T
        print(f"{method}\n{summary.round(2).to_string()}\n", flush=True)

"""How often a feature test says "required", over seeded synthetic lines with a known truth.

    python benchmarks/feature_verdicts.py [--cases 20] [--first-seed 0] [--noise 1] [METHOD ...]

Each seed makes three lines: one with a body, one with that body as a layer, and one with the body
below the depth of investigation and 15% more noise than the inversion is told. The artefact is the
strongest anomaly of that last section. Only the verdict is computed, as `test_feature` computes it.
"""

import argparse
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from feature_cases import LENGTH, METHODS, Box, Case, case_of

from geonb.agents.questioning.subject import inquiry_of
from geonb.earth.grid_section import GridSection
from geonb.earth.questioning.feature import judge
from geonb.earth.questioning.feature_place import place_of
from geonb.earth.questioning.region import Region


def strongest_anomaly(section: GridSection, like: Box, length: float) -> Box:
    """Of the boxes as large as `like`, or half that, the one most unlike both its neighbours."""

    def mean(box: Box) -> float:
        cover = Region.box(**box.region).cover(section)
        return float(np.average(np.log(section.values), weights=cover))

    def strength(box: Box) -> float:
        left, right = (mean(box) - mean(box.moved(side)) for side in (-1, 1))
        return min(abs(left), abs(right)) * np.sign(left * right)

    boxes = []
    for size, top in product((0.5, 1), like.top * np.array([0, 0.5, 1, 2])):
        width, height = size * (like.right - like.left), size * (like.base - like.top)
        lefts = np.linspace(width, length - 2 * width, 12)
        boxes += [Box(left, left + width, top, top + height) for left in lefts]
    return max(boxes, key=strength)


def verdicts(case: Case) -> dict[str, bool]:
    body, length, found = case.body, LENGTH[case.method], {}
    layer, deep = replace(body, left=0, right=length), case.deep()
    lines = {
        case: {
            "body": body,
            "beside it": body.moved(1 if case.seed // 2 % 2 else -1),
            "just beneath it": body.moved(0, 1),
        },
        deep: {"plain background": body, "deep body": deep.body, "no layer": layer},
    }
    if case.method != "refraction":  # first arrivals miss a slow layer, and all below a fast one
        lines[case.layer()] = {"layer": layer, "beneath the layer": layer.moved(0, 1)}
    for line, boxes in lines.items():
        inquiry = inquiry_of(line.inverted())
        if line is deep:
            boxes["noise artefact"] = strongest_anomaly(inquiry.section, body, length)
        for name, box in boxes.items():
            place = place_of(inquiry.section, Region.box(**box.region))
            found[name] = bool(place.cover.any()) and judge(inquiry, place).verdict == "required"
    return found


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("methods", nargs="*", default=METHODS)
    parser.add_argument("--cases", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--noise", type=float, default=1.0, help="over the stated errors")
    asked = parser.parse_args()
    seeds = range(asked.first_seed, asked.first_seed + asked.cases)
    for method in asked.methods:
        cases = (replace(case_of(method, seed), noise=asked.noise) for seed in seeds)
        required = pd.DataFrame(map(verdicts, cases)).sum()
        print(f"{method}: called required, of {asked.cases}\n{required.to_string()}", flush=True)


if __name__ == "__main__":
    main()

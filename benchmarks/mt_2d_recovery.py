"""Invert noisy data over known earths, and print how well the truth comes back.

The data come from a finer mesh than the inversion's. Each row gives the range over its seeds.
"""

import random
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import geonb
from geonb.earth.blocks import read_blocks
from geonb.mt.rotation import rotate_site
from geonb.mt.sites import Site, Sites
from geonb.mt.synthetic import invented_layout, section_soundings, with_noise

STRIKE, NOISE, STATIONS, SEEDS = 30.0, 0.03, 14, range(3)
LEFT, RIGHT, TOP, BASE = 2800, 4200, 500, 1300
BURIED = [
    {"resistivity": 200},
    {"resistivity": 5, "left": LEFT, "right": RIGHT, "top": TOP, "base": BASE},
]
CONTACT = [*BURIED, {"resistivity": 30, "left": 5250, "base": 200}]
CASES = {
    "3 stations shifted": (BURIED, 3),
    "All shifted": (BURIED, STATIONS),
    "3 shifted, and a contact at the surface": (CONTACT, 3),
}


def shifted(site: Site, te: float, tm: float) -> Site:
    turned = rotate_site(site, STRIKE)
    return rotate_site(replace(turned, z=turned.z * np.sqrt([[te], [tm]])), 0.0)


def trial(clean: list[Site], count: int, seed: int) -> dict[str, float]:
    stream = random.Random(seed)
    planted = {
        (name, mode): 2.5 ** stream.uniform(-1, 1)
        for name in stream.sample([site.name for site in clean], count)
        for mode in ("te", "tm")
    }
    sites = [
        shifted(site, *(planted.get((site.name, mode), 1) for mode in ("te", "tm")))
        for site in clean
    ]
    noisy = Sites(tuple(with_noise(site, NOISE, stream) for site in sites))
    result = geonb.invert(noisy, error_floor=NOISE, exclude_steps="report", approve=True)
    solved = result["shifts"].set_index(["station", "component"])["factor"]
    miss = np.log(solved / [planted.get(key, 1) for key in solved.index])
    along, down = np.meshgrid(np.arange(0, 5000, 25.0), np.arange(250, 3000, 20.0))
    least = np.nanargmin(result["model"].sample(along, down))
    return {
        "RMS": result["rms"],
        "Strike, off by (°)": abs(result["strike"] - STRIKE),
        "Centre, aside (m)": abs(along.flat[least] - (LEFT + RIGHT) / 2),
        "Centre, depth (m)": down.flat[least],
        "Level (%)": 100 * np.expm1(abs(miss.mean())),
        "Worst shift (%)": 100 * np.expm1(miss.abs().max()),
        "Worst, less the level (%)": 100 * np.expm1((miss - miss.mean()).abs().max()),
    }


def main() -> None:
    layout = invented_layout(np.arange(STATIONS) * 500.0, np.logspace(-3, 1, 17), STRIKE + 90)
    with tempfile.TemporaryDirectory() as scratch:
        geonb.AGENT_CONFIG.workspace = Path(scratch)
        for name, (earth, count) in CASES.items():
            clean = section_soundings(read_blocks(earth), layout, STRIKE)[0]
            trials = pd.DataFrame([trial(clean, count, seed) for seed in SEEDS])
            print(name, trials.agg(["min", "max"]).T.round(2), sep="\n", flush=True)


if __name__ == "__main__":
    main()

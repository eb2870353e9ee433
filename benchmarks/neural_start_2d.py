"""Does the network's section save the 2D inversion time over a half-space?

Both starts get the same data, mesh and default settings, on one thread. Times are processor
times, and include the network and its forward check. "To equal RMS" ends at the first model that
fits as well as the worse of the two results, or reaches the target; "In all" includes smoothing and
appraisal. The error is the RMS of log10 resistivity below the stations, at the depths that the data
reach.

The field lines need GEONB_FIELD_DATA. They keep about seven periods, or all of them with --full.
"""

import os
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from geonb.agents import DataQCAgent
from geonb.agents.mt.neural2d.starting import start_for
from geonb.agents.mt.profile_settings import Inv2DSettings, edits_to_fit, profile_for
from geonb.earth.blocks import paint, read_blocks
from geonb.earth.edits import Edits
from geonb.mt.forward2d.simulation import Simulation
from geonb.mt.invert2d.meshing import automatic_mesh
from geonb.mt.invert2d.profile import Profile
from geonb.mt.invert2d.survey import invert_profile
from geonb.mt.neural2d.curves import curves_of
from geonb.mt.neural2d.earths import MODES, PLACES, Earth, random_earth
from geonb.mt.neural2d.scoring import model_error
from geonb.mt.reading import read_sites
from geonb.mt.sites import Sites
from geonb.mt.synthetic import invented_layout, section_soundings, with_noise

PERIODS, NOISE, RANDOM_LINES, SEED = 7, 0.04, 4, 2024
BLOCKS = [
    {"resistivity": 200},
    {"resistivity": 5, "left": 2800, "right": 4200, "top": 500, "base": 1300},
    {"resistivity": 30, "left": 5250, "base": 200},
]


@dataclass(frozen=True)
class Run:
    steps: list[tuple[float, float]]  # the time and the RMS after each iteration
    seconds: float
    first_rms: float
    rms: float
    roughness: float
    error: float

    def seconds_to(self, rms: float) -> float:
        return next((seconds for seconds, reached in self.steps if reached <= rms), self.seconds)


def profile_of(sites: Sites, proposed: Edits | None = None, **given: object) -> Profile:
    settings = Inv2DSettings(**given)
    return profile_for(sites, edits_to_fit(sites, proposed, settings)[0], settings)


def field_line(folder: Path, full: bool) -> Profile:
    sites = read_sites(folder)
    every = 1 if full else -(-sites[0].period.size // PERIODS)
    sites = Sites(tuple(site.at(np.arange(site.period.size) % every == 0) for site in sites))
    return profile_of(sites, DataQCAgent().execute({"sites": sites})["edits"])


def noisy_line(sites: list, seed: int) -> Profile:
    stream = random.Random(seed)
    noisy = Sites(tuple(with_noise(site, NOISE, stream) for site in sites))
    return profile_of(noisy, strike=0, mode="te+tm")


def synthetic_lines() -> Iterator[tuple[str, Profile, Earth]]:
    """Earths from the training prior, by a seed that it never used, and one that is not."""
    places = PLACES[::7]
    for index in range(RANDOM_LINES):
        earth = random_earth(np.random.default_rng([SEED, index]))
        period = np.geomspace(*earth.period[[2, -3]], PERIODS)
        z = np.exp(Simulation(earth.mesh, places, period, MODES).response(10**earth.log_rho))
        sites = [
            replace(site, z=np.moveaxis([[0 * te, te], [-tm, 0 * tm]], 2, 0), rotation=0 * period)
            for site, (te, tm) in zip(
                invented_layout(places, period).sites, np.moveaxis(z, 2, 0), strict=True
            )
        ]
        yield f"random earth {index + 1}", noisy_line(sites, index), earth
    blocks, period = read_blocks(BLOCKS), np.logspace(-3, 1, PERIODS)
    sites, mesh = section_soundings(blocks, invented_layout(np.arange(14) * 500.0, period), 0.0)
    earth = Earth(mesh, np.log10(paint(blocks, mesh.distance, mesh.depth)), period)
    yield "block and contact", noisy_line(sites, SEED), earth


def run(profile: Profile, truth: Earth | None, is_neural: bool) -> Run:
    mesh, steps, began = automatic_mesh(profile), [], time.process_time()
    found = invert_profile(
        profile,
        mesh,
        shifted=profile.sites.names,
        network=start_for(profile, None, True).network if is_neural else None,
        progress=lambda step: steps.append((time.process_time() - began, step.rms)),
    )
    seconds, error = time.process_time() - began, np.nan
    assert bool(found.network) == is_neural, "the data are outside the network's range"
    if truth:
        section = Earth(mesh, np.log10(found.model.resistivity), truth.period)
        error = model_error(section, truth, curves_of(profile))
    solution = found.solution
    return Run(steps, seconds, solution.history[0].rms, solution.rms, found.roughness, error)


def main() -> None:
    full, folder = "--full" in sys.argv, os.environ.get("GEONB_FIELD_DATA")
    lines: list[tuple[str, Profile, Earth | None]] = [
        (f"`{name}`", field_line(Path(folder, "mt", "profiles", name), full), None)
        for name in (("pb_line", "willy_L18PLT") if folder else ())
    ]
    lines += [] if full else synthetic_lines()
    invert_profile(lines[-1][1], automatic_mesh(lines[-1][1]), max_iterations=1)  # loads modules
    print("Each cell gives the half-space start, then the neural one.\n")
    print(
        "| Line | First RMS | Final RMS | Iterations | To equal RMS (s) | In all (s) | Roughness "
        "| Error |\n|---|---|---|---|---|---|---|---|"
    )
    ratios = []
    for name, profile, truth in lines:
        runs = [run(profile, truth, is_neural) for is_neural in (False, True)]
        equal = max(1.0, *(each.rms for each in runs))
        columns = [
            [f"{each.first_rms:.2f}" for each in runs],
            [f"{each.rms:.2f}" for each in runs],
            [str(len(each.steps)) for each in runs],
            [f"{each.seconds_to(equal):.1f}" for each in runs],
            [f"{each.seconds:.1f}" for each in runs],
            [f"{each.roughness:.0f}" for each in runs],
            [f"{each.error:.2f}" for each in runs if truth],
        ]
        print(f"| {name} | {' | '.join(', '.join(pair) for pair in columns)} |", flush=True)
        plain, neural = runs
        ratios.append(
            [neural.seconds_to(equal) / plain.seconds_to(equal), neural.seconds / plain.seconds]
        )
    to_equal, in_all = np.exp(np.log(ratios).mean(axis=0))
    print(
        f"\nBy the geometric mean, the neural start takes {to_equal:.2f} of the time to equal RMS, "
        f"and {in_all:.2f} in all."
    )


if __name__ == "__main__":
    main()

"""Does the suggested hole lower the blind-test error more than a random one?

    python benchmarks/next_hole.py [FOLDER]    # which holds kim/ and ags/, for the real sites

Each trial parts a site's holes at random into those of a model, candidates, and blind ones. A
candidate is "drilled" by adding its log and fitting everything afresh. The score is the fall in the
RMS error of the blind holes' contacts. The random hole's is the mean over all candidates.

The synthetic sites are three wavy bases, of which one pinches out, and owe nothing to the model's
variogram. The real ones are those of borehole_blind.py. Their trials share holes, so their standard
errors are of the partings of that one site.
"""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import geonb
from geonb.boreholes.contacts import evidence_of
from geonb.boreholes.framing import proposed_frame
from geonb.boreholes.ground import Ground
from geonb.boreholes.methods import FIELDS, METHODS, STACKED
from geonb.boreholes.model import assemble
from geonb.boreholes.siting import REALISATIONS, rank_holes
from geonb.compute.local import one_blas_thread

UNITS = ["Sand", "Clay", "Till", "Rock"]
MODELLED, CANDIDATES = 10, 12
Site = tuple[geonb.Boreholes, list[str]]


def synthetic(seed: int, holes: int = 100) -> Site:
    """On 400 × 300 m, with waves of about 300 m."""
    rng = np.random.default_rng(seed)
    places = rng.uniform(0, (400, 300), (holes, 2)).round(2)
    phase = places @ rng.normal(0, 1 / 70, (3, 2, 20)) + rng.uniform(0, 2 * np.pi, (3, 1, 20))
    waves = np.cos(phase).sum(axis=2) / np.sqrt(10)
    thickness = np.maximum([[4], [2], [8]] + [[1], [2], [2.5]] * waves, [[0.5], [0], [0.5]])
    limits = np.vstack([np.zeros(holes), thickness.cumsum(axis=0), np.full(holes, 35)]).round(2)
    rows = [
        (f"H{n}", *places[n], 50.0, top, base, unit)
        for n in range(holes)
        for top, base, unit in zip(limits[:-1, n], limits[1:, n], UNITS, strict=True)
        if base > top
    ]
    columns = ["hole", "x", "y", "z", "top", "base", "unit"]
    return geonb.read(pd.DataFrame(rows, columns=columns)), UNITS


def trial(
    site: Site, seed: int, method: str, candidates: int = CANDIDATES, draws: int = REALISATIONS
) -> tuple[float, float]:
    """The share by which the error falls, with the suggested hole and with a random one."""
    holes, units = site
    whole, _ = evidence_of(holes, units)
    frame = replace(proposed_frame(whole, Ground.of(whole)), cells=(4, 4, 20))
    logged = whole.collars[whole.collars["hole"].isin(whole.contacts["hole"])]
    collars = logged.drop_duplicates(["x", "y"]).set_index("hole")
    names = np.random.default_rng(seed).permutation(collars.index.to_numpy())
    sizes = np.minimum([MODELLED, candidates], names.size // 3)
    known, offered, hidden = np.split(names, np.cumsum(sizes))
    withheld = whole.contacts[whole.contacts["hole"].isin(hidden)]

    def fitted(*more: str) -> tuple[float, object, object]:
        evidence = whole.without(set(whole.collars["hole"]) - {*known, *more})
        solution = METHODS[method].build(evidence, Ground.of(evidence), frame)
        own = np.arange(len(withheld)), withheld["above"].to_numpy()
        error = solution.bases(withheld[["x", "y"]].to_numpy())[own] - withheld["z"]
        return float(np.sqrt(np.mean(error**2))), solution, evidence

    before, solution, evidence = fitted()
    model = assemble(
        solution, evidence, frame, holes, method=method, realisations=0, seed=seed, picking=None
    )
    ranked = rank_holes(model, 1, candidates=collars.loc[offered, ["x", "y"]], realisations=draws)
    falls = [1 - fitted(name)[0] / before for name in offered]
    return falls[ranked.ranking["candidate"][0] - 1], float(np.mean(falls))


def measure(name: str, site: Callable[[int], Site], method: str, trials: int) -> np.ndarray:
    with one_blas_thread():
        falls = 100 * np.array([trial(site(seed), seed, method) for seed in range(trials)])
    lead = falls[:, 0] - falls[:, 1]
    suggested, random, more = (
        f"{each.mean():.1f} ± {each.std(ddof=1) / np.sqrt(trials):.1f}" for each in (*falls.T, lead)
    )
    print(
        f"{name}, {method}, {trials} trials: the error falls by {suggested}% with the suggested "
        f"hole and {random}% with a random one, which is {more} points more",
        flush=True,
    )
    return lead


def real_sites(folder: Path) -> dict[str, Site]:
    from borehole_blind import sites_in

    return {name: site[:2] for name, site in sites_in(folder).items()}


def main() -> int:
    leads = [
        measure("synthetic", synthetic, STACKED, 50),
        measure("synthetic", synthetic, FIELDS, 16),
    ]
    for name, site in real_sites(Path(sys.argv[1])).items() if sys.argv[1:] else ():
        leads.append(measure(name, lambda _, site=site: site, STACKED, 25))
    return int(any(lead.mean() <= 0 for lead in leads))


if __name__ == "__main__":
    sys.exit(main())

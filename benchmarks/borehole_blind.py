"""Predict the contacts of withheld holes on three real sites, in 20 shuffles of ten folds.

    python benchmarks/borehole_blind.py FOLDER    # which holds kim/ and ags/

The groupings are model-labelled. kim keeps its overlapping holes, and loses beds of 0.5 m or less;
the bases of seven units are scored, except in each hole's last interval. On the other sites the
tops of the first natural ground and of the first rock are scored. Holes at one position count once,
and are withheld together. Everything is fitted afresh in each fold, the ground too.

The target is for the method that a run picks on the whole site, which is marked.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import geonb
from geonb.boreholes import blind
from geonb.boreholes.contacts import evidence_of
from geonb.boreholes.framing import proposed_frame
from geonb.boreholes.ground import Ground
from geonb.boreholes.methods import FIELDS, METHODS, STACKED
from geonb.compute.local import one_blas_thread

SHUFFLES = 20
KIM = """topo etchegoin macoma chanac mclure santa_margarita fruitvale round_mountain olcese
freeman_jewett vedder eocene cretaceous basement""".split()  # noqa: SIM905
SCORED = ["topo", "etchegoin", "fruitvale", "round_mountain", "olcese", "freeman_jewett", "vedder"]
Site = tuple[geonb.Boreholes, list[str], pd.DataFrame]


def kim(folder: Path) -> Site:
    holes = geonb.read(folder / "kim/kim_ready.csv")
    logs = holes.intervals.query("base - top > 0.5").sort_values(["hole", "top"], kind="stable")
    scored = logs[logs.duplicated("hole", keep="last") & logs["unit"].isin(SCORED)]
    scored = scored.drop_duplicates(["hole", "unit"])
    scored = scored.assign(above=scored["unit"].map(KIM.index), depth=scored["base"])
    return replace(holes, intervals=logs), KIM, scored


def investigation(holes: geonb.Boreholes, made: str, rock: str) -> Site:
    logs = holes.intervals.sort_values(["hole", "top"], kind="stable")
    units = ["made", "drift", "rock"]
    rank = np.select([logs["unit"].str.contains(made), logs["unit"].str.contains(rock)], [0, 2], 1)
    tops = [logs[rank > above].drop_duplicates("hole").assign(above=above) for above in (0, 1)]
    scored = pd.concat(tops).rename(columns={"top": "depth"})
    return replace(holes, intervals=logs.assign(unit=np.take(units, rank))), units, scored


def measure(site: Site, method: str) -> blind.Score:
    holes, units, scored = site
    evidence, _ = evidence_of(holes, units)
    frame, collars = proposed_frame(evidence, Ground.of(evidence)), evidence.collars
    scored = scored.merge(collars, on="hole").drop_duplicates(["x", "y", "above"])
    scored["z"] -= scored["depth"]
    shuffles = []
    for seed in range(SHUFFLES):
        parts = []
        ids = np.random.default_rng(seed).permutation(holes.intervals["hole"].unique().tolist())
        for fold in np.array_split(ids, 10):
            if len(withheld := scored[scored["hole"].isin(fold)]):
                places = collars.loc[collars["hole"].isin(fold), ["x", "y"]]
                rest = evidence.without(collars.merge(places)["hole"].tolist())
                solution = METHODS[method].build(rest, Ground.of(rest), frame)
                parts.append(blind.predictions(solution, withheld, units))
        shuffles.append(blind.score(pd.concat(parts)))
    return blind.Score(len(scored), *np.mean(shuffles, axis=0)[1:])


def sites_in(folder: Path) -> dict[str, Site]:
    m621 = geonb.read(folder / "ags/m621_widening.ags", unit_column="GEOL_GEOL")
    wigan = geonb.read(folder / "ags/wigan_depot.ags", unit_column="GEOL_GEO2")
    return {
        "kim": kim(folder),
        "m621_widening": investigation(m621, "Made|Topsoil|Rework", "Formation"),
        "wigan_depot": investigation(
            wigan.drop(["ATK/2018/WS10(TP)", "ATK/2018/WS11"]), "MG|TS", "PCM"
        ),
    }


def main() -> int:
    missed = False
    for name, site in sites_in(Path(sys.argv[1])).items():
        evidence, _ = evidence_of(*site[:2])
        frame = proposed_frame(evidence, Ground.of(evidence))
        builders = {method: METHODS[method].build for method in (STACKED, FIELDS)}
        picked = blind.pick(blind.blind_test(evidence, None, frame, builders), list(builders))
        for method in builders:
            with one_blas_thread():
                score = measure(site, method)
            print(
                f"{name}, {method}{' (picked)' * (method == picked)}: {score.contacts} contacts, "
                f"median error {score.median_error:.2f} m, {score.inside:.1%} inside",
                flush=True,
            )
            if method == picked:
                missed |= not 0.8 <= score.inside <= 0.97 or score.median_error > 25
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

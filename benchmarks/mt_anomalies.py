"""Detections and false alarms of the anomaly ranking, on synthetic surveys with planted faults.

The ranking's constants were chosen on `--tuning`: other earths, and four kinds of fault at one
size each. The default run has new earths, random sizes, and five kinds that tuning never saw.
"""

import argparse
import random
import time
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from geonb.earth.blocks import read_blocks
from geonb.mt.anomalies.ranking import THRESHOLD, find_anomalies
from geonb.mt.layered import layered_impedance
from geonb.mt.qc import check_survey
from geonb.mt.sites import Site, Sites
from geonb.mt.synthetic import invented_layout, section_soundings, with_noise

Random = np.random.Generator
FAULTS = 3  # stations in each faulty survey


def layered_survey(rng: Random) -> list[Site]:
    """12 to 30 stations over 3 to 5 layers whose resistivity and thickness drift along the line."""
    stations, layers, density = rng.integers((12, 3, 4), (31, 6, 9))
    period = 10 ** (rng.uniform(-3.5, -2) + np.arange(5 * density + 1) / density)
    along = np.linspace(0, 1, stations)
    middle = np.r_[rng.uniform(0.5, 3.3, layers), np.sort(rng.uniform(2, 3.6, layers - 1))]
    size, waves, start = rng.uniform((0, 0.3, 0), (0.3, 1.2, 1), (middle.size, 3)).T
    earths = 10 ** (middle + size * np.sin(2 * np.pi * (waves * along[:, None] + start)))
    sites = []
    for site, earth in zip(invented_layout(1e4 * along, period).sites, earths, strict=True):
        z = layered_impedance(period, earth[:layers], earth[layers:])
        sites.append(replace(site, z=z[:, None, None] * [[0, 1], [-1, 0]]))
    return sites


def section_survey(rng: Random) -> list[Site]:
    """20 stations over a cover, a contact and two buried blocks, by the 2D forward solver."""
    cover, contact = round(rng.uniform(100, 400), -1), round(rng.uniform(2e3, 8e3), -2)
    rows = [(10 ** rng.uniform(2, 3), None, None, None, None)]
    rows.append((10 ** rng.uniform(1.3, 3), contact, None, cover, 5e3))
    for left, width, top, height in rng.uniform((0, 1e3, 400, 500), (8e3, 3e3, 2e3, 2e3), (2, 4)):
        box = np.round([left, left + width, top, top + height], -2)
        rows.append((10 ** rng.uniform(0.5, 3.5), *box))
    rows.append((10 ** rng.uniform(1.3, 2.3), None, None, None, cover))
    blocks = read_blocks(
        pd.DataFrame(rows, columns=["resistivity", "left", "right", "top", "base"])
    )
    layout = invented_layout(np.linspace(0, 1e4, 20), np.logspace(-2, 2, 25))
    return section_soundings(blocks, layout, None)[0]


def measured(truth: list[Site], rng: Random) -> list[Site]:
    """With 1 to 5% noise. A quarter of the stations have half the periods, and a quarter a gap."""
    noise, stream, sites = rng.uniform(0.01, 0.05), random.Random(int(rng.integers(1e9))), []
    for site in truth:
        index, kind = np.arange(site.period.size), rng.integers(4)
        gap = np.abs(index - rng.integers(index.size)) <= 2
        kept = index % 2 == 0 if kind == 0 else ~gap if kind == 1 else index >= 0
        sites.append(with_noise(site.at(kept), noise * rng.uniform(0.8, 1.25), stream))
    return sites


def planted(site: Site, kind: str, size: float, rng: Random) -> tuple[Site, np.ndarray]:
    """The station with a fault, whose `size` runs from 0 to 1, and the periods that it touches."""
    decades = np.log10(site.period)
    sign, middle = rng.choice([-1, 1]), rng.uniform(decades[0] + 1, decades[-1] - 1)
    band, ones = np.abs(decades - middle) <= 0.5, np.ones(decades.size)
    if kind == "wrong sampling rate":  # the whole curve slides along period
        rate = (2 + 6 * size) ** sign
        return replace(site, frequency=site.frequency * rate), site.period / rate
    spikes = np.isin(np.arange(ones.size), rng.choice(ones.size, 2, replace=False))
    noise = rng.normal(size=ones.size) + 1j * rng.normal(size=ones.size)
    corner = 10 ** (decades[0] + 0.3 + size)
    factor = {
        "static shift": ones * (1.5 + 3.5 * size) ** (sign / 2),
        "spikes": np.exp(spikes * (0.2 + 0.6 * size) * noise / np.abs(noise)),
        "phase off in a band": np.exp(1j * band * sign * np.radians(8 + 17 * size)),
        "noise, errors unchanged": np.exp((0.1 + 0.2 * size) * noise),
        "gain step between bands": np.where(decades > middle, (1.5 + 2.5 * size) ** (sign / 2), 1),
        "dead-band bias": 1 - (0.25 + 0.35 * size) * np.exp(-(((decades - middle) / 0.35) ** 2)),
        "clock error": np.exp(
            1j * sign * np.radians(20 + 40 * size) * site.period[0] / site.period
        ),
        "electrode low-pass": 1 / (1 + 1j * corner / site.period),
    }[kind]
    z, error, row = site.z.copy(), site.z_error.copy(), rng.integers(2)
    z[:, row] *= factor[:, None]
    error[:, row] *= np.abs(factor)[:, None]
    return replace(site, z=z, z_error=error), site.period[np.abs(np.log(factor + 0j)) > 0.05]


TUNED = ["static shift", "spikes", "phase off in a band", "noise, errors unchanged"]
UNSEEN = [
    "gain step between bands", "dead-band bias", "clock error", "electrode low-pass",
    "wrong sampling rate",
]  # fmt: skip


def clean(title: str, surveys: list[list[Site]]) -> None:
    found = [find_anomalies(Sites(tuple(sites))) for sites in surveys]
    stations, data = pd.concat([f.stations for f in found]), pd.concat([f.data for f in found])
    odd = stations[stations["score"] >= THRESHOLD]
    alarmed = sum(
        bool((f.data["kind"] != "ordinary").any() or f.stations["score"].max() >= THRESHOLD)
        for f in found
    )
    print(
        f"Clean {title}: {alarmed} of {len(found)} surveys with any alarm; {len(odd)} of "
        f"{len(stations):,} stations {odd['kind'].value_counts().to_dict()}; "
        f"{(data['kind'] != 'ordinary').sum()} of {len(data):,} data; "
        f"{sum(len(f.edits) for f in found)} edits proposed"
    )


def faulty(surveys: list[list[Site]], kinds: list[str], tuning: bool, rng: Random) -> None:
    rows, top_data, bystanders = defaultdict(list), [], []
    for turn, sites in enumerate(surveys):
        sites, faults, touched = list(sites), {}, set()
        for place, index in enumerate(rng.choice(len(sites), FAULTS, replace=False)):
            kind = kinds[(FAULTS * turn + place) % len(kinds)]
            sites[index], periods = planted(
                sites[index], kind, 0.4 if tuning else rng.random(), rng
            )
            faults[sites[index].name] = kind
            touched |= {(sites[index].name, f"{period:.5g}") for period in periods}
        survey = Sites(tuple(sites))
        found, rules = find_anomalies(survey), check_survey(survey).flags
        table = found.stations.set_index("station")
        for name, kind in faults.items():
            rank, score, called = table.loc[name, ["rank", "score", "kind"]]
            seen = score >= THRESHOLD or table.loc[name, "unusual_data"] > 0
            by_rules = name in set(rules["station"])
            rows[kind].append((rank <= FAULTS, seen, called == "static shift", by_rules))
        bystanders += (table.drop(list(faults))["score"] >= THRESHOLD).tolist()
        odd = found.data[found.data["kind"] != "ordinary"]
        top_data += [
            (s, f"{p:.5g}") in touched for s, p in zip(odd.station, odd.period, strict=True)
        ]
    print(f"{'Fault':26}{'planted':>8}{'in top 3':>10}{'flagged':>9}{'as shift':>10}{'by QC':>7}")
    for kind in kinds:
        top, seen, shift, rules = np.mean(rows[kind], axis=0)
        print(f"{kind:26}{len(rows[kind]):8}{top:10.0%}{seen:9.0%}{shift:10.0%}{rules:7.0%}")
    for title, some in (("tuned", TUNED), ("unseen", UNSEEN)):
        if hits := [row[0] for kind in some for row in rows[kind]]:
            print(f"Of the {title} kinds, {np.mean(hits):.0%} are in the top {FAULTS}")
    precision = np.mean([row[0] for kind in kinds for row in rows[kind]])
    print(
        f"Precision at {FAULTS}: {precision:.0%}. Sound stations flagged beside them: "
        f"{sum(bystanders)} of {len(bystanders):,}. Of {len(top_data):,} flagged data, "
        f"{np.mean(top_data):.0%} are at a period that a fault touches."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true")
    tuning = parser.parse_args().tuning
    rng, start = np.random.default_rng(1 if tuning else 2), time.process_time()
    earths, sections, repeats = (12, 3, 2) if tuning else (48, 8, 3)
    layered = [layered_survey(rng) for _ in range(earths)]
    profiles = [section_survey(rng) for _ in range(sections)] * repeats
    clean("1D", [measured(truth, rng) for truth in layered])
    clean("2D", [measured(truth, rng) for truth in profiles])
    surveys = [measured(truth, rng) for truth in layered + profiles]
    faulty(surveys, TUNED if tuning else TUNED + UNSEEN, tuning, rng)
    print(f"{time.process_time() - start:.0f} s of CPU")


if __name__ == "__main__":
    main()

"""What the approval card says of a joint inversion. Every phrase comes from the numbers."""

import numpy as np
import pandas as pd

from geonb.agents.inverting import start_in_words
from geonb.agents.joint.job import JointJob, unused_text
from geonb.agents.joint.settings import JointSettings
from geonb.agents.mt.inversion_proposal import proposal_text
from geonb.display.words import count, length, listing, number
from geonb.earth.edits import Edits
from geonb.earth.line import Floats
from geonb.joint.survey import Pair
from geonb.mt.sites import MU_0
from geonb.soundings.readings import TITLES, layout_text
from geonb.workflow.result import Notice

GALVANIC = (
    "A DC sounding has a galvanic shift of its own, from the ground at its potential electrodes. "
    "It is taken to have none, so MT is levelled to the DC sounding, and not to the truth. Thin "
    "layers bias the factor too, mostly downwards. Its standard error allows for that, but not "
    "where they are of great contrast."
)
_MOST_PAIRS = 30
_LABELS = {"Data": "MT data", "Edits": "Edits", "Left out": "Left out", "Errors": "MT errors"}


def card_text(
    job: JointJob, depths: Floats, settings: JointSettings, proposed: Edits | None
) -> tuple[str, list[tuple[str, str]], list[str], list[str]]:
    """The headline, facts, assumptions and warnings."""
    _, of_mt, noted, warnings = proposal_text(job.mt, depths, settings, proposed)
    readings = job.readings
    facts = [
        ("Pairs", _pairs_text(job.pairing.table)),
        *(
            (f"{TITLES[str(method)]} data", _data_text(rows, getattr(settings, f"{method}_floor")))
            for method, rows in readings.groupby("method", sort=False)
        ),
        *((_LABELS[name], text) for name, text in of_mt if name in _LABELS),
        ("Mesh", dict(of_mt)["Mesh"]),
        ("Solver", _solver_text(settings)),
    ]
    assumptions = [
        "The earth is layered below each station, and the same below its sounding. Static shift "
        "is one factor on MT's apparent resistivity at all periods.",
        *[GALVANIC] * (readings["method"] == "dc").any().item(),
        *left_open(readings),
        *(text for text in noted if text.startswith("At ")),
    ]
    headline = (
        f"Invert {count(len(job.pairs), 'MT station')} together with {job.methods}, for a smooth "
        f"layered earth and a static shift{' each' * (len(job.pairs) > 1)}."
    )
    first = [*job.lone_soundings, *job.short_soundings, *_gaps(job.pairs)]
    return headline, facts, assumptions, [*first, *warnings, *job.lone_stations]


def _pairs_text(table: pd.DataFrame) -> str:
    ways = listing([f"{n:,} by {how}" for how, n in table["paired_by"].value_counts().items()])
    lines = [
        f"{station} with {TITLES[method]} {sounding}, by {how}"
        + (f", {length(round(apart))} apart" if np.isfinite(apart) else "")
        for station, method, sounding, how, apart in table.to_numpy()[:_MOST_PAIRS]
    ]
    more = [f"The table of pairs has {len(table) - _MOST_PAIRS} more."] * (len(table) > _MOST_PAIRS)
    return "\n".join([f"Paired: {ways}."] * (len(table) > 1) + lines + more)


def _data_text(rows: pd.DataFrame, floor: float) -> str:
    used, is_tem = rows[rows["reason"] == ""], rows["method"].iloc[0] == "tem"
    low, high = (number(value, 2) for value in used["resistivity"].agg(["min", "max"]))
    return (
        f"{count(rows['sounding'].nunique(), 'sounding')}: {layout_text(used)}. {len(used):,} of "
        f"{count(len(rows), 'gate' if is_tem else 'reading')}{unused_text(rows)}, with apparent "
        f"resistivities from {low} to {high} Ω·m. Errors are the larger of the file's and "
        f"{number(100 * floor)}%{' of the voltage' * is_tem}."
    )


def _solver_text(settings: JointSettings) -> str:
    weight = f"at smoothing {settings.smoothing:g}" if settings.smoothing else "as the data allow"
    start = f"{settings.start_resistivity:g} Ω·m" if settings.start_resistivity else None
    start = start or "the sounding's median apparent resistivity"
    return (
        "The shift and the layers are solved for together, from "
        f"{start_in_words(start, settings, 'Ω·m', np.empty(0), np.empty(0))}. Occam then smooths "
        f"the layers {weight}, aiming at RMS {settings.target_rms:g} for each data set. Each stage "
        f"takes at most {count(settings.max_iterations, 'iteration')}."
    )


def left_open(readings: pd.DataFrame) -> list[str]:
    """What the readers assumed, each with its soundings unless it holds for all."""
    told = []
    for method, rows in readings.groupby("method", sort=False):
        lines = rows.assign(assumed=rows["assumed"].str.split("\n")).explode("assumed")
        for text, own in lines[lines["assumed"] != ""].groupby("assumed", sort=False):
            names = list(own["sounding"].unique())
            which = f" {listing(names, 3)}" * (len(names) < rows["sounding"].nunique())
            told.append(f"{TITLES[str(method)]}{which}: {text}")
    return told


def _gaps(pairs: list[Pair]) -> list[Notice]:
    """A forecast from the apparent resistivities, of which MT's may be shifted."""
    lines = []
    for pair in pairs:
        period, log_rho = (
            pair.curve.period[pair.curve.used],
            pair.curve.observed[0, pair.curve.used],
        )
        top = float(np.sqrt(10**log_rho * period / (2 * np.pi * MU_0)).min())
        if (reach := max(anchor.rough_depths.max() for anchor in pair.anchors)) < top / 2:
            lines.append(
                f"At {pair.site.name}, the sounding looks about {length(reach)} down and MT from "
                f"about {length(top)}, so the shift may not be determined"
            )
    return [Notice(".\n".join(lines), "Use shorter MT periods, or a deeper sounding")] * bool(lines)

"""The findings that follow from a ranking, and what it could not test."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from geonb.display.words import count, listing, number
from geonb.earth.findings import Finding
from geonb.earth.line import locate_line
from geonb.mt.anomalies import verdicts as say
from geonb.mt.anomalies.grid import STEP
from geonb.mt.anomalies.patterns import FEWEST
from geonb.mt.sites import Sites

_MOST_NAMED = 3  # stations of one kind that get a finding each
_WIDESPREAD = 0.25  # share of the stations, and at least three
_REMEDIES = {
    say.CONVENTION: "QC's edits correct this.",
    say.SHIFT: "A small body under the dipole does the same. Check the proposed factor against a "
    "TEM sounding, or let a 2D inversion solve for it.",
    say.BAD: "Look at the curve and the field notes before taking the proposed edits: a nearby "
    "source or strongly 3D ground can do this too.",
    say.OTHER: "No edit is proposed for what may be geology. Check the station's position and "
    "set-up, and keep it unless you find a cause.",
}


def anomaly_findings(sites: Sites, stations: pd.DataFrame, data: pd.DataFrame) -> list[Finding]:
    odd = data[data["kind"] != say.ORDINARY]
    return [*_of_stations(stations), *_of_periods(odd, stations), *_untested(sites, stations)]


def _of_stations(stations: pd.DataFrame) -> Iterator[Finding]:
    for kind in filter(_REMEDIES.__contains__, stations["kind"].unique()):
        code, rows = kind.replace(" ", "_"), stations[stations["kind"] == kind]
        named = len(rows) if len(rows) <= _MOST_NAMED + 1 else _MOST_NAMED
        for name, reason in rows[["station", "reason"]].to_numpy()[:named]:
            yield Finding("warning", code, name, f"{name}: {reason}", _REMEDIES[kind])
        if rest := list(rows["station"][named:]):
            message = f"Also of the kind '{kind}', with lower scores: {listing(rest)}."
            remedy = "The table of stations gives each reason."
            yield Finding("warning", code, count(len(rest), "station"), message, remedy)


def _of_periods(odd: pd.DataFrame, stations: pd.DataFrame) -> Iterator[Finding]:
    """Periods at which many stations are unusual, and data that are so at ordinary stations."""
    bins = odd.groupby(np.round(np.log10(odd["period"].to_numpy(float)) / STEP))
    least = max(3, _WIDESPREAD * len(stations))
    if told := [
        f"{rows['station'].nunique()} near {number(rows['period'].median(), 2)} s"
        for _, rows in bins
        if rows["station"].nunique() >= least
    ]:
        message = f"Many of the {len(stations):,} stations are unusual at once: {listing(told)}."
        remedy = "Look for a common cause, such as a dead band or the mains."
        yield Finding("warning", "unusual_period", "survey", message, remedy)
    ordinary = stations["station"][stations["kind"] == say.ORDINARY]
    if len(lone := odd[odd["station"].isin(ordinary)]):
        names = listing(list(lone["station"].unique()))
        message = f"Otherwise ordinary stations hold {count(len(lone), 'unusual value')}: {names}."
        remedy = "The table of periods gives each reason."
        yield Finding("warning", "unusual_data", "survey", message, remedy)


def _untested(sites: Sites, stations: pd.DataFrame) -> Iterator[Finding]:
    unjudged = stations["kind"] == say.UNJUDGED
    if names := list(stations["station"][unjudged]):
        message = f"Not judged, for want of plane-wave impedances: {listing(names)}."
        yield Finding("warning", "not_judged", "survey", message, "See what QC says of them.")
    judged = stations[~unjudged]
    lacks = {
        "period_score": "Not compared along period, which takes 8 data in a curve",
        "space_score": "Not compared with neighbours, so that no static shift can show; that takes "
        "a position, one frame, and two stations within 300 km that share its periods",
        "pattern_score": f"Not compared with the survey's patterns, which take {FEWEST} stations",
    }
    for column, why in lacks.items():
        if names := list(judged["station"][judged[column].isna()]):
            who = "every station" if len(names) == len(judged) > 1 else listing(names)
            remedy = "The other tests still hold."
            yield Finding("info", "not_compared", "survey", f"{why}: {who}.", remedy)
    line = locate_line([site.latitude for site in sites], [site.longitude for site in sites])
    if not line.located and judged["space_score"].notna().any():
        message = "The stations have no positions, so neighbours are taken by peg or in file order."
        yield Finding("warning", "no_positions", "survey", message, "Give positions.")

"""The agent that ranks a survey's stations and periods by how unusual they are."""

from dataclasses import replace
from typing import Any

import pandas as pd

from geonb.agents.mt.edits import DataSettings
from geonb.agents.mt.loading import notices, status_of
from geonb.agents.mt.processing.base import ProcessingAgent, Survey
from geonb.display.words import count, listing
from geonb.earth.edits import Edit, Edits
from geonb.earth.findings import findings_table
from geonb.errors import GeonbError
from geonb.mt.anomalies.ranking import THRESHOLD, find_anomalies
from geonb.mt.anomalies.summary import anomaly_findings
from geonb.mt.anomalies.verdicts import ORDINARY, UNJUDGED
from geonb.mt.curves import curves
from geonb.mt.periods import within
from geonb.mt.plots.anomalies import anomaly_chart
from geonb.mt.plots.soundings import soundings
from geonb.mt.qc import check_survey
from geonb.mt.qc.flags import Flag, flags_table
from geonb.mt.sites import Sites
from geonb.workflow.declaration import setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber

_MOST_CURVES = 6


class AnomalySettings(DataSettings):
    anomaly_threshold: float = setting(
        THRESHOLD, "Anomaly threshold",
        "The least score, in robust standard deviations, that counts as unusual.", ge=2, le=100,
    )  # fmt: skip


class AnomalyDetectionAgent(ProcessingAgent):
    """Ranks the stations and periods of `sites` (or a `path`), and changes nothing.

    Gives `station_ranking` and `period_ranking`, with a score, kind and reason in each row;
    `anomalies`, a table of findings; and `edits`: its own proposals, then QC's and those given.
    """

    settings = AnomalySettings

    def process(
        self, survey: Survey, inputs: dict[str, Any], settings: AnomalySettings
    ) -> AgentResult:
        if survey.proposed is None:  # a table with origins replaces QC's, so it must hold them
            survey = replace(survey, proposed=check_survey(survey.given).edits)
        sites, threshold = survey.chosen(), settings.anomaly_threshold
        found = find_anomalies(sites, threshold)
        stations, data = found.stations, _with_rules(found.data, survey.screened())
        if (stations["kind"] == UNJUDGED).all():
            raise GeonbError(
                "No station can be judged: each has too few plane-wave impedances of its own, "
                "and too few stations to compare with",
                "Give more periods or more stations, or use qc",
            )
        stations = _with_rejections(stations, data)
        odd = data[data["kind"] != ORDINARY]
        new = odd[~odd["rejected_by_qc"]]
        own = [row for row in found.edits if row.action != "reject" or _covers(row, new)]
        findings = anomaly_findings(sites, stations, data)
        unusual = stations[stations["score"] >= threshold]
        return AgentResult(
            status_of(findings),
            _summary(stations, unusual, odd, threshold) + _uncompared(stations),
            {
                "station_ranking": stations,
                "period_ranking": data,
                "anomalies": findings_table(findings),
                "edits": Edits((*own, *survey.edits()[0])),  # so that a person's restore wins
                "n_unusual_stations": len(unusual),
                "n_unusual_data": len(odd),
                "anomaly_threshold": threshold,
            },
            notices(findings),
            figures=_figures(sites, stations, data, threshold),
            key_numbers=[
                KeyNumber(
                    "Unusual stations", f"{len(unusual):,} of {len(stations):,}", _kinds(unusual)
                ),
                KeyNumber(
                    "Unusual data",
                    f"{len(odd):,} of {len(data):,}",
                    f"QC's rules reject {len(odd) - len(new):,} of them" if len(odd) else "",
                ),
                KeyNumber(
                    "Highest score",
                    f"{stations['score'][0]:.1f}",
                    f"at {stations['station'][0]}; unusual from {threshold:g}",
                ),
                KeyNumber("Edits proposed", f"{len(own):,}", "beyond QC's; none is applied"),
            ],
        )


def _with_rules(data: pd.DataFrame, screened: Sites) -> pd.DataFrame:
    kept = {
        (curve.station, period, curve.component)
        for site in screened
        for curve in curves(site)
        for period in curve.period.tolist()
    }
    keys = zip(data["station"], data["period"], data["component"], strict=True)
    return data.assign(rejected_by_qc=pd.Series([key not in kept for key in keys], dtype=bool))


def _with_rejections(stations: pd.DataFrame, data: pd.DataFrame) -> pd.DataFrame:
    """An ordinary station is not a sound one where the whole survey is poor."""
    counts = data.groupby("station")["rejected_by_qc"].sum()
    rejected = counts.reindex(stations["station"], fill_value=0).to_numpy(int)
    rows = zip(stations["reason"], stations["kind"], rejected, strict=True)
    reasons = [
        reason + f" QC's rules reject {n:,} of its data." * bool(n and kind == ORDINARY)
        for reason, kind, n in rows
    ]
    return stations.assign(reason=reasons, rejected_by_qc=rejected)


def _covers(row: Edit, data: pd.DataFrame) -> bool:
    own = data[(data["station"] == row.target) & (data["component"] == row.component)]
    return (
        bool(within(own["period"].to_numpy(float), row.low, row.high).any()) if len(own) else False
    )


def _kinds(unusual: pd.DataFrame) -> str:
    return ", ".join(f"{kind}: {n:,}" for kind, n in unusual["kind"].value_counts().items())


def _summary(
    stations: pd.DataFrame, unusual: pd.DataFrame, odd: pd.DataFrame, threshold: float
) -> str:
    judged = count(int((stations["kind"] != UNJUDGED).sum()), "station")
    if len(unusual):
        names = [f"{name} ({kind})" for name, kind in unusual[["station", "kind"]].to_numpy()]
        verb = "stands" if len(unusual) == 1 else "stand"
        return f"Of {judged}, {len(unusual):,} {verb} out: {listing(names, 4)}."
    told = (
        f"Of {judged}, none is unusual as a whole: the highest score is "
        f"{stations['score'][0]:.1f}, against a threshold of {threshold:g}."
    )
    if odd.empty:
        return f"{told} No datum reaches it either."
    where = listing(list(odd["station"].unique()), 4)
    return f"{told} It is reached by {count(len(odd), 'datum', 'data')}, at {where}."


def _uncompared(stations: pd.DataFrame) -> str:
    """Silence about a station that had no neighbours would pass for a clean bill."""
    alone = stations[(stations["kind"] != UNJUDGED) & stations["level_score"].isna()]
    if alone.empty:
        return ""
    names = listing(list(alone["station"]), 4)
    return f" No static shift could show at {names}, for want of neighbours to compare with."


def _figures(
    sites: Sites, stations: pd.DataFrame, data: pd.DataFrame, threshold: float
) -> dict[str, ResultFigure]:
    figures = {
        "anomalies": ResultFigure(
            anomaly_chart,
            {
                "sites": sites,
                "stations": stations[["station", "score", "kind"]],
                "data": data[["station", "period", "component", "score", "kind"]],
                "threshold": threshold,
            },
            "Anomaly scores",
            "Each station's score above, and each datum's below. A static shift moves a whole "
            "curve, so it shows in the station's score alone.",
        )
    }
    if names := list(stations["station"][stations["score"] >= threshold][:_MOST_CURVES]):
        odd = data[(data["kind"] != ORDINARY) & data["station"].isin(names)]
        rows = odd[["station", "period", "component", "reason"]].to_numpy().tolist()
        flags = flags_table(Flag(s, p, c, "outlier", why, False) for s, p, c, why in rows)
        figures["unusual_soundings"] = ResultFigure(
            soundings,
            {"sites": sites.select(names), "flags": flags},
            "The most unusual stations",
            "Apparent resistivity and phase, in order along the line. Unusual data are hollow.",
        )
    return figures

"""The agent that checks an MT survey."""

from dataclasses import replace
from typing import Any

from geonb.agents.mt.edits import DataSettings, edits_in_force, whole_rejections
from geonb.agents.mt.loading import notices, status_of, survey_of
from geonb.agents.pages import paged, worst_few
from geonb.display.words import count, number, percent
from geonb.earth.edits import Edits
from geonb.earth.findings import findings_table
from geonb.earth.line import locate_line
from geonb.mt.editing import apply_edits
from geonb.mt.plots.flags import flag_chart
from geonb.mt.plots.pseudosections import pseudosections
from geonb.mt.plots.soundings import MOST_PANELS, soundings
from geonb.mt.plots.station_map import station_map
from geonb.mt.qc import QualityReport, check_survey
from geonb.mt.sites import Sites
from geonb.workflow.agent import DeclaredAgent
from geonb.workflow.declaration import Fraction, setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber


class QCSettings(DataSettings):
    max_relative_error: Fraction = setting(
        0.5, "Largest error", "Propose rejecting data whose error is above this share of |Z|.", gt=0
    )
    min_outlier: Fraction = setting(
        0.15, "Least outlier", "The least jump from the trend, as a share of |Z|, to flag.", gt=0
    )
    max_phase_misfit: float = setting(
        15.0,
        "Largest phase misfit",
        "Propose rejecting bands that miss every layered earth by more than this.",
        unit="degrees",
        gt=0,
    )


class DataQCAgent(DeclaredAgent):
    """Checks `sites` (or a `path`), after any edits given, and changes nothing.

    Gives `findings`, `qc_table` (by station), `flags` (by datum), `counts`, and `edits`: those
    given, followed by those that it proposes.
    """

    inputs = ("sites", "path")
    settings = QCSettings

    def run(self, inputs: dict[str, Any], settings: QCSettings) -> AgentResult:
        as_read = survey_of(self.require(inputs, *self.inputs))
        given, set_aside = edits_in_force(as_read, None, settings)
        sites = apply_edits(as_read, given)
        sites = sites.drop(whole_rejections(sites, given))
        sites = sites.select(period_range=settings.band)
        limits = settings.model_dump(exclude=set(DataSettings.model_fields))
        report = check_survey(sites, **limits)
        findings = [*sites.findings, *report.findings]
        if given.rows:
            findings = [
                replace(f, message=f"{f.message} This counts what your edits reject.")
                if f.code == "missing"
                else f
                for f in findings
            ]
        data = {
            "findings": findings_table(findings),
            "qc_table": report.stations,
            "flags": report.flags,
            "edits": Edits((*given, *report.edits)),
            "counts": report.counts,
            "n_stations": len(sites),
        }
        return AgentResult(
            status_of(findings),
            _summary(report),
            data,
            [*set_aside, *notices(findings)],
            figures=_figures(sites, report),
            key_numbers=_key_numbers(report),
        )


def _summary(report: QualityReport) -> str:
    n = report.counts
    corrections = sum(row.action != "reject" for row in report.edits)
    counts = {"correction": corrections, "rejection": n["rejected"]}
    proposals = [count(total, kind) for kind, total in counts.items() if total]
    return (
        f"Checked {count(n['stations'], 'station')}: {n['flagged']:,} of {n['data']:,} data are "
        f"flagged, and {n['tensors_out_of_quadrant']:,} of {n['tensors']:,} tensors have a phase "
        f"out of quadrant. QC proposes {' and '.join(proposals) or 'no edits'}."
    )


def _key_numbers(report: QualityReport) -> list[KeyNumber]:
    n, table = report.counts, report.stations
    present = n["kept"] + n["rejected"]
    verdicts = table["verdict"].value_counts().items()
    error = table["median_error"].dropna()
    return [
        KeyNumber(
            "Stations", f"{n['stations']:,}", ", ".join(f"{k} {word}" for word, k in verdicts)
        ),
        KeyNumber(
            "Data kept", percent(n["kept"] / max(present, 1)), f"{n['kept']:,} of {present:,}"
        ),
        KeyNumber(
            "Out of quadrant", f"{n['tensors_out_of_quadrant']:,}", f"of {n['tensors']:,} tensors"
        ),
        KeyNumber("Median error", f"{number(100 * error.median(), 2)}%", "of |Z|, as stated")
        if len(error)
        else KeyNumber("Median error", "none", "the files state no errors"),
    ]


def _figures(sites: Sites, report: QualityReport) -> dict[str, ResultFigure]:
    flags = report.flags
    line = locate_line([site.latitude for site in sites], [site.longitude for site in sites])
    names, ranked = (
        sites.names,
        list(report.stations.sort_values("share_kept", kind="stable")["station"]),
    )
    along, note = worst_few([names[i] for i in line.order], ranked, "most flagged")
    curves = {
        key: ResultFigure(
            soundings,
            {"sites": sites.select(page), "flags": flags[flags["station"].isin(page)]},
            title,
            f"Apparent resistivity and phase as read. Flagged data are hollow.{note}",
        )
        for key, title, page in paged("soundings", "Soundings", along, MOST_PANELS)
    }
    overview = {
        "flags": ResultFigure(
            flag_chart,
            {"sites": sites, "flags": flags},
            "Flags",
            "Each datum by station and period, coloured by the reason for its flag.",
        ),
        "station_map": ResultFigure(
            station_map,
            {"sites": sites, "report_stations": report.stations},
            "Station map",
            "Positions as read, with QC's verdict on each station.",
        ),
        "pseudosections": ResultFigure(
            pseudosections,
            {"sites": sites},
            "Pseudosections",
            "Apparent resistivity and phase as read, by station and period.",
        ),
    }
    return curves | overview if len(sites) == 1 else overview | curves

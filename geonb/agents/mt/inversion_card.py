"""What the cards say before and after a 1D inversion. Every phrase comes from the numbers."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geonb.agents.mt.loading import notices
from geonb.agents.pages import paged
from geonb.display.words import count, length, listing, number, percent
from geonb.earth.edits import SELECTIONS, Edits, read_edits
from geonb.earth.findings import Finding
from geonb.earth.section_plot import section_figure
from geonb.mt.invert1d import Inversion1D, Sounding
from geonb.mt.plots.fit_curves import STATIONS_PER_PAGE, fit_curves
from geonb.mt.plots.misfit import misfit_figure
from geonb.mt.qc import check_survey
from geonb.mt.qc.flags import CODES
from geonb.mt.sites import Floats, Sites
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice, Status

_COMPONENTS = {"det": "the determinant", "xy": "Zxy", "yx": "Zyx"}
# Faults that leave a model wrong or misplaced however well it fits.
_OPEN_FAULTS = ("misplaced_station", "no_position", "shared_position", "shared_name")


@dataclass(frozen=True)
class Job:
    corrected: Sites  # with the edits' corrections
    edited: Sites  # and with their rejections
    edits: Edits
    soundings: list[Sounding]  # of the stations that are not left out
    left_out: dict[str, str]  # the reason for each

    @property
    def periods(self) -> tuple[int, int]:
        """How many are used, of how many that those stations have in the range."""
        used = sum(each.periods_used for each in self.soundings)
        return used, sum(each.periods_available for each in self.soundings)


def proposal_text(
    job: Job, depths: Floats, settings: Any, proposed: Edits | None
) -> tuple[str, list[tuple[str, str]], list[str], list[str]]:
    """The headline, facts, assumptions and warnings of the approval card."""
    usable = [each for each in job.soundings if each.invertible]
    used, available = job.periods
    period = np.concatenate([each.period[each.used] for each in usable])
    components = Counter(_COMPONENTS[each.component] for each in usable)
    what = listing([f"{name} at {count(n, 'station')}" for name, n in components.items()])
    floor, floored = f"{number(100 * settings.error_floor)}%", sum(each.floored for each in usable)
    weight = (
        f"smoothing fixed at {settings.smoothing:g}" if settings.smoothing else "smoothest model"
    )
    start = f"{settings.start_resistivity:g} Ω·m" if settings.start_resistivity else None
    facts = [
        (
            "Data",
            f"{what[0].upper()}{what[1:]}, from {number(period.min())} to "
            f"{number(period.max())} s: {used:,} of {available:,} periods.",
        ),
        ("Edits", _edits_text(job, settings, proposed)),
        ("Left out", "\n".join(f"{name}: {why}" for name, why in job.left_out.items())),
        (
            "Errors",
            f"The larger of the file's and {floor} of |Z|. The floor sets {floored:,} of {used:,}.",
        ),
        (
            "Mesh",
            f"{depths.size + 1} layers, with interfaces from {length(depths[0])} "
            f"to {length(depths[-1])}.",
        ),
        (
            "Solver",
            f"Occam, {weight}, aiming at RMS {settings.target_rms:g} in at most "
            f"{count(settings.max_iterations, 'iteration')}, from "
            f"{start or 'the median apparent resistivity'}.",
        ),
    ]
    assumptions = ["The earth is layered below each station. Static shift is not corrected."]
    noted: dict[str, list[str]] = {}
    for each in usable:
        for note in each.notes:
            noted.setdefault(note, []).append(each.station)
    assumptions += [f"At {listing(names, 3)}, {note}." for note, names in noted.items()]
    headline = (
        f"Invert {count(len(usable), 'station')} for smooth layered earths, on "
        f"{percent(used / available)} of their data, with a {floor} error floor."
    )
    return headline, [fact for fact in facts if fact[1]], assumptions, _not_inverted(job)


def _edits_text(job: Job, settings: Any, proposed: Edits | None) -> str:
    lines = ["QC was skipped."] if proposed is None else []
    if settings.edits is not None and proposed is not None:
        replaces = read_edits(settings.edits).whole
        lines.append(f"Your table {'replaces' if replaces else 'adds to'} QC's proposals.")
    if settings.keep_flags:
        lines.append(f"QC is overruled on: {', '.join(settings.keep_flags)}.")
    lost = sum(
        int((np.isfinite(before.z) & ~np.isfinite(after.z))[:, [0, 1], [1, 0]].sum())
        for before, after in zip(job.corrected, job.edited, strict=True)
    )
    rows = [row for row in job.edits if row.action in SELECTIONS]
    if causes := Counter(
        CODES.get(row.origin.removeprefix("qc:"), "your choice").lower() for row in rows
    ):
        why = ", ".join(f"{cause} ({count(n, 'row')})" for cause, n in causes.most_common())
        lines.append(f"{count(lost, 'impedance')} rejected: {why}.")
    corrections = [row for row in job.edits if row.action not in SELECTIONS]
    lines += [f"Correction: {job.edits.describe(row)}. {row.reason}".strip() for row in corrections]
    return "\n".join(lines) or "None: every datum is used as read."


def _not_inverted(job: Job) -> list[str]:
    lines = [
        f"{each.station} gets no model: {each.problem}." for each in job.soundings if each.problem
    ]
    remedy = "Restore data in the edits, change the period range or component, or leave it out"
    return [Notice("\n".join(lines), remedy)] if lines else []


def outcome(job: Job, inversion: Inversion1D, target_rms: float) -> AgentResult:
    table, left_out = inversion.stations, job.left_out
    inverted = table[table["rms"].notna()]
    used, available = job.periods
    fitted, wanted = int(table["fitted"].sum()), len(table)
    depth = inverted["depth_of_investigation"]
    reach = f"{length(depth.min())} to {length(depth.max())}"
    summary = (
        f"Kept {percent(used / available)} of the data, which support a depth of "
        f"{'about ' if len(inverted) > 1 else ''}{length(depth.median())}. {fitted} of "
        f"{count(wanted, 'station')} {'fits' if wanted == 1 else 'fit'} to RMS {target_rms:g} or "
        f"less; overall RMS is {inversion.rms:.2f}."
    )
    if left_out:
        summary += f" Left out: {listing(list(left_out), 3)}."
    warnings = [
        *notices(_open_faults(job, list(inverted["station"]))),
        *_not_inverted(job),
        *_misfits(inverted[~inverted["fitted"]], target_rms),
        *(
            Notice(f"{row.station!s}: {row.reason!s}", "Look at its data")
            for row in table[table["rms"].isna()].itertuples()
            if row.station in {each.station for each in job.soundings if each.invertible}
        ),
    ]
    data = {
        "model": inversion.model,
        "stations": table,
        "edits": job.edits,
        "fit": inversion.fit,
        "history": inversion.history,
        "chi2": inversion.chi2,
        "rms": inversion.rms,
    }
    key_numbers = [
        KeyNumber("Data kept", percent(used / available), f"{used:,} of {available:,} periods"),
        KeyNumber("Depth supported", length(depth.median()), f"median; {reach}" * (len(depth) > 1)),
        KeyNumber("Stations fitted", f"{fitted} of {wanted}", f"to RMS {target_rms:g} or less"),
        KeyNumber(
            "RMS misfit", f"{inversion.rms:.2f}", f"worst station {inverted['rms'].max():.2f}"
        ),
    ]
    status: Status = "needs_review" if warnings else "success"
    figures = _figures(inversion)
    return AgentResult(status, summary, data, warnings, figures=figures, key_numbers=key_numbers)


def _open_faults(job: Job, inverted: list[str]) -> list[Finding]:
    """What QC still finds in the data as inverted."""
    report = check_survey(job.corrected.select(inverted))
    faults = [f for f in report.findings if f.severity == "error" or f.code in _OPEN_FAULTS]
    used = {(s.station, period) for s in job.soundings for period in s.period[s.used].tolist()}
    near = report.flags[(report.flags["code"] == "near_field") & report.flags["rejected"]]
    if kept := used & set(zip(near["station"], near["period"], strict=True)):
        message = (
            f"{count(len(kept), 'period')} in a source's near field were inverted as plane waves."
        )
        remedy = "Distrust the deep resistor that they make, or accept QC's rejections."
        faults.append(Finding("warning", "near_field", "survey", message, remedy))
    return faults


def _misfits(rows: pd.DataFrame, target_rms: float) -> list[str]:
    lines = [
        f"{row.station!s} cannot be fitted to RMS {target_rms:g} (it reaches {row.rms:.2f}): "
        f"{row.reason!s}."
        for row in rows.sort_values("rms", ascending=False).itertuples()
    ]
    remedy = "Look at the Fit figure. Reject bands that misfit, or raise the floor if data scatter"
    return [Notice("\n".join(lines), remedy)] if lines else []


def _figures(inversion: Inversion1D) -> dict[str, ResultFigure]:
    model, fit, table = inversion.model, inversion.fit, inversion.stations
    figures = {
        "section": ResultFigure(
            section_figure,
            {"model": model},
            model.title,
            "Stations are inverted one by one. Colours fade below the depth of investigation.",
        )
    }
    along = [model.stations[index] for index in model.line.order]
    rows = table.set_index("station", drop=False)
    for key, title, names in paged("fit", "Fit", along, STATIONS_PER_PAGE):
        page = {
            "fit": fit[fit["station"].isin(names)],
            "stations": rows.loc[names].reset_index(drop=True),
        }
        caption = (
            "Observed data with their errors, the response, and the model. Unused data are hollow."
        )
        figures[key] = ResultFigure(fit_curves, page | {"model": model}, title, caption)
    figures["misfit"] = ResultFigure(
        misfit_figure,
        {"fit": fit, "stations": table},
        "Misfit",
        "RMS by station, and residuals by station and period, in units of their errors.",
    )
    return {"fit": figures["fit"]} | figures if len(table) == 1 else figures

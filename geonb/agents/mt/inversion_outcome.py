"""What the result card says of a 1D inversion. Every phrase comes from the numbers."""

from collections import Counter
from typing import Any

import pandas as pd

from geonb.agents.mt.inversion_proposal import Job, not_inverted
from geonb.agents.pages import paged
from geonb.display.words import count, length, listing, percent
from geonb.earth.edits import SELECTIONS
from geonb.earth.section_plot import section_figure
from geonb.mt.invert1d import Inversion1D
from geonb.mt.invert1d.second_look import SLACK, held_back_by_mesh, strained
from geonb.mt.plots.fit_curves import STATIONS_PER_PAGE, fit_curves
from geonb.mt.plots.misfit import misfit_figure
from geonb.mt.qc import check_survey
from geonb.mt.qc.conventions import implausible_levels
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice, Status


def outcome(job: Job, inversion: Inversion1D, settings: Any) -> AgentResult:
    target_rms = settings.target_rms
    table, left_out = inversion.stations, job.left_out
    if not settings.smoothing:
        cramped = held_back_by_mesh(job.soundings, inversion, settings.max_iterations)
        why = "the survey's shared layers hold it back, for it fits when inverted alone"
        if settings.layers or settings.max_depth:
            why = "the given layers or max_depth hold it back, for it fits alone without them"
        table.loc[table["station"].isin(cramped), "reason"] = why
    inverted = table[table["rms"].notna()]
    used, available = job.periods
    fitted, wanted = int(table["fitted"].sum()), len(table)
    depth = inverted["depth_of_investigation"]
    reach = f"{length(depth.min())} to {length(depth.max())}"
    summary = (
        f"Kept {percent(used / available)} of the data, which support a depth of "
        f"{'about ' if len(inverted) > 1 else ''}{length(depth.median())} if the earth is "
        f"layered. {fitted} of {count(wanted, 'station')} {'fits' if wanted == 1 else 'fit'} to "
        f"RMS {target_rms:g} or less; overall RMS is {inversion.rms:.2f}."
    )
    if left_out:
        summary += f" Left out: {listing(list(left_out), 3)}."
    warnings = [
        *_open_faults(job, list(inverted["station"])),
        *not_inverted(job),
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
    if not settings.smoothing and (names := strained(job.soundings, inversion)):
        warnings.append(
            Notice(
                f"The model at {listing(names)} only just fits: at RMS {SLACK * target_rms:.3g} it "
                "would have under a third of its roughness",
                "Distrust its fine structure, or raise target_rms or the error floor a little",
            )
        )
    figures = _figures(inversion)
    return AgentResult(status, summary, data, warnings, figures=figures, key_numbers=key_numbers)


def _open_faults(job: Job, inverted: list[str]) -> list[str]:
    """What leaves a model wrong, misplaced or missing, however well the rest fits."""
    report = check_survey(job.corrected)
    flags = report.flags[report.flags["station"].isin(inverted)]
    misplaced = flags[flags["code"] == "misplaced_station"].drop_duplicates("station")
    used = {(s.station, period) for s in job.soundings for period in s.period[s.used].tolist()}
    near = flags[(flags["code"] == "near_field") & flags["rejected"]]
    near_used = Counter(name for name, _ in used & set(zip(near.station, near.period, strict=True)))
    unplaced = [site.name for site in job.corrected if site.latitude is None]
    faults = {
        "Run it with QC's correction, or correct the file": [
            f"{row.target} was inverted uncorrected. {row.reason}"
            for row in report.edits
            if row.action not in SELECTIONS and row.target in inverted
        ],
        "Look for a dead electrode or a wrong gain or dipole length; reject or scale it": [
            f"{name} has an implausible apparent resistivity: {level}"
            for name, level in implausible_levels(job.corrected).items()
            if name in inverted
        ],
        "Check the position against the field notes": [
            *(f"{r.station!s} may be misplaced. {r.reason!s}" for r in misplaced.itertuples()),
            *(
                f"{name} was left out. {row.reason}"
                for name, row in job.left_out.items()
                if row.origin == "qc:misplaced_station"
            ),
        ],
        "Write each station's position as LAT and LONG under >HEAD": [
            f"There is no position for {listing(unplaced)}, so distances are unknown"
        ]
        * (len(inverted) > 1 and not set(unplaced).isdisjoint(inverted)),
        "Distrust the deep resistor that they make, or accept QC's rejections": [
            f"{name} was inverted on {count(n, 'period')} in a source's near field"
            for name, n in sorted(near_used.items())
        ],
    }
    return [Notice(".\n".join(lines), remedy) for remedy, lines in faults.items() if lines]


def _misfits(rows: pd.DataFrame, target_rms: float) -> list[str]:
    lines = [
        f"{row.station!s} cannot be fitted to RMS {target_rms:g} (it reaches {row.rms:.2f}): "
        f"{row.reason!s}."
        for row in rows.sort_values("rms", ascending=False).itertuples()
    ]
    remedy = "See the Fit figure. Reject bad bands, try another component, or raise the error floor"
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

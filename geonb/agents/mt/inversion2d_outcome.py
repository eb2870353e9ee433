"""What the result card says of a 2D inversion. Every phrase comes from the numbers."""

from typing import Any

import numpy as np

from geonb.agents.inverting import at_bounds
from geonb.agents.line_job import assumed_velocity
from geonb.agents.mt.data_account import open_faults
from geonb.agents.mt.inversion2d_proposal import Job, refines
from geonb.agents.mt.neural2d.starting import start_warnings
from geonb.agents.pages import paged
from geonb.display.words import count, length, listing, number, percent
from geonb.earth.section_plot import section_figure
from geonb.inversion.problem import STOPS
from geonb.mt.invert2d.diagnosis import causes
from geonb.mt.invert2d.survey import STATION_SLACK, Inversion2D
from geonb.mt.plots.fit_curves import STATIONS_PER_PAGE, fit_curves
from geonb.mt.plots.fit_sections import fit_sections
from geonb.mt.plots.misfit import misfit_figure
from geonb.mt.plots.solved_shifts import solved_shifts
from geonb.mt.static_shift import OTHER_PHASE, may_be_geology
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice, Status

_MESH_SLACK = 1.1  # by how much finer cells may raise the RMS before the mesh is in doubt
_LEAST_KEPT = 0.5


def outcome(
    job: Job, inversion: Inversion2D, settings: Any, doubts: list[list[str]]
) -> AgentResult:
    profile, solution, table = job.profile, inversion.solution, inversion.stations
    depth, strike = table["depth_of_investigation"], profile.frame.strike
    verdict = "fits to" if solution.fitted else f"misses the target of {settings.target_rms:g}, at"
    summary = (
        f"Kept {percent(job.share_kept)} of the data, which support a depth of about "
        f"{length(depth.median())}. The section {verdict} RMS {solution.rms:.2f}"
        + ("." if strike is None else f" on a strike of {strike:.0f}°.")
    )
    if not refines(settings):
        summary += " It is a network's, checked by the forward solver and not refined."
    elif own := inversion.network:
        when = "Before refinement" if job.start.is_neural else "For comparison"
        summary += f" {when}, the network's own RMS was {own.model.rms:.2f}."
    if profile.left_out:
        summary += f" Left out: {listing(list(profile.left_out), 3)}."
    fitted = zip(profile.used["station"], profile.used["period"], strict=True)
    warnings: list[str] = [
        *_misfit(job, inversion, settings),
        *(Notice(*doubt) for doubt in doubts),
        *open_faults(job.corrected, job.edits, profile.sites.names, fitted),
        *_weaknesses(job, inversion, settings),
    ]
    # A refined model answers to the data alone, wherever the solver started.
    in_doubt = warnings or (job.start.caution and not refines(settings))
    status: Status = "needs_review" if in_doubt else "success"
    warnings += [*start_warnings(job.start, settings), *assumed_velocity(job.interfaces)]
    data = {
        "model": inversion.model,
        "stations": table,
        "shifts": inversion.shifts,
        "edits": job.edits,
        "fit": inversion.fit,
        "history": inversion.history,
        "chi2": solution.rms**2,
        "rms": solution.rms,
        "fine_rms": inversion.fine_rms,
        "roughness": inversion.roughness,
        "smoothing": solution.weight,
        "strike": strike,
        "modes": profile.modes,
        "mesh": job.mesh,
        "problem": inversion.posed,
    } | ({"removed_shifts": job.removed_shifts} if job.levelled else {})
    if job.start.network and inversion.network:
        data |= {"network": job.start.network.card.name, "network_rms": inversion.network.model.rms}
        data["from_network"] = job.start.is_neural
    work = count(solution.iterations, "iteration") if refines(settings) else "not refined"
    finer = f"; {inversion.fine_rms:.2f} on finer cells" * bool(np.isfinite(inversion.fine_rms))
    key_numbers = [
        KeyNumber(
            "Data kept", percent(job.share_kept), f"{len(profile.used):,} of {profile.available:,}"
        ),
        KeyNumber(
            "Depth supported",
            length(depth.median()),
            "limited by the line's length"
            if depth.min() >= np.ptp(profile.position)
            else f"median; {length(depth.min())} to {length(depth.max())}",
        ),
        KeyNumber("RMS misfit", f"{solution.rms:.2f}", work + finer),
        KeyNumber("Strike", "none", "the data are not rotated")
        if strike is None
        else KeyNumber("Strike", f"{strike:.0f}°", "clockwise from north"),
    ]
    warnings += _remarks(job, inversion, settings)
    figures = _figures(inversion, refines(settings))
    return AgentResult(status, summary, data, warnings, figures=figures, key_numbers=key_numbers)


def _misfit(job: Job, inversion: Inversion2D, settings: Any) -> list[Notice]:
    solution, table = inversion.solution, inversion.stations
    if solution.fitted:
        if not (names := list(table.loc[~table["fitted"], "station"])):
            return []
        told = f"At {listing(names)}, RMS is over {STATION_SLACK * settings.target_rms:.3g}"
        return [Notice(told, "Distrust the section there, and see the Fit figures")]
    if not refines(settings):
        told = f"The network's section misses RMS {settings.target_rms:g}, and was not refined"
        return [Notice(told, "Run it with refine, so that the solver fits the data")]
    if solution.stop == "settled":
        found = [("the given smoothing may hold it back", "lower smoothing, or leave it unset")]
    elif solution.still_improving:
        found = [("it was still improving at the iteration limit", "raise max_iterations")]
    else:
        found = causes(job.profile, inversion, settings.target_rms)
    if at_bounds(inversion.model.resistivity[inversion.model.investigated], settings.bounds):
        found.insert(0, ("the bounds hold part of the model", "widen bounds"))
    remedy = "; ".join(remedy for _, remedy in found)
    told = f"No 2D earth was found that fits to RMS {settings.target_rms:g}: "
    return [Notice(told + "; ".join(cause for cause, _ in found), remedy[0].upper() + remedy[1:])]


def _weaknesses(job: Job, inversion: Inversion2D, settings: Any) -> list[Notice]:
    found, rms = [], inversion.solution.rms
    if inversion.fine_rms > _MESH_SLACK * max(rms, settings.target_rms):
        told = (
            f"On cells half the size, the same model has RMS {inversion.fine_rms:.2f}, so part of "
            "its fit comes from the coarse mesh"
        )
        found.append(Notice(told, "Lower cell_size, or smooth more"))
    if len(unlike := inversion.shifts.loc[may_be_geology(inversion.shifts), "station"].unique()):
        told = (
            f"At {listing(list(unlike))}, phases differ from the neighbours' by over "
            f"{OTHER_PHASE:g}°, so the shifts that were "
            f"{'solved' if refines(settings) else 'estimated'} there may be geology"
        )
        found.append(Notice(told, "Compare with static_shift none, or give their shift_factors"))
    if not inversion.model.investigated.any():
        told = "The data support no depth, so the exports hold no cell"
        found.append(Notice(told, "Fit more modes or periods, or lower the floors"))
    if job.share_kept < _LEAST_KEPT:
        told = f"The section rests on only {percent(job.share_kept)} of the data"
        found.append(Notice(told, "See the edits for the reasons"))
    return found


def _remarks(job: Job, inversion: Inversion2D, settings: Any) -> list[Notice]:
    """What a reader should know of a section that meets its criteria."""
    found, solution = [], inversion.solution
    if solution.fitted and solution.stop == "iteration_limit":
        told = f"It {STOPS[solution.stop]}, so a smoother model may fit too"
        found.append(Notice(told, "Raise max_iterations"))
    if len(inversion.shifts) and len(job.shifted) == len(job.profile.sites):
        low, high = inversion.shifts["factor"].agg(["min", "max"])
        which = "solved" if refines(settings) else "estimated"
        told = (
            f"The {'remaining' if job.levelled else which} static shifts run from "
            f"{number(low, 2)} to {number(high, 2)}. Their common level is unresolved: a shift s "
            "that neighbours share would scale resistivities by s and depths by √s"
        )
        found.append(Notice(told, "To fix it, give shift_factors from TEM at a few stations"))
    return found


def _figures(inversion: Inversion2D, refined: bool) -> dict[str, ResultFigure]:
    model, fit = inversion.model, inversion.fit
    table = inversion.stations.sort_values("distance", kind="stable").reset_index(drop=True)
    tables = {"fit": fit, "stations": table}
    figures = {
        "section": ResultFigure(
            section_figure,
            {"model": model},
            "Section",
            ("The smoothest model found." if refined else "The network's section, not refined.")
            + " Colours fade below the depth of investigation.",
        ),
        "fit_sections": ResultFigure(
            fit_sections, tables, "Observed and predicted", "Pseudosections in the model's frame."
        ),
        "misfit": ResultFigure(
            misfit_figure,
            tables,
            "Misfit",
            "RMS by station, and residuals by station and period, in units of their errors.",
        ),
    }
    if len(inversion.shifts):
        figures["shifts"] = ResultFigure(
            solved_shifts,
            tables | {"shifts": inversion.shifts},
            "Static shifts",
            f"The factors that were {'solved for' if refined else 'estimated'}, and the curves "
            "before and after their removal.",
        )
    for key, title, names in paged("fit", "Fit", list(table["station"]), STATIONS_PER_PAGE):
        page = {name: rows[rows["station"].isin(names)] for name, rows in tables.items()}
        caption = "Observed data with their errors, and the response. Unused data are hollow."
        figures[key] = ResultFigure(fit_curves, page | {"model": None}, title, caption)
    return figures

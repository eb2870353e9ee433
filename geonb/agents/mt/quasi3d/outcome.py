"""What the result card says of a quasi-3D inversion. Every phrase comes from the numbers."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from geonb.agents.inverting import at_bounds
from geonb.agents.mt.data_account import open_faults
from geonb.agents.mt.quasi3d.proposal import AreaJob, doubts, remarks
from geonb.display.words import count, length, listing, number, percent
from geonb.earth.volume_plot import slices_figure
from geonb.inversion.problem import STOPS, Solution, history_table
from geonb.mt.invert1d.second_look import held_back
from geonb.mt.invert2d.survey import STATION_SLACK
from geonb.mt.plots.fit_curves import STATIONS_PER_PAGE, fit_curves
from geonb.mt.plots.misfit import misfit_figure
from geonb.mt.quasi3d.columns import column_table
from geonb.mt.quasi3d.model import Quasi3DModel
from geonb.mt.quasi3d.plots import sections_figure, stations_figure
from geonb.mt.quasi3d.survey import Quasi3D
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice, Status

_LEAST_KEPT = 0.5
_LARGE_SHIFT = 3.0
_MOST_LISTED = 6
_ITERATIONS_ALONE = 30  # whatever limit the user set
_HELD = "alone it does better, so its neighbours or the settings hold it back"
_UNCHANGED = Notice(
    "No iteration bettered the start, so the columns are still the network's, and are not tied",
    "Raise max_iterations, or start from a half-space",
)


def outcome(
    job: AreaJob,
    found: Quasi3D,
    model: Quasi3DModel,
    network_model: Quasi3DModel | None,
    settings: Any,
) -> AgentResult:
    area, solution, starts, (used, available) = job.area, found.solution, job.starts, job.periods
    table = _stations(job, found, settings)
    depth, three_d = table["depth_of_investigation"], int(area.three_d.sum())
    own_rms, is_capped = job.network_misfits[1], depth.min() >= area.mesh.width
    verdict = "fits to" if solution.fitted else f"misses the target of {settings.target_rms:g}, at"
    if not settings.refine:
        whose = " It is the network's own, and was not refined."
    elif job.is_neural:
        taken = int(table["network_rms"].count())
        where = f", at the {count(taken, 'station')} in its range" * (taken < len(table))
        whose = f" The network alone has RMS {own_rms:.2f}{where}."
    else:
        whose = " The data are outside the network's range." * bool(starts)
    summary = (
        f"Kept {percent(used / available)} of the data, which support a depth of about "
        f"{length(depth.median())} if the earth is layered. The quasi-3D volume {verdict} RMS "
        f"{solution.rms:.2f}.{whose} The phase tensor says 3D at {three_d or 'none'} of "
        f"{count(len(table), 'station')}."
    )
    if left_out := [*job.data.left_out, *area.unplaced]:
        summary += f" Left out: {listing(left_out, 3)}."
    periods = [(each.station, p) for each in area.soundings for p in each.period[each.used]]
    warnings: list[str] = [
        *_misfit(found, table, model, settings),
        *doubts(job),
        *open_faults(job.data.corrected, job.data.edits, area.names, periods),
        *_weaknesses(job, table),
        *([_UNCHANGED] if job.is_neural and settings.refine and _is_start(solution) else []),
    ]
    is_stretched = bool(starts and starts.cautions) and not settings.refine
    status: Status = "needs_review" if warnings or is_stretched else "success"
    data = {
        "model": model,
        "stations": table,
        "columns": column_table(model.layers),
        "edits": job.data.edits,
        "fit": found.columns.fit,
        "history": history_table(solution),
        "chi2": solution.rms**2,
        "rms": solution.rms,
        "roughness": found.roughness,
        "smoothing": solution.weight,
        "start": "neural" if job.is_neural else "half-space",
    }
    steps = count(solution.iterations, "iteration") + " from "
    classical = "your layers" if settings.start_model else "half-spaces"
    steps += "the network" if job.is_neural else classical
    key_numbers = [
        KeyNumber("Data kept", percent(used / available), f"{used:,} of {available:,} periods"),
        KeyNumber(
            "Depth supported",
            length(depth.median()),
            "limited by the survey's width"
            if is_capped
            else f"median; {length(depth.min())} to {length(depth.max())}",
        ),
        KeyNumber("RMS misfit", f"{solution.rms:.2f}", steps if settings.refine else "not refined"),
        KeyNumber("3D stations", f"{three_d} of {len(table)}", "by the phase tensor"),
    ]
    if starts and job.is_neural:
        name = starts.model.card.name
        data |= {"network": name, "network_rms": own_rms, "network_model": network_model}
        key_numbers.insert(3, KeyNumber("Network's RMS", f"{own_rms:.2f}", name))
    if solution.fitted and solution.stop == "iteration_limit":
        told = f"It {STOPS[solution.stop]}, so a smoother model may fit too"
        warnings.append(Notice(told, "Raise max_iterations"))
    figures = _figures(model, found.columns.fit, table, settings.slice_depths)
    warnings += [*_sparseness(area.mesh.spacing, float(depth.median())), *remarks(job)]
    return AgentResult(status, summary, data, warnings, figures=figures, key_numbers=key_numbers)


def _sparseness(spacing: float, depth: float) -> list[Notice]:
    """A station sees about as far sideways as down."""
    told = (
        f"Stations are about {length(spacing)} apart and see about {length(depth)} down, so no "
        "data reach the ground midway between them"
    )
    return [Notice(told, "Trust the volume near the stations only")] * (spacing > 2 * depth)


def _is_start(solution: Solution) -> bool:
    return solution.rms == solution.history[0].rms


def _stations(job: AreaJob, found: Quasi3D, settings: Any) -> pd.DataFrame:
    area, table = job.area, found.columns.stations
    own = job.network_misfits[0]
    table = table.merge(area.dimensions, on="station").assign(
        network_rms=own, north=area.mesh.points[:, 0], east=area.mesh.points[:, 1]
    )
    if not settings.refine:
        table.loc[~table["fitted"], "reason"] = "the network's model was not refined"
    else:
        nearly = replace(
            found.columns, stations=table.assign(target_rms=STATION_SLACK * settings.target_rms)
        )
        tied = table["station"].isin(held_back(area.soundings, nearly, _ITERATIONS_ALONE))
        table.loc[tied, "reason"] = _HELD
    return table.assign(shift_factor=found.shifts) if job.fit.free.any() else table


def _misfit(found: Quasi3D, table: pd.DataFrame, model: Quasi3DModel, settings: Any) -> list[str]:
    solution, notices = found.solution, list[str]()
    if not solution.fitted:
        cause, remedy = "layered earths do not explain these data", "See the stations' misfit"
        if not settings.refine:
            cause, remedy = "the network's models were not refined", "Run it with refine"
        elif solution.stop == "settled":
            cause, remedy = "the given smoothing may hold it back", "Lower it, or leave it unset"
        elif solution.still_improving:
            cause, remedy = "it was still improving at the iteration limit", "Raise max_iterations"
        elif at_bounds(model.layers.resistivity[model.layers.investigated], settings.bounds):
            cause, remedy = "the bounds hold part of the model", "Widen bounds"
        elif 2 * table["reason"].eq(_HELD).sum() > (~table["fitted"]).sum():
            cause = "the ties or the settings hold back stations that do better alone"
            remedy = "Widen any bounds or max_depth, give more layers, or lower smoothing_ratio"
        told = f"The quasi-3D volume does not fit to RMS {settings.target_rms:g}: {cause}"
        notices.append(Notice(told, remedy))
    worst = table[~table["fitted"]].sort_values("rms", ascending=False)
    if len(worst):
        limit = f"{STATION_SLACK * settings.target_rms:.3g}"
        lines = [f"RMS is over {limit} at {len(worst)} of {len(table)} stations."]
        lines += [
            f"{row.station!s} has {row.rms:.2f}: {row.reason!s}."
            for row in worst[:_MOST_LISTED].itertuples()
        ]
        remedy = "Distrust the volume there. Reject bad bands, or lower smoothing_ratio"
        remedy += ", or set static_shift to solve" * ("shift_factor" not in table)
        notices.append(Notice("\n".join(lines), remedy if settings.refine else "Distrust it there"))
    return notices


def _weaknesses(job: AreaJob, table: pd.DataFrame) -> list[str]:
    found, (used, available) = list[str](), job.periods
    if used < _LEAST_KEPT * available:
        told = f"The volume rests on only {percent(used / available)} of the data"
        found.append(Notice(told, "See the edits for the reasons"))
    if "shift_factor" in table:
        large = table[np.abs(np.log(table["shift_factor"])) > np.log(_LARGE_SHIFT)]
        if len(large):
            low, high = (number(each, 2) for each in table["shift_factor"].agg(["min", "max"]))
            told = (
                f"The solved static shifts run from {low} to {high}. At "
                f"{listing(list(large['station']), 4)} they are large enough to be geology"
            )
            found.append(Notice(told, "Compare with static_shift none, or give shift_factors"))
    return found


def _figures(
    model: Quasi3DModel, fit: pd.DataFrame, table: pd.DataFrame, depths: tuple[float, ...] | None
) -> dict[str, ResultFigure]:
    worst = table.sort_values("rms", ascending=False, kind="stable")[:STATIONS_PER_PAGE]
    page = {"fit": fit[fit["station"].isin(worst["station"])], "stations": worst}
    # An area has no line to follow, so its stations keep the survey's order.
    in_order = table.assign(distance=np.arange(len(table), dtype=float))
    return {
        "slices": ResultFigure(
            slices_figure,
            {"model": model, "depths": depths},
            "Quasi-3D depth slices",
            "Resistivity at fixed depths below the ground. Rings mark stations whose phase tensor "
            "says 3D. For a view to turn, call the model's plot_3d().",
        ),
        "sections": ResultFigure(
            sections_figure,
            {"model": model},
            "Quasi-3D sections",
            "Along and across the survey, through its middle, with the stations near each.",
        ),
        "stations": ResultFigure(
            stations_figure,
            {"model": model, "stations": table},
            "Stations of the quasi-3D inversion",
            "Where layers suit the data, how well each station is fitted, and how deep it sees.",
        ),
        "fit": ResultFigure(
            fit_curves,
            page | {"model": model.layers, "title": model.title},
            "Quasi-3D fit" + f", at the {len(worst)} worst stations" * (len(worst) < len(table)),
            "Observed data with their errors, the response, and the model. Unused data are hollow.",
        ),
        "misfit": ResultFigure(
            misfit_figure,
            {"fit": fit, "stations": in_order, "title": model.title},
            "Quasi-3D misfit",
            "RMS by station, and residuals by station and period, in units of their errors.",
        ),
    }

"""What the result card says of a 1D inversion. Every phrase comes from the numbers."""

from typing import Any

import numpy as np
import pandas as pd

from geonb.agents.mt.data_account import open_faults
from geonb.agents.mt.inversion_proposal import Job, not_inverted
from geonb.agents.pages import MOST_DRAWN, paged, worst_few
from geonb.display.words import count, length, listing, percent
from geonb.earth.section import Section
from geonb.earth.section_plot import section_figure
from geonb.mt.invert1d import Inversion1D
from geonb.mt.invert1d.second_look import SLACK, held_back, roughness, strained
from geonb.mt.plots.fit_curves import STATIONS_PER_PAGE, fit_curves
from geonb.mt.plots.misfit import misfit_figure
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice, Status


def outcome(job: Job, inversion: Inversion1D, settings: Any, refined: bool = True) -> AgentResult:
    """Unless `refined`, the models are a network's, and no solver has tried to fit the data."""
    target_rms = settings.target_rms
    table, left_out = inversion.stations, job.left_out
    if refined and not settings.smoothing:
        _blame_limits(job, inversion, settings)
    inverted = table[table["rms"].notna()]
    used, available = int(table["periods_used"].sum()), job.periods[1]
    fitted, wanted = int(table["fitted"].sum()), len(table)
    depth = inverted["depth_of_investigation"]
    reach = f"{length(depth.min())} to {length(depth.max())}"
    summary = (
        f"Kept {percent(used / available)} of the data, which support a depth of "
        f"{'about ' if len(inverted) > 1 else ''}{length(depth.median())} if the earth is "
        f"layered. {fitted} of {count(wanted, 'station')} {'fits' if wanted == 1 else 'fit'} to "
        f"RMS {target_rms:g} or less; overall RMS is {inversion.rms:.2f}."
    )
    if not refined:
        summary += " These are a network's models, checked by the forward solver and not refined."
    if job.transmitter:
        summary += " The transmitter is modelled, so its near field is used."
    if left_out:
        summary += f" Left out: {listing(list(left_out), 3)}."
    plane_wave = [(s.station, p) for s in job.soundings if not s.wire for p in s.period[s.used]]
    invertible = {each.station for each in job.soundings if each.invertible}
    warnings: list[str] = [
        *open_faults(job.corrected, job.edits, list(inverted["station"]), plane_wave),
        *not_inverted(job),
        *(_misfits if refined else _unrefined)(inverted[~inverted["fitted"]], target_rms),
        *(
            Notice(f"{row.station!s}: {row.reason!s}", "Look at its data")
            for row in table[table["rms"].isna()].itertuples()
            if refined and row.station in invertible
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
        "roughness": float(np.nansum(roughness(inversion.model.resistivity))),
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
    searched = refined and not settings.smoothing
    if searched and (names := strained(job.soundings, inversion, settings.bounds)):
        warnings.append(
            Notice(
                f"The model at {listing(names)} only just fits: at RMS {SLACK * target_rms:.3g} it "
                "would have under a third of its roughness",
                "Distrust its fine structure, or raise target_rms or the error floor a little",
            )
        )
    figures = _figures(inversion)
    return AgentResult(status, summary, data, warnings, figures=figures, key_numbers=key_numbers)


def _blame_limits(job: Job, inversion: Inversion1D, settings: Any) -> None:
    """Correct the reason of each station that would fit but for its layers or bounds."""
    given = ["layers or max_depth"] * bool(settings.layers or settings.max_depth)
    given += ["bounds"] * bool(settings.bounds)
    if job.transmitter and not given:  # a second inversion of each misfit would double a long wait
        return
    why = "the survey's shared layers hold it back, for it fits when inverted alone"
    if given:
        why = f"the given {' or '.join(given)} hold it back, for it fits alone without them"
    table, cramped = (
        inversion.stations,
        held_back(job.soundings, inversion, settings.max_iterations),
    )
    table.loc[table["station"].isin(cramped), "reason"] = why


def _unrefined(rows: pd.DataFrame, target_rms: float) -> list[str]:
    if rows.empty:
        return []
    names = list(rows.sort_values("rms", ascending=False)["station"])
    told = (
        f"The network's model misses RMS {target_rms:g} at {listing(names)}, with up to "
        f"{rows['rms'].max():.2f}, and was not refined"
    )
    return [Notice(told, "Run it with refine, so that the solver fits the data")]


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
        ),
        **fit_pages(inversion, "fit", "Fit"),
        "misfit": ResultFigure(
            misfit_figure,
            {"fit": fit, "stations": table},
            "Misfit",
            "RMS by station, and residuals by station and period, in units of their errors.",
        ),
    }
    return {"fit": figures["fit"]} | figures if len(table) == 1 else figures


def shown_stations(
    model: Section, table: pd.DataFrame, most: int = MOST_DRAWN
) -> tuple[list[str], str]:
    """The stations of `table` that get a panel, along the line, and a caption's note of a cut."""
    ranked = list(table.sort_values("rms", ascending=False, kind="stable")["station"])
    return worst_few([model.stations[i] for i in model.line.order], ranked, "worst fitted", most)


def fit_pages(
    inversion: Inversion1D, key: str, title: str, most: int = MOST_DRAWN
) -> dict[str, ResultFigure]:
    model, fit, figures = inversion.model, inversion.fit, {}
    along, note = shown_stations(model, inversion.stations, most)
    rows = inversion.stations.set_index("station", drop=False)
    caption = (
        "Observed data with their errors, the response, and the model. Unused data are hollow."
    )
    for own_key, own_title, names in paged(key, title, along, STATIONS_PER_PAGE):
        page = {
            "fit": fit[fit["station"].isin(names)],
            "stations": rows.loc[names].reset_index(drop=True),
            "model": model,
        }
        figures[own_key] = ResultFigure(fit_curves, page, own_title, caption + note)
    return figures

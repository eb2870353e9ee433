"""What the result card says of a joint inversion. Every phrase comes from the numbers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from geonb.agents.joint.job import JointJob
from geonb.agents.joint.proposal import GALVANIC, left_open
from geonb.agents.mt.data_account import open_faults
from geonb.agents.mt.inversion_proposal import not_inverted
from geonb.agents.pages import paged
from geonb.display.words import count, length, listing, number, percent
from geonb.earth.section_plot import section_figure
from geonb.joint.plots import STATIONS_PER_PAGE, joint_curves, shift_chart
from geonb.joint.survey import UNFITTED, JointInversion, rms_of
from geonb.mt.invert1d.second_look import roughness
from geonb.mt.static_shift import OTHER_PHASE
from geonb.soundings.readings import TITLES
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_EXTREME = 10.0  # a factor, or its inverse


def outcome(job: JointJob, inversion: JointInversion) -> AgentResult:
    table, fit = inversion.stations, inversion.fit
    found, fitted = table[table["determined"]], int(table["fitted"].sum())
    each = {TITLES.get(str(m), "MT"): rms_of(rows) for m, rows in fit.groupby("method", sort=False)}
    factors = " to ".join(dict.fromkeys(map(number, found["factor"].agg(["min", "max"]))))
    depth, kept = table["depth_of_investigation"].median(), float(fit["used"].mean())
    stations = count(len(table), "station")
    summary = (
        f"{job.methods} determined the static shift at {len(found)} of {stations}"
        + f", at {factors} times the true resistivity" * bool(len(found))
        + f". Every data set is fitted at {fitted} of {len(table)}; RMS is "
        f"{listing([f'{rms:.2f} for {name}' for name, rms in each.items()])}. Kept "
        f"{percent(kept)} of the data, which support a depth of {length(depth)} if the earth is "
        "layered."
    )
    used = [(p.site.name, period) for p in job.pairs for period in p.curve.period[p.curve.used]]
    doubts: list[str] = [
        *open_faults(job.mt.corrected, job.mt.edits, list(table["station"]), used),
        *(Notice(".\n".join(lines), remedy) for lines, remedy in _doubts(inversion) if lines),
        *not_inverted(job.mt),
        *job.short_soundings,
    ]
    remarks = job.lone_soundings + job.lone_stations
    remarks += [Notice(GALVANIC, "Use TEM if you can, which has neither bias")] * ("DC" in each)
    if assumed := left_open(job.readings):  # an agent that is called directly shows no card
        remarks.append(Notice("\n".join(assumed), "If that is wrong, so is the shift"))
    data = {
        "model": inversion.model,
        "shifts": inversion.shifts,
        "stations": table,
        "pairs": job.pairing.table,
        "edits": job.mt.edits,
        "rejected": fit[~fit["used"]].drop(columns=["predicted", "used"]),
        "fit": fit,
        "history": inversion.history,
        "chi2": inversion.model.rms**2,
        "rms": inversion.model.rms,
        **{f"rms_{name.lower()}": rms for name, rms in each.items()},
        "roughness": float(roughness(inversion.model.resistivity).sum()),
    }
    error = f"± {percent(found['factor_error'].median())}" if len(found) else ""
    key_numbers = [
        KeyNumber("Static shift", f"×{factors}" if len(found) else "not determined", error),
        KeyNumber("Stations fitted", f"{fitted} of {len(table)}", "in every data set"),
        *(
            KeyNumber(
                f"RMS, {name}", f"{rms:.2f}", f"worst {table[f'rms_{name.lower()}'].max():.2f}"
            )
            for name, rms in each.items()
        ),
        KeyNumber("Depth supported", length(depth), "median" * (len(table) > 1)),
    ]
    return AgentResult(
        "needs_review" if doubts else "success", summary, data, [*doubts, *remarks],
        figures=_figures(inversion), key_numbers=key_numbers,
    )  # fmt: skip


def _doubts(inversion: JointInversion) -> Iterator[tuple[list[str], str]]:
    table, shifts = inversion.stations, inversion.shifts

    def lines(rows: pd.DataFrame, text: str) -> list[str]:
        return [text.format_map(row) for row in rows.to_dict("records")]

    yield (
        lines(
            table[~table["doubt"].isin(["", UNFITTED])],
            "The shift of {station} is not determined: {doubt}",
        ),
        "It is left out of shifts, and the model's depths are in doubt. It needs shorter MT "
        "periods, a deeper sounding or more iterations",
    )
    yield (
        lines(table[~table["fitted"]], "{station} is not fitted to RMS {target_rms:g}: {reason}"),
        "Its shift is left out of shifts. See the Fit figure, check the loop and the ramp, narrow "
        "period_range, time_range or ab2_range, or raise a floor",
    )
    is_extreme = table["determined"] & (np.abs(np.log(table["factor"])) > np.log(_EXTREME))
    yield (
        lines(table[is_extreme], "{station} is shifted by {factor:.2g}, which is rare"),
        "Check the units of both data sets, and MT's dipole lengths",
    )
    turned = shifts[shifts["phase_offset"].astype(float) > OTHER_PHASE]
    yield (
        lines(
            turned, "At {station}, xy and yx differ by {phase_offset:.0f}° at the shortest periods"
        ),
        "The ground is not layered there, so distrust how its shift is split between the two",
    )
    yield (
        [f"{station} has no model: {why}" for station, why in inversion.failures.items()],
        "Look at its data, or give bounds",
    )


def _figures(inversion: JointInversion) -> dict[str, ResultFigure]:
    model, fit, figures = inversion.model, inversion.fit, {}
    along = [model.stations[index] for index in model.line.order]
    rows = inversion.stations.set_index("station", drop=False)
    for key, title, names in paged("fit", "Fit", along, STATIONS_PER_PAGE):
        page = {
            "fit": fit[fit["station"].isin(names)],
            "stations": rows.loc[names].reset_index(drop=True),
        }
        caption = "Each data set with its errors, and the response of the one model."
        figures[key] = ResultFigure(joint_curves, page | {"model": model}, title, caption)
    figures["shifts"] = ResultFigure(
        shift_chart,
        {"stations": rows.loc[along].reset_index(drop=True), "shifts": inversion.shifts},
        "Static shifts",
        "Bars are one standard error, and may be shorter than their markers.",
    )
    figures["section"] = ResultFigure(
        section_figure,
        {"model": model},
        model.title,
        "Free of the shifts that were found. Colours fade below the depth of investigation.",
    )
    first = ["fit", "shifts", "section"]
    return {key: figures[key] for key in first} | figures

"""What the result card says of a tomography. Every phrase comes from the numbers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geonb.agents.line_outcome import Cause, missed, remarks, section_result, set_aside
from geonb.agents.seismic.inversion_proposal import Job
from geonb.display.words import length, listing, number, percent
from geonb.earth.attempts import Attempt, best_of
from geonb.earth.misfit import residual_of, without_outliers
from geonb.earth.section_plot import section_figure
from geonb.seismic.invert.posed import PosedPicks
from geonb.seismic.invert.section import VelocitySection, section_of
from geonb.seismic.invert.tomography import Fit
from geonb.seismic.plots import tomography as plots
from geonb.seismic.prepared import FLOOR, ms
from geonb.seismic.reciprocals import robust_spread
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_COLUMNS = [
    "record", "shot", "receiver", "shot_x", "receiver_x", "offset", "observed", "predicted",
    "error", "used", "reason", "file", "row",
]  # fmt: skip
_GROUND = (50.0, 9000.0)  # m/s, from the loosest soil to the mantle
_SUSPECT, _MOST_SUSPECTS = 3.0, 4  # a shot's mean squared residual, over the median shot's
_ON_THE_FLOOR = 0.05  # of the rays
_SYSTEMATIC, _LEAST_STEPS = 3.0, 20  # the misfit over the scatter between neighbouring picks


def outcome(job: Job, attempts: list[Attempt[Fit]]) -> AgentResult:
    best, asked = best_of(attempts), job.settings.controls
    model, fit = section_of(best), job.profile.table.rename(columns={"time": "observed"})
    fit.loc[fit["used"], "predicted"] = best.solution.predicted
    fit = fit[_COLUMNS].reset_index(drop=True)
    # Picks are set aside only if a person asked for that.
    fit = without_outliers(fit) if asked.robust else fit
    used = fit[fit["used"]]
    scatter = ms(float(np.sqrt(np.mean((used["observed"] - used["predicted"]) ** 2))), 2)
    noise = (
        f"the picks scatter by {scatter} about the model, against errors of "
        f"{ms(used['error'].median(), 2)}",
        "look for wrong picks, positions or trigger times, or raise absolute_error",
    )
    doubts = missed(best, asked, fit, model.velocity, _suspects(fit), noise, "pick")
    doubts += [*job.doubts(), *_weaknesses(best, model)]
    doubts += set_aside(fit, best.residual.size, True, "pick")
    notes = [*remarks(best, fit, "pick"), *_underfitted(used), *job.assumed]
    result = section_result(attempts, asked, model, fit, doubts, notes, "pick")
    result["problem"], misfit = PosedPicks.of(best), result.key_numbers[2]
    result.key_numbers[2] = replace(misfit, note=f"{scatter}; {misfit.note}")
    if job.settings.interface_velocity:
        _add_interfaces(result, job.settings.interface_velocity)
    result.figures = _figures(result, asked.target_rms)
    return result


def _suspects(fit: pd.DataFrame) -> list[Cause]:
    """The few shots, if any, that are fitted far worse than the others."""
    mean = (residual_of(fit) ** 2).groupby(fit["record"], sort=False).mean()
    worst = mean[(mean > _SUSPECT * mean.median()) & (mean > mean.max() / 2)]
    names = [str(name) for name in worst.index]
    told = f"the misfit gathers at shot {listing(names)}"
    remedy = f"check there, or give exclude_shots {','.join(names)}"
    return [(told, remedy)] * (0 < len(names) <= _MOST_SUSPECTS)


def _underfitted(used: pd.DataFrame) -> list[Notice]:
    """Residuals that hardly differ between neighbours are the ground's, and not the picks'."""
    ordered = used.sort_values("receiver_x", kind="stable")
    late = ordered["observed"] - ordered["predicted"]
    steps = late.groupby(ordered["record"]).diff().dropna().to_numpy(float)
    if steps.size < _LEAST_STEPS:
        return []
    scatter, misfit = robust_spread(steps) / np.sqrt(2), float(np.sqrt(np.mean(late**2)))
    told = (
        f"The section misses the picks by {ms(misfit, 2)}, though they scatter by only "
        f"{ms(scatter, 2)}, so it may be smoother than they allow"
    )
    loose = _SYSTEMATIC * scatter < misfit and FLOOR * 2 < misfit < 1.5 * used["error"].median()
    return [Notice(told, "Lower absolute_error, and compare")] * bool(loose)


def _weaknesses(best: Attempt[Fit], model: VelocitySection) -> list[Notice]:
    found, seen = [], model.velocity[model.investigated]
    if seen.min() < _GROUND[0] or seen.max() > _GROUND[1]:
        told = (
            f"The section runs from {number(seen.min())} to {number(seen.max())} m/s, which no "
            "ground does"
        )
        found.append(Notice(told, "Check the picks and their units, or raise absolute_error"))
    lengths = best.fit.simulation.lengths(best.fit.paths(best.solution.model))
    deepest = np.mean(lengths[:, -model.distance.size :].sum(axis=1) > 0)
    if deepest > _ON_THE_FLOOR:
        told = f"{percent(float(deepest))} of the rays reach the last layer, and may belong deeper"
        found.append(Notice(told, f"Raise max_depth beyond {length(model.depths[-2])}"))
    if best.noise:
        scatter = ms(best.noise, 2)
        told = f"The model fits noise: the picks scatter by about {scatter}, more than their errors"
        found.append(Notice(told, "Distrust its detail. Raise absolute_error, and compare"))
    return found


def _add_interfaces(result: AgentResult, velocities: tuple[float, ...]) -> None:
    model: VelocitySection = result["model"]
    tables, seen = [], model.velocity[model.investigated]
    between = (model.distance > model.geophones[0]) & (model.distance < model.geophones[-1])
    for velocity in dict.fromkeys(velocities):
        tables.append(table := model.interface(velocity))
        model = model.marking(velocity)
        if table.empty:
            told = (
                f"The rays show no interface at {velocity:g} m/s: where they reach, the section "
                f"runs from {number(seen.min())} to {number(seen.max())} m/s"
            )
            result.warnings.append(Notice(told, "Choose an interface_velocity well within that"))
            result.status = "needs_review"
        else:
            ends = dict.fromkeys(map(length, table["depth"].agg(["min", "max"])))
            share = f"deep, below {percent(len(table) / between.sum())} of the spread"
            result.key_numbers.append(KeyNumber(f"{velocity:g} m/s", " to ".join(ends), share))
    result.data |= {"model": model, "interface": pd.concat(tables, ignore_index=True)}


def _figures(result: AgentResult, target: float) -> dict[str, ResultFigure]:
    model, fit = result["model"], {"fit": result["fit"][plots.COLUMNS]}
    return {
        "section": ResultFigure(
            section_figure,
            {"model": model.without_rays()},
            "Section",
            "A sharp boundary shows as a gradual rise in a smooth section.",
        ),
        "rays": ResultFigure(
            plots.ray_figure,
            {"model": model},
            "Rays and coverage",
            "Between rays, velocities are interpolated. Below them, nothing is known.",
        ),
        "fit_curves": ResultFigure(plots.fit_figure, fit, "Observed and predicted"),
        "residuals": ResultFigure(
            plots.residual_figure,
            fit,
            "Residuals",
            "They should look like noise. A row points to a shot, and a column to a geophone.",
        ),
        "convergence": ResultFigure(
            plots.convergence_figure,
            fit | {"history": result["history"], "target": target},
            "Convergence",
            "The misfit after each iteration, and each pick against its prediction.",
        ),
    }

"""The agent that reads a run of Occam2D, ModEM or MARE2DEM."""

from typing import Any

import numpy as np
import pandas as pd

from geonb.agents.mt.loading import GridSettings, notices, status_of
from geonb.agents.pages import paged
from geonb.display.words import count, listing
from geonb.earth.findings import Finding, findings_table
from geonb.earth.grid_section import GridSection
from geonb.earth.polygon_plot import polygon_figure
from geonb.earth.section_plot import section_figure
from geonb.earth.volume import Volume
from geonb.earth.volume_plot import slices_figure
from geonb.files.digests import digest_file
from geonb.mt.plots.fit_curves import STATIONS_PER_PAGE, fit_curves
from geonb.mt.plots.fit_sections import fit_sections
from geonb.mt.plots.misfit import misfit_figure
from geonb.mt.programs.curves import as_curves
from geonb.mt.programs.plots import history_figure, value_sections
from geonb.mt.programs.reading import read_results
from geonb.mt.programs.results import ProgramResults
from geonb.workflow.agent import DeclaredAgent
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber

_SAME_RMS = 0.01  # the files round their numbers
_TARGET_SLACK = 1.05


class ResultsLoaderAgent(DeclaredAgent):
    """Reads a run of Occam2D, ModEM or MARE2DEM at `path`: its folder, or one iteration's file.

    Gives `model`, `fit`, `stations`, `rms`, `chi2`, `stated_rms`, `iteration` and `history`.
    """

    inputs = ("path",)
    settings = GridSettings

    def fingerprints(self, source: Any) -> dict[str, str]:
        return {path.name: digest_file(path) for path in read_results(source).files}

    def run(self, inputs: dict[str, Any], settings: GridSettings) -> AgentResult:
        run = read_results(self.require(inputs, "path"), settings.crs)
        findings = [*run.findings, *_verdicts(run)]
        data = {
            "program": run.program.lower(),
            "model": run.model,
            "stations": run.stations,
            "fit": run.fit,
            "history": run.history,
            "findings": findings_table(findings),
            "rms": run.rms,
            "chi2": run.rms**2,
            "stated_rms": run.stated_rms,
            "iteration": run.iteration,
        }
        return AgentResult(
            status_of(findings),
            _summary(run),
            data,
            notices(findings),
            figures=_model_figures(run) | _fit_figures(run),
            key_numbers=_key_numbers(run),
        )


def _last_rms(run: ProgramResults) -> float:
    logged = run.history["rms"].tolist()[-1:] if run.model is None and run.fit.empty else []
    return next((rms for rms in (run.rms, run.stated_rms, *logged) if np.isfinite(rms)), np.nan)


def _verdicts(run: ProgramResults) -> list[Finding]:
    found, rms = [], _last_rms(run)
    if abs(run.rms / run.stated_rms - 1) > _SAME_RMS:
        message = (
            f"{run.program} states RMS {run.stated_rms:.3f}, but its response and the data give "
            f"{run.rms:.3f}."
        )
        remedy = "Check that the data file is the one that was inverted."
        if run.program == "Occam2D":
            remedy += (
                " An iteration that cannot improve keeps the earlier misfit beside its last trial "
                "model: if the log ends so, read the iteration before."
            )
        found.append(Finding("warning", "other_rms", "survey", message, remedy))
    if rms > _TARGET_SLACK * run.target_rms:
        message = f"RMS {rms:.2f} misses the target of {run.target_rms:g}."
        remedy = "See where the misfit lies, and whether the run had finished."
        found.append(Finding("warning", "not_fitted", "survey", message, remedy))
    return found


def _summary(run: ProgramResults) -> str:
    held = {
        "model": run.model is not None,
        "data": run.fit["used"].any(),
        "response": run.fit["predicted"].notna().any(),
        "log": len(run.history),
    }
    text = f"Read the {listing([name for name in held if held[name]])} of a run of {run.program}"
    text += "" if run.iteration is None else f", at iteration {run.iteration}"
    if np.isfinite(run.rms):
        return f"{text}. It fits {count(len(run.stations), 'station')} to RMS {run.rms:.2f}."
    absent = [name for name in ("data", "response") if not held[name]]
    text += f". With no {' and no '.join(absent)}, the misfit cannot be computed."
    return text + f" The program states RMS {_last_rms(run):.2f}." * bool(_last_rms(run) > 0)


def _key_numbers(run: ProgramResults) -> list[KeyNumber]:
    numbers = [KeyNumber("Program", run.program)]
    if len(run.stations):
        numbers.append(KeyNumber("Stations", f"{len(run.stations):,}"))
    if np.isfinite(run.rms):
        stated = f"; it states {run.stated_rms:.3f}" * bool(np.isfinite(run.stated_rms))
        numbers.append(
            KeyNumber("RMS misfit", f"{run.rms:.3f}", f"of {run.fit['used'].sum():,} data{stated}")
        )
    return numbers


def _model_figures(run: ProgramResults) -> dict[str, ResultFigure]:
    model, figures = run.model, {}
    caption = f"{run.program} gives no depth of investigation, so nothing is faded."
    if isinstance(model, Volume):
        figures["slices"] = ResultFigure(slices_figure, {"model": model}, "Depth slices", caption)
        model = (
            model.section() if np.unique(model.station_x + 1j * model.station_y).size > 1 else None
        )
    if model is not None:
        draw = section_figure if isinstance(model, GridSection) else polygon_figure
        figures["section"] = ResultFigure(draw, {"model": model}, "Section", caption)
    if len(run.history) > 1:
        arguments = {"history": run.history, "target": run.target_rms}
        figures["history"] = ResultFigure(history_figure, arguments, "Convergence", "From the log.")
    return figures


def _fit_figures(run: ProgramResults) -> dict[str, ResultFigure]:
    curves = as_curves(run.fit)
    if curves.empty:
        return {}
    table = _along_line(run.stations)
    hidden = " The diagonal and Tzx are not drawn." * (len(curves) < len(run.fit))
    if not (curves["used"] & curves["predicted"].notna()).any():
        column, title = ("observed", "Data") if curves["used"].any() else ("predicted", "Response")
        if curves[column].isna().all():
            return {}
        arguments = {"curves": curves, "stations": table, "column": column}
        caption = f"Pseudosections in the model's frame.{hidden}"
        return {title.lower(): ResultFigure(value_sections, arguments, title, caption)}
    curves = curves[curves["used"] & curves["predicted"].notna()]
    tables = {"fit": curves, "stations": table}
    figures = {
        "fit_sections": ResultFigure(
            fit_sections,
            tables,
            "Observed and predicted",
            f"Pseudosections in the model's frame.{hidden}",
        ),
        "misfit": ResultFigure(
            misfit_figure,
            tables,
            "Misfit",
            f"RMS of all data by station, and residuals in units of their errors.{hidden}",
        ),
    }
    for key, title, names in paged("fit", "Fit", list(table["station"]), STATIONS_PER_PAGE):
        page = {name: rows[rows["station"].isin(names)] for name, rows in tables.items()}
        caption = f"Observed data with their errors, and the response.{hidden}"
        figures[key] = ResultFigure(fit_curves, page | {"model": None}, title, caption)
    return figures


def _along_line(stations: pd.DataFrame) -> pd.DataFrame:
    """In order along the longer of the model's axes, as the plots of a fit take them."""
    x, y = stations["x"].fillna(0), stations["y"]
    distance = x if np.ptp(x) > np.ptp(y) and stations["y"].nunique() else y
    reason = np.where(stations["rms"].isna(), "no data", "")
    table = stations.assign(distance=distance, reason=reason)
    return table.sort_values("distance", kind="stable", ignore_index=True)

"""What the result card says of an ERT inversion. Every phrase comes from the numbers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geonb.agents.ert.inversion_proposal import Job
from geonb.agents.line_outcome import chi2_text, missed, remarks, section_result, set_aside
from geonb.display.words import count, listing, number
from geonb.earth.attempts import Attempt, best_of
from geonb.earth.controls import Controls
from geonb.earth.grid_section import GridSection
from geonb.earth.misfit import chi2_of
from geonb.earth.section_plot import section_figure
from geonb.ert.invert.chargeability import Polarisation
from geonb.ert.invert.misfit import fit_table, worst_electrodes
from geonb.ert.invert.problem import REVERSED, Fit
from geonb.ert.invert.resistivity import Inversion
from geonb.ert.plots.fit import COLUMNS, convergence_figure, fit_sections
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_WILD = 30.0  # times beyond the range of the apparent resistivities


def outcome(job: Job, attempts: list[Inversion], model: GridSection) -> AgentResult:
    best, target = best_of(attempts), job.settings.controls.target_rms
    solution = best.solution
    # Readings are set aside only if a person asked for that.
    fit = fit_table(best.fit.fitted(solution.predicted), job.settings.controls.robust)
    doubts = misfit_notices(best, job.settings.controls, fit, "relative_error")
    doubts += job.doubts()
    doubts += [*noise_notices(best, "relative_error"), *_weaknesses(best, model, fit)]
    notes = [*_remarks(best, fit), *job.assumed]
    result = section_result(attempts, job.settings.controls, model, fit, doubts, notes)
    model, history, misfit = result["model"], result["history"], result.key_numbers[2]
    result["fine_chi2"] = best.fine_rms**2
    if model.fitted.all():
        finer = f"{misfit.note}; {number(best.fine_rms**2)} on finer cells"
        result.key_numbers[2] = replace(misfit, note=finer)
    shown = {"fit": fit[COLUMNS]}
    labelled = history.assign(label="Attempt " + history["attempt"].astype(str))
    result.figures = {
        "section": section_of_figure(model, "Section", "Colours fade where the data resolve less."),
        "fit_sections": ResultFigure(
            fit_sections,
            shown | {"electrodes": job.profile.sensors, "quantity": "resistivity"},
            "Observed and predicted",
            "Residuals should look like noise. Streaks point to an electrode.",
        ),
        "convergence": ResultFigure(
            convergence_figure,
            shown | {"history": labelled, "target": target},
            "Convergence",
            "The misfit after each iteration, and each reading against its prediction.",
        ),
    }
    return result


def section_of_figure(model: GridSection, title: str, caption: str) -> ResultFigure:
    return ResultFigure(section_figure, {"model": replace(model, deviations=None)}, title, caption)


def add_polarisation(result: AgentResult, job: Job, found: Polarisation, required: bool) -> None:
    """Put the IP into the model, with its fit and figures."""
    name, fit = found.name, fit_table(found.fit, job.settings.controls.robust)
    model = replace(result["model"], fields={name: found.values})
    chi2, target = chi2_of(fit), job.settings.controls.target_rms**2
    polarised = replace(
        model, shown=name, rms=chi2**0.5, fitted=np.full(model.fitted.size, found.solution.fitted)
    )
    result.data |= {"model": model, "ip_model": polarised, "ip_fit": fit, "ip_chi2": chi2}
    result.key_numbers.append(KeyNumber(f"{name.capitalize()}, χ²", chi2_text(chi2)))
    result.figures[name] = section_of_figure(
        polarised, name.capitalize(), "The fading is that of resistivity; IP is resolved less."
    )
    result.figures[f"{name}_fit"] = ResultFigure(
        fit_sections,
        {"fit": fit[COLUMNS], "electrodes": job.profile.sensors, "quantity": name},
        f"{name.capitalize()}, observed and predicted",
    )
    if found.negated:
        result.warnings.append(Notice("The file's phases are negative, and are shown as lags"))
    if not found.solution.fitted:
        told = f"The {name} misses the target of {target:.3g}, at χ² {chi2_text(chi2)}"
        remedy = "Distrust its section, but not that of resistivity. Reject noisy IP, or set robust"
        result.warnings.append(Notice(told, remedy))
        result.status = "needs_review" if required else result.status
    result.summary += f" Its {name} {'fits' if found.solution.fitted else 'is not fitted,'}"
    result.summary += f" {'to' if found.solution.fitted else 'at'} χ² {chi2_text(chi2)}."


def misfit_notices(
    best: Attempt[Fit], asked: Controls, fit: pd.DataFrame, errors: str
) -> list[Notice]:
    """Nothing if the target is met as `asked`. `errors` names the setting that raises them."""
    used, suspects = fit[fit["used"]], []
    if names := [str(number) for number in worst_electrodes(fit)]:
        told = f"the misfit gathers at electrode {listing(names)}"
        suspects.append((told, f"check there, or give exclude_electrodes {','.join(names)}"))
    scatter = float(np.sqrt(np.mean((used["observed"] - used["predicted"]) ** 2)))
    told = (
        f"the readings scatter by {number(100 * scatter, 2)}% about the model, against errors "
        f"of {number(100 * used['error'].median(), 2)}%"
    )
    remedy = f"look for noise, wrong positions or ground that is not 2D, or raise {errors}"
    values = best.fit.resistivity(best.solution.model)
    return missed(best, asked, fit, values, suspects, (told, remedy))


def noise_notices(best: Attempt[Fit], errors: str) -> list[Notice]:
    """Nothing unless the fit is one of noise. `errors` names the setting that raises them."""
    if not best.noise:
        return []
    scatter, stated = (number(100 * x, 2) for x in (best.noise, np.median(best.problem.error)))
    told = (
        f"The model fits noise: the readings scatter by about {scatter}%, against errors of "
        f"{stated}%, and they are so few that a rough model can follow each"
    )
    return [Notice(told, f"Distrust its detail. Raise {errors} towards {scatter}%, and compare")]


def _weaknesses(best: Inversion, model: GridSection, fit: pd.DataFrame) -> list[Notice]:
    found = []
    if best.solution.fitted and not best.passed:
        told = (
            f"On cells half the size, the same model has χ² {chi2_text(best.fine_rms**2)}, so part "
            "of its fit comes from the coarse mesh"
        )
        found.append(Notice(told, "Lower cell_size, or raise relative_error"))
    seen, rhoa = model.resistivity[model.investigated], fit.loc[fit["used"], "rhoa"]
    if not seen.size:
        told = "The data support no depth, so the exports hold no cell"
        found.append(Notice(told, "Use more readings, or check their errors"))
    elif seen.min() < rhoa.min() / _WILD or seen.max() > rhoa.max() * _WILD:
        told = (
            f"The section runs from {number(seen.min())} to {number(seen.max())} Ω·m, and the "
            f"readings only from {number(rhoa.min())} to {number(rhoa.max())}, so it may fit noise"
        )
        found.append(Notice(told, "Raise relative_error, and compare"))
    return found + set_aside(fit, best.residual.size, many=True)


def _remarks(best: Attempt[Fit], fit: pd.DataFrame) -> list[Notice]:
    """What a reader should know of a section, whether or not it meets its criteria."""
    found = remarks(best, fit)
    if turned := int((fit["reason"] == REVERSED).sum()):
        found.append(Notice(f"{count(turned, 'reading')} left out: {REVERSED}"))
    return found

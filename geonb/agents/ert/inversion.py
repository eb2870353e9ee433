"""The agent that inverts electrical surveys, each for a section."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import pandas as pd

from geonb.agents.ert.fitting import ErtFitting
from geonb.agents.ert.gimli import gimli_proposal
from geonb.agents.ert.gimli_outcome import gimli_result
from geonb.agents.ert.inversion_outcome import add_polarisation, outcome
from geonb.agents.ert.inversion_proposal import ASSUMPTION, Job, job_for
from geonb.agents.ert.inversion_settings import ErtInversionSettings
from geonb.agents.inverting import gathered, report_iteration, variants
from geonb.agents.line_outcome import chi2_text, finished
from geonb.agents.series import series_figures
from geonb.compute.local import thread_executor
from geonb.display.words import count, estimate, listing, percent
from geonb.earth.attempts import Attempt, best_of
from geonb.errors import GeonbError, SettingsError
from geonb.ert.invert.chargeability import LEAST_READINGS, invert_polarisation
from geonb.ert.invert.cost import cost_of
from geonb.ert.invert.posed import PosedErt
from geonb.ert.invert.problem import Fit
from geonb.ert.invert.resistivity import invert_line
from geonb.ert.invert.section import section_of
from geonb.files.documents import Json
from geonb.workflow.agent import Proposal
from geonb.workflow.progress import as_part, report_progress
from geonb.workflow.result import AgentResult, KeyNumber

_MOST_LISTED = 6


class ErtInversionAgent(ErtFitting):
    """Inverts `surveys` (or a `path`), after QC's `proposed_edits` and the edits in its settings.

    Gives `model`, `fit`, `chi2`, `rms`, `attempts`, `history`, `edits` and `rejected`, and with IP
    also `ip_model`, `ip_fit` and `ip_chi2`. Several surveys are inverted apart, as `results`.
    """

    settings = ErtInversionSettings

    def propose(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        if len(variants(settings)) > 1 and len(self.surveys(inputs)[0]) > 1:
            raise SettingsError("Settings are compared on one survey", "Give one of the files")
        return super().propose(inputs, settings)

    def propose_one(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        data = self.data(inputs, settings)
        if settings.engine == "pygimli":
            proposal = gimli_proposal(data, settings)
            return replace(proposal, terms=self.data_terms(data), choices=self.choices(data))
        jobs = [job_for(each, settings) for each in data.prepared]
        polarised = [job for job in jobs if _with_ip(job, settings)]
        costs = [cost_of(job.profile, job.mesh, 1 + 0.5 * (job in polarised)) for job in jobs]
        seconds, about = estimate(sum(cost.seconds for cost in costs))
        facts = [
            *data.facts,
            *(data.ip_facts if polarised else []),
            ("Line", _each(jobs, [job.line_text for job in jobs])),
            ("Mesh", _each(jobs, [job.mesh_text for job in jobs])),
            *jobs[0].solver_facts(max(costs, key=lambda cost: cost.bytes)),
        ]
        used, total = data.kept
        what = f"{jobs[0].name} for a 2D section"
        assumptions = [ASSUMPTION, *data.assumptions]
        if len(jobs) > 1:
            what = f"{len(jobs)} surveys, each on its own, for 2D sections"
            assumptions.append(
                "The surveys are not taken as a time series: for that, run ert_timelapse. For "
                "parts of one line, give join."
            )
        quantities = [
            "resistivity",
            *dict.fromkeys(j.prepared.error_model.ip or "" for j in polarised),
        ]
        doubts = [doubt for job in jobs for doubt in (*job.doubts(), *job.assumed)]
        return Proposal(
            f"Invert {what} of {listing(quantities)}, with {percent(used / total)} of the "
            f"readings, in about {about}.",
            self.data_terms(data) | {"meshes": {job.name: job.mesh_terms for job in jobs}},
            facts,
            assumptions,
            [*data.warnings, *data.open_faults(), *doubts],
            products={"edits": data.edits, "rejected": data.rejected},
            choices=self.choices(data),
            seconds=seconds,
            figures={"setup": jobs[0].setup},
        )

    def run_one(self, inputs: dict[str, Any], settings: Any, terms: Json) -> AgentResult:
        data, results = self.data(inputs, settings, terms), {}
        with thread_executor() as executor:
            for index, each in enumerate(data.prepared):
                with as_part(name := each.survey.name, index, len(data.prepared)):
                    if settings.engine == "pygimli":
                        results[name] = gimli_result(each, settings, executor)
                    else:
                        job = job_for(each, settings, terms["meshes"][name])
                        results[name] = _inverted(job, settings, executor)
        return finished(results[name] if len(results) == 1 else _apart(results), data)


def invert_job(job: Job, executor: Executor) -> tuple[Attempt[Fit], AgentResult]:
    """The chosen attempt at a line's resistivity, and the result."""
    report_progress("Computing the starting model's response", 0.0)
    settings = job.settings
    attempts = invert_line(
        job.profile, job.mesh, settings.controls, most=settings.max_attempts,
        free=settings.adjustable, executor=executor, report=report_iteration,
    )  # fmt: skip
    report_progress("Appraising the section", 0.9)
    best = best_of(attempts)
    return best, outcome(job, attempts, section_of(best))


def _inverted(job: Job, settings: ErtInversionSettings, executor: Executor) -> AgentResult:
    best, result = invert_job(job, executor)
    result["problem"] = PosedErt.of(best)
    if name := _with_ip(job, settings):
        found = invert_polarisation(
            best,
            name,
            job.settings.controls,
            lambda each: report_iteration(each, name.capitalize()),
        )
        add_polarisation(result, job, found, required=settings.ip == "yes")
    return result


def _with_ip(job: Job, settings: ErtInversionSettings) -> str | None:
    """The kind of IP to invert, if any."""
    usable = int(job.profile.table["ip_used"].sum())
    if settings.ip == "yes" and usable < LEAST_READINGS:
        raise GeonbError(
            f"{job.name} has {count(usable, 'usable IP reading')}",
            f"Inverting IP needs {LEAST_READINGS}. Run QC to see why, or leave ip unset",
        )
    return job.prepared.error_model.ip if settings.ip != "no" and usable >= LEAST_READINGS else None


def _each(jobs: list[Job], texts: list[str]) -> str:
    if len(set(texts)) == 1:
        return texts[0]
    lines = [f"{job.name}: {text}" for job, text in zip(jobs, texts, strict=True)]
    more = [f"And {len(lines) - _MOST_LISTED} more."] * (len(lines) > _MOST_LISTED)
    return "\n".join(lines[:_MOST_LISTED] + more)


def _apart(results: dict[str, AgentResult]) -> AgentResult:
    result = gathered(results, "In")
    table = pd.DataFrame(
        {"survey": name, "status": each.status, "chi2": each["chi2"], "summary": each.summary}
        for name, each in results.items()
    )
    models = {name: each["model"] for name, each in results.items()}
    passed = int((table["status"] == "success").sum())
    result.summary = (
        f"Inverted {len(results)} surveys, each on its own and not as a time series. {passed} of "
        f"them {'meets' if passed == 1 else 'meet'} the criteria."
    )
    result.data |= {"comparison": table, "models": models}
    result.figures = series_figures(
        models, "sections", "Sections", "On one colour scale.", slider=False
    )
    result.key_numbers = [
        KeyNumber(name, f"χ² {chi2_text(each['chi2'])}") for name, each in results.items()
    ][:_MOST_LISTED]
    return result

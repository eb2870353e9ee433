"""The agent that inverts first arrivals for a section of velocity."""

from typing import Any

from geonb.agents.inverting import report_iteration
from geonb.agents.line_outcome import finished
from geonb.agents.seismic.fitting import SeismicFitting
from geonb.agents.seismic.inversion_outcome import outcome
from geonb.agents.seismic.inversion_proposal import ASSUMPTIONS, job_for
from geonb.agents.seismic.inversion_settings import RefractionSettings
from geonb.display.words import estimate, percent
from geonb.files.documents import Json
from geonb.seismic.invert.cost import cost_of
from geonb.seismic.invert.tomography import invert_line
from geonb.workflow.agent import Proposal
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult


class RefractionAgent(SeismicFitting):
    """Inverts `times`, after QC's `proposed_edits` and the edits in its settings.

    Gives `model`, `fit` (in s), `chi2`, `rms`, `attempts`, `history`, `edits` and `rejected`, and
    with `interface_velocity` also `interface`.
    """

    settings = RefractionSettings

    def propose_one(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        data = self.data(inputs, settings)
        job = job_for(data.prepared, settings)
        taken, memory = cost_of(job.profile, job.mesh)
        (seconds, about), (used, total) = estimate(taken), data.kept
        return Proposal(
            f"Invert {data.times.name} for a 2D section of velocity, with {percent(used / total)} "
            f"of the picks, in about {about}.{data.unit_text}",
            self.data_terms(data) | {"mesh": job.mesh_terms},
            [
                *data.facts,
                ("Line", job.line_text),
                ("Mesh", job.mesh_text),
                *job.solver_facts(memory),
            ],
            [*ASSUMPTIONS, *data.assumptions],
            [*data.set_aside, *data.open_faults(), *job.doubts(), *job.assumed],
            products={"edits": data.edits, "rejected": data.rejected},
            choices=self.choices(data),
            seconds=seconds,
            figures={"setup": job.setup},
        )

    def run_one(self, inputs: dict[str, Any], settings: Any, terms: Json) -> AgentResult:
        data = self.data(inputs, settings, terms)
        job = job_for(data.prepared, settings, terms["mesh"])
        cost_of(job.profile, job.mesh)  # this machine may have less memory than the approver's
        report_progress("Tracing the starting model's rays", 0.0)
        attempts = invert_line(
            job.profile, job.mesh, job.settings.controls, most=settings.max_attempts,
            free=settings.adjustable, report=report_iteration,
        )  # fmt: skip
        result = finished(outcome(job, attempts), data)
        result.warnings[:0] = data.warnings  # whoever approved in advance has not seen these
        result.summary += data.unit_text
        return result

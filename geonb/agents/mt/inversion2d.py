"""The agent that inverts a profile of MT stations for a smooth section."""

from dataclasses import replace
from typing import Any, ClassVar

from geonb.agents.inverting import report_iteration
from geonb.agents.line_job import on_line
from geonb.agents.mt.fitting import MTInversionAgent
from geonb.agents.mt.inversion2d_outcome import outcome
from geonb.agents.mt.inversion2d_proposal import Job, proposal_for, refines
from geonb.agents.mt.neural.settings import approved_network, network_holds, network_terms
from geonb.agents.mt.neural2d.starting import Start, start_for
from geonb.agents.mt.profile_settings import Inv2DSettings, edits_to_fit, profile_for
from geonb.compute.local import thread_executor
from geonb.display.words import listing
from geonb.earth.edits import Edits, read_edits
from geonb.earth.mesh import Mesh
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.mt.invert2d.cost import check_memory, cost_of
from geonb.mt.invert2d.meshing import automatic_mesh
from geonb.mt.invert2d.profile import Profile
from geonb.mt.invert2d.survey import Inversion2D, invert_profile
from geonb.mt.lines import survey_lines
from geonb.mt.sites import Sites
from geonb.mt.static_shift import given_factors
from geonb.workflow.agent import Proposal
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult

_MESH = ("edges", "depths", "ground")


class ProfileInversionAgent(MTInversionAgent):
    """Inverts `sites` (or a `path`), after QC's `proposed_edits` and the edits in its settings.

    Gives `model`, `stations`, `fit`, `chi2`, `rms`, `shifts`, `strike`, `history` and `edits`.
    `removed_shifts` is the table of a static-shift step that `sites` have been through. If
    the solver starts from a network's section, it also gives `network` and `network_rms`.
    """

    inputs = (*MTInversionAgent.inputs, "removed_shifts")
    settings: ClassVar[Any] = Inv2DSettings

    def propose_one(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        sites, proposed = self.survey(inputs)
        edits, set_aside = edits_to_fit(sites, proposed, settings)
        profile = profile_for(sites, edits, settings)
        _check_one_line(profile)
        known = on_line(settings, profile.course)[0].interfaces
        mesh = automatic_mesh(
            profile, cell_size=settings.cell_size, max_depth=settings.max_depth, interfaces=known
        )
        if settings.topography == "flat":
            mesh = replace(mesh, ground=0 * mesh.ground + mesh.ground.mean().round())
        cost = cost_of(profile, mesh, settings.max_iterations * refines(settings))
        check_memory(profile, mesh, cost)
        start = self.start(profile, settings)
        job = _job(sites, edits, profile, mesh, start, inputs, settings)
        proposal = proposal_for(job, settings, proposed, cost)
        terms = self.data_terms(sites, proposed, edits) | {
            "strike": profile.frame.strike,
            "components": profile.components,
            "mesh": {name: getattr(mesh, name).tolist() for name in _MESH},
            "doubts": [[doubt.message, doubt.remedy] for doubt in job.doubts(settings)],
        }
        terms |= network_terms(start.network) if start.network else {}
        terms |= {"refusal": start.refusal} if start.refusal else {}
        return replace(
            proposal,
            terms=terms,
            warnings=[*set_aside, *proposal.warnings],
            choices=self.choices(sites, proposed),
        )

    def start(self, profile: Profile, settings: Any) -> Start:
        is_neural = settings.starts_neural(faster=not settings.steers_solver)
        return start_for(profile, settings.network, is_neural) if is_neural else Start()

    def terms_hold(self, terms: Json, inputs: dict[str, Any]) -> bool:
        return network_holds(terms) and super().terms_hold(terms, inputs)

    def run_one(self, inputs: dict[str, Any], settings: Any, terms: Json) -> AgentResult:
        sites, edits = self.survey(inputs)[0], read_edits(terms["edits"])
        profile, mesh = profile_for(sites, edits, settings, terms), Mesh(**terms["mesh"])
        check_memory(profile, mesh, cost_of(profile, mesh, settings.max_iterations))
        start = Start(refusal=terms.get("refusal", ""))
        if name := approved_network(terms):
            start = start_for(profile, name, settings.starts_neural(faster=True))
        job = _job(sites, edits, profile, mesh, start, inputs, settings)
        report_progress("Computing the starting model's response", 0.0)
        with thread_executor() as executor:
            inversion = invert_profile(
                profile,
                mesh,
                shifted=job.shifted,
                target_rms=settings.target_rms,
                max_iterations=settings.max_iterations,
                smoothing=settings.smoothing,
                smoothing_ratio=settings.smoothing_ratio,
                interfaces=job.interfaces,
                start_resistivity=settings.start_resistivity,
                start_model=settings.start_model,
                network=start.network,
                from_network=start.is_neural,
                refine=refines(settings),
                bounds=settings.bounds,
                executor=executor,
                progress=report_iteration,
            )
        return self.result_of(job, _in_crs(inversion, settings.crs), settings, terms["doubts"])

    def result_of(
        self, job: Job, inversion: Inversion2D, settings: Any, doubts: list[list[str]]
    ) -> AgentResult:
        return outcome(job, inversion, settings, doubts)


def _in_crs(inversion: Inversion2D, crs: str | None) -> Inversion2D:
    own = inversion.network
    own = own and replace(own, model=replace(own.model, crs=crs))
    return replace(inversion, model=replace(inversion.model, crs=crs), network=own)


def _check_one_line(profile: Profile) -> None:
    in_a_row = profile.line.is_profile and profile.line.azimuth is not None
    if not in_a_row and len(lines := survey_lines(profile.sites)) > 1:
        raise GeonbError(
            f"A section needs one line, and the stations lie on {listing(list(lines))}",
            "Give the name or number of one as line, or invert them all with dim 1",
        )


def _job(
    sites: Sites,
    edits: Edits,
    profile: Profile,
    mesh: Mesh,
    start: Start,
    inputs: dict[str, Any],
    settings: Inv2DSettings,
) -> Job:
    given = set(given_factors(sites, settings.shift_factors))
    if (removed := inputs.get("removed_shifts")) is not None:
        known = removed[removed["source"] == "given"]
        given |= set(zip(known["station"], known["component"], strict=True))
    # TE and TM mix both dipoles, so one known factor leaves a station's shifts open.
    free = [
        name
        for name in profile.sites.names
        if any((name, component) not in given for component in sites[name].components)
    ]
    solved = free if settings.static_shift == "solve" else []
    placed, how = on_line(settings, profile.course)
    return Job(sites, edits, profile, mesh, solved, removed, start, placed.interfaces, how)

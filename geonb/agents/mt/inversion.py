"""The agent that inverts each MT station for a smooth layered earth."""

from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from geonb.agents.inverting import InversionControls
from geonb.agents.mt.data_account import corrected_sites
from geonb.agents.mt.edits import lone_modes, whole_rejections
from geonb.agents.mt.fitting import MTInversionAgent
from geonb.agents.mt.inversion_outcome import outcome
from geonb.agents.mt.inversion_proposal import Job, proposal_text
from geonb.agents.mt.loading import GridSettings
from geonb.agents.mt.neural.settings import (
    StartSettings,
    approved_network,
    network_holds,
    network_terms,
)
from geonb.agents.mt.neural.telling import network_fact, range_warnings
from geonb.agents.mt.profile_settings import FitSettings, edits_to_fit
from geonb.compute.backends import ensemble_executor
from geonb.display.words import listing
from geonb.earth.edits import Edits, read_edits
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.mt.csamt.response import load_empymod
from geonb.mt.csamt.transmitter import Transmitter, wire_ends
from geonb.mt.editing import apply_edits
from geonb.mt.invert1d import (
    Inversion1D,
    estimate_seconds,
    invert_soundings,
    layer_depths,
    soundings_for,
)
from geonb.mt.invert1d.grid import MOST_LAYERS
from geonb.mt.neural.starting import NeuralStarts, neural_starts
from geonb.mt.sites import Floats, Sites
from geonb.workflow.agent import Proposal
from geonb.workflow.declaration import setting
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult

_SECONDS_WORTH_PROCESSES = 6.0


def _wire(value: Any) -> str | None:
    return None if value is None else ",".join(f"{x:.12g}" for x in wire_ends(value))


class Inv1DSettings(StartSettings, GridSettings, InversionControls, FitSettings):
    component: Annotated[
        Literal["auto", "det", "xy", "yx"], BeforeValidator(lambda name: str(name).lower())
    ] = setting(
        "auto",
        "Component",
        "What to invert. auto is the determinant, or the one component there is.",
    )
    layers: int | None = setting(
        None, "Layers", "Number of layers; ten per decade of depth if unset.", ge=3, le=MOST_LAYERS
    )
    transmitter: Annotated[str | None, BeforeValidator(_wire)] = setting(
        None,
        "Transmitter",
        "The ends of a CSAMT wire, whose near field is then modelled: lat,lon,lat,lon, or with "
        "crs east,north,east,north.",
    )


class Inv1DAgent(MTInversionAgent):
    """Inverts `sites` (or a `path`), after QC's `proposed_edits` and the edits in its settings.

    Gives `model`, `stations`, `fit`, `chi2`, `rms`, `history` and the `edits` that were applied.
    """

    settings = Inv1DSettings

    def propose_one(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        sites, proposed = self.survey(inputs)
        if settings.crs and any(finding.code == "no_crs" for finding in sites.findings):
            raise GeonbError(
                "The stations were read without crs, so they have no positions",
                "Run it again on the files, with crs",
            )
        chosen = settings
        if settings.transmitter:
            load_empymod()
            chosen = settings.model_copy(
                update={"keep_flags": (*settings.keep_flags, "near_field")}
            )
        edits, set_aside = edits_to_fit(sites, proposed, chosen)
        job = job_of(sites, edits, settings)
        depths = layer_depths(job.soundings, layers=settings.layers, max_depth=settings.max_depth)
        terms = self.data_terms(sites, proposed, edits) | {
            "depths": depths.tolist(),
            "components": {each.station: each.component for each in job.soundings},
        }
        starts = self.network_for(job, depths, settings)
        headline, facts, assumptions, warnings = proposal_text(
            job, depths, settings, proposed, bool(starts) and settings.starts_neural(True)
        )
        proposal = Proposal(
            headline,
            terms,
            facts,
            assumptions,
            [*set_aside, *warnings, *lone_modes(sites, edits)],
            products={"edits": edits},
            choices=self.choices(sites, proposed),
            seconds=estimate_seconds(job.soundings, depths),
        )
        if starts is None:
            return proposal
        terms, facts = (
            terms | network_terms(starts.model),
            [*facts, network_fact(starts.model.card)],
        )
        return self.with_network(replace(proposal, terms=terms, facts=facts), job, starts, settings)

    def network_for(self, job: Job, depths: Floats, settings: Any) -> NeuralStarts | None:
        is_usual = not (settings.steers_solver or settings.transmitter)
        if not settings.starts_neural(is_usual) or not any(s.invertible for s in job.soundings):
            return None
        starts = neural_starts(job.soundings, depths, settings.network)
        return starts if starts.accepted.any() or settings.asks_for_network else None

    def with_network(
        self, proposal: Proposal, job: Job, starts: NeuralStarts, settings: Any
    ) -> Proposal:
        if settings.asks_for_network:
            warnings = range_warnings(starts, "The solver starts from a half-space there")
            return replace(proposal, warnings=[*proposal.warnings, *warnings])
        told = f"The network refuses {listing(list(starts.refused), 4)}: a half-space starts there."
        return replace(proposal, facts=proposal.facts + [("Start", told)] * bool(starts.refused))

    def terms_hold(self, terms: Json, inputs: dict[str, Any]) -> bool:
        return network_holds(terms) and super().terms_hold(terms, inputs)

    def run_one(self, inputs: dict[str, Any], settings: Any, terms: Json) -> AgentResult:
        sites = self.survey(inputs)[0]
        job = job_of(sites, read_edits(terms["edits"]), settings, terms["components"])
        name = approved_network(terms)
        starts = neural_starts(job.soundings, terms["depths"], name) if name else None
        return self.result_of(job, starts, settings, terms)

    def result_of(
        self, job: Job, starts: NeuralStarts | None, settings: Any, terms: Json
    ) -> AgentResult:
        result = outcome(job, self.solved(job, starts, settings, terms), settings)
        if starts and starts.accepted.any():
            result.data |= {"network": starts.model.card.name, "network_rms": starts.rms}
            told = f" The solver started from a network, at RMS {starts.rms:.2f}."
            result.summary += told * settings.asks_for_network
        if starts and settings.asks_for_network:
            result.warnings += range_warnings(starts, "The solver started from a half-space there")
        return result

    def solved(
        self, job: Job, starts: NeuralStarts | None, settings: Any, terms: Json
    ) -> Inversion1D:
        long = estimate_seconds(job.soundings, terms["depths"]) > _SECONDS_WORTH_PROCESSES
        with ensemble_executor(or_processes=True) if long else nullcontext() as executor:
            inversion = invert_soundings(
                job.soundings,
                terms["depths"],
                target_rms=settings.target_rms,
                max_iterations=settings.max_iterations,
                smoothing=settings.smoothing,
                start_resistivity=settings.start_resistivity,
                start_model=settings.start_model,
                starts=starts.resistivity if starts and settings.starts_neural(True) else None,
                bounds=settings.bounds,
                executor=executor,
                progress=lambda done, total: report_progress(
                    f"Station {done} of {total}", done / total
                ),
            )
        return placed(inversion, job, settings)


def placed(inversion: Inversion1D, job: Job, settings: Any) -> Inversion1D:
    """With the stations' elevations, and the coordinate system of exports."""
    elevation = np.array([job.corrected[each.station].elevation for each in job.soundings], float)
    model = replace(inversion.model, elevation=elevation, crs=settings.crs)
    return replace(inversion, model=model)


def job_of(
    sites: Sites, edits: Edits, settings: Any, approved: dict[str, str] | None = None
) -> Job:
    """The data to invert. `approved` gives each station's component, whatever auto picks now."""
    edited = apply_edits(sites, edits)
    corrected = corrected_sites(sites, edits)
    left_out = whole_rejections(edited, edits)
    wire = Transmitter.at(settings.transmitter, settings.crs) if settings.transmitter else None
    curves = partial(
        soundings_for,
        error_floor=settings.floors.resistivity / 2,
        phase_floor=float(np.radians(settings.floors.phase)),
        period_range=settings.band or (None, None),
        original=corrected,
        transmitter=wire,
    )
    every = curves(edited, component=settings.component)
    soundings = [each for each in every if each.station not in left_out]
    # A repeat costs the survey nothing, but any other station that is left out does.
    lost = [name for name, row in left_out.items() if row.origin != "qc:repeated_station"]
    periods_lost = sum(each.periods_available for each in every if each.station in lost)
    for index, each in enumerate(soundings):
        if approved and (component := approved[each.station]) != each.component:
            (soundings[index],) = curves([edited[each.station]], component=component)
    return Job(corrected, edited, edits, soundings, left_out, periods_lost, wire)

"""The agent that inverts each MT station for a smooth layered earth."""

from functools import partial
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator

from geonb.agents.mt.edits import (
    DataSettings,
    carried_table,
    check_flags,
    edits_in_force,
    flag_codes,
    impedance_digests,
    whole_rejections,
)
from geonb.agents.mt.inversion_outcome import outcome
from geonb.agents.mt.inversion_proposal import Job, proposal_text
from geonb.agents.mt.loading import survey_of
from geonb.compute.local import local_executor
from geonb.earth.edits import SELECTIONS, Edits, read_edits
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.mt.editing import apply_edits
from geonb.mt.invert1d import estimate_seconds, invert_soundings, layer_depths, soundings_for
from geonb.mt.invert1d.grid import MOST_LAYERS
from geonb.mt.sites import Sites
from geonb.settings import AGENT_CONFIG
from geonb.workflow.agent import GatedAgent, Proposal
from geonb.workflow.declaration import Fraction, Names, setting
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult

_SECONDS_WORTH_PROCESSES = 6.0


class Inv1DSettings(DataSettings):
    error_floor: Fraction = setting(
        0.05, "Error floor", "The least error, as a fraction of |Z|: 0.05, or 5%.", ge=0, lt=1
    )
    component: Annotated[
        Literal["auto", "det", "xy", "yx"], BeforeValidator(lambda name: str(name).lower())
    ] = setting(
        "auto",
        "Component",
        "What to invert. auto is the determinant, or the one component there is.",
    )
    keep_flags: Annotated[Names, AfterValidator(check_flags)] = setting(
        (), "Overrule QC on", "Make none of the edits that QC proposes for these flags, or for all."
    )
    layers: int | None = setting(
        None, "Layers", "Number of layers; ten per decade of depth if unset.", ge=3, le=MOST_LAYERS
    )
    max_depth: float | None = setting(
        None, "Greatest depth", "Top of the half-space; three skin depths if unset.",
        unit="m", ge=1, le=6.4e6,
    )  # fmt: skip
    target_rms: float = setting(1.0, "Target RMS", "The misfit to reach.", gt=0, le=100)
    smoothing: float | None = setting(
        None, "Smoothing", "A fixed weight of roughness; if unset, the largest that fits.",
        solver=True, ge=1e-6, le=1e9,
    )  # fmt: skip
    start_resistivity: float | None = setting(
        None, "Start", "Starting half-space; the median apparent resistivity if unset.",
        unit="Ω·m", solver=True, ge=1e-3, le=1e7,
    )  # fmt: skip
    max_iterations: int = setting(
        30, "Most iterations", "The most iterations at a station.", solver=True, ge=1, le=1000
    )


class Inv1DAgent(GatedAgent):
    """Inverts `sites` (or a `path`), after QC's `proposed_edits` and the edits in its settings.

    Gives `model`, `stations`, `fit`, `chi2`, `rms`, `history` and the `edits` that were applied.
    """

    inputs = ("sites", "path", "proposed_edits", "terms")
    settings = Inv1DSettings

    def propose(self, inputs: dict[str, Any], settings: Inv1DSettings) -> Proposal:
        sites, proposed = self._data(inputs)
        edits, set_aside = edits_in_force(sites, proposed, settings, settings.keep_flags)
        job = _job(sites, edits, settings)
        depths = layer_depths(job.soundings, layers=settings.layers, max_depth=settings.max_depth)
        terms = {
            "edits": edits.to_rows(),
            "depths": depths.tolist(),
            "components": {each.station: each.component for each in job.soundings},
            "proposed_edits": (proposed or Edits()).to_rows(),
            "impedances": impedance_digests(sites),
        }
        headline, facts, assumptions, warnings = proposal_text(job, depths, settings, proposed)
        return Proposal(
            headline,
            terms,
            facts,
            assumptions,
            [*set_aside, *warnings],
            products={"edits": edits},
            choices={"exclude_stations": sites.names, "keep_flags": flag_codes(proposed or ())},
            seconds=estimate_seconds(job.soundings, depths),
        )

    def run(self, inputs: dict[str, Any], settings: Inv1DSettings) -> AgentResult:
        terms = inputs.get("terms") or self.propose(inputs, settings).terms
        job = _job(self._data(inputs)[0], read_edits(terms["edits"]), settings, terms["components"])
        long = estimate_seconds(job.soundings, terms["depths"]) > _SECONDS_WORTH_PROCESSES
        inversion = invert_soundings(
            job.soundings,
            terms["depths"],
            target_rms=settings.target_rms,
            max_iterations=settings.max_iterations,
            smoothing=settings.smoothing,
            start_resistivity=settings.start_resistivity,
            executor=local_executor() if long and AGENT_CONFIG.workers != 1 else None,
            progress=lambda done, total: report_progress(
                f"Station {done} of {total}", done / total
            ),
        )
        return outcome(job, inversion, settings)

    def terms_hold(self, terms: Json, inputs: dict[str, Any]) -> bool:
        # A station can take its name from its file, and file names are not in the digest.
        return list(terms["impedances"]) == self._data(inputs)[0].names

    def carry_forward(self, earlier: Json, inputs: dict[str, Any]) -> Json:
        sites, proposed = self._data(inputs)
        then, kept = earlier["settings"], dict(earlier["modifications"])
        if then["exclude_stations"]:
            kept["exclude_stations"] = [n for n in then["exclude_stations"] if _matches(sites, n)]
        if then["edits"] is not None:
            table = carried_table(read_edits(then["edits"]), earlier["terms"], sites, proposed)
            kept["edits"] = table.to_rows() if table.rows or table.whole else None
        return kept

    def lapsed(self, earlier_terms: Json, terms: Json) -> list[str]:
        before, now = read_edits(earlier_terms["edits"]), read_edits(terms["edits"])
        effects = {row.effect for row in now}
        return [f"{before.describe(r)} ({r.origin})" for r in before if r.effect not in effects]

    def _data(self, inputs: dict[str, Any]) -> tuple[Sites, Edits | None]:
        proposed = inputs.get("proposed_edits")
        sites = survey_of(self.require(inputs, "sites", "path"))
        return sites, None if proposed is None else read_edits(proposed)


def _job(
    sites: Sites, edits: Edits, settings: Inv1DSettings, approved: dict[str, str] | None = None
) -> Job:
    """The data to invert. `approved` gives each station's component, whatever auto picks now."""
    edited = apply_edits(sites, edits)
    corrected = apply_edits(sites, Edits(tuple(r for r in edits if r.action not in SELECTIONS)))
    left_out = whole_rejections(edited, edits)
    curves = partial(
        soundings_for,
        error_floor=settings.error_floor,
        period_range=settings.band or (None, None),
        original=corrected,
    )
    every = curves(edited, component=settings.component)
    soundings = [each for each in every if each.station not in left_out]
    # A repeat costs the survey nothing, but any other station that is left out does.
    lost = [name for name, row in left_out.items() if row.origin != "qc:repeated_station"]
    periods_lost = sum(each.periods_available for each in every if each.station in lost)
    for index, each in enumerate(soundings):
        if approved and (component := approved[each.station]) != each.component:
            (soundings[index],) = curves([edited[each.station]], component=component)
    return Job(corrected, edited, edits, soundings, left_out, periods_lost)


def _matches(sites: Sites, pattern: str) -> bool:
    try:
        return bool(sites.select(pattern))
    except GeonbError:
        return False

"""The agent that inverts an areal MT survey for a quasi-3D volume."""

from dataclasses import replace
from typing import Any

import numpy as np

from geonb.agents.inverting import report_iteration
from geonb.agents.mt.edits import lone_modes
from geonb.agents.mt.fitting import MTInversionAgent
from geonb.agents.mt.inversion import job_of
from geonb.agents.mt.inversion_proposal import Job
from geonb.agents.mt.neural.settings import approved_network, network_holds, network_terms
from geonb.agents.mt.neural.telling import check_some_accepted
from geonb.agents.mt.profile_settings import edits_to_fit
from geonb.agents.mt.programs.settings import VolumeSettings
from geonb.agents.mt.programs.writing import modem_layout
from geonb.agents.mt.quasi3d.outcome import outcome
from geonb.agents.mt.quasi3d.proposal import AreaJob, card_text
from geonb.agents.mt.quasi3d.settings import Inv3DSettings
from geonb.display.words import count, listing
from geonb.earth.blocks import paint
from geonb.earth.edits import Edits, read_edits
from geonb.earth.volume_plot import MOST_SLICES
from geonb.errors import GeonbError, SettingsError
from geonb.files.documents import Json
from geonb.mt.invert1d import layer_depths
from geonb.mt.neural.starting import NeuralStarts, neural_starts
from geonb.mt.programs.modem_start import PlacedGrid
from geonb.mt.quasi3d.area import Area, area_of
from geonb.mt.quasi3d.model import Quasi3DModel, volume_of
from geonb.mt.quasi3d.plots import ties_figure
from geonb.mt.quasi3d.problem import middles
from geonb.mt.quasi3d.survey import (
    Quasi3D,
    as_given,
    estimate_seconds,
    fit_of,
    half_spaces,
    invert_area,
)
from geonb.mt.sites import Floats, Sites
from geonb.workflow.agent import Proposal
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult

NEURAL_IS_FASTER = True  # by benchmarks/neural_start_3d.py
_NETWORK_TITLE = "Quasi-3D model of the network alone"


class Inv3DAgent(MTInversionAgent):
    """Inverts the areal survey `sites` (or a `path`) for a quasi-3D volume.

    Gives `model`, `stations`, `columns`, `fit`, `chi2`, `rms`, `history` and the `edits` that were
    applied. After a neural start it also gives the `network`, `network_model` and `network_rms`.
    """

    settings = Inv3DSettings

    def propose_one(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        sites, proposed = self.survey(inputs)
        edits, set_aside = edits_to_fit(sites, proposed, settings)
        job = _area_job(job_of(sites, edits, settings), settings)
        area = job.area
        terms = self.data_terms(sites, proposed, edits) | {
            "depths": job.fit.depths.tolist(),
            "components": {each.station: each.component for each in job.data.soundings},
            **(network_terms(job.starts.model) if job.starts else {}),
        }
        headline, facts, assumptions, warnings = card_text(job, settings, proposed)
        places = area.dimensions.assign(north=area.mesh.points[:, 0], east=area.mesh.points[:, 1])
        caption = "Each line ties the layers of two stations. Check the positions."
        return Proposal(
            headline,
            terms,
            facts,
            assumptions,
            [*set_aside, *warnings, *lone_modes(sites, edits)],
            products={"edits": edits},
            choices=self.choices(sites, proposed),
            seconds=estimate_seconds(job.fit) * (1 if settings.refine else 0.1),
            figures={
                "ties": ResultFigure(ties_figure, {"stations": places}, "Quasi-3D ties", caption)
            },
        )

    def terms_hold(self, terms: Json, inputs: dict[str, Any]) -> bool:
        return super().terms_hold(terms, inputs) and network_holds(terms)

    def run_one(self, inputs: dict[str, Any], settings: Any, terms: Json) -> AgentResult:
        sites, edits = self.survey(inputs)[0], read_edits(terms["edits"])
        job = _area_job(job_of(sites, edits, settings, terms["components"]), settings, terms)
        grid, starts = _modem_grid(sites, edits, settings), job.starts

        def volume(found: Quasi3D, area: Area, title: str | None = None) -> Quasi3DModel:
            layers = found.columns.model
            layers = replace(
                layers, elevation=area.elevation, crs=settings.crs, title=title or layers.title
            )
            return volume_of(layers, area.mesh, area.three_d, grid)

        own = None
        if starts and not (taken := job.area.only(starts.accepted)).mesh.is_line:
            columns = starts.resistivity[starts.accepted]
            found = as_given(fit_of(taken, job.fit.depths), columns, settings.target_rms)
            own = volume(found, taken, _NETWORK_TITLE)
            if not settings.refine:
                return outcome(job, found, own, own, settings)
        found = invert_area(
            job.fit,
            _start(job, settings),
            target_rms=settings.target_rms,
            max_iterations=settings.max_iterations,
            smoothing=settings.smoothing,
            smoothing_ratio=settings.smoothing_ratio,
            bounds=settings.bounds,
            progress=report_iteration,
        )
        return outcome(job, found, volume(found, job.area), own, settings)


def _area_job(data: Job, settings: Any, terms: Json | None = None) -> AreaJob:
    """`terms` gives the layers and the network as they were approved."""
    _check(settings)
    area = area_of(data.soundings, data.edited)
    depths = np.array(terms["depths"]) if terms else None
    if depths is None:
        depths = layer_depths(area.soundings, layers=settings.layers, max_depth=settings.max_depth)
    if max(settings.slice_depths or [0]) > depths[-1]:
        raise SettingsError(
            f"The model has no layers below {depths[-1]:g} m", "Give shallower slice_depths"
        )
    starts = None
    if terms and (approved := approved_network(terms)):
        starts = neural_starts(area.soundings, depths, approved)
    elif not terms and (not settings.refine or settings.starts_neural(NEURAL_IS_FASTER)):
        starts = neural_starts(area.soundings, depths, settings.network)
    if starts and starts.refused and not settings.refine:
        area = _accepted_part(area, starts)
        starts = neural_starts(area.soundings, depths, starts.model.card.name)
    given = {row["station"] for row in settings.shift_factors or ()}
    shifted = set(area.names) - given if settings.static_shift == "solve" else set()
    return AreaJob(data, area, fit_of(area, depths, shifted, settings.topography == "flat"), starts)


def _accepted_part(area: Area, starts: NeuralStarts) -> Area:
    check_some_accepted(starts)
    if (part := area.only(starts.accepted)).mesh.is_line:
        reasons = listing([*dict.fromkeys(starts.refused.values())], 2)
        raise GeonbError(
            f"The network refuses {count(len(starts.refused), 'station')} ({reasons}), which "
            "leaves no area for a quasi-3D volume",
            "Run it with refine, or choose another network or period range",
        )
    outside = {name: f"the network refuses it, as {why}" for name, why in starts.refused.items()}
    return replace(part, unplaced=area.unplaced | outside)


def _check(settings: Any) -> None:
    if len(settings.slice_depths or ()) > MOST_SLICES:
        raise SettingsError("There are too many slice_depths", f"Give at most {MOST_SLICES}")
    if any(b[side] is not None for b in settings.start_model or () for side in ("left", "right")):
        raise SettingsError(
            "A starting model with left and right has no place in a quasi-3D volume",
            "Give layers: resistivity, with top and base or with thickness",
        )
    if settings.static_shift == "solve" and not settings.refine:
        raise SettingsError(
            "Without refine the solver does not run, so it cannot solve for static shift",
            "Refine, or set static_shift to filter",
        )


def _start(job: AreaJob, settings: Any) -> Floats:
    """The network's models if they are wanted, else the given layers, else half-spaces."""
    start = half_spaces(job.fit, settings.start_resistivity)
    given = paint(settings.start_model or [], [0.0], middles(job.fit.depths))[:, 0]
    start = np.where(np.isnan(given), start, given)
    if job.starts:
        start[job.starts.accepted] = job.starts.resistivity[job.starts.accepted]
    return start


def _modem_grid(sites: Sites, edits: Edits, settings: Any) -> PlacedGrid | str:
    """That of the modem workflow when it follows this result, or why it would have none."""
    shared = VolumeSettings.model_fields.keys() & settings.model_fields_set
    theirs = VolumeSettings.model_construct(**{name: getattr(settings, name) for name in shared})
    try:
        return modem_layout(sites, edits, theirs)[1]
    except GeonbError as error:
        return error.cause

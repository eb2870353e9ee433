"""The agent that inverts MT together with TEM or DC soundings."""

from contextlib import nullcontext
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd

from geonb.agents.joint.job import job_for
from geonb.agents.joint.loading import SoundingLoaderAgent
from geonb.agents.joint.outcome import outcome
from geonb.agents.joint.proposal import card_text
from geonb.agents.joint.settings import JointSettings
from geonb.agents.joint.sorting import sorted_out
from geonb.agents.joint.wording import CONSTRAINED
from geonb.agents.mt.edits import lone_modes
from geonb.agents.mt.fitting import MTInversionAgent
from geonb.agents.mt.profile_settings import edits_to_fit
from geonb.compute.backends import ensemble_executor
from geonb.earth.edits import read_edits
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.joint.grid import joint_depths
from geonb.joint.station import Controls
from geonb.joint.survey import estimate_seconds, invert_pairs
from geonb.soundings.readings import SOUNDING
from geonb.workflow.agent import Proposal
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult, failure_from

_SECONDS_WORTH_PROCESSES = 15.0  # each must first load empymod
_SOURCES = ("sites", "surveys", "path")
_OF_THE_FILES = [name for name in SoundingLoaderAgent.settings.model_fields if name != "crs"]


class JointInversionAgent(MTInversionAgent):
    """Inverts MT `sites` (or a `path`) with the soundings `tem` or `dc`, or with those beside them.

    Gives `model`, `shifts`, `stations`, `pairs`, `fit`, `chi2`, `rms`, and each data set's own
    misfit as `rms_mt`, `rms_tem` and `rms_dc`. A `path` that holds an ERT line and a refraction
    line gives a structurally constrained ERT section. One data set alone is refused.
    """

    inputs = (*MTInversionAgent.inputs, "readings", *_OF_THE_FILES)
    settings = JointSettings

    def execute(self, input_data: dict[str, Any]) -> AgentResult:
        if input_data.get("readings") is not None:
            return super().execute(input_data)
        try:
            source = self.require(input_data, *_SOURCES)
            rest = {name: value for name, value in input_data.items() if name not in _SOURCES}
            workflow, source, rest = sorted_out(source, rest)
        except (GeonbError, OSError) as error:
            return failure_from(error)
        if workflow == CONSTRAINED:
            from geonb.agents.joint.constrained import constrained_directly

            return constrained_directly(source, rest)
        read = SoundingLoaderAgent().execute(
            {n: rest[n] for n in (*_OF_THE_FILES, "crs") if n in rest}
        )
        return read and super().execute(rest | {"path": source, "readings": read["readings"]})

    def propose_one(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        sites, proposed = self.survey(inputs)
        edits, set_aside = edits_to_fit(sites, proposed, settings)
        job = job_for(sites, edits, inputs["readings"], settings)
        anchors = [anchor for pair in job.pairs for anchor in pair.anchors]
        depths = joint_depths(job.mt.soundings, anchors, settings.layers, settings.max_depth)
        pairs = job.pairing.table
        terms = self.data_terms(sites, proposed, edits) | {
            "depths": depths.tolist(),
            "components": {each.station: each.component for each in job.mt.soundings},
            "pairs": pairs[["station", *SOUNDING]].to_dict("records"),
            "soundings": _names(inputs["readings"]),
        }
        headline, facts, assumptions, warnings = card_text(job, depths, settings, proposed)
        return Proposal(
            headline,
            terms,
            facts,
            assumptions,
            [*set_aside, *warnings, *lone_modes(sites, edits)],
            products={"pairs": pairs, "edits": edits},
            choices=self.choices(sites, proposed),
            seconds=estimate_seconds(job.pairs, depths.size + 1),
        )

    def terms_hold(self, terms: Json, inputs: dict[str, Any]) -> bool:
        # A sounding, too, can take its name from its file.
        return super().terms_hold(terms, inputs) and terms["soundings"] == _names(
            inputs["readings"]
        )

    def run_one(self, inputs: dict[str, Any], settings: Any, terms: Json) -> AgentResult:
        sites, depths = self.survey(inputs)[0], np.array(terms["depths"])
        job = job_for(sites, read_edits(terms["edits"]), inputs["readings"], settings, terms)
        controls = Controls(
            **{each.name: getattr(settings, each.name) for each in fields(Controls)}
        )
        long = estimate_seconds(job.pairs, depths.size + 1) > _SECONDS_WORTH_PROCESSES
        with ensemble_executor(or_processes=True) if long else nullcontext() as executor:
            inversion = invert_pairs(
                job.pairs, depths, controls, crs=settings.crs, executor=executor,
                progress=lambda n, of: report_progress(f"Station {n} of {of}", n / of),
            )  # fmt: skip
        return outcome(job, inversion)


def _names(readings: pd.DataFrame) -> list[str]:
    return list((readings["method"] + " " + readings["sounding"]).unique())

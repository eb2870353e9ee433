"""Water content from field files, under one approval."""

from dataclasses import replace
from typing import Any

from geonb.agents.ert.inversion import ErtInversionAgent
from geonb.agents.ert.inversion_settings import ErtInversionSettings
from geonb.agents.ert.water import converted
from geonb.agents.ert.water_settings import WaterSettings, with_petrophysics
from geonb.earth.interfaces import surface_of
from geonb.errors import GeonbError
from geonb.workflow.agent import Proposal
from geonb.workflow.result import STATUSES, AgentResult


class WaterInversionSettings(WaterSettings, ErtInversionSettings):
    pass


class WaterInversionAgent(ErtInversionAgent):
    """Inverts as `ErtInversionAgent` does, and converts as `WaterContentAgent` does."""

    settings = WaterInversionSettings

    def propose(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        proposal = super().propose(inputs, settings)
        if any(survey.layout.kind == "3d" for survey in self.surveys(inputs)[0]):
            raise GeonbError(
                "Water content is found on a section, and this is a 3D layout",
                'Invert it, and give result["model"].section() to water_content',
            )
        points = [point for point in settings.interfaces or () if "interface" in point]
        interfaces = {surface_of(point["interface"], "velocity" in point) for point in points}
        if settings.interfaces and not points:  # boreholes, which may have one contact only
            interfaces = set(settings.contacts or [""])
        proposal = replace(proposal, headline=f"{proposal.headline} Then find its water content.")
        return with_petrophysics(proposal, settings, settings.site(len(interfaces)))

    def run(self, inputs: dict[str, Any], settings: Any) -> AgentResult:
        terms = inputs.get("terms") or self.propose(inputs, settings).terms
        inverted = super().run(inputs | {"terms": terms}, settings)
        water = converted(inverted.data, settings.conversion(terms))
        in_doubt = {"resistivity_in_doubt": inverted.status == "needs_review"}
        return AgentResult(
            max(inverted.status, water.status, key=STATUSES.index),
            f"{water.summary} {inverted.summary}",
            water.data | inverted.data | water.data | in_doubt,
            list(dict.fromkeys([*inverted.warnings, *water.warnings])),
            figures=water.figures | inverted.figures,
            key_numbers=water.key_numbers + inverted.key_numbers[:3] * ("results" not in inverted),
        )

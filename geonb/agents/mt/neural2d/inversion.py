"""The agent that reads a section with a network, checks it, and refines it."""

from typing import Any, ClassVar

import pandas as pd

from geonb.agents.mt.inversion2d import ProfileInversionAgent
from geonb.agents.mt.inversion2d_proposal import Job
from geonb.agents.mt.neural.settings import RefineSettings
from geonb.agents.mt.neural2d.starting import Start, start_for
from geonb.agents.mt.profile_settings import Inv2DSettings
from geonb.earth.comparison_plot import comparison_sheet
from geonb.errors import GeonbError
from geonb.mt.invert2d.profile import Profile
from geonb.mt.invert2d.survey import Inversion2D
from geonb.mt.plots.fit_sections import fit_sections
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber


class Neural2DSettings(RefineSettings, Inv2DSettings):
    shows_network: ClassVar[bool] = True


class Inv2DAgent(ProfileInversionAgent):
    """Inverts a profile of `sites` (or a `path`) with a network, and refines unless told not to.

    Gives what `ProfileInversionAgent` does, and `network_model` and `network_fit`. It refuses
    data outside the network's range.
    """

    settings: ClassVar[Any] = Neural2DSettings

    def start(self, profile: Profile, settings: Any) -> Start:
        start = start_for(profile, settings.network, settings.starts_neural(faster=True))
        if start.refusal:
            raise GeonbError(start.refusal, "Change the band or the mode, or use invert_2d")
        return start

    def result_of(
        self, job: Job, inversion: Inversion2D, settings: Any, doubts: list[list[str]]
    ) -> AgentResult:
        result, own = super().result_of(job, inversion, settings, doubts), inversion.network
        assert own
        result.data |= {"network_model": own.model, "network_fit": own.fit}
        if not settings.refine:
            return result
        result["stations"].insert(list(result["stations"]).index("rms"), "network_rms", own.rms)
        when = "before refinement" if job.start.is_neural else "not the solver's start"
        worst = f"{when}; worst station {own.rms.max():.2f}"
        result.key_numbers.append(KeyNumber("Network's RMS", f"{own.model.rms:.2f}", worst))
        name = "Refined" if job.start.is_neural else "Solver"
        comparison = ResultFigure(
            comparison_sheet,
            {
                "models": {"Network": own.model, name: inversion.model},
                "table": pd.DataFrame({"roughness": [0.0, 0.0]}),  # so no trade-off is drawn
            },
            f"Network and {name.lower()}",
            "The network's own section beside the solver's, each with its misfit by the 2D "
            "forward solver.",
        )
        own_fit = ResultFigure(
            fit_sections,
            result.figures["fit_sections"].inputs | {"fit": own.fit},
            "The network's own fit",
            "The data beside the 2D response of the network's section.",
        )
        first, *rest = result.figures.items()
        result.figures = dict([first, ("network", comparison), *rest, ("network_fit", own_fit)])
        return result

"""The workflows that join the methods of one site, and the stored names of their products."""

from geonb.agents.catalogue import REPORT
from geonb.agents.site import wording
from geonb.workflow.registry import Catalogue, StepSpec, Workflow


def _steps(name: str, agent: str, description: str, account: str) -> tuple[StepSpec, ...]:
    agent, account = f"geonb.agents.site.{agent}", f"geonb.agents.site.accounts:{account}"
    return StepSpec(name, agent, description, {"result": "source"}, account=account), REPORT


CATALOGUE = Catalogue(
    workflows=(
        # First, since a request's "proposed holes in a.csv" are no boreholes.
        Workflow(
            "interpretation",
            "Interpretation",
            "Record horizons, faults and proposed holes on the section of an earlier 2D inversion.",
            _steps("draw", "interpretation:InterpretationAgent", "Draw it", "marked_section"),
            wording.INTERPRETATION,
        ),
        Workflow(
            "overlay",
            "Section with other surveys",
            "Draw boreholes and refraction interfaces on the section of an earlier 2D inversion.",
            _steps("overlay", "overlay:OverlayAgent", "Place the surveys", "marked_section"),
            wording.OVERLAY,
        ),
        Workflow(
            "next_hole",
            "Next hole",
            "Rank where another hole would cut an earlier geological model's uncertainty most.",
            _steps("rank", "next_hole:NextHoleAgent", "Rank the places", "next_hole"),
            wording.NEXT_HOLE,
        ),
    ),
    stored={
        "drawing": "geonb.earth.drawing:Drawing",
        "boreholes.ranking": "geonb.boreholes.siting:HoleRanking",
        "boreholes.gain_map": "geonb.boreholes.plots.siting:gain_figure",
    },
)

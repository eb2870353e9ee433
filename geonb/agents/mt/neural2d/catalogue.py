"""The workflow that `ai_inversion` becomes with dim 2."""

from dataclasses import replace

from geonb.agents.catalogue import INVERT_2D, LOAD, PRIOR_QC, REPORT
from geonb.workflow.registry import Catalogue, Workflow

_STEP = replace(
    INVERT_2D,
    agent="geonb.agents.mt.neural2d.inversion:Inv2DAgent",
    description="Predict, check and refine the section",
    account="geonb.agents.mt.neural2d.accounts:ai_inversion_2d",
)

CATALOGUE = Catalogue(
    workflows=(
        Workflow(
            "ai_inversion_2d",
            "Neural 2D MT inversion",
            "Check a profile of MT soundings, predict its section with a network, compute the "
            "misfit, and refine with the solver.",
            (LOAD, PRIOR_QC, _STEP, REPORT),
            switches={"static_shift": {"static_shift": "none"}},
        ),
    )
)

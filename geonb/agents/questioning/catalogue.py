"""The workflows that question a finished model, and the stored names of their products."""

from geonb.agents.catalogue import REPORT
from geonb.workflow.registry import Catalogue, StepSpec, Workflow

_COMPARE = Workflow(
    "compare",
    "Comparison",
    "Compare two earlier inversions, given as the source: their settings, data, fit and sections.",
    (
        StepSpec(
            "compare",
            "geonb.agents.questioning.compare:CompareAgent",
            "Compare the runs",
            {"result": "source"},
            account="geonb.agents.questioning.compare_account:comparison",
        ),
        REPORT,
    ),
)

CATALOGUE = Catalogue(
    workflows=(_COMPARE,),
    stored={
        "controls": "geonb.earth.controls:Controls",
        "ert.posed": "geonb.ert.invert.posed:PosedErt",
        "ert.profile": "geonb.ert.invert.profile:Profile",
        "mt.posed": "geonb.mt.invert2d.posed:PosedProfile",
        "mt.profile": "geonb.mt.invert2d.profile:Profile",
        "mt.frame": "geonb.mt.invert2d.frame:Frame",
        "seismic.posed": "geonb.seismic.invert.posed:PosedPicks",
        "seismic.profile": "geonb.seismic.invert.profile:Profile",
    },
    actions={"run": "geonb.agents.jobs:run", "explore": "geonb.notebook.explorer:explore"},
)

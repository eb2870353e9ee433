"""The workflows that question a finished model, and the stored names of their products."""

from geonb.agents.catalogue import REPORT
from geonb.workflow.registry import Catalogue, StepSpec, Workflow

CATALOGUE = Catalogue(
    workflows=(),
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

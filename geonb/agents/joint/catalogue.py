"""The workflows that invert two kinds of data together, and the stored names of their plots."""

from geonb.agents.catalogue import LOAD, PRIOR_QC, REPORT
from geonb.agents.ert import catalogue as ert
from geonb.agents.joint.wording import CONSTRAINED, JOINT, WORDS
from geonb.workflow.registry import Catalogue, StepSpec, Workflow

_SOUNDINGS = StepSpec(
    "soundings",
    "geonb.agents.joint.loading:SoundingLoaderAgent",
    "Read the TEM and DC soundings",
    account="geonb.agents.joint.accounts:soundings",
)
_JOINT = StepSpec(
    "invert",
    "geonb.agents.joint.inversion:JointInversionAgent",
    "Invert each station with its sounding",
    {"sites": "load.sites", "readings": "soundings.readings", "proposed_edits": "qc.edits"},
    settles=("qc",),
    account="geonb.agents.joint.accounts:joint",
)
_SEISMIC = StepSpec(
    "seismic",
    "geonb.agents.joint.seismic_line:SeismicLineAgent",
    "Read, pick and check the refraction line",
    account="geonb.agents.joint.accounts:seismic_line",
)
_CONSTRAINED = StepSpec(
    "invert",
    "geonb.agents.joint.constrained:ConstrainedInversionAgent",
    "Invert the picks, and then the ERT line under their interface",
    {"surveys": "load.surveys", "proposed_edits": "qc.edits"}
    | {"times": "seismic.times", "pick_edits": "seismic.pick_edits"},
    settles=("qc",),
    account="geonb.agents.joint.accounts:constrained",
)

CATALOGUE = Catalogue(
    workflows=(
        Workflow(
            JOINT,
            "Joint inversion",
            "Invert MT with TEM or DC soundings, for layered earths and static shifts; or ERT "
            "under the interface of a refraction line.",
            (LOAD, _SOUNDINGS, PRIOR_QC, _JOINT, REPORT),
            WORDS,
        ),
        Workflow(
            CONSTRAINED,
            "Structurally constrained ERT inversion",
            "What joint_inversion runs on an ERT line with a refraction line.",
            (ert.LOAD, _SEISMIC, ert.PRIOR_QC, _CONSTRAINED, REPORT),
        ),
    ),
    stored={
        "joint.curves": "geonb.joint.plots:joint_curves",
        "joint.shift_chart": "geonb.joint.plots:shift_chart",
    },
)

"""The workflows that question a finished model, and the stored names of their products."""

from geonb.agents.catalogue import REPORT
from geonb.workflow.registry import Catalogue, StepSpec, Workflow

_FEATURE_TEST = Workflow(
    "feature_test",
    "Feature test",
    "Ask whether the data of an earlier 2D MT, ERT or refraction inversion, given as the source, "
    "require a region or a layer of its section.",
    (
        StepSpec(
            "test",
            "geonb.agents.questioning.feature:FeatureTestAgent",
            "Test the region",
            {"result": "source"},
            account="geonb.agents.questioning.feature_account:feature_test",
        ),
        REPORT,
    ),
)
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
_EQUIVALENT = Workflow(
    "equivalent_models",
    "Equivalent models",
    "Other models that fit the data of an earlier 2D MT, ERT or refraction inversion, given as the "
    "source: the probability of a value at a place, and the range of the depth to an interface.",
    (
        StepSpec(
            "ensemble",
            "geonb.agents.questioning.equivalent:EquivalentModelsAgent",
            "Draw and fit the models",
            {"result": "source"},
            account="geonb.agents.questioning.equivalent_account:equivalent_models",
        ),
        REPORT,
    ),
)

CATALOGUE = Catalogue(
    workflows=(_FEATURE_TEST, _COMPARE, _EQUIVALENT),
    stored={
        "controls": "geonb.earth.controls:Controls",
        "equivalents": "geonb.earth.questioning.equivalents:Equivalents",
        "equivalents.depth_figure": "geonb.earth.questioning.equivalent_plot:depth_figure",
        "equivalents.probability": "geonb.earth.questioning.equivalent_plot:probability_figure",
        "feature.objections": "geonb.earth.questioning.feature_plot:objections_figure",
        "stacked_sheet": "geonb.earth.comparison_plot:stacked_sheet",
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

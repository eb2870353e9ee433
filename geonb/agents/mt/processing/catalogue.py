"""The workflows of this folder, and the names under which their types and plots are stored."""

from dataclasses import replace

from geonb.agents.catalogue import LOAD, PRIOR_QC, REPORT
from geonb.agents.wording import WORDING
from geonb.workflow.registry import Catalogue, StepSpec, Workflow

_HERE = "geonb.agents.mt.processing"
_CHECKED = {"sites": "load.sites", "proposed_edits": "qc.edits"}

# Its `sites` differ from the loader's by the shifts alone. A later step takes them with QC's
# edits and a person's, but without shift_factors, which would then count twice.
STATIC_SHIFT = StepSpec(
    "static_shift",
    f"{_HERE}.static_shift:StaticShiftAgent",
    "Remove static shift",
    _CHECKED,
    skippable=True,
)
PHASE_ANALYSIS = StepSpec(
    "phase_analysis",
    f"{_HERE}.phase_analysis:PhaseAnalysisAgent",
    "Find dimensionality and strike",
    _CHECKED | {"sites": "static_shift.sites|load.sites"},
)

CATALOGUE = Catalogue(
    workflows=(
        Workflow(
            "static_shift",
            "Static shift",
            "Remove static shift from MT soundings, by a spatial filter or with given factors.",
            (LOAD, PRIOR_QC, replace(STATIC_SHIFT, skippable=False), REPORT),
            WORDING["static_shift"],
        ),
        Workflow(
            "phase_analysis",
            "Phase tensor analysis",
            "Find the phase tensors, dimensionality and strike of MT soundings.",
            # Phase tensors are immune to static shift, so its doubts are not theirs.
            (
                LOAD,
                PRIOR_QC,
                STATIC_SHIFT,
                replace(PHASE_ANALYSIS, settles=("static_shift",)),
                REPORT,
            ),
            WORDING["phase_analysis"],
        ),
    ),
    stored={
        "file_set": "geonb.workflow.products:FileSet",
        "mt.strike": "geonb.mt.strike:Strike",
        "mt.before_after": "geonb.mt.plots.before_after:before_after",
        "mt.changed_curves": "geonb.mt.plots.before_after:changed_curves",
        "mt.ellipse_section": "geonb.mt.plots.phase_tensors:ellipse_section",
        "mt.ellipse_map": "geonb.mt.plots.phase_tensors:ellipse_map",
        "mt.dimension_section": "geonb.mt.plots.phase_tensors:dimension_section",
        "mt.strike_roses": "geonb.mt.plots.roses:strike_roses",
    },
)

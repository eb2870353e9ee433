"""The workflows of this folder, and the names under which their plots are stored."""

from dataclasses import replace

from geonb.agents.catalogue import INVERT_1D, LOAD, PRIOR_QC, REPORT
from geonb.agents.wording import WORDING
from geonb.workflow.registry import Catalogue, Workflow

_HERE = "geonb.agents.mt.neural"


def _workflow(name: str, title: str, description: str, agent: str, doing: str) -> Workflow:
    step = replace(
        INVERT_1D, agent=f"{_HERE}.{agent}", description=doing, account=f"{_HERE}.accounts:{name}"
    )
    no_shift = {"static_shift": {"static_shift": "none"}}
    return Workflow(
        name, title, description, (LOAD, PRIOR_QC, step, REPORT), WORDING[name], no_shift
    )


CATALOGUE = Catalogue(
    workflows=(
        _workflow(
            "ai_inversion",
            "Neural MT inversion",
            "Check MT soundings, predict each one's layers with a network, compute the misfit, "
            "and refine with the solver.",
            "inversion:AIInversionAgent",
            "Predict, check and refine each station",
        ),
        _workflow(
            "ensemble",
            "MT inversion with intervals",
            "As ai_inversion, with 90% intervals of resistivity calibrated on synthetic data.",
            "ensemble:EnsembleAgent",
            "Predict each station's intervals, check and refine",
        ),
    ),
    stored={
        "mt.network_and_refined": "geonb.mt.plots.network:network_and_refined",
        "mt.interval_profiles": "geonb.mt.plots.intervals:interval_profiles",
        "mt.interval_widths": "geonb.mt.plots.intervals:interval_widths",
    },
)

"""The quasi-3D workflow, and the names under which its types and plots are stored."""

from dataclasses import replace

from geonb.agents.catalogue import INVERT_1D, LOAD, PRIOR_QC, REPORT
from geonb.agents.wording import WORDING
from geonb.workflow.registry import Catalogue, Workflow

_INVERT = replace(
    INVERT_1D,
    agent="geonb.agents.mt.quasi3d.inversion:Inv3DAgent",
    description="Invert for a quasi-3D volume",
    account="geonb.agents.mt.quasi3d.accounts:invert_3d",
)
CATALOGUE = Catalogue(
    workflows=(
        Workflow(
            "invert_3d",
            "Quasi-3D MT inversion",
            "Check an areal MT survey, then invert it for a quasi-3D volume: layers below each "
            "station, tied to its neighbours.",
            (LOAD, PRIOR_QC, _INVERT, REPORT),
            WORDING["invert_3d"],
            {"static_shift": {"static_shift": "none"}},
        ),
    ),
    stored={
        "mt.quasi3d_model": "geonb.mt.quasi3d.model:Quasi3DModel",
        "mt.modem_grid": "geonb.mt.programs.modem_mesh:Grid",
        "mt.placed_grid": "geonb.mt.programs.modem_start:PlacedGrid",
        "mt.quasi3d_sections": "geonb.mt.quasi3d.plots:sections_figure",
        "mt.quasi3d_stations": "geonb.mt.quasi3d.plots:stations_figure",
        "mt.quasi3d_ties": "geonb.mt.quasi3d.plots:ties_figure",
    },
)

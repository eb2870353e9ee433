"""The workflows of this folder, and the names under which their types and plots are stored."""

from geonb.agents.catalogue import LOAD, PRIOR_QC, REPORT
from geonb.agents.wording import WORDING
from geonb.workflow.registry import Catalogue, StepSpec, Workflow
from geonb.workflow.wording import Wording

_HERE = "geonb.agents.mt.programs"


def _writing(program: str, agent: str, what: str) -> Workflow:
    step = StepSpec(
        "write",
        f"{_HERE}.writing:{agent}",
        f"Write {program}'s input",
        {"sites": "load.sites", "proposed_edits": "qc.edits"},
        settles=("qc",),
        account=f"{_HERE}.accounts:write",
    )
    return Workflow(
        program.lower(),
        f"{program} input",
        f"Check MT soundings, then write all that {program} needs to invert them {what}.",
        (LOAD, PRIOR_QC, step, REPORT),
        WORDING[program.lower()],
        {"static_shift": {"static_shift": "none"}},
        from_model={"start_volume": "columns"} if program == "ModEM" else {},
    )


CATALOGUE = Catalogue(
    workflows=(
        _writing("Occam2D", "Occam2DAgent", "in 2D"),
        _writing("ModEM", "ModEmAgent", "in 3D"),
        _writing("MARE2DEM", "Mare2DEMAgent", "in 2D"),
        Workflow(
            "read_results",
            "Results of another program",
            "Read a run of Occam2D, ModEM or MARE2DEM, and draw its model and its fit.",
            (
                StepSpec(
                    "read",
                    f"{_HERE}.reading:ResultsLoaderAgent",
                    "Read the run",
                    {"path": "source"},
                    account=f"{_HERE}.accounts:read",
                ),
                REPORT,
            ),
            WORDING.get("read_results")
            or Wording(
                "reading of another program's results",
                phrases=("read|load|plot|show ... occam2d|modem|mare2dem result|output|run",),
                outranks=("occam2d", "modem", "mare2dem", "invert", "invert_2d"),
            ),
        ),
    ),
    stored={
        "volume": "geonb.earth.volume:Volume",
        "volume_slices": "geonb.earth.volume_plot:slices_figure",
        "polygon_section": "geonb.earth.polygon_section:PolygonSection",
        "polygon_plot": "geonb.earth.polygon_plot:polygon_figure",
        "mt.program_mesh": "geonb.mt.programs.plots:mesh_figure",
        "mt.value_sections": "geonb.mt.programs.plots:value_sections",
        "mt.history": "geonb.mt.programs.plots:history_figure",
    },
)

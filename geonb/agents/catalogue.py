"""The built-in workflows, and the names under which geonb's types and plots are stored.

Stored runs refer to those names: when code moves, change the target and keep the name.
"""

from dataclasses import replace

from geonb.agents.wording import WORDING
from geonb.workflow.registry import Catalogue, StepSpec, Workflow

REPORT = StepSpec(
    "report",
    "geonb.agents.report:ReportAgent",
    "Write the report",
    {"workflow_results": "*"},
    required=False,
    skippable=True,
)
LOAD = StepSpec(
    "load",
    "geonb.agents.mt.loading:MTLoaderAgent",
    "Read the files",
    {"path": "source"},
    account="geonb.agents.mt.accounts:load",
)
QC = StepSpec(
    "qc",
    "geonb.agents.mt.quality:DataQCAgent",
    "Check the data",
    {"sites": "load.sites"},
    account="geonb.agents.mt.accounts:qc",
)
# A later step applies these settings, and a gate can modify them, so QC sees the data as read.
PRIOR_QC = replace(
    QC, skippable=True, without=("edits", "period_range", "frequency_range", "exclude_stations")
)
INVERT_1D = StepSpec(
    "invert",
    "geonb.agents.mt.inversion:Inv1DAgent",
    "Invert each station",
    {"sites": "load.sites", "proposed_edits": "qc.edits"},
    settles=("qc",),
    account="geonb.agents.mt.accounts:invert_1d",
)
INVERT_2D = replace(
    INVERT_1D,
    agent="geonb.agents.mt.inversion2d:ProfileInversionAgent",
    description="Invert the profile",
    account="geonb.agents.mt.accounts:invert_2d",
)
_FORWARD = StepSpec(
    "forward",
    "geonb.agents.mt.forward:ForwardModelAgent",
    "Compute the response",
    {"path": "source"},
    account="geonb.agents.mt.accounts:forward",
)
_NO_SHIFT = {"static_shift": {"static_shift": "none"}}

CORE = Catalogue(
    workflows=(
        Workflow(
            "report",
            "Report",
            "Write the report of an earlier result or run folder.",
            (
                StepSpec(
                    "report",
                    "geonb.agents.report:RequestedReportAgent",
                    "Write the report",
                    {"result": "source", "workflow_results": "*"},  # a new style stales such a step
                ),
            ),
            WORDING["report"],
            joins_folder=True,
        ),
        Workflow(
            "code",
            "Python script",
            "Write an earlier result as a Python script or a notebook; or, for data, the workflow "
            "that the setting job names, without running it.",
            (
                StepSpec(
                    "code",
                    "geonb.agents.code.agent:CodeGenerationAgent",
                    "Write the script, and check it",
                    {"result": "source", "workflow_results": "*"},
                ),
            ),
            WORDING["code"],
            joins_folder=True,
        ),
        Workflow(
            "script",
            "Script",
            "Run a script that a model has proposed.",
            (
                StepSpec(
                    "script", "geonb.agents.scripts:ScriptAgent", "Run it", {"script": "source"}
                ),
            ),
            listed=False,
        ),
    ),
    stored={
        "result": "geonb.workflow.result:AgentResult",
        "key_number": "geonb.workflow.result:KeyNumber",
        "figure": "geonb.workflow.figures:ResultFigure",
        "report": "geonb.workflow.products:Report",
        "script": "geonb.agents.scripts:Script",
        "code.job": "geonb.agents.code.recipe:Job",
        "code.recipe": "geonb.agents.code.recipe:Recipe",
        "code.data": "geonb.agents.code.program:HeldData",
        "edit": "geonb.earth.edits:Edit",
        "edits": "geonb.earth.edits:Edits",
        "finding": "geonb.earth.findings:Finding",
        "line": "geonb.earth.line:Line",
        "section": "geonb.earth.section:Section",
        "grid_section": "geonb.earth.grid_section:GridSection",
        "mark": "geonb.earth.marks:Mark",
        "mesh": "geonb.earth.mesh:Mesh",
        "blocks_plot": "geonb.earth.blocks_plot:blocks_figure",
        "comparison_sheet": "geonb.earth.comparison_plot:comparison_sheet",
        "series_sheet": "geonb.earth.series_plot:series_sheet",
        "series_frame": "geonb.earth.series_plot:series_frame",
        "section_plot": "geonb.earth.section_plot:section_figure",
    },
)

MT = Catalogue(
    workflows=(
        Workflow(
            "qc",
            "Quality control",
            "Check MT soundings, give each flagged datum a reason, and propose edits.",
            (LOAD, QC, REPORT),
            WORDING["qc"],
        ),
        Workflow(
            "invert_1d",
            "1D MT inversion",
            "Check MT soundings, then invert each for a smooth layered earth.",
            (
                LOAD,
                PRIOR_QC,
                INVERT_1D,
                REPORT,
            ),
            WORDING["invert_1d"],
            _NO_SHIFT,
        ),
        Workflow(
            "invert_2d",
            "2D MT inversion",
            "Check a profile of MT soundings, then invert it for a smooth section.",
            (LOAD, PRIOR_QC, INVERT_2D, REPORT),
            WORDING["invert_2d"],
            _NO_SHIFT,
        ),
        Workflow(
            "forward",
            "MT forward modelling",
            "Compute the 1D or 2D response of a model of layers and blocks.",
            (_FORWARD, REPORT),
            WORDING["forward"],
            makes_data=True,
            needs_source=False,
            from_model={"earth_model": "model", "strike": "strike"},
        ),
    ),
    stored={
        "mt.site": "geonb.mt.sites:Site",
        "mt.sites": "geonb.mt.sites:Sites",
        "mt.station_map": "geonb.mt.plots.station_map:station_map",
        "mt.soundings": "geonb.mt.plots.soundings:soundings",
        "mt.pseudosections": "geonb.mt.plots.pseudosections:pseudosections",
        "mt.flag_chart": "geonb.mt.plots.flags:flag_chart",
        "mt.fit_curves": "geonb.mt.plots.fit_curves:fit_curves",
        "mt.fit_sections": "geonb.mt.plots.fit_sections:fit_sections",
        "mt.solved_shifts": "geonb.mt.plots.solved_shifts:solved_shifts",
        "mt.profile_setup": "geonb.mt.plots.profile_setup:profile_setup",
        "mt.misfit": "geonb.mt.plots.misfit:misfit_figure",
    },
)

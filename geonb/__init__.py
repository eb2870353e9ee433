"""From geophysical field files to an approved, replayable model, in Jupyter."""

from typing import TYPE_CHECKING, Any

from geonb._version import __version__
from geonb.errors import GeonbError
from geonb.lazy import lazy_names

if TYPE_CHECKING:
    from geonb import agents, assistant, compute, examples, llm, references, workflow
    from geonb.agents.jobs import invert, qc, read, run
    from geonb.agents.questioning.compare import compare
    from geonb.assistant.answering import ask
    from geonb.boreholes.model import GeologicalModel
    from geonb.boreholes.survey import Boreholes
    from geonb.display.project_style import project_style
    from geonb.display.style_editing import set_style
    from geonb.ert.survey import ErtSurvey, ErtSurveys
    from geonb.handover.bundling import bundle
    from geonb.mt.sites import Sites
    from geonb.notebook.batch.running import run_batch
    from geonb.notebook.editor import edit
    from geonb.seismic.gathers import ShotGathers
    from geonb.seismic.survey import TravelTimes
    from geonb.settings import AGENT_CONFIG
    from geonb.workflow.result import AgentResult
    from geonb.workflow.runs import open_run

__all__ = [
    "AGENT_CONFIG",
    "AgentResult",
    "Boreholes",
    "ErtSurvey",
    "ErtSurveys",
    "GeologicalModel",
    "GeonbError",
    "ShotGathers",
    "Sites",
    "TravelTimes",
    "__version__",
    "agents",
    "ask",
    "assistant",
    "bundle",
    "compare",
    "compute",
    "edit",
    "examples",
    "invert",
    "llm",
    "open_run",
    "project_style",
    "qc",
    "read",
    "references",
    "run",
    "run_batch",
    "set_style",
    "workflow",
]
__getattr__, __dir__ = lazy_names(
    __name__,
    {
        name: f"geonb.{name}"
        for name in ("agents", "assistant", "compute", "examples", "llm", "references", "workflow")
    }
    | dict.fromkeys(("invert", "qc", "read", "run"), "geonb.agents.jobs")
    | dict.fromkeys(("ErtSurvey", "ErtSurveys"), "geonb.ert.survey")
    | {
        "AGENT_CONFIG": "geonb.settings",
        "AgentResult": "geonb.workflow.result",
        "Boreholes": "geonb.boreholes.survey",
        "GeologicalModel": "geonb.boreholes.model",
        "GeonbError": "geonb.errors",
        "ShotGathers": "geonb.seismic.gathers",
        "Sites": "geonb.mt.sites",
        "TravelTimes": "geonb.seismic.survey",
        "ask": "geonb.assistant.answering",
        "bundle": "geonb.handover.bundling",
        "compare": "geonb.agents.questioning.compare",
        "edit": "geonb.notebook.editor",
        "run_batch": "geonb.notebook.batch.running",
        "open_run": "geonb.workflow.runs",
        "project_style": "geonb.display.project_style",
        "set_style": "geonb.display.style_editing",
    },
)


def load_ipython_extension(shell: Any) -> None:
    """Called by `%load_ext geonb`."""
    from geonb.notebook.magics import register

    register(shell)

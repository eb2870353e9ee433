"""The inversion behind a section, run again with another smoothing."""

from geonb.agents.code.literals import Source
from geonb.agents.follow_up import inherited
from geonb.agents.jobs import Call, submit
from geonb.agents.report import opened
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.notebook.explorer.code import name_of, written
from geonb.workflow.progress import Observer
from geonb.workflow.registry import Workflow, get_workflow
from geonb.workflow.result import AgentResult

_SURFACE = "the explorer"
_BY_INVERT = ("invert_2d", "ert_inversion", "refraction")  # what `geonb.invert` chooses again
_INVERSION_OF = {"water_content": "ert_inversion"}  # given a result, the first would not invert


class Reinversion:
    """Of the run that inverted `result`, which may since have been overlaid or interpreted."""

    def __init__(self, result: AgentResult, smoothing: float) -> None:
        while result.plan and result.plan.declared.takes_result and result.plan.source:
            result = opened(result.plan.source)
        if result.plan is None or result.plan.declared.takes_result:
            raise GeonbError(
                "This section is not the result of a whole run, so it cannot be inverted again",
                f"Invert its data alone, with smoothing={smoothing:g}",
            )
        self.source, self.plan = result, result.plan
        self.workflow = _INVERSION_OF.get(self.plan.workflow, self.plan.workflow)
        self.settings = {"smoothing": smoothing} | _as_solved(result, get_workflow(self.workflow))

    @property
    def code(self) -> str:
        """It holds no approval: a replay finds the one that `run` records."""
        named = () if self.workflow in _BY_INVERT else (self.workflow,)
        return written(
            "geonb.run" if named else "geonb.invert",
            *named,
            Source(name_of(self.source)),
            **self.settings,
            exclude_steps=list(self.plan.exclude_steps) or None,
        )

    def run(self, observer: Observer | None) -> AgentResult:
        """Asking for it is the person's decision on the inversion, and on nothing else."""
        call = Call(exclude_steps=self.plan.exclude_steps, surface=_SURFACE, observer=observer)
        result = submit(self.workflow, self.source, self.settings, call)
        if result.pending and result.pending.consequence == "inversion":
            result.pending.decide("approve", surface=_SURFACE)
        return result


def _as_solved(result: AgentResult, workflow: Workflow) -> Json:
    """What a retry had changed is kept, and no new retry may change the mesh or the misfit."""
    fields = workflow.settings_model().model_fields
    if "max_attempts" not in fields:
        return {}
    controls, asked = result["problem"].controls, inherited(result, workflow, result)
    solved = {name: getattr(controls, name) for name in ("cell_size", "max_iterations")}
    solved |= {"robust": "yes"} if controls.robust else {}
    return {
        name: value
        for name, value in (solved | {"max_attempts": 1}).items()
        if value != asked.get(name, fields[name].default)
    }

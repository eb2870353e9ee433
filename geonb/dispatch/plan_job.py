"""A plan as a job."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Self

from geonb.agents.jobs import Call, chosen, planned
from geonb.agents.travelling import files_of
from geonb.compute.parcels import files_under
from geonb.dispatch.job import BaseJob, ComputeRequirements, Files
from geonb.display.project_style import style_files
from geonb.errors import GeonbError, SettingsError
from geonb.files.digests import named_files
from geonb.files.documents import Json
from geonb.files.paths import relative
from geonb.workflow.decisions import Decisions
from geonb.workflow.plan import Plan
from geonb.workflow.result import AgentResult

if TYPE_CHECKING:
    from geonb.compute.cloud import CloudConfig

_PLAN_FOLDER = "tasks/plan"  # in the worker's workspace


class Job(BaseJob):
    """A plan with the bytes of its inputs and its approval, for a `ComputeRouter`.

    It takes what `geonb.run` takes; `workflow` may also be "invert". `approve` is your decision
    in advance. A job that has no approval goes as far as the gate, and comes back waiting.
    """

    def __init__(
        self,
        workflow: str,
        source: Any = None,
        *,
        approve: bool = False,
        requirements: ComputeRequirements | None = None,
        output_dir: Path | str | None = None,
        exclude_steps: Sequence[str] = (),
        **settings: Any,
    ) -> None:
        call = Call(approve, False, output_dir, exclude_steps)
        self._take(planned(*chosen(workflow, source, settings), call), approve, requirements)

    @classmethod
    def of(
        cls, plan: Plan | AgentResult, *, requirements: ComputeRequirements | None = None
    ) -> Self:
        """The job of a result, such as one that waits at the gate, or of its `plan`."""
        found = plan.plan if isinstance(plan, AgentResult) else plan
        if not isinstance(found, Plan) or not (found.inputs or found.source is None):
            raise SettingsError("That has no plan to run", "Give the result of a workflow")
        job = cls.__new__(cls)
        job._take(found, False, requirements)
        return job

    def _take(self, plan: Plan, approve: bool, requirements: ComputeRequirements | None) -> None:
        if not plan.declared.listed or plan.declared.by_hand:
            raise SettingsError(f"{plan.declared.title} cannot be a job", "Run it where it is")
        self.plan, self.approve = plan, approve
        self.requirements = requirements or ComputeRequirements()
        self.task_id, self.title = f"job-{plan.folder_name}", f"{plan.workflow} of {plan.label}"
        self.folder, self.workspace = Path.cwd(), plan.workspace
        self._paths = [*files_of(plan), *style_files().values()]
        try:
            named = [*(plan.source if plan.on_disk else ()), *(f.path for f in plan.side_files)]
            places = [self.folder, self.workspace, *(p.parent for p in [*self._paths, *named])]
            self.root = Path(os.path.commonpath(places))
        except ValueError:
            raise GeonbError(
                "The data and the project are on different drives", "Copy the data to the project"
            ) from None

    def __repr__(self) -> str:
        return f"<Job: {self.title}>"

    def to_skypilot(self, folder: Path | str, config: "CloudConfig | None" = None) -> Path:
        """Write a SkyPilot task into a new `folder`, and return its YAML. Nothing is launched."""
        from geonb.dispatch.skypilot import export

        return export(self, Path(folder), config)

    def inputs(self) -> Files:
        return self.named(self._paths)

    def order(self) -> Json:
        return {
            "entry": "geonb.dispatch.working:run_saved_plan",
            "plan": _PLAN_FOLDER,
            "digest": self.plan.digest,
            "output_dir": self.plan.output_dir and relative(self.plan.output_dir, self.folder),
        }

    def own_decisions(self, earlier: Json) -> list[str]:
        return list(dict.fromkeys([self.plan.digest, *super().own_decisions(earlier)]))

    def history(self, earlier: Json) -> tuple[Iterable[str], Iterable[str]]:
        mine = set(self.plan.inputs.values())
        # These may cover it as a variation, or hold edits to carry forward to changed data.
        related = [
            each["digest"]
            for each in Decisions(self.workspace).approvals()
            if each["workflow"] == self.plan.workflow
            and (each["source"] == self.plan.label or mine & set(each["inputs"].values()))
        ]
        return [self.plan.folder_name], [*self.own_decisions(earlier), *related]

    def more_files(self) -> Files:
        if changed := self.plan.changed_inputs():
            cause = f"The data have changed since the job was made: {'; '.join(changed)}"
            raise GeonbError(cause, "Make the job again")
        settings = {name: self._from_here(value) for name, value in self.plan.settings.items()}
        with TemporaryDirectory() as scratch:

            def moved(path: Path) -> Path:
                return Path(scratch) / path.relative_to(self.root)

            plan = replace(
                self.plan,
                source=[*map(moved, self.plan.source)] if self.plan.on_disk else self.plan.source,
                settings=settings,
                output_dir=None,
                workspace=moved(self.workspace),
                side_files=tuple(replace(f, path=moved(f.path)) for f in self.plan.side_files),
            )
            plan.save(plan.workspace / _PLAN_FOLDER)
            return {name: path.read_bytes() for name, path in files_under(Path(scratch)).items()}

    def _from_here(self, setting: Any) -> Any:
        if not named_files(setting):
            return setting
        rows: list[Mapping[str, str]] = setting
        return [{**row, "path": relative(Path(row["path"]), self.folder)} for row in rows]

"""What a script is to do: the jobs behind a run, in order, with what was approved of each."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from geonb.agents.code.literals import one_line
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.workflow.agent import GatedAgent
from geonb.workflow.decisions import Decisions
from geonb.workflow.folders import RECORD, runs_folder
from geonb.workflow.gate import APPROVABLE_IN_ADVANCE
from geonb.workflow.plan import Plan, make_plan
from geonb.workflow.registry import get_workflow, workflows
from geonb.workflow.repeating import data_mark, seal_of
from geonb.workflow.result import AgentResult
from geonb.workflow.runs import list_runs, open_run, preview_plan
from geonb.workflow.store import digest_value

CODE, ENDED = "code", "ended"
_MADE = "sites"  # the product on which a workflow that makes data is followed


@dataclass(frozen=True)
class Job:
    """One call of `geonb.run`."""

    workflow: str
    source: Any  # paths, data in memory, or None
    settings: Json
    exclude_steps: tuple[str, ...] = ()
    follows: int | None = None  # the place of the earlier job that gives its source
    takes: str = ""  # which product of that job; its whole result if empty
    request: str | None = None
    run: str | None = None  # the name of its folder, if it has been run
    data: str | None = None  # the digest of its data
    approvals: tuple[Json, ...] = ()  # each with its seal, who has given it, and its changes
    outcome: str = ""  # what the run gave, or why it gave nothing
    home: Path | None = None  # the folder from which relative paths in its settings start
    beside: int | None = None  # the place of a second job whose result it takes, to compare them

    @property
    def is_gated(self) -> bool:
        steps = get_workflow(self.workflow).steps
        return any(issubclass(step.agent_class(), GatedAgent) for step in steps)


@dataclass(frozen=True)
class Recipe:
    """Jobs in turn, or else a hand-built chain as `built.chain_of` describes it."""

    label: str
    jobs: tuple[Job, ...] = ()
    chain: Json = field(default_factory=dict)


def recipe_of(results: Sequence[AgentResult]) -> Recipe:
    """The jobs of runs or previews, each after those that it builds on."""
    jobs: list[Job] = []
    places: dict[Path, int] = {}

    def add(result: AgentResult, below: tuple[Path | None, ...]) -> int:
        if result.run_dir in places:
            return places[result.run_dir]
        job, below = job_of(result), (*below, result.run_dir)
        if (found := _parent(result, below)) is not None:
            job = replace(job, source=None, follows=add(found[0], below), takes=found[1])
            plan = _plan_of(result)
            if plan.on_disk and plan.declared.takes_result and len(plan.source) > 1:
                job = replace(job, beside=add(open_run(plan.source[1]), below))
        jobs.append(job)
        if result.run_dir:
            places[result.run_dir] = len(jobs) - 1
        return len(jobs) - 1

    for result in results:
        add(result, ())
    return Recipe(_plan_of(results[-1]).label, tuple(jobs))


def preview_of(recipe: Recipe) -> AgentResult | None:
    """A recipe's one job as a result that can be followed up. Nothing is run."""
    if len(recipe.jobs) != 1:
        return None
    (job,) = recipe.jobs
    flow, skipped = get_workflow(job.workflow), job.exclude_steps
    return preview_plan(
        make_plan(flow, job.source, job.settings, exclude_steps=skipped, read_inputs=False)
    )


def job_of(result: AgentResult) -> Job:
    plan, is_run = _plan_of(result), result.state != "preview"
    finished = result and result.state == "finished"
    numbers = [
        f"{each.label}: {each.value}" + f" ({each.note})" * bool(each.note)
        for each in result.key_numbers
        if finished
    ]
    said = f"{'gave' if finished else ENDED}: {'' if numbers else result.summary}"
    outcome = "\n".join(map(one_line, [said, *numbers]))
    settings, approvals = _as_approved(plan, result.decisions)
    return Job(
        plan.workflow,
        plan.source,
        settings,
        plan.exclude_steps,
        request=plan.request,
        run=result.run_dir.name if result.run_dir else None,
        data=data_mark(plan) if is_run and plan.source is not None else None,
        approvals=approvals,
        outcome=outcome * is_run,
        home=plan.workspace.parent,
    )


def _plan_of(result: AgentResult) -> Plan:
    if result.plan is None and "label" in result:
        raise GeonbError(
            "That is one of several results of a run", "Give the whole run's result, or its folder"
        )
    if result.plan is None and not result:
        raise GeonbError(f"No run came of that. {result.summary}", result.error_fix_hint or "")
    if result.plan is None:
        raise GeonbError(
            f"{result.title or 'That'} is no named workflow, so its settings were not stored",
            "For a chain that you built, give the result that `execute` returned, in the same "
            "session. The call of a single agent is its own script",
        )
    if result.plan.workflow not in workflows():
        raise GeonbError(
            f"The workflow {result.plan.workflow!r} cannot be run by name",
            "A script that a model proposed is on its card, and in its approval",
        )
    return result.plan


def _as_approved(plan: Plan, decisions: list[Json]) -> tuple[Json, tuple[Json, ...]]:
    """The job's settings, and the approvals that a script may repeat.

    Only the workspace knows whether one stands, and on what terms. Where it does not vouch for
    it, the changes made at the gate are settings like any other, and a person decides anew.
    """
    store, settings, repeated = Decisions(plan.workspace), dict(plan.settings), []
    for each in decisions:
        if each["decision"] != "approved" or each["consequence"] not in APPROVABLE_IN_ADVANCE:
            continue
        standing = store.approval(each["digest"])
        if standing and store.upholds(each["digest"], each["id"]):
            given = f"{standing['by']}, {standing['at'][:16].replace('T', ' ')} UTC"
            changes = standing["modifications"]
            repeated.append({"seal": seal_of(plan, standing), "given": given, "changes": changes})
        else:
            settings |= each["modifications"]
    return settings, tuple(repeated)


def _parent(result: AgentResult, below: tuple[Path | None, ...]) -> tuple[AgentResult, str] | None:
    """The run on which this one builds, and the product that it takes."""
    plan = _plan_of(result)
    if plan.declared.takes_result and plan.on_disk and (plan.source[0] / RECORD).is_file():
        return open_run(plan.source[0]), ""
    if isinstance(plan.source, AgentResult) and plan.source.plan:
        return plan.source, ""
    if plan.declared.takes_result and (plan.on_disk or plan.source is None):
        raise GeonbError(
            f"The result on which {result.title} built is no longer there",
            "Restore its run folder, or run both again",
        )
    if plan.on_disk or not hasattr(type(plan.source), "fingerprints"):
        return None
    return _maker(plan, below)


def _maker(plan: Plan, below: tuple[Path | None, ...]) -> tuple[AgentResult, str] | None:
    """A plan does not name the run that made its data, so the first with those data is sought."""
    makers = {name for name, flow in workflows().items() if flow.makes_data}
    wanted = digest_value(plan.source)
    root = below[-1].parents[1] if below[-1] else runs_folder().parent
    for folder, record in list_runs(root):
        if record["workflow"] not in makers or folder in below:
            continue
        with suppress(GeonbError):  # a damaged run is not the parent
            earlier = open_run(folder)
            is_made = _MADE in earlier and digest_value(earlier[_MADE]) == wanted
            if is_made and earlier.plan and earlier.plan.inputs != plan.inputs:
                return earlier, _MADE
    return None

"""Carrying out a plan, and finding its run again later."""

import contextlib
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import Any

from geonb.errors import GeonbError
from geonb.files.documents import Json, read_document
from geonb.files.paths import absolute, shown_path
from geonb.workflow.agent import GivenAgent
from geonb.workflow.checkpoints import Checkpoints
from geonb.workflow.conversation import stored_replies_only
from geonb.workflow.coordinator import AgentCoordinator
from geonb.workflow.decisions import SHORT_DIGEST, Decisions, approval_command
from geonb.workflow.delivery import DeliveryAgent
from geonb.workflow.folders import (
    RECORD,
    choose_run_folder,
    journal_of,
    read_record,
    runs_folder,
    workspace,
)
from geonb.workflow.gate import APPROVABLE_IN_ADVANCE, Gate
from geonb.workflow.pending import Pending, same_terms
from geonb.workflow.plan import PLAN, Plan, load_plan
from geonb.workflow.products import name_paths
from geonb.workflow.progress import Observer
from geonb.workflow.registry import StepSpec
from geonb.workflow.result import PART, AgentResult, Notice
from geonb.workflow.runner import Run
from geonb.workflow.shelves import AUDIT_FILES
from geonb.workflow.steps import EXPLAIN, Step, combine


def chain_of(plan: Plan) -> AgentCoordinator:
    chain = AgentCoordinator(plan.declared.title)
    for spec in plan.steps:
        input_fn = partial(_inputs, plan, spec)
        agent = spec.agent_class()()
        step = Step(spec.name, agent, input_fn, spec.description, spec.required, spec.settles)
        chain.steps.append(step)
    if folder := plan.output_dir:
        where = {
            "output_dir": folder,
            "origin": {
                "marks": plan.marks(folder),
                "workspace": plan.workspace,
                "sources": plan.source if plan.on_disk else [],
                "read": list(plan.inputs.values()),
                "joins": plan.declared.joins_folder,
            },
        }
        chain.add_step(
            "deliver",
            DeliveryAgent(),
            input_fn=lambda results: {"workflow_results": results} | where,
            description="Copy the products to the output folder",
        )
    return chain


def _inputs(plan: Plan, spec: StepSpec, results: dict[str, AgentResult]) -> dict[str, Any]:
    inputs = plan.settings_of(spec)
    for name, origins in spec.needs.items():
        if origins in ("source", "*"):
            inputs[name] = plan.source if origins == "source" else results
            continue
        for origin in origins.split("|"):
            step, _, key = origin.partition(".")
            if step not in plan.exclude_steps:
                inputs[name] = results[step][key]
                break
    return inputs


def preview_plan(plan: Plan) -> AgentResult:
    result = chain_of(replace(plan, output_dir=None)).preview()  # the workflow's own steps
    if plan.output_dir:
        result.summary += f" The products go to {shown_path(plan.output_dir)}."
    result.plan, result.warnings = plan, list(plan.notes)
    return result


def run_plan(
    plan: Plan,
    *,
    approve: bool = False,
    surface: str = "python",
    observer: Observer | None = None,
    hold_at: str | None = None,
) -> AgentResult:
    """Run to the end or to the gate. `approve` is a person's decision, given in advance."""
    resume: Callable[[], AgentResult] = partial(run_plan, plan, surface=surface, observer=observer)
    decision = Decisions(plan.workspace).approval(plan.digest)
    parent = runs_folder(plan.workspace)
    folder = choose_run_folder(parent, plan.folder_name, decision["id"] if decision else None)
    gate = Gate(plan, resume, approve=approve, surface=surface, hold_at=hold_at)
    steps = chain_of(plan).steps
    return Run(plan.declared.title, steps, folder, {}, observer=observer, gate=gate).carry_out()


def explained(result: AgentResult, explanation: AgentResult) -> AgentResult:
    """A finished run with `explanation` in its record and its report. Nothing is recomputed."""
    assert result.plan and result.run_dir
    steps = chain_of(result.plan).steps
    kept = list(takewhile(lambda name: name not in ("report", "deliver"), (s.name for s in steps)))
    steps.insert(len(kept), Step(EXPLAIN, GivenAgent(explanation), None, "Add the model's words"))
    gate = Gate(result.plan, partial(explained, result, explanation), approve=False, surface="")
    of_steps = {warning for step in result["step_results"].values() for warning in step.warnings}
    gate.decisions = list(result.decisions)
    gate.notes = [w for w in result.warnings if isinstance(w, Notice) and w not in of_steps]
    run = Run(result.title, steps, result.run_dir, {}, gate=gate)
    run.take_over(result, kept)
    final = run.carry_out()
    final.elapsed_seconds += result.elapsed_seconds
    return final


def reach_gate(waiting: Json, root: Path | None = None) -> Pending:
    """The live decision behind an entry of `Decisions.all_waiting`, in the workspace `root`."""
    plan = _proposed_plan(waiting, root or workspace())
    with stored_replies_only():  # deciding sends nothing, and meets the proposal that was shown
        result = run_plan(plan, hold_at=waiting["digest"])
    if result.pending is None or result.pending.digest != waiting["digest"]:
        if result:
            Decisions(root or workspace()).stop_waiting(waiting["digest"])
        raise GeonbError(f"That run no longer waits for this decision. {result.summary}")
    if not result.pending.match(partial(same_terms, waiting), {}):
        raise GeonbError(
            "The proposal has changed since it was shown", "Review it with `geonb approve`"
        )
    return result.pending


def _proposed_plan(waiting: Json, root: Path) -> Plan:
    plan = load_plan(root / waiting["run"])
    if changed := plan.changed_inputs():
        raise GeonbError(
            f"The data are no longer those that were proposed: {'; '.join(changed)}",
            "Run the request again, and review the new proposal",
        )
    return plan


def approve_stored(
    subject: Json, surface: str, changes: Json, root: Path, *, allow_variations: bool = False
) -> Json:
    """Approve a stored item, with `changes` to its settings, and run nothing."""
    if subject["run"] is None and (changes or allow_variations):
        raise GeonbError("A cost has no settings", "Approve it as it is, or cancel it")
    if subject["run"] is None:
        return approve_as_shown(subject, surface, root)
    pending = reach_gate(subject, root)
    return pending.record_approval(changes, surface, allow_variations=allow_variations)


def approve_as_shown(subject: Json, surface: str, root: Path) -> Json:
    """Approve the stored terms without making the proposal again, so that hundreds are quick."""
    if subject["run"] is not None:
        _proposed_plan(subject, root)
    shown = {k: v for k, v in subject.items() if k not in ("format", "version", "id", "history")}
    return Decisions(root).record(shown, "approved", surface)


def approve_together(
    root: Path, surface: str, digests: Collection[str] | None = None
) -> tuple[list[Json], list[tuple[Json, str]]]:
    """Approve the waiting items, or those of `digests`, as shown. Gives the rest with a reason."""
    approved, refused = [], []
    for subject in Decisions(root).all_waiting():
        if digests is not None and subject["digest"] not in digests:
            continue
        try:
            if subject["consequence"] not in APPROVABLE_IN_ADVANCE:
                cause = "A script, an overwrite or a cost is approved on its own"
                raise GeonbError(cause, f"Its digest is {subject['digest'][:SHORT_DIGEST]}")
            approved.append(approve_as_shown(subject, surface, root))
        except GeonbError as error:
            refused.append((subject, str(error)))
    return approved, refused


def cancel_stored(subject: Json, surface: str, root: Path | None = None) -> None:
    """Cancel a waiting item, or withdraw an approval, even if its data have gone."""
    if subject["decision"] == "waiting" and subject["run"] is not None:
        with contextlib.suppress(GeonbError):  # through the run, so that its record says so
            reach_gate(subject, root).decide("cancel", surface=surface)
            return
    Decisions(root or workspace()).record(subject, "cancelled", surface)


def open_run(run_dir: Path | str) -> AgentResult:
    """The result stored in a run folder. It needs no source file, and computes nothing."""
    folder = absolute(run_dir)
    if not (folder / RECORD).is_file() and journal_of(folder).path.is_file():
        raise GeonbError(f"The run in {run_dir} was cut off", "Run its request again, to resume it")
    if not (folder / RECORD).is_file():
        raise GeonbError(f"{run_dir} holds no finished run", "`geonb list` shows the run folders")
    record = read_document(folder / RECORD, "result")
    stored = [
        step["name"]
        for step in record["steps"]
        if (step["status"] in ("success", "needs_review") or "halted" in step)
        and "unstored" not in step
    ]
    result = combine({name: Checkpoints(folder).load(name) for name in stored}, record["steps"])
    for name in ("status", "state", "summary", "title", "error", "error_fix_hint", "decisions"):
        setattr(result, name, record[name])
    result.warnings = [Notice(**warning) for warning in record["warnings"]]
    result.elapsed_seconds, result.run_dir = record["elapsed_seconds"], folder
    result.plan = load_plan(folder) if (folder / PLAN).exists() else None
    on_top = [*result.files, *AUDIT_FILES]
    result.files |= {name: folder / name for name in on_top if (folder / name).is_file()}
    name_paths(result)
    for part in result.get("results", ()):
        if isinstance(part, AgentResult) and part.get(PART) and read_record(folder / part[PART]):
            whole = open_run(folder / part[PART])
            whole.data = part.data | whole.data
            part.become(whole)
    if record["pending"]:
        root = result.plan.workspace if result.plan else workspace()
        command = approval_command(record["pending"]["digest"], root)
        remedy = f"Run the request again, or `{command}`"
        result.warnings.insert(0, Notice("This run was saved while it waited", remedy))
    return result


def list_runs(root: Path) -> list[tuple[Path, Json]]:
    """A workspace's run folders with their records, oldest first."""
    found = [(folder, read_record(folder)) for folder in (root / "runs").glob("*")]
    readable = [(folder, record) for folder, record in found if record]
    return sorted(readable, key=lambda run: run[1]["saved"])

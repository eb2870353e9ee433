"""The one runner. It owns timing, failure capture, cost, checkpoints and the journal."""

import time
import traceback
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from filelock import FileLock, Timeout

from geonb._version import __version__
from geonb.errors import GeonbError, OverBudgetError, nearest_name, suggest
from geonb.files.digests import digest_file
from geonb.files.documents import Json
from geonb.settings import AGENT_CONFIG
from geonb.workflow.agent import BaseAgent, DeclaredAgent, attempt
from geonb.workflow.checkpoints import Checkpoints, agent_state, step_key
from geonb.workflow.folders import journal_of, replay_folder, runs_folder, save_record
from geonb.workflow.products import file_stem, name_paths, publish
from geonb.workflow.progress import Observer, Progress, listening, terminal_progress
from geonb.workflow.result import AgentResult, Notice, Stopped, failure_from
from geonb.workflow.steps import InputFn, Step, StepResults, origins
from geonb.workflow.store import UnstorableError

if TYPE_CHECKING:
    from geonb.workflow.gate import Gate


class AgentCoordinator:
    """An ordered chain of agents, with checkpoints.

    A chain that you build and execute yourself is your own act, and does not stop for approval.
    Without a `checkpoint_dir` it gets a run folder in the workspace.
    """

    def __init__(
        self,
        workflow_name: str,
        *,
        checkpoint_dir: Path | str | None = None,
        verbose: bool = False,
    ) -> None:
        self.workflow_name = workflow_name
        self.checkpoint_dir = None if checkpoint_dir is None else Path(checkpoint_dir)
        self.verbose = verbose
        self.steps: list[Step] = []

    def add_step(
        self,
        name: str,
        agent: BaseAgent,
        *,
        input_fn: InputFn | None = None,
        description: str = "",
        required: bool = True,
    ) -> Self:
        """Append a step. `input_fn` maps earlier results to its input; else it gets the config."""
        if file_stem(name).lower() in [file_stem(step.name).lower() for step in self.steps]:
            raise GeonbError(f"There is already a step called {name!r}", "Choose another name")
        if not isinstance(agent, BaseAgent):
            raise GeonbError(f"Step {name!r} was given {agent!r}", "Give a BaseAgent instance")
        self.steps.append(Step(name, agent, input_fn, description, required))
        return self

    def execute(
        self, config: dict[str, Any] | None = None, *, dry_run: bool = False, resume: bool = True
    ) -> AgentResult:
        """Run the steps, reusing finished ones unless `resume` is false.

        The result holds every step's data, and each step's own result under its name.
        """
        if dry_run:
            return self.preview()
        folder = self.checkpoint_dir or runs_folder() / file_stem(self.workflow_name)
        with terminal_progress() if self.verbose else nullcontext() as observer:
            result = Run(self, folder, config or {}, resume=resume, observer=observer).carry_out()
        result.warnings += self._misspelt(config or {})
        for name, step_result in result.get("step_results", {}).items():
            if name not in ("steps", "step_results"):
                result[name] = step_result
        return result

    def _misspelt(self, config: dict[str, Any]) -> list[str]:
        """Keys that no agent takes. They may be for an `input_fn`, so only near misses count."""
        agents = [step.agent for step in self.steps if step.input_fn is None]
        declared = [agent for agent in agents if isinstance(agent, DeclaredAgent)]
        known = [name for agent in declared for name in agent.accepted()]
        unused = [name for name in config if name not in known] if declared == agents else []
        return [
            Notice(f"No step took {name!r} from the config", suggest(name, known))
            for name in unused
            if nearest_name(name, known)
        ]

    def preview(self) -> AgentResult:
        """Describe the chain without running any of it."""
        lines = [
            f"{number}. {step.name} ({type(step.agent).__name__}"
            f"{'' if step.required else ', optional'}) {step.description}".rstrip()
            for number, step in enumerate(self.steps, start=1)
        ]
        trace = [step.entry() | {"status": "planned"} for step in self.steps]
        summary = f"Workflow preview: {len(trace)} step{'' if len(trace) == 1 else 's'}."
        data = {"steps": trace, "plan": "\n".join(lines)}
        result = AgentResult("success", summary, data, state="preview")
        result.title = self.workflow_name
        return result


class Run:
    """One pass through a chain, in one folder."""

    def __init__(
        self,
        chain: AgentCoordinator,
        folder: Path,
        config: dict[str, Any],
        *,
        resume: bool = True,
        observer: Observer | None = None,
        gate: "Gate | None" = None,
    ) -> None:
        self.chain, self.folder, self.config = chain, folder.absolute(), config
        self.resume = resume and replay_folder() is None
        self.observer, self.gate = observer, gate
        self.journal = journal_of(self.folder)
        self.checkpoints = Checkpoints(self.folder)
        self.results = StepResults([step.entry() for step in chain.steps], self._describe)

    def carry_out(self) -> AgentResult:
        """Run until the end, a failure or the gate. An interrupt is recorded and raised again."""
        start = time.perf_counter()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with listening(self._tell), self._lock():
                self._log("run_started", workflow=self.chain.workflow_name, geonb=__version__)
                result = self._run_steps()
                result.elapsed_seconds = time.perf_counter() - start
                ended = self._log("run_ended", state=result.state, status=result.status)
                save_record(result, ended["hash"])
        except OSError as error:
            result = failure_from(error)
            result.title = self.chain.workflow_name
        if result.state == "stopped":
            raise Stopped(result)
        return result

    def _lock(self) -> Any:
        lock = FileLock(self.folder / "run.lock")
        try:
            return lock.acquire(timeout=0)
        except Timeout:
            self._tell("Waiting for another process that is running the same job", None)
            return lock.acquire()

    def _run_steps(self) -> AgentResult:
        stopped = None
        for step, entry in zip(self.chain.steps, self.results.trace, strict=True):
            try:
                outcome = self._run_step(step, entry)
            except KeyboardInterrupt:
                entry["status"], stopped = "stopped", step.name
                break
            if outcome is None or (not outcome and step.required):
                break
        for entry in self.results.trace:
            entry["status"] = "not run" if entry["status"] == "queued" else entry["status"]
        result = self.results.combined()
        if stopped:
            result.state, result.status, result.key_numbers = "stopped", "failed", []
            result.summary = result.error = f"Stopped during the step {stopped!r}."
            result.error_fix_hint = "Finished steps are kept. Run it again to go on from here."
        elif self.gate:
            self.gate.hold(result)
        return result

    def _run_step(self, step: Step, entry: Json) -> AgentResult | None:
        """The step's result, or None if it waits at the gate."""
        entry["status"] = "running"
        self._tell(step.description or step.name, None)
        start = time.perf_counter()
        try:
            result = self._reuse_or_execute(step, entry)
        except Exception as error:  # from an input_fn, the gate, a figure or the disk
            result = failure_from(error)
        if self.gate and self.gate.pending:
            entry["status"] = "waiting"
            return None
        entry |= {"status": result.status, "summary": result.summary}
        entry["seconds"] = time.perf_counter() - start
        entry["cost_usd"] = 0.0 if entry["reused"] else result.cost_estimate_usd
        self.results[step.name] = result
        self._log(
            "step_reused" if entry["reused"] else "step_finished" if result else "step_failed",
            step=step.name,
            **{name: entry[name] for name in ("agent", "status", "seconds", "consumed", "summary")},
            outputs={name: digest_file(path) for name, path in result.files.items()},
            traceback=result.exception and "".join(traceback.format_exception(result.exception)),
        )
        return result

    def _reuse_or_execute(self, step: Step, entry: Json) -> AgentResult:
        inputs = step.input_fn(self.results) if step.input_fn else self._config_for(step.agent)
        if not isinstance(inputs, dict):
            raise GeonbError(f"The input_fn of {step.name!r} gave no dict", "Return its input")
        entry["consumed"] = origins(inputs, self.results)
        if self.gate:
            inputs = self.gate.admit(step, inputs, self.folder)
        key, state = step_key(step.agent, inputs), agent_state(step.agent)
        if self.resume and (stored := self.checkpoints.reuse(step.name, key, state)) is not None:
            entry["reused"] = True
            return stored
        self._log("step_started", step=step.name)
        result = self._execute(step, inputs)
        if result:
            result.files = publish(result, self.folder) | result.files
            unchanged = dict(state.items() & agent_state(step.agent).items())
            try:
                self.checkpoints.save(step.name, result, key, unchanged)
            except UnstorableError as kind:
                entry["unstored"] = f"It holds a {kind}, so it is computed again on resume."
        return result

    def _execute(self, step: Step, inputs: dict[str, Any]) -> AgentResult:
        allowed = 0.0
        while True:
            with AGENT_CONFIG.allowing(allowed):
                result = attempt(lambda: step.agent.execute(inputs))
            if not (self.gate and isinstance(result.exception, OverBudgetError)):
                return result
            allowed = result.cost_estimate_usd + result.exception.cost_usd
            self.gate.admit_spending(step, allowed, self.folder)

    def _config_for(self, agent: BaseAgent) -> dict[str, Any]:
        """The shared config, less what is plainly meant for another step."""
        if not isinstance(agent, DeclaredAgent) or len(self.chain.steps) == 1:
            return dict(self.config)
        return {name: value for name, value in self.config.items() if name in agent.accepted()}

    def _describe(self, result: AgentResult) -> None:
        result.title, result.run_dir = self.chain.workflow_name, self.folder
        name_paths(result)
        if self.gate:
            result.plan, result.decisions = self.gate.plan, list(self.gate.decisions)
            result.warnings[:0] = self.gate.plan.warnings

    def _tell(self, message: str, fraction: float | None) -> None:
        if self.observer:
            self.observer(Progress(self.chain.workflow_name, self.results.trace, message, fraction))

    def _log(self, kind: str, **details: Any) -> Json:
        return self.journal.append({"event_kind": kind, **details})

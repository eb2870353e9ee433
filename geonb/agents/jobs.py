"""From a workflow's name, a source and settings to a result. Every surface comes through here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geonb.agents.choosing import ANY_INVERSION, choose_workflow
from geonb.agents.follow_up import builds_on, inherited
from geonb.agents.wording import WORDING
from geonb.display.words import listing
from geonb.errors import GeonbError, SettingsError, suggest
from geonb.workflow.gate import as_its_own
from geonb.workflow.plan import Plan, make_plan
from geonb.workflow.progress import Observer
from geonb.workflow.registry import Workflow, workflows
from geonb.workflow.result import AgentResult, Notice, failure_from
from geonb.workflow.runs import preview_plan, run_plan

if TYPE_CHECKING:
    from geonb.mt.sites import Sites


@dataclass(frozen=True)
class Call:
    """How a job was asked for, apart from its data and settings."""

    approve: bool = False
    dry_run: bool = False
    output_dir: Path | str | None = None
    exclude_steps: Sequence[str] = ()
    surface: str = "python"
    observer: Observer | None = None
    variables: Mapping[str, Any] = field(default_factory=dict)
    request: str | None = None
    request_key: str | None = None
    standing: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[Notice, ...] = ()

    def __post_init__(self) -> None:
        for name in ("approve", "dry_run"):  # a notebook parameter "false" would count as true
            if not isinstance(value := getattr(self, name), bool):
                raise SettingsError(f"{name} cannot be {value!r}", "Give True or False")
        steps = self.exclude_steps or ()
        steps = steps.replace(",", " ").split() if isinstance(steps, str) else steps
        object.__setattr__(self, "exclude_steps", steps)


def read(
    path: Any, *, positions: Any = None, crs: str | int | None = None, line: str | int | None = None
) -> "Sites":
    """The survey in a file, a folder or a list of them. Raises GeonbError if there is none.

    `positions` is a table of the stations' positions, and `crs` its coordinate system. `line`
    is the name or number of one line, where there are several. `path` may also be an `MT` or an
    `MTData` of mtpy-v2.
    """
    from geonb.mt.lines import on_line
    from geonb.mt.mtpy_objects import from_mtpy, is_mtpy
    from geonb.mt.reading import read_sites, with_positions

    system = None if crs is None else str(crs)
    if is_mtpy(path):
        return on_line(with_positions(from_mtpy(path), positions, system), line)
    return read_sites(path, positions, system, line)


def qc(source: Any, **options: Any) -> AgentResult:
    """Check a survey. Takes the options of `run`."""
    return run("qc", source, **options)


def invert(source: Any, **options: Any) -> AgentResult:
    """Invert a survey, by the workflow that suits it and `dim`. Takes the options of `run`."""
    return run(ANY_INVERSION, source, **options)


def run(
    workflow: str,
    source: Any = None,
    *,
    approve: bool = False,
    dry_run: bool = False,
    output_dir: Path | str | None = None,
    exclude_steps: Sequence[str] = (),
    **settings: Any,
) -> AgentResult:
    """Run a named workflow on a path, a list of paths, a survey or an earlier result.

    The run stops before a consequential step and returns with `result.pending`, unless that
    step has been approved, or `approve` gives your decision in advance. Bad data gives a failed
    result. An unknown workflow, or an unknown or impossible setting, raises GeonbError.
    """
    return submit(workflow, source, settings, Call(approve, dry_run, output_dir, exclude_steps))


def submit(name: str, source: Any, settings: Mapping[str, Any], call: Call) -> AgentResult:
    name, settings = choose_workflow(name, source, settings)
    if name not in workflows() and name not in WORDING:
        raise SettingsError(f"There is no workflow {name!r}", suggest(name, workflows()))
    try:
        plan = _plan(available(name), source, settings, call)
        if call.dry_run:
            return preview_plan(plan)
        return run_plan(plan, approve=call.approve, surface=call.surface, observer=call.observer)
    except SettingsError:
        raise
    except (GeonbError, OSError) as error:
        result = failure_from(error)
        result.title = workflows()[name].title if name in workflows() else WORDING[name].title
        return result


def available(name: str) -> Workflow:
    """The workflow, which may be one that geonb knows by name and cannot run."""
    if name not in workflows():
        raise GeonbError(
            f"This version of geonb has no {WORDING[name].title}",
            "For 3D, the modem workflow writes the input of ModEM"
            if name == "invert_3d"
            else f"Its workflows are {listing(sorted(workflows()), 30)}",
        )
    return workflows()[name]


def _plan(workflow: Workflow, source: Any, settings: dict[str, Any], call: Call) -> Plan:
    notes = list(call.notes)
    if source is None and workflow.needs_source:
        raise SettingsError(f"{workflow.name} was given no data", "Name a file or a folder")
    if isinstance(source, AgentResult) and builds_on(source, workflow):
        settings, source = inherited(source, workflow, source) | settings, source["sites"]
    elif isinstance(source, AgentResult) and not workflow.takes_result:
        settings, earlier = inherited(source, workflow, source) | settings, source.plan
        if "model" in source:
            settings = {
                name: source.get(key) for name, key in workflow.from_model.items()
            } | settings
        if earlier and (_unchanged(earlier) if earlier.on_disk else earlier.declared.makes_data):
            source = earlier.source
        else:
            source = source.get("step_results", {}).get("load", source)["sites"]
            notes += [_outdated(earlier)] if earlier and earlier.on_disk else []
    elif isinstance(source, AgentResult) and source.run_dir:
        source = source.run_dir
    plan = make_plan(
        workflow,
        source,
        settings,
        exclude_steps=call.exclude_steps,
        output_dir=call.output_dir,
        read_inputs=not call.dry_run,
    )
    plan = replace(plan, request=call.request, request_key=call.request_key, notes=tuple(notes))
    return as_its_own(replace(plan, standing=dict(call.standing)))


def _unchanged(plan: Plan) -> bool:
    try:
        return not (plan.inputs and plan.changed_inputs())
    except GeonbError:  # the files have gone
        return False


def _outdated(plan: Plan) -> Notice:
    return Notice(
        f"{plan.label} has changed or gone since the earlier result, so the data that it kept "
        "are used",
        "To use the files as they are now, name their path",
    )

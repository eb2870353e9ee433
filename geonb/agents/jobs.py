"""From a workflow's name, a source and settings to a result. Every surface comes through here."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from geonb.agents.choosing import ANY_INVERSION, choose_workflow
from geonb.agents.folder.routing import check_unmixed, is_folder_result, others_below, part_for
from geonb.agents.follow_up import builds_on, inherited, without_corrections
from geonb.agents.joint.wording import CONSTRAINED, JOINT
from geonb.agents.methods import (
    DATA_KEYS,
    check_method,
    check_no_sounding,
    means_boreholes,
    means_seismic,
    method_of,
    method_read_by,
    soundings_beside,
)
from geonb.agents.replies import is_reply, run_behind
from geonb.agents.wording import WORDING
from geonb.display.words import listing
from geonb.errors import GeonbError, SettingsError, suggest
from geonb.workflow.declaration import respelled
from geonb.workflow.gate import as_its_own
from geonb.workflow.plan import Plan, make_plan
from geonb.workflow.progress import Observer
from geonb.workflow.registry import Workflow, workflows
from geonb.workflow.result import AgentResult, Notice, failure_from
from geonb.workflow.runs import preview_plan, run_plan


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
    understood: str | None = None

    def __post_init__(self) -> None:
        for name in ("approve", "dry_run"):  # a notebook parameter "false" would count as true
            if not isinstance(value := getattr(self, name), bool):
                raise SettingsError(f"{name} cannot be {value!r}", "Give True or False")
        steps = self.exclude_steps or ()
        steps = steps.replace(",", " ").split() if isinstance(steps, str) else steps
        object.__setattr__(self, "exclude_steps", steps)


def read(
    path: Any,
    *,
    positions: Any = None,
    crs: str | int | None = None,
    line: str | int | None = None,
    **corrections: Any,
) -> Any:
    """The survey in a file, a folder or a list of them. Raises GeonbError if there is none.

    MT gives `Sites`. ERT gives an `ErtSurvey`, or `ErtSurveys` for several files. `positions` is
    a table of the stations' or electrodes' positions, and `crs` its coordinate system. `line`
    is the name or number of one MT line, where there are several. `path` may also be an `MT` or
    an `MTData` of mtpy-v2. The `corrections` of ERT are the settings of its load step: `spacing`,
    `join`, `offsets`, `reverse`, `ends`, `terrain`, `distances` and `ip_kind`.

    Seismic shots give `ShotGathers`, and picks `TravelTimes`. They take `positions`, `crs` and
    the other settings of their load step: `delay`, `spacing`, `geophone_file`, `shot_file`,
    `shot_positions`, `topography_file`, `reverse`, `ends`, `terrain` and `distances`.

    Borehole files and DataFrames give `Boreholes`, and take `crs` and the settings of their load
    step: `columns`, `unit_column`, `length_unit`, `coordinate_unit`, `dip_convention`, `dips`,
    `faults`, `fault_names`, `terrain` and `boundary`.
    """
    from geonb.mt.lines import on_line
    from geonb.mt.mtpy_objects import from_mtpy, is_mtpy
    from geonb.mt.reading import read_sites, with_positions

    path = list(path) if isinstance(path, Iterator) else path
    check_unmixed(path)
    method = method_of(path)
    given = {"positions": positions, "crs": crs, "line": line}
    settings = {name: value for name, value in given.items() if value is not None} | corrections
    if means_boreholes(path, corrections):
        from geonb.agents.boreholes.loading import read_with

        return read_with(path, settings)
    check_no_sounding(path)
    if means_seismic(path, corrections):
        from geonb.agents.seismic.loading import read_seismic

        return read_seismic(path, settings)
    if method == "ert" or (corrections and not method and not is_mtpy(path)):
        from geonb.agents.ert.loading import read_ert

        return read_ert(path, settings)
    if corrections:
        raise SettingsError(f"MT data take no {listing(list(corrections))}", "Leave that out")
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


def chosen(name: str, source: Any, settings: Mapping[str, Any]) -> tuple[str, Any, dict[str, Any]]:
    """The workflow, source and settings that a call means."""
    source = list(source) if isinstance(source, Iterator) else source
    if name == "code":
        return name, source, respelled(settings)
    if name != "report" or not is_reply(source):
        source = _built_on(source)
    name, settings = choose_workflow(name, source, respelled(settings))
    if name not in workflows() and name not in WORDING:
        raise SettingsError(f"There is no workflow {name!r}", suggest(name, workflows()))
    return name, source, settings


def planned(name: str, source: Any, settings: dict[str, Any], call: Call) -> Plan:
    """The plan for what `chosen` gave. Raises GeonbError if the data do not suit it."""
    if name == "code":
        return _script_plan(source, settings, call)
    if name == "compare":
        from geonb.agents.questioning.compared_runs import as_folders

        source, settings = as_folders(source, settings)
    if name in (JOINT, CONSTRAINED):
        from geonb.agents.joint.sorting import sorted_out

        name, source, settings = sorted_out(source, settings)
    source = part_for(workflows()[name], source) if name in workflows() else source
    check_method(name, source)
    return _plan(available(name), source, settings, call)


def submit(name: str, source: Any, settings: Mapping[str, Any], call: Call) -> AgentResult:
    name, source, settings = chosen(name, source, settings)
    try:
        plan = planned(name, source, settings, call)
        if call.dry_run:
            return preview_plan(plan)
        return run_plan(plan, approve=call.approve, surface=call.surface, observer=call.observer)
    except SettingsError:
        raise
    except (GeonbError, OSError) as error:
        result = failure_from(error)
        result.title = workflows()[name].title if name in workflows() else WORDING[name].title
        return result


def previewed(name: str, source: Any, settings: dict[str, Any]) -> AgentResult:
    """The plan of a job, which is not run. `settings` may hold `exclude_steps`."""
    own = {key: value for key, value in settings.items() if key != "exclude_steps"}
    return submit(name, source, own, Call(False, True, None, settings.get("exclude_steps", ())))


def _script_plan(source: Any, settings: dict[str, Any], call: Call) -> Plan:
    """With data in place of a run, the settings and skipped steps are those of the job."""
    from geonb.agents.code.subject import subject_of

    skipped = {"exclude_steps": call.exclude_steps} if call.exclude_steps else {}
    subject, own = subject_of(source, settings | skipped, previewed)
    plan = _plan(available("code"), subject, own, replace(call, exclude_steps=()))
    return replace(plan, label=getattr(subject, "label", plan.label))


def _built_on(source: Any) -> Any:
    if (run := run_behind(source)) is None and source is not None:
        raise SettingsError("That answer is about no run, so it has no data", "Name the data")
    return run


def available(name: str) -> Workflow:
    """The workflow, which may be one that geonb knows by name and cannot run."""
    if name not in workflows():
        raise GeonbError(
            f"This version of geonb has no {WORDING[name].title}",
            f"Its workflows are {listing(sorted(workflows()), 30)}",
        )
    return workflows()[name]


def _in_memory_form(workflow: Workflow) -> Callable[[Any], Any] | None:
    """What turns a source that is not on disk into one that the workflow's run can store."""
    match method_read_by(workflow):
        case "boreholes":
            from geonb.agents.boreholes.loading import in_memory as boreholes

            return boreholes
        case "seismic":
            from geonb.agents.seismic.loading import in_memory as seismic

            return seismic
    return None


def _plan(workflow: Workflow, source: Any, settings: dict[str, Any], call: Call) -> Plan:
    from geonb.ert.survey import ErtSurvey, ErtSurveys, gather

    notes = [*call.notes, *others_below(workflow, source), *soundings_beside(workflow, source)]
    if isinstance(source, list | tuple) and any(isinstance(item, ErtSurvey) for item in source):
        source = ErtSurveys(gather(source))
    in_memory = _in_memory_form(workflow)
    source = (in_memory and in_memory(source)) or source
    if source is None and workflow.needs_source:
        raise SettingsError(f"{workflow.name} was given no data", "Name a file or a folder")
    if is_folder_result(source) and not workflow.takes_result:
        settings, source = inherited(source, workflow, source) | settings, source.plan.source
    elif isinstance(source, AgentResult) and builds_on(source, workflow):
        settings, source = inherited(source, workflow, source) | settings, source["sites"]
    elif isinstance(source, AgentResult) and not workflow.takes_result:
        before, earlier = inherited(source, workflow, source), source.plan
        if "model" in source:
            held = {name: source[key] for name, key in workflow.from_model.items() if key in source}
            before = held | before
        # Corrections of ERT geometry are inherited, so they need the surveys as they were given.
        again = earlier and (
            earlier.declared.makes_data
            or isinstance(earlier.source, ErtSurvey | ErtSurveys)
            or (in_memory and earlier.source is not None and method_read_by(earlier.declared))
        )
        if earlier and (_unchanged(earlier) if earlier.on_disk else again):
            source = earlier.source
        else:
            key = DATA_KEYS[method_of(source) or "mt"]
            before = without_corrections(before, method_of(source))
            source = source.get("step_results", {}).get("load", source)[key]
            notes += [_outdated(earlier)] if earlier and earlier.on_disk else []
        settings = before | settings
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
    return as_its_own(replace(plan, standing=dict(call.standing), understood=call.understood))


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

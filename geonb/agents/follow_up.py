"""What a job takes over from the earlier result that it follows."""

import os
from collections.abc import Collection
from typing import Any

from geonb.agents.joint.wording import JOINT
from geonb.agents.methods import Method, method_of
from geonb.files.documents import Json
from geonb.files.paths import absolute
from geonb.workflow.options import declared_settings, kind_of
from geonb.workflow.registry import Workflow
from geonb.workflow.result import AgentResult


def builds_on(earlier: AgentResult, workflow: Workflow) -> bool:
    """Whether `workflow` takes the data that `earlier` made, in which its settings are spent."""
    made = earlier.plan.declared if earlier.plan else None
    return bool(made and made.makes_data and made is not workflow and not workflow.takes_result)


def inherited(earlier: AgentResult, workflow: Workflow, source: Any) -> Json:
    """The settings of an earlier result, as approved, that this workflow takes too."""
    taken = set(workflow.settings_model().model_fields)
    if earlier.plan and builds_on(earlier, workflow):
        taken &= set(earlier.plan.declared.unspent)
    return {name: value for name, value in _in_force(earlier, source).items() if name in taken}


def standing(after: AgentResult, workflow: Workflow, source: Any) -> Json:
    """The parent's settings that this workflow does not take, and a later follow-up may."""
    if builds_on(after, workflow):
        return {}
    taken = workflow.settings_model().model_fields
    return {name: value for name, value in _in_force(after, source).items() if name not in taken}


def _in_force(earlier: AgentResult, source: Any) -> Json:
    """Its settings as approved. Stations and tables stay with their survey."""
    settings = earlier.plan.standing | earlier.plan.settings if earlier.plan else {}
    for decision in earlier.decisions:
        settings |= decision["modifications"]
    if source is earlier or _names_its_files(source, earlier):
        return _with_shifts(settings, earlier)
    settings = without_corrections(settings, method_of(earlier))
    if len({method_of(earlier), method_of(source)} - {None}) > 1:
        return {}
    kinds = {name: kind_of(field) for name, field in declared_settings().items()}
    return {n: v for n, v in settings.items() if kinds.get(n) not in ("names", "table", "text")}


def _with_shifts(settings: Json, earlier: AgentResult) -> Json:
    """Those that a joint inversion found level whatever is made of its stations next."""
    if not (earlier.plan and earlier.plan.workflow == JOINT):
        return settings
    rest = {name: value for name, value in settings.items() if name != "shift_factors"}
    if "shifts" not in earlier or earlier["shifts"].empty:
        return rest
    found = earlier["shifts"][["station", "component", "factor"]]
    # Rounded, so that an approval that takes them holds on any processor.
    return rest | {"shift_factors": found.round(3).to_dict("records")}


def without_corrections(settings: Json, method: Method | None) -> Json:
    """Those that move sensors, or say how boreholes are read, hold for their own files, once."""
    from geonb.agents.boreholes.loading import BoreholeLoadSettings
    from geonb.agents.ert.loading import ErtLoadSettings
    from geonb.agents.seismic.loading import SeismicLoadSettings

    spent = {
        "ert": ErtLoadSettings.model_fields.keys() - {"crs"},
        "seismic": SeismicLoadSettings.model_fields.keys() - {"crs"},
        "boreholes": set(BoreholeLoadSettings.model_fields),
    }.get(method or "", set())
    return {name: value for name, value in settings.items() if name not in spent}


def followed_up(
    after: AgentResult, workflow: Workflow, source: Any, stated: Json, cleared: Collection[str]
) -> Json:
    """The parent's settings with the stated ones."""
    fields, before = workflow.settings_model().model_fields, inherited(after, workflow, source)
    before |= {name: fields[name].default for name in cleared if name in before}
    if left_out := before.get("exclude_stations"):
        still = [name for name in left_out if name not in stated.get("stations", ())]
        stated = stated | {"exclude_stations": [*still, *stated.get("exclude_stations", ())]}
    for name in {"exclude_electrodes", "exclude_holes"} & before.keys() & stated.keys():
        more = [stated[name]] if isinstance(stated[name], str) else stated[name]
        stated = stated | {name: [*before[name], *more]}
    return before | stated


def is_subject(after: AgentResult | None, workflow: Workflow, source: Any) -> bool:
    """Whether the workflow works on a result, and `source` only repeats the data of `after`."""
    return after is not None and workflow.takes_result and _names_its_files(source, after)


def _names_its_files(source: Any, result: AgentResult) -> bool:
    paths = source if isinstance(source, list | tuple) else [source]
    if not (result.plan and all(isinstance(path, str | os.PathLike) for path in paths)):
        return False
    return bool([absolute(path) for path in paths] == result.plan.source)

"""Tools that run workflows, through the same plan, gate and runner as every other surface."""

import os
import re
from dataclasses import replace
from typing import Any

import pandas as pd

from geonb.agents.choosing import ANY_INVERSION, ASKED_AS, choose_workflow
from geonb.agents.jobs import submit
from geonb.assistant.desk import GIVEN, PREVIOUS, Desk
from geonb.assistant.tools.registry import DeskTool, ToolResult, takes, text, texts
from geonb.display.words import settings_text
from geonb.errors import GeonbError, SettingsError, suggest
from geonb.files.documents import Json
from geonb.files.paths import shown_path
from geonb.files.privacy import PATH_WORD
from geonb.workflow.declaration import respelled
from geonb.workflow.options import declared_settings, help_of, kind_of
from geonb.workflow.registry import Workflow, workflows

_SOURCE = texts(
    "The data: paths, or the name of one variable or earlier result. A result passes on its "
    "settings. Leave it out for the data given with the request, or else the previous result."
)
_SHAPES = {
    "range": "[least, most], with null for an open end",
    "names": "a list of names",
    "table": "a file's path",
    "series": "a number, or a list",
}


class DescribeWorkflow(DeskTool):
    name = "describe_workflow"
    description = "The steps and settings of a workflow, as it would run on `source`."
    parameters = takes("workflow", workflow=text("Its name."), source=_SOURCE)
    gives = "documents"

    def execute(self, workflow: str, source: list[str] | None = None) -> ToolResult:
        chosen, _ = choose_workflow(known_workflow(workflow), _data(self.desk, source), {})
        flow = workflows()[chosen]
        lines = [f"{flow.name}: {flow.description}"]
        lines += [f"exclude_steps may name: {', '.join(flow.skippable)}"] * bool(flow.skippable)
        lines += settings_help(flow)
        return ToolResult(True, "\n".join(lines))


class RunWorkflow(DeskTool):
    name = "run_workflow"
    parameters = takes(
        "workflow",
        workflow=text("Its name."),
        source=_SOURCE | {"type": ["array", "string"]},
        settings={"type": "object", "description": "Only those that the person asked for."},
        exclude_steps=texts("Steps that the person asked to skip."),
        output_dir=text("A folder for the products, only as the person wrote it."),
    )

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self.description = "\n".join(
            [
                "Run a workflow, and get its result. Before an inversion or a model build, geonb "
                "itself asks the person, and you hear back once they have decided. Workflows:",
                *(f"{name}: {words}" for name, words in offered_workflows().items()),
            ]
        )

    def execute(
        self,
        workflow: str,
        source: list[str] | str | None = None,
        settings: Json | None = None,
        exclude_steps: list[str] | None = None,
        output_dir: str | None = None,
    ) -> ToolResult:
        desk, asked = self.desk, respelled(settings or {})
        made = [*[PREVIOUS] * (PREVIOUS in desk.state.run_dirs), *desk.state.task.runs]
        if workflow == "code" and made and not source and asked.keys() <= {"form"}:
            source = made[-1]  # a script is of the latest run, even where data came with this
        data = _data(desk, source)
        values = {name: _permitted(desk, name, value) for name, value in asked.items()}
        name, _ = choose_workflow(known_workflow(workflow), data, values | dict(desk.settings))
        flow = workflows().get(name)
        taken = flow.settings_model().model_fields if flow else {}
        is_inversion = workflow in (ANY_INVERSION, "full")
        values |= {
            n: v for n, v in desk.settings.items() if n in taken or n == "dim" * is_inversion
        }
        skipped = [step for step in desk.call.exclude_steps if flow and step in flow.skippable]
        told = [flow.title if flow else name, settings_text(asked)]
        planner = desk.model or "a tool call"
        call = replace(
            desk.call,
            output_dir=desk.call.output_dir or _output_folder(desk, output_dir),
            exclude_steps=[*skipped, *(exclude_steps or ())],
            request=desk.state.task.request,
            request_key=desk.state.task.key,
            understood=f"{'; '.join(filter(None, told))} (planned by {planner})",
        )
        result = submit(workflow, data, values, call)
        return ToolResult(bool(result), result, result.error)


def offered_workflows() -> dict[str, str]:
    """The names that a model asks for, each with what it does."""
    general = (
        "The inversion or model that suits the data, of any method. "
        "Its setting dim may be 1, 2 or 3. Likewise, qc checks data of any method."
    )
    flows = [flow for flow in workflows().values() if not (flow.name in ASKED_AS or flow.by_hand)]
    flows.sort(key=lambda flow: f"{flow.name}:")
    return {ANY_INVERSION: general} | {flow.name: flow.description for flow in flows}


def settings_help(flow: Workflow, *, variables: bool = True) -> list[str]:
    """A line for each setting: its name, the shape of its value, and its meaning."""
    lines = []
    for name, field in flow.settings_model().model_fields.items():
        is_choice = kind_of(field) == "choice"
        shape = str(field.annotation).partition("Literal")[2] if is_choice else ""
        shape = shape or _SHAPES.get(kind_of(field), "")
        shape += ", or a variable" * (variables and kind_of(field) == "table")
        lines.append(f"{name}{f' ({shape})' if shape else ''}: {help_of(field)}")
    return lines


def known_workflow(workflow: str) -> str:
    if workflow not in (names := [ANY_INVERSION, *workflows()]):
        raise SettingsError(f"There is no workflow {workflow!r}", suggest(workflow, names, 40))
    if workflow in workflows() and (command := workflows()[workflow].by_hand):
        raise GeonbError(f"Only a person starts {workflow}", f"They can run `{command}`")
    return workflow


def _data(desk: Desk, source: list[str] | str | None) -> Any:
    if not source:
        is_follow_up = desk.source is None and PREVIOUS in desk.state.run_dirs
        return desk.data(PREVIOUS) if is_follow_up else desk.source
    words = [source] if isinstance(source, str) else source
    found = [desk.data(word) for word in words]
    return found[0] if len(found) == 1 or words == [GIVEN] else found


def _permitted(desk: Desk, name: str, value: Any) -> Any:
    """The setting, with any path in it checked as the data's is. A model supplies no table."""
    field = declared_settings().get(name)
    kind = kind_of(field) if field else None
    if isinstance(value, dict) or (isinstance(value, list) and dict in map(type, value)):
        raise SettingsError(f"{name} cannot be typed in as a table", "Give a file or a variable")
    if isinstance(value, list):
        return [_permitted(desk, name, item) for item in value]
    if not isinstance(value, str) or kind not in ("table", "text"):
        return value
    if isinstance(held := desk.variables().get(value.removeprefix("$")), pd.DataFrame):
        return held
    if value and os.path.lexists(desk.root / value):
        return _placed(desk, value)
    return PATH_WORD.sub(lambda part: _placed(desk, part[0].rstrip()), value)


def _placed(desk: Desk, word: str) -> str:
    """A word that may be a path, checked, and made to hold from any working folder."""
    if not (re.search(r"[/\\~]|^\.\.", word) or os.path.lexists(desk.root / word)):
        return word
    path = desk.path(word)
    return shown_path(path) if path.exists() else word


def _output_folder(desk: Desk, word: str | None) -> str | None:
    if word and not desk.was_said(word.rstrip("/\\")):
        raise GeonbError(f"The person named no folder {word}", "Leave output_dir out")
    return word and str(desk.named_place(word))

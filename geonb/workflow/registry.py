"""The only way up: workflows and stored types, found by name through entry points."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from geonb.errors import GeonbError, suggest
from geonb.workflow.wording import Wording

if TYPE_CHECKING:
    from geonb.workflow.agent import DeclaredAgent
    from geonb.workflow.declaration import Settings


@dataclass(frozen=True)
class StepSpec:
    """A step of a named workflow."""

    name: str
    agent: str  # "module:Class"
    description: str
    # By input: "source", "*" or "step.key". "a.key|b.key" falls back on b when a is skipped.
    needs: Mapping[str, str] = field(default_factory=dict)
    required: bool = True  # whether its failure ends the run
    skippable: bool = False  # whether `exclude_steps` may leave it out
    without: tuple[str, ...] = ()  # settings of the workflow that this step is not given
    settles: tuple[str, ...] = ()  # earlier steps whose open points this one answers for
    account: str = ""  # "module:function" that gives its `Account` in a report

    def agent_class(self) -> type["DeclaredAgent"]:
        agent: type[DeclaredAgent] = resolve_name(self.agent)
        return agent


@dataclass(frozen=True)
class Workflow:
    """A named chain of steps, and the words with which people ask for it."""

    name: str
    title: str
    description: str
    steps: tuple[StepSpec, ...]
    wording: Wording | None = None
    # Work done inside a step that `exclude_steps` can name too, with the settings that drop it.
    switches: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    makes_data: bool = False  # whether another workflow that follows it works on its `sites`
    unspent: tuple[str, ...] = ()  # settings that those `sites` do not embody, so it takes them too
    needs_source: bool = True
    # Settings that an earlier result with a model supplies, each with its key in that result.
    from_model: Mapping[str, str] = field(default_factory=dict)
    listed: bool = True  # whether a person or a model can ask for it by name
    # Whether its products join other runs' in an output folder, where its audit does not go.
    joins_folder: bool = False
    # The command by which a person starts it, if no model, MCP client or job may.
    by_hand: str = ""

    @property
    def skippable(self) -> list[str]:
        """What `exclude_steps` may name."""
        return list(dict.fromkeys([*(s.name for s in self.steps if s.skippable), *self.switches]))

    @property
    def takes_result(self) -> bool:
        """Whether its source is an earlier result, and not data."""
        return "result" in self.steps[0].needs

    def settings_model(self) -> type["Settings"]:
        """The settings of all its agents, as one model."""
        return _joint_settings(tuple(step.agent_class().settings for step in self.steps))


@dataclass(frozen=True)
class Catalogue:
    """What a package offers, under the entry-point group `geonb.catalogues`."""

    workflows: tuple[Workflow, ...] = ()
    stored: Mapping[str, str] = field(default_factory=dict)  # name: "module:dataclass or plot"
    actions: Mapping[str, str] = field(default_factory=dict)  # name: "module:function"


@cache
def _joint_settings(models: tuple[type["Settings"], ...]) -> type["Settings"]:
    from pydantic import create_model

    from geonb.workflow.declaration import Settings

    members: dict[str, Any] = {
        name: (member.annotation, member)
        for model in models
        for name, member in model.model_fields.items()
    }
    return create_model("WorkflowSettings", __base__=Settings, **members)


@cache
def catalogues() -> tuple[Catalogue, ...]:
    return tuple(entry.load() for entry in entry_points(group="geonb.catalogues"))


def workflows() -> dict[str, Workflow]:
    """Those that can be asked for by name."""
    return {flow.name: flow for each in catalogues() for flow in each.workflows if flow.listed}


def get_workflow(name: str) -> Workflow:
    known = {flow.name: flow for each in catalogues() for flow in each.workflows}
    if name not in known:
        raise GeonbError(f"There is no workflow {name!r}", suggest(name, workflows()))
    return known[name]


def action(name: str) -> Any:
    """A function of a higher floor, which a result's methods call."""
    return resolve_name(next(each.actions[name] for each in catalogues() if name in each.actions))


def _stored() -> dict[str, str]:
    return {name: target for each in catalogues() for name, target in each.stored.items()}


def stored_name(thing: Any) -> str | None:
    """The name under which a dataclass or a plot function is stored, if it has one."""
    target = f"{getattr(thing, '__module__', '')}:{getattr(thing, '__qualname__', '')}"
    return next((name for name, known in _stored().items() if known == target), None)


def stored_thing(name: str) -> Any:
    """The reverse of `stored_name`. A file can name only what a catalogue lists."""
    if name not in _stored():
        raise GeonbError(
            f"The run holds a {name!r}, which no installed package knows",
            "Upgrade geonb, or install the package that made the run",
        )
    return resolve_name(_stored()[name])

"""A result's steps, each with its settings and the account that its workflow gives of it."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pkgutil import resolve_name

from pydantic.fields import FieldInfo

from geonb.display.words import heading
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Labelled, Source
from geonb.workflow.briefing import parts_of
from geonb.workflow.registry import StepSpec, catalogues
from geonb.workflow.result import PART, AgentResult
from geonb.workflow.steps import EXPLAIN

NOT_THE_WORK = ("report", "deliver", EXPLAIN)
_SENTENCE_END = re.compile(r"(?<=\.) (?=[A-Z])")
Accountant = Callable[[AgentResult, Json], Account]


@dataclass(frozen=True)
class Stage:
    name: str
    result: AgentResult
    account: Account
    is_declared: bool  # whether the account is the workflow's own, and so chooses its tables
    settings: Json  # those in force, as far as they are known
    fields: Mapping[str, FieldInfo]


def stages_of(result: AgentResult) -> list[Stage]:
    """The steps that left products. A lone agent's result is its one step."""
    steps = result.get("step_results") or {"": result}
    agents = {entry["name"]: entry["agent"] for entry in trace_of(result)} or {"": result.title}
    specs = {spec.name: spec for spec in result.plan.steps} if result.plan else _likely(agents)
    return [
        _stage(name, step, specs.get(name), result)
        for name, step in steps.items()
        if name not in NOT_THE_WORK and (step or step.halted)
    ]


def trace_of(result: AgentResult) -> list[Json]:
    return list(result["steps"]) if "step_results" in result else []


def surveys_of(result: AgentResult) -> list[AgentResult]:
    """A folder's surveys, each of which was a run of its own."""
    return [part for part in parts_of(result) if PART in part]


def variants_of(step: AgentResult) -> list[AgentResult]:
    """The settings that a step compared, or the surveys that it inverted each on its own."""
    return [] if "model" in step else [part for part in parts_of(step) if PART not in part]


def cited_in(stages: Iterable[Stage]) -> list[Source]:
    """The publications behind the methods, by author."""
    found = {source for stage in stages for source in stage.account.sources}
    return sorted(found, key=lambda source: source.citation.casefold())


def _likely(agents: Mapping[str, str]) -> dict[str, StepSpec]:
    """Without a plan, each agent is taken as in the workflow that shares most of them."""
    flows = [
        {spec.agent.rpartition(":")[2]: spec for spec in flow.steps}
        for each in catalogues()
        for flow in each.workflows
    ]
    flows.sort(key=lambda flow: len(flow.keys() & set(agents.values())))
    known = {agent: spec for flow in flows for agent, spec in flow.items()}
    return {name: known[agent] for name, agent in agents.items() if agent in known}


def settings_in_force(result: AgentResult, spec: StepSpec) -> Json:
    """Those of one step of a run, as approved, with the defaults."""
    settings = {key: each.default for key, each in spec.agent_class().settings.model_fields.items()}
    settings |= result.plan.settings_of(spec) if result.plan else {}
    for decision in result.decisions:
        settings |= decision["settings"] if decision["step"] == spec.name else {}
    return settings


def _stage(name: str, step: AgentResult, spec: StepSpec | None, whole: AgentResult) -> Stage:
    fields, settings = {}, {}
    if spec and whole.plan:
        fields = spec.agent_class().settings.model_fields
        settings = settings_in_force(whole, spec)
    if not (spec and spec.account):
        return Stage(name, step, Account(heading(name)), False, settings, fields)
    give: Accountant = resolve_name(spec.account)
    if not (variants := variants_of(step)):
        return Stage(name, step, give(step, settings), True, settings, fields)
    accounts = {each["label"]: give(each, settings) for each in variants}
    return Stage(name, step, _merged(accounts), True, settings, fields)


def _merged(accounts: dict[str, Account]) -> Account:
    """Of several settings or surveys: what they share is said once, and the rest by label."""

    def lines(texts: Mapping[str, str]) -> str:
        own = {label: _SENTENCE_END.split(text) for label, text in texts.items()}
        ends = zip(*map(reversed, own.values()), strict=False) if len(own) == len(accounts) else ()
        shared = [each[0] for each in takewhile(lambda each: len(set(each)) == 1, ends)][::-1]
        own = {label: each[: len(each) - len(shared)] for label, each in own.items()}
        told = [f"{label}: {' '.join(each)}" for label, each in own.items() if each]
        return "\n".join([*told, " ".join(shared)]).strip()

    def facts(of: Callable[[Account], Labelled]) -> Labelled:
        each = {label: dict(of(account)) for label, account in accounts.items()}
        names = dict.fromkeys(name for own in each.values() for name in own)
        return [(n, lines({k: own[n] for k, own in each.items() if n in own})) for n in names]

    def once(of: Callable[[Account], Iterable[str]]) -> list[str]:
        return list(dict.fromkeys(text for account in accounts.values() for text in of(account)))

    def paragraphs(of: Callable[[Account], Sequence[str]]) -> list[str]:
        return lines(
            {k: " ".join(of(each)) for k, each in accounts.items() if of(each)}
        ).splitlines()

    return replace(
        next(iter(accounts.values())),
        method=once(lambda account: account.method),
        values=facts(lambda account: account.values),
        sources=[source for account in accounts.values() for source in account.sources],
        outcome=paragraphs(lambda account: account.outcome),
        fit=paragraphs(lambda account: account.fit),
        measured=facts(lambda account: account.measured),
        unquantified=facts(lambda account: account.unquantified),
    )

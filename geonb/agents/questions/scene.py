"""Which result a question to a section is about."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from geonb.agents.choosing import ASKED_AS
from geonb.agents.questions.challenge_wording import CHALLENGES
from geonb.agents.questions.replying import run_in
from geonb.agents.replies import lineage, run_behind
from geonb.workflow.registry import workflows
from geonb.workflow.result import AgentResult

LATEST = "geonb_result"  # the variable in which a magic leaves its result


def inversion_behind(result: AgentResult | None) -> AgentResult | None:
    """For an answer to a question about a section, the run that made that section."""
    line = lineage(result) if result is not None else []
    return next((each for each in line if not _is_about_a_run(each)), result)


def _is_about_a_run(result: AgentResult) -> bool:
    flow = result.plan.declared if result.plan else None
    is_job = flow and ((flow.wording and not flow.wording.of_a_model) or flow.name in ASKED_AS)
    return bool(flow and flow.takes_result and not is_job)


def followed_by(workflow: str | None, after: AgentResult | None) -> AgentResult | None:
    """The run that a job follows up. What adds to a model keeps what was drawn on it before."""
    flow, inversion = workflows().get(workflow or ""), inversion_behind(after)
    if after is None or not (flow and flow.wording and flow.wording.of_a_model):
        return inversion
    return next((each for each in lineage(after) if {"model", "origin"} <= each.keys()), inversion)


def with_model(result: AgentResult | None) -> AgentResult | None:
    """The nearest in its lineage that holds a section to question, or else any model."""
    line = lineage(run) if (run := run_behind(result)) is not None else []
    line = [each for each in line if not (each.plan and each.plan.workflow in CHALLENGES)]
    solved = (each for each in line if "problem" in each)
    return next(solved, None) or next((r for r in line if {"model", "results"} & r.keys()), None)


@dataclass(frozen=True)
class Scene:
    """What a request comes with: the result that it follows, data beside it, and variables."""

    after: AgentResult | None
    source: Any
    variables: Mapping[str, Any]

    def named(self, word: str) -> AgentResult | None:
        value = self.variables.get(word.strip("${}"))
        if isinstance(value, AgentResult):
            return value
        return run_in(word) if "/" in word or "\\" in word or "-" in word else None

    @property
    def given(self) -> AgentResult | None:
        beside = self.source[0] if isinstance(self.source, list) and self.source else self.source
        if isinstance(beside, AgentResult):
            return beside
        return (None if beside is None else self.named(str(beside))) or self.after

    def sections(self) -> dict[str, AgentResult]:
        """The inversions that variables hold, oldest first, each under one name."""
        held = {
            name: value
            for name, value in list(self.variables.items())
            if isinstance(value, AgentResult) and not name.startswith("_") and value
            if "model" in value and value.state == "finished" and not _is_about_a_run(value)
        }
        by_run: dict[Any, str] = {}
        for name in sorted(held, key=lambda name: name == LATEST):
            by_run.setdefault(held[name].run_dir or id(held[name]), name)
        return {name: held[name] for name in by_run.values()}

    def unnamed(self) -> str | None:
        """The variable with the section meant, if none is named and none lies behind `given`."""
        given, solved = self.given, {n: r for n, r in self.sections().items() if "problem" in r}
        if with_model(given) is not None or (given is None and self.source is not None):
            return None
        if given is not None:  # such as a check of the same data, since the inversion
            plan = (run := run_behind(given)) and run.plan
            same = [
                n for n, r in solved.items() if plan and r.plan and r.plan.inputs == plan.inputs
            ]
            return same[-1] if same else None
        if (latest := with_model(last := self.named(LATEST))) is not None:
            if (run := run_behind(last)).plan and run.plan.workflow in CHALLENGES:
                return LATEST  # which "and at 700 to 800 m?" follows up
            return next((n for n, r in solved.items() if r.run_dir == latest.run_dir), LATEST)
        return next(iter(solved)) if len(solved) == 1 else None

    def subject(self, name: str | None) -> AgentResult | None:
        return self.named(name) if name else self.given

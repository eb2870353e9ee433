"""Which two runs a comparison is of, and the settings in which they differ."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic_core import to_jsonable_python

from geonb.agents.replies import lineage, run_behind
from geonb.agents.report import opened
from geonb.display.words import count, listing, setting_text
from geonb.errors import GeonbError, SettingsError
from geonb.files.documents import Json
from geonb.workflow.briefing import parts_of
from geonb.workflow.reporting.stages import settings_in_force
from geonb.workflow.result import AgentResult

COMPARE = "compare"
_TWO = "Give two results or run folders, as in geonb.compare(a, b)"
_NOT_TAKEN = "does not apply"


@dataclass(frozen=True, eq=False)
class Side:
    """One of the two. `result` is the `run` itself, or one of its `results`."""

    run: AgentResult
    result: AgentResult

    @property
    def name(self) -> str:
        first, label = lineage(self.run)[-1], self.result.get("label")
        data = f" of {first.plan.label}" if first.plan else ""
        return f"{self.run.title or 'A result'}{data}{f', {label}' * isinstance(label, str)}"

    def get(self, key: str) -> Any:
        """Its product, or else that of the run on which it builds."""
        held = (each for each in (self.result, *lineage(self.run)[1:]) if key in each)
        return next((each[key] for each in held), None)

    @property
    def settings(self) -> Json | None:
        """As approved, with the defaults. None if it is no run's."""
        runs = [(run, run.plan) for run in reversed(lineage(self.run)) if run.plan]
        if not runs:
            return None
        found: Json = {"workflow": ", then ".join(plan.workflow for _, plan in runs)}
        skipped = sorted({step for _, plan in runs for step in plan.exclude_steps} - {"report"})
        found["exclude_steps"] = listing(skipped) or "none"
        for run, plan in runs:
            for spec in plan.steps:
                found |= to_jsonable_python(settings_in_force(run, spec))
        # The label of one of several inversions names its value of each list.
        for said in str(self.result.get("label", "")).split(", "):
            name, _, value = said.partition(" ")
            if isinstance(values := found.get(name), list):
                found[name] = next((v for v in values if f"{v:.10g}" == value), values)
        return found


def as_folders(source: Any, settings: Mapping[str, Any]) -> tuple[Any, Json]:
    """The source and settings of the workflow, for results, their folders or their members."""
    given = list(source) if isinstance(source, list | tuple) else [source] * (source is not None)
    if len(given) not in (1, 2):
        raise SettingsError(f"A comparison cannot be of {count(len(given), 'run')}", _TWO)
    folders, members = [], []
    for each in map(run_behind, given):
        if isinstance(each, str | os.PathLike):
            folder, member = each, 0
        elif isinstance(each, AgentResult) and (place := each.member_of or each.run_dir):
            folder, member = place if isinstance(place, tuple) else (place, 0)
        elif isinstance(each, AgentResult) and not each:
            raise GeonbError(f"One of the two has failed. {each.summary}", "Mend that first")
        else:
            raise GeonbError("One of the two is no run's result", _TWO)
        folders.append(folder)
        members.append(member)
    return folders, ({"members": members} if any(members) else {}) | dict(settings)


def sides_of(source: Any, members: Sequence[float] | None) -> tuple[Side, Side]:
    runs = [opened(each) for each in (source if isinstance(source, list | tuple) else [source])]
    if len(runs) == 1 and not members and len(parts_of(runs[0])) == 2:
        members = (1, 2)
    if len(runs) != 2 and not (len(runs) == 1 and members):
        more = ", or say which two of one run's results with members" * bool(parts_of(runs[0]))
        raise GeonbError(f"A comparison cannot be of {count(len(runs), 'run')}", _TWO + more)
    if len(members := members or (0, 0)) != 2:
        raise SettingsError("members takes two numbers", "Give such as 1,2")
    return _side(runs[0], members[0], "A"), _side(runs[-1], members[1], "B")


def _side(run: AgentResult, member: float, letter: str) -> Side:
    parts = parts_of(run)
    if member not in range(len(parts) + 1):
        raise GeonbError(
            f"{letter} holds {count(len(parts), 'result')}, and none with the number {member:g}",
            "Count from 1, and give 0 for a run itself",
        )
    is_alone = len(parts) == 1 and "model" not in run  # as in a folder with one survey
    part = parts[max(int(member), 1) - 1] if member or is_alone else run
    if not part:
        raise GeonbError(f"{letter} has failed. {part.summary}", "Mend that first")
    if parts and "model" not in part:
        labels = [f"{n}: {each.get('label') or each.title}" for n, each in enumerate(parts, 1)]
        raise GeonbError(
            f"{letter} holds {len(parts)} results ({listing(labels, 12)})",
            'Give one, as in result["results"][0], or its number in members',
        )
    return Side(part if part.plan else run, part)


def differing_settings(a: Side, b: Side) -> pd.DataFrame | None:
    """Those that both take come first. None if either's are unknown."""
    if (ours := a.settings) is None or (theirs := b.settings) is None:
        return None
    rows = []
    for name in sorted(ours | theirs, key=lambda name: not (name in ours and name in theirs)):
        if name in ours and name in theirs and _plain(ours[name]) == _plain(theirs[name]):
            continue
        values = [each.get(name) for each in (ours, theirs)]
        unset = "none" if any(map(_is_table, values)) else "automatic"
        one, other = (
            _text(each[name], unset) if name in each else _NOT_TAKEN for each in (ours, theirs)
        )
        if {one, other} != {"automatic", _NOT_TAKEN} and {one, other} != {"none", _NOT_TAKEN}:
            rows.append((name, one, other + ", which differs" * (one == other)))
    return pd.DataFrame(rows, columns=["setting", "a", "b"], dtype=str)


def _plain(value: Any) -> Any:
    return None if value == [] else value


def _is_table(value: Any) -> bool:
    """No table is ever chosen automatically."""
    return isinstance(value, list) and any(isinstance(item, dict) for item in value)


def _text(value: Any, unset: str) -> str:
    if value is None:
        return unset
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return listing(value, 12) or "none"
    return setting_text(value)

"""From a recipe to the statements that carry it out."""

import keyword
import re
import textwrap
from dataclasses import dataclass
from typing import Any

from geonb._version import __version__
from geonb.agents.choosing import own_dimension
from geonb.agents.code.draft import Draft
from geonb.agents.code.literals import (
    WIDTH,
    Source,
    block,
    call,
    comment,
    literal,
    quoted,
    remarked,
)
from geonb.agents.code.recipe import Job, Recipe
from geonb.display.words import listing
from geonb.settings import AGENT_CONFIG
from geonb.workflow.products import file_stem
from geonb.workflow.registry import get_workflow

PRINTING = """print(result.summary)
for number in result.key_numbers:
    print(f"{number.label}: {number.value}", f"({number.note})" if number.note else "")
for warning in result.warnings:
    print("Warning:", warning)
print("Figures and tables are in", OUTPUT)"""
_MOST_CHARACTERS, _MOST_NUMBERS = 240, 8  # of what the original run gave
Argument = tuple[str, Any, str]


@dataclass(frozen=True)
class Part:
    """One job: a heading, its statements, and the name of its result."""

    heading: str
    code: str
    variable: str


def name_of(recipe: Recipe) -> str:
    """The stem of the script's file."""
    if not recipe.jobs:
        return f"chain_{file_stem(recipe.label)[:30]}"
    sources = (job.source for job in recipe.jobs if isinstance(job.source, list))
    paths = next(sources, [])
    data = paths[0].stem if len(paths) == 1 else paths[0].parent.name if paths else "job"
    return f"{file_stem(recipe.jobs[-1].workflow)}_{file_stem(data)[:30]}"


def introduction(recipe: Recipe, draft: Draft) -> list[str]:
    """The title, and what a reader should know first."""
    last = recipe.jobs[-1]
    titles = [get_workflow(job.workflow).title for job in recipe.jobs]
    names = [path.name for job in recipe.jobs[:1] if _on_disk(job) for path in job.source]
    title = ", then ".join(titles) + (f": {listing(names, 2)}" if names else "")
    origin = f"from the run {last.run}" if last.run else "for a job that has not been run"
    said = [f"{title}.", f"Written by geonb {__version__}, {origin}."]
    if requests := list(dict.fromkeys(job.request for job in recipe.jobs if job.request)):
        said.append(f"Asked for as: {'; then '.join(f'“{each}”' for each in requests)}")
    if not draft.layout.anchored:
        said.append("Its paths start from the working folder.")
    return said


def parts_of(recipe: Recipe, draft: Draft) -> list[Part]:
    """The jobs' statements. What they need at the top is added to `draft`."""
    jobs, names = recipe.jobs, _variables(recipe)
    sources = [_source(job, names, draft) for job in jobs]
    place = draft.layout.output or f"results/{draft.name}"
    output = draft.parameter("OUTPUT", draft.located(place, 0, 9))
    draft.imports |= {"import geonb", "from geonb.workflow import require_finished"}
    parts = []
    for index, (job, source, name) in enumerate(zip(jobs, sources, names, strict=True)):
        is_last = index == len(jobs) - 1
        folder = (
            output if is_last else draft.inside(output, f"{index + 1}_{file_stem(job.workflow)}")
        )
        arguments: list[Argument] = [("", job.workflow, ""), *source]
        arguments += _settings(job, draft, as_parameters=is_last and draft.is_notebook)
        arguments += [("exclude_steps", list(job.exclude_steps), "")] * bool(job.exclude_steps)
        arguments += [("output_dir", folder, "")]
        statements = [call(f"{name} = geonb.run", arguments), *_approval(job, name, draft)]
        if job.outcome:
            statements.append(f"\n{_outcome(job)}")
        statements.append(
            f"require_finished({name}{f', data={quoted(job.data)}' if job.data else ''})"
        )
        if index == 0 and AGENT_CONFIG.encoding:
            statements.insert(0, f"geonb.AGENT_CONFIG.encoding = {quoted(AGENT_CONFIG.encoding)}")
        parts.append(Part(get_workflow(job.workflow).title, "\n".join(statements), name))
    return parts


def _outcome(job: Job) -> str:
    first, *numbers = job.outcome.splitlines()
    said = textwrap.shorten(f"The original run {first}", _MOST_CHARACTERS, placeholder=" …")
    lines = [
        comment(line, width=WIDTH - 2).replace("# ", "#   ") for line in numbers[:_MOST_NUMBERS]
    ]
    return "\n".join([comment(said), *lines])


def _on_disk(job: Job) -> bool:
    return isinstance(job.source, list)


def _variables(recipe: Recipe) -> list[str]:
    stems = [re.sub(r"\W|^(?=\d)", "_", job.workflow, flags=re.ASCII) for job in recipe.jobs[:-1]]
    names = [
        f"{stem}_{place}" if stems.count(stem) > 1 or keyword.iskeyword(stem) else f"{stem}_result"
        for place, stem in enumerate(stems, 1)
    ]
    return [*names, "result"]


def _source(job: Job, names: list[str], draft: Draft) -> list[Argument]:
    if job.follows is not None and job.beside is not None:
        return [("", Source(f"[{names[job.follows]}, {names[job.beside]}]"), "")]
    if job.follows is not None:
        product = f"[{quoted(job.takes)}]" * bool(job.takes)
        return [("", Source(names[job.follows] + product), "")]
    if job.source is None:
        return []
    given = draft.files if _on_disk(job) else draft.in_memory
    return [("", given("DATA", job.source), "")]


def _settings(job: Job, draft: Draft, *, as_parameters: bool) -> list[Argument]:
    model = get_workflow(job.workflow).settings_model()
    arguments: list[Argument] = [("dim", dim, "")] if (dim := own_dimension(job.workflow)) else []
    for name, stored in job.settings.items():
        value, remark = draft.setting(model, name, stored, job.home)
        if as_parameters and not isinstance(value, Source):
            value, remark = draft.parameter(name, value, remark), ""
        arguments.append((name, value, remark))
    return arguments


def _approval(job: Job, name: str, draft: Draft) -> list[str]:
    flow = get_workflow(job.workflow)
    if not job.approvals:
        told = (
            "This script approves nothing. If the job needs approval, it stops below and shows "
            "what would be done, with the `geonb approve` command. Then run it again."
        )
        return [f"\n{comment(told)}"] * job.is_gated
    draft.imports.add("from geonb.workflow import repeat_approval")
    told = (
        "Running this repeats the approval named below, and is recorded so. Its seal fits only "
        "that job: with other data or settings, the script stops for you to decide."
    )
    statements = [f"\n{comment(told)}"]
    for approval in job.approvals:
        arguments: list[Argument] = [("", Source(name), ""), ("seal", approval["seal"], "")]
        arguments.append(("given", approval["given"], ""))
        changes = []
        for key, stored in approval["changes"].items():
            value, remark = draft.setting(flow.settings_model(), key, stored, job.home)
            changes.append(
                remarked(f"{quoted(key)}: {literal(value, 2, len(key) + 4)},", remark, 2)
            )
        if changes:
            arguments.append(("changes", Source(block("{}", changes, 1)), "Made at the gate:"))
        statements.append(call("repeat_approval", arguments))
    return statements

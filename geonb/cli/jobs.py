"""Commands that run workflows, and the list of workflows and runs."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import click

from geonb.cli.base import FAILED, NEEDS_REVIEW, WAITING, SettingsCommand, json_option, say
from geonb.display import words
from geonb.display.text import card_text
from geonb.files.documents import Json
from geonb.files.paths import shown_path

if TYPE_CHECKING:
    from geonb.agents.jobs import Call
    from geonb.workflow.result import AgentResult

_paths = click.argument("paths", metavar="PATH...", nargs=-1, required=True)
_EXIT_CODES = {"success": 0, "preview": 0, "needs_review": NEEDS_REVIEW, "question": NEEDS_REVIEW,
               "waiting": WAITING}  # fmt: skip
_RECENT_RUNS = 20


@click.command(cls=SettingsCommand, prefix="qc")
@_paths
@json_option
def qc(paths: tuple[str, ...], **given: Any) -> None:
    """Check a survey, and propose edits."""
    submit_given("qc", paths, given)


@click.command(cls=SettingsCommand, prefix="invert")
@_paths
@json_option
def invert(paths: tuple[str, ...], **given: Any) -> None:
    """Invert a survey, once it is approved."""
    submit_given("invert", paths, given)


@click.command(cls=SettingsCommand)
@click.argument("workflow")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@json_option
def run(workflow: str, paths: tuple[str, ...], **given: Any) -> None:
    """Run a named workflow."""
    submit_given(workflow, paths, given)


@click.command(cls=SettingsCommand)
@click.argument("text")
@click.option("--after", metavar="RUN_DIR", help="The run that this request follows up.")
@click.option("--model", metavar="PROVIDER/MODEL", help="A language model.")
@click.option("--offline", is_flag=True, help="Use no language model.")
@json_option
def ask(text: str, after: str | None, model: str | None, offline: bool, **given: Any) -> None:
    """Do what a request in plain English asks for."""
    from geonb.assistant.answering import answer
    from geonb.settings import AGENT_CONFIG
    from geonb.workflow.runs import open_run

    if model and offline:
        raise click.UsageError("--offline uses no model, but --model names one.")
    earlier = open_run(after) if after else None
    with AGENT_CONFIG.offline() if offline else nullcontext():
        _finish(lambda settings, call: answer(text, None, earlier, settings, call, model), given)


@click.command()
@click.argument("text")
@json_option
def preview(text: str, as_json: bool) -> None:
    """Show how a request is read, and run nothing."""
    from geonb.assistant.answering import ask

    _print(ask(text, dry_run=True), as_json)


@click.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the workflows, and the runs in this workspace."""
    from geonb.workflow.folders import workspace
    from geonb.workflow.registry import workflows
    from geonb.workflow.runs import list_runs

    flows = {name: flow.description for name, flow in sorted(workflows().items())}
    runs = [
        {"run_dir": shown_path(folder), "status": words.verdict(record), "saved": record["saved"]}
        for folder, record in list_runs(workspace())
    ]
    if as_json:
        click.echo(json.dumps({"workflows": flows, "runs": runs}, indent=1))
        return
    say("Workflows")
    for name, description in flows.items():
        chain = " → ".join(step.agent.rpartition(":")[2] for step in workflows()[name].steps)
        say(f"  {name:<10} {description}\n  {'':<10} {chain}")
    latest = f", the latest {_RECENT_RUNS}" if len(runs) > _RECENT_RUNS else ""
    say(f"{words.count(len(runs), 'run')} in {shown_path(workspace())}{latest}")
    for each in runs[-_RECENT_RUNS:]:
        say(f"  {each['saved'][:16].replace('T', ' ')}  {each['status']:<13} {each['run_dir']}")


def submit_given(workflow: str, paths: tuple[str, ...], given: Json) -> None:
    from geonb.agents.jobs import submit

    _finish(lambda settings, call: submit(workflow, list(paths) or None, settings, call), given)


def _finish(work: Callable[[Json, "Call"], "AgentResult"], given: Json) -> None:
    from geonb.agents.jobs import Call
    from geonb.workflow.options import given_settings
    from geonb.workflow.progress import terminal_progress
    from geonb.workflow.result import Stopped

    as_json = given.pop("as_json")
    flags = {name: given.pop(name) for name in ("approve", "dry_run", "output_dir")}
    flags["exclude_steps"] = given.pop("exclude_steps") or ()
    try:
        with terminal_progress() as observer:
            call = Call(**flags, surface="command line", observer=observer)
            result = work(given_settings(given), call)
    except Stopped as stop:
        result = stop.result
    _print(result, as_json)


def _print(result: "AgentResult", as_json: bool) -> None:
    record = result.to_record()
    if as_json or not (listing := record["listing"]):
        click.echo(json.dumps(record, indent=1) if as_json else card_text(record))
    else:  # standard output holds the file alone, so that it can be redirected
        click.echo(card_text(record | {"listing": listing | {"text": ""}}), err=True)
        if not (result.plan and result.plan.output_dir) and listing["file"].endswith(".py"):
            click.echo(listing["text"].encode(), nl=False)
    if as_json and result.pending:
        say(f"To go ahead: {result.pending.command}", err=True)
    raise SystemExit(_EXIT_CODES.get(words.verdict(record), FAILED))


COMMANDS = (qc, invert, run, ask, preview, list_)

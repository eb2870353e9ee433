"""The commands of the model zoo."""

import json
import textwrap
from functools import cached_property
from typing import TYPE_CHECKING, Any

import click

from geonb.cli.base import FAILED, NEEDS_REVIEW, SettingsCommand, json_option, say
from geonb.cli.jobs import submit_given
from geonb.display import words
from geonb.files.documents import Json

if TYPE_CHECKING:
    from pydantic.fields import FieldInfo

    from geonb.workflow.result import AgentResult

_WIDTH = 100


class _TrainCommand(SettingsCommand):
    @cached_property
    def fields(self) -> dict[str, "FieldInfo"]:
        from geonb.agents.zoo.recipes import NAME, TrainSettings
        from geonb.workflow import options

        fields = {name: field for name, field in TrainSettings.model_fields.items() if name != NAME}
        self.params += [*options.setting_options(fields), *options.job_options()]
        return fields


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def zoo(context: click.Context, as_json: bool) -> None:
    """List the trained networks, or train and add your own."""
    if context.invoked_subcommand is None:
        context.invoke(list_, as_json=as_json)
    elif as_json:
        raise click.UsageError(f"Put --json after {context.invoked_subcommand}.")


@zoo.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the models: those that come with geonb, then yours."""
    result = _done("list")
    rows = [["name", "kind", "origin", "band", "RMS", "90% hold"]]
    for row in result["zoo"].to_dict("records"):
        rms, held = (row[name] or 0 for name in ("median_rms", "coverage"))
        texts = [f"{rms:.2f}" if rms > 0 else "", words.percent(held) if held > 0 else ""]
        rows.append([row["name"], row["kind"], row["origin"], row["band"], *texts])
    note = (
        "RMS is the median misfit, and 90% hold the share of true values within the intervals, on "
        "unseen earths of each model's own prior. `geonb zoo show NAME` gives a model's card."
    )
    _finish(result, as_json, [*_aligned(rows), "", textwrap.fill(note, _WIDTH)])


@zoo.command()
@click.argument("name")
@json_option
def show(name: str, as_json: bool) -> None:
    """Show a model's card."""
    result = _done("show", name=name)
    lines = _aligned(result["model_card"].to_numpy().tolist())
    for test, measures in result["details"][0]["errors"].items():
        told = [[f"  {words.heading(key)}", f"{value:g}"] for key, value in measures.items()]
        lines += ["", f"On unseen data ({test}):", *_aligned(told)]
    _finish(result, as_json, [*lines, ""])


@zoo.command()
@click.argument("name", required=False)
@json_option
def verify(name: str | None, as_json: bool) -> None:
    """Check the weights of one model, or of all, against their cards' hashes."""
    result = _done("verify", name=name)
    rows = [[r["name"], "ok" if r["whole"] else "FAILED", r["sha256"]] for r in result["details"]]
    _finish(result, as_json, _aligned(rows))


@zoo.command(cls=_TrainCommand)
@click.argument("name")
@json_option
def train(name: str, **given: Any) -> None:
    """Train a network, once it is approved. The same command resumes an interrupted training."""
    from geonb.agents.zoo.recipes import NAME

    submit_given("train", (), given | {NAME: name})


@zoo.command()
@click.argument("path")
@click.option("--name", help="Another name for it.")
@click.option("--overwrite", is_flag=True, help="Replace your model of that name.")
@json_option
def register(path: str, name: str | None, overwrite: bool, as_json: bool) -> None:
    """Add a model from its card NAME.json, with NAME.npz beside it."""
    _finish(_done("register", path=path, name=name, overwrite=overwrite), as_json, [])


@zoo.command()
@click.argument("name")
@click.option("--yes", is_flag=True, help="Do not ask.")
@json_option
def remove(name: str, yes: bool, as_json: bool) -> None:
    """Delete one of your own models."""
    from geonb.agents.zoo.agent import removable

    removable(name)
    if not yes:
        click.confirm(
            f"Delete {name}? Runs that used it cannot then be repeated", abort=True, err=True
        )
    _finish(_done("remove", name=name), as_json, [])


def _done(action: str, **inputs: Any) -> "AgentResult":
    from geonb.agents.zoo.agent import ModelZooAgent

    result = ModelZooAgent().execute({"action": action} | inputs)
    if result.exception:
        raise result.exception
    return result


def _finish(result: "AgentResult", as_json: bool, lines: list[str]) -> None:
    if as_json:
        record: Json = result.to_record() | {"details": result.get("details", [])}
        click.echo(json.dumps(record, indent=1))
    else:
        say("\n".join([result.summary, *[""] * bool(lines), *lines]))
        for warning in result.warnings:
            say(f"! {warning}")
    raise SystemExit({"success": 0, "needs_review": NEEDS_REVIEW}.get(result.status, FAILED))


def _aligned(rows: list[list[str]]) -> list[str]:
    """A card's text is another person's, so it keeps to its own line."""
    rows = [[" ".join(cell.split("\n")) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]

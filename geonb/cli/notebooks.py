"""Commands that run or open notebooks."""

import contextlib
import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from geonb.cli.base import FAILED, WAITING, json_option, say
from geonb.cli.report import format_option
from geonb.errors import GeonbError
from geonb.files.paths import shown_path
from geonb.lazy import defer_iri_parsers

_TUTORIALS = ("mt_1d", "mt_2d", "neural", "ert", "refraction", "boreholes", "site")


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="geonb_demo")
@click.option("--tutorial", type=click.Choice(_TUTORIALS), default=_TUTORIALS[0], help="Which one.")
def demo(folder: Path, tutorial: str) -> None:
    """Run a tutorial on a synthetic survey, and print the path of its report.

    Running this approves the tutorial's inversion or model in advance, in FOLDER alone.
    """
    defer_iri_parsers()
    from geonb import examples
    from geonb.notebook.execution import execute, read_notebook, save_page
    from geonb.workflow.folders import workspace

    notebook = examples.tutorial(tutorial, folder).absolute()
    say(f"Running {folder / notebook.name} on a synthetic survey, approved in advance.", err=True)
    with contextlib.chdir(folder):
        _approve_tutorial(tutorial)
        report = workspace() / f"{tutorial}.html"
    ran, problem = execute(read_notebook(notebook), notebook, notebook.parent, {})
    if problem:
        raise GeonbError(f"The tutorial failed. {problem}", "Try it in a new folder")
    save_page(ran, report, title="geonb tutorial", folder=notebook.parent)
    say(f"To check its numbers: geonb replay {folder / notebook.name}\nIts report:", err=True)
    say(str(report))


def _approve_tutorial(name: str) -> None:
    from geonb import AgentResult, examples, invert, run

    def whole_site() -> list[AgentResult]:
        folder = examples.site()
        seismic = invert(folder / "refraction", interface_velocity=1400)
        if seismic.pending:  # its interface is a setting of the next inversion
            seismic.pending.record_approval({}, "geonb demo", in_advance=True)
            seismic = invert(folder / "refraction", interface_velocity=1400)
        line = folder / "ert"
        return [invert(line), invert(line, interfaces=seismic), invert(folder / "boreholes")]

    gated: dict[str, Callable[[], list[AgentResult]]] = {
        "mt_1d": lambda: [invert(examples.mt_profile(), dim=1)],
        "mt_2d": lambda: [invert(examples.mt_section(), dim=2)],
        "neural": lambda: [run("ensemble", examples.mt_profile(stations=8))],
        "ert": lambda: [invert(min(examples.ert_series().glob("hillside_*.ohm")))],
        "refraction": lambda: [invert(examples.refraction_line(), interface_velocity=1200)],
        "boreholes": lambda: [invert(examples.borehole_site())],
        "site": whole_site,
    }
    for result in gated[name]():
        if result.pending:
            result.pending.record_approval({}, "geonb demo", in_advance=True)


@click.command(context_settings={"ignore_unknown_options": True})
@click.option("--tutorial", is_flag=True, help="Copy the tutorial here, and open it.")
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def lab(tutorial: bool, arguments: tuple[str, ...]) -> None:
    """Start JupyterLab. Other arguments go to it."""
    defer_iri_parsers()
    from jupyterlab.labapp import LabApp

    from geonb import examples

    opened = [str(examples.tutorial())] if tutorial else []
    LabApp.launch_instance([*opened, *arguments])


@click.command("replay")
@click.argument("notebook", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--report", type=click.Path(path_type=Path), help="A new file for the HTML report.")
@click.option("--tolerance", type=click.FloatRange(0, 1), help="Relative. Default: 0.0001.")
@click.option("--update", is_flag=True, help="Keep the old revision, and write a new one.")
@click.option("--note", default="", help="With --update: why, for the table of revisions.")
@format_option
@json_option
def replay_(
    notebook: Path,
    report: Path | None,
    tolerance: float | None,
    update: bool,
    note: str,
    formats: tuple[str, ...],
    as_json: bool,
) -> None:
    """Run a notebook afresh, and compare its numbers with the saved ones."""
    defer_iri_parsers()
    from geonb.notebook.replay import replay
    from geonb.workflow.numbers import RELATIVE_TOLERANCE

    if report and report.exists():
        raise click.UsageError(f"{report} exists. Remove it, or choose another name.")
    tolerance = RELATIVE_TOLERANCE if tolerance is None else tolerance
    if report if update else note or formats:
        raise click.UsageError("--note and --format go with --update, and --report without it.")
    if update:
        raise SystemExit(_update(notebook, tolerance, note, formats, as_json))
    found = replay(notebook, report=report, tolerance=tolerance)
    if as_json:
        told = {"outcome": found.outcome[1], "summary": found.summary}
        click.echo(json.dumps(told | asdict(found), indent=1, default=str))
    else:
        lines = [f"{found.outcome[1]}. {found.summary}", *found.problems, *found.notes]
        say("\n".join([*lines, found.tolerances, str(found.report.absolute())]))
    raise SystemExit(WAITING if found.waiting else FAILED if found.problems else 0)


def _update(
    notebook: Path, tolerance: float, note: str, formats: tuple[str, ...], as_json: bool
) -> int:
    from geonb.notebook.revisions.updating import update

    suffixes = [f".{each}" for each in dict.fromkeys(formats)]
    done = update(notebook, tolerance=tolerance, note=note, formats=suffixes)
    found, revision = done.replay, done.revision
    if revision is None:
        outcome, summary = found.outcome[1], "Nothing was changed."
    elif done.is_new:
        outcome, summary = "Updated", f"Wrote revision {revision.number}."
    else:
        outcome, summary = "Up to date", f"Nothing has changed since revision {revision.number}."
    changes = revision.content["changes"] if revision and done.is_new else {}
    files = (
        [revision.folder / f"report{s}" for s in revision.content["formats"]] if revision else []
    )
    told: dict[str, Any] = {
        "outcome": outcome,
        "summary": summary,
        "revision": revision and revision.number,
        "changes": changes,
        "problems": [*found.waiting, *found.errors],
        "notes": [note for note in found.notes if "skipped" in note] + done.notes,
        "kept": done.kept and shown_path(done.kept.folder),
        "reports": [shown_path(path) for path in files],
    }
    if as_json:
        click.echo(json.dumps(told, indent=1))
    else:
        lines = [f"{outcome}. {summary}", *told["problems"]]
        for kind, sentences in changes.items():
            lines += [f"{kind.capitalize()}:"] * bool(sentences) + [f"  {s}" for s in sentences]
        lines += [f"Revision {done.kept.number} is kept in {told['kept']}."] if done.kept else []
        say("\n".join([*lines, *told["notes"], *told["reports"]]))
    return WAITING if found.waiting else FAILED if found.errors else 0


COMMANDS = (demo, lab, replay_)

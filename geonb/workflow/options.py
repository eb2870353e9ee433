"""Settings as options of a magic or a command, and back."""

import itertools
import re
from collections.abc import Iterable, Sequence
from copy import copy
from pathlib import Path
from typing import Any, Literal, cast, get_args, get_origin

import click
import pandas as pd
from pydantic.fields import FieldInfo

from geonb.files.atomic import write_text
from geonb.files.digests import digest_json, named_files
from geonb.files.documents import Json
from geonb.files.paths import shown_path
from geonb.files.tables import csv_text
from geonb.workflow.declaration import SPELLINGS, trait
from geonb.workflow.registry import workflows

Kind = Literal["choice", "range", "names", "table", "text", "number", "series"]
_ANSWERS = ("true", "false", "yes", "no", "on", "off", "0", "1")


def kind_of(field: FieldInfo) -> Kind:
    annotation = field.annotation
    if get_origin(annotation) is Literal:
        return "choice"
    if get_origin(annotation) is tuple:
        return "names"
    if str in get_args(annotation):
        return "text"
    if tuple[float, ...] in get_args(annotation):
        return "series"
    members = [get_origin(member) for member in get_args(annotation)]
    return "range" if tuple in members else "table" if list in members else "number"


def declared_settings(prefix: str | tuple[str, ...] = "") -> dict[str, FieldInfo]:
    """The settings of every workflow whose name starts with `prefix`, or one of several."""
    fields: dict[str, FieldInfo] = {}
    for flow in (flow for name, flow in workflows().items() if name.startswith(prefix)):
        for name, field in flow.settings_model().model_fields.items():
            if name == "dim":  # every command has DIM_OPTION
                continue
            fields[name] = _either(fields.get(name, field), field)
    return fields


def _either(one: FieldInfo, other: FieldInfo) -> FieldInfo:
    """Where workflows differ in their choices, an option offers all, and no one's default."""
    first, second = get_args(one.annotation), get_args(other.annotation)
    field = copy(other if len(second) >= len(first) else one)
    choices = tuple(dict.fromkeys(first + second))
    if kind_of(one) == kind_of(other) == "choice" and len(choices) > max(len(first), len(second)):
        field.annotation = cast(Any, Literal)[choices]
        field.description = f"{one.description} {other.description}"
    if general := next((each for each in (other, one) if trait(each, "for_all")), None):
        unit = trait(one, "unit") if trait(one, "unit") == trait(other, "unit") else ""
        field.description = general.description
        field.json_schema_extra = {"unit": unit, "solver": trait(field, "solver"), "for_all": True}
    if one.default != other.default:
        field.default = None
    return field


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def help_of(field: FieldInfo) -> str:
    unit = f" In {trait(field, 'unit')}." if trait(field, "unit") else ""
    default = f" Default: {field.default}." if field.default not in (None, ()) else ""
    return f"{field.description}{unit}{default}"


def setting_options(fields: dict[str, FieldInfo]) -> list[click.Parameter]:
    """One option per setting. Values stay text here, and the settings model judges them."""
    shapes = {"range": "MIN MAX", "names": "A,B,…", "table": "CSV", "series": "N[,N…]"}
    return [
        click.Option(
            [flag(name), *(flag(other) for other, same in SPELLINGS.items() if same == name)],
            metavar="|".join(get_args(field.annotation))
            if (kind := kind_of(field)) == "choice"
            else "[true|false]"
            if field.annotation is bool
            else shapes.get(kind, kind.upper()),
            multiple=kind_of(field) == "names",
            help=help_of(field),
        )
        for name, field in fields.items()
    ]


def job_options() -> list[click.Parameter]:
    """The options that every workflow takes."""
    return [
        click.Option(["--output-dir"], metavar="DIR", help="Also copy the products here."),
        click.Option(["--dry-run"], is_flag=True, help="Show the steps, and run nothing."),
        click.Option(
            ["--approve"], is_flag=True, help="Approve the inversion or training in advance."
        ),
        click.Option(["--exclude-steps"], metavar="A,B", help="Skip these steps: qc, report."),
    ]


DIM_OPTION = click.Option(["--dim"], metavar="1|2|3", help="Dimension of the model.")


def normalise(words: Sequence[str], fields: dict[str, FieldInfo]) -> list[str]:
    """Accept `--error_floor` and a bare switch too, and join a range's ends into one word."""
    ranges = {flag(name) for name, field in fields.items() if kind_of(field) == "range"}
    series = {flag(name) for name, field in fields.items() if kind_of(field) == "series"}
    switches = {flag(name) for name, field in fields.items() if field.annotation is bool}
    joined: list[str] = []
    for word, after in itertools.zip_longest(words, words[1:], fillvalue=""):
        lone_end = (
            len(joined) > 1 and joined[-2] in ranges and not re.search(r"[,:\s].", joined[-1])
        )
        in_series = len(joined) > 1 and joined[-2] in series and joined[-1].endswith(",")
        if (lone_end or in_series) and not word.startswith("--"):
            joined[-1] = f"{joined[-1].rstrip(',')} {word}"
        elif word.startswith("--"):
            name, equals, value = word.partition("=")
            joined += [name.replace("_", "-"), *([value] if equals else [])]
            joined += ["true"] * (joined[-1] in switches and after.lower() not in _ANSWERS)
        else:
            joined.append(word)
    return joined


def given_settings(values: Json) -> Json:
    """The options that were given, with a repeated one as a list."""
    given = {name: value for name, value in values.items() if value not in (None, ())}
    return {n: ",".join(value) if isinstance(value, tuple) else value for n, value in given.items()}


def typed(value: Any, field: FieldInfo, workspace: Path) -> str:
    """A setting's value as a person would type it. A table is first written to a file."""
    if value is None or isinstance(value, str):
        return value or ""
    match kind_of(field):
        case "range":
            return " ".join("none" if end is None else _exact(end) for end in value)
        case "names":
            return ",".join(value)
        case "series" if isinstance(value, list | tuple):
            return ",".join(map(_exact, value))
        case "table" if paths := named_files(value):
            return ",".join(map(shown_path, paths))
        case "table":
            return shown_path(_table_file(value, workspace / "edits"))
    return _exact(value)


def _table_file(rows: list[Json], folder: Path) -> Path:
    """A file that holds just these rows. One that a person has since changed is passed over."""
    text = csv_text(pd.DataFrame(rows, columns=None if rows else ["action", "station", "origin"]))
    paths = (folder / f"{digest_json(rows)[:8]}-{number}.csv" for number in itertools.count(1))
    path = next(p for p in paths if not p.exists() or p.read_bytes() == text.encode())
    write_text(path, text)
    return path


def _exact(number: float) -> str:
    return repr(number).removesuffix(".0")


def as_options(settings: Json, fields: dict[str, FieldInfo], workspace: Path) -> Iterable[str]:
    for name, value in settings.items():
        if name in fields and (text := typed(value, fields[name], workspace)):
            yield f"{flag(name)} {text if kind_of(fields[name]) == 'range' else quoted(text)}"


def quoted(word: str) -> str:
    """`word` as one word of a magic's line."""
    if re.fullmatch(r"[\w@%+:,./\\$-]+", word):
        return word
    return '"' + word.replace('"', '"\'"\'"') + '"'

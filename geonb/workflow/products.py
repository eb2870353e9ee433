"""A result's tables, figures and models as files."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from geonb.display.project_style import project_style
from geonb.display.words import listing
from geonb.errors import EmptyExportError, GeonbError
from geonb.files.atomic import write_bytes, write_text
from geonb.files.paths import absolute
from geonb.files.tables import write_csv
from geonb.workflow.figures import draw_figures
from geonb.workflow.result import AgentResult


@dataclass(repr=False)
class Report:
    """The report on a result. `html` is a page that needs no network and no other file."""

    html: str
    formats: tuple[str, ...] = ()  # those that its run writes too, such as "pdf"
    style: str = ""  # the key of the project's style when `html` was written
    about: AgentResult | None = field(default=None, init=False, compare=False)

    def save(self, path: Path | str) -> list[Path]:
        """Write it as .html, .md, .pdf or .docx, in the project's style as it is now.

        Returns its path, and those of the pictures of a Markdown file. Nothing is computed again.
        """
        from geonb.display.report.saving import format_of, save_document
        from geonb.workflow.reporting import document_of

        path = absolute(path)
        if format_of(path) == ".html" and self.style == project_style().report_key:
            write_text(path, self.html)
            return [path]
        return save_document(document_of(self._subject()), path)

    def replay_numbers(self) -> None:
        """It has no numbers of its own for a replay to compare."""

    def _subject(self) -> AgentResult:
        from geonb.workflow.runs import open_run

        plan = self.about.plan if self.about is not None else None
        is_second_hand = plan is not None and plan.workflow == "report"
        if plan and is_second_hand and plan.on_disk and plan.source[0].is_dir():
            return open_run(plan.source[0])
        if self.about is None or is_second_hand:
            raise GeonbError(
                "The run that this report is about has moved, or was never stored",
                "Open that run with geonb.open_run, and save its own report",
            )
        return self.about

    def __repr__(self) -> str:
        return "<Report: save it as .html, .md, .pdf or .docx>"


@dataclass(frozen=True, repr=False)
class FileSet:
    """Text files that belong together, by name. A name may hold folders, with "/" between."""

    files: dict[str, str]
    loose: bool = False  # whether they lie in the output folder itself, and not in a subfolder

    def __post_init__(self) -> None:
        for name in self.files:
            if re.search(r"[\\:\x00-\x1f]", name) or {"", ".", ".."} & set(name.split("/")):
                raise GeonbError(f"{name!r} cannot name a file", "Give a name inside the folder")
        if len({name.casefold() for name in self.files}) < len(self.files):
            raise GeonbError("Two file names differ only in letter case", "Rename one")

    def save(self, folder: Path | str) -> dict[str, Path]:
        """Write the files under `folder`, replacing any of the same name. Returns their paths."""
        paths = {name: Path(folder) / name for name in self.files}
        for name, path in paths.items():
            write_text(path, self.files[name])
        return paths

    def __repr__(self) -> str:
        return f"<FileSet: {listing(list(self.files)) or 'empty'}>"


def file_stem(name: str) -> str:
    """`name` made safe for a file on every platform."""
    return re.sub(r"[^\w-]+", "_", name).strip("_")[:60] or "unnamed"


def publish_values(values: Mapping[str, Any], folder: Path) -> dict[str, Path]:
    """Write each DataFrame, FileSet, Report and value with `file_names` under `folder`."""
    files = {}
    for key, value in values.items():
        if isinstance(value, pd.DataFrame):
            name = f"tables/{file_stem(key)}.csv"
            files[name] = folder / name
            write_csv(value, files[name])
        if isinstance(value, FileSet):
            prefix = "" if value.loose else f"{file_stem(key)}/"
            files |= {prefix + name: path for name, path in value.save(folder / prefix).items()}
        for suffix in dict.fromkeys(["html", *value.formats]) if isinstance(value, Report) else ():
            written = value.save(folder / f"{file_stem(key)}.{suffix}")
            files |= {path.relative_to(absolute(folder)).as_posix(): path for path in written}
        for name in getattr(type(value), "file_names", ()):
            name = file_stem(key) + Path(name).suffix
            with suppress(EmptyExportError):  # the result says so, and its other files stand
                value.save(folder / name)
                files[name] = folder / name
    return files


def publish(result: AgentResult, folder: Path) -> dict[str, Path]:
    """Write the result's products under `folder`, and return their paths by name."""
    files = publish_values(result.data, folder)
    draw_figures(result.figures.values())
    for key, figure in result.figures.items():
        files[figure_file(key)] = folder / figure_file(key)
        write_bytes(folder / figure_file(key), figure.png())
    return files


def figure_file(key: str) -> str:
    return f"figures/{file_stem(key)}.png"


def table_file(key: str, files: Collection[str]) -> str | None:
    """Which of a result's `files` holds its table `key`."""
    places = (f"{folder}{file_stem(key)}.csv" for folder in ("proposal/", "tables/", ""))
    return next((place for place in places if place in files), None)


def name_paths(result: AgentResult) -> None:
    """Give the result its `report_path` or `script_path`, and tell its parts whose they are."""
    if isinstance(report := result.get("report"), Report) and report.about is None:
        report.about = result
    parts = result.get("results")
    for place, part in enumerate(parts if isinstance(parts, list) else (), 1):
        if isinstance(part, AgentResult) and result.run_dir and not part.run_dir:
            part.member_of = result.run_dir, place
    if "report.html" in result.files:
        result["report_path"] = result.files["report.html"]
    if isinstance(listing := result.get("listing"), dict) and listing.get("file") in result.files:
        name, folder = listing["file"], result.plan and result.plan.output_dir
        result.data.setdefault("script_path", folder / name if folder else result.files[name])

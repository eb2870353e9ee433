"""A result's tables, figures and models as files, and their delivery to a user's folder."""

import re
import shutil
import tempfile
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import pandas as pd

from geonb.errors import GeonbError
from geonb.files.atomic import replacing, write_bytes, write_text
from geonb.files.digests import digest_file
from geonb.files.documents import read_document, write_document
from geonb.files.tables import write_csv
from geonb.settings import AGENT_CONFIG
from geonb.workflow.figures import ResultFigure
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult, Notice

MANIFEST = ".geonb-delivered.json"
_FIGURES_WORTH_PROCESSES = 10


@dataclass(frozen=True, repr=False)
class Report:
    """A page that needs no network and no other file."""

    html: str
    file_names: ClassVar[tuple[str, ...]] = ("report.html",)

    def save(self, path: Path | str) -> None:
        write_text(Path(path), self.html)


def file_stem(name: str) -> str:
    """`name` made safe for a file on every platform."""
    return re.sub(r"[^\w-]+", "_", name).strip("_")[:60] or "unnamed"


def publish_values(values: Mapping[str, Any], folder: Path) -> dict[str, Path]:
    """Write each DataFrame, and each value that declares `file_names`, under `folder`."""
    files = {}
    for key, value in values.items():
        if isinstance(value, pd.DataFrame):
            name = f"tables/{file_stem(key)}.csv"
            files[name] = folder / name
            write_csv(value, files[name])
        for name in getattr(type(value), "file_names", ()):
            name = file_stem(key) + Path(name).suffix
            files[name] = folder / name
            value.save(files[name])
    return files


def publish(result: AgentResult, folder: Path) -> dict[str, Path]:
    """Write the result's products under `folder`, and return their paths by name."""
    from geonb.compute.local import local_executor, map_tasks

    files = publish_values(result.data, folder)
    figures = [figure for figure in result.figures.values() if figure.rendered is None]
    many = len(figures) >= _FIGURES_WORTH_PROCESSES and AGENT_CONFIG.workers != 1
    if figures:
        report_progress("Drawing figures", 0.0)
    images = map_tasks(
        ResultFigure.png,
        figures,
        executor=local_executor(AGENT_CONFIG.workers) if many else None,
        progress=lambda done, total: report_progress(
            f"Drew figure {done} of {total}", done / total
        ),
    )
    for figure, image in zip(figures, images, strict=True):
        figure.rendered = image
    for key, figure in result.figures.items():
        files[figure_file(key)] = folder / figure_file(key)
        write_bytes(folder / figure_file(key), figure.png())
    return files


def figure_file(key: str) -> str:
    return f"figures/{file_stem(key)}.png"


def users_files(files: Mapping[str, Path], folder: Path) -> dict[str, str]:
    """The files in `folder` that delivery would replace and geonb did not write as they are."""
    if folder.exists() and not folder.is_dir():
        raise GeonbError(f"{folder} is a file, not a folder", "Choose another output folder")
    ours = _delivered(folder)
    present = {name: digest_file(folder / name) for name in files if (folder / name).is_file()}
    return {
        name: digest
        for name, digest in present.items()
        if digest not in (ours.get(name), digest_file(files[name]))
    }


def deliver(files: Mapping[str, Path], folder: Path, keep: Collection[str] = ()) -> dict[str, Path]:
    """Copy `files` into `folder`, except those named in `keep`."""
    ours, delivered = _delivered(folder), {}
    try:
        for name in files.keys() - set(keep):
            with replacing(folder / name) as scratch:
                shutil.copyfile(files[name], scratch)
            ours[name], delivered[name] = digest_file(folder / name), folder / name
    finally:
        if delivered:
            write_document(folder / MANIFEST, "delivery", {"files": ours})
    return dict(sorted(delivered.items()))


def deliver_result(result: AgentResult, folder: Path) -> None:
    """Write the products of an agent that was called directly, leaving users' files alone."""
    with tempfile.TemporaryDirectory() as scratch:
        files = publish(result, Path(scratch))
        theirs = users_files(files, folder)
        result.files |= deliver(files, folder.absolute(), keep=theirs)
    if theirs:
        result.status = "needs_review" if result else "failed"
        result.warnings.append(
            Notice(
                f"{', '.join(theirs)} in {folder} came from elsewhere, and was not overwritten",
                "Move it away, or choose another output_dir",
            )
        )
    name_paths(result)


def name_paths(result: AgentResult) -> None:
    """Give the result a `report_path`, if it has a report."""
    if "report.html" in result.files:
        result["report_path"] = result.files["report.html"]


def _delivered(folder: Path) -> dict[str, str]:
    path = folder / MANIFEST
    return dict(read_document(path, "delivery")["files"]) if path.exists() else {}

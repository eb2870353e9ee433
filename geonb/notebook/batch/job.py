"""One survey's notebook as a job. The batch's folder is a project of its own, with the data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import nbformat

from geonb.agents.travelling import files_held, files_read, networks_named
from geonb.dispatch.job import BaseJob, ComputeRequirements, Files
from geonb.dispatch.landing import SET_ASIDE
from geonb.display.project_style import STYLE_FILE, style_files
from geonb.errors import GeonbError
from geonb.files.digests import digest_json
from geonb.files.documents import Json
from geonb.files.listing import not_found
from geonb.files.paths import absolute, relative, shown_path
from geonb.notebook.batch.surveys import Survey, names_file
from geonb.notebook.batch.templates import Template
from geonb.notebook.batch.worker import FORMATS, OUTPUTS, REPORTS, THUMBNAILS
from geonb.workflow.folders import WORKSPACE, workspace
from geonb.workflow.products import file_stem

INDEX, TABLE = "index.html", "batch.csv"
_ELSEWHERE = "elsewhere"
_RESERVED = {REPORTS, THUMBNAILS, OUTPUTS, INDEX, TABLE, WORKSPACE, SET_ASIDE, _ELSEWHERE}
_TEMPLATE = f"{WORKSPACE}/tasks/template.ipynb"


@dataclass(frozen=True)
class Terms:
    """What the surveys of a batch share."""

    template: Template
    folder: Path
    include: Sequence[Path] = ()
    formats: Sequence[str] = ("html",)  # of the reports, with HTML first
    approve: bool = False
    requirements: ComputeRequirements = field(default_factory=ComputeRequirements)


class NotebookJob(BaseJob):
    keeps_refusals = True

    def __init__(self, survey: Survey, terms: Terms) -> None:
        template, folder = terms.template, terms.folder
        self.survey, self.template, self._formats = survey, template, terms.formats
        self.task_id, self.title = f"job-{survey.name}", survey.name
        self.root = self.folder = folder
        self.workspace, self.approve = folder / WORKSPACE, terms.approve
        self.requirements = terms.requirements
        self._copies: dict[str, Path] = dict(style_files())
        self._fault: Exception | None = None
        for path in terms.include:
            self._bring(path)
        self._parameters = {template.source: self._bring(survey.source, is_survey=True)}
        for name, value in (template.defaults() | survey.parameters).items():
            placed = self._bring(absolute(value)) if names_file(name, value) else value
            if name in survey.parameters or placed != value:
                self._parameters[name] = placed

    def inputs(self) -> Files:
        notebook = nbformat.writes(self.template.notebook(self._parameters))
        networks = {
            f"{WORKSPACE}/{relative(path, workspace())}": path
            for path in networks_named(notebook, workspace())
        }
        return {**self._copies, **networks, _TEMPLATE: notebook.encode()}

    def order(self) -> Json:
        name = self.survey.name
        made = [f"{THUMBNAILS}/{name}.png", f"{OUTPUTS}/{name}"]
        made += [f"{REPORTS}/{name}.{suffix}" for suffix in FORMATS]
        return {
            "entry": "geonb.notebook.batch.worker:run_notebook",
            "template": _TEMPLATE,
            "is_users": self.template.is_users,
            "name": name,
            "formats": list(self._formats),
            "parameters": self._parameters,
            "copies": sorted(self._copies),
            "owns": [*made, STYLE_FILE, self._parameters[self.template.source]],
        }

    def more_files(self) -> Files:
        if self._fault:
            raise self._fault
        return {}

    def details(self) -> Json:
        return {
            "name": self.survey.name,
            "source": relative(self.survey.source, Path.cwd()),
            "template": self.template.name,
            "parameters": self.survey.parameters,
        }

    def _bring(self, path: Path, *, is_survey: bool = False) -> str:
        """Copy a file or a folder into the batch, and give its place there."""
        place, files = _place(path), []
        try:
            if not path.exists():
                raise not_found(Path(shown_path(path)))
            files = files_held([path], [self.folder, workspace()])
            files += files_read(path) if is_survey else []
        except (GeonbError, OSError) as error:  # it fails this survey alone, when that is packed
            self._fault = error
        for file in files:
            beside = file.is_relative_to(path.parent)
            name = Path(place).parent / file.relative_to(path.parent) if beside else _place(file)
            self._copies[Path(name).as_posix()] = file
        return place


def _place(path: Path) -> str:
    """As in the project, so that a notebook's own paths hold. Other files keep their neighbours."""
    name = relative(path, Path.cwd())
    if path.parent.is_relative_to(Path.cwd()) and name.split("/")[0].lower() not in _RESERVED:
        return name
    mark = digest_json(relative(path.parent, Path.cwd()))[:4]
    return f"{_ELSEWHERE}/{file_stem(path.parent.name)}-{mark}/{path.name}"

"""For each survey of a folder, the plan that would run it alone."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from geonb.agents.choosing import ANY_INVERSION, mt_workflow
from geonb.agents.folder.content import points_in
from geonb.agents.folder.roles import COMPANIONS, METHODS, Entry
from geonb.agents.folder.routing import is_mixed
from geonb.agents.folder.settings import EVERY, GROUPS
from geonb.agents.methods import TITLES, Method
from geonb.display.words import listing
from geonb.errors import GeonbError, SettingsError, sentence, suggest
from geonb.ert.placing import fits
from geonb.ert.reading import list_surveys, read_files
from geonb.files.documents import Json
from geonb.files.text import one_spelling
from geonb.mt.reading import survey_files
from geonb.seismic.reading import list_line
from geonb.workflow.plan import Plan, make_plan
from geonb.workflow.registry import get_workflow
from geonb.workflow.result import Notice

_CHECKS = {"mt": "qc", "ert": "ert_qc", "seismic": "seismic_qc", "boreholes": "borehole_qc"}
_MODELS = {"ert": "ert_inversion", "seismic": "refraction", "boreholes": "borehole_model"}


@dataclass(frozen=True)
class Survey:
    name: str
    root: Path
    data: list[Entry]
    tables: list[Entry]
    in_order: bool = False  # whether a person has listed all its files

    @property
    def method(self) -> Method:
        return METHODS[self.data[0].role]

    @property
    def files(self) -> list[Path]:
        return self.paths(self.data)

    @property
    def files_text(self) -> str:
        data, tables = ([entry.file for entry in each] for each in (self.data, self.tables))
        return listing(data, 2) + f", with {listing(tables)}" * bool(tables)

    def paths(self, entries: list[Entry]) -> list[Path]:
        return [self.root / entry.file for entry in entries]


def surveys_in(entries: list[Entry], root: Path, listed: set[str]) -> list[Survey]:
    surveys = []
    for name in dict.fromkeys(entry.survey for entry in entries if entry.method and entry.survey):
        own = [entry for entry in entries if name in entry.surveys]
        data = [entry for entry in own if entry.method]
        tables = [entry for entry in own if not entry.method]
        surveys.append(Survey(name, root, data, tables, {entry.file for entry in data} <= listed))
    return surveys


def plans_of(surveys: list[Survey], rows: list[Json], checking: bool) -> list[Plan | GeonbError]:
    """A fault in a survey's files stands in its place. A fault in `rows` raises SettingsError."""
    own: dict[str, Json] = {survey.name: {} for survey in surveys}
    for row in rows:
        for survey in _takers(row, surveys, checking):
            own[survey.name][row["setting"]] = row["value"]
    plans: list[Plan | GeonbError] = []
    for survey in surveys:
        try:
            plans.append(_plan(survey, own[survey.name], checking))
        except SettingsError as error:
            remedy = sentence(error.remedy)
            if any(row["survey"] == EVERY for row in rows):
                remedy += ' To give a setting to one survey, use survey_settings="name: setting=…"'
            raise SettingsError(f"For {survey.name}: {error.cause}", remedy) from error
        except GeonbError as error:
            plans.append(error)
    return plans


def _takers(row: Json, surveys: list[Survey], checking: bool) -> list[Survey]:
    target, name = row["survey"], row["setting"]
    meant = [survey for survey in surveys if target in (EVERY, survey.name, survey.method)]
    if not meant:
        known = [survey.name for survey in surveys]
        kind = f"{target} survey" if target in GROUPS else f"survey {target!r}"
        remedy = "Leave it out" if target in GROUPS else suggest(target, known)
        raise SettingsError(f"{name} is set, but the folder has no {kind}", remedy)
    taken = {survey.name: _settings_taken(survey, checking) for survey in meant}
    if not (takers := [survey for survey in meant if name in taken[survey.name]]):
        known = sorted(set().union(*taken.values()))
        cause = f"There is no setting {name!r} for {listing(list(taken))}"
        raise SettingsError(cause, suggest(name, known))
    return takers


def _settings_taken(survey: Survey, checking: bool) -> set[str]:
    is_mt = survey.method == "mt" and not checking
    names = ["invert_1d", "invert_2d"] if is_mt else [_workflow(survey, {}, checking)]
    taken = {each for name in names for each in get_workflow(name).settings_model().model_fields}
    return taken | {"dim"} if is_mt else taken


def _workflow(survey: Survey, settings: Json, checking: bool) -> str:
    if checking:
        return _CHECKS[survey.method]
    is_series = survey.method == "ert" and survey.data[1:] and not {"join", "offsets"} & {*settings}
    return "ert_timelapse" if is_series else _MODELS[survey.method]


def _plan(survey: Survey, own: Json, checking: bool) -> Plan:
    beside = survey.paths([entry for entry in survey.tables if entry.told_by != "you"])
    source, settings, unseen = _source(survey, beside)
    settings |= _named_tables(survey, unseen) | own
    if survey.method == "mt" and not checking:
        name, settings = mt_workflow(ANY_INVERSION, source, settings)
    else:
        name = _workflow(survey, settings, checking)
    if name == "ert_timelapse" and survey.in_order:
        read = read_files(list_surveys(source))[0]
        settings.setdefault("order", [each.name for each in read.values()])
    plan = make_plan(get_workflow(name), source, settings, exclude_steps=("report",))
    return replace(plan, notes=_unlisted(survey, plan))


def _source(survey: Survey, beside: list[Path]) -> tuple[list[Path], Json, list[Path]]:
    """What the reader is given, so that it takes no other tables, and those that it won't find."""
    files = survey.files
    if survey.method == "boreholes":
        return [*files, *beside], {}, []
    if survey.method == "mt":
        with suppress(GeonbError):
            folder = files[0].parent
            if {*survey_files(folder)} == {*files, *beside} and not is_mixed(folder):
                return [folder], {}, []
        return files, {}, [path for path in beside if path not in survey_files(files)][:1]
    if survey.method == "ert":
        found = list_surveys(files)
        seen = [path for file in found.files for path in found.tables(file)]
    else:
        seen = list(list_line(files).tables)
    others = {path.name for path in seen if path not in beside}
    unseen = [path for path in beside if path not in seen]
    return files, {"ignore_files": sorted(others)} if others else {}, unseen


def _named_tables(survey: Survey, unseen: list[Path]) -> dict[str, Path]:
    """The settings that take a person's tables, or else those that the reader would not find."""
    yours = [entry for entry in survey.tables if entry.told_by == "you"]
    found = [entry for entry in survey.tables if survey.root / entry.file in unseen]
    return _as_settings(survey, found) | _as_settings(survey, yours)


def _as_settings(survey: Survey, tables: list[Entry]) -> dict[str, Path]:
    settings: dict[str, Path] = {}
    for entry in tables:
        path, name = survey.root / entry.file, COMPANIONS[survey.method][entry.role]
        if entry.role == "terrain" and (points := points_in(path)) is not None:
            if survey.method == "seismic" and {"y", "latitude"} & set(points):
                name = "terrain"
            if survey.method == "ert":
                lines = read_files(list_surveys(survey.files))[0].values()
                name = "positions" if all(fits(line, points) for line in lines) else name
        if (first := settings.setdefault(name, path)) != path:
            cause = f"{first.name} and {path.name} are both given as its {name}"
            raise SettingsError(cause, "Give one of them the role ignore")
    return settings


def _unlisted(survey: Survey, plan: Plan) -> tuple[Notice, ...]:
    """A Zonge file always reads the station file of its name."""
    own = {one_spelling(path.name) for path in survey.paths(survey.tables)}
    extra = [name for name in plan.inputs if name.lower().endswith(".stn") and name not in own]
    if not extra or "positions" in plan.settings:
        return ()
    told = f"The {TITLES[survey.method]} reader also takes {listing(extra)}, whatever its role"
    return (Notice(told, "To leave it out, rename it"),)

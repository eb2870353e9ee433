"""Which two data sets the source of a joint inversion holds."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from geonb.agents.folder.grouping import inventory
from geonb.agents.folder.planning import Survey, plans_of, surveys_in
from geonb.agents.folder.scanning import Scan, scan
from geonb.agents.joint.wording import CONSTRAINED, JOINT, SECOND
from geonb.agents.methods import TITLES, method_of
from geonb.display.words import listing
from geonb.errors import GeonbError, SettingsError
from geonb.files.documents import Json
from geonb.files.listing import entries_of, source_paths
from geonb.files.paths import absolute, shown_path
from geonb.mt.formats.kinds import format_of
from geonb.soundings import readings
from geonb.soundings.reading import HEADINGS, method_of_sounding
from geonb.workflow.result import AgentResult

_PAIRS = "It takes MT with TEM or DC soundings, or ERT with refraction"
_HEADED = f"For TEM: {HEADINGS['tem']}. For DC: {HEADINGS['dc']}"
_TABLES = {".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xls"}
_SECOND = {
    "MT": "Give the soundings as tem or dc, or put their table beside the MT files. For MT alone, "
    "run invert_1d or invert_2d",
    "ERT": "Give the line's picks or shots as seismic. For ERT alone, run ert_inversion",
    "seismic": "Name the ERT line too. For these data alone, run refraction",
    "TEM": "Name the MT files as the source, and give these as tem",
    "DC": "Name the MT files as the source, and give these as dc",
}


def no_second(held: list[str]) -> GeonbError:
    """The refusal of data of these methods, by their titles."""
    if not held:
        return GeonbError("There are no data here that a joint inversion reads", _PAIRS)
    if len(held) == 1:
        cause = f"A joint inversion needs a second data set, and there are only {held[0]} data"
        return GeonbError(cause, _SECOND.get(held[0], _PAIRS))
    return GeonbError(
        f"{listing(held)} data cannot be inverted jointly",
        f"{_PAIRS}. Name one such pair, or run each survey on its own with geonb.invert",
    )


def sorted_out(source: Any, settings: Mapping[str, Any]) -> tuple[str, Any, Json]:
    """The workflow, with the first data set as its source and the second among its settings.

    Raises GeonbError unless there is just one pair that can be inverted together.
    """
    given = {key: settings[key] for key in SECOND if settings.get(key) is not None}
    items = source if isinstance(source, list | tuple | set) else [source]
    if source is None or not all(isinstance(item, str | os.PathLike) for item in items):
        return _in_memory(source, given), source, dict(settings)
    paths = [absolute(path) for path in source_paths(source)]
    if not all(map(os.path.exists, paths)):  # reading will say so, and a preview need not
        return JOINT, source, dict(settings)
    found, soundings, has_mt = _looked_through(paths)
    if given.keys() & readings.TITLES.keys():  # what is named as a setting replaces what is found
        soundings = {path: kind for path, kind in soundings.items() if path in paths}
    second = _by_method(soundings)
    if twice := second.keys() & given.keys():
        raise GeonbError(
            f"The source holds soundings, and {min(twice)} names more", "Give all there"
        )
    surveys = surveys_in(inventory(found), found.root, set()) if found.files else []
    by_method = {m: [survey for survey in surveys if survey.method == m] for m in TITLES}
    held = ["MT"] * has_mt + [TITLES[m] for m, own in by_method.items() if own]
    held = list(dict.fromkeys([*held, *(_title(key) for key in (*second, *given))]))
    _check_all_used(paths, {*soundings, *(path for each in surveys for path in _files(each))})
    with_mt = "MT" in held and {"TEM", "DC"} & {*held} and "seismic" not in given
    with_ert = {"ERT", "seismic"} <= {*held} and given.keys() <= {"seismic"}
    if with_mt and (given or not with_ert):
        rest = [path for path in paths if path not in soundings]
        return JOINT, _mt_source(rest, by_method["mt"]), {**settings, **second}
    if with_ert and (given or not with_mt):
        lines, tables = _as_planned(by_method["ert"])
        if not given:
            tables["seismic"] = _files(_only(by_method["seismic"]))
        return CONSTRAINED, lines, tables | {k: v for k, v in settings.items() if v is not None}
    if with_mt:
        raise GeonbError(f"These data hold two pairs: {listing(held)}", "Name the files of one")
    if held == ["MT"] and (unread := [p.name for p in found.files if p.suffix.lower() in _TABLES]):
        cause = f"{no_second(held).cause}: no sounding's headings are in {listing(unread, 3)}"
        raise GeonbError(cause, f"{_HEADED}. {_SECOND['MT']}")
    raise no_second(held)


def joint_workflow(source: Any, settings: Mapping[str, Any]) -> tuple[str, Json]:
    """The workflow that `sorted_out` will choose, and the settings without a spent `dim`."""
    name = JOINT
    with suppress(GeonbError, OSError):  # planning refuses it
        name = sorted_out(source, settings)[0]
    own = 1 if name == JOINT else 2
    if str(dim := settings.get("dim")).lower().removesuffix("d") not in ("none", str(own)):
        raise SettingsError(f"This joint inversion has no dim {dim}", f"Leave dim out, for {own}D")
    return name, {key: value for key, value in settings.items() if key != "dim"}


def soundings_in(source: Any) -> Json:
    """The settings that take `source`, if it holds nothing but TEM and DC soundings."""
    with suppress(GeonbError):
        _, soundings, has_mt = _looked_through([absolute(path) for path in source_paths(source)])
        if not has_mt and method_of(source, by_name=False) is None:
            return _by_method(soundings)
    return {}


def _files(survey: Survey) -> list[Path]:
    return survey.paths([*survey.data, *survey.tables])


def _check_all_used(paths: list[Path], taken: set[Path]) -> None:
    """A file that is named must not be passed over, as one in a folder may be."""
    for path in (path for path in paths if path.is_file() and path not in taken):
        if not format_of(path) and path.suffix.lower() != ".stn":
            cause = f"{shown_path(path)} holds no data that a joint inversion reads"
            raise GeonbError(cause, _HEADED)


def _by_method(soundings: dict[Path, str]) -> Json:
    kinds = dict.fromkeys(soundings.values())
    return {kind: [path for path in soundings if soundings[path] == kind] for kind in kinds}


def _title(key: str) -> str:
    return readings.TITLES.get(key, key)


def _in_memory(source: Any, given: Json) -> str:
    if source is None:
        return JOINT  # planning asks for the data
    is_mixed = isinstance(source, list | tuple) and len({type(item) for item in source}) > 1
    if is_mixed or isinstance(source, dict):
        raise GeonbError(
            "Of data in memory, the source holds the first data set alone",
            "Give the second as tem or dc, or its files as seismic",
        )
    method = method_of(source) or "mt"
    earlier = source.plan.settings if isinstance(source, AgentResult) and source.plan else {}
    second = (given or earlier).keys() & set(SECOND)
    if method == "mt" and second and "seismic" not in second:
        return JOINT
    if method == "ert" and second == {"seismic"}:
        return CONSTRAINED
    raise no_second(list(dict.fromkeys([TITLES[method], *map(_title, sorted(second))])))


def _looked_through(paths: list[Path]) -> tuple[Scan, dict[Path, str], bool]:
    """The scan without its soundings, those with their methods, and whether there are MT data.

    A scan stops at a few hundred files, so what lies in a named folder is listed apart from it.
    """
    own = [entry for path in paths for entry in entries_of(path) if entry.is_file()]
    of_mt = {path for path in own if format_of(path)}
    found = Scan(paths[0].parent)
    with suppress(GeonbError):  # too many files are named, which only MT has
        found = scan(paths)
    others = [path for path in dict.fromkeys([*own, *found.files]) if path not in of_mt]
    soundings: dict[Path, str] = {path: m for path in others if (m := method_of_sounding(path))}
    files = [path for path in found.files if path not in soundings and path not in of_mt]
    return replace(found, files=files), soundings, bool(of_mt)


def _mt_source(paths: list[Path], below: list[Survey]) -> list[Path]:
    """The paths that hold MT files themselves, or else the one subfolder that does."""
    if own := [path for path in paths if any(map(format_of, entries_of(path)))]:
        return own
    return [_only(below).files[0].parent]


def _only(surveys: list[Survey]) -> Survey:
    if len(surveys) > 1:
        names = listing([survey.name for survey in surveys])
        raise GeonbError(
            f"There are several {TITLES[surveys[0].method]} surveys: {names}",
            "Name the files of one, with the other data set's",
        )
    return surveys[0]


def _as_planned(surveys: list[Survey]) -> tuple[list[Path], Json]:
    """The files of the one survey, and the settings that take the tables that go with it."""
    (plan,) = plans_of([_only(surveys)], [], checking=True)
    if isinstance(plan, GeonbError):
        raise plan
    return plan.source, dict(plan.settings)

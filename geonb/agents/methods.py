"""Which geophysical method a source holds."""

import os
from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from geonb.display.words import listing
from geonb.errors import GeonbError
from geonb.files.listing import entries_of, folder_entries, folders_holding, source_paths
from geonb.files.paths import absolute
from geonb.workflow.registry import Workflow, workflows
from geonb.workflow.result import AgentResult, Notice

Method = Literal["mt", "ert", "seismic", "boreholes"]
TITLES: dict[Method, str] = {
    "mt": "MT",
    "ert": "ERT",
    "seismic": "seismic",
    "boreholes": "borehole",
}
# Where a result keeps them.
DATA_KEYS: dict[Method, str] = {
    "mt": "sites",
    "ert": "surveys",
    "seismic": "seismic",
    "boreholes": "boreholes",
}
_LOADERS: dict[str, Method] = {"MTLoaderAgent": "mt", "ErtLoaderAgent": "ert"}
_LOADERS |= {"SeismicLoaderAgent": "seismic", "BoreholeLoaderAgent": "boreholes"}
_SEISMIC_SETTINGS = {"geophone_file", "shot_file", "shot_positions", "topography_file"}
_ERT_SUFFIXES = {".ohm", ".stg", ".2dm", ".srv", ".amp", ".tx0", ".dat", ".data", ".bin"}
_ERT_SUFFIXES |= {".csv", ".xls", ".xlsx"}


class MixtureError(GeonbError):
    """Files of several methods, where one survey was wanted."""

    def __init__(self, names: dict[Method, list[str]]) -> None:
        held = [f"{TITLES[method]} ({listing(names[method], 3)})" for method in sorted(names)]
        super().__init__(
            f"These files are of different methods: {listing(held)}",
            "Name the files of one method. The workflow classify sorts a mixed folder, and "
            "geonb.invert runs every survey in it",
        )
        self.args = (names,)  # survives pickling


def method_of(source: Any, *, by_name: bool = True) -> Method | None:
    """None if it cannot be told, and reading will say why. Raises GeonbError for a mixture.

    With `by_name`, a file in no known format goes by its suffix.
    """
    from geonb.boreholes.survey import Boreholes
    from geonb.ert.survey import ErtSurvey, ErtSurveys
    from geonb.mt.sites import Site, Sites
    from geonb.seismic.gathers import ShotGather, ShotGathers
    from geonb.seismic.survey import TravelTimes

    if isinstance(source, AgentResult):
        read = method_read_by(source.plan.declared) if source.plan else None
        return read or next((method for method, key in DATA_KEYS.items() if key in source), None)
    first = source[0] if isinstance(source, list | tuple) and source else source
    if isinstance(first, ErtSurvey | ErtSurveys):
        return "ert"
    if isinstance(first, ShotGather | ShotGathers | TravelTimes):
        return "seismic"
    if isinstance(first, Site | Sites):
        return "mt"
    if isinstance(first, Boreholes) or _holds_frames(source):
        return "boreholes"
    if not isinstance(source, str | os.PathLike | list | tuple | set):
        return None
    try:
        paths = source_paths(source)
    except GeonbError:
        return None
    return _method_in(paths) or (_method_by_name(paths) if by_name else None)


def means_boreholes(source: Any, settings: Collection[str]) -> bool:
    """By the data; if they do not tell, by settings that only the reading of boreholes has."""
    if method := method_of(source, by_name=False):
        return method == "boreholes"
    from geonb.agents.boreholes.loading import BoreholeLoadSettings

    return bool(set(settings) & BoreholeLoadSettings.model_fields.keys() - {"crs", "terrain"})


def means_seismic(source: Any, settings: Collection[str]) -> bool:
    """By the data; if they do not tell, by settings that only seismic data have, or by suffix."""
    if set(settings) & _SEISMIC_SETTINGS:
        return method_of(source, by_name=False) in ("seismic", None)
    return method_of(source) == "seismic"


def _holds_frames(source: Any) -> bool:
    """Whether it is DataFrames, of which only boreholes are read."""
    items = list(source.values()) if isinstance(source, dict) else source
    first = items[0] if isinstance(items, list | tuple) and items else items
    return isinstance(first, pd.DataFrame)


def method_read_by(workflow: Workflow) -> Method | None:
    return _LOADERS.get(workflow.steps[0].agent.rpartition(":")[2])


def check_method(name: str, source: Any) -> None:
    """Raise GeonbError if the workflow is for other data than these."""
    known = workflows().get(name)
    wanted = method_read_by(known) if known else "mt" if name.startswith("invert_") else None
    by_name = wanted in ("mt", "ert")
    if wanted:
        check_no_sounding(source)
    if wanted and (found := method_of(source, by_name=by_name)) not in (wanted, None):
        general = "invert" if "inver" in name else "qc" if name.endswith("qc") else None
        fitting = [flow.name for flow in workflows().values() if method_read_by(flow) == found]
        raise GeonbError(
            f"{name} is for {TITLES[wanted]} data, and these are {TITLES[found or wanted]} data",
            f"Use geonb.{general} or %{general}, which picks the workflow from the data"
            if general
            else f"Their workflows are {listing(sorted(fitting), 20)}",
        )


def check_no_sounding(source: Any) -> None:
    """Raise GeonbError for a file of TEM or DC soundings, which is no survey by itself."""
    is_file = isinstance(source, str | os.PathLike) and os.path.isfile(source)  # noqa: PTH113
    if is_file and (method := _sounding_in(path := Path(source))):
        raise GeonbError(
            f"{path.name} holds {method.upper()} soundings, which are only inverted with MT data",
            f"Run joint_inversion on the MT files, and give this as {method}",
        )


def soundings_beside(workflow: Workflow, source: Any) -> list[Notice]:
    """A note on the TEM and DC soundings in a folder whose MT data are fitted without them."""
    if not (workflow.name.startswith("invert_") and isinstance(source, str | os.PathLike)):
        return []
    try:
        files = (entry for entry in entries_of(absolute(source)) if entry.is_file())
        names = [path.name for path in files if _sounding_in(path)]
    except (GeonbError, OSError, ValueError):  # reading will say why
        return []
    told = f"The TEM or DC soundings in {listing(names, 3)} are not used"
    return [Notice(told, "Run joint_inversion to find the static shifts from them")] * bool(names)


def _sounding_in(path: Path) -> str | None:
    if method_of_file(path):
        return None
    from geonb.soundings.reading import method_of_sounding

    return method_of_sounding(path)


def _method_by_name(paths: list[Path]) -> Method | None:
    """For a file in no known format, the method whose reader can say more about it."""
    from geonb.mt.programs.kinds import kind_of
    from geonb.seismic.formats.kinds import sounds_seismic

    if all(map(sounds_seismic, paths)):
        return "seismic"
    is_ert = (path.suffix.lower() in _ERT_SUFFIXES and not kind_of(path) for path in paths)
    return "ert" if all(is_ert) else None


def _method_in(paths: list[Path]) -> Method | None:
    from geonb.boreholes.formats.kinds import holds_boreholes

    try:
        entries = [e for path in paths for e in (folder_entries(path) if path.is_dir() else [path])]
    except (GeonbError, OSError, ValueError):
        return None
    names: dict[Method, list[str]] = {}
    for path in entries:
        if method := method_of_file(path):
            names.setdefault(method, []).append(path.name)
    if len(names) > 1:
        raise MixtureError(names)
    if names:
        return next(iter(names))
    folders = [path for path in entries if path.is_dir()]
    for wanted in ("mt", "ert", "seismic"):
        if folders_holding(folders, partial(_is_of, wanted)):
            return wanted
    is_likely = any(map(holds_boreholes, entries)) or folders_holding(folders, method_of_file)
    return "boreholes" if is_likely else None


def _is_of(method: Method, path: Path) -> bool:
    return method_of_file(path) == method


def method_of_file(path: Path) -> Method | None:
    from geonb.boreholes.formats.kinds import holds_boreholes
    from geonb.ert.formats import kinds as ert
    from geonb.mt.formats import kinds as mt
    from geonb.seismic.formats import kinds as seismic

    if mt.format_of(path):
        return "mt"
    # An .sgt starts as ERT's unified files do, while a table of readings may have a column of time.
    # Res2DInv has no headings to go by, and rows of picks can pass for its lone numbers.
    kind = seismic.format_of(path)
    rival = ert.format_of(path) if not kind or kind.key == "pick-table" else None
    if rival and not (kind and rival.key == "res2dinv"):
        return "ert"
    if kind:
        return "seismic"
    return "boreholes" if holds_boreholes(path) == "surely" else None

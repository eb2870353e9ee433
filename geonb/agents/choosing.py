"""Which workflow a general request means, by the kind of data and the dimension."""

from collections.abc import Callable, Mapping
from typing import Any

from pydantic.fields import FieldInfo

from geonb.agents.folder.routing import FOR_FOLDERS, folder_settings, is_mixed, is_run
from geonb.agents.joint.wording import CONSTRAINED, JOINT, SECOND
from geonb.agents.methods import means_boreholes, means_seismic, method_of
from geonb.errors import GeonbError, SettingsError
from geonb.workflow.options import declared_settings
from geonb.workflow.registry import workflows
from geonb.workflow.result import AgentResult

ANY_INVERSION = "invert"
LEAST_PROFILE = 6  # stations; fewer say too little of lateral change to propose a section
# Workflows that the data choose, and the ones that people ask for in their place.
ASKED_AS = {
    "ert_qc": "qc",
    "seismic_qc": "qc",
    "borehole_qc": "qc",
    "folder_qc": "qc",
    "water_from_model": "water_content",
    CONSTRAINED: JOINT,
    "ai_inversion_2d": "ai_inversion",
}
_BY_DIMENSION = {
    ANY_INVERSION: {1: "invert_1d", 2: "invert_2d", 3: "invert_3d"},
    "full": {1: "full_1d", 2: "full"},
    "ai_inversion": {1: "ai_inversion", 2: "ai_inversion_2d", 3: "invert_3d"},
}
_FOR_MIXTURES = {"qc": "folder_qc", ANY_INVERSION: "classify", "full": "classify"}
_FOR_ERT = {"qc": "ert_qc", ANY_INVERSION: "ert_inversion", "full": "ert_inversion"}
_FOR_SEISMIC = {"qc": "seismic_qc", ANY_INVERSION: "refraction", "full": "refraction"}
_FOR_BOREHOLES = {"qc": "borehole_qc", ANY_INVERSION: "borehole_model", "full": "borehole_model"}


def choose_workflow(
    name: str, source: Any, settings: Mapping[str, Any], after: AgentResult | None = None
) -> tuple[str, dict[str, Any]]:
    """The workflow that `name` means for these data, and its settings without a spent `dim`.

    Unless `dim` says, the dimension is that which the settings need, else that of the inversion
    that this follows up, else 2 for a profile and 1 for anything else.
    """
    has_second = any(settings.get(key) is not None for key in SECOND)
    if name in (JOINT, CONSTRAINED) or (name == ANY_INVERSION and has_second):
        from geonb.agents.joint.sorting import joint_workflow

        return joint_workflow(source, settings)
    if name == "report" and not is_run(source):  # data that have yet to be run
        name = "full" if is_mixed(source) else name
    if name in _FOR_MIXTURES and is_mixed(source):
        settings = settings if name == "qc" else {"run_surveys": True, **settings}
        name = _FOR_MIXTURES[name]
    if name in FOR_FOLDERS:
        return name, folder_settings(name, settings)
    if name == "water_content" and _holds_model(source):
        return "water_from_model", dict(settings)
    rest = {key: value for key, value in settings.items() if key != "dim"}
    dim = _dimension(settings.get("dim"))
    if name == "refraction" or (name in _FOR_SEISMIC and _means(means_seismic, source, rest)):
        if dim not in (None, 2):
            raise SettingsError(f"A seismic line has no dim {dim}", "Leave dim out, for 2D")
        return _FOR_SEISMIC.get(name, name), rest
    if name in _FOR_BOREHOLES and _means(means_boreholes, source, rest):
        return _FOR_BOREHOLES[name], rest if dim == 3 else dict(settings)
    if name in _FOR_ERT.values() or (name in _FOR_ERT and _is_ert(name, source, rest)):
        return _FOR_ERT.get(name, name), rest | _unspent(dim, name, source)
    if name == "ai_inversion":
        return _neural_workflow(dim, rest, source if isinstance(source, AgentResult) else after)
    if name not in _BY_DIMENSION:
        spent = any(each.get(dim or 0) == name for each in _BY_DIMENSION.values())
        return name, rest if spent else dict(settings)
    return mt_workflow(name, source, settings, after)


def mt_workflow(
    name: str, source: Any, settings: Mapping[str, Any], after: AgentResult | None = None
) -> tuple[str, dict[str, Any]]:
    """`choose_workflow`, for "invert" or "full" on data that are known to be MT."""
    rest = {key: value for key, value in settings.items() if key != "dim"}
    dim, choices = _dimension(settings.get("dim")), _BY_DIMENSION[name]
    earlier = source if isinstance(source, AgentResult) else after
    dim = dim or (3 if _is_volume(rest, earlier) else None)
    dim = dim or _needed(rest) or _followed(earlier) or (2 if _is_profile(source, rest) else 1)
    if dim not in choices:
        raise SettingsError(f"{name} has no dim {dim}", "For a quasi-3D volume, use invert_3d")
    return choices[dim], rest


def _neural_workflow(
    dim: int | None, settings: dict[str, Any], earlier: AgentResult | None
) -> tuple[str, dict[str, Any]]:
    """It is 1D, whatever the layout, unless its settings or the neural run before it are not."""
    choices = _BY_DIMENSION["ai_inversion"]
    follows_2d = earlier is not None and earlier.plan and earlier.plan.workflow == choices[2]
    dim = dim or (3 if _is_volume(settings, None) else _needed(settings))
    dim = dim or (2 if follows_2d else 1)
    own_start = settings.keys() & {"start", "start_resistivity", "start_model", "refine"}
    return choices[dim], settings | ({"start": "neural"} if dim == 3 and not own_start else {})


def own_dimension(name: str) -> int | None:
    """The `dim` without which other data could turn this workflow into another."""
    return next((dim for dim, each in _BY_DIMENSION.get(name, {}).items() if each == name), None)


def _holds_model(source: Any) -> bool:
    from geonb.agents.ert.water import is_inverted

    return is_inverted(source)


def offered_settings(command: str) -> dict[str, FieldInfo]:
    """The settings of the workflows that a command or a magic may lead to."""
    if command not in _FOR_ERT:
        return declared_settings()
    by_data = (_FOR_ERT[command], _FOR_SEISMIC[command], _FOR_BOREHOLES[command], "folder_qc")
    joint = (JOINT, CONSTRAINED) if command == ANY_INVERSION else ()
    return declared_settings((command, *by_data, *joint))


def _means(test: Callable[..., bool], source: Any, settings: Mapping[str, Any]) -> bool:
    try:
        return test(source, settings)
    except GeonbError:  # the run itself refuses a mixture
        return False


def _is_ert(name: str, source: Any, settings: Mapping[str, Any]) -> bool:
    """By the data; if they do not tell, by settings that only ERT has."""
    try:
        method = method_of(source)
    except GeonbError:  # the run itself refuses a mixture
        method = None
    if method or _FOR_ERT[name] not in workflows():
        return method == "ert"
    own = workflows()[_FOR_ERT[name]].settings_model().model_fields
    return bool(settings.keys() & own.keys() - declared_settings(name).keys())


def _unspent(dim: int | None, name: str, source: Any) -> dict[str, int]:
    """An electrical survey's layout settles the dimension, so `dim` can only agree with it."""
    from geonb.agents.ert.loading import ErtLoaderAgent

    if dim is None or name.endswith("qc"):
        return {"dim": dim} if dim else {}
    if dim != 2:
        data = source.get("surveys") if isinstance(source, AgentResult) else source
        surveys = ErtLoaderAgent().execute({"path": data}).get("surveys") or ()
        if dim == 1 or any(survey.layout.kind != "3d" for survey in surveys):
            raise SettingsError(f"A line of ERT data has no dim {dim}", "Leave dim out, for 2D")
    return {}


def _dimension(dim: Any) -> int | None:
    if (text := str(dim).lower().removesuffix("d")) not in ("none", "1", "2", "3"):
        raise SettingsError(f"dim cannot be {dim!r}", "Give 1, 2 or 3")
    return None if text == "none" else int(text)


def _needed(settings: Mapping[str, Any]) -> int | None:
    one, two = (workflows()[f"invert_{dim}d"].settings_model().model_fields for dim in (1, 2))
    if settings.keys() & two.keys() - one.keys() or settings.get("static_shift") == "solve":
        return 2
    return 1 if settings.keys() & one.keys() - two.keys() else None


def _is_volume(settings: Mapping[str, Any], earlier: AgentResult | None) -> bool:
    """Whether the settings need a quasi-3D inversion, or suit the one that this follows up."""
    if settings.keys() & {"engine", "slice_depths"}:
        return True
    return _followed(earlier) == 3 and settings.keys() <= declared_settings("invert_3d").keys()


def _followed(earlier: AgentResult | None) -> int | None:
    dimensions = {name: dim for each in _BY_DIMENSION.values() for dim, name in each.items()}
    return dimensions.get(earlier.plan.workflow) if earlier is not None and earlier.plan else None


def _is_profile(source: Any, settings: Mapping[str, Any]) -> bool:
    from geonb.agents.mt.loading import LoadSettings, MTLoaderAgent
    from geonb.mt.invert2d.profile import line_of

    given = {key: value for key, value in settings.items() if key in LoadSettings.model_fields}
    if isinstance(source, AgentResult):
        source = source.get("sites")
    loaded = MTLoaderAgent().execute({"path": source} | given)
    if not loaded or "lines" in loaded:  # the run itself will say what is wrong
        return False
    line = line_of(loaded["sites"])
    places = {round(place) for place in line.distance[line.placed & ~line.stray]}
    return line.located and line.is_profile and len(places) >= LEAST_PROFILE

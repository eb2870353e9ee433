"""Which workflow an inversion of no stated dimension means."""

from collections.abc import Mapping
from typing import Any

from geonb.errors import SettingsError
from geonb.workflow.registry import workflows
from geonb.workflow.result import AgentResult

ANY_INVERSION = "invert"
LEAST_PROFILE = 6  # stations; fewer say too little of lateral change to propose a section
_BY_DIMENSION = {
    ANY_INVERSION: {1: "invert_1d", 2: "invert_2d", 3: "invert_3d"},
    "full": {1: "full_1d", 2: "full"},
}


def choose_workflow(
    name: str, source: Any, settings: Mapping[str, Any], after: AgentResult | None = None
) -> tuple[str, dict[str, Any]]:
    """The workflow that `name` means for these data, and its settings without a spent `dim`.

    Unless `dim` says, the dimension is that which the settings need, else that of the inversion
    that this follows up, else 2 for a profile and 1 for anything else.
    """
    rest = {key: value for key, value in settings.items() if key != "dim"}
    dim = _dimension(settings.get("dim"))
    if name not in _BY_DIMENSION:
        spent = any(each.get(dim or 0) == name for each in _BY_DIMENSION.values())
        return name, rest if spent else dict(settings)
    choices = _BY_DIMENSION[name]
    earlier = source if isinstance(source, AgentResult) else after
    dim = dim or _needed(rest) or _followed(earlier) or (2 if _is_profile(source, rest) else 1)
    if dim not in choices:
        raise SettingsError(f"{name} has no dim {dim}", "For 3D, run the modem workflow")
    return choices[dim], rest


def _dimension(dim: Any) -> int | None:
    if (text := str(dim).lower().removesuffix("d")) not in ("none", "1", "2", "3"):
        raise SettingsError(f"dim cannot be {dim!r}", "Give 1, 2 or 3")
    return None if text == "none" else int(text)


def _needed(settings: Mapping[str, Any]) -> int | None:
    one, two = (workflows()[f"invert_{dim}d"].settings_model().model_fields for dim in (1, 2))
    if settings.keys() & two.keys() - one.keys() or settings.get("static_shift") == "solve":
        return 2
    return 1 if settings.keys() & one.keys() - two.keys() else None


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

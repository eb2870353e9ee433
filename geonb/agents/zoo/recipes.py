"""The kinds of network that can be trained, and their recipes as the settings of a workflow."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from typing import Any, Literal, cast, get_origin

from pydantic import ValidationError, create_model

from geonb.agents.mt.edits import BandSettings
from geonb.errors import SettingsError
from geonb.files.documents import Json
from geonb.mt.neural import training as layered
from geonb.mt.neural.inference import widening_of
from geonb.mt.neural.priors import PRIORS
from geonb.mt.neural2d import training as profile
from geonb.mt.neural2d.earths import PRIOR
from geonb.mt.neural2d.validity import check_layout
from geonb.mt.sites import Floats
from geonb.neural.cards import Card, Model
from geonb.workflow.declaration import Range, Settings, setting, taken

Recipe = layered.Recipe | profile.Recipe
NAME_RULE = "Use up to 64 lower-case letters, digits, - and _"
NAME = "model_name"  # since a magic's --name is that of a variable


@dataclass(frozen=True)
class Kind:
    title: str
    recipe: type[Recipe]
    train: Callable[..., tuple[Model, Floats]]
    prior: Callable[[Any], str]  # of a recipe, in words
    check: Callable[[Card], object]  # raises GeonbError unless its constants serve inference


KINDS = {
    "mt1d": Kind(
        "1D MT", layered.Recipe, layered.train_layered, lambda r: PRIORS[r.prior].words, widening_of
    ),
    "mt2d": Kind("2D MT", profile.Recipe, profile.train_profile, lambda _: PRIOR, check_layout),
}


def _declared(name: str) -> tuple[Any, Any]:
    """A recipe's field as a setting. Where kinds differ, it is unset and its help tells of each."""
    fields = {
        kind: each.recipe.model_fields[name]
        for kind, each in KINDS.items()
        if name in each.recipe.model_fields
    }
    first = next(iter(fields.values()))
    annotation: Any = Range if first.annotation == tuple[float, float] else first.annotation
    defaults = {None if each.is_required() else each.default for each in fields.values()}
    is_shared = len(fields) == len(KINDS) and len(defaults) == 1
    # A form's list of choices has no blank entry.
    default = defaults.pop() if is_shared or get_origin(annotation) is Literal else None
    told = " ".join(
        f"For {kind}{f' ({_typed(each.default)} if unset)' * (default is None)}: "
        f"{_lowered(each.description or '')}"
        for kind, each in fields.items()
    )
    if is_shared:
        told = f"{first.description}" + f" {NAME_RULE}." * (name == "name")
    field = setting(default, "Model name" if name == "name" else name.capitalize(), told)
    field.metadata = copy(first.metadata)
    return annotation | None if default is None and annotation is not Range else annotation, field


def _typed(value: Any) -> str:
    return ",".join(f"{end:g}" for end in value) if isinstance(value, tuple) else str(value)


def _lowered(text: str) -> str:
    return text[:1].lower() + text[1:]


def _settings() -> type[Settings]:
    names = dict.fromkeys(name for kind in KINDS.values() for name in kind.recipe.model_fields)
    members: dict[str, Any] = {NAME if name == "name" else name: _declared(name) for name in names}
    members["kind"] = (
        cast(Any, Literal)[tuple(KINDS)],
        setting("mt1d", "Kind", "A network for single soundings, or for the start of a section."),
    )
    members |= taken(BandSettings, "period_range")  # as requests and other workflows call a band
    return create_model("TrainSettings", __base__=Settings, **members)


TrainSettings = _settings()


def recipe_of(settings: Json) -> Recipe:
    """From the values of `TrainSettings`. Raises SettingsError if they make no recipe."""
    declared = TrainSettings.model_fields
    given = {name: value for name, value in settings.items() if value != declared[name].default}
    kind = given.pop("kind", "mt1d")
    recipe = KINDS[kind].recipe
    if NAME not in given:
        raise SettingsError("The network has no name", f"Give {NAME}, such as my-basin")
    given["name"] = given.pop(NAME)
    if "period_range" in given:
        if "band" in given:
            raise SettingsError("band and period_range are one setting", "Give one of them")
        given["band"] = given.pop("period_range")
    if foreign := sorted(given.keys() - recipe.model_fields.keys()):
        raise SettingsError(f"A network of kind {kind} has no {foreign[0]}", "Leave it out")
    if None in given.get("band", ()):
        raise SettingsError("The band has an open end", "Give the shortest and longest period")
    try:
        return recipe.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        why = " ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
        raise SettingsError(f"That cannot be trained: {why}", "Change that setting") from None

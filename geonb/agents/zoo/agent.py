"""The agent that looks after the zoo."""

import os
import re
from pathlib import Path
from typing import Any

import pandas as pd

from geonb.agents.jobs import Call, submit
from geonb.agents.zoo import describing as say
from geonb.agents.zoo.recipes import KINDS, NAME, NAME_RULE, TrainSettings
from geonb.agents.zoo.training import loss_path
from geonb.display.words import count, listing
from geonb.errors import GeonbError, SettingsError, suggest
from geonb.files.documents import Json
from geonb.files.listing import not_found
from geonb.files.paths import absolute, shown_path
from geonb.neural import zoo
from geonb.neural.cards import NAME_PATTERN, Card, load_model
from geonb.workflow.agent import DeclaredAgent
from geonb.workflow.progress import terminal_progress
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_TAKES = {
    "list": (),
    "show": ("name",),
    "verify": ("name",),
    "train": ("name", "dry_run", *TrainSettings.model_fields),
    "register": ("path", "name", "overwrite"),
    "remove": ("name",),
}


class _Holdings(list[Json]):
    """Another machine has other models of its own, which is no fault of a replay."""

    def replay_numbers(self) -> Json:
        return {}


class ModelZooAgent(DeclaredAgent):
    """Carries out an `action` on the networks that come with geonb, and on the user's own.

    "list" (the default) gives `details`, a card for each model. "show" and "remove" take a `name`,
    and "verify" one or none. "register" takes the `path` of a model's card or weights, and perhaps
    a new `name` and `overwrite`. "train" takes a `name`, `dry_run` and the settings of the
    workflow `train`, and as a person's own act it does not wait for approval.
    """

    inputs = ("action", "name", "path", "overwrite", "dry_run")
    settings = TrainSettings
    interpreted = reusable = False

    def run(self, inputs: dict[str, Any], settings: Any) -> AgentResult:
        given = {name: value for name, value in inputs.items() if value is not None}
        given |= settings.model_dump(exclude_unset=True)
        if (action := str(given.pop("action", "list"))) not in _TAKES:
            raise SettingsError(f"The zoo has no action {action!r}", suggest(action, _TAKES))
        if foreign := sorted(given.keys() - _TAKES[action]):
            raise SettingsError(
                f"The action {action} takes no {listing(foreign)}", "Leave that out"
            )
        if not isinstance(name := given.pop("name", None), str | None):
            raise SettingsError(f"name cannot be {name!r}", "Give a model's name")
        if action == "train":
            with terminal_progress() as observer:
                call = Call(True, given.pop("dry_run", False), observer=observer)
                return submit("train", None, {NAME: name} | given, call)
        match action:
            case "list":
                result = _list()
            case "verify":
                result = _verify(name)
            case "register":
                result = _register(self.require(given, "path"), name, given.get("overwrite", False))
            case _:
                result = (_show if action == "show" else _remove)(self.require(inputs, "name"))
        result.title = "Model zoo"
        return result


def _list() -> AgentResult:
    found, faults = [], []
    for path in zoo.card_paths().values():
        try:
            found.append((zoo.card_at(path), path))
        except GeonbError as error:
            faults.append(Notice(f"Left out: {error.problem}", error.remedy))
    own = sum(path.parent != zoo.PACKAGED for _, path in found)
    return AgentResult(
        "needs_review" if faults else "success",
        f"{count(len(found), 'pre-trained model')} in zoo.",
        {
            "details": _Holdings(say.details_of(*each) for each in found),
            "zoo": pd.DataFrame([say.overview_row(*each) for each in found]),
        },
        list(faults),
        key_numbers=[
            KeyNumber("Packaged", f"{len(found) - own:,}", "they need only numpy"),
            KeyNumber("Yours", f"{own:,}", f"in {shown_path(absolute(zoo.own_folder()))}"),
        ],
    )


def _show(name: str, told: str = "") -> AgentResult:
    card = zoo.card_at(path := zoo.path_of(name))
    whose = "It comes with geonb" if zoo.is_packaged(name) else "It is one of yours"
    return AgentResult(
        "success",
        told or f"{card.name}: {card.description}. {whose}.",
        {
            "details": [say.details_of(card, path)],
            "model_card": say.card_table(card),
            "unseen_errors": say.errors_table(card),
        },
        [Notice(say.CAVEAT)],
        key_numbers=say.key_numbers(card),
    )


def _check_fits_its_kind(card: Card) -> None:
    """Whole files can still hold a network that geonb could not feed."""
    try:
        recipe = KINDS[card.kind].recipe.model_validate(card.recipe)
    except ValueError:
        fits = False
    else:
        fits = (recipe.shape.inputs, recipe.shape.outputs) == (
            card.shape.inputs,
            card.shape.outputs,
        )
        fits &= getattr(recipe, "band", card.band) == card.band
    if not fits:
        raise GeonbError(
            f"{card.name} is not the network that its card's recipe makes",
            "Restore its card, or train it again with this version of geonb",
        )
    KINDS[card.kind].check(card)


def _verify(name: str | None) -> AgentResult:
    rows, faults = [], []
    for each, path in ({name: zoo.path_of(name)} if name else zoo.card_paths()).items():
        row = {"name": each, "origin": say.origin_of(path), "whole": False, "sha256": ""}
        try:
            zoo.card_at(path)
            _check_fits_its_kind(card := load_model(path).card)
            row |= {"whole": True, "sha256": card.sha256}
        except GeonbError as error:
            remedy = "Install geonb again" if path.parent == zoo.PACKAGED else error.remedy
            faults.append(Notice(error.problem, remedy))
        rows.append(row)
    data, checked = (
        {"details": _Holdings(rows), "zoo": pd.DataFrame(rows)},
        count(len(rows), "model"),
    )
    if not faults:
        return AgentResult("success", f"Checked {checked}: the weights match their cards.", data)
    bad = listing([str(row["name"]) for row in rows if not row["whole"]])
    return AgentResult.failed(f"Checked {checked}. Not usable: {bad}", data=data, warnings=faults)


def _register(source: Any, name: str | None, overwrite: Any) -> AgentResult:
    if not isinstance(overwrite, bool):
        raise SettingsError(f"overwrite cannot be {overwrite!r}", "Give True or False")
    if name is not None and not re.fullmatch(NAME_PATTERN, name):
        raise SettingsError(f"{name!r} cannot name a model", NAME_RULE)
    if not isinstance(source, str | os.PathLike):
        raise SettingsError(f"path cannot be a {type(source).__name__}", "Name NAME.json")
    if not (path := absolute(source)).exists():
        raise not_found(path)
    model = load_model(path)
    _check_fits_its_kind(model.card)
    replaces = (name or model.card.name) in zoo.card_paths()
    card = zoo.register(model, name, overwrite)
    loss_path(zoo.path_of(card.name)).unlink(missing_ok=True)
    told = f"Added {card.name} to your zoo" + ", in place of the one of that name" * replaces
    return _show(
        card.name, f"{told}. Its errors are as its card states them, and were not measured."
    )


def _remove(name: str) -> AgentResult:
    path = removable(name)
    for each in (path, path.with_suffix(".npz"), loss_path(path)):
        each.unlink(missing_ok=True)
    told = "Runs that used it keep their results, but cannot be repeated or bundled without it."
    return AgentResult("success", f"Removed {name} from your zoo. {told}")


def removable(name: str) -> Path:
    """The card of a user's own model. Raises GeonbError for any other name."""
    if (path := zoo.path_of(name)).parent == zoo.PACKAGED:
        raise GeonbError(f"{name} comes with geonb", "Only your own models can be removed")
    return path

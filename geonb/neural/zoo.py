"""The models that come with geonb, and those that a user has added to the workspace."""

from functools import lru_cache
from pathlib import Path

from geonb.errors import GeonbError, suggest
from geonb.neural.cards import Card, Model, load_model, read_card, save_model
from geonb.settings import AGENT_CONFIG

PACKAGED = Path(__file__).with_name("models")


def own_folder(workspace: Path | None = None) -> Path:
    """Where a user's models are kept."""
    return (workspace or AGENT_CONFIG.workspace) / "zoo"


def card_paths() -> dict[str, Path]:
    """By name, the packaged models first. A user's file cannot stand in for one of those."""
    paths: dict[str, Path] = {}
    for folder in (PACKAGED, own_folder()):
        for path in sorted(folder.glob("[!.]*.json")):
            paths.setdefault(path.stem, path)
    return paths


def packaged_cards(kind: str) -> list[Card]:
    """Those among which geonb chooses by itself, so that every machine chooses the same."""
    found = [read_card(path) for path in sorted(PACKAGED.glob("*.json"))]
    return [card for card in found if card.kind == kind]


def is_packaged(name: str) -> bool:
    return card_paths().get(name, Path()).parent == PACKAGED


def path_of(name: str) -> Path:
    """The path of its card. Raises GeonbError if the zoo has no such model."""
    if name not in (paths := card_paths()):
        hint = "Add a file to the zoo first, with geonb zoo register"
        is_file = Path(name).suffix in (".json", ".npz", ".pt", ".pth", ".pkl", ".onnx")
        raise GeonbError(
            f"The zoo has no model {name!r}", hint if is_file else suggest(name, paths)
        )
    return paths[name]


def card_at(path: Path) -> Card:
    """Raises GeonbError unless the card has its file's name."""
    if (card := read_card(path)).name != path.stem:
        raise GeonbError(
            f"{path.name} is the card of {card.name}", "Give the files that name again"
        )
    return card


def model_named(name: str) -> Model:
    """The model, after checking its files."""
    path = path_of(name)
    return _packaged_model(name) if is_packaged(name) else _checked(path)


@lru_cache(maxsize=2)
def _packaged_model(name: str) -> Model:
    return _checked(PACKAGED / f"{name}.json")


def _checked(path: Path) -> Model:
    card_at(path)
    return load_model(path)


def check_free(name: str, overwrite: bool = False) -> None:
    """Raise GeonbError if a user's model cannot take this name."""
    if is_packaged(name):
        raise GeonbError(f"{name} is the name of a packaged model", "Choose another name")
    if name in card_paths() and not overwrite:
        raise GeonbError(
            f"The zoo already has a model {name}", "Choose another name, or remove that one first"
        )


def register(source: Path | Model, name: str | None = None, overwrite: bool = False) -> Card:
    """Add a model to the user's zoo, under its own name or `name`."""
    model = source if isinstance(source, Model) else load_model(source)
    model = model.amended(name=name) if name else model
    check_free(model.card.name, overwrite)
    return read_card(save_model(model, own_folder()))

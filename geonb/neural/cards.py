"""A model on disk: NAME.npz of weights, and NAME.json, the card that says what they are good for.

Nothing in either file is ever run. The weights are opened only once their hash is the card's.
"""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, FiniteFloat, ValidationError

from geonb.errors import FormatError
from geonb.files.atomic import write_bytes
from geonb.files.digests import digest_bytes
from geonb.files.documents import Json, read_document, write_document
from geonb.files.text import read_bytes
from geonb.neural.network import Network, Shape

MAX_WEIGHTS_BYTES = 100_000_000
NAME_PATTERN = r"^[a-z0-9][a-z0-9_-]{0,63}$"
_REMEDY = "Restore the file, or train the model again"


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if not 0 < ends[0] < ends[1]:
        raise ValueError("it must rise from above zero")
    return ends


_Span = Annotated[tuple[FiniteFloat, FiniteFloat], AfterValidator(_rising)]


class Card(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(pattern=NAME_PATTERN)
    kind: Literal["mt1d", "mt2d"]
    description: str
    command: str  # that trains it again
    seed: int
    prior: str  # the earths that it was trained on, in words
    noise: str  # and what was done to their responses
    band: _Span  # s, the periods that it may be given
    resistivity_range: _Span  # Ω·m, likewise
    recipe: Json  # the settings of the training
    shape: Shape
    constants: dict[str, FiniteFloat] = {}  # that inference needs besides
    errors: dict[str, dict[str, FiniteFloat]] = {}  # on unseen data: by test, then by measure
    trained_with: str = ""  # versions and device
    sha256: str = ""  # of the weights file


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    card: Card
    network: Network

    def __repr__(self) -> str:
        return f"<Model {self.card.name}: {self.card.shape.size:,} weights>"

    def amended(self, **fields: Any) -> "Model":
        return Model(Card.model_validate(self.card.model_dump() | fields), self.network)


def save_model(model: Model, folder: Path) -> Path:
    """Write both files, and return the card's path."""
    buffer, path = io.BytesIO(), folder / f"{model.card.name}.json"
    # np.savez would stamp the time on each member, and the same weights must give the same hash.
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, values in model.network.weights.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, values.astype("<f2"))
    write_bytes(path.with_suffix(".npz"), buffer.getvalue())
    card = model.amended(sha256=digest_bytes(buffer.getvalue())).card
    write_document(path, "network", card.model_dump(mode="json"))
    return path


def read_card(path: Path) -> Card:
    content = read_document(path, "network")
    try:
        return Card.model_validate({k: content[k] for k in content.keys() - {"format", "version"}})
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise FormatError(
            path, None, f"the card's {where} is wrong ({first['msg']})", _REMEDY
        ) from error


def load_model(path: Path) -> Model:
    """The model whose card or weights are at `path`. Raises FormatError unless both are whole."""
    card_path, weights_path = path.with_suffix(".json"), path.with_suffix(".npz")
    if path not in (card_path, weights_path) or not card_path.is_file():
        raise FormatError(
            path,
            None,
            "this is not a geonb model, which is NAME.npz with its card NAME.json",
            "Train one with geonb zoo train; other programs' checkpoints are never opened",
        )
    card, content = read_card(card_path), read_bytes(weights_path, MAX_WEIGHTS_BYTES)
    if digest_bytes(content) != card.sha256:
        cause = f"these are not the weights of {card_path.name}: their hash differs"
        raise FormatError(weights_path, None, cause, _REMEDY)
    try:
        return Model(card, Network(card.shape, _weights(content, card.shape)))
    except Exception as error:  # zipfile, its decompressors and numpy's header raise many kinds
        cause = f"the weights are not those of a geonb network ({error})"
        raise FormatError(weights_path, None, cause, _REMEDY) from error


def _weights(content: bytes, shape: Shape) -> dict[str, Any]:
    weights = {}
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WEIGHTS_BYTES:
            raise ValueError(f"they unpack to over {MAX_WEIGHTS_BYTES // 10**6} MB")
        if sorted(archive.namelist()) != sorted(f"{name}.npy" for name in shape.arrays):
            raise ValueError("they have other layers than the card")
        for name, wanted in shape.arrays.items():
            with archive.open(f"{name}.npy") as member:
                values = np.lib.format.read_array(member, allow_pickle=False)
            if values.shape != wanted or values.dtype != "<f2" or not np.isfinite(values).all():
                raise ValueError(f"{name} is not {wanted} finite half-precision numbers")
            weights[name] = values.astype(float)
    return weights

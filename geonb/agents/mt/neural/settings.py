"""What every inversion that can start from a network takes, and what its approval holds."""

from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator, model_validator

from geonb.display.words import listing
from geonb.errors import GeonbError, SettingsError
from geonb.files.documents import Json
from geonb.neural.cards import Model
from geonb.neural.zoo import model_named
from geonb.workflow.declaration import Settings, setting

_SPELLINGS = {"halfspace": "half-space", "half space": "half-space", "network": "neural"}
_OWN_STARTS = ("start_resistivity", "start_model")
_OF_THE_SOLVER = (
    *_OWN_STARTS,
    "smoothing",
    "smoothing_ratio",
    "bounds",
    "max_iterations",
    "interfaces",
)


def _start(value: Any) -> str:
    text = str(value).lower().replace("_", " ")
    return _SPELLINGS.get(text, text)


class StartSettings(Settings):
    shows_network: ClassVar[bool] = False  # whether it is run wherever the solver starts
    formerly = {"start": "half-space"}  # noqa: RUF012

    start: Annotated[Literal["auto", "neural", "half-space"], BeforeValidator(_start)] = setting(
        "auto", "Start from", "Where the solver starts. auto is whichever was measured faster.",
        solver=True,
    )  # fmt: skip
    network: str | None = setting(
        None, "Network", "A model's name in geonb zoo; by the data's periods if unset."
    )

    @model_validator(mode="after")
    def _one_start(self) -> Self:
        if self.start == "neural" and (given := self._given(_OWN_STARTS)):
            raise SettingsError(f"A neural start takes no {listing(given)}", "Give one of the two")
        if self.network and not (self.shows_network or self.starts_neural(faster=True)):
            raise SettingsError(
                f"With {listing(self._given(('start', *_OWN_STARTS)))} as given, the network "
                f"{self.network} would not be used",
                "Give one of the two",
            )
        return self

    def _given(self, names: tuple[str, ...]) -> list[str]:
        fields = type(self).model_fields
        return [n for n in names if n in fields and getattr(self, n) != fields[n].default]

    @property
    def asks_for_network(self) -> bool:
        return self.start == "neural" or self.network is not None

    @property
    def steers_solver(self) -> bool:
        """If so it may not forget a network's start, and no saving has been measured."""
        return bool(self._given(_OF_THE_SOLVER))

    def starts_neural(self, faster: bool) -> bool:
        """Whether the solver starts from the network. `faster` says whether that saves time."""
        if self.start != "auto":
            return self.start == "neural"
        return not self._given(_OWN_STARTS) and (faster or self.network is not None)


class RefineSettings(StartSettings):
    refine: bool = setting(
        True, "Refine", "Let the solver fit the data, or keep the network's model as it is."
    )

    @model_validator(mode="after")
    def _no_idle_controls(self) -> Self:
        if not self.refine and (given := self._given((*_OF_THE_SOLVER, "start"))):
            raise SettingsError(
                f"Without refine the solver does not run, so {listing(given)} would do nothing",
                "Leave that out, or refine",
            )
        return self


def network_terms(model: Model) -> Json:
    return {"network": {"name": model.card.name, "sha256": model.card.sha256}}


def approved_network(terms: Json) -> str | None:
    """The name in `terms`, if any. Raises GeonbError if the zoo's model is no longer that one."""
    if not (approved := terms.get("network")):
        return None
    if model_named(approved["name"]).card.sha256 != approved["sha256"]:
        raise GeonbError(
            f"The weights of {approved['name']} are not those that were approved",
            "Restore that model, or approve the run again",
        )
    return str(approved["name"])


def network_holds(terms: Json) -> bool:
    try:
        approved_network(terms)
    except GeonbError:
        return False
    return True

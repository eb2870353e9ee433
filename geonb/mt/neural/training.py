"""Training a network for soundings, from a recipe to a model with its card."""

from collections.abc import Callable
from pathlib import Path
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, model_validator

from geonb.mt.neural.evaluation import TEST_NOISE, calibrated, measures, trial
from geonb.mt.neural.grid import Grid
from geonb.mt.neural.inference import sizes
from geonb.mt.neural.objective import BATCH, Examples, loss
from geonb.mt.neural.priors import PRIORS
from geonb.mt.neural.recording import WORDS
from geonb.neural.cards import NAME_PATTERN, Card, Model
from geonb.neural.fitting import fit, require_torch
from geonb.neural.network import Shape

Progress = Callable[[str, float], None]  # what is being done, and the share of the whole
_DECADES = (2.0, 12.0)
_USES_OF_AN_EARTH = 12
_MOST_EARTHS, _MOST_TESTS = 400_000, 2000
_POOL_SHARE = 0.08  # of the time


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    kind: ClassVar[str] = "mt1d"

    name: str = Field(pattern=NAME_PATTERN, description="The model's name in the zoo.")
    prior: Literal["layered", "smooth", "basin"] = Field(
        "layered", description="The family of random earths to train on."
    )
    band: tuple[float, float] = Field(
        (1e-4, 1e4), description="The shortest and longest period, in s."
    )
    steps: int = Field(6000, ge=1, le=10**7, description=f"Steps of {BATCH} soundings each.")
    seed: int = Field(0, ge=0, lt=2**32, description="Of the earths, the noise and the weights.")
    width: int = Field(96, ge=8, le=1024, description="Units in each hidden layer.")
    members: int = Field(3, ge=1, le=6, description="Networks in the ensemble.")

    @model_validator(mode="after")
    def _usable_band(self) -> Self:
        low, high = self.band
        if not (low > 0 and _DECADES[0] <= np.log10(max(high / low, 1)) <= _DECADES[1]):
            raise ValueError("the band must rise through {:g} to {:g} decades".format(*_DECADES))
        return self

    @property
    def command(self) -> str:
        return (
            f"geonb zoo train {self.name} --prior {self.prior} "
            f"--band {self.band[0]:.10g},{self.band[1]:.10g} --steps {self.steps} "
            f"--seed {self.seed} --width {self.width} --members {self.members} --approve"
        )

    @property
    def shape(self) -> Shape:
        inputs, outputs = sizes(Grid(self.band))
        return Shape(
            inputs=inputs, outputs=outputs, width=self.width, blocks=3, members=self.members
        )

    @property
    def seconds(self) -> float:
        """Rough time on one core."""
        return 5 + self.steps * (0.014 + 0.007 * self.members + 4e-8 * self.shape.size)


def train_layered(
    recipe: Recipe, *, checkpoint: Path | None = None, progress: Progress | None = None
) -> tuple[Model, np.ndarray]:
    """The trained model, calibrated and tested on unseen earths, and the loss at each step."""
    require_torch()
    tell = progress or (lambda *_: None)
    prior, band = PRIORS[recipe.prior], recipe.band
    earths = min(BATCH * recipe.steps // _USES_OF_AN_EARTH + BATCH, _MOST_EARTHS)
    examples = Examples(
        prior, Grid(band), earths, recipe.seed,
        lambda share: tell(f"Computing the responses of {earths:,} earths", _POOL_SHARE * share),
    )  # fmt: skip
    fitted = fit(
        recipe.shape, examples, loss, steps=recipe.steps, seed=recipe.seed, checkpoint=checkpoint,
        progress=lambda done, steps, value: tell(
            f"Step {done:,} of {steps:,}: loss {value:.3f}",
            _POOL_SHARE + (0.98 - _POOL_SHARE) * done / steps,
        ),
    )  # fmt: skip
    tell("Calibrating, and testing on unseen earths", 0.98)
    card = Card(
        name=recipe.name,
        kind="mt1d",
        description=f"1D MT from {band[0]:g} to {band[1]:g} s, for {recipe.prior} earths",
        command=recipe.command,
        seed=recipe.seed,
        prior=prior.words,
        noise=WORDS,
        band=band,
        resistivity_range=prior.resistivity_range,
        recipe=recipe.model_dump(mode="json"),
        shape=recipe.shape,
        trained_with=fitted.trained_with,
    )
    return tested(Model(card, fitted.network), recipe, min(earths, _MOST_TESTS)), fitted.losses


def tested(model: Model, recipe: Recipe, count: int) -> Model:
    """With the calibration and the errors on its card, each from earths of its own."""
    rng, own, other = (
        np.random.default_rng([recipe.seed, 3]),
        recipe.prior,
        PRIORS[recipe.prior].unlike,
    )
    model = calibrated(model, trial(rng, count, own, recipe.band, None))
    tests: dict[str, tuple[str, float | None]] = {
        f"{own} earths, {TEST_NOISE:.0%} noise": (own, TEST_NOISE),
        f"{own} earths, field noise": (own, None),
    }
    for unseen in (other, "rough"):
        tests[f"{unseen} earths, never trained on, {TEST_NOISE:.0%} noise"] = unseen, TEST_NOISE
    errors = {
        name: measures(model, trial(rng, count, prior, recipe.band, noise))
        for name, (prior, noise) in tests.items()
    }
    return model.amended(errors=errors)

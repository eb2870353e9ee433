"""Training a network for profiles, from a recipe to a model with its card."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import ClassVar

from pydantic import BaseModel, ConfigDict, Field

from geonb.mt.neural2d.earths import PRIOR
from geonb.mt.neural2d.objective import BATCH, batch_of, loss
from geonb.mt.neural2d.samples import draw_samples
from geonb.mt.neural2d.scoring import unseen_errors
from geonb.mt.neural2d.surveys import NOISE
from geonb.mt.neural2d.validity import RANGE
from geonb.mt.neural2d.windows import INPUTS, LAYOUT, LEVELS
from geonb.mt.sites import Floats
from geonb.neural.cards import NAME_PATTERN, Card, Model
from geonb.neural.fitting import fit, require_torch
from geonb.neural.network import Shape

# The network has no scale of its own, so these only keep it to what MT measures.
_BAND, _RESISTIVITY = (1e-6, 1e5), (0.01, 1e6)
_EARTH_SECONDS, _TEST_SECONDS = 0.6, 2.5
_MOST_TESTS = 30


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
    kind: ClassVar[str] = "mt2d"

    name: str = Field(pattern=NAME_PATTERN, description="The model's name in the zoo.")
    earths: int = Field(
        900, ge=1, le=20_000, description="2D earths to compute; each takes 0.4 MB of memory."
    )
    steps: int = Field(9000, ge=1, le=10**7, description=f"Steps of {BATCH} stations each.")
    seed: int = Field(0, ge=0, lt=2**32, description="Of the earths, the noise and the weights.")
    width: int = Field(160, ge=8, le=1024, description="Units in each hidden layer.")

    @property
    def command(self) -> str:
        return (
            f"geonb zoo train {self.name} --kind {self.kind} --earths {self.earths} "
            f"--steps {self.steps} --seed {self.seed} --width {self.width} --approve"
        )

    @property
    def shape(self) -> Shape:
        return Shape(inputs=INPUTS, outputs=LEVELS.size, width=self.width, blocks=3)

    @property
    def tests(self) -> int:
        """The number of unseen lines on which the errors are measured."""
        return min(self.earths // 20 + 1, _MOST_TESTS)

    @property
    def seconds(self) -> float:
        """Rough time on one core."""
        computing = _EARTH_SECONDS * self.earths + _TEST_SECONDS * self.tests
        return 3 + computing + self.steps * (0.018 + 6e-8 * self.shape.size)


def train_profile(
    recipe: Recipe,
    *,
    checkpoint: Path | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> tuple[Model, Floats]:
    """The trained model, tested on unseen earths, and the loss at each step.

    Until it ends, the earths' responses are kept in a folder beside the `checkpoint` file.
    """
    require_torch()
    tell = progress or (lambda *_: None)
    drawn = _EARTH_SECONDS * recipe.earths / recipe.seconds
    trained = 1 - _TEST_SECONDS * recipe.tests / recipe.seconds
    folder = checkpoint and checkpoint.with_suffix(".responses")
    tell("Computing 2D responses", 0.0)
    samples = draw_samples(
        recipe.earths, recipe.seed, folder,
        lambda n, of: tell(f"Computing 2D responses: {n:,} of {of:,} earths", drawn * n / of),
    )  # fmt: skip
    fitted = fit(
        recipe.shape, lambda rng: batch_of(samples, rng), loss,
        steps=recipe.steps, seed=recipe.seed, rate=1.5e-3, checkpoint=checkpoint,
        progress=lambda n, of, value: tell(
            f"Step {n:,} of {of:,}: loss {value:.3f}", drawn + (trained - drawn) * n / of
        ),
    )  # fmt: skip
    card = Card(
        name=recipe.name,
        kind="mt2d",
        description=f"2D MT from TE and TM at any scale, for {RANGE}",
        command=recipe.command,
        seed=recipe.seed,
        prior=PRIOR,
        noise=NOISE,
        band=_BAND,
        resistivity_range=_RESISTIVITY,
        recipe=recipe.model_dump(mode="json"),
        shape=recipe.shape,
        constants={"layout": LAYOUT},
        trained_with=fitted.trained_with,
    )
    model = Model(card, fitted.network)
    errors = unseen_errors(
        model, recipe.tests,
        lambda n, of: tell(f"Testing on unseen line {n} of {of}", 1 - (1 - trained) * (1 - n / of)),
    )  # fmt: skip
    if folder:
        shutil.rmtree(folder)
    return model.amended(errors=errors), fitted.losses

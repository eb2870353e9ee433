"""Small real trainings. They need torch."""

import sys
from pathlib import Path

import numpy as np
import pytest

from geonb.errors import GeonbError
from geonb.mt.neural.curves import encode
from geonb.mt.neural.evaluation import trial
from geonb.mt.neural.grid import Grid
from geonb.mt.neural.objective import Examples, loss
from geonb.mt.neural.priors import PRIORS
from geonb.mt.neural.training import Recipe, train_layered
from geonb.neural import fitting
from geonb.neural.cards import load_model, save_model
from geonb.neural.network import propagate
from geonb.neural.zoo import model_named

SMALL = {"name": "small", "band": (0.01, 10), "width": 24, "members": 2}


@pytest.fixture
def torch():
    return pytest.importorskip("torch", reason="training needs the extra train")


def test_without_torch_training_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(GeonbError, match=r'pip install "geonb\[train\]"'):
        train_layered(Recipe(**SMALL))


@pytest.mark.slow
def test_a_small_training_lowers_the_loss_and_the_misfit_on_unseen_earths(torch):
    told = []
    model, losses = train_layered(Recipe(steps=80, **SMALL), progress=lambda *now: told.append(now))
    untrained, _ = train_layered(Recipe(steps=1, **SMALL))
    assert losses[-10:].mean() < 0.7 * losses[:3].mean()
    before, after = (next(iter(m.card.errors.values()))["median_rms"] for m in (untrained, model))
    assert after < 0.6 * before
    assert [share for _, share in told] == sorted(share for _, share in told)
    assert any(text.startswith("Step 80 of 80") for text, _ in told)
    assert load_model(save_model(model, Path())).card.errors == model.card.errors


@pytest.mark.slow
def test_numpy_gives_what_torchs_own_layers_give(torch):
    model = model_named("mt1d-amt-layered")
    curves = trial(np.random.default_rng(0), 20, "layered", model.card.band, None).curves
    inputs, blocks = encode(curves, Grid(model.card.band))[0], model.card.shape.blocks
    x = torch.tensor(inputs, dtype=torch.float32)
    weights = {n: torch.tensor(v, dtype=torch.float32) for n, v in model.network.weights.items()}

    def linear(name, values):
        return torch.nn.functional.linear(values, weights[name][2].T, weights[f"{name}_bias"][2, 0])

    hidden = linear("in", x)
    for block in range(blocks):
        hidden = hidden + linear(f"down{block}", linear(f"up{block}", hidden).relu())
    np.testing.assert_allclose(model.network(inputs)[2], linear("out", hidden), atol=1e-4)
    as_trained = propagate(weights, x, blocks, torch.relu)
    np.testing.assert_allclose(model.network(inputs), as_trained, atol=1e-4)


@pytest.mark.slow
def test_an_interrupted_training_resumes_to_the_same_weights(torch, monkeypatch):
    monkeypatch.setattr(fitting, "_SAVE_EVERY", 4)
    recipe, checkpoint = Recipe(**SMALL), Path("checkpoint.npz")
    examples = Examples(PRIORS["layered"], Grid(recipe.band), 100, 0, lambda share: None)
    drawn = []

    def until_stopped(rng):
        drawn.append(1)
        if len(drawn) == 7:
            raise KeyboardInterrupt
        return examples(rng)

    def train(batch, seed=0, **options):
        return fitting.fit(recipe.shape, batch, loss, steps=10, seed=seed, device="cpu", **options)

    with pytest.raises(KeyboardInterrupt):
        train(until_stopped, checkpoint=checkpoint)
    resumed, whole = train(examples, checkpoint=checkpoint), train(examples)
    assert resumed.resumed_at == 4 and np.array_equal(resumed.losses, whole.losses)
    for name, values in whole.network.weights.items():
        assert np.array_equal(resumed.network.weights[name], values)
    assert not np.array_equal(train(examples, seed=1).losses, whole.losses)
    with pytest.raises(GeonbError, match="another training"):
        train(examples, seed=1, checkpoint=checkpoint)

"""Model files: what is saved comes back, and nothing else is opened."""

import io
import json
import pickle
import zipfile
from pathlib import Path

import numpy as np
import pytest

from geonb.errors import FormatError, GeonbError
from geonb.files.digests import digest_file
from geonb.neural import zoo
from geonb.neural.cards import Card, Model, load_model, save_model
from geonb.neural.network import Network, Shape

SHAPE = Shape(inputs=3, outputs=2, width=4, blocks=1, members=2)


class Trap:
    """Unpickling it makes a file."""

    def __reduce__(self):
        return Path.touch, (Path("sprung"),)


@pytest.fixture
def model():
    rng = np.random.default_rng(0)
    weights = {n: rng.normal(size=s).astype("f2").astype(float) for n, s in SHAPE.arrays.items()}
    card = Card(
        name="mine", kind="mt1d", description="", command="", seed=0, prior="", noise="",
        band=(1, 100), resistivity_range=(1, 100), recipe={}, shape=SHAPE,
    )  # fmt: skip
    return Model(card, Network(SHAPE, weights))


def with_weights(card, content):
    """Replace the weights, and make the card vouch for them."""
    card.with_suffix(".npz").write_bytes(content)
    digest = digest_file(card.with_suffix(".npz"))
    card.write_text(json.dumps(json.loads(card.read_text()) | {"sha256": digest}))


def archive(**arrays):
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)
    return buffer.getvalue()


def test_the_network_is_its_formula(model):
    w, x = {n: v[1] for n, v in model.network.weights.items()}, np.array([[0.5, -1.0, 2.0]])
    hidden = x @ w["in"] + w["in_bias"]
    hidden += np.maximum(hidden @ w["up0"] + w["up0_bias"], 0) @ w["down0"] + w["down0_bias"]
    np.testing.assert_allclose(model.network(x)[1], hidden @ w["out"] + w["out_bias"])
    np.testing.assert_allclose(model.network.with_outputs(1)(x), model.network(x)[..., :1])


def test_a_model_comes_back_exactly_and_saves_to_the_same_bytes(model):
    card = save_model(model, Path("a"))
    again = load_model(card.with_suffix(".npz"))
    x = np.eye(3)
    assert np.array_equal(again.network(x), model.network(x))
    assert save_model(again, Path("b")).read_bytes() == card.read_bytes()


def test_one_changed_bit_is_refused(model):
    weights = save_model(model, Path()).with_suffix(".npz")
    content = bytearray(weights.read_bytes())
    content[200] ^= 1
    weights.write_bytes(content)
    with pytest.raises(FormatError, match="hash differs"):
        load_model(weights)


def test_foreign_weights_are_refused_unrun_even_if_the_card_vouches_for_them(model):
    card, good = (
        save_model(model, Path()),
        {k: v.astype("f2") for k, v in model.network.weights.items()},
    )
    of_torch = io.BytesIO()
    with zipfile.ZipFile(of_torch, "w") as checkpoint:
        checkpoint.writestr("archive/data.pkl", pickle.dumps(Trap()))
    packed = io.BytesIO()
    np.savez_compressed(packed, **good)
    unclosed = io.BytesIO()
    with zipfile.ZipFile(unclosed, "w") as broken:
        for name in good:
            broken.writestr(f"{name}.npy", b"\x93NUMPY\x01\x00\x02\x00{(")
    foreign = [
        packed.getvalue()[:56] + b"\xff" * 20 + packed.getvalue()[76:],
        unclosed.getvalue(),
        b"",
        pickle.dumps(Trap()),
        of_torch.getvalue(),
        archive(**good)[:-40],
        archive(**good | {"in": np.array([Trap()], dtype=object)}),
        archive(**good | {"in": good["in"][:1]}),
        archive(**good | {"out": good["out"] * np.nan}),
        archive(**good | {"extra": good["in"]}),
    ]
    for content in foreign:
        with_weights(card, content)
        with pytest.raises(FormatError, match="not those of a geonb network"):
            load_model(card)
    assert not Path("sprung").exists()
    with_weights(card, archive(**good))
    assert load_model(card).card.name == "mine"


def test_another_programs_checkpoint_is_not_opened():
    Path("net.pt").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(FormatError, match="never opened"):
        zoo.register(Path("net.pt"))
    assert not Path("sprung").exists()


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"name": "../up"}, "name is wrong"),
        ({"band": [0, 1]}, "band"),
        ({"resistivity_range": [100, 1]}, "resistivity_range .* must rise"),
        ({"constants": {"widening": [1, 2]}}, "constants.widening"),
        ({"version": 99}, "Upgrade"),
    ],
)
def test_a_faulty_card_names_its_fault(model, change, told):
    card = save_model(model, Path())
    card.write_text(json.dumps(json.loads(card.read_text()) | change))
    with pytest.raises(FormatError, match=told):
        load_model(card)


def test_a_registered_model_is_found_and_replaces_nothing_silently(model):
    assert zoo.register(save_model(model, Path("sent"))).name == zoo.model_named("mine").card.name
    with pytest.raises(GeonbError, match="already has"):
        zoo.register(model)
    with pytest.raises(GeonbError, match="packaged"):
        zoo.register(model, "mt1d-basin", overwrite=True)
    with pytest.raises(GeonbError, match="Did you mean 'mine'"):
        zoo.model_named("mien")


def test_the_packaged_models_are_whole_tested_and_small():
    models = [zoo.model_named(path.stem) for path in zoo.PACKAGED.glob("*.json")]
    assert len({(each.card.kind, each.card.band, each.card.prior) for each in models}) >= 5
    assert all(each.card.errors and each.card.name in each.card.command for each in models)
    assert sum(path.stat().st_size for path in zoo.PACKAGED.iterdir()) < 10_000_000

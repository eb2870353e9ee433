"""The network for profiles: what it is trained on, what it is shown, and its range."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from geonb.earth.mesh import Mesh
from geonb.errors import GeonbError
from geonb.mt.invert1d.soundings import as_data
from geonb.mt.layered import layered_impedance
from geonb.mt.neural2d import objective
from geonb.mt.neural2d.curves import Curves
from geonb.mt.neural2d.earths import Earth
from geonb.mt.neural2d.samples import UNSEEN, draw_samples, earth_of
from geonb.mt.neural2d.section import network_section
from geonb.mt.neural2d.training import Recipe, train_profile
from geonb.mt.neural2d.validity import cautions, check_layout, refusals
from geonb.mt.neural2d.windows import mirrored, windows
from geonb.mt.sites import MU_0
from geonb.neural.zoo import model_named

PERIOD, POSITION = np.logspace(-3, 1, 17), 500.0 * np.arange(9)
MESH = Mesh(np.linspace(-500, 4500, 21), np.append(0, np.geomspace(10, 2e4, 50)), np.zeros(21))


@pytest.fixture(scope="module")
def model():
    return model_named("mt2d-profile")


def layered(resistivity=(200, 10, 500), period=PERIOD, position=POSITION):
    """The exact response of three layers at every station, with errors of 5%."""
    data = as_data(period, layered_impedance(period, np.array(resistivity), np.array([400, 600])))
    values = np.broadcast_to(data, (len(position), 2, *data.shape)).copy()
    error = 0.05 * np.array([2 / np.log(10), 180 / np.pi])[:, None]
    return Curves(np.asarray(position, float), period, values, error**-2 + 0 * values)


def changed(curves, where, values=0.0, weight=1.0):
    """With `values` added, and `weight` multiplied, at the index `where`."""
    new = replace(curves, values=curves.values.copy(), weight=curves.weight.copy())
    new.values[where] += values
    new.weight[where] *= weight
    return new


def uneven():
    rng, curves = np.random.default_rng(0), layered(position=POSITION + 90 * (np.arange(9) % 3))
    curves = changed(curves, np.s_[:], values=rng.normal(0, 0.1, curves.values.shape))
    return changed(curves, np.s_[2, 0, :, 4:11], weight=0)


def test_the_packaged_card_is_its_recipes_and_beats_both_simpler_starts(model):
    assert model.card.command == Recipe(**model.card.recipe).command
    network, stitched, half_space = model.card.errors.values()
    for measure in ("median_rms", "rms_error_decades"):
        assert network[measure] < stitched[measure] < half_space[measure]


def test_over_layers_the_section_is_level_and_has_their_response(model):
    section = network_section(model, layered(), MESH)
    assert np.ptp(section, axis=1).max() < 0.2
    z, true = (
        layered_impedance(PERIOD, 10 ** section[:, 10], np.diff(MESH.depths[:-1])),
        layered_impedance(PERIOD, np.array([200, 10, 500]), np.array([400, 600])),
    )
    assert np.abs(np.log(z / true)).mean() < 0.1
    assert 400 < MESH.depth[section[:, 10].argmin()] < 1000


def test_the_section_obeys_the_scaling_laws_of_induction(model):
    curves = uneven()
    section = network_section(model, curves, MESH)
    larger = replace(curves, position=30 * curves.position, period=900 * curves.period)
    mesh = Mesh(30 * MESH.edges, 30 * MESH.depths, MESH.ground)
    assert_allclose(network_section(model, larger, mesh), section, atol=1e-6)
    resistive = replace(changed(curves, np.s_[:, :, 0], values=2), period=curves.period / 100)
    assert_allclose(network_section(model, resistive, MESH), section + 2, atol=1e-6)


def test_mirrored_inputs_are_those_of_the_line_from_its_other_end():
    curves = uneven()
    inputs, turned = (
        windows(replace(curves, position=s * curves.position)).inputs for s in (1, -1)
    )
    assert_allclose(mirrored(inputs), turned, atol=1e-9)
    assert np.abs(inputs - turned).max() > 0.1


def test_masked_data_and_the_order_of_the_stations_change_nothing(model):
    curves = changed(uneven(), np.s_[5], weight=0)
    wild = changed(curves, curves.weight == 0, values=50)
    order = np.random.default_rng(1).permutation(9)
    wild = Curves(wild.position[order], wild.period, wild.values[order], wild.weight[order])
    assert_allclose(*(network_section(model, each, MESH) for each in (wild, curves)), atol=1e-9)


@pytest.mark.parametrize(
    ("curves", "why"),
    [
        (changed(layered(), np.s_[2:], weight=0), "at 3 places, and they are at 2"),
        (layered(period=np.logspace(-2, -1, 8)), "spans 1.00 decades"),
        (layered(position=POSITION / 1000), "Bostick depths lie outside"),
        (layered(position=POSITION * 1000), "Bostick depths lie outside"),
        (layered(period=PERIOD * 1e7, position=POSITION * 1e4), "periods lie outside"),
        (layered([1e7] * 3, position=POSITION * 100), "apparent resistivities lie outside"),
        (changed(layered(), np.s_[:, 1, 1], values=90), "50% of the phases"),
        (changed(layered(), np.s_[:2, :, 0], values=-3.5), "and it knows 4"),
    ],
)
def test_data_unlike_the_training_are_refused(model, curves, why):
    assert why in "; ".join(refusals(curves, model.card))


@pytest.mark.parametrize(
    ("curves", "why"),
    [
        (layered(), ""),
        (changed(layered(), np.s_[:, 0], weight=0), "there are only TM data"),
        (layered(position=POSITION[:4]), "there are data at only 4 places"),
        (layered(position=POSITION + 4000 * (POSITION > 2000)), "the line has a gap of 4.5 km"),
        (changed(layered(), np.s_[:], weight=0.01), "most errors are over 25%"),
        (changed(layered(), np.s_[0, :, 1], values=90), "11% of the phases lie outside 0 to 90°"),
    ],
)
def test_data_at_the_edge_of_the_training_get_a_caution(model, curves, why):
    assert refusals(curves, model.card) == []
    assert [told.partition(",")[0] for told in cautions(curves, model.card)] == [why] * bool(why)


def test_a_network_for_other_inputs_is_refused(model):
    with pytest.raises(GeonbError, match="reads single soundings"):
        check_layout(model_named("mt1d-broadband-layered").card)
    with pytest.raises(GeonbError, match="inputs that this release does not make"):
        check_layout(model.amended(constants={"layout": 0}).card)


@pytest.mark.slow
def test_a_training_mesh_gives_layers_their_exact_response():
    earth = earth_of(0, UNSEEN, 0)
    column = earth.log_rho[:, 50]
    level = Earth(earth.mesh, column[:, None] + 0 * earth.log_rho, earth.period[::7])
    exact = layered_impedance(level.period, 10**column, np.diff(earth.mesh.depths[:-1]))
    assert np.abs(level.response() - np.log(exact)[:, None]).max() < 0.02


@pytest.mark.slow
def test_the_loss_computes_the_exact_response_of_layers():
    torch = pytest.importorskip("torch", reason="training needs the extra train")
    log_rho, thickness = np.array([[2.3, 0.5, 3.0, 1.0]]), np.array([100.0, 300.0, 2000.0])
    wavenumber = np.sqrt(np.pi * MU_0 / PERIOD)[None]
    found = objective.layered_response(*map(torch.tensor, (log_rho, thickness, wavenumber)))
    exact = layered_impedance(PERIOD, 10 ** log_rho[0], thickness)
    assert_allclose(found.numpy() * (1 + 1j) * wavenumber, exact[None], rtol=1e-5)


@pytest.mark.slow
def test_a_stopped_training_keeps_its_responses_and_lowers_the_loss(monkeypatch):
    pytest.importorskip("torch", reason="training needs the extra train")
    recipe, checkpoint = Recipe(name="small", earths=1, steps=30, width=16), Path("small.npz")

    def stop(message, share):
        if message.startswith("Step"):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_profile(recipe.model_copy(update={"steps": 1}), checkpoint=checkpoint, progress=stop)
    checkpoint.unlink()
    (kept,) = Path("small.responses").iterdir()
    with monkeypatch.context() as patch:
        patch.setattr(Earth, "response", None)
        draw_samples(1, 0, kept.parent, lambda *_: None)
    trained, losses = train_profile(recipe, checkpoint=checkpoint)
    assert losses[-5:].mean() < 0.9 * losses[:3].mean() and not kept.parent.exists()
    check_layout(trained.card)
    network, _, half_space = (each["median_rms"] for each in trained.card.errors.values())
    assert network < half_space


def test_damaged_responses_are_named():
    Path("responses-1-0-0-1.npy").write_bytes(b"cut")
    with pytest.raises(GeonbError, match=r"responses-1-0-0-1\.npy is damaged"):
        draw_samples(1, 0, Path(), lambda *_: None)

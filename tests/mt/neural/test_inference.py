"""The packaged networks, on earths and noise that these tests make for themselves."""

from dataclasses import replace

import numpy as np
import pytest

from geonb.errors import GeonbError
from geonb.mt.invert1d import Sounding
from geonb.mt.layered import layered_impedance
from geonb.mt.neural.curves import Curves
from geonb.mt.neural.evaluation import measures, trial
from geonb.mt.neural.grid import Grid, depths_of, reduced_impedance
from geonb.mt.neural.inference import Prediction, intervals, predict
from geonb.mt.neural.priors import PRIORS
from geonb.mt.neural.starting import neural_starts
from geonb.mt.sites import MU_0
from geonb.neural.zoo import model_named, packaged_cards

BROADBAND = "mt1d-broadband-layered"
PERIOD = np.logspace(-3, 3, 37)
DEPTHS = np.geomspace(10, 1e5, 41)


def sounding(rho=(100, 5, 1000), thickness=(500, 1500), period=PERIOD, noise=0.0, name="A", seed=0):
    z, rng = layered_impedance(period, rho, thickness), np.random.default_rng(seed)
    z = z * (1 + noise * (rng.normal(size=z.size) + 1j * rng.normal(size=z.size)))
    error, kept = np.full(z.size, noise or 0.05), np.full(z.size, True)
    return Sounding(name, "det", None, None, period, z, error, kept, 0)


def test_the_quick_recursion_is_the_forward_solvers():
    grid = Grid((1e-3, 1e3))
    log_rho = np.random.default_rng(0).uniform(-1, 5, grid.layers)
    thickness = np.diff(depths_of(log_rho, grid.interfaces), prepend=0)
    z = reduced_impedance(10 ** (log_rho / 2), grid.tangents(PERIOD))
    np.testing.assert_allclose(
        z * np.sqrt(2j * np.pi * MU_0 / PERIOD), layered_impedance(PERIOD, 10**log_rho, thickness)
    )


@pytest.mark.parametrize("shift", [1.0, 1.07])  # shared periods, and each station's own
def test_the_stated_misfit_is_that_of_the_model_to_all_the_data(shift):
    stations = [sounding(period=PERIOD * 30 * shift**k, noise=0.05, seed=k) for k in range(4)]
    found = predict(model_named(BROADBAND), Curves.of(stations))
    for each, log_rho, depths, rms in zip(
        stations, found.log_rho, found.depths, found.rms, strict=True
    ):
        ratio = np.log(
            each.z / layered_impedance(each.period, 10**log_rho, np.diff(depths, prepend=0))
        )
        assert rms == pytest.approx(np.sqrt(np.mean(np.abs(ratio) ** 2) / 2) / 0.05)


def test_a_buried_conductor_is_found_with_its_conductance():
    found = predict(model_named(BROADBAND), Curves.of([sounding()]))
    shallow, within, deep = 10 ** found.at(np.array([150.0, 1100.0, 30e3]))[0]
    assert shallow == pytest.approx(100, rel=0.2) and within == pytest.approx(5, rel=0.3)
    assert deep > 200 and found.rms[0] < 0.5
    assert 5000 / found.on(np.array([5000.0]))[0, 0] == pytest.approx(5 + 300 + 3, rel=0.1)


def test_new_layers_keep_the_conductance():
    two = Prediction(np.log10([[10.0, 1000.0]]), np.array([[100.0]]), np.zeros(1))
    np.testing.assert_allclose(two.on(np.array([50.0, 150.0])), [[10, 100 / 5.05, 1000]])


@pytest.mark.parametrize("card", packaged_cards("mt1d"), ids=lambda card: card.name)
def test_on_unseen_earths_of_its_prior_a_network_fits_and_its_intervals_hold(card):
    unseen = trial(np.random.default_rng(2026), 150, card.recipe["prior"], card.band, 0.05)
    found, stated = measures(model_named(card.name), unseen), next(iter(card.errors.values()))
    assert found["median_rms"] <= 1.5 and 0.85 <= found["coverage"] <= 0.95
    assert found["median_rms"] == pytest.approx(stated["median_rms"], abs=0.05)
    assert found["mean_error_decades"] == pytest.approx(stated["mean_error_decades"], rel=0.2)


def test_intervals_widen_with_noise_and_in_a_resistor():
    curves = Curves.of([sounding(noise=0.02), sounding(noise=0.15)])
    low, median, high = intervals(model_named(BROADBAND), curves, np.geomspace(100, 30e3, 26))
    assert (low < median).all() and (median < high).all()
    width = high - low
    assert width[1].mean() > width[0].mean() and width[1, 0] > 2 * width[0, 0]
    assert width[0, 16] > 2 * width[0, 9]  # at 3.8 km, below the conductor, and at 780 m, in it


def test_a_station_does_not_depend_on_the_others_or_on_rejected_data():
    own = sounding(noise=0.05)
    own = replace(own, kept=np.arange(PERIOD.size) != 9)
    spoilt = replace(own, z=np.where(own.kept, own.z, 1e3 * own.z))
    crowd = [sounding((3, 300), (200,), name=str(k)) for k in range(300)]
    alone = neural_starts([own], DEPTHS, BROADBAND).resistivity[0]
    among = neural_starts([*crowd, spoilt], DEPTHS, BROADBAND).resistivity[-1]
    np.testing.assert_allclose(among, alone, rtol=1e-9)


@pytest.mark.parametrize(
    ("band", "name"),
    [((-4, 0), "mt1d-amt-layered"), ((-3, 3), BROADBAND), ((1, 4.6), "mt1d-longperiod-layered")],
)
def test_the_band_chooses_the_network(band, name):
    starts = neural_starts([sounding(period=np.logspace(*band, 20))], DEPTHS)
    assert starts.model.card.name == name and not starts.refused and not starts.cautions


def test_data_outside_the_range_are_refused_or_warned_of():
    stations = [
        sounding(period=np.logspace(-4, 0, 20), name="inside"),
        sounding(period=np.logspace(-4, 2, 20), name="longer"),
        sounding(period=np.logspace(0, 4, 20), name="long"),
        sounding(period=np.logspace(-2, -1.5, 20), name="narrow"),
        sounding(period=np.logspace(-4, 0, 4), name="sparse"),
        sounding((1e7, 1e6), (500,), np.logspace(-4, 0, 20), name="resistive"),
        sounding(period=np.logspace(-4, 0, 20), noise=0.5, name="noisy"),
    ]
    starts = neural_starts(stations, DEPTHS, "mt1d-amt-layered")
    assert list(starts.refused) == ["long", "narrow", "sparse", "resistive"]
    assert "10 s" in starts.refused["long"] and "100,000 Ω·m" in starts.refused["resistive"]
    assert list(starts.cautions) == ["longer", "noisy"]
    assert np.isfinite(starts.resistivity).all(axis=1).tolist() == starts.accepted.tolist()
    assert starts.accepted.sum() == 3


def test_a_card_whose_band_was_widened_by_hand_is_refused():
    with pytest.raises(GeonbError, match="not its own"):
        predict(model_named(BROADBAND).amended(band=(1e-8, 1e8)), Curves.of([sounding()]))


@pytest.mark.parametrize("name", PRIORS)
def test_a_priors_earths_keep_to_its_stated_range(name):
    earths = PRIORS[name].draw(np.random.default_rng(0), 500, (1e-3, 1e3))
    low, high = np.log10(PRIORS[name].resistivity_range)
    assert low <= earths.log_rho.min() < low + 0.1 and high - 0.1 < earths.log_rho.max() <= high
    assert (np.diff(earths.depths, prepend=0) > 0).all()

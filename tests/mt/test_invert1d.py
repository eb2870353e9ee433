from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal

from geonb.compute.local import local_executor
from geonb.display.style import figure_style
from geonb.earth.section_plot import section_figure
from geonb.errors import GeonbError
from geonb.mt.invert1d import estimate_seconds, invert_soundings, layer_depths, soundings_for
from geonb.mt.invert1d.station import sounding_problem
from geonb.mt.layered import layered_impedance
from geonb.mt.plots.fit_curves import fit_curves
from geonb.mt.plots.misfit import misfit_figure
from geonb.mt.sites import Site

PERIOD = np.logspace(-3, 3, 37)
CONDUCTOR = ([200.0, 4.0, 500.0], [800.0, 400.0])  # 100 S at 800 m


def site(name="a", earth=CONDUCTOR, period=PERIOD, noise=0.0, factor=1.0, longitude=None, seed=0):
    scatter = np.random.default_rng(seed).standard_normal((period.size, 2)) @ [1, 1j]
    z = layered_impedance(period, *earth) * np.exp(noise * scatter) * factor
    tensor = z[:, None, None] * np.array([[0, 1], [-1, 0]])
    return Site(
        name, longitude and 10.0, longitude, None, 1 / period, tensor, np.full(tensor.shape, np.nan)
    )


def invert(*sites, floor=0.05, original=None, **options):
    soundings = soundings_for(sites, error_floor=floor, original=original)
    return invert_soundings(soundings, layer_depths(soundings), **options)


def survey():
    """A plain station, a noisy one, one with five periods rejected, and two without a model."""
    whole = [
        site(name, noise=0.2 if name == "noisy" else 0.02, longitude=20 - 0.01 * place)
        for place, name in enumerate(["plain", "noisy", "edited", "rejected", "$x^$" + "long" * 30])
    ]
    whole[4] = replace(whole[4], z=whole[4].z * np.nan)
    edited = [replace(station, z=station.z.copy()) for station in whole]
    edited[2].z[10:15] = edited[3].z[:] = np.nan
    return edited, whole


@pytest.fixture(scope="module")
def result():
    edited, whole = survey()
    return invert(*edited, original=whole)


def test_jacobian_of_the_data_matches_central_differences():
    problem = sounding_problem(soundings_for([site()])[0], np.geomspace(20, 1e5, 15))
    model = np.random.default_rng(0).normal(4, 2, 16)
    nudged = [problem.response(model + d) - problem.response(model - d) for d in 1e-5 * np.eye(16)]
    assert_allclose(problem.jacobian(model), np.transpose(nudged) / 2e-5, atol=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_a_conductor_is_recovered_in_place_with_its_conductance(seed):
    result = invert(site(noise=0.016, seed=seed), floor=0.02)
    depth = np.arange(0.5, 3000)
    rho = result.model.sample(0, depth)

    assert 0.99 <= result.rms <= 1
    assert np.sum(1 / rho) == pytest.approx(800 / 200 + 100 + 1800 / 500, rel=0.1)
    assert 800 <= depth[rho.argmin()] <= 1200


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("floor", [0.02, 0.05])
def test_random_layered_earths_are_fitted_from_any_start(seed, floor):
    random = np.random.default_rng(seed)
    earth = 10 ** random.uniform(0, 4, 5), np.sort(10 ** random.uniform(1.5, 4.3, 4))
    station = site(earth=earth, noise=0.7 * floor, seed=seed)
    results = [invert(station, floor=floor, start_resistivity=start) for start in (None, 0.1, 1e5)]

    assert all(each.stations["fitted"][0] and each.rms <= 1 for each in results)
    seen = results[0].model.tops < results[0].model.depth_of_investigation[0]
    logs = np.log10([each.model.resistivity[seen, 0] for each in results])
    assert np.ptp(logs, axis=0).max() < 0.1


def reach(**options):
    return invert(site(**options)).model.depth_of_investigation[0]


def test_depth_of_investigation_follows_the_skin_depth():
    uniform = ([100.0], [])
    deep, shallow = reach(earth=uniform), reach(earth=uniform, period=PERIOD[:25])

    assert 1 < deep / (503 * np.sqrt(100 * PERIOD[-1])) < 2  # Spies (1989) gives 1.5
    assert deep / shallow == pytest.approx(10, rel=0.02)


def test_depth_of_investigation_shrinks_under_a_conductor_and_with_larger_errors():
    period, depths = PERIOD[:19], np.geomspace(10, 3e4, 40)

    def on_one_grid(earth, floor=0.05):
        soundings = soundings_for([site(earth=earth, period=period)], error_floor=floor)
        return invert_soundings(soundings, depths).model.depth_of_investigation[0]

    uniform = on_one_grid(([100.0], []))
    assert on_one_grid(([100.0, 0.5, 100.0], [300.0, 1000.0])) < uniform / 4
    assert on_one_grid(([100.0], []), floor=0.2) < 0.8 * uniform


def test_errors_that_are_too_small_do_not_deepen_the_depth_of_investigation():
    # Heavy smoothing gives the same half-space at either floor.
    noisy = site(earth=([100.0], []), noise=0.25)
    understated = invert(noisy, floor=0.05, smoothing=1e9)
    honest = invert(noisy, floor=0.05 * understated.rms, smoothing=1e9)

    assert understated.rms > 4
    assert_allclose(
        understated.model.depth_of_investigation, honest.model.depth_of_investigation, rtol=1e-4
    )


def test_a_grid_that_is_too_shallow_is_noted():
    row = invert_soundings(soundings_for([site()]), np.geomspace(10, 2000, 20)).stations.iloc[0]
    assert row["depth_of_investigation"] == 2000
    assert "see below the deepest interface" in row["notes"]


def test_tables_agree_with_each_other_and_with_the_model(result):
    used = result.fit[result.fit["used"]]
    squares = ((used["observed"] - used["predicted"]) / used["error"]) ** 2
    by_station = np.sqrt(squares.groupby(used["station"], sort=False).mean())

    assert squares.mean() == pytest.approx(result.chi2, rel=1e-14)
    assert_allclose(by_station, result.stations["rms"][:3])
    assert_allclose(used["error"][used["quantity"] == "phase"], np.degrees(0.05))
    z = layered_impedance(PERIOD, result.model.resistivity[:, 2], np.diff(result.model.tops))
    phases = result.fit.query("station == 'edited' and quantity == 'phase'")
    assert_allclose(phases["predicted"], np.angle(z, deg=True))
    assert np.flatnonzero(~phases["used"]).tolist() == [10, 11, 12, 13, 14]
    steps = result.history.groupby("station", sort=False)["iteration"].max()
    assert_array_equal(steps, result.stations["iterations"][:3])


def test_every_station_has_an_honest_row(result):
    assert result.stations["fitted"].tolist() == [True, False, True, False, False]
    assert_allclose(result.stations["share_kept"], [1, 1, 32 / 37, 0, 0])
    assert result.stations["reason"][3] == "not inverted: all its data are rejected"
    assert result.model.has_model.tolist() == [True, True, True, False, False]
    assert result.model.line.order.tolist() == [4, 3, 2, 1, 0]


BAND = (PERIOD > 0.9) & (PERIOD < 110)


@pytest.mark.parametrize(
    ("station", "options", "words"),
    [
        (site(noise=0.12), {}, "scatter"),
        (site(factor=np.where(np.arange(37) == 18, 3, 1)), {}, "outlying data at 1 s"),
        (site(factor=np.where(BAND, 1j, 1)), {}, "leaves 0–90° at 13 periods from 1 to 100 s"),
        (site(earth=([50.0], []), factor=np.where(BAND, np.exp(0.5j), 1)), {}, "disagree"),
        (site(), {"max_iterations": 1}, "iteration limit"),
        (site(), {"smoothing": 1e5}, "given smoothing"),
    ],
)
def test_a_station_that_cannot_be_fitted_says_why(station, options, words):
    row = invert(station, **options).stations.iloc[0]

    assert not row["fitted"]
    assert words in row["reason"]
    assert row["periods_used"] == 37


def test_one_station_s_numerical_failure_does_not_stop_the_rest():
    good, bad = soundings_for([site("good"), site("bad")])
    bad = replace(bad, relative_error=bad.relative_error * 1e-200)
    result = invert_soundings([bad, good], layer_depths([good]))

    assert result.stations["fitted"].tolist() == [False, True]
    assert "arithmetic broke down" in result.stations["reason"][0]
    assert not result.fit.query("station == 'bad'")["used"].any()
    with pytest.raises(GeonbError, match="No station can be inverted"):
        invert_soundings([bad], layer_depths([good]))


def test_workers_give_the_same_bits_as_one_process(result):
    (edited, whole), seen = survey(), []
    spread = invert(
        *edited, original=whole, executor=local_executor(2), progress=lambda *n: seen.append(n)
    )

    pd.testing.assert_frame_equal(spread.fit, result.fit, check_exact=True)
    assert_array_equal(spread.model.resistivity, result.model.resistivity)
    assert seen[-1] == (5, 5)


def test_rounding_in_the_data_does_not_grow(result):
    edited, whole = survey()
    jitter = 1 + 1e-12 * np.random.default_rng(0).standard_normal((37, 2, 2))
    again = invert(*(replace(each, z=each.z * jitter) for each in edited), original=whole)
    assert_allclose(again.model.resistivity, result.model.resistivity, rtol=1e-7)


@pytest.mark.parametrize(
    "options",
    [
        {"depths": [10, 5]},
        {"depths": []},
        {"target_rms": 0},
        {"smoothing": np.nan},
        {"max_iterations": 0},
    ],
)
def test_bad_settings_are_refused(options):
    with pytest.raises(GeonbError):
        invert_soundings(soundings_for([site()]), **({"depths": [10, 100]} | options))


def test_the_estimate_counts_only_stations_that_will_be_inverted():
    soundings, depths = soundings_for(survey()[0]), np.geomspace(10, 1e4, 30)
    whole = estimate_seconds(soundings, depths)
    assert (
        whole == estimate_seconds(soundings[:3], depths) > estimate_seconds(soundings[:2], depths)
    )


def words_in(plot, *arguments):
    with figure_style():
        figure = plot(*arguments, figure=Figure(dpi=40))
        FigureCanvasAgg(figure).draw()
    return figure, " ".join(" ".join(text.get_text().split()) for text in figure.findobj(Text))


def test_fit_curves_show_used_and_unused_data_and_the_response(result):
    figure, words = words_in(fit_curves, result.fit, result.stations[2:3], result.model)
    _, used, unused, response = figure.axes[0].lines
    rows = result.fit.query("station == 'edited' and quantity != 'phase'")

    assert_allclose(used.get_ydata(), 10 ** rows["observed"][rows["used"]])
    assert_allclose(response.get_ydata(), 10 ** rows["predicted"])
    assert (len(unused.get_xdata()), unused.get_markerfacecolor()) == (5, "none")
    assert f"RMS {result.stations['rms'][2]:.2f}" in words


@pytest.mark.parametrize("rows", [slice(None), slice(3, 4), slice(4, 5)])
def test_figures_say_which_stations_have_no_model(result, rows):
    stations = result.stations[rows]
    assert "Not inverted" in words_in(fit_curves, result.fit, stations, result.model)[1]
    assert "No model" in words_in(misfit_figure, result.fit, stations)[1]


def test_misfit_figure_follows_the_line(result):
    figure, _ = words_in(misfit_figure, result.fit, result.stations)
    phases = result.fit.query("quantity == 'phase'")
    residual = (phases["observed"] - phases["predicted"]) / phases["error"]

    assert figure.axes[2].get_xticklabels()[-1].get_text() == "plain"
    assert_allclose(
        figure.axes[2].collections[0].get_array().compressed(), residual[phases["used"]]
    )


@pytest.mark.slow
def test_figures_of_200_stations_without_positions():
    many = invert(*(site(f"S{k}", ([10.0 + k], []), PERIOD[::9]) for k in range(200)))

    assert "not a distance" in words_in(section_figure, many.model)[1]
    assert "200 of 200 stations fitted" in words_in(misfit_figure, many.fit, many.stations)[1]
    assert "first 12 of 200" in words_in(fit_curves, many.fit, many.stations, many.model)[1]

"""The sampler against a posterior that is known, and an ensemble's answers against sums by hand."""

from dataclasses import replace

import numpy as np
import pytest
import scipy
import xarray as xr
from numpy.testing import assert_allclose

from geonb import GeonbError
from geonb.earth.grid_section import GridSection
from geonb.earth.line import locate_line
from geonb.earth.mesh import Mesh
from geonb.earth.questioning.equivalent_draws import Sampler, loosened, misfit_limit
from geonb.earth.questioning.equivalents import Equivalents
from geonb.inversion.bounds import Bounds
from geonb.inversion.linearised import Linearised
from geonb.inversion.problem import Problem

MESH = Mesh(np.arange(9.0), np.arange(6.0), np.zeros(9))
WEIGHT = 3.0


def blurred(bend=0.0):
    """25 data that each average a patch of 40 cells, and a model that is not their best fit."""
    random = np.random.default_rng(5)
    x, z = (each.ravel() for each in np.meshgrid(MESH.distance, MESH.depth))
    at = random.uniform((0, 0), (8, 3), (25, 2))
    kernel = np.exp(-((x - at[:, :1]) ** 2 + (z - at[:, 1:]) ** 2) / 2)
    kernel /= kernel.sum(axis=1, keepdims=True)
    truth, error = np.sin(x / 2) * np.exp(-z / 3), np.full(25, 0.05)
    problem = Problem(
        lambda m: kernel @ (m + bend * m**3),
        lambda m: scipy.sparse.linalg.aslinearoperator(kernel * (1 + 3 * bend * m**2)),
        kernel @ (truth + bend * truth**3) + error * random.standard_normal(25),
        error,
        MESH.roughness(np.arange(9.0)),
    )
    residual = (problem.data - problem.response(0.8 * truth)) / error
    return problem, Linearised(problem, 0.8 * truth, residual), kernel / error[:, None]


def test_draws_of_a_linear_problem_have_the_posteriors_mean_and_covariance():
    problem, linear, kernel = blurred()
    covariance = np.linalg.inv(kernel.T @ kernel + WEIGHT * problem.penalty)
    mean, sd = covariance @ kernel.T @ (problem.data / problem.error), np.diag(covariance) ** 0.5

    draws = list(Sampler(problem, linear, WEIGHT, np.inf).draws(10_000, 0))
    models = np.array([draw.parameters for draw in draws])

    # The standard errors of 10,000 draws are 0.01 for a mean, and up to 0.014 for a covariance.
    assert np.abs((models.mean(axis=0) - mean) / sd).max() < 0.04
    assert np.abs((np.cov(models.T) - covariance) / np.outer(sd, sd)).max() < 0.06
    assert_allclose((models < 0.2).mean(axis=0), scipy.special.ndtr((0.2 - mean) / sd), atol=0.02)
    assert {draw.responses for draw in draws} == {1}


@pytest.mark.parametrize("quick", [6, 1])  # with 1, only the shared solver can correct a draw
@pytest.mark.parametrize("bounds", [None, Bounds(-1.0, 1.2)])
def test_nonlinear_draws_are_corrected_and_tell_their_true_misfit(bounds, quick, monkeypatch):
    monkeypatch.setattr("geonb.earth.questioning.equivalent_draws._QUICK_STEPS", quick)
    problem, linear, _ = blurred(bend=0.5)
    limit = misfit_limit(25)
    assert limit == pytest.approx(44.314 / 25, rel=1e-4)  # from tables of χ²

    draws = list(Sampler(problem, linear, WEIGHT, limit, bounds).draws(30, 1))

    for draw in draws:
        residual = (problem.data - problem.response(draw.parameters)) / problem.error
        assert draw.chi2 == pytest.approx(np.mean(residual**2))
        assert bounds is None or -1 <= draw.parameters.min() < draw.parameters.max() <= 1.2
    assert sum(draw.chi2 <= limit for draw in draws) >= 24
    assert any(draw.responses > 1 for draw in draws)  # which as linear draws had missed


def test_the_prior_is_loosened_at_a_step_and_tightened_nowhere():
    problem, step = blurred()[0], np.tile(MESH.distance > 4, 5) * 1.0
    ratio = abs(loosened(problem, step, 20).roughness).sum(axis=1) / abs(problem.roughness).sum(
        axis=1
    )
    assert ratio.max() == pytest.approx(1) and (ratio[problem.roughness @ step != 0] < 0.6).all()
    assert (loosened(problem, 0 * step, 20).roughness != problem.roughness).nnz == 0


@pytest.fixture
def ramps():
    """In member n of 19, resistivity rises tenfold a metre, through 100 Ω·m at 1 + n / 10 m."""
    tops = 1 + np.arange(1, 20) / 10
    logs = np.log(100) + np.log(10) * (MESH.depth[:, None] - tops[:, None, None]) * np.ones(8)
    section = GridSection(
        title="Ramp", stations=("1", "2"), latitude=np.full(2, np.nan), sensor="electrode",
        longitude=np.full(2, np.nan), line=locate_line([None] * 2, [None] * 2), rms=1.0,
        station_distance=np.array([0.0, 8.0]), edges=MESH.edges, depths=MESH.depths,
        ground=MESH.ground, resistivity=np.exp(logs[9]), fitted=np.ones(2, bool),
        depth_of_investigation=np.array([4.0] * 7 + [2.45]),
    )  # fmt: skip
    return Equivalents(section, logs.astype(np.float32), np.r_[5.0, np.ones(19)], 1.1, 1.0, 0)


def test_probabilities_count_members_at_a_point_in_a_box_and_everywhere(ramps):
    assert ramps.probability(below=90, distance=3.2, depth=1.7) == 14 / 19  # tops from 1.6 m
    assert ramps.probability(above=90, distance=3.2, depth=1.7) == 5 / 19
    assert ramps.probability(above=9, below=90, distance=3.2, depth=1.7) == 10 / 19
    # Two thirds of this box lie in the cells about 1.5 m, and a third in those about 2.5 m.
    assert ramps.probability(below=100, distance=(1, 2.5), depth=(1, 2.5)) == 11 / 19
    assert ramps.probability(below=90).sample(3.2, 1.7) == 14 / 19
    assert ramps.interval(depth=2.5)["median"] == pytest.approx(10**2.5, rel=1e-5)


def test_the_range_of_a_depth_is_open_where_the_data_end(ramps):
    table = ramps.depth_to(100)
    assert_allclose(table.loc[0, ["low", "median", "high", "section"]], [1.1, 2, 2.9, 2], 1e-5)
    (last,) = ramps.depth_to(100, distance=7.5).to_dict("records")
    assert last["median"] == pytest.approx(2) and np.isnan(last["high"])
    assert last["found"] == 14 / 19
    falling = replace(ramps, logs=np.float32(np.log(1e4)) - ramps.logs)
    assert falling.depth_to(100, 1, "falls")["median"].item() == pytest.approx(2, rel=1e-5)


def test_a_file_holds_every_member_and_no_draw_that_missed(ramps):
    ramps.save("all.nc")
    with xr.open_dataset("all.nc") as saved:
        assert_allclose(saved["members"].sel(member=4), ramps[3].resistivity, rtol=1e-6)
        assert saved["chi2"].values.tolist() == [1] * 19 and saved.attrs["drawn"] == 20


@pytest.mark.parametrize(
    ("asked", "told"),
    [
        ({"below": 10, "distance": 90, "depth": 1}, "no cell at 90 m along, 1 m deep"),
        ({"below": 10, "distance": 3}, "no depth"),
        ({"below": 10, "above": 20}, "Nothing is both"),
        ({"distance": 3, "depth": 1}, "Give below or above"),
    ],
)
def test_a_question_with_no_answer_is_refused(ramps, asked, told):
    with pytest.raises(GeonbError, match=told):
        ramps.probability(**asked)

"""What a linearised problem answers, against dense algebra and general-purpose minimisers."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import least_squares
from scipy.sparse import csr_array
from scipy.sparse.linalg import aslinearoperator

from geonb.inversion.appraisal import likeliest_weight
from geonb.inversion.bounds import Bounds
from geonb.inversion.continuation import SmoothingPath
from geonb.inversion.contrast import contrast
from geonb.inversion.linearised import Linearised
from geonb.inversion.occam import THOROUGH, solve
from geonb.inversion.pinning import solve_pinned
from geonb.inversion.problem import Problem

SIZE, COUNT, WEIGHT = 40, 24, 3.0
PLACES = np.linspace(0, 1, SIZE)
TRUTH = 2 * np.exp(-(((PLACES - 0.4) / 0.1) ** 2)) + PLACES
ROUGHNESS = np.diff(np.eye(SIZE), axis=0)
KERNEL = np.exp(-(((np.linspace(0, 1, COUNT)[:, None] - PLACES) / 0.08) ** 2))
KERNEL /= KERNEL.sum(axis=1, keepdims=True)
NOISE = 0.02 * np.random.default_rng(1).standard_normal(COUNT)
BODY, SIDE = ((abs(PLACES - at) < 0.1) * 1.0 for at in (0.4, 0.6))
SHARES = BODY / BODY.sum() - SIDE / SIDE.sum()


def posed(response, jacobian, truth=TRUTH, noise=NOISE):
    return Problem(
        response, lambda m: aslinearoperator(jacobian(m)), response(truth) + noise,
        np.full(COUNT, 0.02), csr_array(ROUGHNESS),
    )  # fmt: skip


LINEAR = posed(lambda m: KERNEL @ m, lambda m: KERNEL)
CURVED = posed(
    lambda m: np.log(KERNEL @ np.exp(m)),
    lambda m: KERNEL * np.exp(m) / (KERNEL @ np.exp(m))[:, None],
    2 * TRUTH,
)


def about(problem, model):
    return Linearised(problem, model, problem.residual(model))


def least(matrix, wanted):
    return np.sum((matrix @ np.linalg.lstsq(matrix, wanted)[0] - wanted) ** 2)


def minimum(problem, weight, whole=lambda m: m, size=SIZE, **bounds):
    def terms(free):
        return np.append(problem.residual(whole(free)), weight**0.5 * ROUGHNESS @ whole(free))

    return whole(least_squares(terms, np.zeros(size), xtol=1e-12, ftol=1e-12, **bounds).x)


def test_models_influence_and_variance_are_those_of_the_dense_posterior():
    linear, weighted = about(LINEAR, np.cos(PLACES)), KERNEL / 0.02
    covariance = np.linalg.inv(weighted.T @ weighted + WEIGHT * ROUGHNESS.T @ ROUGHNESS)
    inverse = covariance @ weighted.T
    assert_allclose(linear.model_at(WEIGHT), inverse @ LINEAR.data / 0.02, atol=1e-5)
    assert_allclose(linear.influence(SHARES, WEIGHT), SHARES @ inverse, atol=1e-6)
    for shares in (SHARES, np.eye(SIZE)[7]):
        assert linear.variance(shares, WEIGHT) == pytest.approx(shares @ covariance @ shares, 1e-4)


@pytest.mark.parametrize("blocks", [[], [np.roll(BODY, -8), BODY]])
def test_a_contrast_in_its_errors_is_the_root_of_what_removing_it_costs(blocks):
    whole = np.column_stack([np.eye(SIZE), *blocks])
    rough = np.pad(WEIGHT**0.5 * ROUGHNESS, ((0, 0), (0, len(blocks))))
    free = np.vstack([KERNEL @ whole / 0.02, rough, np.eye(whole.shape[1])[SIZE:] / 2])
    wanted = np.pad(LINEAR.data / 0.02, (0, len(free) - COUNT))
    held = least(np.vstack([free, 1e6 * SHARES @ whole]), np.append(wanted, 0))
    value, error = contrast(about(LINEAR, np.zeros(SIZE)), WEIGHT, SHARES, blocks)
    assert value > 0 and (value / error) ** 2 == pytest.approx(held - least(free, wanted), 1e-3)


@pytest.mark.parametrize("high", [np.inf, 3.0])
def test_a_pinned_inversion_finds_the_minimum_over_the_other_parameters(high):
    pinned, start = BODY > 0, np.where(BODY > 0, 1.5, 0.0)
    bounds = None if np.isinf(high) else Bounds(np.full(SIZE, -np.inf), np.full(SIZE, high))
    patience = replace(THOROUGH, settled=1e-4)
    found = solve_pinned(
        CURVED, start, pinned, 30.0, max_iterations=60, patience=patience, bounds=bounds
    )
    exact = minimum(CURVED, 30.0, lambda m: start + np.eye(SIZE)[:, ~pinned] @ m, (~pinned).sum())
    assert (found.model[pinned] == 1.5).all() and exact.max() > 4
    if bounds is None:
        assert_allclose(found.model, exact, atol=0.02)
    else:
        assert 2.9 < found.model.max() <= high


def test_a_followed_path_is_closer_to_the_true_minima_than_one_linearisation():
    model = solve(CURVED, np.zeros(SIZE), weight=300.0).model
    path = SmoothingPath(about(CURVED, model), 300.0)
    truths = {decades: minimum(CURVED, 300 * 10**decades) for decades in (-1, -0.75, 0.3, 1)}

    def worst():
        return max(np.std(path.at(decades)[0] - truth) for decades, truth in truths.items())

    rough = worst()
    path.follow(CURVED, model, 300.0)
    assert worst() < min(0.01, rough / 3)
    assert path.at(1)[1] == pytest.approx(np.mean(CURVED.residual(truths[1]) ** 2), 0.01)


def test_the_likeliest_weight_is_that_of_the_ground_which_made_the_data():
    draw, found = np.random.default_rng(0), []
    for _ in range(20):
        truth = np.cumsum(draw.standard_normal(SIZE)) / 50**0.5
        problem = posed(LINEAR.response, lambda m: KERNEL, truth, draw.normal(0, 0.02, COUNT))
        found.append(likeliest_weight(about(problem, np.zeros(SIZE))))
    assert 30 < np.median(found) < 80

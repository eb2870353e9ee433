"""The banded steps against dense linear algebra."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import block_diag, csr_array

from geonb.inversion.banded import banded_step
from geonb.inversion.bounds import Bounds
from geonb.inversion.occam import solve
from geonb.inversion.problem import InversionError, Problem

COLUMNS, LAYERS, DATA = 12, 15, 10
DEPTH = np.linspace(0, 1, LAYERS)
BLUR = np.exp(-(((np.linspace(0, 1, DATA)[:, None] - DEPTH) / 0.15) ** 2))
KERNEL = csr_array(block_diag([BLUR / BLUR.sum(axis=1, keepdims=True)] * COLUMNS))
ROUGHNESS = csr_array(
    np.vstack(
        [
            np.kron(np.eye(COLUMNS), np.diff(np.eye(LAYERS), axis=0)),
            0.5 * np.kron(np.diff(np.eye(COLUMNS), axis=0), np.eye(LAYERS)),
        ]
    )
)
TRUTH = 2 * np.exp(-(((DEPTH - np.linspace(0.3, 0.7, COLUMNS)[:, None]) / 0.2) ** 2)).ravel()


@pytest.mark.parametrize(
    ("weight", "within"), [(30, 1e-9), (10, 1e-4), (90, 1e-4), (3, 0.02), (300, 0.02)]
)
def test_a_step_is_exact_at_its_own_weight_and_close_at_others(weight, within):
    stream, jacobian = np.random.default_rng(0), 20 * KERNEL
    model = 0.3 * stream.standard_normal(TRUTH.size)
    residual = jacobian @ (TRUTH - model) + stream.standard_normal(jacobian.shape[0])
    step = banded_step(jacobian, residual, ROUGHNESS, model, 30.0)

    rough = np.sqrt(weight) * ROUGHNESS.toarray()
    stacked = np.vstack([jacobian.toarray(), rough])
    exact = np.linalg.lstsq(stacked, np.append(residual, -rough @ model))[0]
    assert_allclose(step.change(weight, 0.0), exact, atol=within)
    chi2 = np.mean((residual - jacobian @ exact) ** 2)
    assert step.chi2(np.array([weight]))[0] == pytest.approx(chi2, rel=within)


@pytest.mark.parametrize("bounds", [None, Bounds(-0.2, 1.8)])
def test_a_nonlinear_problem_ends_at_the_dense_solvers_model(bounds):
    clean = KERNEL @ np.exp(TRUTH)
    data = clean * (1 + 0.04 * np.random.default_rng(1).standard_normal(clean.size))
    banded = Problem(
        lambda m: KERNEL @ np.exp(m), lambda m: csr_array(KERNEL * np.exp(m)), data, 0.05 * clean,
        ROUGHNESS, banded=True,
    )  # fmt: skip
    dense = replace(banded, jacobian=lambda m: banded.jacobian(m).toarray(), banded=False)
    ours, theirs = (solve(each, np.ones(TRUTH.size), bounds=bounds) for each in (banded, dense))

    assert ours.fitted and ours.rms == pytest.approx(theirs.rms, abs=0.005)
    assert_allclose(ours.model, theirs.model, atol=0.02)


def test_a_parameter_that_nothing_holds_is_refused():
    loose = csr_array(np.diag([1.0, 1.0, 0.0]))
    with pytest.raises(InversionError, match="undetermined"):
        banded_step(loose, np.ones(3), loose, np.zeros(3), 1.0)

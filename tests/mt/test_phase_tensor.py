from dataclasses import replace

import numpy as np
from numpy.testing import assert_allclose

from geonb.mt.phase_tensor import phase_tensor


def turn(degrees):
    c, s = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return np.array([[c, s], [-s, c]])


def test_distorted_2d_earth_gives_its_phases_and_geographic_strike(make_site):
    # Along a strike of 70°, Zyx has the larger phase, which puts the major axis along x.
    along = np.array([[0, 3 * np.exp(1j * np.radians(25))], [-np.exp(1j * np.radians(65)), 0]])
    stored = turn(20 - 70) @ along @ turn(20 - 70).T
    distorted = np.array([[1.4, 0.3], [-0.5, 0.6]]) @ stored
    tensor = phase_tensor(replace(make_site(period=[1]), z=[distorted], rotation=[20]))
    angles = [tensor.phimin, tensor.phimax, tensor.beta, tensor.alpha, tensor.strike]
    assert_allclose(np.ravel(angles), [25, 65, 0, 50, 70], atol=1e-9)


def test_skew_of_a_tensor_built_from_its_definition(make_site):
    phi = turn(40 - 8).T @ np.diag(np.tan(np.radians([60, 35]))) @ turn(40 + 8)
    real = np.array([[0.2, 1.0], [-1.5, 0.1]])
    tensor = phase_tensor(replace(make_site(period=[1]), z=[real + 1j * real @ phi]))
    assert_allclose([tensor.beta[0], tensor.alpha[0], tensor.strike[0]], [8, 40, 32])


def test_incomplete_or_singular_tensors_are_nan(make_site):
    site = make_site(period=[1, 2, 3])
    site.z[0, 0, 0], site.z[1] = np.nan, 1 + 1j
    assert np.isnan(phase_tensor(site).phimin).tolist() == [True, True, False]

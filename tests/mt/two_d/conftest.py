"""Noisy soundings over a known earth, computed on a mesh that the inversion does not use."""

import random
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from geonb.earth.blocks import read_blocks
from geonb.mt.sites import Sites
from geonb.mt.synthetic import invented_layout, section_soundings, with_noise

EARTH = [
    {"resistivity": 200},
    {"resistivity": 5, "left": 2400, "right": 3600, "top": 500, "base": 1300},
]


@cache
def _clean(stations):
    layout = invented_layout(np.linspace(0, 5400, stations), np.logspace(-2.5, 0.5, 10), 105)
    return section_soundings(read_blocks(EARTH), layout, 30.0)[0]


@pytest.fixture(scope="session")
def over_conductor():
    def make(stations=7, shifts=None, seed=0):
        """On a strike of 30°, with 3% noise. `shifts` multiplies both ρa of the stations named."""
        stream, factors = random.Random(seed), shifts or {}
        scaled = [replace(s, z=s.z * factors.get(s.name, 1) ** 0.5) for s in _clean(stations)]
        return Sites(tuple(with_noise(site, 0.03, stream) for site in scaled))

    return make

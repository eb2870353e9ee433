"""A 2D earth's soundings, turned to north by a route of their own."""

from dataclasses import replace

import numpy as np
import pytest

from geonb.earth.mesh import Mesh
from geonb.mt.forward2d.simulation import Simulation
from geonb.mt.sites import Sites

PERIOD = np.logspace(-3, 1.5, 19)
ACROSS = np.linspace(-4500, 4500, 10)  # m from the conductor, 90° clockwise from strike


@pytest.fixture(scope="session")
def modes():
    """Zte, -Ztm and Tzy, (periods, stations), over a block of 3 Ω·m in 100 Ω·m."""
    side = np.r_[np.arange(250, 5001, 250), 5000 + np.cumsum(400 * 1.7 ** np.arange(10))]
    depths = np.r_[0, np.cumsum(12 * 1.3 ** np.arange(29))]
    edges = np.r_[-side[::-1], 0, side]
    mesh = Mesh(edges, depths, 0 * edges)
    inside = (np.abs(mesh.distance) < 1250) & (np.abs(mesh.depth - 1800) < 1000)[:, None]
    te, tm, tipper = Simulation(mesh, ACROSS, PERIOD).response(np.where(inside, 3.0, 100.0))
    return np.exp(te), np.exp(tm), tipper


@pytest.fixture(scope="session")
def survey_2d(modes, make_site):
    def make(strike=30.0, *, noise=0.0, distortion=0.0, seed=0, tipper=True, heading=100.0):
        """`distortion` is the spread of the elements of a real matrix on the electric field."""
        random, sites = np.random.default_rng(seed), []
        along, across = (
            np.array([np.cos(a), np.sin(a)]) for a in np.radians([strike, strike + 90])
        )
        for i, place in enumerate(ACROSS):
            te, tm, tzy = (values[:, i, None, None] for values in modes)
            z = te * np.outer(along, across) - tm * np.outer(across, along)
            z = (np.eye(2) + distortion * random.uniform(-1, 1, (2, 2))) @ z
            error = noise * np.abs(z).max(axis=2, keepdims=True) * np.ones(2)
            fields = {"z": z + error * (random.normal(size=(*z.shape, 2)) @ [1, 1j])}
            if tipper:
                scatter = noise / 3 * (random.normal(size=(PERIOD.size, 2, 2)) @ [1, 1j])
                fields["tipper"] = tzy[:, 0] * across + scatter
                fields["tipper_error"] = np.full(scatter.shape, noise / 3)
            east, north = place * np.sin(np.radians(heading)), place * np.cos(np.radians(heading))
            site = make_site(f"S{i}", east, north, period=PERIOD, **fields)
            sites.append(replace(site, z_error=error if noise else 0.01 * np.abs(z)))
        return Sites(tuple(sites))

    return make


@pytest.fixture(scope="session")
def shifted():
    def plant(sites, factors):
        """`factors` multiplies ρxy and ρyx of each station that it names."""
        return Sites(
            tuple(
                replace(site, z=site.z * gain, z_error=site.z_error * gain)
                for site in sites
                for gain in [np.sqrt(factors.get(site.name, (1, 1)))[:, None]]
            )
        )

    return plant

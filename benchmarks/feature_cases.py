"""Seeded synthetic lines with one known body, whose data come from another, finer mesh.

Each seed draws the layout, the host, and the body's place, size and sign. The host is uniform or
layered, and for refraction it speeds up with depth.
"""

import random
from dataclasses import dataclass, replace

import numpy as np

from geonb.agents import AgentResult
from geonb.agents.ert.inversion import ErtInversionAgent
from geonb.agents.mt.inversion2d import ProfileInversionAgent
from geonb.agents.seismic.inversion import RefractionAgent
from geonb.earth.blocks import read_blocks
from geonb.earth.mesh import Mesh, column_edges, growing
from geonb.ert.forward.simulation import Simulation as ErtSimulation
from geonb.ert.survey import make_survey
from geonb.mt.sites import Sites
from geonb.mt.synthetic import invented_layout, section_soundings, with_noise
from geonb.seismic.forward.simulation import Simulation as RaySimulation
from geonb.seismic.survey import times_at

METHODS = ("ert", "refraction", "mt")
LENGTH = {"ert": 80.0, "refraction": 94.0, "mt": 2600.0}  # m
# The ranges in m of a well-sensed body's width, top and height; and a top that no datum sees.
_BODIES = {
    "ert": ((8, 14), (1, 3), (3, 5), 26),
    "refraction": ((10, 16), (1.5, 4), (3, 5), 26),
    "mt": ((400, 600), (80, 200), (150, 300), 4000),
}


@dataclass(frozen=True)
class Box:
    left: float
    right: float
    top: float
    base: float

    def moved(self, widths: float = 0.0, heights: float = 0.0) -> "Box":
        along, down = widths * (self.right - self.left), heights * (self.base - self.top)
        return Box(self.left + along, self.right + along, self.top + down, self.base + down)

    @property
    def region(self) -> dict[str, tuple[float, float]]:
        return {"distance": (self.left, self.right), "depth": (self.top, self.base)}


@dataclass(frozen=True)
class Case:
    method: str
    seed: int
    body: Box
    factor: float  # of the body's resistivity or velocity over its host's
    cover: float  # and of the host's, above `cover_base`
    cover_base: float
    noise: float = 1.0  # over the errors that the inversion is told

    def deep(self) -> "Case":
        """With the body out of sight, and noisier data than stated, which breeds artefacts."""
        top = _BODIES[self.method][3]
        return replace(self, body=replace(self.body, top=top, base=1.4 * top), noise=1.15)

    def layer(self) -> "Case":
        """With the body as a layer below the whole line."""
        return replace(self, body=replace(self.body, left=-np.inf, right=np.inf), cover=1.0)

    def inverted(self, **settings: object) -> AgentResult:
        agent, data = {"ert": _ert, "refraction": _picks, "mt": _mt}[self.method](self)
        result = agent.execute(data | settings)
        if not result:
            raise RuntimeError(result.summary)
        return result

    def on(self, mesh: Mesh) -> np.ndarray:
        """The factor by which each cell differs from plain ground."""
        body, x, z = self.body, mesh.distance, mesh.depth[:, None]
        inside = (x > body.left) & (x < body.right) & (z > body.top) & (z < body.base)
        return np.where(inside, self.factor, 1.0) * np.where(z < self.cover_base, self.cover, 1.0)

    def mesh(self, sensors: np.ndarray, cell: float, growth: float, relief: float) -> Mesh:
        edges = column_edges(sensors, cell, 10.0, points=True)
        sides = [self.body.top, self.body.base, self.cover_base]
        depths = growing(cell / 2, growth, 45.0)
        apart = np.abs(depths[:, None] - sides).min(axis=1) > cell / 4
        depths = np.union1d(depths[apart], np.round([0, *sides], 1))
        return Mesh(edges, depths, np.interp(edges, sensors, _ground(sensors, relief)))


def case_of(method: str, seed: int) -> Case:
    draw, length = random.Random(f"{method} {seed}"), LENGTH[method]
    width, top, height = (draw.uniform(*span) for span in _BODIES[method][:3])
    left = draw.uniform(0.3, 0.7) * length - width / 2
    contrast = 2.0 if method == "refraction" else 5.0
    cover = 1.0 if method == "refraction" else draw.choice([1.0, 1.0, 0.5, 2.0])
    body = Box(left, left + width, top, top + height)
    return Case(method, seed, body, contrast ** (1 if seed % 2 else -1), cover, 0.6 * top)


def _ground(x: np.ndarray, relief: float) -> np.ndarray:
    return (relief * np.sin(x / 17)).round(2)


def _ert(case: Case) -> tuple[ErtInversionAgent, dict]:
    """41 electrodes, dipole-dipole or Wenner-Schlumberger, with 3% errors."""
    x, relief = np.linspace(0, LENGTH["ert"], 41), 1.0 * (case.seed % 3 == 0)
    if case.seed // 2 % 2:
        shapes = [(0, (2 * n + 1) * a, n * a, n * a + a) for a in (1, 2, 3) for n in range(1, 7)]
    else:
        shapes = [(a, 0, n * a + a, n * a + 2 * a) for a in (1, 2, 3) for n in range(1, 7)]
    quadrupoles = np.array([np.add(s, k) for s in shapes for k in range(1, x.size - max(s) + 1)])
    mesh = case.mesh(x, 0.5, 1.15, relief)
    exact = ErtSimulation(mesh, x, quadrupoles).resistance(100 * case.on(mesh))
    noise = 0.03 * case.noise * np.random.RandomState(case.seed).standard_normal(exact.size)
    places = np.column_stack([x, 0 * x, _ground(x, relief)])
    survey = make_survey(places, quadrupoles, resistance=exact * np.exp(noise))
    return ErtInversionAgent(), {"surveys": survey, "relative_error": 0.03}


def _picks(case: Case) -> tuple[RefractionAgent, dict]:
    """48 geophones and 13 shots, with 0.5 ms errors."""
    draw, relief = np.random.RandomState(case.seed), 1.0 * (case.seed % 3 == 0)
    x = np.linspace(0, LENGTH["refraction"], 48)
    shot, geophone = (each.ravel() for each in np.meshgrid(x[[*range(0, 48, 4), 47]], x))
    shot, geophone = shot[shot != geophone], geophone[shot != geophone]
    mesh = case.mesh(x, 0.5, 1.06, relief)
    host = draw.uniform(400, 600) + draw.uniform(50, 90) * mesh.depth[:, None].clip(0, 15)
    ends = [np.column_stack([each, 0 * each]) for each in (shot, geophone)]
    time = RaySimulation(mesh, *ends).times(host * case.on(mesh))
    time += 5e-4 * case.noise * draw.standard_normal(time.size)
    places = [np.column_stack([each, _ground(each, relief)]) for each in (shot, geophone)]
    return RefractionAgent(), {"times": times_at(*places, time=time), "absolute_error": 5e-4}


def _mt(case: Case) -> tuple[ProfileInversionAgent, dict]:
    """14 stations from 3 kHz to 3 Hz, with errors of 3% of the impedance."""
    host = 100 * case.cover if case.body.top < case.cover_base else 100
    sides = {name: side for name, side in vars(case.body).items() if np.isfinite(side)}
    blocks = [
        {"resistivity": 100},
        {"resistivity": 100 * case.cover, "base": case.cover_base},
        {"resistivity": host * case.factor} | sides,
    ]
    layout = invented_layout(np.linspace(0, LENGTH["mt"], 14), np.logspace(-3.5, -0.5, 13), 90.0)
    clean, stream = section_soundings(read_blocks(blocks), layout, 0.0)[0], random.Random(case.seed)
    noisy = [with_noise(site, 0.03 * case.noise, stream) for site in clean]
    sites = Sites(tuple(replace(site, z_error=site.z_error / case.noise) for site in noisy))
    return ProfileInversionAgent(), {"sites": sites, "error_floor": 0.03, "strike": 0.0}

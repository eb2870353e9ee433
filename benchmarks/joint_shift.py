"""How closely a joint inversion recovers planted static shifts.

    python benchmarks/joint_shift.py [SEEDS [METHOD]]

Each seed (20 by default) draws three to six layers of 5 to 1,000 Ω·m, with interfaces anywhere from
10 m to 3 km, and factors on xy and yx from 1/3 to 3. SimPEG computes the MT, TEM and DC data, so
neither the forward code nor the layers are the inversion's. All settings are the defaults.
"""

import sys
import warnings
from functools import cache

import numpy as np
import pandas as pd
from simpeg import maps
from simpeg.electromagnetics import natural_source as nsem
from simpeg.electromagnetics import time_domain as tdem
from simpeg.electromagnetics.static import resistivity as dc
from simpeg.simulation import BaseSimulation

from geonb.agents import JointInversionAgent
from geonb.mt.sites import Site, Sites

FREQUENCY = np.geomspace(1e3, 0.01, 31)
TIME, SIDE, RAMP = np.geomspace(3e-5, 1e-2, 26), 100.0, 2e-5
AB2 = np.geomspace(2, 1000, 22)
NOISE = {"mt": 0.05, "tem": 0.05, "dc": 0.03}  # of |Z|, the voltage and the reading
Floats = np.ndarray
Survey = tuple[Sites, dict[str, pd.DataFrame], pd.DataFrame]  # with the soundings and the truth


def impedance(rho: Floats, thickness: Floats) -> Floats:
    parts = [
        nsem.receivers.Impedance(np.zeros((1, 1)), orientation="xy", component=part)
        for part in ("real", "imag")
    ]
    survey = nsem.Survey([nsem.sources.Planewave(parts, frequency) for frequency in FREQUENCY])
    simulation = nsem.Simulation1DRecursive(
        survey=survey, thicknesses=thickness[::-1], rhoMap=maps.IdentityMap(nP=rho.size)
    )
    return np.abs(simulation.dpred(rho[::-1]).reshape(-1, 2)) @ [1, 1j]


@cache  # SimPEG takes far longer to set a survey up than to model an earth
def central_loop() -> tdem.Simulation1DLayered:
    corners = SIDE / 2 * np.array([[-1, -1, 0], [1, -1, 0], [1, 1, 0], [-1, 1, 0], [-1, -1, 0]])
    receiver = tdem.receivers.PointMagneticFluxTimeDerivative(np.zeros((1, 3)), TIME, "z")
    waveform = tdem.sources.PiecewiseLinearWaveform([-11, -10, -RAMP, 0], [0, 1, 1, 0])
    survey = tdem.Survey([tdem.sources.LineCurrent([receiver], corners, waveform=waveform)])
    return tdem.Simulation1DLayered(survey=survey, time_filter="key_201_2012", n_points_per_path=6)


@cache
def schlumberger() -> dc.Simulation1DLayers:
    x = np.eye(3)[0]
    sources = [
        dc.sources.Dipole(
            [dc.receivers.Dipole(-x * s / 10, x * s / 10, data_type="apparent_resistivity")],
            -x * s,
            x * s,
        )
        for s in AB2
    ]
    return dc.Simulation1DLayers(survey=dc.Survey(sources))


def modelled(simulation: BaseSimulation, rho: Floats, thickness: Floats) -> Floats:
    simulation.rho, simulation.thicknesses = rho, thickness
    return simulation.dpred(None)


def station(seed: int) -> tuple[Site, dict[str, pd.DataFrame], pd.DataFrame]:
    random, name = np.random.default_rng(seed), f"S{seed}"
    rho = 10 ** random.uniform(0.7, 3, random.integers(3, 7))
    thickness = np.diff(np.sort(10 ** random.uniform(1, 3.5, rho.size - 1)), prepend=0)
    factors = 3 ** random.uniform(-1, 1, 2)

    def noisy(values: Floats, method: str) -> Floats:
        return values * (1 + NOISE[method] * random.normal(size=values.shape))

    z = impedance(rho, thickness)[:, None, None] * np.sqrt(factors)[:, None]
    error = NOISE["mt"] * np.abs(z) * np.ones(2)
    z = z * [[0, 1], [-1, 0]] + error * (random.normal(size=(*error.shape, 2)) @ [1, 1j])
    site = Site(
        name=name, latitude=None, longitude=None, elevation=None, frequency=FREQUENCY, z=z,
        z_error=error, rotation=0 * FREQUENCY,
    )  # fmt: skip
    decay, rhoa = (modelled(each(), rho, thickness) for each in (central_loop, schlumberger))
    tables = {
        "tem": {"time (s)": TIME, "voltage (V/Am2)": noisy(-decay, "tem")},
        "dc": {"AB/2": AB2, "MN/2": AB2 / 10, "rhoa": noisy(rhoa, "dc")},
    }
    truth = pd.DataFrame({"station": name, "component": ["xy", "yx"], "truth": factors})
    return site, {k: pd.DataFrame(v).assign(station=name) for k, v in tables.items()}, truth


def planted(seeds: int) -> Survey:
    with warnings.catch_warnings(action="ignore"):
        sites, tables, truths = zip(*map(station, range(seeds)), strict=True)
    soundings = {method: pd.concat(each[method] for each in tables) for method in ("tem", "dc")}
    return Sites(sites), soundings, pd.concat(truths)


def recovered(survey: Survey, method: str, shortest: float) -> tuple[pd.DataFrame, pd.Series]:
    """The stations, each `off` by a log factor, and the relative errors of xy and yx."""
    sites, soundings, truth = survey
    given = {"sites": sites, method: soundings[method], "loop_size": SIDE, "ramp": RAMP}
    result = JointInversionAgent().execute(given | {"period_range": (shortest, None)})
    stations = result["stations"].set_index("station")
    whole = np.log(truth.set_index("station")["truth"]).groupby("station").mean()
    stations["off"] = np.log(stations["factor"]) - whole
    shifts = result["shifts"].merge(truth)
    return stations, (shifts["factor"] / shifts["truth"] - 1).abs()


def main(seeds: str = "20", *methods: str) -> None:
    survey = planted(int(seeds))
    for shortest in (1e-3, 0.1):
        for method in methods or ("tem", "dc"):
            stations, dipoles = recovered(survey, method, shortest)
            error, found = np.expm1(stations["off"]).abs(), stations["determined"]
            within = (stations["off"].abs() <= 2 * stations["factor_error"])[found]
            print(
                f"{method.upper()}, MT from {shortest:g} s: error {error.median():.1%} in the "
                f"median of all {len(stations)}. {found.sum()} are determined, the worst with "
                f"{error[found].max():.1%}; {within.sum()} lie within two standard errors; xy and "
                f"yx have median {dipoles.median():.1%}. {stations['fitted'].sum()} fit."
            )


if __name__ == "__main__":
    main(*sys.argv[1:])

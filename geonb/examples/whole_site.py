"""One synthetic site with an ERT line, a refraction line and boreholes, on one map."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geonb.earth.line import Floats
from geonb.earth.mesh import Mesh, column_edges, growing
from geonb.ert.formats.writers import unified_text
from geonb.ert.forward.simulation import Simulation as Currents
from geonb.ert.survey import make_survey
from geonb.examples.folders import warn_of_changes, write_new
from geonb.files.digests import digest_bytes
from geonb.mt.synthetic import gaussian
from geonb.seismic.forward.simulation import Simulation as Rays

_CRS, _START, _AZIMUTH = "EPSG:27700", 452_000 + 333_000j, 65.0  # easting + i northing; degrees
_UNITS = pd.DataFrame(
    {"resistivity": [130.0, 15.0, 180.0, 1500.0], "velocity": [550.0, 650.0, 700.0, 2400.0]},
    index=["Sand", "Clay", "Gravel", "Limestone"],
)
_FAULT, _HADE, _THROW = 60.0, -0.3, 3.5  # where it is 8 m deep, m along per m down, and m
_ELECTRODES = np.arange(0.0, 95, 2)  # m along the ERT line
_GEOPHONES, _SHOTS, _BESIDE = np.arange(6.0, 101, 2), np.arange(5.0, 102, 12), 1.5
_HOLES = (  # m along the line and to its right, and the dip of a hole that leans along it
    (4, 0, 90), (17, -3, 90), (32, 0, 90), (45, 2, 90), (53, 0, 65), (73, -4, 90), (89, 0, 90),
    (10, 24, 90), (26, -21, 90), (36, 14, 90), (68, 27, 90), (82, -25, 90),
)  # fmt: skip
_ERT_NOISE, _PICK_NOISE = 0.02, 0.0005  # a share, and s


def site_truth(distance: ArrayLike, depth: ArrayLike, offset: ArrayLike = 0.0) -> pd.DataFrame:
    """The ground of `site`, in m along its ERT line, below the ground, and to the line's right.

    Columns: distance, depth, offset, unit, resistivity (Ω·m) and velocity (m/s). Between sand and
    gravel lies a lens of clay, from 22 to 42 m along the line and 2 to 5.5 m deep. Limestone dips
    from 7 to 10 m deep, and a fault at 60 m lifts it by 3.5 m. The arguments are broadcast.
    """
    along, down, right = (
        np.ravel(each).astype(float) for each in np.broadcast_arrays(distance, depth, offset)
    )
    lifted = along > _FAULT + _HADE * (down - 8)
    rock = down > 7 + 0.05 * np.clip(along, -20, 120) + 0.03 * right - _THROW * lifted
    clay = ((along - 32) / 10) ** 4 + ((down - 3.75) / 1.75) ** 4 + (right / 40) ** 4 < 1
    table = pd.DataFrame({"distance": along, "depth": down, "offset": right})
    units = _UNITS.iloc[np.select([rock, clay, down > 3.75], [3, 1, 2])].reset_index(names="unit")
    return pd.concat([table, units], axis=1)


def site(folder: Path | str = "synthetic_surveys", *, seed: int = 0) -> Path:
    """Write three surveys of `site_truth` in the British National Grid, and return the folder.

    `ert/` has dipole-dipole and Wenner readings on 48 electrodes, 2 m apart, with 2% noise.
    `refraction/` has the picks of nine shots, with 0.5 ms of noise, on a line that starts 5 m
    farther on and lies 1.5 m to the right. `boreholes/` has twelve logs: seven lie within 4 m of
    the line, and BH05 is inclined. A file that exists with other content is left as it is, with a
    warning.
    """
    stream = random.Random(seed)
    texts = {"ert/line1.ohm": _readings(stream), "refraction/line2.csv": _picks(stream)} | _logs()
    folder, files = Path(folder), {name: text.encode() for name, text in texts.items()}
    write_new(folder, files)
    warn_of_changes(folder, {name: digest_bytes(content) for name, content in files.items()})
    return folder


def _ground(along: ArrayLike) -> Floats:
    return np.asarray(52 - 0.015 * np.asarray(along) + 0.5 * np.sin(np.asarray(along) / 16))


def _on_map(along: ArrayLike, right: ArrayLike) -> Floats:
    """(n, 3): easting, northing and the ground's elevation, to the mm."""
    place = _START + (np.asarray(right) + 1j * np.asarray(along)) / np.exp(
        1j * np.radians(_AZIMUTH)
    )
    return np.column_stack([place.real, place.imag, _ground(along)]).round(3)


def _cells(sensors: Floats, offset: float, quantity: str) -> tuple[Mesh, Floats]:
    """The truth on a mesh finer than an inversion's."""
    edges = column_edges(sensors, 2 / 3, 20.0, points=True)
    depths = np.append(np.arange(36) / 3, 12 + growing(0.6, 1.7, 25.0))
    mesh = Mesh(edges, depths, _ground(np.clip(edges, sensors[0], sensors[-1])))
    truth = site_truth(mesh.distance, mesh.depth[:, None], offset)
    return mesh, truth[quantity].to_numpy().reshape(mesh.shape)


def _readings(stream: random.Random) -> str:
    dipoles = [(0, a, a + n * a, 2 * a + n * a) for a in (1, 3) for n in range(1 + a // 2, 7)]
    wenner = [(0, 3 * a, a, 2 * a) for a in (2, 4, 6, 8, 10, 12, 14)]
    quadrupoles = np.array(
        [
            np.add(steps, first)
            for steps in dipoles + wenner
            for first in range(1, _ELECTRODES.size - max(steps) + 1)
        ]
    )
    mesh, resistivity = _cells(_ELECTRODES, 0.0, "resistivity")
    exact = Currents(mesh, _ELECTRODES, quadrupoles).resistance(resistivity)
    measured = exact * (1 + _ERT_NOISE * gaussian(stream, exact.shape).real)
    survey = make_survey(
        _on_map(_ELECTRODES, 0 * _ELECTRODES),
        quadrupoles,
        resistance=[float(f"{value:.4g}") for value in measured],
        error=_ERT_NOISE,
    )
    readings = survey.readings.assign(k=np.nan, rhoa=np.nan)
    name = "SYNTHETIC data made by geonb.examples"
    return unified_text(replace(survey, readings=readings, name=name, crs=_CRS))


def _picks(stream: random.Random) -> str:
    shot, geophone = (each.ravel() for each in np.meshgrid(_SHOTS, _GEOPHONES, indexing="ij"))
    mesh, velocity = _cells(np.union1d(_SHOTS, _GEOPHONES), _BESIDE, "velocity")
    exact = Rays(mesh, *(np.column_stack([at, 0 * at]) for at in (shot, geophone))).times(velocity)
    measured = exact + _PICK_NOISE * gaussian(stream, exact.shape).real
    table = pd.DataFrame({"record": np.searchsorted(_SHOTS, shot) + 1})
    for role, at in (("source", shot), ("receiver", geophone)):
        table[f"{role}_x"] = at - _SHOTS[0]
        names = [f"{role}_{axis}" for axis in ("easting", "northing", "z")]
        table[names] = _on_map(at, 0 * at + _BESIDE)
    table = table.assign(time=measured.clip(_PICK_NOISE).round(5), error=_PICK_NOISE, crs=_CRS)
    return "# SYNTHETIC data made by geonb.examples\n" + _csv(table)


def _logs() -> dict[str, str]:
    collars, logs = [], []
    for number, (along, right, dip) in enumerate(_HOLES, 1):
        name, length = f"BH{number:02d}", 13.0 + number % 3
        run = np.arange(0.025, length, 0.05)
        at = along + run * np.cos(np.radians(dip))
        depth = run * np.sin(np.radians(dip)) + _ground(at) - _ground(along)
        unit = site_truth(at, depth, right)["unit"].to_numpy()
        first = np.flatnonzero(np.append(True, unit[1:] != unit[:-1]))
        limits = np.append(0.05 * first, length).round(2)
        logs += [(name, *row) for row in zip(limits, limits[1:], unit[first], strict=False)]
        collars.append((name, *_on_map([along], [right])[0].round(2), length, _AZIMUTH, -dip, _CRS))
    headings = ["hole_id", "easting", "northing", "elevation", "length", "azimuth", "dip", "crs"]
    return {
        "boreholes/collars.csv": _csv(pd.DataFrame(collars, columns=headings)),
        "boreholes/logs.csv": _csv(pd.DataFrame(logs, columns=["hole_id", "from", "to", "unit"])),
    }


def _csv(table: pd.DataFrame) -> str:
    return table.to_csv(index=False, lineterminator="\n")

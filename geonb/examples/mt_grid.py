"""A synthetic MT survey over a geothermal clay cap, with stations spread over an area."""

import random
from pathlib import Path

import numpy as np
import pandas as pd

from geonb.errors import SettingsError
from geonb.examples.folders import warn_of_changes, write_new
from geonb.files.digests import digest_bytes
from geonb.mt.formats.edi_writer import edi_text
from geonb.mt.layered import layered_impedance
from geonb.mt.sites import Floats, Site
from geonb.mt.synthetic import gaussian

_NORTH, _EAST = 4_000.0, 5_000.0  # m, the survey's sides
_CORNER = (-31.2, 139.6)  # degrees; the place is invented
_DEGREES_PER_METRE = (9.019e-6, 1.0494e-5)  # north and east
_FREQUENCY = np.array([float(f"{10 ** (3 - step / 4):.4g}") for step in range(21)])  # to 100 s
_UNITS = ("cover", "clay cap", "reservoir", "basement")
_NOISE, _MOST_SIDE = 0.07, 30
_INFO = ("SYNTHETIC data made by geonb.examples.mt_area. Nothing here was measured.",)


def mt_area_truth(*, rows: int = 5, columns: int = 6) -> pd.DataFrame:
    """The layers beneath each station of `mt_area`.

    Columns: station, latitude, longitude, elevation (m), unit, top and base (m below ground; the
    half-space's base is infinite) and resistivity (Ω·m).
    """
    table = []
    for name, (north, east) in _stations(rows, columns).items():
        resistivity, thickness = _layers(north, east)
        edges = [0.0, *np.cumsum(thickness), np.inf]
        layers = zip(_UNITS, edges[:-1], edges[1:], resistivity, strict=True)
        table += [(name, *_position(north, east), *layer) for layer in layers]
    place = ["latitude", "longitude", "elevation"]
    return pd.DataFrame(table, columns=["station", *place, "unit", "top", "base", "resistivity"])


def mt_area(
    folder: Path | str = "synthetic_area",
    *,
    rows: int = 5,
    columns: int = 6,
    seed: int = 0,
    faults: bool = True,
) -> Path:
    """Write the EDI files of a synthetic survey of 4 by 5 km, and return the folder.

    Each station sees the layers that `mt_area_truth` gives: a clay cap that rises and grows more
    conductive north-east of the middle. The data run from 1 kHz to 100 s, with 7% noise, which is
    5% in the determinant. With `faults`, every fifth station lacks the periods from 0.03 to 1 s,
    and the phase tensors of the two stations nearest the crest are skewed beyond 1 s, as by a 3D
    body. The bytes depend only on the arguments. A file that exists with other content is left as
    it is, with a warning.
    """
    noise, places, files = random.Random(seed), _stations(rows, columns), {}
    skewed = sorted(places, key=lambda name: -_dome(*places[name]))[: 2 * faults]
    for index, (name, place) in enumerate(places.items()):
        site = _sounding(name, *place, name in skewed, noise)
        if faults and index % 5 == 2 and name not in skewed:
            site = site.at((site.period < 0.03) | (site.period > 1))
        files[f"{name}.edi"] = edi_text(site, _INFO, 4).encode()
    folder = Path(folder)
    write_new(folder, files)
    warn_of_changes(folder, {name: digest_bytes(content) for name, content in files.items()})
    return folder


def _stations(rows: int, columns: int) -> dict[str, tuple[float, float]]:
    """Metres north and east of the corner. As in the field, they stand a little off their grid."""
    if not (2 <= rows <= _MOST_SIDE and 2 <= columns <= _MOST_SIDE):
        raise SettingsError(
            f"rows is {rows} and columns {columns}", f"Give numbers from 2 to {_MOST_SIDE}"
        )
    stream, digits = random.Random(1), max(2, len(str(rows * columns)))
    return {
        f"SYN{row * columns + column + 1:0{digits}d}": (
            round(_NORTH * (row + stream.uniform(-0.2, 0.2)) / (rows - 1)),
            round(_EAST * (column + stream.uniform(-0.2, 0.2)) / (columns - 1)),
        )
        for row, column in np.ndindex(rows, columns)
    }


def _dome(north: float, east: float) -> float:
    return float(np.exp(-(((north - 2_600) / 1_700) ** 2) - ((east - 3_300) / 1_900) ** 2))


def _position(north: float, east: float) -> tuple[float, float, float]:
    return (
        round(_CORNER[0] + north * _DEGREES_PER_METRE[0], 6),
        round(_CORNER[1] + east * _DEGREES_PER_METRE[1], 6),
        round(300 + 0.02 * east + 60 * _dome(north, east)),
    )


def _layers(north: float, east: float) -> tuple[Floats, Floats]:
    """Resistivities in Ω·m and thicknesses in m. The basement's top is level."""
    dome = _dome(north, east)
    top, thick = round(500 - 320 * dome), round(300 + 150 * dome)
    reservoir = _position(north, east)[2] + 1_700 - top - thick
    resistivity = [150, float(f"{30 * 0.1**dome:.3g}"), 60, 400]
    return np.array(resistivity, dtype=float), np.array([top, thick, reservoir], dtype=float)


def _sounding(name: str, north: float, east: float, skewed: bool, noise: random.Random) -> Site:
    layered = layered_impedance(1 / _FREQUENCY, *_layers(north, east))[:, None, None]
    error = _NOISE * np.abs(layered) * np.ones((2, 2))
    # A diagonal in quadrature skews the phase tensor. The determinant stays that of the layers.
    twist = 0.3 * skewed * np.clip(0.5 - np.log10(_FREQUENCY), 0, 1)[:, None, None]
    shape = ([[0, 1], [-1, 0]] + 1j * twist * np.eye(2)) / np.sqrt(1 - twist**2)
    z = layered * shape + error * gaussian(noise, error.shape)
    return Site(
        name, *_position(north, east), _FREQUENCY, z, error, rotation=np.zeros(_FREQUENCY.size)
    )

"""A synthetic MT profile across a sedimentary basin that hides a conductor."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from geonb.errors import SettingsError
from geonb.examples.folders import warn_of_changes, write_new
from geonb.files.digests import digest_bytes
from geonb.mt.formats.edi_writer import edi_text
from geonb.mt.layered import layered_impedance
from geonb.mt.listing import MAX_FILES
from geonb.mt.sites import MISSING, Floats, Site
from geonb.mt.synthetic import gaussian

_LENGTH = 11_000.0  # m
_START = (-31.2, 139.6)  # degrees; the line is invented
_DEGREES_PER_METRE = (2.334e-6, 1.0135e-5)  # north and east, along azimuth 75° from there
_FREQUENCY = np.array([float(f"{10 ** (3 - step / 6):.4g}") for step in range(34)])  # to 0.003 Hz
_UNITS = ("cover", "sediments", "upper basement", "conductor", "lower basement")
_INFO = ("SYNTHETIC data made by geonb.examples.mt_profile. Nothing here was measured.",)


def mt_truth(*, stations: int = 12) -> pd.DataFrame:
    """The layers beneath each station of `mt_profile`.

    Columns: station, distance (m from the western end), unit, top and base (m below ground;
    the half-space's base is infinite) and resistivity (Ω·m).
    """
    rows = []
    for name, distance in stations_along(stations).items():
        resistivity, thickness = layers_at(distance)
        edges = [0.0, *np.cumsum(thickness), np.inf]
        rows += [
            (name, distance, *layer)
            for layer in zip(_UNITS, edges[:-1], edges[1:], resistivity, strict=True)
        ]
    return pd.DataFrame(rows, columns=["station", "distance", "unit", "top", "base", "resistivity"])


def mt_profile(
    folder: Path | str = "synthetic_line", *, stations: int = 12, seed: int = 0, faults: bool = True
) -> Path:
    """Write the EDI files of a synthetic broadband profile, 11 km long, and return the folder.

    Each station sees the layers that `mt_truth` gives, with Gaussian noise of the size of its
    errors. `faults` plants a noisy dead band, outliers, a missing band, a station with the
    opposite time sign and a poorer repeat sounding. The bytes depend only on the arguments.
    A file that exists with other content is left as it is, with a warning.
    """
    noise = random.Random(seed)
    distances = stations_along(stations)
    names = list(distances)
    dead, spiked, gapped, mirrored, repeated = (
        names[int(share * stations)] if faults else "" for share in (0.2, 0.35, 0.6, 0.75, 0.9)
    )
    period = 1 / _FREQUENCY
    quiet = 0.02 + 0.015 * np.clip(np.log10(period), 0, None) / 2.5
    sites = []
    for name, distance in distances.items():
        error = np.where((period > 1) & (period < 8), 1.2, quiet) if name == dead else quiet
        site = station_at(name, distance, error, noise)
        if name == spiked:
            site.z[8, 0, 1] *= 1.8
            site.z[21, 1, 0] *= 0.55 * np.exp(0.2j)
        if name == gapped:
            site.z[11:15], site.z_error[11:15] = MISSING, np.nan
        sites.append(replace(site, z=site.z.conj()) if name == mirrored else site)
        if name == repeated:
            sites.append(station_at(f"{name}b", distance + 4, 2 * quiet, noise).at(period < 30))
    folder = Path(folder)
    files = {f"{site.name}.edi": edi_text(site, _INFO, 5, "exp(+iwt)").encode() for site in sites}
    write_new(folder, files)
    warn_of_changes(folder, {name: digest_bytes(content) for name, content in files.items()})
    return folder


def stations_along(count: int) -> dict[str, float]:
    if not 1 <= count < MAX_FILES:
        raise SettingsError(f"stations is {count}", f"Give a number from 1 to {MAX_FILES - 1}")
    distances = np.linspace(0, _LENGTH, count).round().tolist()
    return {f"SYN{i:0{max(2, len(str(count)))}d}": x for i, x in enumerate(distances, 1)}


def layers_at(distance: float) -> tuple[Floats, Floats]:
    """Resistivities in Ω·m and thicknesses in m."""
    basin = np.exp(-(((distance - 4_000) / 2_800) ** 2))
    body = np.exp(-(((distance - 7_800) / 1_900) ** 4))
    floor = round(220 + 680 * basin)
    resistivity = [120, 18, 600, float(f"{600 * (4 / 600) ** body:.3g}"), 600]
    return np.array(resistivity, dtype=float), np.array([80.0, floor - 80, 2_000 - floor, 1_200])


def station_at(name: str, distance: float, relative_error: Floats, noise: random.Random) -> Site:
    layered = layered_impedance(1 / _FREQUENCY, *layers_at(distance))[:, None, None]
    error = np.abs(layered) * relative_error[:, None, None] * np.ones((2, 2))
    return Site(
        name=name,
        latitude=round(_START[0] + distance * _DEGREES_PER_METRE[0], 6),
        longitude=round(_START[1] + distance * _DEGREES_PER_METRE[1], 6),
        elevation=round(180 - 35 * float(np.exp(-(((distance - 4_000) / 3_500) ** 2)))),
        frequency=_FREQUENCY,
        z=layered * [[0, 1], [-1, 0]] + error * gaussian(noise, error.shape),
        z_error=error,
        rotation=np.zeros(_FREQUENCY.size),
    )

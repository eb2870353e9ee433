"""Synthetic MT stations with static shifts, and the TEM soundings that reveal them."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from geonb.examples.folders import warn_of_changes, write_new
from geonb.examples.mt import layers_at, station_at, stations_along
from geonb.files.digests import digest_bytes
from geonb.mt.formats.edi_writer import edi_text
from geonb.mt.synthetic import gaussian
from geonb.soundings.tem import Gates, Loop, TemResponse

_SHIFTS = ((0.42, 0.55), (2.6, 1.7), (1.0, 1.0), (0.8, 3.1))  # of xy and yx
_TIME = np.array([float(f"{time:.3g}") for time in np.geomspace(2e-5, 2e-2, 25)])  # s
_LOOP, _RAMP, _NOISE = 100.0, 3e-5, 1e-10  # m, s, and V/(A·m²) at 1 ms
_INFO = "SYNTHETIC data made by geonb.examples.mt_with_tem. Nothing here was measured."


def mt_with_tem_truth() -> pd.DataFrame:
    """The shifts in `mt_with_tem`: station, component and factor on apparent resistivity.

    The layers are those of `mt_truth(stations=4)`.
    """
    rows = [
        (name, component, factor)
        for name, factors in zip(stations_along(len(_SHIFTS)), _SHIFTS, strict=True)
        for component, factor in zip(("xy", "yx"), factors, strict=True)
    ]
    return pd.DataFrame(rows, columns=["station", "component", "factor"])


def mt_with_tem(folder: Path | str = "synthetic_joint", *, seed: int = 0) -> Path:
    """Write four shifted MT stations as EDI files, and `tem.csv`, and return the folder.

    Each station has a central-loop sounding 30 m from it, whose last gates sink into noise. A
    file that exists with other content is left as it is, with a warning.
    """
    noise, files = random.Random(seed), {}
    gates = Gates([Loop(_LOOP, _LOOP)] * _TIME.size, _TIME, _RAMP + 0 * _TIME, 0 * _TIME)
    lines = [
        f"# {_INFO}",
        f"# Array: central loop\n# Loop size: {_LOOP:g} x {_LOOP:g} m\n# Ramp: {1e6 * _RAMP:g} us",
        "sounding,latitude,longitude,time (ms),voltage (V/Am2),error",
    ]
    places = stations_along(len(_SHIFTS)).items()
    for number, ((name, distance), factors) in enumerate(zip(places, _SHIFTS, strict=True), 1):
        site, gain = station_at(name, distance, np.array([0.02]), noise), np.sqrt(factors)[:, None]
        shifted = replace(site, z=gain * site.z, z_error=gain * site.z_error)
        files[f"{name}.edi"] = edi_text(shifted, (_INFO,), 5, "exp(+iwt)").encode()
        voltage = TemResponse(gates, *layers_at(distance)).voltage
        error = np.hypot(0.02 * voltage, _NOISE * np.sqrt(1e-3 / _TIME))
        measured = voltage + error * gaussian(noise, error.shape).real
        place = f"T{number},{(site.latitude or 0) + 0.00027:.5f},{site.longitude:.5f}"
        gated = zip(1e3 * _TIME, measured, error, strict=True)
        lines += [f"{place},{time:.3g},{value:.3e},{spread:.1e}" for time, value, spread in gated]
    files["tem.csv"] = "\n".join([*lines, ""]).encode()
    folder = Path(folder)
    write_new(folder, files)
    warn_of_changes(folder, {name: digest_bytes(content) for name, content in files.items()})
    return folder

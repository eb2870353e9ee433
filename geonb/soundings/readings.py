"""The one table that holds TEM gates and DC spreads, whatever file they came from."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from geonb.display.words import listing, number

Method = Literal["tem", "dc"]
TITLES: dict[str, str] = {"tem": "TEM", "dc": "DC"}
SOUNDING = ["method", "sounding"]  # the columns that tell one from another
COLUMNS = [
    *SOUNDING,
    "file",
    "line",
    "latitude",  # degrees
    "longitude",
    "easting",  # as given
    "northing",
    "array",  # central, coincident, Schlumberger or Wenner
    "loop_width",  # m
    "loop_length",
    "ramp",  # s
    "base_frequency",  # Hz; 0 if earlier pulses are not modelled
    "time",  # s from the end of the ramp
    "ab2",  # m
    "mn2",
    "resistivity",  # apparent, in Ω·m; for TEM the late-time one
    "error",  # a share of that; NaN if none is given
    "reason",  # why it cannot be used; empty if it can
    "assumed",  # one line for each thing that the file left open
]


@dataclass(frozen=True)
class Stated:
    """What a person says of TEM data. Each overrides the files."""

    loop: str | None = None
    loop_size: tuple[float, ...] | None = None  # m
    ramp: float | None = None  # s
    current: float | None = None  # A
    receiver_area: float | None = None  # m²
    base_frequency: float | None = None  # Hz
    time_unit: str | None = None
    voltage_unit: str | None = None
    time_zero: str | None = None  # "ramp_end" or "ramp_start"


def soundings_table(readings: pd.DataFrame) -> pd.DataFrame:
    """One row for each sounding."""
    rows = [
        {
            "method": method,
            "sounding": name,
            "file": own["file"].iloc[0],
            "latitude": own["latitude"].iloc[0],
            "longitude": own["longitude"].iloc[0],
            "layout": layout_text(own),
            "data": len(own),
            "usable": int((own["reason"] == "").sum()),
        }
        for (method, name), own in readings.groupby(SOUNDING, sort=False)
    ]
    return pd.DataFrame(rows)


def layout_text(rows: pd.DataFrame) -> str:
    """Of readings of one method, such as "central loop of 100 × 100 m, gates from …"."""
    arrays = listing(list(dict.fromkeys(rows["array"])))
    if rows["method"].iloc[0] == "dc":
        return f"{arrays} array, AB/2 {_span(rows['ab2'])} m"
    sizes = dict.fromkeys(zip(rows["loop_width"], rows["loop_length"], strict=True))
    loops = listing([f"{number(a)} × {number(b)} m" for a, b in sizes], 2)
    gates = rows["time"][rows["time"] > 0]
    return (
        f"{arrays} loop of {loops}, ramp {_span(1e6 * rows['ramp'])} µs, gates "
        f"{_span(1e3 * gates)} ms after it"
    )


def _span(values: "pd.Series[float]") -> str:
    return " to ".join(dict.fromkeys(number(float(end(values))) for end in (np.min, np.max)))

"""What the writers of every program's input take and give."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geonb.files.documents import Json
from geonb.mt.sites import Floats

SAME_PERIOD = 1e-4  # files print the same period with more or fewer digits


@dataclass(frozen=True)
class Controls:
    """What steers the inversion. Resistivities are in Ω·m."""

    start_resistivity: float
    start_model: list[Json] | None = None
    target_rms: float = 1.0
    max_iterations: int = 30
    smoothing_ratio: float = 1.0
    bounds: tuple[float | None, float | None] | None = None


@dataclass(frozen=True, eq=False)
class InputSet:
    """A program's files by name, and what a person needs to know of them."""

    files: dict[str, str]
    command: str
    stations: pd.DataFrame  # as `station_table` gives it
    periods: int
    parameters: int
    outlines: Floats  # (lines, 2 ends, right and up), m: the parameters' sides, for a picture
    mesh: str  # in words
    doubts: tuple[tuple[str, str], ...] = ()  # each with its remedy


def shared_periods(period: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """The distinct periods, rising, and the index among them of each one given."""
    own, which = np.unique(period, return_inverse=True)
    starts = np.diff(np.log(own), prepend=-np.inf) > SAME_PERIOD
    return own[starts], (np.cumsum(starts) - 1)[which]

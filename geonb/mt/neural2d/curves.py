"""A line's TE and TM curves as arrays, from a survey or from a simulation alike."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geonb.mt.invert1d.soundings import PHASE, RHO, Mask
from geonb.mt.invert2d.profile import Profile
from geonb.mt.neural2d.earths import MODES
from geonb.mt.sites import MU_0, Floats


@dataclass(frozen=True, eq=False)
class Curves:
    """`values` is (stations, modes, 2, periods): log10 apparent resistivity, then phase in degrees.

    `weight`, of the same shape, is the inverse variance, and zero where there is no datum.
    """

    position: Floats  # m across strike
    period: Floats  # s, rising
    values: Floats
    weight: Floats

    @property
    def has_data(self) -> Mask:
        """Of each station."""
        return np.asarray(self.weight.any(axis=(1, 2, 3)))

    def given(self, values: Floats) -> Floats:
        """Those of `values`, (stations, modes, periods) or less, at which there are data."""
        there = self.weight[:, :, 0] > 0
        return np.asarray(np.broadcast_to(values, there.shape)[there])


def curves_of(profile: Profile, observed: Floats | None = None) -> Curves:
    """Its used TE and TM data. `observed` replaces that column of the profile's rows."""
    rows = profile.data if observed is None else profile.data.assign(observed=observed)
    rows, stations = rows[rows["used"] & rows["component"].isin(MODES)], profile.sites.names
    period, column = np.unique(rows["period"].to_numpy(), return_inverse=True)
    axes = {"station": stations, "component": list(MODES), "quantity": [RHO, PHASE]}
    places = [pd.Index(names).get_indexer(pd.Index(rows[key])) for key, names in axes.items()]
    values, weight = np.zeros((2, len(stations), len(MODES), 2, period.size))
    values[*places, column], weight[*places, column] = rows["observed"], rows["error"] ** -2
    return Curves(profile.position, period, values, weight)


def bostick_depth(log_rho: Floats, period: Floats) -> Floats:
    """In m: the skin depth over √2."""
    return np.asarray(np.sqrt(10**log_rho * period / (2 * np.pi * MU_0)))

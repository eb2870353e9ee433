"""One kriged surface: a share of the surface above it, plus a kriged remainder."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from geonb.boreholes.contacts import TOUCHING
from geonb.boreholes.kriging import Plan, Variogram, solve, solve_lower
from geonb.boreholes.truncation import stand_ins
from geonb.boreholes.variography import fit_variogram
from geonb.earth.line import Floats
from geonb.errors import GeonbError

MOST_PLACES = 8_000
_IDLE = 5.0  # deviations by which a bound is met anyway
_REFITS = 3


@dataclass(frozen=True, eq=False, repr=False)
class Surface:
    """Exact elevations come first, then the bounds that matter."""

    variogram: Variogram
    share: float  # of the surface above
    mean: float  # of the remainder, m
    places: Floats  # (n, 2), local
    lower: Floats  # (n,) elevations; equal to `upper` at a contact
    upper: Floats
    remainder: Floats  # (n,) less its mean; at a bound, the value that stands in for it
    noise: Floats  # (n,) the variance of that value, in units of the variogram's
    weights: Floats  # (n,) of dual kriging

    @property
    def exact(self) -> int:
        return int((self.lower == self.upper).sum())

    def at(self, places: Floats, above: Floats) -> Floats:
        """The best estimate. It may lie over `above`, where the unit is absent."""
        lower, upper = self.limits(places)
        unknown, level = lower < upper, self.share * above + self.mean
        distinct, rows = np.unique(places[unknown], axis=0, return_inverse=True)
        level[unknown] += self.variogram.interpolate(distinct, self.places, self.weights)[rows]
        return np.clip(level, lower, upper)

    def deviation(self, places: Floats) -> Floats:
        return np.sqrt(self.variogram.variance(places, self.places, self.noise))

    def limits(self, places: Floats) -> tuple[Floats, Floats]:
        """The bounds at `places`: none, except at a hole."""
        found = KDTree(self.places).query(places, distance_upper_bound=1e-12)[1]
        return np.append(self.lower, -np.inf)[found], np.append(self.upper, np.inf)[found]


def by_place(
    plan: Plan, places: Floats, lower: Floats, upper: Floats
) -> tuple[Floats, Floats, Floats]:
    """The distinct local places, with the tightest bounds at each. Bounds that meet are exact."""
    local, which = np.unique(plan.local(places), axis=0, return_inverse=True)
    low, high = np.full(len(local), np.nan), np.full(len(local), np.nan)
    np.fmax.at(low, which.ravel(), lower)
    np.fmin.at(high, which.ravel(), upper)
    return local, low, np.asarray(np.where(high - low <= TOUCHING, low, high))


def fit_surface(
    places: Floats, lower: Floats, upper: Floats, above: Floats, guess: float
) -> Surface:
    """`above` is the surface above, at `places`. `guess` is as in `fit_variogram`."""
    if len(places) > MOST_PLACES:
        raise GeonbError(
            f"A surface is known or bounded at {len(places):,} places, past the limit of "
            f"{MOST_PLACES:,}",
            "Model the site in parts",
        )
    exact = lower == upper
    counted = exact.copy() if exact.any() else np.ones(len(places), bool)
    elevation = np.where(np.isfinite(lower), lower, upper)
    # A bound that the contacts alone would break shows roughness that they miss.
    for _ in range(_REFITS):
        variogram, share = fit_variogram(places[counted], elevation[counted], above[counted], guess)
        mean = float(np.mean((elevation - share * above)[counted]))
        base = share * above + mean
        if counted.all():
            break
        weights = solve(variogram.factor(places[counted]), (elevation - base)[counted])
        kriged = elevation.copy()
        kriged[~counted] = base[~counted] + variogram.interpolate(
            places[~counted], places[counted], weights
        )
        broken = ~counted & ((kriged < lower - TOUCHING) | (kriged > upper + TOUCHING))
        if not broken.any():
            break
        elevation, counted = (
            np.where(broken, kriged.clip(lower, upper), elevation),
            counted | broken,
        )
    scaled = [(end - base) / variogram.deviation for end in (lower, upper)]
    kept, values, noise = _conditions(variogram, places, *scaled)
    remainder = values * variogram.deviation
    weights = solve(variogram.factor(places[kept], noise), remainder)
    return Surface(
        variogram, share, mean, places[kept], lower[kept], upper[kept], remainder, noise, weights
    )


def _conditions(
    variogram: Variogram, places: Floats, lower: Floats, upper: Floats
) -> tuple[NDArray[np.intp], Floats, Floats]:
    """The rows that matter, with values and error variances. The bounds are in deviations."""
    exact, bounds = np.flatnonzero(lower == upper), np.flatnonzero(lower < upper)
    factor = variogram.factor(places[exact])
    tie = solve_lower(factor, variogram.between(places[exact], places[bounds]))
    mean = tie.T @ solve_lower(factor, lower[exact])
    variance = np.maximum(variogram.at(places[bounds]) - (tie**2).sum(axis=0), 0)
    slack = np.minimum(mean - lower[bounds], upper[bounds] - mean) / np.sqrt(variance + 1e-12)
    matters = slack < _IDLE
    bounds, tie, values, noise = bounds[matters], tie[:, matters], np.empty(0), np.empty(0)
    if matters.any():
        covariance = variogram.between(places[bounds], places[bounds]) - tie.T @ tie
        covariance.flat[:: len(bounds) + 1] += 1e-12 * variogram.level
        values, noise = stand_ins(mean[matters], covariance, lower[bounds], upper[bounds])
    return np.r_[exact, bounds], np.r_[lower[exact], values], np.r_[np.zeros(len(exact)), noise]

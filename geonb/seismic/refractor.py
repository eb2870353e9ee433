"""The two velocities that the picks of a whole line suggest, before any tomography."""

import numpy as np

from geonb.earth.line import Floats
from geonb.errors import GeonbError

_LEAST_CONTRAST = 1.3
_CROSSOVERS = np.linspace(0.03, 0.8, 78)  # as quantiles of the offsets


def refractor_velocities(offset: Floats, time: Floats) -> tuple[float, float]:
    """Those in m/s of the direct wave and of one head wave that fit best, from m and s."""
    offset, fits = np.abs(offset), []
    for crossover in np.quantile(offset, _CROSSOVERS):
        legs = np.column_stack([np.minimum(offset, crossover), np.maximum(offset - crossover, 0)])
        slowness = np.linalg.lstsq(legs, time)[0]
        fits.append((float(np.sum((legs @ slowness - time) ** 2)), *slowness))
    _, above, below = min(fits)
    if not 0 < _LEAST_CONTRAST * below < above:
        raise GeonbError(
            "The picks show no clear refractor, so no interface can be proposed",
            "Give interface_velocity in m/s, after a look at the workflow refraction's section",
        )
    return float(1 / above), float(1 / below)


def usual_interface(offset: Floats, time: Floats) -> tuple[float, str]:
    """The velocity in m/s at which a smooth section has the refractor, and its origin in words."""
    slow, fast = refractor_velocities(offset, time)
    origin = f"the geometric mean of the picks' {slow:.0f} and {fast:.0f} m/s"
    return float(f"{(slow * fast) ** 0.5:.2g}"), origin

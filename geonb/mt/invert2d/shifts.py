"""The level of static shifts that are solved for, which MT data cannot fix."""

import numpy as np
import pandas as pd

from geonb.mt.invert2d.profile import Profile
from geonb.mt.sites import Floats
from geonb.mt.static_shift import estimate_shifts

_HUBER, _LEAST_SPREAD = 1.345, 0.03


def level_weights(profile: Profile, shifts: pd.DataFrame) -> Floats:
    """Weights with which the log shifts of these curves are made to average zero.

    Scaling every resistivity by s, every depth by √s and every shift by 1/s hardly changes the
    data, so something must hold the level (deGroot-Hedlin 1991). A curve that stands out from its
    neighbours counts less, so that a few large shifts do not move everything else.
    """
    seen = estimate_shifts(profile.sites).set_index(["station", "component"])["factor"]
    keys = zip(shifts["station"], shifts["component"].map(profile.modes), strict=True)
    offset = np.abs(np.log([seen.get(key, 1.0) for key in keys]))
    spread = _HUBER * max(1.4826 * float(np.median(offset)), _LEAST_SPREAD)
    weights: Floats = spread / np.maximum(offset, spread)
    return weights / weights.sum()

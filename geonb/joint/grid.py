"""Layers that serve both MT and the shallower soundings."""

from collections.abc import Sequence

import numpy as np

from geonb.earth.line import Floats
from geonb.mt.invert1d.grid import layer_depths
from geonb.mt.invert1d.soundings import Sounding
from geonb.soundings.problem import Anchor

_PER_DECADE, _MOST_LAYERS = 10, 80
_TOP, _BOTTOM = 0.3, 3.0  # of the least and the greatest depth that a sounding sees


def joint_depths(
    curves: Sequence[Sounding],
    anchors: Sequence[Anchor],
    layers: int | None = None,
    max_depth: float | None = None,
) -> Floats:
    """As `layer_depths`, over a range that holds what the `anchors` see too."""
    of_mt = layer_depths(curves, layers=layers, max_depth=max_depth)
    seen = np.concatenate([anchor.rough_depths for anchor in anchors])
    top = min(of_mt[0], _TOP * seen.min())
    bottom = max_depth or max(of_mt[-1], _BOTTOM * seen.max())
    count = layers or min(round(_PER_DECADE * np.log10(bottom / top)), _MOST_LAYERS)
    depths = np.array([float(f"{depth:.3g}") for depth in np.geomspace(top, bottom, count - 1)])
    depths[-1] = max_depth or depths[-1]
    return depths

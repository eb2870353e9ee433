"""How firmly the data hold a weighted sum of the parameters, such as a body's contrast."""

import numpy as np

from geonb.inversion.linearised import Linearised
from geonb.inversion.problem import Floats

_BLOCK_SPREAD = 2.0  # of a free block's value; it only matters where the data miss the block


def contrast(
    linear: Linearised, weight: float, shares: Floats, block: Floats | None = None
) -> tuple[float, float]:
    """`shares` @ model at this smoothing weight, and its standard error.

    Holding the sum d from there raises misfit plus weighted roughness by (d / error)². Any
    multiple of the model `block` may be added at no cost in roughness, as a sharp body would be.
    """
    model = linear.model_at(weight)
    value, variance = float(shares @ model), linear.variance(shares, weight)
    if block is not None:
        effect = linear.jacobian @ block
        explained = linear.gains(weight) @ (effect @ linear.effect) ** 2
        firmness = max(effect @ effect - explained, 0.0) + _BLOCK_SPREAD**-2
        left = linear.residual - linear.jacobian @ (model - linear.model)
        lever = shares @ block - effect @ linear.influence(shares, weight)
        value += lever * (effect @ left) / firmness
        variance += lever**2 / firmness
    return float(value), float(np.sqrt(variance))

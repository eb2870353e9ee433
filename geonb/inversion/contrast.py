"""How firmly the data hold a weighted sum of the parameters, such as a body's contrast."""

from collections.abc import Sequence

import numpy as np

from geonb.inversion.linearised import Linearised
from geonb.inversion.problem import Floats

_BLOCK_SPREAD = 2.0  # of a free block's value; it only matters where the data miss the block


def contrast(
    linear: Linearised, weight: float, shares: Floats, blocks: Sequence[Floats] = ()
) -> tuple[float, float]:
    """`shares` @ model at this smoothing weight, and its standard error.

    Holding the sum d from there raises misfit plus weighted roughness by (d / error)². Any
    multiples of the models `blocks` may be added at no cost in roughness, as sharp bodies.
    """
    model = linear.model_at(weight)
    value, variance = float(shares @ model), linear.variance(shares, weight)
    if blocks:
        effects = linear.jacobian @ np.transpose(blocks)
        pulls = effects.T @ linear.effect
        firmness = effects.T @ effects - pulls * linear.gains(weight) @ pulls.T
        firmness += np.eye(len(blocks)) / _BLOCK_SPREAD**2
        left = linear.residual - linear.jacobian @ (model - linear.model)
        lever = np.dot(blocks, shares) - linear.influence(shares, weight) @ effects
        amounts = np.linalg.solve(firmness, lever)
        value, variance = value + left @ effects @ amounts, variance + lever @ amounts
    return float(value), float(np.sqrt(variance))

"""How far a model can be trusted. Each measure is linearised about the final model."""

import numpy as np

from geonb.inversion.problem import Floats

SENSITIVITY_THRESHOLD = 0.8


def resolution(weighted_jacobian: Floats, penalty: Floats, weight: float) -> Floats:
    """The diagonal of the model resolution matrix (JᵀJ + weight RᵀR)⁻¹ JᵀJ.

    `weighted_jacobian` has each row divided by its datum's error, and `penalty` is RᵀR. A value
    near 1 marks a parameter that the data fix alone; the sum counts what they resolve in all.
    """
    normal = weighted_jacobian.T @ weighted_jacobian
    return np.diag(np.linalg.solve(normal + weight * penalty, normal)).astype(float)


def depth_of_investigation(weighted_jacobian: Floats, tops: Floats) -> float:
    """The depth in m at which the sensitivity summed from below reaches 0.8.

    This is the measure of Christiansen and Auken (2012), Geophysics 77(4), WB171-WB177. The
    Jacobian is by the natural logarithm of each layer's property, with each row divided by its
    datum's error. `tops` starts at 0 and ends at the half-space. The result is never deeper than
    the top of the half-space, since the model has no structure below it.
    """
    below = np.cumsum(np.abs(weighted_jacobian).sum(axis=0)[::-1])
    # Sensitivity decays exponentially, so its logarithm interpolates well within a layer.
    logs = np.log(np.maximum(below, np.finfo(float).tiny))
    return float(np.interp(np.log(SENSITIVITY_THRESHOLD), logs, tops[::-1]))

"""The layered-earth response that lies closest to a sounding.

Every layered earth has an admittance c = Z / (iωμ) of the form a₀ + Σ aₙ / (bₙ + iω), with all
a and b at least zero, and every such sum belongs to one (Parker 1980). With the b fixed on a
grid, finding the best is non-negative least squares (Parker and Whaler 1981). What it leaves
unexplained no layered earth can give, whatever the contrasts or the sampling.
"""

import numpy as np

from geonb.mt.sites import Complex, Floats

_POLES_PER_DECADE = 8  # a pole between two of these is matched to about 1%
_MOST_PASSES = 6
_TRUSTED = 2.0  # errors, beyond which a datum pulls no harder (Huber's weight)


def dplus_residual(period: Floats, z: Complex, error: Floats) -> Complex:
    """ln(Z / Z_layered): the real part is half the misfit in ln ρa, the imaginary that in phase.

    `period` is in s, `z` in the first quadrant, and `error` a share of |Z|. Far-off data are
    weighted down, so that they stand out and do not drag the fit.
    """
    from scipy.optimize import nnls

    omega = 2 * np.pi / period
    low, high = np.log10(omega.min()) - 1, np.log10(omega.max()) + 1
    poles = np.logspace(low, high, int((high - low) * _POLES_PER_DECADE) + 1)
    # Columns of iωc: a perfect conductor at depth, an insulator, and each pole.
    basis = np.column_stack(
        [1j * omega, 1j * omega[:, None] / (np.r_[0, poles] + 1j * omega[:, None])]
    )
    weight = 1 / (error * np.abs(z))
    residual = np.zeros_like(z)
    for _ in range(_MOST_PASSES):
        rows, wanted = basis * weight[:, None], z * weight
        matrix = np.vstack([rows.real, rows.imag])
        norms = np.linalg.norm(matrix, axis=0)
        amounts, _ = nnls(matrix / norms, np.r_[wanted.real, wanted.imag], maxiter=50 * norms.size)
        if not amounts.any():  # no datum lies in the quadrant
            return np.asarray(1j * np.angle(z * np.exp(-0.25j * np.pi)))
        fitted = basis @ (amounts / norms)
        before, residual = residual, np.log(z / fitted)
        if np.abs(residual - before).max() < 0.02:
            break
        # Scaling by the larger of the two keeps a datum that is far too small from dominating.
        size = error * np.maximum(np.abs(z), np.abs(fitted))
        weight = 1 / (size * np.sqrt(np.maximum(np.abs(residual) / (_TRUSTED * error), 1)))
    return residual

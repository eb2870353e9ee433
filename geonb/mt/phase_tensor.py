"""The phase tensor, which galvanic distortion of the electric field leaves unchanged."""

from dataclasses import dataclass

import numpy as np

from geonb.mt.sites import Floats, Site


@dataclass(frozen=True, eq=False)
class PhaseTensor:
    """Angles in degrees, each (n,), NaN where the impedance is incomplete or Re Z singular."""

    phimin: Floats  # negative where the tensor's determinant is
    phimax: Floats
    beta: Floats  # skew: zero over 1D and 2D structure
    alpha: Floats  # in the frame that the site stores
    strike: Floats  # azimuth of the major axis from north, 0 to 180; ambiguous by 90


def phase_tensor(site: Site) -> PhaseTensor:
    """Invariants of Φ = (Re Z)⁻¹ Im Z, after Caldwell, Bibby and Brown (2004).

    A site that states no rotation is taken to have x pointing north.
    """
    x, y = site.z.real, site.z.imag
    determinant = x[:, 0, 0] * x[:, 1, 1] - x[:, 0, 1] * x[:, 1, 0]
    adjugate = np.array([[x[:, 1, 1], -x[:, 0, 1]], [-x[:, 1, 0], x[:, 0, 0]]])
    (a, b), (c, d) = np.einsum("ijn,njk->ikn", adjugate, y) / np.where(
        np.abs(determinant) < 1e-100, np.nan, determinant
    )
    radius, centre = np.hypot(a - d, b + c) / 2, np.hypot(a + d, b - c) / 2
    alpha = np.degrees(np.arctan2(b + c, a - d)) / 2
    beta = np.degrees(np.arctan2(b - c, a + d)) / 2
    frame = 0.0 if site.rotation is None else site.rotation
    return PhaseTensor(
        phimin=np.degrees(np.arctan(centre - radius)),
        phimax=np.degrees(np.arctan(centre + radius)),
        beta=beta,
        alpha=alpha,
        strike=(alpha - beta + frame) % 180,
    )

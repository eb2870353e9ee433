"""What each phase tensor says of dimension and direction, and how surely."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from geonb.mt.phase_tensor import phase_tensor
from geonb.mt.sites import Complex, Floats, Site, Sites

DIMENSIONS = ("1D", "2D", "3D")
LEAST_SKEW = 3.0  # degrees of β; the customary limit of a 2D reading
LEAST_SPLIT = 2.0  # degrees between the principal phases
FALSE_ALARMS = 0.01  # the share of a layered earth's noisy tensors that pass for elliptical
_SIGMAS = 2.58  # the same share, for one normal variable
_FLOOR, _UNSTATED = 0.005, 0.02  # errors, as shares of the size of their row of Z
_MEDIAN_CHI2 = 2 * np.log(2)  # of two degrees of freedom
_POOLED = 0.35  # decades either side, over which an earth's tensors change little
_LEAST_FOR_SCATTER = 7  # tensors

# The columns for people. The others describe the ellipse as a complex number, for `strike`.
SHOWN = [
    "station", "period", "phimin", "phimax", "azimuth", "azimuth_error", "skew", "skew_error",
    "dimension",
]  # fmt: skip


def tensor_table(sites: Sites) -> pd.DataFrame:
    """One row for each complete impedance tensor, with angles in degrees and period in s.

    `azimuth` is that of the major axis, α − β, from north. `dimension` is "3D" where the skew β
    is above 3° and significant, else "2D" where the principal phases are 2° apart and
    significantly so, else "1D", which noisy data cannot be told from. Significance is at 1%,
    for the tensor alone or averaged with those within a third of a decade.

    Errors are carried to first order from those of Z, taken as independent (Booker 2014,
    Surveys in Geophysics 35, 7-40). They are enlarged at a station whose tensors scatter from
    period to period by more than its errors allow.
    """
    parts = [_columns(site) for site in sites]
    return pd.DataFrame({name: np.concatenate([p[name] for p in parts]) for name in parts[0]})


def dimension_shares(tensors: pd.DataFrame) -> pd.DataFrame:
    """For each station of a `tensor_table`, the share of its tensors that have each dimension."""
    kinds = {f"share_{name.lower()}": tensors["dimension"] == name for name in DIMENSIONS}
    groups = pd.DataFrame(kinds).groupby(tensors["station"], sort=False)
    return groups.size().rename("tensors").to_frame().join(groups.mean()).reset_index()


def _columns(site: Site) -> dict[str, NDArray[np.generic]]:
    tensor = phase_tensor(site)
    rows = np.isfinite(tensor.strike)
    z, skew = site.z[rows], tensor.beta[rows]
    inverse = np.linalg.inv(z.real).astype(float)
    phi = inverse @ z.imag
    ellipse, trace = _parts(phi)
    d_ellipse, d_trace = _parts(_perturbations(inverse, phi, _errors(z, site.z_error[rows])))
    frame = 0.0 if site.rotation is None else site.rotation[rows]
    to_north = np.exp(2j * np.radians(frame))
    ellipse, d_ellipse = ellipse * to_north, d_ellipse * to_north
    excess = _excess_scatter(ellipse, np.sum(np.abs(d_ellipse) ** 2, axis=0) / 2)
    d_ellipse, d_trace = excess * d_ellipse, excess * d_trace

    variance = np.sum(np.abs(d_ellipse) ** 2, axis=0) / 2
    unevenness = np.sum(d_ellipse**2, axis=0) / 2
    split = (tensor.phimax - tensor.phimin)[rows]
    elliptical = _off_zero(ellipse, variance, unevenness) & (split > LEAST_SPLIT)
    near = _pooling(site.period[rows], variance)
    in_band = _off_zero(near @ ellipse, near**2 @ variance, near**2 @ unevenness)
    d_alpha, d_beta = _half_angle_changes(ellipse, d_ellipse), _half_angle_changes(trace, d_trace)
    skew_error = np.minimum(np.linalg.norm(d_beta, axis=0), 90)
    pooled = np.count_nonzero(near, axis=1)
    near = _pooling(site.period[rows], skew_error**2)
    skewed = (np.abs(skew) > LEAST_SKEW) & (
        (np.abs(skew) > _SIGMAS * skew_error)
        | (np.abs(near @ skew) > np.maximum(LEAST_SKEW, _SIGMAS * np.sqrt(near**2 @ skew_error**2)))
    )
    directed = elliptical | (in_band & (split > LEAST_SPLIT))
    untwist = np.exp(-2j * np.radians(skew))
    return {
        "station": np.full(skew.size, site.name, dtype=object),
        "period": site.period[rows],
        "phimin": tensor.phimin[rows],
        "phimax": tensor.phimax[rows],
        "azimuth": tensor.strike[rows],
        "azimuth_error": np.minimum(np.linalg.norm(d_alpha - d_beta, axis=0), 90),
        "skew": skew,
        "skew_error": skew_error,
        "dimension": np.where(skewed, "3D", np.where(directed, "2D", "1D")).astype(object),
        "elliptical": elliptical,
        "elliptical_band": in_band & (split > LEAST_SPLIT),
        "band_share": 1 / pooled,  # so that bands which overlap count once
        "ellipse": ellipse * untwist,  # its argument is twice the azimuth
        "variance": variance,  # of the ellipse, averaged over directions
        "unevenness": unevenness * untwist**2,  # half the mean square of its complex error
    }


def _off_zero(ellipse: Complex, variance: Floats, unevenness: Complex) -> NDArray[np.bool_]:
    """Whether each ellipse differs from a circle by more than its errors."""
    excess = variance * np.abs(ellipse) ** 2 - (unevenness.conj() * ellipse**2).real
    chi2 = excess / np.maximum(variance**2 - np.abs(unevenness) ** 2, 1e-300)
    return np.asarray(chi2 > -2 * np.log(FALSE_ALARMS))


def _pooling(period: Floats, variance: Floats) -> Floats:
    """Rows of weights that average each tensor with those at neighbouring periods."""
    decades = np.log10(period)
    weights = (np.abs(decades - decades[:, None]) <= _POOLED) / np.maximum(variance, 1e-30)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _errors(z: Complex, stated: Floats) -> Floats:
    # Static shift scales a row of Z, so limits that follow the row are immune to it.
    size = np.linalg.norm(z, axis=2, keepdims=True)
    return np.asarray(np.where(stated > 0, np.maximum(stated, _FLOOR * size), _UNSTATED * size))


def _perturbations(inverse: Floats, phi: Floats, errors: Floats) -> Floats:
    """dΦ = X⁻¹ (dY − dX Φ) for one standard error in each of the 8 parts of Z: (8, n, 2, 2)."""
    steps = np.eye(4).reshape(4, 1, 2, 2) * errors
    return np.asarray(np.concatenate([inverse @ steps, -inverse @ steps @ phi]))


def _parts(phi: Floats) -> tuple[Complex, Complex]:
    """Two complex numbers that are linear in Φ, with arguments 2α and 2β."""
    a, b, c, d = phi[..., 0, 0], phi[..., 0, 1], phi[..., 1, 0], phi[..., 1, 1]
    return (a - d) + 1j * (b + c), (a + d) + 1j * (b - c)


def _half_angle_changes(value: Complex, changes: Complex) -> Floats:
    ratio = changes / np.where(np.abs(value) > 1e-12, value, 1e-12)
    return np.asarray(np.degrees(ratio.imag) / 2)


def _excess_scatter(ellipse: Complex, variance: Floats) -> float:
    """How many times its errors the second difference along period is, and at least 1."""
    if ellipse.size < _LEAST_FOR_SCATTER:
        return 1.0
    chi2 = np.abs(np.diff(ellipse, 2)) ** 2 / np.convolve(variance, [1, 4, 1], "valid")
    return max(1.0, float(np.sqrt(np.median(chi2) / _MEDIAN_CHI2)))

"""Turning impedances, tippers and their errors to another frame."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonb.errors import GeonbError
from geonb.mt.formats.sensor_frame import turned
from geonb.mt.sites import MISSING, Floats, Site, Sites


def rotate_site(site: Site, azimuth: float | Floats) -> Site:
    """The sounding with its x axis at `azimuth` degrees clockwise from north.

    Z' = R Z Rᵀ and T' = T Rᵀ, from the frame stored at each frequency, or from north where none
    is stated. Errors add in quadrature, as if independent, so turning back restores the data but
    not their errors. A missing datum, a missing error or a mark as skipped spreads only to the
    elements that it enters: a turn by a multiple of 90° keeps scalar data.
    """
    if not np.isfinite(azimuth).all():
        raise GeonbError(f"Data cannot be turned to an azimuth of {azimuth}", "Give degrees")
    size = site.frequency.size
    frame = np.full(size, azimuth, dtype=float)
    turn = _matrices(frame, site.rotation)
    tipper_turn = _matrices(frame, site.tipper_frame).swapaxes(1, 2)
    sides, tipper_sides = (turn, turn.swapaxes(1, 2)), (np.ones((1, 1)), tipper_turn)
    changes: dict[str, Any] = {"rotation": frame}
    changes["z"], changes["z_error"] = _with_errors(site.z, site.z_error, *sides)
    if site.tipper is not None and site.tipper_error is not None:
        tipper, error = _with_errors(
            site.tipper[:, None], site.tipper_error[:, None], *tipper_sides
        )
        changes |= {"tipper": tipper[:, 0], "tipper_error": error[:, 0], "tipper_rotation": frame}
    if site.skipped is not None:
        marks = np.where(site.skipped, np.nan, 0.0)
        z = turned(sides[0], marks[:, :4].reshape(size, 2, 2), sides[1]).reshape(size, 4)
        tipper = turned(tipper_sides[0], marks[:, None, 4:], tipper_turn)[:, 0]
        changes["skipped"] = np.isnan(np.hstack([z, tipper]))
    return replace(site, **changes)


def rotate_sites(sites: Sites, azimuth: float) -> Sites:
    """The survey with every x axis at `azimuth` degrees clockwise from north."""
    return replace(sites, sites=tuple(rotate_site(site, azimuth) for site in sites))


def _matrices(new: Floats, stored: Floats | None) -> Floats:
    angle = np.radians((new - (0.0 if stored is None else stored)) % 360)
    # Rounding makes a quarter turn exact.
    cos, sin = np.round(np.cos(angle), 15), np.round(np.sin(angle), 15)
    return np.moveaxis(np.array([[cos, sin], [-sin, cos]]), -1, 0)


def _with_errors(
    values: NDArray[Any], errors: Floats, left: Floats, right: Floats
) -> tuple[NDArray[Any], Floats]:
    new = turned(left, values, right)
    lost = np.isnan(new)
    new_errors = np.sqrt(turned(left**2, errors**2, right**2))
    return np.where(lost, MISSING, new), np.where(lost, np.nan, new_errors)

"""A line of stations that every program's writer is tried on."""

from dataclasses import replace

import numpy as np
import pytest
from pyproj import Geod

from geonb.mt.rotation import rotate_site
from geonb.mt.sites import MU_0, Site, Sites

NAMES = ("North Ridge 07-b", "North Ridge 07-c", "=Süd", "s3", "S3")
HEIGHTS = (300.0, 340.0, 420.0, 380.0, 310.0)


@pytest.fixture(scope="session")
def ridge():
    """Five stations 500 m apart towards 120°, stored with x to the north, at 100, 10 and 1 Hz.

    On a strike of 30°, station i has TE of 100 (i + 1) Ω·m and 60°, TM of 10 Ω·m and 30°, and
    Tzy of 0.1 (i + 1) + 0.05j. The files state no errors.
    """
    frequency, sites = np.array([100.0, 10, 1]), []
    for index, (name, height) in enumerate(zip(NAMES, HEIGHTS, strict=True)):
        longitude, latitude, _ = Geod(ellps="WGS84").fwd(139.7, -30.2, 120, 500 * index)
        rho, phase = np.array([[0, 100 * (index + 1)], [10, 0]]), np.radians([[0, 60], [-150, 0]])
        z = np.sqrt(rho * 2 * np.pi * MU_0 * frequency[:, None, None]) * np.exp(1j * phase)
        site = Site(name, latitude, longitude, height, frequency, z, np.full(z.shape, np.nan))
        frame, tipper = np.full(3, 30.0), np.tile([0, 0.1 * (index + 1) + 0.05j], (3, 1))
        site = replace(site, tipper=tipper, rotation=frame, tipper_rotation=frame)
        sites.append(rotate_site(site, 0.0))
    return Sites(tuple(sites))

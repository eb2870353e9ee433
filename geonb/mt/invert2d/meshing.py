"""A mesh from the stations' spacing and the skin depths of their data."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geonb.earth.mesh import Mesh, column_edges, ground_at, growing, through, usual_spacing
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.mt.invert1d.soundings import RHO
from geonb.mt.invert2d.profile import Profile
from geonb.mt.sites import MU_0, Floats, Sites

MOST_COLUMNS = 5_000
_FIRST_LAYER = 0.15  # of the least skin depth
_GROWTH, _DEEP_GROWTH = 1.2, 1.45
_REACH = 2.0  # of the greatest skin depth, sideways and down
_DEEPEST = 1e6  # m; a flat earth means nothing further down
_CORE_COLUMNS = 100  # a long line gets fewer cells between its stations, to stay near this
_END_PERIODS = 5


def automatic_mesh(
    profile: Profile,
    *,
    cell_size: float | None = None,
    max_depth: float | None = None,
    interfaces: list[Json] | None = None,
) -> Mesh:
    """A mesh across strike. `max_depth` is the top of its last layer, which has no base.

    An interface at one depth gets a boundary between layers.
    """
    mesh = mesh_for(
        profile.position, elevations(profile.sites), skin_depths(profile.used), cell_size, max_depth
    )
    known = (trace[:, 1] for trace in profile.traces(interfaces, mesh).values() if len(trace))
    level = [float(depth[0]) for depth in known if np.ptp(depth) < 1e-3 * mesh.depths[1]]
    return replace(mesh, depths=np.append(through(mesh.depths[:-1], level), mesh.depths[-1]))


def mesh_for(
    position: Floats,
    elevation: Floats,
    skin: tuple[float, float],
    cell_size: float | None = None,
    max_depth: float | None = None,
) -> Mesh:
    """A mesh for stations at `position` and `elevation`, from the least and most `skin` depth."""
    length, spacing = float(np.ptp(position)), usual_spacing(position)
    cell = cell_size or spacing / int(np.clip(_CORE_COLUMNS // position.size, 2, 4))
    if min(length, position.size * spacing) > MOST_COLUMNS * cell:
        raise GeonbError(
            f"Cells of {cell:g} m would make a mesh of over {MOST_COLUMNS:,} columns",
            f"Raise cell_size; the stations are about {spacing:.3g} m apart",
        )
    reach = float(np.clip(_REACH * skin[1], length, max(_DEEPEST, length)))
    edges = column_edges(position, cell, reach)
    bottom = max_depth or min(reach, _DEEPEST)
    depths = growing(
        min(_FIRST_LAYER * skin[0], cell / 2, bottom / 30), _GROWTH, min(length, bottom)
    )
    if depths[-1] < bottom:
        thick = _GROWTH * (depths[-1] - depths[-2])
        depths = np.append(
            depths, depths[-1] + growing(thick, _DEEP_GROWTH, bottom - depths[-1])[1:]
        )
    if max_depth:
        depths *= max_depth / depths[-1]
    depths = np.append(depths, depths[-1] + _DEEP_GROWTH * (depths[-1] - depths[-2]))
    return Mesh(edges, depths, ground_at(edges, position, elevation))


def elevations(sites: Sites) -> Floats:
    """Of each station in m; NaN where it is unknown, or a zero among heights far from zero."""
    height = np.array([site.elevation for site in sites], dtype=float)
    stated = height[np.isfinite(height) & (height != 0)]
    if stated.size and np.abs(stated).min() > max(np.ptp(stated), 20.0):
        height[height == 0] = np.nan
    return height


def skin_depths(used: pd.DataFrame) -> tuple[float, float]:
    """The least and the greatest in m of a profile's rows, unmoved by a wild datum or station."""
    rho, ends = used[used["quantity"] == RHO], []
    for _, curve in rho.groupby(["station", "component"]):
        period, log_rho = curve["period"].to_numpy(), curve["observed"].to_numpy()
        first, last = np.median(log_rho[:_END_PERIODS]), np.median(log_rho[-_END_PERIODS:])
        ends.append([10**first * period[0], 10**last * period[-1]])
    if not ends:  # a tipper alone says nothing of the level
        ends = [[10 * used["period"].min(), 1000 * used["period"].max()]]
    skin = np.sqrt(np.array(ends) / (np.pi * MU_0))
    return float(np.quantile(skin[:, 0], 0.1)), float(np.quantile(skin[:, 1], 0.9))

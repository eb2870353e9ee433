"""What a 2D inversion will work on: the projected line, the mesh and the mask."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from geonb.display.style import DOUBTFUL, INK, MUTED, XY, figure_or_new
from geonb.earth.line import Line
from geonb.earth.mesh import Mesh
from geonb.mt.invert2d.profile import mode_names
from geonb.mt.plots.fit_cells import draw_cells, name_stations
from geonb.mt.sites import Floats

_MASK = ListedColormap(["#cfe3f7"]).with_extremes(bad=DOUBTFUL)


def profile_setup(
    line: Line,
    stations: list[str],
    obliquity: float,
    strike: float | None,
    mesh: Mesh,
    data: pd.DataFrame,
    *,
    figure: Figure | None = None,
) -> Figure:
    """`obliquity` is the angle in degrees, clockwise, from the line to the mesh's axis."""
    figure = figure_or_new(figure, (10.5, 5.6))
    above, below = figure.subfigures(2, squeeze=False).flat
    plan, section = above.subplots(1, 2, width_ratios=[2, 3])
    turn = np.exp(-1j * np.radians(obliquity))
    position = ((line.distance + 1j * line.offset) * turn).real
    unit, scale = ("km", 1e3) if np.ptp(position) >= 5000 else ("m", 1.0)
    _plan(plan, line, position / turn.real, strike, unit, scale)
    _mesh(section, mesh, position, unit, scale)
    names = pd.Index(stations)[np.argsort(position, kind="stable")]
    once = data.drop_duplicates(["station", "period", "component"])
    groups = [(str(c), rows) for c, rows in once.groupby("component", sort=False)]
    axes = below.subplots(1, len(groups), squeeze=False)[0]
    for ax, (component, rows) in zip(axes, groups, strict=True):
        values = np.where(rows["used"], 1.0, np.nan)
        draw_cells(ax, rows, names, values).set_cmap(_MASK)
        title = (
            f"{mode_names([component])}: {(~rows['used']).sum():,} of {len(rows):,} masked (orange)"
        )
        ax.set_title(title[0].upper() + title[1:], y=1.0)
        name_stations(ax, names, 54 // len(groups))
    return figure


def _plan(
    ax: Axes, line: Line, projected: Floats, strike: float | None, unit: str, scale: float
) -> None:
    """North is the real axis here, and east the imaginary one."""
    heading = np.exp(1j * np.radians(90.0 if line.azimuth is None else line.azimuth)) / scale
    places, feet = (line.distance + 1j * line.offset) * heading, projected * heading
    ends = np.array([projected.min(), projected.max()]) * heading
    ax.plot(ends.imag, ends.real, color=INK, lw=1, label="Section")
    if strike is not None:
        half = 0.1 * abs(ends[1] - ends[0]) * np.exp(1j * np.radians(strike))
        ticks = np.column_stack([feet - half, feet + half, np.nan * feet]).ravel()
        ax.plot(ticks.imag, ticks.real, color=XY, lw=0.5, alpha=0.6, label=f"Strike {strike:.0f}°")
    links = np.column_stack([places, feet, np.nan * feet]).ravel()
    ax.plot(links.imag, links.real, color=XY, lw=0.5, alpha=0.6)
    ax.plot(places.imag, places.real, "v", color=INK, ms=3.5, label="Stations")
    ax.set_aspect("equal", "datalim")
    ax.legend(fontsize=7.5)
    if line.azimuth is None:
        ax.set(xlabel=f"Along the line ({unit})", yticks=[], title="Stations at their pegs")
    else:
        ax.set(xlabel=f"East ({unit})", ylabel=f"North ({unit})", title="Projected line")


def _mesh(ax: Axes, mesh: Mesh, position: Floats, unit: str, scale: float) -> None:
    x, height = np.broadcast_arrays(
        mesh.edges / scale, (mesh.ground - mesh.depths[:, None]) / scale
    )
    nodes: Any = np.stack([x, height], axis=-1)
    ax.add_collection(LineCollection([*nodes, *nodes.swapaxes(0, 1)], color=MUTED, lw=0.35))
    ground, span = np.interp(position, mesh.edges, mesh.ground), np.ptp(position)
    ax.plot(position / scale, ground / scale, marker=7, color=INK, ms=5, lw=0, clip_on=False)
    ax.set_xlim((position.min() - 0.06 * span) / scale, (position.max() + 0.06 * span) / scale)
    bottom = ground.min() - min(0.3 * span, mesh.depths[-1])
    ax.set_ylim(bottom / scale, (ground.max() + 0.06 * (ground.max() - bottom)) / scale)
    ax.set(xlabel=f"Distance across strike ({unit})", ylabel=f"Elevation ({unit})")
    ax.set_title("Mesh, {1} × {0} cells".format(*mesh.shape))

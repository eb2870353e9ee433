"""The pictures of a feature test."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from geonb.display.axes import log_ticks
from geonb.display.style import INK, LABELS, MUTED, colour_map, figure_or_new
from geonb.earth import section_parts as parts
from geonb.earth.comparison_plot import Window
from geonb.earth.grid_plot import view_of
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.earth.marks import Mark
from geonb.earth.mesh import usual_spacing
from geonb.earth.questioning.feature_place import Place

_PIECES = 40  # of each side of an outline, so that it bends with the ground
_LEAST_SCALE = 9.0  # of the colours, so that small changes look small


def outlined(section: GridSection, place: Place, neighbours: bool) -> GridSection:
    """With the region, and perhaps its neighbours, among the marks."""
    regions = [("surroundings", each) for each in place.around.values() if neighbours]
    marks = [Mark(kind, "", _closed(r.outline)) for kind, r in [*regions, ("region", place.region)]]
    return replace(section.bare(), marks=(*section.marks, *marks))


def window_on(place: Place) -> Window:
    """The whole section, unless the region would be lost in it."""
    section, (left, right), base = place.section, place.region.distance, place.region.depth[1]
    margin = max(4 * (right - left), 3 * usual_spacing(section.station_distance), base)
    start, end = max(left - margin, section.span[0]), min(right + margin, section.span[1])
    depth = np.clip(view_of(section).depth, 1.15 * base, max(3 * base, (end - start) / 8))
    return start, end, float(min(depth, section.depths[-1]))


def objections_figure(
    data: pd.DataFrame,
    stretch: tuple[float, float],
    reach: str,
    logarithmic: bool,
    *,
    figure: Figure | None = None,
) -> Figure:
    """Each datum's `rise` in squared residual, at its `distance` and `reach`.

    `stretch` is that of the region, in m along the line.
    """
    rise = data.groupby(["distance", "reach"], as_index=False)[["rise"]].sum()
    rise = rise.sort_values("rise", key=abs, kind="stable")
    scale = max(float(rise["rise"].abs().quantile(0.995)), _LEAST_SCALE)
    figure = figure_or_new(figure, (parts.SECTION_SIZE[0], 3.6))
    ax, small = figure.add_subplot(), float(np.clip(9000 / len(rise), 3, 22))
    dots = ax.scatter(
        rise["distance"], rise["reach"], small + 70 * (rise["rise"].abs() / scale).clip(0, 1),
        rise["rise"], cmap=colour_map("residual"), norm=Normalize(-scale, scale), edgecolors=MUTED,
        linewidths=0.3,
    )  # fmt: skip
    ends = ax.get_xlim()
    for side in stretch:
        ax.axvline(side, color=INK, lw=0.8, dashes=(4, 2))
    ax.set(xlim=ends, ylabel=reach, yscale="log" if logarithmic else "linear")
    ax.set_xlabel(parts.in_units(ax.xaxis, LABELS["distance"], float(np.ptp(ends))))
    if logarithmic:
        log_ticks(ax.yaxis)
    ax.invert_yaxis()
    ax.set_title("The data that object; dashes mark the region", loc="left")
    figure.colorbar(dots, extend="both", pad=0.015, label="Rise in squared residual")
    return figure


def _closed(outline: Floats) -> Floats:
    sides = np.linspace(outline, np.roll(outline, -1, axis=0), max(2, 4 * _PIECES // len(outline)))
    return sides.transpose(1, 0, 2).reshape(-1, 2)

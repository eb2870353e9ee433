"""The picture of a section on a mesh."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LogNorm

from geonb.display.style import INK, LABELS, RESISTIVITY_MAP, axes_or_new
from geonb.display.words import length
from geonb.earth import section_parts as parts

if TYPE_CHECKING:
    from geonb.earth.grid_section import GridSection

_VISIBLE_RELIEF = 0.02  # of the depth shown


def plot_grid(
    section: "GridSection",
    ax: Axes | None,
    limits: tuple[float, float] | None,
    cmap: str | Colormap | None,
    contours: int | Sequence[float] | None,
    exaggeration: float | None,
    max_depth: float | None,
    colorbar: bool,
) -> Axes:
    """See `GridSection.plot`."""
    parts.check_options(limits, cmap, exaggeration, max_depth)
    ax = axes_or_new(ax, parts.SECTION_SIZE)
    narrow, core, span = parts.is_narrow(ax), section.core, section.span
    columns = np.flatnonzero(core)
    edges = np.clip(section.edges[columns[0] : columns[-1] + 2], *span)
    reach, ground = (
        section.depth_of_investigation[core],
        np.interp(edges, section.edges, section.ground),
    )
    shown = parts.depth_to_show(span[1] - span[0], np.nanmax(reach, initial=0.0), exaggeration)
    deepest = min(max_depth or shown, section.depths[-1])
    relief = float(np.ptp(ground))
    hilly = relief > _VISIBLE_RELIEF * deepest
    # Heights are `level + sign * depth`: elevation over hills, and otherwise depth itself.
    level, sign = (ground, -1.0) if hilly else (0 * ground, 1.0)
    bottom = ground.min() - deepest if hilly else deepest
    top = ground.max() + 0.05 * (deepest + relief) if hilly else 0.0

    rows = int(np.count_nonzero(section.depths[:-1] < deepest + relief))
    values, depths = section.resistivity[:rows, core], section.depths[: rows + 1]
    seen = np.where(section.investigated[:rows, core], values, np.nan)
    norm = LogNorm(*(limits or parts.colour_limits(values if np.isnan(seen).all() else seen)))
    mesh = ax.pcolormesh(
        np.tile(edges, (rows + 1, 1)), level + sign * depths[:, None], values,
        norm=norm, cmap=cmap or RESISTIVITY_MAP, rasterized=True,
    )  # fmt: skip
    ax.set(xlim=span, ylim=(bottom, top))
    middles, middle_level = (edges[:-1] + edges[1:]) / 2, (level[:-1] + level[1:]) / 2
    if contours is not None:
        height = middle_level + sign * section.depth[:rows, None]
        parts.draw_contours(ax, np.tile(middles, (rows, 1)), height, np.log10(seen), norm, contours)

    placed = (section.station_distance >= span[0]) & (section.station_distance <= span[1])
    along = section.station_distance[placed]
    handles = parts.mark_stations(
        ax,
        along,
        np.interp(along, edges, ground) if hilly else None,
        section.fitted[placed] if np.isfinite(section.rms) else None,
        largest=4.0 if narrow else 6.5,
    )
    notes = [section.note, section.line.note]
    floor = middle_level + sign * reach
    if (sign * floor < sign * bottom).any():
        ends = np.concatenate([edges[:1], middles, edges[-1:]])
        handles.append(parts.veil(ax, ends, np.pad(floor, 1, "edge"), bottom))
    elif np.isfinite(reach).any():
        notes.append(
            f"The depth of investigation, {length(np.nanmedian(reach))}, is below this view"
        )
    if hilly:
        ax.plot(edges, ground, color=INK, lw=0.8)

    label = parts.ELEVATION if hilly else LABELS["depth"]
    ax.set_ylabel(parts.in_units(ax.yaxis, label, abs(top - bottom)))
    parts.label_line(ax, section.line, [] if narrow else parts.as_caption(notes), "bottom")
    if colorbar:
        parts.side_bar(ax, mesh)
    parts.scale_and_title(ax, section.title, section.rms, exaggeration)
    if not narrow:
        parts.name_stations(ax, np.array(section.stations, dtype=object)[placed].tolist(), along)
        parts.legend_below(ax, handles)
    return ax

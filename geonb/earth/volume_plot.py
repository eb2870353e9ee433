"""Maps of a volume at chosen depths."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LogNorm
from matplotlib.figure import Figure

from geonb.display.style import INK, RESISTIVITY_MAP, axes_or_new, figure_or_new
from geonb.display.words import length
from geonb.earth import section_parts as parts

if TYPE_CHECKING:
    from geonb.earth.volume import Volume


def slices_figure(
    model: "Volume", depths: Sequence[float] | None = None, *, figure: Figure | None = None
) -> Figure:
    """Maps on one colour scale: by default six, down to a third of the survey's width."""
    x, y = model.core
    height, width = model.x[x.stop] - model.x[x.start], model.y[y.stop] - model.y[y.start]
    if depths is None:
        deepest = min(max(height, width) / 3, 0.9 * (model.z[-1] + model.ground.min()))
        depths = sorted({float(f"{depth:.1g}") for depth in np.geomspace(0.02, 1, 6) * deepest})
    columns = min(2 if width > 1.6 * height else 3, len(depths))
    rows = -(-len(depths) // columns)
    tall = np.clip(9 / columns * height / width, 1.0, 4.5) + 0.35
    figure = figure_or_new(figure, (10.5, rows * tall + 0.9))
    figure.set_layout_engine("compressed")
    axes = figure.subplots(rows, columns, squeeze=False).ravel()
    limits = parts.colour_limits(np.array([model.depth_slice(depth)[x, y] for depth in depths]))
    for index, (ax, depth) in enumerate(zip(axes, depths, strict=False)):
        plot_slice(model, depth, ax, limits, colorbar=False)
        ax.set(xlabel=ax.get_xlabel() * (index + columns >= len(depths)))
        ax.set(ylabel=ax.get_ylabel() * (index % columns == 0))
    for ax in axes[len(depths) :]:
        ax.set_visible(False)
    parts.label_bar(figure.colorbar(axes[0].collections[0], ax=axes, extend="both", aspect=30))
    figure.suptitle(model.title + (f": RMS {model.rms:.2f}" if np.isfinite(model.rms) else ""))
    return figure


def plot_slice(
    model: "Volume",
    depth: float,
    ax: Axes | None = None,
    limits: tuple[float, float] | None = None,
    cmap: str | Colormap | None = None,
    contours: int | Sequence[float] | None = None,
    colorbar: bool = True,
) -> Axes:
    parts.check_options(limits, cmap, None)
    x, y = model.core
    values = model.depth_slice(depth)[x, y]
    ax = axes_or_new(ax, (7.5, 6.0))
    norm = LogNorm(*(limits or parts.colour_limits(values.to_numpy())))
    right, up = model.y[y.start : y.stop + 1], model.x[x.start : x.stop + 1]
    mesh = ax.pcolormesh(
        right, up, values, norm=norm, cmap=cmap or RESISTIVITY_MAP, rasterized=True
    )
    if contours is not None:
        grid = values["y"].to_numpy(), values["x"].to_numpy()
        parts.draw_contours(ax, *grid, np.log10(values.to_numpy()), norm, contours)
    ax.plot(model.station_y, model.station_x, "v", ms=4, mfc="white", mec=INK, mew=0.6)
    names = ("East", "North")
    if model.azimuth:
        names = (f"Towards {(model.azimuth + 90) % 360:g}°", f"Towards {model.azimuth % 360:g}°")
    extent = float(max(np.ptp(right), np.ptp(up)))
    ax.set_xlabel(parts.in_units(ax.xaxis, f"{names[0]} (m)", extent))
    ax.set_ylabel(parts.in_units(ax.yaxis, f"{names[1]} (m)", extent))
    ax.set_aspect("equal")
    ax.set_title(f"{length(depth)} below the ground", loc="left")
    if colorbar:
        parts.side_bar(ax, mesh)
    return ax

"""Maps of a volume at chosen depths."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LogNorm
from matplotlib.figure import Figure

from geonb.display.lengths import shown_length, shown_unit
from geonb.display.style import DOUBTFUL, INK, YX, axes_or_new, figure_or_new
from geonb.earth import section_parts as parts
from geonb.earth.grid_plot import FadedMesh
from geonb.earth.grid_section import SEEN
from geonb.earth.line import Floats
from geonb.earth.quantities import RESISTIVITY, Limits
from geonb.errors import GeonbError

if TYPE_CHECKING:
    from geonb.earth.volume import Volume

THREE_D = "Phase tensor says 3D"
MOST_SLICES = 24
_ROUND = np.outer(10.0 ** np.arange(-1, 7), (1, 1.5, 2, 2.5, 3, 4, 5, 7)).ravel().round(2)


def slices_figure(
    model: "Volume", depths: Sequence[float] | None = None, *, figure: Figure | None = None
) -> Figure:
    """Maps on one colour scale, at the `slice_depths`."""
    x, y = model.core
    height, width = model.x[x.stop] - model.x[x.start], model.y[y.stop] - model.y[y.start]
    if model.survey_axes:
        height, width = width, height
    depths = slice_depths(model, depths)
    columns = min(2 if width > 1.6 * height else 3, len(depths))
    rows = -(-len(depths) // columns)
    tall = np.clip(9 / columns * height / width, 1.0, 4.5) + 0.35
    figure = figure_or_new(figure, (10.5, rows * tall + 0.9))
    figure.set_layout_engine("compressed")
    axes = figure.subplots(rows, columns, squeeze=False).ravel()
    limits = slice_limits(model, depths)
    for index, (ax, depth) in enumerate(zip(axes, depths, strict=False)):
        plot_slice(model, depth, ax, limits, colorbar=False)
        ax.set(xlabel=ax.get_xlabel() * (index + columns >= len(depths)))
        ax.set(ylabel=ax.get_ylabel() * (index % columns == 0))
    for ax in axes[len(depths) :]:
        ax.set_visible(False)
    parts.label_bar(figure.colorbar(axes[0].collections[0], ax=axes, extend="both", aspect=30))
    figure.suptitle(title_with_fit(model))
    if model.coverage is not None:
        figure.supxlabel(". ".join(filter(None, (model.caveat, model.fading))), fontsize=8)
    if model.three_d is not None:
        _legend(axes[0], figure)
    return figure


def title_with_fit(model: "Volume") -> str:
    fit = f": χ² {model.rms**2:.2f}" if model.sensor == "electrode" else f": RMS {model.rms:.2f}"
    return model.title + fit * bool(np.isfinite(model.rms))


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
    norm = LogNorm(*(limits or slice_limits(model, [depth])))
    right, up = model.y[y.start : y.stop + 1], model.x[x.start : x.stop + 1]
    sensors, coverage = (model.station_y, model.station_x), _coverage(model, depth)
    if model.survey_axes:
        right, up, values, sensors = up, right, values.T, sensors[::-1]
        coverage = None if coverage is None else coverage.T
    look: dict[str, Any] = {"norm": norm, "cmap": cmap or RESISTIVITY.colours}
    if coverage is None:
        mesh = ax.pcolormesh(right, up, values, rasterized=True, **look)
    else:
        mesh = FadedMesh(np.stack(np.meshgrid(right, up), axis=-1), coverage, **look)
        mesh.set_array(np.ma.masked_invalid(values))
        ax.add_collection(mesh, autolim=False)
        ax.set(xlim=right[[0, -1]], ylim=up[[0, -1]])
    if contours is not None:
        grid = values[values.dims[1]].to_numpy(), values[values.dims[0]].to_numpy()
        parts.draw_contours(ax, *grid, np.log10(values.to_numpy()), norm, contours)
    if model.sensor == "electrode":
        ax.plot(*sensors, "o", ms=1.5, mfc=INK, mew=0)
    elif model.three_d is not None:
        mark_stations(ax, model)
    else:
        ax.plot(*sensors, "v", ms=4, mfc="white", mec=INK, mew=0.6)
    names = ("East", "North")
    if model.survey_axes:
        names = ("x", "y") if model.tie is None else ("Easting", "Northing")
    elif model.azimuth:
        names = (f"Towards {(model.azimuth + 90) % 360:g}°", f"Towards {model.azimuth % 360:g}°")
    extent = float(max(np.ptp(right), np.ptp(up)))
    ax.set_xlabel(parts.in_units(ax.xaxis, f"{names[0]} (m)", extent))
    ax.set_ylabel(parts.in_units(ax.yaxis, f"{names[1]} (m)", extent))
    ax.set_aspect("equal")
    ax.set_title(f"{shown_length(depth)} below the ground", loc="left")
    if colorbar:
        parts.side_bar(ax, mesh)
    if colorbar and model.three_d is not None:
        ax.set_title(f"{title_with_fit(model)}, {ax.get_title('left')}", loc="left")
        parts.legend_below(ax, list(ax.lines))
    return ax


def mark_stations(ax: Axes, model: "Volume") -> None:
    """On a map: every station, those that are not fitted, and a ring round those that are 3D."""
    size = float(np.clip(30 / np.sqrt(len(model.stations)), 2, 4.5))
    for label, which, face in (
        ("Station", model.fitted, "white"),
        ("Not fitted", ~model.fitted, DOUBTFUL),
    ):
        if which.any():
            place = model.station_y[which], model.station_x[which]
            ax.plot(*place, "v", ms=size, mfc=face, mec=INK, mew=0.6, label=label)
    ring_stations(ax, model.station_y[model.three_d], model.station_x[model.three_d], 2.3 * size)


def ring_stations(ax: Axes, right: Floats, up: Floats, size: float = 10.0) -> list[Artist]:
    """Mark those whose phase tensor says 3D."""
    if not right.size:
        return []
    look: dict[str, Any] = {"ms": size, "mfc": "none", "mec": YX, "mew": size / 8, "zorder": 3}
    return [*ax.plot(right, up, "o", label=THREE_D, clip_on=False, **look)]


def _legend(ax: Axes, figure: Figure) -> None:
    figure.legend(handles=list(ax.lines), loc="outside upper right", ncols=3, fontsize=8)


def slice_depths(model: "Volume", given: Sequence[float] | None = None) -> list[float]:
    """Those given, or else six, down to what is covered or to a share of the survey's width."""
    if given is not None:
        if not 0 < np.size(given) <= MOST_SLICES:
            raise GeonbError(f"There cannot be {np.size(given)} slices", f"Give 1 to {MOST_SLICES}")
        return sorted(set(np.ravel(given).astype(float).tolist()))
    x, y = model.core
    width = max(model.x[x.stop] - model.x[x.start], model.y[y.stop] - model.y[y.start])
    if model.surface is not None:  # soundings see over decades of depth
        deepest = min(width / 2.5, 0.8 * _reach(model))
        first = np.clip(4 * model.z[1], deepest / 60, deepest / 12)
        factor, wanted = shown_unit()[1], np.geomspace(first, deepest, 6)[:, None]
        nearest = _ROUND[np.abs(np.log(_ROUND / factor / wanted)).argmin(axis=1)]
        return [float(at) for at in np.unique(nearest) / factor]
    if model.coverage is not None:
        # Evenly spread among boreholes, and otherwise denser near the ground.
        shares = ((np.arange(6) + 0.5) / 6) ** (1.5 if model.station_depth is None else 1)
        return _rounded(shares * _reach(model), 2)
    deepest = min(width / 3, 0.9 * (model.z[-1] + model.ground.min()))
    return [at for at in _rounded(np.geomspace(0.02, 1, 6) * deepest, 1) if at < model.deepest]


def _coverage(model: "Volume", depth: float) -> Floats | None:
    values = model.depth_slice(depth)
    return model.coverage_at(values["x"].to_numpy()[:, None], values["y"], depth)


def slice_limits(model: "Volume", depths: Sequence[float]) -> Limits:
    """From the cells that the data speak for, unless the project's style sets them."""
    if limits := RESISTIVITY.style_limits:
        return limits
    values = np.array([model.depth_slice(depth)[model.core] for depth in depths])
    if model.coverage is None:
        return parts.colour_limits(values)
    seen = np.array([_coverage(model, depth) for depth in depths]) >= SEEN
    return RESISTIVITY.limits(values[seen] if seen.any() else values, 3.0)


def _reach(model: "Volume") -> float:
    """The depth to which the better part of the model is covered."""
    below = model.z[1:, None, None] + model.ground - model.datum
    reach = (below * (np.asarray(model.coverage) >= 2 * SEEN)).max(axis=0)
    return float(np.quantile(reach[reach > 0], 0.8) if (reach > 0).any() else below.max())


def _rounded(depths: Floats, digits: int) -> list[float]:
    """In m, but round in the unit that is shown."""
    factor = shown_unit()[1]
    return sorted({float(f"{depth * factor:.{digits}g}") / factor for depth in depths})

"""Where to draw a shape for each station and period, in a section or on maps, with no overlap."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from geonb.display.axes import log_ticks, plain, short_name
from geonb.display.style import MUTED, figure_or_new
from geonb.mt.curves import Mask
from geonb.mt.plots.columns import Columns, survey_line
from geonb.mt.sites import Floats, Sites

_MAPS = 4
_SECTION = (9.5, 5.6)  # inches of plot at most
_LARGEST, _SMALLEST = 0.34, 0.1  # inches, of one shape
_NEAR = 0.25  # decades within which a station's period may stand for a map's


@dataclass(frozen=True, eq=False)
class Panel:
    """Rows of a table, each with its place on some axes."""

    ax: Axes
    rows: pd.DataFrame
    places: Floats  # (rows, 2), in the axes' data
    size: float  # the room for one shape, in inches


def section_panel(sites: Sites, table: pd.DataFrame, figure: Figure | None) -> Panel:
    """A column for each station. Periods that lie too close to draw are thinned."""
    columns = Columns.of(sites)
    decades = np.log10(table["period"].to_numpy())
    span = float(np.ptp(decades))
    steps = pd.Series(decades).groupby(table["station"].to_numpy()).diff()
    step = float(steps[steps > 0].median()) if (steps > 0).any() else 1.0
    size = float(np.clip(_SECTION[0] / len(sites), _SMALLEST, _LARGEST))
    # Shapes shrink by a third before periods are left out.
    step *= np.ceil(span / step * max(size / 1.5, _SMALLEST) / _SECTION[1]) or 1
    count = span / step + 1.6
    size = min(size, _SECTION[1] / count)
    width = float(np.clip(0.5 * len(sites), 4.5, _SECTION[0]))
    figure = figure_or_new(figure, (width + 1.9, max(count * size, 2.0) + 1.7))
    ax = figure.add_subplot()
    columns.label(ax, most_names=int(6 * width))
    ax.set_ylim(10 ** (decades.max() + 0.8 * step), 10 ** (decades.min() - 0.8 * step))
    log_ticks(ax.yaxis, 8)
    rows = table[_spaced(table["station"], (decades - decades.min()) / step)]
    if len(rows) < len(table):
        ax.set_title(f"{len(rows):,} of {len(table):,} shown", loc="right", size=8, color=MUTED)
    column = {site.name: index for index, site in enumerate(columns.sites)}
    places = np.column_stack([rows["station"].map(column), rows["period"]]).astype(float)
    return Panel(ax, rows, places, min(size, width / len(sites)))


def _spaced(stations: "pd.Series[str]", heights: Floats) -> Mask:
    """The rows nearest to whole `heights`, less any that would cover another of its station."""
    names, kept = stations.to_numpy(), np.zeros(heights.size, dtype=bool)
    taken: dict[str, list[float]] = {}
    for row in np.argsort(np.abs(heights - np.round(heights)), kind="stable"):
        others = taken.setdefault(names[row], [])
        if all(abs(heights[row] - other) > 0.75 for other in others):
            others.append(heights[row])
            kept[row] = True
    return kept


def map_panels(
    sites: Sites, table: pd.DataFrame, figure: Figure | None, margin: float = 0.09
) -> list[Panel]:
    """Maps at up to four periods, north up. Each station gives its row of nearest period."""
    line = survey_line(sites)
    points = (line.distance + 1j * line.offset) * np.exp(1j * np.radians(line.azimuth or 0))
    placed = pd.Series(points, index=sites.names)[np.isfinite(points) & ~line.stray]
    points = placed.to_numpy() - placed.to_numpy().mean()
    unit, scale = ("km", 1e3) if np.abs(points).max() > 1500 else ("m", 1.0)
    xy = pd.DataFrame({"x": points.imag / scale, "y": points.real / scale}, index=placed.index)
    table = table[table["station"].isin(xy.index)]
    periods = _map_periods(table["period"].to_numpy())
    extent = (xy.max() - xy.min()).to_numpy()
    width, height = extent + 2 * (margin * extent.max() or 1.0)
    across = 1 if width > 2.2 * height else _MAPS if height > 1.8 * width else 2
    across = min(across, len(periods))
    down = -(-len(periods) // across)
    inches = min(8.6 / across / width, 7.4 / down / height)  # per unit of the map
    wide = max(inches * width, 1.5)
    figure = figure_or_new(
        figure, (across * (wide + 0.1) + 1.9, down * (inches * height + 0.32) + 0.9)
    )
    grid = figure.subplots(down, across, squeeze=False, sharex=True, sharey=True)
    apart = np.abs(points[:, None] - points) / scale
    spacing = np.median(np.where(apart > 0, apart, np.inf).min(axis=1))
    size = float(np.clip(1.15 * spacing * inches, 1.6 * _SMALLEST, _LARGEST))
    middle, half = (xy.max() + xy.min()).to_numpy() / 2, np.array([wide / inches, height]) / 2
    panels = []
    for ax, period in zip(grid.flat, periods, strict=False):
        rows = table.assign(miss=np.abs(np.log10(table["period"] / period)))
        rows = rows[rows["miss"] <= _NEAR].sort_values("miss").drop_duplicates("station")
        ax.plot(xy["x"], xy["y"], ".", c=MUTED, ms=2, zorder=1)
        limits = np.column_stack([middle - half, middle + half])
        ax.set(xlim=limits[0], ylim=limits[1], aspect="equal", title=f"{plain(period)} s")
        ax.set(xlabel=f"East ({unit})", ylabel=f"North ({unit})")
        ax.label_outer()
        panels.append(Panel(ax, rows, xy.loc[rows["station"]].to_numpy(), size))
    for ax in grid.flat[len(periods) :]:
        ax.set_axis_off()
    order = [name for index in line.order if (name := sites.names[index]) in xy.index]
    for name in dict.fromkeys([order[0], order[-1]]):
        west, south = xy.loc[name] < middle
        panels[0].ax.annotate(
            short_name(name, 14), tuple(xy.loc[name]), (0, (36 * size + 5) * (-1 if south else 1)),
            textcoords="offset points", ha="left" if west else "right", va="center", size=7,
        ).set_in_layout(False)  # fmt: skip
    if unplaced := len(sites) - len(xy):
        figure.supxlabel(f"Left off, with no position or a far one: {unplaced}", size=8)
    return panels


def _map_periods(period: Floats) -> list[float]:
    """Measured periods, spread over the band that most of the data span."""
    if not period.size:
        return [1.0]
    low, high = np.log(np.percentile(period, [8, 92]))
    nearest = np.abs(np.log(period)[:, None] - np.linspace(low, high, _MAPS)).argmin(axis=0)
    return [float(f"{value:.3g}") for value in np.unique(period[nearest])]

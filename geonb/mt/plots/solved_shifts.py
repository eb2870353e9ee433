"""The static shifts that a 2D inversion solved for."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from geonb.display.axes import log_ticks
from geonb.display.style import INK, LABELS, XY, YX, figure_or_new
from geonb.mt.invert1d.soundings import RHO
from geonb.mt.plots.fit_cells import draw_cells, name_stations
from geonb.mt.plots.fit_sections import colours


def solved_shifts(
    fit: pd.DataFrame, stations: pd.DataFrame, shifts: pd.DataFrame, *, figure: Figure | None = None
) -> Figure:
    """Each mode's factors, above its apparent resistivities before and after dividing by them."""
    names, modes = pd.Index(stations["station"]), list(shifts["component"].unique())
    figure = figure_or_new(figure, (10.5, 7.0))
    grid = figure.subplots(3, len(modes), squeeze=False)
    rho = fit[fit["quantity"] == RHO].merge(shifts, "left", on=["station", "component"])
    looks = colours(rho[rho["used"]])[1]
    reach = 1.15 * max(shifts["factor"].max(), 1 / shifts["factor"].min(), 1.5)
    for (top, before, after), mode in zip(grid.T, modes, strict=True):
        own, colour = shifts[shifts["component"] == mode], XY if mode == "te" else YX
        place = names.get_indexer(pd.Index(own["station"]))
        top.vlines(place, 1, own["factor"], color=colour, lw=1)
        top.plot(place, own["factor"], "s" if mode == "te" else "o", color=colour, ms=4)
        top.axhline(1, color=INK, lw=0.8)
        top.set(yscale="log", ylim=(1 / reach, reach), xlim=(-0.5, len(names) - 0.5), xticks=[])
        top.set(ylabel="Factor on apparent resistivity", title=f"{mode.upper()} static shift")
        log_ticks(top.yaxis)
        rows = rho[rho["component"] == mode]
        values = np.power(10, rows["observed"].where(rows["used"]))
        for ax, title, factor in (
            (before, "before", 1),
            (after, "after", rows["factor"].fillna(1)),
        ):
            cells = draw_cells(ax, rows, names, values / factor, **looks)
            ax.set_title(f"{mode.upper()}, {title}", y=1.0)
        name_stations(after, names, 30)
    bar = figure.colorbar(cells, ax=grid[1:], extend="both", pad=0.015, aspect=30)
    bar.set_label(LABELS["apparent_resistivity"])
    log_ticks(bar.ax.yaxis)
    return figure

"""Pictures of what equivalent models say of a place, and of the depth to an interface."""

from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from geonb.display.lengths import restated
from geonb.display.style import INK, YX
from geonb.earth import section_parts as parts
from geonb.earth.grid_plot import styled_view
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.earth.section_plot import section_figure

_RIM = [withStroke(linewidth=3.2, foreground="white")]


def probability_figure(
    model: GridSection, place: Floats | None = None, *, figure: Figure | None = None
) -> Figure:
    """`place` is (2, 2): the ends of its distance, and of its depth."""
    figure = section_figure(_titled(model), figure=figure)
    if place is not None:
        (left, right), (top, base) = place
        ax, along = figure.axes[0], np.linspace(left, right, 40)
        along, down = np.r_[along, along[::-1], left], np.r_[[top] * 40, [base] * 40, top]
        is_point = left == right and top == base
        mark = ax.plot(
            along, styled_view(model).height(along, down), "o" if is_point else "-", color=YX,
            ms=5, lw=1.4, path_effects=_RIM, label="The place asked about",
        )  # fmt: skip
        _add_to_legend(ax, list(mark))
    return figure


def depth_figure(
    model: GridSection, depths: pd.DataFrame, *, figure: Figure | None = None
) -> Figure:
    """The section, with the median depth of the interface and its 90% interval."""
    figure = section_figure(_titled(model), figure=figure)
    ax, view, along = figure.axes[0], styled_view(model), depths["distance"].to_numpy()
    low, median, high = (
        view.height(along, depths[n].to_numpy()) for n in ("low", "median", "high")
    )
    # Where its deep end is beyond the data, the band runs down to their reach, with no edge.
    floor = view.height(along, depths["high"].fillna(depths["depth_of_investigation"]).to_numpy())
    band = ax.fill_between(
        along, low, floor, facecolor="white", edgecolor=INK, alpha=0.45, lw=0, label="90% interval"
    )
    edges = ax.plot(along, low, along, high, color=INK, lw=0.6)
    line = ax.plot(along, median, color=YX, lw=1.4, path_effects=_RIM, label="Median depth")
    edges[0].set_label(band.get_label())
    _add_to_legend(ax, [*line, edges[0]])
    return figure


def _titled(model: GridSection) -> GridSection:
    return replace(model, title=restated(model.title))


def _add_to_legend(ax: Axes, more: list[Artist]) -> None:
    legend = ax.get_legend()
    handles = [each for each in (legend.legend_handles if legend else ()) if each]
    parts.legend_below(ax, handles + more)

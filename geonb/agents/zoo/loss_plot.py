"""The course of a training."""

import pandas as pd
from matplotlib.figure import Figure

from geonb.display.axes import log_ticks
from geonb.display.style import XY, figure_or_new


def loss_figure(losses: pd.DataFrame, *, figure: Figure | None = None) -> Figure:
    """`loss` against `step`."""
    figure = figure_or_new(figure, (7.0, 3.0))
    ax = figure.add_subplot()
    ax.plot(losses["step"], losses["loss"], ".-", color=XY, markersize=3, linewidth=1)
    ax.set(xlabel="Step", ylabel="Loss", xlim=(0, None))
    if (losses["loss"] > 0).all():
        ax.set_yscale("log")
        log_ticks(ax.yaxis)
    ax.grid()
    return figure

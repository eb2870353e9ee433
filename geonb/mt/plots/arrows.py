"""Induction arrows, on maps and in section."""

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from geonb.display.style import INK, MUTED, YX
from geonb.mt.arrows import MEANING, Convention
from geonb.mt.plots.glyphs import Panel, map_panels, section_panel
from geonb.mt.sites import Sites

_LOOKS = {"imaginary": (YX, 0.7), "real": (INK, 1.1)}
_LONGEST = 2.0  # times the key's arrow, beyond which an arrow is cut and has no head
_HEAD = 0.05 * np.exp(1j * np.radians([155, -155]))  # inches


def arrow_map(
    sites: Sites, arrows: pd.DataFrame, convention: Convention, *, figure: Figure | None = None
) -> Figure:
    """Arrows at their stations for a few periods."""
    return _draw(map_panels(sites, arrows, figure, margin=0.14), arrows, convention, 0.4)


def arrow_section(
    sites: Sites, arrows: pd.DataFrame, convention: Convention, *, figure: Figure | None = None
) -> Figure:
    """An arrow for each station and period, drawn as on a map with north up."""
    panel = section_panel(sites, arrows, figure)
    panel.ax.set_title("Induction arrows, north up")
    return _draw([panel], arrows, convention, panel.size)


def _draw(
    panels: list[Panel], arrows: pd.DataFrame, convention: Convention, inches: float
) -> Figure:
    """An arrow of the key's length is `inches` long."""
    usual = float(arrows["real_length"].quantile(0.85))
    key = next((length for length in (0.05, 0.1, 0.2, 0.3, 0.5) if length >= usual), 1.0)
    figure = panels[0].ax.get_figure(root=True)
    assert figure is not None
    for panel in panels:
        for part in _LOOKS:
            plot_arrows(panel, part, inches / key, _LONGEST * inches)
    handles = [
        Line2D([], [], color=colour, lw=width, label=f"{part.capitalize()}, {key:g}")
        for part, (colour, width) in reversed(_LOOKS.items())
    ]
    handles.append(Line2D([], [], color=MUTED, lw=1.1, label="Real, too small or unsure to read"))
    figure.legend(
        handles=handles, loc="outside upper center", ncols=3, fontsize=8, title=MEANING[convention],
        handlelength=inches * 72 / 8,
    )  # fmt: skip
    return figure


def plot_arrows(panel: Panel, part: str, scale: float, longest: float) -> LineCollection:
    """Draw the "real" or "imaginary" arrows, `scale` inches to a tipper of 1."""
    length = scale * panel.rows[f"{part}_length"].to_numpy()
    direction = 1j * np.exp(-1j * np.radians(panel.rows[f"{part}_azimuth"].to_numpy()))
    tip = np.minimum(length, longest)
    barbs = _HEAD * (np.minimum(length / 0.12, 1) * (length <= longest))[:, None]
    path = np.column_stack([0 * tip, tip, tip + barbs[:, 0], tip, tip + barbs[:, 1]])
    path = path * direction[:, None]
    colour, width = _LOOKS[part]
    doubtful = ~panel.rows["significant"].to_numpy() & (part == "real")
    lines = LineCollection(
        list(np.stack([path.real, path.imag], axis=-1)), offsets=panel.places,
        offset_transform=panel.ax.transData, colors=list(np.where(doubtful, MUTED, colour)),
        linewidths=width, zorder=3,
    )  # fmt: skip
    lines.set_transform(panel.ax.figure.dpi_scale_trans)
    panel.ax.add_collection(lines, autolim=False)
    return lines

"""Parts of the explorers' plotly figures, and cells as the canvas takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.colors import Colormap, to_hex
from matplotlib.ticker import MaxNLocator

from geonb.display.axes import RoundLogLocator, plain, short_name
from geonb.display.feet import in_full
from geonb.display.style import INK
from geonb.earth.line import Floats
from geonb.earth.quantities import Limits
from geonb.earth.scene import literal
from geonb.files.documents import Json

THEME_INK, VEIL = "ink", "veil"  # colours that the page fills in
GRID, CLEAR = "rgba(128,134,144,0.45)", "rgba(0,0,0,0)"
_TALLEST = 480  # pixels of the axes
_DASHES = {"solid": "solid", "dash": "7px,4px", "dot": "2px,3px"}


@dataclass
class Picture:
    """A figure that is built up. `name` is what a screen reader calls it."""

    name: str
    data: list[Json] = field(default_factory=list)
    annotations: list[Json] = field(default_factory=list)
    legend: dict[str, Json] = field(default_factory=dict)

    def add(self, at: Json, mode: str, **look: Any) -> None:
        self.data.append({"type": "scatter", "mode": mode, "hoverinfo": "skip", **at, **look})

    def line(
        self, at: Json, colour: str, width: float, dash: str = "solid", rim: float = 2
    ) -> None:
        """A white rim sets it off from any colour of the cells."""
        if rim:
            self.add(at, "lines", line={"color": "white", "width": width + rim})
        self.add(at, "lines", line={"color": colour, "width": width, "dash": _DASHES[dash]})

    def dots(self, at: Json, colour: str, size: float, symbol: str = "circle", **more: Any) -> None:
        rim = {"color": "white", "width": 1}
        marker = {"color": colour, "size": size, "symbol": symbol, "line": rim}
        self.add(at, "markers", marker=marker, cliponaxis=False, **more)

    def label(self, text: str, x: float, y: float, colour: str = INK, **place: Any) -> None:
        """On a white plate, so that it reads on the cells and in either theme."""
        self.annotations.append(
            {"text": literal(short_name(text, 30)), "x": x, "y": y, "showarrow": False}
            | {"font": {"color": colour, "size": 11}, "bgcolor": "rgba(255,255,255,0.88)"}
            | place
        )

    def key(self, name: str, colour: str, look: str) -> None:
        """`look` is a class of explorer.css."""
        colour = THEME_INK if colour == INK else colour
        self.legend.setdefault(name, {"name": name, "colour": colour, "look": look})

    def colour_bar(self, title: str, colours: Colormap, limits: Limits, *, log: bool) -> None:
        """`limits` are in the unit that is shown."""
        chooser = RoundLogLocator(7) if log else MaxNLocator(6, steps=[1, 2, 5, 10])
        ticks = np.asarray(chooser.tick_values(*limits))
        low, high = np.log10(limits) if log else limits
        bar = {
            "title": {"text": literal(title), "side": "right", "font": {"size": 12}},
            "tickvals": np.log10(ticks) if log else ticks,
            "ticktext": [f"{(plain if log else in_full)(tick)}\u2002" for tick in ticks],
        } | {"thickness": 14, "outlinewidth": 0, "ypad": 0, "ticks": "outside", "ticklen": 3}
        marker = {"color": [low], "cmin": low, "cmax": high, "colorscale": scale_of(colours)}
        self.add({"x": [None], "y": [None]}, "markers", marker=marker | {"colorbar": bar})

    def figure(self, x: Json, y: Json, height: int | None, margin: Json, **meta: Any) -> Json:
        """Without a `height` in pixels, it follows from the page's width and the `aspect`."""
        layout = {
            "xaxis": x,
            "yaxis": y,
            "height": height,
            "margin": {"l": 62, "r": 112, "t": 14, "b": 44, "autoexpand": False} | margin,
            "annotations": self.annotations,
            "meta": {"name": self.name, "legend": list(self.legend.values())}
            | {"tallest": _TALLEST, **meta},
            "uirevision": str([x["range"], y["range"]]),  # a zoom outlasts a redrawing
        } | {"paper_bgcolor": CLEAR, "plot_bgcolor": CLEAR, "showlegend": False}
        return {"data": self.data, "layout": layout}


def axis(title: str, ends: Sequence[float], **more: Any) -> Json:
    frame = {"showline": True, "mirror": True, "linecolor": GRID, "tickcolor": GRID}
    ticks = {"ticks": "outside", "ticklen": 4, "exponentformat": "none", "tickformat": "~f"}
    bare = {"showgrid": False, "zeroline": False, "layer": "below traces"}
    name = {"text": literal(title), "font": {"size": 12}, "standoff": 8}
    return {"title": name, "range": list(ends)} | frame | ticks | bare | more


def scale_of(colours: Colormap) -> list[tuple[float, str]]:
    return [(float(share), to_hex(colours(share))) for share in np.linspace(0, 1, 65)]


def reading(
    label: str,
    values: Any,
    suffix: str = "",
    prefix: str = "",
    digits: int = 3,
    names: Sequence[str] = (),
) -> Json:
    """A row of the readout under the pointer. With `names`, the values are their indices."""
    text = {"label": label, "prefix": prefix, "suffix": suffix, "names": list(names)}
    return text | {"values": np.asarray(values, "<f4").tobytes(), "digits": digits}


def packed_colours(rgba: Floats, strength: Floats) -> bytes:
    """`strength` is how much of its colour a cell keeps. One with none is not drawn."""
    return np.asarray(np.round(255 * np.dstack([rgba[..., :3], strength])), np.uint8).tobytes()

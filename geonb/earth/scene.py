"""What the interactive 3D views of all models share."""

import html
from pathlib import Path
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib.ticker import MaxNLocator

from geonb.display.feet import in_full
from geonb.display.lengths import shown_unit
from geonb.files.atomic import write_text

_STRETCHES = np.outer(10.0 ** np.arange(4), (1, 2, 5)).ravel()
_TICKS = MaxNLocator(6, steps=[1, 2, 2.5, 5, 10])
_CAMERA = {"eye": {"x": -1.05, "y": -2.0, "z": 0.55}, "center": {"x": 0, "y": 0, "z": -0.15}}


def framed(
    view: go.Figure,
    title: str,
    extent: tuple[float, float, float, float, float, float],
    exaggeration: float | None,
    most: float = np.inf,
    names: tuple[str, str] = ("Easting", "Northing"),
) -> go.Figure:
    """The view with its title, its axes and a slider of vertical exaggeration.

    `extent` is west, east, south, north, bottom and top, in m. Unless the exaggeration is given,
    it is a round one that fills the box, of about `most` at most.
    """
    west, east, south, north, bottom, top = extent
    longest = max(east - west, north - south)
    fills = min(0.45 * longest / (top - bottom), most)
    stretch = exaggeration or float(_STRETCHES[np.abs(np.log(_STRETCHES / fills)).argmin()])
    choices = sorted(
        {1.0, stretch, *_STRETCHES[(fills / 6 < _STRETCHES) & (4 * fills > _STRETCHES)]}
    )

    def box(times: float) -> dict[str, float]:
        sides = east - west, north - south, times * (top - bottom)
        return {axis: 1.5 * side / longest for axis, side in zip("xyz", sides, strict=True)}

    steps = [
        {"label": f"{times:g}×", "method": "relayout", "args": ["scene.aspectratio", box(times)]}
        for times in choices
    ]
    slider = {
        "steps": steps,
        "active": choices.index(stretch),
        "len": 0.35,
        "x": 0.02,
        "pad": {"b": 20},
        "currentvalue": {"prefix": "Vertical exaggeration "},
    }
    return view.update_layout(
        title={"text": literal(title), "font": {"size": 14}},
        modebar={"remove": ["sendChartToCloud"]},  # surveys are often confidential
        template="none", height=640, margin={"l": 0, "r": 0, "t": 40, "b": 0},
        legend={"groupclick": "toggleitem", "itemsizing": "constant"}, sliders=[slider],
        scene={
            "xaxis": _axis(names[0], west, east), "yaxis": _axis(names[1], south, north),
            "zaxis": _axis("Elevation", bottom, top), "aspectmode": "manual",
            "aspectratio": box(stretch), "camera": _CAMERA,
        },
    )  # fmt: skip


def _axis(title: str, low: float, high: float) -> dict[str, Any]:
    style: dict[str, Any] = {"tickformat": "~f", "nticks": 6, "showspikes": False}
    style["tickfont"] = {"size": 10}
    unit, factor = shown_unit() if title == "Elevation" else ("m", 1.0)
    if factor != 1:
        ticks = np.asarray(_TICKS.tick_values(low * factor, high * factor))
        style |= {"tickvals": ticks / factor, "ticktext": list(map(in_full, ticks))}
    return {"title": f"{title} ({unit})", "range": [low, high], **style}


def literal(text: str) -> str:
    """Plotly reads tags, TeX between dollar signs, and %{…} in text."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def write_page(path: Path, view: go.Figure, about: dict[str, Any]) -> None:
    """A page that needs no network."""
    view = view.update_layout(height=None, meta=about)
    write_text(path, view.to_html({"displaylogo": False}, include_plotlyjs=True, div_id="model"))

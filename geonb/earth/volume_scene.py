"""An interactive 3D view of a volume of resistivity."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from matplotlib.colors import to_hex

from geonb.display.axes import plain
from geonb.display.lengths import shown_length
from geonb.display.project_style import project_style
from geonb.display.style import DOUBTFUL, INK, YX
from geonb.earth.grid_section import SEEN
from geonb.earth.line import Floats
from geonb.earth.quantities import RESISTIVITY
from geonb.earth.scene import framed, literal
from geonb.earth.section_parts import check_options
from geonb.earth.volume import Volume
from geonb.earth.volume_plot import THREE_D, slice_depths, slice_limits, title_with_fit

_MOST_NODES = 70  # along a side of one sheet, since a notebook stores them
_ROWS = 60
_BELOW = 1.25  # times the deepest slice, to which the sections reach
_UNLIT = {"ambient": 1.0, "diffuse": 0.0, "specular": 0.0, "fresnel": 0.0}  # shade would mislead


def scene(model: Volume, exaggeration: float | None, given: Sequence[float] | None) -> go.Figure:
    """See `Volume.plot_3d`."""
    check_options(None, None, exaggeration)
    framing = project_style().framing("mt" if model.sensor == "station" else "ert")
    depths, view = slice_depths(model, given), go.Figure()
    limits, first = np.log10(slice_limits(model, depths)), len(depths) // 2
    x, y = (_nodes(edges, core) for edges, core in zip((model.x, model.y), model.core, strict=True))
    for index, depth in enumerate(depths):
        name = f"{shown_length(depth)} deep"
        _add_sheet(view, model, x[:, None], y, depth, name=name, visible=index == first)
    down = min(_BELOW * max(depths[-1], 1), model.deepest) * np.linspace(0, 1, _ROWS)[:, None] ** 2
    along_x, along_y = ("Along x", "Along y") if _is_turned(model) else ("S to N", "W to E")
    listed = {"showlegend": True, "legendgroup": "Sections", "legendgrouptitle_text": "Sections"}
    _add_sheet(view, model, x, np.median(y), down, name=along_x, **listed)
    _add_sheet(view, model, np.median(x), y, down, name=along_y, **listed)
    _add_stations(view, model)

    ground = model.ground[model.core]
    bottom, top = ground.min() - down.max(), ground.max() + 0.03 * down.max()
    right, up = (x, y) if model.survey_axes else (y, x)
    names = ("East", "North")
    if _is_turned(model):
        names = ("x", "y") if model.survey_axes else ("y", "x")
    extent = right[0], right[-1], up[0], up[-1], bottom, top
    title = ". ".join(filter(None, (title_with_fit(model), model.caveat.partition(": ")[2])))
    framed(view, title, extent, exaggeration or framing.exaggeration, names=names)
    slider = _depth_slider(depths, first)
    return view.update_layout(
        sliders=[*view.layout.sliders, slider], coloraxis=_colours(*limits),
        legend={"x": 0, "y": 1}, scene_camera_eye={"x": -1.25, "y": -2.0, "z": 1.1},
    )  # fmt: skip


def _is_turned(model: Volume) -> bool:
    return model.survey_axes or bool(model.azimuth)


def _nodes(edges: Floats, core: slice) -> Floats:
    middles = ((edges[:-1] + edges[1:]) / 2)[core]
    if middles.size < 2:
        return edges[core.start : core.stop + 1]
    return np.asarray(middles[:: -(-middles.size // _MOST_NODES)])


def _add_sheet(view: go.Figure, model: Volume, x: Any, y: Any, depth: Any, **style: Any) -> None:
    """A surface through these places, with holes where the data say next to nothing."""
    x, y, depth = np.broadcast_arrays(x, y, depth)
    rho, coverage = model.at(x, y, depth), model.coverage_at(x, y, depth)
    known = np.isfinite(rho) if coverage is None else coverage >= SEEN
    right, up = (x, y) if model.survey_axes else (y, x)
    view.add_surface(
        x=right.astype("f4"), y=up.astype("f4"),
        z=np.where(known, model.ground_at(x, y) - depth, np.nan).astype("f4"),
        surfacecolor=np.log10(rho).astype("f4"),
        text=[[f"{value:.3g}" for value in row] for row in rho], coloraxis="coloraxis",
        lighting=_UNLIT, contours={axis: {"highlight": False} for axis in "xyz"},
        hovertemplate="%{text} Ω·m<br>elevation %{z:.0f} m<extra></extra>", **style,
    )  # fmt: skip


def _add_stations(view: go.Figure, model: Volume) -> None:
    x, y = model.station_x, model.station_y
    z = model.ground_at(x, y) - (0 if model.station_depth is None else model.station_depth)
    right, up = (x, y) if model.survey_axes else (y, x)
    fitted = model.fitted | np.isnan(model.rms)
    three_d = np.zeros(x.size, bool) if model.three_d is None else model.three_d
    kinds = (
        (f"{model.sensor.capitalize()}s", fitted, {"size": 3, "color": INK}),
        ("Not fitted", ~fitted, {"size": 3, "color": DOUBTFUL}),
        (THREE_D, three_d, {"size": 8, "color": YX, "symbol": "circle-open"}),
    )
    for name, which, marker in kinds:
        if which.any():
            view.add_scatter3d(
                x=right[which], y=up[which], z=z[which], mode="markers", marker=marker, name=name,
                text=[literal(model.stations[index]) for index in np.flatnonzero(which)],
                hovertemplate=f"%{{text}}<extra>{name}</extra>", showlegend=True,
            )  # fmt: skip


def _depth_slider(depths: list[float], first: int) -> dict[str, Any]:
    slices = list(range(len(depths)))
    shown = {shown_length(depth): [i == own for i in slices] for own, depth in enumerate(depths)}
    shown |= {"all": [True] * len(depths), "none": [False] * len(depths)}
    steps = [
        {"label": label, "method": "restyle", "args": [{"visible": visible}, slices]}
        for label, visible in shown.items()
    ]
    look = {"len": 0.5, "x": 0.45, "pad": {"b": 20}, "currentvalue": {"prefix": "Depth slice "}}
    return {"steps": steps, "active": first, **look}


def _colours(low: float, high: float) -> dict[str, Any]:
    """For log10 resistivity between these limits."""
    ticks = np.outer(10.0 ** np.arange(np.floor(low), high + 1), (1, 3) if high - low < 4 else 1)
    bar = {"title": {"text": RESISTIVITY.label, "side": "right"}, "len": 0.7, "thickness": 14}
    bar |= {
        "tickvals": np.log10(ticks.ravel()),
        "ticktext": list(map(plain, ticks.ravel().tolist())),
    }
    scale = [[at, to_hex(RESISTIVITY.colours(at))] for at in np.linspace(0, 1, 17).tolist()]
    return {"colorscale": scale, "cmin": low, "cmax": high, "colorbar": bar}

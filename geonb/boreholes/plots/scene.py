"""An interactive 3D view of a geological model."""

from typing import TYPE_CHECKING, Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from geonb.boreholes.plots.model_parts import FAULT
from geonb.boreholes.strata import THINNEST, Flags
from geonb.boreholes.views.faults import fault_sheets
from geonb.boreholes.views.holes import log_pieces
from geonb.boreholes.views.traverse import logged_holes
from geonb.display.project_style import project_style, styled_units
from geonb.display.style import INK, MUTED
from geonb.earth.line import Floats
from geonb.earth.scene import framed, literal
from geonb.earth.section_parts import check_options

if TYPE_CHECKING:
    from geonb.boreholes.model import GeologicalModel

Mesh = tuple[Floats, NDArray[np.intp]]  # points, and the corners of triangles
_MOST_NODES = 60_000  # of all surfaces together, since a notebook stores them
_STEEPEST = 0.8  # the usual slope, as drawn
_LIGHT = {"ambient": 0.62, "diffuse": 0.6, "specular": 0.03, "fresnel": 0.05}
_OPACITIES = {"Solid": 1.0, "See-through": 0.4, "Hidden": 0.0}
_PLACE = "x %{x:.1f}<br>y %{y:.1f}<br>z %{z:.2f} m"


def scene(model: "GeologicalModel", exaggeration: float | None) -> go.Figure:
    """See `GeologicalModel.plot_3d`."""
    check_options(None, None, exaggeration)
    exaggeration = exaggeration or project_style().framing("boreholes").exaggeration
    plan, (west, east, south, north, bottom, top) = model.plan, model.frame.extent
    view = go.Figure()
    for index, unit in enumerate(model.units[:-1]):
        base = plan.grid(plan.strata.bases[:, index])
        mesh = _surface(model, base, (plan.presence(index) > 0) & (base > bottom))
        _add_sheet(view, mesh, unit, "Bases", color=styled_units(model.colours)[unit])
    bases = list(range(len(view.data)))
    buttons = [
        {"label": label, "method": "restyle", "args": [{"opacity": opacity}, bases]}
        for label, opacity in _OPACITIES.items()
    ]
    ground = _surface(model, plan.grid(plan.strata.ground), plan.inside)
    _add_sheet(view, ground, "Ground", "Site", color=MUTED, opacity=0.15)
    for name, (points, kept) in fault_sheets(model).items():
        _add_sheet(view, _mesh(points, kept, kept), name, "Faults", color=FAULT, opacity=0.45)
    _add_holes(view, model)

    extent = west, east, south, north, bottom, max(top, float(plan.strata.ground.max()))
    most = _STEEPEST / max(_usual_slope(model), 1e-9)
    framed(view, f"{model.boreholes.name}: {model.title}", extent, exaggeration, most)
    return view.update_layout(
        updatemenus=[{"buttons": buttons, "type": "buttons", "direction": "right", "x": 1, "y": 0}]
    )


def _usual_slope(model: "GeologicalModel") -> float:
    """Of the bases, since exaggeration turns dipping beds into walls."""
    slopes = np.hypot(*np.gradient(model.bases, *map(model.frame.centres, (1, 0)), axis=(1, 2)))
    present = model.thickness[:-1] > THINNEST
    return float(np.median(slopes[present])) if present.any() else 0.0


def _surface(model: "GeologicalModel", heights: Floats, present: Flags) -> Mesh:
    plan = model.plan
    share = min(np.sqrt(_MOST_NODES / max(len(model.units), 6) / heights.size), 1)
    rows, columns = (
        np.unique(np.linspace(0, size - 1, max(int(size * share), 8)).round().astype(int))
        for size in heights.shape
    )
    some, points = np.ix_(rows, columns), np.dstack([*np.meshgrid(plan.x, plan.y), heights])
    return _mesh(points[some], (np.isfinite(heights) & plan.inside)[some], present[some])


def _mesh(points: Floats, known: Flags, present: Flags) -> Mesh:
    """The triangles of a grid whose corners are all known, and one at least present.

    So at a pinch-out a surface runs on to where it meets the one above, and ends there.
    """
    nodes = np.arange(known.size).reshape(known.shape)
    a, b, c, d = nodes[:-1, :-1], nodes[:-1, 1:], nodes[1:, 1:], nodes[1:, :-1]
    triangles = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    kept = known.ravel()[triangles].all(axis=1) & present.ravel()[triangles].any(axis=1)
    used, corners = np.unique(triangles[kept], return_inverse=True)
    return points.reshape(-1, 3)[used], corners.reshape(-1, 3)


def _add_sheet(view: go.Figure, mesh: Mesh, name: str, group: str, **style: Any) -> None:
    points, triangles = mesh
    if len(triangles):
        view.add_mesh3d(
            x=points[:, 0], y=points[:, 1], z=points[:, 2].astype("f4"), name=literal(name),
            **dict(zip("ijk", triangles.T.astype(np.min_scalar_type(len(points))), strict=True)),
            showlegend=True, legendgroup=group, legendgrouptitle_text=group, lighting=_LIGHT,
            hovertemplate=f"{group}: {literal(name)}<br>{_PLACE}<extra></extra>", **style,
        )  # fmt: skip


def _add_holes(view: go.Figure, model: "GeologicalModel") -> None:
    collars = logged_holes(model)
    if collars.empty:
        return
    rows, pieces = log_pieces(model.boreholes, collars.index)
    pieces = np.pad(pieces, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)  # lifts the pen
    width = 7 if len(collars) < 300 else 3
    for unit in dict.fromkeys([*model.units, *rows["unit"]]):
        if (own := (rows["unit"] == unit).to_numpy()).any():
            x, y, z = pieces[own].reshape(-1, 3).T
            name, logs = literal(unit or "Unnamed"), rows.loc[own, ["hole", "top", "base"]]
            texts = [f"{literal(hole)}: {a:g} to {b:g} m" for hole, a, b in logs.to_numpy()]
            colour = styled_units(model.colours)[unit]
            view.add_scatter3d(
                x=x, y=y, z=z, mode="lines", line={"color": colour, "width": width},
                name=name, text=np.repeat(texts, pieces.shape[1]), legendgroup="Logs",
                legendgrouptitle_text="Logs", hovertemplate=f"%{{text}}<br>{name}<extra></extra>",
            )  # fmt: skip
    view.add_scatter3d(
        x=collars["x"], y=collars["y"], z=collars["z"], text=[literal(n) for n in collars.index],
        mode="markers", marker={"size": width / 3, "color": INK}, name="Collars",
        legendgroup="Site", hovertemplate=f"%{{text}}<br>{_PLACE}<extra></extra>",
    )  # fmt: skip

"""A section as the explorer shows it, with what is drawn and what was asked."""

from itertools import groupby

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import Colormap

from geonb.display.axes import short_name
from geonb.display.lengths import restated, shown_length, shown_unit
from geonb.display.project_style import styled_units
from geonb.display.style import DOUBTFUL, INK, YX
from geonb.earth.grid_plot import paper_of, strength_of
from geonb.earth.grid_section import GridSection
from geonb.earth.interfaces import surface_of
from geonb.earth.line import Floats
from geonb.earth.marks import Mark
from geonb.earth.marks_plot import COLOURS, beside, course_of
from geonb.earth.questioning.region import Region
from geonb.earth.section_parts import FADED, REACH
from geonb.files.documents import Json
from geonb.notebook.explorer.gestures import Axes
from geonb.notebook.explorer.pictures import THEME_INK, VEIL, Picture, axis, packed_colours, reading
from geonb.notebook.explorer.section import SectionExplorer

_FREE_ASPECT = 0.42  # height over length, where no scale is usual
_ROUND = np.outer(10.0 ** np.arange(-4, 4), (1, 1.5, 2, 2.5, 3, 4, 5, 7.5)).ravel()
_MOST_NAMES = 24
_LINES = {
    "refractor": ("Refractor", "dot"),
    "horizon": ("Horizon (interpreted)", "solid"),
    "fault": ("Fault (interpreted)", "dash"),
    "hole": ("Proposed hole", "dot"),
}


def section_cells(explorer: SectionExplorer, axes: Axes) -> Json:
    section, view, quantity = explorer.section, axes.view, explorer.quantity
    cells, colours = np.s_[: view.rows, section.core], _colours(explorer)
    values = section.values[cells]
    strength = 1.0 * np.isfinite(values)
    if section.coverage is not None:
        coverage = section.coverage[cells]
        strength *= strength_of(coverage) * ~(section.blank_unseen & (coverage == 0))
    unit, factor = shown_unit(quantity.unit)
    is_model = explorer.previewed is None
    readings = [
        reading(quantity.words + " (preview)" * (not is_model), values * factor, f" {unit}")
    ]
    if is_model:
        readings += [
            reading("Resolution", 100 * explorer.inquiry.resolution[cells], "%", digits=2),
            reading("Spread", 10 ** explorer.inquiry.spread[cells], prefix="×/÷ "),
        ]
    return {
        "edges": (view.edges * axes.factor).tolist(),
        "levels": (section.depths[: view.rows + 1] * axes.factor).tolist(),
        "ground": (view.ground * view.hilly * axes.factor).tolist(),
        "sign": -1 if view.hilly else 1,
        "colours": packed_colours(colours(quantity.norm(explorer.limits)(values)), strength),
        "paper": round(255 * paper_of(colours)),
        "readings": readings,
        "place": ["Distance", "Depth"],
        "unit": axes.unit,
    }


def section_figure(explorer: SectionExplorer, axes: Axes) -> Json:
    section, view, quantity = explorer.section, axes.view, explorer.quantity
    picture, (unit, factor) = Picture("Section"), shown_unit(quantity.unit)
    low, high = (end * factor for end in explorer.limits)
    is_log = quantity.scale == "log"
    picture.colour_bar(f"{quantity.words} ({unit})", _colours(explorer), (low, high), log=is_log)
    for draw in (_draw_reach, _draw_surfaces, _draw_sensors, _draw_logs, _draw_marks, _draw_notes):
        draw(picture, section, axes)
    _draw_asked(picture, explorer.asked, axes)
    up = f"{'Elevation' if view.hilly else 'Depth'} ({axes.unit})"
    return picture.figure(
        distance_axis(axes),
        axis(up, [view.bottom * axes.factor, view.top * axes.factor]),
        None,
        {"t": 14 if section.near_surface else 66},
        aspect=aspect_of(axes),
        section=True,
    )


def distance_axis(axes: Axes) -> Json:
    return axis(f"Distance ({axes.unit})", [end * axes.factor for end in axes.view.span])


def aspect_of(axes: Axes) -> float:
    """Height over length of the axes. Unless it is set, the exaggeration is a round one."""
    view = axes.view
    if view.exaggeration or _FREE_ASPECT / 2 < view.aspect < 1.6 * _FREE_ASPECT:
        return view.aspect
    return view.aspect * float(_ROUND[_ROUND * view.aspect <= _FREE_ASPECT].max(initial=1e-4))


def _colours(explorer: SectionExplorer) -> Colormap:
    return colormaps[explorer.cmap] if explorer.cmap else explorer.quantity.colours


def _draw_reach(picture: Picture, section: GridSection, axes: Axes) -> None:
    view, reach = axes.view, section.depth_of_investigation[section.core]
    along = np.concatenate(
        [view.edges[:1], (view.edges[:-1] + view.edges[1:]) / 2, view.edges[-1:]]
    )
    floor = view.height(along, np.pad(reach, 1, "edge"))
    if not (floor > view.bottom if view.hilly else floor < view.bottom).any():
        if np.isfinite(reach).any():
            depth = shown_length(float(np.nanmedian(reach)))
            picture.key(f"The {REACH.lower()}, {depth}, is below this view", INK, "words")
        return
    if section.coverage is None:
        heights = np.append(np.nan_to_num(floor, nan=view.bottom), [view.bottom] * 2)
        below = axes.shown(np.append(along, along[[-1, 0]]), heights)
        picture.add(below, "none", fill="toself", fillcolor=VEIL)
    picture.line(axes.shown(along, floor), THEME_INK, 1.1, "dash", rim=0)
    picture.key(FADED if section.coverage is None else REACH, INK, "dash")


def _draw_surfaces(picture: Picture, section: GridSection, axes: Axes) -> None:
    view = axes.view
    if view.hilly:
        picture.line(axes.shown(view.edges, view.ground), THEME_INK, 1, rim=0)
    for points in section.interfaces:
        picture.line(axes.shown(*view.traced(points)), INK, 1.2)
        picture.key("Interface", INK, "solid")
    for name, points in getattr(section, "contours", {}).items():  # of velocity
        picture.line(axes.shown(*view.traced(points)), YX, 1.6)
        picture.key(restated(surface_of(name)), YX, "solid")


def _draw_notes(picture: Picture, section: GridSection, axes: Axes) -> None:
    fading = section.fading * (section.coverage is not None)
    for note in filter(None, [restated(section.note), section.line.note, fading]):
        picture.key(note, INK, "words")
    for end, x in zip(section.line.ends, (0, 1), strict=True):
        corner: Json = {"xanchor": ("left", "right")[x], "yanchor": "bottom", "xshift": 5 - 10 * x}
        if end:
            picture.label(end, x, 0, xref="paper", yref="paper", yshift=5, **corner)


def _draw_sensors(picture: Picture, section: GridSection, axes: Axes) -> None:
    along, (start, end) = section.station_distance, axes.view.span
    depth = 0 * along if section.station_depth is None else section.station_depth
    height, placed = axes.view.height(along, depth), (along >= start) & (along <= end)
    good = section.fitted | (section.near_surface and not section.fitted.any())
    size = float(np.clip(700 / along.size, 3, 6 if section.near_surface else 11))
    symbol, look = ("circle", "disc") if section.near_surface else ("arrow-down", "triangle")
    for name, which, colour in (
        (section.sensor.capitalize(), placed & good, INK),
        ("Not fitted", placed & ~good, DOUBTFUL),
    ):
        if which.any():
            picture.dots(axes.shown(along[which], height[which]), colour, size, symbol)
            picture.key(name, colour, look)
    if section.near_surface:
        return
    last = -np.inf
    for index in np.flatnonzero(placed)[np.argsort(along[placed], kind="stable")]:
        if along[index] - last >= (end - start) / 60:
            last, above = along[index], {"yref": "paper", "yanchor": "bottom", "yshift": 11}
            picture.label(
                short_name(section.stations[index], 8), last * axes.factor, 1, THEME_INK,
                textangle=-90, bgcolor=None, **above,
            )  # fmt: skip


def _draw_logs(picture: Picture, section: GridSection, axes: Axes) -> None:
    logs = [mark for mark in section.marks if mark.kind == "borehole"]
    colours = styled_units({mark.unit: mark.colour or "white" for mark in logs})

    def joined(marks: list[Mark]) -> Json:
        points = np.vstack([np.vstack([mark.points, [np.nan] * 2]) for mark in marks])
        return axes.shown(points[:, 0], axes.view.height(*points.T))

    if logs:
        picture.line(joined(logs), INK, 9)
    for unit, colour in colours.items():
        picture.line(joined([mark for mark in logs if mark.unit == unit]), colour, 7, rim=0)
        picture.key(unit or "Not named", colour, "patch")
    holes = [(name, list(own)) for name, own in groupby(logs, lambda mark: mark.label)]
    for name, own in holes[:_MOST_NAMES]:
        points = np.vstack([mark.points for mark in own])
        offset = beside(own[0].offset, section.line).strip()
        _label_foot(picture, name + f" ({offset})" * bool(offset), points, INK, axes)


def _draw_marks(picture: Picture, section: GridSection, axes: Axes) -> None:
    for mark in section.marks:
        if mark.kind in _LINES:
            _draw_mark(picture, mark, axes)


def _draw_mark(picture: Picture, mark: Mark, axes: Axes) -> None:
    (name, dash), colour = _LINES[mark.kind], mark.colour or COLOURS[mark.kind]
    at = axes.shown(*course_of(mark, axes.view))
    picture.line(at, colour, 2, dash)
    picture.key(name, COLOURS[mark.kind], dash)
    if mark.kind == "hole":
        picture.dots({side: values[:1] for side, values in at.items()}, colour, 11, "triangle-down")
    if mark.kind in ("fault", "hole"):
        _label_foot(picture, mark.label, mark.points, colour, axes)
    elif (known := np.flatnonzero(np.isfinite(at["y"]))).size:
        x = at["x"][known].mean()
        y = np.interp(x, at["x"][known], at["y"][known])
        picture.label(mark.label, x, y, colour, yanchor="bottom", yshift=4)


def _label_foot(picture: Picture, text: str, points: Floats, colour: str, axes: Axes) -> None:
    distance, depth = points[np.nanargmax(points[:, 1])]
    height, ends = axes.view.height(distance, depth), sorted([axes.view.bottom, axes.view.top])
    is_cut = not ends[0] < height < ends[1]
    x, y = distance * axes.factor, float(np.clip(height, ends[0], ends[1])) * axes.factor
    side = {"yanchor": "bottom", "yshift": 3} if is_cut else {"yanchor": "top", "yshift": -3}
    picture.label(text, x, y, colour, **side)


def _draw_asked(picture: Picture, asked: Json, axes: Axes) -> None:
    if "place" in asked:
        distance, depth = np.array([asked["place"]]).T
        picture.dots(axes.shown(distance, axes.view.height(distance, depth)), INK, 13, "x")
    if (ring := _ring(asked, axes)) is not None:
        # Each side is straight in depth, and so bends with the ground.
        sides = np.linspace(ring, np.roll(ring, -1, axis=0), 40 if axes.view.hilly else 2, axis=1)
        distance, depth = sides.reshape(-1, 2).T
        picture.line(axes.shown(distance, axes.view.height(distance, depth)), INK, 1.6, rim=2.4)
        picture.key("Tested region", INK, "solid")


def _ring(asked: Json, axes: Axes) -> Floats | None:
    """None also for a region that is ill given, of which the test will tell."""
    try:
        if "polygon" in asked:
            return np.array(asked["polygon"], float).reshape(-1, 2)
        return Region.box(asked.get("distance", axes.view.span), asked["depth"]).outline
    except (KeyError, TypeError, ValueError):
        return None

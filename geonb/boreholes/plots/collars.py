"""A map of the collars, and of whatever else was mapped."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from geonb.boreholes.palette import unit_colours
from geonb.boreholes.plots import model_parts as parts
from geonb.boreholes.qc.positions import distant, placed
from geonb.boreholes.survey import Boreholes
from geonb.boreholes.terrain import Terrain
from geonb.display.axes import short_name
from geonb.display.lengths import shown_length, shown_unit
from geonb.display.project_style import styled_units
from geonb.display.style import DOUBTFUL, INK, MUTED
from geonb.display.words import count
from geonb.earth.line import Floats, compass_point

_WIDEST, _TALLEST = 8.0, 6.0  # inches
_MOST_NAMES, _MOST_POINTERS, _MOST_UNITS = 150, 6, 24
_TRACE_STEPS = 24
_CONTOURED_NODES = 200  # along each side


def collar_map(
    boreholes: Boreholes,
    flagged: Collection[str] = (),
    extent: Sequence[float] = (),
    *,
    figure: Figure | None = None,
) -> Figure:
    """The holes in plan, with the `flagged` ones marked. A distant collar is only pointed to."""
    far = distant(boreholes)
    collars = placed(boreholes).drop(far.index)
    traces = _traces(boreholes, collars)
    mapped = (boreholes.points, boreholes.orientations, boreholes.fault_points)
    places = [rows[["x", "y"]].dropna().to_numpy(float) for rows in (collars, *mapped)]
    outline = [] if boreholes.boundary is None else [boreholes.boundary]
    box = np.array(extent)[[[0, 2], [1, 2], [1, 3], [0, 3], [0, 2]]] if extent else np.empty((0, 2))
    low, high = _limits(np.concatenate([*places, *traces, box]), outline)
    scale = min(np.array([_WIDEST, _TALLEST]) / (high - low))  # inches per m
    ax = parts.new_axes(figure, (scale * (high - low)[0], scale * (high - low)[1]))
    parts.true_scale(ax, (low[0], high[0], low[1], high[1]))
    handles = _draw_collars(ax, boreholes, collars, flagged)
    if traces:
        ax.add_collection(LineCollection(traces, colors=MUTED, lw=0.7, zorder=2), autolim=False)
        handles.append(Line2D([], [], color=MUTED, lw=0.7, label="Trace of an inclined hole"))
    for ring in outline:
        handles += ax.plot(*np.vstack([ring, ring[:1]]).T, color=INK, lw=0.9, label="Site boundary")
    if extent:
        handles += ax.plot(*box.T, "--", color=INK, lw=0.9, label="Extent of the model")
    handles += _draw_terrain(ax, boreholes.terrain, low, high)
    handles += _draw_faults(ax, boreholes.fault_points)
    handles += _draw_dips(ax, boreholes.orientations, 0.07 / scale)
    handles += _draw_contacts(ax, boreholes)
    handles += _point_to(ax, far, low, high)
    _name_collars(ax, collars, scale, high)
    title = count(len(collars) + len(far), "collar") if boreholes.holes else "Contacts and dips"
    if lost := len(boreholes.holes) - len(collars) - len(far):
        title += f"; {count(lost, 'hole')} without a position"
    ax.set_title(title + (f", on {short_name(boreholes.crs, 40)}" if boreholes.crs else ""))
    parts.legend_under(ax, handles, max(parts.inches(ax)[0], 5.0))
    return parts.fit_figure(ax)


def _traces(boreholes: Boreholes, collars: pd.DataFrame) -> list[Floats]:
    survey = boreholes.survey
    rows = collars[collars["hole"].isin(survey.loc[survey["dip"] != 90, "hole"])].set_index("hole")
    # The last station may be a placeholder, far below the end of the hole.
    ends = rows["length"].fillna(boreholes.intervals.groupby("hole")["base"].max())
    ends = ends.fillna(survey.groupby("hole")["depth"].max())
    depths = np.outer(ends.to_numpy(float), np.linspace(0, 1, _TRACE_STEPS))
    along = boreholes.locate(np.repeat(rows.index.to_numpy(object), _TRACE_STEPS), depths.ravel())
    return [each for each in along[:, :2].reshape(-1, _TRACE_STEPS, 2) if np.isfinite(each).all()]


def _limits(places: Floats, outline: list[Floats]) -> tuple[Floats, Floats]:
    """With a margin, and never much longer than wide. A boundary counts if it is near."""
    places = places if len(places) else np.zeros((1, 2))
    for ring in outline:
        both = np.vstack([places, ring])
        if np.ptp(both, axis=0).max() < 5 * (
            np.ptp(places, axis=0).max() + np.ptp(ring, axis=0).max()
        ):
            places = both
    middle, span = (places.min(axis=0) + places.max(axis=0)) / 2, np.ptp(places, axis=0)
    longest = span.max() or 20.0
    span = np.maximum(span + 0.16 * longest, 0.4 * longest)
    return middle - span / 2, middle + span / 2


def _draw_collars(
    ax: Axes, boreholes: Boreholes, collars: pd.DataFrame, flagged: Collection[str]
) -> list[Artist]:
    is_flagged = collars["hole"].isin(list(flagged))
    is_logged = collars["hole"].isin(boreholes.intervals["hole"])
    size, handles = parts.dot_size(len(collars), 6.0), list[Artist]()
    for label, face, edge, chosen in (
        ("Hole without a log", "white", INK, ~is_logged & ~is_flagged),
        ("Logged hole", INK, INK, is_logged & ~is_flagged),
        ("Hole with errors", parts.FAULT, parts.FAULT, is_flagged),
    ):
        if len(rows := collars[chosen]):
            style: dict[str, Any] = {"mfc": face, "mec": edge, "mew": 0.6, "ms": size, "zorder": 4}
            handles += ax.plot(rows["x"], rows["y"], "o", label=label, **style)
    return handles


def _draw_terrain(ax: Axes, terrain: Terrain | None, low: Floats, high: Floats) -> list[Artist]:
    if terrain is None:
        return []
    x, y = np.meshgrid(*np.linspace(low, high, _CONTOURED_NODES).T)
    z = np.ma.masked_invalid(terrain.at(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape))
    if not z.count() or z.max() - z.min() < 1e-3:
        return []
    style: dict[str, Any] = {"colors": "#c2ab8a", "linewidths": 0.5, "linestyles": "solid"}
    unit, factor = shown_unit()
    ax.contour(x, y, z * factor, 8, zorder=1, **style).clabel(fontsize=6, fmt="%g")
    return [Line2D([], [], color="#c2ab8a", lw=0.5, label=f"Terrain ({unit})")]


def _draw_faults(ax: Axes, points: pd.DataFrame) -> list[Artist]:
    """Points at many depths make no trace, so each fault is shown by its trend through them."""
    points = points.dropna(subset=["x", "y"])
    for name, rows in points.groupby("fault", sort=False):
        upper = rows[~(rows["z"] < rows["z"].median())]
        upper = upper if len(upper.drop_duplicates(["x", "y"])) > 1 else rows
        places = upper[["x", "y"]].to_numpy(float)
        middle = places.mean(axis=0)
        trend = np.linalg.svd(places - middle, full_matrices=False)[2][0]
        trend = trend if trend @ [0.3, 1.0] > 0 else -trend
        reach = (rows[["x", "y"]].to_numpy(float) - middle) @ trend
        ends = middle + np.outer([reach.min(), reach.max()], trend)
        ax.plot(*ends.T, color=parts.FAULT, lw=1.1, zorder=3)
        ax.annotate(
            short_name(str(name)),
            ends[1],
            (3, 2),
            textcoords="offset points",
            size=7,
            color=parts.FAULT,
        )
    ax.plot(points["x"], points["y"], "+", color=parts.FAULT, ms=4, mew=0.6, zorder=3)
    label = "Fault: points and trend"
    return [Line2D([], [], color=parts.FAULT, lw=1.1, marker="+", label=label)] * bool(len(points))


def _draw_dips(ax: Axes, dips: pd.DataFrame, size: float) -> list[Artist]:
    """A line along the strike, with a tick down the dip."""
    rows = dips[["x", "y", "gx", "gy", "gz"]].dropna().to_numpy(float)
    if not len(rows):
        return []
    at = rows[:, 0] + 1j * rows[:, 1]
    down = size * np.exp(
        1j * np.angle((rows[:, 2] + 1j * rows[:, 3]) * np.where(rows[:, 4] < 0, -1, 1))
    )
    is_flat = np.abs(rows[:, 4]) > 1 - 1e-9  # which a cross marks
    strokes = np.concatenate(
        [
            [at - 1j * down, at + 1j * down],
            [at - down * is_flat, at + down * (0.6 + 0.4 * is_flat)],
        ],
        axis=1,
    ).T
    lines = list(np.stack([strokes.real, strokes.imag], axis=-1))
    ax.add_collection(LineCollection(lines, colors=INK, lw=0.6, zorder=3.5), autolim=False)
    return [Line2D([], [], color=INK, ls="", marker="1", ms=8, mew=0.6, label="Strike and dip")]


def _draw_contacts(ax: Axes, boreholes: Boreholes) -> list[Artist]:
    colours, handles = styled_units(unit_colours(boreholes.units)), list[Artist]()
    size = parts.dot_size(len(boreholes.points), 9.0)
    for name, rows in boreholes.points.groupby("name", sort=False):
        label = f"Base of {short_name(str(name), 26)}"
        style: dict[str, Any] = {"color": colours[str(name)], "ms": min(size, 5), "mew": 0}
        handles += ax.plot(rows["x"], rows["y"], "s", label=label, zorder=2.5, **style)
    return handles[:_MOST_UNITS]


def _point_to(ax: Axes, far: pd.DataFrame, low: Floats, high: Floats) -> list[Artist]:
    """An arrow at the map's edge for each distant collar, which the legend names."""
    middle, handles = (low + high) / 2, list[Artist]()
    for number, (hole, *place) in enumerate(far[["hole", "x", "y"]].to_numpy()[:_MOST_POINTERS], 1):
        step = np.array(place, dtype=float) - middle
        reach = step / np.abs(step / (high - middle)).max()
        arrow = {"arrowstyle": "-|>", "color": DOUBTFUL}
        tail = middle + reach - 0.09 * (high - low).max() * step / np.hypot(*step)
        ax.annotate(
            str(number), middle + 0.99 * reach, tail, arrowprops=arrow, color=DOUBTFUL, size=8
        )
        side = compass_point(float(np.degrees(np.arctan2(*step)) % 360))
        label = f"{number}: {short_name(hole, 24)}, {shown_length(float(np.hypot(*step)))} {side}"
        handles.append(Line2D([], [], color=DOUBTFUL, marker=">", ms=4, label=label))
    more = len(far) - len(handles)
    return handles + [Line2D([], [], ls="", label=f"and {more} more far off")] * (more > 0)


def _name_collars(ax: Axes, collars: pd.DataFrame, scale: float, high: Floats) -> None:
    """Each name that covers neither another name nor a collar."""
    if len(collars) > _MOST_NAMES:
        return
    spots = (collars[["x", "y"]].to_numpy(float) - high) * scale * 72  # points from the corner
    boxes = [[*(spot - 1.5), *(spot + 1.5)] for spot in spots]
    for (hole, x, y), spot in zip(collars[["hole", "x", "y"]].to_numpy(), spots, strict=True):
        name = short_name(hole, 18)
        width = 4.4 * len(name)
        for offset in ((4, 1), (-4 - width, 1), (4, -8), (-4 - width, -8)):
            start, taken = spot + offset, np.array(boxes)
            end = start + np.array([width, 7.5])
            is_inside = end[0] < 0 and start[0] > -72 * parts.inches(ax)[0]
            if is_inside and not ((taken[:, :2] < end) & (taken[:, 2:] > start)).all(axis=1).any():
                side = "left" if offset[0] > 0 else "right"
                shift = (float(np.sign(offset[0]) * 4), offset[1] + 1.0)
                ax.annotate(name, (x, y), shift, textcoords="offset points", size=6.5, ha=side)
                boxes.append([*start, *end])
                break

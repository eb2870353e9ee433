"""The map of a geological model, and a virtual borehole."""

import numpy as np
import pandas as pd
from matplotlib.colors import Normalize, to_rgba_array

from geonb.boreholes.plots.model_parts import FAULT, dot_size
from geonb.boreholes.strata import THINNEST, within
from geonb.boreholes.views.faults import fault_outcrops
from geonb.boreholes.views.plan import mapped_places, outcrop
from geonb.display.card import render
from geonb.display.lengths import shown_unit
from geonb.display.project_style import project_style, styled_units
from geonb.display.style import INK, colour_map
from geonb.display.words import percent
from geonb.earth.line import Floats
from geonb.files.documents import Json
from geonb.notebook.explorer.pictures import THEME_INK, Picture, axis, packed_colours, reading
from geonb.notebook.explorer.site import GEOLOGY, NEXT_HOLE, SiteExplorer

_MOST_NAMES = 40


def map_of(explorer: SiteExplorer) -> tuple[Json, Json]:
    """The figure, and its cells."""
    model, picture = explorer.model, Picture("Map")
    paint = {GEOLOGY: _paint_geology, NEXT_HOLE: _paint_gain}.get(explorer.layer, _paint_depth)
    cells = paint(picture, explorer)
    if explorer.layer == GEOLOGY:
        for trace in fault_outcrops(model, model.plan.strata.ground - THINNEST):
            picture.line(_at(trace), FAULT, 1.6)
            picture.key("Fault", FAULT, "solid")
    if (boundary := model.boreholes.boundary) is not None:
        picture.line(_at(np.vstack([boundary, boundary[:1]])), THEME_INK, 1, rim=0)
        picture.key("Site boundary", INK, "solid")
    _mark_holes(picture, model.evidence.collars)
    if len(mapped := mapped_places(model.evidence)):
        picture.dots(_at(mapped), INK, 5)
        picture.key("Mapped contact", INK, "disc")
    if explorer.place:
        picture.dots(_at(np.array([explorer.place])), INK, 13, "x")
    west, east, south, north = model.frame.extent[:4]
    x, y = axis("Easting (m)", (west, east), nticks=7), axis("Northing (m)", (south, north))
    return picture.figure(x, y, None, {"l": 84}, aspect=(north - south) / (east - west)), cells


def _at(points: Floats) -> Json:
    return {"x": points[:, 0], "y": points[:, 1]}


def _mark_holes(picture: Picture, collars: pd.DataFrame) -> None:
    if len(collars):
        picture.dots(_at(collars[["x", "y"]].to_numpy(float)), INK, dot_size(len(collars), 8))
        picture.key("Hole", INK, "disc")
    if len(collars) <= _MOST_NAMES:
        for hole, x, y in collars[["hole", "x", "y"]].to_numpy():
            picture.label(hole, x, y, yanchor="bottom", yshift=5, borderpad=0)


def _paint_geology(picture: Picture, explorer: SiteExplorer) -> Json:
    model = explorer.model
    x, y, units = outcrop(model, 0.0)
    colours = [styled_units(model.colours)[unit] for unit in model.units]
    for index in np.unique(units[units >= 0]):
        picture.key(model.units[index], colours[index], "patch")
    told = reading("Unit", units, names=model.units)
    return _cells(explorer, x, y, to_rgba_array(colours)[units], (units >= 0).astype(float), told)


def _paint_depth(picture: Picture, explorer: SiteExplorer) -> Json:
    plan, index = explorer.model.plan, explorer.model.unit_index(explorer.layer)
    (unit, factor), colours = shown_unit(), colour_map("depth")
    depth = np.where(plan.presence(index) > 0, plan.values(index, "top_depth"), np.nan)
    known = depth[np.isfinite(depth) & plan.inside]
    low, high = project_style().si_limits("depth") or (
        (known.min(), known.max() + THINNEST) if known.size else (0.0, 1.0)
    )
    picture.colour_bar(f"Depth to top ({unit})", colours, (low * factor, high * factor), log=False)
    if known.size < plan.inside.sum():
        picture.key("Blank where it is absent, or below the model", INK, "words")
    rgba, told = colours(Normalize(low, high)(depth)), reading("Top", depth * factor, f" {unit}")
    return _cells(explorer, plan.x, plan.y, rgba, 1.0 * np.isfinite(depth), told)


def _paint_gain(picture: Picture, explorer: SiteExplorer) -> Json:
    ranked, colours = explorer.ranking, colour_map("probability")
    gain = 100 * ranked.gain
    most = max(float(np.nanmax(gain)), 1.0)
    picture.colour_bar("Variance that one hole removes (%)", colours, (0, most), log=False)
    picture.add(
        _at(ranked.ranking[["x", "y"]].to_numpy(float)), "markers+text", cliponaxis=False,
        marker={"color": "white", "size": 20, "line": {"color": INK, "width": 1.5}},
        text=[f"<b>{rank}</b>" for rank in ranked.ranking["rank"]], textfont={"color": INK},
    )  # fmt: skip
    picture.key("Numbered: the best places in turn", INK, "words")
    told = reading("Variance removed", gain, "%", digits=2)
    return _cells(explorer, ranked.x, ranked.y, colours(gain / most), 1.0 * np.isfinite(gain), told)


def _cells(
    explorer: SiteExplorer, x: Floats, y: Floats, rgba: Floats, strength: Floats, told: Json
) -> Json:
    """A cell round each node (y, x), within the site's boundary."""
    nodes = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    inside = within(explorer.model.boreholes.boundary, nodes).reshape(strength.shape)
    west, east, south, north = map(float, explorer.model.frame.extent[:4])
    return {
        "edges": [west, *((x[1:] + x[:-1]) / 2).tolist(), east],
        "levels": [south, *((y[1:] + y[:-1]) / 2).tolist(), north],
        "ground": [0] * (x.size + 1),
        "sign": 1,
        "colours": packed_colours(rgba, strength * inside),
        "readings": [told],
        "place": ["Easting", "Northing"],
        "unit": "m",
    }


def log_figure(log: pd.DataFrame, explorer: SiteExplorer) -> Json:
    """The units as a strip, and beside it the interval of each base."""
    picture, (unit, factor) = Picture("Virtual borehole"), shown_unit()
    ground, colours = log.attrs["ground"], styled_units(explorer.model.colours)
    bases, shallow, deep = (
        factor * (ground - log[end]) for end in ("base_elevation", "high", "low")
    )
    known = np.nanmax([0, *bases, *deep])
    bottom = max(1.15 * known, min(factor * (ground - explorer.model.frame.extent[4]), 2 * known))
    bottom, top = bottom or factor, 0.0
    for name, base in zip(log["unit"], bases.fillna(bottom), strict=True):
        if base - top > THINNEST:
            box = {"x": [0, 1, 1, 0, 0], "y": [top, top, base, base, top]}
            edge = {"color": INK, "width": 0.7}
            picture.add(box, "lines", fill="toself", fillcolor=colours[name], line=edge)
        if base - top > bottom / 22:
            picture.label(name, 0.5, (top + base) / 2)
        top = max(top, base)
    bounded = np.flatnonzero(np.isfinite(shallow + deep))
    for lane, row in enumerate(bounded):
        x, colour = 1.06 + 0.4 * (lane + 0.5) / bounded.size, colours[log["unit"][row]]
        picture.line({"x": [1, x], "y": [bases[row]] * 2}, THEME_INK, 0.7, "dot", rim=0)
        span = {"x": [x, x], "y": [shallow[row], deep[row]]}
        picture.line(span, THEME_INK, 7, rim=0)
        picture.line(span, colour, 5, rim=0)
        picture.key("Bars: 90% interval of each base", INK, "words")
    across = axis("", (0, 1.5), showticklabels=False, ticks="", fixedrange=True)
    down = axis(f"Depth ({unit})", (bottom, 0), fixedrange=True)
    return picture.figure(across, down, 420, {"l": 64, "r": 8, "b": 8})


def log_words(log: pd.DataFrame, explorer: SiteExplorer) -> str:
    (unit, factor), ground = shown_unit(), log.attrs["ground"]

    def depths(*elevations: float) -> str:
        known = np.isfinite(elevations).all()
        return " to ".join(f"{factor * (ground - z):z.1f}" for z in elevations) if known else "–"

    rows = [
        (name, depths(base), depths(high, low), percent(chance) if np.isfinite(chance) else "–")
        for name, base, low, high, chance in log[
            ["unit", "base_elevation", "low", "high", "probability"]
        ].to_numpy()
    ]
    x, y = explorer.place or (np.nan, np.nan)
    return render(
        "virtual_log",
        place=f"{x:.10g} E, {y:.10g} N",
        ground=f"{ground * factor:.1f} {unit}",
        interval=log.attrs["interval"],
        headings=["Unit", f"Base ({unit} deep)", "90% interval", "Present"],
        rows=rows,
    )

"""The data that constrain a cell: their influence as a pseudosection, and in words."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap

from geonb.display.card import render
from geonb.display.lengths import restated, shown_unit
from geonb.display.words import count, number
from geonb.earth.scene import literal
from geonb.files.documents import Json
from geonb.notebook.explorer.gestures import Axes
from geonb.notebook.explorer.pictures import GRID, THEME_INK, Picture, axis, scale_of
from geonb.notebook.explorer.section import SectionExplorer
from geonb.notebook.explorer.section_picture import aspect_of, distance_axis

_NAMED, _MOST_DOTS = 5, 4000
_COLOURS = LinearSegmentedColormap.from_list(
    "influence", ["#9aa1ab", *colormaps["YlOrRd"](np.linspace(0.35, 0.9, 4))]
)


def influence_figure(table: pd.DataFrame, explorer: SectionExplorer, axes: Axes) -> Json:
    """Data at one place of the pseudosection are combined, as independent errors would be."""
    posed, picture = explorer.inquiry.posed, Picture("Data that constrain the cell")
    places = table.assign(size=table["influence"] ** 2).groupby(["distance", "reach"], sort=False)
    dots = places.agg(size=("size", "sum"), label=("label", "first")).reset_index()
    dots = dots.assign(size=np.sqrt(dots["size"])).sort_values("size").tail(_MOST_DOTS)
    most = max(float(dots["size"].max()), 1e-12)
    unit, factor = shown_unit()
    title, reach = posed.reach, dots["reach"].to_numpy()
    if title.endswith("(m)"):
        title, reach = title.replace("(m)", f"({unit})"), reach * factor
    share = dots["size"].to_numpy() / most
    marker = {"color": share, "cmin": 0, "cmax": 1, "colorscale": scale_of(_COLOURS)}
    marker |= {"size": 3.5 + 11 * share, "opacity": 0.5 + 0.5 * share**0.5, "line": {"width": 0}}
    told = [
        f"{literal(restated(label))}<br>{number(size, 2)}%"
        for label, size in zip(dots["label"], dots["size"], strict=True)
    ]
    at = {"x": dots["distance"].to_numpy() * axes.factor, "y": reach}
    picture.add(at, "markers", marker=marker, text=told, hoverinfo="text", cliponaxis=False)
    picture.colour_bar("Influence (%)", _COLOURS, (0, most), log=False)
    levels = np.log10(reach) if posed.logarithmic_reach else reach
    spare = 0.06 * (np.ptp(levels) or 1)
    down = axis(title, [levels.max() + spare, levels.min() - spare], fixedrange=True)
    if posed.logarithmic_reach:
        down |= {"type": "log", "dtick": 1}
    here = {"x": [explorer.asked["place"][0] * axes.factor] * 2, "y": [reach.min(), reach.max()]}
    picture.line(here, GRID, 1, "dot", rim=0)
    picture.key("A pseudosection: a dot's place is not the ground that it sees", THEME_INK, "words")
    across = distance_axis(axes) | {"fixedrange": True}
    return picture.figure(across, down, 250, {}, aspect=aspect_of(axes))


def influence_words(table: pd.DataFrame, explorer: SectionExplorer) -> str:
    distance, depth = explorer.asked["place"]
    cell, posed, quantity = explorer.at(distance, depth), explorer.inquiry.posed, explorer.quantity
    shares = np.cumsum(table["influence"].abs().to_numpy())
    half = int(np.searchsorted(shares, shares[-1] / 2)) + 1
    plural = "data" if posed.datum == "datum" else f"{posed.datum}s"
    section, (unit, factor) = explorer.inquiry.section, shown_unit(quantity.unit)
    is_unseen = depth > np.interp(distance, section.distance, section.depth_of_investigation)
    return render(
        "constraining",
        place=restated(f"{distance:.7g} m along the line, {depth:.7g} m deep"),
        facts=[
            f"{number(cell[section.shown] * factor)} {unit}",
            f"resolution {number(100 * cell['resolution'], 2)}%",
            f"spread ×/÷ {number(10 ** cell['spread'])}",
        ],
        is_unseen=is_unseen,
        half=f"{half:,} of {count(len(table), posed.datum, plural)}",
        datum=posed.datum,
        quantity=quantity.words.lower(),
        rows=[
            (restated(label), f"{'+' if change > 0 else '−'}{number(abs(change), 2)}%")
            for label, change in table[["label", "influence"]].head(_NAMED).to_numpy()
        ],
    )

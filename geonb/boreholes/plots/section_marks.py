"""What is drawn over a section: intervals, the veil, faults, holes and labels."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from matplotlib.transforms import ScaledTranslation

from geonb.boreholes.ensemble import picking_note
from geonb.boreholes.plots import model_parts as parts
from geonb.boreholes.probing import spread_at
from geonb.boreholes.strata import THINNEST, Strata
from geonb.boreholes.views.cut import Cut
from geonb.display.axes import short_name
from geonb.display.lengths import restated, shown_length
from geonb.display.project_style import styled_units
from geonb.display.style import INK, LABELS
from geonb.display.words import listing
from geonb.earth.line import Floats, compass_point
from geonb.earth.section_parts import (
    ELEVATION,
    in_units,
)

if TYPE_CHECKING:
    from geonb.boreholes.model import GeologicalModel

_TEETH = 170  # of the hatching along a band
_MOST_BANDS = 4  # more would hide one another


def draw_bands(
    ax: Axes, model: "GeologicalModel", section: Cut, bands: bool | Sequence[str], notes: list[str]
) -> list[Artist]:
    if not bands:
        return []
    # Every third place is enough for a smooth band, but it must pinch at each hole.
    at_holes = np.isin(section.distance, np.round([hole.distance for hole in section.holes], 6))
    some = np.union1d(np.flatnonzero(at_holes), np.linspace(0, at_holes.size - 1, 200).astype(int))
    strata, bottom = Strata(*(each[some] for each in section.strata)), ax.get_ylim()[0]
    thickness = np.where(strata.bases > bottom, strata.thickness(bottom)[:, :-1], 0)
    seen: list[int] = np.flatnonzero((thickness > THINNEST).any(axis=0)).tolist()
    if bands is True:
        chosen = sorted(sorted(seen, key=lambda s: -thickness[:, s].sum())[:_MOST_BANDS])
    else:
        named = map(model.unit_index, [bands] if isinstance(bands, str) else bands)
        chosen = [surface for surface in named if surface < model.evidence.surfaces]
    spread = spread_at(model, section.places[some], strata)
    chosen = [surface for surface in chosen if np.isfinite(spread.low[:, surface]).any()]
    along, comb = section.distance[some], np.linspace(*section.line.span, _TEETH)
    for surface in chosen:
        colour = tuple(
            0.5 * part for part in to_rgb(styled_units(model.colours)[model.units[surface]])
        )
        ends = [np.minimum(each[:, surface], strata.ground) for each in spread[:2]]
        ax.plot(along, np.transpose(ends), color=colour, lw=0.6, dashes=(2, 2), gapcolor="white")
        # Hatched, since a tint would pass for another unit.
        low, high = (np.interp(comb, along, end) for end in ends)
        ax.vlines(comb, low, high, color=colour, lw=0.3, alpha=0.6)
    if not chosen:
        return []
    names = listing([short_name(model.units[surface], 30) for surface in chosen])
    which = "each base" if set(seen) <= set(chosen) else f"the base of {names}"
    picking = restated(picking_note(model.picking))
    notes.append(f"Hatched: the 90% interval of {which} {picking}".strip())
    return [
        Patch(fc="none", ec=INK, lw=0.4, hatch="||||", hatch_linewidth=0.3, label="90% interval")
    ]


def fade(ax: Axes, section: Cut) -> list[Artist]:
    if section.proven is None:
        return []
    bottom = min(ax.get_ylim()[0], section.proven.min())
    ax.fill_between(section.distance, section.proven, bottom, **parts.VEIL)
    label = f"Faded below the {'deepest' if section.holes else 'nearest'} holes"
    return [*ax.plot(section.distance, section.proven, label=label, **parts.VEIL_EDGE)]


def draw_faults(ax: Axes, section: Cut) -> list[Artist]:
    for name, traces in section.faults.items():
        points = np.concatenate(traces)
        middle = points[np.abs(points[:, 1] - np.dot(ax.get_ylim(), (0.85, 0.15))).argmin()]
        ax.annotate(
            short_name(name), tuple(middle), (4, 0), textcoords="offset points", size=7,
            color=parts.FAULT, rotation=90, va="bottom", parse_math=False, clip_on=True,
            bbox=parts.PLATE,
        )  # fmt: skip
    return parts.draw_faults(ax, [line for lines in section.faults.values() for line in lines])


def blank_outside(ax: Axes, section: Cut) -> None:
    ax.fill_between(
        section.distance, 0, 1, where=list(~section.inside), color="white", lw=0, zorder=2.45,
        transform=ax.get_xaxis_transform(),
    )  # fmt: skip


def draw_holes(ax: Axes, model: "GeologicalModel", section: Cut, listed: set[Any]) -> list[Artist]:
    if not section.holes:
        return []
    pieces = [piece for hole in section.holes for piece in hole.pieces]
    units = [unit for hole in section.holes for unit in hole.units]
    width = float(np.clip(14 * parts.inches(ax)[0] / len(section.holes), 2.5, 5))
    palette = styled_units(model.colours)
    for colours, extra in ((INK, 1.4), ([palette[unit] for unit in units], 0)):
        lines = LineCollection(pieces, colors=colours, lw=width + extra, capstyle="butt", zorder=3)
        ax.add_collection(lines, autolim=False)
    ends = np.array([hole.trace[-1] for hole in section.holes])
    ax.plot(*ends.T, "_", color=INK, ms=width + 3, mew=0.9, zorder=3)
    handles: list[Artist] = [
        Patch(fc=palette[unit], ec=INK, lw=0.35, label=label)
        for unit in dict.fromkeys([*model.units, *units])
        if unit in units and (label := short_name(unit, 30) or "Unnamed") not in listed
    ]
    water = np.concatenate([hole.water for hole in section.holes])
    if water.size:
        beside = ax.transData + ScaledTranslation(6.5 / 72, 2.5 / 72, ax.figure.dpi_scale_trans)
        style: dict[str, Any] = {"ms": 5.5, "mfc": parts.WATER, "mec": "white", "mew": 0.5}
        handles += ax.plot(*water.T, "v", label="Water", transform=beside, zorder=4, **style)
    return handles


def label(ax: Axes, section: Cut, name: str, notes: list[str]) -> None:
    line, room = section.line, np.ptp(ax.get_xlim()) / (6.5 * parts.inches(ax)[0])
    named: dict[float, str] = {}
    for hole in section.holes:
        if not named or hole.distance - max(named) >= room:
            named[hole.distance] = hole.label_with(shown_length)
    if named:
        top = ax.secondary_xaxis("top")
        top.set_xticks(list(named), list(named.values()), rotation=90, size=7, parse_math=False)
        top.tick_params(length=2)
    if not line.holes:
        for bend in line.bends[1:-1]:
            ax.axvline(bend, color=INK, lw=0.5, dashes=(8, 2, 1, 2), zorder=2.5)
    if line.bends[-1] > 1.0001 * np.linalg.norm(line.points[-1] - line.points[0]):
        notes.append(f"The line bends at {'the holes' if line.holes else 'the chain lines'}")
    label = in_units(ax.xaxis, LABELS["distance"], float(np.ptp(ax.get_xlim())))
    wrapped = textwrap.wrap(". ".join(notes), int(15 * parts.inches(ax)[0]))
    ax.set_xlabel("\n".join([label, *wrapped]), parse_math=False)
    ax.set_ylabel(in_units(ax.yaxis, ELEVATION, 0))
    heading: Floats = line.points[-1] - line.points[0]
    azimuth = float(np.degrees(np.arctan2(*heading)))
    ends = f"{name} ({compass_point(azimuth + 180)})", f"{name}′ ({compass_point(azimuth)})"
    for text, x, side in zip(ends, (0, 1), ("left", "right"), strict=True):
        ax.annotate(
            text, (x, 1), (4 - 8 * x, -4), xycoords="axes fraction", textcoords="offset points",
            ha=side, va="top", weight="bold", bbox=parts.PLATE, zorder=5,
        )  # fmt: skip

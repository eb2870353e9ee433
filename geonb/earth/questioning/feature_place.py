"""Where a region lies on a section, and the ground that it is compared with."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from geonb.display.words import length, number
from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.earth.questioning.region import Region
from geonb.errors import GeonbError

Surroundings = Literal["auto", "beside", "above_and_below"]
_ROOM = 0.3  # the share of a neighbour that must lie on the line
_COVER = 0.05  # and of one above a layer, where thin ground is well seen


@dataclass(frozen=True, eq=False)
class Place:
    """`around` are the neighbours, each the region itself moved along the line, or up and down."""

    section: GridSection
    region: Region
    around: dict[str, Region]
    is_layer: bool

    @cached_property
    def cover(self) -> Floats:
        return self.region.cover(self.section)

    @cached_property
    def neighbours(self) -> dict[str, Floats]:
        return {name: region.cover(self.section) for name, region in self.around.items()}

    @property
    def seen(self) -> float:
        """The share of it, below the line, that is above the depth of investigation."""
        section = self.section
        reach = np.nan_to_num(section.depth_of_investigation, nan=np.inf)
        above = (reach - section.depths[:-1, None]) / np.diff(section.depths)[:, None]
        whole = self.region.cover(section, bottomless=True).sum()
        return float((self.cover * above.clip(0, 1)).sum() / whole)

    @property
    def filling(self) -> Floats:
        """The share of each cell that it fills."""
        return self.cover / self._areas

    @property
    def above(self) -> Floats:
        """The share of each cell that the same shape, just above it, would fill."""
        part = self.region.below(self.section.span)
        return part.moved(down=-part.extent[1]).cover(self.section) / self._areas

    @property
    def held(self) -> NDArray[np.bool_]:
        """The cells that it mostly fills; if there are none, those that it fills most."""
        return np.asarray(self.filling >= min(0.5, 0.9 * self.filling.max()))

    @property
    def is_small(self) -> bool:
        """Whether it fills less than half of every cell."""
        return bool(self.filling.max() < 0.5)

    @property
    def is_one_sided(self) -> bool:
        """Whether all its neighbours lie the same way from it."""
        middles = np.array([each.outline.mean(axis=0) for each in self.around.values()])
        own = self.region.below(self.section.span).outline.mean(axis=0)
        return bool(np.ptp(np.sign(middles - own)[:, int(self.is_layer)]) == 0)

    def filled(self, cells: Floats) -> Floats:
        """What the neighbours suggest for each cell, by row or, for a layer, by column.

        That is a straight line between their medians, which a body's halo hardly moves.
        """
        turn = np.transpose if self.is_layer else np.asarray
        at = self.section.depth if self.is_layer else self.section.distance
        values, filled = turn(cells), turn(cells).copy()
        covers = [turn(cover) for cover in self.neighbours.values()]
        for line in np.flatnonzero(turn(self.held).any(axis=1)):
            known = sorted(
                (np.average(at, weights=cover[line]), np.median(values[line, cover[line] > 0]))
                for cover in covers
                if cover[line].any()
            )
            if known:
                filled[line] = np.interp(at, *np.transpose(known))
        return turn(filled)

    @property
    def _areas(self) -> Floats:
        return np.outer(np.diff(self.section.depths), np.diff(self.section.edges))


def place_of(section: GridSection, region: Region, surroundings: Surroundings = "auto") -> Place:
    """Raises GeonbError if the region is empty, or is not below the line."""
    _check(section, region)
    if not region.cover(section).any():
        return Place(section, region, {}, False)
    part = region.below(section.span)  # how far it was drawn into the air must not matter
    around = {} if surroundings == "above_and_below" else _beside(section, part)
    if around or surroundings == "beside":
        return Place(section, region, around, False)
    return Place(section, region, _above_and_below(section, part), True)


def _beside(section: GridSection, region: Region) -> dict[str, Region]:
    """At an end of the line, two on one side: one alone might be the anomalous ground."""
    cover = region.cover(section)
    step = max(region.extent[0], np.diff(section.edges)[cover.any(axis=0)].min())
    moves = {"left": -1, "right": 1, "far left": -2, "far right": 2}
    around = {f"the ground to its {side}": region.moved(n * step) for side, n in moves.items()}
    room = [n for n, each in around.items() if each.cover(section).sum() >= _ROOM * cover.sum()]
    return {name: around[name] for name in room[:2]}


def _above_and_below(section: GridSection, region: Region) -> dict[str, Region]:
    cover = region.cover(section)
    step = max(region.extent[1], np.diff(section.depths)[cover.any(axis=1)].min())
    around = {
        "the ground above": region.moved(down=-step),
        "the ground below": region.moved(down=step),
    }
    return {n: r for n, r in around.items() if r.cover(section).sum() >= _COVER * cover.sum()}


def _check(section: GridSection, region: Region) -> None:
    (left, right), (top, base), (start, end) = region.distance, region.depth, section.span
    first, last = (number(round(float(f(section.station_distance)), 2), 5) for f in (min, max))
    remedy = (
        f"Give m along the line, whose {section.sensor}s lie from {first} to {last} m, and m below "
        f"the ground, down to about {length(float(np.nanmax(section.depth_of_investigation)))}"
    )
    if np.linalg.matrix_rank(region.outline - region.outline[0]) < 2 or not region.area:
        cause = "has no width" if left == right else "has no height" if top == base else "is a line"
        raise GeonbError(f"The region is empty: it {cause}", remedy)
    if base <= 0:
        raise GeonbError("The region lies outside the model, above the ground", remedy)
    if not region.cover(section, bottomless=True).any():
        raise GeonbError("The region lies outside the model, beyond the end of the line", remedy)
    if top >= max(section.depths[-1], end - start):
        raise GeonbError(
            "The region lies outside the model, far below what the data can see", remedy
        )

"""Two sections of one line in one frame, and their ratio."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from geonb.earth.grid_section import GridSection
from geonb.earth.line import Floats
from geonb.earth.section import Section

AnySection = Section | GridSection
_NEAR = 0.25  # of the sensors' spacing: closer than this is the same place
_CORRIDOR = 0.05  # of its length: how far beside a line another may run and be the same


@dataclass(frozen=True)
class Alignment:
    """A distance d on the second line is `scale` × d + `shift` on the first, in m."""

    scale: float
    shift: float
    mapped: bool  # whether coordinates say so, and not only the sensors' numbers and spacing

    def moved(self, distance: Floats) -> Floats:
        return self.scale * distance + self.shift


def as_grid(model: AnySection) -> GridSection:
    """The shown quantity alone, with nothing drawn on it. Soundings become flat columns."""
    if isinstance(model, Section):
        return _of_columns(model)
    values = model.values
    if model.blank_unseen and model.coverage is not None:
        values = np.where(model.coverage > 0, values, np.nan)
    kept = (
        "title", "stations", "latitude", "longitude", "line", "station_distance", "edges", "depths",
        "ground", "depth_of_investigation", "fitted", "rms", "crs", "coverage", "sensor", "shown",
        "station_depth",
    )  # fmt: skip
    return GridSection(
        **{name: getattr(model, name) for name in kept}, **_held(model.shown, values)
    )


def _held(name: str, values: Floats) -> dict[str, Any]:
    return {"resistivity": values} if name == "resistivity" else {"fields": {name: values}}


def _of_columns(model: Section) -> GridSection:
    cells, (order, left, right) = model.cells(), model.columns()
    edges = np.union1d(left, right)
    middles = (edges[:-1] + edges[1:]) / 2
    owner = np.searchsorted(right[:-1], middles)
    in_gap = middles < left[owner]
    return GridSection(
        title=model.title,
        stations=model.stations,
        latitude=model.latitude,
        longitude=model.longitude,
        line=model.line,
        station_distance=model.line.distance,
        edges=edges,
        depths=cells.depths,
        ground=np.zeros(edges.size),
        resistivity=np.where(in_gap, np.nan, cells.values[:, owner]),
        depth_of_investigation=np.where(in_gap, np.nan, model.depth_of_investigation[order][owner]),
        fitted=model.fitted,
        rms=model.rms,
        crs=model.crs,
    )


def alignment_of(first: GridSection, second: GridSection) -> Alignment | None:
    """None if they are sections of different lines.

    Lines with coordinates are matched on the map. Without coordinates, sensors of the same
    number must be as far apart, on ground of the same shape.
    """
    near = _NEAR * _spacing(first)
    if (tie := first.tie) is None or second.tie is None:
        return _by_number(first, second, near)
    known = np.isfinite(second.latitude + second.station_distance) & ~second.line.stray
    along, across = tie.place(second.latitude[known], second.longitude[known])
    own = np.isfinite(first.station_distance) & ~first.line.stray
    line, offset = first.line.distance[own], first.line.offset[own]
    corridor = np.abs(offset).max() + max(_CORRIDOR * np.ptp(line), near)
    overlaps = min(along.max(), line.max()) - max(along.min(), line.min()) > near
    if not overlaps or np.median(np.abs(across)) > corridor or np.ptp(along) < np.ptp(across):
        return None
    # A 2D model moves its stations along strike, so it is the stations that are laid together.
    apart = np.hypot(along[:, None] - line, across[:, None] - offset)
    shared, theirs = apart.min(axis=1) < near, second.station_distance[known]
    if np.unique(theirs[shared]).size > 1:
        here = first.station_distance[own][apart.argmin(axis=1)]
        return _fitted(theirs[shared], here[shared], near, mapped=True)
    here = _fitted(line, first.station_distance[own], near, mapped=True).moved(along)
    return _fitted(theirs, here, near, mapped=True)


def _spacing(section: GridSection) -> float:
    along = np.unique(section.station_distance[np.isfinite(section.station_distance)])
    return float(np.median(np.diff(along))) if along.size > 1 else 1.0


def _fitted(theirs: Floats, ours: Floats, near: float, *, mapped: bool) -> Alignment:
    """The plainest that lays their places on ours: as they are, shifted, or stretched too."""
    for shift in (0.0, float(np.mean(ours - theirs))):
        if np.abs(theirs + shift - ours).max() < 0.04 * near:
            return Alignment(1.0, shift, mapped)
    scale, shift = np.polyfit(theirs, ours, 1)
    return Alignment(float(scale), float(shift), mapped)


def _by_number(first: GridSection, second: GridSection, near: float) -> Alignment | None:
    if first.sensor != second.sensor:
        return None
    ours, theirs = first.station_distance, second.station_distance
    # Seismic sensors are numbered afresh when one is left out, but keep their places.
    apart = np.abs(ours[:, None] - theirs)
    rows, columns = np.nonzero(apart < 0.04 * near)
    if rows.size < 0.9 * min(ours.size, theirs.size) or first.sensor != "sensor":
        _, rows, columns = np.intersect1d(first.stations, second.stations, return_indices=True)
    if rows.size < max(2, max(ours.size, theirs.size) // 2):
        return None
    ours, theirs = ours[rows], theirs[columns]
    found = _fitted(theirs, ours, near, mapped=False)
    misplaced = np.abs(found.moved(theirs) - ours).max() > near or abs(abs(found.scale) - 1) > 0.05
    relief = np.interp(ours, first.edges, first.ground)
    other = np.interp(theirs, second.edges, second.ground)
    # A line that was inverted without its terrain is still the same line.
    differs = np.ptp(relief) > 0 and np.ptp(other) > 0 and np.ptp(relief - other) > 2 * near
    return None if misplaced or differs else found


def in_one_frame(
    first: GridSection, second: GridSection, alignment: Alignment
) -> tuple[GridSection, GridSection]:
    """Both at the first one's distances, and below its ground, unless only the second has one."""
    way = slice(None, None, 1 if alignment.scale > 0 else -1)
    second = replace(
        second,
        station_distance=alignment.moved(second.station_distance),
        edges=alignment.moved(second.edges)[way],
        ground=second.ground[way],
        depth_of_investigation=second.depth_of_investigation[way],
        coverage=None if second.coverage is None else second.coverage[:, way],
        **_held(second.shown, second.values[:, way]),
    )
    host = first if first.ground.any() else second
    one, other = (
        replace(each, ground=np.interp(each.edges, host.edges, host.ground))
        for each in (first, second)
    )
    return one, other


def ratio_of(first: GridSection, second: GridSection) -> GridSection:
    """The second over the first, which share a frame. It is NaN unless both see a cell.

    Along each axis, the cells are those of the coarser mesh. Each section gives a cell the
    geometric mean, by area, of its own cells there.
    """
    edges = _coarser(first.edges, second.edges, *_overlap(first.span, second.span))
    reach = (np.nanmax(each.depth_of_investigation, initial=0.0) for each in (first, second))
    depths = _coarser(first.depths, second.depths, 0.0, min(r or np.inf for r in reach))
    (ours, we_see), (theirs, they_see) = (_means(each, edges, depths) for each in (first, second))
    ratio = np.where(we_see & they_see, np.exp(theirs - ours), np.nan)
    return replace(
        first,
        title="Ratio of B to A",
        edges=edges,
        depths=depths,
        ground=np.interp(edges, first.edges, first.ground),
        resistivity=np.empty(0),
        fields={"ratio": ratio},
        shown="ratio",
        coverage=None,
        depth_of_investigation=(depths[1:, None] * np.isfinite(ratio)).max(axis=0),
        rms=np.nan,
    )


def _overlap(one: tuple[float, float], other: tuple[float, float]) -> tuple[float, float]:
    return max(one[0], other[0]), min(one[1], other[1])


def _coarser(one: Floats, other: Floats, start: float, end: float) -> Floats:
    return min(one, other, key=lambda edges: np.count_nonzero((edges > start) & (edges < end)))


def _means(section: GridSection, edges: Floats, depths: Floats) -> tuple[Floats, np.ndarray]:
    """The mean logarithm in each of these cells, and whether the section sees most of it."""
    down, along = _shares(depths, section.depths), _shares(edges, section.edges)
    known = section.values > 0
    logs = np.log(np.where(known, section.values, 1.0))
    area, seen = (down @ cells @ along.T for cells in (known, known & section.investigated))
    return down @ logs @ along.T / np.maximum(area, 1e-12), seen > 0.5


def _shares(new: Floats, old: Floats) -> Floats:
    """(new cells, old cells): how much of each new one lies in each old one."""
    inside = np.minimum(new[1:, None], old[1:]) - np.maximum(new[:-1, None], old[:-1])
    return np.asarray(inside.clip(0) / np.diff(new)[:, None])

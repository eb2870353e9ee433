"""Every test on every curve of a survey. A score is a departure in robust standard deviations."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from geonb.mt.anomalies.along_period import Judged, judge, levels
from geonb.mt.anomalies.grid import (
    FEWEST_FOR_SPREAD,
    Departure,
    Gridded,
    at_periods,
    median,
    nodes_over,
    on_nodes,
    stacked,
    survey_spread,
)
from geonb.mt.anomalies.in_space import against_neighbours
from geonb.mt.anomalies.patterns import against_patterns
from geonb.mt.curves import Curve, curves
from geonb.mt.qc.near_field import near_field_onsets
from geonb.mt.rotation import rotate_site
from geonb.mt.sites import MISSING, OFF_DIAGONAL, Floats, Site, Sites
from geonb.mt.static_shift import station_places

_SAME_FRAME = 10.0  # degrees
_MISFIT_FLOOR = 0.025  # of ln Z, by which 2D ground commonly misses every layered earth
_QUIET = 0.015  # share of |Z|; less scatter than this is all the same
_SCATTER_FLOOR = 0.22  # of ln scatter, which a short curve knows no better


@dataclass(frozen=True, eq=False)
class Scored:
    """One curve. Arrays run along its periods, and are NaN where a test could not be made."""

    own: Judged
    misfit_scale: Floats  # the misfit to a layered earth that would be ordinary here
    scatter_score: float
    usual_scatter: float
    space: Departure
    pattern_score: Floats
    level: float = np.nan  # ln of its ρa over its neighbours'
    level_score: float = np.nan
    phase_offset: float = np.nan  # degrees, where the level was taken
    neighbours: tuple[str, ...] = ()

    @property
    def curve(self) -> Curve:
        return self.own.curve

    @property
    def misfit_score(self) -> Floats:
        return np.asarray(np.abs(self.own.misfit) / self.misfit_scale)

    @property
    def band_score(self) -> Floats:
        """The misfit, with the departure from the survey where each bears the other out."""
        misfit = self.misfit_score
        return np.asarray(np.hypot(misfit, np.fmin(np.nan_to_num(self.survey_score), 2 * misfit)))

    @property
    def period_score(self) -> Floats:
        return np.asarray(np.fmax(self.own.jump_score, self.misfit_score))

    @property
    def survey_score(self) -> Floats:
        """A smooth departure counts in full only if the neighbours and the patterns both see it."""
        space, pattern = self.space.score, self.pattern_score
        return np.where(
            np.isnan(space + pattern), np.fmax(space, pattern), np.sqrt(space * pattern)
        )

    @property
    def score(self) -> Floats:
        return np.asarray(np.fmax.reduce([self.own.jump_score, self.band_score, self.survey_score]))


def score_survey(sites: Sites) -> list[Scored]:
    """The off-diagonal curves, without skipped data or the near field of a transmitter.

    Each is judged in the frame that its file stores, to which other stations are turned. One
    whose frame varies with period is judged only against itself.
    """
    sites = _plane_wave(sites)
    judged = {(c.station, c.component): judge(c) for site in sites for c in curves(site)}
    if not judged:
        return []
    nodes = nodes_over(np.concatenate([each.curve.period for each in judged.values()]))
    scored = dict(zip(judged, _on_their_own(list(judged.values()), nodes), strict=True))
    places = dict(zip(sites.names, station_places(sites), strict=True))
    steady = sorted((site for site in sites if _frame(site) is not None), key=lambda s: s.name)
    for frame, names in _frames(steady).items():
        seen = [each for site in steady for each in _in_frame(site, frame, names, judged)]
        if seen:
            _compare(seen, names, nodes, places, scored)
    return list(scored.values())


def _plane_wave(sites: Sites) -> Sites:
    onsets, kept = near_field_onsets(sites), []
    for site in sites:
        z = site.without_skipped().z.copy()
        for name, onset in onsets[site.name].items():
            z[site.period >= onset.period, *OFF_DIAGONAL[name]] = MISSING
        kept.append(replace(site, z=z))
    return replace(sites, sites=tuple(kept))


def _on_their_own(judged: list[Judged], nodes: Floats) -> Iterator[Scored]:
    """A misfit or a scatter that most of the survey has is not unusual in it."""
    misfits = np.array([on_nodes(nodes, j.curve.period, j.misfit, j.noise)[0] for j in judged])
    spread = np.nan_to_num(survey_spread(misfits))
    scatter = np.log(np.maximum([each.scatter for each in judged], _QUIET))
    usual = float(median(scatter, 0))
    enough = np.isfinite(scatter).sum() >= FEWEST_FOR_SPREAD
    width = max(1.4826 * float(median(np.abs(scatter - usual), 0)), _SCATTER_FLOOR)
    for each, own in zip(judged, scatter, strict=True):
        common = np.interp(np.log10(each.curve.period), nodes, spread)
        scale = np.sqrt(each.noise**2 / 2 + _MISFIT_FLOOR**2 + common**2)
        unknown = np.full(scale.size, np.nan)
        yield Scored(
            each,
            scale,
            max((own - usual) / width, 0.0) if enough else np.nan,
            float(np.exp(usual)),
            Departure(unknown + 0j, unknown),
            unknown,
        )


def _frame(site: Site) -> float | None:
    """The azimuth of x, from 0 to 180°; None if it varies with period."""
    held = np.isfinite(site.z).any(axis=(1, 2))
    angles = np.zeros(1) if site.rotation is None or not held.any() else site.rotation[held]
    angles = np.nan_to_num(angles)
    return None if _turn(angles, angles[0]).max() > _SAME_FRAME else float(angles[0] % 180)


def _turn(a: Floats | float, b: float) -> Floats:
    return np.asarray(np.abs((a - b + 90) % 180 - 90))


def _frames(sites: list[Site]) -> dict[float, set[str]]:
    groups: dict[float, set[str]] = defaultdict(set)
    for site in sites:
        own = _frame(site) or 0.0
        groups[next((f for f in groups if _turn(own, f) <= _SAME_FRAME), own)].add(site.name)
    return groups


def _in_frame(
    site: Site, frame: float, there: set[str], judged: dict[tuple[str, str], Judged]
) -> list[tuple[Curve, Floats]]:
    """The station's curves without their jumps, and the noise of each datum."""
    own = [judged[site.name, name] for name in OFF_DIAGONAL if (site.name, name) in judged]
    if site.name in there or not own:
        return [(each.curve.at(each.smooth), each.noise[each.smooth]) for each in own]
    jumps = np.concatenate([each.curve.period[~each.smooth] for each in own])
    turned = [c.at(~np.isin(c.period, jumps)) for c in curves(rotate_site(site, frame))]
    return [
        (c, np.max([np.interp(c.period, each.curve.period, each.noise) for each in own], axis=0))
        for c in turned
    ]


def _compare(
    seen: list[tuple[Curve, Floats]],
    names: set[str],
    nodes: Floats,
    places: dict[str, complex],
    scored: dict[tuple[str, str], Scored],
) -> None:
    """Add the tests against other stations to the curves of `names`."""
    grid = stacked([on_nodes(nodes, c.period, levels(c), noise) for c, noise in seen])
    stations = np.array([curve.station for curve, _ in seen])
    pattern = against_patterns(grid, np.unique(stations, return_inverse=True)[1]).score
    for component in OFF_DIAGONAL:
        rows = np.flatnonzero([curve.component == component for curve, _ in seen])
        if not rows.size:
            continue
        own = stations[rows].tolist()
        found = against_neighbours(
            Gridded(grid.values[rows], grid.noise[rows]), np.array([places[name] for name in own])
        )
        for index, name in enumerate(own):
            if name not in names:
                continue
            before = scored[name, component]
            off, scale, patterned = (
                at_periods(nodes, values, before.curve.period)
                for values in (
                    found.shape.off[index],
                    found.shape.scale[index],
                    pattern[rows[index]],
                )
            )
            near = [own[row] for row in found.neighbours[index]]
            shared = _shared_misfit(before.curve, [scored.get((n, component)) for n in near])
            scored[name, component] = replace(
                before,
                misfit_scale=np.hypot(before.misfit_scale, shared),
                space=Departure(off, scale),
                pattern_score=patterned,
                level=2 * found.level.off[index].real,
                level_score=found.level.score[index],
                phase_offset=np.degrees(found.phase_offset[index]),
                neighbours=tuple(near),
            )


def _shared_misfit(curve: Curve, neighbours: list[Scored | None]) -> Floats:
    """The misfit that two neighbours have too, as 3D ground or a source gives a whole district."""
    sizes = [
        np.interp(np.log(curve.period), np.log(each.curve.period), np.abs(each.own.misfit), 0, 0)
        for each in neighbours
        if each is not None
    ]
    none = np.zeros((2, curve.period.size))
    return np.asarray(np.sort(np.nan_to_num([*none, *sizes]), axis=0)[-2])

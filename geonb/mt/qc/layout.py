"""Checks of where the stations stand: repeated soundings and misplaced ones."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.earth.line import locate_line
from geonb.mt.qc.flags import Flag, flag_station
from geonb.mt.sites import Floats, Site, Sites

_EARTH_RADIUS = 6_371_000.0  # m
_ARC_SECOND = 31.0  # m
_SAME_PLACE = 0.15  # of the station spacing
_REOCCUPIED = 25.0  # m, about how well a crew finds a site again
_MOST_REPEATS = 3
_STRAY_GAP = 8.0  # spacings


@dataclass(frozen=True, eq=False)
class Layout:
    """The stations that have a position, and the distances between them."""

    sites: list[Site]
    apart: Floats  # (n, n), m
    tree: Floats  # single-linkage merges, as SciPy gives them; the third column is the gap in m

    @property
    def spacing(self) -> float:
        """The usual gap between neighbours in m, not counting repeats; 0 if there is none."""
        gaps = self.tree[:, 2]
        if gaps.size < 2:
            return 0.0
        usual = np.quantile(gaps, 0.75, method="lower")
        distinct = gaps[gaps > _SAME_PLACE * usual]
        return float(np.quantile(distinct, 0.5, method="lower")) if distinct.size else 0.0

    def clusters(self, gap: float) -> list[list[int]]:
        """Groups of stations that steps of at most `gap` m connect."""
        from scipy.cluster.hierarchy import fcluster

        if not self.tree.size:
            return [[index] for index in range(len(self.sites))]
        labels = fcluster(self.tree, gap, criterion="distance")
        return [np.flatnonzero(labels == label).tolist() for label in dict.fromkeys(labels)]


def survey_layout(sites: Sites) -> Layout:
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import pdist, squareform

    located = [site for site in sites if site.latitude is not None]
    if len(located) < 2:
        return Layout(located, np.zeros((len(located),) * 2), np.empty((0, 4)))
    pairs = pdist(_cartesian(_positions(located)))
    return Layout(located, squareform(pairs), linkage(pairs, method="single"))


def _positions(sites: list[Site]) -> Floats:
    return np.array([(site.latitude, site.longitude) for site in sites], dtype=float)


def _cartesian(positions: Floats) -> Floats:
    """Points on a sphere, in m. Chords know no antimeridian, and are near enough to arcs."""
    phi, lam = np.radians(positions).T
    return _EARTH_RADIUS * np.column_stack(
        [np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)]
    )


def misplaced_stations(layout: Layout) -> tuple[list[Flag], list[Finding]]:
    """Stations far from the rest. Rejection is proposed only where they dwarf the survey."""
    if not (spacing := layout.spacing):
        return [], []
    groups = layout.clusters(_STRAY_GAP * spacing)
    largest = max(map(len, groups))
    strays = [i for group in groups if len(group) <= min(2, largest // 2) for i in group]
    if 3 * len(strays) > len(layout.sites):  # so many are a sparse survey round a dense one
        strays = []
    rest = np.setdiff1d(np.arange(len(layout.sites)), strays)
    extent = float(layout.apart[np.ix_(rest, rest)].max())
    reasons: dict[int, tuple[str, bool]] = {}
    for index in strays:
        if (gap := float(layout.apart[index, rest].min())) > extent / 2:
            slip = _slip(layout.sites[index], [layout.sites[i] for i in rest], _STRAY_GAP * spacing)
            reason = f"lies {words.length(gap)} from a survey that is {words.length(extent)} across{slip}"
            reasons[index] = reason, bool(slip) or gap > max(5 * extent, 5_000)
    line = locate_line(*_positions(layout.sites).T)
    if line.is_profile and len(layout.sites) >= 5:
        limit = max(4 * spacing, 10 * float(np.quantile(np.abs(line.offset), 0.75)))
        for index in np.flatnonzero(np.abs(line.offset) > limit).tolist():
            reason = (
                f"lies {words.length(abs(line.offset[index]))} off a line whose stations are "
                f"{words.length(spacing)} apart"
            )
            reasons.setdefault(index, (reason, False))
    flags, findings = [], []
    for index, (reason, gross) in reasons.items():
        site = layout.sites[index]
        flags += flag_station(site, "misplaced_station", f"The station {reason}", gross)
        message = f"{site.name} {reason}." + " Its rejection is proposed." * gross
        remedy = f"Check the position in {site.file or 'its file'} against the field notes."
        findings.append(
            Finding(
                "error" if gross else "warning", "misplaced_station", site.name, message, remedy
            )
        )
    return flags, findings


def _slip(site: Site, others: list[Site], reach: float) -> str:
    """The typing mistake whose undoing puts the station among the others, if there is one."""
    north, east = _positions([site])[0]
    slips = {
        "the sign of its latitude reversed": (-north, east),
        "the sign of its longitude reversed": (north, -east),
        "both signs reversed": (-north, -east),
        "latitude and longitude swapped": (east, north),
    }
    points = _cartesian(_positions(others))
    for slip, position in slips.items():
        if np.linalg.norm(points - _cartesian(np.array([position])), axis=1).min() < reach:
            return f", and would lie in it with {slip}"
    return ""


def repeated_stations(
    sites: Sites, layout: Layout, quality: Mapping[str, tuple[int, float]]
) -> tuple[list[Flag], list[Finding]]:
    """Soundings of one place, of which the best is used.

    `quality` gives each station's number of usable data and its median relative error.
    """
    groups, findings = _same_place(layout)
    groups, namesakes = _with_namesakes(sites, layout, groups)
    flags = []
    for group in groups:
        ranked = sorted(group, key=lambda site: (-quality[site.name][0], quality[site.name][1]))
        used, verdicts = [ranked[0]], []
        for site in ranked[1:]:
            if not site.components:
                continue
            if not (better := next((other for other in used if _covers(other, site)), None)):
                used.append(site)
                verdicts.append(
                    f"{_label(site)} is used too, as it adds other periods or components"
                )
                continue
            why = _why_better(quality[better.name], quality[site.name])
            reason = f"The station repeats {better.name}, which {why}"
            flags += flag_station(site, "repeated_station", reason, True)
            verdicts.append(f"{_label(site)} is not, because {better.name} {why}")
        if verdicts:
            dropped = len(used) <= len(verdicts)
            findings.append(
                Finding(
                    "warning" if dropped else "info",
                    "repeated_station",
                    ranked[0].name,
                    f"One station was sounded {'twice' if len(group) == 2 else f'{len(group)} times'}. "
                    f"{_label(ranked[0])} is used; {'; '.join(verdicts)}.",
                    "To use another, restore it and reject this one in the edits."
                    if dropped
                    else "Nothing, unless they disagree where they overlap.",
                )
            )
    return flags, findings + namesakes


def _label(site: Site) -> str:
    return f"{site.name} ({site.file})" if site.file else site.name


def _why_better(best: tuple[int, float], other: tuple[int, float]) -> str:
    if best[0] > other[0]:
        return f"has more usable data ({best[0]} against {other[0]})"
    if best[1] < 0.99 * other[1]:
        return "has as many usable data and smaller errors"
    return "is as good and comes first"


def _covers(better: Site, site: Site) -> bool:
    """Whether `site` adds little: an AMT and a long-period sounding of one place both stay."""
    (low, high), (start, end) = (np.log10(s.period[[*s.band]]) for s in (better, site))
    added = max(low - start, 0) + max(end - high, 0)
    return added <= (end - start) / 2 and set(site.components) <= set(better.components)


def _reach(spacing: float) -> float:
    """How near, in m, two soundings must be to count as one station."""
    return min(_SAME_PLACE * spacing, max(_REOCCUPIED, spacing / 100)) if spacing else 3.0


def _same_place(layout: Layout) -> tuple[list[list[Site]], list[Finding]]:
    """Groups at one place, and a finding for those whose positions cannot be believed."""
    clusters = [c for c in layout.clusters(_reach(layout.spacing)) if len(c) > 1]
    if not clusters:
        return [], []
    seconds = _positions(layout.sites) * 3600
    # Whole seconds can merge neighbours on a close-spaced line.
    coarse = bool(np.abs(seconds - seconds.round()).max() < 0.01) and (
        layout.tree[:, 2].mean() < 3 * _ARC_SECOND
    )
    groups, doubtful = [], []
    for cluster in clusters:
        group = [layout.sites[index] for index in cluster]
        names = len({site.stated_name or site.name for site in group})
        copied = names > _MOST_REPEATS or (names > 2 and len(group) == len(layout.sites))
        if names > 1 and (coarse or copied):
            doubtful += [site.name for site in group]
        else:
            groups.append(group)
    if not doubtful:
        return groups, []
    cause = "rounded to whole seconds (30 m)" if coarse else "probably copied from file to file"
    message = (
        f"{words.listing(doubtful)} share positions that are {cause}, so they are kept as distinct "
        "stations."
    )
    remedy = "Write exact positions in the files, or reject any that is a true repeat."
    return groups, [Finding("warning", "shared_position", "survey", message, remedy)]


def _with_namesakes(
    sites: Sites, layout: Layout, groups: list[list[Site]]
) -> tuple[list[list[Site]], list[Finding]]:
    """`groups`, joined by soundings of one name unless they are plainly different stations."""
    from scipy.cluster.hierarchy import DisjointSet

    joined = DisjointSet(sites.names)
    for group in groups:
        for site in group[1:]:
            joined.merge(group[0].name, site.name)
    by_name: dict[str, list[Site]] = {}
    for site in sites:
        by_name.setdefault(site.stated_name or site.name, []).append(site)
    row = {site.name: index for index, site in enumerate(layout.sites)}
    distinct = []
    for name, group in by_name.items():
        # A name that many files carry is the project's, not a station's.
        for a, b in combinations(group if len(group) <= _MOST_REPEATS else [], 2):
            if a.name in row and b.name in row:
                same = layout.apart[row[a.name], row[b.name]] <= max(
                    layout.spacing / 2, _REOCCUPIED
                )
            else:
                same = len(group) == 2 or len(by_name) > 1
            if same:
                joined.merge(a.name, b.name)
        if not all(joined.connected(group[0].name, site.name) for site in group):
            distinct.append(name)
    subsets = {joined[name]: joined.subset(name) for name in sites.names}.values()
    groups = [[site for site in sites if site.name in names] for names in subsets if len(names) > 1]
    if not distinct:
        return groups, []
    message = (
        f"Soundings that are not known to be at one place share {words.count(len(distinct), 'name')}: "
        f"{words.listing(distinct)}. All are kept."
    )
    remedy = "Give each station its own DATAID, or reject those that are repeats."
    return groups, [Finding("warning", "shared_name", "survey", message, remedy)]

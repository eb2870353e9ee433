"""Stations that were sounded more than once, and which sounding to use."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.mt.qc.flags import Flag, flag_station
from geonb.mt.qc.layout import SAME_PLACE, Layout, positions
from geonb.mt.sites import Site, Sites

_ARC_SECOND = 31.0  # m
_REOCCUPIED = 25.0  # m, about how well a crew finds a site again
_MOST_REPEATS = 3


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
                    f"One station has {len(group)} soundings. "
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
    return min(SAME_PLACE * spacing, max(_REOCCUPIED, spacing / 100)) if spacing else 3.0


def _same_place(layout: Layout) -> tuple[list[list[Site]], list[Finding]]:
    """Groups at one place, and a finding for those whose positions cannot be believed."""
    clusters = [c for c in layout.clusters(_reach(layout.spacing)) if len(c) > 1]
    if not clusters:
        return [], []
    seconds = positions(layout.sites) * 3600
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
        f"Soundings called {words.listing(distinct)} share a name, but are not known to share a "
        "place, so all are kept."
    )
    remedy = "Give each station its own DATAID, or reject those that are repeats."
    return groups, [Finding("warning", "shared_name", "survey", message, remedy)]

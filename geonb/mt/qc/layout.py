"""Where the stations stand, and which of them are misplaced."""

from dataclasses import dataclass

import numpy as np

from geonb.display import words
from geonb.earth.findings import Finding
from geonb.earth.line import locate_line
from geonb.mt.qc.flags import Flag, flag_station
from geonb.mt.sites import Floats, Site, Sites

_EARTH_RADIUS = 6_371_000.0  # m
SAME_PLACE = 0.15  # of the station spacing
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
        distinct = gaps[gaps > SAME_PLACE * usual]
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
    pairs = pdist(_cartesian(positions(located)))
    return Layout(located, squareform(pairs), linkage(pairs, method="single"))


def positions(sites: list[Site]) -> Floats:
    return np.array([(site.latitude, site.longitude) for site in sites], dtype=float)


def _cartesian(degrees: Floats) -> Floats:
    """Points on a sphere, in m. Chords know no antimeridian, and are near enough to arcs."""
    phi, lam = np.radians(degrees).T
    axes = [np.cos(phi) * np.cos(lam), np.cos(phi) * np.sin(lam), np.sin(phi)]
    points: Floats = _EARTH_RADIUS * np.column_stack(axes)
    return points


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
            reason = f"lies {words.length(gap)} from a survey {words.length(extent)} across{slip}"
            reasons[index] = reason, bool(slip) or gap > max(5 * extent, 5_000)
    line = locate_line(*positions(layout.sites).T)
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
    north, east = positions([site])[0]
    slips = {
        "the sign of its latitude reversed": (-north, east),
        "the sign of its longitude reversed": (north, -east),
        "both signs reversed": (-north, -east),
        "latitude and longitude swapped": (east, north),
    }
    points = _cartesian(positions(others))
    for slip, position in slips.items():
        if np.linalg.norm(points - _cartesian(np.array([position])), axis=1).min() < reach:
            return f", and would lie in it with {slip}"
    return ""

"""The quality report. Its table of stations, counts and rejections all come from its flags."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd

from geonb.display import words
from geonb.earth.edits import Edit, Edits
from geonb.earth.findings import Finding
from geonb.mt.curves import curves
from geonb.mt.qc.flags import CODES, SKIPPED, WHOLE_STATION, Flag
from geonb.mt.qc.sounding import stray_tippers
from geonb.mt.sites import Site, Sites

_STRAY = "A lone tipper far from every other period, so its frequency is probably a filler"
_WHY_REJECTED = {
    "skipped_in_file": SKIPPED,
    "near_field": "Near field, or the transition to it: the source is too near for a plane wave",
    "large_error": "The error leaves phase and resistivity barely determined",
    "out_of_quadrant": "The phase is outside its quadrant by more than twice its error",
    "outlier": "Far from the smooth trend of its neighbours",
    "phase_slope": "Phase disagrees grossly with the slope of apparent resistivity",
}


@dataclass(frozen=True, eq=False, repr=False)
class QualityReport:
    """A datum is Zxy or Zyx at one period; a tensor is a period with at least one of them."""

    flags: pd.DataFrame  # one row per flagged datum and reason
    stations: pd.DataFrame  # one row per station
    findings: tuple[Finding, ...]  # without those of reading
    edits: Edits  # proposed: corrections first, then rejections
    counts: dict[str, int]

    def __repr__(self) -> str:
        stations = words.count(self.counts["stations"], "station")
        data = "{flagged:,} of {data:,} data flagged, {rejected:,} to reject".format(**self.counts)
        return f"<QualityReport: {stations}, {data}>"


def stations_table(sites: Sites, flags: Iterable[Flag]) -> pd.DataFrame:
    """Counts of data by station. `kept` is what is neither missing nor rejected."""
    by_station = defaultdict(list)
    for flag in flags:
        by_station[flag.station].append(flag)
    return pd.DataFrame([_station_row(site, by_station[site.name]) for site in sites])


def _station_row(site: Site, flags: list[Flag]) -> dict[str, object]:
    found = curves(site)
    by_code = Counter(flag.code for flag in flags)
    present = sum(curve.period.size for curve in found)
    rejected = len({(flag.period, flag.component) for flag in flags if flag.rejected})
    errors = np.array([error for curve in found for error in curve.error if error >= 0])
    share = (present - rejected) / present if present else 0.0
    whole = next((f.code for f in flags if f.rejected and f.code in WHOLE_STATION), "")
    doubted = {
        (flag.period, flag.component)
        for flag in flags
        if flag.rejected or flag.code in ("phase_slope", "out_of_quadrant")
    }
    return {
        "station": site.name,
        "verdict": whole.removesuffix("_station") or _verdict(present, rejected, len(doubted)),
        "data": present + by_code["missing"],
        "flagged": len({(flag.period, flag.component) for flag in flags}),
        "rejected": rejected,
        "kept": present - rejected,
        "share_kept": share,
        "median_error": float(np.median(errors)) if errors.size else np.nan,
        "tensors": len({period for curve in found for period in curve.period.tolist()}),
        "tensors_out_of_quadrant": len({f.period for f in flags if f.code == "out_of_quadrant"}),
        **{code: by_code[code] for code in CODES},
    }


def _verdict(present: int, rejected: int, doubted: int) -> str:
    if present - rejected < min(3, max(present, 1)):
        return "unusable"
    if rejected > 0.4 * present:
        return "poor"
    return "fair" if doubted > 0.15 * present else "good"


def survey_counts(stations: pd.DataFrame) -> dict[str, int]:
    totals = stations.drop(columns=["station", "verdict", "share_kept", "median_error"]).sum()
    return {
        "stations": len(stations),
        "stations_kept": int((stations.kept > 0).sum()),
        **{str(name): int(total) for name, total in totals.items()},
    }


def rejections(sites: Sites, flags: Iterable[Flag]) -> list[Edit]:
    """Rows that reject exactly the data flagged as rejected, in as few ranges as reasons allow."""
    by_station = defaultdict(list)
    for flag in flags:
        if flag.rejected:
            by_station[flag.station].append(flag)
    return [row for site in sites for row in _station_rejections(site, by_station[site.name])]


def _station_rejections(site: Site, flags: list[Flag]) -> list[Edit]:
    # A station rejected whole keeps its own rows too, so deleting that one row leaves it cleaned.
    whole = {flag.code: flag.reason for flag in flags if flag.code in WHOLE_STATION}
    rows = [
        Edit("reject", site.name, reason=why, origin=f"qc:{code}") for code, why in whole.items()
    ]
    for curve in curves(site):
        covered: set[float] = set()
        ranges = []
        for code, why in _WHY_REJECTED.items():
            hit = {f.period for f in flags if f.code == code and f.component == curve.component}
            ranges += [
                Edit("reject", site.name, curve.component, *ends_of(run), None, why, f"qc:{code}")
                for run in runs_of(curve.period.tolist(), hit)
                if not covered.issuperset(run)
            ]
            # Modelling the transmitter lifts the near field's rows, and must leave the others.
            covered |= hit if code != "near_field" else set()
        rows += sorted(ranges, key=lambda row: row.low or 0)
    # QC does not judge the other elements, but it passes the file's own marks on.
    others = {"xx": ("xx",), "yy": ("yy",), "tipper": ("zx", "zy") * (site.tipper is not None)}
    for name, columns in others.items():
        rows += [
            Edit("reject", site.name, name, *ends_of(run), None, SKIPPED, "qc:skipped_in_file")
            for run in runs_of(
                site.period.tolist(), set(site.period[site.skips(*columns)].tolist())
            )
        ]
    return rows + [
        Edit("reject", site.name, "tipper", *ends_of([period]), None, _STRAY, "qc:outlier")
        for period in stray_tippers(site).tolist()
    ]


def runs_of(periods: list[float], hit: set[float]) -> list[list[float]]:
    """The unbroken runs of `periods` that are in `hit`."""
    return [list(run) for inside, run in groupby(periods, key=hit.__contains__) if inside]


def ends_of(run: list[float]) -> tuple[float, float]:
    """A run as the range of an edit."""
    return float(f"{run[0]:.6g}"), float(f"{run[-1]:.6g}")

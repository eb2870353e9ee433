"""Running every check on a survey."""

from collections.abc import Iterator

import numpy as np

from geonb.earth.edits import Edit, Edits
from geonb.errors import SettingsError
from geonb.mt.editing import edit_site
from geonb.mt.qc.conventions import corrections
from geonb.mt.qc.flags import CODES, Flag, flag_station, flags_table
from geonb.mt.qc.layout import misplaced_stations, survey_layout
from geonb.mt.qc.near_field import near_field_onsets
from geonb.mt.qc.repeats import repeated_stations
from geonb.mt.qc.report import QualityReport, rejections, stations_table, survey_counts
from geonb.mt.qc.sounding import Thresholds, check_sounding
from geonb.mt.qc.summary import correction_findings, flag_findings, station_findings
from geonb.mt.sites import Site, Sites


def check_survey(
    sites: Sites,
    *,
    max_relative_error: float = 0.5,
    min_outlier: float = 0.15,
    max_phase_misfit: float = 15.0,
) -> QualityReport:
    """Flag doubtful off-diagonal impedances, and propose edits. Nothing is changed.

    Parameters
    ----------
    max_relative_error : standard error, as a share of |Z|, above which a datum is rejected
    min_outlier : least jump from the neighbours' trend, as a share of |Z|, that is an outlier
    max_phase_misfit : degrees by which a band may miss every layered earth and still be kept
    """
    limits = Thresholds(max_relative_error, min_outlier, max_phase_misfit)
    for name, value in vars(limits).items():
        if not value > 0:
            raise SettingsError(f"{name} is {value}", "Give a number above zero")
    fixes = corrections(sites)
    flags: list[Flag] = []
    scatter = {}
    corrected = Sites(tuple(edit_site(site, fixes[site.name]) for site in sites))
    onsets = near_field_onsets(corrected)
    for site in corrected:
        found, scatter[site.name] = check_sounding(site, limits, onsets[site.name])
        flags += [*found, *_corrected(site, fixes[site.name])]

    layout = survey_layout(sites)
    misplaced, misplaced_findings = misplaced_stations(layout)
    alone = stations_table(sites, flags + misplaced).fillna({"median_error": np.inf})
    quality = dict(
        zip(alone.station, zip(alone.kept, alone.median_error, strict=True), strict=True)
    )
    repeated, repeated_findings = repeated_stations(sites, layout, quality)
    place, rank = ({key: i for i, key in enumerate(keys)} for keys in (sites.names, CODES))
    flags += misplaced + repeated
    flags.sort(key=lambda flag: (place[flag.station], flag.period, flag.component, rank[flag.code]))

    table, stations = flags_table(flags), stations_table(sites, flags)
    proposed = [row for rows in fixes.values() for row in rows]
    findings = (
        *correction_findings(proposed),
        *misplaced_findings,
        *repeated_findings,
        *flag_findings(table, stations),
        *station_findings(corrected, stations, scatter),
    )
    edits = Edits((*proposed, *rejections(sites, flags)))
    return QualityReport(table, stations, findings, edits, survey_counts(stations))


def _corrected(site: Site, fixes: list[Edit]) -> Iterator[Flag]:
    """Flags on the data that the corrections change."""
    for row in fixes:
        for flag in flag_station(site, row.origin.removeprefix("qc:"), row.reason, False):
            if row.component in ("", f"e{flag.component[0]}"):
                yield flag

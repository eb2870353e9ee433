"""The parts of a report agree, on made surveys and on real ones."""

from dataclasses import replace

import numpy as np
import pytest

from geonb.earth.edits import read_edits
from geonb.mt.editing import apply_edits
from geonb.mt.qc import check_survey
from geonb.mt.reading import read_sites
from geonb.mt.sites import Sites

PROFILES = ["willy_L18PLT", "pb_line", "kap03", "tongkeng_csamt", "dafang_stratagem"]


def present(sites):
    return {
        (site.name, period, name)
        for site in sites
        for name, (i, j) in {"xy": (0, 1), "yx": (1, 0)}.items()
        for period in site.period[np.isfinite(site.z[:, i, j])]
    }


def assert_consistent(sites):
    report = check_survey(sites)
    flags, counts = report.flags, report.counts
    data = ["station", "period", "component"]
    report.edits.save("edits.csv")
    kept = present(apply_edits(sites, read_edits("edits.csv")))
    assert present(sites) - kept == set(flags[flags.rejected][data].itertuples(index=False))
    assert counts["kept"] == len(kept) == counts["data"] - counts["missing"] - counts["rejected"]
    assert counts["flagged"] == len(flags[data].drop_duplicates()) == report.stations.flagged.sum()
    assert all(counts[code] == count for code, count in flags.code.value_counts().items())
    assert all(row.reason and row.from_qc for row in report.edits)
    assert all(finding.remedy for finding in report.findings) and len(report.findings) <= 14
    return report


def test_a_survey_full_of_faults(make_line, make_site):
    random = np.random.default_rng(1)
    sites = []
    for site in make_line(30).merge(make_site("twin")):
        factors = random.choice([1, 3, 1j, np.nan], p=[0.85, 0.05, 0.05, 0.05], size=site.z.shape)
        sites.append(replace(site, z=site.z * factors))
    report = assert_consistent(Sites(tuple(sites)))
    assert min(report.counts[code] for code in ("missing", "outlier", "out_of_quadrant")) > 40


def test_a_clean_survey(make_line):
    report = assert_consistent(make_line())
    assert report.flags.empty and set(report.stations.verdict) == {"good"}
    assert repr(report) == "<QualityReport: 6 stations, 0 of 312 data flagged, 0 to reject>"


@pytest.mark.parametrize("name", PROFILES)
def test_real_profiles(field_data, name):
    report = assert_consistent(read_sites(field_data / "mt/profiles" / name))
    counts, stations = report.counts, report.stations.set_index("station")
    assert counts["wrong_units"] == counts["time_sign"] == counts["misplaced_station"] == 0
    assert (stations.verdict == "repeated").sum() == (3 if name == "willy_L18PLT" else 0)
    if name == "willy_L18PLT":
        assert (counts["tensors_out_of_quadrant"], counts["tensors"]) == (513, 1484)
        assert any(f.message.startswith("513 of 1,484 tensors") for f in report.findings)
    elif name == "tongkeng_csamt":
        assert (stations.near_field >= 8).all()
    else:
        assert counts["near_field"] == 0
    if name == "pb_line":
        assert (counts["tensors_out_of_quadrant"], counts["tensors"]) == (2, 645)
        assert counts["rejected"] < 0.02 * counts["data"] and stations.rejected["pb23"] == 0
        assert {finding.severity for finding in report.findings} == {"info"}


def test_no_real_natural_source_station_is_called_near_field(field_data):
    assert check_survey(read_sites(field_data / "mt/edi")).counts["near_field"] == 0

from dataclasses import replace

import numpy as np
import pytest

from geonb.mt.qc import check_survey
from geonb.mt.sites import Sites, gather


def outcome(sites):
    """The stations that are rejected whole, and the findings by code."""
    report = check_survey(sites)
    whole = [row.target for row in report.edits if row.action == "reject" and not row.component]
    return whole, {finding.code: finding for finding in report.findings}


def test_a_plain_line_has_no_findings(make_line):
    assert outcome(make_line()) == ([], {})


def test_the_poorer_sounding_of_a_place_is_rejected_and_the_finding_says_why(make_line, make_site):
    line = make_line()
    line["S2"].z[:5] = np.nan
    rejected, findings = outcome(line.merge(make_site("again", 404, 3)))
    assert rejected == ["S2"]
    message = findings["repeated_station"].message
    assert "again (again.edi) is used" in message and "(52 against 42)" in message
    assert outcome(line.merge(make_site("noisier", 600, error=0.1)))[0] == ["noisier"]


def test_every_station_repeated(make_line, make_site):
    twins = [make_site(f"T{i}", 200 * i + 2, error=0.05) for i in range(6)]
    assert outcome(make_line().merge(*twins))[0] == [twin.name for twin in twins]


@pytest.mark.parametrize(("spacing", "apart"), [(10, 10), (2000, 60), (200, 60)])
def test_close_neighbours_are_not_repeats(make_line, make_site, spacing, apart):
    assert outcome(make_line(spacing=spacing).merge(make_site("near", -apart))) == ([], {})


def test_soundings_of_different_bands_are_both_used(make_line, make_site):
    rejected, findings = outcome(make_line().merge(make_site("long", period=np.logspace(1, 4, 12))))
    assert (rejected, findings["repeated_station"].severity) == ([], "info")


def test_one_name_is_a_repeat_unless_the_places_differ(make_line, make_site):
    nowhere = {"latitude": None, "longitude": None}
    assert outcome(make_line().merge(make_site("S1", 260)))[0] == ["S1_2"]
    assert outcome(make_line(**nowhere).merge(make_site("S1", **nowhere)))[0] == ["S1_2"]
    for sites in (make_line().merge(make_site("S1", 1200)), gather([make_site(**nowhere)] * 5)):
        rejected, findings = outcome(sites)
        assert not rejected and "shared_name" in findings


def test_rounded_or_copied_positions_are_not_repeats(make_line):
    rounded = [
        replace(s, latitude=40.0, longitude=round(s.longitude * 3600) / 3600)
        for s in make_line(10, 18)
    ]
    for sites in (Sites(tuple(rounded)), make_line(spacing=0)):
        rejected, findings = outcome(sites)
        assert not rejected and list(findings) == ["shared_position"]


@pytest.mark.parametrize(
    ("move", "hint"),
    [
        (lambda north, east: (-north, east), "sign of its latitude"),
        (lambda north, east: (east, north), "swapped"),
        (lambda north, east: (north + 1, east), "110 km"),
    ],
)
@pytest.mark.parametrize("count", [3, 8])
def test_gross_misplacement_is_rejected_and_explained(make_line, move, hint, count):
    first, *rest = make_line(count)
    latitude, longitude = move(first.latitude, first.longitude)
    sites = Sites((replace(first, latitude=latitude, longitude=longitude), *rest))
    rejected, findings = outcome(sites)
    assert rejected == ["S0"] and hint in findings["misplaced_station"].message


def test_a_station_off_the_line_is_flagged_but_kept(make_line, make_site):
    rejected, findings = outcome(make_line(20).merge(make_site("aside", 2000, 1200)))
    assert not rejected and "1.2 km off a line" in findings["misplaced_station"].message


def test_grids_parallel_lines_and_the_antimeridian_are_in_order(make_site):
    for rows, apart in ((4, 200), (2, 5000)):
        grid = [make_site(f"{i}-{j}", 200 * i, apart * j) for i in range(6) for j in range(rows)]
        assert outcome(Sites(tuple(grid))) == ([], {})
    across = [make_site(str(x), longitude=x) for x in (179.971, 179.991, -179.989, -179.969)]
    assert outcome(Sites(tuple(across))) == ([], {})


def test_stations_without_impedance_position_or_a_common_frame(make_line, make_site):
    odd = [
        make_site("tipper", -200, z=np.full((26, 2, 2), np.nan), tipper=np.ones((26, 2))),
        make_site("lost", latitude=None, longitude=None),
        make_site("turned", -400, rotation=np.full(26, 35.0)),
    ]
    _, findings = outcome(make_line().merge(*odd))
    assert {code: finding.where for code, finding in findings.items()} == {
        "no_impedance": "tipper",
        "no_position": "lost",
        "mixed_frames": "survey",
    }
    assert outcome(make_line().merge(replace(odd[2], rotation=np.full(26, 358.0)))) == ([], {})

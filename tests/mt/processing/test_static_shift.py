from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import geonb
from geonb.agents import DataQCAgent, StaticShiftAgent
from geonb.errors import GeonbError
from geonb.mt.editing import apply_edits
from geonb.mt.sites import Sites
from geonb.mt.static_shift import read_shift_factors

PLANTED = {"S0": (3.0, 0.5), "S1": (2.0, 1.0), "S4": (0.2, 4.0), "S7": (1.0, 0.3), "S9": (5.0, 5.0)}


def factors(result):
    return result["shifts"].pivot(index="station", columns="component", values="factor")


def correct(sites, **settings):
    return StaticShiftAgent().execute({"sites": sites, **settings})


@pytest.mark.parametrize("seed", range(3))
def test_planted_shifts_come_back_over_a_2d_earth(survey_2d, shifted, seed):
    clean = survey_2d(noise=0.02, seed=seed)
    result = correct(given := shifted(clean, PLANTED))
    assert result.status == "success"
    assert_allclose(factors(result), [PLANTED.get(name, (1, 1)) for name in clean.names], rtol=0.1)
    for truth, site, by_edits in zip(
        clean, result["sites"], apply_edits(given, result["edits"]), strict=True
    ):
        assert_allclose(site.rho, truth.rho, rtol=0.1)
        assert_allclose(site.phase, truth.phase)
        assert_allclose(site.z_error / abs(site.z), truth.z_error / abs(truth.z))
        assert_allclose(site.tipper, truth.tipper)
        assert_allclose(by_edits.z, site.z)


def test_the_hanning_filter_is_its_weighted_mean(make_line, shifted):
    result = correct(shifted(make_line(9), {"S4": (np.e, 1)}), shift_filter="hanning")
    weights = np.array([0.25, 0.75, 1, 0.75, 0.25]) / 3
    assert_allclose(np.log(factors(result)["xy"][2:7]), [0, 0, 1, 0, 0] - weights, atol=1e-3)


def test_a_common_shift_stays_until_one_factor_is_known(make_line, shifted):
    sites = shifted(make_line(), {f"S{i}": (2, 2) for i in range(6)} | {"S3": (8, 2)})
    blind = correct(sites)
    assert_allclose(factors(blind)["xy"], [1, 1, 1, 4, 1, 1])
    assert "common level of ρxy and ρyx stays unresolved" in blind.summary
    tied = correct(sites, shift_factors=[{"station": "S1", "component": "xy", "factor": 2}])
    assert_allclose(factors(tied), np.array([[2, 2, 2, 8, 2, 2], [1] * 6]).T)
    assert "common level of ρyx stays" in tied["unresolved_level"]


def test_given_factors_alone_from_a_spreadsheet(make_line):
    Path("tem.csv").write_bytes(b"\xef\xbb\xbfTEM ties\r\nStation;Factor\r\nS2;2,5\r\n")
    sites = make_line()
    result = correct(sites, shift_filter="none", shift_factors="tem.csv")
    assert_allclose(result["sites"]["S2"].rho, sites["S2"].rho / 2.5)
    assert_allclose(result["sites"]["S3"].z, sites["S3"].z)
    assert "others stays unresolved" in result.summary
    again = correct(sites, shift_filter="none", shift_factors=result["shifts"])
    assert_allclose(factors(again), factors(result))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("S1,xy,-0.3", r"f.csv:2: the factor of S1 is -0.3.*logarithm"),
        ("S1,te,2", "f.csv:2: te exists only in the frame of strike"),
        ("S1,zz,2", "'zz' is not a component"),
        ("S1,xy,2\nS1,,3", "f.csv:3: S1 has two factors"),
        ("", "no row gives a factor"),
    ],
)
def test_a_bad_table_is_refused_by_line(rows, message):
    Path("f.csv").write_text(f"station,component,factor\n{rows}\n")
    with pytest.raises(GeonbError, match=message):
        read_shift_factors("f.csv")


def test_what_cannot_be_done_is_said(make_line):
    sites = make_line()
    assert "lacks" in correct(sites, shift_factors=[{"station": "T9", "factor": 2}]).error
    assert "nothing to correct" in correct(sites, shift_filter="none").error
    assert "not a table" in correct(sites, qc_table="good").error
    pair = correct(sites[:2])
    assert pair.status == "needs_review" and "data are unchanged" in pair.summary


def test_other_geology_is_not_passed_off_as_a_shift(make_line, make_site):
    basin = make_site("S2", 400, earth=((10, 1000), (30,)))
    result = correct(make_line().drop("S2").merge(basin))
    assert result.status == "needs_review"
    assert "removed geology, at S2 (xy, yx)" in result.warnings[0]


def test_stations_that_qc_rules_out_have_no_say(make_line, shifted):
    sites = shifted(make_line(5), dict.fromkeys(["S0", "S1", "S2"], (9, 9)))
    table = pd.DataFrame({"station": sites.names, "verdict": ["unusable"] * 2 + ["good"] * 3})
    assert factors(correct(sites))["xy"]["S2"] == pytest.approx(1)
    result = correct(sites, qc_table=table)
    assert_allclose(factors(result)["xy"], [1, 1, 9, 1, 1])
    assert "Left uncorrected, being rejected" in result.warnings[0]


def test_edits_steer_the_filter_and_are_not_made_in_its_survey(make_line):
    line = make_line()
    sites = Sites((*line[:5], replace(line[5], z=line[5].z.conj())))
    proposed = DataQCAgent().execute({"sites": sites})["edits"]
    assert [row.action for row in proposed] == ["conjugate"]
    mine = [{"action": "scale", "station": "S1", "value": 2}]
    result = correct(sites, proposed_edits=proposed, edits=mine)
    assert_allclose(result["sites"]["S5"].z, sites["S5"].z)
    assert_allclose(result["sites"]["S1"].z, sites["S1"].z / 2)
    for site in apply_edits(sites, result["edits"]):
        assert_allclose(site.z, line[0].z)


def test_pegs_of_two_files_are_not_neighbours(make_site, shifted):
    unplaced = {"latitude": None, "longitude": None, "pegged": True}
    first, second = (
        Sites(tuple(make_site(str(50 * i), file=file, **unplaced) for i in range(4)))
        for file in ("a.avg", "b.avg")
    )
    both = first.merge(shifted(second, dict.fromkeys(second.names, (9, 9))))
    assert_allclose(factors(correct(both)), 1)


@pytest.mark.usefixtures("blank_figures")
def test_a_follow_up_takes_the_correction_once_and_keeps_the_exclusions(make_line):
    sites, known = make_line(), [{"station": "S2", "factor": 4}]
    options = {"shift_filter": "none", "shift_factors": known, "exclude_stations": "S0"}
    first = geonb.run("static_shift", sites, **options)
    for result in (
        geonb.run("export_edi", first),
        geonb.run("static_shift", first, shift_window=3),
    ):
        assert_allclose(result["sites"]["S2"].rho, sites["S2"].rho / 4)
        assert result.plan.settings["exclude_stations"] == ["S0"]

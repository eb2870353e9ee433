"""The ranking of anomalies, on surveys whose faults are known."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import geonb
from geonb.agents import AnomalyDetectionAgent
from geonb.agents.readings import reading_of
from geonb.earth.edits import Edit
from geonb.examples import mt_profile
from geonb.mt.anomalies.ranking import find_anomalies
from geonb.mt.editing import apply_edits
from geonb.mt.layered import layered_impedance
from geonb.mt.rotation import rotate_site
from geonb.mt.sites import MISSING, Sites
from geonb.mt.synthetic import invented_layout, with_noise
from geonb.workflow.store import load_value

PERIOD = np.logspace(-3, 2, 26)
ODD = "SYN05"


def basin(place):
    return [100, 15, 500], [80, 300 + 50 * place]


def survey(stations=10, earth=basin, periods=lambda place: PERIOD, split=1.0):
    stream, sites = random.Random(1), []
    for place in range(stations):
        period = periods(place)
        site = invented_layout(500.0 * np.arange(stations), period).sites[place]
        z = layered_impedance(period, *map(np.array, earth(place)))[:, None, None]
        sites.append(with_noise(replace(site, z=z * [[0, 1], [-split, 0]]), 0.02, stream))
    return Sites(tuple(sites))


def spoiled(sites, factor, name=ODD):
    """With the x dipole's row of one station multiplied."""
    z = sites[name].z.copy()
    z[:, 0] *= np.reshape(factor, (-1, 1))
    return Sites(tuple(replace(s, z=z) if s.name == name else s for s in sites))


def unusual(found):
    rows = found.stations[found.stations["score"] >= 5]
    return dict(zip(rows["station"], rows["kind"], strict=True))


def is_clean(found):
    return not unusual(found) and set(found.data["kind"]) == {"ordinary"} and not len(found.edits)


@pytest.mark.parametrize("stations", [1, 2, 3, 5, 12])
def test_a_clean_survey_is_ranked_and_not_flagged(stations):
    found = find_anomalies(survey(stations))
    assert is_clean(found) and list(found.stations["rank"]) == list(range(1, stations + 1))
    assert found.stations["space_score"].notna().all() == (stations >= 3)
    assert found.stations["pattern_score"].notna().all() == (stations >= 8)


def test_a_contact_is_not_an_anomaly():
    assert is_clean(
        find_anomalies(survey(earth=lambda i: basin(i) if i < 5 else ([900, 50], [3e3])))
    )


@pytest.mark.parametrize(("stations", "factor"), [(5, 0.3), (10, 2.0)])
def test_a_static_shift_is_named_and_its_edit_undoes_it(stations, factor):
    clean = survey(stations)
    shifted = spoiled(clean, factor**0.5)
    found = find_anomalies(shifted)
    assert unusual(found) == {ODD: "static shift"} and set(found.data["kind"]) == {"ordinary"}
    assert_allclose(apply_edits(shifted, found.edits)[ODD].rho, clean[ODD].rho, rtol=0.07)


@pytest.mark.parametrize("stations", [1, 10])
def test_a_spike_is_placed_and_sized(stations):
    name = survey(stations).names[stations // 2]
    found = find_anomalies(spoiled(survey(stations), np.where(np.arange(26) == 9, 2**0.5, 1), name))
    (row,) = found.data[found.data["kind"] != "ordinary"].itertuples()
    assert (row.rank, row.station, row.component, row.kind) == (1, name, "xy", "spike")
    assert row.period == pytest.approx(PERIOD[9])
    assert int(row.reason.split("+")[1].split("%")[0]) == pytest.approx(100, abs=20)
    assert [(e.action, e.low) for e in found.edits] == [("reject", pytest.approx(PERIOD[9]))]


def test_a_band_of_wrong_phases_is_a_bad_curve_and_no_shift():
    band = (PERIOD > 0.05) & (PERIOD < 1)
    found = find_anomalies(spoiled(survey(), np.exp(0.4j * band)))
    assert unusual(found) == {ODD: "bad curve"}
    assert {edit.action for edit in found.edits} == {"reject"}
    flagged = found.data[found.data["kind"] == "inconsistent"]["period"]
    assert flagged.between(0.03, 1.6).all() and len(flagged) >= 4


def test_a_misfit_that_the_neighbours_share_is_not_unusual():
    sites, turn = survey(), np.exp(0.4j * ((PERIOD > 0.05) & (PERIOD < 1)))
    for name in sites.names[:4]:
        sites = spoiled(sites, turn, name)
    assert "inconsistent" not in set(find_anomalies(sites).data["kind"])


def test_other_ground_may_be_geology_and_gets_no_edit():
    found = find_anomalies(
        survey(earth=lambda i: ([100, 15, 3], [80, 500]) if i == 4 else basin(i))
    )
    assert unusual(found) == {ODD: "different curve"} and not len(found.edits)
    assert "may be geology" in found.stations["reason"][0]


def test_scatter_that_the_errors_hide_is_a_bad_curve():
    noise = np.random.default_rng(0).normal(size=(26, 2)) @ [0.15, 0.15j]
    found = find_anomalies(spoiled(survey(), np.exp(noise)))
    assert unusual(found) == {ODD: "bad curve"} and "scatters by" in found.stations["reason"][0]


def test_grids_bands_and_gaps_may_differ_from_station_to_station():
    grids = [
        PERIOD,
        np.logspace(-2.9, 0, 24),
        np.logspace(-1.5, 3, 15),
        np.delete(PERIOD, range(8, 14)),
    ]
    sites = survey(13, periods=lambda place: grids[place % 4])
    assert is_clean(find_anomalies(sites))
    assert unusual(find_anomalies(spoiled(sites, 0.5, "SYN07"))) == {"SYN07": "static shift"}


def test_neither_a_stations_frame_nor_the_order_of_files_is_unusual():
    sites = survey(split=2.0)
    turned = Sites(tuple(rotate_site(s, 70) if s.name == ODD else s for s in sites))
    assert is_clean(find_anomalies(turned))
    mislabelled = Sites(tuple(replace(s, rotation=None) for s in turned))
    assert list(unusual(find_anomalies(mislabelled))) == [ODD]
    scores = [find_anomalies(s).stations["score"] for s in (sites, sites[::-1])]
    assert_allclose(*scores, atol=0.3)


def test_a_convention_is_unusual_only_where_it_is_rare():
    sites = survey(5)
    one = Sites(tuple(replace(s, z=s.z.conj()) if s.name == ODD else s for s in sites))
    assert unusual(find_anomalies(one)) == {ODD: "convention"}
    assert is_clean(find_anomalies(Sites(tuple(replace(s, z=s.z.conj()) for s in sites))))


def test_what_cannot_be_judged_is_said():
    sites = survey(4)
    empty = replace(sites[0], z=np.full((26, 2, 2), MISSING))
    result = AnomalyDetectionAgent().execute({"sites": Sites((empty, *sites[1:]))})
    assert result.status == "needs_review" and "Not judged" in result.warnings[0]
    assert result["station_ranking"].iloc[-1][["station", "kind"]].tolist() == [
        "SYN01",
        "not judged",
    ]
    unplaced = replace(sites[0], latitude=None, longitude=None)
    result = AnomalyDetectionAgent().execute({"sites": Sites((unplaced, *sites[1:]))})
    assert "No static shift could show at SYN01, for" in result.summary
    short = AnomalyDetectionAgent().execute({"sites": survey(1, periods=lambda _: PERIOD[:4])})
    assert "No station can be judged" in short.error


def test_the_workflow_proposes_rows_that_count_only_when_given(blank_figures):
    shifted = spoiled(survey(6), 2.0)
    result = geonb.run("anomalies", shifted, exclude_steps=["report"])
    assert (result.status, result.pending) == ("needs_review", None)
    assert "1 stands out: SYN05 (static shift)" in result.summary
    assert_allclose(result["sites"][ODD].z, shifted[ODD].z)
    assert "edits" not in geonb.invert(result, dim=1, dry_run=True).plan.settings
    table = result.run_dir / "edits.csv"
    again = geonb.run("anomalies", shifted, edits=table, exclude_steps=["report"])
    assert again["n_unusual_stations"] == 0 and "none is unusual" in again.summary
    assert again["step_results"]["anomalies"].status == "success"


def test_its_edits_keep_qcs_and_yield_to_a_persons_restore():
    own = [Edit("restore", "SYN05")]
    result = AnomalyDetectionAgent().execute({"path": mt_profile(), "edits": own})
    kinds = result["station_ranking"].set_index("station")["kind"]
    assert (kinds["SYN10"], kinds["SYN05"]) == ("convention", "bad curve")
    assert "qc:time_sign" in {row.origin for row in result["edits"]}
    assert np.isfinite(apply_edits(geonb.read("synthetic_line"), result["edits"])["SYN05"].z).all()


@pytest.mark.parametrize(
    ("words", "workflow", "settings"),
    [
        ("which stations look unusual in a/b", "anomalies", {}),
        ("does any site stand out in a/b?", "anomalies", {}),
        ("QC a/b and find anomalous stations", "anomalies", {}),
        ("anomaly detection for a/b, threshold 4", "anomalies", {"anomaly_threshold": 4}),
        ("invert a/b in 2D to find anomalies", "invert_2d", {}),
        ("find the conductive anomaly in a/b", None, {}),
        ("which stations are noisy in a/b", "qc", {}),
    ],
)
def test_requests(words, workflow, settings):
    reading = reading_of(words, None, {})
    assert (reading.workflow, reading.settings) == (workflow, settings)


def test_a_real_lines_band_steps_rank_first(field_data):
    found = find_anomalies(geonb.read(field_data / "mt/profiles/pb_line"))
    assert unusual(found) == {"pb27": "bad curve", "pb37": "bad curve"}


def test_the_first_releases_chart_still_draws():
    chart = load_value(Path(__file__).parents[1] / "frozen/v1/anomalies/values.json")["anomalies"]
    assert [ax.get_title("left") for ax in chart.draw().axes[:3]] == ["Stations", "Zxy", "Zyx"]

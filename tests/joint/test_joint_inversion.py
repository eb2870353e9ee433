"""MT with a TEM or DC sounding. The planted earths have five layers, which no inversion has."""

import json
import runpy
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from numpy.testing import assert_allclose

import geonb
from geonb.agents import JointInversionAgent
from geonb.agents.readings import reading_of
from geonb.cli import main
from geonb.examples import mt_with_tem, mt_with_tem_truth
from geonb.examples.mt import layers_at, stations_along
from geonb.mt.layered import layered_impedance
from geonb.soundings.dc import DcResponse, Spreads

pytestmark = pytest.mark.usefixtures("blank_figures")
AB2, TRUTH = np.geomspace(3, 1000, 16), mt_with_tem_truth().set_index(["station", "component"])
QUICK = {"exclude_steps": ["qc", "report"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return mt_with_tem(tmp_path_factory.mktemp("joint") / "site")


@pytest.fixture(scope="module")
def sites(folder):
    return geonb.read(folder)


def ves(station="SYN02", **columns):
    rhoa = DcResponse(Spreads(AB2, AB2 / 8), *layers_at(stations_along(4)[station])).resistivity
    return pd.DataFrame({"name": station, "AB/2": AB2, "MN/2": AB2 / 8, "rhoa": rhoa} | columns)


def invert(sites, dc, **settings):
    return JointInversionAgent().execute({"sites": sites, "dc": dc} | settings)


def told(result):
    return " ".join(map(str, [result.error, result.error_fix_hint, *result.warnings]))


def assert_recovered(shifts, rtol):
    found = shifts.set_index(["station", "component"])["factor"]
    assert len(found)
    assert_allclose(found, TRUTH["factor"][found.index], rtol=rtol)


@pytest.mark.peer
def test_planted_shifts_are_recovered_within_5_per_cent_in_the_median_of_20_seeds():
    study = runpy.run_path(Path(__file__).parents[2] / "benchmarks/joint_shift.py")
    survey = study["planted"](20)
    for method in ("tem", "dc"):
        stations, _ = study["recovered"](survey, method, 1e-3)
        assert stations["determined"].sum() == 20
        assert np.expm1(stations["off"]).abs().median() <= 0.05, method


@pytest.mark.parametrize(
    ("rho", "thickness", "errors"),
    [([1000, 10, 1000, 25], [100, 10, 1000], 2), ([300, 10, 400, 30], [70, 120, 170], 4)],
)
def test_the_error_of_a_dc_shift_allows_for_hidden_layers(sites, rho, thickness, errors):
    """Exact data and no shift. The second earth is of the worst kind that the manual admits."""
    site, earth = sites["SYN02"], (np.array(rho, float), np.array(thickness, float))
    z = layered_impedance(site.period, *earth)[:, None, None] * [[0, 1], [-1, 0]]
    rhoa = DcResponse(Spreads(AB2, AB2 / 8), *earth).resistivity
    exact = replace(site, z=z, z_error=0.01 * np.abs(z[:, :1, 1:]) * np.ones((2, 2)))
    (found,) = invert(exact, ves(rhoa=rhoa))["stations"].itertuples()
    assert -errors * found.factor_error < np.log(found.factor) < -0.1


def test_plain_columns_are_a_table_and_what_was_assumed_is_told(sites):
    result = invert(sites["SYN02"], {"ab_half": AB2, "rho_app": ves()["rhoa"].to_numpy()})
    assert_recovered(result["shifts"], 0.1)
    assert "Schlumberger's with a short MN" in told(result)
    assert "one DataFrame" in invert(sites, {"SYN02": ves()}).error


@pytest.mark.slow
def test_a_folder_with_tem_runs_from_words_to_a_report(folder):
    shutil.copytree(folder, "site")
    waiting = geonb.ask("joint inversion of stations SYN01 and SYN04 in ./site")
    card = dict(waiting.pending.proposal.facts)
    assert "SYN04 with TEM T4, by position" in card["Pairs"] and "100 × 100 m" in card["TEM data"]
    result = geonb.open_run(waiting.pending.approve().run_dir)
    assert result.status == "success" and max(result["rms_mt"], result["rms_tem"]) <= 1
    assert_recovered(result["shifts"], 0.05)
    assert set(result["rejected"]["reason"]) <= {"lost in noise", "zero or reversed in sign"}
    assert "by empymod" in result["report"].html
    assert all(result.figures[name].draw().axes for name in ("fit", "shifts", "section"))


def test_dc_finds_each_dipoles_shift_and_says_that_it_has_its_own(sites):
    result = invert(sites, pd.concat([ves("SYN02"), ves("SYN04")]))
    assert result.status == "success" and list(result["pairs"]["paired_by"]) == ["name"] * 2
    assert_recovered(result["shifts"], 0.1)
    # The sediments of 18 Ω·m lie from 80 to 890 m. Left shifted, they would have 38 Ω·m.
    assert result["model"].sample(0, 300) == pytest.approx(18, rel=0.2)
    for method, rows in result["fit"].groupby("method"):
        residual = (rows["observed"] - rows["predicted"]) / rows["error"]
        assert result[f"rms_{method}"] == pytest.approx(np.sqrt(np.mean(residual**2)))
    assert "galvanic shift of its own" in told(result)
    assert "no sounding for SYN01 and SYN03" in told(result)


def test_a_dc_soundings_own_shift_passes_into_the_factor_unseen(sites):
    true, shifted = (invert(sites, ves(rhoa=ves()["rhoa"] * gain)) for gain in (1, 1.3))
    assert shifted["stations"]["fitted"].all()
    assert shifted["stations"]["factor"][0] < 0.85 * true["stations"]["factor"][0]


@pytest.mark.parametrize(
    ("sounding", "settings", "words"),
    [
        (ves(), {"ab2_range": (None, 20), "period_range": (1, None)}, "MT begins only at"),
        (ves(), {"max_iterations": 1}, "iteration limit"),
        (ves(rhoa=np.tile([50, 90], 8)), {}, "DC SYN02 reaches RMS"),
    ],
)
def test_a_shift_that_the_data_do_not_give_is_withheld(sites, sounding, settings, words):
    result = invert(sites, sounding, **settings)
    assert result.status == "needs_review" and result["shifts"].empty and words in told(result)
    assert result.key_numbers[0].value == "not determined"


def test_soundings_are_paired_by_order_then_by_name_then_by_position(sites):
    def beside(station, name, degrees):
        site = sites[station]
        return ves(name=name, latitude=site.latitude + degrees, longitude=site.longitude)

    soundings = [beside("SYN01", "V1", 0.001), ves(name="syn-02"), ves(name="V3")]
    soundings.append(beside("SYN04", "SYN04", 0.01))
    waiting = geonb.invert(sites, dc=pd.concat(soundings), pairs={"SYN03": "V3"}, **QUICK)
    pairs = waiting.pending.proposal.products["pairs"]
    assert list(pairs["sounding"]) == ["V1", "syn-02", "V3"]
    assert list(pairs["paired_by"]) == ["position", "name", "you"]
    assert pairs["separation"][0] == pytest.approx(111, abs=1)
    assert "DC SYN04 (it lies 1.1 km from its namesake)" in told(waiting)
    assert "No sounding belongs to an MT station" in invert(sites, ves(name="V9")).error


def test_a_station_with_one_dipole_gets_that_shift_alone(sites):
    site = sites["SYN02"]
    lone = replace(site, z=site.z * [[np.nan, 1], [np.nan, np.nan]])
    shifts = invert(lone, ves().drop(columns="name"))["shifts"]
    assert list(shifts["component"]) == ["xy"]
    assert_recovered(shifts, 0.1)


def test_one_data_set_is_refused_on_every_surface(sites, folder, line):
    Path("line/notes.txt").write_text("The TEM crew comes next week.\n")
    results = [
        JointInversionAgent().execute({"sites": sites}),
        geonb.run("joint_inversion", line, approve=True),
        geonb.ask("jointly invert ./line with TEM"),
    ]
    for result in results:
        assert result.status == "failed" and "second data set, and there are only MT" in told(
            result
        )
    done = CliRunner().invoke(main, ["run", "joint_inversion", "line"])
    assert done.exit_code == 1 and "needs a second data set" in done.output
    assert "headings are in notes.txt" in results[1].error and "AB/2" in results[1].error_fix_hint
    with pytest.raises(geonb.GeonbError, match=r"holds TEM soundings.*joint_inversion"):
        geonb.read(folder / "tem.csv")
    assert "only TEM data" in geonb.run("joint_inversion", folder / "tem.csv").error
    assert "only inverted with MT data" in geonb.invert(folder / "tem.csv").error
    assert (
        "notes.txt holds no data" in geonb.run("joint_inversion", [line, line / "notes.txt"]).error
    )


def test_the_approval_covers_the_sounding_and_the_shifts_reach_the_next_job(folder):
    shutil.copy(folder / "SYN02.edi", ".")
    ves().to_csv("ves.csv", index=False)
    command = ["invert", "SYN02.edi", "--dc", "ves.csv", "--json"]
    assert CliRunner().invoke(main, command).exit_code == 4
    done = CliRunner().invoke(main, [*command, "--approve"])
    result = geonb.open_run(json.loads(done.stdout)["run_dir"])
    assert done.exit_code == 0 and "galvanic shift of its own" in result["report"].html

    following = geonb.run("invert_1d", result)
    assert_recovered(pd.DataFrame(following.plan.settings["shift_factors"]), 0.1)
    assert "shift_factors" not in geonb.ask("again with 20 layers", after=result).plan.settings
    assert "always solves" in geonb.ask("again, no static shift", after=result).summary

    ves()[1:].to_csv("ves.csv", index=False)
    assert CliRunner().invoke(main, command).exit_code == 4


def test_a_folder_tells_of_its_soundings(folder):
    result = geonb.run("classify", folder)
    assert result["roles"]["role"].value_counts().to_dict() == {"mt": 4, "tem_dc": 1}
    assert "joint_inversion takes them" in told(result)
    assert "soundings in tem.csv are not used" in told(geonb.invert(folder, dry_run=True))


@pytest.mark.parametrize(
    ("words", "paths", "settings"),
    [
        ("invert mt/l1 with the TEM in t.csv, TEM error floor 8%", ["t.csv"], {"tem_floor": 0.08}),
        ("joint MT/TEM inversion of mt/l1, 200 m loop, ramp 50 us", [],
         {"loop_size": 200, "ramp": pytest.approx(5e-5)}),
        ("correct the static shift of mt/l1 using the TEM soundings in t.usf", ["t.usf"], {}),
        ("invert mt/l1 with the VES in v.csv, error floor 4%", ["v.csv"], {"error_floor": 0.04}),
        ("invert l1.ohm constrained by the refraction in p.sgt, bedrock at 1300 m/s", ["p.sgt"],
         {"interface_velocity": [1300]}),
    ],
)  # fmt: skip
def test_requests(words, paths, settings):
    reading = reading_of(words, None, {})
    assert (reading.workflow, list(reading.more_paths)) == ("joint_inversion", paths)
    assert (reading.settings, reading.ignored) == (settings, ())


@pytest.mark.parametrize(
    ("words", "workflow"),
    [
        ("static shift of mt/l1 with the TEM factors in t.csv", "static_shift"),
        ("joint TE and TM inversion of mt/l1", "invert"),
        ("joint inversion of mt/l1 with gravity", None),
    ],
)
def test_requests_for_something_else(words, workflow):
    assert reading_of(words, None, {}).workflow == workflow

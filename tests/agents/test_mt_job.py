"""From a folder of EDI files to a report, through the Python interface."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import geonb
from geonb.errors import SettingsError
from geonb.mt.formats.edi_writer import write_edi
from geonb.mt.layered import layered_impedance

pytestmark = pytest.mark.usefixtures("blank_figures")


def rewrite(path, **changes):
    (site,) = geonb.read(path)
    write_edi(replace(site, **{name: f(getattr(site, name)) for name, f in changes.items()}), path)


def files(folder):
    return sorted(folder.glob("*.edi"))


def used(result, station):
    return result["fit"].query("station == @station and used")


def test_the_fit_table_gives_the_stated_misfit_and_the_model_the_truth(line):
    result = geonb.invert(line, dim=1, approve=True)
    fit = result["fit"].query("used")
    chi2 = (((fit.observed - fit.predicted) / fit.error) ** 2).mean()
    assert result.status == "success" and result["rms"] <= 1
    assert result["chi2"] == pytest.approx(chi2) == pytest.approx(result["rms"] ** 2)
    top = geonb.examples.mt_truth(stations=5).groupby("station").first()
    sampled = result["model"].sample(top.distance.to_numpy(), top.base.to_numpy() / 3)
    np.testing.assert_allclose(np.log10(sampled), np.log10(top.resistivity), atol=0.25)
    assert [step["name"] for step in result["steps"]] == ["load", "qc", "invert", "report"]
    assert result["steps"][2]["consumed"] == {"sites": "load.sites", "proposed_edits": "qc.edits"}


def test_a_run_reopens_elsewhere_without_its_source_files(line):
    result = geonb.invert(line, approve=True)
    shutil.rmtree(line)
    opened = geonb.open_run(shutil.move(result.run_dir, "moved"))
    assert opened.to_record()["numbers"] == result.to_record()["numbers"]
    assert (opened.summary, opened.key_numbers) == (result.summary, result.key_numbers)
    pd.testing.assert_frame_equal(opened["fit"], result["fit"])
    assert b"<path" in opened.figures["section"].save("section.svg").read_bytes()
    with xr.open_dataset("moved/model.nc") as saved:
        model = result["model"].to_xarray()
        np.testing.assert_array_equal(
            saved.resistivity, model.resistivity.where(model.investigated)
        )
    assert geonb.invert(opened, approve=True)["rms"] == result["rms"]
    assert result.summary in geonb.run("report", opened)["report"].html


def test_planted_faults_are_proposed_and_the_card_says_which_repeat_is_used():
    folder = geonb.examples.mt_profile()
    before = {path: path.read_bytes() for path in files(folder)}
    result = geonb.invert(folder, dim=1)
    origins = {row.origin for row in result["edits"]}
    assert {"qc:time_sign", "qc:repeated_station", "qc:outlier", "qc:large_error"} <= origins
    dropped = next(row.target for row in result["edits"] if row.origin == "qc:repeated_station")
    assert any(dropped in warning and "is used" in warning for warning in result.warnings)
    assert dropped in dict(result.pending.proposal.facts)["Left out"]
    result.pending.approve()
    assert result.status == "success" and used(result, dropped).empty
    assert before == {path: path.read_bytes() for path in files(folder)}


def test_a_fault_that_the_person_leaves_in_needs_review_however_well_it_fits(line):
    rewrite(files(line)[0], z=lambda z: z / 795.77, z_error=lambda e: e / 795.77)
    assert geonb.invert(line, approve=True).status == "success"
    result = geonb.invert(line, keep_flags="wrong_units", approve=True)
    assert result.status == "needs_review" and "inverted uncorrected" in result.warnings[0]


def test_a_station_that_cannot_be_fitted_says_so(line):
    rewrite(files(line)[1], z=lambda z: z * np.exp(0.2j))
    name = geonb.read(line).names[1]
    result = geonb.invert(line, keep_flags="all", error_floor=0.03, approve=True)
    assert result.status == "needs_review" and "4 of 5 stations fit" in result.summary
    assert any(warning.startswith(f"{name} cannot be fitted") for warning in result.warnings)


def test_one_bad_file_is_named_and_the_others_run(line):
    (line / "cut.edi").write_bytes(files(line)[0].read_bytes()[:2500])
    result = geonb.invert(line, approve=True)
    assert result.status == "needs_review" and len(result["stations"]) == 5
    assert any(warning.startswith("cut.edi") for warning in result.warnings)


def test_bad_data_fail_and_bad_settings_raise(line):
    missing = geonb.qc("lime")
    assert missing.status == "failed" and "line" in missing.error_fix_hint
    assert "No station can be inverted" in geonb.invert(line, period_range=(1e6, 1e7)).error
    assert "lie along one line" in geonb.invert(line, dim=3).error
    assert geonb.qc(42).status == geonb.qc([]).status == "failed"
    with pytest.raises(SettingsError, match="given no data"):
        geonb.qc(None)
    with pytest.raises(SettingsError, match="Did you mean 'invert_1d'"):
        geonb.run("invert1d", line)
    with pytest.raises(SettingsError, match="belongs to a step that has run"):
        geonb.invert(line).pending.approve(min_outlier=0.3)


def test_a_dry_run_touches_nothing():
    result = geonb.invert("nowhere", dry_run=True, exclude_steps=["report"], approve=True)
    assert [step["name"] for step in result["steps"]] == ["load", "qc", "invert"]
    assert list(Path().iterdir()) == []


def test_a_survey_in_memory_has_a_digest_of_its_numbers(line):
    survey = geonb.read(line)
    part = survey.select(survey.names[:2]).merge(survey.drop(survey.names[:4]))
    assert len(geonb.invert(part).pending.approve()["stations"]) == 3
    assert geonb.invert(geonb.read(line).drop(survey.names[2:4])).pending is None
    assert geonb.invert(survey).pending


def test_edits_add_to_qc_and_a_reviewed_copy_replaces_it():
    folder = geonb.examples.mt_profile()
    checked = geonb.qc(folder)
    proposed = checked["edits"].to_frame()
    mine = [{"action": "reject", "station": checked["sites"].names[0], "period_min": 1}]
    assert len(geonb.invert(folder, dim=1, edits=mine)["edits"]) == len(proposed) + 1
    reviewed = proposed.query("origin != 'qc:outlier'")
    assert (
        len(geonb.invert(folder, dim=1, edits=reviewed)["edits"]) == len(reviewed) < len(proposed)
    )
    again = geonb.qc(folder, edits=checked.files["tables/qc_table.csv"].parents[1] / "edits.csv")
    assert again.status == "success" and again["counts"]["rejected"] == 0


def test_a_correction_given_by_both_qc_and_the_person_is_made_once(line):
    rewrite(files(line)[0], z=np.conj)
    mine = [{"action": "conjugate", "station": geonb.read(line).names[0]}]
    assert geonb.invert(line, edits=mine, approve=True).status == "success"


def test_an_edit_for_an_unknown_station_fails_with_the_nearest_name(line):
    name = geonb.read(line).names[0]
    result = geonb.invert(line, edits=[{"action": "reject", "station": f"{name}x"}])
    assert result.status == "failed" and f"Did you mean '{name}'" in result.error


@pytest.mark.parametrize("reviewed_copy", [False, True])
def test_after_three_files_are_corrected_the_card_names_them_and_keeps_the_edits(
    line, reviewed_copy
):
    paths, names = files(line), geonb.read(line).names
    for path in paths[:3]:
        rewrite(path, z=np.conj)
    waiting = geonb.invert(line)
    table = (waiting["edits"].to_rows() if reviewed_copy else []) + [
        {"action": "reject", "station": names[0], "period_min": 10},
        {"action": "scale", "station": names[1], "value": 1.5},
        {"action": "scale", "station": names[3], "value": 1.2},
    ]
    waiting.pending.approve(edits=table, error_floor=0.08, exclude_stations=[names[4]])
    for path in paths[:3]:
        rewrite(path, z=np.conj)

    result = geonb.invert(line)
    pending = result.pending
    assert pending.changed == [f"{path.name} changed" for path in paths[:3]]
    assert pending.lapsed == [
        *(f"conjugate {name} (qc:time_sign)" for name in names[:3]),
        f"scale {names[1]} by 1.5 (user)",
    ]
    assert all(path.name in result._repr_html_() for path in paths[:3])
    pending.approve()
    assert result.status == "success" and used(result, names[0]).period.max() < 10
    assert used(result, names[4]).empty and result.decisions[0]["settings"]["error_floor"] == 0.08
    assert [(row.target, row.value) for row in result["edits"] if row.value] == [(names[3], 1.2)]


def test_an_exclusion_of_a_station_that_has_gone_is_listed(line):
    names = geonb.read(line).names
    geonb.invert(line).pending.approve(exclude_stations=names[:2])
    files(line)[0].unlink()
    pending = geonb.invert(line).pending
    assert pending.carried == {"exclude_stations": [names[1]]}
    assert pending.lapsed == [f"reject {names[0]} (user)"]


def test_variations_cover_smoothing_and_not_errors_or_mesh(line):
    geonb.invert(line).pending.approve(allow_variations=True)
    assert geonb.invert(line, smoothing=3)["stations"].smoothing.eq(3).all()
    assert geonb.invert(line, error_floor=0.1).pending and geonb.invert(line, layers=20).pending


def test_products_are_delivered_and_a_users_file_is_never_overwritten_unasked(line):
    first = geonb.invert(line, approve=True, output_dir="out")
    assert first["report_path"] == Path("out/report.html").absolute()
    assert {"model.nc", "edits.csv", "figures", "tables"} <= {p.name for p in Path("out").iterdir()}
    assert geonb.invert(line, approve=True, error_floor=0.1, output_dir="out").pending is None
    Path("out/report.html").write_text("mine")
    result = geonb.invert(line, approve=True, output_dir="out")
    assert (
        result.pending.consequence == "overwrite" and Path("out/report.html").read_text() == "mine"
    )
    result.pending.approve()
    assert result.status == "success" and first.summary in Path("out/report.html").read_text()


def test_an_earlier_result_gives_its_data_and_settings(line):
    checked = geonb.qc(line, period_range=(None, 1))
    result = geonb.invert(checked)
    assert result.pending.digest == geonb.invert(line, period_range=(None, 1)).pending.digest


def test_every_step_is_reused_on_a_survey_with_faults():
    folder = geonb.examples.mt_profile()
    first = geonb.invert(folder, dim=1).pending.approve(exclude_stations="SYN02")
    assert [step["reused"] for step in first["steps"]] == [True, True, False, False]
    assert all(step["reused"] for step in geonb.invert(folder, dim=1)["steps"])
    assert "left out on request" in (first.run_dir / "edits.csv").read_text()


def test_files_changed_in_a_run_folder_are_never_lost(line):
    folder = geonb.invert(line, approve=True).run_dir
    model = (folder / "model.csv").read_text()
    for name in ("edits.csv", "model.csv"):
        (folder / name).write_text("mine")
    assert len(geonb.invert(line).warnings) == 2
    assert (folder / "edits.csv").read_text() == next(folder.glob("model-*")).read_text() == "mine"
    assert (folder / "model.csv").read_text() == model


@pytest.mark.slow
def test_each_job_on_changed_data_gets_its_own_carry_forward(line):
    halve = [{"action": "scale", "station": "SYN02", "value": 0.5}]
    for layers in (30, 40):
        geonb.invert(line, edits=halve, layers=layers).pending.approve(exclude_stations="SYN03")
    rewrite(line / "SYN02.edi", z=lambda z: z / 2)
    for layers in (30, 40):
        result = geonb.invert(line, edits=halve, layers=layers).pending.approve()
        assert [row.effect[:2] for row in result["edits"]] == [("reject", "SYN03")]


def test_an_option_dropped_from_the_request_is_not_carried_forward(line):
    geonb.invert(line, exclude_stations="SYN02", approve=True)
    rewrite(line / "SYN02.edi", elevation=lambda metres: metres + 1)
    assert len(geonb.invert(line, approve=True)["stations"]) == 5


def test_rows_deleted_from_qcs_table_stay_deleted():
    folder = geonb.examples.mt_profile()
    waiting = geonb.invert(folder, dim=1)
    kept = [row for row in waiting["edits"].to_rows() if row["action"] == "conjugate"]
    waiting.pending.approve(edits=[*kept, {"action": "reject", "station": "SYN01"}])
    rewrite(folder / f"{kept[0]['station']}.edi", z=np.conj)
    assert [row.effect[:2] for row in geonb.invert(folder, dim=1)["edits"]] == [("reject", "SYN01")]


def test_a_persons_gain_does_not_displace_qcs_correction_of_units(line):
    rewrite(line / "SYN02.edi", z=lambda z: z * 1000, z_error=lambda e: e * 1000)
    mine = [{"action": "scale", "station": "SYN02", "component": "ex", "value": 0.9}]
    assert [row.value for row in geonb.invert(line, edits=mine)["edits"]] == [0.001, 0.9]


def test_an_approval_lapses_when_renamed_files_rename_its_stations(line):
    for path in files(line):
        path.write_text(re.sub(r".*(DATAID|SECTID).*\n", "", path.read_text()))
    geonb.invert(line).pending.approve(exclude_stations="SYN02")
    for path in reversed(files(line)):
        path.rename(path.with_stem(f"SYN0{int(path.stem[-1]) + 1}"))
    assert "SYN06.edi is new" in geonb.invert(line).pending.changed


def test_another_surveys_products_and_another_folder_each_need_a_decision(line):
    geonb.qc(line, output_dir="out")
    assert geonb.qc(line / "SYN01.edi", output_dir="out").pending.consequence == "overwrite"
    for folder in map(Path, ["a", "b"]):
        folder.mkdir()
        (folder / "report.html").write_text("mine")
        assert geonb.qc(line, output_dir=folder).pending.approve().status == "success"


def test_a_replay_replaces_nothing_in_an_output_folder(line, monkeypatch):
    geonb.qc(line, output_dir="out")
    report = Path("out/report.html").read_text()
    Path("out/edits.csv").unlink()
    monkeypatch.setenv("GEONB_REPLAY", "replay")
    geonb.qc(line, period_range=(1, 10), output_dir="out")
    assert Path("out/report.html").read_text() == report and Path("out/edits.csv").exists()


def test_a_result_whose_files_have_changed_gives_its_own_data_with_a_warning(line):
    checked = geonb.qc(line)
    files(line)[0].unlink()
    again = geonb.qc(checked)
    assert again["n_stations"] == 5 and "has changed or gone" in again.warnings[0]


def test_another_encoding_reads_the_files_again(line):
    path = files(line)[0]
    path.write_bytes(path.read_text().replace("SYN01", "Точка").encode("cp1251"))
    geonb.qc(line)
    geonb.AGENT_CONFIG.encoding = "cp1251"
    assert "Точка" in geonb.qc(line)["sites"]


@pytest.mark.parametrize("gain", [[[0.01], [1]], [[100], [100]]])
def test_a_dead_channel_or_wild_gain_needs_review(line, gain):
    rewrite(line / "SYN02.edi", z=lambda z: z * gain, z_error=lambda e: e * gain)
    for result in (geonb.qc(line), geonb.invert(line, approve=True)):
        assert result.status == "needs_review" and "SYN02" in result.warnings[0]


def test_a_station_that_qc_leaves_out_counts_as_lost_and_stays_on_the_card(line):
    rewrite(line / "SYN02.edi", latitude=lambda degrees: -degrees)
    result = geonb.invert(line, approve=True)
    assert result.status == "needs_review" and result.summary.startswith("Kept 80%")
    assert "SYN02 was left out" in result.warnings[0] and "latitude" in result.warnings[0]


def test_leaving_stations_out_raises_no_false_alarm_about_the_rest():
    folder = geonb.examples.mt_profile(faults=False, stations=14)
    gap = [f"SYN{n:02}" for n in range(4, 14)]
    assert geonb.invert(folder, dim=1, exclude_stations=gap, approve=True).warnings == []


def test_a_mesh_that_is_too_shallow_is_named_as_the_cause(line):
    result = geonb.invert(line, max_depth=50, approve=True)
    assert result["stations"].reason.str.contains("max_depth").all()


def test_a_model_that_only_just_fits_gets_a_warning(line):
    station = line / "SYN01.edi"
    assert geonb.invert(station, approve=True).warnings == []
    # Over a half-space, all the structure that the last of the misfit buys is noise.
    period = geonb.read(station)[0].period
    noise = np.random.default_rng(0).normal(0, 0.08, (period.size, 2)) @ [1, 1j]
    z = layered_impedance(period, [100.0], []) * np.exp(noise)
    rewrite(
        station, z=lambda _: np.multiply.outer(z, [[0, 1], [-1, 0]]), z_error=lambda e: e * np.nan
    )
    options = {"keep_flags": "all", "max_iterations": 200, "approve": True}
    least = geonb.invert(station, target_rms=0.01, **options)["history"].rms.min()
    result = geonb.invert(station, target_rms=1.005 * least, **options)
    assert result.status == "success" and "only just fits" in result.warnings[0]


def test_a_correction_outlives_a_change_to_the_header(line):
    geonb.invert(line).pending.approve(edits=[{"action": "scale", "station": "SYN02", "value": 2}])
    path = line / "SYN02.edi"
    path.write_text(re.sub(r"\bELEV=\S+", "ELEV=12", path.read_text()))
    assert [row.value for row in geonb.invert(line)["edits"]] == [2]


def test_an_approved_edits_file_that_has_changed_since_is_named(line):
    Path("mine.csv").write_text("action,station\nreject,SYN01\n")
    assert geonb.invert(line).pending.approve(edits="mine.csv").warnings == []
    Path("mine.csv").write_text("action,station\nreject,SYN02\n")
    assert geonb.invert(line).warnings[0].startswith("mine.csv has changed")


def test_a_remote_references_position_is_not_the_stations(line):
    path = line / "SYN02.edi"
    text = re.sub(r".*(LAT|LONG)=.*\n", "", path.read_text())
    remote = "Remote Reference Lat=-30.8\nRemote Reference Long=139.3\n"
    path.write_text(text.replace(">=DEFINEMEAS", f"{remote}>=DEFINEMEAS"))
    assert geonb.read(path)[0].latitude is None
    path.write_text(text.replace(">=DEFINEMEAS", f"{remote} LAT=-31\n LON=140\n>=DEFINEMEAS"))
    assert geonb.read(path)[0].latitude == -31


def test_a_run_with_an_output_folder_still_has_its_own_products(line):
    result = geonb.invert(line, output_dir="out").pending.approve(exclude_stations="SYN01")
    assert "SYN01" in (result.run_dir / "edits.csv").read_text()
    assert geonb.open_run(result.run_dir)["report_path"] == result.run_dir / "report.html"
    again = geonb.run("report", result, output_dir="out")
    assert again.summary.startswith("Wrote a report") and not again.warnings
    assert "still holds" in geonb.qc(line, output_dir="out").warnings[-1]


def test_an_output_folder_knows_its_data_by_content_and_not_by_name(line):
    geonb.qc(line, output_dir="out")
    assert geonb.qc(line.glob("*.edi"), output_dir="out").status == "success"
    survey = geonb.read(line)
    geonb.qc(survey[:2], output_dir="parts")
    assert geonb.qc(survey[2:], output_dir="parts").pending.consequence == "overwrite"


def test_an_edits_table_changed_in_the_output_folder_is_used_and_left_alone(line):
    geonb.qc(line, output_dir="out")
    with Path("out/edits.csv").open("a") as table:
        table.write("reject,SYN02\n")
    result = geonb.invert(line, edits="out/edits.csv", output_dir="out", approve=True)
    assert len(result["stations"]) == 4 and Path("out/model.nc").exists()
    assert Path("out/edits.csv").read_text().endswith("reject,SYN02\n")


def test_carrying_forward_yields_to_the_request_and_is_never_silent(line):
    geonb.invert(line).pending.approve(exclude_stations="SYN02")
    assert geonb.invert(files(line)[:4]).pending.carried == {}
    rewrite(line / "SYN01.edi", elevation=lambda metres: metres + 1)
    assert geonb.invert(line, exclude_stations=[]).pending.carried == {}
    assert "Carried forward" in geonb.invert(line, approve=True).warnings[0]

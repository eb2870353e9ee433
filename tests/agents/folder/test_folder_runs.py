"""Every survey of a folder, under one approval, to one report."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import geonb
from geonb.agents.jobs import Call, submit
from geonb.agents.mt.inversion import Inv1DAgent
from geonb.cli import main
from geonb.examples import mixed_folder
from geonb.notebook.approval import ApprovalControls
from geonb.workflow.decisions import Decisions
from geonb.workflow.folders import workspace
from geonb.workflow.numbers import compare_numbers


def parts_of(result):
    return {part["label"]: part for part in result["results"]}


def assert_same_numbers(part, alone):
    compared = compare_numbers(alone.to_record()["numbers"], part.to_record()["numbers"], 0)
    assert compared.compared > 20 and compared.drift == []


@pytest.mark.slow
def test_one_card_leads_to_the_numbers_of_each_survey_alone(site, write):
    write("site/notes.md", "# Day 1\n\nElectrode 3 stood in a <b>puddle</b>.\n")
    result = geonb.invert(site, error_floor=0.1, output_dir="out")

    (waiting,) = Decisions(workspace()).all_waiting()
    items = dict(result.pending.proposal.facts)
    assert list(items) == ["line", "mt"] and "error floor of 10%" in items["mt"]
    assert all("Edits: " in item and "Assumptions: " in item for item in items.values())
    write("site/later.md", "A note that is added later voids nothing.")
    assert CliRunner().invoke(main, ["approve", waiting["digest"]]).exit_code == 0
    result = geonb.invert(site, error_floor=0.1, output_dir="out")

    parts = parts_of(result)
    assert_same_numbers(parts["line"], geonb.invert(site / "line.ohm", approve=True))
    soundings = sorted(site.glob("*.edi"))
    assert_same_numbers(parts["mt"], geonb.invert(soundings, error_floor=0.1, approve=True))
    assert "results.1.rms" in result.to_record()["numbers"]  # which a replay compares
    assert list(Path("out").rglob("report.html")) == [Path("out/report.html")]
    assert Path("out/tables/roles.csv").is_file() and Path("out/mt/model.csv").is_file()
    line, mt = result["report"].html.split("<section")[1:]
    assert "&lt;b&gt;puddle" in line and "No passage of the notes matches" in mt
    assert line.count("<img") == len(parts["line"].figures) > 1
    assert list(result["references"]["survey"]) == ["line"]

    shutil.move(result.run_dir, "moved")
    shutil.rmtree(site)
    reopened = geonb.open_run("moved")
    assert_same_numbers(parts_of(reopened)["mt"], parts["mt"])
    assert geonb.open_run(parts_of(reopened)["line"].run_dir)["chi2"] == parts["line"]["chi2"]
    assert geonb.run("report", "moved")["report"].html.count("<section") == 2
    followed = geonb.invert(parts_of(reopened)["mt"], max_iterations=3)
    assert followed.pending.plan.settings == {"error_floor": 0.1, "max_iterations": 3}


def test_a_bad_survey_stops_no_other_and_the_worst_status_wins(site, write):
    write("site/broken/S1.edi", ">HEAD\n>INFO\n")
    result = geonb.invert(site, roles={"line.ohm": "ignore"})
    assert dict(result.pending.proposal.facts)["broken"].startswith("Cannot be run")

    result.pending.approve()

    for each in (result, geonb.open_run(result.run_dir)):
        assert [part.status for part in each["results"]] == ["failed", "success"]
        assert each.status == "failed" and "Failed: broken" in each.summary
        assert each["report"].html.count("<section") == 2


def test_an_interrupt_keeps_the_finished_surveys(site, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Inv1DAgent, "run_one", interrupt)
        with pytest.raises(KeyboardInterrupt):
            geonb.invert(site, approve=True)
    seen = []

    result = submit("invert", site, {}, Call(observer=seen.append))

    reused = {name: part["steps"][-1]["reused"] for name, part in parts_of(result).items()}
    assert reused == {"line": True, "mt": False}
    assert any(p.message.startswith("mt: ") and 0.5 < p.fraction < 1 for p in seen)


def test_an_approval_ends_with_a_file_that_only_a_setting_names(site, write):
    edits = write("fixes.csv", "action,station,period_min\nreject,SYN01,100\n")
    asked = {"roles": {"line.ohm": "ignore"}, "survey_settings": f"mt: edits={edits}"}
    geonb.invert(site, **asked).pending.record_approval({}, "python")
    write(edits, "action,station,period_min\nreject,SYN01,1\n")
    assert geonb.invert(site, **asked).state == "waiting"


def test_the_form_changes_roles_and_settings_in_place(site):
    result = geonb.invert(site)
    controls = ApprovalControls(result.pending, str)
    assert controls.fields["error_floor"].description == "Error floor, MT"
    assert "realisations" not in controls.fields
    controls.fields["settings of mt"].value = "error_floor"
    assert "is not a setting" in controls.message.value
    controls.fields["settings of mt"].value = "error_floor=20%"
    controls.fields["role of levels.csv"].value = "ignore"
    controls.fields["role of SYN02.edi"].value = "ignore"
    assert "on flat ground" in controls.message.value

    controls.buttons["approve"].click()

    parts = parts_of(result)
    assert np.ptp(parts["line"]["survey"].electrodes["z"]) == 0
    assert (parts["mt"]["n_stations"], parts["mt"].plan.settings) == (1, {"error_floor": 0.2})
    saved = pd.read_csv(result.run_dir / "tables/roles.csv", index_col="file")
    assert tuple(saved.loc["levels.csv", ["role", "told_by"]]) == ("ignore", "you")


def test_ert_files_are_a_time_lapse_only_when_a_person_says_and_then_in_that_order(wenner):
    wenner("site/a.ohm", 80.0)
    wenner("site/b.ohm")
    apart = geonb.run("classify", "site")
    assert list(apart["overview"]["survey"]) == ["a", "b"]
    assert "not as a time-lapse" in apart.warnings[0]

    table = apart["roles"].assign(survey="plot").iloc[::-1]
    proposal = geonb.run("classify", "site", roles=table, run_surveys=True).pending.proposal

    assert proposal.terms["surveys"]["plot"]["terms"]["order"] == ["b", "a"]


def test_qc_checks_each_survey_without_a_decision(site):
    result = geonb.qc(site, period_range=(0.01, 10))
    assert [part.plan.workflow for part in result["results"]] == ["ert_qc", "qc"]
    assert parts_of(result)["mt"].plan.settings == {"period_range": [0.01, 10]}
    assert not result.decisions and result["report"].html.count("<section") == 2
    assert geonb.run("invert_1d", result, dry_run=True).plan.source == sorted(
        site.absolute().glob("*.edi")
    )
    assert geonb.invert(result, dry_run=True).plan.source == [site.absolute()]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"realisations": 5}, "has no boreholes survey"),
        ({"survey_settings": "lime: smoothing=1"}, "no survey 'lime'. Did you mean 'line'"),
        ({"survey_settings": {"line": {"smothing": 1}}}, "Did you mean 'smoothing'"),
        ({"survey_settings": "mt: error_floor=7"}, "For mt: error_floor cannot be"),
    ],
)
def test_a_setting_that_no_survey_can_take_runs_nothing(site, settings, message):
    result = geonb.invert(site, approve=True, **settings)
    assert not result and message in f"{result.error} {result.error_fix_hint}"
    assert not (result.run_dir / "surveys").exists()


@pytest.mark.slow
def test_the_example_of_four_methods_is_reported_offline():
    quick = "drilling: realisations=4; method=stacked; seismic: cell_size=3; ert: cell_size=1"
    folder = mixed_folder()
    fewer = {path.name: "ignore" for path in sorted(folder.glob("soundings/*"))[1:]}
    fewer |= {path.name: "ignore" for path in sorted(folder.glob("refraction/*.sgy"))[1::2]}
    result = geonb.invert(folder, roles=fewer, survey_settings=quick, approve=True)

    parts = parts_of(result)
    assert {name: part.plan.workflow for name, part in parts.items()} == {
        "drilling": "borehole_model",
        "hillside": "ert_inversion",
        "refraction": "refraction",
        "soundings": "invert_1d",
    }
    assert all(part and "model" in part for part in parts.values())
    assert parts["hillside"]["survey"].electrodes["z"].min() > 98
    notes = result["references"].groupby("survey")["excerpt"].first()
    assert "gravel" in notes["hillside"] and "trigger" in notes["refraction"]

"""QC as a workflow, as the step before a model, and as a request in words."""

from pathlib import Path

import numpy as np
import pytest
from faulty_holes import SQUARE, holes, stacked, typed_rows

import geonb
from geonb.agents import ContextInputAgent
from geonb.agents.boreholes.modelling import BoreholeModelAgent
from geonb.agents.boreholes.preparing import DataSettings, prepare
from geonb.boreholes.editing import describe
from geonb.errors import GeonbError, SettingsError
from geonb.examples import borehole_faulty, borehole_site, borehole_truth
from geonb.workflow.declaration import validate

pytestmark = pytest.mark.usefixtures("blank_figures")
STRAY = holes(stacked(**dict.fromkeys("ABCDF", "sand clay")), f"{SQUARE};F,9050,50,50")


def prepared(boreholes, **settings):
    return prepare(boreholes, validate(DataSettings, settings))


def test_the_example_site_is_clean_and_follows_its_truth():
    result = geonb.qc(borehole_site())
    site = result["boreholes"]
    assert (result.status, result.warnings, len(result["edits"])) == ("success", [], 0)
    assert [step["name"] for step in result["steps"]] == ["load", "qc", "report"]
    assert (site.crs, len(site.collars)) == ("EPSG:27700", 25)
    assert min(len(site.water), len(site.spt), site.terrain.z.size) > 0
    gravel = site.intervals.query("unit == 'Channel Gravel'").merge(site.collars, on="hole")
    truth = borehole_truth(gravel["x"], gravel["y"])
    assert 5 < len(gravel) < 20
    np.testing.assert_allclose(gravel["z"] - gravel["base"], truth["Channel Gravel"], atol=0.011)
    assert list(result["order"]["unit"]) == [*truth.columns[3:], "Mudstone"]


def test_qc_lists_the_planted_faults_and_says_what_to_do():
    path = borehole_faulty()
    result = geonb.qc(path)
    found, lines = result["findings"].query("severity != 'info'"), path.read_text().splitlines()
    assert dict(zip(found["code"], found["hole"], strict=True)) == {
        "overlap": "BH04",
        "reversed_interval": "BH09",
        "gap": "BH09",
        "repeated_row": "BH13",
        "missing_value": "BH18",
        "far_collar": "BH22",
        "spelling": "BH02",
    }
    assert all(lines[row.line - 1].startswith(row.hole) for row in found.itertuples())
    assert result.status == "needs_review"
    assert 'leave out BH18. To accept, run the model with edits="proposed"' in result.summary
    asked = prepared(result["boreholes"], edits=result.run_dir / "edits.csv")
    assert (asked.blocking, asked.excluded) == ([], ["BH18", "BH22"])
    assert asked.edits.rows == prepared(result["boreholes"], edits="proposed").edits.rows


@pytest.mark.slow
def test_blocking_errors_halt_a_model_with_a_report():
    result = geonb.run("borehole_model", borehole_faulty(), approve=True, output_dir="out")
    assert (result.status, result.pending, result.decisions) == ("failed", None, [])
    assert {step["name"]: step["status"] for step in result["steps"]} == {
        "load": "success",
        "qc": "failed",
        "model": "not run",
        "report": "success",
        "deliver": "success",
    }
    assert "model" not in result
    assert Path("out/edits.csv").is_file()
    card, report = result._repr_html_(), Path("out/report.html").read_text(encoding="utf-8")
    for page in (card, report):
        assert "No model was built" in page
        assert "synthetic_boreholes.csv:16" in page
    assert "qc:overlap" in card and "QC: overlap" in report
    reopened = geonb.open_run(result.run_dir)
    assert reopened["findings"].equals(result["findings"])
    assert reopened["edits"].rows == result["edits"].rows

    waiting = geonb.ask("accept the proposed edits", after=result)
    assert waiting.state == "waiting"
    assert "Trim BH04 both" in dict(waiting.pending.proposal.facts)["Edits"]
    with pytest.raises(GeonbError, match=r"4 blocking errors.*BH18"):
        waiting.pending.approve(edits=None)


def test_a_person_can_correct_or_keep_what_qc_would_leave_out():
    assert prepared(STRAY).excluded == ["F"]
    corrected = prepared(STRAY, edits=typed_rows("correct,F,x,50"))
    assert (corrected.excluded, corrected.warnings) == ([], [])
    for settings in (
        {"edits": typed_rows("restore,F")},
        {"keep_flags": "far_collar"},
        {"edits": [{"action": "restore", "target": "A", "origin": "user"}]},
    ):
        kept = prepared(STRAY, **settings)
        assert kept.excluded == []
        assert "F (collars.csv:6): The collar is 8.95 km" in kept.warnings[0]


def test_groups_and_exclusions_become_rows_once():
    settings = {"groups": "Soil=s*; Rock=*", "exclude_holes": "F", "order": "soil > ROCK"}
    data = prepared(STRAY, **settings)
    assert list(map(describe, data.edits)) == ["reject F", "group s* as Soil", "group * as Rock"]
    assert dict(data.facts)["Order"] == "Soil > Rock\nYoungest first, as declared."
    assert prepared(STRAY, edits=data.edits, **settings).edits.rows == data.edits.rows
    as_dict = validate(DataSettings, {"groups": {"Soil": ["s*", "silt"], "Rock": "*"}})
    assert as_dict == validate(DataSettings, {"groups": "Soil=s*, silt, Rock=*"})


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"edits": typed_rows("reject,A", "reject,Q")}, r"Row 2 of the edits \(reject Q\)"),
        ({"exclude_holes": "Q"}, "exclude_holes cannot apply to 'Q'"),
        ({"groups": "Soil=snad"}, "Did you mean 'sand'"),
        ({"groups": "sand"}, "equals sign"),
        ({"order": "sand, clay, SAND"}, "SAND twice"),
        ({"order": "column.csv"}, "two units or more"),
        ({"keep_flags": "far"}, "no flag 'far'"),
    ],
)
def test_settings_that_cannot_apply_are_refused(settings, told):
    with pytest.raises((GeonbError, SettingsError), match=told):
        prepared(STRAY, **settings)


def test_rows_for_a_fault_that_has_been_mended_lapse():
    table = [
        {"action": "trim", "target": "A", "component": "both", "origin": "qc:overlap"},
        {"action": "reject", "target": "F", "origin": "user"},
    ]
    data = prepared(STRAY, edits=table)
    assert list(map(describe, data.edits)) == ["reject F"]
    assert data.warnings[0].startswith("Set aside 1 row")

    agent, inputs = BoreholeModelAgent(), {"boreholes": STRAY}
    settings = {"edits": table, "exclude_holes": ["B", "GONE"]}
    kept = agent.carry_forward({"settings": settings, "modifications": {}}, inputs)
    assert kept == {"edits": data.terms["edits"], "exclude_holes": ["B"]}
    assert agent.lapsed({"edits": table}, data.terms) == ["trim A both (qc:overlap)"]
    assert agent.terms_hold(data.terms, inputs)
    assert not agent.terms_hold({"edits": table}, inputs)


@pytest.mark.parametrize(
    ("request_", "workflow", "settings"),
    [
        ("check the boreholes in site.csv", "qc", {}),
        ("any overlaps in site.csv? Depths are in feet", "qc", {"length_unit": "ft"}),
        ("is site.csv ready for modelling?", "qc", {}),
        ("ground model of site.csv with 200 realisations", "borehole_model", {"realisations": 200}),
        ("model site.csv using GemPy, seed 3", "borehole_model", {"engine": "gempy", "seed": 3}),
        ("model site.csv, no uncertainty", "borehole_model", {"realisations": "0"}),
        ("model site.csv with a potential field", "borehole_model", {"method": "potential"}),
        ("model site.csv without BH1 and BH2", "borehole_model", {"exclude_holes": ["BH1", "BH2"]}),
        ("geological model of new.csv, 9 realizations", "borehole_model", {"realisations": 9}),
        (
            "model site.csv without TP* and BH1/18, and drop holes with overlaps",
            "borehole_model",
            {"exclude_holes": ["TP*", "BH1/18", "overlapping"]},
        ),
        (
            "model site.csv, unit column GEOL_GEOL, resolution 80x60x40, picking error 20 cm",
            "borehole_model",
            {"unit_column": "GEOL_GEOL", "resolution": "80x60x40", "picking_error": 0.2},
        ),
        ("check site.csv, coordinates are in feet", "qc", {"coordinate_unit": "ft"}),
        ("do not model site.csv", None, {}),
    ],
)
def test_requests_in_words(request_, workflow, settings):
    Path("site.csv").write_text("hole_id,x,y,z,from,to,unit\nBH1,0,0,9,0,1,sand\n")
    result = ContextInputAgent().execute({"request": request_})
    assert (result["config"]["workflow"], result["config"]["settings"]) == (workflow, settings)
    assert not any(warning.startswith("Not used") for warning in result.warnings)


def test_ids_are_respelled_only_where_they_cannot_be_another_hole():
    ids = ["bh 1", "BH2", "BH03", "BH3", "BH11", "BH1-1"]
    collars = "BH1,0,0,50;BH02,9,0,50;BH03,0,9,50;BH11,9,9,50"
    data = prepared(holes(stacked(**dict.fromkeys(ids, "sand clay")), collars), edits="proposed")
    assert sorted(data.boreholes.holes) == ["BH02", "BH03", "BH1", "BH11"]
    assert data.excluded == ["BH1-1", "BH3"]


def test_unsurveyed_holes_are_found_even_if_they_are_most():
    placed = "A,5000,7000,80;B,5100,7000,81;C,5000,7100,82"
    for rest in ("0,0,80", "5050,70{}0,0"):
        collars = placed + "".join(f";{hole},{rest.format(n)}" for n, hole in enumerate("DEFG"))
        assert prepared(holes(stacked(A="sand clay"), collars)).excluded == list("DEFG")


def test_overlapping_holes_can_be_left_out_by_that_word():
    logs = stacked(A="sand clay", B="sand clay", C="sand clay") + ";B,1,3,silt"
    assert prepared(holes(logs), exclude_holes="overlapping, C").excluded == ["B", "C"]


def test_an_edit_makes_up_for_a_missing_column_of_levels():
    Path("site.csv").write_text("hole,x,y,from,to,unit\nA,0,0,0,1,sand\nA,0,0,1,2,clay\n")
    boreholes = geonb.read("site.csv")
    assert "missing_column" in [each.code for each in prepared(boreholes).blocking]
    assert not prepared(boreholes, edits=typed_rows("correct,*,z,0")).blocking


def test_the_card_shows_the_columns_and_an_order_that_can_be_typed_back():
    header = "BHID,x,y,RL,from,to,soil\n"
    Path("site.csv").write_text(f'{header}A,0,0,9,0,1,"Clay, sandy"\nA,0,0,9,1,2,Rock\n')
    boreholes = geonb.read("site.csv")
    facts = dict(prepared(boreholes).facts)
    assert facts["Columns"] == "site.csv: hole=BHID, x=x, y=y, z=RL, top=from, base=to, unit=soil"
    typed = prepared(boreholes, order=facts["Order"].splitlines()[0])
    assert (typed.units, typed.order.source) == (("Clay, sandy", "Rock"), "declared")

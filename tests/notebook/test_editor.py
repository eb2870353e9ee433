"""What the editor shows as kept must be what an inversion then uses."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import geonb
from geonb.earth.edit_session import EditSession
from geonb.earth.edits import read_edits
from geonb.earth.points import Component, PointSheet, Quantity
from geonb.notebook.editor.widget import EditorWidget

pytestmark = pytest.mark.usefixtures("blank_figures")
KEYS = ["station", "component", "period"]
QUICK = {"approve": True, "exclude_steps": "report", "max_iterations": 1}


@pytest.fixture
def faulty():
    return geonb.examples.mt_profile("faulty", stations=6)


def assert_agree(editor, result):
    used = result["fit"].query("used")[KEYS].itertuples(index=False)
    assert set(used) == set(editor.points.query("kept")[KEYS].itertuples(index=False))


def scramble(editor):
    random = np.random.default_rng(0)
    editor.reject(random.random(len(editor.points)) < 0.3)
    editor.reject("SYN02")
    editor.restore(random.random(len(editor.points)) < 0.3)


def test_a_band_is_one_row_and_taking_it_back_leaves_none(line):
    editor = geonb.edit(line)
    assert read_edits("line_edits.csv").rows == ()
    band = editor.points.eval("station == 'SYN03' and component == 'yx' and 0.9 < period < 11")
    editor.reject(band, "mains")
    editor.reject(band)
    (row,) = read_edits("line_edits.csv")
    assert (row.effect[:5], row.reason) == (("reject", "SYN03", "yx", "1", "10"), "mains")
    assert (editor.points["kept"] == ~band).all()
    editor.restore(band)
    assert read_edits("line_edits.csv").rows == () and editor.points["kept"].all()
    editor.undo()
    assert read_edits("line_edits.csv").rows == (row,)
    editor.undo()
    editor.undo()
    editor.redo()
    assert read_edits("line_edits.csv").rows == (row,)


def test_restoring_a_station_leaves_what_qc_rejects_in_it(faulty):
    editor = geonb.edit(faulty)
    before = editor.points["kept"]
    name = editor.points["station"][editor.sheet.flags["Outlier"]].iloc[0]
    editor.reject(name)
    editor = geonb.edit(faulty)
    assert not editor.points.query("station == @name")["kept"].any()
    editor.restore(name)
    assert (editor.points["kept"] == before).all()


@pytest.mark.parametrize(
    "settings",
    [
        {"dim": 1},
        {"dim": 1, "component": "yx", "keep_flags": "outlier"},
        {"dim": 2, "strike": 25, "cell_size": 3000, "period_range": (0.1, 3)},
    ],
    ids=["determinant", "yx", "2D"],
)
def test_an_inversion_uses_the_points_that_are_shown_as_kept(faulty, settings):
    first = geonb.invert(faulty, **QUICK | settings)
    editor = geonb.edit(first)
    assert_agree(editor, first)
    worst = first["fit"].eval("abs((observed - predicted) / error)").max()
    assert editor.points["misfit"].max() == pytest.approx(worst)
    scramble(editor)
    assert_agree(editor, geonb.invert(first, edits=editor.path, **QUICK))


def test_scalar_data_keep_their_mode_in_2d(line):
    lone = [replace(s, z=s.z * [[np.nan, 1], [np.nan, np.nan]]) for s in geonb.read(line)]
    settings = {"dim": 2, "cell_size": 3000, "period_range": (0.1, 3), **QUICK}
    first = geonb.invert(geonb.Sites(tuple(lone)), **settings)
    editor = geonb.edit(first)
    scramble(editor)
    assert_agree(editor, geonb.invert(first, edits=editor.path, **QUICK))


def test_1d_says_that_it_ignores_rows_for_a_mode(line):
    rows = [{"action": "reject", "station": "SYN01", "component": "te"}]
    warnings = geonb.invert(line, dim=1, edits=rows).warnings
    assert any("TE and TM exist only in a 2D inversion" in warning for warning in warnings)


def test_a_table_made_by_hand_keeps_its_rows_and_a_copy_of_its_bytes(line):
    text = b"Action;Station;Value;Notes\r\nscale;SYN01;1,5;wrong dipole length\r\n"
    Path("mine.csv").write_bytes(text)
    editor = geonb.edit(line, "mine.csv")
    assert Path("mine.csv").read_bytes() == text
    editor.reject("SYN02")
    editor.reject("SYN03")
    assert [row.target for row in read_edits("mine.csv")] == ["SYN01", "SYN02", "SYN03"]
    assert [path.read_bytes() for path in Path().glob("mine.*.csv")] == [text]


def test_two_editors_of_one_file_lose_nothing(line):
    one, other = geonb.edit(line), geonb.edit(line)
    one.reject("SYN01")
    other.reject("SYN02")
    one.undo()
    assert [row.target for row in read_edits(one.path)] == ["SYN01", "SYN02"]
    assert "changed elsewhere" in one.message


def test_the_table_of_a_result_is_carried_into_a_new_file(line):
    rows = [{"action": "reject", "station": "SYN01", "reason": "cattle"}]
    result = geonb.invert(line, dim=1, edits=rows, exclude_stations="SYN02", exclude_steps="qc")
    editor = geonb.edit(result)
    assert [row.reason for row in read_edits(editor.path)] == ["cattle"]
    editor.restore("SYN02")
    assert "A setting of the run" in editor.message and len(editor.edits) == 1
    editor.restore("SYN01")
    assert "1 row that line_edits.csv does not hold" in geonb.edit(result).message


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "action,station\nreject,Elsewhere\n", "a.csv does not suit these data"),
        ("a.csv", "east,north\n1,2\n", "a.csv"),
        ("a.xlsx", "", "Name a .csv file"),
        ("geonb_runs/runs/x/edits.csv", "action,station\n", "belongs to a run"),
    ],
)
def test_a_file_that_is_no_table_for_these_data_is_left_alone(line, name, text, message):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    with pytest.raises(geonb.GeonbError, match=message):
        geonb.edit(line, name)
    assert Path(name).read_text() == text


def test_the_widget_reports_a_file_that_has_been_spoilt(line):
    editor = geonb.edit(line)
    widget = EditorWidget(editor)
    editor.path.write_text("action,station\nreject\n")
    widget.act({"action": "reject", "points": [0], "reason": ""})
    assert widget.state["failed"] and "line_edits.csv:2" in widget.state["message"]
    assert all(widget.state["kept"]) and editor.path.read_text() == "action,station\nreject\n"


def test_with_nobody_attending_it_is_one_line(line):
    assert list(geonb.edit(line)._repr_mimebundle_()) == ["text/plain"]


def test_another_method_needs_only_a_sheet():
    picks = pd.DataFrame({"shot": "A", "component": "p", "offset": [5.0, 10, 15], "time": 1.0})

    def kept(table):
        return np.array([not any(r.low <= x <= r.high for r in table) for x in picks["offset"]])

    components, panels = {"p": Component("P", "red", ("",))}, (Quantity("time", "Time (s)"),)
    axis = Quantity("offset", "Offset (m)")
    sheet = PointSheet("s", picks, "shot", axis, components, panels, (), {}, kept)
    EditSession(sheet, Path("picks.csv")).reject(picks["offset"] > 7)
    saved = pd.read_csv("picks.csv")[["shot", "offset_min", "offset_max"]]
    assert saved.to_numpy().tolist() == [["A", 10, 15]]

import numpy as np
import pytest
from pick_lines import arrivals, changed, line, write_shots

import geonb
from geonb.errors import GeonbError
from geonb.notebook.editor.widget import EditorWidget


def point(editor, shot, x):
    return editor.points.set_index(["shot", "x"]).loc[(shot, x)]


@pytest.mark.slow
@pytest.mark.usefixtures("blank_figures")
def test_a_pick_moved_in_a_shifted_shot_reaches_the_inversion(tmp_path):
    folder = write_shots(tmp_path / "shots", (0, 12, 34, 46), late={0: 0.03})
    editor, truth = geonb.edit(folder), float(arrivals(0, 10)[0])
    assert not point(editor, "S0", 10)["kept"]
    editor.move("S0", 10, 0.5 * truth)
    editor.move("S0", 10, truth)
    (row,) = editor.edits
    assert row.value == pytest.approx(truth + 0.03, abs=0.001)  # on the record's own clock

    result = geonb.invert(folder, edits=editor.path, max_iterations=2, max_attempts=1, approve=True)
    fit = result["fit"].query("record == 'S0' and receiver_x == 10").iloc[0]
    assert (fit["used"], fit["observed"]) == (True, pytest.approx(truth, abs=1e-6))
    again = geonb.edit(result, "again.csv")
    assert point(again, "S0", 10)["ms_predicted"] == pytest.approx(1000 * fit["predicted"])
    assert list(again.kept) == list(editor.kept)


def test_the_widget_sends_one_gather_on_the_clock_of_its_picks(tmp_path, monkeypatch):
    editor = geonb.edit(write_shots(tmp_path / "shots", late={1: 0.03}))
    widget, sent = EditorWidget(editor), []
    monkeypatch.setattr(widget, "send", lambda *message: sent.append(message))
    widget.act({"action": "show", "group": "S1", "whole": False, "token": "1"})
    ((clock, (samples,)),) = sent
    trace = np.abs(np.frombuffer(samples, "<i2").reshape(24, clock["length"])[10].astype(float))
    onset = clock["start"] + clock["step"] * np.argmax(trace > 0.05 * trace.max())
    assert onset == pytest.approx(1000 * arrivals(24, 20)[0], abs=1.5)

    widget.act({"action": "move", "moves": [[34, 9.5]]})
    widget.follow()
    assert np.frombuffer(widget.state["columns"]["ms"])[34] == pytest.approx(9.5)


def test_picks_shots_and_geophones_of_a_pick_file_are_edited_and_undone():
    editor = geonb.edit(changed(line(), "S0", lambda time: time + 0.012, [30]))
    start = editor.kept.copy()
    editor.move("S0", 30, point(editor, "S0", 30)["time"] - 0.001)
    assert editor.kept.sum() == start.sum() + 1  # QC leaves a person's pick alone
    editor.reject("geophone 8")
    editor.reject("S2")
    assert [(row.target, row.low) for row in editor.edits] == [("S0", 30), ("*", 8), ("S2", None)]
    assert editor.kept.sum() == 4 * 22
    for _ in range(3):
        editor.undo()
    assert (list(editor.kept), len(editor.edits)) == (list(start), 0)

    for x, time, said in ((30, 25, "in seconds"), (31.2, 0.02, "nearest is at 32 m")):
        with pytest.raises(GeonbError, match=said):
            editor.move("S0", x, time)

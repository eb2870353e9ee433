import json
import re
import subprocess
import sys

import pytest

from geonb.earth.edits import read_edits

pytestmark = pytest.mark.browser
CELLS = [
    "%load_ext geonb\nimport geonb\ngeonb.edit('line')",
    "%invert line --dim 1 --edits line_edits.csv --exclude-steps qc,report --approve",
]


def test_edits_by_mouse_keys_and_rule_replay_without_the_widget(lab, line):
    page = lab.page
    lab.open("job.ipynb", CELLS)
    lab.command("notebook:run-cell")
    editor = page.get_by_role("group", name="Data editor")

    def rows_after(message):
        editor.get_by_role("status").get_by_text(message).wait_for()
        return [row.effect[:5] for row in read_edits(lab.root / "line_edits.csv")]

    def middle(point):
        box = editor.locator(f"[data-point='{point}'] .geonb-marker").first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    editor.get_by_label("yx", exact=False).uncheck()
    page.mouse.click(*middle(0))
    clicked = ("reject", "SYN01", "xy", "0.001", "0.001")
    assert rows_after("1 point rejected") == [clicked]

    (left, level), (right, _) = middle(6), middle(12)
    page.mouse.move(left - 2, level)
    page.mouse.down()
    page.mouse.move(right + 2, level)
    page.mouse.up()
    assert rows_after("7 points rejected") == [clicked, ("reject", "SYN01", "xy", "0.01", "0.1")]

    page.keyboard.press("z")
    assert rows_after("Undone") == [clicked]
    for key in "]s":
        page.keyboard.press(key)
    assert rows_after("68 points rejected")[1:] == [("reject", "SYN02", "", None, None)]

    editor.get_by_label("Rule").select_option(label="Period (s) above")
    editor.get_by_label("Limit").fill("200")
    editor.get_by_text("Matches: 8 kept, 2 rejected").wait_for()
    lab.button("Reject matches").click()
    assert len(rows_after(re.compile("^8 points rejected"))) == 6

    page.locator(".jp-Cell-inputArea").nth(1).click()
    lab.command("notebook:run-cell")
    page.get_by_text("Left out: SYN02").first.wait_for()
    assert [cell.source for cell in lab.save("job.ipynb").cells] == CELLS
    command = [sys.executable, "-m", "geonb", "replay", str(lab.root / "job.ipynb"), "--json"]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (found["outcome"], found["results"], lab.script_errors) == ("Reproduced", 1, [])

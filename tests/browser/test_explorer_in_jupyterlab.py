import json
import re
import subprocess
import sys

import pytest
from contact_line import measured, sequence, write_unified
from playwright.sync_api import expect

import geonb

pytestmark = pytest.mark.browser
FIRST = """import geonb
line = geonb.invert("line.ohm", approve=True, exclude_steps="report")
line.explore()"""


@pytest.mark.usefixtures("blank_figures")
def test_a_section_is_questioned_by_mouse_and_the_cells_replay(lab):
    """The ground is 100 Ω·m up to 17 m along the line, and 400 Ω·m beyond."""
    write_unified(measured(sequence(size=16)), lab.root / "line.ohm")
    page, explorer = lab.page, lab.page.locator(".geonb-explorer")
    lab.open("job.ipynb", [FIRST, "last = True"])
    lab.command("notebook:run-cell")
    axes, code = explorer.locator(".nsewdrag").first, explorer.locator("pre")
    axes.wait_for()
    (folder,) = lab.root.glob("geonb_runs/runs/*")
    python = geonb.open_run(folder).explore()
    (start, end), bottom = python.view.span, python.view.bottom

    def at(distance, depth):
        box = axes.bounding_box()
        across = (distance - start) / (end - start)
        return box["x"] + across * box["width"], box["y"] + depth / bottom * box["height"]

    def drag(*points):
        page.mouse.move(*points[0])
        page.mouse.down()
        for point in points[1:]:
            page.mouse.move(*point, steps=3)
        page.mouse.up()

    def insert():
        lab.button("Insert as cell").click()
        explorer.get_by_text("Inserted below").wait_for()
        return code.inner_text()

    expect(page.locator(".jp-RenderedImage")).to_be_hidden()
    page.mouse.click(*at(24.4, 1.2))
    value = python.at(24.4, 1.2)["resistivity"]
    expect(page.get_by_role("tooltip")).to_contain_text(re.compile(f"{value:.0f} Ω·mResolution"))
    explorer.get_by_role("img", name="Data that constrain the cell").wait_for()

    drag(at(8, 0.5), at(14, 3))
    explorer.locator(".geonb-card").wait_for()
    box = [float(number) for number in re.findall(r"\d+\.\d+", code.inner_text())]
    assert box == pytest.approx([8, 14, 0.5, 3], abs=0.1)
    cells = [insert()]

    picture = explorer.locator(".imagelayer image").first
    before = picture.get_attribute("href")
    handle = explorer.locator(".noUi-handle").bounding_box()
    x, y = handle["x"] + handle["width"] / 2, handle["y"] + handle["height"] / 2
    drag((x, y), (x - 40, y))
    explorer.get_by_text("Preview from the linearised problem: Apply runs").wait_for()
    expect(picture).not_to_have_attribute("href", before)
    lab.button("Apply").click()
    explorer.get_by_text("through the explorer").first.wait_for()
    expect(code).to_contain_text("geonb.invert(line, smoothing=")

    lab.button("Horizon").click()
    explorer.get_by_text("Click at each bend").wait_for()
    explorer.get_by_label("Label", exact=True).first.fill("<i>Rock</i> $1$")
    page.mouse.click(*at(5, 2))
    page.mouse.dblclick(*at(28, 3))
    explorer.locator(".annotation-text").get_by_text("<i>Rock</i> $1$").wait_for()
    cells.append(insert())

    expect(page.locator(".jp-CodeCell .geonb-card")).to_have_count(2)
    assert [cell.source for cell in lab.save("job.ipynb").cells] == [FIRST, *cells, "last = True"]
    assert (lab.root / "job.ipynb").stat().st_size < 200_000
    command = [sys.executable, "-m", "geonb", "replay", str(lab.root / "job.ipynb"), "--json"]
    found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    assert (found["outcome"], found["results"], lab.script_errors) == ("Reproduced", 4, [])

"""Take the screenshots of the README and the manual, in real JupyterLab, on the synthetic line."""

import io
import os
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from typing import Any

from PIL import Image

from geonb import invert, run_batch
from geonb.examples import ert_series, mt_profile, site

IMAGES = Path(__file__).parent / "images"
sys.path[:0] = [str(Path(__file__).parents[1] / "tests" / name) for name in ("browser", "llm")]
from lab_driver import running_lab  # noqa: E402
from scripted import ScriptedServer, call  # noqa: E402

VIEWPORT = {"width": 1440, "height": 860}
WORDS = "A static shift scales apparent resistivity at every period, and leaves the phase alone."
SCRIPT = """from pathlib import Path

folder = Path("synthetic_line")
for path in folder.glob("*.edi"):
    print(path.stem)
"""


def picture(lab: Any, part: Any) -> Image.Image:
    lab.page.mouse.move(0, 0)
    lab.page.wait_for_timeout(1500)  # images arrive and transitions end
    return Image.open(io.BytesIO(part.screenshot())).convert("RGB")


def save(image: Image.Image, name: str) -> None:
    IMAGES.mkdir(exist_ok=True)
    image.save(IMAGES / f"{name}.png", optimize=True)


def side_by_side(tabs: list[Image.Image]) -> Image.Image:
    width, height = tabs[0].size
    strip = Image.new("RGB", (len(tabs) * (width + 8) + 8, height + 16), "gray")
    for place, tab in enumerate(tabs):
        strip.paste(tab, (8 + place * (width + 8), 8))
    return strip


def set_theme(lab: Any, theme: str) -> None:
    lab.command("apputils:change-theme", theme=theme)
    lab.page.locator(f"body[data-jp-theme-name='{theme}']").wait_for(state="attached")
    lab.page.locator("#jupyterlab-splash").wait_for(state="detached")


def take(lab: Any) -> None:
    page, panel = lab.page, lab.panel
    lab.open("basin.ipynb", [""])
    lab.right_click("synthetic_line", "QC with geonb")
    panel.reply(0, "success", "needs_review")
    panel.resize(400)
    panel.send("Invert it in 1D, periods below 100 s")
    panel.reply(1, "waiting").get_by_role("button", name="Pin this prompt").click()
    panel.exchanges.last.evaluate("reply => reply.scrollIntoView()")
    panel.box.focus()
    save(picture(lab, page), "approval")

    panel.button("Approve").click()
    panel.reply(1, "success")
    lab.command("geonb:save-session")
    page.get_by_text("Saved to").wait_for()
    page.get_by_text("Saved to").wait_for(state="detached")
    panel.resize(200)  # it stops at its least width
    tabs = []
    for theme in ("JupyterLab Light", "JupyterLab Dark"):
        set_theme(lab, theme)
        for tab in ("Chat", "Sessions") if theme.endswith("Light") else ("Chat", "Figures"):
            panel.tab(tab)
            tabs.append(picture(lab, panel.node))
    save(side_by_side(tabs), "narrow")

    panel.resize(400)
    panel.button("View Stitched 1D models").click()
    lab.command("application:toggle-left-area")
    save(picture(lab, page), "figures")


def take_assistant(lab: Any) -> None:
    panel, model = lab.panel, ScriptedServer()
    script = call("propose_script", script=SCRIPT, purpose="List the stations.")
    model.script(call("search_references", query="static shift"), WORDS, script)
    set_theme(lab, "JupyterLab Light")
    lab.open("questions.ipynb", [""])
    lab.command("geonb:show-settings")
    panel.node.get_by_label("Provider").select_option("compatible")
    panel.resize(360)
    for label, typed in [("Address", f"{model.url}/v1"), ("Model", "scripted")]:
        panel.node.get_by_label(label, exact=True).fill(typed)
        panel.node.get_by_label(label, exact=True).blur()
    panel.node.get_by_text("geonb will send").wait_for()
    tabs = [picture(lab, panel.node)]
    panel.tab("Chat")
    panel.send("What is a static shift?")
    panel.reply(0, "success")
    tabs.append(picture(lab, panel.node))
    set_theme(lab, "JupyterLab Dark")
    panel.send("List the stations with a script")
    panel.reply(1, "waiting")
    save(side_by_side([*tabs, picture(lab, panel.node)]), "assistant")
    model.close()


def take_editor(lab: Any) -> None:
    run = (
        "geonb.invert('synthetic_line', dim=1, component='xy', keep_flags='outlier', approve=True)"
    )
    lab.open("editing.ipynb", [f"import geonb\ngeonb.edit({run})"])
    lab.command("notebook:run-cell")
    editor = lab.page.get_by_role("group", name="Data editor")
    editor.get_by_label("Station", exact=True).select_option("SYN05")
    editor.get_by_label("Rule").select_option(label="Misfit (errors) above")
    editor.get_by_label("Limit").fill("3")
    save(picture(lab, editor), "editor")


def take_explorer(lab: Any) -> None:
    run = "geonb.invert(geonb.examples.site() / 'ert', approve=True)"
    logs = "ert.overlay(boreholes='synthetic_surveys/boreholes')"
    lab.open(
        "exploring.ipynb", [f"import geonb.examples\nert = {run}\nsite = {logs}\nsite.explore()"]
    )
    lab.command("notebook:run-cell")
    page, explorer = lab.page, lab.page.locator(".geonb-explorer")
    page.set_viewport_size({"width": 1440, "height": 1500})
    axes = explorer.locator(".nsewdrag").first
    axes.wait_for()
    box = axes.bounding_box()
    axes.click(position={"x": 0.39 * box["width"], "y": 0.2 * box["height"]})
    explorer.get_by_text("Strongest").wait_for()
    page.wait_for_timeout(1500)
    save(Image.open(io.BytesIO(explorer.screenshot())).convert("RGB"), "explorer")
    page.set_viewport_size(VIEWPORT)


def draw_feature_test() -> None:
    section = invert(site() / "ert", approve=True)
    answer = section.test_feature(distance=(22, 42), depth=(2, 5.5))
    save(Image.open(io.BytesIO(answer.figures["sections"].png())).convert("RGB"), "feature-test")


def take_batch(page: Any) -> None:
    lines = sorted(ert_series("lines").iterdir())
    lines[1].write_bytes(lines[1].read_bytes()[:300])
    page.set_viewport_size({"width": 1240, "height": 400})
    page.goto(run_batch("ert", lines, approve=True).index.as_uri())
    save(Image.open(io.BytesIO(page.screenshot(full_page=True))).quantize(), "batch")


def main() -> None:
    os.environ |= {"GEONB_USER": "demo", "GEONB_MODEL": "offline"}
    with tempfile.TemporaryDirectory() as root, tempfile.TemporaryDirectory() as home:
        mt_profile(Path(root, "synthetic_line"))
        with running_lab(Path(root), Path(home), viewport=VIEWPORT) as lab:
            take_editor(lab)
            take_explorer(lab)
            take(lab)
            take_assistant(lab)
            with chdir(root):
                take_batch(lab.page)
                draw_feature_test()


if __name__ == "__main__":
    main()

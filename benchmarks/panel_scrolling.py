"""Scroll a chat of 200 exchanges and 500 figures, beside JupyterLab's view of the same notebook.

    python benchmarks/panel_scrolling.py

Each view is scrolled by 60 px a frame (3,600 px/s) for 600 frames, in headless Chromium with no
GPU. A frame is late if it takes over 25 ms, where 16.7 ms is due.
"""

import contextlib
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import geonb

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/browser"))
from lab_driver import running_lab
from long_chat import write_long_chat

SCROLL = """async (view, step) => {
    const frame = () => new Promise(requestAnimationFrame);
    const times = [await frame()];
    const start = view.scrollTop;
    while (times.length <= 600) {
        view.scrollBy(0, step);
        times.push(await frame());
    }
    return [times, Math.abs(view.scrollTop - start)];
}"""


def scroll(page: Any, name: str, selector: str, step: int) -> float:
    page.wait_for_timeout(3000)
    times, pixels = page.locator(selector).first.evaluate(SCROLL, step)
    frames = np.diff(times)
    print(
        f"{name:9}{1000 / frames.mean():5.0f} frames/s, {np.mean(frames > 25):5.1%} late, "
        f"longest {frames.max():4.0f} ms, over {pixels:,.0f} px"
    )
    return float(frames.mean())


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        root = Path(scratch)
        write_long_chat(geonb.qc(geonb.examples.mt_profile("line")), root / "long.ipynb")
        print(f"The notebook holds {(root / 'long.ipynb').stat().st_size / 1e6:.0f} MB.")
        with running_lab(root, root / "home", viewport={"width": 1500, "height": 950}) as lab:
            lab.open("long.ipynb")
            lab.page.wait_for_timeout(20_000)  # JupyterLab goes on drawing cells while it is idle
            start = time.perf_counter()
            lab.command("geonb:open")
            lab.page.locator(".geonb-Exchange:last-child img").first.wait_for()
            print(f"The panel opens in {time.perf_counter() - start:.1f} s.")
            chat = scroll(lab.page, "Chat", ".geonb-Conversation", -60)
            lab.panel.tab("Figures")
            figures = scroll(lab.page, "Figures", ".geonb-Gallery", 60)
            peer = scroll(lab.page, "Notebook", ".jp-Notebook .jp-WindowedPanel-outer", 60)
        print(f"Ratios to the notebook: Chat {peer / chat:.1f}, Figures {peer / figures:.1f}")


if __name__ == "__main__":
    main()

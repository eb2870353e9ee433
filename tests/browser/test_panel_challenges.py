"""Arguing with a section from the side panel."""

import numpy as np
import pytest
from playwright.sync_api import expect
from small_line import Line

pytestmark = pytest.mark.browser


def test_a_feature_is_tested_and_followed_up(lab, blank_figures):
    line, panel = Line(12), lab.panel
    body = line.resistance(lambda x, z: np.where((abs(x - 6.5) < 1.5) & (z < 1.5), 20, 100))
    line.survey(body, 0.02).export(lab.root / "line.ohm")
    lab.visit()
    lab.command("geonb:open")
    panel.send("invert line.ohm with 2% error, 1 m cells, no QC and no report")
    panel.reply(0, "waiting")
    panel.button("Approve").click()
    panel.reply(0, "success", "needs_review")

    panel.send("is the conductor at 5 to 8 m along the line, 0 to 1.5 m deep, required?")
    tested = panel.reply(1, "success", "needs_review")
    expect(tested).to_contain_text("Required: the data need the region 5 to 8 m")
    expect(tested.get_by_role("button", name="View With and without the feature")).to_be_visible()

    panel.send("how likely is it to be below 60 ohm-m there, from 10 models?")
    expect(panel.reply(2, "success", "needs_review")).to_contain_text("Probability, below 60 Ω·m")

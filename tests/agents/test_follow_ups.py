"""What one request in words takes over from another, and what it must not."""

import shutil

import pytest

import geonb

pytestmark = pytest.mark.usefixtures("blank_figures")
FIRST = "invert with a 5% error floor"


@pytest.mark.parametrize("variations", [False, True])
def test_other_words_are_not_handed_an_approvals_changes(line, variations, monkeypatch):
    first = geonb.ask(FIRST, line).pending.approve(error_floor=0.12, allow_variations=variations)
    assert "error_floor is 0.12, not 0.05" in first.warnings[0]
    second = geonb.ask("again with a 5% error floor", line, after=first)
    assert second.state == "waiting" and "error floor of 5%" in second.summary
    second.pending.approve()
    assert second.run_dir != first.run_dir

    monkeypatch.setenv("GEONB_REPLAY", "replay")
    again = geonb.ask(FIRST, line)
    replayed = [again, geonb.ask("again with a 5% error floor", line, after=again)]
    assert [each.decisions[0]["settings"]["error_floor"] for each in replayed] == [0.12, 0.05]


def test_other_words_share_an_approval_that_changed_nothing(line):
    first = geonb.ask(FIRST, line).pending.approve()
    assert geonb.ask("1D inversion, 5% floor", line).run_dir == first.run_dir


def test_the_same_words_with_a_solver_option_are_a_variation(line):
    geonb.ask(FIRST, line).pending.approve(error_floor=0.12, allow_variations=True)
    assert geonb.ask(FIRST, line, max_iterations=9).decisions[0]["covered_by"]


def test_again_reopens_a_modified_card(line):
    first = geonb.ask("invert", line).pending.approve(error_floor=0.12)
    assert "error floor of 12%" in geonb.ask("again", line, after=first).pending.proposal.headline


def test_a_check_in_between_passes_the_inversions_settings_on(line):
    first = geonb.ask("invert", line).pending.approve(error_floor=0.07, keep_flags=["outlier"])
    checked = geonb.ask("check periods below 1 s", line, after=first)
    wanted = {"error_floor": 0.07, "layers": 30, "period_range": [None, 1.0]}
    for parent in (checked, geonb.open_run(checked.run_dir)):
        settings = geonb.ask("invert with 30 layers", line, after=parent).plan.settings
        assert settings == wanted | {"keep_flags": ["outlier"]}
    other = shutil.copytree(line, "other")
    assert geonb.ask("invert with 30 layers", other, after=checked).plan.settings == wanted


@pytest.mark.parametrize(
    ("words", "meant"), [("run QC on kap04", "kap03"), ("QC the willy line", "willy_L18")]
)
def test_a_word_that_is_nearly_another_folder_is_asked_about(line, words, meant):
    shutil.copytree(line, meant)
    assert f"Ask again with ./{meant}," in geonb.ask(words, line)["question"]
    assert geonb.ask(words, meant).state == "finished"

import pytest
from matplotlib.figure import Figure

from geonb.display.axes import log_ticks, plain, short_name


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "0"), (0.001, "0.001"), (-250, "−250"), (1e4, "10⁴"), (3e-5, "3×10⁻⁵"), (11e5, "1.1×10⁶")],
)
def test_plain(value, text):
    assert plain(value) == text


def test_short_names_keep_both_ends():
    assert short_name("project_line3_station07", 12) == "proje…tion07"
    assert short_name("two\nlines") == "two lines"


@pytest.mark.parametrize(
    ("limits", "labels"),
    [
        ((8, 120), ["10", "20", "50", "100"]),
        ((1e5, 0.01), ["0.01", "1", "100", "10⁴"]),
        ((101, 135), ["110", "120", "130"]),
    ],
)
def test_log_ticks_are_round_and_few(limits, labels):
    ax = Figure().add_subplot(yscale="log", ylim=limits)
    log_ticks(ax.yaxis, 5)
    assert [label.get_text() for label in ax.get_yticklabels()] == labels

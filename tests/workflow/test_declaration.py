from pathlib import Path

import pytest

from geonb.agents.mt.inversion import Inv1DSettings
from geonb.errors import SettingsError
from geonb.notebook.line import parse_line
from geonb.workflow.declaration import canonical
from geonb.workflow.options import as_options


@pytest.mark.parametrize(
    ("name", "spellings", "value"),
    [
        ("error_floor", [0.07, "0.07", "7%", " 7 %"], 0.07),
        ("period_range", [(0.1, 10), "0.1 10", "0.1,10", "[0.1, 10]", "0.1:10"], [0.1, 10.0]),
        ("period_range", [(None, 10), ":10", "none 10", (0, 10)], [None, 10.0]),
        ("exclude_stations", [["B", "A 1"], "A 1, B", ("B", "A 1", "B")], ["A 1", "B"]),
        ("component", ["XY", "xy"], "xy"),
    ],
)
def test_spellings_of_one_value_are_one_request(name, spellings, value):
    for spelling in spellings:
        assert canonical(Inv1DSettings, {name: spelling}) == {name: value}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"eror_floor": 0.1}, "Did you mean 'error_floor'"),
        ({"error_floor": 5}, "less than 1.*0.05, or 5%"),
        ({"period_range": (10, 1)}, "smaller number comes first"),
        ({"period_range": 10}, "two numbers"),
        ({"period_range": (-1, 1)}, "positive"),
        ({"layers": 10**6}, "less than or equal to 200"),
        ({"layers": True}, "layers"),
        ({"error_floor": False}, "error_floor"),
        ({"keep_flags": "outliers"}, "Did you mean 'outlier'"),
    ],
)
def test_a_bad_setting_is_named_with_a_remedy(settings, message):
    with pytest.raises(SettingsError, match=message):
        canonical(Inv1DSettings, settings)


def test_settings_written_as_options_read_back_the_same():
    settings = canonical(
        Inv1DSettings,
        {
            "error_floor": "7%",
            "period_range": (None, 1 / 3),
            "exclude_stations": ['say "x"', "North Ridge", "it's"],
            "edits": [{"action": "reject", "station": "=1+1", "period_min": 1 / 3}],
            "layers": 20,
        },
    )
    text = " ".join(as_options(settings, Inv1DSettings.model_fields, Path("geonb_runs")))
    assert canonical(Inv1DSettings, parse_line("invert", f"data {text}", {}).settings) == settings

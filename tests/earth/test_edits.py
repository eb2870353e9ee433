import csv
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from geonb.earth.edits import Edit, Edits, read_edits
from geonb.errors import FormatError

CLEAN = "action,station,component,period_min,period_max\nreject,007,xy,0.5,12.5\nrestore,B,,,\n"
ROWS = (Edit("reject", "007", "xy", 0.5, 12.5), Edit("restore", "B"))


def read(text, encoding="utf-8"):
    Path("edits.csv").write_bytes(text.encode(encoding))
    return read_edits("edits.csv").rows


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Line 3, second pass\n\n" + CLEAN.replace("\n", "\n,,,,\n"),
        CLEAN.upper().replace("PERIOD_", "Period "),
        "\ufeff" + CLEAN,
        CLEAN.replace("period_max", "Period max (s),Notes"),
    ],
)
def test_a_table_as_people_save_it_gives_the_clean_rows(text):
    assert read(text) == ROWS


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
def test_other_encodings(encoding):
    assert read("action,station\nreject,Süd-Hügel\n", encoding)[0].target == "Süd-Hügel"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            CLEAN.replace("period_max", "periodmax"),
            "edits.csv:1: .*'periodmax'.*period_min, period_max",
        ),
        (CLEAN.replace("12.5", "12 s"), "edits.csv:2: period_max holds '12 s'"),
        (CLEAN.replace("12.5", '"1,250"'), "thousands or decimals"),
        (CLEAN.replace("12.5", "0.1"), "edits.csv:2: .*Swap them"),
        (CLEAN.replace("0.5,", "0,5,"), "edits.csv:2: the row has 6 cells"),
        (CLEAN.replace(",B,", ",,"), "edits.csv:3: the row has no station"),
        ("action,station,version\nreject,A,2\n", "Upgrade geonb"),
        ("reject,A\n", "no line names the columns action and station"),
    ],
)
def test_a_bad_table_is_refused_with_its_line(text, message):
    with pytest.raises(FormatError, match=message):
        read(text)


@given(st.from_regex(r"['=+@\-]{0,3}[a-z0-9<>,;\"(]{1,8}", fullmatch=True), st.floats(1e-6, 1e6))
def test_any_name_survives_a_round_trip_and_is_never_a_formula(name, period):
    edits = Edits((Edit("reject", name, low=period, reason=name),))
    edits.save("edits.csv")
    assert read_edits("edits.csv") == read_edits(edits.to_rows()) == edits
    cells = [cell for row in csv.reader(Path("edits.csv").read_text().splitlines()) for cell in row]
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)


def test_a_dataframe_is_a_table_too():
    assert read_edits(pd.DataFrame(Edits(ROWS).to_rows())).rows == ROWS

from pathlib import Path

import pytest

import geonb
from geonb.mt.formats.edi_writer import write_edi
from geonb.mt.lines import survey_lines


@pytest.fixture
def two_lines(make_site):
    def write(folder):
        for n in range(8):
            path = Path(folder(n // 4)) / f"S{n}.edi"
            path.parent.mkdir(parents=True, exist_ok=True)
            write_edi(make_site(f"S{n}", 100 * (n % 4), 500 * (n // 4)), path)

    return write


def test_the_card_lists_and_maps_lines_and_one_can_be_chosen(two_lines, blank_figures):
    two_lines(lambda row: "area")
    result = geonb.qc("area")
    assert result["lines"][["line", "first", "last"]].values.tolist() == [
        ["1", "S0", "S3"],
        ["2", "S4", "S7"],
    ]
    assert result["lines"]["length"].tolist() == pytest.approx([300, 300], rel=0.01)
    assert "lines" in result.figures and "several_lines" in set(result["findings"]["code"])
    chosen = geonb.qc("area", line=2)["sites"]
    assert chosen.names == geonb.read("area", line="2").names == ["S4", "S5", "S6", "S7"]
    assert geonb.qc(chosen, line=2)["sites"].names == chosen.names
    assert "no line '1'" in geonb.qc(chosen, line=1).error


def test_subfolders_are_lines(two_lines, blank_figures):
    two_lines(lambda row: f"area/{('south', 'north')[row]}")
    refused = geonb.qc("area")
    assert "north and south" in refused.error and "line" in refused.error_fix_hint
    assert geonb.qc("area", line="South")["sites"].names == ["S0", "S1", "S2", "S3"]


def test_real_profiles_are_one_line_each_and_avg_files_are_lines(field_data):
    for folder in (field_data / "mt/profiles").iterdir():
        assert len(survey_lines(geonb.read(folder))) == 1, folder
    zonge = field_data / "mt/zonge"
    for line, stations in (("K1", 47), (2, 28), ("L14.avg", 58)):
        sites = geonb.read(zonge, line=line, crs="UTM 49N")
        assert [len(names) for names in survey_lines(sites).values()] == [stations]
    assert list(survey_lines(geonb.read([zonge / "K1.AVG", zonge / "K2.AVG"]))) == ["K1", "K2"]

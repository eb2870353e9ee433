"""Positions from a table."""

from pathlib import Path

import pandas as pd
import pytest
from click.testing import CliRunner

import geonb
from geonb.cli import main
from geonb.earth.grids import in_degrees
from geonb.earth.positions import Place, read_places
from geonb.errors import FormatError, GeonbError
from geonb.mt.reading import read_sites, survey_files, with_positions

TABLE = "station,latitude,longitude,elevation\nS-01,45.5,-10.25,100\nS-02,45.75,-10.25,\n"


def table(text, name="positions.csv"):
    Path(name).write_bytes(text.encode())
    return name


@pytest.fixture
def unplaced(edi_file):
    for name in ("s1", "s2"):
        edi_file(("P1", name), ("LAT=", "A="), ("LONG=", "B="), name=f"line/{name}.edi")


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "# Line 3\n#,Station No.,Lat.,Long.,Elevation (km)\n1,S-01,45.5,-10.25,0.1\n# rain\n"
        "2,S-02,45.75,-10.25,\n3,S-03,0,0,0\n",
        "Line 3, surveyed in May\n\nSite;Lon;Lat;Elev (m);N sats\r\n"
        "S-01;-10,25;45,5;100;wet\r\n;;;;\r\nS-02;-10,25;45,75;;\r\nS-03;;;;lost\r\n",
        "Station_ID\tLAT [deg]\tLONG [deg]\tAlt (ft)\n"
        "S-01\t45°30'00\"N\t10:15 W\t328.0839895013123\nS-02\t45 45 0\t-10:15:00\t\n",
    ],
)
def test_a_table_as_people_type_it(text):
    assert read_places(table(text)) == [
        Place("S-01", 45.5, -10.25, elevation=pytest.approx(100)),
        Place("S-02", 45.75, -10.25),
    ]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (TABLE.replace("45.75", "2850004"), 3, "'2850004' is not a latitude"),
        (TABLE.replace("45.75", ""), 3, "one coordinate"),
        (TABLE.replace("S-02", "S-01"), 3, "S-01 has two positions"),
        (TABLE.replace("S-02", ""), 3, "names no station"),
        (TABLE.replace("latitude", "Latitude (S)"), 1, "latitude_.s.' is not understood"),
        (TABLE.replace("elevation", "lat_min"), 1, "'lat_min' is not understood"),
        (TABLE.replace("elevation", "N/S"), 1, "'n/s' is not understood"),
        ("station,easting (km),northing (km)\nA,400,3000\n", 1, "not understood"),
        (TABLE.replace(",100", ",-9999"), 2, "not a real one"),
        (TABLE.partition("\n")[2], None, "no line names the columns"),
        ('"Station" "GridE" "GridN" "Elev"\n1\t500 600 7\n2 600 7\n', 3, "3 cells"),
    ],
)
def test_a_bad_table_is_named_with_its_line(text, line, cause):
    with pytest.raises(FormatError, match=cause) as raised:
        read_places(table(text))
    assert raised.value.line == line


def test_a_grid_gives_the_degrees_that_define_it():
    """A zone's false origin is on its central meridian and the equator."""
    (north,), _ = in_degrees([Place("a", easting=500_000, northing=0)], "UTM 49N")
    (south,), _ = in_degrees([Place("a", easting=500_000, northing=1e7)], "utm zone 1 south")
    found = north.latitude, north.longitude, south.latitude, south.longitude
    assert found == pytest.approx((0, 111, 0, -177), abs=1e-9)


def test_a_grid_that_does_not_fit_its_system_is_swapped_aloud_or_refused():
    (right,), said = in_degrees([Place("a", easting=4e5, northing=3e6)], "EPSG:32649")
    (swapped,), warning = in_degrees([Place("a", easting=3e6, northing=4e5)], "EPSG:32649")
    assert (swapped.latitude, said, list(warning)) == (right.latitude, {}, ["swapped_axes"])
    with pytest.raises(GeonbError, match="outside the area of WGS 84 / UTM zone 49N"):
        in_degrees([Place("a", easting=37_400_000, northing=3e6)], "EPSG:32649")
    with pytest.raises(GeonbError, match="outside the area"):
        in_degrees([Place("a", easting=109.5, northing=25.7)], "EPSG:32649")
    with pytest.raises(GeonbError, match="south or north"):
        in_degrees([right], "UTM 11S")
    for name in ("IAU_2015:49900", "UTM 61N", "UTM 49", "EPSG:5703"):
        with pytest.raises(GeonbError, match="Give an EPSG code"):
            in_degrees([right], name)


@pytest.mark.usefixtures("unplaced")
def test_a_table_in_the_folder_places_stations_whatever_the_spelling_of_their_names():
    table("station,lat,lon\nS-02,2,20\nS-01,1,10\n", "line/gps.csv")
    table("station,crew\nS-01,A\n", "line/log.csv")
    sites = read_sites("line")
    assert [(s.latitude, s.elevation, s.placed_by) for s in sites] == [
        (1, 80, "gps.csv, row S-01"),
        (2, 80, "gps.csv, row S-02"),
    ]
    assert {finding.severity for finding in sites.findings} == {"info"}
    assert [path.name for path in survey_files("line")] == ["s1.edi", "s2.edi", "gps.csv"]
    table(TABLE, "line/planned.csv")
    sites = read_sites("line")
    assert sites[0].latitude is None and sites.findings[0].code == "several_tables"


def test_a_table_in_the_folder_never_overrides_a_file_but_a_given_one_does(edi_file):
    edi_file(("P1", "s1"), name="line/s1.edi")
    given = table(TABLE, "line/gps.csv")
    assert read_sites("line")[0].latitude == -12.5 and len(survey_files("line")) == 1
    assert geonb.read("line", positions=pd.read_csv(given))[0].latitude == 45.5
    assert "unused_crs" in [finding.code for finding in geonb.read("line", crs=32649).findings]


@pytest.mark.usefixtures("unplaced")
@pytest.mark.parametrize(
    ("rows", "latitudes", "code"),
    [
        ("A,1,9\nB,2,9", [1, 2], "paired_in_order"),
        ("MT02,1,9\nMT01,2,9", [2, 1], "paired_by_number"),
        ("A,1,9\nB,2,9\nC,3,9", [None, None], "not_in_table"),
        ("s2,1,9\nB,2,9", [None, 1], "not_in_table"),
    ],
)
def test_rows_are_paired_in_order_only_if_no_name_matches_and_the_counts_do(rows, latitudes, code):
    sites = read_sites("line", table(f"name,lat,lon\n{rows}"))
    assert [site.latitude for site in sites] == latitudes
    assert [f.code for f in sites.findings if f.severity == "warning"] == [code]


@pytest.mark.usefixtures("blank_figures")
def test_the_pairing_and_a_map_wait_on_the_card_and_an_edited_table_asks_again(line):
    rows = "".join(f"P{n},{500_000 + 100 * n},5000000\n" for n in range(5))
    table("station,x,y\n" + rows)
    waiting = geonb.invert(line, positions="positions.csv", crs="UTM 33N")
    card = waiting._repr_html_()
    assert "SYN01 is P0, and so on until SYN05 is P4" in card and "Station map" in card
    waiting.pending.approve()
    command = ["invert", "line", "--positions", "positions.csv", "--crs", "EPSG:32633"]
    assert CliRunner().invoke(main, command).exit_code == 0
    table("station,x,y\n" + rows.replace("500400", "500450"))
    assert geonb.invert(line, positions="positions.csv", crs="UTM 33N").state == "waiting"


def test_a_copied_name_yields_to_the_files_and_a_loose_match_to_an_exact_one(edi_file):
    for file, name in [("S1", "S1"), ("S2", "S1"), ("a", "L1+50"), ("b", "L1-50")]:
        edi_file(("P1", name), name=f"line/{file}.edi")
    sites = read_sites("line", table("name,lat,lon\nS1,1,9\nS2,2,9\nL1+50,3,9"))
    assert {site.file[:-4]: site.latitude for site in sites} == {
        "S1": 1,
        "S2": 2,
        "a": 3,
        "b": -12.5,
    }


def zonge_line(name, *stations):
    rows = "".join(f"2 {station} 8 ExHy 1 0 100 785\n" for station in stations)
    Path("line").mkdir(exist_ok=True)
    return table("skp Station Freq Comp Emag Ephz Resistivity Phase\n" + rows, f"line/{name}")


def test_a_zonge_line_is_placed_by_its_own_pegs_alone():
    first, pegs = zonge_line("100.avg", 25, 75), "dot,lat,lon\n0,10,20\n100,11,20\n"
    table(pegs, "line/other.stn")
    assert read_sites("line")[0].latitude is None
    own = table(pegs, "line/100.stn")
    zonge_line("single.avg", 50)
    latitudes = pytest.approx([10.25, 10.75], abs=1e-4)
    for source in ("line", [first, own]):
        sites = read_sites(source)
        assert [site.latitude for site in sites[:2]] == latitudes
        assert {finding.severity for finding in sites.findings} <= {"info"}
    in_memory = with_positions(read_sites(zonge_line("bare.avg", 25, 75)), own, None)
    assert [site.latitude for site in in_memory] == latitudes
    both = read_sites([first, "line/bare.avg"], own)
    assert "shared_pegs" in [finding.code for finding in both.findings]

"""Horizons, faults and proposed holes: their places, their files and their report."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from pyproj import Transformer

import geonb
from geonb.agents import ContextInputAgent
from geonb.agents.site.interpretation import InterpretationAgent
from geonb.earth.drawing import Drawing
from geonb.earth.drawn import marks_of, read_drawn
from geonb.earth.georeference import mapped_line
from geonb.earth.marks import Mark

pytestmark = pytest.mark.usefixtures("blank_figures")
DRAWN = {
    "horizons": {"=$Rock$ <b>": [(14, 2.5), (1, 2)]},
    "faults": {"F1": [(8, 0.5), (7, 2.5)]},
    "holes": {"P1": (10, 4)},
}
PLACES = np.array([(1, 2), (14, 2.5), (8, 0.5), (7, 2.5), (10, 0), (10, 4)])
QUIET = {"exclude_steps": ["report"]}


def drawn_on(result, **marks):
    """Without a run folder."""
    return InterpretationAgent().execute({"result": result} | marks)


def test_an_interpretation_is_marked_as_one_and_has_coordinates(site, ert):
    result = ert.interpret(**DRAWN)
    table = pd.read_csv(result.files["tables/interpretation.csv"])
    assert_allclose(table[["distance", "depth"]], PLACES)
    assert_allclose(table[["easting", "northing"]].T, site.at(PLACES[:, 0]), atol=0.01, rtol=0)
    assert_allclose(table["elevation"], 100 - PLACES[:, 1])
    assert set(table["crs"]) == {site.crs} and table["label"][0] == "'=$Rock$ <b>"

    page = result["report"].html
    assert result.summary.startswith("Interpretation: 1 horizon, 1 fault and 1 proposed hole")
    assert "are interpretation" in page and ert.run_dir.name in page and "$Rock$ &lt;b&gt;" in page
    ax = result["model"].plot(Figure((10, 5)).add_subplot())
    assert "Interpretation:" in ax.get_xlabel()
    assert {"=$Rock$ <b>", "F1", "P1"} <= {text.get_text() for text in ax.texts}

    *_, hole = json.loads(result.files["drawing.geojson"].read_text("utf-8"))["features"]
    degrees = Transformer.from_crs(site.crs, 4326, always_xy=True).transform(*site.at(10))
    assert_allclose(hole["geometry"]["coordinates"], [*degrees, 100], atol=1e-7, rtol=0)
    assert (hole["properties"]["status"], hole["properties"]["depth"]) == ("interpretation", 4)

    again = drawn_on(ert, table=result.files["tables/interpretation.csv"])
    assert again["interpretation"].equals(result["interpretation"])


def test_marks_add_up_and_go_to_cad(site, ert):
    ezdxf = pytest.importorskip("ezdxf")
    first = drawn_on(ert, faults="F1: 8 0.5, 7 2.5; F2: 3 0, 3 1")
    holes = site.holes({"A": (3, 0, {"Soil": 2})})
    last = drawn_on(first.overlay(boreholes=holes, **QUIET), faults={"F2": [(4, 0), (4, 9)]})
    assert [mark.label for mark in last["model"].marks] == ["A", "F1", "F2"]
    assert "F2 lies below the depth of investigation" in last.warnings[0]
    assert last["origin"]["run"] == ert.run_dir.name
    last["drawing"].save("faults.dxf")
    foot = list(ezdxf.readfile("faults.dxf").modelspace().query("POLYLINE")[1].points())[1]
    assert_allclose(tuple(foot), [*site.at(4), 91], atol=0.01, rtol=0)


def test_a_table_of_another_line_is_placed_by_map_or_doubted(site, ert, course):
    east, north = Transformer.from_crs(site.crs, 4326, always_xy=True).transform(*site.at([2, 9]))
    table = pd.DataFrame({"label": "H", "latitude": north, "longitude": east, "elevation": 98.5})

    def placed(**changed):
        return marks_of(read_drawn(table.assign(**changed), "horizon"), ert["model"], course)

    (mark,), doubted = placed()
    assert_allclose(mark.points, [[2, 1.5], [9, 1.5]], atol=0.01)
    assert not doubted
    assert placed(distance=[5, 12])[1] == ["H"]
    with pytest.raises(geonb.GeonbError, match="up to 96 m beside the line"):
        placed(latitude=north + 0.001)
    with pytest.raises(geonb.GeonbError, match="no latitude 140"):
        placed(latitude=140)


@pytest.mark.parametrize("is_mapped", [True, False])
def test_points_follow_a_line_that_bends_on_a_map_or_a_sites_own_grid(site, ert, course, is_mapped):
    past = np.maximum(course.distance - 8, 0)  # a turn of 37° to the right
    grid = np.column_stack(site.at(course.distance - 0.2 * past, 0.6 * past))
    north, east, line = mapped_line(course.distance, 0.3 * past, grid, is_mapped and site.crs)
    bent = replace(course, grid=grid, latitude=north, longitude=east)
    horizon = Mark("horizon", "H", [(0, 1), (8, 1), (14.5, 1)])
    section = replace(ert["model"], latitude=north, longitude=east, line=line, marks=(horizon,))
    table = Drawing.of(section, bent, "").points
    wanted = site.at([0, 8, 13.2], np.array([0, 0, 3.9]))
    assert_allclose(table[["easting", "northing"]].T, wanted, atol=0.002, rtol=0)
    assert table["crs"][0] == (site.crs if is_mapped else "the survey's own grid")
    (back,), doubted = marks_of(read_drawn(table), section, bent)
    assert_allclose(back.points, horizon.points)
    assert not doubted


def test_a_line_without_elevations_says_what_its_points_count_from(ert):
    level = replace(ert["model"], ground=0 * ert["model"].ground)
    drawn = drawn_on(replace(ert, data=ert.data | {"model": level}), holes="P: 3 2")
    assert "count from 0 at the ground" in drawn.warnings[0]


def test_a_table_is_read_as_people_save_it():
    text = "My picks\n\nKind;Label;Distance (m);Depth (m)\nHorizon;Rock;1;2,5\n;;;\nHole;P;3;4\n"
    Path("picks.csv").write_text(text)
    horizon = {"kind": "horizon", "label": "Rock", "distance": 1, "depth": 2.5}
    assert read_drawn("picks.csv", "horizon") == read_drawn("picks.csv")[:1] == [horizon]
    Path("picks.csv").write_text(text.replace("Hole", "Dyke"))
    with pytest.raises(geonb.GeonbError, match=r"picks.csv:6: there is no kind 'Dyke'"):
        read_drawn("picks.csv")


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ({"horizons": {"H": [(1, 2), (90, 2)]}}, r"“H” leaves the section, at \(90, 2\)"),
        ({"horizons": {"H": [(1, -2), (9, -2)]}}, "down from the ground at 0"),
        ({"faults": {"F": [(1, 2)]}}, "“F” has no length"),
        ({"holes": {"P": 3}}, "not given as pairs"),
        ({}, "Nothing was drawn"),
    ],
)
def test_what_cannot_be_drawn_is_refused(ert, given, told):
    with pytest.raises(geonb.GeonbError, match=told):
        raise drawn_on(ert, **given).exception


@pytest.mark.slow
def test_requests_add_to_a_section_and_leave_other_jobs_their_data(site, ert):
    site.logs({"A": (3, 0, {"Soil": 2})}).assign(crs=site.crs).to_csv("logs.csv", index=False)
    Path("top.csv").write_text("distance,depth\n1,2\n9,2\n")
    first = geonb.ask("draw the boreholes in logs.csv on the section, no report", after=ert)
    second = geonb.ask("add the horizons in top.csv, no report", after=first)
    assert [mark.kind for mark in second["model"].marks] == ["borehole", "horizon"]

    def read(request):
        config = ContextInputAgent().execute({"request": request})["config"]
        return config["workflow"], config["data_path"], config["settings"]

    assert read("suggest 3 more boreholes") == ("next_hole", None, {"suggestions": 3})
    assert read("jointly invert ERT and refraction from a/b") == ("joint_inversion", "a/b", {})

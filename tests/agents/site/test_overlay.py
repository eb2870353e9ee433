"""Boreholes and refractors on a section, and as its constraints."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pick_lines
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from pyproj import Geod, Transformer

import geonb
from geonb.agents.questioning.subject import inquiry_of
from geonb.agents.site.given import log_rows
from geonb.agents.site.overlay import OverlayAgent
from geonb.boreholes.palette import unit_colours
from geonb.earth.course import Course
from geonb.earth.interface_logs import logged_contacts
from geonb.earth.line import locate_line
from geonb.earth.logs import placed_logs
from geonb.earth.marks import Mark
from geonb.examples import mt_profile, site_truth, whole_site
from geonb.examples import site as example_site
from geonb.files.tables import write_csv
from geonb.seismic.refractor import refractor_of

pytestmark = pytest.mark.usefixtures("blank_figures")
ROCK = {"Soil": 2.0, "Rock": 5.0}
HOLES = {"A": (3, 0, ROCK), "B": (11, -1.5, ROCK), "Far": (7, 30, ROCK), "Past": (40, 0, ROCK)}
QUIET = {"exclude_steps": ["report"]}


def shown_on(result, **surveys):
    """Without a run folder."""
    return OverlayAgent().execute({"result": result} | surveys)


def logs_of(result, name):
    return [mark for mark in result["model"].marks if mark.label == name]


def test_holes_of_another_system_stand_at_their_places_and_far_ones_are_named(site, ert):
    logs = site.logs(HOLES)
    logs["x"], logs["y"] = Transformer.from_crs(site.crs, 32633, always_xy=True).transform(
        logs["x"], logs["y"]
    )
    shown = ert.overlay(boreholes=geonb.read(logs, crs=32633))
    table = shown["holes"].set_index("hole")
    assert_allclose(table[["distance", "offset"]], [each[:2] for each in HOLES.values()], atol=0.03)
    assert table["drawn"].tolist() == [True, True, False, False]
    assert "Far (30 m beside the line) and Past (25 m beyond its end)" in shown.warnings[0]
    soil, rock = logs_of(shown, "B")
    assert_allclose(rock.points, [[11, 2], [11, 5]], atol=0.01)
    assert (soil.unit, soil.colour) == ("Soil", unit_colours(ROCK)["Soil"])

    ax = geonb.open_run(shown.run_dir)["model"].plot(Figure((10, 5)).add_subplot())
    assert "B\n1.5 m NW" in [text.get_text() for text in ax.texts]
    assert {"Soil", "Rock"} <= {text.get_text() for text in ax.get_legend().get_texts()}
    assert ert.run_dir.name in shown["report"].html and "None" not in shown["report"].html
    assert inquiry_of(shown).smoothing == inquiry_of(ert).smoothing


def test_the_names_of_crowded_holes_never_cover_each_other(ert):
    logs = [Mark("borehole", f"Hole {n}", [(n / 4, 0), (n / 4, 1)], offset=n) for n in range(40)]
    ax = replace(ert["model"], marks=tuple(logs)).plot(Figure((10, 5)).add_subplot())
    names = [text for text in ax.texts if text.get_text().startswith("Hole")]
    boxes = [name.get_window_extent() for name in names]
    assert len(names) > 8 and names[0].get_text() == "Hole 0"
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_a_leaning_hole_is_desurveyed_and_may_hang_from_its_own_level(site, ert):
    lean = pd.DataFrame({"hole": ["A"], "depth": 0, "azimuth": 60, "dip": -30})
    holes = site.holes({"A": (3, 0, ROCK)}, survey=lean)
    holes = replace(holes, collars=holes.collars.assign(z=102.0))
    hung = shown_on(ert, boreholes=holes)
    foot = [3 + 5 * np.cos(np.radians(30)), 2.5]
    assert_allclose(logs_of(hung, "A")[1].points[-1], foot, atol=0.01)
    assert "lie up to 2 m above or below" in hung.warnings[0]
    level = shown_on(hung, boreholes=holes, hang_from="level")
    assert [mark.points[-1, 1] for mark in level["model"].marks] == pytest.approx([-1, 0.5])


def test_a_curved_hole_follows_its_arc(site):
    turn = pd.DataFrame({"hole": "A", "depth": [0, 50 * np.pi], "azimuth": 90, "dip": [-90, 0]})
    rows = pd.DataFrame(log_rows(site.holes({"A": (0, 0, {"Rock": 50 * np.pi})}, survey=turn)))
    assert len(rows) > 5
    assert_allclose(np.hypot(500_100 - rows["easting"], rows["below_collar"]), 100, atol=0.01)


def test_no_coordinate_system_is_guessed(site, ert):
    unnamed = shown_on(ert, boreholes=site.logs(HOLES))
    assert not unnamed and "name no coordinate system" in unnamed.error
    named = shown_on(ert, boreholes=site.logs(HOLES), borehole_crs=32632)
    assert named["holes"]["distance"][0] == pytest.approx(3, abs=0.01)
    far = shown_on(ert, boreholes=site.holes({"Far": HOLES["Far"]}))
    assert "Far, is 30 m from it" in far.error
    unmapped = site.survey(mapped=False)
    assert "no place on the earth" in site.invert(unmapped, interfaces=site.holes(HOLES)).error
    local = site.logs({"A": HOLES["A"]}).assign(x=4.0, y=1.0)
    waiting = site.invert(unmapped, interfaces=geonb.read(local))
    assert "share one grid, since neither names" in str(waiting.to_record()["pending"]["facts"])


def test_the_rows_of_logs_come_back_from_the_table_that_a_form_writes(site):
    rows = log_rows(site.holes(HOLES | {"=1+1": (5, 0, {"-": 1, "Rock": 2})}))
    write_csv(pd.DataFrame(rows), Path("rows.csv"))
    assert log_rows("rows.csv") == log_rows(rows) == rows


def test_a_logged_contact_brings_the_section_closer_to_the_truth(site, ert):
    waiting = site.invert(interfaces=site.holes(HOLES), contacts="top of rock")
    told = dict(waiting.to_record()["pending"]["facts"])["Interfaces"]
    assert "Top of Rock: 2 m deep" in told and "from A and B, up to 1.5 m beside" in told
    along, down = np.meshgrid(np.arange(3.1, 12), np.arange(0.1, 3.5, 0.2))
    errors = [
        np.abs(np.log10(each["model"].sample(along, down) / np.where(down < 2, 50, 800))).mean()
        for each in (ert, waiting.pending.approve())
    ]
    assert errors[1] < errors[0] / 2


def test_a_lens_ends_half_way_to_a_hole_that_lacks_it_but_not_to_one_that_stops_short(site, course):
    lens = {"Soil": 1.0, "Clay": 1.5, "Rock": 4.0}
    holes = {"A": (1, 0, ROCK), "B": (5, 0, lens), "Short": (7, 0, {"Soil": 1.2})}
    rows = log_rows(site.holes(holes | {"C": (9, 0, lens | {"Clay": 2.5}), "D": (15, 0, ROCK)}))
    points, told = logged_contacts(rows, ["Base of clay"], course)
    found = pd.DataFrame(points)[["distance", "depth"]]
    assert_allclose(found, [[3, 1.5], [5, 1.5], [9, 2.5], [12, 2.5]], atol=0.01)
    assert "absent in A and D" in told
    with pytest.raises(geonb.GeonbError, match=r'no contact was chosen.*"top of Rock"'):
        logged_contacts(rows, [], course)
    with pytest.raises(geonb.GeonbError, match="logs the contact 'Chalk'"):
        logged_contacts(rows, ["Chalk"], course)


@pytest.mark.slow
def test_a_refractor_is_carried_from_a_line_that_runs_the_other_way(site, ert):
    ends = [*site.at(30, 1), *site.at(-16, 1)]
    picks = geonb.read(pick_lines.line().export("picks.sgt"), ends=ends, crs=site.crs)
    seismic = geonb.invert(picks, approve=True, max_attempts=1, exclude_steps=["qc", "report"])
    shown = shown_on(ert, refraction=seismic)
    (mark,) = shown["model"].marks
    along, depth = mark.points[(mark.points[:, 0] > 0) & (mark.points[:, 0] < 15)].T
    own = seismic["model"].interface(float(mark.label.split()[0]))
    assert_allclose(depth, np.interp(30 - along, own["distance"], own["depth"]), atol=0.01)
    assert depth.mean() == pytest.approx(np.mean(3 + np.sin((30 - along) / 13)), rel=0.15)
    assert "No velocity was chosen" in shown.warnings[0]
    assert "their delay times say 3.5 m" in shown.warnings[0]  # the soil's mean is 3.6 m

    write_csv(seismic["model"].interface(1200), Path("interface.csv"))
    from_file = shown_on(ert, refraction="interface.csv")["model"].marks[0]
    chosen = shown_on(ert, refraction=seismic.run_dir, velocity=1200)["model"].marks[0]
    assert from_file.label == "1200 m/s" and np.array_equal(from_file.points, chosen.points)
    assert "no interface at 9000 m/s" in shown_on(ert, refraction=seismic, velocity=9000).error
    card = site.invert(interfaces=seismic).pending.proposal
    assert "by map position, from up to 1 m beside" in dict(card.facts)["Interfaces"]
    assert "No velocity was chosen" in card.warnings[-1]
    holes = shown_on(seismic, boreholes=site.holes(HOLES))["holes"]
    assert holes["distance"][0] == pytest.approx(27, abs=0.03)

    profile = seismic["problem"].profile  # with eastings and northings, but no system
    local = replace(profile, times=replace(profile.times, crs=None)).course()
    (log, *_), _ = placed_logs(log_rows(site.logs(HOLES)), local)
    assert (log.distance[0], log.offset[0]) == pytest.approx((27, 1), abs=0.03)


@pytest.mark.parametrize("shots", [(0, 46), pick_lines.SHOTS])
def test_soil_that_is_thicker_in_the_middle_is_not_taken_for_faster_rock(shots):
    times = pick_lines.line(shots)
    shot, x = (times.places(role)[:, 0] for role in ("shot", "receiver"))
    found = refractor_of(shot, x, times.offsets, times.picks["time"].to_numpy())
    assert (found.slow, found.fast) == pytest.approx((450, 2200), rel=0.04)
    assert_allclose(found.depth(x), 3 + np.sin(x / 13), rtol=0.12)


def test_a_hole_beside_an_mt_line_is_projected_along_strike():
    """Strike is 30° from north, so 100 m north of an eastward line belongs 58 m farther west."""
    geod = Geod(ellps="WGS84")
    longitude, latitude, _ = map(np.array, geod.fwd([0] * 3, [0] * 3, [90] * 3, [0, 500, 1000]))
    course = Course.of_profile(locate_line(latitude, longitude), latitude, longitude, 30.0)
    east, north, _ = geod.fwd(longitude[1], latitude[1], 0, 100)
    assert_allclose(course.by_map(np.array([north]), np.array([east])), [[442.3], [-100]], atol=0.1)


def test_mt_may_jump_at_an_interface_and_its_problem_is_rebuilt_with_it():
    line = mt_profile(stations=4, faults=False)
    quick = {"period_range": (0.01, 1), "cell_size": 2000, "max_iterations": 3, "smoothing": 30}
    waiting = geonb.invert(line, interfaces=300, exclude_steps=["qc", "report"], **quick)
    assert dict(waiting.to_record()["pending"]["facts"])["Interfaces"] == "1: 300 m deep"
    result = waiting.pending.approve()
    model, posed = result["model"], result["problem"]
    steps = np.abs(np.diff(np.log(model.resistivity[:, model.core]), axis=0)).mean(axis=1)
    assert model.depths[1 + steps.argmax()] == 300 and len(model.interfaces) == 1
    roughness = posed.restored()[0].roughness @ posed.parameters
    assert np.sum(roughness**2) == pytest.approx(result["roughness"])


class Uncomputed:
    def __init__(self, mesh, electrodes, quadrupoles):
        self.resistance = lambda resistivity: np.ones(len(quadrupoles))


def test_the_example_sites_surveys_share_a_map_and_its_logs_are_true(monkeypatch):
    # Its readings take seconds, and the tutorial's test inverts them.
    monkeypatch.setattr(whole_site, "Currents", Uncomputed)
    folder = example_site()
    ert, picks, holes = (geonb.read(folder / name) for name in ("ert", "refraction", "boreholes"))
    assert ert.crs == picks.crs == holes.crs == "EPSG:27700"
    start, first_shot = ert.positions[0, :2], picks.sensors[["easting", "northing"]].iloc[0]
    assert np.hypot(*(first_shot - start)) == pytest.approx(np.hypot(5, 1.5), abs=0.01)
    log = holes.select("BH03").intervals
    assert site_truth(32, (log["top"] + log["base"]) / 2)["unit"].tolist() == log["unit"].tolist()

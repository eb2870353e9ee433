from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from refractor import (
    BETWEEN,
    DIP,
    ERROR,
    FAST,
    GEOPHONES,
    SHOTS,
    SLOW,
    arrivals,
    depth_at,
    invert,
    picks,
)
from small_line import Line

import geonb
from geonb.agents.ert.inversion import ErtInversionAgent
from geonb.agents.ert.inversion_settings import ErtInversionSettings
from geonb.errors import GeonbError
from geonb.ert.petrophysics.layers import site_layers
from geonb.ert.petrophysics.water import layer_numbers
from geonb.ert.survey import make_survey
from geonb.seismic.formats.writers import write_segy
from geonb.seismic.survey import times_at
from geonb.seismic.synthetic import synthetic_gather

pytestmark = pytest.mark.usefixtures("blank_figures")
COARSE = {"cell_size": 3}
EAST, NORTH, CRS = 500_000, 5_000_000, "EPSG:32632"


def told(result):
    return " ".join(map(str, [result.error, result.error_fix_hint, *result.warnings]))


@pytest.fixture(scope="module")
def smooth():
    times = picks()
    sensors = times.sensors.assign(easting=EAST + times.sensors["x"], northing=float(NORTH))
    return invert(replace(times, sensors=sensors, crs=CRS), interface_velocity=BETWEEN)


def test_a_dipping_refractor_is_found_at_the_noise_level(smooth):
    model, fit, found = smooth["model"], smooth["fit"], smooth["interface"]
    assert not smooth.warnings
    assert smooth.status == "success" and 0.9 < smooth["chi2"] <= 1
    residual = (fit["observed"] - fit["predicted"]) / fit["error"]
    assert np.mean(residual**2) == pytest.approx(smooth["chi2"]) and (fit["error"] == ERROR).all()
    assert_allclose(found["depth"], depth_at(found["x"]), rtol=0.2)
    assert_allclose(found["x"] - found["distance"], SHOTS[0])
    assert GEOPHONES[0] < found["x"].min() < 102 and 137 < found["x"].max() < GEOPHONES[-1]
    assert_allclose(model.sample(30, [1, 8]), [SLOW, FAST], rtol=0.2)
    assert model.velocity.min() > 0.7 * SLOW and model.velocity.max() < 1.3 * FAST


def test_blocky_makes_the_refractor_sharp():
    model = invert(regularisation="blocky")["model"]
    for velocity in (900, 1600):
        found = model.interface(velocity)
        assert np.median(np.abs(found["depth"] / depth_at(found["x"]) - 1)) < 0.12


def test_blocky_keeps_the_dip_and_loose_errors_are_pointed_out():
    found = invert(regularisation="blocky", absolute_error=2 * ERROR, **COARSE)["model"]
    assert np.polyfit(*found.interface(BETWEEN)[["x", "depth"]].to_numpy().T, 1)[0] > 0.7 * DIP
    loose = invert(absolute_error=15 * ERROR, **COARSE)
    assert loose.status == "success" and "Lower absolute_error" in told(loose)


def test_nothing_is_known_below_the_rays(smooth):
    model = smooth["model"]
    assert model.rays[..., 1].max() < model.depth_of_investigation.max() < model.depths[-2]
    assert not model.coverage[model.depth[:, None] > model.depth_of_investigation].any()
    deep = np.where(model.investigated, model.velocity, 9000.0)
    assert replace(model, fields={"velocity": deep}).interface(5000).empty
    cells = smooth.figures["section"].draw().axes[0].collections[0].get_array()
    assert cells.count() == model.investigated.sum()


def test_every_export_holds_velocity_on_the_map_and_no_resistivity(smooth, tmp_path):
    model = smooth["model"]
    for suffix in ("csv", "nc", "vtk", "vtu", "grd"):
        model.save(f"model.{suffix}")
    for name in ("model.csv", "model.vtk", "model.vtu", "model.grd.aux.xml"):
        text = (tmp_path / name).read_text()
        assert "velocity" in text and "resistivity" not in text
    table = pd.read_csv("model.csv")
    assert len(table) == model.investigated.sum() and "resistivity" not in repr(model)
    assert_allclose(table["velocity"], model.sample(table["distance"], table["depth"]))
    assert_allclose(table["easting"] - EAST, table["distance"] + SHOTS[0], atol=0.05)
    with xr.open_dataset("model.nc") as saved:
        assert saved["velocity"].attrs["units"] == "m s-1" and "resistivity" not in saved
    again = invert(start_model="model.csv", max_iterations=1)
    assert again["history"]["rms"][0] < 1.5 < smooth["history"]["rms"][0]
    with pytest.raises(GeonbError, match="This model is of velocity"):
        ErtInversionSettings(start_model=model)


def test_bounds_hold_and_are_blamed_for_a_miss():
    result = invert(bounds=(700, 1800), start_velocity=(800, 1700), max_iterations=4, **COARSE)
    velocity = result["model"].velocity
    assert velocity.min() >= 700 - 1e-6 and velocity.max() <= 1800 + 1e-6
    assert result.status == "needs_review" and "Widen bounds" in told(result)


def test_a_retry_is_on_record_and_outliers_are_set_aside_only_on_request():
    late = 0.008 * np.isin(np.arange(len(SHOTS) * GEOPHONES.size), [24, 61])
    asked = invert(picks(late=late), robust="yes", absolute_error=2 * ERROR, **COARSE)
    assert asked.status == "success" and list(np.flatnonzero(~asked["fit"]["used"])) == [24, 61]
    retried = invert(smoothing=1e5, auto_adjust="yes", absolute_error=2 * ERROR, **COARSE)
    assert list(retried["attempts"]["chosen"]) == [False, True] and retried["chi2"] <= 1


def test_values_are_compared_and_a_known_interface_lets_velocity_jump():
    known = [(x - SHOTS[0], depth_at(x)) for x in (SHOTS[0], SHOTS[-1])]
    result = invert(smoothing=[30, 3000], interfaces=known, max_iterations=4, **COARSE)
    rough, even = result["results"]
    assert rough["chi2"] < even["chi2"] and rough["roughness"] > even["roughness"]
    assert_allclose(even["model"].sample(30, [3, 5.5]), [SLOW, FAST], rtol=0.15)
    assert result.figures["comparison"].draw().axes


def test_what_a_fit_cannot_show_needs_review():
    result = invert(
        picks(SHOTS[:2]), max_depth=2, interface_velocity=9000, max_iterations=1, **COARSE
    )
    assert result.status == "needs_review" and result["interface"].empty
    for words in ("No shot is reversed", "Raise max_depth", "no interface at 9000 m/s"):
        assert words in told(result)


def test_what_cannot_be_inverted_is_refused(monkeypatch):
    down = np.arange(1.0, 9)
    hole = times_at(np.zeros((8, 2)), np.c_[2 + 0 * down, -down], time=down / 900)
    assert "no line" in told(invert(hole))
    assert "two rising velocities" in told(invert(start_velocity=1000))
    assert "20,000 columns" in told(invert(picks(np.arange(0.5, 400, 3)), cell_size=0.01))
    monkeypatch.setattr("geonb.seismic.invert.cost.memory_limit", lambda: 1e8)
    assert "GB of memory" in told(invert())


def electrical(x, y=0.0, crs=None):
    line = Line()
    resistance = line.resistance(lambda x, z: 100 + 0 * z)
    places = np.interp(np.arange(line.quadrupoles.max()), [0, line.quadrupoles.max() - 1], x)
    survey = make_survey(
        np.c_[places, y + 0 * places, 0 * places], line.quadrupoles, resistance=resistance
    )
    return replace(survey, crs=crs)


def ert_card(survey, table):
    settings = ErtInversionSettings(interfaces=table)
    return dict(ErtInversionAgent().propose({"surveys": survey}, settings).facts)["Interfaces"]


def test_an_interface_lands_on_a_reversed_ert_line_by_map_position_and_keeps_its_gap(smooth):
    model = smooth["model"]
    unseen = np.abs(model.distance + model.origin - 120) < 4
    reach = np.where(unseen, 1.0, model.depth_of_investigation)
    table = replace(model, depth_of_investigation=reach).interface(BETWEEN)
    survey = electrical((EAST + 135, EAST + 105), NORTH + 2, CRS)
    assert "by map position, from up to 2 m beside" in ert_card(survey, table)
    result = ErtInversionAgent().execute({"surveys": survey, "interfaces": table})
    (trace,) = result["model"].interfaces
    points = trace[np.isfinite(trace[:, 1])]
    assert len(points) == len(trace) - 1 and np.abs(135 - points[:, 0] - 120).min() > 3.9
    inside = points[(points[:, 0] > 0) & (points[:, 0] < 30)]
    expected = np.interp(135 - inside[:, 0], table["x"], table["depth"])
    assert_allclose(inside[:, 1], expected, atol=0.01)
    # Two pieces are one boundary, with one layer above it and one below.
    layers = site_layers(None, {}, "archie", len(result["model"].interfaces))
    numbers, depth = layer_numbers(result["model"], layers), result["model"].depth
    assert len(layers) == 2 and (numbers[depth < 2] == 0).all() and (numbers[depth > 7] == 1).all()


def test_an_interface_that_cannot_be_placed_is_refused(smooth):
    table = smooth["interface"]
    assert "x falls along it" in ert_card(electrical((135, 105)), table)
    with pytest.raises(GeonbError, match=r"placed by x.* and the line from 0 to 30 m"):
        ert_card(electrical((0, 30)), table)
    with pytest.raises(GeonbError, match="no closer than 200 m"):
        ert_card(electrical((EAST + 105, EAST + 135), NORTH + 200, CRS), table)


@pytest.mark.slow
def test_noisy_shots_become_a_section_whose_interface_guides_ert(tmp_path):
    shots = [
        synthetic_gather(
            str(n), (x, 0), np.c_[GEOPHONES, 0 * GEOPHONES], arrivals(x, GEOPHONES), seed=n
        )
        for n, x in enumerate(SHOTS, 1)
    ]
    write_segy(shots, tmp_path / "shots.sgy")
    waiting = geonb.invert("shots.sgy", interface_velocity=BETWEEN)
    assert "at x = 91 m" in dict(waiting.pending.proposal.facts)["Line"]
    result = geonb.open_run(waiting.pending.approve().run_dir)
    assert result.status == "success" and result["model"].interface(BETWEEN).equals(
        result["interface"]
    )

    waiting = geonb.invert(
        electrical((105, 135)), interfaces=result.run_dir / "tables/interface.csv"
    )
    assert "Placed by x" in dict(waiting.pending.proposal.facts)["Interfaces"]
    (trace,) = waiting.pending.approve()["model"].interfaces
    assert -5 < trace[0, 0] < -2 and 31 < trace[-1, 0] < 34
    assert_allclose(trace[:, 1], depth_at(105 + trace[:, 0]), rtol=0.3)
    assert np.median(np.abs(trace[:, 1] / depth_at(105 + trace[:, 0]) - 1)) < 0.15


@pytest.mark.slow
def test_the_figures_draw(smooth):
    assert all(figure.draw().axes for figure in smooth.figures.values())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "error", "count"), [("koenigsee.sgt", 5e-4, 714), ("geode_line/picks.sgt", 1e-3, 207)]
)
def test_field_picks_are_fitted(field_data, name, error, count):
    result = geonb.invert(field_data / "seismic" / name, absolute_error=error, approve=True)
    assert result.status == "success" and result["chi2"] <= 1
    assert result["fit"]["used"].sum() == count
    assert result["model"].velocity.min() > 100 and result["model"].velocity.max() < 5500

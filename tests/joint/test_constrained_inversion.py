"""ERT under a refraction line's interface, over a dipping bedrock that both see."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from refractor import ERROR, FAST, SLOW, depth_at, picks
from small_line import Line

import geonb
from geonb.agents import JointInversionAgent
from geonb.agents.ert.inversion import ErtInversionAgent
from geonb.errors import GeonbError
from geonb.ert.survey import make_survey
from geonb.seismic.refractor import refractor_of

pytestmark = pytest.mark.usefixtures("blank_figures")
EAST, NORTH, CRS = 500_000, 5_000_000, "EPSG:32632"
SOIL, ROCK, X = 30.0, 600.0, 135 - 2.0 * np.arange(16)  # the ERT line runs backwards
SHORT = {"absolute_error": 2 * ERROR, "exclude_steps": ["qc", "report"]}


@pytest.fixture(scope="module")
def readings():
    """`Line` has electrodes 1 m apart, so its earth is half the size."""
    line = Line()
    halved = line.resistance(lambda x, z: np.where(2 * z < depth_at(X[0] - 2 * x), SOIL, ROCK))
    noise = np.exp(0.01 * np.random.default_rng(0).standard_normal(halved.size))
    return line.quadrupoles, halved / 2 * noise


def electrical(readings, x=X, y=0.0):
    places = np.column_stack([x, y + 0 * x, 0 * x])
    return make_survey(places, readings[0], "line", resistance=readings[1])


@pytest.fixture
def site(readings):
    Path("site").mkdir()
    electrical(readings).export("site/line.ohm")
    picks().export("site/picks.sgt")
    return Path("site")


def test_the_picks_give_the_two_velocities_or_a_refusal():
    times = picks()
    offset, time = np.asarray(times.offsets), times.picks["time"].to_numpy()
    ends = [times.places(role)[:, 0] for role in ("shot", "receiver")]
    found = refractor_of(*ends, offset, time)
    assert (found.slow, found.fast) == pytest.approx((SLOW, FAST), rel=0.06)
    with pytest.raises(GeonbError, match="no clear refractor"):
        refractor_of(*ends, offset, np.abs(offset) / SLOW)


@pytest.mark.slow
def test_it_is_the_interface_constraint_and_sharpens_the_bedrock(site):
    waiting = geonb.run("joint_inversion", site, absolute_error=2 * ERROR, exclude_steps=["qc"])
    card = dict(waiting.pending.proposal.facts)["Interface"]
    assert "1200 m/s" in card and "x falls along it" in card
    result = geonb.open_run(waiting.pending.approve().run_dir)
    assert result.status == "success" and "not a simultaneous inversion" in result.summary
    assert max(result["chi2"], result["refraction"]["chi2"]) <= 1
    assert "no independent evidence" in result["report"].html

    by_hand, smooth = (
        ErtInversionAgent().execute({"path": "site/line.ohm", "interfaces": known})["model"]
        for known in (result["interface"], None)
    )
    assert_allclose(result["model"].resistivity, by_hand.resistivity, rtol=1e-6)

    def jump(model):
        distance = np.arange(8.0, 23)
        above, below = (model.sample(distance, depth_at(X[0] - distance) + d) for d in (-1.2, 1.2))
        return np.median(below / above)

    assert 2 * jump(smooth) < jump(result["model"]) < 2 * ROCK / SOIL


@pytest.mark.slow
def test_lines_in_their_own_coordinates_meet_on_the_map(readings):
    """The picks count x from a peg of their own, and the electrodes are on a map grid."""
    Path("shots").mkdir()
    picks().export("shots/picks.sgt")
    pegs = {"distance": [91, 148], "easting": [EAST + 91, EAST + 148], "northing": NORTH}
    pd.DataFrame(pegs).to_csv("shots/pegs.csv", index=False)
    survey = replace(electrical(readings, EAST + X, NORTH + 1), crs=CRS)
    result = geonb.invert(
        survey, seismic="shots", crs=CRS, approve=True, max_iterations=1, max_attempts=1, **SHORT
    )
    assert "by map position, from up to 1 m beside" in result["placement"]
    (trace,) = result["model"].interfaces
    assert_allclose(trace[:, 1], depth_at(X[0] - trace[:, 0]), rtol=0.2)

    apart = replace(electrical(readings, EAST + X, NORTH + 300), crs=CRS)
    assert "no closer than 300 m" in geonb.invert(apart, seismic="shots", crs=CRS, **SHORT).error


def test_lines_that_do_not_meet_are_refused_before_any_approval(readings, site):
    result = geonb.invert(electrical(readings, X - 105), seismic=site / "picks.sgt", **SHORT)
    assert result.pending is None and "placed by x" in result.error
    assert "Locate both lines" in result.error_fix_hint


def test_either_line_alone_is_refused(site, line):
    for source, held in (("line.ohm", "ERT"), ("picks.sgt", "seismic")):
        result = JointInversionAgent().execute({"path": site / source})
        assert result.status == "failed" and f"there are only {held} data" in result.error
    mixed = geonb.run("joint_inversion", [line, site / "line.ohm"])
    assert "MT and ERT data cannot be inverted jointly" in mixed.error

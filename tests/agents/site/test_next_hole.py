"""The ranking of places for another hole, against kriging theory and against blind holes."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import wedge_site
from scipy.spatial.distance import cdist, pdist

import geonb
from geonb.boreholes.contacts import evidence_of
from geonb.boreholes.framing import proposed_frame
from geonb.boreholes.ground import Ground
from geonb.boreholes.methods import FIELDS, METHODS
from geonb.boreholes.model import assemble
from geonb.boreholes.siting import rank_holes
from geonb.boreholes.solution import Member

pytestmark = pytest.mark.usefixtures("blank_figures")
BENCHMARK = Path(__file__).parents[3] / "benchmarks/next_hole.py"
SPIKE = wedge_site.at(390, 10)


def covariance(one, other):
    """A field that is known at the first hole, and a small patch that is far less certain."""
    hole = [wedge_site.at(*wedge_site.HOLES["A"])]
    field = lambda a, b: np.exp(-cdist(a, b) / 120)  # noqa: E731
    patch = lambda a: 3 * (cdist(a, [SPIKE]) < 12)  # noqa: E731
    return field(one, other) - field(one, hole) @ field(hole, other) + patch(one) @ patch(other).T


class Gaussian(wedge_site.Wedge):
    def members(self, places, levels, count, seed, picking=None):
        factor = np.linalg.cholesky(covariance(places, places) + 1e-9 * np.eye(len(places)))
        for noise in np.random.default_rng(seed).standard_normal((count, len(places))):
            base = 15 + factor @ noise
            yield Member(None, np.column_stack([30 - base, 0 * base, base]))


def test_the_gain_is_the_kriging_variance_removed_over_the_whole_model():
    ranked = rank_holes(replace(wedge_site.usual_model(), solution=Gaussian()), 3, realisations=600)
    places = ranked.to_frame()[["x", "y"]].to_numpy()
    known = covariance(places, places)
    exact = (known**2).sum(axis=0) / np.diag(known) / np.trace(known)
    assert np.abs(ranked.gain.ravel() - exact).mean() < 0.015 < exact.std() / 2
    best = ranked.ranking[["x", "y"]].to_numpy()
    assert exact[cdist(best[:1], places).argmin()] > 0.9 * exact.max()
    assert cdist(best, [places[np.diag(known).argmax()]]).min() > 30 and pdist(best).min() > 80

    cross = covariance(places, best)
    together = np.trace(cross @ np.linalg.solve(covariance(best, best), cross.T)) / np.trace(known)
    assert ranked.ranking["total"].iloc[-1] == pytest.approx(together, abs=0.04)


def gapped_logs():
    places = [(0, 0), (0, 60), (40, 30), (0, 120), (40, 90), (300, 60)]
    return pd.DataFrame(
        (f"H{n}", x, y, 50, *row)
        for n, (x, y) in enumerate(places)
        for row in ((0, 4 + n % 3, "Clay"), (4 + n % 3, 12, "Rock"))
    ).set_axis(["hole", "x", "y", "z", "top", "base", "unit"], axis=1)


@pytest.mark.slow
def test_the_gap_between_the_holes_wins_among_named_candidates():
    quick = {"resolution": 4, "realisations": 0, "exclude_steps": ["report"]}
    built = geonb.run("borehole_model", gapped_logs(), method="stacked", approve=True, **quick)
    Path("rig.csv").write_text("Hole ID;Easting (m);Northing (m)\nTwin;1;1\nGap;180;60\n")
    result = built.next_hole(candidates="rig.csv", unit="Rock", draws=100)
    assert result["ranking"]["hole"].tolist() == ["Gap", "Twin"]
    assert "of the top of Rock" in result.summary and built.run_dir.name in result["report"].html
    assert np.array_equal(geonb.open_run(result.run_dir)["gain"].gain, result["gain"].gain)


@pytest.mark.slow
def test_the_gap_wins_in_a_potential_field_too():
    holes = geonb.read(gapped_logs())
    evidence, _ = evidence_of(holes, ["Clay", "Rock"])
    ground = Ground.of(evidence)
    frame = replace(proposed_frame(evidence, ground), cells=(4, 4, 4))
    solution = METHODS[FIELDS].build(evidence, ground, frame)
    model = assemble(
        solution, evidence, frame, holes, method=FIELDS, realisations=0, seed=0, picking=None
    )
    ranked = rank_holes(model, candidates=[(1, 1), (180, 60)], unit="Rock", realisations=100)
    assert ranked.ranking["candidate"].tolist() == [2, 1]


def test_what_has_no_uncertainty_is_refused(ert):
    assert "needs a geological model" in ert.next_hole().error
    with pytest.raises(geonb.GeonbError, match="do not differ"):
        rank_holes(wedge_site.usual_model().realisation(0), realisations=20)


@pytest.mark.slow
def test_the_suggested_hole_lowers_the_blind_error_more_than_a_random_one():
    study = runpy.run_path(BENCHMARK)
    falls = [study["trial"](study["synthetic"](n, 60), n, "stacked", 6, 100) for n in range(10)]
    suggested, random = np.mean(falls, axis=0)
    assert suggested > random > 0

"""`geonb.compare`, against the two runs' own tables and models."""

import json
from copy import copy
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from click.testing import CliRunner
from small_line import Line, two_layers

import geonb
from geonb.agents.ert.inversion import ErtInversionAgent
from geonb.agents.questioning.compare import CompareAgent
from geonb.cli import main
from geonb.earth.interfaces import read_interfaces
from geonb.examples import mt_profile

pytestmark = pytest.mark.usefixtures("blank_figures")


def compared(*results, **settings):
    return CompareAgent().execute({"result": list(results)} | settings)


def test_settings_data_fit_and_sections_of_two_meshes(runs):
    a, b = runs.ert, runs.coarse
    result = geonb.compare(a, b.run_dir)

    assert result["settings"].set_index("setting").T.to_dict("list") == {
        "relative_error": ["0.02", "0.04"],  # as modified at the gate
        "exclude_electrodes": ["none", "3"],
        "cell_size": ["automatic", "1"],
    }
    fit, kept = a["fit"], ~(a["fit"][["a", "b", "m", "n"]] == 3).any(axis=1)
    assert result["data_used"]["count"].tolist() == [kept.sum(), (~kept).sum(), 0, 0]
    assert set(result["used_by_one"]["used_by"]) == {"A"}
    own, with_as, with_bs = result["misfits"][["chi2_a", "chi2_b"]].to_numpy()
    shared = (((fit["observed"] - fit["predicted"])[kept] / 0.02) ** 2).mean()
    assert own == pytest.approx([a["chi2"], b["chi2"]])
    assert with_as == pytest.approx([shared, 4 * b["chi2"]]) == 4 * with_bs
    theirs, ours = (each["model"].sample([7.3, 7.7], 1.0).prod() ** 0.5 for each in (b, a))
    assert result["ratio"].sample(7.5, 1.0) == pytest.approx(theirs / ours, rel=0.2)
    assert (result.status, result["partial"]) == ("success", "")
    assert "None" not in result["report"].html.partition("Appendix")[0]

    top, middle, bottom = geonb.open_run(result.run_dir).figures["sections"].draw().axes[:3]
    assert top.collections[0].get_clim() == middle.collections[0].get_clim()
    assert top.axis() == middle.axis() == bottom.axis()
    assert np.prod(bottom.collections[0].get_clim()) == pytest.approx(1)


@pytest.mark.slow
def test_members_of_one_run_from_python_and_the_command_line(runs):
    rough, smooth = geonb.open_run(runs.picks.run_dir)["results"]
    result = geonb.compare(smooth, rough, exclude_steps=["report"])
    assert result["settings"].to_numpy().tolist() == [["smoothing", "100", "10"]]
    ratio = rough["model"].sample(20, 2) / smooth["model"].sample(20, 2)
    assert result["ratio"].sample(20, 2) == pytest.approx(ratio) != 1

    command = ["run", "compare", str(runs.picks.run_dir), "--exclude-steps", "report", "--json"]
    record = json.loads(CliRunner().invoke(main, command).stdout)
    assert record["tables"][1]["rows"] == [["smoothing", "10", "100"]]


@cache
def on_a_slope(cell_size):
    line = Line(7, height=lambda x: 0.5 * np.sin(x))
    survey = line.survey(two_layers(line.quadrupoles, 100, 300, 1), 0.01)
    quick = {"max_iterations": 1, "max_attempts": 1, "cell_size": cell_size}
    return ErtInversionAgent().execute({"surveys": survey} | quick)


def test_other_quantities_and_other_lines_are_labelled_partial(runs):
    mixed = compared(runs.ert, runs.picks["results"][0])
    assert mixed.summary.startswith("A partial comparison: A shows resistivity and B velocity")
    assert mixed.status == "needs_review" and "ratio" not in mixed and "data_used" not in mixed

    apart = compared(runs.ert, on_a_slope(1))
    assert "different lines" in apart["partial"] and "share no datum" in apart.summary
    left, right = apart.figures["sections"].draw().axes
    assert left.collections[0].get_clim() == right.collections[0].get_clim()


@pytest.mark.slow
def test_stitched_soundings_against_a_2d_section():
    line, band = (
        mt_profile("line", stations=4, faults=False),
        {"period_range": (0.1, 1), "exclude_steps": ["qc", "report"]},
    )
    flat = geonb.invert(line, dim=1, approve=True, exclude_stations=["SYN01"], **band)
    whole = geonb.invert(line, dim=2, approve=True, cell_size=1000, max_iterations=2, **band)
    result = compared(whole, flat)
    framed = list(result.figures["sections"].inputs["models"].values())[1]
    assert framed.station_distance == pytest.approx(whole["model"].station_distance[1:], abs=20)
    assert np.isnan(result["ratio"].sample(0, 100)) and "Distances are A's" in str(result.warnings)
    assert 0.5 < np.nanmedian(result["ratio"].values) < 2


def test_on_a_slope_another_mesh_changes_no_reading():
    a, b = on_a_slope(1), on_a_slope(0.25)
    fit = b["fit"].copy()
    assert (abs(a["fit"]["observed"] - fit["observed"]) > 1e-3 * fit["error"]).any()  # by their k
    assert "another value" not in str(compared(a, b).warnings)

    fit.loc[0, "observed"] += 0.01
    warnings = compared(a, replace(b, data=b.data | {"fit": fit})).warnings
    assert "1 datum of those that both used has another value" in str(warnings)


@pytest.mark.parametrize(
    ("given", "told"),
    [
        ([0.8, 2], "at 0.8 and 2 m deep"),
        ([{"interface": "Rock", "distance": x, "depth": 1} for x in (0, 6)], "“Rock” at 2 points"),
    ],
)
def test_interfaces_are_named_in_the_titles(runs, given, told):
    other, (decision,) = copy(runs.ert), runs.ert.decisions
    settings = decision["settings"] | {"interfaces": read_interfaces(given)}
    other.decisions = [decision | {"settings": settings}]
    titles = compared(runs.ert, other).figures["sections"].inputs["models"]
    assert [title.split(", ")[-1] for title in titles] == ["no interfaces", f"interfaces {told}"]


def test_what_cannot_be_compared_says_why(runs):
    assert "holds 2 results (1: smoothing 10 and 2" in compared(runs.ert, runs.picks).summary
    assert "cannot be of 1 run" in compared(runs.ert).summary
    assert "holds no finished run" in geonb.compare("nowhere", runs.ert).summary
    assert "none with the number 3" in compared(runs.picks, members=(1, 3)).summary

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from typed_logs import log_rows

import geonb
from geonb.agents.boreholes.model_job import Job
from geonb.errors import NotReadyError, SettingsError
from geonb.notebook.form import Form
from geonb.workflow.numbers import compare_numbers
from geonb.workflow.options import declared_settings

pytestmark = pytest.mark.usefixtures("blank_figures")
QUICK = {"resolution": 8, "realisations": 0, "exclude_steps": ["report"]}
M621 = {"edits": "proposed", "groups": "A=Made*|Topsoil|*Rework*, C=*Formation, B=*"}
WIGAN = {"groups": "A=MG*|TS, C=PCM*, B=*", "exclude_holes": "*2018/BH04,*2018/BH05,*2018/WS09"}


def write_logs(name="logs.csv", **more):
    """Six holes in gently uneven clay, gravel and chalk."""
    logs = {
        f"H{k}": (90 * (k % 3), 110 * (k // 3) + 7 * k, 50, beds)
        for k, clay in enumerate([10, 11, 11.5, 9.5, 10.8, 12])
        for beds in [[("clay", clay), ("gravel", 14 + k % 2), ("chalk", 30)]]
    }
    log_rows(logs | more).to_csv(name, index=False)
    return name


def model_files():
    return list(Path().rglob("model.nc"))


def test_the_card_shows_what_is_approved_and_cancel_builds_nothing():
    waiting = geonb.run("borehole_model", write_logs(), realizations=20)
    proposal = waiting.pending.proposal
    facts, score = dict(proposal.facts), waiting["methods"].set_index("method").loc["stacked"]
    assert facts["Order"].startswith("clay > gravel > chalk")
    assert facts["Extent"] == "x -9 to 189, y -9 to 154, z 18 to 51, in m."
    assert facts["Resolution"].startswith("55 × 45 × 50 cells")
    assert facts["Uncertainty"].startswith("20 realisations")
    tested = waiting["blind_test"]
    assert len(tested) == 12
    assert score["median_error"] == pytest.approx(tested["error"].abs().median(), abs=0.001)
    assert f"{tested['inside'].mean():.0%} inside the 90% interval" in facts["Blind test"]
    assert any("fitted" in each for each in proposal.assumptions)
    assert all(figure.draw().axes for figure in proposal.figures.values())

    cancelled = waiting.pending.cancel()
    assert (cancelled.status, cancelled.state, model_files()) == ("failed", "cancelled", [])
    with pytest.raises(NotReadyError, match="Cancelled"):
        cancelled["model"]


@pytest.mark.slow
def test_a_modified_run_is_built_as_approved_reports_and_reopens():
    waiting = geonb.run("borehole_model", write_logs(), method="stacked", realisations=5)
    with pytest.raises(SettingsError, match="smaller number comes first"):
        waiting.pending.approve(extent=[100, 0, 0, 100])
    result = waiting.pending.approve(extent="0 200 0 150 25 55", resolution="10x8x6")
    assert result.status == "success" and result["model"].cells.shape == (6, 8, 10)
    assert result["volumes"]["volume"].sum() == pytest.approx(200 * 150 * 25)
    report = (result.run_dir / "report.html").read_text(encoding="utf-8")
    for part in (
        "Dataset", "clay &gt; gravel &gt; chalk", "x 0 to 200", "10 × 8 × 6", "Approved by",
        "Mean entropy", "figures/entropy.png", "How it was made", "qualified professional",
    ):  # fmt: skip
        assert part in report
    Path("logs.csv").unlink()
    log = geonb.open_run(result.run_dir)["model"].log_at(90, 7)
    assert log["unit"].tolist() == ["clay", "gravel", "chalk"]
    assert_allclose(log[["base_elevation", "low", "high"]][:2].T, [[39, 35]] * 3, atol=1e-3)


@pytest.mark.slow
def test_a_failed_build_says_so_and_shows_no_model(monkeypatch):
    def fail(*given, **named):
        raise np.linalg.LinAlgError("the matrix is singular")

    waiting = geonb.run("borehole_model", write_logs(), method="stacked", **QUICK)
    monkeypatch.setattr("geonb.boreholes.stacked.stack.fit_surface", fail)
    result = waiting.pending.approve()
    assert result.status == "failed" and "singular" in result.error
    assert "model" not in result and "section" not in result.figures and model_files() == []


@pytest.mark.parametrize("method", ["stacked", "potential"])
@pytest.mark.slow
def test_one_seed_gives_one_result(method):
    agent = geonb.agents.BoreholeModelAgent()
    given = {"path": write_logs(), "method": method, "resolution": 6, "realisations": 4}
    first, again, other = (agent.execute(given | {"seed": seed}) for seed in (1, 1, 2))
    pd.testing.assert_frame_equal(first["volumes"], again["volumes"], check_exact=True)
    assert np.array_equal(first["model"].ensemble.counts, again["model"].ensemble.counts)
    assert compare_numbers(*(each.to_record()["numbers"] for each in (first, other))).drift


def test_a_distant_collar_that_is_kept_does_not_set_the_extent():
    path = write_logs(FAR=(90_000, 0, 50, [("clay", 9), ("chalk", 20)]))
    waiting = geonb.run("borehole_model", path, keep_flags="far_collar", method="stacked")
    assert "FAR" in waiting["blind_test"]["hole"].tolist()
    assert waiting.pending.proposal.terms["extent"][:4] == [-9, 189, -9, 154]


def test_an_order_given_oldest_first_is_named_as_the_cause():
    result = geonb.run("borehole_model", write_logs(), order="chalk,gravel,clay", **QUICK)
    assert "No logged contact fits the order chalk > gravel > clay" in result.summary


@pytest.mark.slow
def test_a_gempy_model_claims_no_uncertainty(monkeypatch):
    monkeypatch.setattr("geonb.boreholes.gempy.require", lambda: None)
    monkeypatch.setattr(Job, "solve", lambda job: job.own_solution)
    settings = {"engine": "gempy", "fields": "surface", "picking_error": 1, **QUICK}
    result = geonb.run("borehole_model", write_logs(), approve=True, **settings)
    assert result["model"].picking is None
    assert dict(result["limitations"].to_numpy())["Uncertainty"].startswith("GemPy gives none")


@pytest.mark.slow
def test_contacts_that_no_stack_holds_ask_for_review():
    path = write_logs(D=(40, 60, 50, [("gravel", 3), ("clay", 10), ("gravel", 14), ("chalk", 20)]))
    result = geonb.run("borehole_model", path, approve=True, method="stacked", **QUICK)
    assert result.status == "needs_review" and "1 logged contact, in D" in result.warnings[0]
    assert result["unheld"][["hole", "depth", "line"]].to_numpy().tolist() == [["D", 3, 21]]


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"unconformities": "clai"}, "Did you mean 'clay'"),
        ({"resolution": 5000}, "past the limit"),
        ({"resolution": "10,10"}, "one whole number or three"),
        ({"realisations": 2, "realizations": 3}, "one setting"),
    ],
)
def test_settings_that_cannot_be_built_are_refused(settings, told):
    try:
        result = geonb.run("borehole_model", write_logs(), approve=True, **settings)
        said = f"{result.error} {result.error_fix_hint}"
    except SettingsError as error:
        said = str(error)
    assert told in said and model_files() == []


def build(source, **settings):
    given = {"path": source, "resolution": 6, "realisations": 0} | settings
    return geonb.agents.BoreholeModelAgent().execute(given)


@pytest.mark.parametrize("method", ["stacked", "potential"])
@pytest.mark.slow
def test_pinch_out_and_one_line(field_data, method):
    awkward = field_data / "boreholes/awkward"
    model = build(awkward / "pinch_out.csv", method=method)["model"]
    collars = model.boreholes.collars.set_index("hole")
    log = model.log_at(*collars.loc["P11", ["x", "y"]])
    assert log["unit"].tolist() == ["clay", "chalk"]
    assert log["base_elevation"][0] == pytest.approx(37, abs=0.01)
    assert model.log_at(*collars.loc["SHORT", ["x", "y"]])["base_elevation"][1] < 38.9

    line = build(awkward / "one_line.csv", method=method)
    assert line["contacts"]["misfit"].abs().max() <= 0.01
    start, end = line["model"].boreholes.collars[["x", "y"]].to_numpy()[:2]
    along = (end - start) / np.linalg.norm(end - start)
    across = np.array([along[1], -along[0]])
    bases = [
        line["model"].log_at(*(start + step))["base_elevation"][:2]
        for step in (0, 150 * along, 30 * across)
    ]
    assert_allclose([bases[0] - bases[1], bases[0] - bases[2]], [[1.5, 3], [0, 0]], atol=0.02)


@pytest.mark.parametrize("side", ["east", "west"])
@pytest.mark.slow
def test_fault_under_cover(field_data, side):
    folder = field_data / "boreholes/awkward/fault_under_cover"
    names = "boreholes.csv", "fault_points.csv", f"fault_orientation_{side}.csv"
    result = build([folder / name for name in names])
    assert_allclose(result["throws"]["throw"], [0, 40, 40], atol=0.01)
    for x, bases in ((498, [180, 120, 90]), (502, [180, 80, 50])):
        assert_allclose(result["model"].log_at(x, 450)["base_elevation"][:3], bases, atol=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "settings", "most_error"),
    [
        ("kim", {"edits": "proposed"}, 25),
        ("ags/m621_widening.ags", M621, 2),
        ("ags/wigan_depot.ags", WIGAN, 1.5),
    ],
)
def test_a_stack_gives_back_every_cleaned_log(field_data, name, settings, most_error):
    result = build(field_data / "boreholes" / name, method="stacked", **settings)
    model, (score,) = result["model"], result["methods"].itertuples()
    assert 0.8 <= score.inside <= 0.97 and score.median_error <= most_error
    assert result["unheld"].empty
    collars = model.boreholes.collars.set_index("hole")
    for hole, rows in model.boreholes.intervals.query("unit != ''").groupby("hole"):
        (x, y, z), rows = collars.loc[hole, ["x", "y", "z"]], rows.sort_values("top")
        logged = rows.groupby("unit", sort=False).agg(top=("top", "min"), base=("base", "max"))
        log = model.log_at(x, y)
        touching = np.isclose(logged["base"][:-1], logged["top"][1:], rtol=0, atol=0.05)
        if touching.all() and logged["top"].min() == 0:
            assert log["unit"][: len(logged)].tolist() == logged.index.tolist()
        found = log.set_index("unit")["base_elevation"].reindex(logged.index)
        assert_allclose(found[:-1][touching], (z - logged["base"])[:-1][touching], atol=0.01)
        assert not found.iloc[-1] > z - logged["base"].iloc[-1] + 0.01


@pytest.mark.slow
def test_the_form_offers_a_switch_as_a_choice_and_help_speaks_of_each_method():
    waiting = geonb.run("borehole_model", geonb.examples.borehole_site(), method="stacked")
    form = Form(waiting.pending)
    assert (form.fields["outcrops"].value, form.fields["outcrops"].choices) == ("no", ("yes", "no"))
    assert form.changes({"outcrops": "no"}) == {}
    assert waiting.pending.modifications(form.changes({"outcrops": "yes"})) == {"outcrops": True}
    for name in ("order", "terrain"):
        told = declared_settings()[name].description
        assert "boreholes" in told and "ERT" in told

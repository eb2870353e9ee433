"""The explorer without a browser: its methods, its code, and what gestures mean."""

import base64
import io
import json
import shutil
from contextlib import chdir
from dataclasses import replace
from pathlib import Path

import docx
import nbformat
import numpy as np
import pandas as pd
import pypdf
import pytest
from click.testing import CliRunner
from contact_line import write_unified
from matplotlib import colormaps
from matplotlib.path import Path as Outline
from PIL import Image
from small_line import Line
from wedge_site import usual_model

import geonb
from geonb.cli import main
from geonb.earth.grid_plot import View
from geonb.earth.questioning.inquiry import Inquiry
from geonb.errors import GeonbError
from geonb.notebook.execution import save_page
from geonb.notebook.explorer.gestures import Axes
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult

FROZEN = Path(__file__).parents[1] / "frozen/v1/workspace/runs"
PIXEL = [0.02, 0.02]
LABEL = "<b>Rock</b> \"top\" $5 '); boom('"


def hill(x):
    return 100 + 1.5 * np.sin(np.clip(x, 0, 15) / 15 * np.pi)


@pytest.fixture(scope="module")
def _inverted(tmp_path_factory):
    """A conductor from 6 to 9 m along a hill. The run fits only at its second attempt."""
    line, folder = Line(height=hill), tmp_path_factory.mktemp("explored")
    body = line.resistance(
        lambda x, z: np.where((abs(x - 7.5) < 1.5) & (abs(z - 1) < 0.6), 10, 100)
    )
    write_unified(line.survey(body, noise=0.01), folder / "hill.ohm")
    with chdir(folder), pytest.MonkeyPatch.context() as patch:
        patch.setattr(ResultFigure, "png", lambda figure: b"")
        options = {"exclude_electrodes": "16", "exclude_steps": "report", "error_floor": 0.02}
        options |= {"max_iterations": 1, "auto_adjust": "yes"}
        return folder, geonb.invert("hill.ohm", approve=True, **options).run_dir.name


@pytest.fixture(scope="module")
def result(_inverted):
    return geonb.open_run(_inverted[0] / "geonb_runs/runs" / _inverted[1])


@pytest.fixture
def copied(_inverted, working_folder):
    """For a test that runs something, or opens the run again."""
    shutil.copytree(_inverted[0], working_folder, dirs_exist_ok=True)
    return geonb.open_run(f"geonb_runs/runs/{_inverted[1]}")


def gesture(explorer, action, *points):
    explorer.panel.canvas.hear({"action": action, "points": points, "pixel": PIXEL})


def replayed(code):
    *statements, last = code.split("\n\n")
    exec("\n".join(statements), names := {})
    return eval(last, names)


def hill_axes(factor=1.0):
    edges = np.linspace(0, 15, 31)
    return Axes(View((0, 15), edges, hill(edges), True, 102, 95, 5, 9, 1), "", factor)


@pytest.mark.parametrize("factor", [1.0, 1 / 0.3048])
@pytest.mark.parametrize(
    "outline", [[(2, 99), (12, 99), (12, 101), (2, 101)], [(1, 103), (14, 103), (9, 96), (6, 99)]]
)
def test_a_region_drawn_in_elevation_covers_the_same_ground_in_depth(outline, factor):
    region = hill_axes(factor).region(factor * np.array(outline, float), factor * np.array(PIXEL))
    x, z = np.random.default_rng(0).uniform((0, 95), (15, 104), (4000, 2)).T
    drawn = Outline(outline).contains_points(np.c_[x, z]) & (z < hill(x))
    tested = Outline(region["polygon"]).contains_points(np.c_[x, hill(x) - z])
    assert (drawn != tested).sum() < 0.02 * drawn.sum()
    assert len(region["polygon"]) < 25


def test_a_box_on_flat_ground_stays_a_box_and_is_given_in_metres():
    view = replace(hill_axes().view, span=(0, 9000), hilly=False)
    corners = np.array([(0.6012, -0.1), (0.4, -0.1), (0.4, 0.12), (0.6012, 0.12)])
    region = Axes.of(view).region(corners, np.array([0.009, 0.002]))
    assert region == {"distance": (400, 600), "depth": (0, 120)}


def test_a_level_horizon_stays_level_under_a_hill():
    x, depth = np.array(hill_axes().course(np.array([(1.0, 99), (14, 99)]), np.array(PIXEL))).T
    along = np.linspace(1, 14, 50)
    assert hill(along) - np.interp(along, x, depth) == pytest.approx(99, abs=0.05)


def test_cells_carry_the_models_values_in_the_chosen_colours_and_unit(result):
    Path("geonb_style.toml").write_text('length_unit = "ft"')
    explorer = result.explore(cmap="gray", limits=(1, 1000))
    cells, model = explorer.panel.canvas.cells, result["model"]
    row = np.searchsorted(cells["levels"], 1.1 / 0.3048) - 1
    index = row * (len(cells["edges"]) - 1) + np.searchsorted(cells["edges"], 7.6 / 0.3048) - 1
    value, resolution, spread = (
        np.frombuffer(each["values"], "<f4")[index] for each in cells["readings"]
    )
    here = explorer.at(7.6, 1.1)
    assert value == pytest.approx(model.sample(7.6, 1.1)) == here["resistivity"]
    assert (resolution, spread) == pytest.approx((100 * here["resolution"], 10 ** here["spread"]))
    assert cells["colours"][4 * index] == round(255 * colormaps["gray"](np.log10(value) / 3)[0])
    assert max(cells["ground"]) == pytest.approx(101.5 / 0.3048, abs=0.05)
    assert explorer.panel.canvas.figure["layout"]["yaxis"]["title"]["text"] == "Elevation (ft)"


def test_a_click_names_the_readings_over_the_cell_and_replays(copied):
    explorer = copied.explore()
    gesture(explorer, "click", (3.2, hill(3.2) - 0.4))
    strongest = explorer.answer.iloc[0]
    assert abs(strongest["distance"] - 3.2) < 1.5
    assert strongest["label"] in explorer.panel.words.value
    assert explorer.code.startswith('import geonb\n\ngeonb.open_run("geonb_runs/runs/ert_inv')
    pd.testing.assert_frame_equal(replayed(explorer.code), explorer.answer)


@pytest.mark.usefixtures("blank_figures")
def test_a_drawn_region_is_tested_and_its_code_gives_the_same_run(copied):
    explorer = copied.explore()
    explorer.preview(2 * explorer.inquiry.smoothing, wait=False)
    gesture(explorer, "region", (6, 101.1), (9, 101.1), (9, 99.8), (6, 99.8))
    assert (explorer.answer["required"], explorer.previewed) == (True, None)
    assert "geonb-card" in explorer.panel.words.value
    assert replayed(explorer.code).run_dir == explorer.answer.run_dir


@pytest.mark.usefixtures("blank_figures")
def test_apply_inverts_the_same_problem_and_records_the_decision(copied, monkeypatch):
    monkeypatch.setattr(Inquiry, "follow_path", lambda inquiry: None)  # it is slow
    assert copied["problem"].controls.max_iterations > copied.plan.settings["max_iterations"]
    explorer = copied.interpret(holes={"P1": (4, 2)}).explore()
    panel = explorer.panel
    panel.slider.value = 10
    preview = explorer.section
    assert explorer.previewed == pytest.approx(10**0.5 * copied["problem"].smoothing, rel=0.01)
    assert "Preview" in panel.title.value and "Preview" in explorer.figure.title
    assert not list(Path("geonb_runs/waiting").glob("*"))

    panel.apply.click()
    new, old = explorer.result["problem"], copied["problem"]
    assert new.controls == replace(old.controls, smoothing=new.smoothing)
    assert explorer.result["fit"].shape == copied["fit"].shape
    assert explorer.result["rejected"].equals(copied["rejected"])
    seen = copied["model"].investigated
    miss, change = (
        np.log10(explorer.section.values / other.values)[seen].std()
        for other in (preview, copied["model"])
    )
    assert miss < change / 2
    (decision,) = explorer.result.decisions
    assert (decision["surface"], decision["in_advance"]) == ("the explorer", False)
    assert (panel.slider.value, "Preview" in panel.title.value) == (0, False)
    assert "approve" not in explorer.code

    explorer.add_fault([(9, 0), (10, 2)])
    marked = replayed(explorer.code)["model"]
    assert {mark.label for mark in marked.marks} == {"P1", "F1"}
    assert np.array_equal(marked.values, explorer.section.values)


@pytest.mark.usefixtures("blank_figures")
def test_what_is_drawn_can_be_undone_and_its_labels_stay_text(copied):
    explorer = copied.explore()
    panel = explorer.panel
    panel.tools["Horizon"].click()
    panel.label.value = LABEL
    gesture(explorer, "line", (13, 99), (2, 99))
    panel.tools["Hole"].click()
    for x in (4, 11):
        gesture(explorer, "click", (x, hill(x) - 2))
    panel.undo.click()
    panel.record.click()
    for marked in (explorer.answer, replayed(explorer.code)):
        horizon, hole = marked["model"].marks
        assert (horizon.label, hole.label) == (LABEL, "P1")
        assert hole.points == pytest.approx(np.array([[4, 0], [4, 2]]), abs=0.02)
        assert np.array_equal(horizon.points, explorer.drawn[0].points)
    assert "<b>Rock" not in json.dumps(panel.canvas.figure) + panel.words.value


def test_mistakes_by_mouse_are_told_in_the_widget_and_change_nothing(result):
    explorer = result.explore()
    panel, limits = explorer.panel, explorer.limits
    explorer.add_hole(3, 1, "A")
    code = explorer.code

    def draw(tool, action, *points, label=""):
        panel.choose(tool)
        panel.label.value = label
        gesture(explorer, action, *points)

    for mistake, message in [
        (lambda: draw("Box", "region", (0, 101), (1, 101), (1, 102)), "lies above the ground"),
        (lambda: draw("Box", "region", (2, 99), (2, 99), (2, 98)), "region is empty"),
        (lambda: draw("Box", "click", (0, 101)), "above the ground"),
        (lambda: draw("Horizon", "line", (2, 99), (9, 99), (5, 98)), "cannot turn back"),
        (lambda: draw("Horizon", "line", (2, 99)), "two points"),
        (lambda: draw("Fault", "line", (2, 99)), "two points"),
        (lambda: draw("Hole", "click", (5, 99), label="A"), "already a hole"),
        (lambda: setattr(panel.limits[0], "value", "<i>ten"), "&lt;i&gt;ten” is not a number"),
        (lambda: setattr(panel.limits[0], "value", "1e6"), "two rising resistivities"),
    ]:
        mistake()
        assert message in panel.status.value
        assert (explorer.code, len(explorer.drawn), explorer.limits) == (code, 1, limits)


def test_a_stopped_run_leaves_the_explorer_usable(result, monkeypatch):
    explorer, during = result.explore(), []

    def interrupted(*given, **named):
        during.append(explorer.panel.status.value)
        raise KeyboardInterrupt

    monkeypatch.setattr(AgentResult, "test_feature", interrupted)
    gesture(explorer, "region", (6, 101), (9, 101), (9, 100))
    assert "Testing the region" in during[0]
    assert "Stopped" in explorer.panel.status.value
    assert "geonb-busy" not in explorer.panel.box._dom_classes


def test_code_names_the_variable_that_holds_the_result_now(result, shell):
    explorer = result.explore()
    explorer.recolour("magma", np.array([5, 500]))
    shell.user_ns |= {"_": result, "geonb_result": result, "geonb": geonb, "hill": result}
    assert explorer.code == 'hill["model"].plot(cmap="magma", limits=(5.0, 500.0))'
    shell.user_ns["hill"] = AgentResult("success")
    assert explorer.code.startswith("geonb.open_run(")


@pytest.mark.parametrize("attended", [False, True])
def test_a_figure_stands_in_every_export(result, shell, monkeypatch, attended):
    Image.new("RGB", (301, 97), "teal").save(buffer := io.BytesIO(), "png")
    monkeypatch.setattr(ResultFigure, "png", lambda figure: buffer.getvalue())
    monkeypatch.setattr("geonb.notebook.explorer.base.is_attended", lambda shell: attended)
    shell.user_ns["r"] = result
    shell.run_cell("r.explore()")
    outputs = [nbformat.v4.new_output("display_data", data) for data in shell.shown.values()]
    assert len(outputs) == 1 + attended
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(outputs=outputs)])
    nbformat.write(notebook, "job.ipynb")
    save_page(notebook, Path("page.html"), title="", folder=Path.cwd())
    assert base64.b64encode(buffer.getvalue()).decode() in Path("page.html").read_text()
    for kind in ("html", "pdf", "docx") if attended else ():
        told = CliRunner().invoke(main, ["report", "job.ipynb", f"job.{kind}"])
        assert (told.exit_code, "not included" in told.output) == (0, False)
    if attended:
        assert "Smooth inversion of hill" in Path("job.html").read_text()
        assert len(docx.Document("job.docx").inline_shapes) == 1
        images = [each.image.size for p in pypdf.PdfReader("job.pdf").pages for each in p.images]
        assert images == [(301, 97)]


def test_the_figure_shows_what_has_been_drawn(result):
    explorer = result.explore(max_depth=3)
    explorer.add_fault([(9, 0), (10, 2)], "Main fault")
    ax = explorer.figure.draw().axes[0]
    assert "Main fault" in [text.get_text() for text in ax.texts]
    assert ax.get_ylim()[0] == pytest.approx(explorer.view.ground.min() - 3)


def test_what_cannot_be_explored_is_refused_with_what_to_do(result):
    (layered,) = FROZEN.glob("invert_1d-line-*")
    for subject, options, message in [
        (geonb.open_run(layered), {}, r'result\["model"\].plot\(\)'),
        (AgentResult.failed("No such file"), {}, "No such file"),
        (AgentResult("needs_review", "Waiting for approval", state="waiting"), {}, "not finished"),
        (result, {"limit": (1, 9)}, "limits"),
        (result, {"cmap": "virdis"}, "viridis"),
    ]:
        with pytest.raises(GeonbError, match=message):
            subject.explore(**options)


def test_a_click_on_the_map_draws_the_log_with_its_intervals(shell):
    model = usual_model()
    site = shell.user_ns["site"] = AgentResult("success", data={"model": model})
    explorer, place = site.explore(), np.reshape(model.frame.extent[:4], (2, 2)).mean(axis=1)
    gesture(explorer, "click", place)
    log = model.log_at(*explorer.place)
    assert explorer.place == pytest.approx(place, abs=0.01)
    pd.testing.assert_frame_equal(eval(explorer.code, shell.user_ns), log)
    drawn = [trace["y"] for trace in explorer.panel.detail.figure["data"]]
    assert (log.attrs["ground"] - log.loc[0, ["high", "low"]]).tolist() in drawn

    for _, layer in explorer.panel.layer.options:
        explorer.panel.layer.value = layer
        assert (explorer.layer, explorer.panel.status.value) == (layer, "")
    explorer.show("next hole")
    (numbered,) = [trace for trace in explorer.panel.canvas.figure["data"] if "text" in trace]
    assert numbered["x"] == explorer.ranking.ranking["x"].tolist()
    assert explorer.code == "site.next_hole()"

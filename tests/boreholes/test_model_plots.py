from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose
from wedge_site import (
    FRAME,
    SOUTH,
    TRIANGLE,
    UNITS,
    WEST,
    Thrust,
    Wedge,
    at,
    truth,
    usual_model,
    wedge_model,
)

from geonb.agents.boreholes.figures import model_figures
from geonb.boreholes import potential
from geonb.boreholes.contacts import evidence_of
from geonb.boreholes.ground import Ground
from geonb.boreholes.model import assemble
from geonb.boreholes.solution import Picking
from geonb.boreholes.survey import Boreholes
from geonb.boreholes.tables import table
from geonb.boreholes.views.cut import cut
from geonb.boreholes.views.faults import fault_outcrops
from geonb.boreholes.views.traverse import traverse
from geonb.errors import GeonbError

MIDDLE = [at(0, 100), at(400, 100)]


def axes():
    return Figure((8, 4), dpi=60).add_subplot()


def colours(ax, *points):
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    image = np.asarray(canvas.buffer_rgba())[::-1] / 255
    return [to_hex(image[int(y), int(x)]) for x, y in ax.transData.transform(points)]


def words(ax):
    return " ".join(" ".join(text.get_text() for text in ax.figure.findobj(Text)).split())


def area(rings):
    return sum(np.sum(x[:-1] * y[1:] - x[1:] * y[:-1]) / 2 for x, y in (r.T for r in rings))


def test_a_section_paints_each_unit_and_fades_what_no_hole_reached():
    model = usual_model()
    ax = model.plot(MIDDLE, axes(), limits=(70, 110), exaggeration=4, bands=False)

    *units, deep, air = colours(ax, (80, 99), (80, 92), (280, 90), (280, 74), (80, 106))
    assert units == [model.colours[unit] for unit in model.units]
    assert deep not in (units[2], air) and air == "#ffffff"
    assert ax.get_aspect() == 4
    for text in ("vertical exaggeration 4×", "A (W)", "A′ (E)", "D (12 m N)", "Water"):
        assert text in words(ax)


def test_holes_are_projected_along_their_traces():
    model = usual_model()
    holes = {hole.name: hole for hole in cut(model, traverse(model, MIDDLE), None).holes}

    assert list(holes) == ["A", "D", "B", "C"]  # E is 90 m away
    assert_allclose(holes["D"].trace[-1], [120 + 24 / 2**0.5, 102.4 - 24 / 2**0.5])
    assert_allclose(holes["B"].water, [[200, 101]])
    wide = cut(model, traverse(model, MIDDLE), 100)
    assert wide.passed_over == 1  # E would hide B


def test_a_line_through_named_holes_meets_their_logs():
    model = usual_model()
    section = cut(model, traverse(model, ["A", "E", "C"]), None)

    assert_allclose([hole.distance for hole in section.holes], np.hypot(160, 90) * np.arange(3))
    bend = np.abs(section.distance - np.hypot(160, 90)).argmin()
    assert_allclose(section.strata.bases[bend], truth(*at(200, 190))[1:])


def test_the_usual_line_runs_through_holes_along_the_site():
    assert traverse(usual_model(), None).holes == ("A", "D", "B", "C")


def test_a_repeated_unit_is_drawn_twice():
    model = wedge_model(Thrust())
    gravel = cut(model, traverse(model, MIDDLE), None).units[1]

    assert sorted(abs(area([ring])) for ring in gravel)[-2:] == pytest.approx([1000, 1800], 0.02)


def test_bands_are_the_interval_and_are_left_out_where_it_is_unknown():
    ax = wedge_model(picking=Picking(1.2, 0)).plot(MIDDLE, axes(), bands=["clay"])

    low, high = (line.get_xydata().T for line in ax.lines[:2])
    assert_allclose(low[1], 94 + 0.02 * low[0] - 1.645 * 1.3, atol=1e-3)
    assert_allclose(high[1] - low[1], 2 * 1.645 * 1.3, atol=1e-3)
    assert "90% interval of the base of clay with picking error of 1.2 m" in words(ax)
    assert "90%" not in words(wedge_model(Wedge(deviation=np.nan)).plot(MIDDLE, axes()))


def test_probability_and_entropy_are_darkest_where_they_are_highest():
    def darkness(show, *points):
        ax = usual_model().plot(MIDDLE, axes(), show=show, cmap="Greys")
        return [255 - int(colour[1:3], 16) for colour in colours(ax, *points)]

    in_gravel, in_chalk = darkness("gravel", (80, 91), (280, 85))
    assert in_gravel > 230 > 20 > in_chalk
    at_contact, in_gravel = darkness("entropy", (80, 95.9), (80, 91))
    assert at_contact > 100 > 20 > in_gravel


def test_a_thickness_map_shows_values_absence_and_distance_from_proof():
    model = usual_model()
    contacts = model.evidence.contacts.query("hole == 'B'")
    model = replace(model, evidence=replace(model.evidence, contacts=contacts))
    ax = model.plot_map("gravel", ax=axes(), contours=[6], cmap="Greys", limits=(0, 8))

    (contour,) = (each for each in ax.collections if not each.filled)
    assert_allclose(contour.get_paths()[0].vertices[:, 0], WEST + 150, atol=1e-6)
    near, far, absent = colours(ax, at(185, 85), at(185, 20), at(350, 20))
    assert near < far
    assert absent != far and "Absent" in words(ax)
    assert "proved at 1 place, faded beyond 36 m" in words(ax)


def test_the_geological_map_at_a_depth_keeps_to_the_boundary():
    model = wedge_model(boundary=TRIANGLE)
    ax = model.plot_map(ax=axes(), depth=12)

    found = colours(ax, at(60, 80), at(220, 60), at(330, 150))
    assert found == [model.colours["gravel"], model.colours["chalk"], "#ffffff"]


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("plot", {"line": ["A", "b"]}, "no hole 'b'. Did you mean 'B'"),
        ("plot", {"line": ["A"]}, "two places"),
        ("plot", {"line": ["A", (1, 2)]}, "neither"),
        ("plot", {"line": [at(5, 5)] * 2}, "no length"),
        ("plot", {"line": [(SOUTH, WEST), (SOUTH, WEST + 9)]}, "swapped"),
        ("plot", {"show": "gravle"}, "Did you mean 'gravel'"),
        ("plot", {"limits": (100, 80)}, "lower and then"),
        ("plot", {"corridor": -1}, "corridor"),
        ("plot_map", {"unit": "chalk"}, "no base"),
        ("plot_map", {"unit": "clay", "show": "isopach"}, "cannot show"),
        ("plot_map", {"depth": 500}, "below the model"),
        ("plot_map", {"show": "depth"}, "needs a unit"),
        ("plot_map", {"unit": "clay", "depth": 5}, "Only the geological map"),
        ("plot_3d", {"exaggeration": 0}, "positive"),
    ],
)
def test_bad_options_are_explained(method, options, message):
    with pytest.raises(GeonbError, match=message):
        getattr(usual_model(), method)(**options)


def test_the_3d_view_ends_surfaces_at_pinch_outs_and_escapes_names():
    view = wedge_model(names=("<b>clay</b> $1 %{x}", "gravel", "chalk")).plot_3d(exaggeration=3)

    clay, gravel = view.data[:2]
    assert clay.name == "&lt;b&gt;clay&lt;/b&gt; &#36;1 &#37;{x}"
    assert_allclose(gravel.z, truth(gravel.x, gravel.y)[2], atol=1e-4)
    assert WEST + 300 <= gravel.x.max() < WEST + 306
    ratio = view.layout.scene.aspectratio
    assert (ratio.y / ratio.x, ratio.z / ratio.x) == pytest.approx((0.5, 3 * 40 / 400))
    logged = next(trace for trace in view.data if trace.name == "chalk")
    assert np.nanmin(logged.z) == pytest.approx(100.8 - 24)


@pytest.mark.slow
def test_the_card_figures_are_small_and_take_names_as_text():
    figures = model_figures(wedge_model(realisations=3, names=("$\\x$", "_gravel", "chalk")))

    assert sum(len(figure.png()) for figure in figures.values()) < 330_000
    assert "_gravel" in words(figures["section"].draw().axes[0])


def test_a_model_without_holes_is_drawn_and_saved():
    model = usual_model()
    mapped = model.evidence.contacts.assign(hole="")
    evidence = replace(model.evidence.without(model.boreholes.holes), contacts=mapped)
    model = replace(model, evidence=evidence, boreholes=Boreholes())

    assert "No holes" in words(model.plot(ax=axes()))
    assert "Mapped contact" in words(model.plot_map(ax=axes()))
    assert [trace.name for trace in model.plot_3d().data] == ["clay", "gravel", "Ground"]
    assert "logs" not in model_figures(model)
    model.save("site.gpkg")


def test_a_dipping_fault_is_drawn_where_it_lies_and_stops_under_the_cover():
    """It dips 45° east through u = 200 at z = 80, and drops the east side 10 m."""
    places = [(u, v) for u in (20, 100, 300, 380) for v in (20, 100, 180)]
    collars = [{"hole": f"{u}/{v}", "x": WEST + u, "y": SOUTH + v, "z": 105} for u, v in places]
    intervals = [
        {"hole": f"{u}/{v}", "top": top, "base": base, "unit": unit}
        for u, v in places
        for (top, base), unit in zip(pairwise([0, 5, 15 + 10 * (u > 200), 34]), UNITS, strict=True)
    ]
    corners = [(*at(280 - z, v), z) for z in (70, 95) for v in (0, 200)]
    points = pd.DataFrame(corners, columns=["x", "y", "z"]).assign(fault="F1")
    boreholes = Boreholes(
        table("collars", collars),
        table("intervals", intervals),
        fault_points=table("fault_points", points),
    )
    evidence = evidence_of(boreholes, UNITS)[0]
    evidence = replace(
        evidence, fault_orientations=points[:1].assign(gx=0.5**0.5, gy=0, gz=0.5**0.5)
    )
    solution = potential.build(evidence, Ground.of(evidence), FRAME, shared=False)
    options = {"method": "field", "realisations": 0, "seed": 0, "picking": None}
    model = assemble(solution, evidence, FRAME, boreholes, **options)

    ((distance, z),) = (line.T for line in cut(model, traverse(model, MIDDLE), 0).faults["F1"])
    assert_allclose(distance + z, 280, atol=0.01)
    assert (z.min(), z.max()) == pytest.approx((70, 100), abs=0.3)
    assert not fault_outcrops(model, model.plan.strata.ground)
    assert_allclose(
        fault_outcrops(model, model.plan.strata.ground - 10)[0][:, 0], WEST + 185, 0, 0.01
    )
    sheet = next(trace for trace in model.plot_3d().data if trace.name == "F1")
    assert_allclose(sheet.x - WEST + sheet.z, 280, atol=0.01)
    assert sheet.z.max() == pytest.approx(100, abs=0.01)

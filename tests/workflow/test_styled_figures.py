"""Every stored plot in the project's style, and redrawing without computing again."""

import inspect
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from matplotlib.collections import Collection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.text import Text

import geonb
from geonb.display.images import style_key_of
from geonb.display.project_style import ProjectStyle, using_style
from geonb.display.style_model import COLOUR_MAPS
from geonb.workflow.figures import ResultFigure, draw_figures
from geonb.workflow.registry import catalogues, stored_name, stored_thing
from geonb.workflow.result import AgentResult
from geonb.workflow.store import load_value

FROZEN = Path(__file__).parents[1] / "frozen"
PLOTS = [n for c in catalogues() for n in c.stored if inspect.isfunction(stored_thing(n))]
FEET = ProjectStyle(length_unit="ft", colour_maps=dict.fromkeys(COLOUR_MAPS, "pink"))
METRIC = re.compile(r"\((k?m|m/s|m/m²)\)|\d (k?m|m/s)\b")
FACTORS = {"m": 1 / 0.3048, "km": 1000 / 0.3048, "m/s": 1 / 0.3048, "m/m²": 0.3048}
KEPT = ("Easting", "Northing", "Geometric factor")


def figures_in(value):
    if isinstance(value, ResultFigure):
        yield from (value, *value.frames)
    elif isinstance(value, AgentResult):
        yield from figures_in([value.figures, value.data])
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from figures_in(each)


@pytest.fixture(scope="module")
def samples():
    """By plot, the figures that the frozen runs hold."""
    found = {}
    for arrays in sorted(FROZEN.rglob("*.npz")):
        if arrays.parent.name == "zoo":
            continue
        for figure in figures_in(load_value(arrays.with_suffix(".json"))):
            found.setdefault(stored_name(figure.plot), []).append(figure)
    return found


def axes_of(figure):
    every = [*figure.axes, *(child for ax in figure.axes for child in ax.child_axes)]
    return [axis for ax in every if ax.get_visible() for axis in (ax.xaxis, ax.yaxis)]


def ticks_of(axis):
    low, high = sorted(axis.get_view_interval())
    places = axis.get_majorticklocs()
    labels = axis.get_major_formatter().format_ticks(places)
    return [(at, label) for at, label in zip(places, labels, strict=True) if low <= at <= high]


def value_of(label):
    return float(label.replace(",", "").replace("−", "-"))


def in_style(figure, **style):
    with using_style(ProjectStyle(**style)):
        return figure.draw()


@pytest.mark.slow
@pytest.mark.parametrize("plot", PLOTS)
def test_every_stored_plot_is_in_feet_and_in_the_chosen_colours(samples, plot):
    plain = samples[plot][0].draw()
    with using_style(FEET):
        styled = samples[plot][0].draw()
    texts = [text.get_text() for text in styled.findobj(Text)]
    assert [text for text in texts if METRIC.search(text) and not text.startswith(KEPT)] == []
    maps = {
        each.get_cmap().name for each in styled.findobj(Collection) if each.get_array() is not None
    }
    assert maps <= {"pink", "unnamed", "from_list"}  # masks and flags have lists of their own

    lengths = {}  # an axis without a label is a length if it spans what a labelled one does
    for axis in axes_of(plain):
        label = axis.label.get_text()
        if (unit := re.search(r"\((k?m|m/s|m/m²)\)", label)) and not label.startswith(KEPT):
            lengths[axis.axis_name, *axis.get_view_interval()] = unit[1]
    for before, after in zip(axes_of(plain), axes_of(styled), strict=True):
        unit = lengths.get((before.axis_name, *before.get_view_interval()))
        if unit is None or (before.axes.get_label() == "" and hasattr(before.axes, "_parent")):
            continue
        # Some plots hold km, and others only number their metres so.
        place, label = max(ticks_of(before), key=lambda tick: abs(tick[0]))
        per_datum = value_of(label) / place * FACTORS[unit]
        ticks = ticks_of(after)
        assert len(ticks) >= 2
        for place, label in ticks:
            assert value_of(label) == pytest.approx(place * per_datum, abs=1e-6)
            assert len(re.sub(r"\D", "", label).strip("0")) <= 4


def test_a_section_follows_the_style_and_arguments_come_first(samples):
    model = samples["seismic.ray_plot"][0].inputs["model"]
    geonb.set_style(
        length_unit="ft", exaggeration=3, max_depth=900, distance_range=(20, 100),
        refraction={"max_depth": 20}, limits={"velocity": (1000, 10_000)},
        colour_maps={"velocity": ["white", "red"]},
    )  # fmt: skip
    ax = model.plot(Figure((10, 5)).add_subplot())
    cells, bar = ax.collections[0], ax.child_axes[0]
    assert ax.get_xlim() == pytest.approx((6.096, 30.48)) and ax.get_aspect() == 3
    assert np.ptp(ax.get_ylim()) == pytest.approx(6.096, rel=0.3)
    assert cells.get_clim() == pytest.approx((304.8, 3048)) and to_hex(cells.cmap(1.0)) == "#ff0000"
    assert (bar.get_ylabel(), ticks_of(bar.yaxis)[0]) == ("Velocity (ft/s)", (609.6, "2000"))
    assert ax.get_xlabel().startswith("Distance (ft)")
    assert all(
        6 < x < 30.5 for line in ax.lines if not line.get_clip_on() for x in line.get_xdata()
    )

    ax = model.plot(Figure().add_subplot(), (500, 900), "gray", exaggeration=1)
    cells = ax.collections[0]
    assert (cells.get_clim(), cells.cmap.name, ax.get_aspect()) == ((500, 900), "gray", 1)


def test_the_style_comes_before_the_limits_that_a_series_stored(samples):
    sheet = samples["series_sheet"][0]
    shown = next(iter(sheet.inputs["models"].values())).shown
    limits = {"change": (-20.0, 70.0), "resistivity": (7.0, 70.0)}
    ax = in_style(sheet, limits=limits, ert={"max_depth": 2.0}).axes[0]
    assert ax.collections[0].get_clim() == limits[shown] and max(ax.get_ylim()) == 2


def test_a_unit_has_the_chosen_colour_in_pictures_but_not_in_what_is_stored(samples):
    section, logs = samples["boreholes.section_figure"][0], samples["boreholes.strip_logs"][0]
    model = section.inputs["model"]
    geonb.set_style(unit_colours={model.units[0].swapcase(): "#123456"})
    for figure in (section, logs):
        legend = figure.draw().axes[0].get_legend()
        assert "#123456" in [to_hex(patch.get_facecolor()) for patch in legend.get_patches()]
    assert "#123456" not in model.to_xarray()["colour"]


def test_a_scale_bar_is_as_long_as_it_says(samples):
    def metres_per_degree(unit, metres):
        (bar,) = in_style(samples["mt.station_map"][0], length_unit=unit).axes[0].artists
        number, said = bar.txt_label.get_text().split()
        assert re.fullmatch(r"[125][0,]*", number)
        return value_of(number) * metres[said] / bar.size_bar.get_children()[0].get_width()

    in_metres = metres_per_degree("m", {"m": 1, "km": 1000})
    assert metres_per_degree("ft", {"ft": 0.3048}) == pytest.approx(in_metres)


@pytest.mark.slow
def test_workers_draw_in_the_style_of_the_caller(samples):
    sample = samples["blocks_plot"][0]
    figures = [ResultFigure(sample.plot, sample.inputs, "") for _ in range(8)]
    geonb.AGENT_CONFIG.workers = 2
    with using_style(FEET):
        draw_figures(figures)
        assert {f.rendered for f in figures} == {ResultFigure(sample.plot, sample.inputs, "").png()}


def test_a_new_style_redraws_a_run_without_the_solver_or_a_new_approval(line, monkeypatch):
    station = shutil.copy(min(line.glob("*.edi")), "one.edi")
    job = {"exclude_steps": ["qc"], "output_dir": "out"}
    first = geonb.invert(station, approve=True, **job)
    record, values = first.to_record(), (first.run_dir / "steps/invert.json").read_bytes()
    pictures = [first.run_dir / "figures/section.png", Path("out/figures/section.png")]
    plain = pictures[0].read_bytes()

    monkeypatch.setattr("geonb.agents.inverting.InversionAgent.execute", None)
    key = geonb.set_style(length_unit="ft", client="Sample Client").figure_key
    again = geonb.invert(station, **job)
    assert (again.status, again.run_dir) == (first.status, first.run_dir)
    assert [step["name"] for step in again["steps"] if step["reused"]] == ["load", "invert"]
    assert all(again.to_record()[part] == record[part] for part in ("digest", "numbers"))
    assert (first.run_dir / "steps/invert.json").read_bytes() == values
    assert [style_key_of(path.read_bytes()) for path in pictures] == [key, key]
    assert "Sample Client" in Path("out/report.html").read_text()
    assert geonb.invert(station, **job)["steps"][1]["reused"]  # its hashes were brought up to date

    assert geonb.workflow.verify_session(first.run_dir)["ok"]

    Path(station).unlink()
    assert "Sample Client" in geonb.run("report", first.run_dir)["report"].html
    geonb.set_style(client="Next Client")
    assert "Next Client" in geonb.run("report", first.run_dir)["report"].html
    Path("geonb_style.toml").unlink()
    assert geonb.open_run(first.run_dir).figures["section"].png() == plain
    assert style_key_of(pictures[0].read_bytes()) == key  # reopening writes nothing


def test_a_faulty_style_stops_a_run_before_anything_is_computed(line):
    Path("geonb_style.toml").write_text('length_unit = "yards"\n')
    result = geonb.invert(line, approve=True)
    assert not result and "geonb_style.toml:1: length_unit" in result.summary
    assert [step["status"] for step in result["steps"]][1:] == ["not run"] * 3

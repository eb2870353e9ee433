"""Figures saved as SVG, PDF and EPS are vector drawings of what the PNG shows."""

import logging
import re
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.backends import backend_ps
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import to_rgb
from matplotlib.path import Path as Outline
from matplotlib.transforms import Affine2D
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

import geonb
from geonb.mt.formats.edi_writer import write_edi
from geonb.workflow.figures import ResultFigure

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

NAMES = ["$a_1$ 5%", "Жρ<&>(", "測点3"]
FIGURES = ["section", "fit", "misfit", "flags", "station_map", "pseudosections", "soundings"]
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(autouse=True)
def quick_fonts(monkeypatch):
    """For each EPS, Matplotlib spends seconds measuring every glyph of the font."""
    monkeypatch.setattr(backend_ps, "_bounds", lambda font: (0, 0, 0, 0), raising=False)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    sites = geonb.read(geonb.examples.mt_profile(folder / "plain", stations=3, faults=False))
    for index, (site, name) in enumerate(zip(sites, NAMES, strict=True)):
        # One short sounding leaves many cells below its depth of investigation.
        site = site.at(site.period < (0.1 if index == 1 else np.inf))
        write_edi(replace(site, name=name), folder / "line" / f"{index}.edi")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(ResultFigure, "png", lambda figure: b"")
        return geonb.open_run(geonb.invert("line", approve=True).run_dir)


def drawing(plot):
    """A figure of 144 by 144 points, filled by the bare axes that `plot` draws on."""

    def draw(figure):
        figure.set_size_inches(2, 2)
        plot(figure.add_axes((0, 0, 1, 1), xticks=[], yticks=[]))

    return ResultFigure(draw, {}, "Drawing")


def eps_colours(path, points):
    """The colour that an EPS file's fills leave at each point: a very small PostScript reader."""
    page = re.sub(r"\{.*?\}", "", path.read_text().split("%%EndProlog")[1], flags=re.S)
    seen = np.ones((len(points), 3))
    colour, clip, rings, saved, numbers = (0, 0, 0), np.ones(len(points), bool), [], [], []

    def inside():
        hits = [Outline(ring).contains_points(points) for ring in rings if len(ring) > 2]
        return clip & np.any(hits, axis=0)

    for word in page.split():
        if re.fullmatch(r"-?[\d.]+(e[-+]\d+)?", word):
            numbers.append(float(word))
            continue
        if word == "gsave":
            saved.append((colour, clip, rings))
        elif word == "grestore":
            colour, clip, rings = saved.pop()
        elif word in ("setgray", "setrgbcolor"):
            colour = numbers
        elif word == "m":
            rings = [*rings, [numbers]]
        elif word in ("l", "c"):
            rings[-1].append(numbers[-2:])
        elif word == "rectclip":
            offset = points - numbers[:2]
            clip = clip & ((offset >= 0) & (offset <= numbers[2:])).all(axis=1)
        elif word == "clip":
            clip = inside()
        elif word == "fill":
            seen[inside()] = colour
        rings, numbers = [] if word in ("fill", "stroke", "newpath") else rings, []
    return 255 * seen


def assert_eps_matches_png(figure):
    """Compare them wherever the PNG is of one colour for 5 by 5 points."""
    png = np.asarray(Image.open(figure.save("a.png", dpi=72)).convert("RGB"))[::-1]
    windows = sliding_window_view(png, (5, 5), axis=(0, 1))[::4, ::4]
    rows, columns = np.nonzero((np.ptp(windows, axis=(3, 4)) <= 1).all(axis=2))
    expected = windows[rows, columns, :, 2, 2]
    found = eps_colours(figure.save("a.eps"), 4 * np.c_[columns, rows] + 2.5)
    assert len(np.unique(expected, axis=0)) > 5
    np.testing.assert_allclose(found, expected, atol=3)


def svg_pixels(path, scale):
    """The paths of a `drawing`, each smoothed on its own as viewers do."""
    canvas = RendererAgg(int(144 * scale), int(144 * scale), 72 * scale)
    for element in ElementTree.parse(path).iter(f"{SVG}path"):
        style = dict(re.findall(r"([\w-]+): ([^;]+)", element.get("style", "")))
        pen = canvas.new_gc()
        pen.set_snap(False)
        pen.set_foreground(style.get("stroke", "none"))
        pen.set_linewidth(float(style.get("stroke-width", 1)))
        steps = re.findall(r"([ML]) (\S+) (\S+)", element.get("d"))
        codes = [Outline.MOVETO if step[0] == "M" else Outline.LINETO for step in steps]
        outline = Outline(np.array(steps)[:, 1:].astype(float), codes)
        fill = style.get("fill", "black")
        face = None if fill == "none" else to_rgb(fill)
        canvas.draw_path(pen, outline, Affine2D().scale(scale), face)
    return np.asarray(canvas.buffer_rgba())[..., :3].astype(int)


@pytest.mark.parametrize("name", FIGURES)
def test_each_figure_is_vectors_and_real_text(run, name):
    assert set(run.figures) == set(FIGURES)
    svg = run.figures[name].save("a.SVG")
    assert svg.stat().st_size < 400_000
    tree = ElementTree.parse(svg)
    assert not list(tree.iter(f"{SVG}image"))
    assert set(NAMES) <= {text.text for text in tree.iter(f"{SVG}text")}


@pytest.mark.parametrize("name", ["section", "fit", "soundings"])  # those with transparency
def test_pdf_and_eps_embed_truetype_and_no_image_and_nothing_is_logged(run, name, caplog):
    with caplog.at_level(logging.INFO):
        pdf = run.figures[name].save("a.PDF").read_bytes()
        eps = run.figures[name].save("a.EPS").read_text()
    assert not caplog.records
    assert max(len(pdf), len(eps)) < 600_000
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf and b"/Subtype /Image" not in pdf
    assert "/FontType 42" in eps and "/FontType 3" not in eps and "colorimage" not in eps
    assert "/rho glyphshow" in eps and "/dollar glyphshow" in eps


def test_the_section_is_faded_in_eps_as_in_png(run):
    reach = run["model"].depth_of_investigation
    assert reach.min() < reach.max() / 10
    assert_eps_matches_png(run.figures["section"])


@pytest.mark.parametrize("alpha", [None, np.linspace(0.2, 1, 36).reshape(6, 6)])
def test_overlapping_veils_show_what_they_cover_in_eps(alpha):
    def plot(ax):
        ax.axvspan(0, 1.5, color="orange", lw=0, zorder=0)
        ax.pcolormesh(np.arange(36).reshape(6, 6), alpha=alpha)
        ax.axhspan(0, 2.5, color="white", alpha=0.7, lw=0)
        ax.fill_between([1, 5], [1, 1], [5, 3], color="red", alpha=0.3, lw=0)

    assert_eps_matches_png(drawing(plot))


def test_a_translucent_line_is_mixed_with_its_background_in_eps():
    def plot(ax):
        ax.set_facecolor("blue")
        ax.plot([0, 1], color="red", alpha=0.25)

    assert "0.25 0 0.75 setrgbcolor" in drawing(plot).save("a.eps").read_text()


def test_a_pile_of_veils_too_deep_for_eps_is_refused(working_folder, monkeypatch):
    monkeypatch.setattr("geonb.display.export.postscript._MOST_REPEATS", 10)
    figure = drawing(lambda ax: [ax.axhspan(0, 1 + n, alpha=0.1) for n in range(6)])
    with pytest.raises(geonb.GeonbError, match="PDF or SVG"):
        figure.save("a.eps")
    assert not list(working_folder.iterdir())


def test_a_mesh_has_no_seams_and_its_blanks_keep_their_size():
    cells = np.arange(49.0).reshape(7, 7)
    cells[3, 3] = np.nan
    path = drawing(lambda ax: ax.pcolormesh(cells, vmax=256)).save("a.svg")
    red = svg_pixels(path, 96 / 72)[..., 0]
    red[80:112, 80:112] = 70  # the blank
    assert red[2:-2, 2:-2].max() < 76  # these colours have about 70, and paper has 255
    blank = (svg_pixels(path, 7)[20:-20, 20:-20] == 255).all(axis=2)
    assert blank.sum() == pytest.approx(144**2, rel=0.03)


def test_a_colour_bar_has_no_seams_even_at_its_tips():
    def plot(ax):
        ax.set_position((0.1, 0.103, 0.8, 0.8))
        ax.figure.colorbar(ScalarMappable(cmap="winter"), cax=ax, extend="both", ticks=[])

    red = svg_pixels(drawing(plot).save("a.svg"), 96 / 72)[..., 0]
    assert red[23:169, 96].max() < 4  # the map has no red, and paper has 255


def test_letters_that_the_font_lacks_come_from_another():
    letter = "\N{SCRIPT SMALL G}"  # not in DejaVu Sans, but in STIX, which Matplotlib brings
    figure = drawing(lambda ax: ax.text(0.5, 0.5, letter))
    box = drawing(lambda ax: ax.text(0.5, 0.5, "\U0010fffd"))
    assert figure.png() != box.png()
    assert b"LastResort" not in (pdf := figure.save("a.pdf").read_bytes())
    assert re.search(rb"/BaseFont /\w+\+(?!DejaVuSans\s)", pdf)


@pytest.mark.parametrize("state", ["waiting", "stopped"])
def test_figures_of_an_unfinished_run_export(line, blank_figures, monkeypatch, state):
    def interrupt(*_):
        raise KeyboardInterrupt

    if state == "waiting":
        result = geonb.invert(line)
    else:
        monkeypatch.setattr("geonb.agents.ReportAgent.execute", interrupt)
        with pytest.raises(KeyboardInterrupt) as caught:
            geonb.qc(line)
        result = caught.value.result
    opened = geonb.open_run(result.run_dir)
    assert opened.state == state
    assert ">SYN01<" in opened.figures["flags"].save("a.svg").read_text()

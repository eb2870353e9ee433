import io
from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text
from numpy.testing import assert_allclose

from geonb.display.style import MUTED, XY, YX, figure_style
from geonb.mt.plots.flags import flag_chart
from geonb.mt.plots.pseudosections import pseudosections
from geonb.mt.plots.soundings import soundings
from geonb.mt.plots.station_map import station_map
from geonb.mt.qc import check_survey
from geonb.mt.sites import Sites


def texts(figure):
    return [text.get_text() for text in figure.findobj(Text) if text.get_visible()]


def markers(ax, colour):
    return [line for line in ax.lines if line.get_marker() in "so" and line.get_mec() == colour]


@pytest.fixture
def surveys(make_site, make_line):
    blank = np.full((26, 2, 2), np.nan)
    scalar = make_site().z * [[np.nan, 1], [np.nan, np.nan]]
    return {
        "one period": lambda: Sites((make_site(period=[1]),)),
        "no positions": lambda: make_line(2, latitude=None, longitude=None),
        "tipper only": lambda: make_line(1, z=blank, tipper=np.ones((26, 2))),
        "mixed": lambda: make_line(1, z=scalar).merge(
            make_site("$\\nonsense{$" + "long" * 60, 300),
            make_site("lost", z=blank, latitude=None, longitude=None),
        ),
    }


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("kind", ["one period", "no positions", "tipper only", "mixed"])
def test_awkward_surveys_draw_outside_the_style(surveys, kind):
    sites = surveys[kind]()
    report = check_survey(sites)
    for figure in (
        station_map(sites, report.stations, figure=Figure()),
        soundings(sites, report.flags, figure=Figure()),
        pseudosections(sites, figure=Figure()),
        flag_chart(sites, report.flags, figure=Figure()),
    ):
        figure.savefig(io.BytesIO(), dpi=30)
        assert any(sites.names[0] in text for text in texts(figure))
        assert max(map(len, texts(figure))) < 120


def test_soundings_show_the_data_and_grey_out_what_is_rejected(make_site):
    site = make_site(earth=([100], []))
    site.z[7, 0, 1] *= 2
    sites = Sites((site,))
    rho, phase = soundings(sites, check_survey(sites).flags, figure=Figure()).axes
    assert_allclose(markers(rho, XY)[0].get_ydata(), [100] * 25)
    assert_allclose(markers(rho, MUTED)[0].get_xydata(), [[site.period[7], 400]])
    assert_allclose(markers(phase, YX)[0].get_ydata(), 45)


def test_pseudosections_run_along_the_line_with_period_downward(make_site):
    sites = Sites((make_site("east", 500, earth=([10], [])), make_site("west", earth=([1000], []))))
    sites[0].z[0] = np.nan
    rho, _, phase, *_ = pseudosections(sites, figure=Figure()).axes
    assert [label.get_text() for label in phase.get_xticklabels()] == ["west", "east"]
    assert_allclose(rho.collections[0].get_array(), [1000] * 26 + [10] * 25)
    assert rho.yaxis_inverted()


def test_flag_chart_colours_the_flagged_cell_and_counts_it(make_line):
    sites = make_line(3)
    sites[1].z[4, 1, 0] *= 3
    figure = flag_chart(sites, check_survey(sites).flags, figure=Figure())
    xy, yx = (ax.collections[0].get_facecolors() for ax in figure.axes)
    assert np.flatnonzero((xy != yx).any(axis=1)).tolist() == [26 + 4]
    assert "Outlier, rejected (1)" in texts(figure)


def test_map_keeps_shape_across_the_antimeridian(make_site):
    sites = Sites(tuple(make_site(str(x), latitude=60.0, longitude=x) for x in (179.9, -179.9)))
    ax = station_map(sites, figure=Figure()).axes[0]
    assert np.ptp(ax.get_xlim()) < 1 and ax.get_aspect() == pytest.approx(2)


@pytest.mark.slow
def test_large_surveys_thin_their_labels_and_say_what_is_left_out(make_line):
    sites = make_line(200, period=[0.1, 1, 10])
    with figure_style():
        assert "The first 16 of 200 stations" in texts(soundings(sites, figure=Figure()))
        for figure in (station_map(sites, figure=Figure()), sites.plot(figure=Figure())):
            assert 20 < len(set(texts(figure)) & set(sites.names)) < 80


def test_plot_makes_a_figure_that_a_notebook_shows(make_site):
    figure = replace(make_site(), name="Solo").plot()
    assert plt.fignum_exists(figure.number) and "Solo" in texts(figure)
    plt.close(figure)

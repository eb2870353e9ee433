import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from geonb.earth.findings import Finding
from geonb.errors import GeonbError
from geonb.mt.sites import Site, Sites


@pytest.fixture
def sites(make_site):
    return Sites(tuple(make_site(name) for name in ("north1", "north2", "s[1]", "s1")))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": " "}, "not a station name"),
        ({"frequency": np.arange(1.0, 27)}, "must be positive and fall"),
        ({"z": np.zeros((26, 4))}, r"z has shape \(26, 4\)"),
        ({"z_error": -np.ones((26, 2, 2))}, "z_error holds impossible"),
        ({"latitude": None}, "one coordinate"),
        ({"latitude": 120.0}, "not a latitude"),
    ],
)
def test_a_site_is_checked_on_construction(make_site, fields, message):
    with pytest.raises(GeonbError, match=message):
        replace(make_site(), **fields)


def test_a_survey_is_checked_on_construction(make_site):
    with pytest.raises(GeonbError, match="Two stations are called 'A'"):
        Sites((make_site(), make_site()))
    with pytest.raises(GeonbError, match="No station"):
        Sites(())


def test_indexing(sites):
    assert sites["north2"] is sites[1] is sites[-3]
    assert sites[1:3].names == ["north2", "s[1]"]
    assert "s1" in sites and sites[0] in sites and "s2" not in sites
    with pytest.raises(KeyError) as caught:
        sites["nort2"]
    assert isinstance(caught.value, GeonbError)
    assert str(pickle.loads(pickle.dumps(caught.value))).endswith("Did you mean 'north2'?")


def test_select_and_drop(sites):
    assert sites.select("s1", ["north*"]).names == ["north1", "north2", "s1"]
    assert sites.select("s[1]").names == ["s[1]"]
    assert sites.drop("north?", "s1").names == ["s[1]"]
    with pytest.raises(GeonbError, match="no station 'east"):
        sites.drop("east*")
    with pytest.raises(GeonbError, match="No station is left"):
        sites.drop("*")


def test_findings_leave_with_their_file(sites):
    notes = tuple(Finding("info", "x", where, "", "") for where in ("s1.edi", "unread.edi"))
    assert replace(sites, findings=notes).drop("s1").findings == notes[1:]


def test_period_range(make_site):
    sites = Sites((make_site("a", period=[0.1, 1 / 3, 1, 3]), make_site("b", period=[10, 20])))
    chosen = sites.select(period_range=(0.3334, 1))
    assert_allclose(chosen["a"].period, [1 / 3, 1])
    assert_array_equal(chosen["a"].z, sites["a"].z[1:3])
    assert chosen.names == ["a"] and chosen.findings[0].message.endswith(": b.")
    assert len(sites.select(period_range=(2, None))) == 2
    with pytest.raises(GeonbError, match=r"0\.1 to 20 s"):
        sites.select(period_range=(50, 60))


def test_merge_gives_repeated_names_a_free_suffix(make_site):
    first = Sites((make_site("A"), make_site("A_2")))
    merged = first.merge(Sites((make_site("A", file="again.edi"),)), make_site("B"))
    assert merged.names == ["A", "A_2", "A_3", "B"]
    assert "A.edi is A and again.edi is A_3" in merged.findings[0].message
    with pytest.raises(GeonbError, match="str cannot be merged"):
        first.merge("folder")


def test_interpolation_follows_the_earth_and_never_extrapolates(make_site):
    period = np.array([5e-4, 1e-3, 0.0123, 0.77, 42, 101])
    moved, true = make_site().interpolate(1 / period[::-1]), make_site(period=period)
    assert_allclose(moved.z[1:-1], true.z[1:-1], rtol=0.01)
    assert_allclose(moved.z_error[1:-1], true.z_error[1:-1], rtol=0.01)
    assert np.isnan(moved.z[[0, -1]]).all()


def test_interpolation_crosses_neither_gaps_nor_frames(make_site):
    site = make_site(period=[1, 2, 4, 8, 16], rotation=[0, 0, 0, 0, 40], tipper=np.ones((5, 2)))
    site.z[1] = np.nan
    moved = site.interpolate(1 / np.array([1, 1.5, 4, 6, 12, 16]))
    assert_array_equal(np.isfinite(moved.z[:, 0, 1]), [1, 0, 1, 1, 0, 1])
    assert_allclose(moved.tipper, 1)


def test_table_and_displays(make_site):
    site = make_site("<script>", period=[0.1, 1, 10, 100], latitude=None, longitude=None)
    site.z[3] = np.nan
    sites = Sites((site,), (Finding("info", "x", "<i>", "<img>", "<u>"),))
    row = sites.table().iloc[0]
    assert (row.frequencies, row.period_max, row.completeness, row.tipper) == (4, 10, 0.75, False)
    assert np.isnan(row.latitude)
    assert repr(sites) == "<Sites: 1 station, periods 0.1 to 10 s>"
    html = sites._repr_html_()
    assert "&lt;script&gt;" in html
    assert not any(tag in html for tag in ("<script", "<img", "<i>", "<u>", "<style"))


def test_fingerprint_follows_the_numbers_but_not_the_file():
    site = Site("A", 1.5, 2.5, None, [1.0], np.ones((1, 2, 2)), np.ones((1, 2, 2)))
    same, other = replace(site, file="x.edi"), replace(site, z=site.z * (1 + 1e-8))
    prints = [Sites((each,)).fingerprints() for each in (site, same, other)]
    assert prints[0] == prints[1] != prints[2]

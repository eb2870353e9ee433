"""Each fault is planted in a layered sounding, which is itself never flagged."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from geonb.errors import SettingsError
from geonb.mt.editing import apply_edits
from geonb.mt.qc import check_survey
from geonb.mt.sites import Sites


def check(*sites, **limits):
    return check_survey(Sites(sites), **limits)


def flagged(site, **limits):
    """(row, component, code, rejected) of each flag."""
    return {
        (int(np.argmax(site.period == row.period)), row.component, row.code, row.rejected)
        for row in check(site, **limits).flags.itertuples()
    }


def codes(report):
    return [finding.code for finding in report.findings]


@settings(max_examples=120)
@given(
    layers=st.lists(st.tuples(st.floats(-0.5, 5), st.floats(0.5, 4.3)), min_size=1, max_size=6),
    band=st.tuples(st.floats(-4, 0), st.integers(2, 6), st.integers(1, 10)),
    error=st.floats(0.002, 0.1),
    seed=st.none() | st.integers(0, 10**6),
)
def test_no_layered_earth_is_called_unphysical(make_site, layers, band, error, seed):
    resistivity, thickness = 10 ** np.array(layers).T
    first, decades, density = band
    period = np.logspace(first, first + decades, decades * density + 1)
    site = make_site(period=period, earth=(resistivity, thickness[1:]), error=error, seed=seed)
    # Noise may carry a phase that lies at the edge of the quadrant across it.
    assert set(check(site).flags.code) <= (set() if seed is None else {"out_of_quadrant"})


def test_gaps_are_flagged_but_an_unmeasured_component_is_one_finding(make_site):
    site = make_site()
    site.z[:, 1, 0] = site.z[4, 0, 1] = np.nan
    assert flagged(site) == {(4, "xy", "missing", False)}
    assert (codes(check(site)), len(check(site).edits)) == (["missing", "scalar_data"], 0)


def test_large_errors(make_site):
    site = make_site()
    site.z_error[10:13, 1, 0] *= 20
    assert flagged(site) == {(row, "yx", "large_error", True) for row in (10, 11, 12)}
    (edit,) = check(site).edits
    assert (edit.low, edit.high) == pytest.approx(site.period[[10, 12]], rel=1e-5)
    assert not flagged(site, max_relative_error=0.7)
    with pytest.raises(SettingsError, match="max_relative_error"):
        check(site, max_relative_error=0)


def test_noise_that_inflates_the_impedance_does_not_hide_its_error(make_site):
    site = make_site()
    site.z_error[10, 0, 1] *= 30
    site.z[10, 0, 1] *= 2.2
    assert flagged(site) == {(10, "xy", "large_error", True)}


def test_phase_out_of_quadrant_is_rejected_only_beyond_its_error(make_site):
    site = make_site(earth=([3, 30_000], [100]), error=0.05)
    site.z[13, 0, 1] = abs(site.z[13, 0, 1]) * np.exp(1j * np.radians(-2))
    site.z[13, 1, 0] *= 1j**-1
    assert flagged(site) == {
        (13, "xy", "out_of_quadrant", False),
        (13, "yx", "out_of_quadrant", True),
    }
    assert check(site).counts["tensors_out_of_quadrant"] == 1


@pytest.mark.parametrize("rows", [[0], [9], [9, 10], [25]])
@pytest.mark.parametrize("factor", [2.0, 0.1, 30])
def test_outliers_are_flagged_and_their_neighbours_are_not(make_site, rows, factor):
    site = make_site(seed=3)
    site.z[rows, 0, 1] *= factor
    assert flagged(site) == {(row, "xy", "outlier", True) for row in rows}


@pytest.mark.parametrize(("phase", "rejected"), [(56, False), (80, True)])
def test_flat_resistivity_needs_a_phase_of_45_degrees(make_site, phase, rejected):
    site = make_site(earth=([100], []), seed=1)
    site.z[:, 0, 1] *= np.exp(1j * np.radians(phase - 45))
    flags = flagged(site)
    assert {flag[1:3] for flag in flags} == {("xy", "phase_slope")} and len(flags) > 15
    assert any(flag[3] for flag in flags) == rejected


def test_static_shift_is_not_a_fault(make_site):
    site = make_site(seed=1)
    factors = np.array([[0.05], [8.0]])
    assert not flagged(replace(site, z=site.z * factors, z_error=site.z_error * factors))


def test_understated_and_absent_errors(make_site):
    noisy = make_site(error=0.12, seed=1)
    report = check(replace(noisy, z_error=noisy.z_error / 100))
    assert "understated_errors" in codes(report) and report.counts["rejected"] <= 2
    assert "understated_errors" not in codes(check(noisy))
    assert "no_errors" in codes(check(replace(noisy, z_error=noisy.z_error * np.nan)))


@pytest.mark.parametrize(
    ("gain", "conjugate", "signs", "expected"),
    [
        (4e-4 * np.pi, False, (1, 1), ["wrong_units"]),
        (1000, False, (1, 1), ["wrong_units"]),
        (1, True, (1, 1), ["time_sign"]),
        (1, False, (-1, 1), ["reversed_polarity"]),
        (1, False, (-1, -1), ["reversed_polarity"]),
        (4e-4 * np.pi, True, (1, -1), ["wrong_units", "time_sign", "reversed_polarity"]),
    ],
)
@pytest.mark.parametrize("neighbours", [0, 4])
def test_corrections_bring_back_the_true_data(
    make_site, gain, conjugate, signs, expected, neighbours
):
    true = make_site(seed=2)
    z = gain * (true.z.conj() if conjugate else true.z) * np.array(signs)[:, None]
    others = [make_site(f"N{i}", 200 * (i + 1)) for i in range(neighbours)]
    sites = Sites((replace(true, z=z, z_error=true.z_error * gain), *others))
    report = check_survey(sites)
    assert codes(report) == expected and report.counts["rejected"] == 0
    assert_allclose(apply_edits(sites, report.edits)[0].z, true.z, rtol=1e-5)


def test_a_whole_survey_in_ohms_is_corrected_with_its_most_resistive_station(make_site):
    true = [make_site(f"S{i}", 200 * i, earth=([r], [])) for i, r in enumerate([30, 100, 5e4])]
    report = check(*(replace(s, z=s.z / 795.775, z_error=s.z_error / 795.775) for s in true))
    assert [edit.target for edit in report.edits] == ["S0", "S1", "S2"]


def test_an_extreme_static_shift_is_reported_but_not_rescaled(make_line, make_site):
    report = check(*make_line(), make_site("low", -200, earth=([0.01], [])))
    assert (codes(report), len(report.edits)) == (["implausible_resistivity"], 0)


def csamt(make_site, resistivity, offset):
    """Broadside Ex/Hy of a grounded dipole on a half-space (Ward and Hohmann 1988)."""
    from scipy.special import iv, kv

    site = make_site(period=2.0 ** np.arange(-13, 4), earth=([resistivity], []))
    ikr = offset * np.sqrt(2j * np.pi * 4e-7 * np.pi * site.frequency / resistivity)
    x = ikr / 2
    electric = resistivity * (2 - (1 + ikr) * np.exp(-ikr)) / offset
    magnetic = 3 * iv(1, x) * kv(1, x) + x * (iv(1, x) * kv(0, x) - iv(0, x) * kv(1, x))
    z = (electric / magnetic)[:, None, None] * [[0, 1], [-1, 0]]
    skin_depths = offset / (503 * np.sqrt(resistivity * site.period))
    return replace(
        site, z=z, z_error=0.03 * np.abs(z).max(axis=(1, 2))[:, None, None] + 0 * z.real
    ), skin_depths


@pytest.mark.parametrize(
    ("resistivity", "evidence"), [(1000, "none"), (100, "scalar"), (100, "declared")]
)
def test_near_field_of_a_dipole(make_site, resistivity, evidence):
    site, skin_depths = csamt(make_site, resistivity, offset=3000)
    if evidence == "scalar":
        site.z[:, 1, 0] = np.nan
    flags = flagged(replace(site, controlled_source=evidence == "declared"))
    near = np.isin(np.arange(17), [flag[0] for flag in flags if flag[2:] == ("near_field", True)])
    assert near[skin_depths < 0.7].all() and not near[skin_depths > 4].any()


@pytest.mark.parametrize("cover", [(1, 300), (30, 100), (300, 300)])
def test_sediments_on_resistive_basement_are_not_near_field(make_site, cover):
    earth = ([cover[0], 50_000], [cover[1]])
    for longest in (-2, -1, 0, 1):
        site = make_site(period=np.logspace(-4, longest, 20), earth=earth, seed=4)
        assert check(site).counts["near_field"] == 0


@pytest.mark.parametrize(("gap", "stray"), [(30, False), (3000, True)])
def test_a_tipper_at_a_filler_frequency_is_rejected(make_site, gap, stray):
    site = make_site()
    frequency, z = site.frequency.copy(), site.z.copy()
    frequency[0], z[0] = gap * frequency[1], np.nan
    site = replace(site, frequency=frequency, z=z, tipper=np.full((len(z), 2), 0.2 + 0j))
    report = check(site)
    kept = np.isfinite(apply_edits(Sites((site,)), report.edits)[0].tipper).all(axis=1)
    assert kept[1:].all() and kept[0] != stray
    assert ("stray_tipper" in codes(report)) == stray

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from geonb.agents import DenoisingAgent, EDIExportAgent, FrequencyDecimationAgent
from geonb.mt.sites import COLUMNS, Sites


def elements(site):
    return np.hstack([site.z.reshape(-1, 4), site.tipper])


def test_spikes_are_replaced_and_every_change_is_listed(survey_2d):
    truth, noisy = survey_2d()[3], survey_2d(noise=0.02)[3]
    noisy.z[5, 0, 1] *= 2
    noisy.z[[11, 12], 1, 0] *= np.exp(2.5j)
    noisy.z[8, 0, 0] += noisy.z[8, 0, 1]
    noisy.tipper[7, 1] += 0.5
    before = elements(noisy)
    result = DenoisingAgent().execute({"sites": noisy})
    site, changes = result["sites"][0], result["changes"]
    listed = {
        (int(np.argmin(abs(site.period - row.period))), COLUMNS.index(row.component))
        for row in changes.itertuples()
    }
    assert listed == {(5, 1), (11, 2), (12, 2), (8, 0), (7, 5)}
    assert listed == set(map(tuple, np.argwhere(elements(site) != before)))
    assert_array_equal(elements(noisy), before)
    assert (abs(site.z - truth.z) < 0.12 * abs(truth.z).max(axis=2, keepdims=True)).all()
    assert abs(site.tipper - truth.tipper).max() < 0.05
    assert site.z_error[5, 0, 1] >= 2 * noisy.z_error[5, 0, 1]
    text = EDIExportAgent().execute({"sites": result["sites"]})["edi"].files["S3.edi"]
    assert "not as measured, xy at 0.01778 s" in text


@pytest.mark.parametrize("per_decade", [3, 8])
def test_sharp_bends_and_plain_noise_are_no_spikes(make_site, per_decade):
    period = np.logspace(-3, 3, 6 * per_decade + 1)
    earth = ((1000, 1, 3000, 3), (500, 300, 20_000))
    sites = [make_site(f"S{i}", period=period, earth=earth, seed=i or None) for i in range(6)]
    result = DenoisingAgent().execute({"sites": Sites(tuple(sites))})
    assert result.status == "success" and result["changes"].empty


def test_smoothing_brings_noisy_data_nearer_the_truth(make_site):
    period = np.logspace(-3, 2, 51)
    truth, noisy = make_site(period=period), make_site(period=period, error=0.05, seed=2)
    result = DenoisingAgent().execute({"sites": noisy, "denoising": "smooth"})
    site = result["sites"][0]
    before, after = (np.std((s.z - truth.z) / noisy.z_error) for s in (noisy, site))
    assert after < 0.7 * before
    assert len(result["changes"]) == (site.z != noisy.z).sum() == 4 * 49
    assert "not independent" in result.warnings[0]


def test_short_curves_are_passed_over_aloud(make_site):
    result = DenoisingAgent().execute({"sites": make_site(period=[1, 2, 4, 8])})
    assert result.status == "needs_review" and "1 of 1 station could not be" in result.summary


def decimate(sites, **settings):
    return FrequencyDecimationAgent().execute({"sites": sites, **settings})


def test_decimation_keeps_measured_rows_and_steps_round_gaps(make_line):
    sites = make_line(2, period=np.logspace(-2, 1, 31), seed=0)
    sites[1].z[10] = np.nan
    whole, gapped = decimate(sites, per_decade=2)["sites"]
    assert_allclose(whole.period, np.logspace(-2, 1, 7))
    assert_array_equal(whole.z, sites[0].z[::5])
    assert gapped.period.size == 7 and np.isfinite(gapped.z).all()


def test_every_nth_frequency_is_the_same_one_at_each_station(make_site):
    period = np.logspace(-2, 1, 31)
    sites = Sites((make_site("A", period=period), make_site("B", period=period[2:] * 1.0002)))
    first, second = decimate(sites, keep_every=7)["sites"]
    assert_allclose(first.period, period[::7])
    assert_allclose(second.period, period[7::7], rtol=1e-3)
    own = Sites((sites[0], replace(sites[0], name="B", frequency=0.9 / period)))
    assert [site.period.size for site in decimate(own, keep_every=2)["sites"]] == [16, 16]
    assert "both set" in decimate(sites, keep_every=2, per_decade=3).error

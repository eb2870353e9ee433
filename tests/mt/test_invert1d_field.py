from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from geonb.mt.editing import apply_edits
from geonb.mt.invert1d import invert_soundings, layer_depths, soundings_for
from geonb.mt.qc import check_survey
from geonb.mt.reading import read_sites

PROFILES = ["pb_line", "kap03", "willy_L18PLT", "dafang_stratagem", "tongkeng_csamt"]


def soundings_of(path, edited):
    sites = read_sites(path)
    return soundings_for(apply_edits(sites, check_survey(sites).edits) if edited else sites)


@pytest.mark.parametrize("edited", [False, True])
def test_pb23c_is_fitted_at_a_5_percent_floor(field_data, edited):
    soundings = soundings_of(field_data / "mt/profiles/pb_line/pb23c.edi", edited)
    result = invert_soundings(soundings, layer_depths(soundings))

    assert result.rms <= 1.0
    assert result.stations["periods_used"][0] >= (35 if edited else 43)


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("profile", PROFILES)
def test_profiles_end_honestly_and_do_not_amplify_rounding(field_data, profile, edited):
    soundings = soundings_of(field_data / "mt/profiles" / profile, edited)
    depths, random = layer_depths(soundings), np.random.default_rng(0)
    jittered = [
        replace(s, z=s.z * (1 + 1e-12 * random.standard_normal(s.z.size))) for s in soundings
    ]
    result, again = invert_soundings(soundings, depths), invert_soundings(jittered, depths)
    stations = result.stations

    assert (stations["fitted"] == (stations["rms"] <= 1)).all()
    assert (
        stations["reason"][~stations["fitted"]]
        .str.contains("not inverted|phase leaves|outlying|scatter|disagree|iteration limit")
        .all()
    )
    assert stations["periods_used"].tolist() == [s.periods_used for s in soundings]
    assert_allclose(again.model.resistivity, result.model.resistivity, rtol=1e-7)
    assert_allclose(again.model.resolution, result.model.resolution, rtol=1e-6)
    assert_allclose(again.history["roughness"], result.history["roughness"], rtol=1e-6)
    for column in ("rms", "smoothing", "iterations", "depth_of_investigation"):
        assert_allclose(again.stations[column], stations[column], rtol=1e-7)

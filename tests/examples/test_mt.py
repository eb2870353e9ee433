import hashlib

import numpy as np
import pytest

from geonb.errors import GeonbError
from geonb.examples import mt_area, mt_profile, mt_truth
from geonb.mt.editing import apply_edits
from geonb.mt.invert1d import invert_soundings, layer_depths, soundings_for
from geonb.mt.layered import layered_impedance
from geonb.mt.qc import check_survey
from geonb.mt.reading import read_sites


def misfits(sites, floor):
    """RMS of each station's off-diagonal data about the response of the true layers."""
    for name, layers in mt_truth().groupby("station"):
        site = sites[name]
        true = layered_impedance(site.period, layers.resistivity, np.diff(layers.top))[:, None]
        error = np.maximum(site.z_error[:, [0, 1], [1, 0]], floor * np.abs(true))
        residual = np.abs(site.z[:, [0, 1], [1, 0]] - true * [1, -1]) / error
        yield np.sqrt(np.nanmean(residual**2) / 2)


def digest(folder):
    return hashlib.sha256(b"".join(p.read_bytes() for p in sorted(folder.iterdir()))).hexdigest()


def test_noise_matches_the_errors_and_qc_finds_nothing():
    sites = read_sites(mt_profile(faults=False))
    assert np.mean(list(misfits(sites, 0))) == pytest.approx(1, abs=0.06)
    assert not sites.findings and not check_survey(sites).findings


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_qc_finds_the_planted_faults_and_its_edits_restore_the_truth(seed):
    sites = read_sites(mt_profile(seed=seed))
    report = check_survey(sites)
    found = set(report.flags[["station", "code"]].itertuples(index=False))
    assert {pair for pair in found if pair[0] != "SYN03"} == {
        ("SYN05", "outlier"),
        ("SYN08", "missing"),
        ("SYN10", "time_sign"),
        ("SYN11b", "repeated_station"),
    }
    assert ("SYN03", "large_error") in found
    assert max(misfits(sites, 0.05)) > 5
    assert max(misfits(apply_edits(sites, report.edits), 0.05)) < 0.8


def test_every_station_fits_in_1d_after_the_edits():
    sites = read_sites(mt_profile())
    edited = apply_edits(sites, check_survey(sites).edits).drop("SYN11b")
    soundings = soundings_for(edited, error_floor=0.05)
    assert (invert_soundings(soundings, layer_depths(soundings)).stations.rms <= 1).all()


def test_the_bytes_are_pinned_because_saved_approvals_rest_on_them():
    folder = mt_profile()
    assert digest(folder).startswith("ec28d1ee9e930b19")
    assert digest(mt_area()).startswith("d45f85b6a8fc5079")
    assert digest(mt_profile("other", seed=1)) != digest(folder)
    assert all("SYNTHETIC" in path.read_text() for path in folder.iterdir())


@pytest.mark.filterwarnings("error")
def test_a_changed_file_is_left_alone():
    folder = mt_profile(stations=1)
    assert mt_profile(stations=1) == folder
    (folder / "SYN01.edi").write_text("mine")
    with pytest.warns(UserWarning, match="SYN01.edi"):
        mt_profile(stations=1)
    assert (folder / "SYN01.edi").read_text() == "mine"


def test_bad_arguments(tmp_path):
    with pytest.raises(GeonbError, match="stations is 0"):
        mt_profile(stations=0)
    (tmp_path / "file").touch()
    with pytest.raises(GeonbError, match="cannot be written"):
        mt_profile("file")

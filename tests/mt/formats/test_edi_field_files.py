"""Real files against values from other readers, and awkward files against how they were built."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from geonb.errors import FormatError
from geonb.mt.editing import apply_edits
from geonb.mt.formats.edi_writer import write_edi
from geonb.mt.phase_tensor import phase_tensor
from geonb.mt.qc import check_survey
from geonb.mt.reading import read_sites


@pytest.fixture
def awkward(field_data):
    return lambda *names: read_sites([field_data / f"mt/awkward/{name}.edi" for name in names])


def rewritten(site):
    write_edi(site, "again.edi")
    return read_sites("again.edi")[0]


def assert_base_impedance(site, rows=slice(None)):
    assert_allclose(site.frequency, [100, 10, 1, 0.1])
    assert_allclose(site.rho[rows, 0, 1], 100, rtol=1e-4)
    assert_allclose(site.rho[rows, 1, 0], 10, rtol=1e-4)
    assert_allclose(site.phase[rows, 0, 1], 60, atol=1e-3)
    assert_allclose(site.phase[rows, 1, 0], -150, atol=1e-3)
    tensor = phase_tensor(site)
    assert_allclose(tensor.phimin[rows], 30, atol=1e-3)
    assert_allclose(tensor.phimax[rows], 60, atol=1e-3)
    assert_allclose(tensor.beta[rows], 0, atol=1e-3)


def assert_base_tipper(site):
    assert_allclose(site.tipper[:, 0], 0, atol=1e-6)
    assert_allclose(site.tipper[:, 1], np.array([0.1, 0.2, 0.3, 0.4]) + 0.05j, atol=1e-6)


@pytest.mark.parametrize(
    "pair", [("15125A_spe", "15125A_imp"), ("tf_edi_spectra_in", "tf_edi_spectra_out")]
)
def test_spectra_give_the_impedance_that_other_programs_derived(field_data, pair):
    ours, theirs = (read_sites(field_data / f"mt/edi/{name}.edi")[0] for name in pair)
    assert_allclose(ours.z, theirs.z, rtol=1e-4)
    assert_allclose(ours.tipper, theirs.tipper, rtol=1e-4)


def test_spectra_give_the_errors_that_another_program_derived(field_data):
    ours, theirs = (
        read_sites(field_data / f"mt/edi/tf_edi_spectra_{x}.edi") for x in ("in", "out")
    )
    assert_allclose(ours[0].z_error, theirs[0].z_error, rtol=1e-3)
    assert_allclose(ours[0].tipper_error, theirs[0].tipper_error, rtol=1e-3)


@pytest.mark.parametrize(
    "name",
    ["base", "sixty_seconds", "ascending_frequency", "latin1_crlf", "spectra_remote_reference"],
)
def test_awkward_spellings_of_the_base_sounding(awkward, name):
    (site,) = awkward(name)
    assert site.name == "A01"
    assert (site.latitude, site.longitude, site.elevation) == pytest.approx((45.5, 10.25, 100))
    assert_base_impedance(site)
    assert_base_tipper(site)
    assert "phase_slope" in set(check_survey(awkward(name)).flags.code)


def test_minus_zero_degrees(awkward):
    (site,) = awkward("minus_zero_degrees")
    for copy in (site, rewritten(site)):
        assert (copy.latitude, copy.longitude) == pytest.approx((-0.25, -0.75))


@pytest.mark.parametrize("name", ["empty_marker", "custom_empty_marker", "zeros_for_missing"])
def test_missing_impedance(awkward, name):
    sites = awkward(name)
    assert np.isnan(sites[0].z[1]).all()
    assert_array_equal(sites[0].z[[0, 2, 3], 0, 0], 0)
    assert_base_impedance(sites[0], [0, 2, 3])
    assert_base_tipper(sites[0])
    assert any(f.severity == "warning" for f in sites.findings) == (name == "zeros_for_missing")


def test_tipper_only_and_no_tipper(awkward):
    sites = awkward("tipper_only")
    for copy in (sites[0], rewritten(sites[0])):
        assert np.isnan(copy.z).all()
        assert_base_tipper(copy)
    assert ("no_impedance", "A01") in [(f.code, f.where) for f in check_survey(sites).findings]
    assert awkward("no_tipper")[0].tipper is None


def test_rotated_frame(awkward):
    (site,) = awkward("rotated_30")
    for copy in (site, rewritten(site)):
        assert_base_impedance(copy)
        assert_allclose([copy.rotation, copy.tipper_rotation], 30)
        assert_allclose(phase_tensor(copy).strike % 90, 30, atol=1e-3)


def test_name_with_spaces(awkward):
    (site,) = awkward("name_with_spaces")
    assert site.name == rewritten(site).name == "North Ridge 07-b"


def test_other_frequencies(awkward):
    sites = awkward("base", "other_frequencies")
    moved = sites["A02"].interpolate(sites["A01"].frequency)
    assert moved.longitude == pytest.approx(10.258333)
    assert np.isnan(moved.z[[0, 3]]).all()
    assert_base_impedance(moved, [1, 2])


def test_opposite_time_sign_is_read_as_written_and_corrected_by_qc(awkward):
    sites = awkward("minus_iwt")
    assert_allclose(sites[0].phase[:, [0, 1], [1, 0]], [[-60, 150]] * 4, atol=1e-3)
    edits = check_survey(sites).edits
    assert [(row.action, row.origin) for row in edits] == [("conjugate", "qc:time_sign")]
    assert_base_impedance(apply_edits(sites, edits)[0])


def test_ohms_are_read_as_written_and_corrected_by_qc(awkward):
    sites = awkward("si_ohms")
    assert_allclose(sites[0].rho[:, 0, 1], 1.579e-4, rtol=1e-3)
    edits = check_survey(sites).edits
    assert [(row.action, round(row.value, 2)) for row in edits] == [("scale", 795.77)]
    assert_base_impedance(apply_edits(sites, edits)[0])


def test_truncated_file(awkward, field_data, tmp_path):
    with pytest.raises(FormatError, match=r"truncated\.edi.*ZYXI"):
        awkward("truncated")
    for name in ("truncated", "base"):
        shutil.copy(field_data / f"mt/awkward/{name}.edi", tmp_path)
    sites = read_sites(tmp_path)
    (finding,) = sites.findings
    assert sites.names == ["A01"]
    assert (finding.code, finding.where) == ("unreadable_file", "truncated.edi")
    assert "ZYXI" in finding.message

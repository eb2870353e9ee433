"""Spectra are built from simulated Fourier coefficients, so the answer is known independently."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from geonb.errors import FormatError
from geonb.mt.reading import read_sites

TRUE = np.array([[2 + 1j, 30 + 20j], [-25 - 28j, -3j], [0.1 + 0.05j, -0.2j]])  # Ex, Ey, Hz
OHMS = 4e-4 * np.pi
REMOTE = ("HX", "HY", "HZ", "EX", "EY", "RRHX", "RRHY")


def spectra_file(kinds=REMOTE, *, frequencies=150, averages=300, define=True):
    random = np.random.default_rng(5)

    def noise(rows):
        return random.normal(size=(rows, averages, 2)) @ [1, 1j]

    text = '>HEAD\nDATAID="X"\n>=DEFINEMEAS\n'
    if define:
        text += "".join(f">HMEAS ID={i}.10 CHTYPE={kind}\n" for i, kind in enumerate(kinds, 1))
    listed = " ".join(f"0{i + 1}.1" for i in range(len(kinds)))
    text += f">=SPECTRASECT\nNFREQ={frequencies}\n//{len(kinds)}\n{listed}\n"
    for frequency in range(1, frequencies + 1):
        source = np.array([[1, 0.4j], [0.2, 1.5]]) @ noise(2)
        fields = np.vstack([source, TRUE @ source, source]) + 0.5 * noise(7)
        names = ["HX", "HY", "EX", "EY", "HZ", "RRHX", "RRHY"]
        channels = fields[[names.index(kind) for kind in kinds]]
        power = channels @ channels.conj().T / averages
        packed = np.tril(power.real) + np.tril(power.imag, -1).T
        text += f">SPECTRA FREQ={frequency} ROTSPEC=15 AVGT={averages} //{packed.size}\n"
        text += " ".join(f"{value:.6E}" for value in packed.flat) + "\n"
    Path("x.edi").write_text(text + ">END\n")
    return Path("x.edi")


@pytest.mark.parametrize("kinds", [REMOTE, ("EY", "RRHY", "HX", "EX", "HZ", "HY", "RRHX")])
def test_remote_reference_is_unbiased_and_its_errors_match_its_scatter(kinds):
    (site,) = read_sites(spectra_file(kinds))
    assert_allclose(site.z.mean(axis=0) / OHMS, TRUE[:2], atol=0.4)
    assert_allclose(site.tipper.mean(axis=0), TRUE[2], atol=0.01)
    assert_allclose(site.z_error.mean(axis=0), site.z.std(axis=0), rtol=0.15)
    assert_allclose(site.tipper_error.mean(axis=0), site.tipper.std(axis=0), rtol=0.15)
    assert_allclose(site.rotation, 15)


def test_local_estimate_is_biased_low_and_says_so():
    sites = read_sites(spectra_file(("HX", "HY", "EX", "EY"), frequencies=20))
    assert 0.6 < abs(sites[0].z[:, 1, 0].mean() / OHMS / TRUE[1, 0]) < 0.9
    assert sites[0].tipper is None
    assert "local channels" in sites.findings[0].message


def test_undefined_channels_are_taken_in_the_usual_order_with_a_warning():
    sites = read_sites(spectra_file(frequencies=20, define=False))
    assert_allclose(sites[0].z.mean(axis=0) / OHMS, TRUE[:2], atol=1)
    assert sites.findings[0].code == "assumed_channels"


def test_blank_matrix_is_missing():
    path = spectra_file(frequencies=2)
    lines = path.read_text().splitlines()
    path.write_text("\n".join([*lines[:-2], "0 " * 49, ">END"]))
    sites = read_sites(path)
    assert np.isnan(sites[0].z[0]).all() and np.isfinite(sites[0].z[1]).all()
    assert "singular_spectra" in [finding.code for finding in sites.findings]


@pytest.mark.parametrize(("lost", "cause"), [(2, "holds 0 values"), (3, "NFREQ is 3")])
def test_file_cut_short(lost, cause):
    path = spectra_file(frequencies=3)
    path.write_text("\n".join(path.read_text().splitlines()[:-lost]) + "\n")
    with pytest.raises(FormatError, match=cause):
        read_sites(path)


def test_impedances_win_over_spectra_in_one_file(edi_file):
    section = ">=SPECTRASECT" + spectra_file(frequencies=2).read_text().split(">=SPECTRASECT")[1]
    sites = read_sites(edi_file((">END\n", section)))
    assert [site.frequency.size for site in sites] == [3]
    assert [finding.code for finding in sites.findings] == ["skipped_section"]

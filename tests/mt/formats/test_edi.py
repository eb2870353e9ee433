import re
import time

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from geonb.errors import FormatError, GeonbError
from geonb.mt.qc import check_survey
from geonb.mt.reading import read_sites

OHMS = 4e-4 * np.pi
XY_REAL = ">ZXYR //3\n  1.0E+02 5.0E+01 2.5E+01"


def codes(sites):
    return [finding.code for finding in sites.findings]


def before_end(**blocks):
    text = "".join(f">{name.replace('_', '.')} //3\n {row}\n" for name, row in blocks.items())
    return ">END", f"{text}>END"


def assert_as_written(site):
    assert site.name == "P1"
    assert (site.latitude, site.longitude, site.elevation) == (-12.5, 130.75, 80)
    assert_array_equal(site.frequency, [40, 10, 2.5])
    assert_allclose(site.rho[:, [0, 1], [1, 0]], [[100, 25]] * 3)
    assert_allclose(site.phase[:, [0, 1], [1, 0]], [[45, -135]] * 3)
    assert_allclose(site.z_error[:, 0, 1], np.array([4, 2, 1]) * OHMS)


def test_what_the_file_lacks_is_missing_not_zero(edi_file):
    sites = read_sites(edi_file())
    assert_as_written(site := sites[0])
    assert np.isnan(site.z[:, [0, 1], [0, 1]]).all() and np.isnan(site.z_error[:, 1, 0]).all()
    assert (site.tipper, site.rotation, site.file, sites.findings) == (None, None, "p1.edi", ())


SPELLINGS = {
    "lower case": lambda text: text.lower().replace("p1", "P1"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "no-break spaces": lambda text: text.replace("  ", "\u00a0"),
    "indented": lambda text: text.replace(">", "  >"),
    "blanks round =": lambda text: re.sub(r"(?<=\w)=", " = ", text),
    "decimal commas": lambda text: re.sub(r"(?<=\d)\.(?=\d)", ",", text),
    "commas between": lambda text: re.sub(r"(?<=E\+\d\d) ", ",", text),
    "D exponents": lambda text: text.replace("E+", "D+"),
    "run together": lambda text: text.replace("1 -", "1-"),
    "typeset minus": lambda text: text.replace(" -", " −"),
    "title": lambda text: f"Line 3, sent on Monday\n\n{text}",
    "text after the end": lambda text: f"{text}Regards,\nKim\x1a",
    "no counts": lambda text: text.replace(" //3", ""),
    "values beside the count": lambda text: text.replace("//3\n", "// 3"),
    "comments": lambda text: text.replace("  5", "\n>!a\nb!\n5").replace(" 2.5E+00", "\n>!x\n2.5"),
    "odd INFO": lambda text: text.replace("Made", "LAT=1 // 5\n>10 kHz is noisy\nMade"),
    "no section line": lambda text: text.replace(">=MTSECT\n", ""),
    "single quotes": lambda text: text.replace('"', "'"),
    "one-line header": lambda text: text.replace("\n  L", " L"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_other_spellings(edi_file, spelling):
    path = edi_file()
    path.write_bytes(SPELLINGS[spelling](path.read_text()).encode())
    assert_as_written(read_sites(path)[0])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_other_encodings_are_found_by_content(edi_file, encoding):
    path = edi_file(('"P1"', '"Süd 1°"'), name="line/p1.txt")
    path.write_bytes(path.read_bytes().decode().encode(encoding))
    assert read_sites(path.parent).names == ["Süd 1°"]


@pytest.mark.parametrize(
    ("latitude", "longitude", "expected"),
    [
        ("-0:15:00", "-0:45", (-0.25, -0.75)),
        ("12:29:60.0", "+130.5", (12.5, 130.5)),
        ("12:30:00S", "W 130 45 00", (-12.5, -130.75)),
        ("12°30'00\" N", "130,75 e", (12.5, 130.75)),
        ("12.5", "350", (12.5, -10)),
        ("0", "32.5", (0, 32.5)),
    ],
)
def test_positions(edi_file, latitude, longitude, expected):
    (site,) = read_sites(edi_file(("-12:30:00", latitude), ("130:45:00", longitude)))
    assert (site.latitude, site.longitude) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("latitude", "longitude", "code"),
    [
        ("0:00:00", "0", "placeholder_position"),
        ("1:01:01", "1:01:01", "placeholder_position"),
        ("6170400", "683849", "unreadable_position"),
        ("12:30:00E", "130", "unreadable_position"),
        ("12:75:00", "130", "unreadable_position"),
        ("nan", "130", "unreadable_position"),
    ],
)
def test_a_bad_position_does_not_block_the_numbers(edi_file, latitude, longitude, code):
    sites = read_sites(edi_file(("-12:30:00", latitude), ("130:45:00", longitude)))
    assert (sites[0].latitude, sites[0].longitude, codes(sites)) == (None, None, [code])


def test_reference_position_and_feet(edi_file):
    path = edi_file(
        ("  LAT=-12:30:00\n  LONG=130:45:00\n  ELEV=80\n", ""),
        ("UNITS=M", "UNITS=FT\nREFLAT=5:30\nREFLON=6\nREFELEV=1000"),
    )
    sites = read_sites(path)
    assert (sites[0].latitude, sites[0].longitude, sites[0].elevation) == (5.5, 6, 304.8)
    assert codes(sites) == ["position_source"]


def test_name_falls_back_on_the_section_then_the_file(edi_file):
    unnamed = ('"P1"', '""')
    assert read_sites(edi_file(unnamed, ("NFREQ", "SECTID=Q 7 NFREQ"))).names == ["Q 7"]
    sites = read_sites(edi_file(unnamed))
    assert (sites.names, codes(sites)) == (["p1"], ["name_from_file"])


@pytest.mark.parametrize(
    ("word", "empty", "expected"),
    [
        ("1.0E32", "1.0E+32", []),
        ("-999", "-999", []),
        ("1.0E32", "-999", ["undeclared_missing"]),
        ("NaN", "1.0E+32", ["undeclared_missing"]),
        ("*******", "1.0E+32", ["undeclared_missing"]),
        ("-1.#IND", "1.0E+32", ["undeclared_missing"]),
        ("-999", "1.0E+32", ["undeclared_missing"]),
        ("0", "1.0E+32", ["zeros_for_missing"]),
        ("1e-200", "1.0E+32", ["zeros_for_missing"]),
    ],
)
def test_marks_for_missing_values(edi_file, word, empty, expected):
    sites = read_sites(edi_file((" 5.0E+01", f" {word}"), ("EMPTY=1.0E+32", f"EMPTY={empty}")))
    assert_array_equal(np.isnan(sites[0].z[:, 0, 1]), [False, True, False])
    assert np.isnan(sites[0].z_error[1, 0, 1]) and np.isfinite(sites[0].z[:, 1, 0]).all()
    assert codes(sites) == expected


def test_zero_is_data_on_the_diagonal_and_in_a_tipper_with_errors(edi_file):
    zeros = dict.fromkeys(["ZXXR", "ZXXI", "TXR", "TXI", "TYR", "TYI"], "0 0 0")
    sites = read_sites(edi_file(before_end(**zeros)))
    assert (sites[0].z[:, 0, 0] == 0).all()
    assert (sites[0].tipper, codes(sites)) == (None, ["zero_tipper"])
    (site,) = read_sites(edi_file(before_end(**zeros, TXVAR_EXP="4 4 4", TY_VAR="9 9 9")))
    assert_array_equal(site.tipper, np.zeros((3, 2)))
    assert_array_equal(site.tipper_error, [[2, 3]] * 3)


def test_variances_that_are_not_positive_are_not_errors(edi_file):
    sites = read_sites(edi_file(("1.6E+01 4.0E+00", "0 -4")))
    assert_allclose(sites[0].z_error[:, 0, 1], [np.nan, np.nan, OHMS])
    assert codes(sites) == ["unusable_variance"]


def test_rows_are_sorted_together_and_bad_frequencies_named(edi_file):
    sites = read_sites(edi_file(("4.0E+01 1.0E+01 2.5E+00", "1 0 9"), before_end(ZROT="10 20 30")))
    assert_array_equal([sites[0].frequency, sites[0].rotation], [[9, 1], [30, 10]])
    assert_allclose(sites[0].z[:, 0, 1].real / OHMS, [25, 100])
    assert codes(sites) == ["unusable_frequency"]


def test_the_better_estimate_at_a_repeated_frequency_is_used(edi_file):
    sites = read_sites(edi_file(("4.0E+01 1.0E+01", "10 10"), ("1.6E+01", "900")))
    assert_allclose(sites[0].z[:, 0, 1].real / OHMS, [50, np.nan, 25])
    assert codes(sites) == ["repeated_frequency"]
    assert np.isfinite(sites[0].interpolate([10, 5]).z[:, 0, 1]).all()


@pytest.mark.parametrize(
    ("change", "angle"),
    [((">ZXYR //3", ">ZXYR ROT=25.5 //3"), 25.5), (("AZM=0", "AZM=-12"), -12)],
)
def test_frame_without_a_rotation_block(edi_file, change, angle):
    assert_array_equal(read_sites(edi_file(change))[0].rotation, [angle] * 3)


def test_declared_conventions_are_honoured_and_reported(edi_file):
    path = edi_file(("Made", "SIGNCONVENTION=exp(-i \\omega t)\nCSAMT"), ("ELEV=80", "UNITS=Ohm"))
    sites = read_sites(path)
    assert sites[0].z[0, 0, 1] == 100 - 100j and sites[0].controlled_source
    assert codes(sites) == ["declared_time_sign", "declared_units"]
    assert not read_sites(edi_file(("Made", "Written by pyCSAMT")))[0].controlled_source


@pytest.mark.parametrize(("yx", "folded"), [("30 31 100", True), ("-150 -149 -80", False)])
def test_resistivity_and_phase(edi_file, yx, folded):
    blocks = before_end(
        RHOXY="10 20 30", PHSXY="50 55 60", PHSXY_ERR="3 3 3", RHOXY_ERR="9 9 9",
        RHOYX="5 5 5", PHSYX=yx, RHOYX_ERR="1 1 1", RHOROT="20 20 20",
    )  # fmt: skip
    sites = read_sites(edi_file((">Z", ">OLDZ"), blocks))
    site = sites[0]
    assert_allclose(site.rho[:, [0, 1], [1, 0]].T, [[10, 20, 30], [5, 5, 5]])
    assert_allclose(site.phase[:, [0, 1], [1, 0]].T, [[50, 55, 60], [-150, -149, -80]])
    share = (site.z_error / np.abs(site.z))[0, [0, 1], [1, 0]]
    assert_allclose(share, [np.sin(np.radians(3)), 0.1])
    assert ("unfolded_phase" in codes(sites), site.rotation[0]) == (folded, 20)


def test_joined_files_and_several_sections(edi_file):
    first, second = edi_file().read_text(), edi_file(("P1", "P2"), ("-12:", "-13:")).read_text()
    (path := edi_file()).write_text(first.strip() + second)
    sites = read_sites(path)
    assert [(site.name, site.latitude) for site in sites] == [("P1", -12.5), ("P2", -13.5)]
    assert codes(sites) == ["several_sections"]

    head, body = first.removesuffix(">END\n").split(">=MTSECT")
    dipoles = ">EMEAS ID=8 CHTYPE=EX X=-50 X2=50\n>EMEAS ID=9 CHTYPE=EX X=1056 X2=1156\n"
    path.write_text(f"{head}{dipoles}>=MTSECT SECTID=a EX=8{body}>=MTSECT SECTID=b EX=9{body}>END")
    sites = read_sites(path)
    assert sites.names == ["a", "b"]
    assert [site.latitude for site in sites] == pytest.approx([-12.5, -12.49], abs=1e-5)


@pytest.mark.parametrize(
    ("change", "line", "cause"),
    [
        ((XY_REAL, ">ZXYR //3\n 1 2"), 16, "ZXYR holds 2 values but FREQ holds 3"),
        ((XY_REAL, ">ZXYR //3\n 1 2\n 3x"), 18, "ZXYR holds '3x'"),
        ((">ZXYI", ">OTHER"), 16, "ZXYR but no ZXYI"),
        ((">ZYXR", ">ZXYR"), 22, "ZXYR stands twice"),
        ((">FREQ", ">OTHER"), 12, "no FREQ"),
        ((">Z", ">OLDZ"), 12, "no impedance"),
        (("4.0E+01 1.0E+01 2.5E+00", "0 0 0"), None, "no usable frequency"),
        (("4.0E+01", "1 " * 3000), 14, "limit of 2,000"),
        ((">", ""), None, "not an EDI file"),
    ],
)
def test_errors_name_the_file_the_line_and_the_block(edi_file, change, line, cause):
    with pytest.raises(FormatError, match=cause) as caught:
        read_sites(edi_file(change))
    assert (caught.value.path.name, caught.value.line) == ("p1.edi", line)
    assert caught.value.remedy


def test_a_file_cut_anywhere_is_refused_or_gives_true_values_with_a_warning(edi_file):
    path = edi_file()
    whole, text = read_sites(path)[0], path.read_text()
    for length in range(text.index(">END")):
        path.write_text(text[:length])
        try:
            sites = read_sites(path)
        except FormatError:
            continue
        present = np.isfinite(sites[0].z)
        assert_array_equal(sites[0].z[present], whole.z[present])
        assert "no_end" in codes(sites)


@pytest.mark.parametrize("filler", [" ", "\n", "a", "a=", 'a="', "a= ", "\n>", "\n>!", "1,", "1:"])
@pytest.mark.parametrize("place", ["-12:30:00", "Made", "2.5E+00"])
def test_long_repetitive_text_takes_no_time(edi_file, filler, place):
    path = edi_file((place, f"1{filler * 60_000}{place}"))
    start = time.process_time()
    try:
        assert read_sites(path.parent).names == ["P1"]
    except FormatError as error:
        assert len(str(error)) < 500
    assert time.process_time() - start < 2


WORDS = ["", "0", "-1", "1e308", "1e-320", "1e29", "nan", "inf", ">END", ">=MTSECT", ">HEAD", "//"]


@pytest.mark.slow
@settings(max_examples=250, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data(), kind=st.sampled_from(["impedance", "resistivity", "spectra"]))
def test_only_geonb_errors_escape_and_what_is_read_can_be_checked(edi_file, data, kind):
    matrices = "".join(
        f">SPECTRA FREQ={f} AVGT=9 //16\n 2 0 -1 3 0 2 -3 1 1 3 90 0 -3 1 0 90\n" for f in (1, 2)
    )
    changes = {
        "impedance": [before_end(ZROT="1 2 3", TXR="1 1 1", TXI="1 1 1")],
        "resistivity": [(">Z", ">O"), before_end(RHOXY="1 2 3", PHSXY="4 5 6", RHOXY_ERR="1 1 1")],
        "spectra": [(">=MTSECT", f">=SPECTRASECT NCHAN=4\n{matrices}>END\n>=OTHERSECT")],
    }
    path = edi_file(*changes[kind])
    tokens = re.split(r"(\s+|=)", path.read_text())
    for _ in range(data.draw(st.integers(1, 5))):
        place = data.draw(st.sampled_from(range(0, len(tokens), 2)))
        tokens[place] = data.draw(st.sampled_from(WORDS) | st.text(max_size=6))
    path.write_bytes("".join(tokens).encode() + data.draw(st.binary(max_size=2)))
    try:
        sites = read_sites(path)
    except GeonbError as error:
        assert error.remedy
    else:
        assert check_survey(sites).counts["stations"] == len(sites)

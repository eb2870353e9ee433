"""AVG, J, EMTF XML and Z-files, all of one sounding whose values are known.

At 10 and 2.5 Hz it has 100 Ω·m at 45° for xy, and 25 Ω·m at -135° for yx, with errors of 5%.
"""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import geonb
from geonb.errors import FormatError
from geonb.mt.editing import apply_edits
from geonb.mt.formats.edi_writer import write_edi
from geonb.mt.qc import check_survey
from geonb.mt.reading import read_sites
from geonb.mt.sites import FIELD_UNIT

COLUMNS = """\\ AMTAVG 7.76
$ ASPACE=  50.0m
skp Station Freq Comp Amps Emag Ephz Resistivity Phase %Rho sPhz
\\-++------++----++
 2 150.0 10 ExHy 5.00 1.0e+2 0.0 1.0e+2 785.398 10.0 20.0
 2 150.0 2.5 ExHy 5.00 1.0e+2 0.0 1.0e+2 785.398 2.0 50.02
 2 150.0 10 EyHx 5.00 1.0e+2 * 2.5e+1 785.398 10.0 0.0
 2 150.0 2.5 EyHx 5.00 1.0e+2 0.0 2.5e+1 785.398 10.0 *
"""
KEYWORDS = """$Survey.Type=NSAMT
$GPS.Lat=-12.5
$GPS.Lon=130.75
$Rx.GdpStn= 7
$Rx.Stn=150
$Rx.HPR=30,0,180
$Rx.Center=1:2:100 ft
Skp,Freq, Z.mag, Z.phz, ARes.mag, ARes.%err, Z.perr
$Rx.Cmp = Zxy
2, 2.5, 35.355, 785.398, 100, 10, 50.02
2, 10, 70.711, 785.398, 100, 10, 50.02
$Rx.Cmp = Zyx
2, 2.5, 17.678, -2356.194, 25, 10, 50.02
2, 10, 35.355, -2356.194, 25, 10, 50.02
$Rx.Cmp = Tzy
2, 10, 0.2, 0, 0.2, 10, 50.02
"""
J_RESISTIVITY = """# Made by a test
>AZIMUTH = 30.0
>LATITUDE = -12.5
>LONGITUDE = 130.75
>ELEVATION = 80
P1  30
RXY
3
-10.0 100.0 45.0 110. 90. 47.866 42.134 1.0 1.0
0.4 100.0 45.0 110. 90. -999. -999. 1.0 1.0
-999. -999. -999. -999. -999. -999. -999. -999. -999.
RYX
2
-10.0 25.0 45.0 27.5 22.5 47.866 42.134 1.0 1.0
0.4 25.0 45.0 27.5 22.5 47.866 42.134 1.0 1.0
"""
J_IMPEDANCE = """ZXY S.I.
2
-10.0 50.0 50.0 3.5355 1.0
0.4 25.0 25.0 1.7678 1.0
ZYX S.I.
2
-10.0 -25.0-25.0 1.7678 1.0
0.4 -12.5 -12.5 .88388 1.0
"""
XML_PERIOD = """<Period value="{}" units="secs">
<Z units="[mV/km]/[nT]">
<value name="Zxy" output="Ex" input="Hy">{a} {a}</value>
<value name="ZYX">-{b} -{b}</value></Z>
<Z.VAR><value output="Ex" input="Hy">{}</value><value name="Zyx">{}</value></Z.VAR>
<T><value name="Ty">0.2 0.1</value></T>
</Period>
"""
XML = f"""<?xml version="1.0" encoding="UTF-8"?>
<EM_TF><Notes>Ohm & Faraday</Notes>
<ProcessingInfo><Site><Id>remote</Id></Site>
<SignConvention>exp(+ i\\omega t)</SignConvention></ProcessingInfo>
<Site><Id>P1</Id><Location><Latitude>-12.5</Latitude><Longitude>130.75</Longitude></Location>
<Orientation angle_to_geographic_north="30">orthogonal</Orientation></Site>
<Data count="2">
{XML_PERIOD.format(0.1, 12.5, 3.125, a=50, b=25)}
{XML_PERIOD.format(0.4, 3.125, 0.78125, a=25, b=12.5)}
</Data></EM_TF>
"""
Z_HEADER = """ TRANSFER FUNCTIONS IN MEASUREMENT COORDINATES
 ********** WITH FULL ERROR COVARIANCE*********
station    :P1
coordinate   -12.500   130.750 declination    10.00
number of channels   5   number of frequencies  {}
 orientations and tilts of each channel
    1    {}     0.00 P1  Hx
    2    {}     0.00 P1  Hy
    3     0.00     0.00 P1  Hz
    4    {}     0.00 P1  Ex
    5    {}     0.00 P1  Ey
"""
Z_PERIOD = """period :      {}    decimation level   1    freq. band from    5 to    6
number of data point 100 sampling freq. 8 Hz
 Transfer Functions
  0.0 0.0 0.2 0.1
  0.0 0.0 {a} {a}
 -{b} -{b} 0.0 0.0
 Inverse Coherent Signal Power Matrix
  1.0 0.0
  0.3 0.1 2.0 0.0
 Residual Covariance
  0.01 0.0
  0.0 0.0 {} 0.0
  0.0 0.0 0.1 0.2 {} 0.0
"""
Z = (
    Z_HEADER.format(2, 20, 110, 20, 110)
    + Z_PERIOD.format(0.1, 6.25, 3.125, a=50, b=25)
    + Z_PERIOD.format(0.4, 1.5625, 0.78125, a=25, b=12.5)
)
SAMPLES = {
    "old.avg": COLUMNS, "new.avg": KEYWORDS, "rho.j": J_RESISTIVITY,
    "z.j": J_RESISTIVITY + J_IMPEDANCE, "p.xml": XML, "p.zmm": Z,
}  # fmt: skip
SPELLINGS = {
    "as it is": lambda text: text,
    "Windows": lambda text: "\ufeff" + text.replace("\n", " \r\n\r\n"),
    "tabs": lambda text: text.replace("  ", "\t").replace("0 ", "0\t"),
    "upper case": str.upper,
}


def read(name, *changes, text=None):
    text = SAMPLES[name] if text is None else text
    for old, new in changes:
        assert old in text
        text = text.replace(old, new, 1)
    Path(name).write_bytes(text.encode())
    return read_sites(name)


def assert_known(site):
    assert_allclose(site.frequency, [10, 2.5])
    for at, rho, phase in (((0, 1), 100, 45), ((1, 0), 25, -135)):
        assert_allclose(site.rho[:, *at], rho, rtol=1e-4)
        assert_allclose(site.phase[:, *at], phase, atol=1e-3)
        assert_allclose(site.z_error[:, *at] / np.abs(site.z[:, *at]), 0.05, rtol=1e-3)


def codes(sites):
    return [finding.code for finding in sites.findings]


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("name", SAMPLES)
def test_the_known_sounding_however_it_is_saved_and_named(name, spelling):
    text = SPELLINGS[spelling](SAMPLES[name]).replace("<?XML", "<?xml")
    (site,) = read("sounding.txt", text=text)
    assert_known(site)
    assert site.controlled_source == (name == "old.avg")
    assert site.name == {"old.avg": "150.0", "new.avg": "150"}.get(name, "P1")
    if name != "old.avg":
        assert (site.latitude, site.longitude) == (-12.5, 130.75)
        assert_allclose(site.rotation, 30)


def test_tippers_and_elevations():
    (site,) = read("new.avg")
    assert site.elevation == pytest.approx(30.48)
    assert (site.tipper[0, 1], site.tipper_error[0, 1]) == pytest.approx((0.2, 0.01), rel=1e-3)
    assert read("p.xml")[0].tipper[0, 1] == read("p.zmm")[0].tipper[0, 1] == 0.2 + 0.1j
    assert_allclose(read("p.zmm")[0].tipper_error[0] ** 2, [0.01, 0.02])
    (site,) = read("rho.j", text=J_RESISTIVITY + "TZY\n1\n0.4 0.2 0.1 0.01 1.0\n")
    assert (site.tipper[1, 1], site.tipper_error[1, 1], site.elevation) == (0.2 + 0.1j, 0.01, 80)


def test_the_next_avg_station_inherits_no_name_or_position():
    second = "$Rx.GdpStn=8\n$Rx.Cmp=ExHy\n2, 10, 70.711, 785.398, 100, 10, 50.02\n"
    first, last = read("new.avg", text=KEYWORDS + second)
    assert (first.name, last.name, last.latitude, last.components) == ("150", "8", None, ["xy"])


def test_j_units_follow_the_resistivities_or_else_the_label():
    assert "units_from_resistivity" in codes(read("z.j"))
    (in_ohms,) = read("z.j", text="P1\n" + J_IMPEDANCE)
    assert in_ohms.z[0, 0, 1] == pytest.approx(50 + 50j)
    assert_known(read("z.j", text="P1\n" + J_IMPEDANCE.replace("S.I.", "field units"))[0])
    edited = J_RESISTIVITY.replace("100.0 45", "400.0 45").replace("25.0 45", "100.0 45")
    assert "inconsistent_blocks" in codes(read("z.j", text=edited + J_IMPEDANCE))


def test_j_modes_and_several_stations():
    assert_known(read("rho.j", ("RXY", "RTE"), ("RYX", "RTM"))[0])
    sites = read(
        "rho.j", text=J_RESISTIVITY + J_RESISTIVITY.replace("P1", "002").replace("-12", "1")
    )
    assert [(site.name, site.latitude) for site in sites] == [("P1", -12.5), ("002", 1.5)]


def test_j_names_azimuths_and_a_second_station_with_no_place():
    blocks = J_RESISTIVITY.partition("P1  30")[2]
    sites = read("rho.j", ("P1  30", "Site 11"), text=J_RESISTIVITY + "SAV-01" + blocks)
    assert [(site.name, site.latitude) for site in sites] == [("Site 11", -12.5), ("SAV-01", None)]
    assert read("rho.j", text="kb1 -30" + blocks)[0].rotation[0] == -30
    assert read("rho.j", ("30.0", "30 deg"))[0].rotation[0] == 30
    assert "assumed_units" in codes(read("z.j", text="P1\n" + J_IMPEDANCE))
    assert "unreadable_angle" in codes(read("p.zmm", ("10.00", "*****")))


def test_an_avg_file_that_went_through_a_spreadsheet():
    lines = [line + "," * (6 - line.count(",")) for line in KEYWORDS.splitlines()]
    assert_known(read("new.avg", text="\n".join(lines))[0])


def test_a_gap_spoils_only_what_it_enters_when_sensors_are_turned():
    azimuths = {"Hx": 0, "Hy": 90, "Ex": 0, "Ey": 95}
    sensors = "".join(f'<S name="{n}" orientation="{a}"/>' for n, a in azimuths.items())
    layout = ("<Data", f"<SiteLayout><C>{sensors}</C></SiteLayout><Data")
    sites = read("p.xml", ("orthogonal", "sitelayout"), layout)  # it has no Zxx, which Zyx needs
    assert_allclose(sites[0].rho[:, 0, 1], 100)
    assert sites[0].components == ["xy"] and "not_turned" in codes(sites)


def test_xml_declarations_are_honoured():
    assert np.isnan(read("p.xml", ("50 50", "-999 -999"))[0].z[0, 0, 1])
    assert_allclose(read("p.xml", ("exp(+", "exp(−"))[0].phase[:, 0, 1], -45)
    assert_allclose(read("p.xml", ("exp(+", "exp(-"))[0].phase[:, 0, 1], -45)
    assert read("p.xml", ("[mV/km]/[nT]", "Ohm"))[0].z[0, 0, 1] == 50 + 50j
    assert read("p.xml", ("[mV/km]/[nT]", "[V/m]/[T]"))[0].rho[0, 0, 1] == pytest.approx(1e-4)


def test_an_xml_entity_stays_text():
    declared = '<!DOCTYPE EM_TF [<!ENTITY a "expanded">]><EM_TF>'
    assert read("p.xml", ("<EM_TF>", declared), ("<Id>P1", "<Id>&a;")).names == ["&a;"]


@pytest.mark.parametrize("kind", ["xml", "zmm"])
def test_skewed_sensors_give_the_tensor_of_the_fields_themselves(kind):
    """Each sensor records the field's projection on its own direction."""
    azimuths = {"Hx": 20, "Hy": 100, "Ex": 35, "Ey": -70}
    turns = np.radians(np.array(list(azimuths.values())) - 20)
    magnetic, electric = np.column_stack([np.cos(turns), np.sin(turns)]).reshape(2, 2, 2)
    z, tipper = np.array([[1 + 2j, 30 + 40j], [-20 - 10j, -3j]]), np.array([0.1j, 0.3])
    fields = np.random.default_rng(0).normal(size=(2, 2))
    measured = np.vstack([tipper @ fields, electric @ z @ fields]) @ np.linalg.inv(
        magnetic @ fields
    )
    pairs = [[f"{value.real} {value.imag}" for value in row] for row in measured]
    if kind == "zmm":
        lines = Z_PERIOD.format(1, 1, 1, a=0, b=0).splitlines()
        lines[3:6] = map(" ".join, pairs)
        text = Z_HEADER.format(1, *azimuths.values()) + "\n".join(lines)
    else:
        sensors = "".join(f'<S name="{n}" orientation="{a}"/>' for n, a in azimuths.items())
        t, x, y = (
            "".join(
                f'<value output="{out}" input="H{h}">{v}</value>'
                for h, v in zip("xy", row, strict=True)
            )
            for out, row in zip(("Hz", "Ex", "Ey"), pairs, strict=True)
        )
        text = (
            f"<EM_TF><SiteLayout><C>{sensors}</C></SiteLayout>"
            f'<Data><Period value="1"><Z>{x}{y}</Z><T>{t}</T></Period></Data></EM_TF>'
        )
    (site,) = read(f"p.{kind}", text=text)
    assert_allclose(site.z[0] / FIELD_UNIT, z, atol=1e-9)
    assert_allclose(site.tipper[0], tipper, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("old.avg", (" 2 150.0 10 ExHy", " 1 150.0 10 ExHy")),
        ("new.avg", ("2, 10, 70", "0, 10, 70")),
        ("rho.j", ("-10.0 100.0", "-10.0 -100.0")),
        ("z.j", ("42.134 1.0 1.0", "42.134 -1.0 1.0")),
    ],
)
def test_what_a_file_skips_is_kept_and_qc_proposes_to_reject_it(name, change):
    sites = read(name, change)
    assert_known(sites[0])
    report = check_survey(sites)
    (row,) = [row for row in report.edits if row.origin == "qc:skipped_in_file"]
    assert (row.component, row.low, row.high) == ("xy", 0.1, 0.1)
    assert np.isnan(apply_edits(sites, report.edits)[0].z[:, 0, 1]).tolist() == [True, False]
    assert "skipped_values" in codes(sites) and sites.fingerprints() != read(name).fingerprints()
    write_edi(sites[0], "copy.edi")
    assert np.isnan(read_sites("copy.edi")[0].z[:, 0, 1]).tolist() == [True, False]
    assert sites[0].interpolate([5, 2.5]).skips("xy").tolist() == [True, False]


def test_a_skipped_tipper_is_rejected_too():
    sites = read("new.avg", ("2, 10, 0.2", "1, 10, 0.2"))
    assert np.isnan(apply_edits(sites, check_survey(sites).edits)[0].tipper).all()


@pytest.mark.parametrize(
    ("name", "change", "line", "cause"),
    [
        ("old.avg", ("785.398 2.0", "78x 2.0"), 6, "z.phz holds '78x'"),
        ("old.avg", (" 10.0 *\n", "\n"), 8, "9 values but the header has 11"),
        ("old.avg", ("Resistivity", "Magnitude"), 3, "no resistivity"),
        ("new.avg", ("2, 10, 0.2, 0, 0.2, 10, 50.02\n", ""), None, "stops before the data of Tzy"),
        ("new.avg", ("2, 2.5, 35.355", "2, 2,5, 35,355"), 10, "9 values but the header has 7"),
        ("rho.j", ("RYX\n2", "RYX\n3"), 12, "RYX holds 2 rows of 3"),
        ("rho.j", ("RXY\n3", "RXY\n2"), 7, "3 rows but declares 2"),
        ("rho.j", ("RYX", "RXY"), 12, "stands twice"),
        ("z.j", (" .88388 1.0", ""), 23, "3 values, not 5"),
        ("p.xml", ("</Data></EM_TF>", ""), 25, "not well-formed"),
        ("p.xml", ("50 50", "50"), 10, "1 number, not 2"),
        ("p.xml", ("[mV/km]/[nT]", "furlongs"), 9, "Z is in 'furlongs'"),
        ("p.zmm", ("frequencies  2", "frequencies  3"), None, "2 periods but declares 3"),
        ("p.zmm", (" 0.78125 0.0", ""), 25, "matrices of this period"),
        ("p.zmm", ("2    110", "2    20"), None, "point the same way"),
    ],
)
def test_damage_is_named_with_its_line(name, change, line, cause):
    with pytest.raises(FormatError, match=cause) as raised:
        read(name, change)
    assert raised.value.line == line


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.floats(0, 1),
    st.integers(0, 12),
    st.sampled_from(["", "\n", " ", "-", "0", "nan", "1e999", "1e200", "*", "x", ",", "<", "$"]),
)
def test_any_damage_gives_a_survey_or_a_format_error(name, share, length, put):
    text = SAMPLES[name]
    at = int(share * len(text))
    try:
        sites = read(name, text=text[:at] + put + text[at + length :])
    except FormatError as error:
        assert error.remedy
    else:
        assert all(np.isfinite(site.z).any() or site.tipper is not None for site in sites)


@pytest.mark.usefixtures("blank_figures")
def test_a_zonge_line_runs_from_its_station_file_and_a_changed_peg_asks_again():
    rows = "".join(
        f" 2 {station} {2.0**power} ExHy 5 1 0 100 785.4 5 20\n"
        for station in (25, 75)
        for power in range(12)
    )
    Path("line.avg").write_text(COLUMNS.partition(" 2 150")[0] + rows)
    pegs = "dot,e,n,h\n0,500000,0,10\n50,500050,0,20\n100,500100,0,40\n"
    Path("line.stn").write_text(pegs)
    assert "no coordinate system" in "".join(geonb.qc("line.avg").warnings)
    result = geonb.invert("line.avg", crs="utm 31n").pending.approve()
    assert_allclose(result["model"].line.distance, [0, 50 / 0.9996], atol=0.01)  # UTM's scale
    assert result["positions"].elevation.tolist() == [15, 30]
    assert geonb.invert("line.avg", crs="EPSG:32631").state == "finished"
    Path("line.stn").write_text(pegs.replace("500100", "500120"))
    assert geonb.invert("line.avg", crs="EPSG:32631").state == "waiting"

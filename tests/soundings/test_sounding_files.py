"""Tables and USF files of TEM and DC soundings, as instruments and people write them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.constants import mu_0

from geonb.errors import GeonbError
from geonb.soundings.reading import method_of_sounding, read_soundings
from geonb.soundings.readings import Stated

TIME = np.array([1e-4, 2e-4, 5e-4, 1e-3, 2e-3])
# The late decay in V/(A·m²) of a 40 m loop on 50 Ω·m, by Ward and Hohmann (1988).
VOLTAGE = 1600 * (mu_0 / TIME) ** 2.5 / (20 * (np.pi * 50) ** 1.5)
LOOP, HEAD = "Loop size: 40 x 40 m\n", "time (s),voltage (V/Am2)"
USF = """//USF: Universal Sounding Format
//EPSG: 32632
//DUMMY: 99999
//END

/ARRAY: FIXED LOOP TEM
/LOOP_SIZE: 40,40
/SOUNDING_NAME: North 1
/LOCATION: 500000.0, 0.0, 12.0
/VOLTAGE_UNITS: V/AM2
"""


def rows(*columns, mark=","):
    return "".join(f"\n{mark.join(f'{x:.6g}' for x in row)}" for row in np.transpose(columns))


def read(text, method="tem", **stated):
    Path("s.txt").write_text(text, encoding="utf-8")
    return read_soundings([Path("s.txt")], method, Stated(**stated))


def sweep(voltage=VOLTAGE, quality=(1,) * 5, **keys):
    tags = {"SWEEP_NUMBER": 1, "POINTS": 5} | keys
    head = "".join(f"/{key}: {value}\n" for key, value in tags.items())
    return f"\n{head}/END\nTIME, VOLTAGE ,QUALITY{rows(TIME, voltage, quality)}\n/END\n"


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        (LOOP + HEAD + rows(TIME, VOLTAGE), {}),
        (HEAD + rows(TIME, VOLTAGE), {"loop_size": (40,)}),
        ("Site 3\n\n# Tx area (m²) = 1600\nT [µs]\tdB/dt [nT/s]\tCurrent (A)"
         + rows(1e6 * TIME, -2e9 * VOLTAGE, 2 + 0 * TIME, mark="\t"), {}),
        (LOOP + "TIME (ms);EMF (uV/A)"
         + rows(1e3 * TIME, 35e6 * VOLTAGE, mark=";").replace(".", ","), {"receiver_area": 35}),
        (LOOP + "Array: single loop\ntime,voltage" + rows(1e3 * TIME, 1600 * VOLTAGE),
         {"time_unit": "ms", "voltage_unit": "V/A"}),
        (LOOP + "time (s),rho_a" + rows(TIME, 50 + 0 * TIME), {}),
        (f"Loop radius: {40 / np.pi**0.5} m\ntimes_s,voltage_V_per_Am2" + rows(TIME, VOLTAGE), {}),
        (USF + sweep(), {}),
        (USF.replace("V/AM2", "V/AMP") + sweep(35 * VOLTAGE, COIL_SIZE=35), {}),
    ],
)  # fmt: skip
def test_every_unit_and_layout_gives_the_same_decay(text, stated):
    found = read(text, **stated)
    assert_allclose(found[["time", "resistivity"]].T, [TIME, 50 + 0 * TIME], rtol=1e-5)
    assert (found["reason"] == "").all() and method_of_sounding(Path("s.txt")) == "tem"


def test_gates_that_cannot_be_used_stay_with_their_reason():
    error = VOLTAGE * [0.03, 0.03, 0.03, 0.5, 0.03]
    text = f"{LOOP}Ramp: 150 us\n{HEAD},error{rows(TIME, VOLTAGE, error)}\n0.003,-1e-12,\n0.004,,"
    found = read(text, time_zero="ramp_start")
    assert list(found["reason"]) == [
        "within the ramp", "", "", "lost in noise", "lost in noise", "zero or reversed in sign",
        "without a value",
    ]  # fmt: skip
    assert (found["time"][1], found["error"][1]) == pytest.approx((5e-5, 0.02), rel=1e-4)


def test_usf_sweeps_are_stacked_by_channel_with_their_corrections():
    repeats = [sweep(VOLTAGE * gain / 1.25, FIELD_SHIFT_FACTOR=1.25) for gain in (0.97, 1, 1.03)]
    noise = sweep(1 + VOLTAGE, SWEEP_IS_NOISE=1)
    voltage = np.where(TIME == 1e-3, 99999, VOLTAGE)
    other = sweep(voltage, (0, 1, 1, 1, 1), CHANNEL=2, TIME_DELAY=-2e-6, RAMP_TIME=8e-6)
    found = read(USF + "".join([*repeats, noise, other]))
    assert_allclose(found[["resistivity", "error"]][:5], [[50, 0.02 / 3**0.5]] * 5, rtol=1e-3)
    assert_allclose(found["time"][5:], TIME - 1e-5)
    assert list(found["reason"][5:]) == ["switched off in the file", "", "", "without a value", ""]
    first = found.iloc[0]
    assert (first["sounding"], first["latitude"], first["longitude"]) == (
        "North 1", pytest.approx(0), pytest.approx(9),
    )  # fmt: skip
    assert "stop at once" in first["assumed"]


def test_a_usf_file_may_hold_several_soundings():
    second = "/ARRAY: CENTRAL LOOP TEM\n/SOUNDING_NAME: South\n/LOOP_SIZE: 80, 160\n"
    found = read(USF + sweep() + second + sweep()).groupby("sounding").first()
    assert found["resistivity"].tolist() == pytest.approx([50, 200], rel=1e-5)
    assert found["latitude"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "array"),
    [
        ("AB/2 (m),MN/2 (m),rhoa (ohm-m)\n15,5,80\n30,10,90", "Wenner"),
        ("a;App. Res.\n10,0;80,0\n20,0;90,0", "Wenner"),
        (f"a (m),R (ohm)\n10,{80 / (20 * np.pi)}\n20,{90 / (40 * np.pi)}", "Wenner"),
        ("VES 4\nAB (ft)\tMN (ft)\tρa\n98.4252\t3\t80\n196.8504\t\t90", "Schlumberger"),
        (f"AB/2,MN/2,resistance\n15,1,{80 / 112 / np.pi}\n30,2,{90 / 224 / np.pi}", "Schlumberger"),
    ],
)
def test_every_layout_gives_the_same_dc_sounding(text, array):
    found = read(text, "dc")
    assert_allclose(found[["ab2", "resistivity"]], [[15, 80], [30, 90]], rtol=1e-6)
    assert set(found["array"]) == {array} and method_of_sounding(Path("s.txt")) == "dc"


def test_a_workbook_names_its_soundings_by_sheet():
    with pd.ExcelWriter("ves.xlsx") as book:
        for name in ("A", "B"):
            pd.DataFrame({"a": [1], "rhoa": [9]}).to_excel(book, sheet_name=name, index=False)
    assert list(read_soundings([Path("ves.xlsx")], "dc")["sounding"]) == ["A", "B"]


@pytest.mark.parametrize(
    ("method", "text", "told"),
    [
        ("tem", HEAD + rows(TIME, VOLTAGE), "size of the loop"),
        ("tem", LOOP + "time,voltage (V/Am2)" + rows(TIME, VOLTAGE), "s.txt:2: the times have no"),
        ("tem", LOOP + "time (s),voltage" + rows(TIME, VOLTAGE), "voltages have no unit"),
        ("tem", LOOP + "time (s),dB/dt (nT/s)" + rows(TIME, VOLTAGE), "divided by the current"),
        ("tem", LOOP + HEAD + rows(TIME, 1e9 * VOLTAGE), "which no ground has"),
        ("tem", LOOP + HEAD + rows(1e6 * TIME, VOLTAGE), "s.txt:3: .* a gate at 100 s"),
        ("tem", LOOP + HEAD + rows(TIME, VOLTAGE) + "\n0.01,low", "'low' .* line 8"),
        ("tem", LOOP + "Turns: 2\n" + HEAD + rows(TIME, VOLTAGE), "2 turns"),
        ("tem", LOOP + "Array: offset\n" + HEAD + rows(TIME, VOLTAGE), "cannot be modelled"),
        ("tem", LOOP + HEAD + rows(TIME, VOLTAGE) * 101, "limit of 500"),
        ("tem", "a,rhoa\n1,20", "this is a DC sounding"),
        ("tem", USF + sweep(COIL_LOCATION="-13.0, 0.0"), "13 m from the loop's centre"),
        ("tem", USF + sweep(TX_HEIGHT=30), "30 m above the ground"),
        ("tem", USF + sweep(LOOP_TURNS=4), "4 turns"),
        ("tem", USF + sweep(LOOP_SIZE="1500, 0"), "a side or an area"),
        ("tem", USF + sweep().rpartition("\n0.002")[0], "ends after 4 gates"),
        ("dc", "AB/2,MN/2,rhoa\n10,1,50\n4,5,60", "s.txt:3: MN/2 is 5 m and AB/2 4 m"),
        ("dc", "AB/2,R\n10,1", "resistances need MN/2"),
        ("dc", "Array: dipole-dipole\na,rhoa\n10,1", "cannot be modelled"),
        ("dc", "name,lat,lon,a,rhoa\nA,10,20,1,5\nA,11,20,2,5", "several positions"),
        ("dc", "depth,unit\n1,clay", "no line names the columns"),
    ],
)
def test_what_cannot_be_modelled_is_refused(method, text, told):
    with pytest.raises(GeonbError, match=told):
        read(text, method)


def test_a_table_of_ert_readings_is_no_sounding():
    Path("line.csv").write_text("a,b,m,n,rhoa\n1,4,2,3,50\n")
    assert method_of_sounding(Path("line.csv")) is None

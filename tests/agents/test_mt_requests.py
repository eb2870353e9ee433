"""MT requests as a practitioner types them. They are model-written and model-labelled."""

from pathlib import Path

import pytest

import geonb
from geonb.agents import ContextInputAgent
from geonb.agents.requests import read_request, weighty
from geonb.agents.wording import WORDING


def understood(text, previous=None):
    """The workflow and all that it is given, or None if the request gets a question."""
    reading = read_request(text, WORDING, previous=previous)
    if reading.question or weighty(text, reading.ignored, lambda word: False):
        return None
    given = {"band": reading.period_range, "out": reading.output_dir, "skip": reading.exclude_steps}
    assert reading.data_path == ("mt/a" if "mt/a" in text else None)
    return reading.workflow, reading.settings | {name: v for name, v in given.items() if v}


# fmt: off
REQUESTS = [
    ("2D inversion of mt/a, TM only, strike N35E, 1000 Hz to 0.1 Hz",
     "invert_2d", {"mode": "tm", "strike": 35, "band": [0.001, 10]}),
    ("Invert mt/a in 2D using TE+TM with floors of 10% on rho and 2.5 degrees on phase",
     "invert_2d", {"mode": "te+tm", "resistivity_floor": 0.1, "phase_floor": 2.5}),
    ("run a 2-D inversion on mt/a with tau = 3, 10, 30 so I can pick from the L-curve",
     "invert_2d", {"smoothing": [3, 10, 30]}),
    ("2D inversion of mt/a, horizontal smoothing 3 times the vertical",
     "invert_2d", {"smoothing_ratio": 3}),
    ("invert mt/a in 2D starting from a 300 ohm-m halfspace, keep resistivities between 1 and "
     "10000 ohm-m", "invert_2d", {"start_resistivity": 300, "bounds": [1, 10000]}),
    ("2d section for mt/a with 50 m cells, model down to 3 km",
     "invert_2d", {"cell_size": 50, "max_depth": 3000}),
    ("Joint TE, TM and tipper 2D inversion of mt/a, tipper error floor 0.03",
     "invert_2d", {"mode": "te+tm+tipper", "tipper_floor": 0.03}),
    ("2D invert mt/a and let the inversion solve for the static shifts",
     "invert_2d", {"static_shift": "solve"}),
    ("mt/a: 2D, rotate to -20 deg, drop everything above 5 kHz, 7.5% impedance error floor, invert",
     "invert_2d", {"strike": -20, "band": [0.0002, None], "error_floor": 0.075}),
    ("Try smoothing weights of 1, 10 and 100 for the 2D inversion of mt/a with H:V ratio 2",
     "invert_2d", {"smoothing": [1, 10, 100], "smoothing_ratio": 2}),
    ("2D inversion of line 3 in mt/a, ignore topography, stop at RMS 1.2 or after 15 iterations",
     "invert_2d", {"line": "3", "topography": "flat", "target_rms": 1.2, "max_iterations": 15}),
    ("Do a TM-mode 2D inversion of mt/a assuming a north-south strike",
     "invert_2d", {"mode": "tm", "strike": 0}),
    ("2D inversion of mt/a, rho floor 20%, phase floor 1.5°, initial resistivity 50 Ωm",
     "invert_2d", {"resistivity_floor": 0.2, "phase_floor": 1.5, "start_resistivity": 50}),
    ("Correct mt/a for static shift with a 5-station median filter",
     "static_shift", {"shift_filter": "median", "shift_window": 5}),
    ("apply the TEM static shift factors in tem/shifts.csv to mt/a",
     "static_shift", {"shift_factors": "tem/shifts.csv"}),
    ("remove statics from mt/a using a Hanning window over 7 sites",
     "static_shift", {"shift_filter": "hanning", "shift_window": 7}),
    ("Plot phase tensor ellipses for mt/a coloured by skew, 100 Hz - 0.01 Hz",
     "phase_analysis", {"band": [0.01, 100]}),
    ("What's the geoelectric strike of mt/a? Give me rose diagrams per decade",
     "phase_analysis", {}),
    ("dimensionality analysis of profile L22 in mt/a without static shift correction",
     "phase_analysis", {"line": "L22", "skip": ("static_shift",)}),
    ("Rotate the impedances and tipper in mt/a to N30W", "rotate", {"azimuth": -30}),
    ("rotate mt/a back to geographic north", "rotate", {"azimuth": 0}),
    ("rotate mt/a into strike coordinates and save to out/rot", "rotate", {"out": "out/rot"}),
    ("Show real induction vectors for mt/a in the Wiese convention",
     "tipper", {"arrow_convention": "wiese"}),
    ("tipper arrows for mt/a pointing towards conductors, periods longer than 10 s",
     "tipper", {"arrow_convention": "parkinson", "band": [10, None]}),
    ("Decimate mt/a to 5 frequencies per decade", "decimate", {"per_decade": 5}),
    ("keep only every 3rd period of mt/a", "decimate", {"keep_every": 3}),
    ("despike the sounding curves in mt/a with a 3 sigma threshold",
     "denoise", {"spike_threshold": 3}),
    ("Denoise and smooth mt/a, leaving out station S12",
     "denoise", {"denoising": "smooth", "exclude_stations": ["S12"]}),
    ("Export mt/a as static-shift-corrected EDIs to deliver/edi",
     "export_edi", {"static_shift": "filter", "out": "deliver/edi"}),
    ("convert the Zonge AVG files in mt/a to EDI, coordinates are UTM zone 49N",
     "export_edi", {"crs": "UTM zone 49N"}),
    ("Forward model 3 layers: 100, 10 and 1000 ohm-m with thicknesses 500 m and 2 km",
     "forward", {"resistivities": [100, 10, 1000], "thicknesses": [500, 2000]}),
    ("MT response of 200 m of 30 ohm-m over a 3000 ohm-m basement, 10 kHz to 1 Hz, add 3% noise",
     "forward", {"resistivities": [30, 3000], "thicknesses": [200], "band": [0.0001, 1],
                 "noise": 0.03}),
    ("forward response with resistivities [50, 5, 500] and thicknesses [100, 400] m",
     "forward", {"resistivities": [50, 5, 500], "thicknesses": [100, 400]}),
    ("Build Occam2D data, mesh and startup files for mt/a, TE and TM, strike 40, 10% rho floor",
     "occam2d", {"mode": "te+tm", "strike": 40, "resistivity_floor": 0.1}),
    ("Set up a ModEM run for mt/a: full impedance plus tipper, 4 periods per decade, 500 m cells, "
     "100 ohm-m prior", "modem", {"mode": "full+tipper", "periods_per_decade": 4, "cell_size": 500,
                                  "start_resistivity": 100}),
    ("write MARE2DEM inputs for mt/a into runs/mare, TM mode, target misfit 1.1",
     "mare2dem", {"mode": "tm", "target_rms": 1.1, "out": "runs/mare"}),
    ("Load my finished Occam2D inversion from mt/a and plot the section", "read_results", {}),
    ("how well did the ModEM run in mt/a fit the data?", "read_results", {}),
    ("Process mt/a from raw EDIs all the way to a 2D section, TM mode, 5% floor",
     "full", {"dim": "2", "mode": "tm", "error_floor": 0.05}),
    ("QC, static shift, strike analysis and then 2D inversion for mt/a", "full", {"dim": "2"}),
    ("2D inversion of mt/a with strike NE-SW, 3 times smoother horizontally than vertically",
     "invert_2d", {"strike": 45, "smoothing_ratio": 3}),
    ("2D inversion of mt/a along the regional strike, with the shift factors in t/f.csv",
     "invert_2d", {"shift_factors": "t/f.csv"}),
    ("I need a TE-only section from mt/a between 10 kHz and 10 Hz",
     "invert_2d", {"mode": "te", "band": [0.0001, 0.1]}),
    ("compare smoothing 1, 5, 25 on mt/a in 2D", "invert_2d", {"smoothing": [1, 5, 25]}),
    ("first rotate to 30 degrees, then invert mt/a in 2D", "invert_2d", {"strike": 30}),
    ("1D inversion of mt/a from our geothermal site", "invert_1d", {}),
    ("is mt/a 2D or 3D?", "phase_analysis", {}),
    ("static shift correction of the 15 stations in mt/a", "static_shift", {}),
    ("decimate mt/a by a factor of 2", "decimate", {"keep_every": 2}),
    ("forward model rho = 100, 10, 1000; h = 500, 1000 m",
     "forward", {"resistivities": [100, 10, 1000], "thicknesses": [500, 1000]}),
    ("forward model a two-layer earth, 10 ohm-m over 1000 ohm-m, top layer 300 m thick",
     "forward", {"resistivities": [10, 1000], "thicknesses": [300]}),
    ("read the ModEM output in mt/a and show depth slices", "read_results", {}),
    ("plot observed vs predicted from the Occam run in mt/a", "read_results", {}),
    ("full workflow on mt/a without the strike analysis", "full", {"skip": ("phase_analysis",)}),
]
# fmt: on


@pytest.mark.parametrize(("text", "workflow", "given"), REQUESTS)
def test_a_request_is_read_in_full(text, workflow, given):
    assert understood(text) == (workflow, given)


@pytest.mark.slow
def test_each_workflow_takes_the_settings_that_were_read():
    geonb.examples.mt_profile("mt/a", stations=6)
    for table in ("tem/shifts.csv", "t/f.csv"):
        Path(table).parent.mkdir()
        Path(table).write_text("station,component,factor\nSYN01,xy,2\n")
    for text, workflow, given in REQUESTS:
        result = geonb.ask(text, dry_run=True)
        assert result.state == "preview", (text, result.summary)
        assert result.plan.workflow == workflow, text
        assert result.plan.exclude_steps == given.get("skip", ()), text
        assert given.keys() - {"band", "out", "skip", "dim"} <= result.plan.settings.keys(), text


@pytest.mark.parametrize(
    "wish",
    [
        "a 20% floor on TE",
        "TE error floor 20%",
        "error floor 5% (phase)",
        "vertical smoothing 3",
        "V:H ratio 3",
        "horizontal smoothing 3 times weaker than vertical",
        "first cell 10 m",
        "minimum depth 50 m",
        "phases only",
        "using only apparent resistivity",
        "every other station",
        "on every third period",
        "only high frequencies",
        "without rotating",
        "no error floor",
        "profile azimuth 120",
        "after a strike analysis",
    ],
)
def test_a_wish_that_an_inversion_cannot_meet_gets_a_question(wish):
    assert understood(f"2D inversion of mt/a, {wish}") is None


@pytest.mark.parametrize(
    "text",
    [
        "rotate mt/a to magnetic north",
        "rotate mt/a to the profile direction",
        "rotate the north line of mt/a",
        "rotate only the tipper of mt/a to 30 degrees",
        "rotate mt/a to 30 degrees and export EDIs",
        "induction arrows of mt/a at 100 s",
        "decimate mt/a to 20 frequencies",
        "denoise mt/a with a wavelet filter",
        "static shift correction of mt/a using TEM data",
        "forward model 100 ohm-m basement with 50 m of 10 ohm-m on top",
        "forward model 100 ohm-m covered by 50 m of 10 ohm-m",
        "forward model resistivities [50, 5] and thicknesses [100]",
        "phase tensors, static shift and ERT inversion of mt/a",
        "invert lines 1 and 2 of mt/a",
    ],
)
def test_other_jobs_ask_as_well(text):
    assert understood(text) is None


@pytest.mark.parametrize(
    ("text", "workflow", "band", "skipped"),
    [
        ("1D inversion of a/b with all below 1 Hz removed", "invert_1d", [None, 1], []),
        ("strike of a/b, the high end (above 100 Hz) left out", "phase_analysis", [0.01, None], []),
        ("1D inversion of a/b, periods 1 s to 10 minutes", "invert_1d", [1, 600], []),
        ("qc a/b from half a second to two hundred seconds", "qc", [0.5, 200], []),
        ("3D would take too long; 1D for a/b", "invert_1d", None, []),
        ("the skews are small so invert a/b in 2D", "invert_2d", None, []),
        ("invert a/b in 1D; I have corrected the statics", "invert_1d", None, ["static_shift"]),
        ("is a 2D inversion justified for a/b?", "phase_analysis", None, []),
        ("the inversion crashed my laptop", None, None, []),
    ],
)
def test_remarks_and_denials_that_follow(text, workflow, band, skipped):
    config = ContextInputAgent().execute({"request": text})["config"]
    assert (config["workflow"], config["period_range"]) == (workflow, band)
    assert (config["exclude_steps"], config["settings"]) == (skipped, {})

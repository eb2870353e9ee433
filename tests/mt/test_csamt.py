"""A grounded wire's response, the detection of its near field, and inversion with it."""

import re
import sys
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from pyproj import Geod, Transformer
from scipy.special import ive, kve

import geonb
from geonb.mt.csamt.response import Wire, WireResponse, wire_impedance
from geonb.mt.csamt.transmitter import Transmitter
from geonb.mt.layered import layered_impedance
from geonb.mt.qc import check_survey
from geonb.mt.sites import MU_0, Site, Sites

PERIOD = 2.0 ** np.arange(-13, 2)
EARTH = np.array([300.0, 30.0, 3000.0]), np.array([150.0, 250.0])
HOME = 26.0, 111.0


def own(*arguments):
    return WireResponse(*arguments).impedance


def half_space(dipoles, rho):
    """Ex/Hy of x-directed dipoles, from the closed forms of Ward and Hohmann (1988)."""
    r, sine = np.abs(dipoles), dipoles.imag / np.abs(dipoles)
    ikr = r * np.sqrt(2j * np.pi * MU_0 / PERIOD[:, None] / rho)
    x = ikr / 2
    i0, i1, k0, k1 = (f(n, x) for f in (ive, kve) for n in (0, 1))
    radial, around = 6 * i1 * k1 + ikr * (i1 * k0 - i0 * k1), 2 * i1 * k1
    electric = rho * (1 - 3 * sine**2 + (1 + ikr) * np.exp(-ikr)) / (2 * np.pi * r**3)
    magnetic = (
        (around * (1 - sine**2) - radial * sine**2) * np.exp(-1j * x.imag) / (4 * np.pi * r**2)
    )
    return electric.sum(axis=1) / magnetic.sum(axis=1)


@pytest.mark.parametrize("response", [own, wire_impedance])
@pytest.mark.parametrize("middle", [4000j, 5000, 1500 - 3000j, 200 + 500j])
def test_a_half_space_gives_the_closed_form(response, middle):
    dipoles = middle + np.linspace(-499.5, 499.5, 1000)
    z = response(Wire(middle - 500, middle + 500), PERIOD, np.full(2, 200.0), np.array([80.0]))
    assert_allclose(z, half_space(dipoles, 200.0), rtol=1e-3)


def test_far_away_it_is_the_plane_wave_for_any_dipole_direction():
    wire = Wire(*(np.array([-500 + 30_000j, 500 + 30_000j]) * np.exp(0.5j)))
    assert_allclose(own(wire, PERIOD[:5], *EARTH), layered_impedance(PERIOD[:5], *EARTH), rtol=2e-3)


def test_the_jacobian_is_that_of_empymod():
    wire, (rho, thickness) = Wire(-900 + 3000j, 300 + 3500j), EARTH
    for layer, change in enumerate(np.exp(0.01 * np.eye(3))):
        up, down = (
            wire_impedance(wire, PERIOD, r, thickness) for r in (rho * change, rho / change)
        )
        ours = WireResponse(wire, PERIOD, *EARTH).jacobian()[:, layer]
        assert_allclose(ours, np.log(up / down) / 0.02, atol=2e-3)


def place(east, north):
    turn, far = np.degrees(np.arctan2(east, north)), np.hypot(east, north)
    return Geod(ellps="WGS84").fwd(*HOME[::-1], turn, far)[1::-1]


def survey(earth=EARTH, offset=4000, count=3, declared=True):
    """A scalar line that runs east, south of a parallel wire, with 2% noise from empymod's Z."""
    random, sites = np.random.default_rng(1), []
    for east in 100.0 * np.arange(count):
        wire = Wire(-600 - east - 1j * offset, 600 - east - 1j * offset)
        z = np.full((PERIOD.size, 2, 2), np.nan, dtype=complex)
        z[:, 0, 1] = wire_impedance(wire, PERIOD, *map(np.asarray, earth))
        z[:, 0, 1] *= 1 + 0.02 * random.normal(size=(PERIOD.size, 2)) @ [1, 1j]
        position = place(east, 0)
        site = Site(f"P{east:.0f}", *position, 0.0, 1 / PERIOD, z, 0.02 * np.abs(z))
        sites.append(replace(site, controlled_source=declared))
    return Sites(tuple(sites)), (place(-600, offset), place(600, offset))


def masked(sites):
    flags = check_survey(sites).flags.query("code == 'near_field' and rejected")
    return np.array([np.isin(PERIOD, flags.period[flags.station == s.name]) for s in sites]), flags


@pytest.mark.parametrize("offset", [3000, 8000])
@pytest.mark.parametrize(
    "earth",
    [EARTH, ([1000.0, 1000.0], [100.0]), ([100.0, 1e4], [300.0]), ([200.0, 800.0], [100.0])],
    ids=["conductor", "uniform", "notch", "mild"],
)
def test_what_departs_from_the_plane_wave_is_masked_and_the_far_field_is_kept(earth, offset):
    sites, _ = survey(earth, offset)
    true = wire_impedance(
        Wire(-600 + 1j * offset, 600 + 1j * offset), PERIOD, *map(np.array, earth)
    )
    departure = np.abs(np.log(true / layered_impedance(PERIOD, *earth)))
    near, _ = masked(sites)
    assert near[:, departure > 0.3].all()
    assert not near[:, : np.argmax(departure > 0.1) - 2].any()


def test_a_station_whose_distortion_hides_the_near_field_takes_it_from_its_neighbours():
    sites, _ = survey(count=4)
    hidden = replace(
        sites[3], z=sites[3].z * 0 + layered_impedance(PERIOD, [30], [])[:, None, None]
    )
    assert not masked(Sites((hidden,)))[0].any()
    near, flags = masked(Sites((*sites[:3], hidden)))
    assert near[0].any() and (near[3] == near[0]).all()
    assert "share a transmitter" in flags.reason.iloc[-1]
    assert not masked(Sites((*sites[:3], replace(hidden, latitude=26.2))))[0][3].any()


@pytest.mark.parametrize("name", ["K1.AVG", "K2.AVG", "L14.avg"])
def test_on_real_lines_the_mask_covers_where_the_magnetic_field_has_stopped_growing(
    field_data, name
):
    """The files' H per ampere, which QC never sees, is constant in the near field."""
    path, by_frequency = field_data / "mt/zonge" / name, {}
    for row in re.findall(r"(?m)^ ?[012],? .*", path.read_text()):
        cells = row.replace(",", " ").split()
        by_frequency.setdefault(float(cells[2]), []).append(float(cells[6 if "," in row else 7]))
    field = {frequency: np.median(values) for frequency, values in by_frequency.items()}
    steady = np.median([field[frequency] for frequency in sorted(field)[:6]])
    sites = geonb.read(path)
    flags = check_survey(sites).flags.query("code == 'near_field'")
    first = flags.groupby("station").period.min()
    assert len(first) == len(sites)
    assert first.max() <= 1.001 / max(f for f in field if field[f] > 0.8 * steady)
    assert first.median() >= 0.999 / min(f for f in field if field[f] < 0.15 * steady)


def test_the_layers_are_recovered_from_near_field_data(blank_figures):
    sites, ends = survey(offset=2500, count=2)
    waiting = geonb.invert(sites, dim=1, transmitter=ends, error_floor=0.02)
    facts = dict(waiting.pending.proposal.facts)
    assert "wire of 1.2 km" in facts["Transmitter"] and "30 of 30 periods" in facts["Data"]
    result = waiting.pending.approve(target_rms=1.2)
    assert result["stations"]["fitted"].all() and "transmitter is modelled" in result.summary
    cover, conductor, basement = result["model"].sample(0, [40, 270, 1200])
    assert 200 < cover < 450 and conductor < 50 and 1000 < basement < 9000
    as_plane_wave = geonb.invert(sites, dim=1, keep_flags="all", approve=True)
    assert as_plane_wave["model"].sample(0, 3000) > 20_000


def test_the_ends_may_be_on_the_grid():
    ends = place(-600, 4000), place(600, 4000)
    grid = [Transformer.from_crs(4326, 32649).transform(*end) for end in ends]
    text = "{},{} to {},{}".format(*np.ravel(grid))
    assert_allclose(Transmitter.at(text, "UTM 49N").ends, ends, atol=1e-8)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"transmitter": "500000,2880000,501000,2880000"}, "there is no crs"),
        ({"transmitter": "111,26,111.01,26"}, "beyond 90°"),
        ({"transmitter": "26,111,26,111"}, "would be 0 m long"),
        ({"transmitter": "36,111,36,111.01"}, "must be misplaced"),
        ({"transmitter": "26,110.99,26,111.01"}, "from the transmitter's wire"),
        ({"transmitter": "26.1,111,26.1,111.01", "component": "det"}, "no determinant"),
    ],
)
def test_an_impossible_transmitter_is_refused(options, message):
    result = geonb.invert(survey(count=1)[0], dim=1, exclude_steps="qc,report", **options)
    assert message in result.error


def test_three_numbers_and_a_missing_extra_are_explained(monkeypatch):
    sites, ends = survey(count=1)
    with pytest.raises(geonb.GeonbError, match="four numbers"):
        geonb.invert(sites, dim=1, transmitter="26,111,26")
    monkeypatch.setitem(sys.modules, "empymod", None)
    result = geonb.invert(sites, dim=1, exclude_steps="qc,report", transmitter=ends)
    assert "geonb[csamt]" in result.error_fix_hint

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

import geonb
from geonb.agents import EDIExportAgent
from geonb.errors import GeonbError
from geonb.mt.dimensionality import tensor_table
from geonb.mt.rotation import rotate_site
from geonb.mt.sites import Sites

pytestmark = pytest.mark.peer


@pytest.fixture(scope="module")
def mtpy():
    import mtpy

    return mtpy


@pytest.fixture
def sites(survey_2d):
    return survey_2d(noise=0.02, distortion=0.3)[2:5]


def opened(mtpy, path):
    station = mtpy.MT(path)
    station.read()
    return station


def assert_same(station, site):
    """Through mtpy's own resistivity and phase, so that a wrong unit or sign shows."""
    held = np.isfinite(site.z)
    assert_allclose(station.frequency, site.frequency, rtol=1e-7)
    assert_allclose(station.Z.resistivity[held], site.rho[held], rtol=1e-6)
    assert_allclose(station.Z.phase[held], site.phase[held], atol=1e-5)
    error = np.nan_to_num(site.z_error[held]) / (4e-4 * np.pi)
    assert_allclose(station.impedance_error.to_numpy()[held], error, rtol=1e-6)
    assert not np.nan_to_num(station.Z.z[~held]).any()
    if site.tipper is not None:
        assert_allclose(station.Tipper.tipper[:, 0], np.nan_to_num(site.tipper), rtol=1e-6)
        error = np.nan_to_num(site.tipper_error)
        assert_allclose(station.tipper_error.to_numpy()[:, 0], error, rtol=1e-6)
    place = (site.latitude or 0, site.longitude or 0)
    assert (station.latitude, station.longitude) == pytest.approx(place, abs=1e-6)


def test_mtpy_reads_our_edi_files(mtpy, sites):
    sites[0].z[4] = np.nan
    sites = Sites(
        (
            replace(sites[0], name="North Ridge 07-b", latitude=-0.25, longitude=-70.75),
            replace(rotate_site(sites[1], 30), name="<站>/1"),
            replace(sites[2], name="North_Ridge_07_b", tipper=None, tipper_error=None),
        )
    )
    known = [{"station": "<站>/1", "factor": 2}]
    result = EDIExportAgent().execute({"sites": sites, "shift_factors": known, "output_dir": "."})
    stations = [opened(mtpy, file) for file in result["edi_files"]["file"]]
    for station, site in zip(stations, result["sites"], strict=True):
        assert_same(station, site)
    assert len({station.station for station in stations}) == 3
    assert_allclose(stations[1].rotation_angle, 30)
    assert stations[1].coordinate_reference_frame == "NED"


def test_phase_tensors_and_rotation_agree(sites):
    station, ours = sites[0].to_mtpy(), tensor_table(sites[:1])
    for name, theirs in {"phimin": "phimin", "phimax": "phimax", "skew": "beta"}.items():
        assert_allclose(ours[name], getattr(station.pt, theirs), atol=1e-6)
    assert_allclose(ours["azimuth"], station.pt.azimuth % 180, atol=1e-6)
    station.rotate(25)
    back, turned = geonb.read(station)[0], rotate_site(sites[0], 25)
    for name in ("z", "tipper", "rotation"):
        assert_allclose(getattr(back, name), getattr(turned, name), rtol=1e-7)


def test_objects_go_both_ways(mtpy, sites):
    sites[0].z[3, 0, 0] = sites[0].z_error[3, 0, 0] = np.nan
    assert_same(sites[0].to_mtpy(), sites[0])
    survey = sites.to_mtpy()
    assert isinstance(survey, mtpy.MTData)
    in_ohms = [site.to_mtpy() for site in sites]
    in_ohms[0].impedance_units = "ohm"
    for back in (geonb.read(survey), geonb.read(in_ohms)):
        assert back.names == sites.names
        for got, site in zip(back, sites, strict=True):
            for name in ("frequency", "z", "z_error", "tipper", "tipper_error", "latitude"):
                assert_allclose(getattr(got, name), getattr(site, name), rtol=1e-9)


def test_frames_and_signs_are_kept_or_named(mtpy, sites):
    turned = rotate_site(sites[0], 40)
    assert_allclose(geonb.read(turned.to_mtpy())[0].rotation, 40)
    with pytest.warns(UserWarning, match="keeps no rotation angle"):
        Sites((turned,)).to_mtpy()
    minus = replace(sites[0], z=sites[0].z.conj()).to_mtpy()
    minus.station_metadata.transfer_function.sign_convention = "exp(- i\\omega t)"
    assert_allclose(geonb.read(minus)[0].z, sites[0].z)
    with pytest.raises(GeonbError, match="holds no data"):
        geonb.read(mtpy.MT())


@pytest.mark.parametrize(
    "path",
    ["profiles/pb_line/pb23c.edi", "profiles/kap03/kap130.edi", "zonge/K2.AVG", "j/tf_jfile.j"],
)
def test_field_data_through_an_export(mtpy, field_data, path):
    sites = geonb.read(field_data / "mt" / path)[:1]
    result = EDIExportAgent().execute({"sites": sites, "output_dir": "."})
    station = opened(mtpy, result["edi_files"]["file"][0])
    assert_same(station, site := sites[0].without_skipped())
    assert_allclose(geonb.read(station)[0].z, site.z, rtol=1e-7)
    if len(ours := tensor_table(sites)):
        held = np.isfinite(site.z).all(axis=(1, 2))
        assert_allclose(ours["skew"], station.pt.beta[held], atol=1e-4)

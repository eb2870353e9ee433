from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from geonb.mt.formats.edi_writer import write_edi
from geonb.mt.reading import read_sites


def rewritten(site):
    write_edi(site, "out.edi")
    return read_sites("out.edi")[0]


@pytest.fixture
def site(make_site):
    site = make_site(
        seed=1, tipper=np.full((26, 2), 0.1 - 0.2j), tipper_error=np.full((26, 2), 0.01),
        rotation=np.linspace(0, 50, 26), tipper_rotation=np.full(26, -7.0), controlled_source=True,
    )  # fmt: skip
    site.z[3, 0, 1] = site.z_error[3, 0, 1] = site.z_error[5, 1, 1] = np.nan
    return site


def test_round_trip(site):
    copy = rewritten(site)
    for name in [
        "frequency",
        "z",
        "z_error",
        "tipper",
        "tipper_error",
        "rotation",
        "tipper_rotation",
    ]:
        assert_allclose(getattr(copy, name), getattr(site, name), rtol=2e-8, err_msg=name)
    assert (copy.latitude, copy.longitude) == pytest.approx((site.latitude, site.longitude), 1e-8)
    assert copy.controlled_source


def test_impedance_is_written_in_field_units(make_site):
    write_edi(make_site(period=[0.025], earth=([100], [])), "out.edi")
    assert ">ZXYR //1\n  1.00000000E+02\n" in Path("out.edi").read_text()


@pytest.mark.parametrize(
    ("angle", "text"),
    [(-0.25, "-0.25000000"), (45.49999999999, "45:30:00.0000"), (-9.99999999, "-10:00:00.0000")],
)
def test_angles_keep_their_sign_and_never_read_sixty(site, angle, text):
    assert rewritten(replace(site, latitude=angle)).latitude == pytest.approx(angle)
    assert f" LAT={text}\n" in Path("out.edi").read_text()


def test_what_is_absent_stays_absent(site, make_site):
    copy = rewritten(make_site(latitude=None, longitude=None, elevation=None))
    assert (copy.latitude, copy.elevation, copy.tipper, copy.rotation) == (None,) * 4
    copy = rewritten(replace(site, z=site.z * np.nan))
    assert ">ZXYR" not in Path("out.edi").read_text()
    assert_allclose(copy.tipper, site.tipper)


@pytest.mark.parametrize("name", ["Hill 7-b", "<script>", "=1+1", 'the "old" pit', "a LAT=3", "站"])
def test_names_stay_as_written(site, name):
    copy = rewritten(replace(site, name=name))
    assert (copy.name, copy.latitude) == (name, pytest.approx(site.latitude))

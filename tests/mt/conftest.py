"""Soundings and EDI text that the tests make themselves."""

import numpy as np
import pytest

from geonb.mt.layered import layered_impedance
from geonb.mt.sites import Site, Sites

# 100 Ω·m at 45° for xy and 25 Ω·m at -135° for yx, since ρ = 0.2 |Z|² / f. The diagonal is absent.
EDI = """>HEAD
  DATAID="P1"
  LAT=-12:30:00
  LONG=130:45:00
  ELEV=80
  EMPTY=1.0E+32
>INFO
  Made by a test.
>=DEFINEMEAS
  UNITS=M
>HMEAS ID=1.1 CHTYPE=HX AZM=0
>=MTSECT
  NFREQ=3
>FREQ //3
  4.0E+01 1.0E+01 2.5E+00
>ZXYR //3
  1.0E+02 5.0E+01 2.5E+01
>ZXYI //3
  1.0E+02 5.0E+01 2.5E+01
>ZXY.VAR //3
  1.6E+01 4.0E+00 1.0E+00
>ZYXR //3
  -5.0E+01 -2.5E+01 -1.25E+01
>ZYXI //3
  -5.0E+01 -2.5E+01 -1.25E+01
>END
"""


@pytest.fixture
def edi_file(tmp_path):
    """Write the sounding above, after replacing each `old` text by its `new` one."""

    def write(*changes, name="p1.edi"):
        text = EDI
        for old, new in changes:
            assert old in text
            text = text.replace(old, new)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    return write


@pytest.fixture(scope="session")
def make_site():
    """A layered sounding `east` and `north` metres from a point, with noise if given a seed."""

    def make(
        name="A", east=0.0, north=0.0, *, period=None, earth=((100, 10, 1000), (300, 1500)),
        error=0.03, seed=None, **fields,
    ):  # fmt: skip
        period = np.logspace(-3, 2, 26) if period is None else np.asarray(period, dtype=float)
        layered = layered_impedance(period, *earth)[:, None, None]
        z, z_error = layered * [[0, 1], [-1, 0]], error * np.abs(layered) * np.ones((2, 2))
        if seed is not None:
            z = z + z_error * (np.random.default_rng(seed).normal(size=(*z.shape, 2)) @ [1, 1j])
        place = {"latitude": 40.01234 + north / 111_195, "longitude": 20.04321 + east / 85_165}
        values = place | {"elevation": 0.0, "frequency": 1 / period, "z": z, "z_error": z_error}
        return Site(name, **values | {"file": f"{name}.edi"} | fields)

    return make


@pytest.fixture(scope="session")
def make_line(make_site):
    def make(count=6, spacing=200.0, **options):
        return Sites(tuple(make_site(f"S{i}", i * spacing, **options) for i in range(count)))

    return make

"""Real files of every format, against other readers and against each other."""

import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

from geonb.errors import GeonbError
from geonb.mt.phase_tensor import phase_tensor
from geonb.mt.reading import read_sites

# The expected values of this file are its resistivities, printed to 4 digits and 0.1°, not its Z.
COARSE = {"j/kb0-s001.txt": 10}


def test_every_real_file_matches_the_expected_values(field_data):
    expected = json.loads((field_data / "mt/expected.json").read_text())
    assert len(expected) > 120
    for name, entry in expected.items():
        site, *others = read_sites(field_data / "mt" / name)
        assert 1 + len(others) == entry.get("n_stations", 1), name
        assert (site.name, site.frequency.size) == (entry["station"], entry["n_freq"]), name
        position = (entry["lat"], entry["lon"])
        assert (site.latitude, site.longitude) == pytest.approx(position, abs=1e-6), name
        if entry.get("rotation_deg") is not None:
            assert_allclose(site.rotation, entry["rotation_deg"], err_msg=name)
        elif entry.get("kind", "spectra") != "spectra":  # spectra state their frame as ROTSPEC
            assert site.rotation is None, name
        columns = vars(phase_tensor(site)) | {"freq_hz": site.frequency}
        for part, (i, j) in {"xy": (0, 1), "yx": (1, 0)}.items():
            columns |= {f"rho_{part}": site.rho[:, i, j], f"phase_{part}": site.phase[:, i, j]}
        slack = COARSE.get(name, 1)
        for sample in entry["samples"]:
            row = np.argmin(np.abs(site.frequency - sample["freq_hz"]))
            for key, value in sample.items():
                relative = key.startswith(("rho", "freq"))
                tolerance = {"rel": 1e-4 * slack} if relative else {"abs": 0.01 * slack}
                assert columns[key][row] == pytest.approx(value, **tolerance), (name, key)


def test_xml_gives_the_errors_and_tipper_of_the_edi_it_was_made_from(field_data):
    (xml,), (edi,) = (
        read_sites(field_data / f"mt/{n}") for n in ("emtf_xml/gv100.xml", "edi/gv100.edi")
    )
    for name in ("frequency", "z", "z_error", "tipper", "tipper_error"):
        assert_allclose(getattr(xml, name), getattr(edi, name), rtol=1e-6, err_msg=name)


def test_a_station_file_places_a_sounding_where_its_j_file_does(field_data):
    line = read_sites(field_data / "mt/zonge/K1.AVG", crs="UTM 49N")
    ours, (theirs,) = line[0], read_sites(field_data / "mt/j/S00.dat")
    assert all(site.latitude for site in line) and ours.elevation == theirs.elevation
    assert ours.latitude == pytest.approx(theirs.latitude, abs=1e-5)
    assert ours.longitude == pytest.approx(theirs.longitude, abs=1e-5)
    assert_allclose(ours.rho[:, 0, 1], theirs.rho[:, 0, 1], rtol=5e-3)


@pytest.mark.parametrize(
    ("name", "how"), [("K2.AVG", "between rows 0 and 50"), ("L14.avg", "1000")]
)
def test_awkward_station_files_place_every_sounding(field_data, name, how):
    line = read_sites(field_data / "mt/zonge" / name, crs="EPSG:32649")
    assert all(site.latitude for site in line) and line[0].placed_by.endswith(how)


def test_a_folder_of_lines_asks_which(field_data):
    with pytest.raises(GeonbError, match=r"3 lines: K1.AVG \(47 stations\), K2"):
        read_sites(field_data / "mt/zonge")


def test_swapped_headings_give_the_degrees_that_the_same_table_holds(field_data):
    folder = field_data / "mt/profiles/dafang_stratagem"
    by_degrees = read_sites(folder)
    assert "paired_in_order" in [finding.code for finding in by_degrees.findings]
    rows = (folder / "df5-coords.csv").read_text().splitlines()
    Path("grid.csv").write_text("\n".join(",".join(row.split(",")[:4]) for row in rows))
    by_grid = read_sites(folder, "grid.csv", "UTM 49N")
    assert "swapped_axes" in [finding.code for finding in by_grid.findings]
    for ours, theirs in zip(by_grid, by_degrees, strict=True):
        assert ours.latitude == pytest.approx(theirs.latitude, abs=1e-6)
        assert ours.longitude == pytest.approx(theirs.longitude, abs=1e-6)

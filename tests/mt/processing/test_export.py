import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import geonb
from geonb.agents import EDIExportAgent
from geonb.errors import GeonbError
from geonb.mt.formats.edi_names import edi_names
from geonb.mt.sites import Sites

pytestmark = pytest.mark.usefixtures("blank_figures")

NAMES = [
    "North Ridge 07-b", "North_Ridge_07_b", "a", "A", "../../up", "CON", "站", "点", "=1+1",
    "x\n>END", "150.0", "-150.0", "CSAMT", "L" * 300,
]  # fmt: skip


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_any_name_and_repeats_come_back(make_site):
    sites = Sites(tuple(make_site(name, 50 * i, seed=i) for i, name in enumerate(NAMES)))
    sites = sites.merge(make_site("a", seed=99))
    result = EDIExportAgent().execute({"sites": sites, "output_dir": "out"})
    assert result.status == "success" and len(list(Path().rglob("*.edi"))) == len(sites)
    assert (
        'DATAID="North Ridge 07-b"'
        in EDIExportAgent().execute({"sites": sites[:1]})["edi"].files["North_Ridge_07-b.edi"]
    )
    back = geonb.read("out")
    assert sorted(back.names) == sorted(sites.names)
    for site in sites:
        assert_allclose(back[site.name].z, site.z, rtol=1e-7)


@given(st.lists(st.text("aA_ -.2/é", min_size=1, max_size=4), unique=True, max_size=12))
def test_no_two_stations_share_a_file_or_a_name_in_mtpy(names):
    pairs = edi_names(names)
    same = str.maketrans(" .-", "___")
    assert len({stem.lower() for stem, _ in pairs}) == len(names)
    assert len({identifier.translate(same) for _, identifier in pairs}) == len(names)


def test_a_dataid_changed_by_hand_wins(make_site):
    text = EDIExportAgent().execute({"sites": make_site("é1")})["edi"].files["e1.edi"]
    Path("e1.edi").write_text(text.replace('"e1"', '"B7"'))
    assert geonb.read("e1.edi").names == ["B7"]


def test_sources_are_never_replaced_or_joined(line):
    before, first = contents(line), min(line.glob("*.edi"))
    results = [
        EDIExportAgent().execute({"path": line, "output_dir": line}),
        EDIExportAgent().execute({"path": [first], "output_dir": line}),
        geonb.run("export_edi", line, output_dir=line, approve=True),
        geonb.run("export_edi", first, output_dir=line, approve=True),
    ]
    Path("lines").mkdir()
    nested = line.rename("lines/A")
    results.append(geonb.run("export_edi", "lines", line="A", output_dir=nested))
    nested.rename(line)
    for result in results:
        assert not result and not result.pending and "holds the source files" in result.error
    EDIExportAgent().execute({"sites": geonb.read(line), "output_dir": line})
    assert before.items() <= contents(line).items()


def test_the_data_change_only_on_request(make_line, shifted):
    line = make_line()
    sites = shifted(Sites((*line[:5], replace(line[5], z=line[5].z.conj()))), {"S2": (4, 4)})
    plain = geonb.run("export_edi", sites, output_dir="plain")
    assert "as read" in plain.summary and "1 edit that QC proposes" in plain.warnings[0]
    for site, back in zip(sites, geonb.read("plain"), strict=True):
        assert_allclose(back.z, site.z, rtol=1e-7)
    options = {"qc_edits": "apply", "static_shift": "filter", "exclude_stations": "S0"}
    assert "Left out: S0" in geonb.run("export_edi", sites, output_dir="made", **options).summary
    for back in geonb.read("made"):
        assert_allclose(back.z, line[0].z, rtol=1e-7)
    text = Path("made/S5.edi").read_text()
    assert "Static shift removed" in text and "Corrected, conjugate" in text


def test_a_missing_mtpy_gives_the_install_command(make_line, monkeypatch):
    monkeypatch.setitem(sys.modules, "mtpy", None)
    for data in (make_line(), make_line()[0]):
        with pytest.raises(GeonbError, match=r'^[^\n]*pip install "geonb\[mtpy\]"'):
            data.to_mtpy()


def test_the_awkward_files_survive(field_data):
    sites = geonb.read(field_data / "mt/awkward")
    assert EDIExportAgent().execute({"sites": sites, "output_dir": "out"})
    back = geonb.read("out")
    for site in sites:
        for name in ("z", "z_error", "tipper", "rotation", "latitude", "longitude"):
            got, wanted = getattr(back[site.name], name), getattr(site, name)
            assert_allclose(*(np.nan if x is None else x for x in (got, wanted)), rtol=1e-7)


def test_rows_on_modes_reach_the_files_or_are_named(make_site):
    sites = Sites((make_site("a", period=[0.1, 1, 10]),))
    rows = [
        {"action": "reject", "station": "a", "component": "te", "period_min": 1},
        {"action": "reject", "station": "a", "component": "tm", "period_min": 10},
    ]
    result = EDIExportAgent().execute({"sites": sites, "edits": rows, "output_dir": "out"})
    (back,) = geonb.read("out")
    assert_allclose(back.period[np.isfinite(back.z).any(axis=(1, 2))], [0.1, 1])
    assert any("keeps the 1 tensor where" in warning for warning in result.warnings)

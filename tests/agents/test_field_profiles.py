"""The real profiles, from folder to report."""

import json

import pytest

import geonb

LONG = ["willy_L18PLT", "kap03", "dafang_stratagem"]
PROFILES = ["pb_line", "tongkeng_csamt", *(pytest.param(n, marks=pytest.mark.slow) for n in LONG)]


@pytest.mark.usefixtures("blank_figures")
@pytest.mark.parametrize(
    ("name", "told", "status"),
    [("willy_L18PLT", "513 of 1,484", "needs_review"), ("pb_line", "2 of 645", "success")],
)
def test_qc_tells_the_surveys_apart_and_its_summary_agrees_with_its_tables(
    field_data, name, told, status
):
    result = geonb.qc(field_data / "mt/profiles" / name)
    table, flags = result["qc_table"], result["flags"]
    assert result.status == status and f"{told} tensors" in result.summary
    assert told == f"{table.tensors_out_of_quadrant.sum()} of {table.tensors.sum():,}"
    data = flags.drop_duplicates(["station", "period", "component"])
    assert f"{len(data):,} of {table.data.sum():,} data" in result.summary


@pytest.mark.parametrize("name", PROFILES)
@pytest.mark.slow
def test_a_profile_goes_from_folder_to_report(field_data, name):
    result = geonb.invert(field_data / "mt/profiles" / name, dim=1, approve=True)
    assert [step["status"] != "failed" for step in result["steps"]] == [True] * 4
    page, stations = result["report_path"].read_text(), result["stations"]
    assert page.count("<img") == len(result.figures) >= 7
    unfitted = stations[~stations.fitted]
    assert (unfitted.reason != "").all() and (stations[stations.fitted].rms <= 1).all()
    assert result.status == "needs_review" or unfitted.empty
    assert len(json.dumps(result._repr_mimebundle_(), indent=1)) < 1.5e6


@pytest.mark.usefixtures("blank_figures")
def test_pb23c_fits_at_a_five_percent_floor(field_data):
    result = geonb.invert(
        field_data / "mt/profiles/pb_line/pb23c.edi", error_floor=0.05, approve=True
    )
    assert result.status == "success" and result["rms"] <= 1.0 and result["fit"].used.all()


@pytest.mark.usefixtures("blank_figures")
def test_phase_against_slope_flags_every_awkward_sounding(field_data):
    for path in (field_data / "mt/awkward").glob("*.edi"):
        if path.stem not in ("truncated", "tipper_only"):
            assert "phase_slope" in set(geonb.qc(path)["flags"].code), path.name

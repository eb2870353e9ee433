"""The real profiles in 2D, at full size."""

import numpy as np
import pytest

import geonb

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("blank_figures")]


def test_pb_line_fits_with_nearly_all_its_data(field_data):
    result = geonb.invert(field_data / "mt/profiles/pb_line", approve=True)
    fit = result["fit"]
    assert result.status == "success" and result.plan.workflow == "invert_2d"
    assert fit.period.nunique() == 43 and set(fit.component) == {"te", "tm"}
    assert len(fit) == 15 * 43 * 4 and fit.used.mean() >= 0.98
    assert fit.groupby("quantity").error.min().to_numpy() == pytest.approx(
        [0.1 / np.log(10), np.degrees(0.05)]
    )
    assert result["rms"] <= 1 and result["fine_rms"] <= 1.05


def test_a_target_that_steps_keep_just_missing_is_reached(field_data):
    sites = geonb.read(field_data / "mt/profiles/pb_line")
    sparse = geonb.Sites(tuple(site.at(np.arange(43) % 7 == 0) for site in sites))
    options = {"static_shift": "none", "topography": "flat", "exclude_steps": "qc,report"}
    assert geonb.invert(sparse, target_rms=0.828, approve=True, **options)["rms"] <= 0.828


@pytest.mark.parametrize("name", ["profiles/willy_L18PLT", "profiles/kap03", "zonge/K1.AVG"])
def test_a_line_that_is_not_fitted_says_why(field_data, name):
    result = geonb.invert(field_data / "mt" / name, approve=True)
    assert result.plan.workflow == "invert_2d" and result["rms"] > 1
    assert result.status == "needs_review" and "misses the target" in result.summary
    assert any(warning.startswith("No 2D earth was found") for warning in result.warnings)

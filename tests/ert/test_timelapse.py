from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from small_line import Line

import geonb
from geonb.agents.ert.timelapse import TimelapseAgent
from geonb.errors import GeonbError
from geonb.ert.errors import prepare
from geonb.ert.invert.matching import seems_mirrored, shared_readings
from geonb.ert.invert.temperature import read_temperatures, temperatures_at
from geonb.ert.survey import ErtSurveys, make_survey

pytestmark = pytest.mark.usefixtures("blank_figures")
LINE = Line(20)


def ground(x, z):
    return np.where(z < 2, 150, 400) * np.where(x < 5, 0.5, 1)


DRY = LINE.resistance(ground)


def series(*resistances, noise=0.01, dates=("2024-03-01", "2024-04-01", "2024-05-01")):
    """The names run against the dates, and every survey shares a 2% error of its own readings."""
    bias = np.exp(0.02 * np.random.default_rng(9).standard_normal(DRY.size))
    return ErtSurveys(
        tuple(
            LINE.survey(each * bias, noise, seed=n, name="zyx"[n], date=dates[n])
            for n, each in reversed(list(enumerate(resistances)))
        )
    )


def invert(surveys, **settings):
    result = TimelapseAgent().execute({"surveys": surveys, "change_error": 0.015} | settings)
    assert result, result.error
    return result


def proposal(surveys, **settings):
    agent = TimelapseAgent()
    return agent.propose(*agent.split({"surveys": surveys} | settings))


@pytest.mark.parametrize("half_width", [3, 99])
def test_a_wetting_front_is_recovered_and_other_ground_stays_as_it_was(half_width):
    def wetted(front):
        wet = lambda x, z: np.where((abs(x - 12) < half_width) & (z < front), 0.6, 1)  # noqa: E731
        return LINE.resistance(lambda x, z: ground(x, z) * wet(x, z))

    result = invert(series(DRY, wetted(0.5), wetted(1.25)))
    assert result.status == "success" and (result["series"]["chi2"] <= 1).all()
    assert not result.warnings
    for front, change in zip((0.5, 1.25), result["changes"].values(), strict=True):
        assert change.sample(12, 0.2) == pytest.approx(-40, rel=0.25)
        down = np.arange(0, 4, 0.01)
        assert down[change.sample(12, down) < -20].max() == pytest.approx(front, abs=0.35)
        x, z = np.meshgrid(change.distance, change.depth)
        # A front is blurred over up to two electrode spacings.
        untouched = change.core & ((abs(x - 12) > half_width + 1.5) | (z > front + 2))
        assert np.abs(change.values[untouched]).max() < 3


@pytest.mark.slow
def test_the_order_is_by_date_on_the_card_and_the_changes_share_a_slider():
    surveys = series(DRY, DRY, 0.8 * DRY)
    waiting = geonb.run("ert_timelapse", surveys, exclude_steps=["qc", "report"])
    order = dict(waiting.pending.proposal.facts)["Order"].splitlines()
    assert [line[:16] for line in order] == [
        f"{n}. {'_zyx'[n]}, 2024-0{n + 2}-01" for n in (1, 2, 3)
    ]
    result = waiting.pending.approve(temperatures="25, 25, 25")  # as typed on the form
    assert "scatter by only 1.4%, against errors of 4.2%" in result.warnings[-1]  # √2 × 1, and 3
    same, fallen = result["changes"].values()
    assert_allclose(same.values, 0, atol=0.5)
    assert_allclose(fallen.values, -20, atol=0.5)
    first, _, last = result["models"].values()
    assert_allclose(last.resistivity / first.resistivity, 0.8, atol=0.005)
    frames = result.figures["changes"].frames
    assert len(frames) == 2 and frames[0].inputs["limits"] == frames[1].inputs["limits"]
    assert all(result.figures[name].draw().axes for name in ("change_fit", "convergence"))


def test_warming_of_the_top_metres_is_taken_out():
    rows = [
        {"survey": name, "depth": depth, "temperature": value}
        for name, values in (("z", (5, 8)), ("y", (20, 8)))
        for depth, value in zip((0, 3), values, strict=True)
    ]

    def at(top):
        # Conductivity rises by 2% of its value at 25 °C for each degree.
        warmth = lambda z: 1 + 0.02 * (np.interp(z, [0, 3], [top, 8]) - 25)  # noqa: E731
        return LINE.resistance(lambda x, z: ground(x, z) / warmth(z))

    result = invert(series(at(5), at(20)), temperatures=rows)
    (change,) = result["changes"].values()
    assert np.median(at(20) / at(5)) < 0.8 and np.abs(change.values).max() < 2
    assert result["model"].sample(12, 0.5) == pytest.approx(150, rel=0.1)


def test_a_step_that_cannot_be_fitted_is_named():
    noisy = DRY * np.exp(0.2 * np.random.default_rng(3).standard_normal(DRY.size))
    result = invert(series(DRY, DRY, noisy), max_iterations=5)
    assert list(result["series"]["status"]) == ["success", "success", "needs_review"]
    assert result.status == "needs_review" and result.warnings[0].startswith("In 2024-05-01")


def test_readings_are_matched_by_place_whatever_their_numbers_order_or_polarity():
    first = LINE.survey(DRY)
    keep = np.flatnonzero((LINE.quadrupoles > 1).all(axis=1))[::-1]
    swapped = LINE.quadrupoles[keep][:, [3, 2, 0, 1]] - 1
    later = make_survey(first.positions[1:], swapped, resistance=-0.9 * DRY[keep])
    shared = shared_readings(prepare(first), prepare(later))
    assert list(shared["row"]) == sorted(keep)
    assert_allclose(shared["observed"], np.log(0.9))
    assert_allclose(shared["error"], 0.03 * np.sqrt(2))


def test_a_flat_survey_meets_a_baseline_that_was_draped_along_its_tape():
    flat = LINE.survey(DRY)
    draped = flat.drape(pd.DataFrame({"distance": [0, 19], "z": [0, 8.0]}))
    assert draped.positions[-1, 0] < 17.5
    for pair in ((draped, flat), (flat, draped)):
        shared = shared_readings(*map(prepare, pair))
        assert len(shared) == DRY.size and not shared["observed"].any()


def test_a_survey_measured_from_the_other_end_is_flagged():
    later, first = series(DRY, 0.7 * DRY)
    assert not proposal(ErtSurveys((first, later))).warnings
    assert "other end" in proposal(ErtSurveys((first, later.reverse()))).warnings[0]


def test_the_other_end_is_told_on_a_slope_and_without_the_last_electrode():
    later, first = series(DRY, 0.7 * DRY)
    hill = pd.DataFrame({"distance": [0, 8, 19], "z": [0, 6, 6]})
    for baseline in (first.drape(hill), first.drop(20)):
        assert seems_mirrored(prepare(baseline), prepare(later.reverse()))
        assert not seems_mirrored(prepare(baseline), prepare(later))


def test_no_change_is_claimed_where_the_data_see_nothing():
    small = Line(8)
    uniform = small.resistance(lambda x, z: 50 + 0 * x * z)
    surveys = [small.survey(uniform * f, name=name) for name, f in (("a", 1), ("b", 0.8))]
    result = invert(ErtSurveys(tuple(surveys)), bounds=(500, 600), max_attempts=1)
    assert "unknown" in result.summary and result["series"]["change_median"].isna().all()


def test_an_order_that_dates_do_not_settle_is_flagged_until_it_is_given():
    undated = series(DRY, DRY, dates=(None, None))
    assert "follows their names" in proposal(undated).warnings[0]
    given = proposal(undated, order="z, y")
    assert given.terms["order"] == ["z", "y"] and not given.warnings


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"order": ["z"]}, "lacks y"),
        ({"order": ["z", "z"]}, "twice"),
        ({"order": ["z", "w"]}, "no survey"),
        ({"temperatures": [10]}, "1 temperatures for 2 surveys"),
        ({"temperatures": {"z": 4}}, "No temperature is given for y"),
        ({"temperatures": [10, 283]}, "Give °C"),
        ({"smoothing": [1, 2]}, "one value"),
    ],
)
def test_bad_settings_are_refused(settings, told):
    with pytest.raises(GeonbError, match=told):
        proposal(series(DRY, DRY), **settings)


def test_one_survey_or_another_line_is_no_series():
    with pytest.raises(GeonbError, match="at least two"):
        proposal(series(DRY))
    first = LINE.survey(DRY)
    moved = replace(first, name="moved", electrodes=first.electrodes + np.array([0, 30, 0]))
    with pytest.raises(GeonbError, match="shares 0 quadrupoles"):
        proposal(ErtSurveys((first, moved)))


def test_a_temperature_log_is_interpolated_in_time_and_depth():
    Path("log.csv").write_text(
        "Date;Depth;Temperature (°C)\n2024-02-20;0;2\n"
        "2024-03-11;0;6\n20.02.2024;2;8\n2024-03-11;2;8\n",
        encoding="utf-8",
    )
    rows, (later, first) = read_temperatures("log.csv"), series(DRY, DRY)
    assert read_temperatures(rows) == rows
    assert_allclose(temperatures_at(rows, [first], np.array([0, 1, 5])), [[4, 6, 8]])
    with pytest.raises(GeonbError, match="y is of 2024-04-01"):
        temperatures_at(rows, [later], np.zeros(1))


@pytest.mark.parametrize(
    "given",
    [
        pd.Series({"y": 9, "z": 4}),
        pd.DataFrame({"survey": ["y", "z"], "temperature": [9, 4]}).set_index("survey"),
        pd.Series([9, 4], pd.to_datetime(["2024-04-01", "2024-03-01"])),
        pd.Series([4, 9], [7, 3]),
        pd.DataFrame({"date": ["2024-03-01", "2024-04-01"] * 2, "temperature": [3, 8, 5, 10]}),
        pd.Series(
            [1, 7, 9], pd.to_datetime(["2024-03-01 0:00", "2024-03-01 14:00", "2024-04-01 9:00"])
        ),
    ],
)
def test_temperatures_follow_their_labels_and_a_day_is_averaged(given):
    later, first = series(DRY, DRY)
    assert_allclose(
        temperatures_at(read_temperatures(given), [first, later], np.zeros(1)), [[4], [9]]
    )

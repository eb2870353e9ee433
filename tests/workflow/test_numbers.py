import numpy as np
import pandas as pd
import pytest

from geonb.workflow.numbers import MAX_VALUES, compare_numbers, numbers_of


def data(rms=1.0, count=3, last=1e4, zero=0.0):
    table = pd.DataFrame({"name": list("abcd"), "value": [zero, np.nan, 0.01, last]})
    return {"rms": rms, "counts": {"n": count}, "table": table}


def drift(**changes):
    return compare_numbers(numbers_of(data()), numbers_of(data(**changes))).drift


def test_rounding_is_not_drift():
    assert drift(rms=1 + 5e-5, last=1e4 + 0.5, zero=1e-12) == []


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"rms": 1.001}, "rms was 1 and is 1.001"),
        ({"count": 4}, "counts.n was 3 and is 4"),
        ({"last": np.nan}, "table.value: 1 of 4 values differ; number 4 was 10000 and is nan"),
        ({"zero": 1e-4}, "table.value: 1 of 4 values differ; number 1 was 0 and is 0.0001"),
    ],
)
def test_drift_is_named(change, named):
    assert drift(**change) == [named]


def test_a_lost_or_resized_product_is_drift():
    saved = numbers_of({"a": np.ones(3), "b": 1.0})
    assert compare_numbers(saved, numbers_of({"a": np.ones(2)})).drift == [
        "a had 3 values and has 2",
        "b is no longer produced",
    ]


def test_every_value_of_a_long_array_counts():
    values = np.random.default_rng(0).uniform(1, 2, 3 * MAX_VALUES + 1)
    saved = numbers_of({"a": values})
    values[-1] *= 1.01
    assert compare_numbers(saved, numbers_of({"a": values})).drift

import numpy as np
import pytest

from geonb.earth.lines import choose_line, split_lines
from geonb.errors import GeonbError

ALONG = np.arange(20) * 100.0


def split(points, names=None, jitter=0.0, turn=0.0, seed=0):
    """`points` are east + i north, in m."""
    noise = np.random.default_rng(seed).normal(size=(len(points), 2)) @ [1, 1j]
    points = (np.asarray(points) + jitter * noise) * np.exp(1j * np.radians(turn))
    names = names or [f"S{n}" for n in range(len(points))]
    return split_lines(names, 40 + points.imag / 111_195, 20 + points.real / 85_165)


@pytest.mark.parametrize(
    "points",
    [
        ALONG,
        np.r_[ALONG[:8], ALONG[8:] + 4000],
        ALONG + 250j * np.sin(ALONG / 300),
        np.r_[ALONG[:10], 900 + 1j * ALONG[1:10]],
        np.r_[ALONG, ALONG[::3] + 2j],
        np.r_[ALONG, 900 + 500j],
        np.r_[ALONG, 90_000j],
    ],
    ids=["straight", "gap", "crooked", "dogleg", "repeats", "one_off_line", "stray"],
)
@pytest.mark.parametrize("jitter", [0, 25])
def test_a_profile_is_one_line(points, jitter):
    assert split(points, jitter=jitter, turn=25) == {"1": list(range(len(points)))}


@pytest.mark.parametrize("seed", range(6))
def test_a_scatter_has_no_rows(seed):
    assert len(split(np.zeros(15 + 10 * seed), jitter=1000, seed=seed)) == 1


@pytest.mark.parametrize(("apart", "jitter"), [(100, 4), (400, 25), (5000, 40)])
@pytest.mark.parametrize("turn", [0, 30])
def test_parallel_lines_are_numbered_from_the_south(apart, jitter, turn):
    points = np.concatenate([ALONG + 1j * apart * row for row in (2, 0, 1)])
    found = split(points, jitter=jitter, turn=turn)
    assert found == {str(n): list(range(at, at + 20)) for n, at in enumerate((20, 40, 0), 1)}


def test_short_dense_rows_are_the_lines_of_a_wide_grid():
    found = split(np.concatenate([1j * ALONG[:4] + 500 * column for column in range(9)]))
    assert list(found.values()) == [list(range(at, at + 4)) for at in range(0, 36, 4)]


def test_a_station_at_a_crossing_is_on_both_lines():
    tie = 1000 + 1j * np.array([-400, -300, -200, -100, 100, 200, 300, 400])
    found = split(np.r_[ALONG, tie], jitter=3)
    assert found == {"1": list(range(20)), "2": [10, *range(20, 28)]}


@pytest.mark.parametrize("form", ["L{}-{:02}", "L{}S{}", "L{}_{:03}a"])
def test_names_split_and_name_lines_unless_they_make_one_profile(form):
    names = [form.format(line, n) for line in (7, 12) for n in range(10)]
    bent = np.r_[ALONG[:10], 1000 + 1j * ALONG[:10]]
    assert split(bent, names) == {"L7": list(range(10)), "L12": list(range(10, 20))}
    assert len(split(ALONG, names)) == 1


def test_a_line_is_chosen_by_name_or_number():
    assert [choose_line(x, ["L2", "L14"]) for x in ("l14", 2, "014")] == ["L14", "L2", "L14"]
    assert choose_line(2, ["north", "south"]) == "south"
    with pytest.raises(GeonbError, match=r"no line '1'.*L2 and L14"):
        choose_line(1, ["L2", "L14"])

"""A random survey over an earth whose response is known: its stations, band, noise and gaps."""

import numpy as np
import scipy
from numpy.random import Generator
from numpy.typing import NDArray

from geonb.mt.invert1d.soundings import Mask, as_data
from geonb.mt.neural2d.curves import Curves
from geonb.mt.neural2d.earths import DECADES, PLACES, Earth
from geonb.mt.sites import Complex, Floats

LEAST_DECADES = 1.5
NOISE = (
    "1 to 12% of |Z|, with dead bands and outliers; 1.5 to 6 decades of period; gaps; uneven "
    "lines of 3 to 43 stations; one mode missing on a quarter of the lines; and static shift on "
    "two thirds"
)
FLOOR = 0.05
_PER_RELATIVE_ERROR = np.array([2 / np.log(10), 180 / np.pi])[:, None]

Places = NDArray[np.intp]


def random_survey(earth: Earth, response: Complex, rng: Generator) -> Curves:
    """`response` is the earth's own."""
    places, span = _stations(rng), rng.triangular(LEAST_DECADES, 5.0, DECADES)
    decades = rng.uniform(0, DECADES - span) + np.linspace(0, span, round(span * rng.uniform(3, 9)))
    shape = (places.size, 2, decades.size)
    error = np.exp(rng.uniform(np.log(0.01), np.log(0.12)) + rng.normal(0, 0.3, (*shape[:2], 1)))
    dead = np.exp(-(((decades - rng.uniform(0, DECADES)) / 0.4) ** 2))
    error = error * (1 + rng.exponential(1.0) * dead)
    wild = np.where(rng.random(shape) < rng.exponential(0.01), 6.0, 1.0)
    log_z = _sampled(earth, response, places, decades) + _noise(rng, error * wild)
    log_z += _shifts(rng, shape[:2])[..., None] / 2
    period = earth.period[0] * 10**decades
    return _curves(places, period, log_z, error, _kept(rng, shape))


def plain_survey(earth: Earth, rng: Generator) -> Curves:
    """Both modes at 22 even stations over five decades, with 5% noise and no other fault."""
    places, decades = np.arange(0, PLACES.size, 4), np.linspace(0.5, 5.5, 21)
    error = np.full((places.size, 2, decades.size), FLOOR)
    log_z = _sampled(earth, earth.response(), places, decades) + _noise(rng, error)
    return _curves(places, earth.period[0] * 10**decades, log_z, error, error > 0)


def _stations(rng: Generator) -> Places:
    stride = rng.choice([2, 3, 4, 6], p=[0.25, 0.35, 0.3, 0.1])
    places = np.arange(rng.integers(stride), PLACES.size, stride)
    if rng.random() < 0.3:
        count = rng.integers(3, places.size)
        places = places[rng.integers(places.size - count + 1) :][:count]
    if rng.random() < 0.6:
        moved = places + np.round(rng.normal(0, rng.uniform(0, 0.35) * stride, places.size))
        moved = np.unique(np.clip(moved, 0, PLACES.size - 1).astype(int))
        moved = moved[rng.random(moved.size) > rng.uniform(0, 0.25)]
        places = moved if moved.size >= 3 else places
    return places


def _sampled(earth: Earth, response: Complex, places: Places, decades: Floats) -> Complex:
    """ln Z as (stations, modes, periods), at `decades` above the earth's shortest period."""
    own = response[:, :, places].transpose(2, 0, 1)
    own = own.real + 1j * np.unwrap(own.imag)
    solved = np.log10(earth.period / earth.period[0])
    return np.asarray(scipy.interpolate.make_interp_spline(solved, own, axis=2)(decades))


def _noise(rng: Generator, error: Floats) -> Complex:
    return np.asarray(error * (rng.normal(size=error.shape) + 1j * rng.normal(size=error.shape)))


def _shifts(rng: Generator, shape: tuple[int, ...]) -> Floats:
    """ln of each curve's factor: none, what a filter leaves, or whole shifts at some stations."""
    spread = rng.choice([0.0, 0.2, 0.7], p=[1 / 3, 1 / 2, 1 / 6]) * rng.uniform(0.1, 1)
    shifted = rng.random((shape[0], 1)) < rng.uniform(0.2, 1.5)
    return np.asarray(
        spread * shifted * (rng.normal(size=shape) + rng.normal(size=shifted.shape)) * 0.7
    )


def _kept(rng: Generator, shape: tuple[int, int, int]) -> Mask:
    """Lone data, stretches of a curve, whole curves or a whole mode may be missing."""
    along, loss = np.linspace(0, 1, shape[2]), rng.uniform(0, 1) ** 2
    kept = rng.random(shape) > 0.3 * loss
    middle, half = rng.uniform(0, 1, (*shape[:2], 1)), rng.uniform(0, 0.4, (*shape[:2], 1))
    kept &= (np.abs(along - middle) > half) | (rng.random(half.shape) > loss)
    kept &= rng.random(half.shape) > 0.15 * loss
    modes = rng.choice([[1, 1], [0, 1], [1, 0]], p=[0.75, 0.17, 0.08])[:, None] > 0
    kept &= modes
    kept[~kept.any(axis=(1, 2))] = modes
    return np.asarray(kept)


def _curves(places: Places, period: Floats, log_z: Complex, error: Floats, kept: Mask) -> Curves:
    values = np.moveaxis(as_data(period, np.exp(log_z)), 0, 2)
    stated = np.maximum(error, FLOOR)[:, :, None] * _PER_RELATIVE_ERROR
    some = kept.any(axis=(0, 1))
    weight = kept[:, :, None] / stated**2
    return Curves(PLACES[places], period[some], values[..., some], weight[..., some])

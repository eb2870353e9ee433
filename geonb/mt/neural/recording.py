"""What field work does to a response: a limited band, gaps, noise, and errors that are stated."""

from collections.abc import Callable

import numpy as np

from geonb.mt.neural.curves import Curves
from geonb.mt.sites import Complex, Floats

LEAST_DECADES, LEAST_PERIODS = 1.5, 5  # of any sounding that a network is trained on
NOISE = (0.01, 0.15)  # shares of |Z|, outside the dead band
_MOST_PERIODS = 72
WORDS = (
    f"bands of {LEAST_DECADES:g} decades or more at 2.5 to 14 periods a decade, with gaps; noise "
    "of 1 to 15% with a dead band, outliers, error floors, and drifts that no layered earth "
    "explains"
)


def recorded(
    rng: np.random.Generator,
    count: int,
    band: tuple[float, float],
    response: Callable[[Floats], Complex],
    noise: float | None = None,
) -> Curves:
    """Soundings of `count` earths, whose ln(Z / √(iωμ)) at periods (count, k) is `response`.

    A given `noise`, as a share of |Z|, is Gaussian and truly stated. Otherwise it is the field's.
    """
    log_period, kept = _periods(rng, count, band)
    clean = response(10**log_period)
    scatter = rng.standard_normal((2, *clean.shape))
    if noise is None:
        error, stated = _errors(rng, log_period)
        wild = rng.random(clean.shape) < 0.05 * _sometimes(rng, count, 0.25)
        scatter = scatter * error * np.where(wild, 6.0, 1.0) + _drift(rng, log_period)
    else:
        scatter, stated = scatter * noise, np.full(clean.shape, noise)
    data = np.array([clean.real, clean.imag]) + scatter
    owner = np.nonzero(kept)[0]
    return Curves(
        count, owner, 10 ** log_period[kept], data[:, kept], np.tile(stated[kept], (2, 1))
    )


def _sometimes(rng: np.random.Generator, count: int, share: float) -> Floats:
    return (rng.random((count, 1)) < share).astype(float)


def _periods(
    rng: np.random.Generator, count: int, band: tuple[float, float]
) -> tuple[Floats, np.ndarray]:
    """log10 periods (count, k), and which of them were recorded."""
    (low, high), column = np.log10(band), (count, 1)
    span = np.minimum(rng.uniform(LEAST_DECADES, 1.1 * (high - low), column), high - low)
    first = low + rng.random(column) * (high - low - span)
    density = np.exp(rng.uniform(np.log(2.5), np.log(14), column))
    periods = np.clip(np.round(density * span) + 1, LEAST_PERIODS, _MOST_PERIODS)
    along = np.arange(_MOST_PERIODS) / (periods - 1)
    log_period, planned = first + span * np.minimum(along, 1), along <= 1
    gap = np.abs(along - rng.random(column)) < rng.uniform(0, 0.2, column)
    lost = gap * _sometimes(rng, count, 0.4) > 0
    lost |= rng.random(along.shape) < rng.uniform(0, 0.4, column) * _sometimes(rng, count, 0.5)
    kept = planned & ~lost
    return log_period, np.where(kept.sum(axis=1, keepdims=True) < LEAST_PERIODS, planned, kept)


def _errors(rng: np.random.Generator, log_period: Floats) -> tuple[Floats, Floats]:
    """The true standard errors over |Z|, and those stated after any floor."""
    count = len(log_period)
    column, first, last = (count, 1), log_period[:, :1], log_period[:, -1:]
    level = np.exp(rng.uniform(np.log(NOISE[0]), np.log(NOISE[1]), column))
    dead = np.exp(-(((log_period - rng.uniform(first, last)) / 0.4) ** 2))
    fading = np.exp(2 * (log_period - last))
    worse = 4 * rng.random(column) * dead + 3 * rng.random(column) * fading
    error = level * (1 + worse * _sometimes(rng, count, 0.5))
    return error, np.maximum(error, 0.05 * _sometimes(rng, count, 0.3))


def _drift(rng: np.random.Generator, log_period: Floats) -> Floats:
    """Amplitude and phase wander apart, as beside a 2D or 3D body."""
    count = len(log_period)
    size = rng.uniform(0, 0.12, (2, count, 1)) * _sometimes(rng, count, 0.2)
    angle = rng.uniform(0.5, 3, size.shape) * log_period + rng.uniform(0, 2 * np.pi, size.shape)
    return np.asarray(size * np.sin(angle))

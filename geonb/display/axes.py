"""Ticks and labels that stay plain text, whatever the style says about mathtext."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axis import Axis
from matplotlib.ticker import FuncFormatter, Locator, MaxNLocator, NullLocator

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def plain(value: float) -> str:
    """A tick label: 0.01, 1, 250 or 1000, and 10⁴ or 3×10⁻⁵ beyond."""
    if value == 0 or not math.isfinite(value) or 0.999e-3 <= abs(value) < 9_999.5:
        return f"{value:.4g}".replace("-", "−")
    mantissa, exponent = f"{value:.2e}".split("e")
    factor = f"{float(mantissa):g}×".replace("-", "−").removeprefix("1×")
    return f"{factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def short_name(name: str, most: int = 20) -> str:
    """`name` on one line, cut in the middle if need be, since names differ at either end."""
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: (most - 1) // 2]}…{name[-(most // 2) :]}"


def log_ticks(axis: Axis, most: int = 7) -> None:
    """Give a logarithmic axis at most `most` plain ticks. Call it after setting the scale."""
    axis.set_major_locator(RoundLogLocator(most))
    axis.set_major_formatter(FuncFormatter(lambda value, _: plain(value)))
    axis.set_minor_locator(NullLocator())  # minor ticks are most of the cost of a grid of panels


class RoundLogLocator(Locator):
    """The densest of 1-2-5, 1-3, decades and every nth decade that fits."""

    def __init__(self, most: int) -> None:
        self.most = most

    def __call__(self) -> Sequence[float]:
        return self.tick_values(*self.axis.get_view_interval()) if self.axis else []

    def tick_values(self, vmin: float, vmax: float) -> Sequence[float]:
        low, high = sorted((vmin, vmax))
        if not 0 < low < high < math.inf:
            return []
        exponents = np.arange(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        choices = [np.outer(10.0**exponents, steps).ravel() for steps in ((1, 2, 5), (1, 3))]
        choices = choices if high < 3_000 * low else []
        choices += [10.0 ** exponents[exponents % n == 0] for n in range(1, exponents.size + 1)]
        inside = (ticks[(ticks >= low * 0.999) & (ticks <= high * 1.001)] for ticks in choices)
        ticks = next((ticks for ticks in inside if ticks.size <= self.most), np.empty(0))
        if ticks.size < 2 and high < 10 * low:
            ticks = np.asarray(MaxNLocator(max(self.most - 1, 1)).tick_values(low, high))
        return [float(tick) for tick in ticks if low * 0.999 <= tick <= high * 1.001]

"""What a section can show: each quantity's label, unit, scale and colours."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from geonb.display.project_style import project_style
from geonb.earth.line import Floats
from geonb.errors import GeonbError

if TYPE_CHECKING:
    from matplotlib.colors import Colormap, Normalize

Limits = tuple[float, float]
_EXTREMES = (0.005, 0.995)
_LEAST_CHANGE = 1.1  # a narrower scale would paint noise in strong colours


@dataclass(frozen=True)
class Quantity:
    """The scale "ratio" is for changes in %: halving and doubling get equally strong colours."""

    words: str
    unit: str  # as printed
    file_unit: str  # as NetCDF spells it
    scale: Literal["log", "linear", "ratio"]
    key: str  # its name in a project's style
    extremes: tuple[float, float] = _EXTREMES  # the quantiles at which the colours end
    about_one: bool = False  # whether 1 keeps the middle colour of its log scale
    ends: Limits | None = None  # of its colours, whatever the values

    @property
    def label(self) -> str:
        return f"{self.words} ({self.unit})" if self.unit else self.words

    @property
    def colours(self) -> "Colormap":
        from geonb.display.style import colour_map

        return colour_map(self.key)

    @property
    def style_limits(self) -> Limits | None:
        """The project's colour limits. They are for drawing, and must never be stored."""
        return project_style().si_limits(self.key)

    @property
    def least(self) -> float:
        """Every value on this scale lies above it."""
        return {"log": 0.0, "linear": -np.inf, "ratio": -100.0}[self.scale]

    def even(self, values: ArrayLike) -> Floats:
        """The values on an axis along which the colours are evenly spread."""
        given = np.asarray(values, dtype=float)
        if self.scale == "ratio":
            return np.asarray(np.log10(np.maximum(1 + given / 100, 1e-12)))
        return np.log10(given) if self.scale == "log" else given

    def uneven(self, values: ArrayLike) -> Floats:
        """The inverse of `even`."""
        given = np.asarray(values, dtype=float)
        if self.scale == "ratio":
            return np.asarray(100 * (10**given - 1))
        return 10**given if self.scale == "log" else given

    def limits(self, values: Floats, least_ratio: float = 10.0) -> Limits:
        """The range of these values, less its extremes. A log scale spans `least_ratio` or more."""
        if self.ends:
            return self.ends
        known = values[np.isfinite(values)]
        low, high = np.quantile(known if known.size else [1.0], self.extremes)
        if self.about_one:
            factor = float(max(high, 1 / low, _LEAST_CHANGE))
            return 1 / factor, factor
        if self.scale == "log":
            widen = np.sqrt(max(least_ratio * low / high, 1.0))
            return low / widen, high * widen
        if self.scale == "ratio":
            reach = max(*np.abs(self.even([low, high])), np.log10(_LEAST_CHANGE))
            return float(self.uneven(-reach)), float(self.uneven(reach))
        widen = max(0.1 * max(abs(low), abs(high)) - (high - low), 0.0) / 2
        return (float(low - widen), float(high + widen)) if low or high else (0.0, 1.0)

    def norm(self, limits: Limits) -> "Normalize":
        """For a change, zero keeps the middle colour even if the limits are lopsided."""
        from matplotlib.colors import FuncNorm, LogNorm, Normalize

        if self.scale != "ratio":
            return (LogNorm if self.scale == "log" else Normalize)(*limits)
        sides = np.abs(self.even(limits))

        def forward(values: Floats) -> Floats:
            even = self.even(values)
            return np.asarray(even / np.where(even < 0, *sides))

        def inverse(places: Floats) -> Floats:
            return self.uneven(places * np.where(places < 0, *sides))

        return FuncNorm((forward, inverse), *limits)

    def check(self, limits: Limits) -> None:
        low, high = limits
        if self.scale == "ratio" and not -100 < low < 0 < high < np.inf:
            remedy = "Give a fall of less than 100% and a rise, such as (-50, 100)"
        elif not self.least < low < high < np.inf:
            values = "resistivities" if self == RESISTIVITY else "numbers"
            remedy = f"Give two rising {values}" + " above 0" * (self.scale == "log")
        else:
            return
        raise GeonbError(f"The limits cannot be {limits}", remedy)


RESISTIVITY = Quantity("Resistivity", "Ω·m", "ohm m", "log", "resistivity")
APPARENT = replace(RESISTIVITY, words="Apparent resistivity", key="apparent_resistivity")
_WATER = Quantity("Water content", "m³/m³", "m3 m-3", "linear", "water_content")
QUANTITIES = {
    "resistivity": RESISTIVITY,
    # Slow soil fills few cells, but must not be cut off.
    "velocity": Quantity("Velocity", "m/s", "m s-1", "linear", "velocity", (0, _EXTREMES[1])),
    "ray_density": Quantity("Ray density", "m/m²", "m-1", "log", "ray_density"),
    "chargeability": Quantity("Chargeability", "mV/V", "mV V-1", "linear", "chargeability"),
    "phase": Quantity("Phase", "mrad", "mrad", "linear", "phase"),
    "change": Quantity("Change in resistivity", "%", "percent", "ratio", "change"),
    "ratio": Quantity("Ratio", "", "1", "log", "residual", about_one=True),
    "probability": Quantity("Probability", "", "1", "linear", "probability", ends=(0.0, 1.0)),
    "interval_factor": Quantity("High over low", "", "1", "log", "interval_width"),
    "log_error": Quantity("Standard deviation of ln resistivity", "", "1", "linear", "log_error"),
    "water_content": _WATER,
    "water_content_low": replace(_WATER, words="Water content, low"),
    "water_content_high": replace(_WATER, words="Water content, high"),
    "saturation": Quantity("Saturation", "", "1", "linear", "saturation"),
}

"""Geoelectric strike, from phase tensors and induction arrows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr, stdtrit

from geonb.display.words import count
from geonb.earth.line import locate_line
from geonb.mt.arrows import arrow_table
from geonb.mt.dimensionality import FALSE_ALARMS, tensor_table
from geonb.mt.periods import within
from geonb.mt.sites import Floats, Sites

PeriodRange = tuple[float | None, float | None] | None

WIDE = 30.0  # degrees; an interval this wide spans a third of all possible strikes
_TRIALS = np.arange(0, 90, 0.25)
_RESAMPLES = 1000
_LEAST_STATIONS = 4  # with fewer, resampling them gives too narrow an interval
_LEAST_DATA = 4
_GEOLOGY = 5.0  # degrees by which even an exact tensor may miss the regional strike
_CAUCHY = 2.385  # standard errors; the usual scale of that loss
_LEAST_CONTRAST = 1 / 3  # arrows then have twice the power across strike that they have along it


@dataclass(frozen=True)
class Strike:
    """Angles are in degrees clockwise from north, and None where the data claim no strike."""

    angle: float | None  # 0 to 180
    low: float | None  # the 90% interval; it surrounds `angle`, so it may pass 0 or 180
    high: float | None
    settled: bool  # whether the tipper chose between `angle` and `angle` + 90
    share_3d: float  # of the tensors, those with significant skew
    note: str  # one sentence: how it was found, or why there is none


def estimate_strike(sites: Sites, *, period_range: PeriodRange = None, seed: int = 0) -> Strike:
    """The one strike that suits the survey's phase tensors, within `period_range` (s).

    The tensors' axes (Caldwell, Bibby and Brown 2004) are free of static shift, and ambiguous
    by 90°, so they are averaged on four times their azimuth. Each counts by how well its errors
    fix it, and less when it is skewed or far from the rest. The interval comes from resampling
    stations, or single data if there are under four stations.

    Real induction arrows lie across strike, which settles the 90°. Without them the branch
    nearer the perpendicular to the line is taken, or that nearer north if there is no line.
    """
    tensors, arrows = (in_band(t, period_range) for t in (tensor_table(sites), arrow_table(sites)))
    return strike_of(tensors, arrows, across_line(sites), seed)


def across_line(sites: Sites) -> float | None:
    """The azimuth of the perpendicular to the survey's profile, if it is one."""
    line = locate_line([site.latitude for site in sites], [site.longitude for site in sites])
    return (line.azimuth + 90) % 180 if line.azimuth is not None and line.is_profile else None


def in_band(table: pd.DataFrame, period_range: PeriodRange) -> pd.DataFrame:
    if period_range is None or table.empty:
        return table
    return table[within(table["period"].to_numpy(), *period_range)]


def strike_of(
    tensors: pd.DataFrame, arrows: pd.DataFrame, expected: float | None, seed: int = 0
) -> Strike:
    """`estimate_strike` on rows of `tensor_table` and `arrow_table`.

    `expected` is the azimuth that picks the branch when the arrows do not.
    """
    share_3d = float((tensors["dimension"] == "3D").mean()) if len(tensors) else 0.0
    if reason := _no_strike(tensors):
        return Strike(None, None, None, False, share_3d, reason)
    random = np.random.default_rng(seed)
    costs = _by_unit(_costs(tensors), tensors)
    angle = float(_TRIALS[costs.sum(axis=0).argmin()])
    resampled = _TRIALS[(_draws(len(costs), random) @ costs).argmin(axis=1)]
    tail = _tail(len(costs))
    below, above = np.percentile(_folded(resampled - angle, 90), [tail, 100 - tail])
    step = float(_TRIALS[1]) / 2
    below, above = min(float(below), -step), max(float(above), step)

    significant = arrows[arrows["significant"]]
    if (turn := _turn_by_arrows(significant, angle, random)) is not None:
        branch = "the tipper settles the 90° ambiguity"
    else:
        why = "the tipper does not settle" if len(arrows) else "no tipper settles"
        nearer = "north" if expected is None else "the perpendicular to the line"
        branch = f"{why} the 90° ambiguity, so the branch nearer {nearer} is taken"
    settled = turn is not None
    if abs(_folded(angle - (expected or 0.0), 180)) > 45 if turn is None else turn:
        angle += 90
    source = f"{count(len(tensors), 'phase tensor')} at "
    source += count(tensors["station"].nunique(), "station")
    source += ", which agree poorly" if above - below > WIDE else ""
    note = f"From {source}; {branch}."
    return Strike(angle, angle + below, angle + above, settled, share_3d, note)


def strikes_by(
    part: Literal["station", "period"],
    tensors: pd.DataFrame,
    arrows: pd.DataFrame,
    expected: float | None,
    seed: int = 0,
) -> pd.DataFrame:
    """`strike_of` each station, or each decade of period. Angles are NaN where there is none."""
    keys, arrow_keys = (t[part] if part == "station" else decade_of(t) for t in (tensors, arrows))
    rows = []
    for key in keys.unique() if part == "station" else np.unique(keys):
        own = tensors[keys == key]
        found = strike_of(own, arrows[arrow_keys == key], expected, seed)
        where = [key] if part == "station" else [10.0**key, 10.0 ** (key + 1)]
        rows.append([*where, len(own), found.angle, found.low, found.high, found.settled])
    names = ["station"] if part == "station" else ["period_min", "period_max"]
    table = pd.DataFrame(rows, columns=[*names, "tensors", "strike", "low", "high", "settled"])
    return table.astype(dict.fromkeys(["strike", "low", "high"], float))


def decade_of(table: pd.DataFrame) -> "pd.Series[float]":
    """The power of ten at which each row's decade of period starts."""
    return pd.Series(np.floor(np.log10(table["period"].to_numpy()) + 1e-6), index=table.index)


def _no_strike(tensors: pd.DataFrame) -> str:
    n = len(tensors)
    if not n:
        return "No impedance has all four elements, and scalar data claim no strike."
    if n < _LEAST_DATA:
        return f"There is no strike to claim from only {count(n, 'complete tensor')}."
    found, share = int(tensors["elliptical"].sum()), tensors["band_share"]
    if _by_chance(found, n) and _by_chance(share[tensors["elliptical_band"]].sum(), share.sum()):
        return (
            "The data cannot be told from 1D, and claim no strike: "
            f"{found:,} of {n:,} phase tensors differ from a circle by more than their errors."
        )
    return ""


def _by_chance(found: float, tests: float) -> bool:
    # Twice the nominal rate, because the errors are themselves estimates.
    expected = 2 * FALSE_ALARMS * tests
    return bool(found <= expected + 3 * np.sqrt(expected))


def _tail(units: int) -> float:
    """The percentage to cut from each end for a 90% interval.

    It is under 5, because resampling few units understates their spread.
    """
    return float(100 * ndtr(np.sqrt(units / (units - 1)) * stdtrit(units - 1, 0.05)))


def _costs(tensors: pd.DataFrame) -> Floats:
    """The Cauchy loss of each tensor at each trial strike, (n, trials).

    The residual is the part of the ellipse that lies off the trial axes. Its variance depends on
    the trial too; were that ignored, noise would favour the axes of the sensors.
    """
    ellipse, variance, unevenness, skew = (
        tensors[name].to_numpy()[:, None] for name in ("ellipse", "variance", "unevenness", "skew")
    )
    trial = np.exp(-4j * np.radians(_TRIALS))
    power = np.abs(ellipse) ** 2
    residual = (power - (ellipse**2 * trial).real) / 2
    geology = power * np.radians(2 * np.hypot(_GEOLOGY, skew)) ** 2
    spread = variance - (unevenness * trial).real + geology
    return np.asarray(np.log1p(residual / (_CAUCHY**2 * spread + 1e-300)))


def _by_unit(values: Floats, table: pd.DataFrame) -> Floats:
    """Rows summed into the units that are resampled."""
    codes, stations = pd.factorize(table["station"])
    if len(stations) < _LEAST_STATIONS:
        return values
    return np.array([values[codes == code].sum(axis=0) for code in range(len(stations))])


def _draws(units: int, random: np.random.Generator) -> Floats:
    """How often each unit is drawn in each resample."""
    return random.multinomial(units, np.full(units, 1 / units), _RESAMPLES).astype(float)


def _turn_by_arrows(arrows: pd.DataFrame, angle: float, random: np.random.Generator) -> bool | None:
    """Whether the arrows lie along `angle`, so that strike is 90° on; None if they are unsure."""
    if len(arrows) < _LEAST_DATA:
        return None
    along = np.cos(2 * np.radians(arrows["real_azimuth"].to_numpy() - angle))
    votes = _by_unit(along, arrows)
    agreeing = np.mean((_draws(len(votes), random) @ votes) * along.mean() > 0)
    sure = abs(along.mean()) >= _LEAST_CONTRAST and agreeing >= 0.95
    return bool(along.mean() > 0) if sure else None


def _folded(angle: Floats | float, period: float) -> Floats:
    return np.asarray((angle + period / 2) % period - period / 2)

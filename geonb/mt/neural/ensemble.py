"""A survey's calibrated intervals, and the part of them that noise alone explains."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geonb.compute.local import Progress
from geonb.earth.section import Section
from geonb.mt.neural.evaluation import tested_depths
from geonb.mt.neural.grid import layer_at
from geonb.mt.neural.inference import LEVEL, grid_of, intervals, predict
from geonb.mt.neural.starting import NeuralStarts
from geonb.mt.sites import Floats

MOST_RMS = 2.0  # past which a sounding is unlike those on which the intervals were calibrated


@dataclass(frozen=True, eq=False)
class Ensemble:
    intervals: pd.DataFrame  # one row per station and layer; docs/neural.md gives the columns
    realisations: pd.DataFrame  # station, realisation, member, and the RMS to the real data
    misfitted: list[str]  # the stations past MOST_RMS, which have no intervals

    @property
    def median_factor(self) -> float:
        return float((self.intervals["high"] / self.intervals["low"]).median())

    @property
    def share_inside(self) -> float:
        """Of the intervals, those that hold the model; NaN without any."""
        table = self.intervals
        return float(table["model"].between(table["low"], table["high"]).mean())


def ensemble_of(
    starts: NeuralStarts,
    model: Section,
    depths: ArrayLike,
    realisations: int,
    seed: int,
    progress: Progress | None = None,
) -> Ensemble:
    """Intervals in the middle of the layers between `depths`, in m, beside `model`'s values."""
    bases, names = np.asarray(depths, float), np.array(model.stations, dtype=object)
    tops = np.append(0.0, bases[:-1])
    middles = (tops + bases) / 2
    trusted = starts.accepted & (starts.prediction.rms <= MOST_RMS)
    read = starts.curves.where(starts.curves.within(grid_of(starts.model.card)))
    shallow, deep = (end[:, None] for end in tested_depths(read))
    station, layer = np.nonzero(trusted[:, None] & (shallow <= middles) & (middles <= deep))
    low, median, high = 10 ** intervals(starts.model, starts.curves, middles)[:, station, layer]
    table = pd.DataFrame(
        {"station": names[station], "top": tops[layer], "base": bases[layer]}
        | {"depth": middles[layer], "low": low, "median": median, "high": high}
        | {"model": model.resistivity[layer_at(model.tops[1:], middles)[layer], station]}
    )
    drawn, rms = _realisations(starts, middles, realisations, seed, progress)
    if realisations:
        tails = (1 - LEVEL) / 2, (1 + LEVEL) / 2
        table["noise_low"], table["noise_high"] = 10 ** np.quantile(
            drawn[:, station, layer], tails, axis=0
        )
    accepted, number = np.nonzero(np.repeat(starts.accepted[:, None], realisations, axis=1))
    misfits = {"station": names[accepted], "realisation": number + 1}
    misfits |= {
        "member": number % starts.model.card.shape.members + 1,
        "rms": rms[number, accepted],
    }
    return Ensemble(table, pd.DataFrame(misfits), list(names[starts.accepted & ~trusted]))


def _realisations(
    starts: NeuralStarts, depth: Floats, count: int, seed: int, progress: Progress | None
) -> tuple[Floats, Floats]:
    """The members in turn on data redrawn within their errors: log10 ρ at `depth`, and RMS."""
    curves, rng = starts.curves, np.random.default_rng(seed)
    values, rms = np.empty((count, curves.count, depth.size)), np.empty((count, curves.count))
    for number in range(count):
        noise = np.minimum(curves.error, 1.0) * rng.standard_normal(curves.data.shape)
        shown = replace(curves, data=curves.data + noise)
        found = predict(starts.model, curves, shown, number % starts.model.card.shape.members)
        values[number], rms[number] = found.at(depth), found.rms
        if progress:
            progress(number + 1, count)
    return values, rms

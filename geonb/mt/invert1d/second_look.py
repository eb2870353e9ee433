"""Doubts about a result that another quick inversion can settle."""

from collections.abc import Sequence

import numpy as np

from geonb.mt.invert1d.grid import layer_depths
from geonb.mt.invert1d.soundings import Sounding
from geonb.mt.invert1d.station import invert_station
from geonb.mt.invert1d.survey import Inversion1D, invert_soundings
from geonb.mt.sites import Floats

SLACK = 1.1  # of the target RMS
_WEAK_SMOOTHING = 10.0  # a model held more firmly than this is not chasing noise
_MUCH_ROUGHER = 3.0


def held_back(soundings: Sequence[Sounding], result: Inversion1D, max_iterations: int) -> list[str]:
    """The stations that miss their target, and reach it unbounded on layers of their own."""
    table = result.stations
    missed = set(table["station"][table["rms"].notna() & ~table["fitted"]])
    target = float(table["target_rms"].iloc[0])

    def fits_alone(sounding: Sounding) -> bool:
        depths = layer_depths([sounding])
        again = invert_station(
            sounding, depths=depths, target_rms=target, max_iterations=max_iterations,
            smoothing=None, start_resistivity=None,
        )  # fmt: skip
        return not isinstance(again, str) and again.solution.fitted

    return [each.station for each in soundings if each.station in missed and fits_alone(each)]


def strained(
    soundings: Sequence[Sounding],
    result: Inversion1D,
    bounds: tuple[float | None, float | None] | None = None,
) -> list[str]:
    """The stations that owe most of their structure to the last tenth of the misfit.

    Close to the least misfit that any model reaches, roughness rises without bound and follows
    the noise (Constable, Parker and Constable 1987).
    """
    table, model = result.stations, result.model
    weak = set(table["station"][table["fitted"] & (table["smoothing"] < _WEAK_SMOOTHING)])
    if not (chosen := [each for each in soundings if each.station in weak]):
        return []
    target = SLACK * float(table["target_rms"].iloc[0])
    relaxed = invert_soundings(chosen, model.tops[1:], target_rms=target, bounds=bounds).model
    columns = [model.stations.index(name) for name in relaxed.stations]
    # Adding one keeps the ratio of two nearly flat models from counting.
    ratio = roughness(model.resistivity[:, columns]) / (1 + roughness(relaxed.resistivity))
    return [name for name, r in zip(relaxed.stations, ratio, strict=True) if r > _MUCH_ROUGHER]


def roughness(resistivity: Floats) -> Floats:
    """Of each column of layers: the sum of the squared steps in ln ρ."""
    return np.asarray((np.diff(np.log(resistivity), axis=0) ** 2).sum(axis=0))

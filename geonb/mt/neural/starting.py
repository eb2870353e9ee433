"""A network's pass over a survey, as starting models for the solver."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from geonb.mt.invert1d.soundings import Sounding
from geonb.mt.neural.curves import Curves
from geonb.mt.neural.inference import Prediction, grid_of, predict
from geonb.mt.neural.validity import best_network, judge
from geonb.mt.sites import Floats
from geonb.neural.cards import Model
from geonb.neural.zoo import model_named


@dataclass(frozen=True, eq=False)
class NeuralStarts:
    """Arrays have one row per sounding. Those of `prediction` mean nothing unless `accepted`."""

    model: Model
    resistivity: Floats  # (soundings, layers), Ω·m; NaN unless accepted
    accepted: NDArray[np.bool_]
    refused: dict[str, str]  # by station, why it is outside the network's range
    cautions: dict[str, str]  # by station, where it is partly so
    curves: Curves
    prediction: Prediction

    @property
    def rms(self) -> float:
        """The network's own misfit, over the data of the stations that it accepts."""
        counts = self.curves.total()[self.accepted]
        squares = self.prediction.rms[self.accepted] ** 2
        return float(np.sqrt(counts @ squares / counts.sum())) if counts.size else np.nan


def neural_starts(
    soundings: Sequence[Sounding], depths: ArrayLike, network: str | None = None
) -> NeuralStarts:
    """Each station's model between interfaces at `depths` in m.

    `network` is a name in the zoo. If it is None, the data's band chooses one.
    """
    model, curves = model_named(network or best_network(soundings)), Curves.of(soundings)
    grid_of(model.card)
    refused, cautions = judge(soundings, curves, model.card)
    accepted = np.array([each.invertible and each.station not in refused for each in soundings])
    prediction = predict(model, curves)
    resistivity = np.where(accepted[:, None], prediction.on(np.asarray(depths, float)), np.nan)
    return NeuralStarts(model, resistivity, accepted, refused, cautions, curves, prediction)

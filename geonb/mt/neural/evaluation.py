"""How a network does on earths that it has not seen, and the calibration of its intervals."""

from dataclasses import dataclass

import numpy as np

from geonb.mt.neural.curves import Curves
from geonb.mt.neural.grid import SKIN_DEPTH
from geonb.mt.neural.inference import LEVEL, intervals, predict
from geonb.mt.neural.priors import PRIORS
from geonb.mt.neural.recording import recorded
from geonb.mt.sites import Floats
from geonb.neural.cards import Model

TEST_NOISE = 0.05
_DEPTHS = 24
_SHALLOWEST = 0.2  # of the least skin depth


@dataclass(frozen=True, eq=False)
class Trial:
    """Soundings, and the truth at depths spread evenly in logarithm over what each can see."""

    curves: Curves
    depth: Floats  # (soundings, k), m
    truth: Floats  # log10 Ω·m


def trial(
    rng: np.random.Generator, count: int, prior: str, band: tuple[float, float], noise: float | None
) -> Trial:
    earths = PRIORS[prior].draw(rng, count, band)
    curves = recorded(rng, count, band, earths.log_response, noise)
    depth = np.geomspace(*tested_depths(curves), _DEPTHS, axis=1)
    return Trial(curves, depth, earths.at(depth))


def tested_depths(curves: Curves) -> tuple[Floats, Floats]:
    """For each sounding, a fifth of its least apparent skin depth, and its greatest, in m."""
    shallow, deep = curves.extremes(SKIN_DEPTH * np.exp(curves.data[0]) * np.sqrt(curves.period))
    return _SHALLOWEST * shallow, deep


def calibrated(model: Model, unseen: Trial) -> Model:
    """The model with the widening that gives its intervals their level on `unseen`.

    This is conformalised quantile regression (Romano, Patterson and Candès 2019), with the
    score scaled by the interval's own half-width.
    """
    plain = model.amended(constants={"widening": 1.0})
    low, median, high = intervals(plain, unseen.curves, unseen.depth)
    end = np.where(unseen.truth < median, low, high)
    scores = np.abs(unseen.truth - median) / np.maximum(np.abs(end - median), 1e-6)
    return model.amended(constants={"widening": round(float(np.quantile(scores, LEVEL)), 4)})


def measures(model: Model, unseen: Trial) -> dict[str, float]:
    """Misfit by the forward solver, error in decades of resistivity, and the intervals' worth."""
    prediction = predict(model, unseen.curves)
    low, _, high = intervals(model, unseen.curves, unseen.depth)
    values = {
        "soundings": unseen.curves.count,
        "median_rms": np.median(prediction.rms),
        "rms_90th_percentile": np.quantile(prediction.rms, 0.9),
        "mean_error_decades": np.abs(prediction.at(unseen.depth) - unseen.truth).mean(),
        "coverage": np.mean((low <= unseen.truth) & (unseen.truth <= high)),
        "median_width_decades": np.median(high - low),
    }
    return {name: round(float(value), 3) for name, value in values.items()}

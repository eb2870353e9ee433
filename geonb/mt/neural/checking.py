"""A network's models as a section, with the misfit of exactly what is drawn and saved."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from geonb.inversion.appraisal import depth_of_investigation
from geonb.inversion.problem import Iteration, Solution
from geonb.mt.invert1d.soundings import Sounding, as_data
from geonb.mt.invert1d.station import StationModel
from geonb.mt.invert1d.survey import Inversion1D, Outcome, gather_models
from geonb.mt.layered import LayeredResponse
from geonb.mt.neural.starting import NeuralStarts
from geonb.mt.sites import Floats

# Of depth. Coarser layers would move a conductor's top, and add a misfit that is not the network's.
_PER_DECADE = 25


def estimate_checking(soundings: Sequence[Sounding]) -> float:
    """Rough seconds that `checked_models` takes on one core."""
    return sum(5e-4 + 1.5e-5 * each.periods_used for each in soundings)


def checked_models(
    soundings: Sequence[Sounding], starts: NeuralStarts, depths: ArrayLike, target_rms: float
) -> Inversion1D:
    """The network's models on thin layers that span `depths`, in m."""
    top, bottom = np.asarray(depths, float)[[0, -1]]
    fine = np.geomspace(top, bottom, round(_PER_DECADE * np.log10(bottom / top)) + 2)
    outcomes: list[Outcome] = [
        _checked(each, rho, fine, target_rms)
        if accepted
        else each.problem or f"the network refuses it, as {starts.refused[each.station]}"
        for each, rho, accepted in zip(
            soundings, starts.prediction.on(fine), starts.accepted, strict=True
        )
    ]
    found = gather_models(soundings, outcomes, fine, target_rms)
    table = found.stations
    verdicts = np.where(table["fitted"], "fits as it is", "misses the target, and is unrefined")
    table["reason"] = table["reason"].where(table["rms"].isna(), "the network's model " + verdicts)
    title = "Network's 1D models" if len(soundings) > 1 else "Network's 1D model"
    return replace(found, model=replace(found.model, title=title))


def _checked(sounding: Sounding, rho: Floats, depths: Floats, target_rms: float) -> StationModel:
    used, tops = sounding.used, np.append(0.0, depths)
    response = LayeredResponse(sounding.period, rho, np.diff(tops))
    predicted = as_data(sounding.period, response.impedance)
    rms = float(np.sqrt((((sounding.observed - predicted) / sounding.error)[:, used] ** 2).mean()))
    by_log, errors = response.jacobian()[used], sounding.error[:, used, None]
    weighted = np.array([2 / np.log(10) * by_log.real, np.degrees(by_log.imag)]) / errors
    reach = depth_of_investigation(np.concatenate(weighted) / max(rms, 1.0), tops)
    model = np.log(rho)
    history = (Iteration(0, rms, float(np.sum(np.diff(model) ** 2)), np.nan),)
    solution = Solution(
        model, predicted[:, used].ravel(), rms, np.nan, rms <= target_rms, "settled", history
    )
    return StationModel(solution, predicted, reach, np.full(rho.size, np.nan))

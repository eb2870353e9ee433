"""The training set: responses that are computed once and kept, and the windows drawn from them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonb.earth.mesh import usual_spacing
from geonb.errors import GeonbError
from geonb.files.atomic import replacing
from geonb.mt.layered import layered_impedance
from geonb.mt.neural2d.curves import Curves
from geonb.mt.neural2d.earths import MODES, PERIODS, PLACES, Earth, random_earth
from geonb.mt.neural2d.surveys import random_survey
from geonb.mt.neural2d.windows import windows
from geonb.mt.sites import MU_0

TRAINING, _SURVEYS, UNSEEN = 0, 2, 3  # streams of random numbers; torch's loop has 1
_PER_FILE, _CHECKED = 50, 4
_SURVEYS_PER_EARTH, _STATIONS_PER_SURVEY = 10, 16
_PRIOR_VERSION = 1  # of random_earth, so that the responses of another are never reused


@dataclass(frozen=True, eq=False)
class Samples:
    """A row for each station. The first four are as in `Windows`, with the `truth` beside them."""

    inputs: NDArray[Any]
    baseline: NDArray[Any]
    truth: NDArray[Any]
    sensed: NDArray[Any]
    wavenumber: NDArray[Any]  # at a few periods: the station spacing over the skin depth in 1 Ω·m
    response: NDArray[Any]  # there, ln(Z / √(iωμ)) of the true column taken as layers


def earth_of(seed: int, stream: int, index: int) -> Earth:
    return random_earth(np.random.default_rng([seed, stream, index]))


def draw_samples(
    earths: int, seed: int, folder: Path | None, progress: Callable[[int, int], None]
) -> Samples:
    """Several surveys of each earth. Responses are kept in `folder`, and reused from there."""
    most, filled = earths * _SURVEYS_PER_EARTH * _STATIONS_PER_SURVEY, 0
    arrays: dict[str, NDArray[Any]] = {}
    for first in range(0, earths, _PER_FILE):
        indices = range(first, min(first + _PER_FILE, earths))
        some = [earth_of(seed, TRAINING, index) for index in indices]
        name = f"responses-{_PRIOR_VERSION}-{seed}-{first}-{len(some)}.npy"
        responses = _responses(some, folder and folder / name)
        for index, earth, response in zip(indices, some, responses, strict=True):
            rng = np.random.default_rng([seed, _SURVEYS, index])
            for _ in range(_SURVEYS_PER_EARTH):
                drawn = _stations(earth, random_survey(earth, response.astype(complex), rng), rng)
                rows = slice(filled, filled := filled + len(drawn.inputs))
                for key, values in vars(drawn).items():
                    if key not in arrays:
                        arrays[key] = np.empty((most, values.shape[1]), values.dtype)
                    arrays[key][rows] = values
        progress(indices.stop, earths)
    return Samples(**{key: values[:filled] for key, values in arrays.items()})


def _stations(earth: Earth, curves: Curves, rng: np.random.Generator) -> Samples:
    seen, chosen = windows(curves), rng.permutation(curves.position.size)[:_STATIONS_PER_SURVEY]
    position, (shortest, longest) = curves.position[chosen], curves.period[[0, -1]]
    shares = np.clip((np.arange(_CHECKED) + rng.uniform(-0.5, 0.5)) / (_CHECKED - 1), 0, 1)
    period = shortest * (longest / shortest) ** shares
    z = layered_impedance(period, 10 ** earth.columns(position), np.diff(earth.mesh.depths[:-1]))
    wavenumber = np.sqrt(np.pi * MU_0 / period)
    return Samples(
        seen.inputs[chosen].astype("f2"),
        seen.baseline[chosen].astype("f4"),
        earth.columns(position, seen.depth).astype("f2"),
        seen.sensed[chosen].astype("f2"),
        np.tile(wavenumber * usual_spacing(curves.position), (chosen.size, 1)).astype("f4"),
        np.log(z / ((1 + 1j) * wavenumber)).astype("c8"),
    )


def _responses(earths: list[Earth], path: Path | None) -> NDArray[np.complex64]:
    if path and path.exists():
        try:
            stored = np.load(path, allow_pickle=False)
            return np.asarray(stored.reshape(len(earths), len(MODES), PERIODS, PLACES.size))
        except (ValueError, EOFError) as error:
            raise GeonbError(f"{path} is damaged", "Delete it, to compute it again") from error
    responses = np.array([earth.response() for earth in earths], dtype=np.complex64)
    if path:
        with replacing(path) as scratch:
            np.save(scratch, responses)
    return responses

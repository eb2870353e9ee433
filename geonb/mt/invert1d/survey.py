"""Every station of a survey inverted, and the results gathered into a section and tables."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geonb.compute.local import Progress, map_tasks
from geonb.earth.blocks import paint
from geonb.earth.line import locate_line
from geonb.earth.section import Section
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.mt.invert1d.diagnosis import diagnose
from geonb.mt.invert1d.grid import nothing_inverted
from geonb.mt.invert1d.soundings import PHASE, RHO, Sounding
from geonb.mt.invert1d.station import StationModel, invert_station
from geonb.mt.sites import Floats

Outcome = StationModel | str


@dataclass(frozen=True, eq=False, repr=False)
class Inversion1D:
    """The stitched model, and how well it fits. docs/mt-inversion.md describes the columns."""

    model: Section
    fit: pd.DataFrame  # one row per datum
    stations: pd.DataFrame  # one row per station, inverted or not, in the survey's order
    history: pd.DataFrame  # one row per station and iteration
    chi2: float  # mean squared weighted residual of the used rows of `fit`

    @property
    def rms(self) -> float:
        return float(np.sqrt(self.chi2))

    def __repr__(self) -> str:
        fitted = f"{self.stations['fitted'].sum()} of {len(self.stations)} stations fitted"
        return f"<Inversion1D: {fitted}, RMS {self.rms:.2f}>"


def estimate_seconds(soundings: Sequence[Sounding], depths: ArrayLike) -> float:
    """Rough time that `invert_soundings` takes on one core, from the size of the problem."""
    layers = np.size(depths) + 1
    sizes = [each.periods_used for each in soundings if each.invertible and not each.wire]
    wired = sum(each.periods_used for each in soundings if each.wire)
    # Some twelve iterations, each with a recursion, a Jacobian and a decomposition.
    plane = 12 * sum(4e-4 + layers * (1e-5 + 1.5e-7 * size + 2e-7 * layers) for size in sizes)
    return plane + 7e-4 * layers * wired


def invert_soundings(
    soundings: Sequence[Sounding],
    depths: ArrayLike,
    *,
    target_rms: float = 1.0,
    max_iterations: int = 30,
    smoothing: float | None = None,
    start_resistivity: float | None = None,
    start_model: list[Json] | None = None,
    starts: Floats | None = None,
    bounds: tuple[float | None, float | None] | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
) -> Inversion1D:
    """The smoothest layered earth that fits each sounding, with interfaces at `depths` in m.

    `smoothing` fixes the weight of roughness instead of searching for it. The start is a
    half-space of `start_resistivity` in Ω·m, or of the station's median apparent resistivity,
    wherever the blocks of `start_model` give none, or `starts`, (soundings, layers), is NaN.
    `bounds` are in Ω·m, None being an open end.
    `progress(done, total)` counts stations. Raises GeonbError if no station gets a model.
    """
    interfaces = np.asarray(depths, dtype=float)
    settings: dict[str, Any] = {
        "target_rms": target_rms,
        "max_iterations": max_iterations,
        "smoothing": smoothing,
        "start_resistivity": start_resistivity,
    }
    _check(interfaces, settings)
    task = partial(_invert, depths=interfaces, bounds=bounds, **settings)
    first = _starts(soundings, interfaces, start_model) if starts is None else list(starts)
    stations = list(zip(soundings, first, strict=True))
    outcomes = map_tasks(task, stations, executor=executor, progress=progress)
    return gather_models(soundings, outcomes, interfaces, target_rms)


def gather_models(
    soundings: Sequence[Sounding], outcomes: list[Outcome], interfaces: Floats, target_rms: float
) -> Inversion1D:
    """Each sounding's model, or its reason for having none, as a section and tables."""
    pairs = list(zip(soundings, outcomes, strict=True))
    reasons = [(sounding.station, why) for sounding, why in pairs if isinstance(why, str)]
    if len(reasons) == len(pairs):
        raise nothing_inverted(reasons)

    blocks = [_fit_columns(*pair) for pair in pairs]
    fit = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    used = fit["used"]
    chi2 = float(np.mean(((fit["observed"] - fit["predicted"])[used] / fit["error"][used]) ** 2))
    rows = [_station_row(*pair, target_rms, interfaces[-1]) for pair in pairs]
    model = _stitch(soundings, outcomes, rows, interfaces, float(np.sqrt(chi2)))
    for row, distance in zip(rows, model.line.distance, strict=True):
        row["distance"] = distance if model.line.located else np.nan
    return Inversion1D(model, pd.DataFrame(fit), pd.DataFrame(rows), _history(pairs), chi2)


def _invert(station: tuple[Sounding, Floats | None], **settings: Any) -> Outcome:
    return invert_station(station[0], start=station[1], **settings)


def _starts(
    soundings: Sequence[Sounding], depths: Floats, blocks: list[Json] | None
) -> list[Floats | None]:
    """What the blocks give for the middle of each layer, below each station."""
    if not blocks:
        return [None] * len(soundings)
    line = locate_line([s.latitude for s in soundings], [s.longitude for s in soundings])
    middles = np.append(depths - np.diff(depths, prepend=0.0) / 2, 1.01 * depths[-1])
    return [paint(blocks, [distance], middles)[:, 0] for distance in line.distance]


def _check(depths: Floats, settings: dict[str, Any]) -> None:
    rising = depths.ndim == 1 and depths.size and (np.diff(depths, prepend=0.0) > 0).all()
    if not (rising and np.isfinite(depths).all()):
        raise GeonbError(
            "The depths of the interfaces must be positive and rising", "Use layer_depths"
        )
    for name, value in settings.items():
        if value is not None and not 0 < value < np.inf:
            raise GeonbError(f"{name} cannot be {value}", "Give a positive number")


def _fit_columns(sounding: Sounding, outcome: Outcome) -> dict[str, Any]:
    count, inverted = sounding.period.size, isinstance(outcome, StationModel)
    predicted = (
        outcome.predicted if isinstance(outcome, StationModel) else np.full((2, count), np.nan)
    )
    return {
        "station": np.full(2 * count, sounding.station, dtype=object),
        "period": np.tile(sounding.period, 2),
        "component": np.full(2 * count, sounding.component, dtype=object),
        "quantity": np.repeat(np.array([RHO, PHASE], dtype=object), count),
        "observed": sounding.observed.ravel(),
        "predicted": predicted.ravel(),
        "error": sounding.error.ravel(),
        "used": np.tile(sounding.used & inverted, 2),
    }


def _station_row(
    sounding: Sounding, outcome: Outcome, target_rms: float, deepest: float
) -> dict[str, Any]:
    row = {
        "station": sounding.station,
        "component": sounding.component,
        "periods_used": 0,
        "share_kept": 0.0,
        "rms": np.nan,
        "target_rms": float(target_rms),
        "iterations": 0,
        "smoothing": np.nan,
        "depth_of_investigation": np.nan,
        "fitted": False,
        "reason": "",
        "notes": "; ".join(sounding.notes),
    }
    if isinstance(outcome, str):
        return row | {"reason": f"not inverted: {outcome}"}
    if outcome.depth_of_investigation >= deepest:
        row["notes"] = "; ".join([*sounding.notes, "the data see below the deepest interface"])
    return row | {
        "periods_used": sounding.periods_used,
        "share_kept": sounding.periods_used / sounding.periods_available,
        "rms": outcome.solution.rms,
        "iterations": outcome.solution.iterations,
        "smoothing": outcome.solution.weight,
        "depth_of_investigation": outcome.depth_of_investigation,
        "fitted": outcome.solution.fitted,
        "reason": diagnose(sounding, outcome, target_rms),
    }


def _history(pairs: list[tuple[Sounding, Outcome]]) -> pd.DataFrame:
    rows = [
        (sounding.station, step.number, step.rms, step.roughness, step.weight)
        for sounding, outcome in pairs
        if isinstance(outcome, StationModel)
        for step in outcome.solution.history
    ]
    return pd.DataFrame(rows, columns=["station", "iteration", "rms", "roughness", "smoothing"])


def _stitch(
    soundings: Sequence[Sounding],
    outcomes: list[Outcome],
    rows: list[dict[str, Any]],
    depths: Floats,
    rms: float,
) -> Section:
    resistivity, resolution = np.full((2, depths.size + 1, len(soundings)), np.nan)
    for column, outcome in enumerate(outcomes):
        if isinstance(outcome, StationModel):
            resistivity[:, column] = np.exp(outcome.solution.model)
            resolution[:, column] = outcome.resolution
    latitude = np.array([sounding.latitude for sounding in soundings], dtype=float)
    longitude = np.array([sounding.longitude for sounding in soundings], dtype=float)
    return Section(
        title="Stitched 1D models" if len(soundings) > 1 else "1D model",
        stations=tuple(sounding.station for sounding in soundings),
        latitude=latitude,
        longitude=longitude,
        line=locate_line(latitude, longitude),
        tops=np.concatenate([[0.0], depths]),
        resistivity=resistivity,
        resolution=resolution,
        depth_of_investigation=np.array([row["depth_of_investigation"] for row in rows]),
        fitted=np.array([row["fitted"] for row in rows]),
        rms=rms,
    )

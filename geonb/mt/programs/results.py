"""What a run of another program holds, in the same terms for every program."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geonb.earth.findings import Finding
from geonb.errors import GeonbError
from geonb.mt.invert2d.survey import STATION_SLACK, rms_of

FIT_COLUMNS = [
    "station", "period", "component", "quantity", "observed", "predicted", "error", "used",
]  # fmt: skip
Files = Mapping[str, Sequence[Path]]  # the files of one folder, by kind, in natural order


@dataclass(frozen=True, eq=False, repr=False)
class ProgramResults:
    """The model and the fit of one iteration. What the files do not hold is None, NaN or empty.

    `fit` has a row per datum: station, period (s), component, quantity, observed, predicted,
    error and used. Impedances are in Ω, with the time factor exp(+iωt).
    """

    program: str
    model: Any  # a GridSection, a Volume or a PolygonSection
    fit: pd.DataFrame
    stations: pd.DataFrame  # code, station, position, x and y in the model, rms and fitted
    files: tuple[Path, ...]  # those that were read
    iteration: int | None = None
    stated_rms: float = np.nan
    target_rms: float = 1.0
    history: pd.DataFrame = field(default_factory=pd.DataFrame)  # iteration and rms, from a log
    findings: tuple[Finding, ...] = ()

    @property
    def rms(self) -> float:
        """Recomputed from the data, their errors and the response."""
        return rms_of(self.fit)

    def __repr__(self) -> str:
        fit = f", RMS {self.rms:.3f}" if np.isfinite(self.rms) else ""
        return f"<{self.program} results: {len(self.stations)} stations, {len(self.fit)} data{fit}>"


def fit_table(**columns: Any) -> pd.DataFrame:
    """The rows in order of period. A datum without a positive error only asks for a response."""
    table = pd.DataFrame(columns).reindex(columns=FIT_COLUMNS)
    measured = table["error"] > 0
    table[["observed", "error"]] = table[["observed", "error"]].where(measured)
    return table.assign(used=measured).sort_values("period", kind="stable", ignore_index=True)


def history_table(rows: Sequence[tuple[int, float]]) -> pd.DataFrame:
    """A run that was started again writes on in its log, and the last of it counts."""
    return pd.DataFrame(sorted(dict(rows).items()), columns=["iteration", "rms"])


def with_misfit(stations: pd.DataFrame, fit: pd.DataFrame, target_rms: float) -> pd.DataFrame:
    misfits = {name: rms_of(rows) for name, rows in fit.groupby("station")}
    rms = stations["station"].map(misfits).astype(float)
    return stations.assign(rms=rms, target_rms=target_rms, fitted=rms <= STATION_SLACK * target_rms)


def station_fields(stations: pd.DataFrame) -> dict[str, Any]:
    """What every kind of model keeps of its stations."""
    arrays = {name: stations[name].to_numpy() for name in ("latitude", "longitude", "fitted")}
    return {"stations": tuple(stations["station"]), **arrays}


def iteration_of(path: Path) -> int | None:
    """The number that ends the file's stem, which is how all three programs count."""
    found = re.search(r"(\d+)$", path.stem)
    return int(found[1]) if found else None


def latest(paths: Sequence[Path], what: str) -> Path:
    """The last of one series of numbered files, or else the only file."""
    numbered = [path for path in paths if iteration_of(path) is not None] or paths
    series = {path.stem.rstrip("0123456789") + path.suffix: path for path in numbered}
    if len(series) > 1:
        names = ", ".join(path.name for path in series.values())
        raise GeonbError(
            f"{paths[0].parent} holds {what} of several runs: {names}",
            "Name the file that you mean, or give each run its own folder",
        )
    return max(numbered, key=lambda path: iteration_of(path) or 0)


def caution(code: str, path: Path, message: str, remedy: str) -> Finding:
    return Finding("warning", code, path.name, message, remedy)

"""Where the next hole would cut a model's uncertainty most.

The gain of a place is the share of the variance of the bases' elevations, summed over the whole
model, that a log there would explain (Cohn, Ghahramani and Jordan 1996, Journal of Artificial
Intelligence Research 4, 129-145). The covariances are those of the model's realisations.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from geonb.boreholes.probing import checked_places
from geonb.boreholes.solution import Frame
from geonb.boreholes.strata import THINNEST, column_areas, within
from geonb.compute.local import one_blas_thread
from geonb.earth import model_files
from geonb.earth.grids import coordinate_system
from geonb.earth.line import Floats
from geonb.errors import GeonbError
from geonb.files.tables import write_csv

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from geonb.boreholes.model import GeologicalModel

SUGGESTIONS, REALISATIONS, MOST_CANDIDATES = 5, 400, 2_000
_NODES = 900
_BLUR = 0.05  # of a base's usual deviation; a hole is not trusted to tell finer differences


@dataclass(frozen=True, eq=False, repr=False)
class HoleRanking:
    """Gains are shares of the model's variance, from 0 to 1. Places are in m on its grid."""

    x: Floats  # (nx,) the middles of the map's cells
    y: Floats
    gain: Floats  # (ny, nx), of one hole there; NaN outside the site's boundary
    ranking: pd.DataFrame  # rank, hole, x, y, depth, nearest_hole, spacing, gain, total, alone
    deviation: float  # m, the root of the bases' mean variance
    subject: str  # which bases count
    extent: tuple[float, ...]  # west, east, south, north
    collars: Floats  # (holes, 2)
    boundary: Floats | None
    crs: str | None

    file_names: ClassVar[tuple[str, ...]] = ("gain.csv",)

    def to_frame(self) -> pd.DataFrame:
        """A row for each cell of the map: x, y and gain."""
        x, y = (axis.ravel() for axis in np.meshgrid(self.x, self.y))
        return pd.DataFrame({"x": x, "y": y, "gain": self.gain.ravel()}).dropna()

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the map of gains, with the holes and the numbered suggestions."""
        from geonb.boreholes.plots.siting import plot_gain

        return plot_gain(self, ax)

    def save(self, path: Path | str) -> None:
        """Write the map as a table (.csv), a Surfer grid (.grd), GeoTIFF (.tif) or a picture."""
        from geonb.boreholes.plots.siting import gain_figure

        path, about = Path(path), {"values": "share of the variance", "crs": self.crs or "none"}
        match model_files.format_of(path, ".csv", ".grd", ".tif"):
            case ".csv":
                write_csv(self.to_frame().assign(crs=self.crs or ""), path)
            case ".grd":
                model_files.write_surfer(path, self.x, self.y, self.gain, about)
            case ".tif":
                system = coordinate_system(self.crs) if self.crs else None
                bands = {"gain": self.gain}
                model_files.write_bands(path, self.x, self.y, bands, "1", system, about)
            case _:
                model_files.write_picture(path, gain_figure, self)

    def replay_numbers(self) -> dict[str, Any]:
        return {"map": self.gain, "deviation": self.deviation}

    def __repr__(self) -> str:
        best = self.ranking.iloc[0]
        return f"<Next hole: best at ({best.x:.10g}, {best.y:.10g}), a gain of {best.gain:.1%}>"


def rank_holes(
    model: "GeologicalModel",
    suggestions: int = SUGGESTIONS,
    *,
    unit: str | None = None,
    candidates: ArrayLike | None = None,
    realisations: int = REALISATIONS,
) -> HoleRanking:
    """The gain of a vertical hole at each place, and the best places in turn.

    Each suggestion takes those before it as drilled, which keeps them apart. With `unit`, only
    its top and base count. `candidates` (n, 2) are the places to choose from; by default, the
    map's cells inside the site's boundary.
    """
    frame, boundary = _coarse(model.frame), model.boreholes.boundary
    areas = column_areas(frame, boundary)
    inside = within(boundary, frame.plan) & (areas > 0)
    if not inside.any():
        raise GeonbError("The site's boundary takes in too little of the model", "Narrow extent")
    nodes, offered = frame.plan[inside], _offered(model, candidates)
    places = np.vstack([nodes, offered])
    with one_blas_thread():
        bases = _bases(model, places, realisations)
        counted, subject = _counted(model, unit)
        design = _Design(bases, counted, areas[inside])
        alone = design.gains()
        free = np.arange(len(nodes), len(places)) if len(offered) else np.arange(len(nodes))
        chosen, gains = design.in_turn(free, suggestions)
    gain = np.full(inside.size, np.nan)
    gain[inside] = alone[: len(nodes)]
    table = _table(model, places[chosen], bases[chosen, :, max(counted)])
    table = table.assign(gain=gains, total=np.cumsum(gains), alone=alone[chosen])
    if len(offered):
        table["candidate"] = np.array(chosen) - len(nodes) + 1
    return HoleRanking(
        frame.centres(0), frame.centres(1), gain.reshape(frame.cells[1::-1]), table,
        design.deviation, subject, frame.extent[:4], model.evidence.collars[["x", "y"]].to_numpy(),
        boundary, model.boreholes.crs,
    )  # fmt: skip


class _Design:
    """What the realisations leave open, in the space of their weights, as holes are added."""

    def __init__(self, bases: Floats, counted: list[int], areas: Floats) -> None:
        """`bases` is (places, members, surfaces). The first places stand for the `areas`."""
        self._logs = bases - bases.mean(axis=1, keepdims=True)
        weights = np.sqrt(areas / areas.sum())[:, None, None]
        wanted = (weights * self._logs[: areas.size, :, counted]).swapaxes(0, 1)
        wanted = wanted.reshape(len(wanted), -1)
        self._gram, self._freedom = wanted @ wanted.T, len(wanted) - 1.0
        self._whole = float(np.trace(self._gram))
        self.deviation = float(np.sqrt(self._whole / self._freedom / len(counted)))
        if self.deviation < THINNEST:
            raise GeonbError(
                "The realisations of this model do not differ, so no hole would add to it",
                "Give the model itself, and not one realisation, or choose another unit",
            )
        usual = np.sqrt(np.mean(self._logs[: areas.size] ** 2, axis=(0, 1)))
        self._logs /= np.sqrt(self._freedom) * np.maximum(_BLUR * usual, THINNEST)

    def _seen(self, places: Any) -> tuple[Floats, Floats]:
        """The directions among the members that a log tells apart, and the share of each."""
        directions, size, _ = np.linalg.svd(self._logs[places], full_matrices=False)
        return directions, size**2 / (1 + size**2)

    def gains(self) -> Floats:
        directions, shares = self._seen(slice(None))
        spread = np.tensordot(directions, self._gram, (1, 0))  # one product for all the places
        along = np.einsum("pms,psm->ps", directions, spread)
        # As in an adjusted R², since any log explains a little of a finite sample by chance.
        chance = shares.sum(axis=1) / self._freedom
        explained = np.sum(shares * along, axis=1) - chance * np.trace(self._gram)
        left = self._freedom / (len(self._gram) - 1)
        return np.asarray(np.maximum(explained / (1 - chance), 0) / (left * self._whole))

    def drill(self, place: int) -> None:
        directions, shares = self._seen(place)
        lost = directions * (1 - np.sqrt(1 - shares))

        def shrunk(weights: Floats) -> Floats:
            return np.asarray(weights - lost @ (directions.T @ weights))

        self._gram, self._logs = shrunk(shrunk(self._gram).T), shrunk(self._logs)
        self._freedom -= float(shares.sum())

    def in_turn(self, free: Any, most: int) -> tuple[list[int], list[float]]:
        """It ends early when the realisations are too few to judge another hole."""
        chosen, gains = list[int](), list[float]()
        while len(chosen) < most and free.size:
            gain = self.gains()[free].round(6)  # so that rounding decides no tie
            chosen.append(int(free[gain.argmax()]))
            gains.append(float(gain.max()))
            free = free[free != chosen[-1]]
            self.drill(chosen[-1])
            if self._freedom < len(self._gram) / 2:
                break
        return chosen, gains


def _coarse(frame: Frame) -> Frame:
    """With cells that are about square."""
    width, height = np.ptp(np.reshape(frame.extent[:4], (2, 2)), axis=1)
    nx = int(np.clip(np.sqrt(_NODES * width / height), 3, _NODES // 3))
    return Frame(frame.extent, (nx, _NODES // nx, 1))


def _offered(model: "GeologicalModel", candidates: ArrayLike | None) -> Floats:
    if candidates is None:
        return np.empty((0, 2))
    places = np.asarray(candidates, dtype=float)
    if places.ndim != 2 or places.shape[1] != 2 or not 0 < len(places) <= MOST_CANDIDATES:
        cause = f"The candidates have shape {places.shape}"
        raise GeonbError(cause, f"Give from 1 to {MOST_CANDIDATES:,} pairs of x and y")
    return checked_places(model.frame, places)


def _bases(model: "GeologicalModel", places: Floats, count: int) -> Floats:
    """(places, members, surfaces): elevations, which go no lower than the model's bottom."""
    least, bottom = 10 * model.evidence.surfaces, model.frame.extent[4]
    if count < least:
        raise GeonbError(f"{count} realisations are too few to rank holes", f"Give {least} or more")
    members = model.solution.members(places, np.array([bottom]), count, model.seed, model.picking)
    heights = [np.cumsum(member.thickness[:, :0:-1], axis=1)[:, ::-1] for member in members]
    return np.asarray(bottom + np.stack(heights, axis=1))


def _counted(model: "GeologicalModel", unit: str | None) -> tuple[list[int], str]:
    every = list(range(model.evidence.surfaces))
    if unit is None:
        return every, "the units' bases"
    index = model.unit_index(unit)
    ends = {name: at for name, at in (("top", index - 1), ("base", index)) if at in every}
    return list(ends.values()), f"the {' and '.join(ends)} of {unit}"


def _table(model: "GeologicalModel", places: Floats, lowest: Floats) -> pd.DataFrame:
    """`depth` passes the lowest base that counts in nine realisations of ten."""
    collars, rank = model.evidence.collars, np.arange(1, len(places) + 1)
    table = pd.DataFrame({"rank": rank, "hole": [f"N{n}" for n in rank]})
    table[["x", "y"]] = places.round(2)
    table["depth"] = (model.solution.ground(places) - np.quantile(lowest, 0.1, axis=1)).clip(0)
    if len(collars):
        apart = np.linalg.norm(places[:, None] - collars[["x", "y"]].to_numpy(float), axis=2)
        table["nearest_hole"] = collars["hole"].to_numpy()[apart.argmin(axis=1)]
        table["spacing"] = apart.min(axis=1)
    return table

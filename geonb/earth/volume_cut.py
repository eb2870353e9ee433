"""Vertical sections through a volume."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from geonb.earth.georeference import Georeference
from geonb.earth.grid_section import GridSection, reach_of, station_span
from geonb.earth.line import Floats, Line
from geonb.earth.volume import Place, Volume
from geonb.errors import GeonbError, suggest

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

    from geonb.earth.grid_plot import View

_MOST_COLUMNS = 600
_CORRIDOR = 0.6  # of the usual gap between stations


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Cut(GridSection):
    """A section between chosen ends, which holds only the stations near it, and perhaps none."""

    volume: Volume
    start: complex  # x + i y of distance 0, with y to the right of x
    heading: complex  # of rising distance
    three_d: NDArray[np.bool_]  # (stations,)

    @property
    def span(self) -> tuple[float, float]:
        return float(self.edges[0]), float(self.edges[-1])

    @property
    def fading(self) -> str:  # type: ignore[override]
        return self.volume.fading

    @property
    def caveat(self) -> str:  # type: ignore[override]
        return self.volume.caveat

    @property
    def tie(self) -> Georeference | None:
        if not (tie := self.volume.tie):
            return None
        turn = float(np.degrees(np.angle(self.heading)))
        return replace(tie, at=(tie.at - self.start) / self.heading, azimuth=tie.azimuth + turn)

    def overlay(self, ax: "Axes", view: "View") -> "list[Artist]":
        from geonb.earth.volume_plot import ring_stations

        along = self.station_distance[self.three_d]
        along = along[(along >= view.span[0]) & (along <= view.span[1])]
        return ring_stations(ax, along, view.height(along, 0 * along))


def section_of(model: Volume, start: Place | None, end: Place | None) -> GridSection:
    """See `Volume.section`."""
    if (start is None) != (end is None):
        raise GeonbError("A section needs both its ends, or neither", "Give start and end")
    if start is not None and end is not None:
        return cut(model, _point(model, start), _point(model, end))
    first, heading, length = long_axis(model)
    if model.surface is not None:
        return cut(model, first, first + length * heading)
    local = (_points(model) - first) / heading
    line = _line(model, local, heading, bool(local.imag.std() <= 0.15 * local.real.std()))
    span = station_span(local.real, -np.inf, np.inf)
    return GridSection(
        **_cells(model, first, heading, span), **_stations(model, line, np.arange(local.size)),
        note="A slice of a 3D model",
    )  # fmt: skip


def long_axis(model: Volume, turn: float = 0.0) -> tuple[complex, complex, float]:
    """The start, heading and length of the stations' best line, or of one `turn` degrees off."""
    points = _points(model)
    if np.unique(points).size < 2:
        raise GeonbError("A section needs two stations apart", "Put the data file beside the model")
    middle = points.mean()
    turn += np.degrees(np.angle(np.sum((points - middle) ** 2))) / 2
    # As for any line: from its western end, or its southern if it runs nearly north.
    azimuth = (turn + model.azimuth + 22.5) % 180 - 22.5
    heading = np.exp(1j * np.radians(azimuth - model.azimuth))
    along = ((points - middle) / heading).real
    return complex(middle + along.min() * heading), complex(heading), float(np.ptp(along))


def cut(model: Volume, start: complex, end: complex, needs_cells: bool = True) -> Cut:
    """Between two places x + i y, with y to the right of x."""
    if not (length := abs(end - start)) > 0:
        raise GeonbError("The section's ends are at one place", "Give two places apart")
    heading = (end - start) / length
    local = (_points(model) - start) / heading
    places = np.unique(np.column_stack([local.real, local.imag]), axis=0)
    gaps = np.asarray(KDTree(places).query(places, 2)[0])[:, 1]
    corridor, margin = _CORRIDOR * float(np.quantile(gaps, 0.75, method="higher")), 0.02 * length
    is_near = (np.abs(local.imag) <= corridor) & (
        np.abs(local.real - length / 2) <= length / 2 + margin
    )
    cells, near = _cells(model, start, heading, (-margin, length + margin)), np.flatnonzero(is_near)
    if needs_cells and np.isnan(cells["resistivity"]).all():
        raise GeonbError(
            "The section lies outside the model",
            f"Give stations, or x from {model.x[0]:.0f} to {model.x[-1]:.0f} m and y from "
            f"{model.y[0]:.0f} to {model.y[-1]:.0f} m",
        )
    return Cut(
        **cells, **_stations(model, _line(model, local[near], heading, True), near),
        note=model.caveat or "A slice of a 3D model", volume=model, start=start, heading=heading,
        three_d=np.zeros(near.size, bool) if model.three_d is None else model.three_d[near],
    )  # fmt: skip


def _points(model: Volume) -> NDArray[np.complex128]:
    return np.asarray(model.station_x + 1j * model.right * model.station_y)


def _point(model: Volume, place: Place) -> complex:
    if isinstance(place, str):
        if place not in model.stations:
            raise GeonbError(f"The model has no station {place!r}", suggest(place, model.stations))
        return complex(_points(model)[model.stations.index(place)])
    if np.shape(place) != (2,) or not np.isfinite(place).all():
        raise GeonbError(f"A section cannot end at {place!r}", "Give a station, or (x, y) in m")
    return complex(place[0], model.right * place[1])


def _line(model: Volume, local: NDArray[np.complex128], heading: complex, narrow: bool) -> Line:
    azimuth = round(float(np.degrees(np.angle(heading))) + model.azimuth, 9) % 360
    bearing = None if model.survey_axes and not model.tie else azimuth
    return Line(local.real, local.imag, bearing, True, narrow, np.zeros(local.size, bool))


def _stations(model: Volume, line: Line, which: NDArray[np.intp]) -> dict[str, Any]:
    buried = None if model.station_depth is None else model.station_depth[which]
    return {
        "stations": tuple(model.stations[index] for index in which),
        "latitude": model.latitude[which], "longitude": model.longitude[which], "line": line,
        "station_distance": line.distance, "fitted": model.fitted[which], "station_depth": buried,
    }  # fmt: skip


def _cells(
    model: Volume, start: complex, heading: complex, span: tuple[float, float]
) -> dict[str, Any]:
    finest = min(np.diff(model.x).min(), np.diff(model.y).min())
    edges = np.linspace(*span, min(int(4 * np.ptp(span) / finest) + 2, _MOST_COLUMNS))

    def on_line(distance: Floats) -> tuple[Floats, Floats]:
        points = start + distance * heading
        return points.real, model.right * points.imag

    depths = model.z - model.z[0]
    places = *on_line((edges[:-1] + edges[1:]) / 2), (depths[:-1, None] + depths[1:, None]) / 2
    coverage, reach = model.coverage_at(*places), np.full(edges.size - 1, np.nan)
    if coverage is not None:
        reach = reach_of(depths, coverage)
    if (known := model.reach_at(*places[:2])) is not None:
        reach = np.where(reach > 0, known, np.nan)  # beyond the stations there is no model
    return {
        "title": model.title, "edges": edges, "depths": depths, "coverage": coverage,
        "ground": model.ground_at(*on_line(edges)), "resistivity": model.at(*places),
        "depth_of_investigation": reach, "rms": model.rms, "crs": model.crs, "sensor": model.sensor,
    }  # fmt: skip

"""Static shift: a factor on apparent resistivity that is the same at every period."""

import os
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args

import numpy as np
import pandas as pd

from geonb.display.words import number
from geonb.earth.edits import Edit
from geonb.earth.line import locate_line
from geonb.errors import FormatError, GeonbError, suggest
from geonb.files.documents import Json
from geonb.files.tables import Row, csv_text, parse_table
from geonb.files.text import read_text
from geonb.mt.curves import Curve, curves
from geonb.mt.editing import MODES
from geonb.mt.periods import within
from geonb.mt.shift_trend import BAND, shifts_from_trend
from geonb.mt.sites import MISSING, OFF_DIAGONAL, Complex, Floats, Sites, UnknownStationError

Filter = Literal["auto", "median", "hanning", "none"]
ORIGIN = "qc:static_shift"
WINDOW = 5  # station spacings
NOTABLE = 1.2  # a smaller factor is within the usual error of apparent resistivity
OTHER_PHASE = 10.0  # degrees
_CHANNELS = {"xy": "ex", "yx": "ey"}
_COLUMNS = ["station", "component", "factor", "source", "neighbours", "phase_offset"]
_LEAST_NEIGHBOURS = 2  # of two curves alone, either may be the shifted one
_FARTHEST = 1.5  # windows; no neighbour lies farther off
_FACTOR_RANGE = (1e-6, 1e6)


class _Seen(NamedTuple):
    """A curve against its neighbours."""

    shift: float | None = None  # ln of the factor
    neighbours: int = 0
    phase_offset: float = np.nan  # degrees


def estimate_shifts(
    sites: Sites,
    *,
    method: str = "median",
    window: float = WINDOW,
    given: Any = None,
    compared: Sites | None = None,
) -> pd.DataFrame:
    """A row for each curve, xy or yx in the stored frame, with the `factor` that its ρa carries.

    A curve is compared with each of its neighbours over the shortest decade of periods that they
    share, where deep structure matters least. Its log factor is the running "median" of those
    offsets, or their "hanning" mean, a fixed-width form of the EMAP filter (Torres-Verdín and
    Bostick 1992, Geophysics 57, 603-622). The `window` is that many typical station spacings
    across, along a line or over an area, and at ends and gaps it widens to hold that many
    stations. Stations with no positions stand at their pegs, or in file order. Both filters take
    the shifts within a window to cancel, and cannot tell a shift from shallow structure that is
    narrower than the window. `compared` is the part of the survey that they may rest on.
    "auto" chooses its own window and shape, as `shifts_from_trend` says.

    `given` holds known factors, as for `read_shift_factors`. They are used as they are, and the
    filtered factors of that component are scaled so that the filter agrees with them in the
    median. With `method` "none", they are the only correction.

    `source` is "filter", "given", or "none" for a curve that is left at 1, such as one with
    fewer than two `neighbours`. `phase_offset` is the curve's phase less its neighbours', in
    degrees, which a static shift leaves at zero.
    """
    if method not in get_args(Filter):
        raise GeonbError(
            f"There is no static-shift filter {method!r}", suggest(method, get_args(Filter))
        )
    if not window >= 3:
        raise GeonbError(f"A window of {window} stations is too narrow", "Give 3 or more")
    known = given_factors(sites, given)
    compared = sites if compared is None else compared
    places = dict(zip(sites.names, station_places(sites), strict=True))
    usable, rows = [curve for site in compared for curve in curves(site)], {}
    every = [(curve.station, curve.component) for site in sites for curve in curves(site)]
    trend = _off_trend(usable, places) if method == "auto" else {}
    for component in OFF_DIAGONAL:
        group = [curve for curve in usable if curve.component == component]
        points = np.array([places[curve.station] for curve in group], dtype=complex)
        keys = [(curve.station, component) for curve in group]
        found = dict(zip(keys, _filtered(group, points, method, window), strict=True))
        if method == "auto":
            found = {key: seen._replace(shift=trend.get(key)) for key, seen in found.items()}
        misses = [
            np.log(known[key]) - seen.shift
            for key, seen in found.items()
            if key in known and seen.shift is not None
        ]
        level = float(np.median(misses)) if misses else 0.0
        for key in (key for key in every if key[1] == component):
            shift, *evidence = found.get(key, _Seen())
            if key in known:
                rows[key] = (*key, known[key], "given", *evidence)
            elif shift is None:
                rows[key] = (*key, 1.0, "none", *evidence)
            else:
                rows[key] = (*key, float(np.exp(shift + level)), "filter", *evidence)
    table = pd.DataFrame([rows[key] for key in every], columns=_COLUMNS)
    return table.astype({"factor": float, "neighbours": int, "phase_offset": float})


def phase_offsets(group: list[Curve], places: Complex) -> Floats:
    """Each curve's phase less that of its neighbours of the same component, in degrees."""
    offsets, kinds = np.empty(len(group)), np.array([curve.component for curve in group])
    for kind in set(kinds):
        own = np.flatnonzero(kinds == kind)
        seen = _filtered([group[index] for index in own], places[own], "median", WINDOW)
        offsets[own] = [each.phase_offset for each in seen]
    return offsets


def may_be_geology(shifts: pd.DataFrame) -> "pd.Series[bool]":
    """Which factors are notable, on a curve whose phase is unlike its neighbours' too."""
    notable = ~shifts["factor"].between(1 / NOTABLE, NOTABLE)
    return notable & (shifts["phase_offset"].abs() > OTHER_PHASE)


def shift_edits(shifts: pd.DataFrame) -> tuple[Edit, ...]:
    """Rows that take the shifts out, by scaling each electric channel and so a row of Z."""
    how = {"filter": ", against its neighbours", "given": ", as given"}
    edits = []
    for row in shifts.to_dict("records"):
        if abs((factor := float(row["factor"])) - 1) > 1e-6:
            reason = f"Static shift of {number(factor)} on ρ{row['component']}"
            reason += how.get(row.get("source", ""), "")
            channel = _CHANNELS[row["component"]]
            edits.append(
                Edit("scale", row["station"], channel, None, None, factor**-0.5, reason, ORIGIN)
            )
    return tuple(edits)


def station_places(sites: Sites) -> Complex:
    """Distance + i offset: in m, or failing positions in pegs or file order. NaN if unplaced."""
    line = locate_line([site.latitude for site in sites], [site.longitude for site in sites])
    if not line.located and all(site.pegged for site in sites):
        pegs = pd.to_numeric(pd.Series([s.stated_name or s.name for s in sites]), errors="coerce")
        if pegs.notna().all():
            # Each file of many pegs is a line, and its numbers mean nothing in another.
            lines, files = pd.factorize(pd.Series([site.file for site in sites]))
            apart = 1e9j * lines * (len(files) < len(sites) / 2)
            return np.asarray(pegs.to_numpy(dtype=complex) + apart)
    return np.asarray(line.distance + 1j * line.offset)


def _off_trend(usable: list[Curve], places: dict[str, complex]) -> dict[tuple[str, str], float]:
    placed = [curve for curve in usable if np.isfinite(places[curve.station])]
    if len({curve.station for curve in placed}) <= _LEAST_NEIGHBOURS:
        return {}
    shifts = shifts_from_trend(placed, np.array([places[curve.station] for curve in placed]))
    return {(c.station, c.component): float(s) for c, s in zip(placed, shifts, strict=True)}


def _filtered(group: list[Curve], points: Complex, method: str, window: float) -> list[_Seen]:
    apart = np.abs(points[:, None] - points)
    # The second nearest, so that stations in close pairs do not shrink the window.
    spacings = [np.sort(row[row > 0])[1] for row in apart if np.count_nonzero(row > 0) > 1]
    if method == "none" or not spacings:
        return [_Seen()] * len(group)
    found = []
    for curve, distance in zip(group, apart / np.median(spacings), strict=True):
        within_reach = np.sort(distance[distance <= _FARTHEST * window])
        radius = max([window / 2, *within_reach[: int(window)]])
        near = np.flatnonzero(distance <= radius)
        offsets = np.array([_offset(curve, group[index]) for index in near], dtype=complex)
        near, offsets = near[np.isfinite(offsets)], offsets[np.isfinite(offsets)]
        neighbours = max(near.size - 1, 0)
        if neighbours < _LEAST_NEIGHBOURS:
            found.append(_Seen(neighbours=neighbours))
            continue
        weights = np.cos(np.pi * distance[near] / (2 * radius + 1)) ** 2
        mean = np.average(offsets.real, weights=weights)
        shift = np.median(offsets.real) if method == "median" else mean
        found.append(_Seen(float(shift), neighbours, float(np.median(offsets.imag))))
    return found


def _offset(curve: Curve, other: Curve) -> complex:
    """ln of the ratio of ρa, plus i times the difference of phase in degrees; NaN if unknown.

    Both are medians over the shortest decade that the two curves hold.
    """
    shared = within(curve.period, other.period[0], other.period[-1])
    if not shared.any():
        return MISSING
    own = curve.at(shared & within(curve.period, None, BAND * curve.period[shared][0]))
    rho, phase = (
        np.interp(np.log(own.period), np.log(other.period), values)
        for values in (np.log(other.rho), other.phase)
    )
    turn = (own.phase - phase + 180) % 360 - 180
    return complex(np.median(np.log(own.rho) - rho), np.median(turn))


def given_factors(sites: Sites, given: Any) -> dict[tuple[str, str], float]:
    """The factors of a table, by the survey's own station name and component."""
    known = {}
    for row in [] if given is None else read_shift_factors(given):
        try:
            name = sites[row["station"]].name
        except UnknownStationError as error:
            raise GeonbError(
                f"The shift factors name a station {row['station']!r} that the survey lacks",
                error.remedy,
            ) from None
        for component in [row["component"]] if row["component"] else OFF_DIAGONAL:
            known[name, component] = row["factor"]
    return known


def read_shift_factors(table: Any) -> list[Json]:
    """Rows of station, component and factor, from a CSV file, a DataFrame or a list of dicts.

    The factor is measured over true apparent resistivity: 2 for a curve that lies twice too
    high. The component is xy or yx, or empty for both. A table of `estimate_shifts` reads back.
    """
    if isinstance(table, list | tuple) and all(isinstance(row, dict) for row in table):
        table = pd.DataFrame(list(table))
    if isinstance(table, str | os.PathLike):
        path = Path(table).expanduser()
        if path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise FormatError(path, None, "this is a workbook", "Save its sheet as CSV")
        text = read_text(path)
    elif isinstance(table, pd.DataFrame):
        path = Path("shift_factors")
        text = csv_text(table.reset_index() if table.index.name else table)
    else:
        raise GeonbError(
            f"Shift factors cannot be a {type(table).__name__}", "Give a CSV file or a DataFrame"
        )
    optional = ["component", *_COLUMNS[3:], "error", "note", "notes", "comment", "remarks"]
    _, rows = parse_table(text, path, ["station", "factor"], optional)
    factors, seen = [], dict[tuple[str, str], float]()
    for row in rows:
        station, component, factor = _factor(row)
        for each in [component] if component else OFF_DIAGONAL:
            if seen.setdefault((station, each), factor) != factor:
                raise row.error(f"{station} has two factors for {each}", "Remove one")
        factors.append({"station": station, "component": component, "factor": factor})
    if not factors:
        raise FormatError(path, None, "no row gives a factor", "Fill the table in")
    return factors


def _factor(row: Row) -> tuple[str, str, float]:
    station, component = row.text("station"), row.text("component").lower()
    if not station:
        raise row.error("the row names no station", "Fill it in, or delete the row")
    if component in MODES:
        raise row.error(
            f"{component} exists only in the frame of strike, and a factor corrects a dipole",
            "Write xy or yx as the files store them, or nothing for both. If these are solved "
            "shifts, their model already allows for them",
        )
    if component not in ("", *OFF_DIAGONAL):
        raise row.error(f"{component!r} is not a component", "Write xy or yx, or nothing for both")
    factor = row.number("factor")
    if factor is None or not _FACTOR_RANGE[0] <= factor <= _FACTOR_RANGE[1]:
        raise row.error(
            f"the factor of {station} is {row.text('factor') or 'empty'}",
            "Give measured over true apparent resistivity: a positive ratio, not its logarithm",
        )
    return station, component, factor

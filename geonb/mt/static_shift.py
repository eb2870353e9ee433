"""Static shift: a factor on apparent resistivity that is the same at every period."""

import os
from pathlib import Path
from typing import Any, Literal, get_args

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
from geonb.mt.periods import within
from geonb.mt.sites import OFF_DIAGONAL, Complex, Sites, UnknownStationError

Filter = Literal["median", "hanning", "none"]
ORIGIN = "qc:static_shift"
WINDOW = 5  # station spacings
_CHANNELS = {"xy": "ex", "yx": "ey"}
_COLUMNS = ["station", "component", "factor", "source", "neighbours"]
_BAND = 10.0  # curves are compared over this ratio of periods
_LEAST_NEIGHBOURS = 2  # of two curves alone, either may be the shifted one
_FACTOR_RANGE = (1e-6, 1e6)


def estimate_shifts(
    sites: Sites, *, method: str = "median", window: float = WINDOW, given: Any = None
) -> pd.DataFrame:
    """A row for each curve, xy or yx in the stored frame, with the `factor` that its ρa carries.

    A curve is compared with each of its neighbours over the shortest decade of periods that they
    share, where deep structure matters least. Its log factor is the running "median" of those
    offsets, or their "hanning" mean, a fixed-width form of the EMAP filter (Torres-Verdín and
    Bostick 1992, Geophysics 57, 603-622). The `window` is that many typical station spacings
    across, along a line or over an area. Stations with no positions stand at their pegs, or in
    file order. Both filters take the shifts within a window to cancel, and cannot tell a shift
    from shallow structure that is narrower than the window.

    `given` holds known factors, as for `read_shift_factors`. They are used as they are, and the
    filtered factors of that component are scaled so that the filter agrees with them in the
    median. With `method` "none", they are the only correction.

    `source` is "filter", "given", or "none" for a curve that is left at 1, such as one with
    fewer than two `neighbours`.
    """
    if method not in get_args(Filter):
        raise GeonbError(
            f"There is no static-shift filter {method!r}", suggest(method, get_args(Filter))
        )
    if not window >= 3:
        raise GeonbError(f"A window of {window} stations is too narrow", "Give 3 or more")
    known = given_factors(sites, given)
    places = dict(zip(sites.names, station_places(sites), strict=True))
    every, rows = [curve for site in sites for curve in curves(site)], {}
    for component in OFF_DIAGONAL:
        group = [curve for curve in every if curve.component == component]
        points = np.array([places[curve.station] for curve in group], dtype=complex)
        found = _filtered(group, points, method, window)
        keys = [(curve.station, component) for curve in group]
        misses = [
            np.log(known[key]) - shift
            for key, (shift, _) in zip(keys, found, strict=True)
            if key in known and shift is not None
        ]
        level = float(np.median(misses)) if misses else 0.0
        for key, (shift, neighbours) in zip(keys, found, strict=True):
            if key in known:
                rows[key] = (*key, known[key], "given", neighbours)
            elif shift is None:
                rows[key] = (*key, 1.0, "none", neighbours)
            else:
                rows[key] = (*key, float(np.exp(shift + level)), "filter", neighbours)
    table = pd.DataFrame([rows[c.station, c.component] for c in every], columns=_COLUMNS)
    return table.astype({"factor": float, "neighbours": int})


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
            return pegs.to_numpy(dtype=complex)
    return np.asarray(line.distance + 1j * line.offset)


def _filtered(
    group: list[Curve], points: Complex, method: str, window: float
) -> list[tuple[float | None, int]]:
    """For each curve its log shift, or None, and the number of its neighbours."""
    apart = np.abs(points[:, None] - points)
    # The second nearest, so that stations in close pairs do not shrink the window.
    spacings = [np.sort(row[row > 0])[1] for row in apart if np.count_nonzero(row > 0) > 1]
    if method == "none" or not spacings:
        return [(None, 0)] * len(group)
    found: list[tuple[float | None, int]] = []
    for curve, distance in zip(group, apart / np.median(spacings), strict=True):
        near = np.flatnonzero(distance < window / 2)
        offsets = np.array([_offset(curve, group[index]) for index in near])
        near, offsets = near[np.isfinite(offsets)], offsets[np.isfinite(offsets)]
        neighbours = max(near.size - 1, 0)
        if neighbours < _LEAST_NEIGHBOURS:
            found.append((None, neighbours))
        elif method == "median":
            found.append((float(np.median(offsets)), neighbours))
        else:
            weights = np.cos(np.pi * distance[near] / (window + 1)) ** 2
            found.append((float(np.average(offsets, weights=weights)), neighbours))
    return found


def _offset(curve: Curve, other: Curve) -> float:
    """The median log ratio of ρa over the shortest decade that both hold; NaN if there is none."""
    shared = within(curve.period, other.period[0], other.period[-1])
    if not shared.any():
        return np.nan
    shared &= within(curve.period, None, _BAND * curve.period[shared][0])
    theirs = np.interp(np.log(curve.period[shared]), np.log(other.period), np.log(other.rho))
    return float(np.median(np.log(curve.rho[shared]) - theirs))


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
    optional = ["component", "source", "neighbours", "note", "notes", "comment", "remarks"]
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
    if component not in ("", *OFF_DIAGONAL):
        raise row.error(f"{component!r} is not a component", "Write xy or yx, or nothing for both")
    factor = row.number("factor")
    if factor is None or not _FACTOR_RANGE[0] <= factor <= _FACTOR_RANGE[1]:
        raise row.error(
            f"the factor of {station} is {row.text('factor') or 'empty'}",
            "Give measured over true apparent resistivity: a positive ratio, not its logarithm",
        )
    return station, component, factor

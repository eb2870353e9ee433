"""A survey as a 2D inversion sees it: in the frame of strike, with floors and a mask."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from geonb.display.words import listing
from geonb.earth.course import Course
from geonb.earth.edits import SELECTIONS, Edits
from geonb.earth.interfaces import traces
from geonb.earth.line import Line, locate_line
from geonb.earth.mesh import Mesh
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.mt.curves import folded
from geonb.mt.editing import apply_edits, mode_kept
from geonb.mt.invert1d.soundings import PHASE, RHO, as_data
from geonb.mt.invert2d.frame import Frame, choose_frame, file_modes, frame_at
from geonb.mt.periods import within
from geonb.mt.rotation import rotate_site
from geonb.mt.sites import OFF_DIAGONAL, Complex, Floats, Site, Sites

REAL, IMAGINARY = "real", "imaginary"
LEAST_STATIONS = 3
Band = tuple[float | None, float | None]


@dataclass(frozen=True)
class Floors:
    """The least errors. The defaults of the first two are those of 5% of |Z|."""

    resistivity: float = 0.1  # share of apparent resistivity
    phase: float = float(np.degrees(0.05))  # degrees
    tipper: float = 0.03


@dataclass(frozen=True, eq=False)
class Profile:
    """`data` has a row per datum, rejected ones too: station, period (s), component (te, tm or
    tipper), quantity, observed, error, used and floored. TM phases are moved to the first quadrant.
    """

    sites: Sites  # those with data to invert: corrected, not masked, and rotated if they can be
    line: Line
    frame: Frame
    modes: dict[str, str]  # the component of `sites` that each mode is, at most stations
    data: pd.DataFrame
    left_out: dict[str, str]  # why each other station has no part
    available: int  # data of the whole survey in the band, but for repeats that QC drops
    shorter: pd.DataFrame  # rows short of the band, and not rejected; static shift shows best there

    @property
    def position(self) -> Floats:
        """Of each station across strike, in m."""
        return self.frame.across(self.line)

    @property
    def components(self) -> list[str]:
        return sorted(set(self.used["component"]), key=["te", "tm", "tipper"].index)

    @property
    def used(self) -> pd.DataFrame:
        return self.data[self.data["used"]]

    def course(self) -> Course:
        degrees = np.array([(site.latitude, site.longitude) for site in self.sites], dtype=float)
        return Course.of_profile(self.line, degrees[:, 0], degrees[:, 1], self.frame.obliquity)

    def along_line(self, mesh: Mesh) -> tuple[Mesh, Floats]:
        """A mesh across strike, and the stations in their order, at distances along the line."""
        along = self.frame.along_line
        return replace(mesh, edges=along(mesh.edges)), np.sort(along(self.position))

    def traces(self, interfaces: list[Json] | None, mesh: Mesh) -> dict[str, Floats]:
        """Each interface as (distance along the line, depth)."""
        section, stations = self.along_line(mesh)
        return traces(interfaces or [], section.edges, section.ground, stations)


def mode_names(components: list[str]) -> str:
    return listing([name if name == "tipper" else name.upper() for name in components])


def line_of(sites: Sites) -> Line:
    """The line through the stations' positions or, if they have none, through their pegs."""
    line = locate_line([site.latitude for site in sites], [site.longitude for site in sites])
    if line.located or not all(site.pegged for site in sites) or len(sites) < 2:
        return line
    pegs = np.array([float(site.stated_name or site.name) for site in sites])
    return Line(pegs - pegs.min(), 0 * pegs, None, True, True, line.stray)


def profile_of(
    sites: Sites,
    edits: Edits,
    *,
    components: list[str],
    floors: Floors,
    band: Band = (None, None),
    strike: float | None = None,
    approved: bool = False,
) -> Profile:
    """The data of `sites` after `edits`. With `approved`, `strike` is final, even if None."""
    corrected = apply_edits(sites, Edits(tuple(r for r in edits if r.action not in SELECTIONS)))
    edited = apply_edits(sites, edits)
    left_out = _misplaced(edited)
    while True:  # leaving a station out moves the line, and so perhaps the frame
        kept = _remaining(edited, left_out)
        line = line_of(kept)
        frame = frame_at(strike, line) if approved else _frame(kept, line, strike, band)
        every = {
            site.name: _station_rows(site, edited[site.name], edits, frame, line, components)
            for site in corrected
        }
        tables = {n: rows[within(rows["period"].to_numpy(), *band)] for n, rows in every.items()}
        empty = [name for name in kept.names if not tables[name]["used"].any()]
        if not empty:
            break
        left_out |= {name: _why_empty(name, tables[name], edits) for name in empty}
    data = _floored(pd.concat([tables[name] for name in kept.names], ignore_index=True), floors)
    repeats = {r.target for r in edits if r.origin == "qc:repeated_station"} & left_out.keys()
    modes = [_in_frame(site, frame, line) for site in corrected.select(kept.names)]
    shorter = pd.concat([every[name] for name in kept.names], ignore_index=True)
    shorter = shorter[shorter["used"] & ~within(shorter["period"].to_numpy(), band[0], None)]
    usual = pd.DataFrame([each for _, each in modes]).mode().iloc[0]
    return Profile(
        Sites(tuple(site for site, _ in modes)),
        line,
        frame,
        {mode: str(usual[mode]) for mode in ("te", "tm") if mode in components},
        data,
        left_out,
        sum(len(table) for name, table in tables.items() if name not in repeats),
        shorter,
    )


def _frame(sites: Sites, line: Line, strike: float | None, band: Band) -> Frame:
    return choose_frame(sites.select(period_range=band), line, strike)


def _misplaced(sites: Sites) -> dict[str, str]:
    line = line_of(sites)
    if not line.located:
        raise GeonbError(
            "A 2D inversion needs the stations' positions, and these have none that differ",
            "Give a table as positions, or invert in 1D with dim 1",
        )
    return {
        site.name: "it lies far from all the others" if stray else "it has no position"
        for site, placed, stray in zip(sites, line.placed, line.stray, strict=True)
        if stray or not placed
    }


def _remaining(sites: Sites, left_out: dict[str, str]) -> Sites:
    kept = tuple(site for site in sites if site.name not in left_out)
    if len(kept) < LEAST_STATIONS or not line_of(Sites(kept)).located:
        reasons = listing([f"{name}: {why}" for name, why in left_out.items()], 3)
        raise GeonbError(
            f"A 2D inversion needs data at {LEAST_STATIONS} or more places, and there are "
            f"{len(kept)} stations with data" + f" ({reasons})" * bool(reasons),
            "Check the mode, the band and the edits, or invert in 1D with dim 1",
        )
    return Sites(kept)


def _why_empty(name: str, rows: pd.DataFrame, edits: Edits) -> str:
    if whole := [row for row in edits if row.target == name and row.is_whole_rejection]:
        return whole[-1].reason.rstrip(".") or "your edits reject it"
    return "all its data are rejected" if len(rows) else "it has no data of these modes in the band"


def _in_frame(site: Site, frame: Frame, line: Line) -> tuple[Site, dict[str, str]]:
    if frame.strike is None:
        return site, file_modes(site, line)
    return rotate_site(site, frame.azimuth), {"te": "xy", "tm": "yx"}


def _station_rows(
    corrected: Site,
    edited: Site,
    edits: Edits,
    frame: Frame,
    line: Line,
    components: list[str],
) -> pd.DataFrame:
    site, modes = _in_frame(corrected, frame, line)
    masked, period = _in_frame(edited, frame, line)[0], site.period
    if frame.strike is None and "te" in components and "tm" not in components:
        modes |= {"te": site.components[0]} if len(site.components) == 1 else {}
    columns: list[dict[str, Any]] = []
    for component in components:
        if component == "tipper":
            values, error = _tipper(site, frame, line)
            kept = np.isfinite(_tipper(masked, frame, line)[0])
            pairs = [(REAL, values.real, error), (IMAGINARY, values.imag, error)]
        else:
            values = folded(site, modes[component])
            values = np.where(values == 0, np.nan, values)
            error = site.z_error[:, *OFF_DIAGONAL[modes[component]]] / np.abs(values)
            kept = mode_kept(site, edits, component, folded(masked, modes[component]))
            rho, phase = as_data(period, values)
            pairs = [(RHO, rho, 2 / np.log(10) * error), (PHASE, phase, np.degrees(error))]
        rows = np.isfinite(values)
        columns += [
            {
                "station": np.full(rows.sum(), site.name, dtype=object),
                "period": period[rows],
                "component": np.full(rows.sum(), component, dtype=object),
                "quantity": np.full(rows.sum(), quantity, dtype=object),
                "observed": observed[rows],
                "error": np.nan_to_num(spread[rows]),
                "used": kept[rows],
            }
            for quantity, observed, spread in pairs
        ]
    return pd.DataFrame({name: np.concatenate([c[name] for c in columns]) for name in columns[0]})


def _tipper(site: Site, frame: Frame, line: Line) -> tuple[Complex, Floats]:
    """Tzy and its error. It can be rotated even where the impedance cannot."""
    if site.tipper is not None and frame.strike is None and line.azimuth is not None:
        site = rotate_site(site, frame.azimuth)
    if site.tipper is None or site.tipper_error is None or line.azimuth is None:
        return np.full(site.period.size, np.nan, dtype=complex), np.full(site.period.size, np.nan)
    # Files fill a channel that was not recorded with zeros.
    return np.where(site.tipper[:, 1] == 0, np.nan, site.tipper[:, 1]), site.tipper_error[:, 1]


def _floored(data: pd.DataFrame, floors: Floors) -> pd.DataFrame:
    least = {RHO: floors.resistivity / np.log(10), PHASE: floors.phase}
    floor = data["quantity"].map(lambda name: least.get(name, floors.tipper))
    data = data.assign(floored=data["error"] < floor, error=np.maximum(data["error"], floor))
    if bare := list(data.loc[data["used"] & (data["error"] == 0), "station"].unique()):
        raise GeonbError(
            f"Data at {listing(bare, 3)} have no error, and the floor is zero", "Give a floor"
        )
    return data

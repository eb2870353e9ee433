"""A survey as a 3D inversion sees it: on one grid and one list of periods, with floors."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from geonb.display.words import listing
from geonb.earth.edits import SELECTIONS, Edits
from geonb.earth.georeference import north_east
from geonb.earth.line import Line
from geonb.errors import GeonbError
from geonb.mt.editing import MODES, apply_edits, mode_choices
from geonb.mt.invert1d.soundings import RHO, as_data
from geonb.mt.invert2d.frame import file_modes
from geonb.mt.invert2d.profile import Band, Floors, line_of
from geonb.mt.periods import within
from geonb.mt.programs.inputs import shared_periods
from geonb.mt.rotation import rotate_site
from geonb.mt.sites import COLUMNS, MISSING, Floats, Site, Sites

GROUPS = {"full": COLUMNS[:4], "off_diagonal": COLUMNS[1:3], "tipper": COLUMNS[4:]}


@dataclass(frozen=True, eq=False)
class Array:
    """`data` has a row per complex datum: station, period (s), component, value, error, floored."""

    sites: Sites  # those with data, edited, and turned to the grid
    x: Floats  # m from the stations' middle, along `azimuth`
    y: Floats
    azimuth: float  # degrees clockwise from north
    data: pd.DataFrame
    left_out: dict[str, str]  # why each other station has no part
    available: int  # what `data` would hold without the rejections, but for those of repeats
    along_line: bool  # whether the dipoles are taken to lie along the line, which is then y

    @property
    def has_bearing(self) -> bool:
        """Stations that have only distances along their line say nothing of north."""
        return line_of(self.sites).azimuth is not None

    @property
    def curves(self) -> pd.DataFrame:
        """The log10 apparent resistivities, as the rows of a profile."""
        rows = self.data[self.data["component"].isin(GROUPS["off_diagonal"])]
        if rows.empty:
            return self.data.assign(quantity="", observed=np.nan)
        rho = as_data(rows["period"].to_numpy(), rows["value"].to_numpy())[0]
        return rows.assign(quantity=RHO, observed=rho)


def array_of(
    sites: Sites,
    edits: Edits,
    *,
    components: list[str],
    floors: Floors,
    band: Band = (None, None),
    strike: float | None = None,
    per_decade: int | None = None,
) -> Array:
    """The data of `sites` after `edits`. x points along `strike`, or else north."""
    corrected = apply_edits(sites, Edits(tuple(r for r in edits if r.action not in SELECTIONS)))
    edited, line = apply_edits(sites, edits), line_of(sites)
    if not line.located:
        raise GeonbError(
            "A 3D inversion needs the stations' positions, and these have none that differ",
            "Give a table as positions",
        )
    along_line = 2 * sum(map(_has_no_frame, sites)) > len(sites)
    if along_line and strike is not None:
        raise GeonbError("Scalar data cannot be turned to a strike", "Leave strike out")
    if strike is None and not along_line and any(row.component in MODES for row in edits):
        raise GeonbError(
            "The edits select TE or TM, which have no meaning without a strike",
            "Give strike, or name xy and yx in those rows",
        )
    azimuth = (_heading(line) - 90 if along_line else strike or 0.0) % 360
    before = [_turned(site, site, line, azimuth) for site in corrected]
    after = [_masked(_turned(s, sites[s.name], line, azimuth), edits) for s in edited]
    if per_decade:
        frequency = 1 / _thinned(after, band, per_decade)
        before, after = ([site.interpolate(frequency) for site in s] for s in (before, after))
    tables = {site.name: _rows(site, components, band, floors) for site in after}
    whole = {row.target: row for row in edits if row.is_whole_rejection}
    left_out = {}
    for name, placed, stray in zip(sites.names, line.placed, line.stray, strict=True):
        if stray or not placed:
            left_out[name] = "it lies far from all the others" if stray else "it has no position"
        elif tables[name].empty:
            why = whole[name].reason.rstrip(".") if name in whole else ""
            left_out[name] = (
                why or "it has no data left of these components, in this band and frame"
            )
    kept = [site for site in after if site.name not in left_out]
    if len(kept) < 2 or not line_of(Sites(tuple(kept))).located:
        reasons = listing([f"{name}: {why}" for name, why in left_out.items()], 3)
        raise GeonbError(
            f"A 3D inversion needs data at two or more places ({reasons})",
            "Check the mode, the band and the edits. Data without a diagonal cannot be rotated: "
            "give their own azimuth as strike",
        )
    data = pd.concat([tables[site.name] for site in kept], ignore_index=True)
    if bare := list(data.loc[data["error"] == 0, "station"].unique()):
        raise GeonbError(
            f"Data at {listing(bare, 3)} have no error, and the floor is zero", "Give a floor"
        )
    period, index = shared_periods(data["period"].to_numpy())
    data = data.assign(period=period[index]).drop_duplicates(["station", "period", "component"])
    repeats = {name for name, row in whole.items() if row.origin == "qc:repeated_station"}
    counted = [site for site in before if site.name not in repeats & left_out.keys()]
    available = sum(len(_rows(site, components, band, floors)) for site in counted)
    survey = Sites(tuple(kept))
    return Array(survey, *_places(survey, azimuth), azimuth, data, left_out, available, along_line)


def _has_no_frame(site: Site) -> bool:
    return len(site.components) == 1 or (site.rotation is None and site.controlled_source)


def _heading(line: Line) -> float:
    return 90.0 if line.azimuth is None else line.azimuth


def _turned(site: Site, as_read: Site, line: Line, azimuth: float) -> Site:
    """As in 2D, a dipole whose direction the file leaves open lies along the line."""
    if _has_no_frame(as_read) and abs((_heading(line) - 90 - azimuth + 180) % 360 - 180) < 1e-6:
        x_axis = azimuth + 90 * (file_modes(as_read, line)["tm"] == "xy")
        site = replace(site, rotation=np.full(site.frequency.size, x_axis))
    return rotate_site(site, azimuth)


def _masked(site: Site, edits: Edits) -> Site:
    z = site.z.copy()
    for mode, at in (("te", (0, 1)), ("tm", (1, 0))):
        z[mode_choices(site, edits, mode) > 0, *at] = MISSING
    return replace(site, z=z)


def _thinned(sites: list[Site], band: Band, per_decade: int) -> Floats:
    """Near the middle of each step of log period, the measured one that most stations share."""
    period = np.concatenate([site.period[within(site.period, *band)] for site in sites])
    if not period.size:
        raise GeonbError("No station has a period in the band", "Widen it")
    period, index = shared_periods(period)
    place = per_decade * np.log10(period)
    step = np.rint(place)
    off = np.abs(place - step)
    order = np.lexsort((off, -np.bincount(index), off > 0.3, step))
    return np.asarray(period[order][np.diff(step[order], prepend=-np.inf) > 0])


def _rows(site: Site, components: list[str], band: Band, floors: Floors) -> pd.DataFrame:
    size = site.frequency.size
    value, error = np.full((size, 6), MISSING), np.zeros((size, 6))
    value[:, :4], error[:, :4] = site.z.reshape(size, 4), site.z_error.reshape(size, 4)
    if site.tipper is not None:
        value[:, 4:], error[:, 4:] = site.tipper, site.tipper_error
        value[(site.tipper == 0).all(axis=1), 4:] = MISSING  # a channel that was not recorded
    value[:, 1:3][value[:, 1:3] == 0] = MISSING
    # One error serves for modulus and phase, so the larger floor holds.
    xy, yx = max(floors.resistivity / 2, np.radians(floors.phase)) * np.abs(value[:, 1:3].T)
    diagonal = np.sqrt(np.where(np.isnan(xy), yx, xy) * np.where(np.isnan(yx), xy, yx))
    floor = np.column_stack([diagonal, xy, yx, diagonal, np.full((size, 2), floors.tipper)])
    wanted = np.outer(within(site.period, *band), np.isin(COLUMNS, components))
    row, column = at = np.nonzero(wanted & np.isfinite(value + floor))
    return pd.DataFrame(
        {
            "station": np.full(row.size, site.name, dtype=object),
            "period": site.period[row],
            "component": np.array(COLUMNS, dtype=object)[column],
            "value": value[at],
            "error": np.fmax(error, floor)[at],
            "floored": ~(error >= floor)[at],
        }
    )


def _places(sites: Sites, azimuth: float) -> tuple[Floats, Floats]:
    line = line_of(sites)
    rough = (line.distance + 1j * line.offset) * np.exp(1j * np.radians(_heading(line)))
    if line.azimuth is not None:
        latitude, longitude = np.array([(s.latitude, s.longitude) for s in sites], float).T
        middle = int(np.abs(rough - rough.mean()).argmin())
        rough = north_east(latitude, longitude, (latitude[middle], longitude[middle]))
    local = rough * np.exp(-1j * np.radians(azimuth))
    x, y = (each - (each.min() + each.max()) / 2 for each in (local.real, local.imag))
    return x, y

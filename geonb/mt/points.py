"""An MT survey as points to edit: one for each station, period and component."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from geonb.earth.edits import Edit, Edits
from geonb.earth.line import Line
from geonb.earth.points import Component, Mask, Quantity
from geonb.mt.curves import folded
from geonb.mt.editing import MODES, edit_site, mode_kept
from geonb.mt.invert1d.soundings import PHASE, RHO, as_data, impedance_curve
from geonb.mt.invert2d.frame import file_modes
from geonb.mt.invert2d.profile import IMAGINARY, REAL
from geonb.mt.qc.flags import CODES
from geonb.mt.rotation import rotate_site
from geonb.mt.sites import Site, Sites

_BLUE, _RED = "#2f7fd6", "#e2504a"  # these read on light and on dark
COMPONENTS = {
    "xy": Component("xy", _BLUE, ("xy",)),
    "yx": Component("yx", _RED, ("yx",)),
    "te": Component("TE", _BLUE, ("te",)),
    "tm": Component("TM", _RED, ("tm",)),
    "det": Component("Determinant", "#8f6bdb", ("ex", "ey")),
    "tipper": Component("Tipper", "#239d72", ("tipper",)),
}
PERIOD = Quantity("period", "Period (s)", log=True)
PANELS = (
    Quantity("log_rho", "Apparent resistivity (Ω·m)", log=True),
    Quantity("phase", "Folded phase (°)", span=(0, 90)),
    Quantity("tipper", "Tipper size", span=(0, 0.4)),
    Quantity(REAL, "Tipper, real", span=(-0.2, 0.2)),
    Quantity(IMAGINARY, "Tipper, imaginary", span=(-0.2, 0.2)),
)
MEASURES = (
    Quantity("misfit", "Misfit (errors)", span=(0, 4)),
    Quantity("error", "Error (% of |Z|)", span=(0, 20)),
)
_KEYS = ["station", "component", "period"]


@dataclass(frozen=True, eq=False)
class View:
    """Which components are shown at each station, and the frame in which TE and TM exist."""

    components: dict[str, list[str]]
    strike: float | None = None
    line: Line | None = None

    def frame(self, site: Site, as_read: Site) -> tuple[Site, dict[str, str]]:
        """The station as a 2D inversion turns it, and which of its components each mode is."""
        if self.line is None:
            return site, {}
        if self.strike is not None:
            return rotate_site(site, self.strike), {"te": "xy", "tm": "yx"}
        if len(as_read.components) == 1 and "tm" not in self.components[site.name]:
            return site, {"te": as_read.components[0]}
        return site, file_modes(as_read, self.line)


def point_table(sites: Sites, view: View, fit: pd.DataFrame | None) -> pd.DataFrame:
    """The data of `sites` in their order, with the errors and predictions of any `fit`."""
    parts = [_columns(site, view, name) for site in sites for name in view.components[site.name]]
    points = pd.concat(map(pd.DataFrame, parts), ignore_index=True).drop_duplicates(_KEYS)
    points = points.dropna(
        subset=[name for name in ("log_rho", "tipper") if name in points], how="all"
    )
    if fit is None:
        return points.reset_index(drop=True)
    points = points.drop(columns=["tipper", "tipper_error"], errors="ignore").set_index(_KEYS)
    misfits = []
    for quantity, rows in fit.drop_duplicates([*_KEYS, "quantity"]).groupby("quantity"):
        name = {RHO: "log_rho", PHASE: "phase"}.get(str(quantity), str(quantity))
        found = rows.set_index(_KEYS).reindex(points.index)
        for column, source in ((name, "observed"), (f"{name}_error", "error")):
            points[column] = found[source].fillna(points.get(column, np.nan))
        points[f"{name}_predicted"] = found["predicted"]
        misfits.append(((found["observed"] - found["predicted"]) / found["error"]).abs())
    points["misfit"] = pd.concat(misfits, axis=1).max(axis=1)
    drawn = [panel.column for panel in PANELS if panel.column in points]
    return points.dropna(subset=drawn, how="all").reset_index()


def _columns(site: Site, view: View, component: str) -> dict[str, Any]:
    columns = {"station": site.name, "component": component, "period": site.period}
    if component == "tipper":
        assert site.tipper is not None and site.tipper_error is not None
        size = np.sqrt(np.nansum(np.abs(site.tipper) ** 2, axis=1))
        error = np.fmax(*site.tipper_error.T)
        return columns | {"tipper": np.where(size > 0, size, np.nan), "tipper_error": error}
    turned, modes = view.frame(site, site)
    z, error = impedance_curve(turned, modes.get(component, component))
    (rho, phase), error = as_data(site.period, z), np.where(error > 0, error, np.nan)
    return columns | {
        "log_rho": rho,
        "log_rho_error": 2 / np.log(10) * error,
        "phase": phase,
        "phase_error": np.degrees(error),
        "error": 100 * error,
    }


def flag_masks(points: pd.DataFrame, flags: pd.DataFrame) -> dict[str, Mask]:
    """The points that carry each flag. One made of both off-diagonals carries those of either."""
    places = pd.MultiIndex.from_frame(points[_KEYS])
    mixed = points["component"].isin(["det", *MODES]).to_numpy()
    masks = {}
    for code, rows in flags.groupby("code"):
        marked = pd.MultiIndex.from_frame(rows[_KEYS])
        either = places.droplevel("component").isin(marked.droplevel("component"))
        masks[CODES[str(code)]] = np.asarray(places.isin(marked) | (mixed & either))
    return {title: mask for title, mask in masks.items() if mask.any()}


def kept_at(site: Site, rows: tuple[Edit, ...], view: View) -> dict[str, Mask]:
    """For each component shown, the periods at which it is left after the station's `rows`."""
    edited = edit_site(site, list(rows))
    turned, modes = view.frame(edited, site)
    kept = {}
    for name in view.components[site.name]:
        if name == "tipper":
            assert site.tipper is not None and edited.tipper is not None
            kept[name] = (np.isfinite(edited.tipper) == np.isfinite(site.tipper)).all(axis=1)
        elif name in MODES:
            kept[name] = mode_kept(site, Edits(rows), name, folded(turned, modes[name]))
        else:
            kept[name] = np.isfinite(impedance_curve(edited, name)[0])
    return kept

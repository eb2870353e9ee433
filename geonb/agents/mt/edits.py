"""Which edits are in force: QC's proposals, a person's table, and their other choices."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from geonb.display.words import count, listing
from geonb.earth.edits import SELECTIONS, Edit, Edits, read_edits
from geonb.errors import SettingsError, suggest
from geonb.files.digests import digest_arrays
from geonb.files.documents import Json
from geonb.mt.editing import MODES, apply_edits, edit_problem, mode_choices
from geonb.mt.qc.flags import CODES
from geonb.mt.sites import Sites
from geonb.mt.static_shift import ORIGIN as SHIFT_ORIGIN
from geonb.workflow.declaration import Names, Range, Settings, setting
from geonb.workflow.result import Notice

ALL_FLAGS = "all"


def _rows(table: Any) -> list[Json] | None:
    edits = None if table is None else read_edits(table)
    return edits.to_rows() if edits is not None and (edits.rows or edits.whole) else None


EditRows = Annotated[list[Json] | None, BeforeValidator(_rows)]


class BandSettings(Settings):
    period_range: Range = setting(
        None,
        "Period range",
        "The shortest and longest period to use; none is an open end.",
        unit="s",
    )
    frequency_range: Range = setting(
        None, "Frequency range", "The same limit as frequencies, the lowest first.", unit="Hz"
    )

    @property
    def band(self) -> tuple[float | None, float | None] | None:
        """The periods in s that lie within both ranges; None if neither is set."""
        if self.frequency_range is None:
            return self.period_range
        longest, shortest = (end and 1 / end for end in self.frequency_range)
        low, high = self.period_range or (None, None)
        low = max(filter(None, (low, shortest)), default=None)
        high = min(filter(None, (high, longest)), default=None)
        if low and high and low > high:
            raise SettingsError("period_range and frequency_range do not overlap", "Give only one")
        return low, high


class DataSettings(BandSettings):
    """What says which data count."""

    exclude_stations: Names = setting(
        (), "Leave out stations", "Reject these stations: names or glob patterns."
    )
    edits: EditRows = setting(
        None,
        "Edits file",
        "An edits table (CSV). With an origin column, as in those that geonb writes, it replaces "
        "QC's proposals; without, it adds to them.",
    )


def edits_in_force(
    sites: Sites, proposed: Edits | None, settings: DataSettings, keep_flags: Iterable[str] = ()
) -> tuple[Edits, list[str]]:
    """The rows to apply, and warnings about any that were set aside. `proposed` is QC's."""
    own = None if settings.edits is None else read_edits(settings.edits)
    rows, stale = list(proposed or ()), []
    if own is not None and own.whole:
        stale = [row for row in own if row.from_qc and _outdated(row, sites, proposed)]
        rows = [row for row in own if row not in stale]
    elif own is not None:
        made = [row for row in own if row.action not in SELECTIONS]
        rows = [row for row in rows if not any(_repeats(mine, row) for mine in made)] + list(own)
    rows = [row for row in rows if not (row.from_qc and _overruled(row, keep_flags))]
    if settings.exclude_stations:
        names = sites.select(*settings.exclude_stations).names
        rows += [Edit("reject", name, reason="left out on request") for name in names]
    edits = Edits(tuple(rows))
    set_aside = Notice(
        f"Set aside {count(len(stale), 'row')} of the edits table that QC proposed for other "
        f"data: {listing([edits.describe(row) for row in stale], 3)}",
        "To insist on a row, change its origin to 'user'",
    )
    return edits, [set_aside] if stale else []


def lone_modes(sites: Sites, edits: Edits) -> list[Notice]:
    """A warning of the TE or TM rejections that work outside the frame of strike cannot honour."""
    if not any(row.component in MODES for row in edits):
        return []
    kept = 0
    for site in apply_edits(sites, edits):
        rejected = np.any([mode_choices(site, edits, mode) > 0 for mode in MODES], axis=0)
        kept += int((rejected & np.isfinite(site.z).any(axis=(1, 2))).sum())
    told = (
        f"TE and TM exist only in a 2D inversion, so other work keeps the {count(kept, 'tensor')} "
        "where the edits reject just one of them"
    )
    return [Notice(told, "To leave those out, reject both modes, or xy or yx")] if kept else []


def whole_rejections(edited: Sites, edits: Edits) -> dict[str, Edit]:
    """The row for each station that the edits reject whole, and do not restore."""
    empty = {site.name for site in edited if not site.components}
    rows = [row for row in edits if row.is_whole_rejection and row.target in empty]
    return {row.target: row for row in rows}


def flag_codes(edits: Iterable[Edit]) -> list[str]:
    return sorted({row.origin.removeprefix("qc:") for row in edits if row.from_qc})


def check_flags(names: tuple[str, ...]) -> tuple[str, ...]:
    for name in names:
        if name not in (known := [ALL_FLAGS, *CODES]):
            raise SettingsError(f"QC has no flag {name!r}", suggest(name, known))
    return names


def impedance_digests(sites: Sites) -> dict[str, str]:
    """What a correction acts on. A change to a file's header leaves it alone."""
    return {site.name: digest_arrays(site.frequency, site.z) for site in sites}


def carried_table(table: Edits, terms: Json, sites: Sites, proposed: Edits | None) -> Edits:
    """A person's earlier table, brought up to date with data that have changed since."""
    now = impedance_digests(sites)
    same = [name for name in now if terms["impedances"].get(name) == now[name]]
    then_proposed = {row.effect for row in read_edits(terms["proposed_edits"])}
    rows = []
    if table.whole:
        deleted = then_proposed - {row.effect for row in table}
        rows = [row for row in proposed or () if row.effect not in deleted]
    for row in table:
        if (row.from_qc and row.effect in then_proposed) or edit_problem(sites, row):
            continue
        # A correction would be made twice if it has since been made in the file.
        if row.action in SELECTIONS or row.target in same:
            rows.append(row)
        elif row.target == "*":
            rows += [replace(row, target=name) for name in same]
    return replace(table, rows=tuple(rows))


def _outdated(row: Edit, sites: Sites, proposed: Edits | None) -> bool:
    if edit_problem(sites, row):
        return True
    is_correction = row.action not in SELECTIONS and row.origin != SHIFT_ORIGIN
    return is_correction and proposed is not None and row.effect not in {p.effect for p in proposed}


def _repeats(mine: Edit, row: Edit) -> bool:
    """Whether a person has made the correction that QC proposes, which must not be made twice."""
    same = all(getattr(mine, n) == getattr(row, n) for n in ("action", "component", "low", "high"))
    same = same and math.isclose(mine.value or 1, row.value or 1, rel_tol=0.01)
    return same and mine.target in (row.target, "*")


def _overruled(row: Edit, keep_flags: Iterable[Any]) -> bool:
    return not {ALL_FLAGS, row.origin.removeprefix("qc:")}.isdisjoint(keep_flags)

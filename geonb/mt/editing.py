"""Applying the edits table to an MT survey."""

import math
from collections.abc import Container
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from geonb.display import words
from geonb.earth.edits import SELECTIONS, Edit, Edits
from geonb.errors import GeonbError, sentence, suggest
from geonb.mt.periods import within
from geonb.mt.sites import MISSING, Complex, Site, Sites

ACTIONS = (*SELECTIONS, "scale", "conjugate", "negate")
_XX, _XY, _YX, _YY, _TX, _TY = range(6)
_Z = [_XX, _XY, _YX, _YY]
# A channel stands for every element that it enters.
COMPONENTS = {
    "xx": [_XX], "xy": [_XY], "yx": [_YX], "yy": [_YY], "tipper": [_TX, _TY],
    "te": [], "tm": [],  # these exist only in the frame of strike: see `mode_choices`
    "ex": [_XX, _XY], "ey": [_YX, _YY], "hx": [_XX, _YX, _TX], "hy": [_XY, _YY, _TY],
}  # fmt: skip
MODES = ("te", "tm")
_SCALE_RANGE = (1e-12, 1e12)


def apply_edits(sites: Sites, edits: Edits) -> Sites:
    """The survey after the rows of `edits`, in order. Rejected data become NaN.

    A station that is rejected whole stays, with no data, so that it can be reported. Raises
    GeonbError, naming the row, if one cannot apply.
    """
    check_edits(sites, edits)
    rows: dict[str, list[Edit]] = {name: [] for name in sites.names}
    for edit in edits:
        for site in _targets(sites, edit):
            rows[site.name].append(edit)
    return replace(sites, sites=tuple(edit_site(site, rows[site.name]) for site in sites))


def check_edits(sites: Sites, edits: Edits, passed: Container[Edit] = ()) -> None:
    for number, edit in enumerate(edits, 1):
        if edit not in passed and (problem := edit_problem(sites, edit)):
            raise GeonbError(
                f"Row {number} of the edits ({edits.describe(edit)}) cannot apply. {problem}",
                "Correct the row, or delete it",
            )


def edit_problem(sites: Sites, edit: Edit) -> str | None:
    """Why the row cannot apply to this survey, with what to do; None if it can."""
    if edit.action not in ACTIONS:
        return _unknown("action", edit.action, list(ACTIONS))
    if not (targets := _targets(sites, edit)):
        return _unknown("station", edit.target, sites.names)
    if edit.component and edit.component not in COMPONENTS:
        return _unknown("component", edit.component, list(COMPONENTS))
    if edit.component in MODES and edit.action not in SELECTIONS:
        return f"{edit.component} can only be rejected or restored. Correct ex or ey instead."
    if edit.action == "scale":
        if edit.value is None or not _SCALE_RANGE[0] <= edit.value <= _SCALE_RANGE[1]:
            return "scale needs a positive value, the factor on Z, between 1e-12 and 1e12."
    elif edit.value is not None:
        return f"{edit.action} takes no value. Leave it empty, or use scale."
    if any(end is not None and math.isnan(end) for end in (edit.low, edit.high)):
        return "An end of the period range is not a number. Leave an open end empty."
    who = "The survey" if len(targets) > 1 else targets[0].name
    if not any(within(site.period, edit.low, edit.high).any() for site in targets):
        low, high = min(s.period[0] for s in targets), max(s.period[-1] for s in targets)
        return (
            f"{who} has no datum in that period range. "
            f"Its periods lie between {words.number(low)} and {words.number(high)} s."
        )
    if edit.component == "tipper" and all(site.tipper is None for site in targets):
        return f"{who} has no tipper."
    return None


def edit_site(site: Site, edits: list[Edit]) -> Site:
    """One station after rows that are known to apply to it."""
    if not edits:
        return site
    size = site.frequency.size
    values, errors = np.full((size, 6), MISSING), np.full((size, 6), np.nan)
    values[:, :4], errors[:, :4] = site.z.reshape(size, 4), site.z_error.reshape(size, 4)
    if site.tipper is not None:
        values[:, 4:], errors[:, 4:] = site.tipper, site.tipper_error
    rejected, modes = np.zeros(values.shape, dtype=bool), np.zeros((size, 2), dtype=bool)
    for edit in edits:
        rows = within(site.period, edit.low, edit.high)
        cells = np.outer(rows, np.isin(range(6), _columns(edit)))
        if edit.component in MODES:
            modes[rows, MODES.index(edit.component)] = edit.action == "reject"
        elif edit.action in SELECTIONS:
            rejected[cells] = edit.action == "reject"
            modes[cells[:, _Z].any(axis=1) & (edit.action == "restore")] = False
        elif edit.action == "conjugate":
            values[cells] = values[cells].conj()
        elif edit.action == "negate":
            values[cells] = -values[cells]
        elif edit.value is not None:
            values[cells] *= edit.value
            errors[cells] *= edit.value
    rejected[modes.all(axis=1), :4] = True  # with both modes gone, no frame has anything left
    values[rejected], errors[rejected] = MISSING, np.nan
    site = replace(site, z=values[:, :4].reshape(-1, 2, 2), z_error=errors[:, :4].reshape(-1, 2, 2))
    if site.tipper is None:
        return site
    return replace(site, tipper=values[:, 4:], tipper_error=errors[:, 4:])


def mode_choices(site: Site, edits: Edits, mode: str) -> NDArray[np.int_]:
    """By period: 1 where a row rejects `mode`, -1 where one restores it, and else 0."""
    choices = np.zeros(site.frequency.size, dtype=int)
    for edit in edits:
        if edit.action not in SELECTIONS or edit.target not in (site.name, "*"):
            continue
        rows, sign = within(site.period, edit.low, edit.high), 1 - 2 * (edit.action == "restore")
        if edit.component == mode:
            choices[rows] = sign
        elif not edit.component:  # a later row for every component overrules it
            choices[rows & (choices == -sign)] = 0
    return choices


def mode_kept(site: Site, edits: Edits, mode: str, left: Complex) -> NDArray[np.bool_]:
    """By period, whether `mode` counts. `left` is its impedance after the rows on elements."""
    choices = mode_choices(site, edits, mode)
    return (np.isfinite(left) | (choices < 0)) & (choices <= 0)


def _columns(edit: Edit) -> list[int]:
    if edit.component:
        return COMPONENTS[edit.component]
    # The tipper has no units and no electric field in it, so gain and polarity leave it alone.
    return _Z if edit.action in ("scale", "negate") else [*_Z, _TX, _TY]


def _targets(sites: Sites, edit: Edit) -> list[Site]:
    named = [site for site in sites if site.name == edit.target]
    return named or (list(sites) if edit.target == "*" else [])


def _unknown(kind: str, name: str, known: list[str]) -> str:
    return f"There is no {kind} {name!r}. {sentence(suggest(name, known))}"

"""Findings that sum up a survey's flags, one for each kind of fault."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from geonb.display import words
from geonb.earth.edits import Edit
from geonb.earth.findings import Finding, Severity
from geonb.mt.qc.conventions import implausible_levels
from geonb.mt.qc.sounding import stray_tippers
from geonb.mt.sites import Site, Sites

_WIDESPREAD = 0.1  # share of a survey's data from which a fault needs a person's judgement
_USUAL_FLOOR = 0.05

_FAULTS = {
    "missing": ("missing from the files", "Nothing: gaps are left blank and never filled in."),
    "skipped_in_file": (
        "marked in the files as skipped by whoever processed them",
        "Approve the rejections, or overrule QC on skipped_in_file to use them.",
    ),
    "near_field": (
        "in or close to the near field of a source",
        "Approve the rejections, as a plane-wave model of these data would invent a deep resistor, "
        "or give the transmitter to a 1D inversion.",
    ),
    "large_error": (
        "too uncertain to use",
        "Reprocess with a remote reference, or raise max_relative_error to keep them.",
    ),
    "out_of_quadrant": (
        "out of quadrant",
        "Look for power lines, fences and railways. Restore smooth runs only for a 3D inversion.",
    ),
    "outlier": (
        "far off the smooth trend of neighbouring periods",
        "Compare them with the soundings, and restore any that you trust.",
    ),
    "phase_slope": (
        "in bands where phase disagrees with the slope of apparent resistivity",
        "Expect a 1D model to misfit there. Check for coherent noise, calibration or 3D structure.",
    ),
}
_CORRECTED = {
    "wrong_units": "Approve the factor, or export the files in mV/km/nT.",
    "time_sign": "Approve the conjugation, or export the files with exp(+iωt).",
    "reversed_polarity": "Approve the reversal, and check the layout in the field notes.",
}


def _about(
    severity: Severity, code: str, names: Sequence[str], message: str, remedy: str
) -> Finding:
    where = names[0] if len(names) == 1 else words.count(len(names), "station")
    return Finding(severity, code, where, message, remedy)


def correction_findings(corrections: Sequence[Edit]) -> Iterator[Finding]:
    for code, remedy in _CORRECTED.items():
        if not (rows := [row for row in corrections if row.origin == f"qc:{code}"]):
            continue
        names = list(dict.fromkeys(row.target for row in rows))
        action = rows[0].action + (f" by {rows[0].value:.5g}" if rows[0].value else "")
        message = f"{names[0]}: {rows[0].reason}."
        if names[1:]:
            message += f" Likewise {words.listing(names[1:])}."
        message += f" The proposed edit is to {action}, and the other checks assume it."
        yield _about("error", code, names, message, remedy)


def flag_findings(flags: pd.DataFrame, stations: pd.DataFrame) -> Iterator[Finding]:
    data = int(stations.data.sum())
    for code, (fault, remedy) in _FAULTS.items():
        if (rows := flags[flags.code == code]).empty:
            continue
        worst = stations[stations[code] > 0].sort_values(code, ascending=False, kind="stable")
        names = worst.station.tolist()
        message = f"{len(rows):,} of {data:,} data {'is' if len(rows) == 1 else 'are'} {fault}"
        if code == "out_of_quadrant":
            tensors = f"{stations.tensors_out_of_quadrant.sum():,} of {stations.tensors.sum():,}"
            involved = words.count(len(rows), "datum", "data")
            message = f"{tensors} tensors have a phase out of quadrant ({involved})"
        low, high = words.number(rows.period.min()), words.number(rows.period.max())
        message += f", at {low} s" if low == high else f", from {low} to {high} s"
        message += f", at {words.listing(names, 3)}" + " (worst first)" * bool(names[4:]) + "."
        if code != "missing":
            rejected = int(rows.rejected.sum())
            whole = "all" if rejected > 1 else "it"
            share = whole if rejected == len(rows) else f"{rejected:,}" if rejected else "none"
            message += f" For this reason, {share} would be rejected."
        serious = code == "near_field" or (code != "missing" and len(rows) >= _WIDESPREAD * data)
        yield _about("warning" if serious else "info", code, names, message, remedy)
    poor = stations[stations.verdict.isin(["poor", "unusable"]) & (stations.data > 0)]
    if len(poor := poor.sort_values("share_kept", kind="stable")):
        shares = [f"{row.station} ({row.share_kept:.0%})" for row in poor.itertuples()]
        message = f"Less than 60% of the data would be kept at {words.listing(shares)}."
        remedy = "Trust their models only over the periods kept, or reject the stations."
        yield _about("warning", "poor_station", poor.station.tolist(), message, remedy)


def station_findings(
    sites: Sites, stations: pd.DataFrame, scatter: Mapping[str, float]
) -> Iterator[Finding]:
    """What concerns whole stations and flags no datum."""
    sounded = [site for site in sites if site.components]
    if names := [site.name for site in sites if not site.components]:
        message = f"There is no impedance at {words.listing(names)}, and so no resistivity."
        remedy = "Drop them, or export them again with the electric channels."
        yield _about("warning" if sounded else "error", "no_impedance", names, message, remedy)
    if names := [site.name for site in sounded if len(site.components) == 1]:
        held = " or ".join(sorted({f"Z{sites[name].components[0]}" for name in names}))
        message = f"Only {held} was measured at {words.listing(names)}, as in scalar CSAMT."
        remedy = "Invert that component; determinants and phase tensors need the whole tensor."
        yield _about("info", "scalar_data", names, message, remedy)
    if names := [site.name for site in sites if site.latitude is None]:
        message = (
            f"There is no position for {words.listing(names)}, so maps and distances are unknown."
        )
        remedy = "Give a table of them as positions, with its crs if it holds a map grid."
        yield _about("warning" if len(sites) > 1 else "info", "no_position", names, message, remedy)
    if names := [site.name for site in sites if stray_tippers(site).size]:
        message = f"A tipper lies over two decades from all other data at {words.listing(names)}."
        remedy = "Approve its rejection, or correct its frequency in the file."
        yield _about("info", "stray_tipper", names, message, remedy)
    if names := [site.name for site in sounded if _mostly_without_errors(site)]:
        message = f"Most data have no error at {words.listing(names)}."
        remedy = "The error floor alone will weight them: set it to match their scatter."
        yield _about("warning", "no_errors", names, message, remedy)
    if levels := implausible_levels(sites):
        which = words.listing([f"{name} ({level})" for name, level in levels.items()])
        message = (
            "Apparent resistivity is beyond any ordinary ground, or over a thousand times off the "
            f"other component or the survey, at {which}."
        )
        remedy = "Look for a dead electrode or a wrong gain or dipole length; reject or scale it."
        yield _about("warning", "implausible_resistivity", list(levels), message, remedy)
    stated = dict(zip(stations.station, stations.median_error.fillna(0), strict=True))
    if names := [n for n, x in scatter.items() if x > max(1.5 * _USUAL_FLOOR, 2 * stated[n])]:
        message = (
            f"Data scatter by about {np.median([scatter[name] for name in names]):.0%} of |Z| from "
            f"one period to the next, over twice their stated errors, at {words.listing(names)}."
        )
        remedy = "Raise the error floor to about that, or no model will reach RMS 1."
        yield _about("warning", "understated_errors", names, message, remedy)
    yield from mixed_frames(sounded)


def _mostly_without_errors(site: Site) -> bool:
    z, error = site.z[:, [0, 1], [1, 0]], site.z_error[:, [0, 1], [1, 0]]
    return bool(np.isnan(error[np.isfinite(z)]).mean() > 0.5)


def mixed_frames(sites: list[Site]) -> Iterator[Finding]:
    """Whether xy means the same direction everywhere."""
    angles = [
        np.zeros(1)
        if site.rotation is None
        else site.rotation[np.isfinite(site.z).any(axis=(1, 2))]
        for site in sites
    ]
    stored = (np.nan_to_num(np.concatenate([[], *angles])) + 180) % 360 - 180
    # A half turn leaves Z unchanged, so angles are compared modulo 180°.
    if stored.size and np.ptp((stored - stored[0] + 90) % 180) > 10:
        message = (
            f"Impedances are stored in frames from {stored.min():.0f}° to {stored.max():.0f}°, so "
            "xy is not the same direction at every station and period."
        )
        remedy = "Strike, arrows and 2D allow for it. Else use the determinant, or run rotate."
        if all(len(site.components) == 1 for site in sites):
            remedy = "Check the dipole directions: scalar data cannot be rotated."
        yield Finding("warning", "mixed_frames", "survey", message, remedy)

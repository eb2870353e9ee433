"""What the accounts of several methods say alike, in a report."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from geonb.agents.bibliography import FARQUHARSON, OCCAM
from geonb.agents.line_outcome import chi2_text
from geonb.display.words import count, length, listing, number, percent
from geonb.files.documents import Json
from geonb.workflow.accounts import Column, Sheet, Source, coded
from geonb.workflow.result import AgentResult

Fact = tuple[str, str]
NOISE, GEOMETRY, MESH = "Noise and gaps", "Geometry", "Mesh and regularisation"
NON_UNIQUENESS, PETROPHYSICS = "Non-uniqueness", "Petrophysics"
_REMEDY = Column("Remedy", advice=True)
FINDINGS = Sheet(
    "Findings",
    {"severity": "Severity", "where": "Where", "message": "Finding", "remedy": _REMEDY},
    part="qc",
    most_rows=40,
    kind="code",
)
RMS, CHI2 = Column("RMS misfit", decimals=2), Column("Misfit, χ²", decimals=2)
COMPARISON = Sheet(
    "Comparison",
    {
        "settings": coded("Settings"),
        "survey": "Survey",
        "status": coded("Status"),
        "network_rms": Column("Network's RMS", decimals=2),
        "rms": RMS,
        "chi2": CHI2,
        "roughness": "Roughness",
        "summary": "Outcome",
    },
)
ATTEMPTS = Sheet(
    "Attempts",
    {
        "survey": "Survey",
        "attempt": "Attempt",
        "change": "Settings",
        "cells": "Cells",
        "smoothing": "Smoothing weight",
        "iterations": "Iterations",
        "chi2": CHI2,
        "outcome": "Outcome",
        "chosen": "Chosen",
    },
)
ONE_MODEL = (
    NON_UNIQUENESS,
    "Many other models fit the data as well as this one, which was chosen for having little "
    "structure. Their full range was not explored.",
)
NO_INTERVAL = (NON_UNIQUENESS, "No confidence interval or ensemble was computed for the model.")
UNSEEN_FAULTS = (
    NOISE,
    "The checks find data that disagree with physics or with each other. An error that all the "
    "data share can pass them.",
)


def edits_sheets(columns: dict[str, str | Column]) -> tuple[Sheet, Sheet]:
    """The edits as QC proposes them, and as a later step made them."""
    columns = {
        "action": "Action",
        **columns,
        "value": "Value",
        "reason": "Reason",
        "origin": coded("Origin"),
    }
    unchanged = "The source files are never changed."
    return (
        Sheet("Edits proposed", columns, unchanged, "qc", most_rows=30, kind="origin"),
        Sheet("Edits made", columns, unchanged, "qc", most_rows=30, kind="origin"),
    )


def spread(values: Any, spelt: Callable[[float], str] = number) -> str:
    """ "3 (median), from 1 to 8", or the one value."""
    known = np.asarray(values, float)
    known = known[np.isfinite(known)]
    if not known.size:
        return "unknown"
    low, usual, high = (spelt(float(each)) for each in np.percentile(known, [0, 50, 100]))
    return usual if low == high else f"{usual} (median), from {low} to {high}"


def per_cent(share: float) -> str:
    return f"{number(100 * share, 2)}%"


def used_rows(step: AgentResult, key: str = "fit") -> pd.DataFrame:
    fit: pd.DataFrame = step[key]
    return fit[fit["used"] & fit["predicted"].notna()]


def fit_text(fit: pd.DataFrame, plural: str, subject: str = "The model") -> str:
    """`fit` holds the rows that were used."""
    off = ((fit["observed"] - fit["predicted"]) / fit["error"]).abs()
    chi2 = float((off**2).mean())
    return (
        f"{subject} reproduces the {len(fit):,} {plural} used to χ² {chi2_text(chi2)} "
        f"(RMS {chi2**0.5:.2f}), where 1 is a fit to within their errors. "
        f"{percent(float((off <= 1).mean()))} lie within one error of the prediction, and "
        f"{percent(float((off > 3).mean()))} lie more than three errors from it."
    )


def verdict_text(is_met: bool) -> str:
    return "The target misfit was met." if is_met else "The target misfit was not met."


def noise_fact(step: AgentResult, plural: str) -> Fact:
    unused = len(step["fit"]) - len(used_rows(step))
    return (
        NOISE,
        "Errors are taken as independent and as stated under Method. If they are wrong, so are the "
        "misfit and the amount of detail."
        + f" {unused:,} of the {plural} went unused, and nothing stands in for the gap."
        * bool(unused),
    )


def mesh_fact(extra: str = "") -> Fact:
    return (
        MESH,
        "The cells and the smoothing were chosen, not measured. Smoothing blurs sharp boundaries "
        f"and weakens contrasts, more so with depth. {extra}".strip(),
    )


def depth_text(depths: Any) -> str:
    return spread(depths, length)


def occam_text(step: AgentResult, settings: Json, unknown: str) -> tuple[str, list[Source]]:
    """How a line's section was sought, and the sources of that."""
    attempts = step["attempts"]
    is_robust = (attempts["misfit"][attempts["chosen"]] == "robust").any()
    is_blocky = settings.get("regularisation") == "blocky"
    text = (
        f"The section of {unknown} was found by Occam's inversion ({OCCAM.short}), which minimises "
        "the error-weighted misfit plus a smoothing weight times the model's roughness. "
        + weight_text(settings)
    )
    if is_blocky:
        text += " Roughness was measured so as to favour uniform bodies with sharp edges."
    if is_robust:
        text += " The misfit was robust, so that outliers lose their weight."
    if is_blocky or is_robust:
        text += f" That was done by reweighting each iteration ({FARQUHARSON.short})."
    return text + interfaces_text(settings), [OCCAM, *[FARQUHARSON] * bool(is_blocky or is_robust)]


def interfaces_text(settings: Json) -> str:
    """With a blank before it; nothing if there are none."""
    if not (rows := settings.get("interfaces")):
        return ""
    what = "the interfaces that were given"
    if "hole" in rows[0]:
        named = listing(settings.get("contacts") or [])
        what = "the contacts that boreholes had logged" + f" ({named})" * bool(named)
    elif "velocity" in rows[0]:
        what += " by seismic refraction"
    return f" The model could jump freely at {what}."


def weight_text(settings: Json) -> str:
    """Nothing if the settings are unknown."""
    if "smoothing" not in settings:
        return ""
    if settings["smoothing"] is None:
        return "The weight was searched for, aiming at the least structure that fits the data."
    return "The weight was given."


def section_values(step: AgentResult) -> list[Fact]:
    """The mesh and the solver's end, of the attempt that was chosen."""
    model, attempts = step["model"], step["attempts"]
    last = attempts[attempts["chosen"]].iloc[0]
    return [
        ("Mesh", mesh_text(model)),
        ("Smoothing weight", number(last["smoothing"])),
        *[("Retry", last["change"])] * bool(last["attempt"] > 1),
        ("Iterations", f"{last['iterations']}, after which it {last['outcome']}."),
    ]


def mesh_text(model: Any) -> str:
    cells = f"{count(model.edges.size - 1, 'column')} by {count(model.depths.size - 1, 'layer')}"
    return f"{cells}, with the last below {length(model.depths[-2])}"


def range_text(values: Any, quantity: str, unit: str) -> list[str]:
    """`values` are the cells above the depth of investigation. Nothing, if there are none."""
    if not (known := values[np.isfinite(values)]).size:
        return []
    low, usual, high = (number(each, 2) for each in np.percentile(known, [5, 50, 95]))
    return [
        f"Above the depth of investigation, the median cell has a {quantity} of {usual} {unit}, "
        f"and nine cells in ten lie between {low} and {high} {unit}."
    ]

"""What the approval card says of a 1D inversion. Every phrase comes from the numbers."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from geonb.display.words import count, length, listing, number, percent
from geonb.earth.edits import SELECTIONS, Edit, Edits, read_edits
from geonb.mt.invert1d import Sounding
from geonb.mt.qc.flags import CODES
from geonb.mt.sites import Floats, Sites
from geonb.workflow.result import Notice

_COMPONENTS = {"det": "the determinant", "xy": "Zxy", "yx": "Zyx"}


@dataclass(frozen=True)
class Job:
    corrected: Sites  # with the edits' corrections
    edited: Sites  # and with their rejections
    edits: Edits
    soundings: list[Sounding]  # of the stations that are not left out
    left_out: dict[str, Edit]  # the row that rejects each
    periods_lost: int  # with those stations

    @property
    def periods(self) -> tuple[int, int]:
        """How many are used, of how many that the survey has in the range."""
        used = sum(each.periods_used for each in self.soundings)
        return used, self.periods_lost + sum(each.periods_available for each in self.soundings)


def proposal_text(
    job: Job, depths: Floats, settings: Any, proposed: Edits | None
) -> tuple[str, list[tuple[str, str]], list[str], list[str]]:
    """The headline, facts, assumptions and warnings of the approval card."""
    usable = [each for each in job.soundings if each.invertible]
    used, available = job.periods
    period = np.concatenate([each.period[each.used] for each in usable])
    components = Counter(_COMPONENTS[each.component] for each in usable)
    what = listing([f"{name} at {count(n, 'station')}" for name, n in components.items()])
    floor, floored = f"{number(100 * settings.error_floor)}%", sum(each.floored for each in usable)
    weight = (
        f"smoothing fixed at {settings.smoothing:g}" if settings.smoothing else "smoothest model"
    )
    start = f"{settings.start_resistivity:g} Ω·m" if settings.start_resistivity else None
    facts = [
        (
            "Data",
            f"{what[0].upper()}{what[1:]}, from {number(period.min())} to "
            f"{number(period.max())} s: {used:,} of {available:,} periods.",
        ),
        ("Edits", _edits_text(job, settings, proposed)),
        (
            "Left out",
            "\n".join(
                f"{name}: {row.reason or 'by your edits'}" for name, row in job.left_out.items()
            ),
        ),
        (
            "Errors",
            f"The larger of the file's and {floor} of |Z|. The floor sets {floored:,} of {used:,}.",
        ),
        (
            "Mesh",
            f"{depths.size + 1} layers, with interfaces from {length(depths[0])} "
            f"to {length(depths[-1])}.",
        ),
        (
            "Solver",
            f"Occam, {weight}, aiming at RMS {settings.target_rms:g} in at most "
            f"{count(settings.max_iterations, 'iteration')}, from "
            f"{start or 'the median apparent resistivity'}.",
        ),
    ]
    assumptions = ["The earth is layered below each station. Static shift is not corrected."]
    noted: dict[str, list[str]] = {}
    for each in usable:
        for note in each.notes:
            noted.setdefault(note, []).append(each.station)
    assumptions += [f"At {listing(names, 3)}, {note}." for note, names in noted.items()]
    headline = (
        f"Invert {count(len(usable), 'station')} for smooth layered earths, on "
        f"{percent(used / available)} of the data, with an error floor of {floor}."
    )
    return headline, [fact for fact in facts if fact[1]], assumptions, not_inverted(job)


def _edits_text(job: Job, settings: Any, proposed: Edits | None) -> str:
    lines = ["QC was skipped."] if proposed is None else []
    if settings.edits is not None and proposed is not None:
        replaces = read_edits(settings.edits).whole
        lines.append(f"Your table {'replaces' if replaces else 'adds to'} QC's proposals.")
    if settings.keep_flags:
        lines.append(f"QC is overruled on: {', '.join(settings.keep_flags)}.")
    lost = sum(
        int((np.isfinite(before.z) & ~np.isfinite(after.z))[:, [0, 1], [1, 0]].sum())
        for before, after in zip(job.corrected, job.edited, strict=True)
    )
    rows = [row for row in job.edits if row.action in SELECTIONS]
    if causes := Counter(
        CODES.get(row.origin.removeprefix("qc:"), "your choice").lower() for row in rows
    ):
        why = ", ".join(f"{cause} ({count(n, 'row')})" for cause, n in causes.most_common())
        lines.append(f"{count(lost, 'impedance')} rejected: {why}.")
    corrections = [row for row in job.edits if row.action not in SELECTIONS]
    lines += [f"Correction: {job.edits.describe(row)}. {row.reason}".strip() for row in corrections]
    return "\n".join(lines) or "None: every datum is used as read."


def not_inverted(job: Job) -> list[str]:
    lines = [
        f"{each.station} gets no model: {each.problem}." for each in job.soundings if each.problem
    ]
    remedy = "Restore data in the edits, change the period range or component, or leave it out"
    return [Notice("\n".join(lines), remedy)] if lines else []

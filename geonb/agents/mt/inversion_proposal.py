"""What the approval card says of a 1D inversion. Every phrase comes from the numbers."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from geonb.agents.mt.data_account import edits_text
from geonb.display.words import count, length, listing, number, percent
from geonb.earth.edits import Edit, Edits
from geonb.mt.csamt.transmitter import Transmitter
from geonb.mt.invert1d import Sounding
from geonb.mt.sites import Floats, Sites
from geonb.mt.static_shift import ORIGIN as SHIFT_ORIGIN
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
    transmitter: Transmitter | None = None

    @property
    def periods(self) -> tuple[int, int]:
        """How many are used, of how many that the survey has in the range."""
        used = sum(each.periods_used for each in self.soundings)
        return used, self.periods_lost + sum(each.periods_available for each in self.soundings)


def proposal_text(
    job: Job, depths: Floats, settings: Any, proposed: Edits | None, is_neural: bool = False
) -> tuple[str, list[tuple[str, str]], list[str], list[str]]:
    """The headline, facts, assumptions and warnings of the approval card."""
    usable = [each for each in job.soundings if each.invertible]
    used, available = job.periods
    period = np.concatenate([each.period[each.used] for each in usable])
    components = Counter(_COMPONENTS[each.component] for each in usable)
    what = listing([f"{name} at {count(n, 'station')}" for name, n in components.items()])
    floor, floored = f"{number(100 * settings.error_floor)}%", sum(each.floored for each in usable)
    of_what = " of |Z|"
    if settings.resistivity_floor is not None or settings.phase_floor is not None:
        rho, phase, of_what = 100 * settings.floors.resistivity, settings.floors.phase, ""
        floor = f"{number(rho)}% in resistivity and {number(phase)}° in phase"
    weight = (
        f"smoothing fixed at {settings.smoothing:g}" if settings.smoothing else "smoothest model"
    )
    start = f"{settings.start_resistivity:g} Ω·m" if settings.start_resistivity else None
    start = "the network's model" if is_neural else start or "the median apparent resistivity"
    if settings.start_model:
        start = f"your starting model, and where it gives nothing from {start}"
    facts = [
        (
            "Data",
            f"{what[0].upper()}{what[1:]}, from {number(period.min())} to "
            f"{number(period.max())} s: {used:,} of {available:,} periods.",
        ),
        ("Transmitter", _transmitter_text(job)),
        ("Edits", edits_text(job.corrected, job.edits, settings, proposed)),
        (
            "Left out",
            "\n".join(
                f"{name}: {row.reason or 'by your edits'}" for name, row in job.left_out.items()
            ),
        ),
        (
            "Errors",
            f"The larger of the file's and {floor}{of_what}. "
            f"The floor sets {floored:,} of {used:,}.",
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
            f"{start}.{_bounds_text(settings.bounds)}",
        ),
    ]
    shifted = {row.target for row in job.edits if row.origin == SHIFT_ORIGIN}
    shift = f"corrected at {count(len(shifted), 'station')}" if shifted else "not corrected"
    assumptions = [f"The earth is layered below each station. Static shift is {shift}."]
    if settings.static_shift == "filter":
        assumptions.append("The filter cannot see a shift that neighbouring stations share.")
    if job.transmitter:
        assumptions.append(
            "Each station's layers reach to the transmitter, whose wire is straight and level."
        )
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


def _transmitter_text(job: Job) -> str:
    if not job.transmitter:
        return ""
    wires = [each.wire for each in job.soundings if each.wire]
    ends = " to ".join(f"{north:.5f}°, {east:.5f}°" for north, east in job.transmitter.ends)
    offsets = dict.fromkeys(length(pick(w.offset for w in wires)) for pick in (min, max))
    return (
        f"A wire of {length(wires[0].length)} from {ends}, {' to '.join(offsets)} from the "
        "stations. Its field is modelled, so near-field data are used."
    )


def _bounds_text(bounds: tuple[float | None, float | None] | None) -> str:
    ends = zip(("above", "below"), bounds or (None, None), strict=True)
    limits = " and ".join(f"{side} {end:g}" for side, end in ends if end)
    return f" Resistivity stays {limits} Ω·m." if limits else ""


def not_inverted(job: Job) -> list[str]:
    lines = [
        f"{each.station} gets no model: {each.problem}." for each in job.soundings if each.problem
    ]
    remedy = "Restore data in the edits, change the period range or component, or leave it out"
    return [Notice("\n".join(lines), remedy)] if lines else []

"""What the approval card says of a quasi-3D inversion. Every phrase comes from the numbers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from geonb.agents.mt.inversion_proposal import Job, not_inverted, proposal_text
from geonb.agents.mt.neural.telling import network_fact, range_warnings
from geonb.display.words import count, length, listing, number, percent
from geonb.earth.edits import Edits
from geonb.mt.neural.starting import NeuralStarts
from geonb.mt.quasi3d.area import FAR, LEAST_SHARE, NO_PLACE, Area
from geonb.mt.quasi3d.problem import ArealFit
from geonb.mt.quasi3d.survey import misfits
from geonb.mt.sites import Floats
from geonb.workflow.result import Notice

MOST_3D = 0.2  # of the stations; with more, the volume needs review


@dataclass(frozen=True)
class AreaJob:
    data: Job
    area: Area
    fit: ArealFit
    starts: NeuralStarts | None  # None if no network is wanted

    @property
    def is_neural(self) -> bool:
        """Whether a network's models start the solver, or are the result."""
        return bool(self.starts and self.starts.accepted.any())

    @cached_property
    def network_misfits(self) -> tuple[Floats, float]:
        """The RMS of the network's models on these layers, by station and in all."""
        if not self.starts:
            return np.full(len(self.area.soundings), np.nan), np.nan
        return misfits(self.fit, self.starts.resistivity)

    @property
    def periods(self) -> tuple[int, int]:
        """How many are used, of how many that the survey has in the range."""
        return sum(each.periods_used for each in self.area.soundings), self.data.periods[1]


def card_text(
    job: AreaJob, settings: Any, proposed: Edits | None
) -> tuple[str, list[tuple[str, str]], list[str], list[str]]:
    """The headline, facts, assumptions and warnings of the approval card."""
    area, mesh, (used, available) = job.area, job.area.mesh, job.periods
    lost = available - sum(each.periods_available for each in area.soundings)
    placed = replace(job.data, soundings=area.soundings, periods_lost=lost)
    _, as_in_1d, assumptions, _ = proposal_text(
        placed, job.fit.depths, settings, proposed, job.is_neural
    )
    facts, sides = dict(as_in_1d), np.ptp(mesh.points, axis=0)
    facts["Area"] = (
        f"{length(sides[1])} from west to east, and {length(sides[0])} from south to north. "
        f"Neighbours are about {length(mesh.spacing)} apart."
    )
    facts["Phase tensors"] = dimensions_text(area)
    if job.starts:
        facts["Network"] = _network_text(job.starts, job.network_misfits[1])
    solver = facts.pop("Solver")
    if settings.refine:
        facts |= {"Ties": _ties_text(job, settings), "Solver": solver}
    else:
        facts["Solver"] = "None: the network's models are kept as they are, untied."
    if job.fit.free.any():
        solved = f"solved for at {count(int(job.fit.free.sum()), 'station')}"
        assumptions[0] = f"The earth is layered below each station. Static shift is {solved}."
        assumptions.insert(1, "Shifts are found from the neighbours, and take up some geology too.")
    assumptions.insert(
        0, "This is quasi-3D: currents are modelled in 1D, and never flow between stations."
    )
    verb = "Invert" if settings.refine else "Apply a network, with no refinement, to"
    headline = (
        f"{verb} {count(len(area.soundings), 'station')} for a quasi-3D volume, on "
        f"{percent(used / available)} of the data."
    )
    return headline, list(facts.items()), assumptions, [*doubts(job), *remarks(job)]


def dimensions_text(area: Area) -> str:
    counts = area.dimensions["dimension"].value_counts()
    kinds = [
        f"{kind} at {counts[kind]}" for kind in ("1D", "2D", "3D", "unknown") if kind in counts
    ]
    return (
        f"{listing(kinds)} of {count(len(area.soundings), 'station')}. A station is called 3D, or "
        f"else 2D, if {percent(LEAST_SHARE)} of its inverted periods are."
    )


def _network_text(starts: NeuralStarts, rms: float) -> str:
    name = network_fact(starts.model.card)[1]
    if not starts.accepted.any():
        return f"{name} It takes none of the stations."
    stations = count(int(starts.accepted.sum()), "station")
    return f"{name} Its own models of {stations} have RMS {rms:.2f}."


def _ties_text(job: AreaJob, settings: Any) -> str:
    heights = job.fit.elevation[np.isfinite(job.fit.elevation)]
    relief = float(np.ptp(heights)) if heights.size else 0.0
    how = "They join equal depths."
    if relief:
        how = f"They follow the ground near it, and are level below its {length(relief)} of relief."
    return (
        f"{len(job.area.mesh.pairs):,} between neighbours, with smoothing ratio "
        f"{settings.smoothing_ratio:g}, and weaker where stations are far apart for the depth. "
        + how
    )


def doubts(job: AreaJob) -> list[str]:
    """What makes any volume of these data need review."""
    area, found = job.area, not_inverted(job.data)
    if area.unplaced:
        lines = [f"{name} gets no model: {why}." for name, why in area.unplaced.items()]
        remedy = "Give a table as positions, or leave it out"
        if set(area.unplaced.values()) - {NO_PLACE, FAR}:
            remedy = "Refine, so that the solver models what the network refuses"
        found.append(Notice("\n".join(lines), remedy))
    if area.three_d.mean() > MOST_3D:
        found.append(
            _three_d(area, "so the quasi-3D volume may be wrong anywhere, however well it fits")
        )
    if len(unknown := _called(area, "unknown")) > MOST_3D * len(area.soundings):
        found.append(_unchecked(unknown))
    return found


def remarks(job: AreaJob) -> list[str]:
    """What a reader should know of a volume that meets its criteria."""
    area, total, found = job.area, len(job.area.soundings), list[str]()
    if 0 < area.three_d.mean() <= MOST_3D:
        found.append(_three_d(area, "so distrust the quasi-3D volume below and around those"))
    if 0 < len(unknown := _called(area, "unknown")) <= MOST_3D * total:
        found.append(_unchecked(unknown))
    if len(flat := _called(area, "2D")) > MOST_3D * total:
        told = (
            f"The phase tensor says 2D at {len(flat)} of {total} stations. Layers weaken a narrow "
            "body and spread it sideways, even where they fit"
        )
        found.append(Notice(told, "Check a row of stations across strike with dim 2"))
    if 0 < len(bare := np.array(area.names)[np.isnan(area.elevation)].tolist()) < total:
        told = f"No elevation is known at {listing(bare, 3)}, so the nearest station's is drawn"
        found.append(Notice(told, "Give elevations in a table of positions"))
    if job.starts:
        found += range_warnings(job.starts, "The solver starts from a half-space there")
    return found


def _called(area: Area, dimension: str) -> list[str]:
    return list(area.dimensions.loc[area.dimensions["dimension"] == dimension, "station"])


def _three_d(area: Area, consequence: str) -> Notice:
    names, onset = _called(area, "3D"), float(area.dimensions["period_3d"].median())
    first = min(each.period[each.used][0] for each in area.soundings)
    shorter = f"Keep to periods below {number(onset, 2)} s, where half of them turn 3D, or use"
    return Notice(
        f"The phase tensor says 3D at {len(names)} of {len(area.soundings)} stations "
        f"({listing(names, 4)}), {consequence}",
        f"{shorter if onset > 30 * first else 'Use'} the volume only to start a true 3D inversion, "
        "with the modem workflow",
    )


def _unchecked(names: list[str]) -> Notice:
    told = f"There are no full tensors at {listing(names, 3)}, so 3D structure cannot show there"
    return Notice(told, "Take layering there as an assumption")

"""The agent that turns a survey to one frame."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from geonb.agents.mt.processing.base import (
    ProcessingAgent,
    ScreenedSettings,
    Survey,
    status_with,
    with_history,
)
from geonb.agents.mt.processing.phase_analysis import strike_doubts
from geonb.display.words import count, listing, percent
from geonb.earth.edits import SELECTIONS
from geonb.errors import GeonbError
from geonb.mt.plots.before_after import before_after
from geonb.mt.rotation import rotate_site
from geonb.mt.sites import Site
from geonb.mt.strike import estimate_strike
from geonb.workflow.declaration import setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_WHOLE = (
    "A turn needs all four impedances at a period, and both parts of a tipper, unless it is by a "
    "multiple of 90°"
)


class RotationSettings(ScreenedSettings):
    azimuth: float | None = setting(
        None, "Azimuth", "Where x is to point, clockwise from north; along strike if unset.",
        unit="degrees", ge=-360, le=360,
    )  # fmt: skip


class TensorRotationAgent(ProcessingAgent):
    """Turns the impedances, tippers and errors of `sites` (or a `path`) so that x has `azimuth`.

    QC's edits only steer the estimate of strike. Gives `sites`, `azimuth`, and `frames`: each
    station's frame before and after, and the size of its diagonal against the off-diagonal.
    """

    settings = RotationSettings

    def process(
        self, survey: Survey, inputs: dict[str, Any], settings: RotationSettings
    ) -> AgentResult:
        before, azimuth, why = survey.chosen(), settings.azimuth, ""
        doubts: list[Notice] = []
        if azimuth is None:
            strike = estimate_strike(survey.screened())
            if strike.angle is None:
                raise GeonbError(f"There is no strike to turn to. {strike.note}", "Give an azimuth")
            azimuth, modes = strike.angle, ", so xy is TE" * strike.settled
            why = f" That is the strike{modes}. {strike.note}"
            doubts += strike_doubts(strike)
        turned = {site.name: rotate_site(site, azimuth) for site in before}
        stuck = [s.name for s in before if _data(s)[0] and not _data(turned[s.name])[0]]
        if len(stuck) == len(before):
            raise GeonbError(
                f"No impedance would be left at {listing(stuck)}. {_WHOLE}",
                "Use scalar data in the frame in which they were measured",
            )
        after = replace(
            before, sites=tuple(s if s.name in stuck else turned[s.name] for s in before)
        )
        if stuck:
            doubts.append(Notice(f"Left in their own frame: {listing(stuck)}", _WHOLE))
        lost = {s.name: sum(_data(s)) - sum(_data(after[s.name])) for s in before}
        if losers := [name for name, n in lost.items() if n > 0]:
            total = count(sum(lost[name] for name in losers), "value")
            doubts.append(Notice(f"{total} could not be turned, at {listing(losers)}", _WHOLE))
        doubts += _uncorrected(survey, [s.name for s in before if _mixes(s, after[s.name])])
        frames = pd.DataFrame(
            [(a.name, _frame(a), _frame(b), _diagonal(a), _diagonal(b), lost[a.name])
             for a, b in zip(before, after, strict=True)],
            columns=["station", "azimuth_before", "azimuth_after", "diagonal_before",
                     "diagonal_after", "lost"],
        )  # fmt: skip
        remarks = []
        aside = list(frames["station"][frames["azimuth_before"] % 360 != 0])
        if aside and settings.azimuth:  # the person may have meant "by" so many degrees
            message = (
                f"x did not point north at {listing(aside, 3)}, "
                f"so the turn there is not by {azimuth:g}°"
            )
            remarks.append(Notice(message, "frames gives each azimuth before and after"))
        done = count(len(before) - len(stuck), "station")
        numbers = [KeyNumber("Azimuth of x", f"{azimuth:g}°", "strike" if why else "as given")]
        if len(sizes := frames[["diagonal_before", "diagonal_after"]].dropna()):
            was, now = sizes.median()
            numbers.append(KeyNumber("Diagonal", percent(now), f"of the rest; was {percent(was)}"))
        caption = "Apparent resistivity in the stored frames, and in the new one."
        figure = ResultFigure(before_after, {"before": before, "after": after}, "Rotation", caption)
        where = [name for name in after.names if name not in stuck] if stuck else ["survey"]
        history = dict.fromkeys(where, f"Turned to an azimuth of {azimuth:g} degrees.")
        return AgentResult(
            status_with(doubts),
            f"Turned {done} so that x points {azimuth:g}° clockwise from north.{why}",
            {"frames": frames, "sites": with_history(after, history), "azimuth": azimuth},
            [*doubts, *remarks],
            figures={"rotation": figure} if any(site.components for site in after) else {},
            key_numbers=numbers,
        )


def _mixes(before: Site, after: Site) -> bool:
    old, new = (0.0 if site.rotation is None else site.rotation for site in (before, after))
    return bool(np.any((new - old) % 90))


def _uncorrected(survey: Survey, mixed: list[str]) -> list[Notice]:
    """A reversed dipole can be put right only in the frame in which it was laid out."""
    made = {row.effect for row in survey.edits(with_qc=False)[0]}
    waiting = {
        row.target
        for row in survey.edits()[0]
        if row.action not in SELECTIONS and row.effect not in made
    }
    if not (names := [name for name in mixed if waiting & {name, "*"}]):
        return []
    return [
        Notice(
            f"QC proposes corrections at {listing(names)}, which were turned without them",
            "A turn mixes the elements, so correct first: give the edits of a qc run as edits",
        )
    ]


def _data(site: Site) -> tuple[int, int]:
    """How many impedances and tipper values it holds."""
    tipper = 0 if site.tipper is None else int(np.isfinite(site.tipper).sum())
    return int(np.isfinite(site.z).sum()), tipper


def _frame(site: Site) -> float:
    return 0.0 if site.rotation is None else float(pd.Series(site.rotation).median())


def _diagonal(site: Site) -> float:
    """The median of |diagonal| / |off-diagonal|, which is least along the strike of a 2D earth."""
    on, off = (np.linalg.norm(site.z[:, [0, 1], at], axis=1) for at in ([0, 1], [1, 0]))
    ratio = (on / np.where(off > 0, off, np.nan))[np.isfinite(on) & (off > 0)]
    return float(np.median(ratio)) if ratio.size else np.nan

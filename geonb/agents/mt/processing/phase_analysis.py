"""The agent that finds dimensionality and strike."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from geonb.agents.mt.processing.base import ProcessingAgent, ScreenedSettings, Survey, status_with
from geonb.display.words import count, listing, percent
from geonb.errors import GeonbError
from geonb.mt.arrows import arrow_table
from geonb.mt.dimensionality import DIMENSIONS, SHOWN, dimension_shares, tensor_table
from geonb.mt.plots.columns import survey_line
from geonb.mt.plots.phase_tensors import dimension_section, ellipse_map, ellipse_section
from geonb.mt.plots.roses import strike_roses
from geonb.mt.sites import Sites
from geonb.mt.strike import WIDE, Strike, across_line, strike_of, strikes_by
from geonb.workflow.declaration import setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_MUCH_3D = 0.25


class PhaseSettings(ScreenedSettings):
    seed: int = setting(0, "Seed", "That of the random numbers.", ge=0, lt=2**32)


class PhaseAnalysisAgent(ProcessingAgent):
    """Finds the phase tensors, dimensionality and strike of `sites` (or a `path`).

    Gives `phase_tensors` (by datum), `dimensionality` and `strike_by_station`,
    `strike_by_period` (by decade), `strike` and its 90% `strike_interval` (degrees clockwise from
    north, or None), and `strike_settled`: whether the tipper chose between it and 90° on.
    """

    settings = PhaseSettings

    def process(
        self, survey: Survey, inputs: dict[str, Any], settings: PhaseSettings
    ) -> AgentResult:
        sites = survey.screened()
        if not any(site.components for site in survey.chosen()):
            raise GeonbError(
                f"There is no impedance at {listing(sites.names)}, so no phase tensor",
                "For a tipper alone, use the workflow tipper",
            )
        tensors, arrows, across = tensor_table(sites), arrow_table(sites), across_line(sites)
        strike = strike_of(tensors, arrows, across, settings.seed)
        # Parts take the whole's branch where their own arrows do not choose.
        near = across if strike.angle is None else strike.angle
        by_period, by_station = (
            strikes_by(part, tensors, arrows, near, settings.seed) for part in ("period", "station")
        )
        data = {
            "strike_by_period": by_period,
            "strike_by_station": by_station,
            "dimensionality": dimension_shares(tensors),
            "phase_tensors": tensors[SHOWN],
            "strike": strike.angle,
            "strike_interval": None if strike.angle is None else (strike.low, strike.high),
            "strike_settled": strike.settled,
        }
        doubts = list(_doubts(survey, tensors, strike))
        lacking = [name for name in sites.names if name not in set(tensors["station"])]
        remarks = [
            Notice(
                f"No complete tensor is left at {listing(lacking)}",
                "A phase tensor needs all four impedances at one period",
            )
        ] * (0 < len(lacking) < len(sites))
        return AgentResult(
            status_with(doubts),
            _summary(tensors, strike) + survey.screening_text(sites) * (not tensors.empty),
            data,
            [*doubts, *remarks],
            figures={} if tensors.empty else _figures(sites, data, arrows, strike),
            key_numbers=_key_numbers(tensors, strike),
        )


def _shares(tensors: pd.DataFrame) -> list[str]:
    return [f"{percent((tensors['dimension'] == name).mean())} {name}" for name in DIMENSIONS]


def _interval(strike: Strike) -> str:
    return f"{strike.low:.1f}° to {strike.high:.1f}°".replace("-", "−")


def _summary(tensors: pd.DataFrame, strike: Strike) -> str:
    shares = f" Within errors, the tensors are {listing(_shares(tensors))}." if len(tensors) else ""
    if strike.angle is None:
        return strike.note + shares
    return (
        f"Strike is {strike.angle:.0f}° (90% interval {_interval(strike)}). {strike.note}{shares}"
    )


def _doubts(survey: Survey, tensors: pd.DataFrame, strike: Strike) -> Iterator[Notice]:
    if tensors.empty and len(tensor_table(survey.chosen())):
        yield Notice("Every complete tensor is rejected", "To use them, set keep_flags to all")
    elif tensors.empty:
        yield Notice(
            "There are no phase tensors, which need all four impedances at one period",
            "Take strike from the geology. Such data can still be inverted, in 1D or along a line",
        )
    yield from strike_doubts(strike)


def strike_doubts(strike: Strike) -> Iterator[Notice]:
    if strike.low is not None and strike.high is not None and strike.high - strike.low > WIDE:
        yield Notice(
            f"No one strike suits the survey: the interval is {strike.high - strike.low:.0f}° wide",
            "Look for a band or a group of stations that agree: phase_analysis gives the strike "
            "of each",
        )
    if strike.share_3d > _MUCH_3D:
        yield Notice(
            f"{percent(strike.share_3d)} of the tensors have a significant skew, which no 1D or 2D "
            "earth gives",
            "That means 3D structure, not bad data. Limit a 2D inversion to the unskewed periods",
        )


def _key_numbers(tensors: pd.DataFrame, strike: Strike) -> list[KeyNumber]:
    stations = count(tensors["station"].nunique(), "station")
    numbers = [KeyNumber("Phase tensors", f"{len(tensors):,}", f"at {stations}")]
    if len(tensors):
        usual = DIMENSIONS.index(tensors["dimension"].mode().iloc[0])
        shares = _shares(tensors)
        numbers.append(KeyNumber("Dimension", shares.pop(usual), ", ".join(shares)))
    if strike.angle is None:
        return [KeyNumber("Strike", "none"), *numbers]
    other = "settled by the tipper" if strike.settled else f"or {(strike.angle + 90) % 180:.0f}°"
    return [
        KeyNumber("Strike", f"{strike.angle:.0f}°", other),
        KeyNumber("90% interval", _interval(strike)),
        *numbers,
    ]


def _figures(
    sites: Sites, data: dict[str, Any], arrows: pd.DataFrame, strike: Strike
) -> dict[str, ResultFigure]:
    shown = {"sites": sites, "tensors": data["phase_tensors"]}
    roses = {"tensors": data["phase_tensors"], "arrows": arrows, "strike": strike}
    figures = {
        "tensor_section": ResultFigure(
            ellipse_section,
            shown,
            "Phase tensors",
            "Ellipses as on a map, with north up. A circle is 1D; in 2D the axes lie along and "
            "across strike. Low phases mean that resistivity rises with depth.",
        ),
        "strike_roses": ResultFigure(
            strike_roses,
            roses | {"bands": data["strike_by_period"]},
            "Strike",
            "Both axes of each tensor that is not 1D, with the strike and its 90% interval. "
            "Real induction arrows lie across strike.",
        ),
        "dimensionality": ResultFigure(
            dimension_section,
            shown,
            "Skew and dimensionality",
            "A tensor is 3D if its skew is above 3° and beyond its errors, and 1D if its errors "
            "cannot tell it from a circle.",
        ),
    }
    if survey_line(sites).located:
        figures["tensor_map"] = ResultFigure(
            ellipse_map, shown, "Phase tensor map", "Ellipses at their stations, filled by skew."
        )
    return figures

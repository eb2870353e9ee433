"""The agent that estimates and removes static shift."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from geonb.agents.mt.processing.base import (
    ProcessingAgent,
    ScreenedSettings,
    Survey,
    status_with,
    with_history,
)
from geonb.agents.mt.profile_settings import ShiftRows
from geonb.display.words import count, listing, number
from geonb.earth.edits import Edits
from geonb.errors import GeonbError, SettingsError
from geonb.mt.editing import apply_edits
from geonb.mt.plots.before_after import MOST_CURVES, before_after, changed_curves
from geonb.mt.plots.columns import survey_line
from geonb.mt.qc.summary import mixed_frames
from geonb.mt.sites import Sites
from geonb.mt.static_shift import (
    NOTABLE,
    ORIGIN,
    OTHER_PHASE,
    WINDOW,
    Filter,
    estimate_shifts,
    may_be_geology,
    shift_edits,
)
from geonb.workflow.declaration import setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_EXTREME = 100.0
_NO_REFERENCE = ("unusable", "repeated", "misplaced")


class ShiftSettings(ScreenedSettings):
    shift_filter: Filter = setting(
        "auto",
        "Shift filter",
        "Level each curve with the median or the Hanning mean of its neighbours. auto takes the "
        "smoothest trend that the survey supports, and none applies only shift_factors.",
    )
    shift_window: int = setting(
        WINDOW, "Shift window", "The filter's width. Giving it turns auto into median.",
        unit="stations", ge=3, le=1000,
    )  # fmt: skip
    shift_factors: ShiftRows = setting(
        None, "Shift factors", "A table of known static shifts: station, component and factor."
    )


class StaticShiftAgent(ProcessingAgent):
    """Removes static shift from `sites` (or a `path`), by a spatial filter and given factors.

    Data that are rejected or outside the band, and stations that a `qc_table` calls unusable,
    repeated or misplaced, have no say in the filter. Gives `shifts`, `unresolved_level`, and
    `sites`, which differs from the survey given by the shifts alone. `edits` holds the edits in
    force, followed by the rows that remove the shifts from the survey given.
    """

    inputs = (*ProcessingAgent.inputs, "qc_table")
    settings = ShiftSettings

    def process(
        self, survey: Survey, inputs: dict[str, Any], settings: ShiftSettings
    ) -> AgentResult:
        if settings.shift_filter == "none" and not settings.shift_factors:
            raise SettingsError(
                "With shift_filter none there is nothing to correct", "Give shift_factors too"
            )
        if settings.shift_filter == "auto" and "shift_window" in settings.model_fields_set:
            settings = settings.model_copy(update={"shift_filter": "median"})
        given, edits = survey.given, survey.edits()[0]
        if not any(site.components for site in given):
            raise GeonbError(
                f"There is no impedance to correct at {listing(given.names)}",
                "The tipper has no static shift",
            )
        compared = survey.screened()
        if unfit := _unfit(inputs.get("qc_table"), compared):
            compared = compared.drop(unfit)
        shifts = estimate_shifts(
            given,
            method=settings.shift_filter,
            window=settings.shift_window,
            given=settings.shift_factors,
            compared=compared,
        )
        rows, level = shift_edits(shifts), unresolved_level(shifts)
        how = method_text(shifts, settings.shift_filter, settings.shift_window)
        sites = apply_edits(given, Edits(rows))
        sites = with_history(sites, {"survey": f"Static shift removed {how}."} if rows else {})
        doubts = list(shift_doubts(shifts, compared, settings.shift_filter))
        remarks = list(_remarks(shifts, given, compared, edits))
        done = shifts[shifts["source"] != "none"]
        notable = int((_size(done) > NOTABLE).sum())
        summary = (
            f"Removed static shift from {len(done):,} of {count(len(shifts), 'curve')} {how}; "
            f"{notable:,} moved by more than {NOTABLE - 1:.0%}. {level}"
            if len(done)
            else "No static shift could be estimated, and the data are unchanged."
        )
        data = {
            "shifts": shifts,
            "sites": sites,
            "edits": Edits((*edits, *rows)),
            "unresolved_level": level,
        }
        return AgentResult(
            status_with(doubts),
            summary,
            data,
            [*doubts, *remarks],
            figures=_figures(given, sites, shifts),
            key_numbers=_key_numbers(shifts, notable),
        )


def _unfit(qc_table: Any, sites: Sites) -> list[str]:
    """The stations that QC would not compare others with."""
    if qc_table is None:
        return []
    if not (isinstance(qc_table, pd.DataFrame) and {"station", "verdict"} <= set(qc_table)):
        raise GeonbError(
            "qc_table is not a table of station and verdict", "Give the qc_table of DataQCAgent"
        )
    verdicts = dict(zip(qc_table["station"].astype(str), qc_table["verdict"], strict=True))
    if verdicts.keys().isdisjoint(sites.names):
        raise GeonbError("qc_table names no station of this survey", "Run QC on the same survey")
    unfit = [name for name in sites.names if verdicts.get(name) in _NO_REFERENCE]
    if len(unfit) == len(sites):
        raise GeonbError(
            "qc_table leaves no station fit to compare with",
            "Mend the data, or leave qc_table out to use them as they are",
        )
    return unfit


def _size(shifts: pd.DataFrame) -> "pd.Series[float]":
    """The factors, or their reciprocals where those are larger."""
    return pd.concat([shifts["factor"], 1 / shifts["factor"]], axis=1).max(axis=1)


def _curves(shifts: pd.DataFrame) -> str:
    by_station = shifts.groupby("station", sort=False)["component"].agg(", ".join)
    return listing([f"{station} ({names})" for station, names in by_station.items()])


def method_text(shifts: pd.DataFrame, method: str, window: int) -> str:
    ways = {
        "filter": "an adaptive spatial filter"
        if method == "auto"
        else f"a {method.replace('hanning', 'Hanning')} filter of {window} stations",
        "given": "the factors given",
    }
    used = set(shifts["source"])
    return "by " + " and ".join(text for source, text in ways.items() if source in used)


def unresolved_level(shifts: pd.DataFrame) -> str:
    """What the correction cannot know."""
    filtered, given = (set(shifts["component"][shifts["source"] == s]) for s in ("filter", "given"))
    consequence = "a factor f left over scales resistivities by f and depths by √f"
    if not filtered:
        rest = "; that of the others stays unresolved" * bool((shifts["source"] == "none").any())
        if given:
            return f"The given factors fix the level of their curves{rest}."
        return f"The level of every curve stays unresolved: {consequence}."
    shared = "a shift that most neighbouring stations share"
    if not (loose := sorted(filtered - given)):
        return f"The given factors tie the level, but away from them {shared} stays unresolved."
    return (
        f"The common level of {listing([f'ρ{name}' for name in loose])} stays unresolved, as does "
        f"{shared}: {consequence}."
    )


def shift_doubts(shifts: pd.DataFrame, compared: Sites, method: str) -> Iterator[Notice]:
    left = shifts[(shifts["source"] == "none") & shifts["station"].isin(compared.names)]
    if method != "none" and len(left):
        yield Notice(
            f"Left uncorrected, with no usable data or fewer than two neighbours: {_curves(left)}",
            "Widen shift_window, or give their shift_factors",
        )
    filtered = shifts[shifts["source"] == "filter"]
    if (unlike := may_be_geology(filtered)).any():
        yield Notice(
            f"Phases differ from the neighbours' by over {OTHER_PHASE:g}° too, so the filter may "
            f"have removed geology, at {_curves(filtered[unlike])}",
            "Give known factors as shift_factors, or let a 2D inversion solve for the shifts",
        )
    if (extreme := _size(filtered) > _EXTREME).any():
        yield Notice(
            f"The factor is beyond {_EXTREME:g} at {_curves(filtered[extreme])}",
            "Check the units, gains and dipole lengths",
        )


def _remarks(shifts: pd.DataFrame, sites: Sites, compared: Sites, edits: Edits) -> Iterator[Notice]:
    left = shifts[(shifts["source"] == "none") & ~shifts["station"].isin(compared.names)]
    if len(left):
        yield Notice(
            f"Left uncorrected, being rejected or outside the band: {_curves(left)}",
            "Drop them from sites, or give their shift_factors",
        )
    if (shifts["source"] == "filter").any() and not survey_line(sites).located:
        yield Notice(
            "The stations have no positions, so their numbers or their order say which are "
            "neighbours",
            "If that is wrong, give positions",
        )
    if (shifts["source"] == "filter").any():
        for mixed in mixed_frames(list(sites)):
            yield Notice(mixed.message, "Rotate them to one frame first, so that like meets like")
    if earlier := {row.target for row in edits if row.origin == ORIGIN}:
        yield Notice(
            f"The edits already remove static shift at {count(len(earlier), 'station')}, so these "
            "factors are what remains, and only they are taken out of sites",
            "To estimate the whole shift, delete those rows",
        )


def _key_numbers(shifts: pd.DataFrame, notable: int) -> list[KeyNumber]:
    done = shifts[shifts["source"] != "none"]
    numbers = [
        KeyNumber("Curves corrected", f"{len(done):,}", f"of {len(shifts):,}"),
        KeyNumber("Shifted", f"{notable:,}", f"by more than {NOTABLE - 1:.0%}"),
    ]
    if len(done):
        span = f"{number(done['factor'].min())} to {number(done['factor'].max())}"
        numbers.append(KeyNumber("Factors", span, "measured over corrected resistivity"))
    return numbers


def _figures(before: Sites, after: Sites, shifts: pd.DataFrame) -> dict[str, ResultFigure]:
    size = _size(shifts).groupby(shifts["station"], sort=False).max()
    most = list(size[size > 1].nlargest(MOST_CURVES).index)
    figures = {
        "static_shift": ResultFigure(
            before_after,
            {"before": before, "after": after, "shifts": shifts},
            "Static shift",
            "The factor of each curve, and apparent resistivity before and after dividing by it. "
            "Phases do not change.",
        )
    }
    if most:
        figures["shifted_curves"] = ResultFigure(
            changed_curves,
            {"before": before.select(most), "after": after.select(most)},
            "Largest shifts",
            "The stations that moved most, before (hollow) and after.",
        )
    return figures

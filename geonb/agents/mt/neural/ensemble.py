"""The agent that gives each MT station's resistivity with calibrated intervals."""

from dataclasses import replace
from typing import Any

import pandas as pd

from geonb.agents.mt.inversion_outcome import shown_stations
from geonb.agents.mt.inversion_proposal import Job
from geonb.agents.mt.neural.inversion import AIInversionAgent, AIInversionSettings
from geonb.agents.pages import paged
from geonb.display.words import count, listing, number, percent
from geonb.errors import SettingsError
from geonb.files.documents import Json
from geonb.mt.neural.ensemble import MOST_RMS, Ensemble, ensemble_of
from geonb.mt.neural.inference import LEVEL, widening_of
from geonb.mt.neural.starting import NeuralStarts
from geonb.mt.plots.intervals import PROFILES_PER_PAGE, interval_profiles, interval_widths
from geonb.neural.cards import Card
from geonb.workflow.agent import Proposal
from geonb.workflow.declaration import setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult, KeyNumber, Notice

MOST_MODELS = 1_000_000  # stations times realisations
_SECONDS_PER_MODEL, _SECONDS_PER_REALISATION = 1.5e-4, 2e-3
_LEAST_INSIDE = 0.7
INTERVALS = f"{LEVEL:.0%} intervals"


class EnsembleSettings(AIInversionSettings):
    realisations: int = setting(
        30, "Realisations", "Models of data redrawn within their errors, to show noise's part.",
        ge=0, le=5000,
    )  # fmt: skip
    seed: int = setting(0, "Seed", "Of the redrawn noise.", ge=0)


class EnsembleAgent(AIInversionAgent):
    """`AIInversionAgent`, with `intervals`, `realisations` and the network's `calibration`."""

    settings = EnsembleSettings

    def with_network(
        self, proposal: Proposal, job: Job, starts: NeuralStarts, settings: Any
    ) -> Proposal:
        proposal, card = super().with_network(proposal, job, starts, settings), starts.model.card
        widening_of(card)
        if (models := settings.realisations * len(job.soundings)) > MOST_MODELS:
            raise SettingsError(
                f"{settings.realisations:,} realisations of {len(job.soundings):,} stations are "
                f"over the limit of {MOST_MODELS:,} models",
                "Lower realisations, which the intervals do not depend on",
            )
        told = (
            f"{INTERVALS} from {count(card.shape.members, 'network')}, at stations that they fit "
            f"to RMS {MOST_RMS:g}. {count(settings.realisations, 'realisation')} of the noise."
        )
        seconds = models * _SECONDS_PER_MODEL + settings.realisations * _SECONDS_PER_REALISATION
        return replace(
            proposal,
            headline=f"{proposal.headline} Give {INTERVALS}.",
            facts=[*proposal.facts, ("Ensemble", told)],
            assumptions=[*proposal.assumptions, calibration_text(calibration_of(card))],
            seconds=proposal.seconds + seconds,
        )

    def result_of(
        self, job: Job, starts: NeuralStarts | None, settings: Any, terms: Json
    ) -> AgentResult:
        assert starts
        result = super().result_of(job, starts, settings, terms)
        ensemble = ensemble_of(
            starts, result["model"], terms["depths"], settings.realisations, settings.seed,
            lambda done, total: report_progress(f"Realisation {done} of {total}", done / total),
        )  # fmt: skip
        calibration = calibration_of(starts.model.card)
        result.data |= {"intervals": ensemble.intervals, "calibration": calibration}
        result.data |= {"realisations": ensemble.realisations} if settings.realisations else {}
        if doubts := _doubts(ensemble, starts):
            result.warnings, result.status = [*doubts, *result.warnings], "needs_review"
        if ensemble.intervals.empty:
            result.summary = f"No station has intervals. {result.summary}"
            return result
        stations = count(ensemble.intervals["station"].nunique(), "station")
        factor = number(ensemble.median_factor, 2)
        result.summary = (
            f"The {INTERVALS} at {stations} typically span a factor of {factor} in resistivity. "
            f"{result.summary}"
        )
        inside = f"the model lies within {percent(ensemble.share_inside)} of them"
        # A card has room for five, and the summary gives the first: the data kept.
        result.key_numbers[0] = KeyNumber(INTERVALS, f"×{factor}", f"median span; {inside}")
        result.warnings.append(
            Notice(calibration_text(calibration), "Read the intervals as the least uncertainty")
        )
        lead = {} if result["model"].is_sounding else {"section": result.figures["section"]}
        result.figures = lead | _figures(ensemble, result) | result.figures
        return result


def calibration_of(card: Card) -> pd.DataFrame:
    return pd.DataFrame([{"test": test} | values for test, values in card.errors.items()])


def calibration_text(calibration: pd.DataFrame) -> str:
    tests = calibration.to_dict("records")
    held = "; ".join(f"{percent(r['coverage'])} ({r['test']})" for r in tests if "coverage" in r)
    return (
        "Calibration does not carry over to earths unlike the training's, even where the fit is "
        "good, nor to static shift or 2D and 3D structure."
    ) + f" On unseen synthetic data, the share of true values held was {held}." * bool(held)


def _doubts(ensemble: Ensemble, starts: NeuralStarts) -> list[Notice]:
    found = []
    if ensemble.misfitted:
        told = (
            f"No intervals are given at {listing(ensemble.misfitted)}: the networks miss the data "
            f"there by over RMS {MOST_RMS:g}"
        )
        found.append(Notice(told, "Reject bad bands, or raise the error floor if it is too low"))
    if starts.refused:
        told = f"No intervals are given at {listing(list(starts.refused))}, for want of a model"
        found.append(Notice(told, "See why the network refuses those data"))
    if stretched := [name for name in starts.cautions if name not in ensemble.misfitted]:
        told = f"At {listing(stretched)}, the intervals are uncalibrated: see the network's range"
        found.append(Notice(told, "Choose another network from geonb zoo"))
    if ensemble.share_inside < _LEAST_INSIDE:
        told = f"The model lies within only {percent(ensemble.share_inside)} of the intervals"
        found.append(Notice(told, "Distrust them, or compare a network with another prior"))
    return found


def _figures(ensemble: Ensemble, result: AgentResult) -> dict[str, ResultFigure]:
    table, model, figures = ensemble.intervals, result["model"], {}
    if not model.is_sounding:
        figures["interval_widths"] = ResultFigure(
            interval_widths,
            {"intervals": table, "model": model},
            "Width of the intervals",
            f"The high end of the {INTERVALS} over the low end. Blank where none is given.",
        )
    stations = result["stations"]
    names, note = shown_stations(model, stations[stations["station"].isin(table["station"])])
    for key, title, page in paged("intervals", "Intervals", names, PROFILES_PER_PAGE):
        figures[key] = ResultFigure(
            interval_profiles,
            {"intervals": table[table["station"].isin(page)], "names": page},
            title,
            f"The {INTERVALS}, at the depths for which they were calibrated. Noise alone accounts "
            f"for the inner band; the rest is what no data in this band can tell apart.{note}",
        )
    return figures

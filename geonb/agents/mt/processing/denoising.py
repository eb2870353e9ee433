"""The agent that replaces noise, and says where."""

from typing import Any

import pandas as pd

from geonb.agents.mt.edits import DataSettings
from geonb.agents.mt.processing.base import ProcessingAgent, Survey, status_with, with_history
from geonb.display.words import count, listing, percent
from geonb.mt.denoising import FEWEST, Method, denoise
from geonb.mt.plots.before_after import MOST_CURVES, before_after, changed_curves
from geonb.mt.sites import OFF_DIAGONAL, Sites
from geonb.workflow.declaration import Fraction, setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice


class DenoiseSettings(DataSettings):
    denoising: Method = setting(
        "spikes", "Denoising", "Replace lone spikes, or smooth all the other data as well."
    )
    spike_threshold: float = setting(
        4.0, "Spike threshold", "How many times its curve's scatter a spike lies off the trend.",
        ge=1, le=100,
    )  # fmt: skip
    min_outlier: Fraction = setting(
        0.15, "Least outlier", "The least jump from the trend, as a share of |Z|, to flag.", gt=0
    )


class DenoisingAgent(ProcessingAgent):
    """Replaces spikes in `sites` (or a `path`) by the trend of their neighbours, or smooths.

    Gives `sites`, and `changes`: every value that differs, before and after. The survey's
    findings name the changes too, and EDI export writes them into each file.
    """

    inputs = ("sites", "path")
    settings = DenoiseSettings

    def process(
        self, survey: Survey, inputs: dict[str, Any], settings: DenoiseSettings
    ) -> AgentResult:
        before = survey.chosen()
        found = denoise(before, settings.denoising, settings.spike_threshold, settings.min_outlier)
        changes = found.changes
        spikes = changes[changes["change"] == "spike"]
        doubts, remarks = [], []
        if found.passed_over:
            message = (
                f"Left as read, with under {FEWEST} plane-wave data in a curve or a frame that "
                f"varies with period: {listing(found.passed_over)}"
            )
            doubts.append(Notice(message, "Let qc reject their bad data instead"))
        summary = (
            f"Replaced {count(len(spikes), 'spike')} at "
            f"{count(spikes['station'].nunique(), 'station')} by the trend, with wider errors."
            if len(spikes)
            else "Replaced no spike."
        )
        if passed := len(found.passed_over):
            summary += f" {passed:,} of {count(len(before), 'station')} could not be judged."
        numbers = [KeyNumber("Spikes replaced", f"{len(spikes):,}", "in Z and the tipper")]
        if len(smoothed := changes[changes["change"] == "smoothed"]):
            usual = percent(smoothed["size"].median())
            summary += f" Smoothed {count(len(smoothed), 'value')}, by {usual} in the median."
            numbers.append(KeyNumber("Smoothed", f"{len(smoothed):,}", f"by {usual} in the median"))
            remarks.append(
                Notice(
                    "Smoothed data are not independent, so a misfit to them looks too good",
                    "Judge a model against the data as measured",
                )
            )
        history = {str(name): _history(own) for name, own in changes.groupby("station", sort=False)}
        return AgentResult(
            status_with(doubts),
            summary,
            {"changes": changes, "sites": with_history(found.sites, history)},
            [*doubts, *remarks],
            figures=_figures(before, found.sites, changes),
            key_numbers=numbers,
        )


def _history(changes: pd.DataFrame) -> str:
    spikes = changes[changes["change"] == "spike"].groupby("component", sort=False)["period"]
    where = [f"{name} at {', '.join(f'{p:.4g}' for p in periods)} s" for name, periods in spikes]
    texts = [f"Spikes replaced by the trend, so not as measured: {'; '.join(where)}."] * bool(where)
    smoothed = (changes["change"] == "smoothed").any()
    return " ".join(texts + ["Smoothed along period, so not as measured."] * bool(smoothed))


def _figures(before: Sites, after: Sites, changes: pd.DataFrame) -> dict[str, ResultFigure]:
    if (shown := changes[changes["component"].isin(OFF_DIAGONAL)]).empty:
        return {}
    most = list(shown.groupby("station", sort=False)["size"].max().nlargest(MOST_CURVES).index)
    return {
        "denoising": ResultFigure(
            before_after,
            {"before": before, "after": after, "changes": shown[shown["change"] == "spike"]},
            "Denoising",
            "A cross marks each spike, in resistivity or in phase, that was replaced. "
            "The ends of a curve are never changed.",
        ),
        "denoised_curves": ResultFigure(
            changed_curves,
            {"before": before.select(most), "after": after.select(most)},
            "Largest changes",
            "The stations that changed most, before (hollow) and after.",
        ),
    }

"""The agent that thins a survey's frequencies."""

from dataclasses import replace
from typing import Any

import pandas as pd

from geonb.agents.mt.edits import DataSettings
from geonb.agents.mt.processing.base import ProcessingAgent, Survey, status_with, with_history
from geonb.display.words import count, listing, percent
from geonb.errors import GeonbError, SettingsError
from geonb.mt.decimation import every_nth, per_decade
from geonb.mt.plots.before_after import before_after
from geonb.workflow.declaration import setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_PER_DECADE = 4.0


class DecimationSettings(DataSettings):
    per_decade: float | None = setting(
        None, "Frequencies per decade", f"How many to keep at most; {_PER_DECADE:g} if unset.",
        ge=0.5, le=100,
    )  # fmt: skip
    keep_every: int | None = setting(
        None, "Keep every", "Keep every nth frequency instead, from the highest.", ge=1, le=1000
    )


class FrequencyDecimationAgent(ProcessingAgent):
    """Keeps some of the measured frequencies of `sites` (or a `path`), and changes no value.

    Gives `sites`, and `decimation`: each station's number of frequencies before and after.
    """

    inputs = ("sites", "path")
    settings = DecimationSettings

    def process(
        self, survey: Survey, inputs: dict[str, Any], settings: DecimationSettings
    ) -> AgentResult:
        before, density = survey.chosen(), settings.per_decade or _PER_DECADE
        if settings.keep_every and settings.per_decade:
            raise SettingsError("per_decade and keep_every are both set", "Give only one")
        if step := settings.keep_every:
            rows, rule = every_nth(before, step), f"one in {step}"
        else:
            rows, rule = [per_decade(site, density) for site in before], f"{density:g} a decade"
        kept = [site.at(own) for site, own in zip(before, rows, strict=True) if own.any()]
        if not kept:
            raise GeonbError("No frequency holds data", "Widen the band, or reject fewer data")
        after = replace(before, sites=tuple(kept))
        table = pd.DataFrame(
            {
                "station": before.names,
                "before": [site.frequency.size for site in before],
                "after": [int(own.sum()) for own in rows],
            }
        )
        empty = [name for name in before.names if name not in after.names]
        doubts = [Notice(f"Left out, with no data: {listing(empty)}")] * bool(empty)
        was, now = int(table["before"].sum()), int(table["after"].sum())
        sparse = Notice("The data are no denser than that", "Lower per_decade, or set keep_every")
        shown = {"before": before.select(after.names), "after": after}
        figure = ResultFigure(before_after, shown, "Decimation", "Every value is as measured.")
        return AgentResult(
            status_with(doubts),
            f"Kept {now:,} of {count(was, 'frequency', 'frequencies')} at "
            f"{count(len(after), 'station')}: {rule}, each as measured.",
            {
                "decimation": table,
                "sites": with_history(after, {"survey": f"Frequencies thinned to {rule}."}),
            },
            [*doubts, *[sparse] * (now == was)],
            figures={"decimation": figure} if any(site.components for site in after) else {},
            key_numbers=[
                KeyNumber("Kept", percent(now / was), f"{now:,} of {was:,}"),
                KeyNumber(
                    "Per station",
                    f"{table['after'].median():g}",
                    f"was {table['before'].median():g}",
                ),
            ],
        )

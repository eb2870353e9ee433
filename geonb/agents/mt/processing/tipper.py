"""The agent that draws and sums up induction arrows."""

from typing import Any

from geonb.agents.mt.processing.base import ProcessingAgent, ScreenedSettings, Survey, status_with
from geonb.display.words import count, listing, number, percent
from geonb.errors import GeonbError
from geonb.mt.arrows import LEAST_TIPPER, MEANING, Convention, arrow_summary, arrow_table
from geonb.mt.plots.arrows import arrow_map, arrow_section
from geonb.mt.plots.columns import survey_line
from geonb.workflow.declaration import setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_MANY = 0.05


class TipperSettings(ScreenedSettings):
    arrow_convention: Convention = setting(
        "parkinson",
        "Arrow convention",
        "Parkinson's real arrows point towards conductors, and Wiese's away from them.",
    )


class TipperAnalysisAgent(ProcessingAgent):
    """Finds the induction arrows of `sites` (or a `path`).

    Gives `arrows` (by datum), `arrows_by_station` and `arrow_convention`.
    """

    settings = TipperSettings

    def process(
        self, survey: Survey, inputs: dict[str, Any], settings: TipperSettings
    ) -> AgentResult:
        sites, convention = survey.screened(), settings.arrow_convention
        if (arrows := arrow_table(sites, convention)).empty:
            if len(arrow_table(survey.given)):
                raise GeonbError("No tipper is left", "Widen the band, or reject fewer data")
            raise GeonbError(
                "The survey has no tipper, or one that is zero throughout",
                "Arrows need the vertical magnetic field. For strike, use phase_analysis",
            )
        stations, clear = arrow_summary(arrows), arrows[arrows["significant"]]
        doubts = []
        if len(long := arrows[arrows["real_length"] > 1]) > _MANY * len(arrows):
            message = (
                f"{percent(len(long) / len(arrows))} of the real arrows are longer than 1, at "
                f"{listing(list(long['station'].unique()))}"
            )
            doubts.append(Notice(message, "Away from a coast, suspect noise or the gain of Hz"))
        lacking = [name for name in survey.chosen().names if name not in set(stations["station"])]
        remarks = [Notice(f"No tipper is used at {listing(lacking)}")] * bool(lacking)
        unstated = [s for s in sites if s.tipper is not None and s.tipper_rotation is None]
        if turned := [s.name for s in unstated if s.rotation is not None and s.rotation.any()]:
            message = f"The tipper is taken to share the turned frame of Z at {listing(turned)}"
            remarks.append(Notice(message, "If it does not, state its own as TROT"))
        shown = {"sites": sites, "arrows": arrows, "convention": convention}
        caption = f"{MEANING[convention]}. An arrow with no head is longer than drawn."
        figures = {"arrow_section": ResultFigure(arrow_section, shown, "Arrows by period", caption)}
        if survey_line(sites).located:
            figures = {"arrow_map": ResultFigure(arrow_map, shown, "Arrow map", caption)} | figures
        median = number(arrows["real_length"].median(), 2)
        return AgentResult(
            status_with(doubts),
            f"{len(clear):,} of {count(len(arrows), 'real arrow')} at "
            f"{count(len(stations), 'station')} are longer than {LEAST_TIPPER:g} and than three "
            f"errors. {MEANING[convention]}.",
            {"arrows_by_station": stations, "arrows": arrows, "arrow_convention": convention},
            [*doubts, *remarks],
            figures=figures,
            key_numbers=[
                KeyNumber("Convention", convention.capitalize()),
                KeyNumber("Real arrows", median, "median length"),
                KeyNumber("Significant", percent(len(clear) / len(arrows)), f"of {len(arrows):,}"),
            ],
        )

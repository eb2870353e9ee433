"""An ensemble of sections that all fit the data of a finished inversion."""

from typing import Any

from geonb.agents.questioning.equivalent_outcome import check_questions, outcome
from geonb.agents.questioning.equivalent_settings import DRAWING, LEAST_MEMBERS, EquivalentSettings
from geonb.agents.questioning.subject import QuestionAgent, inquiry_of
from geonb.agents.replies import lineage
from geonb.compute.local import thread_executor
from geonb.earth.questioning.equivalents import Equivalents, equivalents_of
from geonb.errors import GeonbError
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult, Notice


class EquivalentModelsAgent(QuestionAgent):
    """Draws from the 2D section in `result`. An earlier ensemble is only asked the new question.

    Gives `ensemble`, `spread` and the table `draws`. `below` or `above` give `probability_map`,
    and at a place `probability`. A place gives `interval`. `depth_to` gives the table `depths`,
    and at one `distance` also `depth_range`.
    """

    settings = EquivalentSettings

    def run(self, inputs: dict[str, Any], settings: EquivalentSettings) -> AgentResult:
        subject = self.subject(inputs)
        line = lineage(subject) if "ensemble" in subject else [subject]
        inversion = next((each for each in line if "ensemble" not in each), subject)
        if isinstance(ensemble := subject.get("ensemble"), Equivalents):
            before = {"realisations": ensemble.drawn.size, "seed": ensemble.seed}
            asked = settings.model_dump(include=settings.model_fields_set & set(DRAWING))
            if not asked.items() <= (before | {"max_chi2": ensemble.limit}).items():
                ensemble = _drawn(inversion, settings.model_copy(update=before | asked))
        else:
            ensemble = _drawn(subject, settings)
        result = outcome(ensemble, settings)
        if inversion.status == "needs_review" and "ensemble" not in inversion:
            told = "The inversion behind these models needs review"
            result.status = "needs_review"
            result.warnings.append(Notice(told, "They share its faults. See its card"))
        return result


def _drawn(inversion: AgentResult, settings: EquivalentSettings) -> Equivalents:
    count = settings.realisations

    def progress(done: int) -> None:
        report_progress(f"Fitted model {done} of {count}", done / count)

    with thread_executor() as executor:
        inquiry = inquiry_of(inversion, executor)
        check_questions(inquiry.section, settings)
        ensemble = equivalents_of(inquiry, count, settings.seed, settings.max_chi2, progress)
    if len(ensemble) < min(LEAST_MEMBERS, count / 2):
        raise GeonbError(
            f"Only {len(ensemble)} of {count} draws could be fitted to χ² {ensemble.limit:.2f}, "
            f"which is too few. The best came to {ensemble.drawn.min():.2f}",
            "Raise max_chi2 or realisations, or invert again with larger errors",
        )
    return ensemble

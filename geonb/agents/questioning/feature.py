"""The agent that asks whether the data require a feature of a section."""

from dataclasses import replace
from functools import partial
from typing import Any

from geonb.agents.inverting import report_iteration
from geonb.agents.questioning.feature_outcome import Question, beneath_the_mesh, outcome
from geonb.agents.questioning.feature_settings import FeatureSettings
from geonb.agents.questioning.subject import QuestionAgent, inquiry_of, section_of
from geonb.compute.local import thread_executor
from geonb.earth.questioning.feature import forced, judge
from geonb.earth.questioning.feature_place import place_of
from geonb.errors import GeonbError
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult, Notice


class FeatureTestAgent(QuestionAgent):
    """Tests a region of the 2D section in `result`.

    Gives `required`, `verdict`, `seen` and `chi2_before`. If the mesh reaches the region, it also
    gives `evidence`, `chi2_forced`, `chi2_after`, `forced_model`, `contrasts` and `objections`.
    """

    settings = FeatureSettings

    def run(self, inputs: dict[str, Any], settings: FeatureSettings) -> AgentResult:
        subject = self.subject(inputs)
        section, value = section_of(subject), settings.value
        place = place_of(section, settings.region(section), settings.surroundings)
        label = subject.plan.label if subject.plan else subject.get("label", "")
        question = Question(place, settings, label)
        if not place.cover.any():
            return beneath_the_mesh(question)
        if not (place.around or value):
            raise GeonbError(
                "The region leaves no ground to compare it with",
                "Give a smaller region, other surroundings, or a value",
            )
        with thread_executor() as executor:
            report_progress("Weighing the region against the data", 0.0)
            inquiry = inquiry_of(subject, executor)
            judgement = judge(inquiry, place, value)
            again, cost = forced(inquiry, place, value, partial(report_iteration, label="Forced"))
        if value:  # a far value is beyond the linearised problem, but not beyond the real one
            judgement = replace(judgement, cost=cost)
        result = outcome(question, inquiry, judgement, again)
        if subject.status == "needs_review":
            told = "The inversion behind this test needs review"
            result.status = "needs_review"
            result.warnings.append(Notice(told, "The verdict shares its faults. See its card"))
        return result

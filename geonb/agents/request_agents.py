"""The agent that reads a request, and runs nothing."""

import os
import re
from dataclasses import replace
from functools import partial
from typing import Any

from geonb.agents.asking import job_or_question
from geonb.agents.asking_back import asked_back
from geonb.agents.choosing import ANY_INVERSION, choose_workflow
from geonb.agents.questions.challenges import Talk, read_challenge
from geonb.agents.readings import (
    config_of,
    method_by_name,
    reading_of,
    wordings,
)
from geonb.agents.requests import Reading
from geonb.agents.sources import exists
from geonb.agents.understanding import ignored_words, understood
from geonb.workflow.agent import DeclaredAgent
from geonb.workflow.declaration import Settings
from geonb.workflow.registry import workflows
from geonb.workflow.result import AgentResult, Notice

_INVERSIONS = {"ert": "ert_inversion", "seismic": "refraction", "boreholes": "borehole_model"}
_OF_A_LINE = re.compile(
    r"(?<![/\\\w])(?:section|(?:the|mt|my|this) profile|traverse|transect)\b", re.I
)


class ContextInputAgent(DeclaredAgent):
    """Reads a `request` offline into `config`, whose `workflow` is None when it must ask back."""

    inputs = ("request",)

    def run(self, inputs: dict[str, Any], settings: Settings) -> AgentResult:
        request = self.require(inputs, "request")
        read = partial(reading_of, previous=None, variables={})
        challenge = read_challenge(request, Talk()) if isinstance(request, str) else None
        if challenge and challenge.workflow:
            told = f"Read as: {workflows()[challenge.workflow].title} of an earlier result."
            return AgentResult("success", told, {"config": config_of(challenge)})
        reading = challenge or job_or_question(request, read, None, has_data=False)
        if not reading.workflow:
            no_job = "That is a question, and not a job. Which job do you want?"
            return asked_back(reading.question or no_job, config_of(reading))
        jobs = [_settled(job, reading.data_path, request) for job in (reading, *reading.then)]
        warnings: list[str] = [note for job in jobs for note in ignored_words(job)]
        if any(job.workflow not in workflows() for job in jobs):
            warnings.append(Notice("This version of geonb cannot run it", "See `geonb list`"))
        if reading.data_path and not os.path.exists(reading.data_path):  # noqa: PTH110, never raises
            warnings.append(Notice(f"{reading.data_path} does not exist here", "Check the path"))
        said = (understood(wordings()[job.workflow or ""].title, job) for job in jobs)
        config = config_of(replace(jobs[0], then=tuple(jobs[1:])))
        summary = f"Read as: {'. Then '.join(said)}."
        return AgentResult("success", summary, {"config": config}, warnings)


def _settled(job: Reading, first_data: str | None, request: str) -> Reading:
    """With the kind of inversion that its data choose, if it named none. Else its words do."""
    if job.workflow != ANY_INVERSION:
        return job
    data = job.data_path or first_data
    by_name = _INVERSIONS.get(method_by_name(data) or "")
    if not (job.settings or exists(data or "", {})) and _OF_A_LINE.search(request):
        by_name = by_name or "invert_2d"
    return replace(job, workflow=by_name or choose_workflow(ANY_INVERSION, data, job.settings)[0])

"""The result that a question is about."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from geonb.agents.report import ReportAgent, opened
from geonb.earth.grid_section import GridSection
from geonb.earth.questioning.inquiry import Inquiry
from geonb.earth.questioning.posed import Posed
from geonb.errors import GeonbError
from geonb.files.digests import digest_json
from geonb.workflow.agent import DeclaredAgent
from geonb.workflow.result import AgentResult

_INVERT = "Invert MT data with dim 2, an electrical line, or picks, and ask of that result"


class QuestionAgent(DeclaredAgent):
    """Its `result` is a finished one, or its run folder. It needs no approval."""

    inputs = ("result",)

    def fingerprints(self, source: Any) -> dict[str, str]:
        # A run is known by what was approved, since its last digits differ between machines.
        known = ReportAgent().fingerprints(result := opened(source))
        if result.plan or "model" not in result:
            return known
        frame = getattr(result["model"], "to_frame", lambda: None)()
        sums = [] if frame is None else [f"{x:.4g}" for x in frame.sum(numeric_only=True)]
        return known | {"model": digest_json([result.get("label"), sums])}

    def subject(self, inputs: dict[str, Any]) -> AgentResult:
        return opened(self.require(inputs, "result"))


def inquiry_of(result: AgentResult, executor: Executor | None = None) -> Inquiry:
    result = opened(result)
    section = section_of(result)
    return Inquiry(result["problem"], section, executor)


def any_section_of(result: AgentResult) -> GridSection:
    """Raises GeonbError unless the result is one 2D section, from whichever solver."""
    if isinstance(section := result.get("model"), GridSection):
        return section
    if not result:
        raise GeonbError(f"That run has no section. {result.summary}")
    if isinstance(parts := result.get("results"), list) and any("model" in p for p in parts):
        cause = f"That result holds {len(parts)} sections"
        raise GeonbError(cause, 'Choose one, as in result["results"][0]')
    raise GeonbError(f"This needs a 2D section, and {named(result)} holds none", _INVERT)


def section_of(result: AgentResult) -> GridSection:
    """Raises GeonbError unless the result is one 2D section from geonb's own solver."""
    section = any_section_of(result)
    if not isinstance(posed := result.get("problem"), Posed):
        raise GeonbError(
            f"This needs a 2D section from geonb's own solver, and {named(result)} holds none "
            "that can be solved again",
            _INVERT,
        )
    if not np.isfinite(posed.smoothing):
        raise GeonbError("That section is a network's, and was not refined", "Refine it first")
    if section.shown == posed.quantity:
        return section
    title = f"{posed.quantity.capitalize()} behind “{section.title}”"  # such as water content
    return replace(section.showing(posed.quantity), title=title)


def named(result: AgentResult) -> str:
    return f"the result of “{result.title}”" if result.title else "that result"

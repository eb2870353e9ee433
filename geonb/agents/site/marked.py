"""A result whose section has more marks on it, and which can be questioned as before."""

from dataclasses import replace
from typing import Any

import numpy as np

from geonb.agents.questioning.subject import any_section_of
from geonb.earth.course import Course
from geonb.earth.drawing import Drawing
from geonb.earth.marks import Mark
from geonb.earth.section_plot import section_figure
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, Notice

_KEPT = ("problem", "fit", "chi2", "rms", "interface", "holes", "placements")
_OF_LOGS = (
    "Each log is projected onto the line. Its label, where there is room for one, says how far "
    "beside the line the collar is."
)
_OF_DRAWING = (
    "The horizons, faults and proposed holes are interpretation, and no result of the data."
)


def course_of(result: AgentResult) -> Course:
    """That of the data where the run has kept them, since they know the survey's own grid."""
    if posed := result.get("problem"):
        course: Course = posed.profile.course()
        return course
    section = any_section_of(result)
    along, line = section.station_distance, section.line
    if section.near_surface:
        return Course(along, np.full((along.size, 2), np.nan), section.latitude, section.longitude)
    skew = np.nansum((along - line.distance) * line.offset) / (np.nansum(line.offset**2) + 1e-6)
    return Course.of_profile(line, section.latitude, section.longitude, np.degrees(np.arctan(skew)))


def origin_of(result: AgentResult) -> dict[str, Any]:
    """The run that made the model, however many others have marked it since."""
    folder = result.run_dir or (result.member_of and result.member_of[0])
    run = ", ".join(filter(None, [folder.name if folder else None, result.get("label")]))
    own = {"run": run, "summary": result.summary, "in_doubt": result.status == "needs_review"}
    return dict(result.get("origin") or own)


def origin_text(origin: dict[str, Any]) -> str:
    return f"run {origin['run']}" if origin["run"] else "a result that was not stored"


def with_doubt(result: AgentResult) -> AgentResult:
    """A model that is in doubt leaves what is built on it in doubt."""
    if result["origin"]["in_doubt"]:
        told = f"The model itself needs review: it is that of {origin_text(result['origin'])}"
        result.status = "needs_review"
        result.warnings.append(Notice(told, "Settle the warnings on that run's card"))
    return result


def marked(subject: AgentResult, marks: list[Mark], summary: str, **own: Any) -> AgentResult:
    """With `marks` in place of the section's. `own` are further products."""
    section, origin = replace(any_section_of(subject), marks=tuple(marks)), origin_of(subject)
    data = {name: subject[name] for name in _KEPT if name in subject} | own
    is_interpreted = any(mark.interpreted for mark in marks)
    if is_interpreted:
        drawing = Drawing.of(section, course_of(subject), f"{section.title}, {origin_text(origin)}")
        data |= {"interpretation": drawing.points, "drawing": drawing}
    captions = [f"The section is that of {origin_text(origin)}."]
    captions += [_OF_LOGS] * any(mark.kind == "borehole" for mark in marks)
    figure = ResultFigure(
        section_figure,
        {"model": section},
        "Interpreted section" if is_interpreted else "Section with the site's other surveys",
        " ".join(captions + [_OF_DRAWING] * is_interpreted),
    )
    data = {"model": section, "origin": origin} | data
    return with_doubt(AgentResult("success", summary, data, figures={"section": figure}))

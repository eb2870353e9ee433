"""The agent that draws a site's boreholes and refraction interfaces on a section."""

from itertools import groupby
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, ValidationInfo

from geonb.agents.line_job import assumed_velocity
from geonb.agents.questioning.subject import QuestionAgent, any_section_of
from geonb.agents.site.given import UNNAMED, log_rows, refractor_rows
from geonb.agents.site.marked import course_of, marked
from geonb.boreholes.palette import unit_colours
from geonb.display.words import count, length, listing
from geonb.earth.course import Course
from geonb.earth.grid_section import GridSection
from geonb.earth.interface_placing import placed
from geonb.earth.interfaces import traces
from geonb.earth.logs import SHARED_GRID, Log, none_near, placed_logs, why_not_near
from geonb.earth.marks import Mark
from geonb.errors import GeonbError, SettingsError
from geonb.files.documents import Json
from geonb.workflow.declaration import Numbers, Settings, between, setting
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_ROOM = 1 / 60  # of the line's length, for each log
_OFF_LEVEL = 0.1  # of a hole's depth, by which its collar may miss the ground


def _refractors(source: Any, info: ValidationInfo) -> list[Json] | None:
    return refractor_rows(source, info.data.get("velocity"))


def _logs(source: Any, info: ValidationInfo) -> list[Json] | None:
    return log_rows(source, info.data.get("borehole_crs"))


class OverlaySettings(Settings):
    """A setting that says how another is read comes before it."""

    borehole_crs: Annotated[str | None, BeforeValidator(lambda code: code and str(code))] = setting(
        None, "Boreholes' system", "That of their x and y, if their files name none: EPSG:27700."
    )
    boreholes: Annotated[list[Json] | None, BeforeValidator(_logs)] = setting(
        None, "Boreholes", "Their files or folder, or a run that read them."
    )
    corridor: float | None = setting(
        None, "Corridor", "How far beside the line a hole is still drawn; a tenth of its length if "
        "unset.", unit="m", gt=0,
    )  # fmt: skip
    hang_from: Literal["ground", "level"] = setting(
        "ground", "Hang logs from", "The section's ground, or each collar's own level."
    )
    velocity: Annotated[Numbers, between(1, 1e5)] = setting(
        None, "Velocity", "That of each refraction interface; those of its run if unset.",
        unit="m/s",
    )  # fmt: skip
    refraction: Annotated[list[Json] | None, BeforeValidator(_refractors)] = setting(
        None, "Refraction", "A refraction run, or its interface.csv."
    )


class OverlayAgent(QuestionAgent):
    """Draws `boreholes` and the interfaces of a `refraction` on the 2D section of `result`.

    Gives `model` with its marks, the table `holes`, `placements`, and that result's `problem`.
    """

    settings = OverlaySettings

    def run(self, inputs: dict[str, Any], settings: OverlaySettings) -> AgentResult:
        subject = self.subject(inputs)
        section, course = any_section_of(subject), course_of(subject)
        _check(settings)
        marks, how = list(section.marks), dict(subject.get("placements", {}))
        drawn, numbers, warnings, data = list[str](), list[KeyNumber](), list[str](), {}
        if settings.boreholes:
            logs, data["holes"], how["Boreholes"], warnings = _holes(section, course, settings)
            marks = [mark for mark in marks if mark.kind != "borehole"] + logs
            shown = data["holes"][data["holes"]["drawn"]]
            drawn.append(f"{len(shown)} of {count(len(data['holes']), 'borehole')}")
            beside = f"up to {length(round(shown['offset'].abs().max(), 1))} beside the line"
            numbers.append(
                KeyNumber("Holes drawn", f"{len(shown)} of {len(data['holes'])}", beside)
            )
        if settings.refraction:
            found, how["Refraction"] = _interfaces(section, course, settings.refraction)
            marks = [mark for mark in marks if mark.kind != "refractor"] + found
            drawn.append(f"the refraction's interface at {listing([m.label for m in found])}")
            numbers += [KeyNumber(f"At {mark.label}", _depths(mark), "deep") for mark in found]
            warnings += _refraction_notes(settings.refraction, how["Refraction"])
        summary = f"Drew {' and '.join(drawn)} on the section “{section.title}”."
        result = marked(subject, marks, summary, placements=how, **data)
        result.warnings, result.key_numbers = [*result.warnings, *warnings], numbers
        return result


def _check(settings: OverlaySettings) -> None:
    if not (settings.boreholes or settings.refraction):
        raise SettingsError("There is nothing to draw", "Give boreholes or refraction")
    if settings.velocity and not settings.refraction:
        raise SettingsError("velocity is that of a refraction interface", "Give refraction too")


def _holes(
    section: GridSection, course: Course, settings: OverlaySettings
) -> tuple[list[Mark], pd.DataFrame, str, list[str]]:
    logs, how = placed_logs(settings.boreholes or [], course)
    corridor = settings.corridor or course.corridor
    why = _left_out(logs, section.span, corridor)
    if not (shown := [log for log in logs if not why[log]]):
        error = none_near(logs, section.span, corridor, how)
        raise GeonbError(error.problem, f"{error.remedy.rstrip('.')}, or widen corridor")
    table = pd.DataFrame(_row(log, section, why[log]) for log in logs)
    above = dict(zip(logs, table["above_ground"], strict=True))
    if settings.hang_from == "level" and (lost := [g.name for g in shown if np.isnan(above[g])]):
        cause = f"The line has no elevations, or {listing(lost)} no level"
        raise GeonbError(cause, "Give those, or leave hang_from out")
    colours = unit_colours(u for log in logs for u in log.units if u != UNNAMED)
    rise = above if settings.hang_from == "level" else dict.fromkeys(shown, 0.0)
    marks = [mark for log in shown for mark in _marks(log, section, rise[log], colours)]
    hung = "its collar's level" if settings.hang_from == "level" else "the section's ground"
    told = f"Placed {how}. Holes within {length(corridor)} are drawn, each hanging from {hung}."
    notes = [Notice(told, "Check that, or give both their crs")] * (how == SHARED_GRID)
    if far := [f"{log.name} ({why[log]})" for log in logs if why[log]]:
        notes.append(Notice(f"Left out: {listing(far, 8)}", "corridor sets how far holes may lie"))
    if faulty := [f"in {log.name}, {log.note}" for log in shown if log.note]:
        notes.append(Notice(f"Drawn as logged: {listing(faulty)}", "Run borehole_qc"))
    odd = [log for log in shown if abs(above[log]) > max(1, _OFF_LEVEL * log.below_collar.max())]
    if odd and settings.hang_from == "ground":
        notes.append(
            Notice(
                f"The collars of {listing([log.name for log in odd])} lie up to "
                f"{length(max(abs(above[log]) for log in odd))} above or below the section's "
                "ground, from which their logs hang",
                "Check both datums. To draw the logs at their own levels, set hang_from to level",
            )
        )
    return marks, table, told, list(notes)


def _left_out(logs: list[Log], span: tuple[float, float], corridor: float) -> dict[Log, str]:
    """Of holes that would cover each other, the nearest to the line is drawn."""
    why, room = {log: why_not_near(log, span, corridor) for log in logs}, _ROOM * np.ptp(span)
    shown: list[Log] = []
    near = (log for log in logs if not why[log])
    for log in sorted(near, key=lambda log: (round(log.closest, 1), -log.below_collar.max())):
        ends = log.distance[[0, -1]]
        if front := next(
            (g for g in shown if (abs(g.distance[[0, -1]] - ends) < room).all()), None
        ):
            why[log] = f"behind {front.name}"
        else:
            shown.append(log)
    return why


def _row(log: Log, section: GridSection, why: str) -> Json:
    ground = np.interp(log.distance[0], section.edges, section.ground)
    return {
        "hole": log.name,
        "distance": round(log.distance[0], 2) + 0.0,
        "offset": round(log.offset[0], 2) + 0.0,
        "offset_at_foot": round(log.offset[-1], 2) + 0.0,
        "depth": log.below_collar.max(),
        "above_ground": round(log.level - ground, 2) + 0.0 if section.ground.any() else np.nan,
        "drawn": not why,
        "reason": why,
    }


def _marks(log: Log, section: GridSection, rise: float, colours: dict[str, str]) -> list[Mark]:
    ground = np.interp(log.distance, section.edges, section.ground)
    points = np.column_stack([log.distance, log.below_collar - rise + ground - ground[0]]).round(3)
    marks = []
    for unit, group in groupby(range(len(log.units)), log.units.__getitem__):
        if unit and (own := list(group)):
            colour, course = colours.get(unit, colours[""]), points[own[0] : own[-1] + 2]
            marks.append(Mark("borehole", log.name, course, colour, unit, round(log.offset[0], 2)))
    return marks


def _interfaces(section: GridSection, course: Course, rows: list[Json]) -> tuple[list[Mark], str]:
    points, told = placed(rows, course)
    found = traces(points, section.edges, section.ground, course.distance)
    return [Mark("refractor", name, trace) for name, trace in found.items() if len(trace)], told


def _refraction_notes(rows: list[Json], told: str) -> list[Notice]:
    """What was assumed, since this workflow has no approval card to say it."""
    how = told.partition(". ")[0]
    notes = [Notice(f"Interface: {how}", "Check that, or locate both lines")] * ("by x" in how)
    return notes + assumed_velocity(rows, "Give velocity")


def _depths(mark: Mark) -> str:
    return " to ".join(length(end(mark.points[:, 1])) for end in (np.nanmin, np.nanmax))

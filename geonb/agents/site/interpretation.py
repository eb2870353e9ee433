"""The agent that records a person's interpretation of a section."""

from collections import Counter
from typing import Annotated, Any

import numpy as np
from pydantic import BeforeValidator

from geonb.agents.questioning.subject import QuestionAgent, any_section_of
from geonb.agents.site.marked import course_of, marked
from geonb.display.words import count, listing
from geonb.earth.drawn import marks_of, read_drawn
from geonb.earth.grid_section import GridSection
from geonb.earth.marks import Mark
from geonb.errors import SettingsError
from geonb.files.documents import Json
from geonb.workflow.declaration import Settings, setting
from geonb.workflow.result import AgentResult, KeyNumber, Notice

NOUNS = {"horizon": "horizon", "fault": "fault", "hole": "proposed hole"}
Rows = list[Json] | None


def _of_kind(kind: str | None) -> BeforeValidator:
    return BeforeValidator(lambda source: read_drawn(source, kind))


class InterpretationSettings(Settings):
    horizons: Annotated[Rows, _of_kind("horizon")] = setting(
        None, "Horizons", 'Distances and depths in m by label, as in "Rock: 0 7, 50 9", or a table.'
    )
    faults: Annotated[Rows, _of_kind("fault")] = setting(
        None, "Faults", 'On a section, distances and depths in m by label: "F1: 60 2, 58 14". '
        "For boreholes, files of points on faults (x, y, z, fault) and of their orientations.",
        for_all=True,
    )  # fmt: skip
    holes: Annotated[Rows, _of_kind("hole")] = setting(
        None,
        "Proposed holes",
        'The distance and depth of each in m, as in "P1: 35 12", or a table.',
    )
    table: Annotated[Rows, _of_kind(None)] = setting(
        None, "Interpretation", "A table of kind, label, distance and depth, such as an earlier "
        "run's interpretation.csv.",
    )  # fmt: skip


class InterpretationAgent(QuestionAgent):
    """Adds `horizons`, `faults` and proposed `holes` to the 2D section of `result`.

    Gives `model` with its marks, the table `interpretation`, `drawing` for other formats, and that
    result's `problem`. A mark replaces one of the same kind and label.
    """

    interpreted = False
    settings = InterpretationSettings

    def run(self, inputs: dict[str, Any], settings: InterpretationSettings) -> AgentResult:
        subject = self.subject(inputs)
        section, elsewhere = any_section_of(subject), list[str]()
        own = {(mark.kind, mark.label): mark for mark in section.marks if mark.interpreted}
        given = [settings.table, settings.horizons, settings.faults, settings.holes]
        if not any(given):
            raise SettingsError("Nothing was drawn", "Give horizons, faults, holes or a table")
        for rows in filter(None, given):
            marks, moved = marks_of(rows, section, course_of(subject))
            own |= {(mark.kind, mark.label): mark for mark in marks}
            elsewhere += moved
        sizes = Counter(kind for kind, _ in own)
        drawn = listing([count(sizes[kind], noun) for kind, noun in NOUNS.items() if sizes[kind]])
        result = marked(
            subject,
            [*(mark for mark in section.marks if not mark.interpreted), *own.values()],
            f"Interpretation: {drawn} drawn on the section “{section.title}”. This is a reading "
            "of the section, and no result of the data.",
        )
        result.key_numbers = [
            KeyNumber(f"{noun.capitalize()}s", str(sizes[kind]), "interpretation")
            for kind, noun in NOUNS.items()
            if sizes[kind]
        ]
        result.warnings += _notes(section, list(own.values()), elsewhere)
        result.warnings += _of_coordinates(section, result["interpretation"]["crs"].iloc[0])
        return result


def _notes(section: GridSection, marks: list[Mark], elsewhere: list[str]) -> list[Notice]:
    notes = []
    if elsewhere:
        told = f"The distances of {listing(elsewhere)} are used, but their degrees lie elsewhere"
        remedy = "If the table is of another line, delete its column distance to place it by map"
        notes.append(Notice(told, remedy))
    if deep := [mark.label for mark in marks if mark.kind != "hole" and _is_unseen(mark, section)]:
        told = f"Part of {listing(deep)} lies below the depth of investigation"
        notes.append(Notice(told, "The section is no evidence there"))
    return notes


def _of_coordinates(section: GridSection, system: str) -> list[Notice]:
    notes = []
    if section.tie is None:
        so = f"the points' coordinates are on {system}" if system else "the points have none"
        told = f"The line has no map coordinates, so {so}"
        notes.append(Notice(told, "Invert it with crs" + ", and positions or ends" * (not system)))
    if system and not section.ground.any():
        told = "The section has no elevations, so those of the points count from 0 at the ground"
        notes.append(Notice(told, "Invert it with elevations before setting them beside others"))
    return notes


def _is_unseen(mark: Mark, section: GridSection) -> bool:
    along, depth = mark.points.T
    return bool((depth > np.interp(along, section.distance, section.depth_of_investigation)).any())

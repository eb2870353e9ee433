"""The agent that ranks the places for another hole."""

import os
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from pydantic import BeforeValidator

from geonb.agents.questioning.subject import QuestionAgent
from geonb.agents.site.marked import origin_of, with_doubt
from geonb.boreholes.model import GeologicalModel
from geonb.boreholes.plots.siting import gain_figure
from geonb.boreholes.siting import REALISATIONS, SUGGESTIONS, HoleRanking, rank_holes
from geonb.display.text import printable
from geonb.display.words import count, length, number
from geonb.errors import FormatError, GeonbError
from geonb.files.documents import Json
from geonb.files.tables import csv_text, find_table
from geonb.files.text import read_text
from geonb.workflow.declaration import Settings, setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_AXES = [(x + m, y + m) for x, y in (("x", "y"), ("easting", "northing")) for m in ("", "_(m)")]
_NAMES = ("hole", "hole_id", "name", "id")


def _places(source: Any) -> list[Json] | None:
    """Rows of hole, x and y, from a CSV file, a table or pairs of numbers."""
    if source is None:
        return None
    if isinstance(source, str | os.PathLike):
        text, path = read_text(Path(source)), Path(source)
    else:
        table = pd.DataFrame(source)
        is_bare = list(table) == [0, 1]
        text, path = (
            csv_text(table.set_axis(["x", "y"], axis=1) if is_bare else table),
            Path("places"),
        )
    found = find_table(text, path, lambda names: any(set(pair) <= set(names) for pair in _AXES))
    if not (found and found.rows):
        raise FormatError(path, None, "it has no x and y", "Give those, or easting and northing")
    axes, places = next(pair for pair in _AXES if set(pair) <= set(found.header)), []
    for index, row in enumerate(found.rows, 1):
        if None in (place := [row.number(axis) for axis in axes]):
            raise row.error("the place lacks a coordinate", "Give it, or delete the row")
        name = next(filter(None, map(row.text, _NAMES)), f"C{index}")
        places.append({"hole": printable(" ".join(name.split())), "x": place[0], "y": place[1]})
    return places


class NextHoleSettings(Settings):
    suggestions: int = setting(SUGGESTIONS, "Suggestions", "How many holes to site.", ge=1, le=20)
    unit: str | None = setting(
        None, "Unit", "The one whose top and base matter; every base if unset."
    )
    candidates: Annotated[list[Json] | None, BeforeValidator(_places)] = setting(
        None, "Candidates", "A table of the places where a rig can go: x, y and perhaps hole."
    )
    draws: int = setting(
        REALISATIONS, "Draws", "The realisations from which a hole's gain is judged.",
        ge=100, le=2000,
    )  # fmt: skip


class NextHoleAgent(QuestionAgent):
    """Ranks places in the geological model of `result`. Gives `ranking`, and the map `gain`."""

    settings = NextHoleSettings

    def run(self, inputs: dict[str, Any], settings: NextHoleSettings) -> AgentResult:
        subject, offered = self.subject(inputs), settings.candidates or []
        if not isinstance(model := subject.get("model"), GeologicalModel):
            raise GeonbError(
                f"This needs a geological model, and the result of “{subject.title}” holds none",
                "Run borehole_model, and use its result",
            )
        report_progress("Drawing realisations", 0.0)
        ranked = rank_holes(
            model, settings.suggestions, unit=settings.unit, realisations=settings.draws,
            candidates=[(row["x"], row["y"]) for row in offered] or None,
        )  # fmt: skip
        table = ranked.ranking
        if offered:
            table["hole"] = [offered[index - 1]["hole"] for index in table.pop("candidate")]
        caption = (
            "Colours give what one hole would gain alone. Each numbered place takes those before "
            "it as drilled."
        )
        result = AgentResult(
            "success",
            _summary(ranked),
            {"ranking": table, "gain": ranked, "origin": origin_of(subject)},
            _notes(ranked, min(settings.suggestions, len(offered) or settings.suggestions)),
            figures={"gain": ResultFigure(gain_figure, {"ranked": ranked}, "Next hole", caption)},
            key_numbers=_numbers(ranked),
        )
        return with_doubt(result)


def _share(share: float) -> str:
    return f"{number(100 * share, 2)}%"


def _summary(ranked: HoleRanking) -> str:
    best = ranked.ranking.iloc[0]
    return (
        f"A hole at ({best['x']:.0f}, {best['y']:.0f}), {length(np.ceil(best['depth']))} deep, "
        f"would tell most: it is expected to remove {_share(best['gain'])} of the variance of "
        f"{ranked.subject} over the whole model."
    )


def _numbers(ranked: HoleRanking) -> list[KeyNumber]:
    table, several = ranked.ranking, count(len(ranked.ranking), "hole")
    return [
        KeyNumber("Best hole", _share(table["gain"].iloc[0]), "of the variance"),
        KeyNumber("A hole anywhere", _share(float(np.nanmean(ranked.gain))), "on average"),
        *[KeyNumber(f"All {several}", _share(table["total"].iloc[-1]))] * (len(table) > 1),
        KeyNumber("Uncertainty now", length(ranked.deviation), "standard deviation of a base"),
    ]


def _notes(ranked: HoleRanking, wanted: int) -> list[str]:
    told = f"The realisations are enough to site only {count(len(ranked.ranking), 'hole')}"
    return [Notice(told, "Raise draws")] * (len(ranked.ranking) < wanted)

"""What a comparison shows and says of two models."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from geonb.display.words import length, number
from geonb.earth.alignment import (
    Alignment,
    AnySection,
    alignment_of,
    as_grid,
    in_one_frame,
    ratio_of,
)
from geonb.earth.comparison_plot import comparison_sheet
from geonb.earth.grid_section import GridSection
from geonb.earth.quantities import QUANTITIES
from geonb.earth.section import Section
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import KeyNumber, Notice


@dataclass(frozen=True, eq=False)
class Sections:
    """`partial` says why they could not be laid together; it is empty if they were."""

    said: str = ""
    figure: ResultFigure | None = None
    ratio: GridSection | None = None
    key_numbers: list[KeyNumber] = field(default_factory=list)
    notes: list[Notice] = field(default_factory=list)
    partial: str = ""
    other_line: bool = False


def compared_sections(models: dict[str, Any]) -> Sections:
    """`models` are A's and B's, by their titles on the sheet."""
    a, b = models.values()
    if not (isinstance(a, Section | GridSection) and isinstance(b, Section | GridSection)):
        return Sections(partial="only sections of a line are drawn together, and these are not")
    if not (a.line.located and b.line.located):
        return _side_by_side(models, "a lone sounding, or stations with no positions, have no line")
    first, second = as_grid(a), as_grid(b)
    alignment = alignment_of(first, second)
    if a.shown != b.shown:
        words = [QUANTITIES[each.shown].words.lower() for each in (a, b)]
        reason = f"A shows {words[0]} and B {words[1]}, so each has its own colours"
        return _side_by_side(models, reason)
    if alignment is None:
        reason = "they are of different lines, so they share their colours and no frame"
        if first.sensor != second.sensor and None in (first.tie, second.tie):
            reason = "no coordinates place their sensors on one line, so they share only colours"
        return replace(_side_by_side(models, reason), other_line=True)
    first, second = in_one_frame(first, second, alignment)
    ratio = ratio_of(first, second)
    if not np.isfinite(ratio.values).any():
        return _side_by_side(models, "there is no cell that both see")
    framed = dict(zip(models, (first, second), strict=True))
    figure = ResultFigure(
        comparison_sheet,
        {"models": framed, "ratio": ratio},
        "Sections",
        "Both on the same colours and frame. Their ratio is blank unless both see the ground.",
    )
    said, key_numbers = _difference(ratio)
    return Sections(said, figure, ratio, key_numbers, _notes(alignment, b))


def _side_by_side(models: dict[str, AnySection], reason: str) -> Sections:
    light = {
        title: replace(model, deviations=None) if isinstance(model, GridSection) else model
        for title, model in models.items()
    }
    caption = f"A partial comparison: {reason}."
    figure = ResultFigure(comparison_sheet, {"models": light}, "Sections", caption)
    return Sections(figure=figure, partial=reason)


def _difference(ratio: GridSection) -> tuple[str, list[KeyNumber]]:
    factor = np.maximum(ratio.values, 1 / ratio.values)
    if np.nanmax(factor) < 1.005:
        return "The sections are the same.", [KeyNumber("Sections differ by", "nothing")]
    usual, most = (f"{each:.2f}" for each in np.nanpercentile(factor, [50, 90]))
    row, column = np.unravel_index(np.nanargmax(factor), factor.shape)
    where = f"{number(ratio.distance[column])} m along, {length(ratio.depth[row])} deep"
    said = (
        f"Where both see, the sections differ by a factor of {usual} in the median cell, and by "
        f"under {most} in nine cells of ten."
    )
    return said, [
        KeyNumber("Sections differ by", f"× {usual}", f"median; under × {most} in 90% of cells"),
        KeyNumber("B over A, at worst", number(ratio.values[row, column]), where),
    ]


def _notes(alignment: Alignment, second: AnySection) -> list[Notice]:
    if (alignment.scale, alignment.shift) == (1, 0):
        return []
    start, end = (np.nanmin(second.line.distance), np.nanmax(second.line.distance))
    moved = alignment.moved(np.array([start, end]))
    if np.abs(moved - (start, end)).max() < 0.005 * (end - start):
        return []
    told = (
        f"Distances are A's: B's {number(start, 4)} to {number(end, 4)} m is drawn at "
        f"{number(moved[0].round(2), 4)} to {number(moved[1].round(2), 4)} m, where its sensors "
        "stand in A"
    )
    return [Notice(told)]

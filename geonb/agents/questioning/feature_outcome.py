"""What the card says of a feature test. Every phrase comes from the numbers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from geonb.agents.line_outcome import chi2_text
from geonb.agents.questioning.feature_settings import FeatureSettings
from geonb.display.words import length, listing, number, percent
from geonb.earth.comparison_plot import stacked_sheet
from geonb.earth.grid_section import GridSection
from geonb.earth.quantities import QUANTITIES
from geonb.earth.questioning.feature import NEEDED, Judgement
from geonb.earth.questioning.feature_place import Place
from geonb.earth.questioning.feature_plot import objections_figure, outlined, window_on
from geonb.earth.questioning.inquiry import Inquiry
from geonb.inversion.problem import Solution
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_WAYS = {"resistivity": ("more conductive", "more resistive"), "velocity": ("slower", "faster")}
_OBJECTING, _MOST_OBJECTIONS = 1.0, 200  # the least rise of a squared residual that is listed
_NEARLY_ALL = 0.95
_BETTER = 0.97
_SLIGHT = np.log(1.2)
_CLOSE_CALL = 1.3  # times the evidence needed, either way


@dataclass(frozen=True, eq=False)
class Question:
    place: Place
    settings: FeatureSettings
    source: str  # the data of the section

    @property
    def words(self) -> str:
        """Such as "the region 40 to 60 m along the line and 2 to 6 m deep"."""
        region, asked = self.place.region, self.settings
        along, down = (
            " to ".join(number(e, 5) for e in ends) for ends in (region.distance, region.depth)
        )
        if not (asked.distance or asked.polygon):
            return f"the layer {down} m deep"
        shape = "polygon" if asked.polygon else "region"
        return f"the {shape} {along} m along the line and {down} m deep"

    @property
    def other(self) -> str:
        """What it is compared with."""
        if value := self.settings.value:
            return f"{number(value, 5)} {QUANTITIES[self.place.section.shown].unit}"
        return (
            listing(list(self.place.around))
            .replace(" and the ground to its", " and")
            .replace(" and the ground", " and")
        )

    @property
    def reach(self) -> str:
        """The depth of investigation above the region."""
        section = self.place.section
        above = self.place.region.cover(section, bottomless=True).sum(axis=0)
        return length(float(np.average(section.depth_of_investigation, weights=above)))

    def figure(self, models: dict[str, GridSection], caption: str) -> ResultFigure:
        marked = {
            title: outlined(model, self.place, neighbours=not (index or self.settings.value))
            for index, (title, model) in enumerate(models.items())
        }
        inputs = {"models": marked, "window": window_on(self.place)}
        return ResultFigure(stacked_sheet, inputs, "With and without the feature", caption)


def beneath_the_mesh(question: Question) -> AgentResult:
    section = question.place.section
    summary = (
        f"{_unseen(question)} It is also outside the model, which ends "
        f"{length(section.depths[-1])} deep, so nothing was inverted."
    )
    data = {"required": False, "verdict": "unseen", "seen": 0.0, "chi2_before": section.rms**2}
    told = [
        KeyNumber("Verdict", "Unseen", "not required"),
        KeyNumber("Depth supported", question.reach),
    ]
    return AgentResult("success", summary, data | {"of": question.source}, key_numbers=told)


def outcome(question: Question, inquiry: Inquiry, found: Judgement, again: Solution) -> AgentResult:
    stated, section = inquiry.stated, inquiry.section
    residual = (stated.data - again.predicted) / stated.error
    # Data that a robust misfit had set aside count as little as they did.
    trust = (inquiry.worse * stated.error / inquiry.problem.error) ** 2
    fit = inquiry.data.assign(before=inquiry.residual, after=residual)
    fit["rise"] = trust * (fit["after"] ** 2 - fit["before"] ** 2)
    before = float(np.mean(trust * inquiry.residual**2))
    forced, after = ((inquiry.worse * rms) ** 2 for rms in (again.history[0].rms, again.rms))
    title = f"Forced to {question.other if question.settings.value else 'match its surroundings'}"
    model = inquiry.section_of(again.model, title, after**0.5, bounded=False)
    objections = fit[fit["rise"] > _OBJECTING].nlargest(_MOST_OBJECTIONS, "rise")
    data = {
        "required": found.verdict == "required",
        "verdict": found.verdict,
        "evidence": found.evidence,
        "seen": found.seen,
        "chi2_before": before,
        "chi2_forced": forced,
        "chi2_after": after,
        "contrasts": found.contrasts,
        "objections": objections.drop(columns="group").reset_index(drop=True),
        "forced_model": model,
        "test_smoothing": found.weight,
        "of": question.source,
    }
    name = "χ²" if section.near_surface else "RMS"
    was, is_now, at_once = (
        chi2_text(x if name == "χ²" else x**0.5) for x in (before, after, forced)
    )
    summary = (
        f"{_verdict(question, found)} {title}, and inverted again, it takes {name} from {was} to "
        f"{is_now}.{_objectors(fit) * (found.verdict == 'required')}"
    )
    key_numbers = [
        KeyNumber("Verdict", found.verdict.capitalize(), f"{percent(found.seen)} of it is seen"),
        KeyNumber("Evidence", f"{found.evidence:.1f}σ", f"over {NEEDED:g}σ is needed"),
        _contrast(found),
        KeyNumber(f"Misfit, {name}", f"{was} → {is_now}", f"{at_once} before refitting"),
    ]
    notes: list[str] = [*_on_the_region(question), *_on_the_verdict(question, found)]
    result = AgentResult("success", summary, data, notes, key_numbers=key_numbers)
    if after < _BETTER * before:
        why = "has sharp edges" if question.settings.value else "is rougher"
        result.warnings.append(Notice(f"The forced model fits better because it {why}"))
    result.figures = _figures(question, inquiry, model, fit)
    return result


def _verdict(question: Question, found: Judgement) -> str:
    if found.verdict == "unseen":
        return _unseen(question)
    ways, evidence = _WAYS[question.place.section.shown], found.contrasts["evidence"]
    if found.verdict == "required":
        way = ways[int(evidence.iloc[0] > 0)]
        return f"Required: the data need {question.words} to be {way} than {question.other}."
    if found.is_between and evidence.abs().min() > NEEDED:
        sides = zip(evidence, found.contrasts["against"], strict=True)
        told = " and ".join(f"{ways[int(each > 0)]} than {name}" for each, name in sides)
        return f"Not required as a body of its own: {question.words} is {told}, as a step would be."
    alike = question.other if question.settings.value else None
    alike = alike or found.contrasts["against"].iloc[int(evidence.abs().argmin())]
    return f"Not required: the data do not need {question.words} to differ from {alike}."


def _unseen(question: Question) -> str:
    mostly = "mostly " * (question.place.seen > 0)
    return (
        f"The data cannot say: {question.words} lies {mostly}below what they can see. The depth "
        f"of investigation there is {question.reach}."
    )


def _contrast(found: Judgement) -> KeyNumber:
    """That of the comparison which decides."""
    row = found.contrasts.iloc[int(found.contrasts["evidence"].abs().argmin())]
    ends = f"{number(row['low'], 2)} to {number(row['high'], 2)}"
    return KeyNumber("Contrast", f"{number(row['ratio'], 2)}×", f"95% interval {ends}")


def _objectors(fit: pd.DataFrame) -> str:
    groups = fit.groupby("group", sort=False)["rise"].sum().nlargest(3)
    names = list(groups.index[groups > NEEDED])
    return f" The data that object most are those of {'; '.join(names)}." * bool(names)


def _on_the_region(question: Question) -> list[Notice]:
    place, asked, notes = question.place, question.settings, []
    (start, end), (left, right) = place.section.span, place.region.distance
    if 0 < place.seen < _NEARLY_ALL:
        told = f"{percent(1 - place.seen)} of the region lies below what the data can see"
        notes.append(Notice(told, f"Test the part above {question.reach} on its own"))
    inside = place.region.cover(place.section, bottomless=True).sum() / place.region.area
    if inside < _NEARLY_ALL:
        where = ["above the ground"] * (place.region.depth[0] < 0)
        where += ["beyond the end of the line"] * (left < start or right > end)
        told = f"{percent(1 - inside)} of the region lies {' or '.join(where)}, and is left out"
        notes += [Notice(told)] * bool(where)
    if place.is_small:
        notes.append(Notice("The region fills no cell, so whole cells were tested"))
    is_shorter = start < left or right < end
    if place.is_layer and is_shorter and asked.surroundings == "auto" and not asked.value:
        notes.append(Notice("There is no room beside the region, so it was tested as a layer"))
    return notes


def _on_the_verdict(question: Question, found: Judgement) -> list[Notice]:
    value, notes = question.settings.value, []
    if found.verdict == "required" and not value and question.place.is_one_sided:
        told = "It could be compared on one side only, so a step or a gradient would pass too"
        notes.append(Notice(told))
    if found.verdict == "required" and np.abs(np.log(found.contrasts["ratio"])).min() < _SLIGHT:
        told = "The contrast is slight, though firm"
        notes.append(Notice(told, "Errors that many data share could make one as large"))
    if found.evidence <= NEEDED < found.contrasts["evidence"].abs().min() and value:
        notes.append(
            Notice(f"Its contrast suggests otherwise, but a sharp body of {question.other} fits")
        )
    if found.verdict != "unseen" and 1 / _CLOSE_CALL < found.evidence / NEEDED < _CLOSE_CALL:
        notes.append(
            Notice("This is a close call", "Another outline, or other errors, may turn it")
        )
    return notes


def _figures(
    question: Question, inquiry: Inquiry, model: GridSection, fit: pd.DataFrame
) -> dict[str, ResultFigure]:
    posed, shown = inquiry.posed, fit[["distance", "reach", "rise"]]
    return {
        "sections": question.figure(
            {"As inverted": inquiry.section, model.title: model},
            "The region is outlined, and any ground that it is compared with is dotted. A feature "
            "that the data need often comes back just outside the outline.",
        ),
        "objections": ResultFigure(
            objections_figure,
            {
                "data": shown,
                "stretch": question.place.region.distance,
                "reach": posed.reach,
                "logarithmic": posed.logarithmic_reach,
            },
            "Which data object",
            "Large red dots are fitted worse without the feature, and blue ones better.",
        ),
    }

"""What the card says of equivalent models. Every phrase comes from the numbers."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from geonb.agents.line_outcome import chi2_text
from geonb.agents.questioning.equivalent_settings import EquivalentSettings
from geonb.display.words import count, number, percent
from geonb.earth.comparison_plot import stacked_sheet
from geonb.earth.grid_section import GridSection
from geonb.earth.quantities import QUANTITIES
from geonb.earth.questioning.equivalent_places import ends_of, place_text, shares_of, usual_way
from geonb.earth.questioning.equivalent_plot import depth_figure, probability_figure
from geonb.earth.questioning.equivalents import LEVELS, Equivalents, condition
from geonb.errors import GeonbError
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import AgentResult, KeyNumber, Notice

_MOST_UNFITTED = 0.2  # of the draws
_ENOUGH = 19  # members, whose extremes are a 90% interval
_NEARLY_ALL = 0.95
_SHOWN = 2


def check_questions(section: GridSection, asked: EquivalentSettings) -> None:
    """Raise GeonbError for one that has no answer, before any model is drawn."""
    if asked.below or asked.above:
        condition(asked.below, asked.above, "")
    if _is_of_a_place(asked):
        shares_of(section, asked.distance, asked.depth)
    elif asked.distance:
        shares_of(section, asked.distance, 0)
    if asked.way != "auto" and not asked.depth_to:
        raise GeonbError(
            "way belongs to depth_to, which was not given", "Give it, or leave way out"
        )


def _is_of_a_place(asked: EquivalentSettings) -> bool:
    return bool(asked.depth or (asked.distance and not asked.depth_to))


def outcome(ensemble: Equivalents, asked: EquivalentSettings) -> AgentResult:
    """The answers lead, and what the ensemble is follows."""
    check_questions(ensemble.section, asked)
    result = AgentResult("success")
    if asked.below or asked.above:
        _add_probability(result, ensemble, asked)
    if _is_of_a_place(asked):
        _add_interval(result, ensemble, asked)
    if asked.depth_to:
        _add_depths(result, ensemble, asked, asked.depth_to)
    _add_ensemble(result, ensemble)
    result.summary = result.summary.strip()
    return result


def _add_probability(result: AgentResult, ensemble: Equivalents, asked: EquivalentSettings) -> None:
    section, said = ensemble.section, condition(asked.below, asked.above, ensemble.unit)
    chances = ensemble.probability(below=asked.below, above=asked.above)
    result["probability_map"], place = chances, None
    if _is_of_a_place(asked):
        place = np.array([ends_of(asked.distance, section.span), ends_of(asked.depth)])
        share = ensemble.probability(
            below=asked.below, above=asked.above, distance=asked.distance, depth=asked.depth
        )
        hits, total = round(share * len(ensemble)), len(ensemble)
        what = "the ground" if np.ptp(place, axis=1).max() == 0 else "the mean of the ground"
        low, high = map(percent, _binomial_interval(hits, total))
        about = {0: f"under {high}", total: f"over {low}"}.get(hits, f"about {percent(share)}")
        result["probability"] = share
        result.summary += (
            f" The probability that {what} at {place_text(asked.distance, asked.depth)} is {said} "
            f"is {about}: it is so in {hits} of {total} models."
        )
        note = f"{low} to {high}, from {total} models"
        result.key_numbers.append(KeyNumber(f"Probability, {said}", percent(share), note))
    else:
        seen = chances.values[section.investigated & np.isfinite(chances.values)]
        likely, unsure = np.mean(seen >= 0.9), np.mean((seen > 0.1) & (seen < 0.9))
        result.summary += (
            f" Of the cells that the data see, {percent(likely)} are {said} in nine models of ten "
            f"or more, and {percent(unsure)} could be either."
        )
        note = f"of the cells; {percent(unsure)} could be either"
        result.key_numbers.append(KeyNumber(f"Likely {said}", percent(likely), note))
    result.figures["probability"] = ResultFigure(
        probability_figure,
        {"model": chances, "place": place},
        "Probability",
        f"The share of the {len(ensemble)} equivalent models in which each cell is {said}.",
    )


def _binomial_interval(hits: int, total: int) -> tuple[float, float]:
    """Clopper and Pearson's, of 90%."""
    low = betaincinv(hits, total - hits + 1, 0.05) if hits else 0.0
    high = betaincinv(hits + 1, total - hits, 0.95) if hits < total else 1.0
    return float(low), float(high)


def _add_interval(result: AgentResult, ensemble: Equivalents, asked: EquivalentSettings) -> None:
    section, where = ensemble.section, place_text(asked.distance, asked.depth)
    result["interval"] = ensemble.interval(asked.distance, asked.depth)
    low, median, high = (number(end) for end in result["interval"].values())
    there = "There" if "probability" in result else f"At {where}"
    result.summary += f" {there}, nine models in ten lie from {low} to {high} {ensemble.unit}."
    label = f"{QUANTITIES[section.shown].words} there"
    result.key_numbers.append(KeyNumber(label, f"{median} {ensemble.unit}", f"{low} to {high}"))
    if np.count_nonzero(shares_of(section, asked.distance, asked.depth)) > 1:
        told = "Smooth models spread a sharp body out, so its own mean is more extreme than theirs"
        result.warnings.append(Notice(told, "Take a region's contrast as the least that it has"))
    unseen = shares_of(section, asked.distance, asked.depth)[~section.investigated].sum()
    if unseen > 0.5:
        result.status = "needs_review"
        result.summary += " That is below what the data can see, so it reflects the smoothing."
        told = f"At {where}, the models say more of the smoothing than of the ground"
        result.warnings.append(Notice(told, "Ask of ground above the depth of investigation"))


def _add_depths(
    result: AgentResult, ensemble: Equivalents, asked: EquivalentSettings, value: float
) -> None:
    section = ensemble.section
    way = usual_way(section, value) if asked.way == "auto" else asked.way
    table = result["depths"] = ensemble.depth_to(value, way=way)
    named = f"{number(value, 6)} {ensemble.unit}"
    event = f"{section.shown} first {way} through {named}"
    left, right = ends_of(asked.distance, section.span)
    if left == right:
        row = ensemble.depth_to(value, left, way).iloc[0]
        result["depth_range"] = {name: float(row[name]) for name in (*LEVELS, "found")}
        _tell_of_column(result, row, f"At {place_text(left, None)}, {event}", named)
    else:
        within = shares_of(section, asked.distance, 0)[0, section.core] > 0
        where = "the line" if asked.distance is None else place_text(asked.distance, None)
        _tell_of_line(result, table[within], event, named, where.removesuffix(" along"))
    result.figures["depths"] = ResultFigure(
        depth_figure,
        {"model": replace(section, title=f"Depth to {named}", rms=np.nan), "depths": table},
        "Depth to the interface",
        f"Where {event}, going down, on the run's own section. The band holds nine equivalent "
        "models in ten. It has no lower edge where some do not get there within the data's reach.",
    )


def _tell_of_column(result: AgentResult, row: "pd.Series[float]", event: str, named: str) -> None:
    reach = f"the depth of investigation, {number(row['depth_of_investigation'])} m"
    if np.isnan(row["median"]):
        result.summary += f" {event} in only {percent(row['found'])} of the models, above {reach}."
        result.key_numbers.append(KeyNumber(f"Depth to {named}", "not reached", f"above {reach}"))
        return
    deep = f"beyond {reach}" if np.isnan(row["high"]) else f"{number(row['high'])} m"
    ends, median = f"{number(row['low'])} to {deep}", f"{number(row['median'])} m"
    result.summary += f" {event} at a depth of {median}; nine models in ten give {ends}."
    result.key_numbers.append(KeyNumber(f"Depth to {named}", median, ends))


def _tell_of_line(
    result: AgentResult, table: pd.DataFrame, event: str, named: str, where: str
) -> None:
    found, closed = table["median"].dropna(), (table["high"] - table["low"]).dropna()
    if found.empty:
        result.summary += f" Along {where}, most models never reach {named} where the data see."
        result.key_numbers.append(KeyNumber(f"Depth to {named}", "not reached"))
        return
    ends = f"{number(found.min(), 2)} to {number(found.max(), 2)} m"
    share = f"{percent(found.size / len(table))} of " * (found.size < len(table))
    width = f"typically {number(closed.median(), 2)} m wide" if closed.size else "open below"
    result.summary += (
        f" Along {share}{where}, {event} at {ends} deep in the median. Its 90% interval is {width}."
    )
    result.key_numbers.append(KeyNumber(f"Depth to {named}", ends, f"interval {width}"))


def _add_ensemble(result: AgentResult, ensemble: Equivalents) -> None:
    section, drawn, spread = ensemble.section, ensemble.drawn, ensemble.spread()
    kept, limit = len(ensemble), chi2_text(ensemble.limit)
    seen = spread.values[section.investigated]
    factor = number(float(np.nanmedian(seen)), 2) if np.isfinite(seen).any() else "unknown"
    draws = {"draw": np.arange(drawn.size) + 1, "chi2": drawn, "kept": drawn <= ensemble.limit}
    result.data |= {"ensemble": ensemble, "spread": spread, "draws": pd.DataFrame(draws)}
    models = f"All {kept}" if kept == drawn.size else f"{kept} of the {drawn.size}"
    is_alone = not result.summary
    result.summary += f" {models} models that were drawn fit the data to χ² {limit} or better."
    result.summary += f" In a usual cell, nine in ten lie within a factor of {factor}." * is_alone
    fits = f"{chi2_text(ensemble.chi2.min())} to {chi2_text(ensemble.chi2.max())}"
    result.key_numbers += [
        KeyNumber("Models that fit", f"{kept} of {drawn.size}", f"χ² {fits}; the limit is {limit}"),
        KeyNumber("90% interval", f"× {factor}", "high over low, in the median cell"),
    ]
    if lost := drawn.size - kept:
        told = f"{count(lost, 'draw')} could not be fitted to χ² {limit}, and no result uses them"
        result.warnings.append(Notice(told, "They may be the boldest, so the spread may be larger"))
        result.status = "needs_review" if lost > _MOST_UNFITTED * drawn.size else result.status
    if ensemble.damping < _NEARLY_ALL:
        told = (
            "The section is so rough that models as rough cannot be fitted, so their random part "
            f"was cut to {percent(ensemble.damping)}. The true spread is wider"
        )
        result.status = "needs_review"
        result.warnings.append(Notice(told, "Check the inversion's errors and mesh"))
    if kept < _ENOUGH:
        told = f"With {kept} models, an interval is their whole range, and holds less than 90%"
        result.warnings.append(Notice(told, "Raise realisations"))
    members = {each.title: each for each in (ensemble[n] for n in range(min(_SHOWN, kept)))}
    median = ensemble.quantile(0.5)
    result.figures |= {
        "members": ResultFigure(
            stacked_sheet,
            {"models": {section.title: section} | members},
            "Equivalent models",
            "The run's own section is the smoothest that fits. The others fit too: trust only "
            "what they share.",
        ),
        "spread": ResultFigure(
            stacked_sheet,
            {"models": {median.title: median, spread.title: spread}},
            "Median and spread",
            "Each cell's median, and the high end of its 90% interval over the low end.",
        ),
    }

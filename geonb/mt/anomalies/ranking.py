"""The ranked tables of stations and of periods, and the edits that follow from them."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd

from geonb.earth.edits import Edit, Edits
from geonb.errors import SettingsError, sentence
from geonb.mt.anomalies import verdicts as say
from geonb.mt.anomalies.scoring import Scored, score_survey
from geonb.mt.curves import folded
from geonb.mt.editing import edit_site
from geonb.mt.qc.conventions import corrections
from geonb.mt.qc.report import ends_of, runs_of
from geonb.mt.sites import Floats, Site, Sites
from geonb.mt.static_shift import shift_edits

THRESHOLD = 5.0  # Gaussian noise passes this in one complex datum of 270,000
ORIGIN = "qc:anomaly"
_USUAL_ERROR = 0.05
_WHY = {
    say.SPIKE: "A spike, far off the neighbouring periods",
    say.INCONSISTENT: "Misses every layered earth, by far more than the survey's other curves",
}
_TESTS = ["period_score", "space_score", "pattern_score"]
_DATA = ["station", "period", "component", "score", "kind", "reason", *_TESTS]


@dataclass(frozen=True, eq=False)
class Anomalies:
    """Scores are departures in robust standard deviations, and NaN where a test was impossible."""

    stations: pd.DataFrame  # every station, the most unusual first
    data: pd.DataFrame  # every datum that was judged, likewise
    edits: Edits  # proposed; none for what may be geology


def find_anomalies(sites: Sites, threshold: float = THRESHOLD) -> Anomalies:
    """Rank a survey's stations and data. Only a score of `threshold` or more is unusual.

    Faults of convention that QC corrects are taken out first, and count as unusual where most
    stations are free of them. The edits do not repeat those corrections.
    """
    if not threshold > 0:
        raise SettingsError(f"threshold is {threshold}", "Give a number above zero")
    fixes = corrections(sites)
    corrected = Sites(tuple(edit_site(site, fixes[site.name]) for site in sites))
    by_station = defaultdict(list)
    for each in score_survey(corrected):
        by_station[each.curve.station].append(each)
    rare = 2 * sum(map(bool, fixes.values())) <= max(len(sites), 2)
    stations = [
        _station(site, by_station[site.name], threshold, _convention(site, fixed, fixes) * rare)
        for site, fixed in zip(sites, corrected, strict=True)
    ]
    scored = [each for site in sites for each in by_station[site.name]]
    data = [row for each in scored for row in _data(each, threshold)]
    table = pd.DataFrame(data, columns=_DATA).astype(
        dict.fromkeys(["period", "score", *_TESTS], float)
    )
    edits = [row for each in scored for row in _edits(each, threshold)]
    return Anomalies(_ranked(pd.DataFrame(stations)), _ranked(table), Edits(tuple(edits)))


def _ranked(table: pd.DataFrame) -> pd.DataFrame:
    table = table.sort_values("score", ascending=False, kind="stable", ignore_index=True)
    table.insert(0, "rank", np.arange(1, len(table) + 1))
    return table


def _convention(site: Site, fixed: Site, fixes: dict[str, list[Edit]]) -> list[say.Remark]:
    """Its score is the size of the correction, in errors of 5%."""
    if not fixes[site.name]:
        return []
    pairs = [(folded(site, name), folded(fixed, name)) for name in site.components]
    size = max(
        np.median(np.abs(np.log(a[held] / b[held])))
        for a, b in pairs
        if (held := np.abs(a) > 0).any()
    )
    text = ". ".join(row.reason for row in fixes[site.name])
    return [say.Remark(float(size) / _USUAL_ERROR, say.CONVENTION, text)]


def _station(
    site: Site, scored: list[Scored], threshold: float, more: list[say.Remark]
) -> dict[str, object]:
    found = [*more, *(remark for each in scored for remark in say.remarks(each, threshold))]
    found = sorted((each for each in found if np.isfinite(each.score)), key=lambda r: -r.score)
    score = found[0].score if found else np.nan
    told = ". ".join(remark.text for remark in found if remark.text)
    if not found:
        kind, told = say.UNJUDGED, "Too few plane-wave data, and no stations to compare them with"
    elif score < threshold:
        kind, told = say.ORDINARY, told or "Nothing stands out"
    else:
        # A fault in the curve explains its other departures better than geology does.
        kinds = [each.kind for each in found if each.score >= threshold]
        kind = say.BAD if kinds[0] == say.OTHER and say.BAD in kinds else kinds[0]
    return {
        "station": site.name,
        "score": score,
        "kind": kind,
        "reason": sentence(told),
        "unusual_data": sum(bool(k) for each in scored for k in say.datum_kinds(each, threshold)),
        "level_score": _largest([np.array([each.level_score]) for each in scored]),
        "scatter_score": _largest([np.array([each.scatter_score]) for each in scored]),
        "period_score": _largest([each.period_score for each in scored]),
        "space_score": _largest([each.space.score for each in scored]),
        "pattern_score": _largest([each.pattern_score for each in scored]),
    }


def _largest(scores: list[Floats]) -> float:
    return float(np.fmax.reduce(np.concatenate([[np.nan], *scores])))


def _data(scored: Scored, threshold: float) -> list[tuple[object, ...]]:
    curve, kinds = scored.curve, say.datum_kinds(scored, threshold)
    scores = np.column_stack(
        [scored.score, scored.period_score, scored.space.score, scored.pattern_score]
    )
    return [
        (
            curve.station, curve.period[index], curve.component, score, kind or say.ORDINARY,
            kind and f"{say.datum_reason(scored, index, kind, threshold)}.", *tests,
        )
        for index, (kind, (score, *tests)) in enumerate(zip(kinds, scores.tolist(), strict=True))
        if np.isfinite(score)
    ]  # fmt: skip


def _edits(scored: Scored, threshold: float) -> list[Edit]:
    curve, kinds = scored.curve, np.array(say.datum_kinds(scored, threshold))
    rows = [
        Edit("reject", curve.station, curve.component, *ends_of(run), None, why, ORIGIN)
        for kind, why in _WHY.items()
        for run in runs_of(curve.period.tolist(), set(curve.period[kinds == kind].tolist()))
    ]
    if not say.is_shifted(scored, threshold):
        return rows
    shift = {"station": curve.station, "component": curve.component, "source": "filter"}
    return [*shift_edits(pd.DataFrame([shift | {"factor": np.exp(scored.level)}])), *rows]

"""Answers from a result's tables of fit, of rejected data and of findings."""

from dataclasses import replace

import numpy as np
import pandas as pd

from geonb.agents.questions.answers import Answer, key_numbers, named_in, table_of
from geonb.agents.questions.rows import PARTS, names_of, of_named, ranked
from geonb.agents.requests.phrases import any_of
from geonb.agents.requests.sentence import Sentence
from geonb.display.words import count, listing, number, percent
from geonb.workflow.result import AgentResult

_BEST = "best|better|well|lowest|smallest|good"
# What the rows of a fit can be grouped by, with the words for it. The first that it has is usual.
_PARTS = {name: PARTS[name] for name in ("station", "electrode", "shot", "survey")} | {
    "period": "periods?|frequency|frequencies",
    "component": "components?|modes?|te|tm",
    "quantity": "phases?",
    "geophone position": "geophones?|receivers?",
    "reading": "readings?|picks?|quadrupoles?|measurements?",
}
_OF_FIT = "fit|fits|fitted|fitting|misfits?|rms|residuals?|chi|chi2"
_NAMED, _REASONS = 3, 5


def misfit(result: AgentResult, question: Sentence) -> Answer | None:
    rows = _residuals(result, question)
    if rows is not None and (
        question.find(f"{_PARTS['quantity']}|(?:which|what) (?:{_PARTS['reading']})")
        or any(names_of(part, rows[part], question) for part in PARTS if part in rows)
    ):
        return fits(result, question)
    blind = table_of(result, "blind_test", "hole")
    if blind is not None and named_in(question, blind["hole"]):
        return fits(result, question)
    if "rms" not in result:
        told = key_numbers(result, "misfit", "χ²", "blind", "honoured", "inside")
        table = table_of(result, "comparison" if "comparison" in result else "methods")
        return Answer(told, table) if told else None
    rms = result["rms"]
    text = f"The RMS misfit is {rms:.2f}, and χ² is {result.get('chi2', rms**2):.2f}."
    if rows is not None and "shot" in rows:
        seconds = np.sqrt(((rows["observed"] - rows["predicted"]) ** 2).mean())
        text += f" Unweighted, the times miss by an RMS of {number(seconds * 1e3)} ms."
    if (history := table_of(result, "history", "iteration")) is not None:
        runs = [name for name in ("station", "survey", "attempt") if name in history]
        most = "at most " * any(history[name].nunique() > 1 for name in runs)
        text += f" It took {most}{count(int(history['iteration'].max()), 'iteration')}."
    tables = (table_of(result, name) for name in ("series", "attempts"))
    return Answer(f"{text} {result.summary}", next((t for t in tables if t is not None), None))


def fits(result: AgentResult, question: Sentence) -> Answer | None:
    """The parts of a survey, ranked by the RMS of their stored, weighted residuals."""
    if question.find("bad|poor") and not question.find(_OF_FIT):
        return findings(result, question)
    if "comparison" in result and not any(map(question.find, _PARTS.values())):
        return Answer(result.summary, table_of(result, "comparison"))
    if (rows := _residuals(result, question)) is not None:
        if not (held := [part for part in _PARTS if part in rows]):
            return None
        named = [p for p in held if p in PARTS and names_of(p, rows[p], question)]
        asked = [part for part in held if question.find(_PARTS[part])]
        part, scope = [*(p for p in asked if p not in named), *named, *held][0], ""
        for other in (p for p in named if p != part):  # "which periods fit worst at S04?"
            rows, names = of_named(rows, other, question)
            scope += f"At {other} {listing(names)} alone. "
        found = _ranked(rows, part, "RMS", question)
        is_of_all = part == "station" and not named
        return replace(found, text=scope + found.text + _unfitted(result) * is_of_all)
    if (blind := table_of(result, "blind_test", "hole", "error")) is not None:
        part = "unit" if question.find("units?|contacts?") else "hole"
        return _ranked(
            blind.assign(squared=blind["error"] ** 2), part, "RMS blind error (m)", question
        )
    return None if question.find(_OF_FIT) else findings(result, question)


def _residuals(result: AgentResult, question: Sentence) -> pd.DataFrame | None:
    """The used rows of the fit, with a column for each kind of part that they have."""
    if (fit := table_of(result, "fit", "observed", "predicted", "error", "used")) is None:
        return None
    rows = fit[fit["used"]]
    rows = rows.assign(squared=((rows["observed"] - rows["predicted"]) / rows["error"]) ** 2)
    if "record" in rows:
        rows = rows.assign(shot=rows["record"]).rename(columns={"receiver_x": "geophone position"})
        rows["reading"] = "shot " + _joined(rows, ["shot", "geophone position"], " at ") + " m"
    elif {*"abmn"} <= {*rows}:
        rows["reading"] = _joined(rows, [*"abmn"], "-")
    is_of_electrodes = question.find(_PARTS["electrode"]) or not question.find(
        f"{_PARTS['reading']}|{_PARTS['survey'] if 'survey' in rows else '(?!)'}"
    )
    if {*"abmn"} <= {*rows} and is_of_electrodes:  # a reading counts for each of its electrodes
        kept = [name for name in ("survey", "reading", "squared") if name in rows]
        return rows.melt(kept, [*"abmn"], value_name="electrode").query("electrode > 0")
    return rows


def _joined(rows: pd.DataFrame, columns: list[str], joint: str) -> pd.Series:
    texts = rows[columns].astype(str)
    return texts[columns[0]].str.cat(texts[columns[1:]], sep=joint)


def _unfitted(result: AgentResult) -> str:
    """Only stations that are inverted alone have a target each."""
    if (stations := table_of(result, "stations", "station", "fitted", "iterations")) is None:
        return ""
    missed = list(stations.loc[~stations["fitted"].astype(bool), "station"])
    return f" The target is missed at {listing(missed)}." if missed else " All reach the target."


def _ranked(rows: pd.DataFrame, part: str, measure: str, question: Sentence) -> Answer:
    groups = rows.groupby(part)["squared"]
    table = pd.DataFrame({"rms": np.sqrt(groups.mean()), "data": groups.size()})
    is_best = bool(question.find(_BEST)) and not question.find("not|dont|didnt|least")
    return ranked(
        table, "rms", question, measure=measure, spelt="{:.2f}".format, rising=is_best,
        ends=("worst", "best"),
    )  # fmt: skip


def rejected(result: AgentResult, question: Sentence) -> Answer | None:
    kept = key_numbers(result, "kept")
    edits, rows = table_of(result, "edits", "reason"), table_of(result, "rejected", "reason")
    if rows is None and edits is None:
        is_checked = "edits" in result or "findings" in result
        return Answer(f"Nothing was rejected. {kept}".strip()) if is_checked else None
    # Only a step that lists the edits again is sure to have applied them.
    steps = [name for name, step in result.get("step_results", {}).items() if "edits" in step]
    lead = "It applied" if steps and steps[-1] not in ("load", "qc") else "QC proposed"
    if rows is not None:
        counts = rows["reason"].value_counts(sort=False).sort_values(ascending=False, kind="stable")
        reasons = [f"{reason} ({n:,})" for reason, n in counts.items()]
        text = f"{lead} {count(len(rows), 'rejection')}: {listing(reasons, _NAMED)}."
        return Answer(f"{text} {kept}".strip(), counts.rename("rejected").reset_index())
    assert edits is not None
    where = next(
        (name for name in ("station", "hole", "target", "shot") if name in edits), "action"
    )
    loaded = table_of(result, "survey", where)
    if named := named_in(question, (edits if loaded is None else loaded)[where]):
        edits = edits[edits[where].isin(named)]
        if edits.empty:
            return Answer(f"No edit touches {listing(named)}.")
    places = edits.groupby(["action", "reason"], sort=False)[where].unique()
    told = [
        f"{str(action).capitalize()} at {listing(list(map(str, names)), _NAMED)}: {reason}."
        for (action, reason), names in zip(places.index, places, strict=True)
    ]
    told[_REASONS:] = ["The table has the rest."] * (len(told) > _REASONS)
    text = f"{lead} {count(len(edits), 'edit')}. {' '.join(told)} {kept}"
    return Answer(text.strip(), edits.replace("", np.nan).dropna(axis="columns", how="all"))


def shifts(result: AgentResult, question: Sentence) -> Answer | None:
    if "sites" not in result:
        return None
    steps = [step["name"] for step in result.get("steps", ())]
    how = next((d["settings"].get("static_shift") for d in result.decisions), None)
    is_corrected = not {"static_shift", "soundings"}.isdisjoint(steps) or how not in (None, "none")
    text = (
        "This run corrected static shift."
        if is_corrected
        else "This run corrected no static shift."
    )
    if (table := table_of(result, "shifts", "station", "component", "factor")) is None:
        return Answer(text)
    if named := named_in(question, table["station"]):
        table = table[table["station"].isin(named)]
    table = table.sort_values("factor", key=lambda x: -np.abs(np.log(x)), kind="stable")
    rows = table[["station", "component", "factor"]].head(_NAMED).to_numpy()
    told = listing([f"{station} {part} ({number(factor)})" for station, part, factor in rows])
    lead = "The largest factors" if is_corrected else "The largest factors left in the fit"
    tally = "" if named else key_numbers(result, "corrected", "shifted")
    return Answer(f"{text} {lead}: {told}. {tally}".strip(), table)


def of_a_code(result: AgentResult, question: Sentence) -> Answer | None:
    """Where the checks found what the question names: "which holes have overlaps?"."""
    for name, place in (("flags", "station"), ("findings", "where")):
        if (table := table_of(result, name, "code", place)) is None:
            continue
        for code, rows in table.groupby("code"):
            if question.find(any_of([str(code).replace("_", " ")])):
                named = named_in(question, table[place])
                rows = rows[rows[place].isin(named)] if named else rows
                places = [f"{where} ({n})" for where, n in rows[place].value_counts().items()]
                text = f"The checks noted “{code}” {count(len(rows), 'time')}"
                return Answer(f"{text}{f': {listing(places)}' * bool(places)}.", rows)
    return None


def findings(result: AgentResult, question: Sentence) -> Answer | None:
    if "findings" not in result:
        return None
    if (table := table_of(result, "findings", "severity", "where", "message")) is None:
        return Answer("The checks found nothing to report.")
    stations = table_of(result, "survey", "station")
    if named := named_in(question, table["where"] if stations is None else stations["station"]):
        about = table[["where", "message"]].agg(" ".join, axis="columns")
        table = table[[bool(named_in(Sentence.of(text), named)) for text in about]]
        if table.empty:
            return Answer(f"The checks found nothing to report of {listing(named)}.")
    tally = [f"{n} {severity}" for severity, n in table["severity"].value_counts().items()]
    text = f"The checks made {count(len(table), 'finding')} ({', '.join(tally)}). "
    checked = table_of(result, "qc_table", "station", "share_kept")
    if checked is not None and not named and question.find(_PARTS["station"]):
        least = checked[checked["share_kept"] < 1].nsmallest(_NAMED, "share_kept")
        told = [f"{name} ({percent(x)})" for name, x in least[["station", "share_kept"]].to_numpy()]
        text += f"The stations with the least data kept: {listing(told)}. " * bool(told)
    if checked is not None and not named and "flagged" in checked and question.find("flagged"):
        text += f"{checked['flagged'].sum():,} of {checked['data'].sum():,} data are flagged. "
    text += f"The first: {table['message'].iloc[0].rstrip('.')}."
    return Answer(text, table[["severity", "where", "message", "remedy"]])

"""Two runs side by side: their settings, data, fit and sections."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geonb.agents.jobs import run
from geonb.agents.line_outcome import chi2_text
from geonb.agents.questioning.compared_data import Pairing, is_fit, misfits, pairing_of
from geonb.agents.questioning.compared_runs import COMPARE, Side, differing_settings, sides_of
from geonb.agents.questioning.compared_sections import compared_sections
from geonb.agents.questioning.subject import QuestionAgent
from geonb.display.words import count, listing, number
from geonb.earth.grid_section import GridSection
from geonb.errors import GeonbError
from geonb.workflow.declaration import Numbers, Settings, setting
from geonb.workflow.result import AgentResult, KeyNumber, Notice

Run = AgentResult | Path | str
_MOST_IN_A_TITLE = 3  # settings


def compare(a: Run, b: Run | None = None, **options: Any) -> AgentResult:
    """The settings, data, fit and sections of two results, run folders or members of `results`.

    A run that holds two results needs no `b`. Takes the options of `run`.
    """
    return run(COMPARE, [a] if b is None else [a, b], **options)


class CompareSettings(Settings):
    members: Numbers = setting(
        None,
        "Members",
        "Which of their results to compare, for runs that hold several: two numbers, from 1. "
        "0 is a run itself.",
    )


class CompareAgent(QuestionAgent):
    """Compares the two results or run folders in `result`.

    Gives the tables `runs`, `settings`, `data_used`, `misfits` and `used_by_one`, and `ratio`, the
    section of B over A. `partial` says what could not be compared, and is otherwise empty.
    """

    settings = CompareSettings

    def fingerprints(self, source: Any) -> dict[str, str]:
        runs = source if isinstance(source, list | tuple) else [source]
        return {
            f"{letter}.{name}": digest
            for letter, known in zip("AB", map(super().fingerprints, runs), strict=False)
            for name, digest in known.items()
        }

    def run(self, inputs: dict[str, Any], settings: CompareSettings) -> AgentResult:
        sides = sides_of(self.require(inputs, "result"), settings.members)
        for letter, side in zip("AB", sides, strict=True):
            if "model" not in side.result:
                raise GeonbError(
                    f"{letter}, the result of “{side.run.title}”, holds no model",
                    "Compare two inversions",
                )
        result = AgentResult("success", data={"runs": _runs(sides)})
        differences = _add_settings(result, sides)
        models = zip(_titles(sides, differences), (s.result["model"] for s in sides), strict=True)
        sections = compared_sections(dict(models))
        _add_data(result, sides, other_line=sections.other_line)
        result.key_numbers += sections.key_numbers
        result.figures = {"sections": sections.figure} if sections.figure else {}
        result.data |= {"ratio": sections.ratio} if sections.ratio else {}
        result["partial"], result.summary = sections.partial, f"{result.summary} {sections.said}"
        doubts = [
            Notice(f"{letter} needs review", "Read the warnings on its card too")
            for letter, side in zip("AB", sides, strict=True)
            if side.result.status != "success"
        ]
        result.warnings += [*sections.notes, *doubts]
        if sections.partial:
            result.status = "needs_review"
            result.summary = f"A partial comparison: {sections.partial}. {result.summary}"
        result.summary = " ".join(result.summary.split())
        return result


def _runs(sides: tuple[Side, Side]) -> pd.DataFrame:
    """What each came to, which its settings may have left open."""
    rows = []
    for letter, side in zip("AB", sides, strict=True):
        model = side.result["model"]
        reach = np.asarray(getattr(model, "depth_of_investigation", np.nan), float)
        reach = reach[model.core] if isinstance(model, GridSection) else reach
        reach = reach[np.isfinite(reach)]
        weight = side.get("smoothing")
        rows.append(
            {"run": letter, "of": side.name, "status": side.result.status}
            | {"smoothing": weight if isinstance(weight, float) else np.nan}
            | {"depth_of_investigation": np.median(reach) if reach.size else np.nan}
        )
    return pd.DataFrame(rows)


def _add_settings(result: AgentResult, sides: tuple[Side, Side]) -> pd.DataFrame | None:
    if (table := differing_settings(*sides)) is None:
        result.warnings.append(Notice("The settings of a single agent's result are not stored"))
        return None
    names = listing(table["setting"].tolist(), 3)
    result["settings"] = table
    result.summary = f"The runs differ in {names}." if names else "The runs' settings are the same."
    result.key_numbers.append(KeyNumber("Settings that differ", str(len(table)), names))
    return table


def _titles(sides: tuple[Side, Side], differences: pd.DataFrame | None) -> list[str]:
    """Each one's letter, with what sets it apart if that is soon said."""
    models = [getattr(side.result["model"], "title", side.run.title) for side in sides]
    if differences is None or models[0] != models[1] or len(differences) > _MOST_IN_A_TITLE:
        return [f"{letter}: {title}" for letter, title in zip("AB", models, strict=True)]
    names = differences["setting"]
    own = (
        (names + " " + differences[c]).mask(differences[c] == "none", "no " + names) for c in "ab"
    )
    return [
        f"{letter}: {', '.join([title, *told])}"
        for letter, title, told in zip("AB", models, own, strict=True)
    ]


def _add_data(result: AgentResult, sides: tuple[Side, Side], *, other_line: bool) -> None:
    first, second = (side.get("fit") for side in sides)
    if not (is_fit(first) and is_fit(second)):
        return
    # The electrodes of two lines have the same numbers, and their readings nothing in common.
    pairing = None if other_line else pairing_of(first, second)
    table = misfits(first, second, pairing)
    own = [chi2_text(each) for each in table.iloc[0, 1:]]
    if pairing:
        result["data_used"] = pairing.counts()
    result["misfits"] = table
    if pairing is None or pairing.shared.empty:
        result.summary += (
            f" They share no datum, so their χ² of {own[0]} and {own[1]} are on different terms."
        )
        result.key_numbers.append(KeyNumber("Misfit, χ²", " and ".join(own), "of different data"))
        return
    result["used_by_one"] = pairing.used_by_one
    _tell_of_data(result, pairing, own)


def _tell_of_data(result: AgentResult, pairing: Pairing, own: list[str]) -> None:
    both, only_a, only_b, _ = pairing.counts()["count"]
    apart = f"{only_a:,} by A only, and {only_b:,} by B only" if only_a or only_b else "all of them"
    common = [chi2_text(pairing.chi2(side, "a")) for side in "ab"]
    ratio = pairing.error_ratio
    whose = "their" if np.allclose(ratio, 1) else "A's"
    result.summary += (
        f" On the {both:,} {pairing.plural} that both used, and with {whose} errors, A fits to χ² "
        f"{common[0]} and B to {common[1]}."
    )
    result.key_numbers += [
        KeyNumber("Data used by both", f"{both:,}", apart),
        KeyNumber("χ² on those", " and ".join(common), f"{' and '.join(own)} on their own terms"),
    ]
    result["error_ratio"] = float(ratio.median())
    if whose != "their":
        other = [chi2_text(pairing.chi2(side, "b")) for side in "ab"]
        result.summary += f" With B's errors, that is {other[0]} and {other[1]}."
        ends = f"median; {number(ratio.min(), 2)} to {number(ratio.max(), 2)}"
        result.key_numbers.append(KeyNumber("B's errors over A's", number(ratio.median()), ends))
    if changed := pairing.changed:
        told = (
            f"{count(changed, 'datum', 'data')} of those that both used "
            f"{'has' if changed == 1 else 'have'} another value in B, as after a correction, a "
            "rotation or a new survey. Each run is judged against its own values"
        )
        result.warnings.append(Notice(told))

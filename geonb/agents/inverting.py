"""The controls of every method's inversion, and the comparison of several values of them."""

import itertools
from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, model_validator

from geonb.display.words import count, listing
from geonb.earth.blocks import read_blocks
from geonb.earth.comparison_plot import comparison_sheet
from geonb.errors import SettingsError
from geonb.files.documents import Json
from geonb.workflow.agent import GatedAgent, Proposal
from geonb.workflow.declaration import Range, Series, Settings, between, setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.options import kind_of
from geonb.workflow.products import file_stem
from geonb.workflow.progress import as_part
from geonb.workflow.result import STATUSES, AgentResult, KeyNumber, Notice

MOST_VARIANTS = 12
ModelRows = Annotated[
    list[Json] | None, BeforeValidator(lambda table: None if table is None else read_blocks(table))
]


class InversionControls(Settings):
    target_rms: Annotated[Series, between(1e-3, 100, required=True)] = setting(
        1.0, "Target RMS", "The misfit to reach."
    )
    smoothing: Annotated[Series, between(1e-6, 1e9)] = setting(
        None, "Smoothing", "A fixed weight of roughness; if unset, the largest that fits.",
        solver=True,
    )  # fmt: skip
    start_resistivity: Annotated[Series, between(1e-3, 1e7)] = setting(
        None, "Start", "Starting half-space; the median apparent resistivity if unset.",
        unit="Ω·m", solver=True,
    )  # fmt: skip
    start_model: ModelRows = setting(
        None,
        "Starting model",
        "An earlier model.csv, or a table of resistivity with top, base, left and right. The "
        "starting half-space fills the rest.",
        solver=True,
    )
    bounds: Range = setting(
        None, "Bounds", "The least and greatest resistivity; none is an open end.",
        unit="Ω·m", solver=True,
    )  # fmt: skip
    max_depth: Annotated[Series, between(1, 6.4e6)] = setting(
        None, "Greatest depth", "Where the last layer begins; from the skin depths if unset.",
        unit="m",
    )  # fmt: skip
    max_iterations: int = setting(
        30, "Most iterations", "The most iterations of one inversion.", solver=True, ge=1, le=1000
    )

    @model_validator(mode="after")
    def _start_within_bounds(self) -> Self:
        low, high = self.bounds or (None, None)
        for start in np.atleast_1d(self.start_resistivity or []):
            if not (low or 0) <= start <= (high or np.inf):
                raise SettingsError(
                    f"start_resistivity {start:g} lies outside the bounds", "Change one of the two"
                )
        return self


class SectionControls(InversionControls):
    smoothing_ratio: Annotated[Series, between(0.01, 100, required=True)] = setting(
        1.0, "Smoothing ratio", "Horizontal to vertical smoothing; above 1 favours layers.",
        solver=True,
    )  # fmt: skip
    cell_size: Annotated[Series, between(0.01, 1e6)] = setting(
        None, "Cell size", "Width of the cells at the stations; from their spacing if unset.",
        unit="m",
    )  # fmt: skip


def variants(settings: Settings) -> dict[str, Any]:
    """The settings with one value from each list, by a label that is empty if there is no list."""
    lists = {
        name: value
        for name, field in type(settings).model_fields.items()
        if kind_of(field) == "series" and isinstance(value := getattr(settings, name), tuple)
    }
    choices = [dict(zip(lists, each, strict=True)) for each in itertools.product(*lists.values())]
    if len(choices) > MOST_VARIANTS:
        raise SettingsError(
            f"The values of {listing(list(lists))} make {len(choices)} inversions",
            f"Compare at most {MOST_VARIANTS}",
        )
    return {
        ", ".join(f"{name} {value:.10g}" for name, value in each.items()): settings.model_copy(
            update=each
        )
        for each in choices
    }


class InversionAgent(GatedAgent):
    """A gated inversion. A list of values for a control runs each, under one approval.

    A subclass sees one value at a time. Its result holds `model`, `rms` and perhaps `roughness`.
    """

    @abstractmethod
    def propose_one(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        """What one inversion would do."""

    @abstractmethod
    def run_one(self, inputs: dict[str, Any], settings: Any, terms: Json) -> AgentResult:
        """Carry out one inversion on the terms of its proposal."""

    def propose(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        each = {label: self.propose_one(inputs, one) for label, one in variants(settings).items()}
        first = next(iter(each.values()))
        if len(each) == 1:
            return first
        facts = [("Compare", f"{count(len(each), 'inversion')}: {'; '.join(each)}.")]
        for name in dict.fromkeys(name for one in each.values() for name, _ in one.facts):
            texts = {label: dict(one.facts).get(name, "none") for label, one in each.items()}
            varied = "\n".join(f"With {label}: {text}" for label, text in texts.items())
            facts.append(
                (name, varied if len(set(texts.values())) > 1 else texts[next(iter(each))])
            )
        differences = [
            {key: value for key, value in one.terms.items() if value != first.terms.get(key)}
            for one in each.values()
        ]
        return replace(
            first,
            headline=f"{first.headline} Do so {len(each)} times, and compare.",
            terms=first.terms | {"variants": differences},
            facts=facts,
            assumptions=list(dict.fromkeys(a for one in each.values() for a in one.assumptions)),
            warnings=list(dict.fromkeys(w for one in each.values() for w in one.warnings)),
            seconds=sum(one.seconds for one in each.values()),
        )

    def run(self, inputs: dict[str, Any], settings: Any) -> AgentResult:
        terms, each = (
            inputs.get("terms") or self.propose(inputs, settings).terms,
            variants(settings),
        )
        if len(each) == 1:
            return self.run_one(inputs, settings, terms)
        results = {}
        for index, (label, one) in enumerate(each.items()):
            with as_part(label, index, len(each)):
                results[label] = self.run_one(inputs, one, terms | terms["variants"][index])
            results[label]["label"] = label
        return _compared(results)


def _compared(results: dict[str, AgentResult]) -> AgentResult:
    table = pd.DataFrame(
        {
            "settings": label,
            "status": result.status,
            "rms": result["rms"],
            "roughness": result.get("roughness", float("nan")),
        }
        for label, result in results.items()
    )
    models = {label: result["model"] for label, result in results.items()}
    shared = [w for w in next(iter(results.values())).warnings if _in_all(w, results)]
    own = [
        Notice(f"With {label}: {getattr(w, 'message', w)}", getattr(w, "remedy", ""))
        for label, result in results.items()
        for w in result.warnings
        if w not in shared
    ]
    passed, span = int((table["status"] == "success").sum()), table["rms"].agg(["min", "max"])
    sheet = ResultFigure(
        comparison_sheet,
        {"models": models, "table": table},
        "Comparison",
        "One model for each value, on the same colours. Trust what they have in common.",
    )
    return AgentResult(
        max((result.status for result in results.values()), key=STATUSES.index),
        f"Compared {count(len(results), 'inversion')}, with RMS from {span['min']:.2f} to "
        f"{span['max']:.2f}. {passed} of them {'meets' if passed == 1 else 'meet'} the criteria.",
        {"comparison": table, "results": list(results.values())}
        | {f"model_{file_stem(label.replace('.', 'p'))}": model for label, model in models.items()},
        [*shared, *own],
        figures={"comparison": sheet},
        key_numbers=[KeyNumber(label, f"RMS {r['rms']:.2f}") for label, r in results.items()],
    )


def _in_all(warning: str, results: dict[str, AgentResult]) -> bool:
    return all(warning in result.warnings for result in results.values())

"""The controls of every method's inversion, and the comparison of several values of them."""

import itertools
from abc import abstractmethod
from dataclasses import replace
from typing import Annotated, Any, Self, get_args

import numpy as np
import pandas as pd
from pydantic import BeforeValidator, model_validator

from geonb.compute.backends import as_member, ensemble_executor
from geonb.compute.local import map_tasks
from geonb.display.words import count, listing, number, percent
from geonb.earth.blocks import paint, read_blocks
from geonb.earth.comparison_plot import comparison_sheet
from geonb.earth.line import Floats
from geonb.errors import SettingsError
from geonb.files.documents import Json
from geonb.inversion.problem import Iteration
from geonb.workflow.agent import GatedAgent, Proposal
from geonb.workflow.declaration import Range, Series, Settings, between, setting
from geonb.workflow.figures import ResultFigure
from geonb.workflow.products import file_stem
from geonb.workflow.progress import as_part, report_progress
from geonb.workflow.result import STATUSES, AgentResult, KeyNumber, Notice

MOST_VARIANTS = 12
ModelRows = Annotated[
    list[Json] | None, BeforeValidator(lambda table: None if table is None else read_blocks(table))
]


class SolverControls(Settings):
    target_rms: Annotated[Series, between(1e-3, 100, required=True)] = setting(
        1.0, "Target RMS", "The misfit to reach."
    )
    smoothing: Annotated[Series, between(1e-6, 1e9)] = setting(
        None, "Smoothing", "A fixed weight of roughness; if unset, the largest that fits.",
        solver=True,
    )  # fmt: skip
    max_iterations: int = setting(
        30, "Most iterations", "The most iterations of one inversion.", solver=True, ge=1, le=1000
    )


class InversionControls(SolverControls):
    """Those of a model of resistivity."""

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

    @model_validator(mode="after")
    def _start_within_bounds(self) -> Self:
        check_start("start_resistivity", self.start_resistivity, self.bounds)
        return self


class CellControls(Settings):
    smoothing_ratio: Annotated[Series, between(0.01, 100, required=True)] = setting(
        1.0, "Smoothing ratio", "Horizontal to vertical smoothing; above 1 favours layers.",
        solver=True,
    )  # fmt: skip
    cell_size: Annotated[Series, between(0.01, 1e6)] = setting(
        None, "Cell size", "Width of the cells at the sensors; from their spacing if unset.",
        unit="m",
    )  # fmt: skip


class SectionControls(CellControls, InversionControls):
    pass


def check_start(name: str, starts: Any, bounds: Range) -> None:
    low, high = bounds or (None, None)
    for start in np.atleast_1d(starts or []):
        if not (low or 0) <= start <= (high or np.inf):
            raise SettingsError(
                f"{name} {start:g} lies outside the bounds", "Change one of the two"
            )


def variants(settings: Settings) -> dict[str, Any]:
    """The settings with one value from each list, by a label that is empty if there is no list."""
    lists = {
        name: value
        for name, field in type(settings).model_fields.items()
        if float in get_args(field.annotation)
        and isinstance(value := getattr(settings, name), tuple)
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
        members = [
            (inputs, one, terms | own)
            for one, own in zip(each.values(), terms["variants"], strict=True)
        ]
        with ensemble_executor() as executor:
            if executor:
                results = map_tasks(
                    self._run_member,
                    members,
                    executor=executor,
                    progress=lambda n, of: report_progress(f"Inversion {n} of {of}", n / of),
                )
                return _compared(dict(zip(each, results, strict=True)))
        results = []
        for index, (label, member) in enumerate(zip(each, members, strict=True)):
            with as_part(label, index, len(each)):
                results.append(self.run_one(*member))
        return _compared(dict(zip(each, results, strict=True)))

    def _run_member(self, member: tuple[dict[str, Any], Any, Json]) -> AgentResult:
        with as_member():
            return self.run_one(*member)


def _compared(results: dict[str, AgentResult]) -> AgentResult:
    table = pd.DataFrame(
        {
            "settings": label,
            "status": result.status,
            "rms": result["rms"],
            "roughness": result.get("roughness", float("nan")),
        }
        | ({"network_rms": result["network_rms"]} if "network_rms" in result else {})
        for label, result in results.items()
    )
    models = {label: result["model"] for label, result in results.items()}
    passed, span = int((table["status"] == "success").sum()), table["rms"].agg(["min", "max"])
    sheet = ResultFigure(
        comparison_sheet,
        {"models": models, "table": table},
        "Comparison",
        "One model for each value, on the same colours. Trust what they have in common.",
    )
    together = gathered(results, "With")
    return replace(
        together,
        summary=f"Compared {count(len(results), 'inversion')}, with RMS from {span['min']:.2f} to "
        f"{span['max']:.2f}. {passed} of them {'meets' if passed == 1 else 'meet'} the criteria.",
        data={"comparison": table} | together.data,
        figures={"comparison": sheet},
        key_numbers=[KeyNumber(label, f"RMS {r['rms']:.2f}") for label, r in results.items()],
    )


def gathered(results: dict[str, AgentResult], preposition: str) -> AgentResult:
    """The worst status, each warning once, `results`, and each model under a key for its files."""
    shared = [w for w in next(iter(results.values())).warnings if _in_all(w, results)]
    own = [
        Notice(f"{preposition} {label}: {getattr(w, 'message', w)}", getattr(w, "remedy", ""))
        for label, result in results.items()
        for w in result.warnings
        if w not in shared
    ]
    data: dict[str, Any] = {"results": list(results.values())}
    for place, (label, result) in enumerate(results.items(), 1):
        key = f"model_{file_stem(label.replace('.', 'p'))[:48]}"
        data[f"{key}_{place}" if key.casefold() in map(str.casefold, data) else key] = result[
            "model"
        ]
        result["label"] = label
    status = max((result.status for result in results.values()), key=STATUSES.index)
    return AgentResult(status, "", data, [*shared, *own])


def start_text(settings: InversionControls, usual: float, distance: Floats, depth: Floats) -> str:
    """Where the solver starts, and its bounds. `distance` and `depth` are the cells'."""
    start = f"{number(np.ravel(settings.start_resistivity or usual)[0])} Ω·m"
    return start_in_words(start, settings, "Ω·m", distance, depth)


def start_in_words(start: str, settings: Any, unit: str, distance: Floats, depth: Floats) -> str:
    """`start` fills what the settings' `start_model` leaves open."""
    if blocks := settings.start_model:
        covered = np.isfinite(paint(blocks, distance, depth))
        rest = f", which covers {percent(covered.mean())} of the cells, in {start}"
        start = f"your model of {count(len(blocks), 'block')}" + rest * (not covered.all())
    low, high = settings.bounds or (None, None)
    limits = [f"above {low:g}"] if low else []
    limits += [f"below {high:g}"] if high else []
    return start + f", {listing(limits)} {unit}" * bool(limits)


def at_bounds(values: Floats, bounds: tuple[float | None, float | None] | None) -> bool:
    low, high = bounds or (None, None)
    return bool(np.any(values < 1.02 * (low or 0)) or np.any(1.02 * values > (high or np.inf)))


def report_iteration(iteration: Iteration, label: str = "") -> None:
    told = f"{label}: " * bool(label) + f"Iteration {iteration.number}: RMS {iteration.rms:.2f}"
    # The number of iterations is not known ahead, so the bar slows as it fills.
    report_progress(told, 1 - 0.85**iteration.number)


def _in_all(warning: str, results: dict[str, AgentResult]) -> bool:
    return all(warning in result.warnings for result in results.values())

"""ERT under the interface that a refraction line gives, with one approval for both."""

from copy import copy
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import create_model

from geonb.agents.ert.inversion import ErtInversionAgent
from geonb.agents.ert.inversion_settings import ErtInversionSettings
from geonb.agents.ert.loading import ErtLoaderAgent
from geonb.agents.inverting import variants
from geonb.agents.joint.seismic_line import SeismicLineAgent
from geonb.agents.line_outcome import chi2_text
from geonb.agents.seismic.inversion import RefractionAgent
from geonb.agents.seismic.inversion_settings import RefractionSettings
from geonb.display.words import estimate, listing
from geonb.earth.interfaces import read_interfaces
from geonb.errors import GeonbError, SettingsError
from geonb.files.documents import Json
from geonb.seismic.invert.profile import Profile, profile_of
from geonb.seismic.refractor import refractor_of
from geonb.workflow.agent import GatedAgent, Proposal
from geonb.workflow.declaration import validate
from geonb.workflow.progress import as_part
from geonb.workflow.result import STATUSES, AgentResult, KeyNumber, Notice

ONE_WAY = (
    "The inversions run one after the other, and are not simultaneous: the refraction shapes the "
    "ERT section, and learns nothing from it. Resistivity may jump at the interface, but need not."
)
_STAND_IN = "stand-in"
# The settings that ERT lacks are the refraction's. All others are ERT's.
_OF_REFRACTION: dict[str, Any] = {
    name: (member.annotation, copy(member))
    for name, member in RefractionSettings.model_fields.items()
    if name not in ErtInversionSettings.model_fields
}


class _ErtPart(ErtInversionSettings):
    engine: ClassVar[str] = "geonb"  # type: ignore[misc]
    interfaces: ClassVar[None] = None  # type: ignore[misc]
    contacts: ClassVar[tuple[()]] = ()  # type: ignore[misc]


ConstrainedSettings = create_model("ConstrainedSettings", __base__=_ErtPart, **_OF_REFRACTION)


class ConstrainedInversionAgent(GatedAgent):
    """Inverts `times`, and then `surveys` with a jump allowed at the refractor.

    Gives what `ErtInversionAgent` does, with `interface`, `velocity_model` and `refraction`.
    """

    inputs = ("surveys", "proposed_edits", "times", "pick_edits", "terms")
    settings = ConstrainedSettings

    def propose(self, inputs: dict[str, Any], settings: Any) -> Proposal:
        if len(inputs["surveys"]) > 1 or len(variants(settings)) > 1:
            raise SettingsError(
                "A constrained inversion is of one ERT line, with one value of each setting",
                "For more, run refraction, and give its interface to ert_inversion as interfaces",
            )
        velocities, origin = settings.interface_velocity, "as given"
        picks = RefractionAgent().data(_of_picks(inputs), _refraction(settings)).prepared
        if not velocities:
            columns = ["shot_x", "receiver_x", "offset", "time"]
            refractor = refractor_of(*picks.used[columns].to_numpy(float).T)
            velocities, origin = (refractor.usual_velocity,), refractor.origin
        first = RefractionAgent().propose(_of_picks(inputs), _refraction(settings, velocities))
        second, placement = _foreseen(inputs, settings, profile_of(picks))
        speeds = f"{listing([f'{each:g}' for each in velocities])} m/s"
        seconds, about = estimate(first.seconds + second.seconds)
        interface = f"Where the ground first reaches {speeds}, {origin}. {placement}."
        return Proposal(
            f"Invert {inputs['times'].name} for velocity, and then {inputs['surveys'][0].name} for "
            f"resistivity, structurally constrained by the interface at {speeds}, in about "
            f"{about}.",
            second.terms | {"refraction": first.terms, "velocities": list(velocities)},
            [
                ("Interface", interface),
                *((f"Refraction: {name.lower()}", text) for name, text in first.facts),
                *((f"ERT: {name.lower()}", text) for name, text in second.facts),
            ],
            [
                ONE_WAY,
                *(f"Refraction: {text}" for text in first.assumptions),
                *(f"ERT: {text}" for text in second.assumptions),
            ],
            [*_of("Refraction", first.warnings), *_of("ERT", second.warnings)],
            second.products | {f"pick_{name}": each for name, each in first.products.items()},
            first.choices | second.choices,
            seconds,
            figures=second.figures | {f"seismic_{k}": each for k, each in first.figures.items()},
        )

    def terms_hold(self, terms: Json, inputs: dict[str, Any]) -> bool:
        picks_hold = RefractionAgent().terms_hold(terms["refraction"], _of_picks(inputs))
        return picks_hold and ErtInversionAgent().terms_hold(terms, inputs)

    def carry_forward(self, earlier: Json, inputs: dict[str, Any]) -> Json:
        return ErtInversionAgent().carry_forward(earlier, inputs)

    def lapsed(self, earlier_terms: Json, terms: Json) -> list[str]:
        return ErtInversionAgent().lapsed(earlier_terms, terms)

    def run(self, inputs: dict[str, Any], settings: Any) -> AgentResult:
        terms = inputs.get("terms") or self.propose(inputs, settings).terms
        with as_part("Refraction", 0, 2):
            first = RefractionAgent().run(
                _of_picks(inputs) | {"terms": terms["refraction"]},
                _refraction(settings, terms["velocities"]),
            )
        if first["interface"].empty:
            missing = first.warnings[-1]
            raise GeonbError(getattr(missing, "message", missing), getattr(missing, "remedy", ""))
        electrical = _electrical(settings, read_interfaces(first["interface"]))
        with as_part("ERT", 1, 2):
            placed = _placement(ErtInversionAgent().propose(inputs, electrical))
            second = ErtInversionAgent().run(inputs | {"terms": terms}, electrical)
        return _together(first, second, placed)


def _foreseen(inputs: dict[str, Any], settings: Any, line: Profile) -> tuple[Proposal, str]:
    """ERT's proposal, and how the interface will be placed. Raises GeonbError if it cannot be.

    A sloping stand-in below the geophones gets the thin layers that the true interface will need.
    """
    x, (latitude, longitude) = line.origin + line.sensors, line.mapped()[:2]
    points = pd.DataFrame({"x": x, "latitude": latitude, "longitude": longitude})
    points = points[np.isin(line.sensors, line.geophones)]
    depth = np.linspace(1, 2, len(points)) * line.spacing
    stand_in = read_interfaces(points.assign(interface=_STAND_IN, depth=depth, velocity=1.0))
    whole = ErtInversionAgent().propose(inputs, _electrical(settings, stand_in))
    setup = whole.figures["setup"]
    return replace(
        whole,
        facts=[fact for fact in whole.facts if fact[0] != "Interfaces"],
        warnings=[each for each in whole.warnings if _STAND_IN not in each],
        figures={"setup": replace(setup, inputs=setup.inputs | {"interfaces": ()})},
    ), _placement(whole).partition(". ")[0]


def _placement(proposal: Proposal) -> str:
    return dict(proposal.facts)["Interfaces"].partition("\n")[2]


def _of_picks(inputs: dict[str, Any]) -> dict[str, Any]:
    return {"times": inputs["times"], "proposed_edits": inputs.get("pick_edits")}


def _refraction(settings: Any, velocities: Any = None) -> RefractionSettings:
    own = {name: getattr(settings, name) for name in _OF_REFRACTION}
    return validate(RefractionSettings, own | {"interface_velocity": velocities})


def _electrical(settings: Any, interfaces: list[Json] | None = None) -> ErtInversionSettings:
    own = settings.model_dump(exclude_unset=True, exclude=set(_OF_REFRACTION))
    return validate(ErtInversionSettings, own | {"interfaces": interfaces})


def _of(part: str, warnings: list[str]) -> list[str]:
    return [
        Notice(f"{part}: {getattr(each, 'message', each)}", getattr(each, "remedy", ""))
        for each in warnings
    ]


def _together(first: AgentResult, second: AgentResult, placed: str) -> AgentResult:
    data = {
        "interface": first["interface"],
        "placement": placed,
        "velocity_model": first["model"],
        "refraction": {name: first[name] for name in ("fit", "chi2", "attempts", "edits")},
    }
    seismic = {
        f"seismic_{name}": replace(figure, title=f"Refraction: {figure.title.lower()}")
        for name, figure in first.figures.items()
    }
    lead = dict([*second.figures.items()][:1] + [*seismic.items()][:1])
    return AgentResult(
        max(first.status, second.status, key=STATUSES.index),
        f"ERT was structurally constrained by the refraction's interface; this is not a "
        f"simultaneous inversion. {second.summary} The picks fit to χ² {chi2_text(first['chi2'])}.",
        second.data | data,
        [
            *_of("ERT", second.warnings),
            *_of("Refraction", first.warnings),
            Notice(f"Interface: {placed}", "Check that on the section"),
        ],
        figures=lead | second.figures | seismic,
        key_numbers=[
            *second.key_numbers,
            KeyNumber("Refraction χ²", chi2_text(first["chi2"])),
            *first.key_numbers[-len(first["interface"]["velocity"].unique()) :],
        ],
    )


def constrained_directly(source: Any, given: Json) -> AgentResult:
    """The steps of the workflow, for a person's own call. Like other agents, it skips ERT's QC."""
    loaders, inputs = (ErtLoaderAgent(), SeismicLineAgent()), dict(given)
    for agent, own in zip(loaders, ({"path": source}, {}), strict=True):
        names = agent.settings.model_fields.keys() & given.keys()
        if not (read := agent.execute(own | {name: given[name] for name in names})):
            return read
        inputs = {name: value for name, value in inputs.items() if name not in names}
        inputs |= {name: read[name] for name in ConstrainedInversionAgent.inputs if name in read}
    return ConstrainedInversionAgent().execute(inputs)

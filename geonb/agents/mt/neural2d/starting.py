"""Which network starts a 2D inversion, and what its card says of that."""

from dataclasses import dataclass
from typing import Any

from geonb.display.words import length
from geonb.earth.mesh import Mesh
from geonb.mt.invert2d.profile import Profile
from geonb.mt.neural2d.curves import curves_of
from geonb.mt.neural2d.validity import RANGE, cautions, check_layout, refusals
from geonb.neural.cards import Model
from geonb.neural.zoo import model_named
from geonb.workflow.result import Notice

DEFAULT_NETWORK = "mt2d-profile"
_SAFE_RATIO = 2.0  # above it, vertical contrasts cost so little that the minima are many


@dataclass(frozen=True)
class Start:
    network: Model | None = None  # that is run on the data
    is_neural: bool = False  # whether the solver begins at its section
    refusal: str = ""  # why the network that was wanted is not run
    caution: str = ""  # how the data are at the edge of the range of one that is


def start_for(profile: Profile, name: str | None, is_neural: bool) -> Start:
    """With the network `name`, or the packaged one, unless the data are out of its range."""
    model = model_named(name or DEFAULT_NETWORK)
    check_layout(model.card)
    curves, its_range = curves_of(profile), f"the range of the network {model.card.name}"
    if reasons := "; ".join(refusals(curves, model.card)):
        return Start(refusal=f"The data are outside {its_range}: {reasons}")
    doubts = "; ".join(cautions(curves, model.card))
    return Start(
        model, is_neural, "", doubts and f"The data are at the edge of {its_range}: {doubts}"
    )


def start_warnings(start: Start, settings: Any) -> list[Notice]:
    found = _range_warnings(start, settings.shows_network or settings.asks_for_network)
    if start.is_neural and settings.smoothing_ratio > _SAFE_RATIO:
        told = (
            f"With a smoothing_ratio above {_SAFE_RATIO:g}, the network's start can lead to a "
            "rougher section, with false layers"
        )
        found.append(Notice(told, "Compare with start half-space"))
    return found


def _range_warnings(start: Start, is_asked_for: bool) -> list[Notice]:
    """A start that geonb chose by itself needs none, since the solver answers to the data alone."""
    if is_asked_for and start.refusal:
        told = f"{start.refusal}. The solver starts from a half-space instead"
        return [Notice(told, "Change the band or the mode, or leave start and network unset")]
    if is_asked_for and start.caution:
        return [Notice(start.caution, "Trust only the section that the solver has refined")]
    return []


def network_text(start: Start, profile: Profile, mesh: Mesh) -> str:
    if not start.network:
        return start.refusal and f"{start.refusal}. So the solver starts from a half-space."
    card, relief = start.network.card, float(mesh.ground.max() - mesh.ground.min())
    unread = ["the tipper"] * ("tipper" in profile.components)
    unread += [f"the {length(relief)} of relief"] * (relief >= 1)
    return (
        f"{card.name} ({card.sha256[:8]}), for {RANGE}. It was trained on synthetic data: "
        f"{card.prior}."
        + f" It is not shown {' or '.join(unread)}, which its misfit includes."
        * bool(unread)
    )

"""Which network starts a 2D inversion, and what its card says of that."""

from dataclasses import dataclass

from geonb.display.words import length
from geonb.earth.mesh import Mesh
from geonb.mt.invert2d.profile import Profile
from geonb.mt.neural2d.curves import curves_of
from geonb.mt.neural2d.section import RANGE, check_layout, outside_range
from geonb.neural.cards import Model
from geonb.neural.zoo import model_named

DEFAULT_NETWORK = "mt2d-profile"
NEURAL_IS_FASTER = False  # by benchmarks/neural_start_2d.py


@dataclass(frozen=True)
class Start:
    network: Model | None = None  # that is run on the data
    is_neural: bool = False  # whether the solver begins at its section
    refusal: str = ""  # why the network that was wanted is not run


def start_for(profile: Profile, name: str | None, is_neural: bool) -> Start:
    """With the network `name`, or the packaged one, unless the data are out of its range."""
    model = model_named(name or DEFAULT_NETWORK)
    check_layout(model.card)
    if reasons := outside_range(curves_of(profile), model.card):
        told = f"The data are outside the range of the network {model.card.name}"
        return Start(refusal=f"{told}: {'; '.join(reasons)}")
    return Start(model, is_neural)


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

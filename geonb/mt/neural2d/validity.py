"""Whether a line is like those that a network was trained on."""

import numpy as np

from geonb.display.words import length, number, percent
from geonb.earth.mesh import usual_spacing
from geonb.errors import GeonbError
from geonb.mt.invert2d.profile import LEAST_STATIONS
from geonb.mt.neural2d.curves import Curves, bostick_depth
from geonb.mt.neural2d.earths import MODES
from geonb.mt.neural2d.surveys import LEAST_DECADES
from geonb.mt.neural2d.windows import INPUTS, LAYOUT, LEVELS, NODES
from geonb.mt.sites import Floats
from geonb.neural.cards import Card

RANGE = (
    f"{LEAST_DECADES:g} or more decades of period that reach {10 ** NODES[0]:.1g} to "
    f"{10 ** NODES[-1]:.0f} station spacings deep"
)
_WIDEST_DECADES = 4.0  # of apparent resistivity along one line
_SOME_ASTRAY, _MOST_ASTRAY = 0.02, 0.2  # shares of the data
_FEW_PLACES = 6
_WIDEST_GAP = 5.0  # station spacings
_NOISIEST = 0.25  # of |Z|


def check_layout(card: Card) -> None:
    """Raise GeonbError unless the network reads profiles as this release presents them."""
    if card.kind != "mt2d":
        raise GeonbError(
            f"The network {card.name} reads single soundings, and not a profile",
            "Leave network out, or invert in 1D with dim 1",
        )
    found = card.constants.get("layout"), card.shape.inputs, card.shape.outputs
    if found != (LAYOUT, INPUTS, LEVELS.size):
        raise GeonbError(
            f"The network {card.name} was trained on inputs that this release does not make",
            "Upgrade geonb, or train it again",
        )


def refusals(curves: Curves, card: Card) -> list[str]:
    """Each way in which the data differ from all that the network was trained on."""
    if (places := _places(curves).size) < LEAST_STATIONS:
        return [f"it needs TE or TM data at {LEAST_STATIONS} places, and they are at {places}"]
    found = _astray(curves, card, _MOST_ASTRAY)
    if (decades := np.ptp(np.log10(curves.period))) < LEAST_DECADES - 0.01:
        found.append(f"the band spans {decades:.2f} decades, and it needs {LEAST_DECADES:g}")
    ends = np.quantile(curves.given(curves.values[:, :, 0]), [_SOME_ASTRAY, 1 - _SOME_ASTRAY])
    if (decades := np.ptp(ends)) > _WIDEST_DECADES:
        found.append(
            f"apparent resistivity spans {decades:.1f} decades, and it knows {_WIDEST_DECADES:g}"
        )
    return found


def cautions(curves: Curves, card: Card) -> list[str]:
    """Each way in which data that it does not refuse are at the edge of its training."""
    places, found = _places(curves), _astray(curves, card, _SOME_ASTRAY)
    if not (has_mode := curves.weight.any(axis=(0, 2, 3))).all():
        found.append(f"there are only {MODES[has_mode.argmax()].upper()} data")
    if places.size < _FEW_PLACES:
        found.append(f"there are data at only {places.size} places")
    if (gap := np.diff(places).max()) > _WIDEST_GAP * usual_spacing(places):
        found.append(f"the line has a gap of {length(gap)}, across which it only interpolates")
    if np.median(curves.given(curves.weight[:, :, 1])) < np.degrees(_NOISIEST) ** -2:
        found.append(f"most errors are over {_NOISIEST:.0%}")
    return found


def _places(curves: Curves) -> Floats:
    return np.unique(curves.position[curves.has_data])


def _astray(curves: Curves, card: Card, most: float) -> list[str]:
    """The limits that are passed by more than the share `most` of the data."""
    log_rho, phase = curves.given(curves.values[:, :, 0]), curves.given(curves.values[:, :, 1])
    period = curves.given(curves.period)
    depth = bostick_depth(log_rho, period) / usual_spacing(curves.position[curves.has_data])
    limits = [
        (period, card.band, "periods", " s"),
        (10**log_rho, card.resistivity_range, "apparent resistivities", " Ω·m"),
        (depth, (10 ** NODES[0], 10 ** NODES[-1]), "Bostick depths", " station spacings"),
        (phase, (0, 90), "phases", "°"),
    ]
    return [
        f"{percent(share)} of the {name} lie outside {number(low, 2)} to {number(high, 2)}{unit}"
        for values, (low, high), name, unit in limits
        if (share := float(np.mean((values < low) | (values > high)))) > most
    ]

"""From a line's curves to a network's section, and whether the network may be trusted with them."""

import numpy as np

from geonb.display.words import count, number, percent
from geonb.earth.mesh import Mesh, usual_spacing
from geonb.errors import GeonbError
from geonb.mt.invert2d.profile import LEAST_STATIONS
from geonb.mt.neural2d.curves import Curves, bostick_depth
from geonb.mt.neural2d.surveys import LEAST_DECADES
from geonb.mt.neural2d.windows import INPUTS, LAYOUT, LEVELS, NODES, mirrored, windows
from geonb.mt.sites import Floats
from geonb.neural.cards import Card, Model

WIDEST_DECADES = 4.0  # of apparent resistivity along one line
MOST_ASTRAY, MOST_OUT_OF_QUADRANT = 0.2, 0.1  # shares of the data
RANGE = (
    f"{LEAST_DECADES:g} or more decades of period that reach {10 ** NODES[0]:.1g} to "
    f"{10 ** NODES[-1]:.0f} station spacings deep"
)
_BLUR = 0.3  # sideways, as a share of depth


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


def outside_range(curves: Curves, card: Card) -> list[str]:
    """Each way in which the data differ from all that the network was trained on."""
    places = np.unique(curves.position[curves.weight.any(axis=(1, 2, 3))]).size
    if places < LEAST_STATIONS:
        return [f"it needs TE or TM data at {LEAST_STATIONS} places, and they are at {places}"]
    log_rho, phase = curves.given(curves.values[:, :, 0]), curves.given(curves.values[:, :, 1])
    period, found = curves.given(curves.period), []
    if (decades := np.ptp(np.log10(period))) < LEAST_DECADES - 0.01:
        found.append(f"the band spans {decades:.1f} decades, and it needs {LEAST_DECADES:g}")
    depth = bostick_depth(log_rho, period) / usual_spacing(curves.position)
    limits = [
        (period, card.band, "periods", " s"),
        (10**log_rho, card.resistivity_range, "apparent resistivities", " Ω·m"),
        (depth, 10 ** NODES[[0, -1]], "Bostick depths", " station spacings"),
    ]
    for values, (low, high), name, unit in limits:
        if (share := np.mean((values < low) | (values > high))) > MOST_ASTRAY:
            ends = f"{number(low, 2)} to {number(high, 2)}{unit}"
            found.append(f"{percent(share)} of the {name} lie outside {ends}")
    if (share := np.mean(np.abs(phase - 45) > 45)) > MOST_OUT_OF_QUADRANT:
        found.append(f"{percent(share)} of the phases lie outside 0 to 90°")
    if (decades := np.ptp(np.quantile(log_rho, [0.02, 0.98]))) > WIDEST_DECADES:
        most = count(round(WIDEST_DECADES), "decade")
        found.append(f"apparent resistivity spans {decades:.1f} decades, and it knows {most}")
    return found


def network_section(model: Model, curves: Curves, mesh: Mesh) -> Floats:
    """log10 resistivity on the cells of `mesh`. It is held level beyond the data's reach."""
    has_data = curves.weight.any(axis=(1, 2, 3))
    position = curves.position[has_data]
    seen = windows(
        Curves(position, curves.period, curves.values[has_data], curves.weight[has_data])
    )
    both_ways = [model.network(inputs) for inputs in (seen.inputs, mirrored(seen.inputs))]
    columns = [
        np.interp(np.log(mesh.depth), np.log(seen.depth[sensed]), column[sensed])
        for column, sensed in zip(
            seen.baseline + np.mean(both_ways, axis=(0, 1)), seen.sensed, strict=True
        )
    ]
    return joined(np.array(columns), position, mesh, _BLUR)


def joined(columns: Floats, position: Floats, mesh: Mesh, blur: float = 0.0) -> Floats:
    """Stations' `columns` as a section: averaged over `blur` times the depth, then interpolated."""
    places = np.unique(position)
    apart, layers = places[:, None] - position, []
    for depth, values in zip(mesh.depth, columns.T, strict=True):
        near = np.exp(-0.5 * (apart / max(blur * depth, 1e-3)) ** 2)
        layers.append(np.interp(mesh.distance, places, near @ values / near.sum(axis=1)))
    return np.array(layers)

"""Layered earths from a trained network, each with its misfit. It needs only numpy."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from geonb.errors import GeonbError
from geonb.mt.neural.curves import CHANNELS, Curves, encode
from geonb.mt.neural.grid import Grid, depths_of, layer_at, reduced_impedance
from geonb.mt.sites import Floats
from geonb.neural.cards import Card, Model

LEVEL = 0.9  # of the intervals
HEADS = 4  # outputs per layer: the model, the median, and the distance to each end of the interval
_CHUNK = 256  # soundings, whose arrays then stay in the processor's cache
_LOG_RHO = (-3.0, 8.0)


@dataclass(frozen=True, eq=False)
class Prediction:
    """The mean of the members' models, on layers whose depths differ between soundings."""

    log_rho: Floats  # (soundings, layers), log10 Ω·m
    depths: Floats  # (soundings, layers - 1), m, of the interfaces
    rms: Floats  # (soundings,), of all the data given, also those outside the band

    def at(self, depth: Floats) -> Floats:
        """log10 resistivity at depths in m, (k,) or (soundings, k)."""
        return np.take_along_axis(self.log_rho, layer_at(self.depths, depth), axis=1)

    def on(self, depths: Floats) -> Floats:
        """Resistivity in Ω·m, (soundings, layers), between other interfaces.

        Each new layer keeps the conductance of the ground that it replaces, as MT sees that best.
        """
        edges = np.concatenate([[0.0], depths, [1.3 * depths[-1]]])
        conductances = []
        for log_rho, own in zip(self.log_rho, self.depths, strict=True):
            knots = np.concatenate([[0.0], own, [own[-1] + edges[-1]]])
            total = np.cumsum(np.diff(knots) * 10**-log_rho)
            conductances.append(np.diff(np.interp(edges, knots, np.append(0.0, total))))
        return np.asarray(np.diff(edges) / np.array(conductances))


def grid_of(card: Card) -> Grid:
    """Raises GeonbError unless the card is that of a network for soundings."""
    if card.kind != "mt1d":
        raise GeonbError(
            f"{card.name} is a network for profiles", "Choose an mt1d model from geonb zoo"
        )
    grid = Grid(card.band)
    if (card.shape.inputs, card.shape.outputs) != sizes(grid):
        raise GeonbError(f"The band on the card of {card.name} is not its own", "Train it again")
    return grid


def widening_of(card: Card) -> float:
    """The factor that calibration found. Raises GeonbError if the card has none."""
    if not (widening := card.constants.get("widening", 0.0)) > 0:
        raise GeonbError(f"The card of {card.name} has no calibration", "Train it again")
    return widening


def sizes(grid: Grid) -> tuple[int, int]:
    """The number of a network's inputs, and of its outputs."""
    return CHANNELS * grid.nodes.size + 1, HEADS * grid.layers


def split(outputs: Any, baseline: Any) -> tuple[Any, Any, Any, Any]:
    """The model, and the low end, median and high end of each layer, from arrays or tensors."""
    layers = baseline.shape[-1]
    change, shift, down, up = (outputs[..., k * layers : (k + 1) * layers] for k in range(HEADS))
    log_rho = (baseline + change).clip(*_LOG_RHO)
    median = log_rho + shift
    return log_rho, median - abs(0.5 + down), median, median + abs(0.5 + up)


def _passes(model: Model, curves: Curves, heads: int) -> Iterator[tuple[int, Floats, Floats]]:
    """By chunk: its first sounding's number, the outputs of the first `heads`, the baseline."""
    grid = grid_of(model.card)
    network = model.network.with_outputs(heads * grid.layers)
    for first in range(0, curves.count, _CHUNK):
        inputs, baseline = encode(curves.part(first, first + _CHUNK), grid)
        yield first, network(inputs), baseline


def predict(
    model: Model, curves: Curves, shown: Curves | None = None, member: int | None = None
) -> Prediction:
    """Each sounding's model, and its misfit to `curves` by the forward solver.

    The network reads `shown` if that is given. The model is one `member`'s, or their mean.
    """
    grid, models, misfits = grid_of(model.card), [], []
    for first, changes, baseline in _passes(model, shown or curves, heads=1):
        change = changes.mean(axis=0) if member is None else changes[member]
        models.append((baseline + change).clip(*_LOG_RHO))
        misfits.append(_rms(models[-1], curves.part(first, first + _CHUNK), grid))
    log_rho = np.concatenate(models)
    return Prediction(log_rho, depths_of(log_rho, grid.interfaces), np.concatenate(misfits))


def _rms(log_rho: Floats, curves: Curves, grid: Grid) -> Floats:
    # A survey's stations mostly share their periods, and then share the tangents too.
    periods, which = np.unique(curves.period, return_inverse=True)
    roots, tangents = 10 ** (log_rho.T / 2), grid.tangents(periods)
    if curves.count * periods.size <= 2 * curves.period.size:
        z = reduced_impedance(roots[:, :, None], tangents)[curves.owner, which]
    else:
        z = reduced_impedance(roots[:, curves.owner], tangents[:, which])
    residual = (curves.data - [np.log(np.abs(z)), np.angle(z)]) / curves.error
    return np.sqrt(curves.mean((residual**2).mean(axis=0)))


def intervals(model: Model, curves: Curves, depth: Floats) -> Floats:
    """The low end, median and high end of log10 resistivity, (3, soundings, k), at `depth` in m.

    `depth` is (k,), or (soundings, k). The members' quantiles are averaged, and then widened by
    the factor on the card, which calibration found.
    """
    grid, widening, found = grid_of(model.card), widening_of(model.card), []
    depth = np.broadcast_to(depth, (curves.count, depth.shape[-1]))
    for first, outputs, baseline in _passes(model, curves, HEADS):
        members, *quantiles = split(outputs, baseline)
        layer = layer_at(depths_of(members, grid.interfaces), depth[first : first + _CHUNK])
        found.append([np.take_along_axis(q, layer, axis=2).mean(axis=0) for q in quantiles])
    ends = np.concatenate(found, axis=1)
    return np.asarray(ends[1] + widening * (ends - ends[1]))

"""What the network is shown of each station and its neighbours, in units that have no scale.

Curves are read where the station's Bostick depth takes fixed multiples of the station spacing,
and resistivities are given as ratios. The network then has only to correct a Bostick transform.
Changing anything here needs a new `LAYOUT`, and every network trained again.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from geonb.earth.mesh import usual_spacing
from geonb.mt.invert1d.soundings import Mask
from geonb.mt.neural2d.curves import Curves, bostick_depth
from geonb.mt.sites import Floats

LAYOUT = 1
NODES = np.linspace(-2.3, 2.3, 24)  # log10 of depth over station spacing, where curves are read
LEVELS = np.linspace(-2.3, 2.3, 47)  # and where resistivity is given
_REACHES = np.array([1.0, 2.0, 4.0, 10.0, 24.0])  # spacings; a group each side at all but the last
_GROUPS = 2 * _REACHES.size - 1  # with the station itself in the middle
_PER_GROUP = 4 * NODES.size + 3
INPUTS = _GROUPS * _PER_GROUP + 5 * NODES.size
# Decades of period. They are not round, so that with round periods no rounding error breaks a tie.
_STEP, _BLUR, _NEAR = 0.2001, 0.13, 0.2501
_ABOVE, _BELOW = 0.4, 0.3  # decades beyond the data's own depths that they say something of
_UNITS = np.array([0.25, 10.0])[:, None]  # of log10 resistivity, and of phase
_WILDEST = 6.0  # in those units


@dataclass(frozen=True, eq=False)
class Windows:
    inputs: Floats  # (stations, INPUTS)
    baseline: Floats  # (stations, LEVELS), log10 Ω·m
    sensed: Mask  # (stations, LEVELS), true at the depths that the data reach
    depth: Floats  # of the LEVELS, in m


def windows(curves: Curves) -> Windows:
    """Every station must have some data."""
    grid, values, seen = _on_grid(curves)
    spacing = usual_spacing(curves.position)
    offset = (curves.position - curves.position[:, None]) / spacing
    # Filled stretches count only where nothing was measured.
    weight = (seen + 0.02)[:, :, None]
    near = np.exp(-(offset**2))
    usual = _mixed(near, (values * weight).sum(axis=1)) / _mixed(near, weight.sum(axis=1))
    depth = np.maximum.accumulate(np.log10(bostick_depth(usual[:, 0], 10**grid) / spacing), axis=1)
    steps = np.arange(grid.size)
    at = np.array([np.interp(NODES, row + 1e-6 * steps, steps) for row in depth])
    inside = (depth[:, :1] - _STEP < NODES) & (depth[:, -1:] + _STEP > NODES)
    usual = _read(usual, at)

    shares = _shares(offset)
    totals = shares.sum(axis=2)
    held = _mixed(shares, seen)
    means = _mixed(shares, values * seen[:, :, None]) / np.maximum(held, 1e-9)[:, :, :, None]
    present = _read((held > 0.05).astype(float), at)
    contrast = _read(means * (held > 0.05)[:, :, :, None], at)
    contrast -= usual[:, None, None] * present[:, :, :, None]
    contrast = np.clip(contrast / _UNITS, -_WILDEST, _WILDEST) * inside[:, None, None, None]
    away = (shares * np.abs(offset)[:, None]).sum(axis=2) / np.maximum(totals, 1e-9)
    groups = [
        contrast.reshape(*totals.shape, -1),
        np.log1p(away)[..., None],
        np.minimum(held.mean(axis=3), 1.5),
    ]

    level = (usual[:, 0] * inside).sum(axis=1) / np.maximum(inside.sum(axis=1), 1)
    own = [
        2 * (usual[:, 0] - level[:, None]),
        (usual[:, 1] - 45) / 7,
        *present[:, _GROUPS // 2].swapaxes(0, 1),
        1.0,
    ]
    inputs = [np.concatenate(groups, axis=2).reshape(len(at), -1), *(inside * each for each in own)]
    bostick = usual[:, 0] + np.log10(90 / np.clip(usual[:, 1], 10, 80) - 1)
    top, base = np.minimum(depth[:, :1], LEVELS[-1]), np.maximum(depth[:, -1:], LEVELS[0])
    return Windows(
        np.concatenate(inputs, axis=1),
        bostick @ np.array([np.interp(LEVELS, NODES, row) for row in np.eye(NODES.size)]),
        (top - _ABOVE <= LEVELS) & (base + _BELOW >= LEVELS),
        spacing * 10**LEVELS,
    )


def mirrored(inputs: Floats) -> Floats:
    """The inputs of the same stations, with the line seen from its other side."""
    groups = inputs[:, : _GROUPS * _PER_GROUP].reshape(-1, _GROUPS, _PER_GROUP)[:, ::-1]
    return np.hstack([groups.reshape(len(inputs), -1), inputs[:, _GROUPS * _PER_GROUP :]])


def nearest_sensed(sensed: Mask) -> NDArray[np.intp]:
    """For each level of each station, the nearest that its data reach."""
    first, last = sensed.argmax(axis=1), LEVELS.size - 1 - sensed[:, ::-1].argmax(axis=1)
    return np.asarray(np.clip(np.arange(LEVELS.size), first[:, None], last[:, None]))


def _on_grid(curves: Curves) -> tuple[Floats, Floats, Floats]:
    """Even log10 periods, the curves smoothed onto them and filled, and where they have data."""
    logs = np.log10(curves.period)
    grid = np.linspace(logs[0], logs[-1], max(round(np.ptp(logs) / _STEP), 1) + 1)
    lag = logs[:, None] - grid
    kernel = np.exp(-0.5 * (lag / _BLUR) ** 2) * (np.abs(lag) < 2 * _NEAR)
    weight, weighted = curves.weight, curves.weight * curves.values
    total = np.maximum(weight @ kernel, 1e-30)
    centre, mean = weight @ (kernel * lag) / total, weighted @ kernel / total
    # A local line, unlike a mean, is not biased at the end of a curve.
    spread = weight @ (kernel * lag**2) / total - centre**2 + 1e-3
    values = mean - centre * (weighted @ (kernel * lag) / total - centre * mean) / spread
    seen = ((weight[:, :, 0] > 0) * 1.0) @ (np.abs(lag) < _NEAR) > 0
    for station, mode in zip(*np.nonzero(~seen.all(axis=2)), strict=True):
        source = mode if seen[station, mode].any() else 1 - mode
        there = seen[station, source]
        values[station, mode] = [
            np.interp(grid, grid[there], v[there]) for v in values[station, source]
        ]
    return grid, values, seen * 1.0


def _shares(offset: Floats) -> Floats:
    """How much each station counts in each group of each other: (stations, groups, stations)."""
    own, hats = np.eye(len(offset)), np.eye(_REACHES.size)[:-1]
    side = (1 + np.sign(offset)) / 2 * (1 - own)
    right = [np.interp(np.abs(offset), _REACHES, hat) * side for hat in hats]
    return np.stack([*(each.T for each in right[::-1]), own, *right], axis=1)


def _mixed(shares: Floats, values: Floats) -> Floats:
    """Sums over stations."""
    return np.tensordot(shares, values, axes=1)


def _read(values: Floats, at: Floats) -> Floats:
    """`values`, (stations, ..., grid), at each station's own fractional steps of the grid."""
    hats = np.maximum(1 - np.abs(np.arange(values.shape[-1])[:, None] - at[:, None]), 0)
    rows = values.reshape(len(at), -1, values.shape[-1])
    return np.asarray(rows @ hats).reshape(*values.shape[:-1], -1)

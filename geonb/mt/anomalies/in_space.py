"""A curve against those of the nearest stations: its level, and its shape apart from that."""

from dataclasses import dataclass

import numpy as np

from geonb.mt.anomalies.grid import (
    FEWEST_FOR_SPREAD,
    STEP,
    Departure,
    Gridded,
    median,
    survey_spread,
)
from geonb.mt.shift_trend import BAND
from geonb.mt.sites import MISSING, Complex, Floats

NEIGHBOURS = 4
_FEWEST, _CANDIDATES = 2, 12  # of two curves alone, either may be the odd one
_SHARED = 3  # nodes
_FARTHEST = 3e5  # m; even the widest arrays have their stations closer
_MAD = 1.4826
# Differences of ln Z that mean nothing, and those taken as usual among too few stations.
_SHAPE_FLOOR, _SHAPE_USUAL = 0.025, 0.05
_LEVEL_FLOOR, _LEVEL_USUAL = 0.03, 0.06


@dataclass(frozen=True, eq=False)
class Compared:
    shape: Departure  # by curve and node, with the static level taken out
    level: Departure  # by curve, over the shortest decade; the imaginary part is zero
    phase_offset: Floats  # by curve, over that decade, in radians
    neighbours: list[list[int]]  # the nearest rows that each was compared with


def against_neighbours(grid: Gridded, places: Complex) -> Compared:
    """Rows are curves of one component, at `places` (x + iy, or NaN).

    The expectation is the median of the nearest stations that hold each period. What is ordinary
    grows with noise, with the survey's usual departure, and with the neighbours' own disagreement,
    so that a contact or a gradient does not stand out.
    """
    held = np.isfinite(grid.values)
    off, spread = np.full(held.shape, MISSING), np.full(held.shape, np.nan)
    first, first_spread = np.full(places.size, MISSING), np.full(places.size, np.nan)
    reach, neighbours = np.full(places.size, np.nan), []
    for row in range(places.size):
        distance = np.abs(places - places[row])
        able = (distance <= _FARTHEST) & ((held & held[row]).sum(axis=1) >= _SHARED)
        able[row] = False
        near = np.flatnonzero(able)[np.argsort(distance[able], kind="stable")][:_CANDIDATES]
        neighbours.append(near[:NEIGHBOURS].tolist() if near.size >= _FEWEST else [])
        if near.size < _FEWEST:
            continue
        reach[row] = distance[near[:_FEWEST]].mean()
        gaps = grid.values[row] - grid.values[near]
        gaps = gaps.real + 1j * ((gaps.imag + np.pi) % (2 * np.pi) - np.pi)
        shared = np.isfinite(gaps)
        short = np.where(shared.cumsum(axis=1) <= np.log10(BAND) / STEP + 1, gaps, MISSING)
        starts = (median(short.real, 1) + 1j * median(short.imag, 1))[:NEIGHBOURS]
        first[row] = np.median(starts.real) + 1j * np.median(starts.imag)
        first_spread[row] = _MAD * np.median(np.abs(starts.real - first[row].real))
        used = shared & (shared.cumsum(axis=0) <= NEIGHBOURS) & (shared.sum(axis=0) >= _FEWEST)
        shapes = np.where(used, gaps - median(gaps.real, 1)[:, None], MISSING)
        off[row] = median(shapes.real, 0) + 1j * median(shapes.imag, 0)
        spread[row] = median(np.abs(shapes - off[row]), 0)

    # A station that stands apart has a right to differ more.
    typical = float(median(np.where(reach > 0, reach, np.nan), 0))
    remote = np.sqrt(np.fmax(reach / typical, 1.0))
    usual = np.nan_to_num(survey_spread(off), nan=_SHAPE_USUAL)
    scale = np.sqrt(grid.noise**2 + spread**2 + remote[:, None] ** 2 * (usual**2 + _SHAPE_FLOOR**2))
    enough = np.isfinite(first).sum() >= FEWEST_FOR_SPREAD
    usual_level = _MAD * median(np.abs(first.real), 0) if enough else _LEVEL_USUAL
    level_scale = np.sqrt(first_spread**2 / 2 + remote**2 * (usual_level**2 + _LEVEL_FLOOR**2))
    return Compared(
        Departure(off, scale), Departure(first.real + 0j, level_scale), first.imag, neighbours
    )

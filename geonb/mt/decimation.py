"""Fewer frequencies, chosen among those that were measured."""

import numpy as np
from numpy.typing import NDArray

from geonb.mt.curves import Mask
from geonb.mt.periods import ROUNDING
from geonb.mt.sites import Site, Sites


def per_decade(site: Site, count: float) -> Mask:
    """The row that holds data nearest to each of `count` frequencies a decade, from 1 Hz.

    Stations with the same frequencies therefore keep the same ones, except where one has a gap.
    A row with more of its off-diagonal impedances goes before a nearer one.
    """
    held = _held(site)
    place = np.log10(site.frequency) * count
    # The margin keeps frequencies midway between two steps, rounded either way, on one side.
    steps = np.round(place + count * ROUNDING)
    order = np.lexsort((np.abs(place - steps).round(3), -held, steps))
    kept = np.zeros(held.size, dtype=bool)
    kept[order[np.unique(steps[order], return_index=True)[1]]] = True
    return kept & (held > 0)


def every_nth(sites: Sites, step: int) -> list[Mask]:
    """For each station, its rows at every `step`-th of the survey's frequencies, from the highest.

    Where stations have frequencies of their own, so that this would leave one of them with under
    half its share, each counts along its own.
    """
    held = [_held(site) > 0 for site in sites]
    own = [np.log(site.frequency[rows]) for site, rows in zip(sites, held, strict=True)]
    every = np.unique(np.concatenate(own))[::-1]
    distinct = every[np.diff(every, prepend=np.inf) < -2 * ROUNDING]
    shared = [
        rows & (np.abs(np.log(site.frequency)[:, None] - distinct[::step]) <= 2 * ROUNDING).any(1)
        for site, rows in zip(sites, held, strict=True)
    ]
    if all(2 * step * kept.sum() >= rows.sum() for kept, rows in zip(shared, held, strict=True)):
        return shared
    return [rows & ((np.cumsum(rows) - 1) % step == 0) for rows in held]


def _held(site: Site) -> NDArray[np.int_]:
    """By row: 2 for each off-diagonal impedance, and 1 for a tipper."""
    site = site.without_skipped()
    tipper = False if site.tipper is None else np.isfinite(site.tipper).any(axis=1)
    impedances = np.isfinite(site.z[:, [0, 1], [1, 0]]).sum(axis=1)
    return np.asarray((2 * impedances + tipper) * ~site.padding)

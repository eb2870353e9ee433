"""Whether a sounding is like those that a network was trained on."""

from collections.abc import Sequence

import numpy as np

from geonb.display.words import number
from geonb.mt.invert1d.soundings import Sounding
from geonb.mt.neural.curves import TO_LOG10_RHO, Curves
from geonb.mt.neural.grid import Grid
from geonb.mt.neural.recording import LEAST_PERIODS, NOISE
from geonb.neural.cards import Card
from geonb.neural.zoo import packaged_cards

_LEAST_DECADES = 1.0  # the training's bands, less the gaps at their ends
_MOST_OUTSIDE = 1 / 3  # of a station's data
_NOISIEST = 2 * NOISE[1]


def best_network(soundings: Sequence[Sounding]) -> str:
    """The packaged network of layered earths that holds the most data, in the narrowest band."""
    curves = Curves.of(soundings)
    general = [card for card in packaged_cards("mt1d") if card.recipe["prior"] == "layered"]
    return max(
        general, key=lambda c: (curves.within(Grid(c.band)).sum(), c.band[0] / c.band[1])
    ).name


def judge(
    soundings: Sequence[Sounding], curves: Curves, card: Card
) -> tuple[dict[str, str], dict[str, str]]:
    """By station, why the network refuses it, and what it warns of at the others."""
    in_band = curves.within(Grid(card.band))
    inside, (least, most) = curves.where(in_band), card.resistivity_range
    rho = 10 ** (TO_LOG10_RHO * inside.data[0])
    first, last = inside.extremes(np.log10(inside.period))
    outside, extreme = curves.mean(~in_band), inside.mean((rho < least) | (rho > most))
    band = f"its band of {number(card.band[0])} to {number(card.band[1])} s"
    span = f"its range of {number(least)} to {number(most)} Ω·m"
    refusals = {
        "it knows only plane waves": np.array([bool(each.wire) for each in soundings]),
        f"over a third of the periods lie outside {band}": outside > _MOST_OUTSIDE,
        f"it needs {LEAST_PERIODS} periods over a decade or more": (
            (inside.total() < LEAST_PERIODS) | (last - first < _LEAST_DECADES - 1e-9)
        ),
        f"over a third of the apparent resistivities lie outside {span}": extreme > _MOST_OUTSIDE,
    }
    cautions = {
        f"some periods lie outside {band}, and it does not read those": outside > 0,
        f"some apparent resistivities lie outside {span}": extreme > 0,
        f"most errors are over {_NOISIEST:.0%}, which is noisier than its training": (
            inside.mean(inside.error.min(axis=0) > _NOISIEST) > 0.5
        ),
    }
    refused, warned = {}, {}
    for index, each in enumerate(soundings):
        if not each.invertible:
            continue
        if why := next((text for text, where in refusals.items() if where[index]), None):
            refused[each.station] = why
        elif doubts := [text for text, where in cautions.items() if where[index]]:
            warned[each.station] = "; ".join(doubts)
    return refused, warned

"""The packaged 1D networks on unseen earths at 5% noise: their own prior's, and others.

The last earths owe nothing to geonb's priors: each layer's resistivity is drawn alone from 1 to
10,000 Ω·m, and its thickness from 30 to 3,000 m, both evenly in logarithm.
"""

import sys

import numpy as np

from geonb.mt.layered import layered_impedance
from geonb.mt.neural.evaluation import TEST_NOISE, Trial, measures, tested_depths, trial
from geonb.mt.neural.grid import layer_at
from geonb.mt.neural.priors import PRIORS
from geonb.mt.neural.recording import recorded
from geonb.mt.sites import MU_0, Complex, Floats
from geonb.neural.zoo import model_named, packaged_cards

COUNT = 2000


def unrelated(rng: np.random.Generator, layers: int, band: tuple[float, float]) -> Trial:
    log_rho = rng.uniform(0, 4, (COUNT, layers))
    thickness = 30 * 100 ** rng.random((COUNT, layers - 1))

    def response(period: Floats) -> Complex:
        z = layered_impedance(period, 10**log_rho, thickness)
        return np.log(z / np.sqrt(2j * np.pi * MU_0 / period))

    curves = recorded(rng, COUNT, band, response, TEST_NOISE)
    depth = np.geomspace(*tested_depths(curves), 24, axis=1)
    layer = layer_at(thickness.cumsum(axis=1), depth)
    return Trial(curves, depth, np.take_along_axis(log_rho, layer, axis=1))


def main() -> int:
    missed = False
    print("Model | own prior | never-seen prior | 5 unrelated layers | 30 unrelated layers")
    for card in packaged_cards("mt1d"):
        rng, own = np.random.default_rng(2027), card.recipe["prior"]
        trials = [trial(rng, COUNT, p, card.band, TEST_NOISE) for p in (own, PRIORS[own].unlike)]
        trials += [unrelated(rng, layers, card.band) for layers in (5, 30)]
        found = [measures(model_named(card.name), each) for each in trials]
        cells = [f"{each['median_rms']:.2f}, {each['coverage']:.0%}" for each in found]
        print(" | ".join([card.name, *cells]))
        missed |= found[0]["median_rms"] > 1.5 or not 0.85 <= found[0]["coverage"] <= 0.95
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

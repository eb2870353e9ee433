"""The examples that a network is trained on, and what it is asked to get right."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonb.mt.neural.curves import encode
from geonb.mt.neural.grid import SKIN_DEPTH, Grid, reduced_impedance, root_steps
from geonb.mt.neural.inference import LEVEL, split
from geonb.mt.neural.priors import Prior
from geonb.mt.neural.recording import recorded
from geonb.mt.sites import Complex, Floats
from geonb.neural.fitting import load_torch

BATCH = 256
_RESPONSES_PER_DECADE = 10  # between which ln Z is interpolated, to a fifth of the least noise
_CHECKED = 8  # periods of each example at which its model's response is computed
_CHUNK = 500
_LEAST_ERROR = 0.04
_OUT_OF_SIGHT = 0.15  # weight of the layers that the band does not reach
_MODEL, _ROUGHNESS, _QUANTILES = 4.0, 2.0, 6.0  # weights, beside 1 for the misfit


class Examples:
    """A pool of earths with their responses. Each draw records some of them afresh."""

    def __init__(
        self, prior: Prior, grid: Grid, count: int, seed: int, progress: Callable[[float], None]
    ) -> None:
        low, high = np.log10(grid.band)
        self.grid = grid
        self.log_period = np.linspace(low, high, round(_RESPONSES_PER_DECADE * (high - low)) + 1)
        self.tangents = grid.tangents(10**self.log_period).astype(np.complex64)
        rng, parts = np.random.default_rng([seed, 2]), []
        for done in range(0, count, _CHUNK):
            progress(done / count)
            earths = prior.draw(rng, min(_CHUNK, count - done), grid.band)
            response = earths.log_response(10**self.log_period).astype(np.complex64)
            models = earths.on(grid), earths.log_rho, earths.depths
            parts.append((response, *(each.astype(np.float32) for each in models)))
        self.response, self.target, self.log_rho, self.depths = map(
            np.concatenate, zip(*parts, strict=True)
        )

    def __call__(self, rng: np.random.Generator) -> dict[str, NDArray[Any]]:
        chosen = rng.integers(len(self.response), size=(BATCH, 1))

        def response(period: Floats) -> Complex:
            place = self._place(period)
            left = np.minimum(place.astype(int), self.log_period.size - 2)
            near, far = self.response[chosen, left], self.response[chosen, left + 1]
            return np.asarray(near + (place - left) * (far - near))

        curves = recorded(rng, BATCH, self.grid.band, response)
        inputs, baseline = encode(curves, self.grid)
        counts = curves.total()[:, None]
        share = (np.arange(_CHECKED) + rng.random((BATCH, 1))) / _CHECKED
        datum = (np.cumsum(counts, axis=0) - counts + share * counts).astype(int)
        checked = self._place(curves.period[datum]).round().astype(int)
        first, last = (end[:, None] for end in curves.extremes(np.log10(curves.period)))
        seen = (self.grid.middles > first - 1) & (self.grid.middles < last + 0.3)
        return {
            "inputs": inputs,
            "baseline": baseline,
            "tangents": self.tangents[:, checked],
            "response": self.response[chosen, checked],
            "error": np.maximum(curves.error[0, datum], _LEAST_ERROR),
            "target": self.target[chosen[:, 0]],
            "weight": np.where(seen, 1.0, _OUT_OF_SIGHT),
            "steps": SKIN_DEPTH * root_steps(self.grid.middles + 0.1),
            "within": rng.random(baseline.shape),
            "true_log_rho": self.log_rho[chosen[:, 0]],
            "true_depths": self.depths[chosen[:, 0]],
        }

    def _place(self, period: Floats) -> Floats:
        spacing = self.log_period[1] - self.log_period[0]
        return np.asarray(np.maximum((np.log10(period) - self.log_period[0]) / spacing, 0.0))


def loss(outputs: Any, batch: Any) -> Any:
    """The misfit to the noise-free response, the model's error and roughness, and pinball."""
    torch = load_torch()
    log_rho, *quantiles = split(outputs, batch["baseline"])
    roots = torch.exp(log_rho * (np.log(10) / 2))
    layers = roots.permute(2, 0, 1)[..., None].contiguous().unbind()
    z = reduced_impedance(layers, batch["tangents"].unbind())
    residual = torch.view_as_real(z.log() - batch["response"]) / batch["error"][..., None]
    misfit = (residual.square().mean(dim=(2, 3)) + 0.25).sqrt().mean()
    weight = batch["weight"] / batch["weight"].mean()
    error = (weight * ((log_rho - batch["target"]).square() + 0.04).sqrt()).mean()
    roughness = log_rho.diff().square().mean()
    pinball = (weight * _pinball(quantiles, _truth_in_layers(roots.detach(), batch))).mean()
    return misfit + _MODEL * error + _ROUGHNESS * roughness + _QUANTILES * pinball


def _truth_in_layers(roots: Any, batch: Any) -> Any:
    """The true log10 resistivity at a random depth within each layer that a member predicts."""
    torch, thickness = load_torch(), roots * batch["steps"]
    depth = thickness.cumsum(dim=2) - batch["within"] * thickness
    layers = [torch.searchsorted(batch["true_depths"], each) for each in depth]
    return torch.stack([batch["true_log_rho"].gather(1, each) for each in layers])


def _pinball(quantiles: list[Any], truth: Any) -> Any:
    """The loss that a quantile minimises (Koenker and Bassett 1978), summed over the three."""
    levels = (1 - LEVEL) / 2, 0.5, (1 + LEVEL) / 2
    misses = [truth - each for each in quantiles]
    return sum((p * miss).maximum((p - 1) * miss) for p, miss in zip(levels, misses, strict=True))

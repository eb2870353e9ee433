"""What a network for profiles is asked to get right."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from geonb.mt.neural2d.samples import Samples
from geonb.mt.neural2d.windows import LEVELS, mirrored, nearest_sensed
from geonb.neural.fitting import load_torch

BATCH = 256
_THICKNESS = np.diff(10 ** ((LEVELS[:-1] + LEVELS[1:]) / 2), prepend=0.0)  # in station spacings
_ERROR = 0.05  # of |Z|
_MISFIT, _ROUGHNESS = 0.2, 1.0  # weights, beside 1 for the model's error


def batch_of(samples: Samples, rng: np.random.Generator) -> dict[str, Any]:
    """Random stations, half of them seen from the other side."""
    rows = rng.integers(len(samples.inputs), size=BATCH)
    batch = {name: values[rows] for name, values in vars(samples).items()}
    batch["inputs"][::2] = mirrored(batch["inputs"][::2])
    return batch | {"held": nearest_sensed(batch["sensed"]), "thickness": _THICKNESS}


def loss(outputs: Any, batch: Mapping[str, Any]) -> Any:
    """The error of log resistivity, its roughness, and the misfit of each column taken as layers.

    Data fix a conductor's conductance and not its shape. By the first term alone, the network
    would give the mean of the shapes' logarithms, which conducts too little to fit. So its
    column must also have the 1D response of the true column, which no station ever measures.
    """
    found, sensed = (batch["baseline"] + outputs[0]).gather(1, batch["held"]), batch["sensed"]
    # Layers that no field reaches have subnormal gradients, which slow every product fivefold.
    outputs.register_hook(lambda gradient: gradient * (gradient.abs() > 1e-12))
    error = (sensed * (found - batch["truth"]).square()).mean()
    roughness = found.diff().square().mean()
    z = layered_response(found, batch["thickness"], batch["wavenumber"])
    residual = load_torch().view_as_real(z.log() - batch["response"]) / _ERROR
    misfit = (residual.square().mean(dim=(1, 2)) + 0.25).sqrt().mean()
    return (error + _ROUGHNESS * roughness) / sensed.mean() + _MISFIT * misfit


def layered_response(log_rho: Any, thickness: Any, wavenumber: Any) -> Any:
    """Z / √(iωμ) of tensors of layers, (n, periods). `wavenumber` is 1 / skin depth at 1 Ω·m."""
    torch = load_torch()
    roots = (log_rho * (np.log(10) / 2)).exp().T[..., None]
    path = (2 * thickness[:, None, None] / roots[:-1] * wavenumber).clamp(max=15.0)
    # This is tanh((1 + i) path / 2), several times as fast.
    rise = path.exp()
    fall = rise.reciprocal()
    divisor = (rise + fall) / 2 + path.cos()
    real, imaginary = (rise - fall) / 2 / divisor, path.sin() / divisor
    series = torch.complex(real * roots[:-1], imaginary * roots[:-1]).unbind()
    shunt = torch.complex(real / roots[:-1], imaginary / roots[:-1]).unbind()
    z = roots[-1]
    for added, leaked in zip(series[::-1], shunt[::-1], strict=True):
        z = (z + added) / (1 + z * leaked)
    return z

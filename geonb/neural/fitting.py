"""The training loop. It alone needs torch."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from geonb._version import __version__
from geonb.errors import GeonbError
from geonb.files.atomic import replacing
from geonb.files.digests import digest_json
from geonb.neural.network import Floats, Network, Shape, propagate

Batch = Callable[[np.random.Generator], Mapping[str, NDArray[Any]]]
Loss = Callable[[Any, Mapping[str, Any]], Any]  # of the outputs and the batch, as tensors
Progress = Callable[[int, int, float], None]  # steps done, steps in all, and the recent loss

_CHECKPOINT_VERSION = 1
_REPORT_EVERY, _SAVE_EVERY = 25, 250  # steps
_WARM_UP = 0.03  # share of the steps


@dataclass(frozen=True, eq=False)
class Fitted:
    network: Network
    losses: Floats  # one per step
    resumed_at: int  # the step, or 0
    trained_with: str


def require_torch() -> None:
    if not find_spec("torch"):
        raise GeonbError("Training needs torch", 'Install it with: pip install "geonb[train]"')


def load_torch() -> Any:
    require_torch()
    import torch

    return torch


def best_device() -> str:
    return "cuda" if load_torch().cuda.is_available() else "cpu"


def fit(
    shape: Shape,
    batch: Batch,
    loss: Loss,
    *,
    steps: int,
    seed: int,
    rate: float = 2e-3,
    checkpoint: Path | None = None,
    progress: Progress | None = None,
    device: str | None = None,
) -> Fitted:
    """Train with AdamW, at a rate that rises briefly and then falls to zero.

    `batch` gives the arrays of one step, with the network's under "inputs". Each step draws from
    its own seed, so a training that resumes from its `checkpoint` file, which the caller names
    after the recipe, ends with the same weights as one that was never stopped.
    """
    torch, device = load_torch(), device or best_device()
    weights = {
        name: torch.tensor(values, dtype=torch.float32, device=device, requires_grad=True)
        for name, values in _initial(shape, seed).items()
    }
    optimiser = torch.optim.AdamW(weights.values(), betas=(0.9, 0.98), fused=True)
    job = digest_json([_CHECKPOINT_VERSION, shape.model_dump(), steps, seed, rate])
    losses = _resume(checkpoint, job, weights, optimiser) if checkpoint else []
    resumed_at = len(losses)
    for step in range(resumed_at, steps):
        drawn = batch(np.random.default_rng([seed, 1, step]))
        arrays = {name: _tensor(values, device) for name, values in drawn.items()}
        value = loss(propagate(weights, arrays["inputs"], shape.blocks, torch.relu), arrays)
        losses.append(value.item())
        if not np.isfinite(losses[-1]):
            raise GeonbError(f"The training diverged at step {step + 1}", "Try another seed")
        optimiser.zero_grad()
        value.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 1.0, foreach=True)
        share = (step + 0.5) / steps
        optimiser.param_groups[0]["lr"] = rate * min(share / _WARM_UP, 1.0, 1.4 * (1 - share))
        optimiser.step()
        done = step + 1
        if checkpoint and (done % _SAVE_EVERY == 0 or done == steps):
            _save(checkpoint, job, weights, optimiser, losses)
        if progress and (done % _REPORT_EVERY == 0 or done == steps):
            progress(done, steps, float(np.mean(losses[-_REPORT_EVERY:])))
    # Rounded now, so that what is measured is what is saved.
    final = {name: _array(each).astype(np.float16).astype(float) for name, each in weights.items()}
    tools = f"geonb {__version__}, torch {torch.__version__.split('+')[0]}, on {device}"
    return Fitted(Network(shape, final), np.array(losses), resumed_at, tools)


def _initial(shape: Shape, seed: int) -> dict[str, Floats]:
    """Each block starts close to the identity, and the outputs close to zero."""
    rng, gains = np.random.default_rng([seed, 0]), {"in": 1.0, "up": 1.0, "down": 0.3, "out": 0.02}
    return {
        name: gains.get(name.rstrip("0123456789"), 0.0) * rng.normal(size=size) / np.sqrt(size[1])
        for name, size in shape.arrays.items()
    }


def _tensor(values: NDArray[Any], device: str) -> Any:
    single = {"f": np.float32, "c": np.complex64}.get(values.dtype.kind, values.dtype)
    return load_torch().from_numpy(np.ascontiguousarray(values, dtype=single)).to(device)


def _array(tensor: Any) -> NDArray[Any]:
    return np.asarray(tensor.detach().cpu().numpy())


def _save(
    path: Path, job: str, weights: dict[str, Any], optimiser: Any, losses: list[float]
) -> None:
    arrays: dict[str, Any] = {"job": np.array(job), "losses": np.array(losses)}
    for name, tensor in weights.items():
        arrays[name] = _array(tensor)
        arrays |= {f"{name}.{key}": _array(v) for key, v in optimiser.state[tensor].items()}
    with replacing(path) as scratch, scratch.open("wb") as stream:
        np.savez(stream, **arrays)


def _resume(path: Path, job: str, weights: dict[str, Any], optimiser: Any) -> list[float]:
    """Restore the weights and the optimiser, and return the losses so far."""
    if not path.exists():
        return []
    try:
        with np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
    except Exception as error:  # numpy and zipfile raise many kinds
        raise GeonbError(f"{path} is damaged", "Delete it, to train from the start") from error
    if str(arrays.get("job")) != job:
        raise GeonbError(f"{path} belongs to another training", "Delete it, or name another file")
    torch, state = load_torch(), {}
    for index, (name, tensor) in enumerate(weights.items()):
        tensor.data.copy_(torch.from_numpy(arrays[name]))
        keys = ("step", "exp_avg", "exp_avg_sq")
        state[index] = {key: torch.from_numpy(arrays[f"{name}.{key}"]) for key in keys}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    return [float(each) for each in arrays["losses"]]

"""A residual multilayer perceptron. Several members, trained from other seeds, run as one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

Floats = NDArray[np.float64]


class Shape(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    inputs: int = Field(ge=1)
    outputs: int = Field(ge=1)
    width: int = Field(ge=1)
    blocks: int = Field(ge=1, le=64)
    members: int = Field(1, ge=1)

    @property
    def arrays(self) -> dict[str, tuple[int, int, int]]:
        """The shape of each layer's weights and bias, by name. Members come first."""
        layers = {"in": (self.inputs, self.width)}
        layers |= {
            f"{half}{block}": (self.width, self.width)
            for block in range(self.blocks)
            for half in ("up", "down")
        }
        layers["out"] = (self.width, self.outputs)
        return {
            name: (self.members, rows, columns)
            for layer, (fan_in, columns) in layers.items()
            for name, rows in ((layer, fan_in), (f"{layer}_bias", 1))
        }

    @property
    def size(self) -> int:
        """The number of weights in all."""
        return sum(members * rows * columns for members, rows, columns in self.arrays.values())


def propagate(weights: Mapping[str, Any], x: Any, blocks: int, relu: Callable[[Any], Any]) -> Any:
    """From (n, inputs) to (members, n, outputs), on numpy's arrays or torch's tensors."""

    def layer(name: str, values: Any) -> Any:
        product = values @ weights[name]
        product += weights[f"{name}_bias"]
        return product

    hidden = layer("in", x)
    for block in range(blocks):
        hidden = hidden + layer(f"down{block}", relu(layer(f"up{block}", hidden)))
    return layer("out", hidden)


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """Weights are stored in half precision and applied in double, so that machines agree."""

    shape: Shape
    weights: Mapping[str, Floats]

    def __call__(self, x: Floats) -> Floats:
        """Each member's outputs, (members, n, outputs), for inputs of shape (n, inputs)."""
        return np.asarray(propagate(self.weights, x, self.shape.blocks, _relu))

    def with_outputs(self, count: int) -> "Network":
        """The network that gives only the first `count` outputs, and so is faster."""
        last = {name: self.weights[name][..., :count].copy() for name in ("out", "out_bias")}
        return Network(self.shape.model_copy(update={"outputs": count}), {**self.weights, **last})


def _relu(values: Floats) -> Floats:
    return np.maximum(values, 0.0, out=values)

"""What a method gives the solver, and what it gets back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from geonb.errors import GeonbError

if TYPE_CHECKING:
    import pandas as pd
    from scipy.sparse import csr_array
    from scipy.sparse.linalg import LinearOperator

    Operator = LinearOperator[np.float64]

Floats = NDArray[np.float64]
Stop = Literal["target", "smoothest", "out_of_reach", "settled", "iteration_limit"]
STOPS: dict[Stop, str] = {
    "target": "reached the target misfit",
    "smoothest": "the smoothest possible model already fits",
    "out_of_reach": "the misfit stopped falling above the target",
    "settled": "converged at the given smoothing weight",
    "iteration_limit": "stopped at the iteration limit",
}
_DOUBLE_JACOBIAN_BYTES = 250e6


class InversionError(GeonbError):
    """A problem on which the solver's arithmetic breaks down."""


@dataclass(frozen=True, eq=False)
class Problem:
    """Minimise Σ((data - response(m)) / error)² + weight × |roughness @ m|² over models m.

    Parameters should be natural logarithms, or otherwise vary by about one: the solver's
    least weight and its test of a settled model assume that scale. A problem with more than a
    few hundred parameters should give its Jacobian as a LinearOperator.
    """

    response: Callable[[Floats], Floats]  # (parameters,) to (data,); NaN rejects a trial model
    jacobian: Callable[[Floats], Any]  # (parameters,) to (data, parameters)
    data: Floats
    error: Floats  # standard errors of the data
    roughness: "Floats | csr_array"  # (any, parameters)
    max_step: float = np.inf  # the most that one iteration may change a parameter
    robust: bool = False  # outliers lose their weight, also in the RMS
    # Weights for the squares of roughness @ m, from their values; `jump_weights` makes it blocky.
    stiffness: Callable[[Floats], Floats] | None = None
    resolved: int | None = None  # at most how many parameters the data resolve, if that is known
    most_weight: float = np.inf  # at which the model counts as the smoothest
    banded: bool = False  # the Jacobian is sparse, and it and the roughness keep to a narrow band

    def __post_init__(self) -> None:
        if self.data.ndim != 1 or not self.data.size or self.data.shape != self.error.shape:
            raise ValueError(f"Data of shape {self.data.shape} have errors {self.error.shape}.")
        if not (np.isfinite([self.data, self.error]).all() and (self.error > 0).all()):
            raise InversionError(
                "The data must be finite and their errors positive",
                "Reject the data that are not, or set an error floor",
            )

    def residual(self, model: Floats) -> Floats:
        """The data less the model's response, in units of their errors."""
        return (self.data - self.response(model)) / self.error

    @property
    def penalty(self) -> Floats:
        """RᵀR as a dense matrix, R being the roughness operator."""
        product: Any = self.roughness.T @ self.roughness
        return np.asarray(product if isinstance(product, np.ndarray) else product.toarray())


def jacobian_type(entries: float) -> type[np.floating[Any]]:
    """A large Jacobian is held in single precision."""
    return np.float64 if 8 * entries <= _DOUBLE_JACOBIAN_BYTES else np.float32


def scaled(jacobian: Any, rows: Floats | float, columns: Floats | float = 1.0) -> Any:
    """A Jacobian, dense, sparse or an operator, with its rows and columns multiplied."""
    if isinstance(jacobian, np.ndarray):
        return np.reshape(rows, (-1, 1)) * jacobian * columns
    from scipy.sparse import csr_array, diags_array
    from scipy.sparse.linalg import aslinearoperator

    if isinstance(jacobian, csr_array):
        return csr_array(jacobian * np.reshape(rows, (-1, 1)) * np.reshape(columns, (1, -1)))
    if np.any(rows != 1):
        jacobian = aslinearoperator(diags_array(rows * np.ones(jacobian.shape[0]))) @ jacobian
    if np.any(columns != 1):
        jacobian = jacobian @ aslinearoperator(diags_array(columns * np.ones(jacobian.shape[1])))
    return jacobian


@dataclass(frozen=True)
class Iteration:
    """One line of the history. Number 0 is the starting model."""

    number: int
    rms: float
    roughness: float  # |roughness @ m|²
    weight: float  # NaN for the starting model


@dataclass(frozen=True, eq=False)
class Solution:
    """The chosen model, with how it was found."""

    model: Floats
    predicted: Floats
    rms: float
    weight: float  # of roughness, in the step that led to this model
    fitted: bool  # rms <= the target, strictly
    stop: Stop
    history: tuple[Iteration, ...]

    @property
    def iterations(self) -> int:
        return len(self.history) - 1

    @property
    def still_improving(self) -> bool:
        """Whether the iteration limit cut it short."""
        *_, before, last = self.history[:1] + self.history
        return self.stop == "iteration_limit" and last.rms < 0.98 * before.rms


def history_table(solution: Solution) -> "pd.DataFrame":
    import pandas as pd

    rows = [(each.number, each.rms, each.roughness, each.weight) for each in solution.history]
    return pd.DataFrame(rows, columns=["iteration", "rms", "roughness", "smoothing"])

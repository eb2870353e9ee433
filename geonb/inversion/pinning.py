"""An inversion in which some parameters are held at given values."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, csr_array, eye_array
from scipy.sparse.linalg import aslinearoperator, spsolve

from geonb.inversion.bounds import Bounds
from geonb.inversion.occam import Patience, solve
from geonb.inversion.problem import Floats, Iteration, Problem, Solution


def solve_pinned(
    problem: Problem,
    start: Floats,
    pinned: NDArray[np.bool_],
    weight: float,
    *,
    max_iterations: int,
    patience: Patience,
    bounds: Bounds | None = None,
    progress: Callable[[Iteration], None] | None = None,
) -> Solution:
    """The minimum at `weight` among the models that keep the `pinned` values of `start`.

    The solver works on the departure from the smoothest such model, whose roughness adds to
    that of the departure. So `problem` must have no `stiffness`.
    """
    spread = csr_array(eye_array(start.size, format="csc")[:, ~pinned])
    roughness, base = csr_array(problem.roughness @ spread), np.where(pinned, start, 0.0)
    pull = roughness.T @ (problem.roughness @ base)
    base[~pinned] = -spsolve(csc_array(roughness.T @ roughness), pull)

    def jacobian(free: Floats) -> Any:
        return aslinearoperator(problem.jacobian(base + spread @ free)) @ aslinearoperator(spread)

    found = solve(
        replace(
            problem,
            response=lambda free: problem.response(base + spread @ free),
            jacobian=jacobian,
            roughness=roughness,
        ),
        (start - base)[~pinned],
        max_iterations=max_iterations,
        weight=weight,
        bounds=bounds and Bounds((bounds.low - base)[~pinned], (bounds.high - base)[~pinned]),
        patience=patience,
        progress=progress,
    )
    return replace(found, model=base + spread @ found.model)

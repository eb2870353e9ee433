"""Whether the data require a region of a section to differ from the ground around it.

That the data can be fitted without it proves little, since an inversion refits round most pinned
bodies. So the verdict rests on what it costs, in misfit plus roughness, to give the region's mean
log value to each neighbour in turn, when the model is allowed to be much rougher than it is.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from geonb.compute.local import one_blas_thread
from geonb.earth.interfaces import loosened
from geonb.earth.line import Floats
from geonb.earth.questioning.feature_place import Place
from geonb.earth.questioning.inquiry import Inquiry
from geonb.inversion.appraisal import likeliest_weight
from geonb.inversion.continuation import relinearised
from geonb.inversion.contrast import contrast
from geonb.inversion.linearised import Linearised
from geonb.inversion.pinning import solve_pinned
from geonb.inversion.problem import Iteration, Solution

Verdict = Literal["required", "not required", "unseen"]
NEEDED = 3.0  # standard errors; the cost then rises by 9
GIVEN = "the given value"
# The test's weight is a share of the largest that fits. Fitted noise makes that tiny, and must not
# hide a body, so there is a floor: a share of the likeliest weight, up to a limit.
_RELAXING, _RELAXING_RAYS = (1 / 10, 1 / 3, 2.0), (1 / 20, 1 / 2, 10.0)
_WEIGHTS = np.logspace(-3, 4, 71)
_GLIMPSED, _MOSTLY_SEEN = 0.05, 0.5  # shares of a region above the depth of investigation
_MOST_ITERATIONS = 8


@dataclass(frozen=True, eq=False)
class Judgement:
    """`contrasts` has a row for each comparison: `against`, `ratio` of the region's value to that,
    its 95% interval `low` to `high`, and `evidence`, the log ratio in standard errors.
    """

    contrasts: pd.DataFrame
    weight: float  # of roughness, in the test
    seen: float  # the share of the region above the depth of investigation
    cost: float = np.inf  # of the forced model, if that too must be high

    @property
    def is_between(self) -> bool:
        """Whether it is higher than one neighbour and lower than the other."""
        evidence = self.contrasts["evidence"]
        return bool(evidence.min() < 0 < evidence.max())

    @property
    def evidence(self) -> float:
        """The weakest comparison's, in standard errors. 0 if they disagree in sign."""
        weakest = 0.0 if self.is_between else float(self.contrasts["evidence"].abs().min())
        return min(weakest, float(np.sqrt(max(self.cost, 0.0))))

    @property
    def verdict(self) -> Verdict:
        if self.evidence > NEEDED and self.seen > _GLIMPSED:
            return "required"
        return "unseen" if self.seen < _MOSTLY_SEEN else "not required"


def judge(inquiry: Inquiry, place: Place, value: float | None = None) -> Judgement:
    """Against the neighbours of `place`, or against a `value` in Ω·m or m/s."""
    size, sign = inquiry.posed.parameters.size, inquiry.posed.sign

    def padded(cells: Floats) -> Floats:
        return np.pad(cells.ravel(), (0, size - cells.size))

    own = padded(place.cover / place.cover.sum())
    others = {name: padded(cover / cover.sum()) for name, cover in place.neighbours.items()}
    # Smoothing smears a body downwards, so the ground above may hold a sharp one of its own. It
    # also weakens a body, so the true value would be refused unless the region may be sharp too.
    sharp = [place.above, place.filling] if value else [] if place.is_layer else [place.above]
    rows = []
    with one_blas_thread():
        linear, weight = _rougher(inquiry)
        for name, other in ({GIVEN: 0 * own} if value else others).items():
            found, error = contrast(linear, weight, sign * (own - other), list(map(padded, sharp)))
            found -= np.log(value or 1.0)
            ratios = np.exp(np.clip(found + error * np.array([0, -1.96, 1.96]), -50, 50))
            rows.append((name, *ratios, found / max(error, 1e-12)))
    table = pd.DataFrame(rows, columns=["against", "ratio", "low", "high", "evidence"])
    return Judgement(table, weight * inquiry.worse**2, place.seen)


def forced(
    inquiry: Inquiry,
    place: Place,
    value: float | None = None,
    progress: Callable[[Iteration], None] | None = None,
) -> tuple[Solution, float]:
    """The inversion again, at its own smoothing, with the region's cells held, and its cost.

    They take `value`, with sharp edges, or else the values of the ground around them. The cost is
    the rise in misfit plus weighted roughness.
    """
    posed, problem = inquiry.posed, inquiry.problem
    start, pinned = posed.parameters.copy(), np.zeros(posed.parameters.size, dtype=bool)
    cells, held = inquiry.cells(start), place.held
    cells[held] = posed.sign * np.log(value) if value else place.filled(cells)[held]
    pinned[: held.size] = held.ravel()
    if value:
        edges = abs(csr_array(problem.roughness).sign() @ np.where(pinned, 1.0, -1.0)) > 1.5
        edges &= abs(problem.roughness) @ pinned > 0
        problem = replace(problem, roughness=loosened(csr_array(problem.roughness), edges))
    with one_blas_thread():
        again = solve_pinned(
            problem, start, pinned, inquiry.weight, max_iterations=_MOST_ITERATIONS,
            patience=posed.patience, bounds=posed.bounds, progress=progress,
        )  # fmt: skip
    misfit = again.rms**2 * problem.data.size - np.sum(inquiry.linear.residual**2)
    rougher = np.sum((problem.roughness @ again.model) ** 2)
    rougher -= np.sum((inquiry.problem.roughness @ posed.parameters) ** 2)
    return again, float(misfit + inquiry.weight * rougher)


def _rougher(inquiry: Inquiry) -> tuple[Linearised, float]:
    """The test's own weight, so that neither a chosen smoothing nor a blocky model sways it."""
    problem, posed = replace(inquiry.problem, roughness=inquiry.stated.roughness), inquiry.posed
    linear = inquiry.linear_of(problem) if inquiry.stated.stiffness else inquiry.linear
    fit = max(float(np.mean(linear.residual**2)), min(posed.controls.target_rms, 1.0) ** 2)
    curve = np.maximum.accumulate(linear.chi2(_WEIGHTS))
    smoothest = float(np.exp(np.interp(fit, curve, np.log(_WEIGHTS))))
    of_smoothest, of_likeliest, limit = _RELAXING_RAYS if posed.patience.kinked else _RELAXING
    weight = max(of_smoothest * smoothest, min(of_likeliest * likeliest_weight(linear), limit))
    if posed.patience.kinked:  # rays crowd into a fast body as it sharpens
        for stage in (4 * weight, weight):
            linear = relinearised(problem, linear, stage)
    return linear, weight

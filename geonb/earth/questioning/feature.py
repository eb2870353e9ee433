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

from geonb.compute.local import one_blas_thread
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
_ROUGHER, _ROUGHER_FOR_RAYS = 10.0, 20.0  # than the smoothest model that fits
_LEAST_WEIGHT = 2.0  # at most; noise that is fitted must not hide a body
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

    @property
    def is_between(self) -> bool:
        """Whether it is higher than one neighbour and lower than the other."""
        evidence = self.contrasts["evidence"]
        return bool(evidence.min() < 0 < evidence.max())

    @property
    def evidence(self) -> float:
        """The weakest comparison's, in standard errors. 0 if they disagree in sign."""
        return 0.0 if self.is_between else float(self.contrasts["evidence"].abs().min())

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
    # Smoothing smears a body downwards, so the ground above may hold a sharp one of its own.
    above = padded(place.above) if value or not place.is_layer else None
    rows = []
    with one_blas_thread():
        linear, weight = _rougher(inquiry)
        for name, other in ({GIVEN: 0 * own} if value else others).items():
            found, error = contrast(linear, weight, sign * (own - other), above)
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
) -> Solution:
    """The inversion again, at its own smoothing, with the region's cells held.

    They take `value`, or else the values of the ground around them.
    """
    posed = inquiry.posed
    start, pinned = posed.parameters.copy(), np.zeros(posed.parameters.size, dtype=bool)
    cells, held = inquiry.cells(start), place.held
    cells[held] = posed.sign * np.log(value) if value else place.filled(cells)[held]
    pinned[: held.size] = held.ravel()
    with one_blas_thread():
        return solve_pinned(
            inquiry.problem, start, pinned, inquiry.weight, max_iterations=_MOST_ITERATIONS,
            patience=posed.patience, bounds=posed.bounds, progress=progress,
        )  # fmt: skip


def _rougher(inquiry: Inquiry) -> tuple[Linearised, float]:
    """The test's own weight, so that neither a chosen smoothing nor a blocky model sways it."""
    problem, posed = replace(inquiry.problem, roughness=inquiry.stated.roughness), inquiry.posed
    linear = inquiry.linear_of(problem) if inquiry.stated.stiffness else inquiry.linear
    fit = max(float(np.mean(linear.residual**2)), min(posed.controls.target_rms, 1.0) ** 2)
    curve = np.maximum.accumulate(linear.chi2(_WEIGHTS))
    smoothest = float(np.exp(np.interp(fit, curve, np.log(_WEIGHTS))))
    weight = smoothest / (_ROUGHER_FOR_RAYS if posed.patience.kinked else _ROUGHER)
    weight = max(weight, min(likeliest_weight(linear) / 3, _LEAST_WEIGHT))
    if posed.patience.kinked:  # rays crowd into a fast body as it sharpens
        for stage in (4 * weight, weight):
            linear = relinearised(problem, linear, stage)
    return linear, weight

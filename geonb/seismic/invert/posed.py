"""A refraction line's inversion, as a run keeps it."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import pandas as pd

from geonb.earth.line import Floats
from geonb.earth.questioning.posed import Posed
from geonb.inversion.continuation import SmoothingPath
from geonb.inversion.occam import Patience
from geonb.inversion.problem import Problem
from geonb.seismic.invert.tomography import PATIENCE, Fit, invert_line


@dataclass(frozen=True, eq=False, repr=False)
class PosedPicks(Posed):
    quantity: ClassVar[str] = "velocity"
    sign: ClassVar[int] = -1
    patience: ClassVar[Patience] = PATIENCE
    datum: ClassVar[str] = "pick"
    reach: ClassVar[str] = "Offset (m)"

    def restored(self, executor: Executor | None = None) -> tuple[Problem, pd.DataFrame]:
        shot, geophone = (self.profile.places(role)[:, 0] for role in ("shot", "receiver"))
        data = {
            "label": [
                f"shot {s:.6g} m along, geophone {g:.6g} m"
                for s, g in zip(shot, geophone, strict=True)
            ],
            "group": [f"the shot {s:.6g} m along" for s in shot],
            "distance": (shot + geophone) / 2,
            "reach": abs(shot - geophone),
        }
        return Fit(self.profile, self.mesh).problem(self.controls), pd.DataFrame(data)

    def follow(self, path: SmoothingPath) -> None:
        def solver(weight: float) -> Floats:
            (attempt,) = invert_line(
                self.profile, self.mesh, replace(self.controls, smoothing=weight)
            )
            model = attempt.solution.model
            return self.bounds.free(model) if self.bounds else model

        fit = Fit(self.profile, self.mesh)

        def jacobian(model: Floats) -> Any:
            fit.earlier = None  # the rays of another smoothing are no guide
            return fit.jacobian(model)

        problem = replace(fit.problem(self.controls), jacobian=jacobian)
        path.follow_solver(*self.as_searched(problem), self.smoothing, solver)

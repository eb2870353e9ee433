"""What a run keeps of its inversion, so that the solver can take it up again."""

from abc import ABC, abstractmethod
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from geonb.earth.attempts import Attempt
from geonb.earth.controls import Controls
from geonb.earth.line import Floats
from geonb.earth.mesh import Mesh
from geonb.inversion.bounds import Bounds
from geonb.inversion.continuation import SmoothingPath
from geonb.inversion.occam import BRISK, Patience
from geonb.inversion.problem import Problem


@dataclass(frozen=True, eq=False, repr=False)
class Posed(ABC):
    """The first parameters are the cells', row by row. Each is `sign` × ln `quantity`."""

    profile: Any  # the method's data, as inverted
    mesh: Mesh
    controls: Controls
    parameters: Floats
    smoothing: float

    quantity: ClassVar[str] = "resistivity"
    sign: ClassVar[int] = 1
    patience: ClassVar[Patience] = BRISK
    datum: ClassVar[str]  # what one is called
    reach: ClassVar[str]  # the label of that column of the data
    logarithmic_reach: ClassVar[bool] = False

    @classmethod
    def of(cls, attempt: Attempt[Any]) -> Self:
        fit, solution = attempt.fit, attempt.solution
        return cls(fit.profile, fit.mesh, attempt.controls, solution.model, solution.weight)

    @abstractmethod
    def restored(self, executor: Executor | None = None) -> tuple[Problem, pd.DataFrame]:
        """The problem that was solved, and a row for each of its data.

        A row has a `label` in words, the `group` of like data that it belongs to, and its place in
        a pseudosection: `distance` along the line in m, and `reach`, which grows with the depth
        that the datum sees. MT has several data at each place.
        """

    def follow(self, path: SmoothingPath) -> None:
        """Make the path accurate up to ten times, and down to a tenth, of the smoothing."""
        path.follow(*self.as_searched(self.restored()[0]), self.smoothing)

    def as_searched(self, problem: Problem) -> tuple[Problem, Floats]:
        """With the model, in the solver's own parameters, which differ if there are bounds."""
        bounds, model = self.bounds, self.parameters
        return (bounds.wrap(problem), bounds.free(model)) if bounds else (problem, model)

    @property
    def bounds(self) -> Bounds | None:
        """Of each parameter. Only the cells' have any."""
        if (ends := Bounds.logarithmic(self.controls.bounds)) is None:
            return None
        low, high = np.sort(self.sign * np.array([ends.low, ends.high]))
        return Bounds(low, high).of_first(self.mesh.size, self.parameters.size)

    def replay_numbers(self) -> None:
        """The result's model and fit stand for it."""
        return

    def __repr__(self) -> str:
        return f"<The problem that was solved: {self.parameters.size:,} parameters>"

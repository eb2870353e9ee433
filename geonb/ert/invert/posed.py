"""An electrical line's inversion, as a run keeps it."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from geonb.earth.questioning.posed import Posed
from geonb.ert.geometry import REMOTE
from geonb.ert.invert.problem import Fit
from geonb.ert.survey import QUADRUPOLE
from geonb.inversion.problem import Problem


@dataclass(frozen=True, eq=False, repr=False)
class PosedErt(Posed):
    datum: ClassVar[str] = "reading"
    reach: ClassVar[str] = "Pseudo-depth (m)"

    def restored(self, executor: Executor | None = None) -> tuple[Problem, pd.DataFrame]:
        fit = Fit(self.profile, self.mesh, executor)
        rows = fit.table[fit.used]
        named = rows[QUADRUPOLE].astype(str).mask(rows[QUADRUPOLE] == REMOTE, "remote")
        a, b, m, n = (named[name] for name in QUADRUPOLE)
        data = {
            "label": "A " + a + ", B " + b + ", M " + m + ", N " + n,
            "group": "current electrodes " + a + " and " + b,
            "distance": rows["distance"],
            "reach": rows["pseudo_depth"],
        }
        problem = self.controls.problem(fit, fit.predict, fit.jacobian, fit.observed, fit.error)
        return problem, pd.DataFrame(data).reset_index(drop=True)

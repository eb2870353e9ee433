"""A profile's inversion, as a run keeps it."""

from concurrent.futures import Executor
from dataclasses import dataclass
from typing import ClassVar

import pandas as pd

from geonb.earth.questioning.posed import Posed
from geonb.inversion.problem import Problem
from geonb.mt.invert1d.soundings import RHO
from geonb.mt.invert2d.problem import Fit
from geonb.mt.invert2d.profile import mode_names


@dataclass(frozen=True, eq=False, repr=False)
class PosedProfile(Posed):
    """The mesh lies across strike. The static shifts of `shifted` follow the cells' parameters."""

    shifted: tuple[str, ...] = ()

    datum: ClassVar[str] = "datum"
    reach: ClassVar[str] = "Period (s)"
    logarithmic_reach: ClassVar[bool] = True

    def restored(self, executor: Executor | None = None) -> tuple[Problem, pd.DataFrame]:
        profile, rows = self.profile, self.profile.used
        along = profile.frame.along_line(profile.position)
        what = rows[["station", "component", "quantity", "period"]].to_numpy()
        data = {
            "label": [
                f"{station}, {mode_names([mode])} {'resistivity' if part == RHO else part} at "
                f"{period:.3g} s"
                for station, mode, part, period in what
            ],
            "group": [f"{mode_names([mode])} at {station}" for station, mode, *_ in what],
            "distance": rows["station"].map(dict(zip(profile.sites.names, along, strict=True))),
            "reach": rows["period"],
        }
        fit = Fit(profile, self.mesh, self.shifted, executor)
        problem = fit.problem(self.controls.smoothing_ratio, self.controls.interfaces)
        return problem, pd.DataFrame(data).reset_index(drop=True)

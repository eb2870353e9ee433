"""A survey's readings along its line."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from geonb.earth.course import Course
from geonb.earth.georeference import mapped_line
from geonb.earth.line import Floats, Line
from geonb.earth.mesh import usual_spacing
from geonb.errors import GeonbError
from geonb.ert.errors import Prepared
from geonb.ert.geometry import REMOTE, SAME_PLACE, Numbers
from geonb.ert.pseudo import pseudo_places
from geonb.ert.survey import QUADRUPOLE, ErtSurvey

_LAYOUTS = {"crosshole": "a crosshole layout, with buried electrodes", "3d": "a 3D layout"}
_WALL = 5.0  # rise over run


@dataclass(frozen=True, eq=False)
class Profile:
    """`distance` and `elevation` are in m, for each of the survey's electrodes.

    An electrode that no reading names has a distance of NaN. `table` is that of `Prepared`, with
    each reading's place in a pseudosection.
    """

    survey: ErtSurvey
    table: pd.DataFrame
    distance: Floats
    elevation: Floats

    @cached_property
    def placed(self) -> Numbers:
        """The indices of the electrodes on the line, by distance."""
        return np.argsort(self.distance, kind="stable")[: np.isfinite(self.distance).sum()]

    @property
    def sensors(self) -> Floats:
        return self.distance[self.placed]

    @property
    def spacing(self) -> float:
        return usual_spacing(self.sensors)

    @property
    def used(self) -> pd.DataFrame:
        return self.table[self.table["used"]]

    @property
    def quadrupoles(self) -> Numbers:
        """Of the readings in use."""
        return self.used[QUADRUPOLE].to_numpy(np.int64)

    @property
    def electrodes_used(self) -> int:
        return int(np.setdiff1d(self.quadrupoles, REMOTE).size)

    @property
    def flat(self) -> bool:
        return bool(np.ptp(self.elevation[self.placed]) <= SAME_PLACE)

    @property
    def usual_resistivity(self) -> float:
        """The median apparent resistivity in Ω·m."""
        return float(self.used["rhoa"].median())

    def mapped(self) -> tuple[Floats, Floats, Line]:
        """The latitude and longitude of each electrode, NaN without a `crs`, and the line."""
        survey, placed = self.survey, self.placed
        offset = survey.layout.offset[placed]
        return mapped_line(self.sensors, offset, survey.positions[placed, :2], survey.crs)

    def course(self) -> Course:
        grid = self.survey.positions[self.placed, :2]
        return Course(self.sensors, grid, *self.mapped()[:2], self.elevation[self.placed])


def profile_of(prepared: Prepared) -> Profile:
    """Raises GeonbError unless the electrodes lie along a line on the ground."""
    survey = prepared.survey
    if (kind := survey.layout.kind) != "line":
        raise GeonbError(
            f"{survey.name} has {_LAYOUTS[kind]}, and geonb's own solver needs a line",
            'Give engine="pygimli" (pip install "geonb[pygimli]"). If it is a line, correct its '
            "electrodes' positions",
        )
    places = pseudo_places(survey).rename(columns={"depth": "pseudo_depth"})
    table = pd.concat([prepared.table, places], axis=1)
    profile = Profile(survey, table, survey.layout.distance, survey.positions[:, 2])
    order = profile.placed
    rise = np.abs(np.diff(profile.elevation[order]))
    if (walls := np.flatnonzero(rise > _WALL * np.diff(profile.sensors) + SAME_PLACE)).size:
        first, second = order[walls[0] : walls[0] + 2] + 1
        raise GeonbError(
            f"In {survey.name}, electrodes {first} and {second} stand almost above one another, "
            f"{rise[walls[0]]:.3g} m apart, and a mesh that follows the ground cannot hold a wall",
            "Correct their elevations, or drop one of them from the survey",
        )
    return profile

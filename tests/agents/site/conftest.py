"""A line of 16 electrodes at a bearing of 60° in UTM 32N, over 2 m of soil on rock."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from small_line import Line, two_layers

import geonb
from geonb.workflow.figures import ResultFigure


class Site:
    crs, bearing = "EPSG:32632", np.radians(60)

    def at(self, along, right=0.0):
        sin, cos = np.sin(self.bearing), np.cos(self.bearing)
        along = np.asarray(along, float)
        return 500_000 + along * sin + right * cos, 5_300_000 + along * cos - right * sin

    def survey(self, mapped=True):
        line = Line(16, lambda x: 0 * x + 100)
        made = line.survey(two_layers(line.quadrupoles, 50.0, 800.0, 2.0), 0.01)
        if not mapped:
            return made
        x, y = self.at(line.x)
        return replace(made, electrodes=made.electrodes.assign(x=x, y=y), crs=self.crs)

    def logs(self, holes):
        """`holes` gives each one's distance, offset, and the bases of its units."""
        rows = [
            (name, *self.at(along, right), 100.0, top, base, unit)
            for name, (along, right, bases) in holes.items()
            for top, (unit, base) in zip([0, *bases.values()], bases.items(), strict=False)
        ]
        return pd.DataFrame(rows, columns=["hole", "x", "y", "z", "top", "base", "unit"])

    def holes(self, holes, **more):
        return geonb.read([self.logs(holes), *more.values()], crs=self.crs)

    def invert(self, survey=None, **settings):
        quick = {"relative_error": 0.01, "max_attempts": 1, "exclude_steps": ["qc", "report"]}
        return geonb.invert(survey or self.survey(), **quick | settings)


@pytest.fixture(scope="session")
def site():
    return Site()


@pytest.fixture(scope="session")
def ert(site, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("site"))
        patch.setattr(ResultFigure, "png", lambda figure: b"")
        return site.invert(approve=True)


@pytest.fixture(scope="session")
def course(ert):
    return ert["problem"].profile.course()

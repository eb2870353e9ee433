from types import SimpleNamespace

import numpy as np
import pick_lines
import pytest
from small_line import Line

import geonb
from geonb.workflow.figures import ResultFigure


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    """Finished runs. The ERT line has 20 Ω·m at 6 to 9 m along and 0.5 to 1.5 m deep, in 100."""
    line = Line(16)
    body = line.resistance(
        lambda x, z: np.where((abs(x - 7.5) < 1.5) & (abs(z - 1) < 0.5), 20, 100)
    )
    survey, quiet = line.survey(body, 0.02), {"approve": True, "exclude_steps": ["qc", "report"]}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("runs"))
        patch.setattr(ResultFigure, "png", lambda figure: b"")
        geonb.AGENT_CONFIG.reset()
        ert = geonb.invert(survey, relative_error=0.02, **quiet)
        waiting = geonb.invert(survey, cell_size=1, exclude_steps=quiet["exclude_steps"])
        return SimpleNamespace(
            ert=ert,
            coarse=waiting.pending.approve(relative_error=0.04, exclude_electrodes=[3]),
            picks=geonb.invert(
                pick_lines.line(), smoothing=[10, 100], absolute_error=5e-4, **quiet
            ),
        )

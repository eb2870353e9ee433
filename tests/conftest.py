import io
import os
import re
import shutil
from pathlib import Path

import matplotlib
import pytest
from hypothesis import settings
from PIL import Image

from geonb.examples import mt_profile
from geonb.settings import AGENT_CONFIG
from geonb.workflow.figures import ResultFigure

matplotlib.use("Agg")
settings.register_profile("geonb", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("geonb")

FIELD_DATA = os.environ.get("GEONB_FIELD_DATA") and Path(os.environ["GEONB_FIELD_DATA"]).resolve()
FOREIGN = re.compile(
    r"^(GEONB|ANTHROPIC|CLAUDE|OPENAI|GEMINI|GOOGLE|AWS|AZURE|CLOUDSDK|REDIS|DASK)_"
    r"|(API_KEY|TOKEN|SECRET|BASE_URL)$"
)


@pytest.fixture(scope="session", autouse=True)
def clean_environment():
    """Keep the machine's keys, service addresses and geonb settings away from the tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if FOREIGN.search(name)]:
            patch.delenv(name)
        yield


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    """Each test runs in its own folder, and so in its own workspace."""
    monkeypatch.chdir(tmp_path)
    AGENT_CONFIG.reset()
    return tmp_path


@pytest.fixture(scope="session")
def field_data():
    if not FIELD_DATA:
        pytest.skip("GEONB_FIELD_DATA does not name the folder of real field files")
    return FIELD_DATA


@pytest.fixture(scope="session")
def _clean_line(tmp_path_factory):
    return mt_profile(tmp_path_factory.mktemp("survey") / "line", stations=5, faults=False)


@pytest.fixture
def line(_clean_line):
    """A folder `line` of five faultless synthetic stations, free to be changed."""
    return Path(shutil.copytree(_clean_line, "line"))


@pytest.fixture
def blank_figures(monkeypatch):
    """Drawing is most of a run's time, so tests of other things leave it out."""
    buffer = io.BytesIO()
    Image.new("RGB", (8, 8)).save(buffer, "png")
    monkeypatch.setattr(ResultFigure, "png", lambda figure: buffer.getvalue())

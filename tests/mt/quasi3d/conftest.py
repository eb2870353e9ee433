import pytest

import geonb
from geonb.agents import Inv3DAgent


@pytest.fixture(scope="session")
def area_folder(tmp_path_factory):
    """Twenty stations over a clay cap, which is highest north-east of their middle."""
    return geonb.examples.mt_area(tmp_path_factory.mktemp("area"), rows=4, columns=5)


@pytest.fixture(scope="session")
def area_sites(area_folder):
    return geonb.read(area_folder)


@pytest.fixture(scope="session")
def inverted(area_sites):
    return Inv3DAgent().execute({"sites": area_sites})

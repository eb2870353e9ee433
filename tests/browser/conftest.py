import pytest
from lab_driver import running_lab


@pytest.fixture
def lab(tmp_path, tmp_path_factory):
    with running_lab(tmp_path, tmp_path_factory.mktemp("jupyter")) as running:
        yield running
    ours = ("extensions/geonb", "React", "is not a function")
    assert [error for error in running.script_errors if any(word in error for word in ours)] == []

from importlib.util import find_spec

import pytest
from lab_driver import running_lab

# Playwright is in the dev group, and the README's test command must work without that.
collect_ignore_glob = [] if find_spec("playwright") else ["test_*.py"]


@pytest.fixture
def lab(tmp_path, tmp_path_factory):
    with running_lab(tmp_path, tmp_path_factory.mktemp("jupyter")) as running:
        yield running
    ours = ("extensions/geonb", "React", "is not a function")
    assert [error for error in running.script_errors if any(word in error for word in ours)] == []

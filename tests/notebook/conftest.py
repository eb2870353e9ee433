import sys

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


@pytest.fixture
def shell(monkeypatch, tmp_path):
    """IPython, with `shown` holding each display as it stands after its updates."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / ".ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.shown, shell.updates = {}, []

    def publish(data, metadata=None, transient=None, **_):
        shell.shown[(transient or {}).get("display_id", len(shell.shown))] = data
        shell.updates.append(data)

    shell.display_pub.publish = publish
    shell.run_cell("%load_ext geonb")
    yield shell
    InteractiveShell.clear_instance()

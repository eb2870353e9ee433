"""A real JupyterLab on the loopback address, driven through Chromium."""

import contextlib
import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
import urllib.request

import nbformat
import pytest

CHROMIUM_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


class Lab:
    def __init__(self, page, root, address, token):
        self.page, self.root, self.address, self.token = page, root, address, token

    def open(self, name, cells=None):
        if cells is not None:
            notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
            notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
            nbformat.write(notebook, self.root / name)
        space = secrets.token_hex(4)
        self.page.goto(f"{self.address}/lab/workspaces/{space}/tree/{name}?token={self.token}")
        self.wait_until_idle()

    def wait_until_idle(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "([name, args]) => { window.jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def wait_for_status(self, *labels):
        selector = ", ".join(f".geonb-status:has-text('{label}')" for label in labels)
        self.page.locator(selector).last.wait_for()

    def save(self, name):
        self.wait_until_idle()
        self.page.evaluate("window.jupyterapp.shell.currentWidget.context.save()")
        return nbformat.read(self.root / name, as_version=4)


@contextlib.contextmanager
def running_lab(root, home):
    from playwright.sync_api import sync_playwright

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    address, token = f"http://127.0.0.1:{port}", secrets.token_hex(16)
    folders = ["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"]
    options = [
        "--no-browser",
        "--allow-root",
        "--ip=127.0.0.1",
        f"--port={port}",
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    settings = home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(
            [sys.executable, "-m", "geonb", "lab", *options],
            cwd=root,
            env=os.environ | {name: str(home / name) for name in folders},
            stdout=log,
            stderr=log,
        )
    try:
        _wait_for_server(address, server, home / "server.log")
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=CHROMIUM_FLAGS
            )
            page = browser.new_page(viewport={"width": 1400, "height": 2400})
            page.set_default_timeout(120_000)
            yield Lab(page, root, address, token)
            browser.close()
    finally:
        server.terminate()
        server.wait(60)


def _wait_for_server(address, server, log):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError):
            return opener.open(f"{address}/api", timeout=5).close()
        time.sleep(0.3)
    raise RuntimeError(log.read_text())


@pytest.fixture
def lab(tmp_path, tmp_path_factory):
    with running_lab(tmp_path, tmp_path_factory.mktemp("jupyter")) as running:
        yield running

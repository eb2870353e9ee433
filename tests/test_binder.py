"""binder/: what repo2docker plans for it, and what its scripts do. No image is built."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
REPO2DOCKER = shutil.which("repo2docker", path=PATH)


@pytest.mark.skipif(not REPO2DOCKER, reason="needs repo2docker: pip install jupyter-repo2docker")
def test_repo2docker_installs_geonb_from_the_sources_and_then_runs_our_scripts():
    user = ["--user-id", "1000", "--user-name", "jovyan"]
    done = subprocess.run([REPO2DOCKER, "--no-build", *user, ROOT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    steps = [
        "environment-2epy-2d3-2e12-",  # the lock file of Python 3.12, as repo2docker escapes it
        "src/ ${REPO_DIR}/\n",
        'pip install --no-cache-dir -r "binder/requirements.txt"',
        "RUN ./binder/postBuild",
        'R2D_ENTRYPOINT="${REPO_DIR}/binder/start"',
    ]
    places = [done.stdout.index(step) for step in steps]
    assert places == sorted(places)


@pytest.mark.slow
def test_after_the_build_the_default_workspace_opens_the_tutorial(tmp_path):
    env = {"PATH": PATH, "HOME": str(tmp_path)}
    subprocess.run([ROOT / "binder/postBuild"], cwd=ROOT, env=env, check=True)
    exported = subprocess.check_output(["jupyter", "lab", "workspaces", "export"], env=env)
    state = json.loads(exported)["data"]
    layout = state["layout-restorer:data"]
    assert ROOT / state[layout["main"]["current"]]["data"]["path"] == ROOT / "notebooks/mt_1d.ipynb"
    assert (ROOT / "notebooks/mt_1d.ipynb").exists() and layout["right"]["current"] == "geonb-panel"


def test_the_server_starts_with_one_worker_and_one_thread():
    code = (
        "import scipy.linalg, threadpoolctl, geonb;"
        "threads = max((p['num_threads'] for p in threadpoolctl.threadpool_info()), default=1);"
        "print(geonb.AGENT_CONFIG.workers, threads)"
    )
    command = [ROOT / "binder/start", sys.executable, "-c", code]
    assert subprocess.check_output(command, env={"PATH": PATH}, text=True).split() == ["1", "1"]

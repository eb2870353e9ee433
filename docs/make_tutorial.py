"""Store fresh outputs in the tutorials, so that they show their results before anything is run.

Each notebook is the source of its own text. `geonb demo` runs a copy in a scratch folder, and
only the outputs are taken from there.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import nbformat

from geonb.files.atomic import write_text
from geonb.files.places import Places
from geonb.notebook.execution import read_notebook

SHELF = Path(__file__).parents[1] / "notebooks"
# The files of a run stay behind in the scratch folder, so links to them would lead nowhere.
_FILE_LINK = re.compile(r'<a class="geonb-file".*?</a>')


def run(path: Path) -> Any:
    env = {name: value for name, value in os.environ.items() if not name.startswith("GEONB_")}
    env.pop("MPLBACKEND", None)  # another backend would leave the last plot out
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copy(path, scratch))
        done = subprocess.run(
            [sys.executable, "-m", "geonb", "demo", scratch, "--tutorial", path.stem],
            env=env | {"GEONB_USER": "geonb tutorial"},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise SystemExit(done.stderr)
        # A record names a side file by its whole path.
        return nbformat.from_dict(Places({Path(scratch): ""}).json(read_notebook(copy)))


def for_storing(output: Any) -> Any:
    if output.get("name") == "stderr":
        raise SystemExit(f"The tutorial printed a warning, so nothing is stored:\n{output.text}")
    if html := output.get("data", {}).get("text/html"):
        output.data["text/html"] = _FILE_LINK.sub("", html)
    return output


def renew(path: Path) -> None:
    notebook = read_notebook(path)
    for cell, ran in zip(notebook.cells, run(path).cells, strict=True):
        if cell.cell_type == "code":
            cell.outputs = [for_storing(output) for output in ran.outputs]
            cell.execution_count = ran.execution_count
    notebook.metadata.pop("widgets", None)
    write_text(path, nbformat.writes(notebook) + "\n")
    print(f"{path.name}: {path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    for name in sys.argv[1:] or [path.stem for path in sorted(SHELF.glob("*.ipynb"))]:
        renew(SHELF / f"{name}.ipynb")

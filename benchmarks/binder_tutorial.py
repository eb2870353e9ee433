"""Time the tutorial as a visitor on Binder runs it: a cold kernel, one core, Run All, Approve.

The kernel starts through binder/start. Memory is that of the kernel and its children, without
the JupyterLab server. Needs Linux.
"""

import os
import resource
import shutil
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

import nbformat
import psutil
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import KernelManager

ROOT = Path(__file__).parents[1]
RECORD = "application/vnd.geonb.result+json"
PATIENCE = 600  # s


class BinderKernel(KernelManager):
    @property
    def kernel_spec(self) -> KernelSpec:
        kernel = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        return KernelSpec(argv=[str(ROOT / "binder/start"), *kernel, "--log-level=CRITICAL"])


class Visitor:
    """Runs cells and presses buttons by the messages that JupyterLab would send."""

    def __init__(self, client: Any) -> None:
        self.client = client
        self.buttons: dict[str, str] = {}
        self.record: dict[str, Any] = {}

    def run(self, code: str) -> None:
        self._follow(self.client.execute(code, allow_stdin=True))

    def press(self, label: str) -> None:
        click = {"method": "custom", "content": {"event": "click"}}
        message = self.client.session.msg(
            "comm_msg", {"comm_id": self.buttons[label], "data": click}
        )
        self.client.shell_channel.send(message)
        self._follow(message["msg_id"])

    def _follow(self, request: str) -> None:
        while True:
            message = self.client.get_iopub_msg(timeout=PATIENCE)
            content, data = message["content"], message["content"].get("data", {})
            if message["msg_type"] == "error":
                raise SystemExit(f"{content['ename']}: {content['evalue']}")
            if message["msg_type"] == "comm_open":
                self.buttons[data["state"].get("description")] = content["comm_id"]
            self.record = data.get(RECORD, self.record)
            ours = message["parent_header"].get("msg_id") == request
            if ours and content.get("execution_state") == "idle":
                return


def watch_memory(samples: list[int]) -> None:
    while True:
        try:
            samples.append(sum(p.memory_info().rss for p in psutil.Process().children(True)))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.25)


def visit(folder: str) -> dict[str, float]:
    """Seconds from the kernel's launch to each stage."""
    notebook = nbformat.read(shutil.copy(ROOT / "notebooks/mt_1d.ipynb", folder), as_version=4)
    cells = (cell.source for cell in notebook.cells if cell.cell_type == "code")
    env = {name: value for name, value in os.environ.items() if not name.startswith("GEONB_")}
    manager, times, start = BinderKernel(), {}, time.perf_counter()
    manager.start_kernel(cwd=folder, env=env)
    visitor = Visitor(manager.client())
    try:
        visitor.client.start_channels()
        visitor.client.wait_for_ready(PATIENCE)
        times["Kernel ready"] = time.perf_counter() - start
        while visitor.record.get("state") != "waiting":
            visitor.run(next(cells))
        times["Approval card"] = time.perf_counter() - start
        visitor.press("Approve")
        if "section" not in [figure["name"] for figure in visitor.record["figures"]]:
            raise SystemExit(f"No section came: {visitor.record['summary']}")
        times["Section"] = time.perf_counter() - start
        for code in cells:
            visitor.run(code)
        times["Last cell"] = time.perf_counter() - start
    finally:
        visitor.client.stop_channels()
        manager.shutdown_kernel()
    return times


def main() -> None:
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    samples: list[int] = []
    threading.Thread(target=watch_memory, args=(samples,), daemon=True).start()
    with tempfile.TemporaryDirectory() as folder:
        for stage, seconds in visit(folder).items():
            print(f"{stage}: {seconds:.1f} s")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"Processor time of the kernel: {usage.ru_utime + usage.ru_stime:.1f} s")
    # Samples add up the processes but can miss a peak, which the system keeps for the largest.
    print(f"Peak memory: {max(*samples, usage.ru_maxrss * 1024) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()

"""How much memory a computation may plan to use."""

import contextlib
from pathlib import Path

from geonb.settings import AGENT_CONFIG

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def memory_limit() -> float:
    """In bytes: `AGENT_CONFIG.memory_gb`, else what is free, within any container's limit."""
    import psutil

    if AGENT_CONFIG.memory_gb:
        return 1e9 * AGENT_CONFIG.memory_gb
    limits = [psutil.virtual_memory().available + psutil.Process().memory_info().rss]
    for path in _CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(Path(path).read_bytes()))
    return float(min(limits))

"""How well requests are read offline.

    python benchmarks/request_reading.py REQUESTS.jsonl [MORE.jsonl ...] [--misses]

Each line holds a `request` and its right reading: `workflow` (null if no job may start), and any
of `data_path`, `output_dir`, `period_range` and `exclude_steps`. A key that is left out must be
read as empty. `settings` and `chain` (the workflows, in order) are compared only if given.
The data need not exist.

`request_examples.jsonl` is model-written and model-labelled. The wording was fitted to it, so it
finds regressions, and does not measure new requests. `request_fresh.jsonl`, also model-written and
model-labelled, does: fit nothing to it. This file is not `requests.py`, which would hide that
package from the other benchmarks.
"""

import argparse
import json
import math
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from geonb.agents import ContextInputAgent

ALWAYS = ("data_path", "output_dir", "period_range", "exclude_steps")
IF_GIVEN = ("settings", "chain")
VERDICTS = ("wholly right", "wrong workflow", "asked back", "wrong detail")
Judge = Callable[[dict[str, Any]], tuple[str, Any]]


def agree(wanted: Any, read: Any) -> bool:
    if isinstance(wanted, list) and isinstance(read, list):
        return len(wanted) == len(read) and all(map(agree, wanted, read))
    if isinstance(wanted, int | float) and isinstance(read, int | float):
        return math.isclose(wanted, read, rel_tol=1e-3)
    return bool((wanted or None) == (read or None))


def verdict(example: dict[str, Any], config: dict[str, Any]) -> str:
    if config["workflow"] != example["workflow"]:
        return "wrong workflow" if config["workflow"] else "asked back"
    if example["workflow"] is None:
        return "wholly right"
    wanted = example | {"exclude_steps": sorted(example.get("exclude_steps") or ())}
    keys = [*ALWAYS, *(key for key in IF_GIVEN if key in example)]
    is_right = all(agree(wanted.get(key), config.get(key)) for key in keys)
    return "wholly right" if is_right else "wrong detail"


def judged(example: dict[str, Any]) -> tuple[str, Any]:
    """The verdict, and what was read."""
    result = ContextInputAgent().execute({"request": example["request"]})
    read = {key: value for key, value in result["config"].items() if value}
    return verdict(example, result["config"]), read or result.summary


def score(path: Path, judge: Judge, *, misses: bool) -> None:
    lines = path.read_text(encoding="utf-8").splitlines()
    counts: Counter[str] = Counter()
    for example in map(json.loads, filter(str.strip, lines)):
        found, read = judge(example)
        counts[found] += 1
        if misses and found != "wholly right":
            print(f"{found}: {example['request']}\n    {read}")
    shares = (f"{name} {counts[name]} ({counts[name] / counts.total():.1%})" for name in VERDICTS)
    print(f"{path.name}, {counts.total()} requests: {', '.join(shares)}")


def main(judge: Judge) -> None:
    parser = argparse.ArgumentParser(description="Score the offline reading of requests.")
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="show each request that is misread")
    options = parser.parse_args()
    for file in options.files:
        score(file, judge, misses=options.misses)


if __name__ == "__main__":
    main(judged)

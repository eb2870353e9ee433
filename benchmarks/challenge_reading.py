"""How well questions to a section are read offline.

    python benchmarks/challenge_reading.py CHALLENGES.jsonl [MORE.jsonl ...] [--misses]

Each line holds a `request`, what it comes `after` (a key of `TALKS`), and its right reading:
`workflow` ("ask" for a question back, and null for a request of another kind) and `settings`, in
which `of` lists the variables that it names.

`challenge_examples.jsonl` is model-written and model-labelled. The wording was fitted to it, so it
finds regressions, and does not measure new requests.
"""

from dataclasses import replace
from typing import Any

from request_reading import agree, main

from geonb.agents.questions.challenges import Talk, read_challenge

_SECTION = Talk(
    [f"S{n:02}" for n in range(1, 13)],
    is_result=lambda word: word.strip("$") in ("a", "b", "first", "second", "run1", "run2"),
)
TALKS = {
    "section": _SECTION,
    "ert": replace(_SECTION, stations=[str(n) for n in range(1, 49)]),
    "test": replace(
        _SECTION, last="feature_test", settings={"distance": [400, 600], "depth": [50, 120]}
    ),
    "ensemble": replace(
        _SECTION,
        last="equivalent_models",
        settings={"below": 10, "distance": [500, 500], "depth": [80, 80]},
    ),
}


def reading_of(example: dict[str, Any]) -> tuple[str | None, dict[str, Any]]:
    if (reading := read_challenge(example["request"], TALKS[example["after"]])) is None:
        return None, {}
    if not reading.workflow:
        return "ask", {"question": reading.question}
    settings = {n: v for n, v in reading.settings.items() if n not in ("quantity", "claim")}
    named = [name for name in (reading.data_path, *reading.more_paths) if name]
    return reading.workflow, settings | ({"of": named} if named else {})


def verdict(example: dict[str, Any]) -> str:
    (workflow, read), wanted = reading_of(example), example.get("settings", {})
    if workflow != example["workflow"]:
        return "asked back" if workflow == "ask" else "wrong workflow"
    is_right = workflow == "ask" or all(agree(wanted.get(n), read.get(n)) for n in wanted | read)
    return "wholly right" if is_right else "wrong detail"


if __name__ == "__main__":
    main(lambda example: (verdict(example), reading_of(example)))

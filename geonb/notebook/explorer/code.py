"""An action of the explorer as Python, which names the result as its user does."""

import re
from typing import Any

from IPython.core.getipython import get_ipython

from geonb.agents.code.literals import call
from geonb.files.paths import shown_path
from geonb.notebook.cell import LAST_RESULT
from geonb.workflow.result import AgentResult


def written(head: str, *values: Any, **named: Any) -> str:
    """A call, without the keywords that are None."""
    keywords = [(name, value, "") for name, value in named.items() if value is not None]
    return call(head, [*(("", value, "") for value in values), *keywords])


def as_cell(expression: str) -> str:
    needs_geonb = re.match(r"geonb\.", expression) and "geonb" not in _variables()
    return "import geonb\n\n" * bool(needs_geonb) + expression


def name_of(result: AgentResult) -> str:
    """The user's variable, or else the call that opens the run again."""
    held = {n: v for n, v in _variables().items() if isinstance(v, AgentResult)}
    names = [name for name, value in held.items() if value is result]
    names += [n for n, v in held.items() if result.run_dir and _is_same_run(v, result)]
    names += [
        f'{name}["results"][{index}]'
        for name, value in held.items()
        for index, part in enumerate(value.get("results") or ())
        if part is result
    ]
    if names or result.run_dir is None:
        return next(iter(names), "result")
    return written("geonb.open_run", shown_path(result.run_dir).replace("\\", "/"))


def _is_same_run(one: AgentResult, other: AgentResult) -> bool:
    return one.run_dir == other.run_dir and one.state == "finished" and "model" in one


def _variables() -> dict[str, Any]:
    """Without those that IPython or a magic binds to something else with every cell."""
    every = getattr(get_ipython(), "user_ns", {})
    return {n: v for n, v in every.items() if not n.startswith("_") and n != LAST_RESULT}

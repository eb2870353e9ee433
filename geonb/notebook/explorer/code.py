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
    if names := [name for name, value in held.items() if value is result]:
        return names[0]
    folder, place = result.member_of or (result.run_dir, 0)
    if folder is None:
        return "result"
    path = shown_path(folder).replace("\\", "/")
    same = (name for name, value in held.items() if value.run_dir == folder and not value.pending)
    whole = next(same, written("geonb.open_run", path))
    return f'{whole}["results"][{place - 1}]' if place else whole


def _variables() -> dict[str, Any]:
    """Without those that IPython or a magic binds to something else with every cell."""
    every = getattr(get_ipython(), "user_ns", {})
    return {n: v for n, v in every.items() if not n.startswith("_") and n != LAST_RESULT}

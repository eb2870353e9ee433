"""An action of the explorer as Python, which names the result as its user does."""

import re
from typing import Any

from IPython.core.getipython import get_ipython

from geonb.agents.code.literals import call
from geonb.files.paths import shown_path
from geonb.notebook.cell import LAST_RESULT
from geonb.workflow.result import AgentResult

_POINTS = re.compile(r"(?:^( +)\([-\d.e]+, [-\d.e]+\),\n)+", re.MULTILINE)
_POINTS_IN_A_ROW = 4


def written(head: str, *values: Any, **named: Any) -> str:
    """A call, without the keywords that are None."""
    keywords = [(name, value, "") for name, value in named.items() if value is not None]
    return _POINTS.sub(_filled, call(head, [*(("", value, "") for value in values), *keywords]))


def _filled(points: re.Match[str]) -> str:
    """A lasso has dozens of points, which need not take a line each."""
    indent, each = points[1], [line.strip() for line in points[0].splitlines()]
    rows = (each[at : at + _POINTS_IN_A_ROW] for at in range(0, len(each), _POINTS_IN_A_ROW))
    return "".join(f"{indent}{' '.join(row)}\n" for row in rows)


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

"""The explorer: a model that is questioned by mouse, or by the methods that the mouse calls."""

from inspect import signature
from typing import Any

from geonb.agents.questioning.subject import named
from geonb.agents.report import opened
from geonb.boreholes.model import GeologicalModel
from geonb.errors import GeonbError, SettingsError, suggest
from geonb.notebook.explorer.base import Explorer
from geonb.notebook.explorer.section import SectionExplorer
from geonb.notebook.explorer.site import SiteExplorer
from geonb.workflow.result import AgentResult


def explore(result: AgentResult, **options: Any) -> Explorer:
    """The explorer of a 2D section or of a geological model. Raises GeonbError for any other.

    A section takes `cmap`, `limits`, `exaggeration` and `max_depth`, as its `plot` does. A
    geological model takes the `layer` that its map shows first.
    """
    result = opened(result)
    is_geological = isinstance(model := result.get("model"), GeologicalModel)
    views = [f'result["model"].{view}()' for view in ("plot_3d", "plot") if hasattr(model, view)]
    if views and not is_geological and "problem" not in result:
        raise GeonbError(
            "The explorer is for a geological model, or for a 2D section that geonb's own solver "
            f"can take up again, and {named(result)} holds neither",
            f"See this model with {' or '.join(views)}",
        )
    kind = SiteExplorer if is_geological else SectionExplorer
    known = list(signature(kind).parameters)[1:]
    for name in options.keys() - set(known):
        raise SettingsError(f"This explorer has no option {name!r}", suggest(name, known))
    return kind(result, **options)

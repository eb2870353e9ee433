"""What a person can ask of a finished model. Asking is their own act, so it meets no gate."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from geonb.workflow.result import AgentResult


class Questioning:
    """Each method but `explore` runs a workflow on the result, and takes the options of `run`."""

    def test_feature(
        self,
        distance: tuple[float, float] | None = None,
        depth: tuple[float, float] | None = None,
        *,
        polygon: Sequence[tuple[float, float]] | None = None,
        value: float | None = None,
        **options: Any,
    ) -> "AgentResult":
        """Do the data require this part of a 2D section to differ from its surroundings?

        Give a box, a `polygon` of (distance, depth), or for a layer `depth` alone, in m along the
        line and below the ground. With `value`, in Ω·m or m/s, the question is whether they
        require it to differ from that. The answer is `["required"]`.
        """
        given = {"distance": distance, "depth": depth, "polygon": polygon, "value": value}
        return self._asked(
            "feature_test", {k: v for k, v in given.items() if v is not None} | options
        )

    def equivalent_models(self, **options: Any) -> "AgentResult":
        """Other sections that fit the data, for probabilities and the range of a depth."""
        return self._asked("equivalent_models", options)

    def overlay(self, **options: Any) -> "AgentResult":
        """The section with `boreholes` and `refraction` interfaces of the same site on it."""
        return self._asked("overlay", options)

    def interpret(self, **options: Any) -> "AgentResult":
        """The section with your `horizons`, `faults` and proposed `holes`, for the report."""
        return self._asked("interpretation", options)

    def next_hole(self, **options: Any) -> "AgentResult":
        """Where another hole would cut a geological model's uncertainty most."""
        return self._asked("next_hole", options)

    def explore(self, **options: Any) -> Any:
        """An explorer of the model, in which all this is done by mouse."""
        from geonb.workflow.registry import action

        return action("explore")(self, **options)

    def _asked(self, workflow: str, options: dict[str, Any]) -> "AgentResult":
        from geonb.workflow.registry import action

        answer: AgentResult = action("run")(workflow, self, **options)
        return answer

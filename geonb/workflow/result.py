"""What every agent and every run returns."""

from collections.abc import Iterator, KeysView
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, get_args

from geonb.errors import GeonbError, NotReadyError, sentence, suggest
from geonb.files.documents import Json
from geonb.files.places import Places
from geonb.workflow.questioning import Questioning

if TYPE_CHECKING:
    from geonb.workflow.figures import ResultFigure
    from geonb.workflow.pending import Pending
    from geonb.workflow.plan import Plan
    from geonb.workflow.steps import Step

Status = Literal["success", "needs_review", "failed"]  # from best to worst
State = Literal["finished", "waiting", "cancelled", "stopped", "question", "preview"]
STATUSES: tuple[Status, ...] = get_args(Status)
PART = "run_folder"  # in one of `results` that ran apart: its folder, from that of the whole run


class Notice(str):
    """A warning that reads as one string, and keeps its remedy apart for the card."""

    message: str
    remedy: str

    def __new__(cls, message: str, remedy: str = "") -> Self:
        notice = super().__new__(cls, f"{sentence(message)} {sentence(remedy)}".strip())
        notice.message, notice.remedy = sentence(message), sentence(remedy)
        return notice


@dataclass(frozen=True)
class KeyNumber:
    """A headline figure of the card, already formatted."""

    label: str
    value: str
    note: str = ""


@dataclass(eq=False, repr=False)
class AgentResult(Questioning):
    """The outcome of an agent or a run, with dict-like access to `data`.

    Only a failed result is false. `state` says how far a run came, and `status` how good its
    product is: a waiting run needs review, and a cancelled or stopped one has failed.
    """

    status: Status
    summary: str = ""
    data: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    llm_interpretation: str | None = None
    elapsed_seconds: float = 0.0
    cost_estimate_usd: float | None = 0.0  # None if a model's price is unknown
    error: str | None = None
    error_fix_hint: str | None = None
    figures: dict[str, "ResultFigure"] = field(default_factory=dict)
    key_numbers: list[KeyNumber] = field(default_factory=list)
    state: State = "finished"
    halted: bool = False  # failed on faults in the data: its products stand, and are reported

    # The runner fills these in; they are not part of a step's stored value.
    run_dir: Path | None = field(default=None, init=False)
    files: dict[str, Path] = field(default_factory=dict, init=False)
    pending: "Pending | None" = field(default=None, init=False)
    plan: "Plan | None" = field(default=None, init=False)
    decisions: list[Json] = field(default_factory=list, init=False)
    model_uses: list[Json] = field(default_factory=list, init=False)  # made outside any step
    title: str = field(default="", init=False)
    exception: Exception | None = field(default=None, init=False)
    # Of a hand-built chain, for its script: each step, with its input if it was reached.
    built: list[tuple["Step", dict[str, Any] | None]] = field(default_factory=list, init=False)
    # Of one of a run's `results` that has no folder: that run's, and its place there, from 1.
    member_of: tuple[Path, int] | None = field(default=None, init=False)
    shown_by_cell: int | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        if self.status not in STATUSES:
            raise GeonbError(f"{self.status!r} is not a status", suggest(self.status, STATUSES))

    @classmethod
    def failed(cls, error: str, hint: str | None = None, **others: Any) -> Self:
        error, hint = sentence(error), sentence(hint) if hint else None
        return cls("failed", error, error=error, error_fix_hint=hint, **others)

    def __bool__(self) -> bool:
        return self.status != "failed"

    def __getitem__(self, key: str) -> Any:
        if key in self.data:
            return self.data[key]
        missing = f"This result has no {key!r}"
        if self.state == "waiting":
            raise NotReadyError(
                f"{missing}, because the run is waiting for approval",
                "Approve it on its card, or call result.pending.approve()",
            )
        if not self or self.state != "finished":
            raise NotReadyError(f"{missing}: {self.summary}", self.error_fix_hint or "")
        raise NotReadyError(missing, suggest(str(key), self.data))

    def __setitem__(self, key: str, value: Any) -> None:
        self.data[key] = value

    def __contains__(self, key: object) -> bool:
        return key in self.data

    def __iter__(self) -> Iterator[str]:
        return iter(self.data)

    def get(self, key: str, default: Any = None) -> Any:
        return self.data.get(key, default)

    def keys(self) -> KeysView[str]:
        return self.data.keys()

    def become(self, other: "AgentResult") -> Self:
        """Take on the content of `other`, so that names bound to a waiting result see its end."""
        for member in fields(self):
            setattr(self, member.name, getattr(other, member.name))
        if self.pending:  # a second decision finishes this same object
            self.pending.result = self
        return self

    def to_record(self) -> Json:
        """The versioned JSON record that cards, reports, `--json` and replays draw on."""
        from geonb.workflow.record import record_of

        return record_of(self)

    def __repr__(self) -> str:
        state = self.status if self.state == "finished" else self.state
        words = f"\nThe model's words: {self.llm_interpretation}" * bool(self.llm_interpretation)
        return f"<AgentResult {state}: {self.summary}{words}>"

    def _repr_html_(self) -> str:
        return str(self._repr_mimebundle_()["text/html"])

    def _repr_mimebundle_(self, include: Any = None, exclude: Any = None) -> Json:
        from geonb.workflow.record import mime_bundle

        return mime_bundle(self)

    def _ipython_display_(self) -> None:
        from IPython.core.getipython import get_ipython
        from IPython.display import display

        # A magic shows its card and returns the result, which must not show a second time.
        shown, self.shown_by_cell = self.shown_by_cell, None
        if shown is None or shown != getattr(get_ipython(), "execution_count", None):
            display(self._repr_mimebundle_(), raw=True)


class Stopped(KeyboardInterrupt):
    """An interrupt that ended a run. `result` holds the steps that had finished."""

    def __init__(self, result: AgentResult) -> None:
        super().__init__(result.summary)
        self.result = result


def failure_from(error: Exception) -> AgentResult:
    """The failed result that stands for an exception."""
    if isinstance(error, GeonbError):
        told = [error.problem, error.remedy]
    elif isinstance(error, OSError):
        told = [str(error), "Check that the folder can be written to and that the disk has room"]
    else:
        told = [
            f"{type(error).__name__}: {error}",
            "This was not foreseen. The traceback is in result.exception and the run's journal",
        ]
    # Files are named from the working folder, which in a job is a scratch copy of the project.
    result = AgentResult.failed(*Places({Path.cwd(): ""}).json(told))
    result.exception = error
    return result

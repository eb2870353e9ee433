"""What a generated script calls, to repeat a run on the terms that a person approved.

Scripts that people keep hold the digests made here: never change them.
"""

import io
import logging
import sys
from collections.abc import Mapping
from typing import Any

from geonb.display.text import card_text
from geonb.display.words import decision_text, settings_text
from geonb.errors import ApprovalRequiredError, GeonbError
from geonb.files.digests import digest_json, named_files
from geonb.files.documents import Json
from geonb.workflow.decisions import SHORT_DIGEST, Decisions
from geonb.workflow.folders import read_record
from geonb.workflow.gate import APPROVABLE_IN_ADVANCE
from geonb.workflow.options import as_options, declared_settings, kind_of
from geonb.workflow.plan import PLAN, Plan, load_plan
from geonb.workflow.result import AgentResult

_FAILED, _WAITING = 1, 4  # the command line's exit codes
_GIVEN_DIGITS, _COMPUTED_DIGITS = 15, 7  # the last of a computed number differ between machines
_log = logging.getLogger(__name__)


def repeat_approval(
    result: AgentResult, seal: str, *, given: str, changes: Mapping[str, Any] | None = None
) -> None:
    """Finish a waiting run in place, if it proposes the very job that `seal` stands for.

    A seal, which the `code` workflow writes, is a digest of the data, the settings, the `changes`
    made at the gate, and the edits and mesh that were approved. `given` says by whom and when,
    and enters the new record. Any other job goes on waiting, as does one whose approval has been
    withdrawn in this workspace.
    """
    plan, pending, changes = result.plan, result.pending, dict(changes or {})
    if plan is None:
        return
    made = [each for each in result.decisions if each["consequence"] in APPROVABLE_IN_ADVANCE]
    if any(seal_of(plan, each) == seal for each in made):
        return
    if pending is None or pending.consequence not in APPROVABLE_IN_ADVANCE:
        for decision in made:
            modified = settings_text(decision["modifications"]) or "nothing"
            _log.warning(
                f"This ran under another approval than that of {given}, so its numbers may "
                f"differ. {decision_text(decision)}. Modified: {modified}."
            )
        return
    if Decisions(plan.workspace).is_refused(pending.digest):
        why = "it was withdrawn here"
    elif pending.match(lambda subject: seal_of(plan, subject) == seal, changes):
        pending.decide("approve", changes, surface=f"a script that repeats the approval of {given}")
        return
    else:
        why = "the data, the settings or what geonb proposes are not those that were approved"
    fields = pending.model.model_fields
    options = " ".join(as_options(pending.modifications(changes), fields, plan.workspace))
    keeping = f" To approve with its changes: {pending.command} {options}" * bool(options)
    _log.warning(f"The approval of {given} does not cover this job: {why}.{keeping}")


def require_finished(result: AgentResult, *, data: str | None = None) -> None:
    """Stop a script whose run waits or has failed, and show why.

    A script ends with the command line's exit code; a notebook raises GeonbError. A warning is
    logged if `data`, a digest that the `code` workflow writes, is not that of the run's data.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # a Windows pipe cannot hold Ω
        sys.stdout.reconfigure(errors="backslashreplace")
    if data and result.plan and data_mark(result.plan) != data:
        _log.warning(
            f"The data ({result.plan.label}) are no longer those of the original run, so the "
            "numbers may differ."
        )
    if result and not result.pending:
        return
    if "IPython" not in sys.modules or not sys.modules["IPython"].get_ipython():
        print(card_text(result.to_record()), file=sys.stderr)
        raise SystemExit(_WAITING if result.pending else _FAILED)
    sys.modules["IPython"].display.display(result)
    if result.pending:
        remedy = f"Run `{result.pending.command}` in the notebook's folder, then this cell again"
        raise ApprovalRequiredError(result.summary, remedy)
    raise GeonbError(result.summary, result.error_fix_hint or "")


def data_mark(plan: Plan) -> str:
    """A short digest of a plan's data. An earlier run counts as its data and settings."""
    if plan.declared.takes_result and plan.on_disk and (plan.source[0] / PLAN).is_file():
        earlier, record = load_plan(plan.source[0]), read_record(plan.source[0]) or {}
        changes = [each["modifications"] for each in record.get("decisions", ())]
        return _short([_job(earlier), list(filter(None, changes))])
    return plan.data_digest[:SHORT_DIGEST]


def seal_of(plan: Plan, decision: Json) -> str:
    """What was approved, wherever its files lie."""
    job = _short([_job(plan), decision["step"], decision["modifications"]])
    return f"{job}-{_short(decision.get('terms'), _COMPUTED_DIGITS)}"


def names_table(row: Any) -> bool:
    """Whether it is a row of a folder's `survey_settings` whose value may be a table's path."""
    if not (isinstance(row, dict) and row.keys() == {"survey", "setting", "value"}):
        return False
    field = declared_settings().get(row["setting"])
    return field is not None and kind_of(field) == "table"


def _job(plan: Plan) -> list[Any]:
    return [data_mark(plan), plan.workflow, plan.settings, plan.exclude_steps]


def _short(value: Any, digits: int = _GIVEN_DIGITS) -> str:
    return digest_json(portable(value, digits))[:SHORT_DIGEST]


def portable(value: Any, digits: int = _GIVEN_DIGITS) -> Any:
    """Without paths, and with numbers to so many significant digits."""
    if named_files(value):
        return [row["sha256"] for row in value]
    if names_table(value):  # the terms hold that survey's digest, which covers the table's rows
        return [value["survey"], value["setting"]]
    if isinstance(value, dict):
        return {key: portable(item, digits) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [portable(item, digits) for item in value]
    return f"{round(value, 12) + 0.0:.{digits}g}" if isinstance(value, float) else value

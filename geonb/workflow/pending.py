"""A decision that waits for a person."""

import os
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from geonb.errors import GeonbError, SettingsError
from geonb.files.digests import digest_file, digest_json
from geonb.files.documents import Json
from geonb.files.paths import absolute, relative
from geonb.files.places import Places
from geonb.workflow.agent import Consequence, Proposal
from geonb.workflow.audit.observing import briefly
from geonb.workflow.checksums import Checksums
from geonb.workflow.closing import close_pass
from geonb.workflow.decisions import SHORT_DIGEST, Decisions, approval_command
from geonb.workflow.declaration import Settings, canonical, validate
from geonb.workflow.folders import journal_of
from geonb.workflow.options import kind_of
from geonb.workflow.plan import Plan
from geonb.workflow.result import AgentResult


@dataclass(eq=False, repr=False)
class Pending:
    """A decision that waits. `approve` and `cancel` finish the waiting result in place."""

    digest: str
    consequence: Consequence
    step: str
    proposal: Proposal
    plan: Plan
    run_dir: Path
    model: type[Settings] = Settings  # what can be modified
    requested: Json = field(default_factory=dict)
    carried: Json = field(default_factory=dict)  # modifications kept from an earlier approval
    changed: list[str] = field(default_factory=list)  # inputs, since that approval
    lapsed: list[str] = field(default_factory=list)  # its edits that no longer apply
    propose: Callable[[Any], Proposal | None] | None = None
    resume: Callable[[], AgentResult] = field(init=False)
    on_finish: list[Callable[[AgentResult], None]] = field(default_factory=list, init=False)
    result: AgentResult = field(init=False)
    decided: tuple[str, Json] | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        self._store = Decisions(self.plan.workspace)
        self._seen = self._store.latest(self.digest)

    def __repr__(self) -> str:
        return f"<Pending {self.digest[:SHORT_DIGEST]}: {self.proposal.headline}>"

    @property
    def command(self) -> str:
        return approval_command(self.digest, self.plan.workspace)

    def approve(self, *, allow_variations: bool = False, **changes: Any) -> AgentResult:
        """Approve, with `changes` to the settings, and finish the run."""
        return self.decide("approve", changes, allow_variations=allow_variations)

    def cancel(self) -> AgentResult:
        """Decline. Running the same request again asks again."""
        return self.decide("cancel")

    def decide(
        self,
        verdict: str,
        changes: Json | None = None,
        *,
        surface: str = "python",
        allow_variations: bool = False,
    ) -> AgentResult:
        """Record "approve" or "cancel", and act on it. The same decision twice acts once."""
        if verdict not in ("approve", "cancel"):
            raise GeonbError(
                f"{verdict!r} is not a decision", "Approve, with changes or not, or cancel"
            )
        asked = (verdict, self.modifications(changes or {}))
        if self.decided == asked:
            return self.result
        if self.decided:
            raise GeonbError("This has been decided already", "Run the request again to change it")
        if not isinstance(allow_variations, bool):
            raise SettingsError(f"allow_variations cannot be {allow_variations!r}", "Give a bool")
        if (latest := self._store.latest(self.digest)) != self._seen:
            self._check_agrees(latest, verdict, changes or {})
        elif verdict == "approve":
            self.record_approval(changes or {}, surface, allow_variations=allow_variations)
        else:
            self._cancel(surface)
        self.decided = asked
        try:
            if verdict == "approve":
                self.result.become(self.resume())
        except KeyboardInterrupt as interrupt:
            self.result.become(getattr(interrupt, "result", self.result))
            raise
        finally:
            for listener in self.on_finish:
                listener(self.result)
        return self.result

    def modifications(self, changes: Json) -> Json:
        """Carried and new changes together, validated."""
        for name in changes.keys() - self.model.model_fields.keys():
            if name in self.plan.declared.settings_model().model_fields:
                raise SettingsError(
                    f"{name} belongs to a step that has run", "Set it in the request, and run again"
                )
        return self.carried | canonical(self.model, changes)

    def preview(self, **changes: Any) -> Proposal:
        """What would be done with `changes`. Raises GeonbError if they cannot be carried out."""
        modifications = self.modifications(changes)
        if self.propose is None or modifications == self.carried:
            return self.proposal
        return self.propose(validate(self.model, self.requested | modifications)) or self.proposal

    def record_approval(self, changes: Json, surface: str, **details: Any) -> Json:
        """Store an approval without running anything."""
        if changed := self.plan.changed_inputs():
            raise GeonbError(
                f"The data are no longer those on the card: {'; '.join(changed)}",
                "Run the request again, and review the new card",
            )
        return self._store.record(self.subject(changes), "approved", surface, **details)

    def subject(self, changes: Json) -> Json:
        """What a decision with `changes` would be about."""
        modifications, proposal = self.modifications(changes), self.preview(**changes)
        settings = validate(self.model, self.requested | modifications).model_dump(mode="json")
        return {
            "digest": self.digest,
            "consequence": self.consequence,
            "workflow": self.plan.workflow,
            "step": self.step,
            "source": self.plan.label if self.plan.on_disk else None,
            "run": relative(self.run_dir, self.plan.workspace),
            "inputs": self.plan.inputs,
            "request": self.plan.settings | {"exclude_steps": list(self.plan.exclude_steps)},
            "request_key": self.plan.request_key,
            "modifications": modifications,
            "files": {
                relative(absolute(value), self.plan.workspace): digest_file(absolute(value))
                for name, value in changes.items()
                if isinstance(value, str | Path)
                and kind_of(self.model.model_fields[name]) == "table"
                # Values may be typed in place of a file, and be too long for Path.is_file.
                and os.path.isfile(absolute(value))  # noqa: PTH113
            },
            "carried": sorted(self.carried.keys() - changes.keys()),
            "changed": self.changed,
            "lapsed": self.lapsed,
            "settings": settings,
            "terms": proposal.terms,
            "headline": proposal.headline,
            "facts": [list(fact) for fact in proposal.facts],
            "assumptions": proposal.assumptions,
            "script": proposal.script,
        }

    def match(self, is_the_one: Callable[[Json], bool], changes: Json) -> bool:
        """Whether the subject is one seen before. One from before a new default is put back."""
        if is_the_one(self.subject(changes)):
            return True
        if not (self.model.formerly and self.propose):
            return False
        earlier = copy(self)
        earlier.requested = self.model.formerly | self.requested
        with suppress(SettingsError):  # such a request is newer than the default
            settings = validate(self.model, earlier.requested | self.carried)
            earlier.proposal = self.propose(settings) or self.proposal
            if is_the_one(earlier.subject(changes)):
                self.requested, self.proposal = earlier.requested, earlier.proposal
                return True
        return False

    def _check_agrees(self, latest: Json | None, verdict: str, changes: Json) -> None:
        """A card that has been overtaken can only act on the very approval that overtook it."""
        approved = latest and latest["decision"] == "approved" and verdict == "approve"
        if not (latest and approved and same_terms(latest, self.subject(changes))):
            raise GeonbError(
                "This was decided elsewhere after the card was drawn",
                "Run the request again to see where it stands",
            )

    def _cancel(self, surface: str) -> None:
        decision = self._store.record(self.subject({}), "cancelled", surface)
        result = self.result
        result.state, result.status, result.pending = "cancelled", "failed", None
        result.summary = result.error = f"Cancelled by {decision['by']}. Finished steps are kept."
        result.error_fix_hint = "Run it again to be asked again."
        result.decisions.append(decision)
        for entry in result["steps"]:
            entry["status"] = "cancelled" if entry["status"] == "waiting" else entry["status"]
        sums = Checksums(self.run_dir)
        close_pass(result, sums, journal_decision(decision, self.run_dir)["hash"])


def same_terms(one: Json, other: Json) -> bool:
    # What an earlier release left waiting lacks the settings that have been added since.
    shared = sorted(one["settings"].keys() & other["settings"].keys())
    first, second = ([s["terms"], [s["settings"][name] for name in shared]] for s in (one, other))
    return digest_json(first) == digest_json(second)


def journal_decision(decision: Json, run_dir: Path) -> Json:
    kept = ("digest", "id", "decision", "by", "at", "surface", "in_advance", "covered_by")
    details = {name: decision[name] for name in kept}
    details["modifications"] = Places.of_machine().json(briefly(decision["modifications"]))
    return journal_of(run_dir).append({"event_kind": "decision"} | details)

"""The buttons and the form under a waiting card."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

import ipywidgets as widgets

from geonb.display.card import render
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.workflow.declaration import trait
from geonb.workflow.options import help_of, kind_of, typed
from geonb.workflow.pending import Pending
from geonb.workflow.result import failure_from

_LABEL = {"description_width": "170px"}


class ApprovalControls:
    """A click records the decision and runs the rest, in the kernel's main thread."""

    def __init__(self, pending: Pending, equivalent: Callable[[Json], str]) -> None:
        self.pending, self.equivalent = pending, equivalent
        model = pending.model
        values = (
            model.model_construct().model_dump(mode="json") | pending.requested | pending.carried
        )
        self.fields = {name: self._field(name, values[name]) for name in model.model_fields}
        self._initial = {name: field.value for name, field in self.fields.items()}
        self.message = widgets.HTML()
        lists = [f for f in self.fields.values() if isinstance(f, widgets.SelectMultiple)]
        lines = [field for field in self.fields.values() if field not in lists]
        self.form = widgets.Box(
            [widgets.VBox(lines), widgets.VBox(lists)],
            layout={"display": "none", "flex_flow": "row wrap", "margin": "8px 0"},
        )
        self.buttons = {
            "approve": self._button("Approve", lambda: self._decide("approve"), "primary"),
            "variations": self._button(
                "Approve, and allow variations",
                lambda: self._decide("approve", allow_variations=True),
                tooltip="Quick runs on these data and edits that change only solver settings "
                "will not ask again",
            ),
            "modify": self._button("Modify…", self._open_form),
            "cancel": self._button("Cancel", lambda: self._decide("cancel")),
        }
        shown = [
            b for name, b in self.buttons.items() if self.fields or name in ("approve", "cancel")
        ]
        # The buttons come first, so that nothing moves them between press and release.
        row = widgets.Box(shown, layout={"flex_flow": "row wrap"})
        self.box = widgets.VBox([row, self.form, self.message], layout={"max_width": "980px"})

    def bundle(self) -> Json:
        text = "Run this cell again to get the approval buttons."
        return dict(self.box._repr_mimebundle_()) | {"text/plain": text}

    def changes(self) -> Json:
        """What the person has changed in the form. An emptied field means the default."""
        changed = {
            n: f.value
            for n, f in self.fields.items()
            if f.value != self._initial[n] or self._rewritten(n)
        }
        defaults = self.pending.model.model_fields
        return {
            name: (value.strip() or defaults[name].default)
            if isinstance(value, str)
            else list(value)
            for name, value in changed.items()
        }

    def _rewritten(self, name: str) -> bool:
        """Whether the field names a table whose file has been edited since the form was made."""
        pending = self.pending
        if kind_of(pending.model.model_fields[name]) != "table" or not self._initial[name]:
            return False
        try:
            now = pending.modifications({name: self._initial[name]})[name]
        except GeonbError:  # counted as a change, so that its error is shown
            return True
        return bool(now != (pending.requested | pending.carried)[name])

    def _field(self, name: str, value: Any) -> Any:
        member = self.pending.model.model_fields[name]
        unit = trait(member, "unit")
        look = {
            "description": f"{member.title} ({unit})" if unit else member.title,
            "tooltip": help_of(member),
            "style": _LABEL,
            "layout": {"width": "440px"},
        }
        choices = self.pending.proposal.choices.get(name)
        if kind_of(member) == "choice":
            field = widgets.Dropdown(options=get_args(member.annotation), value=value, **look)
        elif choices is not None:
            offered = list(dict.fromkeys([*choices, *value]))
            field = widgets.SelectMultiple(options=offered, value=value, rows=8, **look)
        else:
            hints = {"range": "all; or two numbers", "table": "none; or the path of a CSV"}
            field = widgets.Text(
                typed(value, member, self.pending.plan.workspace),
                placeholder=hints.get(kind_of(member), "automatic"),
                continuous_update=False,
                **look,
            )
        field.observe(lambda change: self._review(), "value")
        return field

    def _button(self, text: str, act: Callable[[], Any], style: str = "", tooltip: str = "") -> Any:
        layout = {"width": "auto", "min_width": "110px", "height": "32px"}
        button = widgets.Button(
            description=text, button_style=style, tooltip=tooltip, layout=layout
        )
        button.on_click(lambda _: act())
        return button

    def _open_form(self) -> None:
        self.form.layout.display = "flex"
        self._review()

    def _review(self) -> None:
        """Validate the form, and show the equivalent cell and what has changed on the card."""
        changes = self.changes()
        self.buttons["approve"].description = "Approve with changes" if changes else "Approve"
        try:
            proposal = self.pending.preview(**changes)
        except GeonbError as error:
            self._say("failed", error.problem, error.remedy)
            return
        before = self.pending.proposal
        facts = [fact for fact in proposal.facts if fact not in before.facts]
        if news := [warning for warning in proposal.warnings if warning not in before.warnings]:
            facts.append(("Warnings", "\n".join(news)))
        self._say(cell=self.equivalent(self.pending.carried | self._as_typed(changes)), facts=facts)

    def _as_typed(self, changes: Json) -> Json:
        """Validated changes, with a table under the path that was typed for it."""
        members, valid = self.pending.model.model_fields, self.pending.modifications(changes)
        return {n: changes[n] if kind_of(members[n]) == "table" else valid[n] for n in changes}

    def _decide(self, verdict: str, *, allow_variations: bool = False) -> None:
        if self.pending.decided:  # the second half of a double click
            return
        changes = self.changes() if verdict == "approve" else {}
        self._enable(False)
        try:
            self.pending.decide(
                verdict, changes, surface="notebook", allow_variations=allow_variations
            )
        except Exception as error:  # raised from a click, it would go unseen
            failure = failure_from(error)
            self._say("failed", failure.summary, failure.error_fix_hint or "")
            self._enable(not self.pending.decided)
            return
        except KeyboardInterrupt:  # the card shows the stopped run
            if not self.pending.decided:
                self._enable(True)
                return
        # Seen only after a page reload, when updates no longer reach the cell.
        self.box.children = [widgets.HTML("Decided. Run this cell again to see the result.")]

    def _enable(self, enabled: bool) -> None:
        for button in self.buttons.values():
            button.disabled = not enabled

    def _say(
        self,
        kind: str = "info",
        message: str = "",
        remedy: str = "",
        cell: str = "",
        facts: Sequence[tuple[str, str]] = (),
    ) -> None:
        values = {"message": message, "remedy": remedy, "cell": cell, "facts": facts}
        self.message.value = render("proposal", kind=kind, **values)

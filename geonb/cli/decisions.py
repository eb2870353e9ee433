"""Commands that record a person's decision."""

import json
from typing import Any

import click

from geonb.cli.base import SettingsCommand, json_option, say
from geonb.display.text import proposal_lines
from geonb.display.words import decision_text
from geonb.errors import GeonbError
from geonb.files.documents import Json

_SURFACE = "command line"


@click.command(cls=SettingsCommand, job=False)
@click.argument("digest", required=False)
@click.option("--allow-variations", is_flag=True, help="Also cover changes of solver settings.")
@json_option
def approve(digest: str | None, allow_variations: bool, as_json: bool, **given: Any) -> None:
    """List what waits, or approve DIGEST, modified by any settings given."""
    from geonb.workflow.decisions import SHORT_DIGEST, Decisions
    from geonb.workflow.folders import workspace
    from geonb.workflow.options import given_settings
    from geonb.workflow.runs import reach_gate

    store, changes = Decisions(workspace()), given_settings(given)
    if digest is None:
        if changes or allow_variations:
            raise click.UsageError("Name the digest that these options are for.")
        waiting = store.all_waiting()
        told = [_told(each, f"geonb approve {each['digest'][:SHORT_DIGEST]}") for each in waiting]
        say(json.dumps(waiting, indent=1) if as_json else "\n\n".join(told) or "Nothing waits.")
        return
    decision = store.find(digest)
    if decision["decision"] != "approved" or not store.approval(decision["digest"]):
        pending = reach_gate(decision)
        decision = pending.record_approval(changes, _SURFACE, allow_variations=allow_variations)
    elif changes or allow_variations:
        raise GeonbError("That is approved already", f"To change it, `geonb cancel {digest}` first")
    closing = f"{decision_text(decision)}. Run the command or the cell again."
    say(json.dumps(decision, indent=1) if as_json else _told(decision, closing))


@click.command()
@click.argument("digest")
def cancel(digest: str) -> None:
    """Decline what waits, or withdraw an approval."""
    from geonb.workflow.decisions import Decisions
    from geonb.workflow.folders import workspace
    from geonb.workflow.runs import cancel_stored

    subject = Decisions(workspace()).find(digest)
    cancel_stored(subject, _SURFACE)
    say(f"Cancelled: {subject['headline']} Running it again will ask again.")


def _told(subject: Json, closing: str) -> str:
    title = f"{subject['workflow']} · {subject['source'] or 'data in memory'}"
    return "\n".join([title, subject["headline"], *proposal_lines(subject), closing])


COMMANDS = (approve, cancel)

"""A decision through the client's own dialog. It is offered only if the server's owner asks."""

from collections.abc import Callable
from typing import Annotated, Any

from mcp.server.elicitation import AcceptedElicitation, ElicitationResult
from mcp.server.mcpserver import Context, Elicit, Resolve
from pydantic import BaseModel, Field, StrictBool

from geonb.display.text import printable, proposal_lines
from geonb.display.words import decision_text
from geonb.errors import GeonbError
from geonb.files.documents import Json
from geonb.mcp_server.recipes import check_run
from geonb.mcp_server.root import Root
from geonb.workflow.decisions import SHORT_DIGEST, Decisions
from geonb.workflow.folders import workspace
from geonb.workflow.gate import APPROVABLE_IN_ADVANCE
from geonb.workflow.runs import approve_as_shown

_NAME_CHARACTERS = 60


class Answer(BaseModel):
    approve: StrictBool = Field(False, title="Approve", description="Let this go ahead, as shown.")


class Asked(BaseModel):
    approved: bool
    summary: str


def approval_tool(root: Root) -> Callable[..., Asked]:
    """The SDK may call a resolver twice, so `waiting` and `question` change nothing."""

    def waiting(digest: str) -> Json:
        root.check_workspace()
        subject = Decisions(workspace()).find(digest)
        if subject["decision"] != "waiting":
            cause = f"That has been {subject['decision']}"
            raise GeonbError(cause, "Make the call that waited again")
        if subject["consequence"] not in {*APPROVABLE_IN_ADVANCE} - {"training"}:
            raise GeonbError("Only an inversion or a model is approved here", _by_hand(subject))
        check_run(root, root.existing(workspace() / subject["run"]))
        return subject

    def question(
        subject: Annotated[Json, Resolve(waiting)], ctx: Context[Any, Any]
    ) -> Elicit[Answer]:
        if not (ctx.client_capabilities and ctx.client_capabilities.elicitation):
            raise GeonbError("This client has no dialog in which to ask", _by_hand(subject))
        title = f"geonb: {subject['workflow']} of {subject['source'] or 'data in memory'}"
        card = "\n".join([title, subject["headline"], *proposal_lines(subject)])
        return Elicit(printable(root.places.text(card)), Answer)

    def request_approval(
        digest: Annotated[str, Field(description="That of a result's `pending`.")],
        subject: Annotated[Json, Resolve(waiting)],
        answer: Annotated[ElicitationResult[Answer], Resolve(question)],
        ctx: Context[Any, Any],
    ) -> Asked:
        """Ask the person, in a dialog of this client, to approve a run that waits. It takes the
        place of the command `geonb approve`. If they do, make the call that waited again."""
        if not (isinstance(answer, AcceptedElicitation) and answer.data.approve):
            told = "The person did not approve, and the run still waits. Do not ask again unasked."
            return Asked(approved=False, summary=told)
        client = ctx.session.client_params
        name = " ".join(client.client_info.name.split())[:_NAME_CHARACTERS] if client else "unnamed"
        channel = f"a dialog of the MCP client {name!r}"
        decision = approve_as_shown(subject, channel, workspace())
        told = f"{decision_text(decision)}. Make the call that waited again."
        return Asked(approved=True, summary=told)

    return request_approval


def _by_hand(subject: Json) -> str:
    command = f"geonb approve {subject['digest'][:SHORT_DIGEST]}"
    return f"The person can run `{command}` in the project folder"

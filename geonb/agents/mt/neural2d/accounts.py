"""What a report says of a neural 2D inversion."""

from dataclasses import replace

from geonb.agents import accounting as say
from geonb.agents import bibliography as cite
from geonb.agents.mt.accounts import invert_2d, profile_network_text
from geonb.files.documents import Json
from geonb.workflow.accounts import Account
from geonb.workflow.result import AgentResult


def ai_inversion_2d(step: AgentResult, settings: Json) -> Account:
    account = invert_2d(step, settings)
    if settings.get("refine", True):
        return replace(account, title="Neural 2D inversion")
    unrefined = "The section is a network's prediction, which no solver has refined."
    prior = "Where the data leave a choice, the network follows the earths that it was trained on."
    kept = [fact for fact in account.unquantified if fact != say.ONE_MODEL and fact[0] != say.MESH]
    tables = dict(account.tables)
    tables["shifts"] = replace(tables["shifts"], title="Static shifts, by a spatial filter")
    return replace(
        account,
        title="Neural 2D prediction",
        tables=tables,
        caution=unrefined,
        method=[f"{profile_network_text(step)} {unrefined}"],
        values=[f for f in account.values if f[0] not in ("Smoothing weight", "Iterations")],
        sources=[cite.CHRISTIANSEN],
        unquantified=[*kept, (say.NON_UNIQUENESS, prior)],
    )

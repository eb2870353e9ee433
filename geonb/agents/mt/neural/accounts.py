"""What a report says of a neural inversion, and of its intervals."""

from dataclasses import replace

from geonb.agents import accounting as say
from geonb.agents import bibliography as cite
from geonb.agents.mt.accounts import invert_1d, layers_network_text
from geonb.agents.mt.neural.ensemble import INTERVALS, calibration_text
from geonb.display.words import count, number
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Column, Sheet, share
from geonb.workflow.result import AgentResult

_CALIBRATION = Sheet(
    "The network on unseen synthetic data",
    {
        "test": "Test",
        "soundings": Column("Soundings", decimals=0),
        "median_rms": Column("Median RMS", decimals=2),
        "coverage": share("Truth within the interval"),
        "median_width_decades": Column("Median width (decades)", decimals=2),
    },
    part="uncertainty",
)
_SOLVED = ("Smoothing weight", "Iterations", "Resolution")


def ai_inversion(step: AgentResult, settings: Json) -> Account:
    account = invert_1d(step, settings)
    if settings.get("refine", True):
        return replace(account, title="Neural 1D inversion")
    unrefined = "The models are a network's predictions, which no solver has refined."
    prior = (
        say.NON_UNIQUENESS,
        "Where the data leave a choice, the network follows the earths that it was trained on.",
    )
    kept = [fact for fact in account.unquantified if fact != say.ONE_MODEL and fact[0] != say.MESH]
    return replace(
        account,
        title="Neural 1D prediction",
        caution=unrefined,
        method=[f"{layers_network_text(step)} {unrefined}"],
        values=[fact for fact in account.values if fact[0] not in _SOLVED],
        sources=[cite.WAIT, cite.CHRISTIANSEN],
        measured=[fact for fact in account.measured if fact[0] not in _SOLVED],
        unquantified=[*kept, prior],
    )


def ensemble(step: AgentResult, settings: Json) -> Account:
    account, table = ai_inversion(step, settings), step["intervals"]
    if table.empty:
        return account
    spans = say.spread(table["high"] / table["low"], lambda factor: number(factor, 2))
    stations = count(table["station"].nunique(), "station")
    method = (
        "Independently seeded networks each predicted quantiles of resistivity at every depth. "
        f"Their mean was scaled on synthetic data kept apart, to make {INTERVALS} "
        f"({cite.ROMANO.short})."
    )
    return replace(
        account,
        title="Neural 1D inversion with intervals",
        tables={**account.tables, "calibration": _CALIBRATION},
        method=[*account.method, method],
        sources=[*account.sources, cite.ROMANO],
        measured=[
            (INTERVALS, f"At {stations}, the high end over the low end is {spans}."),
            *account.measured,
        ],
        unquantified=[
            *(
                fact
                for fact in account.unquantified
                if fact not in (say.NO_INTERVAL, say.ONE_MODEL)
            ),
            (say.NON_UNIQUENESS, calibration_text(step["calibration"])),
        ],
    )

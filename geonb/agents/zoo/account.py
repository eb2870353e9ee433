"""What a report says of a training."""

from geonb.agents.zoo.describing import CAVEAT
from geonb.files.documents import Json
from geonb.workflow.accounts import Account, Column, Sheet, share
from geonb.workflow.result import AgentResult

_ERRORS: dict[str, str | Column] = {
    "test": "Test",
    "median_rms": Column("Median RMS misfit", decimals=2),
    "mean_error_decades": Column("Mean error (decades)", decimals=2),
    "rms_error_decades": Column("RMS error (decades)", decimals=2),
    "coverage": share("True values within the 90% intervals"),
}


def train(step: AgentResult, settings: Json) -> Account:
    return Account(
        "Training",
        tables={
            "model_card": Sheet("The model's card", {"item": "Item", "value": "Value"}),
            "unseen_errors": Sheet("Errors on unseen synthetic data", _ERRORS),
        },
        method=[
            "A residual network was trained on the responses of random earths, computed by "
            "geonb's own forward solver and given noise and gaps. It was then tested on earths "
            "that it had not seen. No field data were used."
        ],
        values=[("Network", step["network"])],
        unquantified=[("The prior", CAVEAT)],
    )

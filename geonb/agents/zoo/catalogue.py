"""The workflow `train`, its wording, and the name under which its plot is stored."""

from geonb.agents.catalogue import REPORT
from geonb.workflow.registry import Catalogue, StepSpec, Workflow
from geonb.workflow.wording import SettingWording, Wording

_WORDING = Wording(
    "network training",
    phrases=("train|retrain ... network|model|net",),
    includes=("report",),
    outranks=("ai_inversion", "invert", "invert_1d", "invert_2d"),
    settings=(
        SettingWording("model_name", "label", ("called|named",)),
        SettingWording("steps", "count", ("step", "training step")),
        SettingWording("seed", "count", ("seed",)),
        SettingWording("kind", "choice", ("1d",), "mt1d"),
        SettingWording("kind", "choice", ("2d",), "mt2d"),
        *(
            SettingWording("prior", "choice", (prior, f"{prior} prior|earth"), prior)
            for prior in ("layered", "smooth", "basin")
        ),
    ),
    covers=("neural|new|own|zoo|synthetic|earth",),
)
_TRAIN = StepSpec(
    "train",
    "geonb.agents.zoo.training:TrainingAgent",
    "Train the network, and test it on unseen earths",
    account="geonb.agents.zoo.account:train",
)

CATALOGUE = Catalogue(
    workflows=(
        Workflow(
            "train",
            "Training",
            "Train a network for MT on synthetic earths, and add it to your zoo.",
            (_TRAIN, REPORT),
            _WORDING,
            needs_source=False,
            by_hand="geonb zoo train",
        ),
    ),
    stored={"training_loss": "geonb.agents.zoo.loss_plot:loss_figure"},
)

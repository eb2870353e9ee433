"""The agent that trains a network, once a person has approved it."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from geonb.agents.zoo.describing import CAVEAT, card_table, errors_table, key_numbers, span
from geonb.agents.zoo.loss_plot import loss_figure
from geonb.agents.zoo.recipes import KINDS, NAME, Recipe, TrainSettings, recipe_of
from geonb.display.words import count, estimate
from geonb.errors import GeonbError, SettingsError
from geonb.files.atomic import write_text
from geonb.files.digests import digest_json
from geonb.files.paths import absolute, shown_path
from geonb.files.tables import csv_text
from geonb.mt.sites import Floats
from geonb.neural import zoo
from geonb.neural.cards import Card, load_model, read_card, save_model
from geonb.neural.fitting import best_device, require_torch
from geonb.workflow.agent import GatedAgent, Proposal
from geonb.workflow.declaration import Settings
from geonb.workflow.figures import ResultFigure
from geonb.workflow.folders import replay_folder
from geonb.workflow.progress import report_progress
from geonb.workflow.result import AgentResult, Notice

_LOSS_ROWS = 200
_GOOD_RMS = 1.5  # of a network for soundings; one for profiles only gives a start
_GOOD_COVERAGE = (0.85, 0.95)


class TrainingAgent(GatedAgent):
    """Trains a network on synthetic earths, and adds it to the user's zoo.

    Gives `network` (its name), `model_card` and `unseen_errors`. An interrupted training resumes,
    and a finished one is not repeated, except by a replay. The recipe of a packaged model is
    trained into a folder of its own, to be compared.
    """

    inputs = ("terms",)
    settings = TrainSettings
    consequence = "training"
    reusable = False  # the zoo remembers it, and the model may since have been removed

    def fingerprints(self, source: Any) -> dict[str, str]:
        if source is not None:
            raise SettingsError(
                "Training takes no data: it makes its own", f"Give the network's name as {NAME}"
            )
        return {}

    def propose(self, inputs: dict[str, Any], settings: Settings) -> Proposal | None:
        recipe = recipe_of(settings.model_dump())
        path = _place_for(recipe)
        if path.exists() and not replay_folder():
            return None
        require_torch()
        seconds, time = estimate(recipe.seconds)
        device, kind = best_device(), KINDS[recipe.kind]
        band = getattr(recipe, "band", None)
        kept = (
            "for comparison; the packaged one stays" if zoo.is_packaged(recipe.name) else "your zoo"
        )
        facts = [
            ("Prior", kind.prior(recipe)),
            ("Band", span(band, "s") if band else "Any: this kind of network has no scale"),
            ("Steps", f"{recipe.steps:,}, from seed {recipe.seed}"),
            (
                "Network",
                f"{recipe.shape.size:,} weights in {count(recipe.shape.members, 'member')}",
            ),
            ("Device", "A GPU (CUDA)" if device == "cuda" else "The CPU"),
            ("Time", f"About {time} on one core" + ", and less on the GPU" * (device == "cuda")),
            ("Saved in", f"{shown_path(path.parent)}, {kept}"),
        ]
        if _checkpoint(recipe).exists():
            facts.append(("Resumes", "From where the same training was interrupted"))
        return Proposal(
            f"Train the {kind.title} network {recipe.name} for {count(recipe.steps, 'step')}.",
            {"kind": recipe.kind, "recipe": recipe.model_dump(mode="json")},
            facts,
            ["Your ground is like the prior's synthetic earths. Your own data are not used."],
            seconds=seconds,
        )

    def run(self, inputs: dict[str, Any], settings: Settings) -> AgentResult:
        if terms := inputs.get("terms"):
            recipe = KINDS[terms["kind"]].recipe.model_validate(terms["recipe"])
        else:
            recipe = recipe_of(settings.model_dump())
        path = _place_for(recipe)
        if path.exists() and not replay_folder():
            losses = pd.read_csv(loss_path(path)) if loss_path(path).is_file() else None
            told = f"{recipe.name} has been trained by this recipe already, so it was not again."
            return _result(load_model(path).card, losses, told)
        checkpoint = None if replay_folder() else _checkpoint(recipe)
        model, each_step = KINDS[recipe.kind].train(
            recipe, checkpoint=checkpoint, progress=report_progress
        )
        losses = _binned(each_step)
        _place_for(recipe)  # the name may have been taken meanwhile; the checkpoint serves another
        if (folder := replay_folder()) and path.exists():  # other runs rest on the weights there
            path = folder / path.name
        card = read_card(save_model(model, path.parent))
        write_text(loss_path(path), csv_text(losses))
        if checkpoint:
            checkpoint.unlink(missing_ok=True)
        told = (
            f"Trained {recipe.name} for {count(recipe.steps, 'step')}: the loss went from "
            f"{losses['loss'].iloc[0]:.3g} to {losses['loss'].iloc[-1]:.3g}."
        )
        return _result(card, losses, told)


def loss_path(card_path: Path) -> Path:
    return card_path.with_suffix(".loss.csv")


def _place_for(recipe: Recipe) -> Path:
    """Where its card goes. Raises GeonbError if another model has the name."""
    name, folder = recipe.name, absolute(zoo.own_folder())
    if zoo.is_packaged(name):
        if read_card(zoo.card_paths()[name]).recipe == recipe.model_dump(mode="json"):
            return folder / "retrained" / _digest(recipe) / f"{name}.json"
        raise GeonbError(
            f"{name} is the name of a packaged model, which has another recipe",
            "Choose another name",
        )
    path = folder / f"{name}.json"
    if path.exists() and read_card(path).recipe != recipe.model_dump(mode="json"):
        raise GeonbError(
            f"The zoo already has a model {name}, from another recipe",
            f"Choose another name, or first run: geonb zoo remove {name}",
        )
    return path


def _digest(recipe: Recipe) -> str:
    return digest_json([recipe.kind, recipe.model_dump(mode="json", exclude={"name"})])[:12]


def _checkpoint(recipe: Recipe) -> Path:
    return absolute(zoo.own_folder()) / "training" / f"{_digest(recipe)}.npz"


def _binned(losses: Floats) -> pd.DataFrame:
    parts = np.array_split(losses, min(losses.size, _LOSS_ROWS))
    return pd.DataFrame(
        {"step": np.cumsum([part.size for part in parts]), "loss": [part.mean() for part in parts]}
    )


def _result(card: Card, losses: pd.DataFrame | None, told: str) -> AgentResult:
    doubts, figures = _doubts(card), {}
    if zoo.is_packaged(card.name):
        same = read_card(zoo.card_paths()[card.name]).sha256 == card.sha256
        other = "not the packaged ones, as is usual on other hardware or versions"
        told += f" Its weights are {'the packaged ones, bit for bit' if same else other}."
        told += " The packaged model stays in use."
    else:
        told += f" To use it, give network={card.name} to a neural inversion."
    if losses is not None:
        caption = "The loss on the synthetic examples of each stretch of the training."
        figures["loss"] = ResultFigure(loss_figure, {"losses": losses}, "Training loss", caption)
    return AgentResult(
        "needs_review" if doubts else "success",
        told,
        {"network": card.name, "model_card": card_table(card), "unseen_errors": errors_table(card)},
        [*doubts, Notice(CAVEAT)],
        figures=figures,
        key_numbers=key_numbers(card),
    )


def _doubts(card: Card) -> list[Notice]:
    """Where it misses, on its own prior, what the packaged networks meet."""
    own, *others = card.errors.values()
    rms, remedy = own["median_rms"], "Train another with more steps"
    doubts = []
    if card.kind == "mt1d" and rms > _GOOD_RMS:
        doubts.append(
            f"Its median RMS on unseen earths is {rms:.2f}, and should be {_GOOD_RMS} or less"
        )
    if card.kind == "mt2d" and rms >= (best := min(each["median_rms"] for each in others)):
        doubts.append(
            f"Its median RMS on unseen lines is {rms:.2f}; a simpler start has {best:.2f}"
        )
    low, high = _GOOD_COVERAGE
    if not low <= own.get("coverage", low) <= high:
        doubts.append(f"Its 90% intervals hold {own['coverage']:.0%} of true values")
    return [Notice(doubt, remedy) for doubt in doubts]

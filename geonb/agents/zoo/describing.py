"""A model's card as rows, tables and headline numbers."""

from pathlib import Path

import pandas as pd

from geonb.agents.zoo.recipes import KINDS
from geonb.display.words import number, percent
from geonb.files.documents import Json
from geonb.neural.cards import Card
from geonb.neural.zoo import PACKAGED
from geonb.workflow.result import KeyNumber

CAVEAT = (
    "The errors are measured on synthetic earths. They do not carry over to other ground, and nor "
    "does the calibration of intervals: judge each result by its own misfit."
)


def span(ends: tuple[float, float], unit: str) -> str:
    return f"{number(ends[0])} to {number(ends[1])} {unit}"


def origin_of(path: Path) -> str:
    return "packaged" if path.parent == PACKAGED else "yours"


def details_of(card: Card, path: Path) -> Json:
    return card.model_dump(mode="json") | {"origin": origin_of(path)}


def overview_row(card: Card, path: Path) -> Json:
    """Its errors are those of its first test, which is on unseen earths of its own prior."""
    first = next(iter(card.errors.values()), {})
    return {
        "name": card.name,
        "kind": card.kind,
        "origin": origin_of(path),
        "band": span(card.band, "s"),
        "prior": card.prior,
        "median_rms": first.get("median_rms"),
        "coverage": first.get("coverage"),
    }


def card_table(card: Card) -> pd.DataFrame:
    rows = {
        "Kind": KINDS[card.kind].title,
        "Valid band": span(card.band, "s"),
        "Valid resistivity": span(card.resistivity_range, "Ω·m"),
        "Prior": card.prior,
        "Noise": card.noise,
        "Weights": f"{card.shape.size:,}",
        "Seed": str(card.seed),
        "Command": card.command,
        "Trained with": card.trained_with,
        "SHA-256": card.sha256,
    }
    return pd.DataFrame(rows.items(), columns=["item", "value"])


def errors_table(card: Card) -> pd.DataFrame:
    """A row for each test on unseen data."""
    return pd.DataFrame([{"test": test} | measures for test, measures in card.errors.items()])


def key_numbers(card: Card) -> list[KeyNumber]:
    found = [KeyNumber("Valid band", span(card.band, "s"), KINDS[card.kind].title)]
    test, first = next(iter(card.errors.items()), ("", {}))
    if "median_rms" in first:
        found.append(KeyNumber("Median RMS", f"{first['median_rms']:.2f}", f"unseen: {test}"))
    if "coverage" in first:
        found.append(KeyNumber("90% intervals hold", percent(first["coverage"]), "of true values"))
    return found

"""What cards say of the network behind a 1D result."""

from collections import defaultdict

from geonb.display.words import listing, number
from geonb.errors import GeonbError
from geonb.mt.neural.starting import NeuralStarts
from geonb.neural.cards import Card
from geonb.workflow.result import Notice

_OTHER_NETWORK = "geonb zoo lists networks for other bands and ranges, and trains more"


def network_fact(card: Card) -> tuple[str, str]:
    return (
        "Network",
        f"{card.name} ({card.sha256[:8]}), for periods of {number(card.band[0])} to "
        f"{number(card.band[1])} s. It was trained on synthetic earths: {card.prior}.",
    )


def _by_reason(reasons: dict[str, str]) -> dict[str, str]:
    """The stations that share each reason, in words."""
    stations = defaultdict(list)
    for station, reason in reasons.items():
        stations[reason].append(station)
    return {reason: listing(names, 4) for reason, names in stations.items()}


def range_warnings(starts: NeuralStarts, instead: str) -> list[Notice]:
    """`instead` is what happens at a station that the network refuses."""
    refused = [
        f"The network gives no model at {names}: {why}. {instead}."
        for why, names in _by_reason(starts.refused).items()
    ]
    doubted = [
        f"At {names}, the network is stretched: {why}."
        for why, names in _by_reason(starts.cautions).items()
    ]
    return [Notice("\n".join(lines), _OTHER_NETWORK) for lines in (refused, doubted) if lines]


def check_some_accepted(starts: NeuralStarts) -> None:
    if not starts.accepted.any():
        reasons = "; ".join(
            f"at {names}, {why}" for why, names in _by_reason(starts.refused).items()
        )
        raise GeonbError(
            f"The data are outside the range of {starts.model.card.name}: {reasons}",
            f"Use invert_1d, which needs no network. {_OTHER_NETWORK}",
        )

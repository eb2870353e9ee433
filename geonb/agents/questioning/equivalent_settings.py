"""How many equivalent models to draw, and what to ask of them."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, TypeAdapter

from geonb.workflow.declaration import Numbers, Settings, setting

LEAST_MEMBERS = 10
DRAWING = ("realisations", "seed", "max_chi2")


def _stretch(value: Any) -> tuple[float, float] | None:
    if (ends := TypeAdapter(Numbers).validate_python(value)) is None:
        return None
    if len(ends) > 2:
        raise ValueError("it takes one number or two")
    return min(ends), max(ends)


Stretch = Annotated[tuple[float, float] | None, BeforeValidator(_stretch)]


class EquivalentSettings(Settings):
    realisations: int = setting(
        40, "Realisations", "How many models to draw.", ge=LEAST_MEMBERS, le=1000
    )
    seed: int = setting(0, "Seed", "Of the random numbers.", ge=0, lt=2**32)
    max_chi2: float | None = setting(
        None,
        "Misfit limit",
        "The χ² within which an equivalent model must fit; if unset, what noise alone allows.",
        gt=0,
    )
    below: float | None = setting(
        None, "Below", "Find the probability of less than this, in Ω·m or m/s.", gt=0
    )
    above: float | None = setting(
        None, "Above", "Find the probability of more than this, in Ω·m or m/s.", gt=0
    )
    distance: Stretch = setting(
        None, "Distance", "Where along the line: from and to, or for a point one number.", unit="m"
    )
    depth: Stretch = setting(
        None, "Depth", "How far below the ground: from and to, or for a point one number.", unit="m"
    )
    depth_to: float | None = setting(
        None, "Depth to", "Find the range of the depth to this value, in Ω·m or m/s.", gt=0
    )
    way: Literal["auto", "rises", "falls"] = setting(
        "auto", "Way", "Whether the ground rises or falls through depth_to, going down."
    )

"""What a project style holds, and the check of each value."""

import math
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictFloat,
    field_validator,
    model_validator,
)

from geonb.errors import suggest
from geonb.files.digests import digest_file, digest_json

STYLE_VERSION = 1
FOOT = 0.3048  # m, the international foot
COLOUR_MAPS = {
    "resistivity": "viridis",
    "apparent_resistivity": "viridis",  # follows resistivity, unless it has its own
    "velocity": "viridis",
    "ray_density": "cividis",
    "chargeability": "plasma",
    "phase": "plasma",  # of induced polarisation
    "change": "RdBu_r",  # blue is a fall, which mostly means wetter
    "log_error": "magma_r",
    "water_content": "YlGnBu",
    "saturation": "YlGnBu",
    "thickness": "YlGnBu",
    "depth": "YlOrBr",
    "elevation": "YlGn_r",
    "mt_phase": "cividis",
    "residual": "RdBu_r",
    "skew": "RdBu_r",
    "entropy": "BuPu",
    "probability": "Blues",
    "interval_width": "magma_r",
}
_OWN_SCALES = (
    "mt_phase",
    "residual",
    "skew",
    "entropy",
    "probability",
    "interval_width",
)  # their ends mean something
_LOGARITHMIC = ("resistivity", "apparent_resistivity", "ray_density")
_LENGTH_POWERS = {"velocity": 1, "thickness": 1, "depth": 1, "elevation": 1, "ray_density": -1}
TABLES = ("colour_maps", "limits", "unit_colours", "mt", "ert", "refraction", "boreholes")
_OF_THE_REPORT = {"version", "company", "client", "project", "logo", "accent"}


def _hex_colour(colour: str) -> str:
    from matplotlib.colors import CSS4_COLORS, is_color_like, to_hex

    # "C0" and "0.5" are colours to Matplotlib alone, and the first depends on the session.
    if not (is_color_like(colour) and (colour.startswith("#") or colour.lower() in CSS4_COLORS)):
        raise ValueError(f'{colour!r} is not a colour. Give one such as "#1f63c6" or "navy"')
    return to_hex(colour)


def _rising(ends: tuple[float, float]) -> tuple[float, float]:
    if not -math.inf < ends[0] < ends[1] < math.inf:
        raise ValueError("give the lower number and then the higher, such as [10, 1000]")
    return ends


Method = Literal["mt", "ert", "refraction", "boreholes"]
Colour = Annotated[str, AfterValidator(_hex_colour)]
Range = Annotated[tuple[StrictFloat, StrictFloat], AfterValidator(_rising)]
Name = Annotated[str, Field(max_length=200), AfterValidator(lambda text: " ".join(text.split()))]


class Framing(BaseModel):
    """What of a model's section is drawn. Whatever is unset is chosen to suit the data."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    exaggeration: StrictFloat | None = Field(None, ge=0.01, le=1000)
    max_depth: StrictFloat | None = Field(None, gt=0)
    distance_range: Range | None = None

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, content: Any) -> Any:
        for key in content if isinstance(content, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"{key} is not a setting. {suggest(key, cls.model_fields)}")
        return content

    def span_within(self, start: float, end: float) -> tuple[float, float]:
        """The part to draw of a line from `start` to `end`: all, if the range misses it."""
        low, high = self.distance_range or (start, end)
        return (max(low, start), min(high, end)) if low < end and high > start else (start, end)


class ProjectStyle(Framing):
    """How a project's figures and reports look. It changes no number, digest or approval.

    Lengths, and limits of velocity, are in `length_unit`, as they are read off a figure.
    """

    version: int = STYLE_VERSION
    company: Name = ""
    client: Name = ""
    project: Name = ""
    logo: Path | None = None
    accent: Colour = "#1f63c6"
    length_unit: Literal["m", "ft"] = "m"
    colour_maps: dict[str, str | list[Colour]] = {}
    limits: dict[str, Range] = {}
    unit_colours: dict[str, Colour] = {}
    mt: Framing | None = None
    ert: Framing | None = None
    refraction: Framing | None = None
    boreholes: Framing | None = None

    @field_validator("colour_maps", "limits", "unit_colours", mode="before")
    @classmethod
    def _nothing_strayed(cls, table: Any) -> Any:
        settings = cls.model_fields.keys() - set(TABLES)
        for key in settings.intersection(table if isinstance(table, dict) else ()):
            raise ValueError(f"{key} is under this table's heading. Move it above the first table")
        return table

    @field_validator("colour_maps")
    @classmethod
    def _known_maps(cls, maps: dict[str, str | list[str]]) -> dict[str, str | list[str]]:
        from matplotlib import colormaps

        for quantity, colours in maps.items():
            _check_quantity(quantity, list(COLOUR_MAPS))
            if isinstance(colours, str) and colours not in colormaps:
                raise ValueError(
                    f"{quantity} names {colours!r}, which is no colour map. "
                    + suggest(colours, colormaps)
                )
            if len(colours) < 2:
                raise ValueError(f"{quantity} needs a colour map's name, or two colours or more")
        return maps

    @field_validator("limits")
    @classmethod
    def _possible_limits(cls, limits: dict[str, Range]) -> dict[str, Range]:
        for quantity, (low, high) in limits.items():
            if quantity in _OWN_SCALES:
                raise ValueError(f"{quantity} has a fixed scale. Set only its colour map")
            _check_quantity(quantity, [name for name in COLOUR_MAPS if name not in _OWN_SCALES])
            if quantity in _LOGARITHMIC and low <= 0:
                raise ValueError(f"{quantity} is on a logarithmic scale. Give numbers above 0")
            if quantity == "change" and not -100 < low < 0 < high:
                raise ValueError("change needs a fall of less than 100% and a rise: [-50, 100]")
        return limits

    @property
    def metres_per_unit(self) -> float:
        return FOOT if self.length_unit == "ft" else 1.0

    def si_limits(self, quantity: str) -> tuple[float, float] | None:
        """The colour limits of a quantity in SI units, if the style sets them."""
        if (ends := self.limits.get(quantity)) is None:
            return None
        factor = self.metres_per_unit ** _LENGTH_POWERS.get(quantity, 0)
        return ends[0] * factor, ends[1] * factor

    def framing(self, method: Method) -> "Framing":
        """How to frame this method's sections, in m: by its own table, or else as all others."""
        own, unit = getattr(self, method) or Framing(), self.metres_per_unit
        depth, ends = own.max_depth or self.max_depth, own.distance_range or self.distance_range
        return Framing.model_construct(
            exaggeration=own.exaggeration or self.exaggeration,
            max_depth=depth and depth * unit,
            distance_range=ends and (ends[0] * unit, ends[1] * unit),
        )

    @property
    def figure_key(self) -> str:
        """What tells figures of this style from others. It is empty for geonb's own look."""
        chosen = self.model_dump(mode="json", exclude=_OF_THE_REPORT, exclude_defaults=True)
        return digest_json(chosen)[:16] if chosen else ""

    @property
    def report_key(self) -> str:
        """The same for reports, which also show the title block and the logo."""
        chosen = self.model_dump(mode="json", exclude={"logo"}, exclude_defaults=True)
        logo = self.logo and digest_file(self.logo)
        return digest_json([chosen, logo])[:16] if chosen or logo else ""


def _check_quantity(name: str, known: list[str]) -> None:
    if name not in known:
        raise ValueError(f"{name} is not a quantity. {suggest(name, known)}")

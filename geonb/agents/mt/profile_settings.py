"""The settings that say which MT data are fitted, and how closely."""

import re
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AfterValidator, BeforeValidator

from geonb.agents.inverting import SectionControls
from geonb.agents.line_settings import KnownInterfaces
from geonb.agents.mt.edits import DataSettings, check_flags, edits_in_force
from geonb.agents.mt.loading import GridSettings
from geonb.agents.mt.neural.settings import StartSettings
from geonb.earth.edits import Edits
from geonb.files.documents import Json
from geonb.mt.editing import apply_edits
from geonb.mt.invert2d.profile import Floors, Profile, profile_of
from geonb.mt.sites import Sites
from geonb.mt.static_shift import ORIGIN as SHIFT_ORIGIN
from geonb.mt.static_shift import estimate_shifts, read_shift_factors, shift_edits
from geonb.workflow.declaration import Fraction, Names, Series, between, setting

_ORDER = ("te", "tm", "tipper")
_SPELLINGS = {"both": "te tm", "tetm": "te tm", "all": "te tm tipper", "hz": "tipper"}


def _mode(value: Any) -> str:
    text = " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    words = " ".join(_SPELLINGS.get(w, w) for w in re.findall(r"\w+", text.lower())).split()
    return "+".join(m for m in _ORDER if m in words) if set(words) <= set(_ORDER) else text.lower()


Mode = Annotated[
    Literal["auto", "te+tm", "te+tm+tipper", "te", "tm", "te+tipper", "tm+tipper", "tipper"],
    BeforeValidator(_mode),
]
ShiftRows = Annotated[
    list[Json] | None,
    BeforeValidator(lambda table: None if table is None else read_shift_factors(table)),
]


class FitSettings(DataSettings):
    """What any inversion of MT data takes, in 1D or 2D, by geonb or by another program."""

    error_floor: Fraction = setting(
        0.05, "Error floor", "The least error, as a fraction of |Z|: 0.05, or 5%.", ge=0, lt=1
    )
    resistivity_floor: Fraction | None = setting(
        None, "Resistivity floor", "The least error of apparent resistivity, as a fraction of it; "
        "twice error_floor if unset.", ge=0, le=10,
    )  # fmt: skip
    phase_floor: float | None = setting(
        None, "Phase floor", "The least error of phase; error_floor in radians if unset.",
        unit="degrees", ge=0, le=90,
    )  # fmt: skip
    keep_flags: Annotated[Names, AfterValidator(check_flags)] = setting(
        (), "Overrule QC on", "Make none of the edits that QC proposes for these flags, or for all."
    )
    static_shift: Literal["none", "filter"] = setting(
        "none", "Static shift", "Leave it, or remove it first with a spatial filter."
    )
    shift_factors: ShiftRows = setting(
        None, "Shift factors", "A table of known static shifts: station, component and factor."
    )

    @property
    def floors(self) -> Floors:
        rho, phase = self.resistivity_floor, self.phase_floor
        return Floors(
            2 * self.error_floor if rho is None else rho,
            float(np.degrees(self.error_floor)) if phase is None else phase,
            getattr(self, "tipper_floor", Floors.tipper),
        )


class ProfileSettings(FitSettings):
    mode: Mode = setting(
        "auto", "Mode", "What to fit. auto is TE, TM and tipper, as far as the data hold them."
    )
    strike: Annotated[Series, between(-360, 360)] = setting(
        None, "Strike", "Clockwise from north; from the phase tensors and tipper if unset.",
        unit="degrees",
    )  # fmt: skip
    tipper_floor: Fraction = setting(
        Floors.tipper, "Tipper floor", "The least error of the tipper, which has no unit.",
        ge=0, le=1,
    )  # fmt: skip
    topography: Literal["auto", "flat"] = setting(
        "auto", "Topography", "Follow the stations' elevations, or take the ground as flat."
    )


class Inv2DSettings(StartSettings, GridSettings, KnownInterfaces, SectionControls, ProfileSettings):
    static_shift: Literal["solve", "filter", "none"] = setting(  # type: ignore[assignment]
        "solve",
        "Static shift",
        "Solve for it with a 2D model, remove it first with a spatial filter, or leave it.",
    )


def edits_to_fit(
    sites: Sites, proposed: Edits | None, settings: FitSettings
) -> tuple[Edits, list[str]]:
    """`edits_in_force`, followed by the rows that remove the given or filtered static shifts."""
    edits, warnings = edits_in_force(sites, proposed, settings, settings.keep_flags)
    if settings.static_shift != "filter" and not settings.shift_factors:
        return edits, warnings
    edits = Edits(tuple(row for row in edits if row.origin != SHIFT_ORIGIN))  # never twice
    shifts = estimate_shifts(apply_edits(sites, edits), method="auto", given=settings.shift_factors)
    if settings.static_shift != "filter":
        shifts = shifts[shifts["source"] == "given"]
    return Edits((*edits, *shift_edits(shifts))), warnings


def profile_for(sites: Sites, edits: Edits, settings: Any, terms: Json | None = None) -> Profile:
    """The data that `settings` choose. `terms` gives the strike and components as approved."""
    asked = list(_ORDER) if settings.mode == "auto" else settings.mode.split("+")
    return profile_of(
        sites,
        edits,
        components=terms["components"] if terms else asked,
        floors=settings.floors,
        band=settings.band or (None, None),
        strike=terms["strike"] if terms else settings.strike,
        approved=terms is not None,
    )

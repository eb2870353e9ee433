"""The settings of each program's input: those of geonb's own inversion that it can honour."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, create_model

from geonb.agents.inverting import SectionControls
from geonb.agents.mt.profile_settings import FitSettings, ProfileSettings
from geonb.files.documents import Json
from geonb.mt.quasi3d.columns import read_columns
from geonb.workflow.declaration import setting, taken

_SHARED = ("target_rms", "start_resistivity", "start_model", "max_depth", "cell_size")


def _mode(value: Any) -> str:
    text = "+".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return text.lower().replace(" ", "").replace(",", "+").replace("-", "_")


class _SectionSettings(ProfileSettings):
    static_shift: Literal["none", "filter", "solve"] = setting(  # type: ignore[assignment]
        "none",
        "Static shift",
        "Leave it, remove it first with a spatial filter, or let the program solve for it.",
    )


class _VolumeSettings(FitSettings):
    static_shift: Literal["none", "filter", "solve"] = setting(  # type: ignore[assignment]
        "none",
        "Static shift",
        "Leave it, or remove it first with a spatial filter. solve also leaves it in the data, for "
        "ModEM's shallow cells to take up.",
    )
    start_volume: Annotated[
        list[Json] | None, BeforeValidator(lambda it: None if it is None else read_columns(it))
    ] = setting(
        None,
        "Quasi-3D start",
        "The tables/columns.csv of an invert_3d run, as ModEM's starting model.",
    )
    mode: Annotated[
        Literal["auto", "full+tipper", "full", "off_diagonal+tipper", "off_diagonal", "tipper"],
        BeforeValidator(_mode),
    ] = setting(
        "auto", "Mode", "What to fit. auto is the full impedance, and the tipper if there is one."
    )
    strike: float | None = setting(
        None, "Strike", "The azimuth of x, to which grid and data are turned; north if unset.",
        unit="degrees", ge=-360, le=360,
    )  # fmt: skip
    periods_per_decade: int | None = setting(
        None, "Periods per decade", "Interpolate every station to this many; if unset, all the "
        "measured periods are written.", ge=1, le=50,
    )  # fmt: skip
    covariance: float = setting(
        0.3, "Covariance", "The smoothing between neighbouring cells.", ge=0, lt=1
    )
    max_iterations: int = setting(
        150, "Most iterations", "The most iterations of the inversion.", ge=1, le=999
    )


SectionSettings = create_model(
    "SectionSettings",
    __base__=_SectionSettings,
    **taken(SectionControls, *_SHARED, "bounds", "max_iterations", "smoothing_ratio"),
)
VolumeSettings = create_model(
    "VolumeSettings",
    __base__=_VolumeSettings,
    **taken(ProfileSettings, "tipper_floor", "topography"),
    **taken(SectionControls, *_SHARED),
)

"""The settings of each program's input: those of geonb's own inversion that it can honour."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, create_model

from geonb.agents.inverting import SectionControls
from geonb.agents.mt.profile_settings import FitSettings, ProfileSettings
from geonb.workflow.declaration import Settings, setting

_SHARED = ("target_rms", "start_resistivity", "start_model", "max_depth", "cell_size")


def _taken(model: type[Settings], *names: str) -> dict[str, Any]:
    return {name: (model.model_fields[name].annotation, model.model_fields[name]) for name in names}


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
    **_taken(SectionControls, *_SHARED, "bounds", "max_iterations", "smoothing_ratio"),
)
VolumeSettings = create_model(
    "VolumeSettings",
    __base__=_VolumeSettings,
    **_taken(ProfileSettings, "tipper_floor", "topography"),
    **_taken(SectionControls, *_SHARED),
)

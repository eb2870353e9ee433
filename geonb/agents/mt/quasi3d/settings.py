"""The settings of a quasi-3D inversion."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator, create_model

from geonb.agents.inverting import CellControls, InversionControls
from geonb.agents.mt.inversion import Inv1DSettings
from geonb.agents.mt.loading import GridSettings
from geonb.agents.mt.neural.settings import RefineSettings
from geonb.agents.mt.profile_settings import FitSettings, ProfileSettings
from geonb.workflow.declaration import Numbers, between, setting, taken


def _engine(name: Any) -> str:
    if (word := "".join(filter(str.isalnum, str(name).lower()))) != "quasi3d":
        raise ValueError("geonb has no true 3D solver of its own for MT")
    return word


class _OwnSettings(GridSettings, RefineSettings, InversionControls, FitSettings):
    transmitter: ClassVar[None] = None  # every station sees a plane wave

    engine: Annotated[Literal["quasi3d"], BeforeValidator(_engine)] = setting(
        "quasi3d",
        "Engine",
        "quasi3d ties layered earths together. For a true 3D inversion of MT data, the workflow "
        "modem writes ModEM's input.",
    )
    static_shift: Literal["none", "filter", "solve"] = setting(  # type: ignore[assignment]
        "none",
        "Static shift",
        "Leave it, remove it first with a spatial filter, or solve for it.",
    )
    slice_depths: Annotated[Numbers, between(0, 6.4e6)] = setting(
        None, "Slice depths", "Of the maps, below the ground; six that suit the survey if unset.",
        unit="m", solver=True,
    )  # fmt: skip


Inv3DSettings = create_model(
    "Inv3DSettings",
    __base__=_OwnSettings,
    **taken(Inv1DSettings, "component", "layers"),
    **taken(CellControls, "smoothing_ratio"),
    **taken(ProfileSettings, "topography"),
)

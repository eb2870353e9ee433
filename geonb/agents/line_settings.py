"""The controls that the inversions of electrical and seismic lines share."""

from dataclasses import fields
from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator

from geonb.agents.inverting import CellControls, SolverControls
from geonb.agents.site.given import interface_rows
from geonb.earth.controls import Controls
from geonb.files.documents import Json
from geonb.workflow.declaration import Names, Series, Settings, Switch, between, setting

Regularisation = Annotated[Literal["smooth", "blocky"], BeforeValidator(lambda x: str(x).lower())]


class KnownInterfaces(Settings):
    interfaces: Annotated[list[Json] | None, BeforeValidator(interface_rows)] = setting(
        None, "Known interfaces", "Depths in m; a table of distance, depth or elevation, and "
        "interface; a refraction run or its interface.csv; or boreholes. The model may jump there.",
    )  # fmt: skip
    contacts: Names = setting(
        (), "Contacts", 'Which ones, where interfaces are boreholes: "top of Chalk, base of Clay".'
    )


class LineControls(KnownInterfaces, CellControls, SolverControls):
    """A method adds `start`, `start_model` and `bounds`."""

    regularisation: Regularisation = setting(
        "smooth", "Regularisation", "smooth suits gradual change, and blocky sharp boundaries.",
        solver=True,
    )  # fmt: skip
    robust: Switch = setting(
        "auto", "Robust misfit", "yes sets outliers aside. auto tries that only after a miss, and "
        "then asks for review.",
    )  # fmt: skip
    max_depth: Annotated[Series, between(0.01, 1e5)] = setting(
        None, "Greatest depth", "Where the last layer begins; from the data's reach if unset.",
        unit="m",
    )  # fmt: skip
    max_attempts: int = setting(
        3, "Most attempts", "How often to try, counting the first. 1 allows no retry.", ge=1, le=10
    )
    auto_adjust: Switch = setting(
        "auto", "Adjust on a retry", "auto changes only what you left unset; yes may also change "
        "smoothing, max_iterations and ERT's cell_size; no allows no retry.",
    )  # fmt: skip

    refines: ClassVar[bool] = True  # whether finer cells can mend a fit

    @property
    def controls(self) -> Controls:
        switches: Json = {"blocky": self.regularisation == "blocky", "robust": self.robust == "yes"}
        names = (each.name for each in fields(Controls) if each.name not in switches)
        return Controls(**{name: getattr(self, name) for name in names} | switches)

    @property
    def adjustable(self) -> list[str]:
        """The controls that a retry may change."""
        if self.auto_adjust == "no" or self.max_attempts == 1:
            return []
        unset = {"max_iterations": self.max_iterations == Controls.max_iterations}
        unset |= {"smoothing": False}
        unset |= {"cell_size": self.cell_size is None} if self.refines else {}
        names = [name for name, free in unset.items() if free or self.auto_adjust == "yes"]
        return names + ["robust"] * (self.robust == "auto")

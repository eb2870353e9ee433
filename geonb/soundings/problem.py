"""A sounding as the solver takes it. Data are log10 apparent resistivities."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from scipy.constants import mu_0

from geonb.earth.line import Floats
from geonb.inversion.problem import Problem
from geonb.soundings.dc import DcResponse, Spreads
from geonb.soundings.tem import Gates, Loop, TemResponse, empymod_resistivity

LEAST_DATA = 4


@dataclass(frozen=True, eq=False)
class Anchor:
    """A TEM or DC sounding, which anchors the level of MT. Its errors include any floor."""

    rows: pd.DataFrame

    @property
    def method(self) -> str:
        return str(self.rows["method"].iloc[0])

    @property
    def name(self) -> str:
        return str(self.rows["sounding"].iloc[0])

    @cached_property
    def used(self) -> pd.DataFrame:
        return self.rows[self.rows["reason"] == ""]

    def _values(self, *names: str) -> list[Floats]:
        return [self.used[name].to_numpy(float) for name in names]

    @cached_property
    def _layout(self) -> Gates | Spreads:
        if self.method == "dc":
            return Spreads(*self._values("ab2", "mn2"))
        each = self.used[["loop_width", "loop_length", "array"]].to_numpy()
        loops = [Loop(width, length, array == "coincident") for width, length, array in each]
        return Gates(loops, *self._values("time", "ramp", "base_frequency"))

    @property
    def rough_depths(self) -> Floats:
        """About where each datum looks, in m: a third of AB/2, or half the diffusion depth."""
        ab2, time, resistivity = self._values("ab2", "time", "resistivity")
        return ab2 / 3 if self.method == "dc" else np.sqrt(time * resistivity / (2 * mu_0))

    def problem(self, depths: Floats) -> Problem:
        """For the natural log resistivities of layers with interfaces at `depths`."""
        layout, thickness = self._layout, np.diff(depths, prepend=0.0)

        # The solver asks for the Jacobian of the model whose response it has just accepted.
        @lru_cache(maxsize=1)
        def fields(model: bytes) -> TemResponse | DcResponse:
            earth = np.exp(np.frombuffer(model)), thickness
            if isinstance(layout, Gates):
                return TemResponse(layout, *earth)
            return DcResponse(layout, *earth)

        def response(model: Floats) -> Floats:
            resistivity = fields(model.tobytes()).resistivity
            return np.log10(np.where(resistivity > 0, resistivity, np.nan))

        resistivity, error = self._values("resistivity", "error")
        return Problem(
            response,
            lambda model: fields(model.tobytes()).jacobian() / np.log(10),
            np.log10(resistivity),
            error / np.log(10),
            np.diff(np.eye(depths.size + 1), axis=0),
        )

    def confirmed(self, model: Floats, depths: Floats) -> Floats:
        """The response that is reported, which for TEM is empymod's."""
        if isinstance(layout := self._layout, Spreads):
            return self.problem(depths).response(model)
        return np.log10(empymod_resistivity(layout, np.exp(model), np.diff(depths, prepend=0.0)))

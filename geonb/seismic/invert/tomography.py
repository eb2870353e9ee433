"""A line's picks inverted for velocity, on the shared solver. Parameters are ln slowness."""

from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array, diags_array

from geonb.earth.attempts import Attempt, Report, attempted
from geonb.earth.blocks import paint
from geonb.earth.controls import Controls
from geonb.earth.line import Floats
from geonb.earth.mesh import Mesh
from geonb.inversion.occam import Patience
from geonb.inversion.problem import Iteration, Problem
from geonb.inversion.reweighting import jump_weights
from geonb.seismic.forward.simulation import Simulation
from geonb.seismic.invert.profile import Profile

if TYPE_CHECKING:
    from geonb.inversion.problem import Operator

_PER_SENSOR, _RESOLVED = 2, (120, 400)
_FEW = 150  # picks, which can all be fitted, with their noise
_SHARP = 0.1  # a rise with depth, in units of roughness, beyond which more of it costs little
_MEMORY = 0.45  # the share of earlier rays in a step
PATIENCE = Patience(0.01, 0.15, 1.02, kinked=True)


class Fit:
    """Predicts the times, in s, of the picks in use."""

    max_step = float(np.log(3.0))

    def __init__(self, profile: Profile, mesh: Mesh) -> None:
        self.profile, self.mesh = profile, mesh
        self.sensors, self.resolved = profile.sensors, resolved_by(profile)
        self.simulation = Simulation(mesh, profile.on(mesh, "shot"), profile.on(mesh, "receiver"))
        self.observed, self.error = profile.used[["time", "error"]].to_numpy(float).T
        self._last: tuple[Floats, csr_array] | None = None
        self.earlier: csr_array | None = None  # the last Jacobian, as differences between rays

    def velocity(self, model: Floats) -> Floats:
        return np.exp(-model).reshape(self.mesh.shape)

    def paths(self, model: Floats) -> csr_array:
        """The last ones are kept."""
        if self._last is None or not np.array_equal(model, self._last[0]):
            self._last = model, self.simulation.paths(self.velocity(model))
        return self._last[1]

    def predict(self, model: Floats) -> Floats:
        return np.asarray(self.paths(model) @ (self.simulation.network.lengths @ np.exp(model)))

    def jacobian(self, model: Floats) -> "Operator":
        """Of these rays mixed with those of earlier steps.

        A ray jumps between paths that are almost as fast. A step that knows only the latest slows
        that one, gains nothing, and stalls. Earlier rays keep the times that they then took, or
        a cell that they now avoid would weigh more the slower it got.
        """
        now = csr_array(self.simulation.differences(self.paths(model)) @ diags_array(np.exp(model)))
        if self.earlier is not None:
            now = (1 - _MEMORY) * now + _MEMORY * self.earlier
        self.earlier = now
        return self.simulation.summed(now)

    def problem(self, controls: Controls) -> Problem:
        problem = controls.problem(self, self.predict, self.jacobian, self.observed, self.error)
        return (
            replace(problem, stiffness=partial(_layered, self.mesh)) if controls.blocky else problem
        )


def resolved_by(profile: Profile) -> int:
    """Far more than rays resolve, since a step must also steer those that change their way."""
    if len(profile.used) <= _FEW:
        return _FEW
    return int(np.clip(_PER_SENSOR * profile.sensors.size, *_RESOLVED))


def start_of(profile: Profile, mesh: Mesh, controls: Controls) -> Floats:
    """In m/s. Given velocities are those at the surface and at the base of the mesh."""
    top, bottom, depth = profile.gradient
    if controls.start:
        top, bottom, depth = controls.start[0], controls.start[-1], mesh.depth[-1]
    gradient = np.interp(mesh.depth, [0, depth], [top, bottom])[:, None]
    given = paint(controls.start_model or [], mesh.distance, mesh.depth)
    return np.where(np.isnan(given), gradient, given)


def _layered(mesh: Mesh, jumps: Floats) -> Floats:
    """As `jump_weights`, but velocity rises with depth more cheaply in one step than in several.

    First arrivals cannot tell a step from a ramp, so with equal costs the start's ramp would stay.
    Sideways changes at such a step are cheap too, or the soil's velocity would stand in for a dip.
    """
    rise = np.maximum(-jumps[-(mesh.size - mesh.shape[1]) :], 0).reshape(-1, mesh.shape[1])
    through = np.pad(rise, ((1, 0), (0, 0))) + np.pad(rise, ((0, 1), (0, 0)))  # each cell
    beside = (through[:, 1:] + through[:, :-1]).ravel() / 2
    across = jump_weights(np.hypot(jumps[: beside.size], beside))
    step = np.maximum(through[1:], through[:-1]).ravel()  # which may lie within a cell
    return np.append(across, jump_weights(jumps[beside.size :]) / (1 + step / _SHARP))


def invert_line(
    profile: Profile,
    mesh: Mesh,
    controls: Controls,
    *,
    most: int = 1,
    free: Collection[str] = (),
    report: Report = lambda iteration, label: None,
) -> list[Attempt[Fit]]:
    """Each attempt, as `attempted` makes them."""
    fit = Fit(profile, mesh)

    def run(own: Controls, change: str, progress: Callable[[Iteration], None]) -> Attempt[Fit]:
        fit.earlier = None
        problem = fit.problem(own)
        low, high = own.bounds or (None, None)
        slow = replace(own, bounds=own.bounds and (high and 1 / high, low and 1 / low))
        solution = slow.solve(
            problem, -np.log(start_of(profile, mesh, own)).ravel(), progress, PATIENCE
        )
        return Attempt(fit, problem, own, solution, change)

    return attempted(run, controls, most, free, report)

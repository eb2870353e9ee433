"""What the approval card says of any line's mesh, interfaces and solver."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, TypeVar

import numpy as np

from geonb.agents.line_settings import KnownInterfaces, LineControls
from geonb.display.words import count, length, listing, number, percent
from geonb.earth.course import Course
from geonb.earth.interface_logs import logged_contacts
from geonb.earth.interface_placing import placed
from geonb.earth.interfaces import crossings, traces
from geonb.earth.line import Floats
from geonb.earth.logs import MARK
from geonb.earth.mesh import Mesh
from geonb.errors import SettingsError
from geonb.files.documents import Json
from geonb.workflow.result import Notice

S = TypeVar("S", bound=KnownInterfaces)
_RETRIES = {
    "smoothing": "search for the smoothing",
    "max_iterations": "iterate longer",
    "robust": "turn to a robust misfit",
    "cell_size": "halve the cells",
}


@dataclass(frozen=True, eq=False)
class LineJob:
    """One line, with its mesh."""

    mesh: Mesh
    sensors: Floats  # rising distances in m
    settings: LineControls
    placement: str  # how another survey's interface was put on this line, if one was

    datum: ClassVar[str] = "reading"

    @property
    def mesh_terms(self) -> Json:
        return {name: getattr(self.mesh, name).tolist() for name in ("edges", "depths", "ground")}

    @property
    def interfaces(self) -> dict[str, Floats]:
        points = self.settings.interfaces or []
        return traces(points, self.mesh.edges, self.mesh.ground, self.sensors)

    @property
    def mesh_text(self) -> str:
        (layers, columns), depths = self.mesh.shape, self.mesh.depths
        return (
            f"{columns} × {layers} cells, {length(float(np.median(np.diff(self.mesh.edges))))} wide"
            f", in layers from {length(depths[1])} thick, to {length(depths[-2])} deep."
        )

    def idle_interfaces(self, sensor: str) -> list[Notice]:
        return idle_interfaces(self.interfaces, self.mesh, self.sensors, sensor)

    @property
    def assumed(self) -> list[Notice]:
        return assumed_velocity(self.settings.interfaces)

    def facts(self, start: str, memory: float) -> list[tuple[str, str]]:
        settings, controls = self.settings, self.settings.controls
        shape = "blocky" if controls.blocky else "smooth"
        weight = (
            f"at smoothing {controls.smoothing:g}" if controls.smoothing else "as the data allow"
        )
        solver = (
            f"Occam, {shape} {weight}, horizontal to vertical ratio {controls.smoothing_ratio:g}, "
            f"aiming at χ² {controls.target_rms**2:.3g} in at most "
            f"{count(controls.max_iterations, 'iteration')}, from {start}. "
            + f"The misfit is robust: up to {percent(0.1)} of the {self.datum}s may be set aside. "
            * controls.robust
            + f"It needs about {number(memory / 1e9, 2)} GB."
        )
        changes = [text for name, text in _RETRIES.items() if name in settings.adjustable]
        retries = "None: a miss ends as needing review."
        if changes:
            retries = (
                f"Up to {count(settings.max_attempts, 'attempt')} in all. A retry may "
                f"{listing(changes).replace(' and ', ' or ')}, which takes longer than estimated."
            )
        known = interface_facts(self.interfaces, self.placement)
        return [*known, ("Solver", solver), ("Retries", retries)]


def on_line(settings: S, course: Callable[[], Course]) -> tuple[S, str]:
    """With any interface from another survey at this line's distances, and how it got there."""
    rows = settings.interfaces or [{}]
    if MARK in rows[0]:
        points, how = logged_contacts(rows, settings.contacts, course())
    elif settings.contacts:
        raise SettingsError("contacts are those of boreholes", "Give the boreholes as interfaces")
    elif "velocity" in rows[0]:
        points, how = placed(rows, course())
        how += " Where the rays give none, the model stays smooth."
    else:
        return settings, ""
    return settings.model_copy(update={"interfaces": points, "contacts": ()}), how


def assumed_velocity(
    points: list[Json] | None, remedy: str = "Run the refraction with interface_velocity"
) -> list[Notice]:
    """The warning for a refractor whose velocity no one chose."""
    if not (points and (origin := points[0].get("origin"))):
        return []
    told = f"No velocity was chosen, so the refractor is the contour of {points[0]['velocity']:g}"
    return [Notice(f"{told} m/s, {origin}", f"{remedy}, best chosen to meet a borehole")]


def interface_facts(interfaces: dict[str, Floats], placement: str) -> list[tuple[str, str]]:
    known = [f"{name}: {_span(each[:, 1])} deep" for name, each in interfaces.items() if len(each)]
    return [("Interfaces", f"{listing(known)}\n{placement}".strip())] * bool(known)


def idle_interfaces(
    interfaces: dict[str, Floats], mesh: Mesh, sensors: Floats, sensor: str
) -> list[Notice]:
    if not interfaces:
        return []
    roughness = mesh.roughness(sensors)
    idle = [name for name, each in interfaces.items() if not crossings(roughness, mesh, each).any()]
    told = f"Interface {listing(idle)} lies outside the mesh, and does nothing"
    remedy = f"Give m along the line from its first {sensor}, and below the ground"
    return [Notice(told, remedy)] * bool(idle)


def _span(depths: Floats) -> str:
    ends = np.nanmin(depths), np.nanmax(depths)
    return " to ".join(dict.fromkeys(length(max(d, 0)) for d in ends))

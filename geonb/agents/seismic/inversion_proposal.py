"""What the approval card says of a tomography. Every phrase comes from the numbers."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from geonb.agents.inverting import start_in_words
from geonb.agents.line_job import LineJob, on_line
from geonb.agents.seismic.inversion_settings import RefractionSettings
from geonb.display.words import count, length, listing, number
from geonb.earth.mesh import Mesh
from geonb.files.documents import Json
from geonb.seismic.invert.profile import Profile, mesh_for, profile_of
from geonb.seismic.plots.tomography import setup_figure
from geonb.seismic.prepared import Prepared
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import Notice

ASSUMPTIONS = [
    "The ground does not change across the line.",
    "First arrivals miss a slow layer below a fast one, and thin layers. Depths below such a layer "
    "come out wrong.",
]
_STEEP = 45.0  # degrees


@dataclass(frozen=True, eq=False)
class Job(LineJob):
    profile: Profile
    settings: RefractionSettings

    datum: ClassVar[str] = "pick"

    def doubts(self) -> list[Notice]:
        """What leaves the section in doubt, however well it fits."""
        profile, mesh, found = self.profile, self.mesh, []
        slope = np.degrees(np.arctan(np.abs(np.diff(mesh.ground)) / np.diff(mesh.edges)))
        if slope.max() > _STEEP:
            x = profile.origin + np.clip(mesh.distance[slope.argmax()], *self.sensors[[0, -1]])
            told = f"The ground slopes at {slope.max():.0f}° near x = {x:.6g} m"
            found.append(Notice(told, "Check the elevations there"))
        way = np.sign(profile.used["receiver_x"] - profile.used["shot_x"])
        if way.min() >= 0 or way.max() <= 0 or profile.shots.size < 2:
            told = "No shot is reversed, so a dip cannot be told from a change of velocity"
            found.append(Notice(told, "Add a shot from the other end, or read it as one profile"))
        return found + self.idle_interfaces("sensor")

    @property
    def line_text(self) -> str:
        profile, relief = self.profile, float(np.ptp(self.profile.surface[1]))
        ground = f"over {length(relief)} of relief" if relief > 0.01 else "on flat ground"
        depth = np.unique(profile.on(self.mesh, "shot"), axis=0)[:, 1]
        buried = depth[depth > 0.05 * profile.spacing]
        return (
            f"{number(float(np.ptp(self.sensors)), 4)} m long, with geophones "
            f"{number(profile.spacing)} m apart, {ground}. Offsets reach "
            f"{number(profile.used['offset'].max())} m."
            + f" Distances count from the first sensor, at x = {profile.origin:.10g} m."
            * bool(profile.origin)
            + f" Buried, by their elevations: {count(buried.size, 'shot')}, up to "
            f"{length(depth.max())} deep." * bool(buried.size)
        )

    def solver_facts(self, memory: float) -> list[tuple[str, str]]:
        settings, mesh = self.settings, self.mesh
        top, bottom, depth = self.profile.gradient
        if settings.start_velocity:
            top, bottom, depth = *settings.start_velocity[:2], mesh.depth[-1]
        start = (
            f"{number(top, 2)} m/s at the surface and {number(bottom, 2)} m/s at {length(depth)}"
        )
        facts = self.facts(
            start_in_words(start, settings, "m/s", mesh.distance, mesh.depth), memory
        )
        wanted = [f"{velocity:g}" for velocity in settings.interface_velocity or ()]
        told = f"At {listing(wanted)} m/s, where rays reach it."
        return facts + [("Interface to find", told)] * bool(wanted)

    @property
    def setup(self) -> ResultFigure:
        shots, geophones = (
            np.unique(self.profile.on(self.mesh, role), axis=0) for role in ("shot", "receiver")
        )
        inputs = {"mesh": self.mesh, "shots": shots, "geophones": geophones}
        return ResultFigure(
            setup_figure,
            inputs | {"interfaces": tuple(self.interfaces.values())},
            f"Mesh and sensors of {self.profile.times.name}",
            "Rays stay within the mesh, which follows the ground.",
        )


def job_for(prepared: Prepared, settings: RefractionSettings, mesh: Json | None = None) -> Job:
    """`mesh` is the approved one. Raises GeonbError if the line cannot be inverted."""
    profile = profile_of(prepared)
    settings, placement = on_line(settings, profile.course)
    cells = Mesh(**mesh) if mesh else mesh_for(profile, settings.controls)
    return Job(cells, profile.sensors, settings, placement, profile)

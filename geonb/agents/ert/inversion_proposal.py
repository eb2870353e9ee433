"""What the approval card says of an ERT inversion. Every phrase comes from the numbers."""

from dataclasses import dataclass

import numpy as np

from geonb.agents.ert.inversion_settings import LineSettings
from geonb.agents.inverting import start_text
from geonb.agents.line_job import LineJob, on_line
from geonb.display.words import count, length, listing, number
from geonb.earth.mesh import Mesh
from geonb.errors import GeonbError
from geonb.ert.errors import Prepared
from geonb.ert.invert.cost import Cost, check_memory
from geonb.ert.invert.profile import Profile, profile_of
from geonb.ert.invert.resistivity import mesh_for
from geonb.ert.plots.setup import setup_figure
from geonb.files.documents import Json
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import Notice

ASSUMPTION = "The ground does not change across the line, and remote electrodes are far away."
_LEAST_READINGS = 5
_STEEP = 55.0  # degrees; the mesh's own error then passes 2%
_OFF_LINE = 0.05  # of the line's length
_SOUNDING = 0.05  # of that length, within which most readings have their middle


@dataclass(frozen=True, eq=False)
class Job(LineJob):
    prepared: Prepared
    profile: Profile
    settings: LineSettings

    @property
    def name(self) -> str:
        return self.prepared.survey.name

    def doubts(self) -> list[Notice]:
        """What leaves the section in doubt, however well it fits."""
        profile, mesh, found = self.profile, self.mesh, []
        slope = np.degrees(np.arctan(np.abs(np.diff(mesh.ground)) / np.diff(mesh.edges)))
        if slope.max() > _STEEP:
            near = 1 + np.nanargmin(np.abs(profile.distance - mesh.distance[slope.argmax()]))
            told = f"The ground slopes at {slope.max():.0f}° near electrode {near}"
            found.append(Notice(told, "Check the elevations; if they are right, lower cell_size"))
        offset = float(np.nanmax(np.abs(profile.survey.layout.offset)))
        if offset > _OFF_LINE * np.ptp(profile.sensors):
            told = f"The line bends, with electrodes up to {length(offset)} off a straight one"
            found.append(Notice(told, "Distrust the long spreads, or invert its straight parts"))
        middles = profile.used["distance"].quantile([0.1, 0.9])
        if np.ptp(middles) < _SOUNDING * np.ptp(profile.sensors):
            told = (
                f"The readings are a sounding, centred at {length(middles.mean())}, and cannot "
                "tell layers from changes along the line"
            )
            remedy = "Read the section only below that point. smoothing_ratio 100 makes it layered"
            found.append(Notice(told, remedy))
        if mesh.depths[-2] < (seen := float(profile.used["pseudo_depth"].quantile(0.9))):
            told = f"The layers end above the {length(seen)} that many readings reach"
            found.append(Notice(told, "Raise max_depth"))
        return found + self.idle_interfaces("electrode")

    @property
    def line_text(self) -> str:
        profile = self.profile
        relief = float(np.ptp(profile.elevation[profile.placed]))
        ground = "on flat ground" if profile.flat else f"over {length(relief)} of relief"
        arrays, first = profile.used["array"].value_counts(), profile.placed[0]
        return (
            f"{number(float(np.ptp(profile.sensors)), 4)} m long, with electrodes "
            f"{number(profile.spacing)} m apart, {ground}. {listing(list(arrays.index))}."
        ) + (
            f" Electrode {first + 1}, at x = {x:.10g} m, is at distance {profile.sensors[0]:.6g} m."
            if (x := round(profile.survey.positions[first, 0], 2)) or first
            else ""
        )

    @property
    def mesh_text(self) -> str:
        return super().mesh_text + " Geometric factors are computed on it." * (
            not self.profile.flat
        )

    def solver_facts(self, cost: Cost) -> list[tuple[str, str]]:
        usual, mesh = self.profile.usual_resistivity, self.mesh
        return self.facts(start_text(self.settings, usual, mesh.distance, mesh.depth), cost.bytes)

    @property
    def setup(self) -> ResultFigure:
        readings = self.profile.table[["distance", "pseudo_depth", "used"]]
        inputs = {"mesh": self.mesh, "electrodes": self.profile.sensors, "readings": readings}
        return ResultFigure(
            setup_figure,
            inputs | {"interfaces": tuple(self.interfaces.values())},
            f"Mesh and readings of {self.name}",
            "Readings lie at their median depth of investigation. The outer cells go on for ever.",
        )


def job_for(prepared: Prepared, settings: LineSettings, mesh: Json | None = None) -> Job:
    """`mesh` is the approved one. Raises GeonbError if the line cannot be inverted."""
    profile = profile_of(prepared)
    if len(profile.used) < _LEAST_READINGS:
        raise GeonbError(
            f"{prepared.survey.name} has only {count(len(profile.used), 'usable reading')}",
            f"A section needs at least {_LEAST_READINGS}. Run QC to see what was rejected",
        )
    settings, placement = on_line(settings, profile.course)
    cells = Mesh(**mesh) if mesh else mesh_for(profile, settings.controls)
    check_memory(profile, cells)
    return Job(cells, profile.sensors, settings, placement, prepared, profile)

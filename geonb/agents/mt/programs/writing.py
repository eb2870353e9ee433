"""The agents that write the input of Occam2D, ModEM and MARE2DEM."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from geonb.agents.inverting import variants
from geonb.agents.mt.data_account import corrected_sites, edits_text, open_faults
from geonb.agents.mt.inversion2d_proposal import Job
from geonb.agents.mt.loading import notices, survey_of
from geonb.agents.mt.neural2d.starting import Start
from geonb.agents.mt.profile_settings import edits_to_fit, profile_for
from geonb.agents.mt.programs.settings import SectionSettings, VolumeSettings
from geonb.agents.mt.programs.written import Written, outcome
from geonb.display.words import listing
from geonb.earth.edits import Edits, read_edits
from geonb.errors import SettingsError, suggest
from geonb.mt.invert1d.soundings import RHO
from geonb.mt.invert2d.meshing import automatic_mesh, elevations, skin_depths
from geonb.mt.invert2d.profile import mode_names
from geonb.mt.programs.inputs import Controls, InputSet
from geonb.mt.programs.mare2dem_writer import mare2dem_input
from geonb.mt.programs.modem_data import GROUPS, Array, array_of
from geonb.mt.programs.modem_mesh import grid_for
from geonb.mt.programs.modem_start import PlacedGrid
from geonb.mt.programs.modem_writer import modem_input
from geonb.mt.programs.occam2d_writer import occam2d_input
from geonb.mt.programs.profile_input import ProfileInput, profile_input
from geonb.mt.sites import Sites
from geonb.workflow.agent import BaseAgent, DeclaredAgent, attempt
from geonb.workflow.result import AgentResult, Notice

_TIPPER_ONLY_START = 100.0  # Ω·m
_MANY_PERIODS = 30  # for a 3D inversion


class InputAgent(DeclaredAgent):
    """Writes `sites` (or a `path`), after QC's `proposed_edits` and the edits in its settings."""

    inputs = ("sites", "path", "proposed_edits")
    program: ClassVar[str]

    @abstractmethod
    def write(self, sites: Sites, edits: Edits, settings: Any) -> Written: ...

    def run(self, inputs: dict[str, Any], settings: Any) -> AgentResult:
        if len(variants(settings)) > 1:
            raise SettingsError("An input set takes one value of each setting", "Run it for each")
        source, proposed = self.require(inputs, "sites", "path"), inputs.get("proposed_edits")
        sites, proposed = survey_of(source), None if proposed is None else read_edits(proposed)
        edits, set_aside = edits_to_fit(sites, proposed, settings)
        written, corrected = self.write(sites, edits, settings), corrected_sites(sites, edits)
        kept, data = list(written.input.stations["station"]), written.data
        written.doubts += open_faults(
            corrected, edits, kept, zip(data["station"], data["period"], strict=True)
        )
        if sites is not source:  # no loader has said what reading found
            written.doubts += notices(f for f in sites.findings if f.severity == "error")
        written.remarks += set_aside
        told = edits_text(corrected, edits, settings, proposed)
        return outcome(self.program, written, edits, told, settings)


class ProfileInputAgent(InputAgent):
    settings = SectionSettings
    writer: ClassVar[Callable[[ProfileInput], InputSet]]

    def write(self, sites: Sites, edits: Edits, settings: Any) -> Written:
        profile = profile_for(sites, edits, settings)
        mesh = automatic_mesh(profile, cell_size=settings.cell_size, max_depth=settings.max_depth)
        if settings.topography == "flat":
            mesh = replace(mesh, ground=0 * mesh.ground + mesh.ground.mean().round())
        given = {row["station"] for row in settings.shift_factors or ()}
        shifted = [n for n in profile.sites.names if n not in given]
        shifted = shifted if settings.static_shift == "solve" else []
        controls = _controls(settings, profile.used)
        made = type(self).writer(profile_input(profile, mesh, controls, shifted))
        frame, used = profile.frame, profile.used
        strike = "" if frame.strike is None else f"Strike is {frame.strike:g}° from north. "
        across = "along the line" if frame.strike is None else "across strike"
        remarks = _no_heights(profile.sites, settings)
        if len(shifted) == len(profile.sites):
            told = "Every static shift is free, so the level of the model's resistivity is too"
            remarks.append(Notice(told, "To fix it, give shift_factors from TEM at a few stations"))
        if made.periods > 2 * used.groupby("station")["period"].nunique().max():
            told = f"The stations' periods differ, and {self.program} must solve all {made.periods}"
            remarks.append(Notice(told, "To save time, bring them to one list first"))
        return Written(
            made,
            what=mode_names(profile.components),
            data=used.drop(columns="used"),
            available=profile.available,
            left_out=profile.left_out,
            strike=frame.strike,
            frame=f"{strike}{frame.note} y runs {across}, from the first station.",
            controls=controls,
            doubts=list(Job(sites, edits, profile, mesh, shifted, None, Start()).doubts(settings)),
            remarks=remarks,
        )


class Occam2DAgent(ProfileInputAgent):
    """Writes the input of Occam2D for `sites` (or a `path`). Gives its files as `occam2d`."""

    program, writer = "Occam2D", occam2d_input


class Mare2DEMAgent(ProfileInputAgent):
    """Writes the input of MARE2DEM for `sites` (or a `path`). Gives its files as `mare2dem`."""

    program, writer = "MARE2DEM", mare2dem_input


class ModEmAgent(InputAgent):
    """Writes the input of ModEM, in 3D, for `sites` (or a `path`). Gives its files as `modem`."""

    program, settings = "ModEM", VolumeSettings

    def write(self, sites: Sites, edits: Edits, settings: Any) -> Written:
        array, placed, asked = modem_layout(sites, edits, settings)
        controls, rows = _controls(settings, array.curves), settings.start_volume
        start = placed.filled(rows) if rows else None
        made = modem_input(array, placed.grid, controls, settings.covariance, start)
        held, doubts = set(array.data["component"]), list[str]()
        absent = [group for group in asked if held.isdisjoint(GROUPS[group])]
        if absent and settings.mode != "auto":
            doubts.append(Notice(f"There are no {listing(absent)} data to fit", "Change mode"))
        remarks = _no_heights(array.sites, settings)
        if rows:
            told = (
                "ModEM also smooths towards its start, so false bodies of the quasi-3D model can "
                "survive where the data are weak"
            )
            if settings.start_resistivity or settings.start_model:
                told += ". It replaces start_resistivity and start_model"
            remarks.append(Notice(told, "Compare with a plain start: run modem on the field files"))
        if made.periods > _MANY_PERIODS:
            told = f"ModEM must solve each of {made.periods} periods, at every iteration"
            remarks.append(Notice(told, "To save time, give periods_per_decade, such as 4"))
        frame = f"x points {array.azimuth:.4g}° from north, and y to its right."
        axes = (f"y, towards {(array.azimuth + 90) % 360:.0f}°", f"x, towards {array.azimuth:.0f}°")
        if not array.has_bearing:
            frame, axes = "The line's bearing is unknown, so x is not tied to north.", ("y", "x")
        if array.along_line:
            frame += " The data are scalar, and their dipoles are taken to lie along the line."
        return Written(
            made,
            what=listing([f"{'T' if c[0] == 'z' else 'Z'}{c}" for c in sorted(held)]),
            data=array.data,
            available=array.available,
            left_out=array.left_out,
            strike=settings.strike,
            frame=frame,
            controls=controls,
            doubts=doubts,
            remarks=remarks,
            map_axes=axes,
        )


def modem_layout(sites: Sites, edits: Edits, settings: Any) -> tuple[Array, PlacedGrid, list[str]]:
    """ModEM's data, its grid, and the groups of components that were asked for."""
    asked = ("full+tipper" if settings.mode == "auto" else settings.mode).split("+")
    array = array_of(
        sites,
        edits,
        components=[component for group in asked for component in GROUPS[group]],
        floors=settings.floors,
        band=settings.band or (None, None),
        strike=settings.strike,
        per_decade=settings.periods_per_decade,
    )
    height, skin = elevations(array.sites), skin_depths(array.curves)
    if settings.topography == "flat" and np.isfinite(height).any():
        height = np.full(height.size, np.nanmean(height))
    grid = grid_for(array.x, array.y, height, skin, settings.cell_size, settings.max_depth)
    latitude, longitude = np.array([(s.latitude, s.longitude) for s in array.sites], float).T
    return array, PlacedGrid(grid, array.azimuth, latitude, longitude, array.x, array.y), asked


class InversionPrepAgent(BaseAgent):
    """Writes the input of the `program` named: occam2d (the default), modem or mare2dem.

    It takes the inputs and settings of that program's agent.
    """

    def execute(self, input_data: dict[str, Any]) -> AgentResult:
        agents: dict[str, type[InputAgent]] = {
            "occam2d": Occam2DAgent, "modem": ModEmAgent, "mare2dem": Mare2DEMAgent,
        }  # fmt: skip
        rest = {name: value for name, value in input_data.items() if name != "program"}

        def work() -> AgentResult:
            if (program := str(input_data.get("program") or "occam2d").lower()) not in agents:
                raise SettingsError(f"program cannot be {program!r}", suggest(program, agents))
            return agents[program](self.name).execute(rest)

        return attempt(work)


def _controls(settings: Any, used: pd.DataFrame) -> Controls:
    rho = used.loc[used["quantity"] == RHO, "observed"]
    usual = float(f"{10 ** rho.median():.2g}") if len(rho) else _TIPPER_ONLY_START
    controls = Controls(
        settings.start_resistivity or usual,
        settings.start_model,
        settings.target_rms,
        settings.max_iterations,
        getattr(settings, "smoothing_ratio", 1.0),
        getattr(settings, "bounds", None),
    )
    low, high = controls.bounds or (None, None)
    starts = [controls.start_resistivity, *(b["resistivity"] for b in controls.start_model or ())]
    if outside := [rho for rho in starts if not (low or 0) < rho < (high or np.inf)]:
        raise SettingsError(
            f"The starting model holds {outside[0]:g} Ω·m, which is not inside the bounds",
            "Widen bounds, or change start_resistivity or start_model",
        )
    return controls


def _no_heights(sites: Sites, settings: Any) -> list[str]:
    unknown = [name for name, h in zip(sites.names, elevations(sites), strict=True) if np.isnan(h)]
    if settings.topography == "flat" or len(unknown) in (0, len(sites)):
        return []
    told = f"No elevation is known at {listing(unknown, 3)}, so the neighbours set the ground there"
    return [Notice(told, "Give elevations in a table of positions")]

"""What the approval card says of a 2D inversion. Every phrase comes from the numbers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from geonb.agents.inverting import start_in_words, start_text
from geonb.agents.line_job import assumed_velocity, idle_interfaces, interface_facts
from geonb.agents.mt.data_account import corrected_sites, edits_text
from geonb.agents.mt.neural2d.starting import Start, network_text, start_warnings
from geonb.display.words import count, estimate, length, listing, number, percent
from geonb.earth.edits import Edits
from geonb.earth.mesh import Mesh, usual_spacing
from geonb.files.documents import Json
from geonb.mt.invert2d.cost import Cost
from geonb.mt.invert2d.meshing import elevations, skin_depths
from geonb.mt.invert2d.profile import Profile, mode_names
from geonb.mt.invert2d.survey import usual_resistivity
from geonb.mt.lines import survey_lines
from geonb.mt.plots.profile_setup import profile_setup
from geonb.mt.sites import Sites
from geonb.mt.static_shift import ORIGIN as SHIFT_ORIGIN
from geonb.workflow.agent import Proposal
from geonb.workflow.figures import ResultFigure
from geonb.workflow.result import Notice

_STEEP = 45.0  # degrees; ground this steep between stations is more likely a wrong elevation


@dataclass(frozen=True)
class Job:
    sites: Sites  # as read
    edits: Edits
    profile: Profile
    mesh: Mesh
    shifted: list[str]  # the stations whose static shifts are solved for
    removed_shifts: pd.DataFrame | None  # those that an earlier step has taken out of `sites`
    start: Start
    interfaces: list[Json] | None = None  # at the line's distances
    placement: str = ""  # how another survey's were put there

    @property
    def levelled(self) -> bool:
        return self.removed_shifts is not None

    @cached_property
    def corrected(self) -> Sites:
        return corrected_sites(self.sites, self.edits)

    @property
    def share_kept(self) -> float:
        return len(self.profile.used) / self.profile.available

    def doubts(self, settings: Any) -> list[Notice]:
        """What leaves the section in doubt, however well it fits."""
        profile, mesh, found = self.profile, self.mesh, []
        if profile.frame.doubt:
            found.append(Notice(profile.frame.doubt, "Run phase_analysis, or give strike"))
        if not profile.line.is_profile:
            told = "The stations cover an area, and are projected onto one line"
            found.append(Notice(told, "Choose a line, or its stations, or go to 3D with modem"))
        asked = [] if settings.mode == "auto" else settings.mode.split("+")
        if absent := [name for name in asked if name not in profile.components]:
            found.append(Notice(f"There are no {mode_names(absent)} data to fit", "Change mode"))
        if mesh.depths[-2] < (least := skin_depths(profile.used)[0]):
            told = f"The layers end above the least skin depth of the data, {length(least)}"
            found.append(Notice(told, "Raise max_depth"))
        if (settings.cell_size or 0) > 2 * (spacing := usual_spacing(profile.position)):
            told = f"The cells are over twice as wide as the stations' spacing of {length(spacing)}"
            found.append(Notice(told, "Lower cell_size"))
        slope = np.degrees(np.arctan(np.abs(np.diff(mesh.ground)) / np.diff(mesh.edges)))
        if slope.max() > _STEEP:
            nearest = np.abs(profile.position - mesh.distance[slope.argmax()]).argmin()
            found.append(
                Notice(
                    f"The ground slopes at {slope.max():.0f}° near {profile.sites.names[nearest]}",
                    "Check the elevations and the strike, or set topography to flat",
                )
            )
        if profile.line.is_profile and len(lines := survey_lines(profile.sites)) > 1:
            told = f"The stations of lines {listing(list(lines))} are projected onto one"
            found.append(Notice(told, "To part them, give one as line"))
        known = profile.traces(self.interfaces, mesh)
        return found + idle_interfaces(known, *profile.along_line(mesh), "station")


def refines(settings: Any) -> bool:
    """Only a neural inversion can be asked not to."""
    return bool(getattr(settings, "refine", True))


def proposal_for(job: Job, settings: Any, proposed: Edits | None, cost: Cost) -> Proposal:
    profile, mesh = job.profile, job.mesh
    used, strike = profile.used, profile.frame.strike
    facts = [
        (
            "Data",
            f"{mode_names(profile.components)} at {count(len(profile.sites), 'station')}, from "
            f"{number(used['period'].min())} to {number(used['period'].max())} s.",
        ),
        ("Strike", ("" if strike is None else f"{strike:g}° from north. ") + profile.frame.note),
        ("Line", _line_text(profile)),
        (
            "Mask",
            f"{profile.available - len(used):,} of {profile.available:,} data are masked.\n"
            + edits_text(job.corrected, job.edits, settings, proposed),
        ),
        ("Left out", "\n".join(f"{name}: {why}" for name, why in profile.left_out.items())),
        ("Errors", _errors_text(profile, settings)),
        ("Static shift", _shift_text(job, settings)),
        ("Mesh", _mesh_text(job, settings)),
        *interface_facts(profile.traces(job.interfaces, mesh), job.placement),
        ("Network", network_text(job.start, profile, mesh)),
        ("Solver", _solver_text(job, settings, cost) * refines(settings)),
    ]
    seconds, time = estimate(cost.seconds)
    about = "" if strike is None else f" on a strike of {strike:.0f}°"
    setup = ResultFigure(
        profile_setup,
        {
            "line": profile.line,
            "stations": profile.sites.names,
            "obliquity": profile.frame.obliquity,
            "strike": strike,
            "mesh": mesh,
            "data": profile.data,
        },
        "Line, mesh and mask",
        "Stations are projected along strike. The mesh is drawn without its padding.",
    )
    data = f"{mode_names(profile.components)} at {count(len(profile.sites), 'station')}"
    task = f"Invert {data} for a 2D section{about}" + ", from a neural start" * job.start.is_neural
    if not refines(settings):
        task = f"Predict a 2D section{about} from {data} with a network, and compute its misfit"
    warnings: list[str] = [*job.doubts(settings), *start_warnings(job.start, settings)]
    warnings += assumed_velocity(job.interfaces)
    return Proposal(
        f"{task}, with {percent(job.share_kept)} of the data, in about {time}.",
        {},
        [fact for fact in facts if fact[1]],
        _assumptions(job),
        warnings,
        products={"edits": job.edits},
        seconds=seconds,
        figures={"setup": setup},
    )


def _line_text(profile: Profile) -> str:
    line, frame = profile.line, profile.frame
    if line.azimuth is None:
        return f"{length(np.ptp(line.distance))} long, taking the stations' numbers as metres."
    span, across = length(np.ptp(line.distance)), length(np.ptp(profile.position))
    text = f"{span} from {' to '.join(line.ends)}, at azimuth {line.azimuth:.0f}°"
    if (offset := np.abs(line.offset).max()) >= 1:
        text += f", with stations up to {length(offset)} off it"
    if abs(frame.obliquity) >= 1:
        text += f". It is {abs(frame.obliquity):.0f}° from the normal to strike"
        text += f", so it spans {across} across strike" * (across != span)
    return f"{text}."


def _errors_text(profile: Profile, settings: Any) -> str:
    floors, used = settings.floors, profile.used
    least = []
    if profile.components != ["tipper"]:
        least = [f"{number(100 * floors.resistivity)}% in resistivity"]
        least += [f"{number(floors.phase)}° in phase"]
    least += [f"{number(floors.tipper)} in the tipper"] * ("tipper" in profile.components)
    return (
        f"The larger of the file's and {listing(least)}. "
        f"The floors set {used['floored'].sum():,} of {len(used):,}."
    )


def _shift_text(job: Job, settings: Any) -> str:
    if job.profile.components == ["tipper"]:
        return "The tipper has none."
    names = job.profile.sites.names
    corrected = {row.target for row in job.edits if row.origin == SHIFT_ORIGIN} & set(names)
    if not job.shifted:
        if job.levelled or settings.static_shift != "none":
            return "Removed beforehand."
        if corrected:
            return f"Removed only where a factor is given: at {len(corrected)} of {len(names)}."
        return "Not removed, so shallow cells must fit it."
    if not refines(settings):
        return f"Estimated by a spatial filter at {count(len(job.shifted), 'station')}."
    held, partly = len(names) - len(job.shifted), sorted(corrected & set(job.shifted))
    level = f"The {held} with given factors hold" if held else "Neighbouring stations hold"
    return (
        f"{'Removed beforehand, and what remains is solved' if job.levelled else 'Solved'} for at "
        f"{count(len(job.shifted), 'station')}. {level} the level."
        + f" At {listing(partly, 3)}, it is what the given factors leave." * bool(partly)
        + " Periods short of the band help to set the starting values."
        * (not job.profile.shorter.empty)
    )


def _mesh_text(job: Job, settings: Any) -> str:
    mesh, height = job.mesh, elevations(job.profile.sites)
    (layers, columns), position = mesh.shape, job.profile.position
    inside = (mesh.edges[1:] > position.min()) & (mesh.edges[:-1] < position.max())
    relief = float(np.ptp(mesh.ground))
    ground = f"It follows {length(relief)} of relief." if relief else "The ground is flat."
    unknown = [n for n, h in zip(job.profile.sites.names, height, strict=True) if np.isnan(h)]
    if unknown and settings.topography != "flat":
        ground += f" No elevation is known at {listing(unknown, 3)}."
    return (
        f"{columns} × {layers} cells, about {length(np.median(np.diff(mesh.edges)[inside]))} wide "
        f"at the stations, with interfaces from {length(mesh.depths[1])} to "
        f"{length(mesh.depths[-2])}. {ground}"
    )


def _solver_text(job: Job, settings: Any, cost: Cost) -> str:
    weight = f"smoothing {settings.smoothing:g}" if settings.smoothing else "smoothest model"
    along = job.profile.frame.along_line(job.mesh.distance)
    start = start_text(settings, usual_resistivity(job.profile), along, job.mesh.depth)
    if job.start.is_neural:
        start = start_in_words("the network's section", settings, "Ω·m", along, job.mesh.depth)
    return (
        f"Occam, {weight}, horizontal to vertical ratio {settings.smoothing_ratio:g}, aiming at "
        f"RMS {settings.target_rms:g} in at most {count(settings.max_iterations, 'iteration')}, "
        f"from {start}. "
        f"It needs about {number(cost.bytes / 1e9, 2)} GB. Data that are hard to fit can take "
        "three times the estimated time."
    )


def _assumptions(job: Job) -> list[str]:
    profile = job.profile
    if profile.frame.strike is not None:
        level = "A tipper shows contrasts, and hardly their level, which rests on the start."
        return [
            "The earth does not change along strike, and the source is a plane wave.",
            *[level] * (profile.components == ["tipper"]),
        ]
    modes = [
        f"{name} as {m.upper()}" for m, name in profile.modes.items() if m in profile.components
    ]
    return [
        "The earth does not change across the line, and the source is a plane wave.",
        *[f"The data are fitted as stored: {listing(modes)}. TM has its electric dipole along the "
          "line; if that is wrong for a lone component, set mode to te."] * bool(modes),
    ]  # fmt: skip
